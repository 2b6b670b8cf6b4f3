(* The remark on intercepts (Section 2). A referee must trust this file and the two files of
   definitions that it imports. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions Remarks.Definitions.
From ImplicitBias Require Remarks.Intercept.
Open Scope R_scope.

(* intercept-remark: descent finds the SVM that also penalises the intercept. *)
Theorem intercept_remark : forall d N y u l dl a c eta eta_max w,
  descent_run l dl (S d) N (with_intercept d y u) eta eta_max w -> tight_tail dl a c ->
  (exists v, intercept_svm 1 d N y u v) /\
  forall v, intercept_svm 1 d N y u v -> tends_to (fun t => direction_gap (S d) (w t) v) 0.
Proof. exact Intercept.intercept_direction. Qed.

(* The usual SVM differs. Here the input 4 has the label 1, and the input -1 has the label -1. *)
Theorem intercept_remark_differs :
  let pair (a b : R) (i : nat) := match i with O => a | _ => b end in
  let y := pair 1 (-1) in
  let u n (_ : nat) := pair 4 (-1) n in
  intercept_svm 1 1 2 y u (pair (1 / 2) (- 1 / 2)) /\
  intercept_svm 0 1 2 y u (pair (2 / 5) (- 3 / 5)).
Proof. exact Intercept.intercept_svms_differ. Qed.

(* If both labels occur, almost all inputs give independent support vectors with positive duals. *)
Theorem intercept_remark_generic : forall d N (y : nat -> R),
  (forall n, (n < N)%nat -> y n = 1 \/ y n = -1) ->
  (exists m n, (m < N)%nat /\ (n < N)%nat /\ y m = 1 /\ y n = -1) ->
  generic d N (fun u => let x := with_intercept d y u in forall v, max_margin (S d) N x v ->
    independent_on (S d) N x (fun n => dot (S d) (x n) v = 1) /\
    exists alpha, positive_dual (S d) N x v alpha).
Proof. exact Intercept.intercept_genericity. Qed.
