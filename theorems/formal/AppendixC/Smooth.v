(* The predicted path is smooth. It is a fixed combination of the clocks and of the corrections'
   factors, so each bound is the triangle inequality applied to a bound of Clocks.v. *)
From ImplicitBias Require Export AppendixC.Clocks.

Section Smooth.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Local Notation M := (depth p).

Lemma late_ready t m : late p t -> (m <= M)%nat -> ready m t.
Proof. intros Hlate. apply ready_less, ready_of_last, Hlate. Qed.

Lemma late_defined t m : late p t -> (m <= M)%nat -> defined m t.
Proof. auto using ready_defined, late_ready. Qed.

Lemma late_time t : late p t -> 1 <= t.
Proof. apply ready_of_last. Qed.

Lemma eventually_late : eventually (fun t => late p (INR t)).
Proof. apply Log_diverges. Qed.

(** * Combinations of the w-hat and the w-check *)

Definition mix (A : nat -> R) (B : nat -> nat -> R) : vec :=
  vsum M (fun m => vadd (vscale (A m) (w_level p m))
                        (comb m (fun k => B k m) (fun k => w_check p k m))).

Lemma dot_mix A B z : dot d z (mix A B) =
  sum M (fun m => A m * dot d z (w_level p m) + sum m (fun k => B k m * dot d z (w_check p k m))).
Proof.
  unfold mix. rewrite dot_vsum. apply sum_ext. intros m _.
  now rewrite dot_add, dot_scale_r, dot_comb_r.
Qed.

Lemma mix_minus A B A' B' z : dot d z (mix A B) - dot d z (mix A' B') =
  dot d z (mix (fun m => A m - A' m) (fun k m => B k m - B' k m)).
