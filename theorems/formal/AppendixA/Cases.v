(* The cases for the term of a support vector (Appendix A.5).

   A support vector has exp(-u) = (alpha / eta t) exp(-z). So unless z is very negative, the tail
   keeps gamma within a multiple of t^(-mu) of 1. That is far less than the threshold t^(-mu/2),
   beyond which the restoring force therefore wins. *)
From ImplicitBias Require Export AppendixA.Terms.

Section Row.
Context {s : run}.
Hypothesis Hs : depth_one_run s.
Variable n : nat.
Hypotheses (Hn : (n < size s)%nat) (Hon : is_support s n).
Local Notation level mu := (Rpower (alpha s n / step_size s) mu).

Lemma tail_width mu c t : 0 <= mu -> - c <= z s n t ->
  exp (- (mu * dot (dim s) (point s n) (iterate s t)))
  <= exp (mu * c) * level mu * Rpower (INR t) (- mu).
Proof.
  intros Hmu Hz. pose proof (run_eta (is_good Hs)).
  replace (alpha s n / step_size s) with (exp (- dot (dim s) (point s n) (w_tilde s)))
    by (unfold alpha; field; lra).
  unfold Rpower. rewrite ln_exp, <- !exp_plus, margin_parts, Hon. apply exp_le. nra.
Qed.

Lemma gamma_close c : eventually (fun t => - c <= z s n t ->
  1 - exp (mu_minus s * c) * level (mu_minus s) * Rpower (INR t) (- mu_minus s) <= gamma s n t
  <= 1 + exp (mu_plus s * c) * level (mu_plus s) * Rpower (INR t) (- mu_plus s)).
Proof.
  destruct (rates_positive Hs) as [Hplus Hminus].
  use (proj1 (gamma_bounds Hs n Hn)). now_at t. intros Hgamma Hz.
  pose proof (tail_width _ c t (Rlt_le _ _ Hplus) Hz).
  pose proof (tail_width _ c t (Rlt_le _ _ Hminus) Hz). lra.
Qed.

Lemma weighted_le t a b : 1 <= INR t -> a <= b -> alpha s n / INR t * a <= alpha s n / INR t * b.
Proof. intros Ht. apply Rmult_le_compat_l. left. apply div_pos; [apply (alpha_pos Hs) | lra]. Qed.

Lemma below_threshold K mu C : 0 < mu -> 0 < C ->
  eventually (fun t => K * Rpower (INR t) (- mu) <= C * Rpower (INR t) (- (mu / 2))).
Proof.
  intros Hmu HC. use (power_small K (mu / 2) C ltac:(lra) HC). now_at t. intros Hsmall.
  rewrite (power_halves _ mu), <- Rmult_assoc.
  apply Rmult_le_compat_r; [left; apply power_pos | auto].
Qed.

Theorem case_small_positive C0 : eventually (fun t =>
  0 <= z s n t <= C0 * Rpower (INR t) (- (mu_plus s / 2)) ->
  support_term s n t
  <= C0 * alpha s n * level (mu_plus s) * Rpower (INR t) (- (1 + 3 / 2 * mu_plus s))).
Proof.
  use (gamma_close 0). use (time_large 1). now_at t. intros Ht Hgamma Hz.
  destruct Hgamma as [_ Hgamma]; [lra |]. rewrite Rmult_0_r, exp_0, Rmult_1_l in Hgamma.
  eapply Rle_trans; [apply weighted_le, pull_small_positive; eauto |].
  - split; [left; apply (gamma_pos Hs) | apply Hgamma].
  - apply Rmult_le_pos; left; apply power_pos.
  - replace (3 / 2 * mu_plus s) with (mu_plus s + mu_plus s / 2) by field.
    rewrite power_over, Ropp_plus_distr, Rpower_plus by lra. right. field. lra.
Qed.

Theorem case_large_positive C0 : 0 < C0 -> eventually (fun t =>
  C0 * Rpower (INR t) (- (mu_plus s / 2)) < z s n t -> support_term s n t <= 0).
Proof.
  intros HC0. use (below_threshold (level (mu_plus s)) _ C0 (proj1 (rates_positive Hs)) HC0).
  use (gamma_close 0). use (time_large 1). now_at t. intros Ht Hgamma Hsmall Hz.
  pose proof (Rmult_lt_0_compat _ _ HC0 (power_pos (INR t) (- (mu_plus s / 2)))).
  destruct Hgamma as [_ Hgamma]; [lra |]. rewrite Rmult_0_r, exp_0 in Hgamma.
  rewrite <- (Rmult_0_r (alpha s n / INR t)). apply weighted_le, pull_large_positive; lra.
