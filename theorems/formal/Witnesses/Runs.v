(* Runs that meet the standing hypotheses. The sum of the squared lengths of the rows bounds the
   squared singular values, so every separable dataset admits a step. *)
From ImplicitBias Require Export Proofs.Losses Witnesses.Staircase.

Definition squared_size d N (x : nat -> vec) : R := sum N (fun n => dot d (x n) (x n)).

Lemma size_bounds_spectrum d N x s2 : squared_size d N x <= s2 -> spectral_bound d N x s2.
Proof.
  intros Hsize v. apply (Rle_trans _ (dot d v v * squared_size d N x)).
  - unfold squared_size. rewrite <- sum_scal. apply sum_le. intros n _.
    rewrite (Rmult_comm (dot d v v)). apply cauchy.
  - generalize (dot_nonneg d v). nra.
Qed.

Lemma size_bounds_rows d N x n : (n < N)%nat -> dot d (x n) (x n) <= squared_size d N x.
Proof. apply (term_le_sum N (fun n => dot d (x n) (x n))). auto using dot_nonneg. Qed.

Lemma size_nonneg d N x : 0 <= squared_size d N x.
Proof. apply sum_nonneg. auto using dot_nonneg. Qed.

Lemma half_step bound : 0 < bound -> 0 < 1 / bound < 2 / bound.
Proof. intros H. apply Rinv_0_lt_compat in H. lra. Qed.

Lemma smooth_run_exists l dl : decreasing_loss l dl -> lipschitz dl (1 / 4) -> tight_tail dl 1 1 ->
  forall d N x w0, (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing l dl d N x eta w.
Proof.
  intros Hloss Hlipschitz Htail d N x w0 HN Hsep. pose proof (size_nonneg d N x) as Hsize.
  set (s2 := squared_size d N x + 1). set (eta := 1 / (1 / 4 * s2)).
  exists eta, (iterates d N x dl eta w0). split; auto.
  apply (smooth_standing l dl (1 / 4) d N x s2); auto.
  - apply size_bounds_spectrum. unfold s2. lra.
  - apply half_step. unfold s2. lra.
Qed.

Theorem logistic_run_exists d N x w0 : (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing logistic logistic_slope d N x eta w.
Proof. apply (smooth_run_exists _ _ logistic_decreasing logistic_lipschitz logistic_tail). Qed.

Theorem blend_run_exists : ~ convex blend /\ forall d N x w0, (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing blend blend_slope d N x eta w.
Proof.
  split; [apply blend_not_convex |].
  apply (smooth_run_exists _ _ blend_decreasing blend_lipschitz blend_tail).
Qed.

Theorem exponential_run_exists d N x w0 : (0 < N)%nat -> separable d N x ->
  exists eta w, w O = w0 /\ standing exponential exponential_slope d N x eta w.
Proof.
  intros HN Hsep. set (R2 := squared_size d N x + 1).
  set (eta := 1 / (R2 * loss d N x exponential w0)).
  exists eta, (iterates d N x exponential_slope eta w0). split; auto.
  apply (exponential_standing d N x R2); auto.
  - intros n Hn. generalize (size_bounds_rows d N x n Hn). unfold R2. lra.
  - apply half_step, Rmult_lt_0_compat; [generalize (size_nonneg d N x); unfold R2; lra |].
    apply (Rlt_le_trans _ (exponential (dot d (x O) w0))); [apply exp_pos |].
    apply (term_le_sum N (fun n => exponential (dot d (x n) w0))); auto.
    intros n _. left. apply exp_pos.
Qed.

(* Both ends of a chord lie above the tangent at the point between them. *)
Theorem exponential_convex : convex exponential.
Proof.
  intros u v s Hs. unfold exponential. set (p := u + s * (v - u)).
  assert (Htangent : forall y, exp (- p) * (1 + (p - y)) <= exp (- y)).
  { intros y. replace (- y) with (- p + (p - y)) by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [left; apply exp_pos | apply exp_tangent]. }
  generalize (Rmult_le_compat_l (1 - s) _ _ ltac:(lra) (Htangent u)).
  generalize (Rmult_le_compat_l s _ _ (proj1 Hs) (Htangent v)). unfold p. lra.
Qed.

(** * The staircases of depths 1, 2 and 3 *)

(* Evaluates the entries of the staircase that the goal mentions. *)
Ltac staircase_entries :=
  repeat match goal with |- context [staircase ?n ?i] =>
    (rewrite (staircase_one n i) by lia) || (rewrite (staircase_zero n i) by lia) end.

Lemma small_staircase M : (1 <= M <= 3)%nat ->
  squared_size M M staircase <= 6 /\ 1 <= loss M M staircase exponential vzero <= 3.
Proof.
  intros HM. unfold loss. rewrite (sum_ext M _ (fun _ => 1)).
  - unfold squared_size, dot.
    assert (M = 1 \/ M = 2 \/ M = 3)%nat as [-> | [-> | ->]] by lia; simpl; staircase_entries; lra.
  - intros n _. unfold exponential. dots. now rewrite Ropp_0, exp_0.
Qed.

Theorem staircase_runs M : (1 <= M <= 3)%nat ->
  let runs l dl eta := exists w, w O = vzero /\ standing l dl M M staircase eta w in
  runs logistic logistic_slope 1 /\ runs blend blend_slope 1 /\
  runs exponential exponential_slope (1 / 10).
Proof.
  intros HM runs. destruct (small_staircase M HM) as [Hsize Hloss].
  pose proof (staircase_separable M) as Hsep.
  pose proof (size_bounds_spectrum _ _ _ _ Hsize) as Hs2.
  split; [| split]; eexists (iterates M M staircase _ _ vzero); (split; [reflexivity |]).
  - apply (smooth_standing _ _ _ M M staircase 6 1 vzero
             logistic_decreasing logistic_lipschitz logistic_tail); auto; [lia | lra].
  - apply (smooth_standing _ _ _ M M staircase 6 1 vzero
             blend_decreasing blend_lipschitz blend_tail); auto; [lia | lra].
  - apply (exponential_standing M M staircase 6); auto; [lia | |].
    + intros n Hn. generalize (size_bounds_rows M M staircase n Hn). lra.
    + split; [lra |]. apply (Rlt_le_trans _ (1 / 9)); [lra | apply le_div; lra].
Qed.
