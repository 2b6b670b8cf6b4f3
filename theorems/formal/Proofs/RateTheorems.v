(* The rates under the standing hypotheses. The residual's scale is 1 at depth 1 and log log t at
   any greater depth, and the constants of Rates.v are put in the words of the margin recursion. *)
From ImplicitBias Require Export Proofs.Main.

Theorem rate_direction : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  let gap t := direction_gap d (w t) w_hat in
  bigO gap (fun t => L 2 t / L 1 t) /\
  (depth r = 1%nat -> bigO gap (fun t => 1 / L 1 t) /\
     exists rho, converges d (residual w w_hat) rho /\
       tends_to (fun t => L 1 t * gap t) (norm d (across d rho w_hat) / norm d w_hat)) /\
  (depth r <> 1%nat ->
     tends_to (fun t => L 1 t / L 2 t * gap t) (norm d (w_level r 1) / norm d w_hat)).
Proof.
  intros * Hstanding Hv Hrec gap. split; [| split].
  - destruct (standing_scale Hstanding Hv) as [q Hscale]. apply (direction_order Hscale).
  - intros Hone. destruct (depth_one_limit Hstanding Hv Hrec Hone) as [p Hp].
    pose proof (bounded_scale d w _ p (standing_norm Hstanding Hv) Hp) as Hscale.
    split; [apply (direction_order Hscale) |]. exists p. split; auto.
    apply (lim_ext eventually _ _ _ _ (direction_limit Hscale)); auto. intros t. unfold gap. lra.
  - intros Hdeep. destruct (deeper_scale Hstanding Hv Hrec Hdeep) as (Hscale & _ & Horth).
    rewrite <- (across_orthogonal d _ _ Horth). apply (direction_limit Hscale).
Qed.

Theorem rate_angle : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  let gap t := angle_gap d (w t) w_hat in
  bigO gap (fun t => (L 2 t / L 1 t) ^ 2) /\
  (forall u, 0 < norm d u -> angle_gap d u w_hat = direction_gap d u w_hat ^ 2 / 2) /\
  (depth r = 1%nat -> bigO gap (fun t => (1 / L 1 t) ^ 2) /\
     exists rho, converges d (residual w w_hat) rho /\ tends_to (fun t => L 1 t ^ 2 * gap t)
       ((norm d (across d rho w_hat) / norm d w_hat) ^ 2 / 2)) /\
  (depth r <> 1%nat -> tends_to (fun t => (L 1 t / L 2 t) ^ 2 * gap t)
       ((norm d (w_level r 1) / norm d w_hat) ^ 2 / 2)).
Proof.
  intros * Hstanding Hv Hrec gap. pose proof (standing_norm Hstanding Hv) as Hnorm.
  split; [| split; [| split]].
  - destruct (standing_scale Hstanding Hv) as [q Hscale]. apply (angle_order Hscale).
  - intros u Hu. now apply angle_gap_eq.
  - intros Hone. destruct (depth_one_limit Hstanding Hv Hrec Hone) as [p Hp].
    pose proof (bounded_scale d w _ p Hnorm Hp) as Hscale.
    split; [apply (angle_order Hscale) |]. exists p. split; auto.
    apply (lim_ext eventually _ _ _ _ (angle_limit Hscale)); auto. intros t. unfold gap. field.
  - intros Hdeep. destruct (deeper_scale Hstanding Hv Hrec Hdeep) as (Hscale & _ & Horth).
    rewrite <- (across_orthogonal d _ _ Horth). apply (angle_limit Hscale).
Qed.

Theorem rate_margin : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  (forall t, 0 <= margin_gap d N x (w t) w_hat) /\
  bigO (fun t => margin_gap d N x (w t) w_hat) (fun t => 1 / L 1 t).
Proof.
  intros * Hstanding Hv. pose proof (standing_norm Hstanding Hv) as Hnorm. split.
  - intros t. apply margin_gap_nonneg; auto. apply (standing_rows Hstanding).
  - destruct (standing_recursion Hstanding) as [r Hrec].
    destruct (standing_expansion Hstanding Hv Hrec) as (W & c & p & Hexp & _).
    destruct (least_excess Hexp Hnorm) as (top & _ & _ & _ & Hleast).
    apply (bigO_of_limit _ _ _ _ (margin_limit Hexp Hnorm _ Hleast)).
    use (L_diverges 1 1). now_at t. intros HL. split; [apply le_div | field]; lra.
Qed.

Theorem rate_margin_constant : forall l dl d N x eta w w_hat r w_tilde,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  offset d N x eta r w_tilde -> let a n := eta * exp (- dot d (x n) w_tilde) in
  exists top, support r 0 top /\ (forall n, support r 0 n -> a n <= a top) /\
    let C := sum N (fun n => indicator (support r 0 n) * (a n * ln (a top / a n))) in
    tends_to (fun t => L 1 t * margin_gap d N x (w t) w_hat) (C / norm d w_hat ^ 3) /\
    (C = 0 <-> forall n, support r 0 n -> a n = a top).
