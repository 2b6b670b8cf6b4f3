(* The length and the direction of w = v log t + rho, when rho / h tends to a vector q for some
   scale h = o(log t). No gradient descent appears here. To first order, only the part of q along v
   changes the length, and only its part across v changes the direction. *)
From ImplicitBias Require Export Library.Orders.

Lemma angle_gap_eq d u v : 0 < norm d u -> 0 < norm d v ->
  angle_gap d u v = direction_gap d u v ^ 2 / 2.
Proof.
  intros Hu Hv. unfold direction_gap, angle_gap, pow. rewrite Rmult_1_r, norm_sq. dots.
  rewrite (dot_sym d v u), <- !norm_sq. field. lra.
Qed.

Lemma across_orthogonal d q v : dot d v q = 0 -> norm d (across d q v) = norm d q.
Proof.
  intros H. apply norm_ext. intros i _. unfold across, vsub, vscale.
  rewrite (dot_sym d q v), H. lra.
Qed.

(* rho / h tends to q, where v is not 0 and h is positive and o(log t). *)
Record residual_scale d (w : nat -> vec) (v : vec) (h : nat -> R) (q : vec) : Prop := {
  scale_direction : 0 < norm d v;
  scale_positive : eventually (fun t => 0 < h t);
  scale_slow : tends_to (fun t => h t / L 1 t) 0;
  scale_limit : converges d (fun t => vscale (/ h t) (residual w v t)) q }.

Lemma bounded_scale d w v p :
  0 < norm d v -> converges d (residual w v) p -> residual_scale d w v (fun _ => 1) p.
Proof.
  intros Hv Hp. split; auto.
  - now_at t. lra.
  - apply (lim_ext eventually _ _ _ _ (diverges_inv _ (L_diverges 1))); intros; lra.
  - apply (converges_ext d _ _ _ _ Hp); [now_at t |]; intros i _; auto. unfold vscale. field.
Qed.

Lemma log_log_scale d w v q : 0 < norm d v ->
  converges d (fun t => vscale (/ L 2 t) (residual w v t)) q -> residual_scale d w v (L 2) q.
Proof.
  intros Hv Hq. split; auto using L_ratio. use (L_diverges 2 1). now_at t. lra.
Qed.

Section Direction.
Context {d : nat} {w : nat -> vec} {v q : vec} {h : nat -> R}.
Hypothesis Hscale : residual_scale d w v h q.
Let Hv := scale_direction _ _ _ _ _ Hscale.
Let Hh := scale_positive _ _ _ _ _ Hscale.
Let Hslow := scale_slow _ _ _ _ _ Hscale.
Let Hq := scale_limit _ _ _ _ _ Hscale.

Lemma leading_term : converges d (fun t => vscale (/ L 1 t) (w t)) v.
Proof.
  apply (converges_ext d _ _ _ _
    (converges_axpy d _ _ _ _ v (converges_scale d _ _ _ _ Hslow Hq) (lim_const eventually 1))).
  - use Hh. use (L_diverges 1 1). now_at t. intros HL Hht i _.
    unfold axpy, residual, vscale, vsub. field. lra.
  - intros i _. unfold axpy, vscale. ring.
Qed.

Lemma length_ratio : tends_to (fun t => norm d (w t) / L 1 t) (norm d v).
Proof.
  apply (lim_near eventually _ _ _ _ (converges_norm d _ _ leading_term)); auto.
  use (L_diverges 1 1). now_at t. intros HL.
  rewrite norm_scale, Rabs_pos_eq by (left; apply Rinv_0_lt_compat; lra). lra.
Qed.

Lemma length_positive : eventually (fun t => 0 < norm d (w t)).
Proof.
  use (length_ratio (norm d v / 2) ltac:(lra)). now_at t. intros Hclose.
  destruct (norm_nonneg d (w t)) as [| E]; auto. rewrite <- E in Hclose. lra.
Qed.

(* |w|^2 - (|v| log t)^2 = 2 (v . rho) log t + |rho|^2, measured on any scale k. *)
Lemma length_excess k A : eventually (fun t => 0 < k t) ->
  tends_to (fun t => dot d v (residual w v t) / k t) A ->
  tends_to (fun t => h t * h t / (L 1 t * k t)) 0 ->
  tends_to (fun t => (norm d (w t) - norm d v * L 1 t) / k t) (A / norm d v).
