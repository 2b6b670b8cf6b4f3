(* The main formulas for the tail c exp(-a u): apply the theorems to a w, and divide by a. *)
From ImplicitBias Require Export Proofs.RateTheorems Proofs.Normalisation.

Lemma direction_gap_scale d a u v : 0 < a -> direction_gap d (vscale a u) v = direction_gap d u v.
Proof.
  intros Ha. apply norm_ext. intros i _. rewrite norm_scale, Rabs_pos_eq, Rinv_mult by lra.
  unfold vsub, vscale. generalize (/ norm d u) (/ norm d v). intros. field. lra.
Qed.

Theorem tail_normalisation_formulas : forall l dl a c d N x eta eta_max w w_hat,
  descent_run l dl d N x eta eta_max w -> tight_tail dl a c -> max_margin d N x w_hat ->
  let rho := residual w (vscale (/ a) w_hat) in
  bigO (fun t => norm d (rho t)) (L 2) /\ tends_to (fun t => direction_gap d (w t) w_hat) 0 /\
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / (a ^ 2 * eta)) /\
  forall alpha, positive_dual d N x w_hat alpha ->
    (forall other, dual d N x w_hat other -> veq N other alpha) ->
    exists w_tilde, converges d rho w_tilde /\ forall n, (n < N)%nat -> dot d (x n) w_hat = 1 ->
      a * c * eta * exp (- (a * dot d (x n) w_tilde)) = alpha n.
Proof.
  intros * Hrun Htail Hv rho. assert (Heta : 0 < eta) by apply Hrun.
  assert (0 < a /\ 0 < c) as [Ha Hc] by (destruct Htail as (? & ? & ? & ?); tauto).
  pose proof (tail_normalisation _ _ _ _ _ _ _ _ _ _ Hrun Htail) as Hstanding.
  assert (Erho : forall t,
            veq d (vscale (/ a) (residual (fun t => vscale a (w t)) w_hat t)) (rho t)).
  { intros t i _. unfold rho, residual, vsub, vscale. field. lra. }
  destruct (main_theorem _ _ _ _ _ _ _ _ Hstanding Hv) as [(C & HC & Horder) Hdirection].
  split; [| split; [| split]].
  - pose proof (Rinv_0_lt_compat a Ha) as Hinv.
    exists (/ a * C). split; [apply Rmult_le_pos; lra |].
    use Horder. now_at t. intros Ht.
    rewrite <- (norm_ext d _ _ (Erho t)), norm_scale, Rabs_mult, Rabs_Rabsolu, Rmult_assoc.
    rewrite (Rabs_pos_eq (/ a)) by lra. apply Rmult_le_compat_l; lra.
  - apply (lim_ext eventually _ _ _ _ Hdirection); auto using direction_gap_scale.
  - destruct (rate_loss _ _ _ _ _ _ _ _ Hstanding Hv) as (_ & Hloss & _).
    apply (lim_ext eventually _ _ _ _ (lim_scal eventually (c / a) _ _ Hloss)); [| field; lra].
    intros t. unfold loss. rewrite <- !sum_scal. apply sum_ext. intros n _. dots.
    replace (a * _ / a) with (dot d (x n) (w t)) by (field; lra). field. lra.
  - intros alpha Hpositive Hunique.
    destruct (refined_limit _ _ _ _ _ _ _ _ _ Hstanding Hv Hpositive Hunique) as (p & Hp & Ep & _).
    exists (vscale (/ a) p). split.
    + apply (converges_ext d _ _ _ _ (converges_scale d _ _ _ _ (lim_const eventually (/ a)) Hp));
        [now now_at t | easy].
    + intros n Hn Htied. rewrite <- Ep by auto. dots. do 3 f_equal. field. lra.
Qed.
