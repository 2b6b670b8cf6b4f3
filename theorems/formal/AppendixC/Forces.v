(* The forces on r, to first order. Since z_n tends to 0 on the supports, a support vector of level
   m pulls with the force -(a_n + o(1)) g_m z_n. Everything else, that is the path's defect and
   lag, the slack rows and the tail's factors, is small beside every g_m. *)
From ImplicitBias Require Export AppendixC.Increment AppendixC.Small.

(* exp(-z) - 1 + z = z * bend z, also at z = 0. *)
Definition bend (z : R) : R := (exp (- z) - 1 + z) / z.

Lemma bend_times z : bend z * z = exp (- z) - 1 + z.
Proof.
  unfold bend. destruct (Req_dec z 0) as [-> | Hz]; [rewrite Ropp_0, exp_0; ring | now field].
Qed.

Lemma bend_vanishes z : tends_to z 0 -> tends_to (fun t => bend (z t)) 0.
Proof.
  intros Hz e He. use (Hz e He). use (Hz 1 Rlt_0_1). now_at t. intros Hone Hsmall.
  pose proof (bend_times (z t)) as E. pose proof (exp_tangent (- z t)).
  pose proof (exp_quadratic (- z t) ltac:(lra)).
  destruct (Rtotal_order (z t) 0) as [Hneg | [-> | Hpos]].
  - assert (z t <= bend (z t) <= 0) by nra. lra.
  - unfold bend. rewrite Ropp_0, exp_0. lra.
  - assert (0 <= bend (z t) <= z t) by nra. lra.
Qed.

Section Forces.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Context {dl : R -> R} {w : nat -> vec} (Hrun : good_run d N x dl eta w).
Context {limit : vec} (Hlimit : converges d (r_ p w) limit) (Hperp : perp p (depth p) limit).
Local Notation M := (depth p).
Local Notation factor n t := (gamma dl (dot d (x n) (w t))).
Local Notation z n t := (z_ p w n t).

Lemma z_vanishes m n : (m < M)%nat -> support p m n -> tends_to (fun t => z n t) 0.
Proof.
  intros Hm Hn. rewrite <- (Hperp n); [now apply converges_dot | | now exists m].
  now apply (support_lt (is_recursion p) m).
Qed.

Lemma exp_z_converges n : tends_to (fun t => exp (- z n t)) (exp (- dot d (x n) limit)).
Proof. now apply (lim_exp eventually), (lim_opp eventually), converges_dot. Qed.

Lemma drift_faint q v : small (rate q) (fun t =>
  dot d (vsub (vadd (defect p (INR t)) (dq_ p (INR t))) (q_step p (INR t))) v).
Proof.
  apply (small_le _ _ (fun t => defect_bound p (INR t) + lag_constant p / INR t ^ 2) (norm d v)).
  - apply small_plus; [| apply inverse_square_faint].
    apply (small_sum _ (M - 1) (fun j t => defect_constant p (S j) * _) (rate_nonneg q)).
    intros j _. apply small_scal, scale_faint.
  - use (defect_eventually_bounded p). use (eventually_late p). now_at t.
    intros Hdrift%drift_bound Hdefect. rewrite dot_sym. eapply Rle_trans; [apply dot_le |].
    apply Rmult_le_compat_l; [apply norm_nonneg |]. eapply Rle_trans; [| apply Rle_abs]. lra.
Qed.

Lemma slack_faint q m n : (m < M)%nat -> slack p m n ->
  small (rate q) (fun t => W_ p n (INR t) * factor n t * exp (- z n t)).
Proof.
  intros Hm Hn. pose proof (slack_margin (is_recursion p) m n Hm Hn) as Htheta.
  assert (Hweight : small (rate q) (fun t => exp (- dot d (x n) (q_ p (INR t))))).
  { destruct (slack_bound_order p m n _ Hm Htheta) as [C HC].
    apply (small_le _ _ _ 1 (small_scal _ C _
             (power_faint q m ((dot d (x n) (w_level p m) - 1) / 2) ltac:(lra)))).
    use HC. use (eventually_late p). now_at t. intros Hlate [_ Hle].
    rewrite Rmult_1_l, Rabs_pos_eq by (left; apply exp_pos).
    eapply Rle_trans; [| apply Rle_abs]. eapply Rle_trans; [| exact Hle].
    apply slack_weight; auto. lra. }
  pose proof (gamma_limit Hrun n (slack_lt (is_recursion p) m n Hm Hn)) as Hgamma.
  apply (small_ext _ _ _ (small_times _ _ _ _ Hgamma
           (small_times _ _ _ _ (exp_z_converges n) (small_scal _ eta _ Hweight)))).
  now_at t. unfold W_. ring.
Qed.

Lemma tail_faint q m n : (m < M)%nat -> support p m n ->
  small (rate q) (fun t => rate (S m) t * (factor n t - 1)).
Proof.
  intros Hm Hn. destruct (tail_has_exponents dl (run_tail Hrun)) as (mp & mm & Htail).
  destruct (gamma_close p Hrun m n mp mm Hm Hn Htail) as (K & K' & HK & HK' & Hclose).
  destruct Htail as (Hplus & Hminus & _).
  apply (small_le _ _ _ 1 (small_plus _ _ _ (small_scal _ K _ (power_faint q 0 mp Hplus))
                                            (small_scal _ K' _ (power_faint q 0 mm Hminus)))).
  use Hclose. use (z_vanishes m n Hm Hn 1 Rlt_0_1). use (rate_positive (S m)).
  use (rate_decreases 1 (S m) ltac:(lia)). now_at t. cbn [Log]. intros Hle Hpos Hz Hgamma.
  rewrite Rmult_1_l, Rabs_mult, (Rabs_pos_eq (rate _ t)) by lra.
  eapply Rle_trans; [| apply Rle_abs].
  assert (0 < K * Rpower (INR t) (- mp)) by (apply Rmult_lt_0_compat; [auto | apply exp_pos]).
  assert (0 < K' * Rpower (INR t) (- mm)) by (apply Rmult_lt_0_compat; [auto | apply exp_pos]).
  apply Rle_trans
    with (rate 1 t * (K * Rpower (INR t) (- mp) + K' * Rpower (INR t) (- mm))); [| lra].
  apply Rmult_le_compat; [lra | apply Rabs_pos | lra | apply abs_iff; lra].
Qed.

(* Beside any h that is at least some g_q, and in whose terms g_m z_n is bounded. *)
Lemma support_force q m n h C : (m < M)%nat -> support p m n ->
  eventually (fun t => rate q t <= h t) ->
  eventually (fun t => Rabs (rate (S m) t * z n t) <= C * h t) ->
  small h (fun t => W_ p n (INR t) * (factor n t * exp (- z n t) - 1)
                    + a_ p n * (rate (S m) t * z n t)).
Proof.
  intros Hm Hn Hh Hbounded. set (c t := psi p n m (INR t) * phi p n m (INR t)).
  pose proof (lim_mult eventually _ _ _ _ (psi_limit p n m) (phi_limit p n m)) as Hc. fold c in Hc.
  assert (Htail : small h (fun t => c t * (exp (- z n t) * (rate (S m) t * (factor n t - 1))))).
  { apply (small_times _ _ _ _ Hc), (small_times _ _ _ _ (exp_z_converges n)).
    apply (small_weaken (rate q)); auto using tail_faint. }
  assert (Hbend : small h (fun t => (c t * (bend (z n t) - 1) + 1) * (rate (S m) t * z n t))).
  { assert (Hzero : tends_to (fun t => c t * (bend (z n t) - 1) + 1) (1 * 1 * (0 - 1) + 1)).
    { apply (lim_plus eventually), (lim_const eventually). apply (lim_mult eventually); auto.
      apply (lim_minus eventually), (lim_const eventually).
      now apply bend_vanishes, (z_vanishes m). }
    apply (lim_scal eventually C) in Hzero. replace (C * _) with 0 in Hzero by ring.
    assert (Hsize : eventually (fun t => Rabs (h t) <= h t)).
    { use Hh. use (rate_positive q). now_at t. intros. rewrite Rabs_pos_eq; lra. }
    apply (small_le _ _ _ 1 (small_factor h _ h Hzero Hsize)). use Hbounded. now_at t. intros Hle.
    rewrite Rmult_1_l, (Rmult_comm C), Rmult_assoc, !(Rabs_mult (_ + 1)).
    apply Rmult_le_compat_l; [apply Rabs_pos | apply (Rle_trans _ _ _ Hle), Rle_abs]. }
  apply (small_ext _ _ _ (small_scal _ (a_ p n) _ (small_plus _ _ _ Htail Hbend))).
  use (eventually_late p). now_at t. intros Hlate.
  rewrite (support_weight p m) by auto using (late_defined p).
  replace (exp (- z n t)) with (bend (z n t) * z n t + 1 - z n t) by (rewrite bend_times; ring).
  unfold c, rate. ring.
Qed.
End Forces.
