(* The tail factors, the three terms of the growth, and the bounds on the first two.

   Every margin diverges, so the tail assumption applies to each row in the end. The first term is
   w-hat . r times the lag of the logarithm, and w-hat . r grows no faster than the root of t,
   because the squared steps are summable. In the second, z exp(-z) <= 1 removes the residual. *)
From ImplicitBias Require Export AppendixA.Split Proofs.Descent.

Theorem tail_factor_bounds l dl d N x eta eta_max w a c mu_plus mu_minus n :
  descent_run l dl d N x eta eta_max w -> tail_constants dl a c mu_plus mu_minus -> (n < N)%nat ->
  let u t := dot d (x n) (w t) in
  let g t := - dl (u t) * exp (a * u t) / c in
  eventually (fun t => 1 - exp (- (mu_minus * u t)) <= g t <= 1 + exp (- (mu_plus * u t))) /\
  tends_to g 1.
Proof.
  intros Hrun (U & Ha & Hc & Hplus & Hminus & Htail) Hn u g.
  assert (Hu : diverges u) by now apply (margins_diverge Hrun).
  assert (Hbounds : eventually (fun t =>
    1 - exp (- (mu_minus * u t)) <= g t <= 1 + exp (- (mu_plus * u t)))).
  { use (Hu U). now_at t. intros Hlarge. destruct (Htail _ Hlarge) as [Hlow Hhigh].
    apply (Rmult_le_compat_r (exp (a * u t))) in Hlow, Hhigh; try (left; apply exp_pos).
    rewrite Rmult_assoc, (Rmult_comm (exp _)), exp_opp in Hlow, Hhigh.
    split; [apply le_div | apply div_le]; lra. }
  split; auto. intros e He. use Hbounds.
  use (exp_decay_small u mu_plus 1 e Hu Hplus He).
  use (exp_decay_small u mu_minus 1 e Hu Hminus He).
  now_at t. lra.
Qed.

