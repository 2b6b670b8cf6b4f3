(* Off the span of the supports, the limit of the residual depends on the start.

   Adding a vector orthogonal to the supports to a certificate's offset gives another certificate.
   Within distance 1 of its path, one step raises the energy by at most a summable h(t), whatever
   the run. So a run that starts on that path, at a late time, stays close to it for ever. *)
From ImplicitBias Require Import Proofs.Restoring.
From ImplicitBias Require Export Proofs.Losses Proofs.Main.

Section Stability.
Variables (d N : nat) (x : nat -> vec) (dl : R -> R) (eta : R).
Variables (M : nat) (W : nat -> vec) (c : nat -> nat -> R) (wt : vec).
Hypotheses (Heta : 0 < eta) (Hslope : forall u, dl u < 0) (Htight : tight_tail dl 1 1).
Hypothesis Hcert : certificate d N x eta M W c wt.
Let V := energy d M W wt.

(* f t v has one summable bound for all v near the path. *)
Definition tame (f : nat -> vec -> R) : Prop :=
  exists h, summable h /\ eventually (fun t => forall v, V t v <= 1 -> f t v <= h t).

Lemma tame_le f g a b k : 0 <= a -> 0 <= b -> tame f -> tame g ->
  (forall t v, k t v <= a * f t v + b * g t v) -> tame k.
Proof.
  intros Ha Hb (hf & Hhf & Hf) (hg & Hhg & Hg) Hk. exists (fun t => a * hf t + b * hg t).
  split; [apply summable_plus; now apply summable_scal |].
  use Hf. use Hg. now_at t. intros Hgt Hft v Hv. eapply Rle_trans; [apply Hk |].
  apply Rplus_le_compat; apply Rmult_le_compat_l; auto.
Qed.

Lemma tame_summable h f : summable h -> (forall t v, f t v <= h t) -> tame f.
Proof. intros Hh Hf. exists h. split; auto. now_at t. auto. Qed.

Lemma tame_sum n (f : nat -> nat -> vec -> R) :
  (forall i, (i < n)%nat -> tame (f i)) -> tame (fun t v => sum n (fun i => f i t v)).
Proof.
  induction n; simpl; intros Hf.
  - apply (tame_summable _ _ summable_0). intros. lra.
  - apply (tame_le _ (f n) 1 1 _ Rle_0_1 Rle_0_1 (IHn ltac:(auto))); auto. intros. lra.
Qed.

Lemma tame_square_axpy f a g : tame (fun t v => f t v ^ 2) -> tame (fun t v => g t v ^ 2) ->
  tame (fun t v => (f t v + g t v * a) ^ 2).
Proof.
  intros Hf Hg. apply (tame_le _ _ 2 (2 * a * a) _ ltac:(lra) ltac:(nra) Hf Hg).
  intros t v. pose proof (pow2_ge_0 (f t v - g t v * a)). lra.
Qed.

Lemma near_margin n : (n < N)%nat ->
  exists C, eventually (fun t => forall v, V t v <= 1 -> L 1 t - C <= dot d (x n) v).
Proof.
  intros Hn. exists (dot d (x n) (x n) + 1 - dot d (x n) wt).
  use (path_floor d N x eta M W c wt Hcert n Hn). now_at t. intros Hfloor v Hv.
  pose proof (error_margin d x M W wt n t v) as E. cbv zeta in E. unfold V, energy in Hv.
  set (r := error M W wt t v) in *. pose proof (dot_nonneg d (axpy r 1 (x n))) as Hsquare.
  rewrite dot_axpy_l, !dot_axpy_r, (dot_sym d r (x n)) in Hsquare.
  pose proof (dot_nonneg d (x n)). lra.
Qed.

Lemma term_tame n : (n < N)%nat ->
  tame (fun t v => row_term d x dl eta M W c wt n t (dot d (x n) v)).
