(* Counterexamples to the controls that concern gradient descent. Most apply the true theorem to
   logistic descent on a staircase, and find that its limit contradicts the control. *)
From ImplicitBias Require Import Library.Orders Witnesses.Runs Witnesses.StaticControls.
From ImplicitBias Require Statements.

Lemma logistic_example d N x v : (0 < N)%nat -> max_margin d N x v -> exists eta w r,
  0 < eta /\ standing logistic logistic_slope d N x eta w /\ margin_recursion d N x r.
Proof.
  intros HN Hv. apply max_margin_separable in Hv.
  destruct (logistic_run_exists d N x vzero HN Hv) as (eta & w & _ & Hrun).
  destruct (recursion_exists d N x Hv) as [r Hrec].
  exists eta, w, r. split; auto. destruct Hrun as [[eta_max Hrun] _]. apply Hrun.
Qed.

Lemma depth_two_example : exists eta w r,
  standing logistic logistic_slope 2 2 staircase eta w /\ margin_recursion 2 2 staircase r /\
  depth r <> 1%nat /\ 0 < norm 2 (w_level r 1).
Proof.
  destruct (logistic_run_exists 2 2 _ vzero Nat.lt_0_2 (staircase_separable 2))
    as (eta & w & _ & Hrun).
  destruct (staircase_recursion 2) as (r & Hrec & Hdepth & _).
  exists eta, w, r. do 3 (split; [auto; lia |]). apply (w_level_nonzero Hrec). lia.
Qed.

(* If k f has a positive limit while k h tends to 0, then f is not O(h). *)
Lemma not_bigO (k f h : nat -> R) c : tends_to (fun t => k t * f t) c -> 0 < c ->
  tends_to (fun t => k t * h t) 0 -> eventually (fun t => 0 <= k t) -> ~ bigO f h.
Proof.
  intros Hf Hc Hh Hk (C & _ & Hbound). enough (c <= C * 0) by lra.
  apply (lim_le eventually _ _ _ _ Hf (lim_scal eventually C _ _ Hh)).
  use Hk. use Hbound. now_at t. generalize (Rle_abs (f t)). nra.
Qed.

Lemma residual_exceeds h : tends_to (fun t => h t / L 2 t) 0 -> exists eta w,
  standing logistic logistic_slope 2 2 staircase eta w /\
  ~ bigO (fun t => norm 2 (residual w (delta 0) t)) h.
Proof.
  intros Hh. destruct depth_two_example as (eta & w & r & Hrun & Hrec & Hdeep & Hnonzero).
  exists eta, w. split; auto.
  destruct (Statements.bounded_residual_converse _ _ _ _ _ _ _ _ _
              Hrun (staircase_max_margin 2) Hrec) as [_ Hgrowth].
  apply (not_bigO (fun t => / L 2 t) _ _ (norm 2 (w_level r 1))); auto.
  - apply (lim_ext eventually _ _ _ _ (proj2 (Hgrowth Hdeep))); auto. intros t. apply Rmult_comm.
  - apply (lim_ext eventually _ _ _ _ Hh); auto. intros t. apply Rmult_comm.
  - use (L_diverges 2 1). now_at t. intros HL. left. apply Rinv_0_lt_compat. lra.
Qed.

Lemma rate_ratio : tends_to (fun t => L 1 t / L 2 t * (1 / L 1 t)) 0.
Proof.
  apply (lim_near eventually _ _ _ _ (diverges_inv _ (L_diverges 2))); auto.
  use (L_diverges 1 1). use (L_diverges 2 1). now_at t. intros. field. lra.
Qed.

(** * The rows (1, 1) and (1, -2), whose only dual solution is (2/3, 1/3) *)

Definition uneven (n : nat) : vec := pair 1 (pair 1 (-2) n).

Lemma uneven_max_margin : max_margin 2 2 uneven (pair 1 0).
Proof.
  apply (dual_optimal _ _ _ _ (pair (2 / 3) (1 / 3))); [| apply dual_iff; split].
  - intros n _. unfold dot. simpl. lra.
  - intros z. unfold dot. simpl. field.
  - intros [| n] _; unfold dot; simpl; lra.
Qed.

Lemma uneven_weights eta r w_tilde :
  0 < eta -> margin_recursion 2 2 uneven r -> offset 2 2 uneven eta r w_tilde ->
  forall n, (n < 2)%nat ->
    support r 0 n /\ eta * exp (- dot 2 (uneven n) w_tilde) = pair (2 / 3) (1 / 3) n.
