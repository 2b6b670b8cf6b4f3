(* Gradient flow on the exponential loss (Appendix A.1).

   Here every tail factor is 1, so the support vectors only pull the residual in, and the other
   rows push with a force that is integrable. Then |r|^2 plus the remaining integral does not
   increase. *)
From ImplicitBias Require Export AppendixA.Split.

Section Flow.
Variables (d N : nat) (x : nat -> vec) (eta : R) (w : R -> vec) (v p : vec) (theta : R).
Hypotheses (Heta : 0 < eta) (Hflow : exponential_flow d N x eta w).
Hypotheses (Hbalanced : balanced d N x eta v p) (Htheta : slack_margin d N x v theta).

Let r t := vsub (vsub (w t) (vscale (ln t) v)) p.
Let z n t := dot d (x n) (r t).
Let first t := 1 / t * sum_over N (fun n => dot d (x n) v = 1) (fun n =>
  eta * exp (- dot d (x n) p) * ((exp (- z n t) - 1) * z n t)).
Let second t := eta * sum_over N (fun n => dot d (x n) v <> 1) (fun n =>
  Rpower t (- dot d (x n) v) * exp (- dot d (x n) p) * exp (- z n t) * z n t).
Let K := eta * sum_over N (fun n => dot d (x n) v <> 1) (fun n => exp (- dot d (x n) p)).

Lemma flow_square_derivative t : 0 < t ->
  derivable_pt_lim (fun t => norm d (r t) ^ 2 / 2) t (first t + second t).
Proof.
  intros Ht. set (weight n := eta * (1 * exp (- dot d (x n) (w t)))).
  apply (derivable_pt_lim_ext (fun t => sum d (fun i => / 2 * (r t i * r t i)))).
  { intros u. rewrite sum_scal. fold (dot d (r u) (r u)). rewrite <- norm_sq. field. }
  apply (derivative_eq _ _ (dot d (axpy (comb N weight x) (- / t) v) (r t))).
  - apply (derivative_sum_below d (fun i t => / 2 * (r t i * r t i))). intros i Hi.
    assert (Hr : derivable_pt_lim (fun t => r t i) t (axpy (comb N weight x) (- / t) v i)).
    { pose proof (Hflow t i Ht Hi) as Hw. unfold r, vsub, vscale, axpy, comb.
      rewrite <- sum_scal in Hw. set (wi t := w t i) in Hw.
      change (fun t => w t i - _ - _) with (fun t => wi t - ln t * v i - p i).
      differentiate; [auto |].
      rewrite (sum_ext N _ (fun n => weight n * x n i)) by (intros; unfold weight; ring). ring. }
    set (ri t := r t i) in Hr. change (derivable_pt_lim (fun t => / 2 * (ri t * ri t)) t
      (axpy (comb N weight x) (- / t) v i * ri t)).
    differentiate. field.
  - rewrite dot_axpy_l, dot_comb_l.
    replace (_ + _) with (sum N (fun n => weight n * dot d (x n) (r t)) - dot d v (r t) / t)
      by (field; lra).
    unfold weight. rewrite (force_split Hbalanced (fun _ => 1) t (w t) (r t) Ht)
      by (intros; unfold r; dots; ring).
    unfold first, second, z. change sum_over with sum_on. rewrite Rplus_comm, <- !sum_on_scal.
    f_equal; apply sum_on_ext; intros; field; lra.
Qed.

Lemma flow_first_sum t : 0 < t -> first t <= 0.
Proof.
  intros Ht. rewrite <- (Rmult_0_r (1 / t)). apply Rmult_le_compat_l; [apply le_div; lra |].
  rewrite <- (sum_on_0 N (fun n => dot d (x n) v = 1) (fun _ => 0)) by auto.
  apply sum_on_le. intros n _ _. pose proof (pull_restores (z n t)).
  pose proof (Rmult_lt_0_compat _ _ Heta (exp_pos (- dot d (x n) p))). nra.
Qed.

Lemma flow_second_sum t : 1 <= t -> second t <= K * Rpower t (- theta).
Proof.
  intros Ht. unfold second, K. rewrite Rmult_assoc. apply Rmult_le_compat_l; [lra |].
  rewrite Rmult_comm. change sum_over with sum_on. rewrite <- sum_on_scal.
  apply sum_on_le. intros n Hn Hoff.
  pose proof (slack_row_bound 1 1 t _ theta (dot d (x n) p) (z n t) ltac:(lra) Ht
                (proj2 Htheta n Hn Hoff)). lra.
Qed.

Lemma flow_residual_bound t1 t : 1 <= t1 <= t ->
  norm d (r t) ^ 2 <= norm d (r t1) ^ 2 + 2 * K * Rpower t1 (1 - theta) / (theta - 1).
Proof.
  intros Ht. pose proof (proj1 Htheta) as Habove. set (k := K / (theta - 1)).
  assert (Hk : 0 <= k).
  { apply le_div; [lra |]. rewrite Rmult_0_l. apply Rmult_le_pos; [lra |].
    apply sum_on_nonneg. intros. left. apply exp_pos. }
  set (f t := norm d (r t) ^ 2 / 2 + k * Rpower t (1 - theta)).
  enough (f t <= f t1).
  { pose proof (Rmult_le_pos _ _ Hk (Rlt_le _ _ (power_pos t (1 - theta)))). unfold f, k in *.
    lra. }
  destruct (proj2 Ht) as [Hlt | ->]; [| lra].
  destruct (MVT_cor2 f (fun t => first t + second t - K * Rpower t (- theta)) t1 t Hlt)
    as (u & E & Hu).
  - intros u Hu. eapply derivative_eq.
    + apply (derivable_pt_lim_plus (fun t => norm d (r t) ^ 2 / 2)).
      * apply flow_square_derivative. lra.
      * apply (derivable_pt_lim_scal (fun t => Rpower t (1 - theta))), derivable_pt_lim_power. lra.
    + replace (1 - theta - 1) with (- theta) by ring. unfold k. field. lra.
  - pose proof (flow_first_sum u ltac:(lra)). pose proof (flow_second_sum u ltac:(lra)).
    assert (Hsign : first u + second u - K * Rpower u (- theta) <= 0) by lra.
    clear - Hsign E Hlt. nra.
Qed.

Theorem gradient_flow_case :
  (forall t, 0 < t ->
     derivable_pt_lim (fun t => norm d (r t) ^ 2 / 2) t (first t + second t) /\ first t <= 0) /\
  (forall t, 1 <= t -> second t <= K * Rpower t (- theta)) /\
  (forall t1 t, 1 <= t1 <= t ->
     norm d (r t) ^ 2 <= norm d (r t1) ^ 2 + 2 * K * Rpower t1 (1 - theta) / (theta - 1)).
Proof.
  auto 6 using flow_square_derivative, flow_first_sum, flow_second_sum, flow_residual_bound.
Qed.
End Flow.

(* The hypothesis on w can be met: on the single row 1, the flow is log t. *)
Lemma log_is_a_flow : exponential_flow 1 1 (fun _ _ => 1) 1 (fun t _ => ln t).
Proof.
  intros t i Ht Hi. unfold dot; simpl.
  replace (0 + 1 * ln t) with (ln t) by ring.
  rewrite exp_Ropp, exp_ln by lra.
  replace (1 * (0 + / t * 1)) with (/ t) by ring.
  now apply derivable_pt_lim_ln.
Qed.
