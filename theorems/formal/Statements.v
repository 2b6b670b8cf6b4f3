(* The paper's theorems, for every dataset, start, step and loss that its hypotheses allow. Each
   heading names a claim under theorems/. Definitions.v gives the words. The proofs are loaded but
   not imported, so none of them can change the meaning of a name here. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
From ImplicitBias Require Geometry.WellPosed Proofs.AnyTail Proofs.Stability.

(** loss-to-zero. The tail plays no part. *)
Theorem loss_to_zero : forall l dl d N x eta eta_max w, descent_run l dl d N x eta eta_max w ->
  tends_to (fun t => loss d N x l (w t)) 0 /\ diverges (fun t => norm d (w t)) /\
  forall n, (n < N)%nat -> diverges (fun t => dot d (x n) (w t)).
Proof. exact Main.loss_to_zero. Qed.
Theorem loss_to_zero_convex : forall l dl d N x eta eta_max w,
  descent_run l dl d N x eta eta_max w -> convex l ->
  let bound u t := loss d N x l u + (norm d (vsub (w O) u) ^ 2 +
                   eta * loss d N x l (w O) / (1 - eta / eta_max)) / (2 * eta * INR t) in
  (forall u t, (0 < t)%nat -> loss d N x l (w t) <= bound u t) /\
  forall w_hat, max_margin d N x w_hat -> tends_to (fun t => bound (vscale (L 1 t) w_hat) t) 0.
Proof. exact Main.loss_to_zero_convex. Qed.

(** tail-normalisation. It carries every theorem below to any other exponential tail. *)
Theorem tail_normalisation : forall l dl a c d N x eta eta_max w,
  descent_run l dl d N x eta eta_max w -> tight_tail dl a c ->
  standing (fun u => a / c * l (u / a)) (fun u => dl (u / a) / c) d N x (a * c * eta)
           (fun t => vscale a (w t)).
Proof. exact Normalisation.tail_normalisation. Qed.
Theorem tail_normalisation_formulas : forall l dl a c d N x eta eta_max w w_hat,
  descent_run l dl d N x eta eta_max w -> tight_tail dl a c -> max_margin d N x w_hat ->
  let rho := residual w (vscale (/ a) w_hat) in
  bigO (fun t => norm d (rho t)) (L 2) /\ tends_to (fun t => direction_gap d (w t) w_hat) 0 /\
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / (a ^ 2 * eta)) /\
  forall alpha, positive_dual d N x w_hat alpha ->
    (forall other, dual d N x w_hat other -> veq N other alpha) ->
    exists w_tilde, converges d rho w_tilde /\ forall n, (n < N)%nat -> dot d (x n) w_hat = 1 ->
      a * c * eta * exp (- (a * dot d (x n) w_tilde)) = alpha n.
Proof. exact AnyTail.tail_normalisation_formulas. Qed.

(** kkt-conditions *)
Theorem kkt_conditions : forall d N x v,
  (max_margin d N x v <->
     (forall n, (n < N)%nat -> 1 <= dot d (x n) v) /\ exists alpha, dual d N x v alpha) /\
  forall alpha, dual d N x v alpha -> sum N alpha = norm d v ^ 2.
Proof. exact Margin.kkt_conditions. Qed.
Theorem kkt_conditions_solution : forall d N x, separable d N x ->
  exists w_hat, max_margin d N x w_hat /\ forall v, max_margin d N x v -> veq d v w_hat.
Proof. exact Margin.max_margin_exists_unique. Qed.

(** main-theorem *)
Theorem main_theorem : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => norm d (residual w w_hat t)) (L 2) /\
  tends_to (fun t => direction_gap d (w t) w_hat) 0.
Proof. exact Main.main_theorem. Qed.

