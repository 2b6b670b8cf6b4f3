(* The lemmas of Appendix A, gathered into one theorem for each claim. *)
From ImplicitBias Require Export AppendixA.Excursions AppendixA.Sharp.

Lemma time_positive t : (1 <= t)%nat -> 1 <= INR t.
Proof. apply (le_INR 1). Qed.

Section Run.
Variable s : run.
Hypothesis Hs : depth_one_run s.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation x := (point s).
Local Notation eta := (step_size s).

Theorem square_summable_claim :
  (forall t, (1 <= t)%nat ->
     veq d (dr s t)
       (vsub (vscale (- eta) (gradient s t)) (vscale (ln (1 + 1 / INR t)) (w_hat s))) /\
     dot d (w_hat s) (gradient s t) < 0 /\
     norm d (dr s t) ^ 2
     <= eta ^ 2 * norm d (gradient s t) ^ 2 + norm d (w_hat s) ^ 2 / INR t ^ 2) /\
  (exists total, tends_to (fun m => sum m (fun t => norm d (dr s t) ^ 2)) total) /\
  tends_to (fun t => norm d (r s (S t)) - norm d (r s t)) 0.
Proof.
  split; [| auto using increments_have_sum, norm_steps_vanish]. intros t Ht. apply lt_0_INR in Ht.
  auto using increment_formula, gradient_against_w_hat, increment_square_bound.
Qed.

Theorem split_claim t : (1 <= t)%nat -> growth s t = term_I s t + term_II s t + term_III s t.
Proof. intros Ht. now apply increment_split, lt_0_INR. Qed.

Theorem drift_claim :
  (forall t p, (1 <= t)%nat -> is_projection s (r s t) p ->
     term_I s t <= Rmax (dot d (w_hat s) p) 0 / (2 * INR t ^ 2) /\
     Rabs (term_I s t) <= norm d (w_hat s) * norm d p / (2 * INR t ^ 2)) /\
  tends_to (fun t => INR t * term_I s t) 0 /\
  tends_to (fun t => dot d (w_hat s) (r s t) / INR t) 0 /\
  forall eta_max t, descent_run (ell s) (slope s) d N x eta eta_max (iterate s) -> (1 <= t)%nat ->
    let E := eta * loss d N x (ell s) (iterate s O) / (1 - eta / eta_max) in
    dot d (w_hat s) (r s t)
    <= dot d (w_hat s) (vsub (iterate s O) (w_tilde s)) + norm d (w_hat s) * sqrt (E * INR t).
Proof.
  split; [| split; [| split]]; auto using drift_negligible, along_w_hat_sublinear.
  - intros t p Ht. now apply drift_bound, lt_0_INR.
  - intros eta_max t Hrun Ht. now apply drift_root_bound, time_positive.
Qed.

Theorem non_support_claim theta : slack_margin d N x (w_hat s) theta ->
  eventually (fun t => forall n, (n < N)%nat -> gamma s n t <= 2) /\
  (forall t, (1 <= t)%nat -> (forall n, (n < N)%nat -> ~ is_support s n -> gamma s n t <= 2) ->
     term_II s t <= 2 * eta * Rpower (INR t) (- theta) * slack_weight s) /\
  exists total, tends_to (fun m => sum m (fun t => Rpower (INR t) (- theta))) total.
Proof.
  intros Htheta. split; [now apply gamma_at_most_2 | split].
  - intros t Ht. now apply non_support_bound, time_positive.
  - apply summable_series; [intros; left; apply power_pos | apply power_summable, Htheta].
Qed.

Theorem support_cases_claim n C0 eps2 : (n < N)%nat -> is_support s n -> 0 < C0 -> 0 < eps2 ->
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
Proof.
  intros Hn Hon HC0 Heps. split; [now apply restoring_force_pos |].
  use (case_away Hs n Hn eps2 Heps). use (case_large_negative Hs n Hn Hon C0 HC0).
  use (case_small_negative Hs n C0). use (case_large_positive Hs n Hn Hon C0 HC0).
  use (case_small_positive Hs n Hn Hon C0). now_at t. cbv zeta. auto 6.
Qed.

Theorem strict_claim eps1 : 0 < eps1 ->
  (exists C2, 0 < C2 /\ eventually (fun t =>
     forall p, is_projection s (r s t) p -> eps1 <= norm d p -> growth s t <= - C2 / INR t)) /\
  (exists eps2, 0 < eps2 /\ forall v p, is_projection s v p -> eps1 <= norm d p ->
     exists n, (n < N)%nat /\ is_support s n /\ eps2 <= Rabs (dot d (x n) v)) /\
  (forall n eps2 C2, (n < N)%nat -> is_support s n -> 0 < eps2 -> C2 < restoring_force s n eps2 ->
     eventually (fun t => eps2 <= Rabs (z s n t) -> growth s t <= - C2 / INR t)).
Proof. auto using increment_lemma_strict, large_projection_shows, strict_from_row. Qed.

Theorem sharp_claim theta : slack_margin d N x (w_hat s) theta ->
  (forall t, (1 <= t)%nat ->
     term_I s t + term_III s t = sum_over N (is_support s) (fun n => merged_term s n t)) /\
  (forall n t, (1 <= t)%nat -> 0 < merged_term s n t ->
     0 < z s n t < ln (gamma s n t / kappa t) \/ ln (gamma s n t / kappa t) < z s n t < 0) /\
  (forall n t, (2 <= t)%nat -> Rabs (gamma s n t - 1) <= 1 / 4 ->
     merged_term s n t <= 4 / 3 * alpha s n * (gamma s n t - kappa t) ^ 2 / INR t) /\
  let nu := Rmin theta (Rmin (Rmin (1 + 2 * mu_plus s) (1 + 2 * mu_minus s)) 3) in
  exists C, eventually (fun t => growth s t <= C * Rpower (INR t) (- nu)).
Proof.
  intros Htheta. split; [| split; [| split]].
  - intros t Ht. now apply terms_merge, lt_0_INR.
  - intros n t Ht. now apply merged_positive_between, time_positive.
  - intros n t Ht. now apply merged_quadratic, (le_INR 2).
  - now apply increment_lemma_sharp.
Qed.

Theorem excursions_claim : (forall n, (n < N)%nat -> in_span d N x (is_support s) (x n)) ->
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
Proof.
  intros Hspans Hstart. destruct (later_increments_exist Hs) as (T & HT & Hvanishes).
  split; [now apply residual_is_projected | split].
  - exists T. auto using refined_limit_excursions.
  - now apply (residual_vanishes Hs T).
Qed.
End Run.
