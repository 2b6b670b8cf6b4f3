(* The words in which Statements.v is written. A referee must trust these two files and no other.

   [f a b] is f(a, b), [fun t => e] is the map t |-> e, [S t] is t + 1, and [INR t] is the natural
   number t as a real. A set of indices is a predicate. Rows, coordinates and levels are counted
   from 0. The data are N rows [x n] of R^d, and each row already carries its label. Coq
   gives a / 0 the value 0, and likewise log a for a <= 0; this touches finitely many t at most. *)
From Coq Require Import Reals ClassicalDedekindReals.
Open Scope R_scope.

(** * Sums and vectors *)

(* f 0 + ... + f (n-1), and the least of these terms. *)
Fixpoint sum (n : nat) (f : nat -> R) : R := match n with O => 0 | S k => sum k f + f k end.
Fixpoint minimum (n : nat) (f : nat -> R) : R :=
  match n with O => f O | S k => Rmin (minimum k f) (f k) end.
(* 1 if P is true, and 0 if it is false. *)
Definition indicator (P : Prop) : R := if sig_not_dec P then 1 else 0.

(* A vector of R^d lists its coordinates. Those from d on are ignored, also by equality, [veq]. *)
Definition vec : Type := nat -> R.
Definition veq (d : nat) (u v : vec) : Prop := forall i, (i < d)%nat -> u i = v i.
Definition vsub (u v : vec) : vec := fun i => u i - v i.
Definition vscale (a : R) (v : vec) : vec := fun i => a * v i.
Definition dot (d : nat) (u v : vec) : R := sum d (fun i => u i * v i).
Definition norm (d : nat) (v : vec) : R := sqrt (dot d v v).

(* The sum of c_n y_n over all n < N, and over those in the set A. *)
Definition comb (N : nat) (c : nat -> R) (y : nat -> vec) : vec :=
  fun i => sum N (fun n => c n * y n i).
Definition comb_on (N : nat) (A : nat -> Prop) (c : nat -> R) (y : nat -> vec) : vec :=
  comb N (fun n => indicator (A n) * c n) y.
(* v is in the span of the y_n with n in A; v is orthogonal to them; v is u projected off them. *)
Definition in_span (d N : nat) (y : nat -> vec) (A : nat -> Prop) (v : vec) : Prop :=
  exists c, veq d v (comb_on N A c y).
Definition orthogonal (d N : nat) (y : nat -> vec) (A : nat -> Prop) (v : vec) : Prop :=
  forall n, (n < N)%nat -> A n -> dot d (y n) v = 0.
Definition projected_off (d N : nat) (y : nat -> vec) (A : nat -> Prop) (u v : vec) : Prop :=
  in_span d N y A (vsub u v) /\ orthogonal d N y A v.
(* y_0, ..., y_(k-1) are linearly independent; s 0 < ... < s (k-1) are the numbers of k rows. *)
Definition independent (d k : nat) (y : nat -> vec) : Prop :=
  forall c, veq d (comb k c y) (fun _ => 0) -> forall j, (j < k)%nat -> c j = 0.
Definition selection (N k : nat) (s : nat -> nat) : Prop :=
  forall j, (j < k)%nat -> (s j < N)%nat /\ forall i, (i < j)%nat -> (s i < s j)%nat.

(** * Large times *)

Definition eventually (P : nat -> Prop) : Prop := exists T, forall t, (T <= t)%nat -> P t.
Definition tends_to (f : nat -> R) (c : R) : Prop :=
  forall e, 0 < e -> eventually (fun t => c - e <= f t <= c + e).
Definition diverges (f : nat -> R) : Prop := forall K, eventually (fun t => K <= f t).
Definition bigO (f h : nat -> R) : Prop :=
  exists C, 0 <= C /\ eventually (fun t => Rabs (f t) <= C * h t).
Definition converges (d : nat) (v : nat -> vec) (p : vec) : Prop :=
  tends_to (fun t => norm d (vsub (v t) p)) 0.
Definition bounded (d : nat) (v : nat -> vec) : Prop := exists B, forall t, norm d (v t) <= B.
(* L 0 t = t, L 1 t = log t, L 2 t = log log t, and so on. *)
Fixpoint L (k t : nat) : R := match k with O => INR t | S j => ln (L j t) end.

(** * The standing hypotheses (Section 2) *)

Definition separable (d N : nat) (x : nat -> vec) : Prop :=
  exists v, forall n, (n < N)%nat -> 0 < dot d (x n) v.
Definition loss (d N : nat) (x : nat -> vec) (l : R -> R) (v : vec) : R :=
  sum N (fun n => l (dot d (x n) v)).
