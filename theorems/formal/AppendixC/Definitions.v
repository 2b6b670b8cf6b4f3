(* The words in which AppendixC/Statements.v is written, beyond those of ../Definitions.v.

   Levels count from 0. So level m has the vector [w_level G m], the projection [Q_ G m] and the
   clock [Log (S m)], which are the paper's w-hat_(m+1), Q_(m+1) and L_(m+1). The clocks L_m, their
   slopes g_m and the projections P_m on the first m levels are numbered as in the paper.
   Coq's log is 0 on the non-positive reals, so L_m >= 1 implies that each earlier clock is too. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
Open Scope R_scope.

(** * Sums, products and derivatives *)

Fixpoint product (n : nat) (f : nat -> R) : R :=
  match n with O => 1 | S k => product k f * f k end.
(* Over a <= j < b. *)
Definition sum_range (a b : nat) (f : nat -> R) : R := sum (b - a) (fun j => f (a + j)%nat).
Definition product_range (a b : nat) (f : nat -> R) : R :=
  product (b - a) (fun j => f (a + j)%nat).
Definition sum_over (N : nat) (A : nat -> Prop) (f : nat -> R) : R :=
  sum N (fun n => indicator (A n) * f n).
Definition absolutely_summable (f : nat -> R) : Prop :=
  exists B, forall T, sum T (fun t => Rabs (f t)) <= B.

Definition vadd (u v : vec) : vec := fun i => u i + v i.
Definition vsum (n : nat) (v : nat -> vec) : vec := comb n (fun _ => 1) v.
Definition vanishes (d : nat) (v : vec) : Prop := veq d v (fun _ => 0).
Definition has_derivative (f : R -> vec) (t : R) (v : vec) : Prop :=
  forall i, derivable_pt_lim (fun s => f s i) t (v i).

(* v is the orthogonal projection of u on the span of the y_n with n in A. *)
Definition projection (d N : nat) (y : nat -> vec) (A : nat -> Prop) (u v : vec) : Prop :=
  in_span d N y A v /\ orthogonal d N y A (vsub u v).
(* v is the pseudo-inverse of A applied to b, that is, the shortest least-squares solution. *)
Definition least_squares (d : nat) (A : vec -> vec) (b v : vec) : Prop :=
  forall u, norm d (vsub (A v) b) <= norm d (vsub (A u) b).
Definition pseudo_inverse (d : nat) (A : vec -> vec) (b v : vec) : Prop :=
  least_squares d A b v /\ forall u, least_squares d A b u -> norm d v <= norm d u.
(* Coq's 0 * log 0 is 0. *)
Definition entropy (N : nat) (alpha : nat -> R) : R := - sum N (fun n => alpha n * ln (alpha n)).

(** * The clocks, in real time *)

Fixpoint Log (k : nat) (t : R) : R := match k with O => t | S j => ln (Log j t) end.
(* 1 / (L_k ... L_(m-1)); then g_m; then the derivative of the first. *)
Definition fade (k m : nat) (t : R) : R := / product_range k m (fun j => Log j t).
Definition g_ (m : nat) (t : R) : R := fade 0 m t.
Definition fade_slope (k m : nat) (t : R) : R :=
  - sum_range k m (fun j => g_ (S j) t) * fade k m t.

(** * The margin recursion, with its projections *)

Record geometry (d N : nat) (x : nat -> vec) : Type := {
  recursion :> levels;
  P_ : nat -> vec -> vec;
  Q_ : nat -> vec -> vec;
  is_recursion : margin_recursion d N x recursion;
  P_projects : forall m u, (m <= depth recursion)%nat ->
    projection d N x (supports_before recursion m) u (P_ m u);
  Q_projects : forall m u, (m < depth recursion)%nat ->
    projection d N (row recursion m) (support recursion m) u (Q_ m u) }.
Arguments recursion {d N x}.
Arguments is_recursion {d N x}.
Arguments P_ {d N x}.
Arguments Q_ {d N x}.

Section Geometry.
Context {d N : nat} {x : nat -> vec} (G : geometry d N x).

Definition Pbar_ (m : nat) (u : vec) : vec := vsub u (P_ G m u).
(* v is in the range of the projection Q of level m. *)
Definition in_level (m : nat) (v : vec) : Prop := in_span d N (row G m) (support G m) v.

(* The equations for w-tilde, whose parts are [part m]. *)
Definition tilde_equations (eta : R) (part : nat -> vec) : Prop :=
  forall m, (m < depth G)%nat ->
    in_level m (part m) /\
    veq d (comb_on N (support G m) (fun n => eta * exp (- dot d (x n) (vsum (S m) part)))
                   (fun n => Q_ G m (x n)))
          (w_level G m).

(* For weights a: H_k v, then B_m, then the equations of level m, where [v k] is w-check_(k,m). *)
Definition H_ (a : nat -> R) (k : nat) (v : vec) : vec :=
  comb_on N (support G k) (fun n => a n * dot d (x n) v) x.
Definition B_ (a : nat -> R) (m : nat) : vec := comb_on N (support G m) a (fun n => P_ G m (x n)).
Definition check_equations (a : nat -> R) (m : nat) (v : nat -> vec) : Prop :=
  (forall k, (k < m)%nat -> in_level k (v k)) /\
  veq d (vsum m (fun k => H_ a k (v k))) (B_ a m).
End Geometry.

(** * The predicted path *)

(* Any solution of the two systems above, for the step eta. *)
Record path (d N : nat) (x : nat -> vec) (eta : R) : Type := {
  path_geometry :> geometry d N x;
  w_part : nat -> vec;
  w_check : nat -> nat -> vec;
  w_tilde := vsum (depth path_geometry) w_part;
  a_ := fun n => eta * exp (- dot d (x n) w_tilde);
  step_positive : 0 < eta;
  parts_solve : tilde_equations path_geometry eta w_part;
  checks_solve : forall m, (m < depth path_geometry)%nat ->
    check_equations path_geometry a_ m (fun k => w_check k m) }.
Arguments path_geometry {d N x eta}.
Arguments w_part {d N x eta}.
Arguments w_check {d N x eta}.
Arguments w_tilde {d N x eta}.
Arguments a_ {d N x eta}.

Section Path.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).

(* L_(M-1) >= 1. *)
Definition late (t : R) : Prop := 1 <= Log (depth p - 1) t.

(* The functions h and q, and their derivatives. *)
Definition h_ (m : nat) (t : R) : vec :=
  vadd (w_part p m) (comb m (fun k => fade (S k) (S m) t) (fun k => w_check p k m)).
Definition q_ (t : R) : vec :=
  vsum (depth p) (fun m => vadd (vscale (Log (S m) t) (w_level p m)) (h_ m t)).
Definition dh_ (m : nat) (t : R) : vec :=
  comb m (fun k => fade_slope (S k) (S m) t) (fun k => w_check p k m).
Definition dq_ (t : R) : vec :=
  vsum (depth p) (fun m => vadd (vscale (g_ (S m) t) (w_level p m)) (dh_ m t)).

(* The constants in the bounds on dh/dt, on a step of q, and on that step's distance from dq/dt. *)
Definition slope_constant (m : nat) : R := sum m (fun k => INR (m - k) * norm d (w_check p k m)).
Definition step_constant : R := sum (depth p) (fun m => norm d (w_level p m) + slope_constant m).
Definition lag_constant : R :=
  sum (depth p) (fun m => INR (S m) * norm d (w_level p m) +
    sum m (fun k => INR (m - k) * INR (2 * S m - S k) * norm d (w_check p k m))) / 2.

(* What the corrections in the directions of level k add to x_n . q, and the sum of the sizes of
   their numerators. Then, for a support vector of level m: psi, phi, and the C that bounds psi. *)
Definition correction (n k : nat) (t : R) : R :=
  sum_range (S k) (depth p) (fun l => fade (S k) (S l) t * dot d (x n) (w_check p k l)).
Definition reach (n k : nat) : R :=
  sum_range (S k) (depth p) (fun l => Rabs (dot d (x n) (w_check p k l))).
Definition psi (n m : nat) (t : R) : R := exp (- sum m (fun k => correction n k t)).
Definition phi (n m : nat) (t : R) : R := exp (- correction n m t).
Definition psi_constant (n m : nat) : R := sum m (reach n).

(* The weight W_n of a row, and the bound on exp(-x_n . q) for a slack row of level m. *)
Definition W_ (n : nat) (t : R) : R := eta * exp (- dot d (x n) (q_ t)).
Definition slack_bound (n m : nat) (theta t : R) : R :=
  exp (- dot d (x n) (w_tilde p) + sum (depth p) (reach n)) *
  g_ m t * Rpower (Log m t) (- theta) *
  product_range (S m) (depth p) (fun k => Rpower (Log k t) (- dot d (x n) (w_level p k))).

(* The defect D, and its bound. Level m >= 1 has the constant [defect_constant m]. *)
Definition defect (t : R) : vec :=
  vsub (vsum (depth p) (fun m => comb_on N (support p m) (fun n => W_ n t) x)) (dq_ t).
Definition defect_constant (m : nat) : R :=
  slope_constant m +
  sum_over N (support p m)
    (fun n => a_ p n * norm d (x n) * (psi_constant n m + 2 * psi_constant n m ^ 2)) +
  sum_over N (support p (m - 1)) (fun n => a_ p n * norm d (x n) * (2 * reach n (m - 1) ^ 2)).
Definition defect_bound (t : R) : R :=
  sum_range 1 (depth p) (fun m => defect_constant m * (g_ (S m) t / Log m t)).

(** * A run of gradient descent beside the path *)

(* r(t) = w(t) - q(t); z_n; and the increments of q and of r. *)
Definition r_ (w : nat -> vec) (t : nat) : vec := vsub (w t) (q_ (INR t)).
Definition z_ (w : nat -> vec) (n t : nat) : R := dot d (x n) (r_ w t).
Definition q_step (t : R) : vec := vsub (q_ (t + 1)) (q_ t).
Definition r_step (w : nat -> vec) (t : nat) : vec := vsub (r_ w (S t)) (r_ w t).
End Path.

Definition gradient (d N : nat) (x : nat -> vec) (dl : R -> R) (v : vec) : vec :=
  comb N (fun n => dl (dot d (x n) v)) x.
(* gamma at the margin u, and the exponents mu of the tail's two bounds on it. *)
Definition gamma (dl : R -> R) (u : R) : R := - dl u * exp u.
Definition tail_exponents (dl : R -> R) (mu_plus mu_minus : R) : Prop :=
  0 < mu_plus /\ 0 < mu_minus /\ exists U, forall u, U <= u ->
    1 - exp (- (mu_minus * u)) <= gamma dl u <= 1 + exp (- (mu_plus * u)).