(** bounded-residual. [w_level r 1] is the paper's second w-hat. *)
Theorem bounded_residual : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  (bounded d (residual w w_hat) <-> exists alpha, positive_dual d N x w_hat alpha).
Proof. exact Main.bounded_residual. Qed.
Theorem bounded_residual_generic : forall d N, generic d N (fun x => forall l dl eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat -> bounded d (residual w w_hat)).
Proof. exact Main.bounded_residual_generic. Qed.
Theorem bounded_residual_converse : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  (depth r = 1%nat <-> exists alpha, positive_dual d N x w_hat alpha) /\
  (depth r <> 1%nat -> 0 < norm d (w_level r 1) /\
     tends_to (fun t => norm d (residual w w_hat t) / L 2 t) (norm d (w_level r 1))).
Proof. exact Main.bounded_residual_converse. Qed.

(** refined-limit. The support vectors need not span the data. *)
Theorem refined_limit : forall l dl d N x eta w w_hat alpha,
  standing l dl d N x eta w -> max_margin d N x w_hat -> positive_dual d N x w_hat alpha ->
  (forall other, dual d N x w_hat other -> veq N other alpha) ->
  exists w_tilde, converges d (residual w w_hat) w_tilde /\
    (forall n, (n < N)%nat -> dot d (x n) w_hat = 1 ->
       eta * exp (- dot d (x n) w_tilde) = alpha n) /\
    forall z, orthogonal d N x (fun _ => True) z -> dot d z w_tilde = dot d z (w O).
Proof. exact Main.refined_limit. Qed.

(** kkt-genericity. The support vectors are the rows s j, j < k. Then the steps of its proof. *)
Theorem kkt_genericity : forall d N, generic d N (fun x => forall v, max_margin d N x v ->
  exists k s alpha, (k <= d)%nat /\ selection N k s /\
    (forall n, (n < N)%nat /\ dot d (x n) v = 1 <-> exists j, (j < k)%nat /\ s j = n) /\
    independent d k (fun j => x (s j)) /\ positive_dual d N x v alpha /\
    (forall beta, dual d N x v beta -> forall n, (n < N)%nat -> beta n = alpha n) /\
    forall i, (i < k)%nat -> sum k (fun j => dot d (x (s i)) (x (s j)) * alpha (s j)) = 1).
Proof. exact Generic.kkt_genericity. Qed.
Theorem kkt_genericity_position : forall d N, generic d N (fun x => forall k s, selection N k s ->
  ((k <= d)%nat -> independent d k (fun j => x (s j))) /\
  ((d < k)%nat -> forall u b, (forall j, (j < k)%nat -> dot d (x (s j)) u = b) ->
                              veq d u (fun _ => 0))).
Proof. exact Generic.generic_position. Qed.
Theorem kkt_genericity_formula : forall d k, (k <= d)%nat -> exists q p, polynomial d k q /\
  forall j, (j < k)%nat -> polynomial d k (p j) /\
    (forall y a, (forall m, (m < k)%nat -> sum k (fun n => dot d (y m) (y n) * a n) = 1) ->
                 q y * a j = p j y) /\
    (forall y, (forall m n, (m < k)%nat -> (n < k)%nat -> dot d (y m) (y n) = indicator (m = n)) ->
               q y = 1 /\ p j y = 1) /\
    generic d k (fun y => q y <> 0 /\ p j y <> 0).
Proof. exact Generic.dual_formula. Qed.

(** recursion-well-posed. Q_m is not 0 since some row of S_m has a non-zero projection, and the
    rank is at least M since M of the rows are independent. *)
Theorem recursion_well_posed : forall d N x r m, margin_recursion d N x r -> (m < depth r)%nat ->
  (exists alpha, level_dual d N r m alpha /\ forall n, support r m n -> 0 < alpha n) /\
  (exists v, forall n, remaining r (S m) n -> 0 < dot d (row r (S m) n) v) /\
  (forall n, remaining r (S m) n -> ~ in_span d N x (supports_before r (S m)) (x n)) /\
  exists n, support r m n /\ 0 < norm d (row r m n).
Proof. exact WellPosed.levels_well_posed. Qed.
Theorem recursion_well_posed_rank : forall d N x r, margin_recursion d N x r -> exists s,
  (forall m, (m < depth r)%nat -> (s m < N)%nat) /\ independent d (depth r) (fun m => x (s m)).
Proof. exact WellPosed.depth_at_most_rank. Qed.
Theorem recursion_well_posed_exists : forall d N x,
  separable d N x -> exists r, margin_recursion d N x r.
Proof. exact Recursion.recursion_exists. Qed.
Theorem recursion_well_posed_unique : forall d N x r r',
  margin_recursion d N x r -> margin_recursion d N x r' ->
  depth r = depth r' /\ forall m, (m < depth r)%nat -> veq d (w_level r m) (w_level r' m) /\
    forall n, (support r m n <-> support r' m n) /\ (slack r m n <-> slack r' m n).
Proof. exact Recursion.recursion_unique. Qed.

(** w-tilde-exists-unique, for the rows themselves at the first level and projected at any. *)
Theorem w_tilde_exists_unique : forall d N x r m b y,
  margin_recursion d N x r -> (m < depth r)%nat ->
  (forall n, support r m n -> 0 < b n) -> y = row r m \/ m = O /\ y = x ->
  let spanned := in_span d N y (support r m) in
  let weight v n := b n * exp (- dot d (y n) v) in
  let solves v := veq d (w_level r m) (comb_on N (support r m) (weight v) y) in
  let E v := sum N (fun n => indicator (support r m n) * weight v n) + dot d (w_level r m) v in
  (exists v, spanned v /\ solves v /\ (forall u, spanned u -> solves u -> veq d u v) /\
             forall u, E v <= E u) /\
  forall u v s, spanned u -> spanned v -> ~ veq d u v -> 0 < s < 1 ->
    E (fun i => u i + s * (v i - u i)) < E u + s * (E v - E u).