Qed.

Theorem case_small_negative C0 : eventually (fun t =>
  - (C0 * Rpower (INR t) (- (mu_minus s / 2))) <= z s n t < 0 ->
  support_term s n t <= C0 * alpha s n * Rpower (INR t) (- (1 + mu_minus s / 2))).
Proof.
  use (time_large 1). now_at t. intros Ht Hz.
  eapply Rle_trans; [apply weighted_le, pull_small_negative; eauto |].
  - left. apply (gamma_pos Hs).
  - rewrite power_over by lra. right. field. lra.
Qed.

(* The case splits on whether exp(-z) exceeds the constant e. *)
Theorem case_large_negative C0 : 0 < C0 -> eventually (fun t =>
  z s n t < - (C0 * Rpower (INR t) (- (mu_minus s / 2))) -> support_term s n t <= 0).
Proof.
  intros HC0. destruct (rates_positive Hs) as [_ Hmu].
  use (below_threshold (exp (mu_minus s * 1) * level (mu_minus s)) _ (C0 / 2) Hmu ltac:(lra)).
  use (proj2 (gamma_bounds Hs n Hn) (1 / 2) ltac:(lra)). use (gamma_close 1). use (time_large 1).
  now_at t. intros Ht Hgamma Hhalf Hsmall Hz.
  pose proof (Rmult_lt_0_compat _ _ HC0 (power_pos (INR t) (- (mu_minus s / 2)))).
  rewrite <- (Rmult_0_r (alpha s n / INR t)). apply weighted_le; auto.
  eapply pull_large_negative; [| apply Hz | |]; lra.
Qed.

Lemma restoring_force_pos eps2 : 0 < eps2 -> 0 < restoring_force s n eps2.
Proof.
  intros Heps. pose proof (exp_increasing (- eps2 / 2) 0 ltac:(lra)) as H. rewrite exp_0 in H.
  apply Rmult_lt_0_compat; [apply Rmult_lt_0_compat; [apply (alpha_pos Hs) |] |]; lra.
Qed.

Theorem case_away eps2 : 0 < eps2 -> eventually (fun t =>
  eps2 <= Rabs (z s n t) -> support_term s n t <= - restoring_force s n eps2 / INR t).
Proof.
  intros Heps. pose proof (exp_increasing (- eps2 / 2) 0 ltac:(lra)) as H. rewrite exp_0 in H.
  use (proj2 (gamma_bounds Hs n Hn) (1 - exp (- eps2 / 2)) ltac:(lra)). use (time_large 1).
  now_at t. intros Ht Hgamma Hz.
  eapply Rle_trans; [apply weighted_le, (pull_away _ _ eps2); auto; lra |].
  unfold restoring_force. right. field. lra.
Qed.

(* The first four cases, for C0 = 1, under one power of t. *)
Lemma all_cases nu : nu <= 1 + 3 / 2 * mu_plus s -> nu <= 1 + mu_minus s / 2 ->
  eventually (fun t =>
  support_term s n t <= Rpower (INR t) (- nu) * (alpha s n * (1 + level (mu_plus s)))).
Proof.
  intros Hplus Hminus. use (case_large_negative 1 Rlt_0_1). use (case_small_negative 1).
  use (case_large_positive 1 Rlt_0_1). use (case_small_positive 1). use (time_large 1).
  now_at t. intros Ht H1 H2 H3 H4. pose proof (Rlt_le _ _ (alpha_pos Hs n)) as Halpha.
  assert (Hlevel : 0 <= alpha s n * level (mu_plus s))
    by auto using Rmult_le_pos, Rlt_le, power_pos.
  pose proof (Rmult_le_compat_l _ _ _ Hlevel (power_le _ _ _ Ht Hplus)).
  pose proof (Rmult_le_compat_l _ _ _ Halpha (power_le _ _ _ Ht Hminus)).
  pose proof (Rlt_le _ _ (power_pos (INR t) (- nu))) as Hpower.
  pose proof (Rmult_le_pos _ _ Halpha Hpower). pose proof (Rmult_le_pos _ _ Hlevel Hpower).
  destruct (Rle_lt_dec 0 (z s n t)); [clear H3 H4 | clear H1 H2]; lra.
Qed.
End Row.
