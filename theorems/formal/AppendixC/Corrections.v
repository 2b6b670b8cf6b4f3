(* The equations for the corrections w-check. H_k is positive definite on the range of Q_k, and so
   invertible there, and the deeper levels do not see it. Testing the system against each level,
   from the deepest down, solves it and shows that there is no other solution. Adding it to the
   equation for w-tilde gives the decomposition of w-hat. *)
From ImplicitBias Require Export AppendixC.Tilde.

Lemma downward_induction m (P : nat -> Prop) :
  (forall k, (k < m)%nat -> (forall l, (k < l < m)%nat -> P l) -> P k) ->
  forall k, (k < m)%nat -> P k.
Proof.
  intros Hstep. enough (H : forall i k, (m - i <= k < m)%nat -> P k) by (intros; apply (H m); lia).
  induction i; intros k Hk; [lia |]. apply Hstep; [lia |]. intros l Hl. apply IHi. lia.
Qed.

Section Corrections.
Context {d N : nat} {x : nat -> vec} (G : geometry d N x) (a : nat -> R).
Hypothesis a_pos : forall n, 0 < a n.
Local Notation M := (depth G).
Local Notation H := (H_ G a).

Lemma dot_H k v z :
  dot d z (H k v) = sum_on N (support G k) (fun n => a n * (dot d (x n) v * dot d (x n) z)).
Proof. unfold H_. rewrite dot_on. apply sum_on_ext. intros. rewrite (dot_sym d z). ring. Qed.

Lemma H_ext k u v z : veq d u v -> dot d z (H k u) = dot d z (H k v).
Proof. intros E. rewrite !dot_H. apply sum_on_ext. intros. now rewrite (veq_dot_r E). Qed.

Lemma H_within k v : (k < M)%nat -> within G (S k) (H k v).
Proof.
  intros Hk z Hz. unfold H_. rewrite dot_on. apply sum_on_0. intros n _ Hn.
  rewrite (support_within G k n Hk Hn z Hz). ring.
Qed.

Lemma H_unseen k j v z : (k < j < M)%nat -> in_level G j z -> dot d z (H k v) = 0.
Proof. intros Hj Hz. apply H_within; [lia | now apply (level_perp G _ j)]. Qed.

Lemma Q_after_H k j v : (k < j < M)%nat -> vanishes d (Q_ G j (H k v)).
Proof. intros Hj. apply Q_vanishes; [lia |]. intros z. now apply H_unseen. Qed.

(** * One block *)

Section Block.
Variable k : nat.
Hypothesis Hk : (k < M)%nat.
Local Notation Q := (Q_ G k).

Lemma H_term v n : (n < N)%nat -> support G k n ->
  a n * (dot d (x n) v * dot d (x n) v) <= dot d v (H k v).
Proof.
  rewrite dot_H. apply (term_le_sum_on N _ (fun n => a n * (dot d (x n) v * dot d (x n) v))).
  intros j _ _. apply Rmult_le_pos; [left; apply a_pos | apply Rle_0_sqr].
Qed.

Lemma H_definite v : in_level G k v -> dot d v (H k v) <= 0 -> vanishes d v.
Proof.
  intros Hv Hnull. apply (level_null G k); auto. intros n Hn Hsupport.
  pose proof (H_term v n Hn Hsupport). pose proof (a_pos n).
  assert (dot d (x n) v * dot d (x n) v <= 0) by nra. nra.
Qed.

Lemma block_definite v : in_level G k v -> ~ vanishes d v -> 0 < dot d v (Q (H k (Q v))).
Proof.
  intros Hv Hnonzero. rewrite Q_dot, (H_ext k _ _ v (Q_fixed G k v Hk Hv)) by auto.
  apply Rnot_le_lt. auto using H_definite.
Qed.

Lemma block_injective u v : in_level G k u -> in_level G k v ->
  (forall z, in_level G k z -> dot d z (H k u) = dot d z (H k v)) -> veq d u v.
