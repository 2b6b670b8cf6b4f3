(* The main theorems. The margin recursion has a certificate, a run of gradient descent tracks any
   certificate, and each theorem is read off the expansion that results. *)
From ImplicitBias Require Export Geometry.Offset Proofs.Convex Proofs.Rates.
From ImplicitBias Require Geometry.Generic.

Theorem loss_to_zero : forall l dl d N x eta eta_max w, descent_run l dl d N x eta eta_max w ->
  tends_to (fun t => loss d N x l (w t)) 0 /\ diverges (fun t => norm d (w t)) /\
  forall n, (n < N)%nat -> diverges (fun t => dot d (x n) (w t)).
Proof.
  intros * Hrun. split; [| split].
  - apply (loss_tends_to_zero Hrun).
  - apply (norm_diverges Hrun).
  - apply (margins_diverge Hrun).
Qed.

Theorem loss_to_zero_convex : forall l dl d N x eta eta_max w,
  descent_run l dl d N x eta eta_max w -> convex l ->
  let bound u t := loss d N x l u + (norm d (vsub (w O) u) ^ 2 +
                   eta * loss d N x l (w O) / (1 - eta / eta_max)) / (2 * eta * INR t) in
  (forall u t, (0 < t)%nat -> loss d N x l (w t) <= bound u t) /\
  forall w_hat, max_margin d N x w_hat -> tends_to (fun t => bound (vscale (L 1 t) w_hat) t) 0.
Proof.
  intros * Hrun Hconvex. split.
  - intros u t. now apply (convex_bound Hrun).
  - apply (convex_bound_vanishes Hrun).
Qed.

Lemma full_residual_converges {d N x eta r W c wt w p} : describes d N x eta r (depth r) W c wt ->
  converges d (fun t => vsub (w t) (logs (depth r) W t)) p -> converges d (full_residual w r) p.
Proof.
  intros Hsame Hlimit. apply (converges_ext d _ _ _ _ Hlimit); [| easy].
  now_at t. intros i Hi. unfold full_residual, logs, vsub, comb. f_equal.
  apply sum_ext. intros m Hm. now rewrite (same_vector Hsame m Hm i Hi).
Qed.

Section Standing.
Context {l dl : R -> R} {d N : nat} {x : nat -> vec} {eta : R} {w : nat -> vec}.
Hypothesis Hstanding : standing l dl d N x eta w.

Lemma standing_rows : (0 < N)%nat.
Proof. destruct Hstanding as [[eta_max Hrun] _]. apply Hrun. Qed.

Lemma standing_eta : 0 < eta.
Proof. apply (standing_good_run Hstanding). Qed.

Lemma standing_recursion : exists r, margin_recursion d N x r.
Proof. apply recursion_exists, (standing_good_run Hstanding). Qed.

Lemma standing_norm {v} : max_margin d N x v -> 0 < norm d v.
Proof.
  intros [Hv _]. specialize (Hv O standing_rows). apply (norm_pos_of_dot d (x O)). lra.
Qed.

Lemma standing_expansion {v r} : max_margin d N x v -> margin_recursion d N x r ->
  exists W c p, expansion d N x eta w v (depth r) W c p /\ describes d N x eta r (depth r) W c p.
