(* The words of Appendix A, in which Statements.v beside this file is written. They add to those of
   the main Definitions.v. [Rpower t p] is t to the real power p. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
Open Scope R_scope.

(* The sum of f n over the n < N in the set A. *)
Definition sum_over (N : nat) (A : nat -> Prop) (f : nat -> R) : R :=
  sum N (fun n => indicator (A n) * f n).

(* [tight_tail], with its two rates named. *)
Definition tail_constants (dl : R -> R) (a c mu_plus mu_minus : R) : Prop :=
  exists U, 0 < a /\ 0 < c /\ 0 < mu_plus /\ 0 < mu_minus /\ forall u, U <= u ->
    c * (1 - exp (- (mu_minus * u))) * exp (- (a * u)) <= - dl u
    <= c * (1 + exp (- (mu_plus * u))) * exp (- (a * u)).

(* v is the max-margin vector, and the numbers eta exp(-x_n . p) on its support vectors are a dual
   solution. Some p does this exactly when the data have depth 1. *)
Definition balanced (d N : nat) (x : nat -> vec) (eta : R) (v p : vec) : Prop :=
  max_margin d N x v /\
  dual d N x v (fun n => indicator (dot d (x n) v = 1) * (eta * exp (- dot d (x n) p))).

(* The paper's theta is the greatest such number. If all rows are support vectors, it is infinite,
   and every number above 1 is one. *)
Definition slack_margin (d N : nat) (x : nat -> vec) (v : vec) (theta : R) : Prop :=
  1 < theta /\ forall n, (n < N)%nat -> dot d (x n) v <> 1 -> theta <= dot d (x n) v.

(* All that the lemmas speak of, under one name. *)
Record run : Type := {
  dim : nat;  size : nat;  point : nat -> vec;                  (* d, N and the rows x_n *)
  ell : R -> R;  slope : R -> R;  mu_plus : R;  mu_minus : R;   (* the loss and its tail's rates *)
  step_size : R;  iterate : nat -> vec;                         (* eta and w(t) *)
  w_hat : vec;  w_tilde : vec }.

Section Run.
Variable s : run.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation x := (point s).
Local Notation eta := (step_size s).
Local Notation w := (iterate s).

(* The hypotheses of the appendix. Other tails reduce to a = c = 1 by [tail_normalisation]. *)
Record depth_one_run : Prop := {
  is_standing : standing (ell s) (slope s) d N x eta w;
  has_tail_rates : tail_constants (slope s) 1 1 (mu_plus s) (mu_minus s);
  is_balanced : balanced d N x eta (w_hat s) (w_tilde s) }.

Definition is_support (n : nat) : Prop := dot d (x n) (w_hat s) = 1.
Definition alpha (n : nat) : R := eta * exp (- dot d (x n) (w_tilde s)).
Definition gradient (t : nat) : vec := comb N (fun n => slope s (dot d (x n) (w t))) x.
Definition gamma (n t : nat) : R := - slope s (dot d (x n) (w t)) * exp (dot d (x n) (w t)).

(* r(t) = w(t) - w-hat log t - w-tilde, its increment, z_n, and the product (r(t+1) -
   r(t)).r(t). *)
Definition r (t : nat) : vec := vsub (residual w (w_hat s) t) (w_tilde s).
Definition dr (t : nat) : vec := vsub (r (S t)) (r t).
Definition z (n t : nat) : R := dot d (x n) (r t).
Definition growth (t : nat) : R := dot d (dr t) (r t).

(* p is P_1 v, the projection of v on the span of the support vectors. *)
Definition is_projection (v p : vec) : Prop :=
  in_span d N x is_support p /\ orthogonal d N x is_support (vsub v p).

(* T k is the sum of the squared increments from time k on. *)
Definition later_increments (T : nat -> R) : Prop :=
  forall k, tends_to (fun m => sum m (fun j => norm d (dr (k + j)) ^ 2)) (T k).

(* The three terms of the growth, and the share of one support vector in the third. *)
Definition term_I (t : nat) : R := dot d (w_hat s) (r t) * (1 / INR t - ln (1 + 1 / INR t)).
Definition term_II (t : nat) : R :=
  eta * sum_over N (fun n => ~ is_support n) (fun n =>
    gamma n t * Rpower (INR t) (- dot d (x n) (w_hat s)) * exp (- dot d (x n) (w_tilde s))
    * exp (- z n t) * z n t).
Definition support_term (n t : nat) : R :=
  alpha n / INR t * ((gamma n t * exp (- z n t) - 1) * z n t).
Definition term_III (t : nat) : R := sum_over N is_support (fun n => support_term n t).

(* The sum of exp(-w-tilde . x_n) over the rows off the support; and the constant C'. *)
Definition slack_weight : R :=
  sum_over N (fun n => ~ is_support n) (fun n => exp (- dot d (x n) (w_tilde s))).
Definition restoring_force (n : nat) (eps2 : R) : R := alpha n * eps2 * (1 - exp (- eps2 / 2)).

(* The sharp lemma's kappa, and its term for one support vector. *)
Definition kappa (t : nat) : R := INR t * ln (1 + 1 / INR t).
Definition merged_term (n t : nat) : R :=
  alpha n / INR t * ((gamma n t * exp (- z n t) - kappa t) * z n t).
End Run.

(* w follows the gradient flow of the exponential loss at all positive times. *)
Definition exponential_flow (d N : nat) (x : nat -> vec) (eta : R) (w : R -> vec) : Prop :=
  forall t i, 0 < t -> (i < d)%nat ->
    derivable_pt_lim (fun t => w t i) t (eta * sum N (fun n => exp (- dot d (x n) (w t)) * x n i)).
