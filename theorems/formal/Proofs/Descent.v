(* The loss tends to zero, whatever its tail.

   Each step gains a multiple of its squared length, so these are summable and the steps tend to 0.
   Against a separator every row pulls the same way, so every slope tends to 0. The slope is
   bounded away from 0 on each left half-line, so every margin diverges. *)
From ImplicitBias Require Export Proofs.StepGain.

Lemma lipschitz_continuous dl beta u : lipschitz dl beta -> continuity_pt dl u.
Proof.
  intros Hlip e He. pose proof (lipschitz_nonneg _ _ Hlip) as Hbeta.
  exists (e / (beta + 1)). split; [apply div_pos; lra |].
  simpl. unfold R_dist. intros v [_ Hv]. pose proof (Hlip v u). pose proof (Rabs_pos (v - u)).
  assert (e / (beta + 1) * (beta + 1) = e) by (field; lra). nra.
Qed.

Lemma loss_pos l dl d N x v : decreasing_loss l dl -> (0 < N)%nat -> 0 < loss d N x l v.
Proof.
  intros Hloss HN. apply (Rlt_le_trans _ _ _ (loss_positive _ _ Hloss (dot d (x O) v))).
  apply (term_le_sum N (fun n => l (dot d (x n) v))); auto. intros. left. apply Hloss.
Qed.

Lemma loss_vanishes_at l dl (u : nat -> R) :
  decreasing_loss l dl -> diverges u -> tends_to (fun t => l (u t)) 0.
Proof.
  intros Hloss Hu e He. destruct (loss_vanishes _ _ Hloss e He) as [U HU].
  use (Hu U). now_at t. intros Hlarge. apply HU in Hlarge.
  pose proof (loss_positive _ _ Hloss (u t)). lra.
Qed.

Lemma loss_vanishes_along l dl d N x (v : nat -> vec) : decreasing_loss l dl ->
  (forall n, (n < N)%nat -> diverges (fun t => dot d (x n) (v t))) ->
  tends_to (fun t => loss d N x l (v t)) 0.
Proof.
  intros Hloss Hv. rewrite <- (sum_0 N (fun _ => 0)) by auto.
  apply (lim_sum eventually N (fun n t => l (dot d (x n) (v t)))). intros n Hn.
  apply (loss_vanishes_at l dl); auto.
Qed.

Section Descent.
Context {l dl : R -> R} {d N : nat} {x : nat -> vec} {eta eta_max : R} {w : nat -> vec}.
Hypothesis Hrun : descent_run l dl d N x eta eta_max w.
Let Hloss : decreasing_loss l dl := has_decreasing_loss _ _ _ _ _ _ _ _ Hrun.
Let Hgd : gradient_descent d N x dl eta w := is_descent _ _ _ _ _ _ _ _ Hrun.

Lemma gain_positive : 0 < / eta - / eta_max.
Proof.
  assert (Heta : 0 < eta < eta_max) by apply Hrun.
  enough (/ eta_max < / eta) by lra. apply Rinv_lt_contravar; nra.
Qed.

Lemma loss_decreases t : loss d N x l (w (S t)) <= loss d N x l (w t).
Proof.
  pose proof (step_gain Hrun t).
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ gain_positive) (dot_nonneg d (step w t))). lra.
Qed.

Lemma steps_summable : summable (fun t => dot d (step w t) (step w t)).
Proof.
  pose proof gain_positive as Hk. pose proof (step_gain Hrun) as Hgain.
  set (k := / eta - / eta_max) in *.
  apply (summable_le _ (fun t => / k * (loss d N x l (w t) - loss d N x l (w (S t))))).
  - apply summable_scal; [left; now apply Rinv_0_lt_compat |].
    exists (fun t => loss d N x l (w t)). now_at t.
    pose proof (loss_decreases t). pose proof (loss_nonneg l dl d N x Hloss (w (S t))). lra.
  - now_at t. rewrite Rmult_comm. apply le_div; auto. specialize (Hgain t). lra.
Qed.

Lemma slope_continuous u : continuity_pt dl u.
Proof.
  destruct (has_step_bound _ _ _ _ _ _ _ _ Hrun) as [(beta & _ & Hlip & _) | (_ & Hexp & _)].
  - now apply (lipschitz_continuous dl beta).
  - apply (continuity_pt_locally_ext (fun y => - exp (- y)) dl 1); [lra | | reg].
    intros y _. symmetry. now apply (exp_slope l).
Qed.

Lemma slope_floor K : exists c, 0 < c /\ forall u, u <= K -> dl u <= - c.
Proof.
  destruct (slope_persists _ _ Hloss) as (c & U & Hc & Hleft).
  destruct (continuity_ab_maj dl U (Rmax U K)) as (m & Hmax & _);
    auto using Rmax_l, slope_continuous.
  pose proof (slope_negative _ _ Hloss m).
  exists (Rmin c (- dl m)). split; [apply Rmin_pos; lra |]. intros u Hu.
  pose proof (Rmin_l c (- dl m)). pose proof (Rmin_r c (- dl m)). pose proof (Rmax_r U K).
  specialize (Hleft u). specialize (Hmax u). lra.
Qed.

Theorem margins_diverge n : (n < N)%nat -> diverges (fun t => dot d (x n) (w t)).
Proof.
  intros Hn K. destruct (is_separable _ _ _ _ _ _ _ _ Hrun) as [v Hv].
  destruct (slope_floor K) as (c & Hc & Hfloor). assert (Heta : 0 < eta) by apply Hrun.
  set (a := eta * c * dot d (x n) v).
  assert (Ha : 0 < a) by (repeat apply Rmult_lt_0_compat; auto).
  use (summable_small _ (a * a / 2)
    (summable_scal _ _ (dot_nonneg d v) steps_summable) ltac:(nra)).
  now_at t. intros Hshort. apply Rnot_lt_le. intros Hlow.
  pose proof (cauchy d (step w t) v) as Hcauchy.
  enough (Hpull : a <= dot d (step w t) v) by (clear - Hpull Hcauchy Hshort Ha; nra).
  rewrite (step_rep Hgd). eapply Rle_trans; [| apply term_le_sum with (k := n); auto]; cbv beta.
  - specialize (Hfloor _ (Rlt_le _ _ Hlow)).
    apply Rmult_le_compat_r; [left; auto | apply Rmult_le_compat_l; lra].
  - intros i Hi. pose proof (slope_negative _ _ Hloss (dot d (x i) (w t))).
    repeat apply Rmult_le_pos; try lra. left. auto.
Qed.

Theorem loss_tends_to_zero : tends_to (fun t => loss d N x l (w t)) 0.
Proof. apply (loss_vanishes_along l dl); auto using margins_diverge. Qed.

Theorem norm_diverges : diverges (fun t => norm d (w t)).
Proof.
  intros K. pose proof (norm_nonneg d (x O)).
  use (margins_diverge O (has_rows _ _ _ _ _ _ _ _ Hrun) (norm d (x O) * K + 1)). now_at t.
  pose proof (dot_le d (x O) (w t)) as Hle. apply abs_iff in Hle. nra.
Qed.
End Descent.

Theorem standing_good_run {l dl d N x eta w} :
  standing l dl d N x eta w -> good_run d N x dl eta w.
Proof.
  intros [[eta_max Hrun] Htail]. split; try assumption; try apply Hrun.
  - apply (steps_summable Hrun).
  - apply (margins_diverge Hrun).
Qed.
