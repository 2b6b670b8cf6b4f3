(* The weight exp(-x_n . q) of a row on the predicted path. The margins of x_n on the w-hat turn
   the clocks into g_m for a support vector, and into a smaller power for a slack row. The
   corrections add bounded terms that tend to 0, and those of deeper levels do not reach a support
   vector. *)
From ImplicitBias Require Export AppendixC.Smooth AppendixC.Corrections.

Section Weights.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Local Notation M := (depth p).

Lemma margin_on_path n t : dot d (x n) (q_ p t) =
  dot d (x n) (w_tilde p) + sum M (fun k => Log (S k) t * dot d (x n) (w_level p k))
  + sum M (fun k => correction p n k t).
Proof. rewrite dot_q, dot_mix, sum_plus, sum_pairs. symmetry. apply Rplus_assoc. Qed.

(** * The corrections *)

Lemma reach_nonneg n k : 0 <= reach p n k.
Proof. apply range_nonneg. intros. apply Rabs_pos. Qed.

Lemma psi_constant_nonneg n m : 0 <= psi_constant p n m.
Proof. apply sum_nonneg. intros. apply reach_nonneg. Qed.

Lemma correction_within n k t b : late p t ->
  (forall l, (k < l < M)%nat -> fade (S k) (S l) t <= b) ->
  Rabs (correction p n k t) <= reach p n k * b.
Proof.
  intros Hlate Hb. unfold reach, sum_range. rewrite <- sum_scal_r. apply sum_abs_le. intros j Hj.
  pose proof (fade_range (S k) (S (S k + j)) t ltac:(apply (late_ready p); auto; lia) ltac:(lia)).
  rewrite Rabs_mult, Rmult_comm, (Rabs_pos_eq (fade _ _ _)) by lra.
  apply Rmult_le_compat_l; [apply Rabs_pos | apply Hb; lia].
Qed.

Lemma correction_fades n k t :
  late p t -> Rabs (correction p n k t) <= reach p n k * / Log (S k) t.
Proof.
  intros Hlate. apply correction_within; auto. intros l Hl.
  apply fade_first; [apply (late_ready p); auto |]; lia.
Qed.

Lemma corrections_bounded n t : late p t ->
  - sum M (reach p n) <= sum M (fun k => correction p n k t) <= sum M (reach p n).
Proof.
  intros Hlate. apply abs_iff, sum_abs_le. intros k _. rewrite <- (Rmult_1_r (reach p n k)).
  apply correction_within; auto. intros l Hl.
  apply fade_range; [apply (late_ready p); auto |]; lia.
Qed.

Lemma correction_vanishes n k : tends_to (fun t => correction p n k (INR t)) 0.
Proof.
  intros e He.
  use (lim_scal eventually (reach p n k) _ _ (diverges_inv _ (Log_diverges (S k))) e He).
  use (eventually_late p). now_at t. intros Hlate.
  pose proof (correction_fades n k _ Hlate) as Hsmall. apply abs_iff in Hsmall. lra.
Qed.

Lemma log_psi_bound n m t : late p t -> (m < M)%nat ->
  Rabs (ln (psi p n m t)) <= psi_constant p n m / Log m t.
Proof.
  intros Hlate Hm. unfold psi, psi_constant, Rdiv. rewrite ln_exp, Rabs_Ropp, <- sum_scal_r.
  apply sum_abs_le. intros k Hk. eapply Rle_trans; [now apply correction_fades |].
  pose proof (late_ready p t M Hlate (le_n M) m Hm) as Hone.
  apply Rmult_le_compat_l; [apply reach_nonneg |].
  apply Rinv_le_contravar; [lra | now apply Log_earlier].
Qed.

Lemma first_psi n t : psi p n 0 t = 1.
Proof. unfold psi. simpl. now rewrite Ropp_0, exp_0. Qed.

Lemma psi_limit n m : tends_to (fun t => psi p n m (INR t)) 1.
Proof.
  rewrite <- exp_0, <- Ropp_0, <- (sum_0 m (fun _ => 0)) by auto.
  apply (lim_exp eventually), (lim_opp eventually).
  apply (lim_sum eventually m (fun k t => correction p n k (INR t))).
  intros k _. apply correction_vanishes.
Qed.

Lemma phi_limit n m : tends_to (fun t => phi p n m (INR t)) 1.
Proof.
  rewrite <- exp_0, <- Ropp_0.
  apply (lim_exp eventually), (lim_opp eventually), correction_vanishes.
Qed.

(** * Support vectors *)

Section Support.
Variables (m n : nat).
Hypotheses (Hm : (m < M)%nat) (Hn : support p m n).

Lemma support_clocks t :
  sum M (fun k => Log (S k) t * dot d (x n) (w_level p k)) = sum (S m) (fun k => Log (S k) t).
Proof.
  rewrite (sum_stop (S m)); auto.
  - apply sum_ext. intros k Hk. rewrite (support_tied (is_recursion p) k m) by (auto; lia). ring.
  - intros k Hk. rewrite (level_unseen p m n k); auto; [ring |].
    apply (w_level_in_span (is_recursion p)). lia.
