(* Given a certificate, w(t) - sum_k W k * L (k+1) t converges, and its limit may replace the offset.

   Let q be that sum plus the offset, and r = w - q. A step of q is exactly a combination of the
   rows, so a step changes |r|^2 by one term for each row, plus a summable square. A slack row's term
   is summable because it pulls so little. A support row's term is summable by the restoring
   inequality, even after adding a penalty for x_n . r. So |r|^2 converges, and x_n . r is small at
   most times. A cluster point p of r along those times is orthogonal to the support rows, so adding
   it to the offset gives another certificate. Then |r - p|^2 converges too, and only to 0. *)
From ImplicitBias Require Export Library.Orders Proofs.Run Proofs.Certificate.
From ImplicitBias Require Import Proofs.Restoring.

Definition logs (M : nat) (W : nat -> vec) (t : nat) : vec := comb M (fun k => L (S k) t) W.

Lemma logs_split d z M W m t : (m < M)%nat -> (forall k, (k < m)%nat -> dot d z (W k) = 1) ->
  dot d z (logs M W t) = sum m (fun k => L (S k) t) + L (S m) t * dot d z (W m) +
                         sum (M - S m) (fun j => L (S (S m + j)) t * dot d z (W (S m + j)%nat)).
Proof.
  intros Hm Htied. unfold logs. rewrite dot_comb_r.
  replace M with (S m + (M - S m))%nat at 1 by lia. rewrite sum_split. cbn [sum].
  do 2 f_equal. apply sum_ext. intros k Hk. rewrite Htied by auto. ring.
Qed.

Lemma logs_support {d x eta M W c wt n m} : support_row d x eta M W c wt n m ->
  forall t, dot d (x n) (logs M W t) = sum (S m) (fun k => L (S k) t).
Proof.
  intros (Hm & Htied & Hdeeper & _) t. rewrite (logs_split d (x n) M W m), Htied; auto with arith.
  rewrite (sum_0 (M - _)); [cbn [sum]; ring |]. intros j _. rewrite Hdeeper by lia. ring.
Qed.