Proof.
  intros Hn. destruct (near_margin n Hn) as [C Hmargin].
  destruct (row_term_majorised d N x dl eta M W c wt Heta Hslope Htight Hcert n Hn)
    as (u0 & h & Hh & Hbound).
  exists h. split; auto. use Hbound. use Hmargin. use (L_diverges 1 (u0 + C)). now_at t.
  intros Hlarge Hfloor Ht v Hv. apply Ht. specialize (Hfloor v Hv). lra.
Qed.

(* Near the path every row pulls with O(1 / t). *)
Lemma pull_tame n : (n < N)%nat -> tame (fun _ v => (eta * - dl (dot d (x n) v)) ^ 2).
Proof.
  intros Hn. destruct (near_margin n Hn) as [C Hmargin].
  destruct (tail_from_exists _ Htight) as (mu & u0 & Htail).
  eexists. split; [apply (summable_scal _ _ (pow2_ge_0 (eta * (2 * exp C))) (bertrand 0)) |].
  use Hmargin. use (L_diverges 1 (u0 + C)). use (L_diverges 0 1). now_at t.
  intros Ht Hlarge Hfloor v Hv. specialize (Hfloor v Hv). set (y := dot d (x n) v) in *.
  pose proof (tail_upper dl mu u0 y Htail ltac:(lra)) as Hupper. pose proof (Hslope y).
  pose proof (exp_le (- y) (C + - L 1 t) ltac:(lra)) as Hexp.
  change (L 1 t) with (ln (L 0 t)) in Hexp.
  rewrite exp_plus, (exp_Ropp (ln _)), exp_ln in Hexp by lra.
  apply Rle_trans with ((eta * (2 * exp C * / L 0 t)) ^ 2); [| rewrite gam_0; lra].
  apply pow_incr. split; [apply Rmult_le_pos | apply Rmult_le_compat_l]; lra.
Qed.

Lemma mismatch_tame i : tame (fun t v => mismatch d N x dl eta M W t v i ^ 2).
Proof.
  assert (Hpull : forall K, (K <= N)%nat -> tame (fun _ v => pull d K x dl eta v i ^ 2)).
  { induction K; intros HK.
    - apply (tame_summable _ _ summable_0). intros. unfold pull, comb. simpl. lra.
    - apply (tame_square_axpy (fun _ v => pull d K x dl eta v i));
        auto using pull_tame with arith. }
  assert (Hpath : tame (fun t _ => comb M (fun k => D (S k) t) W i ^ 2)).
  { apply (tame_summable _ _ (path_step_square_summable M W i)). intros. lra. }
  apply (tame_le _ _ 2 2 _ ltac:(lra) ltac:(lra) (Hpull N (le_n N)) Hpath). intros t v.
  unfold mismatch, axpy.
  pose proof (pow2_ge_0 (pull d N x dl eta v i + comb M (fun k => D (S k) t) W i)). lra.
Qed.

Theorem late_start_stays_close e : 0 < e <= 1 -> eventually (fun T => forall w,
  gradient_descent d N x dl eta w -> V T (w O) = 0 -> forall k, V (k + T)%nat (w k) <= e).
Proof.
  intros He.
  destruct (tame_le _ _ 2 1 _ ltac:(lra) Rle_0_1 (tame_sum N _ term_tame)
              (tame_sum d _ (fun i _ => mismatch_tame i)) (fun _ _ => Rle_refl _))
    as (h & [P HP] & Hbound).
  destruct (decreasing_converges P) as [m Hm]; [use HP; now_at t; tauto |].
  specialize (Hm (e / 2) ltac:(lra)).
  destruct HP as [T1 HP], Hbound as [T2 Hbound], Hm as [T3 Hm].
  exists (T1 + T2 + T3)%nat. intros T HT w Hgd Hstart.
  assert (Hbudget : forall k, P T - P (k + T)%nat <= e).
  { intros k. pose proof (Hm T ltac:(lia)). pose proof (Hm (k + T)%nat ltac:(lia)). lra. }
  intros k. eapply Rle_trans; [| apply (Hbudget k)].
  induction k as [| k IH]; cbn [Nat.add]; [lra |].
  specialize (HP (k + T)%nat ltac:(lia)). specialize (Hbudget k).
  specialize (Hbound (k + T)%nat ltac:(lia) (w k) ltac:(lra)).
  unfold V in *. rewrite (energy_step d N x dl eta M W c wt Hcert _ (w k))
    by apply rep_iff, (step_rep Hgd).
  set (u := mismatch d N x dl eta M W (k + T) (w k)) in *.
  replace (dot d u u) with (sum d (fun i => u i ^ 2)) by (apply sum_ext; intros; ring). lra.
