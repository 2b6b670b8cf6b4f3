(* The inequalities of Appendix A that concern one row at one time.

   A support vector contributes (g exp(-z) - 1) z, where g is near 1. For g = 1 this is never
   positive, and each case of the paper says how little the error in g can spoil that. All follow
   from the tangent line 1 + y <= exp y. *)
From ImplicitBias Require Export Library.Sums.

Lemma exp_opp_tangent z : exp (- z) * (1 + z) <= 1.
Proof. pose proof (exp_tangent z). pose proof (exp_opp z). pose proof (exp_pos (- z)). nra. Qed.

Lemma x_exp_le_1 z : exp (- z) * z <= 1.
Proof. pose proof (exp_opp_tangent z). pose proof (exp_pos (- z)). lra. Qed.

Lemma pull_restores z : (exp (- z) - 1) * z <= 0.
Proof.
  destruct (Rle_dec 0 z) as [Hz | Hz].
  - pose proof (exp_le (- z) 0 ltac:(lra)) as H. rewrite exp_0 in H. nra.
  - pose proof (exp_tangent (- z)). nra.
Qed.

Lemma pull_le_excess g k z : 0 <= g -> (g * exp (- z) - k) * z <= (g - k) * z.
Proof. intros Hg. pose proof (pull_restores z). nra. Qed.

(** * The five cases *)

Lemma pull_small_positive g z h e :
  0 <= g <= 1 + e -> 0 <= e -> 0 <= z <= h -> (g * exp (- z) - 1) * z <= e * h.
Proof. intros Hg He Hz. eapply Rle_trans; [apply pull_le_excess; lra | nra]. Qed.

Lemma pull_large_positive g z : 0 <= z -> g <= 1 + z -> (g * exp (- z) - 1) * z <= 0.
Proof.
  intros Hz Hg. pose proof (exp_opp_tangent z). pose proof (exp_pos (- z)).
  assert (g * exp (- z) <= 1) by nra. nra.
Qed.

Lemma pull_small_negative g z h : 0 <= g -> - h <= z < 0 -> (g * exp (- z) - 1) * z <= h.
Proof. intros Hg Hz. eapply Rle_trans; [now apply pull_le_excess | nra]. Qed.

(* Far to the left g >= 1/2 is enough. Nearer, the tail must keep g within h/2 of 1. *)
Lemma pull_large_negative g z h :
  0 <= h -> z < - h -> 1 / 2 <= g -> (- 1 <= z -> 1 - h / 2 <= g) ->
  (g * exp (- z) - 1) * z <= 0.
Proof.
  intros Hh Hz Hg Hnear. pose proof (exp_tangent (- z)) as Htangent.
  assert (Hline : 1 <= g * (1 - z)).
  { destruct (Rle_dec (- 1) z) as [Hle | Hgt]; [specialize (Hnear Hle) | clear Hnear]; nra. }
  clear Hnear. assert (1 <= g * exp (- z)) by nra. nra.
Qed.

Lemma pull_away g z e : 0 < e -> e <= Rabs z -> exp (- e / 2) <= g <= 2 - exp (- e / 2) ->
  (g * exp (- z) - 1) * z <= - (e * (1 - exp (- e / 2))).
Proof.
  intros He Hz Hg. pose proof (exp_pos (- e / 2)) as Hpos.
  pose proof (exp_tangent (e / 2)) as Habove. pose proof (exp_tangent (- e / 2)) as Hbelow.
  destruct (Rle_dec 0 z) as [Hsign | Hsign].
  - rewrite Rabs_right in Hz by lra.
    assert (Hsmall : g * exp (- z) <= exp (- e / 2)).
    { apply Rle_trans with (exp (e / 2) * exp (- z)).
      - apply Rmult_le_compat_r; [left; apply exp_pos | lra].
      - rewrite <- exp_plus. apply exp_le. lra. }
    clear Habove Hbelow. nra.
  - rewrite Rabs_left in Hz by lra.
    assert (Hlarge : 2 - exp (- e / 2) <= g * exp (- z)).
    { apply Rle_trans with (exp (- e / 2) * exp (- z)).
      - rewrite <- exp_plus. pose proof (exp_le (e / 2) (- e / 2 + - z)). lra.
      - apply Rmult_le_compat_r; [left; apply exp_pos | lra]. }
    clear Habove Hbelow. nra.
Qed.

(** * One bound in place of the cases *)

Lemma pull_positive g k z : 0 < (g * exp (- z) - k) * z ->
  0 < z /\ k < g * exp (- z) \/ z < 0 /\ g * exp (- z) < k.
Proof. intros H. destruct (Rtotal_order 0 z) as [Hz | [<- | Hz]]; [left | | right]; nra. Qed.

Lemma pull_positive_between g k z : 0 < g -> 0 < k -> 0 < (g * exp (- z) - k) * z ->
  0 < z < ln (g / k) \/ ln (g / k) < z < 0.
Proof.
  intros Hg Hk H.
  assert (E : g * exp (- z) = k * exp (ln (g / k) - z)).
  { unfold Rminus. rewrite exp_plus, exp_ln by now apply div_pos. field. lra. }
  destruct (pull_positive _ _ _ H) as [[Hz Hside] | [Hz Hside]]; rewrite E in Hside; clear E H.
  - assert (Hexp : exp 0 < exp (ln (g / k) - z)) by (rewrite exp_0; nra).
    apply exp_lt_inv in Hexp. lra.
  - assert (Hexp : exp (ln (g / k) - z) < exp 0) by (rewrite exp_0; nra).
    apply exp_lt_inv in Hexp. lra.
