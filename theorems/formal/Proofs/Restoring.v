(* The restoring inequality. Let a row have the margin u where the reference path gives it s. Its
   pull, relative to the one that the path needs, times the excess u - s, is at most a quadratic
   error less a penalty for the excess. This one inequality replaces the paper's tables of cases,
   and is the whole cost of not assuming convexity. *)
From ImplicitBias Require Export Library.Sums.

Definition penalty (z : R) : R := Rmin (z * z) 1.

Lemma penalty_nonneg z : 0 <= penalty z.
Proof. apply Rmin_glb; nra. Qed.

(* A tail with one exponent mu, from a threshold u0 beyond which its error is small. *)
Definition tail_from (dl : R -> R) (mu u0 : R) : Prop :=
  0 < mu /\ forall u, u0 <= u -> let E := exp (- (mu * u)) in
    (1 - E) * exp (- u) <= - dl u <= (1 + E) * exp (- u) /\ (1 + mu) * E <= 1 / 2.

Lemma tail_from_exists dl : tight_tail dl 1 1 -> exists mu u0, tail_from dl mu u0.
Proof.
  intros (mp & mm & U & _ & _ & Hmp & Hmm & Htail).
  pose proof (Rmin_l mp mm) as Hp. pose proof (Rmin_r mp mm) as Hm.
  pose proof (Rmin_pos _ _ Hmp Hmm) as Hmu. set (mu := Rmin mp mm) in *.
  pose proof (div_pos (2 + 2 * mu) mu ltac:(lra) Hmu) as Hpos.
  exists mu, (Rmax U ((2 + 2 * mu) / mu)). split; auto. intros u Hu E.
  specialize (Htail u (Rle_trans _ _ _ (Rmax_l _ _) Hu)). rewrite !Rmult_1_l in Htail.
  apply (Rle_trans _ _ _ (Rmax_r _ _)) in Hu. split.
  - assert (Ep : exp (- (mp * u)) <= E) by (apply exp_le; clear - Hp Hu Hpos; nra).
    assert (Em : exp (- (mm * u)) <= E) by (apply exp_le; clear - Hm Hu Hpos; nra).
    pose proof (exp_pos (- u)) as Hexp. clear - Ep Em Hexp Htail. split; nra.
  - apply (Rmult_le_compat_l mu) in Hu; [| lra].
    replace (mu * (_ / _)) with (2 + 2 * mu) in Hu by (field; lra).
    pose proof (exp_tangent (mu * u)). unfold E. rewrite exp_Ropp.
    apply div_le; [apply exp_pos | lra].
Qed.

Lemma tail_upper dl mu u0 u : tail_from dl mu u0 -> u0 <= u -> - dl u <= 2 * exp (- u).
Proof.
  intros [Hmu Htail] Hu. destruct (Htail u Hu) as [[_ Hupper] Hsmall].
  eapply Rle_trans; [apply Hupper |]. apply Rmult_le_compat_r; [left; apply exp_pos |].
  pose proof (Rmult_lt_0_compat _ _ Hmu (exp_pos (- (mu * u)))). lra.
Qed.

Lemma complete_the_square e y f : e <= 1 / 4 -> 0 <= y -> f <= 2 * e - Rmin y 1 / 2 ->
  f * y <= 4 * (e * e) - penalty y / 4.
Proof.
  intros He Hy Hf. eapply Rle_trans; [apply Rmult_le_compat_r; eassumption |]. clear Hf.
  unfold penalty. destruct (Rle_dec y 1).
  - rewrite !Rmin_left by nra. pose proof (pow2_ge_0 (2 * e - y / 2)). lra.
  - rewrite !Rmin_right by nra. pose proof (pow2_ge_0 (2 * e - 1 / 2)).
    assert (0 <= (1 / 4 - e) * (y - 1)) by (apply Rmult_le_pos; lra). lra.
Qed.

Lemma exp_neg_upper y : 0 <= y -> exp (- y) <= 1 - Rmin y 1 / 2.
Proof.
  intros Hy. rewrite exp_Ropp, <- (Rmult_1_l (/ _)). apply div_le; [apply exp_pos |].
  pose proof (exp_tangent y). unfold Rmin. destruct Rle_dec; nra.
Qed.

Lemma restoring dl mu u0 u s A e : tail_from dl mu u0 -> u0 <= u ->
  exp (- (mu * s)) <= e -> e <= 1 / 4 -> 1 - e <= A <= 1 + e ->
  (- dl u * exp s - A) * (u - s) <= 4 * (e * e) - penalty (u - s) / 4.
Proof.
  intros [Hmu Htail] Hu Hs He HA. destruct (Htail u Hu) as [Hslope Hsmall]. clear Htail.
  pose proof (exp_pos (- (mu * u))) as HE. set (G := - dl u * exp s).
  assert (HG : (1 - exp (- (mu * u))) * exp (s - u) <= G <= (1 + exp (- (mu * u))) * exp (s - u)).
  { replace (s - u) with (- u + s) by ring. rewrite exp_plus, <- !Rmult_assoc.
    split; apply Rmult_le_compat_r; try apply Hslope; left; apply exp_pos. }
  clear Hslope. destruct (Rle_dec s u) as [Hahead | Hbehind].
  - (* The row is ahead of the path, and pulls too little. *)
    apply complete_the_square; try lra.
    assert (HEe : exp (- (mu * u)) <= exp (- (mu * s))) by (apply exp_le; clear - Hmu Hahead; nra).
    pose proof (exp_neg_upper (u - s) ltac:(lra)) as Hdecay. rewrite Ropp_minus_distr in Hdecay.
    assert (Hmin : 0 <= Rmin (u - s) 1) by (apply Rmin_glb; lra).
    pose proof (Rmult_le_compat_l _ (exp (s - u)) 1 (Rlt_le _ _ HE) ltac:(lra)). lra.
  - (* The row is behind the path, and pulls too much. *)
    replace ((G - A) * (u - s)) with ((A - G) * (s - u)) by ring.
    replace (penalty (u - s)) with (penalty (s - u)) by (unfold penalty; f_equal; ring).
    apply complete_the_square; try lra.
    replace (- (mu * s)) with (- (mu * u) + - (mu * (s - u))) in Hs by ring.
    rewrite exp_plus in Hs. set (E := exp (- (mu * u))) in *.
    pose proof (Rmult_lt_0_compat _ _ Hmu HE).
    pose proof (Rmult_le_compat_l E _ _ ltac:(lra) (exp_tangent (- (mu * (s - u))))).
    pose proof (Rmult_le_compat_l (1 - E) _ _ ltac:(lra) (exp_tangent (s - u))).
    pose proof (Rmult_le_compat_r (s - u) _ _ ltac:(lra) Hsmall).
    pose proof (Rmin_l (s - u) 1). lra.
Qed.