Qed.
End Stability.

(* The iterated logarithms do not notice a delay. *)
Lemma L_delay j T : tends_to (fun k => L (S j) (k + T) - L (S j) k) 0.
Proof.
  assert (HD : tends_to (D (S j)) 0).
  { apply (lim_squeeze eventually _ _ _ _ (lim_const eventually 0)
      (diverges_inv _ (L_diverges 0))).
    use (D_gam (S j)). use (gam_mono 1 (S j) ltac:(lia)). use (L_diverges 0 1). now_at t.
    intros Ht. rewrite gam_1; lra. }
  induction T as [| T IH].
  - apply (lim_ext eventually _ _ _ _ (lim_const eventually 0)); auto.
    intros k. rewrite Nat.add_0_r. ring.
  - assert (Hlast : tends_to (fun k => D (S j) (k + T)) 0).
    { intros e He. destruct (HD e He) as [K HK]. exists K. intros k Hk. apply HK. lia. }
    apply (lim_ext eventually _ _ _ _ (lim_plus eventually _ _ _ _ IH Hlast)); [| ring].
    intros k. rewrite Nat.add_succ_r. unfold D. ring.
Qed.

(* The step bound of a start serves for every start with a smaller loss. *)
Lemma standing_restart {l dl d N x eta w} w0 : standing l dl d N x eta w ->
  loss d N x l w0 <= loss d N x l (w O) -> standing l dl d N x eta (iterates d N x dl eta w0).
Proof.
  intros [[eta_max [HN Hsep Hloss Hbound Heta _]] Htail] Hless.
  destruct Hbound as [(beta & s2 & Hlip & Hs2 & ->) | (R2 & Hexp & Hrows & ->)].
  { now apply (smooth_standing l dl beta d N x s2). }
  split; auto. exists (2 / (R2 * loss d N x l w0)). split; auto using iterates_descend.
  { right. eauto. }
  pose proof (loss_pos l dl d N x w0 Hloss HN) as Hpos.
  assert (Hbig : 0 < R2 * loss d N x l (w O)).
  { rewrite <- (Rinv_inv (_ * _)). apply Rinv_0_lt_compat. lra. }
  assert (HR2 : 0 < R2) by (clear - Hbig Hpos Hless; nra).
  pose proof (Rinv_le_contravar _ _ (Rmult_lt_0_compat _ _ HR2 Hpos)
                (Rmult_le_compat_l R2 _ _ (Rlt_le _ _ HR2) Hless)). lra.
Qed.