Qed.

Lemma pull_sharp g k z :
  3 / 4 <= g -> 3 / 4 <= k -> (g * exp (- z) - k) * z <= 4 / 3 * (g - k) ^ 2.
Proof.
  intros Hg Hk. destruct (Rle_lt_dec ((g * exp (- z) - k) * z) 0) as [H | H].
  { pose proof (pow2_ge_0 (g - k)). lra. }
  eapply Rle_trans; [apply pull_le_excess; lra |].
  destruct (pull_positive _ _ _ H) as [[Hz Hside] | [Hz Hside]]; clear H.
  - pose proof (exp_opp_tangent z) as Htangent.
    assert (Hline : k * (1 + z) <= g) by nra.
    clear Htangent Hside. assert (3 / 4 * z <= g - k) by nra. nra.
  - pose proof (exp_tangent (- z)) as Htangent.
    assert (Hline : g * (1 - z) <= k) by nra.
    clear Htangent Hside. assert (g - k <= 3 / 4 * z) by nra. nra.
Qed.

(** * The increment of the logarithm *)

Lemma ln_next t : 0 < t -> ln (t + 1) = ln t + ln (1 + 1 / t).
Proof.
  intros Ht. pose proof (div_pos 1 t Rlt_0_1 Ht).
  rewrite <- ln_mult by lra. f_equal. field. lra.
Qed.

Lemma ln_near_one y : 0 < y -> 0 <= ln (1 + y) <= y /\ y - y * y / 2 <= ln (1 + y).
Proof.
  intros Hy. repeat split.
  - rewrite <- ln_1. apply ln_le; lra.
  - pose proof (ln_tangent 1 (1 + y)) as H. rewrite ln_1 in H. lra.
  - destruct (MVT_cor2 (fun u => ln (1 + u) - u + u * u / 2) (fun u => u * u / (1 + u)) 0 y Hy)
      as (u & E & Hu).
    { intros u Hu. differentiate; [lra | field; lra]. }
    rewrite Rplus_0_r, ln_1 in E.
    assert (0 <= u * u / (1 + u)) by (apply le_div; nra). nra.
Qed.

Lemma log_lag t : 0 < t -> 0 <= 1 / t - ln (1 + 1 / t) <= 1 / (2 * t ^ 2).
Proof.
  intros Ht. pose proof (ln_near_one (1 / t) (div_pos 1 t Rlt_0_1 Ht)).
  replace (1 / (2 * t ^ 2)) with (1 / t * (1 / t) / 2) by (field; lra). lra.
Qed.

Lemma kappa_range t : 0 < t -> 1 - / t / 2 <= t * ln (1 + 1 / t) <= 1.
Proof.
  intros Ht. destruct (log_lag t Ht) as [Hlow Hhigh].
  apply (Rmult_le_compat_l t) in Hlow, Hhigh; try lra.
  replace (t * (1 / (2 * t ^ 2))) with (/ t / 2) in Hhigh by (field; lra).
  assert (t * (1 / t) = 1) by (field; lra). lra.
Qed.

(** * Powers *)

Lemma power_pos t p : 0 < Rpower t p.
Proof. apply exp_pos. Qed.

Lemma power_inverse t : 0 < t -> Rpower t (- (1)) = / t.
Proof. intros Ht. now rewrite Rpower_Ropp, Rpower_1. Qed.

Lemma power_over t p : 0 < t -> Rpower t (- (1 + p)) = Rpower t (- p) / t.
Proof.
  intros Ht. rewrite Ropp_plus_distr, Rpower_plus, power_inverse by auto. field. lra.
Qed.

Lemma power_halves t p : Rpower t (- p) = Rpower t (- (p / 2)) * Rpower t (- (p / 2)).
Proof. rewrite <- Rpower_plus. f_equal. field. Qed.

Lemma power_le t p q : 1 <= t -> p <= q -> Rpower t (- q) <= Rpower t (- p).
Proof. intros Ht Hpq. apply Rle_Rpower; lra. Qed.

(* The weight exp(-u) of a row with margin m on w-hat and margin o on w-tilde. *)
Lemma weight_factors t m o z : exp (- (m * ln t + o + z)) = Rpower t (- m) * exp (- o) * exp (- z).
Proof. unfold Rpower. rewrite <- !exp_plus. f_equal. ring. Qed.

Lemma slack_row_bound g G t m theta o z : 0 <= g <= G -> 1 <= t -> theta <= m ->
  g * Rpower t (- m) * exp (- o) * exp (- z) * z <= G * Rpower t (- theta) * exp (- o).
Proof.
  intros Hg Ht Hm. pose proof (power_pos t (- m)) as Hpower. pose proof (exp_pos (- o)) as Hexp.
  apply Rle_trans with (g * Rpower t (- m) * exp (- o) * 1).
  - rewrite (Rmult_assoc _ (exp (- z))).
    apply Rmult_le_compat_l; [repeat apply Rmult_le_pos; lra | apply x_exp_le_1].
  - rewrite Rmult_1_r. apply Rmult_le_compat_r; [lra |].
    apply Rmult_le_compat; try lra. now apply power_le.
Qed.