Proof.
  intros Hv Hrec.
  destruct (recursion_certificate d N x eta r standing_eta Hrec) as (W & c & wt & Hcert & _).
  destruct (tracking (standing_good_run Hstanding) _ W c wt Hcert) as (p & Hcert' & Hlimit).
  pose proof (certificate_describes standing_eta Hcert' Hrec) as Hsame.
  destruct (first_level Hrec standing_rows) as [Hfirst Hdepth].
  exists W, c, p. split; auto. split; auto using standing_eta.
  apply (veq_trans (max_margin_unique d N x _ _ Hv Hfirst)), (same_vector Hsame O Hdepth).
Qed.

Lemma standing_scale {v} : max_margin d N x v -> exists q, residual_scale d w v (L 2) q.
Proof.
  intros Hv. destruct standing_recursion as [r Hrec].
  destruct (standing_expansion Hv Hrec) as (W & c & p & Hexp & _).
  apply (expansion_scale Hexp (standing_norm Hv)).
Qed.

Lemma depth_one_limit {v r} : max_margin d N x v -> margin_recursion d N x r -> depth r = 1%nat ->
  exists p, converges d (residual w v) p.
Proof.
  intros Hv Hrec Hone. destruct (standing_expansion Hv Hrec) as (W & c & p & Hexp & _).
  exists p. now apply (residual_depth_one Hexp).
Qed.

Lemma deeper_scale {v r} : max_margin d N x v -> margin_recursion d N x r -> depth r <> 1%nat ->
  residual_scale d w v (L 2) (w_level r 1) /\
  0 < norm d (w_level r 1) /\ dot d v (w_level r 1) = 0.
Proof.
  intros Hv Hrec Hnot. destruct (standing_expansion Hv Hrec) as (W & c & p & Hexp & Hsame).
  assert (Hdeep : (1 < depth r)%nat) by (destruct Hexp; lia).
  pose proof (same_vector Hsame 1 Hdeep) as Esecond. split; [| split].
  - apply log_log_scale; [now apply standing_norm |].
    apply (converges_ext d _ _ _ _ (residual_deeper Hexp Hdeep)); [now now_at t |].
    now apply veq_sym.
  - now apply (w_level_nonzero Hrec).
  - rewrite (veq_dot_r Esecond). apply (deeper_orthogonal Hexp).
Qed.

Lemma full_residual_limit {r} : margin_recursion d N x r ->
  exists W c p, certificate d N x eta (depth r) W c p /\ converges d (full_residual w r) p.
Proof.
  intros Hrec. destruct (first_level Hrec standing_rows) as [Hv _].
  destruct (standing_expansion Hv Hrec) as (W & c & p & [_ _ _ Hcert Hlimit] & Hsame).
  exists W, c, p. split; auto. apply (full_residual_converges Hsame Hlimit).
Qed.

(* No step moves the part of w that is orthogonal to all the data. *)
Lemma frozen_part z t : orthogonal d N x (fun _ => True) z -> dot d z (w t) = dot d z (w O).
Proof.
  intros Hz. induction t as [| t <-]; auto.
  pose proof (step_rep (run_descent (standing_good_run Hstanding)) t z) as E.
  rewrite sum_0 in E by (intros n Hn; rewrite Hz by auto; ring).
  unfold step in E. rewrite dot_sym, dot_sub_r in E. lra.
Qed.
End Standing.

Theorem main_theorem : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  bigO (fun t => norm d (residual w w_hat t)) (L 2) /\
  tends_to (fun t => direction_gap d (w t) w_hat) 0.
Proof.
  intros * Hstanding Hv. destruct (standing_scale Hstanding Hv) as [q Hscale].
  split; [apply (residual_order Hscale) | apply (direction_converges Hscale)].
Qed.

Theorem bounded_residual_converse : forall l dl d N x eta w w_hat r,
  standing l dl d N x eta w -> max_margin d N x w_hat -> margin_recursion d N x r ->
  (depth r = 1%nat <-> exists alpha, positive_dual d N x w_hat alpha) /\
  (depth r <> 1%nat -> 0 < norm d (w_level r 1) /\
     tends_to (fun t => norm d (residual w w_hat t) / L 2 t) (norm d (w_level r 1))).
Proof.
  intros * Hstanding Hv Hrec. split.
  - apply (depth_one_iff Hrec _ (standing_rows Hstanding) Hv).
  - intros Hdeep. destruct (deeper_scale Hstanding Hv Hrec Hdeep) as (Hscale & Hpos & _).
    split; [apply Hpos | apply (residual_ratio Hscale)].
Qed.

Theorem bounded_residual : forall l dl d N x eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat ->
  (bounded d (residual w w_hat) <-> exists alpha, positive_dual d N x w_hat alpha).
Proof.
  intros * Hstanding Hv. destruct (standing_recursion Hstanding) as [r Hrec].
  destruct (bounded_residual_converse _ _ _ _ _ _ _ _ _ Hstanding Hv Hrec) as [<- Hgrowth]. split.
  - intros [B HB]. apply NNPP. intros Hdeep. destruct (Hgrowth Hdeep) as [Hpos Hratio].
    enough (norm d (w_level r 1) <= B * 0) by lra.
    apply (lim_le eventually _ _ _ _ Hratio
             (lim_scal eventually B _ _ (diverges_inv _ (L_diverges 2)))).
    use (L_diverges 2 1). now_at t. intros HL.
    apply Rmult_le_compat_r; auto. left. apply Rinv_0_lt_compat. lra.
  - intros Hone. destruct (depth_one_limit Hstanding Hv Hrec Hone) as [p Hp].
    apply (converges_bounded d _ p Hp).
Qed.

Theorem bounded_residual_generic : forall d N, generic d N (fun x => forall l dl eta w w_hat,
  standing l dl d N x eta w -> max_margin d N x w_hat -> bounded d (residual w w_hat)).
Proof.
  intros d N. destruct (Generic.generic_positive_dual d N) as (p & Hp & Hnonzero & Hdual).
  exists p. do 2 (split; auto). intros x Hx l dl eta w v Hstanding Hv.
  apply (bounded_residual _ _ _ _ _ _ _ _ Hstanding Hv). auto.
Qed.

Theorem refined_limit : forall l dl d N x eta w w_hat alpha,
  standing l dl d N x eta w -> max_margin d N x w_hat -> positive_dual d N x w_hat alpha ->
  (forall other, dual d N x w_hat other -> veq N other alpha) ->
  exists w_tilde, converges d (residual w w_hat) w_tilde /\
    (forall n, (n < N)%nat -> dot d (x n) w_hat = 1 ->
       eta * exp (- dot d (x n) w_tilde) = alpha n) /\
    forall z, orthogonal d N x (fun _ => True) z -> dot d z w_tilde = dot d z (w O).
Proof.
  intros * Hstanding Hv Hpositive Hunique. destruct (standing_recursion Hstanding) as [r Hrec].
  assert (Hone : depth r = 1%nat).
  { apply (depth_one_iff Hrec _ (standing_rows Hstanding) Hv). eauto. }
  destruct (standing_expansion Hstanding Hv Hrec) as (W & c & p & Hexp & _).
  pose proof (residual_depth_one Hexp Hone) as Hlimit. exists p. split; [auto | split].
  - intros n Hn Htied. pose proof (proj2 Hpositive n Hn Htied) as Hpos.
    rewrite <- (Hunique _ (first_weights_dual Hexp) n Hn) in *.
    destruct (first_weight_cases Hexp n Hn) as [Hsupport | [_ Hzero]]; [| lra].
    symmetry. apply Hsupport.
  - intros z Hz. apply (lim_unique eventually _ _ _ (converges_dot d _ _ z Hlimit)).
    apply (lim_ext eventually _ _ _ _ (lim_const eventually (dot d z (w O)))); auto.
    intros t. unfold residual. dots.
    rewrite (frozen_part Hstanding z t Hz), (first_level_dot Hexp), (off_supports Hexp); auto.
    ring.
Qed.

Theorem iterated_log_decomposition : forall l dl d N x eta w r,
  standing l dl d N x eta w -> margin_recursion d N x r -> bounded d (full_residual w r).
Proof.
  intros * Hstanding Hrec. destruct (full_residual_limit Hstanding Hrec) as (W & c & p & _ & Hp).
  apply (converges_bounded d _ p Hp).
Qed.

Theorem residual_converges : forall l dl d N x eta w r w_tilde,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  let supports := supports_before r (depth r) in
  exists p, converges d (full_residual w r) p /\
    in_span d N x supports w_tilde /\ orthogonal d N x supports (vsub p w_tilde).
Proof.
  intros * Hstanding Hrec Hoffset. pose proof (standing_eta Hstanding) as Heta.
  destruct (full_residual_limit Hstanding Hrec) as (W & c & p & Hcert & Hp).
  exists p. split; [auto | split].
  - eapply offset_in_span; eauto.
  - intros n _ Hn. rewrite dot_sub_r.
    now apply Rminus_diag_eq, (certificate_offset Hrec Heta w_tilde Hcert Hoffset).
Qed.