Proof.
  intros Hk Halong Hsquare. pose proof length_ratio as Hlength.
  pose proof (converges_square d _ _ Hq) as Hrho.
  by_limits (fun t => (2 * (dot d v (residual w v t) / k t) + h t * h t / (L 1 t * k t) *
    dot d (vscale (/ h t) (residual w v t)) (vscale (/ h t) (residual w v t))) /
    (norm d (w t) / L 1 t + norm d v)).
  - lra.
  - use Hk. use Hh. use (L_diverges 1 1). use length_positive. now_at t. intros Hw HL Hht Hkt.
    pose proof (Rmult_lt_0_compat (norm d v) (L 1 t) Hv ltac:(lra)).
    unfold residual. dots. rewrite (dot_sym d (w t) v), <- !norm_sq. field. lra.
  - field. lra.
Qed.

Theorem direction_limit :
  tends_to (fun t => L 1 t / h t * direction_gap d (w t) v) (norm d (across d q v) / norm d v).
Proof.
  assert (Hexcess : tends_to (fun t => (norm d (w t) - norm d v * L 1 t) / h t)
                             (dot d v q / norm d v)).
  { apply length_excess; auto.
    - apply (lim_ext eventually _ _ _ _ (converges_dot d _ _ v Hq)); auto. intros t. dots. lra.
    - apply (lim_near eventually _ _ _ _ Hslow); auto.
      use Hh. use (L_diverges 1 1). now_at t. intros. field. lra. }
  assert (Hgap : converges d
    (fun t => vscale (L 1 t / h t) (vsub (vscale (/ norm d (w t)) (w t)) (vscale (/ norm d v) v)))
    (vscale (/ norm d v) (across d q v))).
  { apply converges_iff. intros z. pose proof length_ratio as Hlength.
    pose proof (converges_dot d _ _ z Hq) as Hz.
    by_limits (fun t => (dot d z (vscale (/ h t) (residual w v t)) -
      (norm d (w t) - norm d v * L 1 t) / h t * (dot d z v / norm d v)) / (norm d (w t) / L 1 t)).
    - lra.
    - use Hh. use (L_diverges 1 1). use length_positive. now_at t. intros Hw HL Hht.
      unfold residual. dots. field. lra.
    - unfold across. dots. rewrite (dot_sym d q v), <- norm_sq. field. lra. }
  apply (lim_near eventually _ _ _ _ (converges_norm d _ _ Hgap)).
  - use Hh. use (L_diverges 1 1). now_at t. intros HL Hht.
    now rewrite norm_scale, Rabs_pos_eq by (left; apply div_pos; lra).
  - rewrite norm_scale, Rabs_pos_eq by (left; now apply Rinv_0_lt_compat). lra.
Qed.

Theorem angle_limit : tends_to (fun t => (L 1 t / h t) ^ 2 * angle_gap d (w t) v)
                               ((norm d (across d q v) / norm d v) ^ 2 / 2).
Proof.
  pose proof direction_limit as Hdirection.
  by_limits (fun t => L 1 t / h t * direction_gap d (w t) v *
                      (L 1 t / h t * direction_gap d (w t) v) * / 2).
  - use length_positive. now_at t. intros Hw. rewrite angle_gap_eq by auto. lra.
  - lra.
Qed.

Theorem direction_order : bigO (fun t => direction_gap d (w t) v) (fun t => h t / L 1 t).
Proof.
  apply (bigO_of_limit _ _ _ _ direction_limit). use Hh. use (L_diverges 1 1). now_at t.
  intros HL Hht. split; [left; apply div_pos | field]; lra.
Qed.

Theorem angle_order : bigO (fun t => angle_gap d (w t) v) (fun t => (h t / L 1 t) ^ 2).
Proof.
  apply (bigO_of_limit _ _ _ _ angle_limit). use Hh. use (L_diverges 1 1). now_at t.
  intros HL Hht. split; [apply pow2_ge_0 | field; lra].
Qed.

Theorem direction_converges : tends_to (fun t => direction_gap d (w t) v) 0.
Proof.
  pose proof direction_limit as Hdirection.
  by_limits (fun t => h t / L 1 t * (L 1 t / h t * direction_gap d (w t) v)).
  - use Hh. use (L_diverges 1 1). now_at t. intros HL Hht. field. lra.
  - ring.
Qed.

Theorem residual_ratio : tends_to (fun t => norm d (residual w v t) / h t) (norm d q).
Proof.
  apply (lim_near eventually _ _ _ _ (converges_norm d _ _ Hq)); auto. use Hh. now_at t.
  intros Hht.
  rewrite norm_scale, Rabs_pos_eq by (left; now apply Rinv_0_lt_compat). lra.
Qed.

Theorem residual_order : bigO (fun t => norm d (residual w v t)) h.
Proof.
  apply (bigO_of_limit _ _ _ _ residual_ratio). use Hh. now_at t. intros Hht.
  split; [| field]; lra.
Qed.
End Direction.