Proof.
  intros Heta Hrec Hoffset n Hn. destruct (first_level Hrec Nat.lt_0_2) as [_ Hdepth].
  destruct (offset_certificate Hrec Heta w_tilde Hoffset) as (W & c & Hcert & Hsame).
  assert (Hdual : dual 2 2 uneven (pair 1 0) (c O)).
  { apply (first_level_dual Hrec _ _ Nat.lt_0_2 uneven_max_margin).
    apply (certificate_level_dual Hrec O Heta Hcert Hdepth). }
  assert (Hweight : c O n = pair (2 / 3) (1 / 3) n).
  { apply dual_iff in Hdual as [Hrep _]. generalize (Hrep (pair 1 0)) (Hrep (pair 0 1)).
    unfold dot. destruct n as [| [| n]]; simpl; [lra | lra | lia]. }
  assert (Hsupport : support r 0 n).
  { apply (positive_is_support (c O) n Hrec uneven_max_margin); auto.
    rewrite Hweight. destruct n; simpl; lra. }
  split; auto. rewrite <- Hweight. symmetry. apply (same_support Hsame) in Hsupport; auto.
  apply Hsupport.
Qed.

(** * The controls *)

Theorem control_loss_to_zero : ~ (forall l dl d N x eta eta_max w,
  (exists v, (forall n, (n < N)%nat -> 0 <= dot d (x n) v) /\
             exists n, (n < N)%nat /\ 0 < dot d (x n) v) ->
  decreasing_loss l dl -> step_bound l dl d N x (w O) eta_max -> 0 < eta < eta_max ->
  gradient_descent d N x dl eta w -> tends_to (fun t => loss d N x l (w t)) 0).
Proof.
  intros Hclaim. set (x n (_ : nat) := pair 1 0 n).
  set (w := iterates 1 2 x logistic_slope 1 vzero).
  assert (Hlimit : tends_to (fun t => loss 1 2 x logistic (w t)) 0).
  { apply (Hclaim _ logistic_slope _ _ _ 1 (2 / (1 / 4 * 1))).
    - exists (fun _ => 1). unfold dot, x. split.
      + intros [| n] _; simpl; lra.
      + exists O. split; [auto | simpl; lra].
    - apply logistic_decreasing.
    - left. exists (1 / 4), 1. split; [apply logistic_lipschitz | split; auto].
      intros v. unfold dot, x. simpl. lra.
    - lra.
    - apply iterates_descend. }
  apply (Rlt_not_le _ _ (proj1 (logistic_range 0))).
  apply (lim_le eventually _ _ _ _ (lim_const eventually (logistic 0)) Hlimit).
  now_at t. unfold loss. cbn [sum].
  replace (dot 1 (x 1%nat) (w t)) with 0 by (unfold dot, x; simpl; ring).
  generalize (logistic_range (dot 1 (x O) (w t))). lra.
Qed.

Theorem control_main_theorem : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => norm d (residual w w_hat t)) (L 3)).
Proof.
  intros Hclaim. destruct (residual_exceeds (L 3)) as (eta & w & Hrun & Hexceeds).
  - apply L_ratio. auto.
  - apply Hexceeds, (Hclaim _ _ _ _ _ _ _ _ Hrun), staircase_max_margin.
Qed.

Theorem control_bounded_residual : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat -> bounded d (residual w w_hat)).
Proof.
  intros Hclaim. pose proof (staircase_max_margin 2) as Hv.
  destruct depth_two_example as (eta & w & r & Hrun & Hrec & Hdeep & _).
  apply Hdeep, (depth_one_iff Hrec _ Nat.lt_0_2 Hv).
  apply (Statements.bounded_residual _ _ _ _ _ _ _ _ Hrun Hv), (Hclaim _ _ _ _ _ _ _ _ Hrun Hv).
Qed.

Theorem control_refined_limit : ~ (forall l dl d N x eta w w_hat alpha,
  standing l dl d N x eta w -> max_margin d N x w_hat -> positive_dual d N x w_hat alpha ->
  exists w_tilde, converges d (residual w w_hat) w_tilde /\
    forall n, (n < N)%nat -> dot d (x n) w_hat = 1 -> eta * exp (- dot d (x n) w_tilde) = alpha n).
