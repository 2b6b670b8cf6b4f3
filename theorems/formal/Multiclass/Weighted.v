(* Descent whose weights are g exp(-u), for factors g <= 1 with summable (1 - g)^2.

   The softmax is of this kind, and its factors are not functions of one margin, so the binary
   theorems do not apply. The argument of Appendix A does. With any dual solution each row adds at
   most C/t to the squared residual, which is therefore O(log t), and that gives the direction. At
   depth 1 a support vector adds a multiple of (g - kappa)^2, and the residual is bounded. *)
From ImplicitBias Require Export AppendixA.Steps Geometry.Margin.

Record weighted_run d N (x : nat -> vec) (eta : R) (g : nat -> nat -> R) (w : nat -> vec) :
  Prop := {
  weighted_eta : 0 < eta;
  weighted_step : forall t,
    rep d N x (fun n => eta * (g n t * exp (- dot d (x n) (w t)))) (step w t);
  weighted_range : forall n t, 0 < g n t <= 1;
  weighted_steps : summable (fun t => dot d (step w t) (step w t));
  weighted_factors : forall n, (n < N)%nat -> square_summable (fun t => 1 - g n t) }.

(* However the weight and the multiplier differ, a row's push is bounded. *)
Lemma pull_bounded b a z : 0 < b -> 0 <= a -> (b * exp (- z) - a) * z <= b + a * a / b.
Proof.
  intros Hb Ha. assert (Hcancel : a * a / b * b = a * a) by (field; lra).
  assert (Hnonneg : 0 <= a * a / b) by (apply le_div; nra). destruct (Rle_dec 0 z) as [Hz | Hz].
  - pose proof (x_exp_le_1 z). clear Hcancel. nra.
  - enough ((b * exp (- z) - a) * z <= a * a / b) by lra. apply le_div; auto. clear - Hb Ha Hz.
    assert (Hline : 0 <= b * b * - z * (exp (- z) + z)).
    { pose proof (exp_tangent (- z)). repeat apply Rmult_le_pos; lra. }
    pose proof (pow2_ge_0 (a / 2 + b * z)). pose proof (pow2_ge_0 a). lra.
Qed.

Lemma logarithmic_growth (V : nat -> R) C :
  0 <= C -> summable (fun t => V (S t) - V t - C / INR t) ->
  exists B, eventually (fun t => V t <= B + 2 * C * ln (INR t)).
Proof.
  intros HC [P HP]. set (F t := V t + P t - 2 * C * ln (INR t)).
  assert (Hfalls : eventually (fun t => F (S t) <= F t)).
  { use HP. use (time_large 1). now_at t. intros Ht Hstep. unfold F. rewrite S_INR, ln_next by lra.
    assert (Hlog : 1 / INR t <= 2 * ln (1 + 1 / INR t)).
    { apply div_le; [lra |]. pose proof (kappa_range (INR t)).
      pose proof (Rinv_le_contravar 1 (INR t)). lra. }
    apply (Rmult_le_compat_l C) in Hlog; lra. }
  destruct (filter_ex _ (eventually_decreasing F Hfalls)) as [T HT]. exists (F T).
  use HP. use (eventually_ge T). now_at t. intros Ht Hpos. specialize (HT t Ht).
  unfold F at 1 in HT. lra.
Qed.

Section Run.
Context {d N : nat} {x : nat -> vec} {eta : R} {g : nat -> nat -> R} {w : nat -> vec}.
Hypothesis Hrun : weighted_run d N x eta g w.
Let Heta : 0 < eta := weighted_eta _ _ _ _ _ _ Hrun.
Let Hrange : forall n t, 0 < g n t <= 1 := weighted_range _ _ _ _ _ _ Hrun.
Let weight n t := eta * (g n t * exp (- dot d (x n) (w t))).

Lemma factors_near_one n e : (n < N)%nat -> 0 < e -> eventually (fun t => 1 - e <= g n t).
Proof.
  intros Hn He. use (summable_small _ (e * e) (weighted_factors _ _ _ _ _ _ Hrun n Hn) ltac:(nra)).
  now_at t. nra.
Qed.

Variable v : vec.

(* The squared residual about any offset p changes by twice the rows' terms, up to a summable
   error. *)
Lemma residual_energy a p : rep d N x a v ->
  let y t := vsub (residual w v t) p in
  summable (fun t => dot d (y (S t)) (y (S t)) - dot d (y t) (y t) -
    2 * sum N (fun n => (weight n t - a n * ln (1 + 1 / INR t)) * dot d (x n) (y t))).
Proof.
  intros Ha y. pose proof (dot_nonneg d v) as Hv.
  apply (summable_le _ _ (summable_plus _ _
    (summable_scal 2 _ ltac:(lra) (weighted_steps _ _ _ _ _ _ Hrun))
    (summable_scal (2 * dot d v v) _ ltac:(lra) inverse_square_summable))).
  use (time_large 1). now_at t. intros Ht.
  destruct (ln_near_one (1 / INR t) (div_pos 1 (INR t) Rlt_0_1 ltac:(lra))) as [Hlog _].
  set (h := ln _) in *. set (dy := vsub (y (S t)) (y t)).
  assert (Hdy : forall q, dot d dy q = dot d (step w t) q + - h * dot d v q).
  { intros q. unfold dy, y, residual, step, h. dots. cbn [L]. rewrite S_INR, ln_next; lra. }
  rewrite (square_grows d (y (S t)) (y t)). fold dy. replace (sum N _) with (dot d dy (y t)).
  2:{ rewrite Hdy, Ha, (weighted_step _ _ _ _ _ _ Hrun). symmetry. apply sum_lin.
      intros. unfold weight. ring. }
  rewrite (Hdy dy), !(dot_sym d _ dy), !(Hdy (step w t)), (Hdy v), (dot_sym d v (step w t)).
  generalize (dot_nonneg d (axpy (step w t) h v)).
  rewrite dot_axpy_l, !dot_axpy_r, (dot_sym d v (step w t)).
  replace (/ INR t ^ 2) with (1 / INR t * (1 / INR t)) by (field; lra).
  assert (Hsquare : h * h <= 1 / INR t * (1 / INR t)) by (apply Rmult_le_compat; lra).
  apply (Rmult_le_compat_r _ _ _ Hv) in Hsquare. lra.
Qed.

Lemma weight_parts n t p : weight n t = eta * g n t * Rpower (INR t) (- dot d (x n) v)
  * exp (- dot d (x n) p) * exp (- dot d (x n) (vsub (residual w v t) p)).
Proof.
  unfold weight. rewrite !Rmult_assoc, <- (Rmult_assoc (Rpower _ _)), <- weight_factors.
  do 4 f_equal. unfold residual. dots. cbn [L]. ring.
Qed.

Lemma idle_row_term n t p theta : 1 <= INR t -> theta <= dot d (x n) v ->
  weight n t * dot d (x n) (vsub (residual w v t) p)
  <= eta * Rpower (INR t) (- theta) * exp (- dot d (x n) p).
Proof.
  intros Ht Htheta. rewrite (weight_parts n t p). apply slack_row_bound; auto.
  specialize (Hrange n t). split; nra.
Qed.

(** * Every dataset *)

Hypothesis Hv : max_margin d N x v.

Lemma any_row_term n a : (n < N)%nat -> 0 <= a -> a * (dot d (x n) v - 1) = 0 ->
  eventually (fun t =>
    (weight n t - a * ln (1 + 1 / INR t)) * dot d (x n) (vsub (residual w v t) vzero)
    <= / INR t * (eta + 2 * a * a / eta)).
Proof.
  intros Hn Ha Hslack. use (factors_near_one n (1 / 2) Hn ltac:(lra)). use (time_large 1).
  now_at t. intros Ht Hhalf. destruct (Rmult_integral _ _ Hslack) as [-> | Hon].
  - pose proof (idle_row_term n t vzero 1 Ht (proj1 Hv n Hn)) as H.
    rewrite power_inverse, dot_zero_r, Ropp_0, exp_0 in H; lra.
  - rewrite (weight_parts n t vzero). replace (dot d (x n) v) with 1 by lra.
    rewrite power_inverse, dot_zero_r, Ropp_0, exp_0 by lra. set (y := dot d _ _).
    pose proof (kappa_range (INR t) ltac:(lra)) as Hk.
    pose proof (Rinv_le_contravar 1 (INR t) Rlt_0_1 Ht). set (k := INR t * ln _) in *.
    assert (Hb : eta / 2 <= eta * g n t <= eta) by (specialize (Hrange n t); split; nra).
    assert (Hak : 0 <= a * k <= a) by (split; nra).
    apply Rle_trans with (/ INR t * ((eta * g n t * exp (- y) - a * k) * y)).
    { right. unfold k. field. lra. }
    apply Rmult_le_compat_l; [left; apply Rinv_0_lt_compat; lra |].
    eapply Rle_trans; [apply pull_bounded; lra |]. apply Rplus_le_compat; [lra |].
    replace (2 * a * a / eta) with (a * a / (eta / 2)) by (field; lra).
    apply Rmult_le_compat; [apply Rle_0_sqr | left; apply Rinv_0_lt_compat | apply Rmult_le_compat
                           | apply Rinv_le_contravar]; lra.
Qed.

Lemma residual_square_logarithmic :
  exists B C, eventually (fun t => dot d (residual w v t) (residual w v t) <= B + C * ln (INR t)).
Proof.
  destruct (max_margin_dual d N x v Hv) as [a Ha]. apply dual_iff in Ha. destruct Ha as [Hrep Ha].
  set (C := Rabs (sum N (fun n => eta + 2 * a n * a n / eta))).
  destruct (logarithmic_growth (fun t => dot d (residual w v t) (residual w v t)) (2 * C))
    as [B HB]; [unfold C; rabs | | eauto].
  apply (summable_le _ _ (residual_energy a vzero Hrep)).
  use (filter_finite eventually N _
         (fun n Hn => any_row_term n (a n) Hn (proj1 (Ha n Hn)) (proj2 (Ha n Hn)))).
  use (time_large 1). now_at t. intros Ht Hrows. apply sum_le in Hrows. rewrite sum_scal in Hrows.
  rewrite !(dot_sub_l d _ vzero), !(dot_sub_r d _ vzero (residual _ _ _)), !dot_zero_l,
    !dot_zero_r.
  pose proof (Rmult_le_compat_l _ _ C (Rlt_le _ _ (Rinv_0_lt_compat (INR t) ltac:(lra)))
                (Rle_abs _)). lra.
Qed.

Theorem grows_along_w_hat : converges d (fun t => vscale (/ L 1 t) (w t)) v.
Proof.
  destruct residual_square_logarithmic as (B & C & Hbound).
  unfold converges. rewrite <- sqrt_0. apply (lim_sqrt eventually); [| lra].
  apply (lim_squeeze eventually (fun _ => 0) _ (fun t => (B * / L 1 t + C) * / L 1 t)).
  - apply (lim_const eventually).
  - replace 0 with ((B * 0 + C) * 0) by ring. pose proof (diverges_inv _ (L_diverges 1)) as Hinv.
    apply (lim_mult eventually); auto.
    apply (lim_plus eventually); [now apply (lim_scal eventually) | apply (lim_const eventually)].
  - use Hbound. use (L_diverges 1 1). now_at t. intros Hlog Ht. split; [apply dot_nonneg |].
    apply (Rmult_le_compat_l _ _ _ (Rle_0_sqr (/ L 1 t))) in Ht. revert Ht.
    unfold residual, Rsqr. dots. cbn [L] in *. intros Ht.
    eapply Rle_trans; [| eapply Rle_trans; [apply Ht |]]; right; field; lra.
Qed.

Theorem direction_limit : (0 < N)%nat -> tends_to (fun t => direction_gap d (w t) v) 0.
Proof.
  intros HN. pose proof (proj1 Hv O HN) as Hmargin.
  assert (Hnorm : 0 < norm d v) by (apply (norm_pos_of_dot d (x O)); lra).
  apply (converges_iff d (fun t => vscale (/ norm d (w t)) (w t))). intros y.
  pose proof (converges_norm _ _ _ grows_along_w_hat) as Hlength.
  pose proof (converges_dot _ _ _ y grows_along_w_hat) as Hdot.
  apply (lim_near eventually _ _ _ _ (lim_div eventually _ _ _ _ Hdot Hlength ltac:(lra))).
  - use (L_diverges 1 1). now_at t. intros Hlog. dots.
    rewrite norm_scale, Rabs_pos_eq by (left; apply Rinv_0_lt_compat; lra).
    unfold Rdiv. rewrite Rinv_mult, Rinv_inv. generalize (/ norm d (w t)). intros. field. lra.
  - dots. unfold Rdiv. ring.
Qed.

Theorem least_margin_rate : (0 < N)%nat ->
  tends_to (fun t => minimum N (fun n => dot d (x n) (w t)) / L 1 t) 1.
Proof.
  intros HN. assert (exists k, (k < N)%nat /\ dot d (x k) v = 1) as (k & Hk & Hon).
  { destruct (max_margin_dual d N x v Hv) as [a Ha]. apply dual_iff in Ha.
    destruct Ha as [Hrep Ha]. apply NNPP. intros Hnone. pose proof (proj1 Hv O HN) as Hmargin.
    rewrite dot_sym, Hrep, sum_0 in Hmargin; [lra |]. intros n Hn.
    destruct (Rmult_integral _ _ (proj2 (Ha n Hn))) as [-> | Hon]; [ring |].
    destruct Hnone. exists n. split; auto. lra. }
  intros e He.
  use (filter_finite eventually N _ (fun n _ => converges_dot _ _ _ (x n) grows_along_w_hat e He)).
  use (L_diverges 1 1). now_at t. intros Hlog Hclose. split.
  - destruct (minimum_attained N (fun n => dot d (x n) (w t)) HN) as (n & Hn & ->).
    specialize (Hclose n Hn). rewrite dot_scale_r in Hclose. pose proof (proj1 Hv n Hn). lra.
  - specialize (Hclose k Hk). rewrite dot_scale_r, Hon in Hclose.
    pose proof (Rmult_le_compat_r _ _ _ (Rlt_le _ _ (Rinv_0_lt_compat (L 1 t) ltac:(lra)))
                  (minimum_le N (fun n => dot d (x n) (w t)) k Hk)). lra.
Qed.

(** * Depth 1 *)

Lemma support_row_summable n p : (n < N)%nat -> dot d (x n) v = 1 ->
  summable (fun t => (weight n t - eta * exp (- dot d (x n) p) * ln (1 + 1 / INR t))
                     * dot d (x n) (vsub (residual w v t) p)).
Proof.
  intros Hn Hon. set (a := eta * exp (- dot d (x n) p)).
  assert (Ha : 0 < a) by (apply Rmult_lt_0_compat; auto using exp_pos).
  apply (summable_le _ _ (summable_scal (3 * a) _ ltac:(lra)
    (summable_plus _ _ (weighted_factors _ _ _ _ _ _ Hrun n Hn) inverse_square_summable))).
  use (factors_near_one n (1 / 4) Hn ltac:(lra)). use (time_large 2). now_at t. intros Ht Hg.
  rewrite (weight_parts n t p), Hon, power_inverse by lra. set (y := dot d _ (vsub _ _)).
  pose proof (kappa_range (INR t) ltac:(lra)) as Hk. set (k := INR t * ln _) in *.
  pose proof (Rinv_le_contravar 2 (INR t) ltac:(lra) Ht) as Hhalf.
  pose proof (Rinv_0_lt_compat (INR t) ltac:(lra)) as Hinv.
  apply Rle_trans with (a * / INR t * (4 / 3 * (g n t - k) ^ 2)).
  - eapply Rle_trans; [| apply Rmult_le_compat_l; [| apply (pull_sharp _ _ y); lra]].
    + right. unfold a, k. field. lra.
    + apply Rmult_le_pos; lra.
  - replace (3 * a * _) with (a * 1 * (3 * ((1 - g n t) ^ 2 + (/ INR t) ^ 2))) by (field; lra).
    pose proof (pow2_ge_0 (g n t - k)). pose proof (pow_incr (1 - k) (/ INR t) 2 ltac:(lra)).
    apply Rmult_le_compat; [apply Rmult_le_pos | | apply Rmult_le_compat_l |]; try lra.
    pose proof (pow2_ge_0 (2 - g n t - k)). pose proof (pow2_ge_0 (1 - g n t)).
    pose proof (pow2_ge_0 (1 - k)). lra.
Qed.

Theorem balanced_residual_bounded p : balanced d N x eta v p -> bounded d (residual w v).
Proof.
  intros [_ Hdual]. apply dual_iff in Hdual. destruct Hdual as [Hrep _].
  set (y t := vsub (residual w v t) p).
  destruct (summable_increments_converge (fun t => dot d (y t) (y t))) as [m Hm].
  - intros t. apply dot_nonneg.
  - set (term n t := (weight n t - indicator (dot d (x n) v = 1) * (eta * exp (- dot d (x n) p))
                                   * ln (1 + 1 / INR t)) * dot d (x n) (y t)).
    enough (Hterms : forall n, (n < N)%nat -> summable (term n)).
    { apply (summable_le _ _ (summable_plus _ _ (residual_energy _ p Hrep)
        (summable_scal 2 _ ltac:(lra) (summable_sum N term Hterms)))).
      now_at t. unfold term, y. lra. }
    intros n Hn. unfold term, y. destruct (proj1 Hv n Hn) as [Hoff | Hon].
    + pose proof (Rmult_lt_0_compat _ _ Heta (exp_pos (- dot d (x n) p))) as Hpos.
      apply (summable_le _ _ (summable_scal _ _ (Rlt_le _ _ Hpos) (power_summable _ Hoff))).
      use (time_large 1). now_at t. intros Ht. rewrite indicator_false by lra.
      pose proof (idle_row_term n t p _ Ht (Rle_refl _)). lra.
    + apply (summable_le _ _ (support_row_summable n p Hn (eq_sym Hon))). now_at t.
      rewrite indicator_true by auto. lra.
  - apply bounded_iff. exists (sqrt (m + 1) + norm d p). use (Hm 1 Rlt_0_1). now_at t.
    intros [_ Hsmall]. apply sqrt_le_1_alt in Hsmall. fold (norm d (y t)) in Hsmall.
    pose proof (norm_difference d (residual w v t) p) as H. apply abs_iff in H. unfold y in *. lra.
Qed.
End Run.
