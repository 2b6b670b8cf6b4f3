(* The iterated logarithms in real time. While the clocks before L_m are at least 1, each factor 1
   / (L_k ... L_(m-1)) lies in (0, 1] and each g_j is at most 1 / t. Differentiating such a factor
   multiplies it by a sum of g_j, which gives every bound on a first or a second derivative. *)
From ImplicitBias Require Export AppendixC.Scalar AppendixC.Sums.

Definition ready (m : nat) (t : R) : Prop := forall j, (j < m)%nat -> 1 <= Log j t.

Lemma ready_less m k t : ready m t -> (k <= m)%nat -> ready k t.
Proof. intros H Hk j Hj. apply H. lia. Qed.

(* The identities need less: only that the logarithms up to L_m exist. *)
Definition defined (m : nat) (t : R) : Prop := forall j, (j < m)%nat -> 0 < Log j t.

Lemma ready_defined m t : ready m t -> defined m t.
Proof. intros H j Hj%H. lra. Qed.

Lemma defined_less m t : defined (S m) t -> defined m t.
Proof. intros H j Hj. apply H. lia. Qed.

Lemma log_argument y : 0 < ln y -> 0 < y.
Proof. unfold ln. destruct (Rlt_dec 0 y); [auto | lra]. Qed.

Lemma defined_of_last m t : 0 < Log (m - 1) t -> defined m t.
Proof.
  intros Hlast j Hj. assert (Hle : (j <= m - 1)%nat) by lia.
  induction Hle; auto using log_argument.
Qed.

Lemma Log_earlier j i t : (j <= i)%nat -> 1 <= Log i t -> Log i t <= Log j t.
Proof.
  induction 1 as [| i _ IH]; [lra |]. simpl. intros Hone.
  assert (Hpos : 0 < Log i t) by (apply log_argument; lra).
  pose proof (exp_tangent (ln (Log i t))) as Hlog. rewrite exp_ln in Hlog by auto. lra.
Qed.

Lemma ready_of_last M t : 1 <= Log (M - 1) t -> ready M t /\ 1 <= t.
Proof.
  intros H. split.
  - intros j Hj. pose proof (Log_earlier j (M - 1) t ltac:(lia) H). lra.
  - apply (Rle_trans _ _ _ H (Log_earlier 0 _ t (Nat.le_0_l _) H)).
Qed.

Lemma Log_increases m t s : ready m t -> t <= s -> Log m t <= Log m s.
Proof.
  intros Hready Hts. induction m; [exact Hts |].
  pose proof (Hready m ltac:(lia)). cbn [Log]. apply ln_le; [lra | eauto using ready_less].
Qed.

Lemma ready_later m t s : ready m t -> t <= s -> ready m s.
Proof.
  intros Hready Hts j Hj. apply (Rle_trans _ _ _ (Hready j Hj)), Log_increases; auto.
  apply (ready_less m); auto. lia.
Qed.

Lemma Log_next_nonneg m t : 1 <= Log m t -> 0 <= Log (S m) t.
Proof. intros H. rewrite <- ln_1. cbn [Log]. apply ln_le; lra. Qed.

(** * The factors 1 / (L_k ... L_(m-1)) *)

Lemma fade_same k t : fade k k t = 1.
Proof. unfold fade, product_range. rewrite Nat.sub_diag. apply Rinv_1. Qed.

Lemma fade_next k m t : (k <= m)%nat -> fade k (S m) t = fade k m t * / Log m t.
Proof.
  intros H. unfold fade, product_range. rewrite Nat.sub_succ_l by auto. cbn [product].
  replace (k + (m - k))%nat with m by lia. apply Rinv_mult.
Qed.

Lemma g_next m t : g_ (S m) t = g_ m t * / Log m t.
Proof. apply fade_next. lia. Qed.

Lemma fade_compose k j m t : (k <= j <= m)%nat -> fade k m t = fade k j t * fade j m t.
Proof.
  intros [Hk Hm]. induction Hm as [| m Hm IH]; [rewrite fade_same; ring |].
  rewrite !fade_next, IH by lia. ring.
