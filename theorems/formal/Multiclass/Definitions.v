(* The words of Section 4.1, in which Statements.v beside this file is written. They add to those
   of the main Definitions.v. There are N inputs [x n] of R^d, with labels [y n] among K classes.
   The K class vectors stand end to end in one vector of R^(K d). *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
Open Scope R_scope.

Section Data.
Variables (d N K : nat) (x : nat -> vec) (y : nat -> nat).

(* w_k, and the margin (w_(y n) - w_k) . x_n. *)
Definition class_vector (w : vec) (k : nat) : vec := fun i => w (k * d + i)%nat.
Definition class_margin (w : vec) (n k : nat) : R :=
  dot d (x n) (vsub (class_vector w (y n)) (class_vector w k)).

Definition softmax_loss (w : vec) : R :=
  sum N (fun n => ln (1 + sum K (fun k => indicator (k <> y n) * exp (- class_margin w n k)))).

(* The N (K - 1) reduced rows (e_(y n) - e_k) (x) x_n, for each input n and each of its rivals k.
   [reduced_rows_are_the_constraints] shows that their margins are exactly the class margins. *)
Definition rival (n j : nat) : nat := if (j <? y n)%nat then j else S j.
Definition reduced (m : nat) : vec :=
  let n := (m / (K - 1))%nat in
  let k := rival n (m mod (K - 1)) in
  fun i => (indicator (i / d = y n)%nat - indicator (i / d = k)%nat) * x n (i mod d)%nat.

(* Each coordinate moves by -eta times the partial derivative of the loss. *)
Definition softmax_descent (eta : R) (w : nat -> vec) : Prop :=
  forall t i, (i < K * d)%nat -> exists g,
    derivable_pt_lim (fun h => softmax_loss (fun j => w t j + h * indicator (j = i))) 0 g /\
    w (S t) i = w t i - eta * g.

(* The step is below 2 / (beta sigma_max^2) for the reduced rows, where beta is 1/2, or 1/4 with
   two classes. The start w 0 is free. *)
Record softmax_run (eta : R) (w : nat -> vec) : Prop := {
  has_inputs : (0 < N)%nat;
  has_classes : (2 <= K)%nat;
  has_labels : forall n, (n < N)%nat -> (y n < K)%nat;
  has_separator : separable (K * d) (N * (K - 1)) reduced;
  has_short_step : 0 < eta /\ exists beta s2, (beta = 1 / 2 \/ beta = 1 / 4 /\ K = 2%nat) /\
    spectral_bound (K * d) (N * (K - 1)) reduced s2 /\ eta * beta * s2 < 2;
  is_softmax_descent : softmax_descent eta w }.
End Data.