Definition logistic (u : R) : R := ln (1 + exp (- u)).

(* The loss l has the slope dl. It need not be convex. *)
Record decreasing_loss (l dl : R -> R) : Prop := {
  loss_derivative : forall u, derivable_pt_lim l u (dl u);
  loss_positive : forall u, 0 < l u;
  slope_negative : forall u, dl u < 0;
  loss_vanishes : forall e, 0 < e -> exists U, forall u, U <= u -> l u <= e;
  slope_persists : exists c U, 0 < c /\ forall u, u <= U -> dl u <= - c }.
Definition lipschitz (dl : R -> R) (beta : R) : Prop :=
  forall u v, Rabs (dl u - dl v) <= beta * Rabs (u - v).
Definition convex (l : R -> R) : Prop :=
  forall u v s, 0 <= s <= 1 -> l (u + s * (v - u)) <= l u + s * (l v - l u).
(* The negative slope has the tight exponential tail c exp(-a u). *)
Definition tight_tail (dl : R -> R) (a c : R) : Prop :=
  exists mu_plus mu_minus U, 0 < a /\ 0 < c /\ 0 < mu_plus /\ 0 < mu_minus /\ forall u, U <= u ->
    c * (1 - exp (- (mu_minus * u))) * exp (- (a * u)) <= - dl u
    <= c * (1 + exp (- (mu_plus * u))) * exp (- (a * u)).