(* A slack row is ahead of the support rows of its level by a multiple of that level's clock. *)
Lemma logs_slack {d x M W c n m} : slack_row d x M W c n m -> exists k, 0 < k /\
  eventually (fun t => sum (S m) (fun k => L (S k) t) + k * L (S m) t <= dot d (x n) (logs M W t)).
Proof.
  intros (Hm & Htied & Hslack & _). exists ((dot d (x n) (W m) - 1) / 2). split; [lra |].
  use (deeper_negligible (S m) (M - S m) (fun j => dot d (x n) (W (S m + j)%nat))
         ((dot d (x n) (W m) - 1) / 2) ltac:(lra)).
  now_at t. rewrite (logs_split d (x n) M W m) by auto. cbn [sum]. lra.
Qed.

Lemma support_weight_pos {d x eta M W c wt n m} :
  0 < eta -> support_row d x eta M W c wt n m -> 0 < c m n.
Proof. intros Heta (_ & _ & _ & _ & ->). apply Rmult_lt_0_compat; auto using exp_pos. Qed.

Lemma exp_beats_inverse k K : 0 < k ->
  exists C, 0 < C /\ forall y z, 0 < y -> k * y + K <= z -> exp (- z) <= C * / y.
Proof.
  intros Hk. exists (exp (- K) / k). split; [apply div_pos; auto using exp_pos |].
  intros y z Hy Hz. do 2 (apply le_div; auto).
  replace (- K) with (- z + (z - K)) by ring. rewrite exp_plus, Rmult_assoc.
  apply Rmult_le_compat_l; [left; apply exp_pos |]. pose proof (exp_tangent (z - K)). lra.
Qed.

Section Tracking.
Context {d N : nat} {x : nat -> vec} {dl : R -> R} {eta : R} {w : nat -> vec}.
Hypothesis Hrun : good_run d N x dl eta w.
Variables (M : nat) (W : nat -> vec) (c : nat -> nat -> R).

Definition error (wt : vec) (t : nat) : vec := vsub (vsub (w t) (logs M W t)) wt.
Definition energy (wt : vec) (t : nat) : R := dot d (error wt t) (error wt t).

Section FixedOffset.
Variable wt : vec.
(* Row n has the margin u, and s on the path. The path needs the pull [need] from it. *)
Let u n t := dot d (x n) (w t).
Let s n t := dot d (x n) (logs M W t) + dot d (x n) wt.
Let need n t := sum M (fun k => D (S k) t * c k n).
Let term n t := (eta * - dl (u n t) - need n t) * (u n t - s n t).
Let cost n m t := gam (S m) t * penalty (dot d (x n) (error wt t)).

Lemma error_margin n t : dot d (x n) (error wt t) = u n t - s n t.
Proof. unfold error, u, s. dots. ring. Qed.

Lemma cost_nonneg n m t : 0 <= cost n m t.
Proof. apply Rmult_le_pos; [left; apply gam_pos | apply penalty_nonneg]. Qed.

(* On the path, a support row pulls with c m n * gam (m+1), which is [need] up to O(1 / L). *)
Lemma support_balance n m mu : 0 < mu -> support_row d x eta M W c wt n m ->
  exists C, eventually (fun t => let e := C * / L (S m) t in
    exp (- (mu * s n t)) <= e /\ e <= 1 / 4 /\ 1 - e <= need n t / (c m n * gam (S m) t) <= 1 + e).
Proof.
  intros Hmu Hsupport. pose proof (support_weight_pos (run_eta Hrun) Hsupport) as Hc.
  pose proof (logs_support Hsupport) as Hlogs. destruct Hsupport as (Hm & _ & _ & Hzero & _).
  destruct (leading_increment m M (fun k => c k n) Hm Hzero) as (C1 & HC1 & Hneed).
  destruct (exp_beats_inverse mu (mu * dot d (x n) wt) Hmu) as (C2 & HC2 & Hexp).
  assert (HC1' : 0 <= C1 / c m n) by (apply le_div; lra).
  exists (C1 / c m n + C2).
  use Hneed. use (sum_L_nonneg m). use (L_diverges (S m) (4 * (C1 / c m n + C2))).
  now_at t. fold (need n t). intros Hlarge Hsum Hclose. assert (HL : 0 < L (S m) t) by lra.
  pose proof (Rmult_lt_0_compat _ _ Hc (gam_pos (S m) t)) as Hb. split; [| split].
  - eapply Rle_trans; [apply (Hexp _ _ HL) |].
    + rewrite <- Rmult_plus_distr_l. apply Rmult_le_compat_l; [lra |].
      unfold s. rewrite Hlogs. cbn [sum]. lra.
    + apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat | lra].
  - apply div_le; lra.
  - assert (Hrelative : Rabs (need n t - c m n * gam (S m) t) <=
                        (C1 / c m n + C2) * / L (S m) t * (c m n * gam (S m) t)).
    { apply (Rmult_le_reg_r _ _ _ HL).
      replace (_ * / _ * _ * _) with (C1 * gam (S m) t + C2 * (c m n * gam (S m) t))
        by (field; lra).
      pose proof (Rmult_lt_0_compat _ _ HC2 Hb). lra. }
    apply abs_iff in Hrelative. split; [apply le_div | apply div_le]; lra.
Qed.

Lemma support_term n m : (n < N)%nat -> support_row d x eta M W c wt n m ->
  summable (fun t => term n t + c m n / 4 * cost n m t).
Proof.
  intros Hn Hsupport. pose proof (support_weight_pos (run_eta Hrun) Hsupport) as Hc.
  destruct (tail_from_exists _ (run_tail Hrun)) as (mu & u0 & Htail).
  destruct (support_balance n m mu (proj1 Htail) Hsupport) as (C & Hbalance).
  apply (summable_le _ _ (summable_scal (4 * c m n * (C * C)) _ ltac:(nra) (bertrand (S m)))).
  use Hbalance. use (run_margins Hrun n Hn u0). now_at t. intros Hu (Hs & He & Hneed).
  pose proof (restoring dl mu u0 (u n t) _ _ _ Htail Hu Hs He Hneed) as Hrestoring.
  pose proof (Rmult_lt_0_compat _ _ Hc (gam_pos (S m) t)) as Hb.
  assert (Epull : c m n * gam (S m) t * exp (s n t) = eta).
  { unfold s, gam. rewrite (logs_support Hsupport). destruct Hsupport as (_ & _ & _ & _ & ->).
    rewrite !Rmult_assoc, <- !exp_plus. replace (- _ + _) with 0 by ring. rewrite exp_0. ring. }
  apply (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hb)) in Hrestoring.
  assert (Eterm : term n t = c m n * gam (S m) t *
    ((- dl (u n t) * exp (s n t) - need n t / (c m n * gam (S m) t)) * (u n t - s n t))).
  { unfold term. rewrite <- Epull. field. pose proof (gam_pos (S m) t). lra. }
  unfold cost. rewrite error_margin. lra.
