(* The margin, the loss and the validation loss of a run that has an expansion.

   Both the least margin and |w| / |v| are log t plus a constant in the limit, and the margin's gap
   is the difference of the two constants over |w|. Far out, the loss is exp(-u) to first order,
   and t exp(-margin) tends to the row's weight over eta. The logistic loss is a hinge, up to log
   2. *)
From ImplicitBias Require Export Proofs.Expansion Proofs.Direction Proofs.Descent.

(* No direction has a greater margin than the max-margin solution. *)
Lemma margin_gap_nonneg d N x u v :
  (0 < N)%nat -> max_margin d N x v -> 0 <= margin_gap d N x u v.
Proof.
  intros HN [Hfeasible Hshortest]. unfold margin_gap. set (m := minimum N _).
  assert (Hv : 0 < norm d v)
    by (apply (norm_pos_of_dot d (x O)); specialize (Hfeasible O HN); lra).
  pose proof (div_pos 1 _ Rlt_0_1 Hv) as Hmargin.
  destruct (norm_nonneg d u) as [Hu | <-]; [| unfold Rdiv in *; rewrite Rinv_0; lra].
  enough (m / norm d u <= 1 / norm d v) by lra. apply div_le; auto.
  destruct (Rle_dec m 0) as [Hm | Hm]; [clear - Hm Hu Hmargin; nra |].
  assert (Hlonger : norm d v <= norm d (vscale (/ m) u)).
  { apply Hshortest. intros n Hn. dots. rewrite Rmult_comm. apply le_div; [lra |].
    rewrite Rmult_1_l. now apply (minimum_le N (fun n => dot d (x n) u)). }
  rewrite norm_scale, Rabs_pos_eq in Hlonger by (left; apply Rinv_0_lt_compat; lra).
  apply (Rmult_le_compat_l (m / norm d v)) in Hlonger; [| apply le_div; lra].
  replace (m / norm d v * norm d v) with m in Hlonger by (field; lra).
  eapply Rle_trans; [apply Hlonger | right; field; lra].
Qed.

(* A sum of terms a log(a_max / a) vanishes only if each a is a_max. *)
Lemma spread_zero_iff N (A : nat -> Prop) (a : nat -> R) a_max :
  (forall n, A n -> (n < N)%nat /\ 0 < a n <= a_max) ->
  sum N (fun n => indicator (A n) * (a n * ln (a_max / a n))) = 0 <-> forall n, A n -> a n = a_max.
Proof.
  intros Ha. set (f n := indicator (A n) * _).
  assert (Hterm : forall n, A n -> a n = a_max /\ f n = 0 \/ a n < a_max /\ 0 < f n).
  { intros n An. unfold f. rewrite indicator_true, Rmult_1_l by auto.
    destruct (Ha n An) as (_ & Hpos & [Hless | <-]); [right | left]; split; auto.
    - apply Rmult_lt_0_compat; auto. rewrite <- ln_1. apply ln_increasing; [lra |].
      apply Rnot_le_lt. intros H. apply (Rmult_le_compat_r (a n)) in H; [| lra].
      replace (_ / _ * _) with a_max in H by (field; lra). lra.
    - replace (a n / a n) with 1 by (field; lra). rewrite ln_1. ring. }
  assert (Hoff : forall n, ~ A n -> f n = 0)
    by (intros; unfold f; rewrite indicator_false; auto; ring).
  split.
  - intros Hzero n An. enough (f n <= sum N f) by (specialize (Hterm n An); lra).
    apply term_le_sum; [| now apply Ha]. intros k _.
    destruct (classic (A k)) as [Ak | Ak]; [specialize (Hterm k Ak) | specialize (Hoff k Ak)]; lra.
  - intros Hequal. apply sum_0. intros n _. destruct (classic (A n)) as [An | An]; auto.
    specialize (Hterm n An). specialize (Hequal n An). lra.
Qed.

(* Integrating the tail: l(u) exp(u) tends to 1. *)
Lemma loss_tail l dl (u : nat -> R) : decreasing_loss l dl -> tight_tail dl 1 1 -> diverges u ->
  tends_to (fun t => l (u t) * exp (u t)) 1.