Proof.
  intros Hu Hv Hsame i Hi. apply Rminus_diag_uniq, (H_definite (vsub u v)); auto using level_sub.
  apply Req_le. rewrite <- (Rminus_diag_eq _ _ (Hsame _ (level_sub G k u v Hu Hv))).
  rewrite !dot_H, <- sum_on_minus. apply sum_on_ext. intros. rewrite dot_sub_r. ring.
Qed.

(* A vector orthogonal to the block's columns has no part in level k. So they span that level. *)
Lemma block_solvable b :
  exists v, in_level G k v /\ forall z, in_level G k z -> dot d z (H k v) = dot d z b.
Proof.
  set (column i := comb_on N (support G k) (fun n => a n * Q (x n) i) (fun n => Q (x n))).
  assert (Hcolumns : forall v z,
    sum d (fun i => v i * dot d z (column i)) = dot d (Q z) (H k (Q v))).
  { intros v z. erewrite sum_ext by (intros; unfold column; now rewrite dot_on, <- sum_on_scal).
    rewrite sum_on_swap, dot_H. apply sum_on_ext. intros n _ _.
    rewrite !(Q_adjoint G k _ (x n)), (dot_sym d _ z) by auto.
    transitivity (a n * dot d z (Q (x n)) * dot d (Q (x n)) v); [| ring].
    unfold dot at 3. rewrite <- sum_scal. apply sum_ext. intros. ring. }
  assert (Hspan : in_span d d column (fun _ => True) (Q b)).
  { apply in_span_iff. intros z Hz. rewrite dot_sym, Q_adjoint, dot_sym by auto.
    apply vanishes_iff, H_definite; [now apply Q_in_level |].
    rewrite <- Hcolumns. right. apply sum_0. intros i Hi. rewrite dot_sym, Hz by auto. ring. }
  destruct Hspan as [c Hc]. exists (Q (fun i => indicator True * c i)).
  split; [now apply Q_in_level |]. intros z Hz.
  rewrite <- (Q_dot G k b), (veq_dot_r Hc), <- (veq_dot_l (Q_fixed G k z Hk Hz)) by auto.
  unfold comb_on. now rewrite dot_comb_r, Hcolumns.
Qed.

Lemma level_pythagoras y b : in_level G k y ->
  dot d (vsub y b) (vsub y b)
  = dot d (vsub y (Q b)) (vsub y (Q b)) + dot d (vsub (Q b) b) (vsub (Q b) b).
Proof.
  intros Hy. pose proof (Q_dot G k b y Hk Hy). pose proof (Q_dot G k b _ Hk (Q_in_level G k b Hk)).
  dots. rewrite (dot_sym d b y), (dot_sym d (Q b) y), (dot_sym d b (Q b)). lra.
Qed.

Lemma block_pseudo_inverse b v : in_level G k v ->
  (forall z, in_level G k z -> dot d z (H k v) = dot d z b) ->
  pseudo_inverse d (fun u => Q (H k (Q u))) b v.
Proof.
  intros Hv Hsolves. set (miss u := vsub (Q (H k (Q u))) (Q b)).
  assert (Hcompare : forall u u',
    norm d (vsub (Q (H k (Q u))) b) <= norm d (vsub (Q (H k (Q u'))) b)
    <-> dot d (miss u) (miss u) <= dot d (miss u') (miss u')).
  { intros u u'. rewrite norm_le_iff, !(level_pythagoras (Q (H k _)) b) by now apply Q_in_level.
    unfold miss. lra. }
  assert (Hexact : forall z, dot d z (miss v) = 0).
  { intros z. unfold miss. rewrite dot_sub_r, !(Q_adjoint G k _ z) by auto.
    rewrite (H_ext k _ _ _ (Q_fixed G k v Hk Hv)), Hsolves by now apply Q_in_level. ring. }
  split.
  - intros u. apply Hcompare. rewrite Hexact. apply dot_nonneg.
  - intros u Hleast. specialize (Hleast v). apply Hcompare in Hleast. rewrite Hexact in Hleast.
    apply veq_by_distance in Hleast.
    assert (Hpart : veq d v (Q u)).
    { apply block_injective; auto using Q_in_level. intros z Hz.
      now rewrite Hsolves, <- (Q_dot G k b), <- (veq_dot_r Hleast), Q_dot. }
    assert (Hsquare : dot d v v = dot d v u) by now rewrite (veq_dot_r Hpart), Q_dot.
    apply norm_le_iff. pose proof (dot_nonneg d (vsub u v)) as Hgap. revert Hgap.
    dots. rewrite (dot_sym d u v). lra.
Qed.
End Block.

(** * The whole system *)

(* What block k must balance, once the deeper corrections are known. *)
Definition remainder (b : vec) (m k : nat) (v : nat -> vec) : vec :=
  vsub b (vsum (m - S k) (fun j => H (S k + j) (v (S k + j)%nat))).

Lemma dot_remainder b m k v z :
  dot d z (remainder b m k v) = dot d z b - sum_range (S k) m (fun l => dot d z (H l (v l))).
Proof. unfold remainder. now rewrite dot_sub_r, dot_vsum. Qed.

Definition triangular (b : vec) (m : nat) (v : nat -> vec) : Prop :=
  forall k, (k < m)%nat -> in_level G k (v k) /\
    forall z, in_level G k z -> dot d z (H k (v k)) = dot d z (remainder b m k v).

Lemma check_iff m v : (m < M)%nat -> check_equations G a m v <-> triangular (B_ G a m) m v.
Proof.
  intros Hm.
  assert (Hrow : forall k z, (k < m)%nat -> in_level G k z ->
    dot d z (vsum m (fun l => H l (v l)))
    = dot d z (H k (v k)) + sum_range (S k) m (fun l => dot d z (H l (v l)))).
  { intros k z Hk Hz. rewrite dot_vsum, (sum_cut (S k) m) by auto. cbn [sum].
    rewrite sum_0; [ring |]. intros l Hl. apply (H_unseen l k); auto. lia. }
  split.
  - intros [Hlevels Heq] k Hk. split; auto. intros z Hz.
    rewrite dot_remainder, <- (veq_dot_r Heq), (Hrow k) by auto. ring.
  - intros Hblocks. split; [apply Hblocks |]. apply (levels_determine G m); [lia | | |].
    + intros z Hz. rewrite dot_vsum. apply sum_0. intros k Hk.
      apply H_within; [lia | now apply (perp_less G _ m)].
    + intros z Hz. unfold B_. rewrite dot_on. apply sum_on_0. intros n _ _.
      rewrite (P_within G m) by (auto; lia). ring.
    + intros k z Hk Hz. rewrite (Hrow k), (proj2 (Hblocks k Hk)), dot_remainder by auto. ring.
Qed.

Lemma triangular_solvable m : (m <= M)%nat -> forall b, exists v, triangular b m v.
Proof.
  induction m; intros Hm b; [exists (fun _ => vzero); intros k Hk; lia |].
  destruct (block_solvable m Hm b) as (last & Hlevel & Hlast).
  destruct (IHm ltac:(lia) (vsub b (H m last))) as [v Hv].
  exists (fun k => if Nat.eq_dec k m then last else v k). intros k Hk.
  destruct (Nat.eq_dec k m) as [-> | Hne].
  - split; auto. intros z Hz. rewrite dot_remainder, range_0, Hlast by (auto; lia). ring.
  - destruct (Hv k ltac:(lia)) as [Hvk Hblock]. split; auto. intros z Hz.
    rewrite Hblock, !dot_remainder, range_next, dot_sub_r by (auto; lia).
    rewrite (range_ext _ _ (fun l => dot d z (H l (if Nat.eq_dec l m then _ else _)))
                       (fun l => dot d z (H l (v l)))).
    + destruct (Nat.eq_dec m m); [ring | easy].
    + intros l Hl. destruct Nat.eq_dec; [lia | reflexivity].
Qed.

Theorem check_exists m : (m < M)%nat -> exists v, check_equations G a m v.
Proof.
  intros Hm. destruct (triangular_solvable m ltac:(lia) (B_ G a m)) as [v Hv].
  exists v. now apply check_iff.
Qed.

Theorem check_unique m u v : (m < M)%nat -> check_equations G a m u -> check_equations G a m v ->
  forall k, (k < m)%nat -> veq d (u k) (v k).
Proof.
  intros Hm Hu%check_iff Hv%check_iff; auto. apply downward_induction. intros k Hk Hdeeper.
  destruct (Hu k Hk) as [Huk Hublock], (Hv k Hk) as [Hvk Hvblock].
  apply (block_injective k); auto; [lia |]. intros z Hz.
  rewrite Hublock, Hvblock, !dot_remainder by auto. f_equal. apply range_ext. intros l Hl.
  apply H_ext, Hdeeper. lia.
Qed.

Theorem back_substitution m v k : (k < m < M)%nat -> check_equations G a m v ->
  pseudo_inverse d (fun u => Q_ G k (H k (Q_ G k u))) (remainder (B_ G a m) m k v) (v k).
Proof. intros Hk Hv%check_iff; [| lia]. apply block_pseudo_inverse; [| apply Hv ..]; lia. Qed.

Lemma check_same_weights a' m v : (m < M)%nat ->
  (forall k n, (k < M)%nat -> support G k n -> a n = a' n) ->
  check_equations G a' m v -> check_equations G a m v.
Proof.
  intros Hm Hsame [Hlevels Heq]. split; auto. apply veq_iff. intros z.
  transitivity (dot d z (B_ G a' m)); [| apply veq_dot_r, comb_on_ext; symmetry; eauto].
  rewrite <- (veq_dot_r Heq), !dot_vsum. apply sum_ext. intros k Hk.
  apply veq_dot_r, comb_on_ext. intros n _ Hn. rewrite (Hsame k) by (auto; lia). reflexivity.
Qed.
End Corrections.

Theorem path_exists d N x eta (G : geometry d N x) :
  0 < eta -> exists p : path d N x eta, path_geometry p = G.
Proof.
  intros Heta. destruct (tilde_exists G eta Heta) as [part Hparts].
  set (a n := eta * exp (- dot d (x n) (vsum (depth G) part))).
  destruct (finite_choice (fun _ => vzero) (depth G) (check_equations G a)) as [v Hv].
  { apply check_exists. intros n. now apply weight_positive. }
  now exists (Build_path d N x eta G part (fun k m => v m k) Heta Hparts Hv).
Qed.

Section Path.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).

Lemma a_positive n : 0 < a_ p n.
Proof. apply weight_positive, p. Qed.

Lemma check_in_level k m : (k < m < depth p)%nat -> in_level p k (w_check p k m).
Proof. intros Hk. apply (checks_solve _ _ _ _ p m); lia. Qed.

Theorem w_hat_decomposition m : (m < depth p)%nat -> veq d (w_level p m)
  (vsub (comb_on N (support p m) (a_ p) x) (vsum m (fun k => H_ p (a_ p) k (w_check p k m)))).
Proof.
  intros Hm. apply veq_iff. intros z.
  rewrite dot_sub_r, (veq_dot_r (proj2 (checks_solve _ _ _ _ p m Hm))). unfold B_.
  rewrite (tilde_pull p (parts_solve _ _ _ _ p)), !dot_on, <- sum_on_minus by auto.
  apply sum_on_ext. intros n _ Hn. rewrite (support_split p m n z Hm Hn). unfold a_, w_tilde. ring.
Qed.

Theorem checks_ignore_step eta' (p' : path d N x eta') k m :
  path_geometry p' = path_geometry p -> (k < m < depth p)%nat ->
  veq d (w_check p k m) (w_check p' k m).
Proof.
  intros Hsame Hk. pose proof (checks_solve _ _ _ _ p' m) as Hchecks.
  pose proof (parts_solve _ _ _ _ p') as Hparts. unfold a_, w_tilde in Hchecks. rewrite Hsame in *.
  apply (check_unique p (a_ p) a_positive m (fun k => w_check p k m) (fun k => w_check p' k m));
    [lia | apply checks_solve; lia | | lia].
  eapply check_same_weights; [lia | | apply Hchecks; lia]. intros l n.
  apply weights_ignore_step; auto using parts_solve; [apply p | apply p'].
Qed.
End Path.