Qed.

Lemma slack_weight_summable n m : slack_row d x M W c n m -> summable (fun t => exp (- s n t)).
Proof.
  intros Hslack. destruct (logs_slack Hslack) as (k & Hk & Hahead).
  destruct (exp_beats_inverse (k / 2) (dot d (x n) wt / 2) ltac:(lra)) as (C & HC & Hexp).
  apply (summable_le _ _ (summable_scal (C * C) _ ltac:(nra) (bertrand (S m)))).
  use Hahead. use (L_diverges (S m) 1). now_at t. intros Hone Hs.
  set (y := k / 2 * L (S m) t + dot d (x n) wt / 2).
  specialize (Hexp (L (S m) t) y ltac:(lra) (Rle_refl _)). pose proof (exp_pos (- y)) as Hy.
  apply Rle_trans with (gam (S m) t * (exp (- y) * exp (- y))).
  { unfold gam. rewrite <- !exp_plus. apply exp_le. unfold s, y. lra. }
  apply Rle_trans with (gam (S m) t * (C * / L (S m) t * (C * / L (S m) t))); [| lra].
  apply Rmult_le_compat_l; [left; apply gam_pos | apply Rmult_le_compat; lra].
Qed.

Lemma slack_term n m : (n < N)%nat -> slack_row d x M W c n m -> summable (term n).
Proof.
  intros Hn Hslack. pose proof (run_eta Hrun) as Heta.
  destruct (tail_from_exists _ (run_tail Hrun)) as (mu & u0 & Htail).
  apply (summable_le _ _ (summable_scal (2 * eta) _ ltac:(lra) (slack_weight_summable n m Hslack))).
  use (run_margins Hrun n Hn u0). now_at t. fold (u n t). intros Hu.
  assert (Hpull : - dl (u n t) * (u n t - s n t) <= 2 * exp (- s n t)).
  { replace (- s n t) with (- u n t + (u n t - s n t)) by ring. rewrite exp_plus, <- Rmult_assoc.
    pose proof (run_slope Hrun (u n t)). pose proof (exp_tangent (u n t - s n t)).
    apply Rle_trans with (- dl (u n t) * exp (u n t - s n t)); [apply Rmult_le_compat_l; lra |].
    apply Rmult_le_compat_r; [left; apply exp_pos | now apply (tail_upper dl mu u0)]. }
  destruct Hslack as (_ & _ & _ & Hzero).
  unfold term, need. rewrite sum_0 by (intros; rewrite Hzero; ring).
  apply (Rmult_le_compat_l eta) in Hpull; lra.
Qed.

Hypothesis Hcert : certificate d N x eta M W c wt.

Lemma term_summable n : (n < N)%nat -> summable (term n).
Proof.
  intros Hn. destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; [| now apply (slack_term n m)].
  apply (summable_le _ _ (support_term n m Hn Hsupport)). now_at t.
  pose proof (support_weight_pos (run_eta Hrun) Hsupport) as Hc.
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hc) (cost_nonneg n m t)). lra.
Qed.

Let error_step t := axpy (step w t) (-1) (comb M (fun k => D (S k) t) W).