Proof.
  intros Hloss (mp & mm & U & _ & _ & Hmp & Hmm & Htail) Hu e He.
  pose proof (loss_derivative _ _ Hloss) as Hder.
  pose proof (loss_vanishes_at l dl u Hloss Hu) as Hl. pose proof (diverges_exp u Hu) as Hexp.
  set (y0 := Rmax U (Rmax (- ln e / mp) (- ln e / mm))).
  assert (Hslope : forall y, y0 <= y -> (1 - e) * exp (- y) <= - dl y <= (1 + e) * exp (- y)).
  { intros y Hy. assert (Hsmall : forall mu, 0 < mu -> - ln e / mu <= y -> exp (- (mu * y)) <= e).
    { intros mu Hmu H. rewrite <- (exp_ln e He). apply exp_le.
      apply (Rmult_le_compat_l mu) in H; [| lra].
      replace (mu * (_ / mu)) with (- ln e) in H by (field; lra). lra. }
    assert (U <= y /\ - ln e / mp <= y /\ - ln e / mm <= y) as (HU & Hp & Hm).
    { revert Hy. unfold y0, Rmax. repeat destruct Rle_dec; lra. }
    specialize (Htail y HU). rewrite !Rmult_1_l in Htail. pose proof (exp_pos (- y)) as Hpos.
    apply Hsmall in Hp, Hm; auto. clear - Htail Hp Hm Hpos. split; nra. }
  (* A combination of l and exp(-y) that increases to 0 is negative. *)
  assert (Hcompare : forall a b, (forall y, y0 <= y -> 0 <= a * dl y - b * exp (- y)) ->
                     forall y, y0 <= y -> a * l y + b * exp (- y) <= 0).
  { intros a b Hsign y Hy.
    apply (lim_le eventually (fun _ => a * l y + b * exp (- y))
                             (fun t => a * l (u t) + b * exp (- u t))).
    - apply (lim_const eventually).
    - replace 0 with (a * 0 + b * 0) by ring. limit_rules.
    - use (Hu y). now_at t. intros Ht.
      apply (increasing_between (fun y => a * l y + b * exp (- y))
                                (fun y => a * dl y - b * exp (- y))); auto.
      + intros z. differentiate. ring.
      + intros z Hz. apply Hsign. lra. }
  use (Hu y0). now_at t. intros Ht.
  pose proof (Hcompare 1 (- (1 + e)) ltac:(intros y Hy; apply Hslope in Hy; lra) _ Ht) as Hupper.
  pose proof (Hcompare (-1) (1 - e) ltac:(intros y Hy; apply Hslope in Hy; lra) _ Ht) as Hlower.
  rewrite <- (Ropp_involutive (u t)) at 2 4. rewrite (exp_Ropp (- u t)).
  split; [apply le_div | apply div_le]; try apply exp_pos; lra.
Qed.

Lemma logistic_hinge u : Rmax 0 (- u) <= logistic u <= Rmax 0 (- u) + ln 2.
Proof.
  unfold logistic. pose proof (exp_pos (- u)). pose proof (exp_pos (Rmax 0 (- u))).
  pose proof (exp_le _ _ (Rmax_l 0 (- u))) as Hone. rewrite exp_0 in Hone.
  pose proof (exp_le _ _ (Rmax_r 0 (- u))).
  rewrite <- (ln_exp (Rmax 0 (- u))), <- ln_mult by lra. split; apply ln_le; try lra.
  apply Rmax_case; rewrite ?exp_0; lra.
Qed.

Lemma logistic_growth (u : nat -> R) a : tends_to (fun t => / L 1 t * u t) a ->
  tends_to (fun t => / L 1 t * logistic (u t)) (Rmax 0 (- a)).
Proof.
  intros Hu e He. use (Hu (e / 2) ltac:(lra)). use (L_diverges 1 1).
  use (lim_scal eventually (ln 2) _ _ (diverges_inv _ (L_diverges 1)) (e / 2) ltac:(lra)).
  now_at t. intros Hsmall HL Hclose. pose proof (Rinv_0_lt_compat (L 1 t) ltac:(lra)) as Hinv.
  destruct (logistic_hinge (u t)) as [Hlower Hupper].
  apply (Rmult_le_compat_l (/ L 1 t)) in Hlower, Hupper; try lra.
  rewrite Rmult_plus_distr_l in Hupper. rewrite <- RmaxRmult in Hlower, Hupper by lra.
  revert Hlower Hupper. unfold Rmax. repeat destruct Rle_dec; lra.
Qed.

Section Rates.
Context {d N : nat} {x : nat -> vec} {eta : R} {w : nat -> vec} {v : vec}.
Context {M : nat} {W : nat -> vec} {c : nat -> nat -> R} {p : vec}.
Hypotheses (Hexp : expansion d N x eta w v M W c p) (Hv : 0 < norm d v).

Lemma expansion_scale : exists q, residual_scale d w v (L 2) q.
Proof. destruct (residual_scaled Hexp) as [q Hq]. exists q. now apply log_log_scale. Qed.