Proof.
  intros Hclaim.
  destruct (logistic_example _ _ _ _ Nat.lt_0_2 twins_max_margin) as (eta & w & _ & _ & Hrun & _).
  destruct (Hclaim _ _ _ _ _ _ _ _ (pair (1 / 3) (1 - 1 / 3)) Hrun twins_max_margin)
    as (w_tilde & _ & Hweights).
  - split; [apply twins_dual; lra | intros [| n] _ _; simpl; lra].
  - generalize (Hweights O Nat.lt_0_2) (Hweights 1%nat Nat.lt_1_2). unfold dot, twins. simpl. lra.
Qed.

Theorem control_iterated_log_decomposition : ~ (forall l dl d N x eta w r,
  standing l dl d N x eta w -> margin_recursion d N x r ->
  bounded d (fun t => vsub (w t) (comb (Nat.min 2 (depth r)) (fun m => L (S m) t) (w_level r)))).
Proof.
  intros Hclaim.
  destruct (logistic_run_exists 3 3 _ vzero (Nat.lt_0_succ 2) (staircase_separable 3))
    as (eta & w & _ & Hrun).
  destruct (staircase_recursion 3) as (r & Hrec & Hdepth & Hlevels).
  destruct (Hclaim _ _ _ _ _ _ _ _ Hrun Hrec) as [A Htwo].
  destruct (Statements.iterated_log_decomposition _ _ _ _ _ _ _ _ Hrun Hrec) as [B Hthree].
  assert (Hlast : forall v bound, norm 3 v <= bound -> - bound <= v 2%nat <= bound).
  { intros v bound Hv. apply abs_iff. generalize (dot_le 3 (delta 2) v).
    rewrite dot_delta, axis_norm by auto. lra. }
  apply (filter_false eventually). use (L_diverges 3 (A + B + 1)). now_at t.
  generalize (Hlast _ _ (Htwo t)) (Hlast _ _ (Hthree t)).
  unfold full_residual, vsub, comb. rewrite Hdepth. cbn [sum Nat.min].
  rewrite (proj1 (Hlevels 2%nat (le_n _)) 2%nat), indicator_true by auto. lra.
Qed.

Theorem control_residual_converges : ~ (forall l dl d N x eta w r w_tilde,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  converges d (full_residual w r) w_tilde).
Proof.
  intros Hclaim. set (x (_ : nat) := delta 0).
  destruct (max_margin_exists 2 1 x) as [v Hv].
  { exists (delta 0). intros n _. unfold x. rewrite dot_delta, delta_same by auto. lra. }
  destruct (logistic_example _ _ _ _ Nat.lt_0_1 Hv) as (eta & w & r & Heta & Hrun & Hrec).
  destruct (offset_exists Hrec Heta) as [w_tilde Hoffset].
  destruct (Statements.residual_converges_start _ _ _ _ _ _ _ _ _ (axpy w_tilde 2 (delta 1)) 1
              Hrun Hrec Hoffset) as (w' & p & Hrun' & Hp & Hnear); [| lra |].
  { intros n _ _. unfold x. dots. rewrite (dot_delta 2 0 (delta 1)), delta_other by auto. ring. }
  assert (Hsame : dot 2 (delta 1) p = dot 2 (delta 1) w_tilde).
  { apply (lim_unique eventually _ _ _ (converges_dot _ _ _ _ Hp)), converges_dot.
    apply (Hclaim _ _ _ _ _ _ _ _ _ Hrun' Hrec Hoffset). }
  generalize (dot_le 2 (delta 1) (vsub p (axpy w_tilde 2 (delta 1)))).
  rewrite abs_iff, axis_norm by auto. dots.
  rewrite Hsame, (dot_delta 2 1 (delta 1)), delta_same by auto. lra.
Qed.

Theorem control_rate_direction : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => direction_gap d (w t) w_hat) (fun t => 1 / L 1 t)).
Proof.
  intros Hclaim. pose proof (staircase_max_margin 2) as Hv.
  destruct depth_two_example as (eta & w & r & Hrun & Hrec & Hdeep & Hnonzero).
  destruct (Statements.rate_direction _ _ _ _ _ _ _ _ _ Hrun Hv Hrec) as (_ & _ & Hlimit).
  refine (not_bigO _ _ _ _ (Hlimit Hdeep) _ rate_ratio _ (Hclaim _ _ _ _ _ _ _ _ Hrun Hv)).
  - rewrite axis_norm by auto. lra.
  - use (L_diverges 1 1). use (L_diverges 2 1). now_at t. intros. apply le_div; lra.
Qed.

