(* For each claim of Statements.v, a nearly true variant in the same words, and its refutation. A
   definition that made the claim vacuous would make its variant true as well. Each comment names
   the claim, and then says what the false variant asserts. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
From ImplicitBias Require Witnesses.DynamicControls.
Open Scope R_scope.

(** loss-to-zero: the separator may leave some rows on its boundary. *)
Theorem control_loss_to_zero : ~ (forall l dl d N x eta eta_max w,
  (exists v, (forall n, (n < N)%nat -> 0 <= dot d (x n) v) /\
             exists n, (n < N)%nat /\ 0 < dot d (x n) v) ->
  decreasing_loss l dl -> step_bound l dl d N x (w O) eta_max -> 0 < eta < eta_max ->
  gradient_descent d N x dl eta w -> tends_to (fun t => loss d N x l (w t)) 0).
Proof. exact DynamicControls.control_loss_to_zero. Qed.

(** kkt-conditions: complementary slackness is dropped. *)
Theorem control_kkt_conditions : ~ (forall d N x v,
  max_margin d N x v <-> (forall n, (n < N)%nat -> 1 <= dot d (x n) v) /\
    exists alpha, veq d v (comb N alpha x) /\ forall n, (n < N)%nat -> 0 <= alpha n).
Proof. exact StaticControls.control_kkt_conditions. Qed.

(** main-theorem: the residual is O(log log log t). *)
Theorem control_main_theorem : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => norm d (residual w w_hat t)) (L 3)).
Proof. exact DynamicControls.control_main_theorem. Qed.

(** bounded-residual: the residual is always bounded. *)
Theorem control_bounded_residual : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat -> bounded d (residual w w_hat)).
Proof. exact DynamicControls.control_bounded_residual. Qed.

(** refined-limit: the dual solution need not be unique. *)
Theorem control_refined_limit : ~ (forall l dl d N x eta w w_hat alpha,
  standing l dl d N x eta w -> max_margin d N x w_hat -> positive_dual d N x w_hat alpha ->
  exists w_tilde, converges d (residual w w_hat) w_tilde /\
    forall n, (n < N)%nat -> dot d (x n) w_hat = 1 -> eta * exp (- dot d (x n) w_tilde) = alpha n).
Proof. exact DynamicControls.control_refined_limit. Qed.

(** kkt-genericity: every dataset, not almost every one, has a positive dual solution. *)
Theorem control_kkt_genericity : ~ (forall d N x v,
  max_margin d N x v -> exists alpha, positive_dual d N x v alpha).
Proof. exact StaticControls.control_kkt_genericity. Qed.

(** kkt-genericity: almost every dataset has fewer than d support vectors. *)
Theorem control_kkt_genericity_count : ~ (forall d N, (0 < d)%nat ->
  generic d N (fun x => forall v, max_margin d N x v -> exists k s, (k < d)%nat /\
    forall n, (n < N)%nat /\ dot d (x n) v = 1 <-> exists j, (j < k)%nat /\ s j = n)).
Proof. exact StaticControls.control_kkt_genericity_count. Qed.

(** recursion-well-posed: every dual solution, not just one, is positive on all of S_m. *)
Theorem control_recursion_well_posed : ~ (forall d N x r m,
  margin_recursion d N x r -> (m < depth r)%nat ->
  forall alpha, level_dual d N r m alpha -> forall n, support r m n -> 0 < alpha n).
Proof. exact StaticControls.control_recursion_well_posed. Qed.

(** w-tilde-exists-unique: the sum runs over all the rows of margin 1, and not just S_1. *)
Theorem control_w_tilde_exists_unique : ~ (forall d N x w_hat b,
  max_margin d N x w_hat -> (forall n, 0 < b n) ->
  let tied n := dot d (x n) w_hat = 1 in
  exists v, veq d w_hat (comb_on N tied (fun n => b n * exp (- dot d (x n) v)) x)).
Proof. exact StaticControls.control_w_tilde_exists_unique. Qed.

(** iterated-log-decomposition: two logarithms are enough at any depth. *)
Theorem control_iterated_log_decomposition : ~ (forall l dl d N x eta w r,
  standing l dl d N x eta w -> margin_recursion d N x r ->
  bounded d (fun t => vsub (w t) (comb (Nat.min 2 (depth r)) (fun m => L (S m) t) (w_level r)))).
Proof. exact DynamicControls.control_iterated_log_decomposition. Qed.

(** residual-converges: the limit is w-tilde off the span of the supports too. *)
Theorem control_residual_converges : ~ (forall l dl d N x eta w r w_tilde,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  converges d (full_residual w r) w_tilde).
Proof. exact DynamicControls.control_residual_converges. Qed.

(** rate-direction: the rate 1 / log t holds at every depth. *)
Theorem control_rate_direction : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => direction_gap d (w t) w_hat) (fun t => 1 / L 1 t)).
Proof. exact DynamicControls.control_rate_direction. Qed.

(** rate-angle: the rate 1 / log^2 t holds at every depth. *)
Theorem control_rate_angle : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => angle_gap d (w t) w_hat) (fun t => (1 / L 1 t) ^ 2)).
Proof. exact DynamicControls.control_rate_angle. Qed.

(** rate-margin: the gap is always o(1 / log t), as it is when the weights are equal. *)
Theorem control_rate_margin : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => L 1 t * margin_gap d N x (w t) w_hat) 0).
Proof. exact DynamicControls.control_rate_margin. Qed.

(** rate-loss: the constant is halved, as if the dual were scaled for the objective |w|^2. *)
Theorem control_rate_loss : ~ (forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / eta / 2)).
Proof. exact DynamicControls.control_rate_loss. Qed.

(** validation-loss-growth: a validation point on the boundary is enough for growth. *)
Theorem control_validation_loss_growth : ~ (forall dl d N x eta w w_hat K z,
  standing logistic dl d N x eta w -> max_margin d N x w_hat ->
  (exists j, (j < K)%nat /\ dot d (z j) w_hat <= 0) ->
  bigO (L 1) (fun t => loss d K z logistic (w t))).
Proof. exact DynamicControls.control_validation_loss_growth. Qed.