Lemma margin_limit least :
  tends_to (fun t => minimum N (fun n => dot d (x n) (w t)) - L 1 t) least ->
  tends_to (fun t => L 1 t * margin_gap d N x (w t) v)
           (sum N (fun n => c O n * (dot d (x n) p - least)) / norm d v ^ 3).
Proof.
  intros Hleast. destruct expansion_scale as [q Hscale].
  pose proof (length_ratio Hscale) as Hlength.
  assert (Hexcess : tends_to (fun t => (norm d (w t) - norm d v * L 1 t) / 1)
                             (dot d v p / norm d v)).
  { apply (length_excess Hscale).
    - now_at t. lra.
    - apply (lim_ext eventually _ _ _ _ (residual_along Hexp)); intros; lra.
    - apply (lim_ext eventually _ _ _ _ (L_square_ratio 1)); intros; now rewrite ?Rmult_1_r. }
  by_limits (fun t => ((norm d (w t) - norm d v * L 1 t) / 1 * / norm d v -
    (minimum N (fun n => dot d (x n) (w t)) - L 1 t)) / (norm d (w t) / L 1 t)).
  - lra.
  - use (L_diverges 1 1). use (length_positive Hscale). now_at t. intros Hw HL.
    unfold margin_gap. field. lra.
  - rewrite (sum_lin N (- least) (fun n => c O n * dot d (x n) p) (c O)) by (intros; ring).
    rewrite <- (first_level_rep Hexp), (first_weights_sum Hexp), <- norm_sq. field. lra.
Qed.

Lemma loss_limit l dl : decreasing_loss l dl -> good_run d N x dl eta w ->
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d v ^ 2 / eta).
Proof.
  intros Hloss Hrun. apply (lim_ext eventually (fun t => sum N (fun n =>
    INR t * l (dot d (x n) (w t)))) _ (sum N (fun n => / eta * c O n))).
  - apply (lim_sum eventually N (fun n t => INR t * l (dot d (x n) (w t)))). intros n Hn.
    pose proof (loss_tail l dl _ Hloss (run_tail Hrun) (run_margins Hrun n Hn)) as Htail.
    pose proof (row_weight_limit Hexp n Hn) as Hweight.
    by_limits (fun t => l (dot d (x n) (w t)) * exp (dot d (x n) (w t)) *
                        exp (- (dot d (x n) (w t) - L 1 t))); [| lra].
    use (L_diverges 0 1). now_at t. simpl. intros Ht. rewrite Rmult_assoc, <- exp_plus.
    replace (_ + - _) with (ln (INR t)) by ring. rewrite exp_ln; lra.
  - intros t. apply sum_scal.
  - rewrite sum_scal, (first_weights_sum Hexp), <- norm_sq. lra.
Qed.

Lemma validation_limit K z : tends_to (fun t => / L 1 t * loss d K z logistic (w t))
                                      (sum K (fun j => Rmax 0 (- dot d (z j) v))).
Proof.
  destruct expansion_scale as [q Hscale].
  eapply (lim_ext eventually (fun t => sum K (fun j => / L 1 t * logistic (dot d (z j) (w t)))));
    [| intros t; apply sum_scal | reflexivity].
  apply (lim_sum eventually K (fun j t => / L 1 t * logistic (dot d (z j) (w t)))). intros j _.
  apply logistic_growth.
  apply (lim_ext eventually _ _ _ _ (converges_dot d _ _ (z j) (leading_term Hscale))); auto.
  intros t. apply dot_scale_r.
Qed.
End Rates.

(* If t f(t) has a positive limit, then log (1 / f) is log t to first order. *)
Lemma log_inverse_limit f a : 0 < a -> tends_to (fun t => INR t * f t) a ->
  tends_to (fun t => ln (1 / f t) / L 1 t) 1.
Proof.
  intros Ha Hf. pose proof (diverges_inv _ (L_diverges 1)) as Hinv.
  assert (Hlog : tends_to (fun t => ln (INR t * f t)) (ln a)).
  { apply (lim_continuous eventually ln); auto.
    apply derivable_continuous_pt. exists (/ a). now apply derivable_pt_lim_ln. }
  by_limits (fun t => 1 - ln (INR t * f t) * / L 1 t); [| ring].
  use (Hf (a / 2) ltac:(lra)). use (L_diverges 0 1). use (L_diverges 1 1). now_at t. simpl.
  intros HL Ht Hclose. assert (Hpos : 0 < f t) by (clear - Ha Ht Hclose; nra).
  unfold Rdiv. rewrite Rmult_1_l, ln_Rinv, ln_mult by lra. field. lra.
Qed.