(* s2 is at least the square of the data's largest singular value. *)
Definition spectral_bound (d N : nat) (x : nat -> vec) (s2 : R) : Prop :=
  forall v, sum N (fun n => dot d (x n) v * dot d (x n) v) <= s2 * dot d v v.
(* The paper's bound on the step. The exponential loss has no beta; its bound uses the start. *)
Definition step_bound (l dl : R -> R) (d N : nat) (x : nat -> vec) (w0 : vec) (eta_max : R)
  : Prop :=
  (exists beta s2, lipschitz dl beta /\ spectral_bound d N x s2 /\ eta_max = 2 / (beta * s2)) \/
  (exists R2, (forall u, l u = exp (- u)) /\ (forall n, (n < N)%nat -> dot d (x n) (x n) <= R2) /\
     eta_max = 2 / (R2 * loss d N x l w0)).
Definition gradient_descent (d N : nat) (x : nat -> vec) (dl : R -> R) (eta : R) (w : nat -> vec)
  : Prop := forall t i, (i < d)%nat ->
    w (S t) i = w t i - eta * sum N (fun n => dl (dot d (x n) (w t)) * x n i).

(* Every hypothesis but the tail; then all of them, with a = c = 1. The start w 0 is free. *)
Record descent_run (l dl : R -> R) (d N : nat) (x : nat -> vec) (eta eta_max : R) (w : nat -> vec)
  : Prop := {
  has_rows : (0 < N)%nat;
  is_separable : separable d N x;
  has_decreasing_loss : decreasing_loss l dl;
  has_step_bound : step_bound l dl d N x (w O) eta_max;
  has_small_step : 0 < eta < eta_max;
  is_descent : gradient_descent d N x dl eta w }.
Definition standing (l dl : R -> R) (d N : nat) (x : nat -> vec) (eta : R) (w : nat -> vec)
  : Prop := (exists eta_max, descent_run l dl d N x eta eta_max w) /\ tight_tail dl 1 1.

(** * The hard-margin SVM (Section 2) *)

(* v is the shortest vector with margin 1 on the rows y_n, n in A; and alpha is a dual solution. *)
Definition max_margin_on (d : nat) (y : nat -> vec) (A : nat -> Prop) (v : vec) : Prop :=
  (forall n, A n -> 1 <= dot d (y n) v) /\
  forall u, (forall n, A n -> 1 <= dot d (y n) u) -> norm d v <= norm d u.
Definition dual_on (d N : nat) (y : nat -> vec) (A : nat -> Prop) (v : vec) (alpha : nat -> R)
  : Prop := veq d v (comb_on N A alpha y) /\
  forall n, A n -> 0 <= alpha n /\ alpha n * (dot d (y n) v - 1) = 0.
(* The same on all the rows; and a dual solution that is positive on every support vector. *)
Definition max_margin (d N : nat) (x : nat -> vec) (v : vec) : Prop :=
  max_margin_on d x (fun n => (n < N)%nat) v.
Definition dual (d N : nat) (x : nat -> vec) (v : vec) (alpha : nat -> R) : Prop :=
  dual_on d N x (fun n => (n < N)%nat) v alpha.
Definition positive_dual (d N : nat) (x : nat -> vec) (v : vec) (alpha : nat -> R) : Prop :=
  dual d N x v alpha /\ forall n, (n < N)%nat -> dot d (x n) v = 1 -> 0 < alpha n.

(* P holds off the zeros of a polynomial in the N d entries of the data, which is not always 0. *)
Inductive polynomial (d N : nat) : ((nat -> vec) -> R) -> Prop :=
| poly_const a : polynomial d N (fun _ => a)
| poly_entry n i : (n < N)%nat -> (i < d)%nat -> polynomial d N (fun x => x n i)
| poly_add p q : polynomial d N p -> polynomial d N q -> polynomial d N (fun x => p x + q x)
| poly_mul p q : polynomial d N p -> polynomial d N q -> polynomial d N (fun x => p x * q x).
Definition generic (d N : nat) (P : (nat -> vec) -> Prop) : Prop :=
  exists p, polynomial d N p /\ (exists x, p x <> 0) /\ forall x, p x <> 0 -> P x.

(** * The margin recursion (Appendix C). Level m here is level m + 1 of the paper. *)

Record levels : Type := {
  depth : nat;                       (* M *)
  remaining : nat -> nat -> Prop;    (* the rows that enter level m: all, then S-bar of the last *)
  row : nat -> nat -> vec;           (* row n, projected off the supports of the earlier levels *)
  w_level : nat -> vec;              (* w-hat of level m *)
  support : nat -> nat -> Prop;      (* S of level m *)
  slack : nat -> nat -> Prop }.      (* S-plus of level m *)
Definition supports_before (r : levels) (m n : nat) : Prop :=
  exists k, (k < m)%nat /\ support r k n.
Definition level_dual (d N : nat) (r : levels) (m : nat) (alpha : nat -> R) : Prop :=
  dual_on d N (row r m) (remaining r m) (w_level r m) alpha.

Record margin_recursion (d N : nat) (x : nat -> vec) (r : levels) : Prop := {
  all_rows_enter : forall n, remaining r 0 n <-> (n < N)%nat;
  rows_are_projected : forall m n, (m <= depth r)%nat -> (n < N)%nat ->
    projected_off d N x (supports_before r m) (x n) (row r m n);
  level_is_solved : forall m, (m < depth r)%nat ->
    max_margin_on d (row r m) (remaining r m) (w_level r m);
  support_iff : forall m n, (m < depth r)%nat ->
    support r m n <-> remaining r m n /\ exists alpha, level_dual d N r m alpha /\ 0 < alpha n;
  slack_iff : forall m n, (m < depth r)%nat ->
    slack r m n <-> remaining r m n /\ 1 < dot d (row r m n) (w_level r m);
  remaining_iff : forall m n, (m < depth r)%nat ->
    remaining r (S m) n <-> remaining r m n /\ dot d (row r m n) (w_level r m) = 1 /\
                            forall alpha, level_dual d N r m alpha -> alpha n = 0;
  levels_are_nonempty : forall m, (m < depth r)%nat -> exists n, remaining r m n;
  no_row_is_left : forall n, ~ remaining r (depth r) n }.

(* w-tilde is the sum of one part for each level, and the parts solve these equations in turn. *)
Definition offset (d N : nat) (x : nat -> vec) (eta : R) (r : levels) (w_tilde : vec) : Prop :=
  exists part : nat -> vec, let up_to m := comb m (fun _ => 1) part in
  veq d w_tilde (up_to (depth r)) /\ forall m, (m < depth r)%nat ->
    in_span d N (row r m) (support r m) (part m) /\
    veq d (w_level r m)
      (comb_on N (support r m) (fun n => eta * exp (- dot d (x n) (up_to (S m)))) (row r m)).

(** * What the theorems measure (Sections 2 and 3) *)

(* w(t) - v log t; and w(t) minus the sum over the levels of w-hat times its iterated logarithm. *)
Definition residual (w : nat -> vec) (v : vec) (t : nat) : vec := vsub (w t) (vscale (L 1 t) v).
Definition full_residual (w : nat -> vec) (r : levels) (t : nat) : vec :=
  vsub (w t) (comb (depth r) (fun m => L (S m) t) (w_level r)).
Definition direction_gap (d : nat) (u v : vec) : R :=
  norm d (vsub (vscale (/ norm d u) u) (vscale (/ norm d v) v)).
Definition angle_gap (d : nat) (u v : vec) : R := 1 - dot d u v / (norm d u * norm d v).
Definition margin_gap (d N : nat) (x : nat -> vec) (u v : vec) : R :=
  1 / norm d v - minimum N (fun n => dot d (x n) u) / norm d u.
(* The part of p across v. *)
Definition across (d : nat) (p v : vec) : vec := vsub p (vscale (dot d p v / dot d v v) v).
