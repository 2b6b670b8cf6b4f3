(* The lemmas of Appendices C and D, each under the id of the claim that prints it. The words are
   defined in Definitions.v here and in ../Definitions.v. Levels count from 0.

   G is any run of the margin recursion with its projections, and p is G with any solution of the
   equations for w-tilde and w-check. The first two theorems show that these always exist. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions AppendixC.Definitions.
From ImplicitBias Require AppendixC.Claims.
Open Scope R_scope.

Theorem geometry_exists : forall d N x r,
  margin_recursion d N x r -> exists G : geometry d N x, recursion G = r.
Proof. exact Projections.geometry_exists. Qed.

Theorem path_exists : forall d N x eta (G : geometry d N x),
  0 < eta -> exists p : path d N x eta, path_geometry p = G.
Proof. exact Corrections.path_exists. Qed.

(** * The geometry *)

(* recursion-structure *)
Theorem recursion_structure : forall d N x (G : geometry d N x), let M := depth G in
  (forall n, (n < N)%nat <-> exists m, (m < M)%nat /\ (support G m n \/ slack G m n)) /\
  (forall k m n, (k < M)%nat -> (m < M)%nat ->
     support G k n \/ slack G k n -> support G m n \/ slack G m n ->
     k = m /\ ~ (support G m n /\ slack G m n)) /\
  forall m, (m < M)%nat ->
    (forall u, veq d (Q_ G m u) (P_ G (S m) (Pbar_ G m u))) /\
    (forall k u, (k < M)%nat -> k <> m -> vanishes d (Q_ G k (Q_ G m u))) /\
    (forall k u, (k <= m)%nat -> vanishes d (Q_ G k (Pbar_ G (S m) u))) /\
    (forall u, veq d (vsum (S m) (fun k => Q_ G k u)) (P_ G (S m) u)) /\
    (forall v, in_level G m v <-> veq d (Q_ G m v) v) /\
    veq d (Q_ G m (w_level G m)) (w_level G m) /\
    (forall k, (k < m)%nat -> dot d (w_level G k) (w_level G m) = 0) /\
    (forall n k, support G m n -> (k <= m)%nat -> dot d (x n) (w_level G k) = 1) /\
    (forall n k, support G m n -> (m < k < M)%nat -> vanishes d (Q_ G k (x n))) /\
    (forall n k, slack G m n -> (k < m)%nat -> dot d (x n) (w_level G k) = 1) /\
    exists theta, 1 < theta /\ forall n, slack G m n -> theta <= dot d (x n) (w_level G m).
Proof. exact Claims.recursion_structure. Qed.

Theorem recursion_structure_either_sign : exists d N x r m k n n',
  margin_recursion d N x r /\ (m < k < depth r)%nat /\ slack r m n /\ slack r m n' /\
  dot d (x n) (w_level r k) < 0 < dot d (x n') (w_level r k).
Proof. exact Examples.either_sign. Qed.

(* degenerate-residual-geometry *)
Theorem degenerate_residual_geometry : forall d N x r,
  margin_recursion d N x r -> (1 < depth r)%nat ->
  let part t := comb (depth r - 1) (fun j => L (2 + j) t) (fun j => w_level r (S j)) in
  (forall t, dot d (w_level r 0) (part t) = 0) /\
  (forall t n, support r 0 n -> dot d (x n) (part t) = 0) /\
  (forall n, remaining r 1 n -> diverges (fun t => dot d (x n) (part t))).
Proof. exact Limit.degenerate_geometry. Qed.

