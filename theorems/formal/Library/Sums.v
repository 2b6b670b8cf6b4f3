(* Finite sums, finite minima, and choice over finitely many indices. *)
From ImplicitBias Require Export Library.Scalars.

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros H; auto. rewrite IHn, H; auto. Qed.

Lemma sum_plus n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scal n a f : sum n (fun i => a * f i) = a * sum n f.
Proof. induction n; simpl; [| rewrite IHn]; ring. Qed.

Lemma sum_lin n a f g h :
  (forall i, (i < n)%nat -> h i = f i + a * g i) -> sum n h = sum n f + a * sum n g.
Proof. intros H. rewrite <- sum_scal, <- sum_plus. now apply sum_ext. Qed.

Lemma sum_0 n f : (forall i, (i < n)%nat -> f i = 0) -> sum n f = 0.
Proof. induction n; simpl; intros H; auto. rewrite IHn, H; auto; ring. Qed.

Lemma sum_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= sum n f.
Proof. intros H. rewrite <- (sum_0 n (fun _ => 0)); auto. now apply sum_le. Qed.

Lemma term_le_sum n f k : (forall i, (i < n)%nat -> 0 <= f i) -> (k < n)%nat -> f k <= sum n f.
Proof.
  induction n; simpl; intros Hf Hk; [lia |].
  destruct (Nat.eq_dec k n) as [-> | Hne].
  - assert (0 <= sum n f) by (apply sum_nonneg; auto). lra.
  - assert (f k <= sum n f) by (apply IHn; auto; lia).
    assert (0 <= f n) by auto. lra.
Qed.

Lemma sum_swap n m (f : nat -> nat -> R) :
  sum n (fun i => sum m (f i)) = sum m (fun j => sum n (fun i => f i j)).
Proof. induction n; simpl; [now rewrite sum_0 | now rewrite sum_plus, IHn]. Qed.

Lemma sum_split n m f : sum (n + m) f = sum n f + sum m (fun i => f (n + i)%nat).
Proof.
  induction m; simpl.
  - rewrite Nat.add_0_r. ring.
  - rewrite Nat.add_succ_r. simpl. lra.
Qed.

(* Kronecker's delta. As a vector, [delta k] is the k-th axis. *)
Definition delta (k i : nat) : R := if Nat.eq_dec i k then 1 else 0.

Lemma sum_delta n k f : (k < n)%nat -> sum n (fun i => delta k i * f i) = f k.
Proof.
  unfold delta. induction n; simpl; intros Hk; [lia |].
  destruct (Nat.eq_dec n k) as [-> | Hne].
  - rewrite sum_0; [ring |]. intros i Hi. destruct Nat.eq_dec; [lia | ring].
  - rewrite IHn by lia. ring.
Qed.

Lemma minimum_le n f k : (k < n)%nat -> minimum n f <= f k.
Proof.
  induction n; simpl; intros Hk; [lia |].
  destruct (Nat.eq_dec k n) as [-> | Hne]; [apply Rmin_r |].
  eapply Rle_trans; [apply Rmin_l | apply IHn; lia].
Qed.

Lemma minimum_attained n f : (0 < n)%nat -> exists k, (k < n)%nat /\ minimum n f = f k.
Proof.
  induction 1 as [| n _ (k & Hk & E)]; simpl.
  - exists O. rewrite Rmin_left; auto; lra.
  - rewrite E. apply Rmin_case; eauto.
Qed.

Lemma least_in_set N (A : nat -> Prop) (f : nat -> R) : (exists n, (n < N)%nat /\ A n) ->
  exists k, (k < N)%nat /\ A k /\ forall n, (n < N)%nat -> A n -> f k <= f n.
Proof.
  intros (j & Hj & Aj). set (g n := f j + indicator (A n) * (f n - f j)).
  destruct (minimum_attained N g) as (k & Hk & E); [lia |].
  assert (Hleast : forall n, (n < N)%nat -> A n -> g k <= f n).
  { intros n Hn An. rewrite <- E. eapply Rle_trans; [apply (minimum_le N g n Hn) |].
    unfold g. rewrite indicator_true by auto. lra. }
  unfold g in Hleast. destruct (indicator_cases (A k)) as [[Ak Ek] | [_ Ek]]; rewrite Ek in Hleast.
  - exists k. repeat split; auto. intros n Hn An. specialize (Hleast n Hn An). lra.
  - exists j. repeat split; auto. intros n Hn An. specialize (Hleast n Hn An). lra.
Qed.

Lemma finite_choice {T} (default : T) N (P : nat -> T -> Prop) :
  (forall n, (n < N)%nat -> exists a, P n a) -> exists f, forall n, (n < N)%nat -> P n (f n).
Proof.
  induction N; intros H.
  - exists (fun _ => default). lia.
  - destruct IHN as [f Hf]; auto. destruct (H N) as [a Ha]; auto.
    exists (fun n => if Nat.eq_dec n N then a else f n). intros n Hn.
    destruct Nat.eq_dec as [-> |]; auto. apply Hf. lia.
Qed.