Qed.

Lemma support_weight t : defined (S m) t ->
  W_ p n t = a_ p n * g_ (S m) t * psi p n m t * phi p n m t.
Proof.
  intros Hdefined. unfold W_, a_, psi, phi. fold (w_tilde p).
  rewrite margin_on_path, support_clocks, (sum_stop (S m) M), g_exp; auto.
  - rewrite !Rmult_assoc, <- !exp_plus. do 2 f_equal. cbn [sum]. ring.
  - intros k Hk. apply range_0. intros l Hl.
    rewrite (level_unseen p m n k); auto; [ring | apply check_in_level; lia].
Qed.

Lemma support_margin_floor :
  exists c, eventually (fun t => ln (INR t) - c <= dot d (x n) (q_ p (INR t))).
Proof.
  exists (sum M (reach p n) - dot d (x n) (w_tilde p)). use (eventually_late p). now_at t.
  intros Hlate. rewrite margin_on_path, support_clocks. pose proof (corrections_bounded n _ Hlate).
  enough (ln (INR t) <= sum (S m) (fun k => Log (S k) (INR t))) by lra.
  apply (term_le_sum (S m) (fun k => Log (S k) (INR t)) 0); [| lia].
  intros k Hk. now apply Log_next_nonneg, (late_ready p _ (S m)).
Qed.
End Support.

(** * Slack rows *)

Lemma slack_bound_exp n m theta t : late p t -> (m < M)%nat ->
  slack_bound p n m theta t =
  exp (- dot d (x n) (w_tilde p) + sum M (reach p n) - sum m (fun k => Log (S k) t)
       - theta * Log (S m) t
       - sum_range (S m) M (fun k => Log (S k) t * dot d (x n) (w_level p k))).
Proof.
  intros Hlate Hm. unfold slack_bound, product_range, sum_range, Rminus.
  rewrite g_exp by (apply (late_defined p); auto; lia).
  rewrite <- (sum_opp (M - S m)), !(exp_plus (_ + _)). do 2 f_equal.
  - unfold Rpower. simpl. f_equal. ring.
  - apply product_exp. intros j _. unfold Rpower. cbn [Log]. f_equal. ring.
Qed.

Lemma slack_weight m n theta t : (m < M)%nat -> slack p m n ->
  theta <= dot d (x n) (w_level p m) -> late p t ->
  exp (- dot d (x n) (q_ p t)) <= slack_bound p n m theta t.
Proof.
  intros Hm Hn Htheta Hlate. rewrite slack_bound_exp by auto. apply exp_le.
  rewrite margin_on_path, (sum_cut (S m) M (fun k => Log (S k) t * _)) by auto. cbn [sum].
  rewrite (sum_ext m _ (fun k => Log (S k) t))
    by (intros k Hk; rewrite (slack_tied p m) by auto; ring).
  pose proof (corrections_bounded n t Hlate).
  pose proof (Log_next_nonneg m t (late_ready p t _ Hlate Hm m ltac:(lia))) as Hclock.
  apply (Rmult_le_compat_l _ _ _ Hclock) in Htheta. lra.
Qed.

(* Half of theta - 1 pays for all the deeper clocks. *)
Lemma slack_bound_order m n theta : (m < M)%nat -> 1 < theta -> exists C, eventually (fun t =>
  0 < slack_bound p n m theta (INR t)
    <= C * (g_ (S m) (INR t) * Rpower (Log m (INR t)) (- ((theta - 1) / 2)))).
Proof.
  intros Hm Htheta. exists (exp (- dot d (x n) (w_tilde p) + sum M (reach p n))).
  use (deeper_negligible (S m) (M - S m) (fun j => dot d (x n) (w_level p (S m + j)))
         ((theta - 1) / 2) ltac:(lra)).
  use (eventually_late p). now_at t. intros Hlate Hdeeper.
  rewrite slack_bound_exp, g_exp by (auto; now apply (late_defined p)). split; [apply exp_pos |].
  unfold Rpower, sum_range. rewrite <- !exp_plus. apply exp_le.
  change (ln (Log m (INR t))) with (Log (S m) (INR t)). cbn [sum].
  erewrite (sum_ext (M - S m)) by (intros; now rewrite Log_INR). rewrite Log_INR. lra.
Qed.

Lemma slack_bound_summable m n theta : (m < M)%nat -> 1 < theta ->
  summable (fun t => slack_bound p n m theta (INR t)) /\
  eventually (fun t => 0 <= slack_bound p n m theta (INR t)).
Proof.
  intros Hm Htheta. destruct (slack_bound_order m n theta Hm Htheta) as [C HC].
  split; [| use HC; now_at t; lra].
  eapply summable_le; [| use HC; now_at t; intros [_ Hle]; exact Hle].
  apply summable_multiple; [apply power_summable; lra |].
  use (eventually_ready (S m)). now_at t. intros Hready.
  left. apply Rmult_lt_0_compat; [now apply g_range | apply exp_pos].
Qed.
End Weights.
