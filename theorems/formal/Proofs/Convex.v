(* The explicit bound for a convex loss. The loss lies above its tangents, so a step changes
   |w - u|^2 by at most 2 eta (loss u - loss w) + |step|^2. The losses decrease, and the squared
   steps are paid for by their fall. Add up over the steps. *)
From ImplicitBias Require Export Proofs.Descent Library.Orders.

Lemma convex_tangent l dl : (forall u, derivable_pt_lim l u (dl u)) -> convex l ->
  forall u v, l u + dl u * (v - u) <= l v.
Proof.
  intros Hder Hconvex u v. apply Rnot_lt_le. intros Hbelow.
  assert (Hchord : derivable_pt_lim (fun s => l (u + s * (v - u))) 0 (dl u * (v - u))).
  { differentiate. rewrite Rmult_0_l, Rplus_0_r. ring. }
  destruct (Hchord (l u + dl u * (v - u) - l v) ltac:(lra)) as [[r Hr] Hclose]. simpl in Hclose.
  set (s := Rmin (r / 2) 1).
  assert (Hs : 0 < s < r /\ s <= 1) by (unfold s, Rmin; destruct Rle_dec; lra).
  specialize (Hclose s ltac:(lra) ltac:(apply Rabs_def1; lra)).
  rewrite Rplus_0_l, Rmult_0_l, Rplus_0_r in Hclose. apply Rabs_def2 in Hclose.
  specialize (Hconvex u v s ltac:(lra)).
  assert ((l (u + s * (v - u)) - l u) / s <= l v - l u) by (apply div_le; lra). lra.
Qed.

Section Convex.
Context {l dl : R -> R} {d N : nat} {x : nat -> vec} {eta eta_max : R} {w : nat -> vec}.
Hypothesis Hrun : descent_run l dl d N x eta eta_max w.
Let F v := loss d N x l v.
Let distance2 u t := dot d (vsub (w t) u) (vsub (w t) u).
Let bound u t :=
  F u + (norm d (vsub (w O) u) ^ 2 + eta * F (w O) / (1 - eta / eta_max)) / (2 * eta * INR t).

Lemma distance_step u t : convex l ->
  distance2 u (S t) <= distance2 u t + 2 * eta * (F u - F (w t)) + dot d (step w t) (step w t).
Proof.
  intros Hconvex. destruct Hrun as [_ _ Hloss _ [Heta _] Hgd].
  assert (Htangents : eta * F (w t) + dot d (step w t) (vsub (w t) u) <= eta * F u).
  { unfold F, loss. rewrite (step_rep Hgd), <- !sum_scal, <- sum_plus. apply sum_le. intros n _.
    pose proof (convex_tangent l dl (loss_derivative _ _ Hloss) Hconvex
                  (dot d (x n) (w t)) (dot d (x n) u)) as H.
    apply (Rmult_le_compat_l eta) in H; dots; lra. }
  revert Htangents. unfold distance2, step. dots.
  rewrite !(dot_sym d u (w _)), (dot_sym d (w t) (w (S t))). lra.
Qed.

Lemma convex_bound u t : convex l -> (0 < t)%nat -> F (w t) <= bound u t.
Proof.
  intros Hconvex Ht. assert (Heta : 0 < eta < eta_max) by apply Hrun.
  pose proof (gain_positive Hrun) as Hk. set (k := / eta - / eta_max) in *.
  assert (Htotal : forall s, distance2 u s + 2 * eta * INR s * (F (w s) - F u) + F (w s) / k
                             <= distance2 u 0 + F (w O) / k).
  { induction s as [| s IH]; [simpl; lra |].
    pose proof (distance_step u s Hconvex).
    assert (dot d (step w s) (step w s) <= (F (w s) - F (w (S s))) / k).
    { apply le_div; auto. rewrite Rmult_comm. apply (step_gain Hrun). }
    pose proof (Rmult_le_pos eta (INR (S s)) ltac:(lra) (pos_INR _)) as Hweight.
    pose proof (Rmult_le_compat_l _ _ _ Hweight (loss_decreases Hrun s)).
    rewrite S_INR in *. unfold F in *. lra. }
  specialize (Htotal t). apply lt_0_INR in Ht.
  assert (0 <= distance2 u t) by apply dot_nonneg.
  assert (0 <= F (w t) / k).
  { apply le_div; auto. rewrite Rmult_0_l. apply (loss_nonneg l dl), Hrun. }
  unfold bound. replace (norm d _ ^ 2) with (distance2 u 0)
    by (unfold distance2; rewrite <- norm_sq; ring).
  replace (eta * F (w O) / _) with (F (w O) / k) by (unfold k; field; lra).
  enough (F (w t) - F u <= (distance2 u 0 + F (w O) / k) / (2 * eta * INR t)) by lra.
  apply le_div; [clear - Heta Ht; nra | lra].
Qed.

Lemma convex_bound_vanishes v :
  max_margin d N x v -> tends_to (fun t => bound (vscale (L 1 t) v) t) 0.
Proof.
  intros [Hmargin _]. assert (Heta : 0 < eta) by apply Hrun.
  assert (Hloss : tends_to (fun t => F (vscale (L 1 t) v)) 0).
  { apply (loss_vanishes_along l dl); [apply Hrun |]. intros n Hn K. specialize (Hmargin n Hn).
    use (L_diverges 1 K). use (L_diverges 1 0). now_at t. dots. clear - Hmargin. nra. }
  pose proof (diverges_inv _ (L_diverges 0)) as Hconstant.
  pose proof (L_ratio 0 1 ltac:(lia)) as Hlinear. pose proof (L_square_ratio 0) as Hsquare.
  unfold bound. set (C := eta * F (w O) / _).
  by_limits (fun t => F (vscale (L 1 t) v) + / (2 * eta) *
    ((dot d (w O) (w O) + C) * / L 0 t - 2 * dot d (w O) v * (L 1 t / L 0 t) +
     dot d v v * (L 1 t * L 1 t / L 0 t))).
  - use (L_diverges 0 1). now_at t. change (INR t) with (L 0 t). intros Ht.
    unfold pow. rewrite Rmult_1_r, norm_sq. dots. rewrite (dot_sym d v (w O)). field. lra.
  - ring.
Qed.
End Convex.