Proof.
  rewrite !dot_mix, <- sum_minus. apply sum_ext. intros m _. symmetry.
  rewrite (sum_lin m (-1) (fun k => B k m * dot d z (w_check p k m))
                          (fun k => B' k m * dot d z (w_check p k m))); intros; ring.
Qed.

Lemma norm_mix A B a b :
  (forall m, (m < M)%nat -> Rabs (A m) <= a m) ->
  (forall k m, (k < m < M)%nat -> Rabs (B k m) <= b k m) ->
  norm d (mix A B) <=
  sum M (fun m => a m * norm d (w_level p m) + sum m (fun k => b k m * norm d (w_check p k m))).
Proof.
  intros HA HB. apply norm_vsum. intros m Hm.
  eapply Rle_trans; [apply norm_add | apply Rplus_le_compat].
  - rewrite norm_scale. apply Rmult_le_compat_r; auto using norm_nonneg.
  - apply norm_comb. intros k Hk. apply Rmult_le_compat_r; auto using norm_nonneg.
Qed.

Lemma dot_q z t : dot d z (q_ p t) =
  dot d z (w_tilde p) + dot d z (mix (fun m => Log (S m) t) (fun k m => fade (S k) (S m) t)).
Proof.
  unfold q_, h_, w_tilde, mix. rewrite !dot_vsum, <- sum_plus. apply sum_ext. intros m _.
  rewrite !dot_add. ring.
Qed.

Lemma dot_q_step z t : dot d z (q_step p t) =
  dot d z (mix (fun m => Log (S m) (t + 1) - Log (S m) t)
               (fun k m => fade (S k) (S m) (t + 1) - fade (S k) (S m) t)).
Proof. unfold q_step. rewrite dot_sub_r, !dot_q, <- mix_minus. ring. Qed.

(** * Derivatives *)

Lemma h_derivative m t : late p t -> (m < M)%nat -> has_derivative (h_ p m) t (dh_ p m t).
Proof.
  intros Hlate Hm i. rewrite <- Rplus_0_l.
  apply (derivable_pt_lim_plus (fun _ => w_part p m i)); [apply derivable_pt_lim_const |].
  apply (sum_derivative m (fun k s => fade (S k) (S m) s * w_check p k m i)). intros k Hk.
  apply derivable_pt_lim_scal_right, fade_derivative; [now apply late_defined | lia].
Qed.

Lemma q_derivative t : late p t -> has_derivative (q_ p) t (dq_ p t).
Proof.
  intros Hlate i.
  apply (sum_derivative M (fun m s => 1 * (Log (S m) s * w_level p m i + h_ p m s i))).
  intros m Hm. apply (derivable_pt_lim_scal (fun s => Log (S m) s * w_level p m i + h_ p m s i)).
  apply (derivable_pt_lim_plus (fun s => Log (S m) s * w_level p m i) (fun s => h_ p m s i)).
  - now apply derivable_pt_lim_scal_right, Log_derivative, late_defined.
  - now apply h_derivative.
Qed.

(** * Bounds *)

Lemma h_bound m t : late p t -> (m < M)%nat ->
  norm d (h_ p m t) <= norm d (w_part p m) + sum m (fun k => norm d (w_check p k m)).
Proof.
  intros Hlate Hm. eapply Rle_trans; [apply norm_add | apply Rplus_le_compat_l].
  apply norm_comb. intros k Hk. pose proof (norm_nonneg d (w_check p k m)).
  pose proof (fade_range (S k) (S m) t (late_ready t _ Hlate Hm) ltac:(lia)).
  rewrite Rabs_pos_eq; nra.
Qed.

Lemma first_h_constant t : veq d (h_ p 0 t) (w_part p 0).
Proof. intros i _. apply Rplus_0_r. Qed.

Lemma dh_bound m t : late p t -> (m < M)%nat ->
  norm d (dh_ p m t) <= slope_constant p m * (g_ (S m) t / Log m t).
Proof.
  intros Hlate Hm. unfold slope_constant. rewrite <- sum_scal_r. apply norm_comb. intros k Hk.
  pose proof (fade_slope_bound (S k) m t (late_ready t _ Hlate Hm) Hk) as Hslope.
  rewrite Nat.sub_succ in Hslope. pose proof (norm_nonneg d (w_check p k m)). nra.
Qed.

Lemma q_step_bound t : late p t -> norm d (q_step p t) <= step_constant p / t.
Proof.
  intros Hlate. rewrite (norm_ext d _ _ (proj2 (veq_iff d _ _) (fun z => dot_q_step z t))).
  eapply Rle_trans; [apply (norm_mix _ _ (fun _ => / t) (fun k m => INR (m - k) * / t)) |].
  - intros m Hm. now apply Log_step, late_ready.
  - intros k m Hkm. apply (fade_step (S k) (S m)); [apply late_ready; auto |]; lia.
  - right. unfold step_constant, slope_constant, Rdiv. rewrite <- sum_scal_r.
    apply sum_ext. intros m _. rewrite Rmult_plus_distr_r, <- sum_scal_r.
    f_equal; [| apply sum_ext; intros]; ring.
Qed.

Lemma lag_bound t : late p t -> norm d (vsub (q_step p t) (dq_ p t)) <= lag_constant p / t ^ 2.
Proof.
  intros Hlate. pose proof (late_time t Hlate) as Ht. erewrite norm_ext.
  2: { apply veq_iff. intros z. rewrite dot_sub_r, dot_q_step.
       apply (mix_minus _ _ (fun m => g_ (S m) t) (fun k m => fade_slope (S k) (S m) t)). }
  eapply Rle_trans.
  - apply norm_mix; [intros m Hm; now apply Log_lag, late_ready |].
    intros k m Hkm. apply (fade_lag (S k) (S m)); [apply late_ready; auto |]; lia.
  - right. unfold lag_constant, Rdiv. rewrite Rmult_assoc, <- sum_scal_r.
    apply sum_ext. intros m _. rewrite Rmult_plus_distr_r, <- sum_scal_r.
    f_equal; [| apply sum_ext; intros; rewrite Nat.sub_succ]; field; lra.
Qed.

Lemma slope_bound_summable m :
  absolutely_summable (fun t => slope_constant p m * (g_ (S m) (INR t) / Log m (INR t))).
Proof.
  apply summable_absolutely; [apply scale_summable |].
  use (scale_positive m). now_at t. apply Rmult_le_pos, sum_nonneg. intros k _.
  apply Rmult_le_pos; [apply pos_INR | apply norm_nonneg].
Qed.

Lemma q_step_square_summable : summable (fun t => norm d (q_step p (INR t)) ^ 2).
Proof.
  apply (summable_le _ _ (inverse_square_summable (step_constant p ^ 2))).
  use eventually_late. now_at t. intros Hlate. pose proof (late_time _ Hlate).
  replace (_ / _) with ((step_constant p / INR t) ^ 2) by (field; lra).
  apply pow_incr. auto using norm_nonneg, q_step_bound.
Qed.
End Smooth.
