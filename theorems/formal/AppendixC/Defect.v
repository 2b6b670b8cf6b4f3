(* The defect of the predicted path. By the decomposition of the w-hat, their part of dq/dt is the
   support vectors' pull with each psi phi replaced by 1 + log phi. What is left of a row is the
   first-order part of psi and the second-order part of psi phi. *)
From ImplicitBias Require Export AppendixC.Weights.

Lemma second_order_part s c : exp (- s) * exp (- c) <= exp 1 ->
  Rabs (exp (- s) * exp (- c) - 1 + c) <= Rabs s + 2 * Rabs s ^ 2 + 2 * Rabs c ^ 2.
Proof.
  rewrite <- exp_plus, !pow2_abs. intros Hle.
  assert (Hone : - s + - c <= 1) by (apply Rnot_lt_le; intros H%exp_increasing; lra).
  pose proof (exp_quadratic _ Hone). pose proof (exp_tangent (- s + - c)).
  pose proof (pow2_ge_0 (s - c)). pose proof (proj1 (abs_iff s _) (Rle_refl _)).
  apply abs_iff. lra.
Qed.

Lemma sum_staggered n (A B : nat -> R) :
  sum (S n) (fun m => A m + B m) = A O + sum_range 1 (S n) (fun m => A m + B (m - 1)%nat) + B n.
Proof.
  induction n; [unfold sum_range; simpl; ring |].
  rewrite (range_next 1 (S n)), Nat.sub_succ, Nat.sub_0_r by lia. cbn [sum] in *. lra.
Qed.

Section Defect.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Local Notation M := (depth p).
Local Notation scale m t := (g_ (S m) t / Log m t).

Lemma leading_pull z t : sum M (fun m => g_ (S m) t * dot d z (w_level p m)) =
  sum M (fun m => sum_on N (support p m)
    (fun n => a_ p n * g_ (S m) t * (1 - correction p n m t) * dot d z (x n))).
Proof.
  set (pull m := g_ (S m) t * dot d z (comb_on N (support p m) (a_ p) x)).
  set (absorbed k l := g_ (S l) t * dot d z (H_ p (a_ p) k (w_check p k l))).
  transitivity (sum M (fun m => pull m - sum m (fun k => absorbed k m))).
  { apply sum_ext. intros m Hm. rewrite (proj1 (veq_iff d _ _) (w_hat_decomposition p m Hm)).
    unfold pull, absorbed. rewrite dot_sub_r, dot_vsum, sum_scal. ring. }
  rewrite sum_minus, sum_pairs, <- sum_minus. apply sum_ext. intros m Hm.
  unfold pull, absorbed, H_, sum_range.
  erewrite sum_ext by (intros; now rewrite dot_on, <- sum_on_scal).
  rewrite dot_on, <- sum_on_scal, sum_on_swap, <- sum_on_minus. apply sum_on_ext. intros n _ _.
  replace (sum _ _) with (a_ p n * g_ (S m) t * dot d z (x n) * correction p n m t); [ring |].
  unfold correction, sum_range. rewrite <- sum_scal. apply sum_ext. intros j _.
  rewrite (g_fade (S m) (S (S m + j))) by lia. ring.
Qed.

Lemma defect_regrouped t : late p t -> veq d (defect p t)
  (vsum M (fun m => vsub
     (comb_on N (support p m)
        (fun n => a_ p n * g_ (S m) t * (psi p n m t * phi p n m t - 1 - ln (phi p n m t))) x)
     (dh_ p m t))).
Proof.
  intros Hlate. apply veq_iff. intros z. unfold defect, dq_. rewrite dot_sub_r, !dot_vsum.
  erewrite (sum_ext M (fun m => dot d z (vadd _ _))) by (intros; now rewrite dot_add, dot_scale_r).
  rewrite sum_plus, leading_pull, <- sum_plus, <- sum_minus. apply sum_ext. intros m Hm.
  rewrite dot_sub_r, !dot_on.
  assert (Hassoc : forall a b c, a - (b + c) = a - b - c) by (intros; ring).
  rewrite Hassoc, <- sum_on_minus. f_equal.
  apply sum_on_ext. intros n _ Hn. rewrite (support_weight p m) by auto using (late_defined p).
  unfold phi. rewrite ln_exp. ring.
Qed.

Lemma row_defect_bound m n t :
  late p t -> (m < M)%nat -> psi p n m t * phi p n m t <= exp 1 ->
  g_ (S m) t * Rabs (psi p n m t * phi p n m t - 1 - ln (phi p n m t))
  <= (psi_constant p n m + 2 * psi_constant p n m ^ 2) * scale m t
     + 2 * reach p n m ^ 2 * scale (S m) t.