Lemma limits_are_dense {l dl d N x eta w M W c q} e : standing l dl d N x eta w ->
  certificate d N x eta M W c q -> 0 < e -> exists w' p, standing l dl d N x eta w' /\
    converges d (fun t => vsub (w' t) (logs M W t)) p /\ norm d (vsub p q) <= e.
Proof.
  intros Hstanding Hcert He. pose proof (standing_good_run Hstanding) as Hrun.
  assert (Hloss : decreasing_loss l dl) by (destruct Hstanding as [[? H] _]; apply H).
  pose proof (late_start_stays_close d N x dl eta M W c q (run_eta Hrun) (run_slope Hrun)
    (run_tail Hrun) Hcert (Rmin (e * e) 1) ltac:(split; [apply Rmin_pos; nra | apply Rmin_r]))
    as Hclose.
  set (start T := axpy (logs M W T) 1 q).
  assert (Hsmall : tends_to (fun T => loss d N x l (start T)) 0).
  { apply (loss_vanishes_along l dl); auto. intros n Hn K.
    use (path_floor d N x eta M W c q Hcert n Hn). use (L_diverges 1 (K - dot d (x n) q)).
    now_at t. unfold start. dots. lra. }
  specialize (Hsmall _ (loss_pos l dl d N x (w O) Hloss (standing_rows Hstanding))).
  destruct Hclose as [T1 Hclose], Hsmall as [T2 Hsmall]. set (T := (T1 + T2)%nat).
  specialize (Hsmall T ltac:(lia)). set (w' := iterates d N x dl eta (start T)).
  assert (Hstanding' : standing l dl d N x eta w') by (apply (standing_restart _ Hstanding); lra).
  destruct (tracking (standing_good_run Hstanding') M W c q Hcert) as (p & _ & Hp).
  exists w', p. do 2 (split; auto). apply norm_le; [lra |].
  assert (Herror : converges d (fun k => error M W q (k + T) (w' k)) (vsub p q)).
  { apply converges_iff. intros z. pose proof (converges_dot d _ _ z Hp) as Hz.
    pose proof (lim_sum eventually M _ _
                  (fun j _ => lim_scal eventually (dot d z (W j)) _ _ (L_delay j T))) as Hdelay.
    by_limits (fun k => dot d z (vsub (w' k) (logs M W k)) - dot d z q -
                        sum M (fun j => dot d z (W j) * (L (S j) (k + T) - L (S j) k))).
    - now_at k. unfold error, logs. dots. rewrite !dot_comb_r.
      rewrite (sum_lin M (-1) (fun j => L (S j) (k + T) * dot d z (W j))
                 (fun j => L (S j) k * dot d z (W j)) (fun j => dot d z (W j) * _)); intros; ring.
    - dots. rewrite sum_0; intros; ring. }
  apply (lim_le eventually _ _ _ _ (converges_square d _ _ Herror) (lim_const eventually (e * e))).
  now_at k. eapply Rle_trans; [| apply (Rmin_l _ 1)].
  apply (Hclose T ltac:(lia) w' (iterates_descend _ _ _ _ _ _)).
  apply sum_0. intros i _. unfold w', iterates, start, error, vsub, axpy. ring.
Qed.

Theorem residual_converges_start : forall l dl d N x eta w r w_tilde q e,
  standing l dl d N x eta w -> margin_recursion d N x r -> offset d N x eta r w_tilde ->
  orthogonal d N x (supports_before r (depth r)) (vsub q w_tilde) -> 0 < e ->
  exists w' p, standing l dl d N x eta w' /\ converges d (full_residual w' r) p /\
               norm d (vsub p q) <= e.
Proof.
  intros * Hstanding Hrec Hoffset Hq He.
  destruct (offset_certificate Hrec (standing_eta Hstanding) w_tilde Hoffset)
    as (W & c & Hcert & Hsame).
  assert (Hcert' : certificate d N x eta (depth r) W c q).
  { split; [apply Hcert |]. intros n Hn.
    destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; exists m; [left | now right].
    assert (E : dot d (x n) (vsub q w_tilde) = 0).
    { apply Hq; auto. exists m. split; [| apply (same_support Hsame)]; auto; apply Hsupport. }
    rewrite dot_sub_r in E. unfold support_row. now rewrite (Rminus_diag_uniq _ _ E). }
  destruct (limits_are_dense e Hstanding Hcert' He) as (w' & p & Hstanding' & Hp & Hclose).
  exists w', p. split; auto. split; auto. apply (full_residual_converges Hsame Hp).
Qed.