Theorem control_rate_angle : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => angle_gap d (w t) w_hat) (fun t => (1 / L 1 t) ^ 2)).
Proof.
  intros Hclaim. pose proof (staircase_max_margin 2) as Hv.
  destruct depth_two_example as (eta & w & r & Hrun & Hrec & Hdeep & Hnonzero).
  destruct (Statements.rate_angle _ _ _ _ _ _ _ _ _ Hrun Hv Hrec) as (_ & _ & _ & Hlimit).
  refine (not_bigO _ _ _ _ (Hlimit Hdeep) _ _ _ (Hclaim _ _ _ _ _ _ _ _ Hrun Hv)).
  - rewrite axis_norm by auto. clear - Hnonzero. nra.
  - apply (lim_ext eventually _ _ _ _ (lim_mult eventually _ _ _ _ rate_ratio rate_ratio));
      intros; ring.
  - now_at t. apply pow2_ge_0.
Qed.

Theorem control_rate_margin : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => L 1 t * margin_gap d N x (w t) w_hat) 0).
Proof.
  intros Hclaim. pose proof uneven_max_margin as Hv.
  destruct (logistic_example _ _ _ _ Nat.lt_0_2 Hv) as (eta & w & r & Heta & Hrun & Hrec).
  destruct (offset_exists Hrec Heta) as [w_tilde Hoffset].
  destruct (Statements.rate_margin_constant _ _ _ _ _ _ _ _ _ _ Hrun Hv Hrec Hoffset)
    as (top & _ & _ & Hlimit & Hequal & _).
  pose proof (lim_unique eventually _ _ _ Hlimit (Hclaim _ _ _ _ _ _ _ _ Hrun Hv)) as Hzero.
  assert (Hnorm : norm 2 (pair 1 0) = 1).
  { rewrite <- sqrt_1 at 2. unfold norm, dot. f_equal. simpl. ring. }
  rewrite Hnorm in Hzero. specialize (Hequal ltac:(lra)).
  destruct (uneven_weights eta r w_tilde Heta Hrec Hoffset O) as [Hfirst Ha]; auto.
  destruct (uneven_weights eta r w_tilde Heta Hrec Hoffset 1%nat) as [Hsecond Hb]; auto.
  rewrite Hequal in Ha, Hb by auto. cbn [pair] in Ha, Hb. lra.
Qed.

Theorem control_rate_loss : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / eta / 2)).
Proof.
  intros Hclaim. pose proof (staircase_max_margin 1) as Hv.
  destruct (logistic_example _ _ _ _ Nat.lt_0_1 Hv) as (eta & w & _ & Heta & Hrun & _).
  destruct (Statements.rate_loss _ _ _ _ _ _ _ _ Hrun Hv) as (_ & Hlimit & _).
  generalize (lim_unique eventually _ _ _ Hlimit (Hclaim _ _ _ _ _ _ _ _ Hrun Hv)).
  rewrite axis_norm by auto. apply Rinv_0_lt_compat in Heta. lra.
Qed.

Theorem control_validation_loss_growth : ~ (forall dl d N x eta w w_hat K z,
  standing logistic dl d N x eta w -> max_margin d N x w_hat ->
  (exists j, (j < K)%nat /\ dot d (z j) w_hat <= 0) ->
  bigO (L 1) (fun t => loss d K z logistic (w t))).
Proof.
  intros Hclaim. pose proof (staircase_max_margin 2) as Hv.
  destruct depth_two_example as (eta & w & _ & Hrun & _).
  assert (Hboundary : dot 2 (delta 1) (delta 0) = 0) by now rewrite dot_delta, delta_other by auto.
  destruct (Statements.validation_loss_growth _ _ _ _ _ _ _ 1 (fun _ => delta 1) Hrun Hv)
    as [Hlimit _].
  cbn [sum] in Hlimit. rewrite Hboundary, Rmax_left, Rplus_0_r in Hlimit by lra.
  apply (not_bigO (fun t => / L 1 t) (L 1) _ 1) with (3 := Hlimit).
  - apply (lim_near eventually _ _ _ _ (lim_const eventually 1)); auto.
    use (L_diverges 1 1). now_at t. intros HL. field. lra.
  - lra.
  - use (L_diverges 1 1). now_at t. intros HL. left. apply Rinv_0_lt_compat. lra.
  - apply (Hclaim _ _ _ _ _ _ _ _ _ Hrun Hv). exists O. split; [auto | lra].
Qed.
