(* Given a certificate, w(t) - sum_k W k * L (k+1) t converges, and its limit may be the offset.

   Let r be the run's error from the path. By Path.v, |r|^2 has summable increments, and converges.
   The penalties are summable too, so each support row's x_n . r is small at most times. A cluster
   point q of r along those times is orthogonal to the support rows, so adding it to the offset
   gives another certificate. Then |r - q|^2 converges too, and only to 0 (Opial's argument). *)
From ImplicitBias Require Import Proofs.Restoring.
From ImplicitBias Require Export Proofs.Run Proofs.Path.

Section Tracking.
Context {d N : nat} {x : nat -> vec} {dl : R -> R} {eta : R} {w : nat -> vec}.
Hypothesis Hrun : good_run d N x dl eta w.
Variables (M : nat) (W : nat -> vec) (c : nat -> nat -> R).
Let err wt t := error M W wt t (w t).
Let V wt t := energy d M W wt t (w t).

Section FixedOffset.
Variable wt : vec.
Hypothesis Hcert : certificate d N x eta M W c wt.
Let term n t := row_term d x dl eta M W c wt n t (dot d (x n) (w t)).
Let cost n m t := row_cost d x M W wt n m t (dot d (x n) (w t)).

Lemma term_summable n : (n < N)%nat -> summable (term n).
Proof.
  intros Hn. apply majorised_summable; [| now apply Hrun].
  apply (row_term_majorised d N); auto; apply Hrun.
Qed.

Lemma energy_balance : summable (fun t => V wt (S t) - V wt t - 2 * sum N (fun n => term n t)).
Proof.
  pose proof (fun t => proj1 (rep_iff _ _ _ _ _) (step_rep (run_descent Hrun) t)) as Hstep.
  set (m t := mismatch d N x dl eta M W t (w t)).
  apply (summable_le _ (fun t => dot d (m t) (m t))).
  - apply (summable_sum d (fun i t => m t i * m t i)). intros i Hi.
    apply (square_summable_axpy (fun t => pull d N x dl eta (w t) i));
      [| apply path_step_square_summable].
    apply (summable_le _ _ (run_steps Hrun)). now_at t. unfold pull.
    rewrite <- Hstep by auto. now apply coord_le.
  - now_at t. unfold V, term, m.
    rewrite (energy_step d N x dl eta M W c wt Hcert t (w t)); [lra |].
    apply Hstep.
Qed.

Lemma energy_converges : exists E, tends_to (V wt) E.
Proof.
  apply summable_increments_converge; [intros; apply dot_nonneg |].
  pose proof (summable_scal 2 _ ltac:(lra) (summable_sum N _ term_summable)) as Hterms.
  apply (summable_le _ _ (summable_plus _ _ energy_balance Hterms)). now_at t. lra.
Qed.

Lemma cost_summable n m : (n < N)%nat -> support_row d x eta M W c wt n m ->
  summable (fun t => gam (S m) t * penalty (dot d (x n) (err wt t))).
Proof.
  intros Hn Hsupport. pose proof (support_weight_pos (run_eta Hrun) Hsupport) as Hc.
  set (h t := c m n / 4 * cost n m t).
  assert (Hterms : summable (fun t => 2 * sum N (fun j => term j t + delta n j * h t))).
  { apply summable_scal; [lra |]. apply summable_sum. intros j Hj. unfold delta, h.
    destruct Nat.eq_dec as [-> |].
    - pose proof (support_term d x dl eta M W c wt (run_eta Hrun) (run_tail Hrun) n m Hsupport)
        as H.
      apply (summable_le _ _ (majorised_summable _ _ H (run_margins Hrun n Hn))).
      now_at t. unfold term, cost. lra.
    - apply (summable_le _ _ (term_summable j Hj)). now_at t. lra. }
  assert (Hh : summable (fun t => 2 * h t)).
  { apply (summable_losses (V wt)).
    - intros t. apply dot_nonneg.
    - intros t. apply Rmult_le_pos, Rmult_le_pos, row_cost_nonneg; lra.
    - apply (summable_le _ _ (summable_plus _ _ energy_balance Hterms)). now_at t.
      rewrite sum_plus, (sum_delta N n (fun _ => h t)) by auto. lra. }
  apply (summable_le _ _ (summable_scal (2 / c m n) _ ltac:(apply le_div; lra) Hh)).
  now_at t. right. unfold h, cost, row_cost, err. rewrite error_margin. field. lra.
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
  support_row d x eta M W c wt n m -> lim mostly (fun t => dot d (x n) (err wt t)) 0.
Proof.
  intros Hcert Hn Hsupport e He. assert (Hpenalty : 0 < penalty e) by (apply Rmin_pos; nra).
  exists (fun t => / penalty e * (gam (S m) t * penalty (dot d (x n) (err wt t)))). split.
  { apply summable_scal; [left; now apply Rinv_0_lt_compat | now apply cost_summable]. }
  use (gam_mono (S m) M (proj1 Hsupport)). now_at t. intros Hgam.
  set (z := dot d (x n) (err wt t)). rewrite Rmult_comm.
  pose proof (penalty_nonneg z) as Hz. pose proof (gam_pos M t) as Hpos. split.
  { apply le_div; auto. rewrite Rmult_0_l. apply Rmult_le_pos; lra. }
  destruct (Rle_dec (z * z) (e * e)) as [Hsmall | Hlarge].
  - left. clear - Hsmall He. split; nra.
  - right. apply le_div; auto. apply Rmult_le_compat; try lra. apply Rle_min_compat_r. lra.
Qed.

Theorem tracking wt : certificate d N x eta M W c wt ->
  exists p, certificate d N x eta M W c p /\ converges d (fun t => vsub (w t) (logs M W t)) p.
Proof.
  intros Hcert. destruct (energy_converges wt Hcert) as [E HE].
  destruct (cluster mostly (fun _ => True) (fun i t => err wt t i) d)
    as (q & G & HG & Hfiner & Hq).
  { intros i Hi _. exists (E + 2). apply eventually_mostly. use (HE 1 ltac:(lra)). now_at t.
    pose proof (coord_le d (err wt t) i Hi). unfold V, energy. fold (err wt t). split; nra. }
  set (p := axpy wt 1 q). assert (Hcert' : certificate d N x eta M W c p).
  { split; [apply Hcert |]. intros n Hn.
    destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; exists m; [left | now right].
    assert (Hzero : dot d (x n) q = 0).
    { apply (lim_unique G (fun t => dot d (x n) (err wt t))); [apply (lim_dot G); auto |].
      intros e He. now apply Hfiner, (support_error_vanishes wt n m). }
    unfold support_row, p. dots. now rewrite Hzero, Rmult_0_r, Rplus_0_r. }
  exists p. split; auto. destruct (energy_converges p Hcert') as [E' HE'].
  assert (Hlimit : E' = 0).
  { apply (lim_unique G (V p)); [intros e He; now apply Hfiner, eventually_mostly, HE' |].
    rewrite <- (sum_0 d (fun _ => 0 * 0)) by (intros; ring).
    apply (lim_sum G d (fun i t => err p t i * err p t i)). intros i Hi.
    enough (lim G (fun t => err p t i) 0) by now apply (lim_mult G).
    apply (lim_ext G _ _ _ _ (lim_minus G _ _ _ _ (Hq i Hi I) (lim_const G (q i)))); [| ring].
    intros t. unfold err, error, p, vsub, axpy. ring. }
  subst E'. unfold converges. rewrite <- sqrt_0. apply (lim_sqrt eventually); [exact HE' | lra].
Qed.
End Tracking.