Lemma error_steps_summable : summable (fun t => dot d (error_step t) (error_step t)).
Proof.
  apply (summable_sum d (fun i t => error_step t i * error_step t i)). intros i Hi.
  apply (square_summable_axpy (fun t => step w t i)).
  - apply (summable_le _ _ (run_steps Hrun)). now_at t. now apply coord_le.
  - apply (summable_le _ _ (square_summable_sum M _ (fun k => W k i) D_square_summable)).
    now_at t. right. f_equal; apply sum_ext; intros; ring.
Qed.

Lemma error_step_terms t : dot d (error_step t) (error wt t) = sum N (fun n => term n t).
Proof.
  unfold error_step. rewrite dot_axpy_l, (step_rep (run_descent Hrun)), dot_comb_l.
  erewrite (sum_ext M) by (intros k _; rewrite (proj1 Hcert k), <- sum_scal; reflexivity).
  rewrite sum_swap. symmetry. apply sum_lin. intros n _. rewrite error_margin.
  rewrite (sum_ext M _ (fun k => (u n t - s n t) * (D (S k) t * c k n))) by (intros; ring).
  rewrite sum_scal. unfold term, need, u. ring.
Qed.

Lemma energy_balance :
  summable (fun t => energy wt (S t) - energy wt t - 2 * sum N (fun n => term n t)).
Proof.
  apply (summable_le _ _ error_steps_summable). now_at t. rewrite <- error_step_terms.
  assert (Enext : forall i, error wt (S t) i = axpy (error wt t) 1 (error_step t) i).
  { intros i. unfold error, error_step, step, logs, axpy, vsub, comb.
    rewrite (sum_lin M 1 (fun k => L (S k) t * W k i) (fun k => D (S k) t * W k i)); [ring |].
    intros. unfold D. ring. }
  unfold energy, dot at 1. erewrite sum_ext by (intros; rewrite Enext; reflexivity).
  fold (dot d (axpy (error wt t) 1 (error_step t)) (axpy (error wt t) 1 (error_step t))).
  rewrite dot_axpy_l, !(dot_axpy_r d (error wt t)), (dot_sym d (error wt t) (error_step t)). lra.
Qed.

Lemma energy_converges : exists V, tends_to (energy wt) V.
Proof.
  apply summable_increments_converge; [intros; apply dot_nonneg |].
  pose proof (summable_scal 2 _ ltac:(lra) (summable_sum N _ term_summable)) as Hterms.
  apply (summable_le _ _ (summable_plus _ _ energy_balance Hterms)). now_at t. lra.
Qed.

Lemma cost_summable n m : (n < N)%nat -> support_row d x eta M W c wt n m -> summable (cost n m).
Proof.
  intros Hn Hsupport. pose proof (support_weight_pos (run_eta Hrun) Hsupport) as Hc.
  set (h t := c m n / 4 * cost n m t).
  assert (Hterms : summable (fun t => 2 * sum N (fun j => term j t + delta n j * h t))).
  { apply summable_scal; [lra |]. apply summable_sum. intros j Hj. unfold delta, h.
    destruct Nat.eq_dec as [-> |].
    - apply (summable_le _ _ (support_term n m Hn Hsupport)). now_at t. lra.
    - apply (summable_le _ _ (term_summable j Hj)). now_at t. lra. }
  assert (Hh : summable (fun t => 2 * h t)).
  { apply (summable_losses (energy wt)).
    - intros t. apply dot_nonneg.
    - intros t. pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hc) (cost_nonneg n m t)). unfold h. lra.
    - apply (summable_le _ _ (summable_plus _ _ energy_balance Hterms)). now_at t.
      rewrite sum_plus, (sum_delta N n (fun _ => h t)) by auto. lra. }
  apply (summable_le _ _ (summable_scal (2 / c m n) _ ltac:(apply le_div; lra) Hh)).
  now_at t. right. unfold h. field. lra.
Qed.
End FixedOffset.

(* P holds except at a set of times on which gam M is summable. *)
Definition mostly (P : nat -> Prop) : Prop :=
  exists h, summable h /\ eventually (fun t => 0 <= h t /\ (P t \/ gam M t <= h t)).

Lemma eventually_mostly P : eventually P -> mostly P.
Proof.
  intros H. exists (fun _ => 0). split; [apply summable_0 |]. use H. now_at t. split; auto. lra.