Qed.

Lemma g_fade k m t : (k <= m)%nat -> g_ m t = g_ k t * fade k m t.
Proof. intros H. apply fade_compose. lia. Qed.

Lemma inverse_range y : 1 <= y -> 0 < / y <= 1.
Proof.
  intros H. split; [apply Rinv_0_lt_compat | rewrite <- Rinv_1; apply Rinv_le_contravar]; lra.
Qed.

Lemma fade_range k m t : ready m t -> (k <= m)%nat -> 0 < fade k m t <= 1.
Proof.
  intros Hready Hk. induction Hk as [| m Hk IH]; [rewrite fade_same; lra |].
  rewrite fade_next by auto. specialize (IH ltac:(eauto using ready_less)).
  pose proof (inverse_range _ (Hready m ltac:(lia))). nra.
Qed.

Lemma g_range m t : ready m t -> 0 < g_ m t <= 1.
Proof. intros H. apply fade_range; auto. lia. Qed.

Lemma fade_shorter k j m t : ready m t -> (k <= j <= m)%nat -> fade k m t <= fade k j t.
Proof.
  intros Hready Hj. rewrite (fade_compose k j m) by auto.
  pose proof (fade_range j m t Hready ltac:(lia)).
  pose proof (fade_range k j t (ready_less m j t Hready ltac:(lia)) ltac:(lia)). nra.
Qed.

Lemma fade_first k m t : ready m t -> (k < m)%nat -> fade k m t <= / Log k t.
Proof.
  intros Hready Hk. eapply Rle_trans; [apply (fade_shorter k (S k)); auto |].
  rewrite fade_next, fade_same by auto. lra.
Qed.

Lemma g_small m t : ready m t -> (0 < m)%nat -> g_ m t <= / t.
Proof. apply fade_first. Qed.

Lemma g_exp m t : defined m t -> g_ m t = exp (- sum m (fun k => Log (S k) t)).
Proof.
  intros Hdefined. rewrite exp_Ropp. unfold g_, fade, product_range. rewrite Nat.sub_0_r. f_equal.
  apply product_exp. intros k Hk. simpl. rewrite exp_ln; auto.
Qed.

(** * Derivatives *)

Definition decay (k m : nat) (t : R) : R := sum_range k m (fun j => g_ (S j) t).

Lemma Log_derivative m t : defined m t -> derivable_pt_lim (Log m) t (g_ m t).
Proof.
  induction m; intros Hdefined.
  - unfold g_. rewrite fade_same. apply derivable_pt_lim_id.
  - pose proof (Hdefined m ltac:(lia)). rewrite g_next, Rmult_comm.
    apply (derivable_pt_lim_comp (Log m) ln); [auto using defined_less |].
    apply derivable_pt_lim_ln. lra.
Qed.

Lemma fade_derivative k m t :
  defined m t -> (k <= m)%nat -> derivable_pt_lim (fade k m) t (fade_slope k m t).
Proof.
  intros Hdefined Hk. unfold fade_slope. induction Hk as [| m Hk IH].
  - apply (derivable_pt_lim_ext (fun _ => 1)); [intros; now rewrite fade_same |].
    rewrite range_0, Ropp_0, Rmult_0_l by lia. apply derivable_pt_lim_const.
  - pose proof (defined_less m t Hdefined) as Hless. pose proof (Hdefined m ltac:(lia)).
    specialize (IH Hless). pose proof (Log_derivative m t Hless).
    apply (derivable_pt_lim_ext (fun s => fade k m s * / Log m s));
      [intros; now rewrite fade_next |].
    differentiate; [lra |]. rewrite range_next, fade_next, g_next by auto. field. lra.
Qed.

