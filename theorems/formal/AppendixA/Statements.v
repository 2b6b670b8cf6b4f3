(* The lemmas of the paper's Appendix A, each under the id of its claim. A referee must trust this
   file and the two files of definitions that it imports. They are proved by the paper's route,
   with no appeal to the theorems that the paper derives from them. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions AppendixA.Definitions.
From ImplicitBias Require AppendixA.Lemmas AppendixA.Flow AppendixA.Setting.
Open Scope R_scope.

(** * The hypotheses can be met on all data of depth 1 *)

Theorem depth_one_run_exists : forall l dl d N x eta w v a,
  standing l dl d N x eta w -> max_margin d N x v -> positive_dual d N x v a ->
  exists mu_plus mu_minus p theta,
    depth_one_run (Build_run d N x l dl mu_plus mu_minus eta w v p) /\
    slack_margin d N x v theta /\ in_span d N x (fun _ => True) (vsub (w O) p).
Proof. exact Setting.depth_one_run_exists. Qed.

Theorem balanced_iff_depth_one : forall d N x eta v, 0 < eta -> max_margin d N x v ->
  (exists p, balanced d N x eta v p) <-> (exists a, positive_dual d N x v a).
Proof. exact Setting.balanced_iff_depth_one. Qed.

Theorem projection_exists : forall (s : run) (v : vec), exists p, is_projection s v p.
Proof. exact @Increment.projection_exists. Qed.

(** * The lemmas *)

(* gradient-flow-case *)
Theorem gradient_flow_case : forall d N x eta (w : R -> vec) v p theta,
  0 < eta -> exponential_flow d N x eta w -> balanced d N x eta v p ->
  slack_margin d N x v theta ->
  let r t := vsub (vsub (w t) (vscale (ln t) v)) p in
  let z n t := dot d (x n) (r t) in
  let first t := 1 / t * sum_over N (fun n => dot d (x n) v = 1) (fun n =>
    eta * exp (- dot d (x n) p) * ((exp (- z n t) - 1) * z n t)) in
  let second t := eta * sum_over N (fun n => dot d (x n) v <> 1) (fun n =>
    Rpower t (- dot d (x n) v) * exp (- dot d (x n) p) * exp (- z n t) * z n t) in
  let K := eta * sum_over N (fun n => dot d (x n) v <> 1) (fun n => exp (- dot d (x n) p)) in
  (forall t, 0 < t ->
     derivable_pt_lim (fun t => norm d (r t) ^ 2 / 2) t (first t + second t) /\ first t <= 0) /\
  (forall t, 1 <= t -> second t <= K * Rpower t (- theta)) /\
  (forall t1 t, 1 <= t1 <= t ->
     norm d (r t) ^ 2 <= norm d (r t1) ^ 2 + 2 * K * Rpower t1 (1 - theta) / (theta - 1)).
Proof. exact Flow.gradient_flow_case. Qed.
Theorem a_flow_exists : exponential_flow 1 1 (fun _ _ => 1) 1 (fun t _ => ln t).
Proof. exact Flow.log_is_a_flow. Qed.

(* increment-square-summable *)
Theorem increment_square_summable : forall s : run, depth_one_run s ->
  let d := dim s in let eta := step_size s in
  (forall t, (1 <= t)%nat ->
     veq d (dr s t)
       (vsub (vscale (- eta) (gradient s t)) (vscale (ln (1 + 1 / INR t)) (w_hat s))) /\
     dot d (w_hat s) (gradient s t) < 0 /\
     norm d (dr s t) ^ 2
     <= eta ^ 2 * norm d (gradient s t) ^ 2 + norm d (w_hat s) ^ 2 / INR t ^ 2) /\
  (exists total, tends_to (fun m => sum m (fun t => norm d (dr s t) ^ 2)) total) /\
  tends_to (fun t => norm d (r s (S t)) - norm d (r s t)) 0.
Proof. exact Lemmas.square_summable_claim. Qed.

(* tail-factor-bounds, at every depth and for any tail constants *)
Theorem tail_factor_bounds : forall l dl d N x eta eta_max w a c mu_plus mu_minus n,
  descent_run l dl d N x eta eta_max w -> tail_constants dl a c mu_plus mu_minus -> (n < N)%nat ->
  let u t := dot d (x n) (w t) in
  let g t := - dl (u t) * exp (a * u t) / c in
  eventually (fun t => 1 - exp (- (mu_minus * u t)) <= g t <= 1 + exp (- (mu_plus * u t))) /\
  tends_to g 1.
Proof. exact Terms.tail_factor_bounds. Qed.

(* increment-split *)
Theorem increment_split : forall s : run, depth_one_run s ->
  forall t, (1 <= t)%nat -> growth s t = term_I s t + term_II s t + term_III s t.
Proof. exact Lemmas.split_claim. Qed.

(* increment-drift-term. E is the descent lemma's bound on the sum of the squared steps. *)
Theorem increment_drift_term : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in let eta := step_size s in
  (forall t p, (1 <= t)%nat -> is_projection s (r s t) p ->
     term_I s t <= Rmax (dot d (w_hat s) p) 0 / (2 * INR t ^ 2) /\
     Rabs (term_I s t) <= norm d (w_hat s) * norm d p / (2 * INR t ^ 2)) /\
  tends_to (fun t => INR t * term_I s t) 0 /\
  tends_to (fun t => dot d (w_hat s) (r s t) / INR t) 0 /\
  forall eta_max t, descent_run (ell s) (slope s) d N x eta eta_max (iterate s) -> (1 <= t)%nat ->
    let E := eta * loss d N x (ell s) (iterate s O) / (1 - eta / eta_max) in
    dot d (w_hat s) (r s t)
    <= dot d (w_hat s) (vsub (iterate s O) (w_tilde s)) + norm d (w_hat s) * sqrt (E * INR t).
Proof. exact Lemmas.drift_claim. Qed.

(* increment-non-support-term *)
Theorem increment_non_support_term : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in let eta := step_size s in
  forall theta, slack_margin d N x (w_hat s) theta ->
  eventually (fun t => forall n, (n < N)%nat -> gamma s n t <= 2) /\
  (forall t, (1 <= t)%nat -> (forall n, (n < N)%nat -> ~ is_support s n -> gamma s n t <= 2) ->
     term_II s t <= 2 * eta * Rpower (INR t) (- theta) * slack_weight s) /\
  exists total, tends_to (fun m => sum m (fun t => Rpower (INR t) (- theta))) total.
Proof. exact Lemmas.non_support_claim. Qed.

(* increment-support-cases *)
Theorem increment_support_cases : forall s : run, depth_one_run s ->
  let N := size s in let eta := step_size s in
  forall n C0 eps2, (n < N)%nat -> is_support s n -> 0 < C0 -> 0 < eps2 ->
  0 < restoring_force s n eps2 /\ eventually (fun t =>
    let upper := C0 * Rpower (INR t) (- (mu_plus s / 2)) in
    let lower := C0 * Rpower (INR t) (- (mu_minus s / 2)) in
    (0 <= z s n t <= upper ->
       support_term s n t <= C0 * alpha s n * Rpower (alpha s n / eta) (mu_plus s)
                             * Rpower (INR t) (- (1 + 3 / 2 * mu_plus s))) /\
    (upper < z s n t -> support_term s n t <= 0) /\
    (- lower <= z s n t < 0 ->
       support_term s n t <= C0 * alpha s n * Rpower (INR t) (- (1 + mu_minus s / 2))) /\
    (z s n t < - lower -> support_term s n t <= 0) /\
    (eps2 <= Rabs (z s n t) -> support_term s n t <= - restoring_force s n eps2 / INR t)).
Proof. exact Lemmas.support_cases_claim. Qed.

(* increment-lemma-strict. The last part lets C2 be any constant below C', such as half of it. *)
Theorem increment_lemma_strict : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in
  forall eps1, 0 < eps1 ->
  (exists C2, 0 < C2 /\ eventually (fun t =>
     forall p, is_projection s (r s t) p -> eps1 <= norm d p -> growth s t <= - C2 / INR t)) /\
  (exists eps2, 0 < eps2 /\ forall v p, is_projection s v p -> eps1 <= norm d p ->
     exists n, (n < N)%nat /\ is_support s n /\ eps2 <= Rabs (dot d (x n) v)) /\
  (forall n eps2 C2, (n < N)%nat -> is_support s n -> 0 < eps2 -> C2 < restoring_force s n eps2 ->
     eventually (fun t => eps2 <= Rabs (z s n t) -> growth s t <= - C2 / INR t)).
Proof. exact Lemmas.strict_claim. Qed.

(* increment-lemma *)
Theorem increment_lemma : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in let eta := step_size s in
  forall theta, slack_margin d N x (w_hat s) theta ->
  let nu := Rmin (Rmin theta 2) (Rmin (1 + 3 / 2 * mu_plus s) (1 + mu_minus s / 2)) in
  let C1 := norm d (w_hat s) / 2 + 2 * eta * slack_weight s +
    sum_over N (is_support s) (fun n => alpha s n * (1 + Rpower (alpha s n / eta) (mu_plus s))) in
  1 < nu /\ eventually (fun t => growth s t <= C1 * Rpower (INR t) (- nu)).
Proof. exact @Increment.increment_lemma. Qed.

(* increment-lemma-sharp *)
Theorem increment_lemma_sharp : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in
  forall theta, slack_margin d N x (w_hat s) theta ->
  (forall t, (1 <= t)%nat ->
     term_I s t + term_III s t = sum_over N (is_support s) (fun n => merged_term s n t)) /\
  (forall n t, (1 <= t)%nat -> 0 < merged_term s n t ->
     0 < z s n t < ln (gamma s n t / kappa t) \/ ln (gamma s n t / kappa t) < z s n t < 0) /\
  (forall n t, (2 <= t)%nat -> Rabs (gamma s n t - 1) <= 1 / 4 ->
     merged_term s n t <= 4 / 3 * alpha s n * (gamma s n t - kappa t) ^ 2 / INR t) /\
  let nu := Rmin theta (Rmin (Rmin (1 + 2 * mu_plus s) (1 + 2 * mu_minus s)) 3) in
  exists C, eventually (fun t => growth s t <= C * Rpower (INR t) (- nu)).
Proof. exact Lemmas.sharp_claim. Qed.

(* refined-limit-excursions. The support vectors span the data, and w-tilde has the part of w(0)
   that is orthogonal to it. The time k is where the claim says s. *)
Theorem refined_limit_excursions : forall s : run, depth_one_run s ->
  let d := dim s in let N := size s in let x := point s in
  (forall n, (n < N)%nat -> in_span d N x (is_support s) (x n)) ->
  in_span d N x (fun _ => True) (vsub (iterate s O) (w_tilde s)) ->
  (forall t, is_projection s (r s t) (r s t)) /\
  (exists T, later_increments s T /\ tends_to T 0 /\
   forall eps1, 0 < eps1 -> exists C2, 0 < C2 /\ eventually (fun k =>
     (forall t, (k <= t)%nat -> (forall u, (k <= u < t)%nat -> eps1 <= norm d (r s u)) ->
        norm d (r s t) ^ 2 <= norm d (r s k) ^ 2 - 2 * C2 * ln (INR t / INR k) + T k) /\
     (exists t, (k <= t)%nat /\ norm d (r s t) < eps1) /\
     (forall t, (k <= t)%nat -> norm d (r s t) < eps1 ->
        norm d (r s (S t)) <= eps1 + sqrt (T k)) /\
     (forall t, (k <= t)%nat -> norm d (r s k) < eps1 ->
        norm d (r s t) ^ 2 <= (eps1 + sqrt (T k)) ^ 2 + T k))) /\
  tends_to (fun t => norm d (r s t)) 0.
Proof. exact Lemmas.excursions_claim. Qed.
