(* Sums over a range or a set of indices, the triangle inequality for sums of vectors, and the
   passage from the library's summability to bounded partial sums. *)
From ImplicitBias Require Export Library.Orders Geometry.Span AppendixC.Definitions.

Lemma sum_opp n f : sum n (fun i => - f i) = - sum n f.
Proof. induction n; simpl; lra. Qed.

Lemma sum_minus n f h : sum n (fun i => f i - h i) = sum n f - sum n h.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scal_r n a f : sum n (fun i => f i * a) = sum n f * a.
Proof. induction n; simpl; lra. Qed.

Lemma sum_const n a : sum n (fun _ => a) = INR n * a.
Proof. induction n; [simpl; ring | rewrite S_INR; simpl; lra]. Qed.

Lemma sum_abs_le n f h : (forall i, (i < n)%nat -> Rabs (f i) <= h i) -> Rabs (sum n f) <= sum n h.
Proof.
  induction n; simpl; intros H; [rewrite Rabs_R0; lra |].
  eapply Rle_trans; [apply Rabs_triang | apply Rplus_le_compat; auto].
Qed.

Lemma sum_only n k f :
  (k < n)%nat -> (forall i, (i < n)%nat -> i <> k -> f i = 0) -> sum n f = f k.
Proof.
  intros Hk Hzero. rewrite <- (sum_delta n k f Hk). apply sum_ext. intros i Hi.
  unfold delta. destruct Nat.eq_dec; [| rewrite Hzero by auto]; ring.
Qed.

Lemma product_exp n f h :
  (forall i, (i < n)%nat -> f i = exp (h i)) -> product n f = exp (sum n h).
Proof. induction n; simpl; intros H; [now rewrite exp_0 | rewrite exp_plus, IHn, H; auto]. Qed.

(** * Ranges *)

Lemma range_ext a b f h :
  (forall j, (a <= j < b)%nat -> f j = h j) -> sum_range a b f = sum_range a b h.
Proof. intros H. apply sum_ext. intros. apply H. lia. Qed.

Lemma range_0 a b f : (forall j, (a <= j < b)%nat -> f j = 0) -> sum_range a b f = 0.
Proof. intros H. apply sum_0. intros. apply H. lia. Qed.

Lemma range_nonneg a b f : (forall j, (a <= j < b)%nat -> 0 <= f j) -> 0 <= sum_range a b f.
Proof. intros H. apply sum_nonneg. intros. apply H. lia. Qed.

Lemma range_le_const a b f K :
  (forall j, (a <= j < b)%nat -> f j <= K) -> sum_range a b f <= INR (b - a) * K.
Proof. intros H. rewrite <- sum_const. apply sum_le. intros. apply H. lia. Qed.

Lemma range_next a b f : (a <= b)%nat -> sum_range a (S b) f = sum_range a b f + f b.
Proof. intros H. unfold sum_range. rewrite Nat.sub_succ_l by auto. simpl. do 2 f_equal. lia. Qed.

Lemma sum_cut a b f : (a <= b)%nat -> sum b f = sum a f + sum_range a b f.
Proof. intros H. unfold sum_range. rewrite <- sum_split. f_equal. lia. Qed.

Lemma sum_stop a b f :
  (a <= b)%nat -> (forall j, (a <= j < b)%nat -> f j = 0) -> sum b f = sum a f.
Proof. intros H Hzero. rewrite (sum_cut a b), range_0 by auto. ring. Qed.

(* The pairs k < l < M, in either order. *)
Lemma sum_pairs M (f : nat -> nat -> R) :
  sum M (fun l => sum l (fun k => f k l)) = sum M (fun k => sum_range (S k) M (f k)).
Proof.
  induction M; [reflexivity |]. cbn [sum].
  rewrite IHM, (range_0 (S M)), <- sum_plus, Rplus_0_r by lia.
  apply sum_ext. intros k Hk. now rewrite range_next.
Qed.

(** * Sets *)

Lemma sum_on_nonneg N (A : nat -> Prop) f :
  (forall n, (n < N)%nat -> A n -> 0 <= f n) -> 0 <= sum_on N A f.
Proof. intros H. rewrite <- (sum_on_0 N A (fun _ => 0)) by auto. now apply sum_on_le. Qed.

Lemma sum_on_plus N A f h : sum_on N A (fun n => f n + h n) = sum_on N A f + sum_on N A h.
Proof. unfold sum_on. rewrite <- sum_plus. apply sum_ext. intros. ring. Qed.

Lemma sum_on_minus N A f h : sum_on N A (fun n => f n - h n) = sum_on N A f - sum_on N A h.
Proof. unfold sum_on. rewrite <- sum_minus. apply sum_ext. intros. ring. Qed.

Lemma sum_on_scal N A a f : sum_on N A (fun n => a * f n) = a * sum_on N A f.
Proof. unfold sum_on. rewrite <- sum_scal. apply sum_ext. intros. ring. Qed.

Lemma sum_on_swap N A m (f : nat -> nat -> R) :
  sum m (fun j => sum_on N A (f j)) = sum_on N A (fun n => sum m (fun j => f j n)).
Proof. unfold sum_on. rewrite sum_swap. apply sum_ext. intros. apply sum_scal. Qed.

(** * Vectors *)

Section Vectors.
Variable d : nat.

Lemma dot_add u v z : dot d z (vadd u v) = dot d z u + dot d z v.
Proof. unfold dot, vadd. rewrite <- sum_plus. apply sum_ext. intros. ring. Qed.

Lemma dot_vsum n v z : dot d z (vsum n v) = sum n (fun k => dot d z (v k)).
Proof. unfold vsum. rewrite dot_comb_r. apply sum_ext. intros. ring. Qed.

Lemma dot_on N A c y z : dot d z (comb_on N A c y) = sum_on N A (fun n => c n * dot d z (y n)).
Proof. unfold comb_on. rewrite dot_comb_r. apply sum_ext. intros. ring. Qed.

Lemma vanishes_iff v : vanishes d v <-> forall z, dot d z v = 0.
Proof.
  unfold vanishes. rewrite (veq_iff d v vzero).
  split; intros H z; rewrite H; now rewrite dot_zero_r.
Qed.

Lemma norm_vanishes v : vanishes d v -> norm d v = 0.
Proof. intros H. unfold norm. rewrite (proj1 (vanishes_iff v) H). apply sqrt_0. Qed.

Lemma dot_below u v : dot d u v <= norm d u * norm d v.
Proof. eapply Rle_trans; [apply Rle_abs | apply dot_le]. Qed.

Lemma norm_add u v : norm d (vadd u v) <= norm d u + norm d v.
Proof.
  pose proof (norm_nonneg d u). pose proof (norm_nonneg d v). apply norm_le; [lra |].
  rewrite dot_add, !(dot_sym d (vadd u v)), !dot_add, <- !norm_sq.
  pose proof (dot_below u v). pose proof (dot_below v u). lra.
Qed.

Lemma norm_sub u v : norm d (vsub u v) <= norm d u + norm d v.
Proof.
  rewrite (norm_ext d _ (vadd u (vscale (-1) v))) by (intros i _; unfold vsub, vadd, vscale; ring).
  eapply Rle_trans; [apply norm_add |]. rewrite norm_scale, Rabs_left; lra.
Qed.

Lemma norm_comb n c v b : (forall k, (k < n)%nat -> Rabs (c k) * norm d (v k) <= b k) ->
  norm d (comb n c v) <= sum n b.
Proof.
  induction n; intros H; [right; apply norm_vanishes; intros i _; reflexivity |].
  eapply Rle_trans; [apply (norm_add (comb n c v) (vscale (c n) (v n))) |].
  rewrite norm_scale. apply Rplus_le_compat; auto.
Qed.

Lemma norm_vsum n v b : (forall k, (k < n)%nat -> norm d (v k) <= b k) ->
  norm d (vsum n v) <= sum n b.
Proof. intros H. apply norm_comb. intros k Hk. rewrite Rabs_R1, Rmult_1_l. auto. Qed.

Lemma norm_on N (A : nat -> Prop) c v b :
  (forall n, (n < N)%nat -> A n -> Rabs (c n) * norm d (v n) <= b n) ->
  norm d (comb_on N A c v) <= sum_on N A b.
Proof.
  intros H. apply norm_comb. intros n Hn. destruct (indicator_cases (A n)) as [[An ->] | [_ ->]].
  - rewrite !Rmult_1_l. auto.
  - rewrite !Rmult_0_l, Rabs_R0. lra.
Qed.
End Vectors.

(** * Summability *)

Lemma summable_absolutely f :
  summable f -> eventually (fun t => 0 <= f t) -> absolutely_summable f.
Proof.
  intros [P HP] Hsign. set (total T := sum T (fun t => Rabs (f t))).
  assert (Hstep : eventually (fun t => 0 <= P (S t) /\ total (S t) + P (S t) <= total t + P t)).
  { use HP. use Hsign. now_at t. intros Hf. unfold total. simpl. rewrite Rabs_pos_eq; lra. }
  destruct Hstep as [T0 Hstep]. exists (total T0 + P T0). intros T.
  assert (Hfalls : forall k, total (T0 + k)%nat + P (T0 + k)%nat <= total T0 + P T0).
  { induction k; [rewrite Nat.add_0_r; lra |].
    rewrite Nat.add_succ_r. specialize (Hstep (T0 + k)%nat ltac:(lia)). lra. }
  specialize (Hfalls (S T)). rewrite Nat.add_succ_r in Hfalls.
  destruct (Hstep (T0 + T)%nat ltac:(lia)) as [Hpos _].
  enough (total T <= total (S (T0 + T))) by (unfold total in *; lra).
  unfold total. rewrite (sum_cut T (S (T0 + T))) by lia.
  pose proof (range_nonneg T (S (T0 + T)) _ (fun t _ => Rabs_pos (f t))). lra.
Qed.

Lemma summable_multiple a f :
  summable f -> eventually (fun t => 0 <= f t) -> summable (fun t => a * f t).
Proof.
  intros Hf Hsign. apply (summable_le _ _ (summable_scal _ _ (Rabs_pos a) Hf)).
  use Hsign. now_at t. intros Ht. apply Rmult_le_compat_r, Rle_abs. exact Ht.
Qed.

Lemma summable_on N (A : nat -> Prop) (f : nat -> nat -> R) :
  (forall n, (n < N)%nat -> A n -> summable (f n)) ->
  summable (fun t => sum_on N A (fun n => f n t)).
Proof.
  intros H. apply (summable_sum N (fun n t => indicator (A n) * f n t)). intros n Hn.
  destruct (indicator_cases (A n)) as [[An ->] | [_ ->]].
  - apply summable_scal; auto. lra.
  - apply (summable_le _ _ summable_0). now_at t. lra.
Qed.

(* A fact that holds late for each row of each set A m holds late for all of them at once. *)
Lemma eventually_rows M N (A : nat -> nat -> Prop) (P : nat -> nat -> nat -> Prop) :
  (forall m n, (m < M)%nat -> (n < N)%nat -> A m n -> eventually (P m n)) ->
  eventually (fun t => forall m, (m < M)%nat -> forall n, (n < N)%nat -> A m n -> P m n t).
Proof.
  intros H. apply (filter_finite eventually M (fun m t => forall n, _ -> A m n -> P m n t)).
  intros m Hm. apply (filter_finite eventually N (fun n t => A m n -> P m n t)). intros n Hn.
  destruct (classic (A m n)) as [Amn | Hnot]; [use (H m n Hm Hn Amn) |]; now_at t; tauto.
Qed.
