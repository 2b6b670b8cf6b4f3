(* The theorems about softmax descent (Section 4.1), each under the id of its claim. A referee must
   trust this file and the two files of definitions that it imports. *)
From Coq Require Import Reals.
From ImplicitBias Require Import Definitions Multiclass.Definitions.
From ImplicitBias Require Multiclass.Softmax.
Open Scope R_scope.

(** * The K-class SVM is the SVM of the reduced rows, and the hypotheses can be met *)

Theorem reduced_rows_are_the_constraints : forall d N K x y,
  (forall n, (n < N)%nat -> (y n < K)%nat) -> forall (w : vec) (P : R -> Prop),
  (forall m, (m < N * (K - 1))%nat -> P (dot (K * d) (reduced d K x y m) w)) <->
  (forall n k, (n < N)%nat -> (k < K)%nat -> k <> y n -> P (class_margin d x y w n k)).
Proof. exact Softmax.reduced_rows_are_the_constraints. Qed.

Theorem norm_by_class : forall d K w,
  norm (K * d) w ^ 2 = sum K (fun k => norm d (class_vector d w k) ^ 2).
Proof. exact Softmax.norm_by_class. Qed.

Theorem softmax_run_exists : forall d N K x y, (forall n, (n < N)%nat -> (y n < K)%nat) ->
  (0 < N)%nat -> (2 <= K)%nat -> separable (K * d) (N * (K - 1)) (reduced d K x y) ->
  exists eta_max, 0 < eta_max /\ forall eta w0, 0 < eta < eta_max ->
    exists w, w O = w0 /\ softmax_run d N K x y eta w.
Proof. exact Softmax.softmax_run_exists. Qed.

(** * The theorems *)

(* multiclass-loss-to-zero *)
Theorem multiclass_loss_to_zero : forall d N K x y eta w, softmax_run d N K x y eta w ->
  let least_margin t := minimum (N * (K - 1)) (fun m => dot (K * d) (reduced d K x y m) (w t)) in
  tends_to (fun t => softmax_loss d N K x y (w t)) 0 /\
  diverges (fun t => norm (K * d) (w t)) /\
  (forall n k, (n < N)%nat -> (k < K)%nat -> k <> y n ->
     diverges (fun t => class_margin d x y (w t) n k)) /\
  tends_to (fun t => least_margin t / L 1 t) 1.
Proof. exact Softmax.multiclass_loss_to_zero. Qed.

(* multiclass-theorem: the direction always converges, and the residual is bounded at depth 1. That
   almost all inputs give depth 1 is not proved here. *)
Theorem multiclass_theorem : forall d N K x y eta w, softmax_run d N K x y eta w ->
  forall w_hat, max_margin (K * d) (N * (K - 1)) (reduced d K x y) w_hat ->
  converges (K * d) (fun t => vscale (/ L 1 t) (w t)) w_hat /\
  tends_to (fun t => direction_gap (K * d) (w t) w_hat) 0 /\
  ((exists alpha, positive_dual (K * d) (N * (K - 1)) (reduced d K x y) w_hat alpha) ->
   bounded (K * d) (residual w w_hat)).
Proof. exact Softmax.multiclass_theorem. Qed.
