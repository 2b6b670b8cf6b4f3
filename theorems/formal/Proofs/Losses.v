(* Three losses that meet the standing hypotheses: the logistic loss, the exponential loss, and a
   blend of the logistic and sigmoid losses that is not convex. The slopes of the first and the
   last are polynomials in the sigmoid 1 / (1 + exp u). *)
From ImplicitBias Require Export Proofs.Convex.

Definition sigmoid (u : R) : R := / (1 + exp u).
Definition logistic_slope (u : R) : R := - sigmoid u.
Definition exponential (u : R) : R := exp (- u).
Definition exponential_slope (u : R) : R := - exp (- u).
Definition blend (u : R) : R := (logistic u + 2 * sigmoid u) / 3.
Definition blend_slope (u : R) : R := - (sigmoid u - 2 / 3 * (sigmoid u * sigmoid u)).

(* Every start has a run. *)
Fixpoint iterates d N (x : nat -> vec) (dl : R -> R) (eta : R) (w0 : vec) (t : nat) : vec :=
  match t with
  | O => w0
  | S s => let v := iterates d N x dl eta w0 s in
           fun i => v i - eta * sum N (fun n => dl (dot d (x n) v) * x n i)
  end.

Lemma iterates_descend d N x dl eta w0 : gradient_descent d N x dl eta (iterates d N x dl eta w0).
Proof. now intros t i _. Qed.

Lemma exp_vanishes e : 0 < e -> exists U, forall u, U <= u -> exp (- u) <= e.
Proof. intros He. exists (- ln e). intros u Hu. rewrite <- (exp_ln e He). apply exp_le. lra. Qed.

(** * The sigmoid *)

Lemma sigmoid_range u : 0 < sigmoid u < 1.
Proof.
  pose proof (exp_pos u). split; [apply Rinv_0_lt_compat; lra |].
  rewrite <- Rinv_1. apply Rinv_lt_contravar; lra.
Qed.

Lemma sigmoid_left u : u <= 0 -> / 2 <= sigmoid u.
Proof.
  intros Hu. apply exp_le in Hu. rewrite exp_0 in Hu. pose proof (exp_pos u).
  apply Rinv_le_contravar; lra.
Qed.

Lemma sigmoid_tail u : (1 - exp (- u)) * exp (- u) <= sigmoid u <= exp (- u).
Proof.
  pose proof (exp_pos u). pose proof (exp_pos (- u)). pose proof (exp_opp u).
  unfold sigmoid. rewrite <- (Rmult_1_l (/ _)). split; [apply le_div | apply div_le]; nra.
Qed.

Lemma sigmoid_derivative u : derivable_pt_lim sigmoid u (- (sigmoid u * (1 - sigmoid u))).
Proof. pose proof (exp_pos u). unfold sigmoid. differentiate; [lra | field; lra]. Qed.

Lemma sigmoid_lipschitz : lipschitz sigmoid (1 / 4).
Proof.
  intros u v. destruct (mean_value _ _ v u sigmoid_derivative) as (c & _ & ->).
  rewrite Rabs_mult. apply Rmult_le_compat_r; [apply Rabs_pos |].
  pose proof (sigmoid_range c). pose proof (pow2_ge_0 (sigmoid c - 1 / 2)).
  apply abs_iff. split; nra.
Qed.

(** * The logistic loss *)

Lemma logistic_range u : 0 < logistic u <= exp (- u).
Proof.
  pose proof (exp_pos (- u)). unfold logistic. split.
  - rewrite <- ln_1. apply ln_increasing; lra.
  - pose proof (ln_tangent 1 (1 + exp (- u))) as Htangent. rewrite ln_1 in Htangent. lra.
Qed.

Lemma logistic_derivative u : derivable_pt_lim logistic u (logistic_slope u).
Proof.
  pose proof (exp_pos u). pose proof (exp_pos (- u)). unfold logistic, logistic_slope, sigmoid.
  differentiate; [lra |]. rewrite exp_Ropp. field. lra.
Qed.

Theorem logistic_decreasing : decreasing_loss logistic logistic_slope.
Proof.
  split.
  - apply logistic_derivative.
  - apply logistic_range.
  - intros u. pose proof (sigmoid_range u). unfold logistic_slope. lra.
  - intros e He. destruct (exp_vanishes e He) as [U HU]. exists U. intros u Hu.
    pose proof (logistic_range u). specialize (HU u Hu). lra.
  - exists (/ 2), 0. split; [lra |]. intros u Hu. now apply Ropp_le_contravar, sigmoid_left.
Qed.

Theorem logistic_lipschitz : lipschitz logistic_slope (1 / 4).
Proof.
  intros u v. unfold logistic_slope. replace (- _ - _) with (- (sigmoid u - sigmoid v)) by ring.
  rewrite Rabs_Ropp. apply sigmoid_lipschitz.
Qed.

Theorem logistic_tail : tight_tail logistic_slope 1 1.
Proof.
  exists 1, 1, 0. do 4 (split; [lra |]). intros u _. unfold logistic_slope. rewrite !Rmult_1_l.
  pose proof (sigmoid_tail u). pose proof (pow2_ge_0 (exp (- u))). lra.
Qed.

(** * The exponential loss *)

