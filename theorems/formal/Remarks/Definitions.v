(* The words of the remark on intercepts (Section 2), in which Statements.v beside this file is
   written. There are N inputs [u n] of R^d with labels [y n]. A vector v of R^(d+1) holds the
   weights, and then the intercept [v d]. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions.
Open Scope R_scope.

(* Each input gets a last coordinate 1, and then absorbs its label. *)
Definition with_intercept (d : nat) (y : nat -> R) (u : nat -> vec) (n : nat) : vec :=
  fun i => y n * (if (i <? d)%nat then u n i else 1).

(* v minimises |w|^2 + penalty b^2 subject to y_n (w . u_n + b) >= 1. The usual SVM has no
   penalty. *)
Definition intercept_svm (penalty : R) (d N : nat) (y : nat -> R) (u : nat -> vec) (v : vec)
  : Prop :=
  let feasible p := forall n, (n < N)%nat -> 1 <= y n * (dot d (u n) p + p d) in
  let cost p := norm d p ^ 2 + penalty * p d ^ 2 in
  feasible v /\ forall p, feasible p -> cost v <= cost p.

(* The rows in the set A are linearly independent. *)
Definition independent_on (d N : nat) (x : nat -> vec) (A : nat -> Prop) : Prop :=
  forall c, veq d (comb_on N A c x) (fun _ => 0) -> forall n, (n < N)%nat -> A n -> c n = 0.
