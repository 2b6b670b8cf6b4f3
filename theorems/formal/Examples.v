(* The hypotheses of Statements.v can be met: by three losses, and by data of every depth. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
From ImplicitBias Require Witnesses.Runs.
Open Scope R_scope.

(** * Each of these losses has a run on every separable dataset, from every start *)

Definition sigmoid (u : R) : R := / (1 + exp u).
Definition logistic_slope (u : R) : R := - sigmoid u.
Definition exponential (u : R) : R := exp (- u).
Definition exponential_slope (u : R) : R := - exp (- u).
Definition blend (u : R) : R := (logistic u + 2 * sigmoid u) / 3.
Definition blend_slope (u : R) : R := - (sigmoid u - 2 / 3 * (sigmoid u * sigmoid u)).

Theorem example_logistic : forall d N x w0, (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing logistic logistic_slope d N x eta w.
Proof. exact Runs.logistic_run_exists. Qed.

Theorem example_exponential : forall d N x w0, (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing exponential exponential_slope d N x eta w.
Proof. exact Runs.exponential_run_exists. Qed.

Theorem example_convex : convex exponential.
Proof. exact Runs.exponential_convex. Qed.

Theorem example_non_convex : ~ convex blend /\ forall d N x w0, (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing blend blend_slope d N x eta w.
Proof. exact Runs.blend_run_exists. Qed.

(** * The M rows (1, 0, 0, ...), (1, 1, 0, ...), (1, 1, 1, ...), ... of R^M have depth M *)

Definition staircase (n : nat) : vec := fun i => indicator (i <= n)%nat.

(* Level m has the m-th axis for its w-hat, and row m for its support. *)
Theorem example_depth : forall M, exists r, margin_recursion M M staircase r /\ depth r = M /\
  forall m, (m < M)%nat ->
    veq M (w_level r m) (fun i => indicator (i = m)) /\ forall n, support r m n <-> n = m.
Proof. exact Staircase.staircase_recursion. Qed.

(* Runs from the origin at depths 1, 2 and 3, with each loss and a stated step. *)
Theorem example_runs : forall M, (1 <= M <= 3)%nat ->
  let runs l dl eta := exists w, w O = (fun _ => 0) /\ standing l dl M M staircase eta w in
  runs logistic logistic_slope 1 /\ runs blend blend_slope 1 /\
  runs exponential exponential_slope (1 / 10).
Proof. exact Runs.staircase_runs. Qed.