Proof. exact WellPosed.offset_equation. Qed.
Theorem w_tilde_exists_unique_offset : forall d N x r eta, margin_recursion d N x r -> 0 < eta ->
  exists w_tilde, offset d N x eta r w_tilde /\ forall v, offset d N x eta r v -> veq d v w_tilde.
Proof. exact WellPosed.offset_exists_unique. Qed.

(** iterated-log-decomposition *)
Theorem iterated_log_decomposition : forall l dl d N x eta w r,
  standing l dl d N x eta w -> margin_recursion d N x r -> bounded d (full_residual w r).
Proof. exact Main.iterated_log_decomposition. Qed.

(** residual-converges. Off the span of the supports, some start puts the limit near any value. *)
Theorem residual_converges : forall l dl d N x eta w r w_tilde,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  let supports := supports_before r (depth r) in
  exists p, converges d (full_residual w r) p /\
    in_span d N x supports w_tilde /\ orthogonal d N x supports (vsub p w_tilde).
Proof. exact Main.residual_converges. Qed.
Theorem residual_converges_start : forall l dl d N x eta w r w_tilde q e,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  orthogonal d N x (supports_before r (depth r)) (vsub q w_tilde) -> 0 < e ->
  exists w' p, standing l dl d N x eta w' /\ converges d (full_residual w' r) p /\
               norm d (vsub p q) <= e.
Proof. exact Stability.residual_converges_start. Qed.

(** rate-direction *)
Theorem rate_direction : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  let gap t := direction_gap d (w t) w_hat in
  bigO gap (fun t => L 2 t / L 1 t) /\
  (depth r = 1%nat -> bigO gap (fun t => 1 / L 1 t) /\
     exists rho, converges d (residual w w_hat) rho /\
       tends_to (fun t => L 1 t * gap t) (norm d (across d rho w_hat) / norm d w_hat)) /\
  (depth r <> 1%nat ->
     tends_to (fun t => L 1 t / L 2 t * gap t) (norm d (w_level r 1) / norm d w_hat)).
Proof. exact RateTheorems.rate_direction. Qed.

(** rate-angle *)
Theorem rate_angle : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  let gap t := angle_gap d (w t) w_hat in
  bigO gap (fun t => (L 2 t / L 1 t) ^ 2) /\
  (forall u, 0 < norm d u -> angle_gap d u w_hat = direction_gap d u w_hat ^ 2 / 2) /\
  (depth r = 1%nat -> bigO gap (fun t => (1 / L 1 t) ^ 2) /\
     exists rho, converges d (residual w w_hat) rho /\ tends_to (fun t => L 1 t ^ 2 * gap t)
       ((norm d (across d rho w_hat) / norm d w_hat) ^ 2 / 2)) /\
  (depth r <> 1%nat -> tends_to (fun t => (L 1 t / L 2 t) ^ 2 * gap t)
       ((norm d (w_level r 1) / norm d w_hat) ^ 2 / 2)).
Proof. exact RateTheorems.rate_angle. Qed.

(** rate-margin. Row [top] has the greatest weight of the first level. *)
Theorem rate_margin : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  (forall t, 0 <= margin_gap d N x (w t) w_hat) /\
  bigO (fun t => margin_gap d N x (w t) w_hat) (fun t => 1 / L 1 t).
Proof. exact RateTheorems.rate_margin. Qed.
Theorem rate_margin_constant : forall l dl d N x eta w w_hat r w_tilde,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  offset d N x eta r w_tilde -> let a n := eta * exp (- dot d (x n) w_tilde) in
  exists top, support r 0 top /\ (forall n, support r 0 n -> a n <= a top) /\
    let C := sum N (fun n => indicator (support r 0 n) * (a n * ln (a top / a n))) in
    tends_to (fun t => L 1 t * margin_gap d N x (w t) w_hat) (C / norm d w_hat ^ 3) /\
    (C = 0 <-> forall n, support r 0 n -> a n = a top).
Proof. exact RateTheorems.rate_margin_constant. Qed.

(** rate-loss. By the last line, log (1 / loss) may stand for log t in the other rates. *)
Theorem rate_loss : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => loss d N x l (w t)) (fun t => 1 / INR t) /\
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / eta) /\
  tends_to (fun t => ln (1 / loss d N x l (w t)) / L 1 t) 1.
Proof. exact RateTheorems.rate_loss. Qed.

(** validation-loss-growth, on the K validation points z j. *)
Theorem validation_loss_growth : forall dl d N x eta w w_hat K z,
  standing logistic dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => / L 1 t * loss d K z logistic (w t))
           (sum K (fun j => Rmax 0 (- dot d (z j) w_hat))) /\
  ((exists j, (j < K)%nat /\ dot d (z j) w_hat < 0) ->
     bigO (L 1) (fun t => loss d K z logistic (w t))).
Proof. exact RateTheorems.validation_loss_growth. Qed.