(* w-tilde-equations *)
Theorem w_tilde_equations : forall d N x eta (G : geometry d N x), 0 < eta ->
  (exists part, tilde_equations G eta part) /\
  forall part, tilde_equations G eta part ->
    let w_tilde := vsum (depth G) part in
    let a m n := indicator (support G m n) * (eta * exp (- dot d (x n) w_tilde)) in
    offset d N x eta G w_tilde /\
    (forall part' m,
       tilde_equations G eta part' -> (m < depth G)%nat -> veq d (part m) (part' m)) /\
    (forall m, (m < depth G)%nat ->
       level_dual d N G m (a m) /\ forall n, support G m n -> 0 < a m n) /\
    (forall alpha, (0 < N)%nat -> dual d N x (w_level G 0) alpha ->
       (forall n, (n < N)%nat -> alpha n = a 0%nat n) \/ entropy N alpha < entropy N (a 0%nat)) /\
    forall l dl w, standing l dl d N x eta w ->
      converges d (fun t => P_ G (depth G) (full_residual w G t)) w_tilde.
Proof. exact Claims.w_tilde_equations. Qed.

(* w-check-equations. The equations are [check_equations], and [path_exists] solves them. In the
   directions of level k, w(t) has the stated terms, with an error that is negligible beside the
   smallest of them. *)
Theorem w_check_equations : forall l dl d N x eta w (p : path d N x eta) k,
  standing l dl d N x eta w -> (k < depth p)%nat ->
  let expansion t :=
    vadd (vadd (vscale (Log (S k) t) (w_level p k)) (w_part p k))
         (comb (depth p - S k) (fun j => fade (S k) (S (S k + j)) t)
                               (fun j => w_check p k (S k + j))) in
  tends_to (fun t => norm d (vsub (Q_ p k (w t)) (expansion (INR t)))
                     / fade (S k) (depth p) (INR t)) 0.
Proof. exact Claims.w_check_equations. Qed.