Proof.
  intros * Hstanding Hv Hrec Hoffset a.
  pose proof (standing_norm Hstanding Hv) as Hnorm. pose proof (standing_eta Hstanding) as Heta.
  destruct (standing_expansion Hstanding Hv Hrec) as (W & c & p & Hexp & Hsame).
  pose proof Hexp as [_ Hdepth _ Hcert _].
  pose proof (fun n => same_support Hsame O n Hdepth) as Hset.
  assert (Ea : forall n, support r 0 n -> a n = eta * exp (- dot d (x n) p)).
  { intros n Hn. rewrite (certificate_offset Hrec Heta w_tilde Hcert Hoffset); auto.
    now exists O. }
  destruct (least_excess Hexp Hnorm) as (top & Htop & Hrow & Hleast & Hlimit).
  assert (Hsupport : support r 0 top) by now apply Hset.
  assert (Hgreatest : forall n, support r 0 n -> a n <= a top).
  { intros n Hn. rewrite !Ea by auto. apply Rmult_le_compat_l; [lra |].
    apply exp_le, Ropp_le_contravar, Hleast; now apply Hset. }
  exists top. do 2 (split; auto). split.
  - apply (lim_ext eventually _ _ _ _ (margin_limit Hexp Hnorm _ Hlimit)); auto.
    f_equal. apply sum_ext. intros n Hn.
    destruct (first_weight_cases Hexp n Hn) as [Hfirst | [Hnot ->]].
    + rewrite indicator_true, !Ea by now apply Hset. destruct Hfirst as (_ & _ & _ & _ & ->).
      replace (_ / _) with (exp (dot d (x n) p - dot d (x top) p)); [rewrite ln_exp; ring |].
      unfold Rminus. rewrite exp_plus, (exp_Ropp (dot d (x n) p)).
      pose proof (exp_pos (dot d (x n) p)). field. lra.
    + rewrite indicator_false by (rewrite Hset; tauto). ring.
  - apply spread_zero_iff. intros n Hn. split; [now apply Hset |].
    split; [apply Rmult_lt_0_compat |]; auto using exp_pos.
Qed.

Theorem rate_loss : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => loss d N x l (w t)) (fun t => 1 / INR t) /\
  tends_to (fun t => INR t * loss d N x l (w t)) (norm d w_hat ^ 2 / eta) /\
  tends_to (fun t => ln (1 / loss d N x l (w t)) / L 1 t) 1.
Proof.
  intros * Hstanding Hv. destruct (standing_recursion Hstanding) as [r Hrec].
  destruct (standing_expansion Hstanding Hv Hrec) as (W & c & p & Hexp & _).
  assert (Hloss : decreasing_loss l dl) by (destruct Hstanding as [[? Hrun] _]; apply Hrun).
  pose proof (loss_limit Hexp l dl Hloss (standing_good_run Hstanding)) as Hlimit.
  split; [| split; auto].
  - apply (bigO_of_limit _ _ _ _ Hlimit). use (L_diverges 0 1). now_at t. simpl. intros Ht.
    split; [apply le_div | field]; lra.
  - eapply log_inverse_limit; [| apply Hlimit].
    apply div_pos; [apply pow_lt, (standing_norm Hstanding Hv) | apply (standing_eta Hstanding)].
Qed.

Theorem validation_loss_growth : forall dl d N x eta w w_hat K z,
  standing logistic dl d N x eta w -> max_margin d N x w_hat ->
  tends_to (fun t => / L 1 t * loss d K z logistic (w t))
           (sum K (fun j => Rmax 0 (- dot d (z j) w_hat))) /\
  ((exists j, (j < K)%nat /\ dot d (z j) w_hat < 0) ->
     bigO (L 1) (fun t => loss d K z logistic (w t))).
Proof.
  intros * Hstanding Hv. destruct (standing_recursion Hstanding) as [r Hrec].
  destruct (standing_expansion Hstanding Hv Hrec) as (W & c & p & Hexp & _).
  pose proof (validation_limit Hexp (standing_norm Hstanding Hv) K z) as Hlimit. split; auto.
  intros (j & Hj & Hwrong). set (C := sum K _) in Hlimit. assert (HC : 0 < C).
  { pose proof (term_le_sum K (fun j => Rmax 0 (- dot d (z j) w_hat)) j (fun _ _ => Rmax_l _ _)
      Hj).
    pose proof (Rmax_r 0 (- dot d (z j) w_hat)). unfold C. lra. }
  exists (2 / C). split; [apply le_div; lra |].
  use (Hlimit (C / 2) ltac:(lra)). use (L_diverges 1 1). now_at t. intros HL [Hlower _].
  rewrite Rabs_pos_eq by lra.
  apply (Rmult_le_compat_l (2 * L 1 t / C)) in Hlower; [| apply le_div; lra].
  replace (L 1 t) with (2 * L 1 t / C * (C - C / 2)) by (field; lra).
  eapply Rle_trans; [apply Hlower | right; field; lra].
Qed.