Qed.

Instance mostly_filter : proper_filter mostly.
Proof.
  split.
  - intros P H. apply eventually_mostly. now_at t. auto.
  - intros P Q (f & Hf & HP) (g & Hg & HQ). exists (fun t => f t + g t).
    split; [now apply summable_plus |]. use HP. use HQ. now_at t.
    intros [Hg0 [HQt | Hgt]] [Hf0 [HPt | Hft]]; (split; [lra |]); auto; right; lra.
  - intros P (h & Hh & HP). apply NNPP. intros Hnever.
    apply (gam_diverges M), (summable_le _ _ Hh). use HP. now_at t. intros [_ [HPt | Hle]]; auto.
    destruct Hnever. eauto.
Qed.

Lemma support_error_vanishes wt n m : certificate d N x eta M W c wt -> (n < N)%nat ->
  support_row d x eta M W c wt n m -> lim mostly (fun t => dot d (x n) (error wt t)) 0.
Proof.
  intros Hcert Hn Hsupport e He. assert (Hpenalty : 0 < penalty e) by (apply Rmin_pos; nra).
  exists (fun t => / penalty e * (gam (S m) t * penalty (dot d (x n) (error wt t)))). split.
  { apply summable_scal; [left; now apply Rinv_0_lt_compat | now apply cost_summable]. }
  use (gam_mono (S m) M (proj1 Hsupport)). now_at t. intros Hgam.
  set (z := dot d (x n) (error wt t)). rewrite Rmult_comm.
  pose proof (penalty_nonneg z) as Hz. pose proof (gam_pos M t) as Hpos. split.
  { apply le_div; auto. rewrite Rmult_0_l. apply Rmult_le_pos; lra. }
  destruct (Rle_dec (z * z) (e * e)) as [Hsmall | Hlarge].
  - left. clear - Hsmall He. split; nra.
  - right. apply le_div; auto. apply Rmult_le_compat; try lra. apply Rle_min_compat_r. lra.
Qed.

Theorem tracking wt : certificate d N x eta M W c wt ->
  exists p, certificate d N x eta M W c p /\ converges d (fun t => vsub (w t) (logs M W t)) p.
Proof.
  intros Hcert. destruct (energy_converges wt Hcert) as [V HV].
  destruct (cluster mostly (fun _ => True) (fun i t => error wt t i) d)
    as (q & G & HG & Hfiner & Hq).
  { intros i Hi _. exists (V + 2). apply eventually_mostly. use (HV 1 ltac:(lra)). now_at t.
    pose proof (coord_le d (error wt t) i Hi). unfold energy. split; nra. }
  set (p := axpy wt 1 q). assert (Hcert' : certificate d N x eta M W c p).
  { split; [apply Hcert |]. intros n Hn.
    destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; exists m; [left | now right].
    assert (Hzero : dot d (x n) q = 0).
    { apply (lim_unique G (fun t => dot d (x n) (error wt t))); [apply (lim_dot G); auto |].
      intros e He. now apply Hfiner, (support_error_vanishes wt n m). }
    unfold support_row, p. dots. now rewrite Hzero, Rmult_0_r, Rplus_0_r. }
  exists p. split; auto. destruct (energy_converges p Hcert') as [V' HV'].
  assert (Hlimit : V' = 0).
  { apply (lim_unique G (energy p)); [intros e He; now apply Hfiner, eventually_mostly, HV' |].
    rewrite <- (sum_0 d (fun _ => 0 * 0)) by (intros; ring).
    apply (lim_sum G d (fun i t => error p t i * error p t i)). intros i Hi.
    enough (lim G (fun t => error p t i) 0) by now apply (lim_mult G).
    apply (lim_ext G _ _ _ _ (lim_minus G _ _ _ _ (Hq i Hi I) (lim_const G (q i)))); [| ring].
    intros t. unfold error, p, vsub, axpy. ring. }
  subst V'. unfold converges. rewrite <- sqrt_0. apply (lim_sqrt eventually); [exact HV' | lra].
Qed.
End Tracking.
