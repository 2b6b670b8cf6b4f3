(* The proof of logistic_below_exponential.py: 1 + z < exp z for z > 0, with z = exp (- u). *)
From Coq Require Import Reals Lra.
From ImplicitBias Require Import Definitions.

Theorem logistic_is_smaller : forall u, logistic u < exp (- u).
Proof.
  intro u.
  pose proof (exp_pos (- u)) as positive.
  rewrite <- (ln_exp (exp (- u))).
  apply ln_increasing; [lra |].
  apply exp_ineq1; lra.
Qed.

Theorem never_equal : ~ (exists u, logistic u = exp (- u)).
Proof.
  intros [u equal].
  pose proof (logistic_is_smaller u).
  lra.
Qed.
