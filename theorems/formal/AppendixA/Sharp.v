(* The increment lemma with a better exponent, which is ours and not the paper's.

   The drift is a sum over the support too, so it merges with the third term. A merged term is
   positive only near z = 0, where it is quadratic in gamma - kappa, and both are close to 1. *)
From ImplicitBias Require Export AppendixA.Cases.

Section Run.
Context {s : run}.
Hypothesis Hs : depth_one_run s.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation eta := (step_size s).

Theorem terms_merge t : 0 < INR t ->
  term_I s t + term_III s t = sum_over N (is_support s) (fun n => merged_term s n t).
Proof.
  intros Ht. unfold term_I. rewrite (w_hat_on_supports (is_balanced s Hs)), Rplus_comm, Rmult_comm.
  symmetry. apply sum_on_lin. intros n _ _. unfold merged_term, support_term, kappa, alpha, z.
  field. lra.
Qed.

Lemma kappa_near_one t : 2 <= INR t -> 3 / 4 <= kappa t <= 1.
Proof.
  intros Ht. pose proof (kappa_range (INR t) ltac:(lra)).
  pose proof (Rinv_le_contravar 2 (INR t)). unfold kappa. lra.
Qed.

Lemma merged_sign n t : 0 < INR t -> 0 < merged_term s n t ->
  0 < (gamma s n t * exp (- z s n t) - kappa t) * z s n t.
Proof.
  intros Ht H. apply (Rmult_lt_reg_l _ _ _ (div_pos _ _ (alpha_pos Hs n) Ht)).
  now rewrite Rmult_0_r.
Qed.

Theorem merged_positive_between n t : 1 <= INR t -> 0 < merged_term s n t ->
  0 < z s n t < ln (gamma s n t / kappa t) \/ ln (gamma s n t / kappa t) < z s n t < 0.
Proof.
  intros Ht H. apply pull_positive_between; [apply (gamma_pos Hs) | | apply merged_sign; lra].
  pose proof (kappa_range (INR t) ltac:(lra)). pose proof (Rinv_le_contravar 1 (INR t)).
  unfold kappa. lra.
Qed.

Theorem merged_quadratic n t : 2 <= INR t -> Rabs (gamma s n t - 1) <= 1 / 4 ->
  merged_term s n t <= 4 / 3 * alpha s n * (gamma s n t - kappa t) ^ 2 / INR t.
Proof.
  intros Ht Hgamma. apply abs_iff in Hgamma. pose proof (kappa_near_one t Ht).
  eapply Rle_trans; [apply (weighted_le Hs), pull_sharp; lra |]. right. field. lra.
Qed.

Lemma merged_power n mu : (n < N)%nat -> is_support s n ->
  mu <= mu_plus s -> mu <= mu_minus s -> mu <= 1 ->
  exists C, eventually (fun t => merged_term s n t <= Rpower (INR t) (- (1 + 2 * mu)) * C).
Proof.
  intros Hn Hon Hplus Hminus Hone.
  set (width m := exp (m * 1) * Rpower (alpha s n / eta) m).
  assert (Hwidth : forall m, 0 < width m) by (intros; apply Rmult_lt_0_compat; apply exp_pos).
  set (K := width (mu_plus s) + width (mu_minus s) + 1). exists (4 / 3 * alpha s n * K ^ 2).
  use (gamma_close Hs n Hn Hon 1). use (proj2 (gamma_bounds Hs n Hn) (1 / 4) ltac:(lra)).
  use (time_large 2). now_at t. fold (width (mu_plus s)) (width (mu_minus s)).
  intros Ht Hquarter Hclose. assert (Ht1 : 1 <= INR t) by lra. pose proof (kappa_near_one t Ht).
  pose proof (alpha_pos Hs n) as Halpha. set (y := Rpower (INR t) (- mu)).
  replace (Rpower (INR t) _ * _) with (alpha s n / INR t * (4 / 3 * (K * y) ^ 2)).
  2:{ rewrite power_over, (power_halves _ (2 * mu)) by lra.
      replace (2 * mu / 2) with mu by field. fold y. field. lra. }
  apply (weighted_le Hs); auto. destruct (Rle_lt_dec (- (1)) (z s n t)) as [Hz | Hz].
  - eapply Rle_trans; [apply pull_sharp; lra |]. apply Rmult_le_compat_l; [lra |].
    apply pow_maj_Rabs, abs_iff. specialize (Hclose Hz).
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ (Hwidth (mu_plus s)))
                  (power_le _ _ _ Ht1 Hplus)).
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ (Hwidth (mu_minus s)))
                  (power_le _ _ _ Ht1 Hminus)).
    pose proof (power_le _ _ _ Ht1 Hone) as Hinv. rewrite power_inverse in Hinv by lra.
    pose proof (kappa_range (INR t) ltac:(lra)). pose proof (power_pos (INR t) (- mu)) as Hy.
    pose proof (Rmult_lt_0_compat _ _ (Hwidth (mu_plus s)) Hy).
    pose proof (Rmult_lt_0_compat _ _ (Hwidth (mu_minus s)) Hy). unfold K, y, kappa. lra.
  - pose proof (exp_tangent (- z s n t)) as Htangent. pose proof (pow2_ge_0 (K * y)) as Hsq.
    assert (Hover : kappa t <= gamma s n t * exp (- z s n t)) by (clear Hclose Hsq; nra).
    clear - Hover Hz Hsq. nra.
Qed.

Theorem increment_lemma_sharp theta : slack_margin d N (point s) (w_hat s) theta ->
  let nu := Rmin theta (Rmin (Rmin (1 + 2 * mu_plus s) (1 + 2 * mu_minus s)) 3) in
  exists C, eventually (fun t => growth s t <= C * Rpower (INR t) (- nu)).
Proof.
  intros Htheta nu. set (mu := (nu - 1) / 2).
  assert (Hmu : mu <= mu_plus s /\ mu <= mu_minus s /\ mu <= 1).
  { unfold mu, nu, Rmin. repeat destruct Rle_dec; lra. }
  destruct (finite_choice 0 N (fun n C => is_support s n ->
    eventually (fun t => merged_term s n t <= Rpower (INR t) (- nu) * C))) as [C HC].
  { intros n Hn. destruct (classic (is_support s n)) as [Hon | Hoff]; [| now exists 0].
    replace nu with (1 + 2 * mu) by (unfold mu; field).
    destruct (merged_power n mu Hn Hon) as [C HC]; try apply Hmu. now exists C. }
  exists (2 * eta * slack_weight s + sum_on N (is_support s) C).
  use (eventually_on _ _ _ HC). use (non_support_late Hs theta Htheta). use (time_large 1).
  now_at t. intros Ht HII Hterms. apply sum_on_le in Hterms. rewrite sum_on_scal in Hterms.
  assert (Hweight : 0 <= 2 * eta * slack_weight s).
  { pose proof (run_eta (is_good Hs)). apply Rmult_le_pos; [lra | apply slack_weight_nonneg]. }
  pose proof (Rmult_le_compat_l _ _ _ Hweight (power_le _ nu theta Ht (Rmin_l _ _))).
  pose proof (terms_merge t ltac:(lra)) as Hmerge. change sum_over with sum_on in Hmerge.
  rewrite (increment_split Hs); lra.
Qed.
End Run.