Lemma sum_derivative n (f : nat -> R -> R) f' t :
  (forall j, (j < n)%nat -> derivable_pt_lim (f j) t (f' j)) ->
  derivable_pt_lim (fun s => sum n (fun j => f j s)) t (sum n f').
Proof.
  induction n; intros H; [apply derivable_pt_lim_const |].
  apply (derivable_pt_lim_plus (fun s => sum n (fun j => f j s)) (f n)); auto.
Qed.

Lemma decay_range k m t : ready m t -> 0 <= decay k m t <= INR (m - k) * g_ (S k) t.
Proof.
  intros Hready. split; [apply range_nonneg | apply range_le_const]; intros j Hj.
  - left. apply g_range, (ready_less m); auto. lia.
  - apply fade_shorter; [apply (ready_less m); auto |]; lia.
Qed.

Lemma decay_small k m t : ready m t -> 0 <= decay k m t <= INR (m - k) * / t.
Proof.
  intros Hready. split; [now apply decay_range |].
  apply range_le_const. intros j Hj. apply g_small; [apply (ready_less m); auto |]; lia.
Qed.

Lemma fade_slope_size k m t :
  ready m t -> (k <= m)%nat -> Rabs (fade_slope k m t) = decay k m t * fade k m t.
Proof.
  intros Hready Hk. pose proof (decay_range k m t Hready). pose proof (fade_range k m t Hready Hk).
  unfold fade_slope. fold (decay k m t). rewrite Rabs_left1; nra.
Qed.

(* The derivative of a correction's factor, in the scale g_m / L_(m-1). *)
Lemma fade_slope_bound k m t : ready (S m) t -> (k <= m)%nat ->
  Rabs (fade_slope k (S m) t) <= INR (S m - k) * (g_ (S m) t / Log m t).
Proof.
  intros Hready Hk. rewrite fade_slope_size by auto.
  destruct (decay_range k (S m) t Hready) as [_ Hdecay].
  destruct (fade_range k (S m) t Hready ltac:(lia)) as [Hfade _].
  eapply Rle_trans; [apply Rmult_le_compat_r; [lra | exact Hdecay] |].
  rewrite Rmult_assoc. apply Rmult_le_compat_l; [apply pos_INR |].
  replace (g_ (S k) t * _) with (g_ (S m) t * / Log k t)
    by (rewrite (g_next k), (g_fade k (S m)) by lia; ring).
  pose proof (Hready m ltac:(lia)). apply Rmult_le_compat_l; [left; now apply g_range |].
  apply Rinv_le_contravar; [lra | now apply Log_earlier].
Qed.

Lemma g_slope_bound j m t : ready m t -> (j < m)%nat ->
  Rabs (fade_slope 0 (S j) t) <= INR m * (/ t * / t).
Proof.
  intros Hready Hj. apply (ready_less m (S j)) in Hready; auto.
  rewrite fade_slope_size, <- Rmult_assoc by (auto; lia). fold (g_ (S j) t).
  pose proof (decay_small 0 (S j) t Hready) as Hdecay. pose proof (g_range _ t Hready).
  pose proof (g_small _ t Hready ltac:(lia)). pose proof (le_INR (S j - 0) m ltac:(lia)).
  apply Rmult_le_compat; nra.
Qed.

Lemma inverse_later t s : 1 <= t <= s -> 0 < / s <= / t /\ / s * / s <= / t * / t.
Proof.
  intros H. pose proof (Rinv_0_lt_compat s ltac:(lra)).
  pose proof (Rinv_le_contravar t s ltac:(lra) ltac:(lra)). nra.
Qed.

Lemma Log_step m t : ready (S m) t -> Rabs (Log (S m) (t + 1) - Log (S m) t) <= / t.
Proof.
  intros Hready. assert (Ht : 1 <= t) by (apply (Hready O); lia).
  replace (/ t) with (/ t * (t + 1 - t)) by ring.
  apply (change_bound _ (g_ (S m))); [lra |]. intros s Hs.
  apply (ready_later _ t s) in Hready; [| lra]. split; [now apply Log_derivative, ready_defined |].
  pose proof (g_range _ s Hready). pose proof (g_small _ s Hready ltac:(lia)).
  pose proof (inverse_later t s). rewrite Rabs_pos_eq; lra.
Qed.

Lemma fade_step k m t : ready m t -> (k < m)%nat ->
  Rabs (fade k m (t + 1) - fade k m t) <= INR (m - k) * / t.
Proof.
  intros Hready Hk. assert (Ht : 1 <= t) by (apply (Hready O); lia).
  replace (INR (m - k) * / t) with (INR (m - k) * / t * (t + 1 - t)) by ring.
  apply (change_bound _ (fade_slope k m)); [lra |]. intros s Hs.
  apply (ready_later _ t s) in Hready; [| lra].
  split; [apply fade_derivative; [now apply ready_defined | lia] |].
  rewrite fade_slope_size by (auto; lia).
  pose proof (decay_small k m s Hready). pose proof (fade_range k m s Hready ltac:(lia)).
  destruct (inverse_later t s) as [Hinv _]; [lra |]. pose proof (pos_INR (m - k)). nra.
Qed.

Lemma Log_lag m t : ready (S m) t ->
  Rabs (Log (S m) (t + 1) - Log (S m) t - g_ (S m) t) <= INR (S m) * (/ t * / t) / 2.
Proof.
  intros Hready. assert (Ht : 1 <= t) by (apply (Hready O); lia).
  apply (taylor_step _ (g_ (S m)) (fade_slope 0 (S m))). intros s Hs.
  apply (ready_later _ t s) in Hready; [| lra].
  split; [now apply Log_derivative, ready_defined |].
  split; [apply fade_derivative; [now apply ready_defined | lia] |].
  eapply Rle_trans; [apply (g_slope_bound m (S m)); auto |].
  apply Rmult_le_compat_l; [apply pos_INR | apply inverse_later; lra].
Qed.

Lemma fade_lag k m t : ready m t -> (k < m)%nat ->
  Rabs (fade k m (t + 1) - fade k m t - fade_slope k m t)
  <= INR (m - k) * INR (2 * m - k) * (/ t * / t) / 2.
Proof.
  intros Hready Hk. assert (Ht : 1 <= t) by (apply (Hready O); lia).
  set (bend s := sum_range k m (fun j => fade_slope 0 (S j) s)).
  apply (taylor_step _ _ (fun s => (decay k m s * decay k m s - bend s) * fade k m s)).
  intros s Hs. apply (ready_later _ t s) in Hready; [| lra].
  pose proof (fade_derivative k m s (ready_defined m s Hready) ltac:(lia)) as Hfade.
  split; [exact Hfade | split].
  - assert (Hdecay : derivable_pt_lim (decay k m) s (bend s)).
    { apply (sum_derivative (m - k) (fun j => g_ (S (k + j)))). intros j Hj.
      apply fade_derivative; [apply ready_defined, (ready_less m); auto |]; lia. }
    change (fade_slope k m) with (fun y => - decay k m y * fade k m y) at 1.
    differentiate. unfold fade_slope, decay. ring.
  - assert (Hbend : Rabs (bend s) <= INR (m - k) * (INR m * (/ s * / s))).
    { rewrite <- sum_const. apply sum_abs_le. intros j Hj. apply g_slope_bound; auto. lia. }
    destruct (decay_small k m s Hready) as [Hpos Hsmall].
    pose proof (Rmult_le_compat _ _ _ _ Hpos Hpos Hsmall Hsmall) as Hsquare.
    pose proof (Rmult_le_pos _ _ Hpos Hpos). pose proof (fade_range k m s Hready ltac:(lia)).
    apply Rle_trans with (INR (m - k) * INR (2 * m - k) * (/ s * / s) * 1).
    + rewrite Rabs_mult. apply Rmult_le_compat; try apply Rabs_pos; rewrite abs_iff in *; [| lra].
      replace (2 * m - k)%nat with (m + (m - k))%nat by lia. rewrite plus_INR. lra.
    + rewrite Rmult_1_r. apply Rmult_le_compat_l; [| apply inverse_later; lra].
      apply Rmult_le_pos; apply pos_INR.
Qed.

(** * At whole times *)

Lemma Log_INR k t : Log k (INR t) = L k t.
Proof. induction k; simpl; congruence. Qed.

Lemma Log_diverges k : diverges (fun t => Log k (INR t)).
Proof. intros K. use (L_diverges k K). now_at t. now rewrite Log_INR. Qed.

Lemma eventually_ready m : eventually (fun t => ready m (INR t)).
Proof. apply (filter_finite eventually m (fun j t => 1 <= _)). intros. apply Log_diverges. Qed.

Lemma g_gam m : eventually (fun t => g_ m (INR t) = gam m t).
Proof.
  use (eventually_ready m). now_at t. intros Hready. rewrite g_exp by now apply ready_defined.
  unfold gam. do 2 f_equal. apply sum_ext. intros. apply Log_INR.
Qed.

Lemma bertrand_scale m : summable (fun t => g_ (S m) (INR t) / Log m (INR t)).
Proof.
  apply (summable_le _ _ (bertrand m)). use (g_gam m). now_at t.
  rewrite g_next, Log_INR. intros ->. unfold Rdiv. lra.
Qed.

Lemma scale_positive m : eventually (fun t => 0 <= g_ (S m) (INR t) / Log m (INR t)).
Proof.
  use (eventually_ready (S m)). now_at t. intros Hready.
  pose proof (g_range _ _ Hready). pose proof (Hready m ltac:(lia)). apply le_div; lra.
Qed.

Lemma scale_summable m C : summable (fun t => C * (g_ (S m) (INR t) / Log m (INR t))).
Proof. apply summable_multiple; [apply bertrand_scale | apply scale_positive]. Qed.

Lemma inverse_square_summable C : summable (fun t => C / INR t ^ 2).
Proof.
  apply (summable_le _ _ (scale_summable 0 C)). use (Log_diverges 0 1). now_at t.
  rewrite g_next. unfold g_. rewrite fade_same. simpl. intros Ht. right. field. lra.
Qed.

(* A power of L_m is eventually above L_(m+1) squared, and so Bertrand's series dominates. *)
Lemma power_negligible m e : 0 < e ->
  eventually (fun t => Rpower (Log m (INR t)) (- e) <= / Log (S m) (INR t) * / Log (S m) (INR t)).
Proof.
  intros He. use (L_next_small (S m) (e / 2) ltac:(lra)). use (L_diverges (S m) 1). now_at t.
  unfold Rpower. change (ln (Log m (INR t))) with (Log (S m) (INR t)). rewrite Log_INR.
  change (L (S (S m)) t) with (ln (L (S m) t)). set (y := L (S m) t). intros Hy Hsmall.
  rewrite <- (exp_ln y) at 2 3 by lra. rewrite <- exp_Ropp, <- exp_plus. apply exp_le. lra.
Qed.

Lemma power_summable m e : 0 < e ->
  summable (fun t => g_ (S m) (INR t) * Rpower (Log m (INR t)) (- e)).
Proof.
  intros He. apply (summable_le _ _ (bertrand_scale (S m))).
  use (power_negligible m e He). use (eventually_ready (S m)). now_at t. intros Hready Hpower.
  rewrite (g_next (S m)). unfold Rdiv. rewrite Rmult_assoc.
  apply Rmult_le_compat_l; [left; now apply g_range | exact Hpower].
Qed.

Lemma power_of_t_summable m e : 0 < e ->
  summable (fun t => g_ (S m) (INR t) * Rpower (INR t) (- e)).
Proof.
  intros He. apply (summable_le _ _ (power_summable 0 e He)).
  use (eventually_ready (S m)). now_at t. intros Hready.
  apply Rmult_le_compat_r; [left; apply exp_pos | apply fade_shorter; auto; lia].
Qed.

Lemma power_vanishes e : 0 < e -> tends_to (fun t => Rpower (INR t) (- e)) 0.
Proof.
  intros He b Hb. use (Log_diverges 1 (- ln b / e)). now_at t. simpl. intros Hlarge.
  unfold Rpower. pose proof (exp_pos (- e * ln (INR t))). split; [lra |].
  rewrite Rplus_0_l, <- (exp_ln b) by auto. apply exp_le.
  assert (- ln b / e * e = - ln b) by (field; lra). nra.
Qed.
