(* The increment of the residual r = w - q. Its square is summable because those of w and of q are.
   Its product with r splits exactly into the path's defect and lag, the support vectors' restoring
   terms, and the slack rows' terms; each has a summable bound. *)
From ImplicitBias Require Export AppendixC.Defect AppendixC.Cases.

Section Increment.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Context {dl : R -> R} {w : nat -> vec} (Hrun : good_run d N x dl eta w).
Local Notation M := (depth p).
Local Notation factor n t := (gamma dl (dot d (x n) (w t))).
Local Notation z n t := (z_ p w n t).

Lemma r_step_split t : veq d (r_step p w t) (vsub (step w t) (q_step p (INR t))).
Proof. intros i _. unfold r_step, r_, step, q_step, vsub. rewrite S_INR. ring. Qed.

(** * The square of the increment *)

Lemma step_length t : norm d (step w t) ^ 2 = eta ^ 2 * norm d (gradient d N x dl (w t)) ^ 2.
Proof.
  rewrite (norm_ext d _ (vscale (- eta) (gradient d N x dl (w t)))).
  - rewrite norm_scale, Rpow_mult_distr, pow2_abs. ring.
  - intros i Hi. unfold step, vsub, vscale, gradient, comb.
    rewrite (run_descent Hrun) by auto. ring.
Qed.

Lemma r_step_square t : norm d (r_step p w t) ^ 2
  <= 2 * eta ^ 2 * norm d (gradient d N x dl (w t)) ^ 2 + 2 * norm d (q_step p (INR t)) ^ 2.
Proof.
  rewrite (norm_ext d _ _ (r_step_split t)), Rmult_assoc, <- step_length.
  eapply Rle_trans; [apply pow_incr; split; [apply norm_nonneg | apply norm_sub] |].
  pose proof (pow2_ge_0 (norm d (step w t) - norm d (q_step p (INR t)))). lra.
Qed.

Lemma both_parts_summable :
  absolutely_summable (fun t => 2 * eta ^ 2 * norm d (gradient d N x dl (w t)) ^ 2) /\
  absolutely_summable (fun t => 2 * norm d (q_step p (INR t)) ^ 2).
Proof.
  split; apply summable_absolutely.
  - apply (summable_le _ _ (summable_scal 2 _ ltac:(lra) (run_steps Hrun))). now_at t.
    rewrite Rmult_assoc, <- step_length, <- norm_sq. lra.
  - now_at t. rewrite Rmult_assoc, <- step_length. apply Rmult_le_pos, pow2_ge_0. lra.
  - apply summable_scal; [lra | apply q_step_square_summable].
  - now_at t. apply Rmult_le_pos, pow2_ge_0. lra.
Qed.

(** * The product of the increment with r *)

Lemma row_force n t :
  - eta * dl (dot d (x n) (w t)) = W_ p n (INR t) * factor n t * exp (- z n t).
Proof.
  unfold W_, gamma. set (u := dot d (x n) (w t)).
  replace (- z n t) with (dot d (x n) (q_ p (INR t)) + - u)
    by (unfold u; rewrite (margin_split p); ring).
  rewrite exp_plus, !exp_Ropp. field. split; apply Rgt_not_eq, exp_pos.
Qed.

Lemma slack_term n t : factor n t <= 2 ->
  - eta * dl (dot d (x n) (w t)) * z n t <= 2 * eta * exp (- dot d (x n) (q_ p (INR t))).
Proof.
  intros Htwo. rewrite row_force, (Rmult_assoc 2). fold (W_ p n (INR t)).
  assert (HW : 0 < W_ p n (INR t)) by (apply Rmult_lt_0_compat; [apply Hrun | apply exp_pos]).
  assert (Hgamma : 0 < factor n t).
  { apply Rmult_lt_0_compat; [apply Ropp_0_gt_lt_contravar, Hrun | apply exp_pos]. }
  assert (Hpeak : exp (- z n t) * z n t <= 1).
  { rewrite <- (exp_opp (z n t)), Rmult_comm. pose proof (exp_tangent (z n t)).
    apply Rmult_le_compat_r; [left; apply exp_pos | lra]. }
  assert (Hproduct : factor n t * (exp (- z n t) * z n t) <= 2) by nra.
  clear - HW Hproduct. nra.
Qed.

(* The increment in any direction v. *)
Lemma r_step_forces v t : dot d (r_step p w t) v =
  dot d (vsub (vadd (defect p (INR t)) (dq_ p (INR t))) (q_step p (INR t))) v
  + sum M (fun m => sum_on N (support p m)
      (fun n => W_ p n (INR t) * (factor n t * exp (- z n t) - 1) * dot d (x n) v))
  + sum M (fun m => sum_on N (slack p m)
      (fun n => W_ p n (INR t) * factor n t * exp (- z n t) * dot d (x n) v)).
Proof.
  rewrite dot_sym, (proj1 (veq_iff d _ _) (r_step_split t)), (dot_sym d _ v). unfold defect.
  rewrite !dot_sub_r, dot_add, dot_sub_r, dot_vsum, (dot_sym d v), (step_rep (run_descent Hrun)).
  set (force n := W_ p n (INR t) * factor n t * exp (- z n t) * dot d (x n) v).
  rewrite (sum_ext N _ force), (sum_by_levels p)
    by (intros; unfold force; rewrite <- row_force; ring).
  match goal with |- ?supports + _ - _ = ?pull - _ + _ - _ + ?restoring + _ =>
    enough (supports = pull + restoring) by lra end.
  rewrite <- sum_plus. apply sum_ext. intros m _. rewrite dot_on, <- sum_on_plus.
  apply sum_on_ext. intros n _ _. unfold force. rewrite (dot_sym d v). ring.
Qed.

Lemma drift_bound t : late p t ->
  norm d (vsub (vadd (defect p t) (dq_ p t)) (q_step p t))
  <= norm d (defect p t) + lag_constant p / t ^ 2.
Proof.
  intros Hlate. rewrite (norm_ext d _ (vsub (defect p t) (vsub (q_step p t) (dq_ p t)))).
  - eapply Rle_trans; [apply norm_sub | now apply Rplus_le_compat_l, lag_bound].
  - intros i _. unfold vsub, vadd. ring.
Qed.

Lemma support_term_summable m n : (m < M)%nat -> support p m n ->
  summable (fun t => W_ p n (INR t) * (factor n t * exp (- z n t) - 1) * z n t).
Proof.
  intros Hm Hn. destruct (tail_has_exponents dl (run_tail Hrun)) as (mp & mm & Htail).
  destruct (support_one_bound p Hrun m n mp mm Hm Hn Htail) as [C Hbound].
  assert (Hmu : 0 < Rmin mp mm) by (apply Rmin_pos; apply Htail).
  eapply summable_le; [| exact Hbound]. apply summable_multiple; [| now_at t; left; apply exp_pos].
  apply (summable_le _ _ (power_of_t_summable 0 (2 * Rmin mp mm) ltac:(lra))).
  use (eventually_ready 1). now_at t. intros Hready.
  rewrite g_exp by now apply ready_defined. unfold Rpower. rewrite <- exp_plus. apply exp_le.
  simpl. lra.
Qed.

Lemma slack_term_summable m n : (m < M)%nat -> slack p m n ->
  summable (fun t => W_ p n (INR t) * factor n t * exp (- z n t) * z n t).
Proof.
  intros Hm Hn. pose proof (run_eta Hrun) as Heta.
  destruct (slack_bound_summable p m n _ Hm (slack_margin (is_recursion p) m n Hm Hn))
    as [Hsummable _].
  apply (summable_le _ _ (summable_scal (2 * eta) _ ltac:(lra) Hsummable)).
  use (gamma_limit Hrun n (slack_lt (is_recursion p) m n Hm Hn) 1 Rlt_0_1).
  use (eventually_late p).
  now_at t. intros Hlate Hgamma. rewrite <- row_force.
  eapply Rle_trans; [apply slack_term; lra |].
  apply Rmult_le_compat_l; [lra | apply slack_weight; auto; lra].
Qed.

Theorem increment_lemma : exists kappa1 kappa2 : nat -> R,
  absolutely_summable kappa1 /\ absolutely_summable kappa2 /\
  (forall t, 0 <= kappa1 t /\ 0 <= kappa2 t) /\
  eventually (fun t => dot d (r_step p w t) (r_ p w t) <= kappa1 t * norm d (r_ p w t) + kappa2 t).
Proof.
  set (drift t := vsub (vadd (defect p (INR t)) (dq_ p (INR t))) (q_step p (INR t))).
  set (rows t := dot d (r_step p w t) (r_ p w t) - dot d (drift t) (r_ p w t)).
  assert (Hrows : summable rows).
  { eapply summable_le.
    - apply summable_plus; apply (summable_sum M); intros m Hm; apply (summable_on N);
        intros n _ Hn;
        [apply (support_term_summable m n Hm Hn) | apply (slack_term_summable m n Hm Hn)].
    - now_at t. unfold rows, drift. rewrite r_step_forces. unfold z_. lra. }
  exists (fun t => norm d (drift t)), (fun t => Rmax 0 (rows t)). repeat split.
  - apply summable_absolutely; [| now_at t; apply norm_nonneg].
    apply (summable_le _ _ (summable_plus _ _ (defect_bound_summable p)
                                              (inverse_square_summable (lag_constant p)))).
    use (defect_eventually_bounded p). use (eventually_late p). now_at t.
    intros Hdrift%drift_bound. unfold drift. lra.
  - apply summable_absolutely; [| now_at t; apply Rmax_l].
    destruct Hrows as [P HP]. exists P. use HP. now_at t. split; [| apply Rmax_lub]; lra.
  - apply norm_nonneg.
  - apply Rmax_l.
  - now_at t. pose proof (dot_below d (drift t) (r_ p w t)). pose proof (Rmax_r 0 (rows t)).
    unfold rows in *. lra.
Qed.
End Increment.