Theorem w_check_equations_any_step : forall d N x eta (p : path d N x eta) eta'
  (p' : path d N x eta') k m, path_geometry p' = path_geometry p -> (k < m < depth p)%nat ->
  veq d (w_check p k m) (w_check p' k m).
Proof. exact @Corrections.checks_ignore_step. Qed.

Theorem w_check_equations_depth_one : forall d N x eta (p : path d N x eta) t,
  depth p = 1%nat -> 1 <= t ->
  veq d (q_ p t) (vadd (vscale (ln t) (w_level p 0)) (w_tilde p)) /\ vanishes d (defect p t).
Proof. exact Claims.w_check_equations_depth_one. Qed.

(* w-check-exists-unique, for any positive weights, and so for those of w-tilde *)
Theorem w_check_exists_unique : forall d N x (G : geometry d N x) a, (forall n, 0 < a n) ->
  let block k u := Q_ G k (H_ G a k (Q_ G k u)) in
  (forall k v, (k < depth G)%nat -> in_level G k v -> ~ vanishes d v -> 0 < dot d v (block k v)) /\
  (forall k j v, (k < j < depth G)%nat -> vanishes d (Q_ G j (H_ G a k v))) /\
  forall m, (m < depth G)%nat ->
    (exists v, check_equations G a m v) /\
    forall v k, check_equations G a m v -> (k < m)%nat ->
      (forall u, check_equations G a m u -> veq d (u k) (v k)) /\
      pseudo_inverse d (block k)
        (vsub (B_ G a m) (vsum (m - S k) (fun j => H_ G a (S k + j) (v (S k + j)%nat)))) (v k).
Proof. exact Claims.w_check_exists_unique. Qed.

(* w-hat-decomposition *)
Theorem w_hat_decomposition : forall d N x eta (p : path d N x eta) m, (m < depth p)%nat ->
  veq d (w_level p m)
    (vsub (comb_on N (support p m) (a_ p) x) (vsum m (fun k => H_ p (a_ p) k (w_check p k m)))).
Proof. exact @Corrections.w_hat_decomposition. Qed.

(** * The predicted path *)

(* ansatz-derivative-bounds *)
Theorem ansatz_derivative_bounds_clocks : forall k m t, 0 < Log (m - 1) t -> (k <= m)%nat ->
  derivable_pt_lim (Log m) t (g_ m t) /\
  derivable_pt_lim (fade k m) t (- sum_range k m (fun j => g_ (S j) t) * fade k m t).
Proof. exact Claims.ansatz_derivative_bounds_clocks. Qed.

Theorem ansatz_derivative_bounds : forall d N x eta (p : path d N x eta),
  (forall t, veq d (h_ p 0 t) (w_part p 0)) /\
  (forall m,
     absolutely_summable (fun t => slope_constant p m * (g_ (S m) (INR t) / Log m (INR t)))) /\
  forall t, late p t ->
    (forall m, (m < depth p)%nat ->
       norm d (h_ p m t) <= norm d (w_part p m) + sum m (fun k => norm d (w_check p k m)) /\
       has_derivative (h_ p m) t (dh_ p m t) /\
       norm d (dh_ p m t) <= slope_constant p m * (g_ (S m) t / Log m t)) /\
    has_derivative (q_ p) t (dq_ p t) /\
    norm d (vsub (q_step p t) (dq_ p t)) <= lag_constant p / t ^ 2.
Proof. exact Claims.ansatz_derivative_bounds. Qed.

(* support-weight-factorisation *)
Theorem support_weight_factorisation : forall d N x eta (p : path d N x eta) m n,
  (m < depth p)%nat -> support p m n ->
  (forall t, psi p n 0 t = 1) /\
  (forall t, 0 < Log m t -> W_ p n t = a_ p n * g_ (S m) t * psi p n m t * phi p n m t) /\
  (forall t, late p t -> Rabs (ln (psi p n m t)) <= psi_constant p n m / Log m t) /\
  tends_to (fun t => psi p n m (INR t)) 1.
Proof. exact Claims.support_weight_factorisation. Qed.

Theorem support_weight_factorisation_from_above : exists d N x eta (p : path d N x eta) m n,
  (m < depth p)%nat /\ support p m n /\ forall t, late p t -> 1 < psi p n m t.
Proof. exact Examples.psi_above_one. Qed.

(* ansatz-defect-summable. The first part is the defect once the terms in g_m have cancelled. *)
Theorem ansatz_defect_summable : forall d N x eta (p : path d N x eta),
  (forall t, late p t ->
     veq d (defect p t) (vsum (depth p) (fun m =>
       vsub (comb_on N (support p m) (fun n =>
               a_ p n * g_ (S m) t * (psi p n m t * phi p n m t - 1 - ln (phi p n m t))) x)
            (dh_ p m t))) /\
     (depth p = 1%nat -> vanishes d (defect p t)) /\
     ((forall m n, (m < depth p)%nat -> support p m n -> psi p n m t * phi p n m t <= exp 1) ->
      norm d (defect p t) <= defect_bound p t)) /\
  absolutely_summable (fun t => defect_bound p (INR t)) /\
  absolutely_summable (fun t => norm d (defect p (INR t))).
Proof. exact Claims.ansatz_defect_summable. Qed.

(** * The increments of the residual *)

(* general-increment-square-summable *)
Theorem general_increment_square_summable : forall l dl d N x eta w (p : path d N x eta),
  standing l dl d N x eta w ->
  let descent t := 2 * eta ^ 2 * norm d (gradient d N x dl (w t)) ^ 2 in
  let prediction t := 2 * norm d (q_step p (INR t)) ^ 2 in
  (forall t, norm d (r_step p w t) ^ 2 <= descent t + prediction t) /\
  (absolutely_summable descent /\ absolutely_summable prediction) /\
  forall t, late p t -> norm d (q_step p t) <= step_constant p / t.
Proof. exact Claims.general_increment_square_summable. Qed.

(* general-non-support-term, for every theta in (1, x_n . w-hat], and so for the level's least *)
Theorem general_non_support_term : forall l dl d N x eta w (p : path d N x eta) m n theta,
  standing l dl d N x eta w -> (m < depth p)%nat -> slack p m n ->
  1 < theta <= dot d (x n) (w_level p m) ->
  (forall t, let u := dot d (x n) (w t) in gamma dl u <= 2 ->
     - eta * dl u * z_ p w n t <= 2 * eta * exp (- dot d (x n) (q_ p (INR t)))) /\
  eventually (fun t => gamma dl (dot d (x n) (w t)) <= 2) /\
  (forall t, late p t -> exp (- dot d (x n) (q_ p t)) <= slack_bound p n m theta t) /\
  absolutely_summable (fun t => slack_bound p n m theta (INR t)).
Proof. exact Claims.general_non_support_term. Qed.

(* general-support-cases, for every C_0 > 0 and any exponents that the tail has. It has some. *)
Theorem general_support_cases : forall l dl d N x eta w (p : path d N x eta) m n
  mu_plus mu_minus C0, standing l dl d N x eta w -> (m < depth p)%nat -> support p m n ->
  tail_exponents dl mu_plus mu_minus -> 0 < C0 ->
  let size t := 3 / 2 * a_ p n * g_ (S m) (INR t) in
  let upper t := C0 * Rpower (INR t) (- (mu_plus / 2)) in
  let lower t := C0 * Rpower (INR t) (- (mu_minus / 2)) in
  let near t := 2 * psi_constant p n m / Log m (INR t) in
  eventually (fun t =>
    let z := z_ p w n t in
    let Gamma := a_ p n * g_ (S m) (INR t) * phi p n m (INR t) *
                 (gamma dl (dot d (x n) (w t)) * psi p n m (INR t) * exp (- z) - 1) * z in
    (0 <= z <= upper t -> Gamma <= size t * upper t) /\
    (- lower t <= z < 0 -> Gamma <= size t * lower t) /\
    ((0 < m)%nat /\ Rabs z < near t -> Gamma <= size t * near t) /\
    (~ - lower t <= z <= upper t -> ~ ((0 < m)%nat /\ Rabs z < near t) -> Gamma <= 0)) /\
  absolutely_summable (fun t => size t * upper t) /\
  absolutely_summable (fun t => size t * lower t) /\
  absolutely_summable (fun t => size t * near t) /\
  exists C, eventually (fun t =>
    W_ p n (INR t) * (gamma dl (dot d (x n) (w t)) * exp (- z_ p w n t) - 1) * z_ p w n t
    <= C * Rpower (INR t) (- 1 - 2 * Rmin mu_plus mu_minus)).
Proof. exact Claims.general_support_cases. Qed.

Theorem general_support_cases_exponents : forall dl,
  tight_tail dl 1 1 -> exists mu_plus mu_minus, tail_exponents dl mu_plus mu_minus.
Proof. exact Cases.tail_has_exponents. Qed.

(* general-increment-lemma *)
Theorem general_increment_lemma : forall l dl d N x eta w (p : path d N x eta),
  standing l dl d N x eta w ->
  let factor n t := gamma dl (dot d (x n) (w t)) in
  (exists kappa1 kappa2 : nat -> R,
     absolutely_summable kappa1 /\ absolutely_summable kappa2 /\
     (forall t, 0 <= kappa1 t /\ 0 <= kappa2 t) /\
     eventually (fun t =>
       dot d (r_step p w t) (r_ p w t) <= kappa1 t * norm d (r_ p w t) + kappa2 t)) /\
  forall t, dot d (r_step p w t) (r_ p w t) =
    dot d (vsub (vadd (defect p (INR t)) (dq_ p (INR t))) (q_step p (INR t))) (r_ p w t)
    + sum (depth p) (fun m => sum_over N (support p m) (fun n =>
        W_ p n (INR t) * (factor n t * exp (- z_ p w n t) - 1) * z_ p w n t))
    + sum (depth p) (fun m => sum_over N (slack p m) (fun n =>
        W_ p n (INR t) * factor n t * exp (- z_ p w n t) * z_ p w n t)).
Proof. exact Claims.general_increment_lemma. Qed.