Proof.
  intros Hlate Hm Hnear. pose proof (late_ready p t _ Hlate Hm) as Hready.
  pose proof (log_psi_bound p n m t Hlate Hm) as Hpsi.
  pose proof (correction_fades p n m t Hlate) as Hphi.
  pose proof (inverse_range _ (Hready m ltac:(lia))) as Hinv.
  unfold psi, phi in *. rewrite ln_exp, ?Rabs_Ropp in *.
  pose proof (second_order_part _ _ Hnear) as Hrow.
  pose proof (pow_incr _ _ 2 (conj (Rabs_pos _) Hpsi)) as Hpsi2.
  pose proof (pow_incr _ _ 2 (conj (Rabs_pos _) Hphi)) as Hphi2.
  set (C := psi_constant p n m) in *.
  assert (Hdrop : (C / Log m t) ^ 2 <= C ^ 2 / Log m t).
  { assert (0 <= C ^ 2 * (/ Log m t * (1 - / Log m t))); [| lra].
    apply Rmult_le_pos; [apply pow2_ge_0 | apply Rmult_le_pos; lra]. }
  apply Rle_trans with (g_ (S m) t * ((C + 2 * C ^ 2) / Log m t
                                      + 2 * (reach p n m * / Log (S m) t) ^ 2)).
  - apply Rmult_le_compat_l; [left; now apply g_range |].
    unfold Rminus at 1. rewrite Ropp_involutive. lra.
  - rewrite (g_next (S m)). lra.
Qed.

Lemma defect_is_bounded t : late p t ->
  (forall m n, (m < M)%nat -> support p m n -> psi p n m t * phi p n m t <= exp 1) ->
  norm d (defect p t) <= defect_bound p t.
Proof.
  intros Hlate Hnear. rewrite (norm_ext d _ _ (defect_regrouped t Hlate)).
  set (own m := slope_constant p m + sum_on N (support p m)
         (fun n => a_ p n * norm d (x n) * (psi_constant p n m + 2 * psi_constant p n m ^ 2))).
  set (next m := sum_on N (support p m) (fun n => a_ p n * norm d (x n) * (2 * reach p n m ^ 2))).
  apply Rle_trans with (sum M (fun m => own m * scale m t + next m * scale (S m) t)).
  - apply norm_vsum. intros m Hm. eapply Rle_trans; [apply norm_sub |].
    unfold own, next. rewrite Rmult_plus_distr_r, Rplus_assoc, Rplus_comm.
    apply Rplus_le_compat; [now apply dh_bound |].
    rewrite !(Rmult_comm (sum_on _ _ _)), <- !sum_on_scal, <- sum_on_plus.
    apply norm_on. intros n _ Hn.
    pose proof (a_positive p n) as Ha. pose proof (g_range _ t (late_ready p t _ Hlate Hm)).
    pose proof (row_defect_bound m n t Hlate Hm (Hnear m n Hm Hn)) as Hrow.
    pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Ha) (norm_nonneg d (x n))) as Hsize.
    apply (Rmult_le_compat_l _ _ _ Hsize) in Hrow.
    rewrite !Rabs_mult, (Rabs_pos_eq (a_ p n)), (Rabs_pos_eq (g_ _ _)); lra.
  - right. unfold defect_bound. destruct M as [| last] eqn:EM; [reflexivity |].
    assert (Hfirst : own O = 0).
    { unfold own, slope_constant, psi_constant. rewrite sum_on_0; intros; simpl; ring. }
    assert (Hlast : next last = 0).
    { apply sum_on_0. intros n _ _. unfold reach. rewrite range_0 by lia. ring. }
    rewrite sum_staggered, Hfirst, Hlast, !Rmult_0_l, Rplus_0_l, Rplus_0_r.
    apply range_ext. intros m Hm. replace (S (m - 1)) with m by lia.
    symmetry. apply Rmult_plus_distr_r.
Qed.

Lemma no_defect_at_depth_one t : M = 1%nat -> late p t -> vanishes d (defect p t).
Proof.
  intros EM Hlate. apply vanishes_iff. intros z.
  rewrite (proj1 (veq_iff d _ _) (defect_regrouped t Hlate)), dot_vsum.
  apply sum_0. intros m Hm. replace m with O by lia.
  unfold dh_. rewrite dot_sub_r, dot_on, dot_comb_r, sum_on_0; [simpl; ring |].
  intros n _ _. unfold phi, correction. rewrite first_psi, range_0, ln_exp, Ropp_0, exp_0 by lia.
  ring.
Qed.

Lemma defect_eventually_bounded :
  eventually (fun t => norm d (defect p (INR t)) <= defect_bound p (INR t)).
Proof.
  assert (Hnear : eventually (fun t => forall m, (m < M)%nat -> forall n, (n < N)%nat ->
            support p m n -> psi p n m (INR t) * phi p n m (INR t) <= exp 1)).
  { apply eventually_rows. intros m n _ _ _. pose proof (exp_tangent 1).
    use (lim_mult eventually _ _ _ _ (psi_limit p n m) (phi_limit p n m) 1 Rlt_0_1).
    now_at t. lra. }
  use Hnear. use (eventually_late p). now_at t. intros Hlate Hall.
  apply defect_is_bounded; eauto using (support_lt (is_recursion p)).
Qed.

Lemma defect_bound_summable : summable (fun t => defect_bound p (INR t)).
Proof.
  apply (summable_sum (M - 1) (fun j t => defect_constant p (S j) * scale (S j) (INR t))).
  intros j _. apply scale_summable.
Qed.

Lemma defect_summable :
  absolutely_summable (fun t => defect_bound p (INR t)) /\
  absolutely_summable (fun t => norm d (defect p (INR t))).
Proof.
  split; apply summable_absolutely.
  - apply defect_bound_summable.
  - use defect_eventually_bounded. now_at t. apply Rle_trans, norm_nonneg.
  - apply (summable_le _ _ defect_bound_summable defect_eventually_bounded).
  - now_at t. apply norm_nonneg.
Qed.
End Defect.