(* Cauchy's inequality, for a path of t steps. *)
Lemma path_length d (w : nat -> vec) v E t :
  sum t (fun k => dot d (step w k) (step w k)) <= E ->
  Rabs (dot d v (w t) - dot d v (w O)) <= norm d v * sqrt (E * INR t).
Proof.
  intros HE. set (len k := norm d (step w k)).
  assert (Hpath : Rabs (dot d v (w t) - dot d v (w O)) <= norm d v * dot t len (fun _ => 1)).
  { clear HE. unfold dot at 3. induction t as [| t IH]; cbn [sum]; [rabs |].
    pose proof (dot_le d v (step w t)) as Hstep. fold (len t) in Hstep. unfold step in Hstep.
    rewrite dot_sub_r in Hstep. rewrite abs_iff in *. lra. }
  assert (Hones : dot t (fun _ => 1) (fun _ => 1) = INR t).
  { clear. unfold dot. induction t; [auto | rewrite S_INR; cbn [sum]; lra]. }
  apply (Rle_trans _ _ _ Hpath), Rmult_le_compat_l; [apply norm_nonneg |].
  eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
  apply (Rle_trans _ _ _ (cauchy _ _ _)). rewrite Hones.
  apply Rmult_le_compat_r; [apply pos_INR |].
  eapply Rle_trans; [right | apply HE]. apply sum_ext. intros. apply norm_sq.
Qed.

Lemma descent_energy {l dl d N x eta eta_max w} : descent_run l dl d N x eta eta_max w -> forall t,
  sum t (fun k => dot d (step w k) (step w k)) <= eta * loss d N x l (w O) / (1 - eta / eta_max).
Proof.
  intros Hrun t. assert (Heta : 0 < eta < eta_max) by apply Hrun.
  replace (eta * _ / _) with (loss d N x l (w O) / (/ eta - / eta_max)) by (field; lra).
  apply le_div; [apply (gain_positive Hrun) |].
  apply Rle_trans with (loss d N x l (w O) - loss d N x l (w t)).
  - induction t as [| t IH]; cbn [sum]; [| pose proof (step_gain Hrun t)]; lra.
  - enough (0 <= loss d N x l (w t)) by lra. apply (loss_nonneg l dl), Hrun.
Qed.

Section Run.
Context {s : run}.
Hypothesis Hs : depth_one_run s.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation x := (point s).
Local Notation eta := (step_size s).
Local Notation w := (iterate s).

Lemma is_good : good_run d N x (slope s) eta w.
Proof. apply (standing_good_run (is_standing s Hs)). Qed.

Lemma rates_positive : 0 < mu_plus s /\ 0 < mu_minus s.
Proof. destruct (has_tail_rates s Hs) as [U H]. tauto. Qed.

Lemma alpha_pos n : 0 < alpha s n.
Proof. apply Rmult_lt_0_compat; [apply is_good | apply exp_pos]. Qed.

Lemma gamma_pos n t : 0 < gamma s n t.
Proof. apply Rmult_lt_0_compat; [apply Ropp_0_gt_lt_contravar, is_good | apply exp_pos]. Qed.

Lemma gamma_bounds n : (n < N)%nat ->
  eventually (fun t => 1 - exp (- (mu_minus s * dot d (x n) (w t))) <= gamma s n t
                       <= 1 + exp (- (mu_plus s * dot d (x n) (w t)))) /\
  tends_to (gamma s n) 1.
Proof.
  intros Hn. destruct Hs as [[[eta_max Hrun] _] Htail _].
  destruct (tail_factor_bounds _ _ _ _ _ _ _ _ _ _ _ _ n Hrun Htail Hn) as [Hbounds Hlimit].
  unfold gamma. split.
  - use Hbounds. now_at t. rewrite Rmult_1_l. lra.
  - apply (lim_ext eventually _ _ _ _ Hlimit); auto. intros t. rewrite Rmult_1_l. lra.
Qed.

Lemma margin_parts n t :
  dot d (x n) (w t) = dot d (x n) (w_hat s) * ln (INR t) + dot d (x n) (w_tilde s) + z s n t.
Proof. unfold z, r, residual. dots. cbn [L]. ring. Qed.

Lemma dr_parts t y : 0 < INR t ->
  dot d (dr s t) y = dot d (step w t) y - ln (1 + 1 / INR t) * dot d (w_hat s) y.
Proof. intros Ht. unfold dr, r, residual, step. dots. cbn [L]. rewrite S_INR, ln_next; lra. Qed.

Theorem increment_split t : 0 < INR t -> growth s t = term_I s t + term_II s t + term_III s t.
Proof.
  intros Ht. rewrite Rplus_assoc. unfold term_II, term_III, support_term, alpha, is_support, z.
  change sum_over with sum_on.
  rewrite <- (force_split (is_balanced s Hs) _ _ (w t) _ Ht (fun n => margin_parts n t)).
  unfold growth, term_I. rewrite dr_parts, (step_rep (run_descent is_good)) by auto.
  rewrite (sum_ext N _ (fun n => eta * (gamma s n t * exp (- dot d (x n) (w t))) * z s n t)).
  - unfold z. field. lra.
  - intros n _. unfold gamma, z. rewrite (Rmult_assoc _ (exp _)), exp_opp. ring.
Qed.

(** * The drift *)

Lemma projection_keeps_w_hat v p : is_projection s v p -> dot d (w_hat s) p = dot d (w_hat s) v.
Proof.
  intros [_ Horth]. rewrite !(w_hat_on_supports (is_balanced s Hs)). apply sum_on_ext.
  intros n Hn Hon. specialize (Horth n Hn Hon). rewrite dot_sub_r in Horth. f_equal. lra.
Qed.

Lemma drift_size t B : 0 < INR t -> Rabs (dot d (w_hat s) (r s t)) <= B ->
  Rabs (term_I s t) <= B / (2 * INR t ^ 2).
Proof.
  intros Ht HB. pose proof (log_lag _ Ht). unfold term_I.
  rewrite Rabs_mult, (Rabs_pos_eq (_ - _)) by lra.
  apply Rmult_le_compat; auto using Rabs_pos; lra.
Qed.

Theorem drift_bound t p : 0 < INR t -> is_projection s (r s t) p ->
  term_I s t <= Rmax (dot d (w_hat s) p) 0 / (2 * INR t ^ 2) /\
  Rabs (term_I s t) <= norm d (w_hat s) * norm d p / (2 * INR t ^ 2).
Proof.
  intros Ht Hp. apply projection_keeps_w_hat in Hp. split.
  - pose proof (log_lag _ Ht). unfold term_I. rewrite Hp.
    apply Rle_trans with (Rmax (dot d (w_hat s) (r s t)) 0 * (1 / INR t - ln (1 + 1 / INR t))).
    + apply Rmult_le_compat_r; [lra | apply Rmax_l].
    + apply Rmult_le_compat_l; [apply Rmax_r | lra].
  - apply drift_size; auto. rewrite <- Hp. apply dot_le.
Qed.

Theorem drift_root_bound eta_max t : descent_run (ell s) (slope s) d N x eta eta_max w ->
  1 <= INR t ->
  let E := eta * loss d N x (ell s) (w O) / (1 - eta / eta_max) in
  dot d (w_hat s) (r s t)
  <= dot d (w_hat s) (vsub (w O) (w_tilde s)) + norm d (w_hat s) * sqrt (E * INR t).
Proof.
  intros Hrun Ht E. pose proof (path_length d w (w_hat s) E t (descent_energy Hrun t)) as Hpath.
  apply abs_iff in Hpath. apply (ln_le 1 _ Rlt_0_1) in Ht. rewrite ln_1 in Ht.
  pose proof (Rmult_le_pos _ _ Ht (dot_nonneg d (w_hat s))).
  unfold r, residual. dots. cbn [L]. lra.
Qed.

Theorem along_w_hat_sublinear : tends_to (fun t => dot d (w_hat s) (r s t) / INR t) 0.
Proof.
  destruct (is_standing s Hs) as [[eta_max Hrun] _]. pose proof (descent_energy Hrun) as HE.
  set (E := eta * _ / _) in HE. set (v := w_hat s).
  assert (Hinv : forall K, tends_to (fun t => K * / INR t) 0).
  { intros K. rewrite <- (Rmult_0_r K).
    apply (lim_scal eventually), diverges_inv, (L_diverges 0). }
  assert (Hpath : tends_to (fun t => (dot d v (w t) - dot d v (w O)) / INR t) 0).
  { intros e He. pose proof (lim_sqrt eventually _ _ (Hinv E) (Rle_refl 0)) as Hroot.
    rewrite sqrt_0 in Hroot. use (lim_scal eventually (norm d v) _ _ Hroot e He).
    use (time_large 1). now_at t. intros Ht Hsmall.
    pose proof (path_length d w v E t (HE t)) as Hlen. apply abs_iff in Hlen.
    replace (E * INR t) with (INR t * INR t * (E * / INR t)) in Hlen by (field; lra).
    rewrite sqrt_mult_alt, sqrt_square in Hlen by (try apply Rle_0_sqr; lra).
    split; [apply le_div | apply div_le]; nra. }
  pose proof (lim_scal eventually (- dot d v v) _ _ (L_ratio 0 1 Nat.lt_0_1)) as Hlog.
  pose proof (lim_plus eventually _ _ _ _ Hpath (Hinv (dot d v (vsub (w O) (w_tilde s))))) as Hsum.
  apply (lim_ext eventually _ _ _ _ (lim_plus eventually _ _ _ _ Hsum Hlog)); [| ring].
  intros t. unfold r, residual, v. dots. cbn [L]. unfold Rdiv. ring.
Qed.

Theorem drift_negligible : tends_to (fun t => INR t * term_I s t) 0.
Proof.
  intros e He. use (along_w_hat_sublinear e He). use (time_large 1). now_at t. intros Ht Hsmall.
  pose proof (log_lag (INR t) ltac:(lra)) as [Hlow Hhigh].
  apply (Rmult_le_compat_l (INR t ^ 2)) in Hlow, Hhigh; try apply pow2_ge_0.
  replace (INR t ^ 2 * (1 / (2 * INR t ^ 2))) with (1 / 2) in Hhigh by (field; lra).
  unfold term_I. set (lag := 1 / INR t - _) in *.
  replace (INR t * _) with (dot d (w_hat s) (r s t) / INR t * (INR t ^ 2 * lag)) by (field; lra).
  generalize dependent (INR t ^ 2 * lag). intros. split; nra.
Qed.

(** * The rows off the support *)

Lemma slack_weight_nonneg : 0 <= slack_weight s.
Proof. apply sum_on_nonneg. intros. left. apply exp_pos. Qed.

Theorem non_support_bound theta t : slack_margin d N x (w_hat s) theta -> 1 <= INR t ->
  (forall n, (n < N)%nat -> ~ is_support s n -> gamma s n t <= 2) ->
  term_II s t <= 2 * eta * Rpower (INR t) (- theta) * slack_weight s.
Proof.
  intros Htheta Ht Hgamma.
  replace (2 * _ * _ * _) with (eta * (2 * Rpower (INR t) (- theta) * slack_weight s)) by ring.
  apply Rmult_le_compat_l; [left; apply is_good |].
  apply (slack_sum_bound (fun n => gamma s n t) (fun n => z s n t)); auto.
  intros n Hn Hoff. split; [left; apply gamma_pos | auto].
Qed.

Theorem gamma_at_most_2 : eventually (fun t => forall n, (n < N)%nat -> gamma s n t <= 2).
Proof.
  apply (filter_finite eventually N (fun n t => gamma s n t <= 2)). intros n Hn.
  use (proj2 (gamma_bounds n Hn) 1 Rlt_0_1). now_at t. lra.
Qed.

Lemma non_support_late theta : slack_margin d N x (w_hat s) theta ->
  eventually (fun t => term_II s t <= 2 * eta * Rpower (INR t) (- theta) * slack_weight s).
Proof.
  intros Htheta. use gamma_at_most_2. use (time_large 1). now_at t. intros Ht Hgamma.
  apply non_support_bound; auto.
Qed.
End Run.
