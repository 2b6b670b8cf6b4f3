(* The squared increments of the residual are summable (Appendix A.2).

   The step and the predicted step w-hat log(1 + 1/t) make an acute angle, because every row has a
   positive margin on w-hat. So the square of their difference is below the sum of their
   squares. *)
From ImplicitBias Require Export AppendixA.Terms.

Lemma summable_series f : (forall t, 0 <= f t) -> summable f ->
  exists total, tends_to (fun m => sum m f) total.
Proof.
  intros Hf Hsum. apply summable_increments_converge.
  - intros m. apply sum_nonneg. auto.
  - apply (summable_le _ _ Hsum). now_at t. cbn [sum]. lra.
Qed.

Lemma inverse_square_summable : summable (fun t => / INR t ^ 2).
Proof.
  apply (summable_le _ _ (bertrand 0)). use (time_large 1). now_at t. intros Ht.
  rewrite gam_0. cbn [L]. right. field. lra.
Qed.

Lemma power_summable p : 1 < p -> summable (fun t => Rpower (INR t) (- p)).
Proof.
  intros Hp. set (q := (p - 1) / 2). assert (Hq : 0 < q) by (unfold q; lra).
  apply (summable_le _ _ (summable_scal _ _ (Rle_0_sqr (/ q)) (bertrand 1))).
  use (L_diverges 1 1). use (time_large 1). now_at t. intros Ht Hlog.
  rewrite gam_1 by (cbn [L]; lra). cbn [L] in *.
  assert (Hpower : Rpower (INR t) (- q) <= / q * / ln (INR t)).
  { apply le_div; [lra |]. rewrite <- (Rmult_1_l (/ q)). apply le_div; auto.
    unfold Rpower. rewrite <- Ropp_mult_distr_l. pose proof (x_exp_le_1 (q * ln (INR t))). lra. }
  replace p with (1 + (p - 1)) by ring. rewrite power_over, power_halves by lra. fold q.
  apply div_le; [lra |]. pose proof (Rlt_le _ _ (power_pos (INR t) (- q))) as Hpos.
  apply (Rle_trans _ _ _ (Rmult_le_compat _ _ _ _ Hpos Hpos Hpower Hpower)).
  right. unfold Rsqr. field. lra.
Qed.

Lemma norm_difference d u v : Rabs (norm d u - norm d v) <= norm d (vsub u v).
Proof.
  pose proof (dot_le d u v) as Hle. apply abs_iff in Hle.
  rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt. dots. rewrite (dot_sym d v u), <- !norm_sq.
  unfold Rsqr. lra.
Qed.

Lemma norm_pow d v : norm d v ^ 2 = dot d v v.
Proof. rewrite <- norm_sq. ring. Qed.

Lemma square_grows d u v :
  dot d u u = dot d v v + 2 * dot d (vsub u v) v + dot d (vsub u v) (vsub u v).
Proof. dots. rewrite (dot_sym d v u). ring. Qed.

Section Run.
Context {s : run}.
Hypothesis Hs : depth_one_run s.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation eta := (step_size s).
Local Notation w := (iterate s).

Lemma step_is_gradient t y : dot d (step w t) y = - eta * dot d (gradient s t) y.
Proof.
  unfold gradient. rewrite (step_rep (run_descent (is_good Hs))), dot_comb_l, <- sum_scal.
  apply sum_ext. intros. ring.
Qed.

Theorem increment_formula t : 0 < INR t ->
  veq d (dr s t) (vsub (vscale (- eta) (gradient s t)) (vscale (ln (1 + 1 / INR t)) (w_hat s))).
Proof. intros Ht. apply veq_by_dot. intros y. dots. now rewrite dr_parts, step_is_gradient. Qed.

Theorem gradient_against_w_hat t : dot d (w_hat s) (gradient s t) < 0.
Proof.
  destruct (is_standing s Hs) as [[eta_max Hrun] _].
  destruct (is_balanced s Hs) as [[Hmargin _] _].
  rewrite dot_sym. unfold gradient. rewrite dot_comb_l. set (f n := slope s _ * _).
  assert (Hf : forall n, (n < N)%nat -> f n < 0).
  { intros n Hn. specialize (Hmargin n Hn).
    pose proof (run_slope (is_good Hs) (dot d (point s n) (w t))). unfold f. nra. }
  assert (HN : (0 < N)%nat) by apply Hrun.
  assert (H : -1 * f O <= sum N (fun n => -1 * f n)).
  { apply (term_le_sum N (fun n => -1 * f n)); auto. intros n Hn. specialize (Hf n Hn). lra. }
  rewrite sum_scal in H. specialize (Hf O HN). lra.
Qed.

Theorem increment_square_bound t : 0 < INR t ->
  norm d (dr s t) ^ 2 <= eta ^ 2 * norm d (gradient s t) ^ 2 + norm d (w_hat s) ^ 2 / INR t ^ 2.
Proof.
  intros Ht. rewrite (norm_ext _ _ _ (increment_formula t Ht)), !norm_pow. dots.
  rewrite (dot_sym d (gradient s t) (w_hat s)).
  destruct (ln_near_one (1 / INR t) (div_pos _ _ Rlt_0_1 Ht)) as [Hlog _].
  pose proof (gradient_against_w_hat t) as Hcross. pose proof (run_eta (is_good Hs)) as Heta.
  replace (_ / INR t ^ 2) with (1 / INR t * (1 / INR t) * dot d (w_hat s) (w_hat s))
    by (field; lra).
  set (h := ln _) in *. assert (Hsquare : h * h <= 1 / INR t * (1 / INR t)) by nra.
  apply (Rmult_le_compat_r _ _ _ (dot_nonneg d (w_hat s))) in Hsquare.
  assert (0 <= eta * h * - dot d (w_hat s) (gradient s t)) by (repeat apply Rmult_le_pos; lra).
  lra.
Qed.

Lemma increments_summable : summable (fun t => norm d (dr s t) ^ 2).
Proof.
  apply (summable_le _ _ (summable_plus _ _ (run_steps (is_good Hs))
    (summable_scal _ _ (pow2_ge_0 (norm d (w_hat s))) inverse_square_summable))).
  use (time_large 1). now_at t. intros Ht.
  rewrite step_is_gradient, (dot_sym d _ (step w t)), step_is_gradient, <- norm_pow.
  pose proof (increment_square_bound t). lra.
Qed.

Theorem increments_have_sum :
  exists total, tends_to (fun m => sum m (fun t => norm d (dr s t) ^ 2)) total.
Proof. apply summable_series; auto using pow2_ge_0, increments_summable. Qed.

Theorem norm_steps_vanish : tends_to (fun t => norm d (r s (S t)) - norm d (r s t)) 0.
Proof.
  intros e He. use (summable_small _ (e * e) increments_summable ltac:(nra)). now_at t.
  rewrite norm_pow. intros Hsmall. apply norm_le in Hsmall; [| lra].
  pose proof (norm_difference d (r s (S t)) (r s t)) as H. apply abs_iff in H.
  unfold dr in Hsmall. lra.
Qed.
End Run.