Theorem exponential_decreasing : decreasing_loss exponential exponential_slope.
Proof.
  unfold exponential, exponential_slope. split.
  - intros u. differentiate. ring.
  - intros u. apply exp_pos.
  - intros u. pose proof (exp_pos (- u)). lra.
  - apply exp_vanishes.
  - exists 1, 0. split; [lra |]. intros u Hu. pose proof (exp_tangent (- u)). lra.
Qed.

Theorem exponential_tail : tight_tail exponential_slope 1 1.
Proof.
  exists 1, 1, 0. do 4 (split; [lra |]). intros u _. unfold exponential_slope. rewrite !Rmult_1_l.
  pose proof (pow2_ge_0 (exp (- u))). lra.
Qed.

(** * A loss that is not convex *)

Theorem blend_decreasing : decreasing_loss blend blend_slope.
Proof.
  unfold blend, blend_slope. split.
  - intros u. pose proof logistic_derivative. pose proof sigmoid_derivative.
    differentiate. unfold logistic_slope. field.
  - intros u. pose proof (logistic_range u). pose proof (sigmoid_range u). lra.
  - intros u. pose proof (sigmoid_range u). nra.
  - intros e He. destruct (exp_vanishes e He) as [U HU]. exists U. intros u Hu.
    pose proof (logistic_range u). pose proof (sigmoid_tail u). specialize (HU u Hu). lra.
  - exists (/ 3), 0. split; [lra |]. intros u Hu.
    pose proof (sigmoid_left u Hu). pose proof (sigmoid_range u). nra.
Qed.

Theorem blend_lipschitz : lipschitz blend_slope (1 / 4).
Proof.
  intros u v. eapply Rle_trans; [| apply sigmoid_lipschitz]. unfold blend_slope.
  replace (- _ - _) with ((2 / 3 * (sigmoid u + sigmoid v) - 1) * (sigmoid u - sigmoid v)) by ring.
  rewrite Rabs_mult. rewrite <- (Rmult_1_l (Rabs (sigmoid u - _))) at 2.
  apply Rmult_le_compat_r; [apply Rabs_pos |].
  pose proof (sigmoid_range u). pose proof (sigmoid_range v). apply abs_iff. lra.
Qed.

Theorem blend_tail : tight_tail blend_slope 1 1.
Proof.
  exists 1, (/ 2), 2. do 4 (split; [lra |]). intros u Hu. unfold blend_slope. rewrite !Rmult_1_l.
  pose proof (sigmoid_tail u) as Htail. pose proof (sigmoid_range u) as [Hpos _].
  pose proof (exp_pos (- u)) as HE. set (root := exp (- (/ 2 * u))).
  assert (Hroot : 2 * exp (- u) <= root).
  { unfold root. replace (- (/ 2 * u)) with (/ 2 * u + - u) by field. rewrite exp_plus.
    pose proof (exp_tangent (/ 2 * u)). apply Rmult_le_compat_r; lra. }
  assert (sigmoid u * sigmoid u <= exp (- u) * exp (- u)) by (apply Rmult_le_compat; lra).
  pose proof (Rmult_le_compat_r _ _ _ (Rlt_le _ _ HE) Hroot). pose proof (pow2_ge_0 (sigmoid u)).
  lra.
Qed.

(* The slope is -9/25 at -log 9, and has fallen to -3/8 at -log 3. *)
Theorem blend_not_convex : ~ convex blend.
Proof.
  intros Hconvex.
  pose proof (convex_tangent _ _ (loss_derivative _ _ blend_decreasing) Hconvex) as Htangent.
  pose proof (Htangent (ln (/ 9)) (ln (/ 3))) as Hleft.
  pose proof (Htangent (ln (/ 3)) (ln (/ 9))) as Hright.
  pose proof (ln_increasing (/ 9) (/ 3) ltac:(lra) ltac:(lra)).
  unfold blend_slope, sigmoid in Hleft, Hright. rewrite exp_ln in Hleft, Hright by lra. lra.
Qed.

(** * Runs that meet the standing hypotheses *)

Lemma smooth_standing l dl beta d N x s2 eta w0 :
  decreasing_loss l dl -> lipschitz dl beta -> tight_tail dl 1 1 -> (0 < N)%nat ->
  separable d N x -> spectral_bound d N x s2 -> 0 < eta < 2 / (beta * s2) ->
  standing l dl d N x eta (iterates d N x dl eta w0).
Proof.
  intros Hloss Hlip Htail HN Hsep Hs2 Heta. split; auto. exists (2 / (beta * s2)).
  split; auto using iterates_descend. left. eauto.
Qed.

Lemma exponential_standing d N x R2 eta w0 :
  (0 < N)%nat -> separable d N x -> (forall n, (n < N)%nat -> dot d (x n) (x n) <= R2) ->
  0 < eta < 2 / (R2 * loss d N x exponential w0) ->
  standing exponential exponential_slope d N x eta (iterates d N x exponential_slope eta w0).
Proof.
  intros HN Hsep Hrows Heta. split; [| apply exponential_tail].
  exists (2 / (R2 * loss d N x exponential w0)).
  split; auto using iterates_descend, exponential_decreasing. right. eauto.
Qed.
