(* Polynomials in the entries of the data, and the properties that hold off their zeros.

   Generic properties form a proper filter: on the line through a non-zero of p and one of q, both
   are non-zero polynomials of one variable, so neither vanishes far out. Gaussian elimination
   without division gives Cramer's rule, in the only form that is needed. *)
From ImplicitBias Require Export Library.Filters Geometry.Span.

(** * One variable, in Horner's form *)

Inductive horner : (R -> R) -> Prop :=
| horner_zero f : (forall h, f h = 0) -> horner f
| horner_step f a g : horner g -> (forall h, f h = a + h * g h) -> horner f.

Lemma horner_ext f g : horner f -> (forall h, g h = f h) -> horner g.
Proof.
  intros [f' Hzero | f' a k Hk Hstep] E; [apply horner_zero | apply (horner_step _ a k Hk)];
    intros h; now rewrite E.
Qed.

Lemma horner_const a : horner (fun _ => a).
Proof. apply (horner_step _ a (fun _ => 0)); [now apply horner_zero | intros; ring]. Qed.

Lemma horner_axpy f : horner f -> forall k g, horner g -> horner (fun h => g h + k * f h).
Proof.
  induction 1 as [f Hf | f a f' _ IH Hf]; intros k g Hg.
  - apply (horner_ext _ _ Hg). intros h. rewrite Hf. ring.
  - destruct Hg as [g Hg | g b g' Hg' Hg].
    + apply (horner_step _ (k * a) _ (IH k _ (horner_const 0))). intros h. rewrite Hf, Hg. ring.
    + apply (horner_step _ (b + k * a) _ (IH k _ Hg')). intros h. rewrite Hf, Hg. ring.
Qed.

Lemma horner_mul f g : horner f -> horner g -> horner (fun h => f h * g h).
Proof.
  intros Hf Hg. induction Hf as [f Hf | f a f' _ IH Hf].
  - apply horner_zero. intros h. rewrite Hf. ring.
  - pose proof (horner_step (fun h => 0 + h * (f' h * g h)) 0 _ IH (fun _ => eq_refl)) as Hshift.
    apply (horner_ext _ _ (horner_axpy g Hg a _ Hshift)). intros h. rewrite Hf. ring.
Qed.

Lemma horner_far_out f : horner f ->
  (forall h, f h = 0) \/ exists c H, 0 < c /\ forall h, H <= h -> c <= Rabs (f h).
Proof.
  induction 1 as [f Hf | f a g _ [Hg | (c & H & Hc & Hg)] Hf]; auto.
  - assert (Hconst : forall h, f h = a) by (intros h; rewrite Hf, Hg; ring).
    destruct (Req_dec a 0) as [-> | Ha]; auto. right. exists (Rabs a), 0.
    split; [now apply Rabs_pos_lt |]. intros h _. rewrite Hconst. lra.
  - right. exists 1, (Rmax H ((Rabs a + 1) / c)). split; [lra |]. intros h Hh.
    specialize (Hg h (Rle_trans _ _ _ (Rmax_l _ _) Hh)).
    assert (Hlarge : Rabs a + 1 <= h * c).
    { replace (Rabs a + 1) with ((Rabs a + 1) / c * c) by (field; lra).
      apply Rmult_le_compat_r; [lra | apply (Rle_trans _ _ _ (Rmax_r _ _) Hh)]. }
    assert (Hterm : h * c <= Rabs (h * g h)).
    { rewrite Rabs_mult. generalize (Rle_abs h) (Rabs_pos h). nra. }
    rewrite Hf. clear - Hlarge Hterm. rabs.
Qed.

(** * The entries of the data *)

Section Polynomials.
Variables d N : nat.

Lemma polynomial_local p x y : polynomial d N p ->
  (forall n, (n < N)%nat -> veq d (x n) (y n)) -> p x = p y.
Proof. intros Hp E. induction Hp; [auto | now apply E | congruence | congruence]. Qed.

Lemma polynomial_sum k (f : nat -> (nat -> vec) -> R) :
  (forall j, (j < k)%nat -> polynomial d N (f j)) ->
  polynomial d N (fun x => sum k (fun j => f j x)).
Proof. induction k; simpl; intros H; constructor; auto. Qed.

Lemma polynomial_dot m n :
  (m < N)%nat -> (n < N)%nat -> polynomial d N (fun x => dot d (x m) (x n)).
Proof.
  intros Hm Hn. apply (polynomial_sum d (fun i x => x m i * x n i)). auto using polynomial.
Qed.

Lemma polynomial_far_out p x y s : polynomial d N p ->
  let line h n := axpy (x n) h (vsub (y n) (x n)) in
  p (line s) <> 0 -> exists H, forall h, H <= h -> p (line h) <> 0.
Proof.
  intros Hp line Hnonzero.
  assert (Hline : horner (fun h => p (line h))).
  { clear Hnonzero. induction Hp as [a | n i _ _ | p q _ IHp _ IHq | p q _ IHp _ IHq].
    - apply horner_const.
    - now apply (horner_step _ (x n i) _ (horner_const (y n i - x n i))).
    - apply (horner_ext _ _ (horner_axpy _ IHq 1 _ IHp)). intros. ring.
    - now apply horner_mul. }
  destruct (horner_far_out _ Hline) as [Hzero | (c & H & Hc & Hfar)]; [now destruct Hnonzero |].
  exists H. intros h Hh Hzero. specialize (Hfar h Hh). rewrite Hzero, Rabs_R0 in Hfar. lra.
Qed.

Global Instance generic_filter : proper_filter (generic d N).
Proof.
  split.
  - intros P HP. exists (fun _ => 1). split; [constructor |]. split; auto.
    exists (fun _ => vzero). lra.
  - intros P Q (p & Hp & [x Hx] & HP) (q & Hq & [y Hy] & HQ).
    exists (fun z => p z * q z). split; [now constructor |]. split.
    2: { intros z Hz. apply Rmult_neq_0_reg in Hz. now apply HQ, HP. }
    destruct (polynomial_far_out p x y 0 Hp) as [a Ha].
    { rewrite (polynomial_local p _ x); auto. intros n _ i _. unfold axpy. ring. }
    destruct (polynomial_far_out q x y 1 Hq) as [b Hb].
    { rewrite (polynomial_local q _ y); auto. intros n _ i _. unfold axpy, vsub. ring. }
    eexists. apply Rmult_integral_contrapositive_currified.
    + apply (Ha (Rmax a b)), Rmax_l.
    + apply Hb, Rmax_r.
  - intros P (p & _ & [x Hx] & HP). eauto.
Qed.

Lemma generic_nonzero p x : polynomial d N p -> p x = 1 -> generic d N (fun y => p y <> 0).
Proof. intros Hp Hx. exists p. split; auto. split; auto. exists x. lra. Qed.

(* Cramer's rule for a system A a = b of k equations with polynomial coefficients: every solution
   has q a_j = p_j, and q is 1 wherever A is the identity. Eliminate the last unknown. *)
Lemma cramer k : forall (A : nat -> nat -> (nat -> vec) -> R) (b : nat -> (nat -> vec) -> R),
  (forall i j, (i < k)%nat -> (j < k)%nat -> polynomial d N (A i j)) ->
  (forall i, (i < k)%nat -> polynomial d N (b i)) ->
  exists q p, polynomial d N q /\ (forall j, (j < k)%nat -> polynomial d N (p j)) /\
    (forall x, (forall i j, (i < k)%nat -> (j < k)%nat -> A i j x = delta i j) -> q x = 1) /\
    forall x a, (forall i, (i < k)%nat -> sum k (fun j => A i j x * a j) = b i x) ->
      forall j, (j < k)%nat -> q x * a j = p j x.
Proof.
  induction k as [| k IH]; intros A b HA Hb.
  { exists (fun _ => 1), b. repeat split; [constructor | lia | lia]. }
  destruct (IH (fun i j x => A k k x * A i j x + -1 * (A i k x * A k j x))
               (fun i x => A k k x * b i x + -1 * (A i k x * b k x)))
    as (q & p & Hq & Hp & Hidentity & Hsolution); [auto 7 using polynomial .. |].
  exists (fun x => A k k x * q x),
         (fun j => if Nat.eq_dec j k
                   then fun x => q x * b k x + -1 * sum k (fun i => A k i x * p i x)
                   else fun x => A k k x * p j x).
  split; [auto using polynomial | split; [| split]].
  - intros j Hj. destruct Nat.eq_dec; repeat constructor; auto; [| apply Hp; lia].
    apply (polynomial_sum k (fun i x => A k i x * p i x)). auto using polynomial.
  - intros x Hx. assert (Hpivot : A k k x = 1).
    { rewrite Hx by auto. unfold delta. now destruct Nat.eq_dec. }
    rewrite Hpivot, Hidentity; [ring |]. intros i j Hi Hj. rewrite Hpivot, !Hx by auto.
    unfold delta at 2. destruct Nat.eq_dec; [lia | ring].
  - intros x a Ha. simpl in Ha.
    assert (Hearlier : forall j, (j < k)%nat -> q x * a j = p j x).
    { apply Hsolution. intros i Hi. rewrite <- !Ha by auto.
      rewrite (sum_lin k (- A i k x) (fun j => A k k x * (A i j x * a j)) (fun j => A k j x * a j)).
      - rewrite sum_scal. ring.
      - intros. ring. }
    intros j Hj. destruct Nat.eq_dec as [-> | Hne]; [| rewrite <- Hearlier by lia; ring].
    rewrite <- Ha, (sum_ext k (fun i => A k i x * p i x) (fun i => q x * (A k i x * a i))); auto.
    + rewrite sum_scal. ring.
    + intros i Hi. rewrite <- Hearlier by auto. ring.
Qed.

Lemma generic_regular k (A : nat -> nat -> (nat -> vec) -> R) x0 :
  (forall i j, (i < k)%nat -> (j < k)%nat -> polynomial d N (A i j) /\ A i j x0 = delta i j) ->
  generic d N (fun x => forall a, (forall i, (i < k)%nat -> sum k (fun j => A i j x * a j) = 0) ->
                                  forall j, (j < k)%nat -> a j = 0).
Proof.
  intros HA.
  destruct (cramer k A (fun _ _ => 0)) as (q & p & Hq & _ & Hidentity & Hsolution);
    [apply HA | constructor |].
  use (generic_nonzero q x0 Hq (Hidentity x0 ltac:(apply HA))). now_at x. intros Hx a Ha j Hj.
  apply (Rmult_eq_reg_l (q x)); auto. rewrite (Hsolution x a Ha j Hj).
  symmetry. apply (Hsolution x (fun _ => 0)); auto. intros i _. apply sum_0. intros. ring.
Qed.
End Polynomials.

(** * Selections of rows *)

Lemma selection_injective N k s i j :
  selection N k s -> (i < k)%nat -> (j < k)%nat -> s i = s j -> i = j.
Proof. intros Hs Hi Hj E. generalize (proj2 (Hs i Hi) j) (proj2 (Hs j Hj) i). lia. Qed.

Lemma enumerate N (A : nat -> Prop) : exists k s, selection N k s /\
  (forall n, (n < N)%nat /\ A n <-> exists j, (j < k)%nat /\ s j = n) /\
  forall f, sum_on N A f = sum k (fun j => f (s j)).
Proof.
  induction N as [| N (k & s & Hs & Hrange & Hsum)].
  { exists O, (fun j => j). split; [intros j Hj; lia | split; auto].
    intros n. split; [lia | intros (j & Hj & _); lia]. }
  unfold sum_on in *. simpl. destruct (indicator_cases (A N)) as [[AN ->] | [AN ->]].
  - exists (S k), (fun j => if Nat.eq_dec j k then N else s j). split; [| split].
    + intros j Hj. generalize (Hs j). split; [| intros i Hi; generalize (Hs i)];
        repeat destruct Nat.eq_dec; try lia. intros _. apply Hs; lia.
    + intros n. split.
      * intros [Hn An]. destruct (Nat.eq_dec n N) as [-> | Hne].
        { exists k. destruct Nat.eq_dec; auto. lia. }
        destruct (proj1 (Hrange n)) as (j & Hj & E); [split; [lia | auto] |].
        exists j. destruct Nat.eq_dec; lia.
      * intros (j & Hj & <-). destruct Nat.eq_dec; auto.
        destruct (proj2 (Hrange (s j))); auto. exists j. lia.
    + intros f. simpl. rewrite Hsum, Rmult_1_l. destruct Nat.eq_dec; [f_equal | lia].
      apply sum_ext. intros j Hj. destruct Nat.eq_dec; [lia | auto].
  - exists k, s. split; [| split].
    + intros j Hj. destruct (Hs j Hj). auto.
    + intros n. rewrite <- Hrange. split; intros [Hn An]; auto.
      destruct (Nat.eq_dec n N) as [-> |]; [tauto | split; [lia | auto]].
    + intros f. rewrite Hsum. ring.
Qed.

(* There are finitely many ways to choose k of N rows. *)
Lemma generic_all_choices d N k : forall Q : (nat -> nat) -> (nat -> vec) -> Prop,
  (forall s, generic d N (Q s)) ->
  generic d N (fun x => forall s, (forall j, (j < k)%nat -> (s j < N)%nat) ->
                          exists s', (forall j, (j < k)%nat -> s' j = s j) /\ Q s' x).
Proof.
  induction k as [| k IH]; intros Q HQ.
  { use (HQ (fun j => j)). now_at x. intros H s _. exists (fun j => j). split; [lia | auto]. }
  set (extend (s : nat -> nat) n j := if Nat.eq_dec j k then n else s j).
  use (IH _ (fun s => filter_finite (generic d N) N _ (fun n _ => HQ (extend s n)))).
  now_at x. intros H s Hs. destruct (H s) as (s' & Hagree & Hlast); auto.
  exists (extend s' (s k)). split; auto.
  intros j Hj. unfold extend. destruct Nat.eq_dec as [-> |]; auto. apply Hagree. lia.
Qed.

(* What holds for generic k rows holds for every k rows of generic data. *)
Theorem generic_selections d N k P : generic d k P ->
  generic d N (fun x => forall s, selection N k s -> P (fun j => x (s j))).
Proof.
  intros (p & Hp & [y Hy] & HP).
  assert (Hone : forall s, generic d N (fun x => selection N k s -> p (fun j => x (s j)) <> 0)).
  { intros s. destruct (classic (selection N k s)) as [Hs | Hs]; [| now_at x; tauto].
    exists (fun x => p (fun j => x (s j))). split; [| split; auto].
    - clear - Hp Hs. induction Hp; constructor; auto. now apply Hs.
    - destruct (finite_choice O N (fun n j => forall i, (i < k)%nat -> s i = n -> j = i))
        as [inverse Hinverse].
      { intros n _. destruct (classic (exists j, (j < k)%nat /\ s j = n)) as [(j & Hj & <-) | Hno].
        - exists j. eauto using selection_injective.
        - exists O. intros i Hi E. destruct Hno. eauto. }
      exists (fun n => y (inverse n)). rewrite (polynomial_local d k p _ y); auto.
      intros j Hj i _. rewrite (Hinverse (s j) (proj1 (Hs j Hj)) j); auto. }
  use (generic_all_choices d N k _ Hone). now_at x. intros H s Hs.
  destruct (H s) as (s' & Hagree & Hnonzero); [apply Hs |].
  apply HP. rewrite (polynomial_local d k p _ (fun j => x (s' j))); auto.
  - apply Hnonzero. intros j Hj. rewrite Hagree by auto. split; [now apply Hs |].
    intros i Hi. rewrite Hagree by lia. now apply Hs.
  - intros j Hj i _. now rewrite Hagree.
Qed.
