(* All that the tracking argument uses about a run of gradient descent. The loss itself, its
   smoothness and the step bound are forgotten; Descent.v derives this from them. *)
From ImplicitBias Require Export Library.Summable.

Definition step (w : nat -> vec) (t : nat) : vec := vsub (w (S t)) (w t).

Record good_run d N (x : nat -> vec) (dl : R -> R) (eta : R) (w : nat -> vec) : Prop := {
  run_eta : 0 < eta;
  run_slope : forall u, dl u < 0;
  run_tail : tight_tail dl 1 1;
  run_descent : gradient_descent d N x dl eta w;
  run_separable : separable d N x;
  run_steps : summable (fun t => dot d (step w t) (step w t));
  run_margins : forall n, (n < N)%nat -> diverges (fun t => dot d (x n) (w t)) }.
Arguments run_eta {d N x dl eta w}.
Arguments run_slope {d N x dl eta w}.
Arguments run_tail {d N x dl eta w}.
Arguments run_descent {d N x dl eta w}.
Arguments run_separable {d N x dl eta w}.
Arguments run_steps {d N x dl eta w}.
Arguments run_margins {d N x dl eta w}.

Lemma step_rep {d N x dl eta w} : gradient_descent d N x dl eta w ->
  forall t, rep d N x (fun n => eta * - dl (dot d (x n) (w t))) (step w t).
Proof.
  intros Hgd t. apply rep_iff. intros i Hi. unfold step, vsub, comb. rewrite Hgd by auto.
  transitivity (- eta * sum N (fun n => dl (dot d (x n) (w t)) * x n i)); [ring |].
  rewrite <- sum_scal. apply sum_ext. intros. ring.
Qed.
