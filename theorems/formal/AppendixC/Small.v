(* Little-o, and the two facts about it that Coefficients.v needs. A power of a clock outweighs all
   deeper clocks, so every summable error of Appendix C is small beside every g_m. And a quantity
   that is pulled back at a rate with an infinite sum becomes small beside whatever pushes it. *)
From ImplicitBias Require Export AppendixC.Clocks.

Definition small (h f : nat -> R) : Prop :=
  forall e, 0 < e -> eventually (fun t => Rabs (f t) <= e * h t).
Definition nonneg (h : nat -> R) : Prop := eventually (fun t => 0 <= h t).

Lemma small_le h f f' C :
  small h f' -> eventually (fun t => Rabs (f t) <= C * Rabs (f' t)) -> small h f.
Proof.
  intros Hf' Hle e He. pose proof (Rabs_pos C). pose proof (Rle_abs C).
  use Hle. use (Hf' (e / (Rabs C + 1)) ltac:(apply div_pos; lra)). now_at t. intros Hsmall Hf.
  replace (e * h t) with ((Rabs C + 1) * (e / (Rabs C + 1) * h t)) by (field; lra).
  pose proof (Rabs_pos (f' t)). nra.
Qed.

Lemma small_ext h f f' : small h f' -> eventually (fun t => f t = f' t) -> small h f.
Proof. intros Hf' E. apply (small_le h f f' 1 Hf'). use E. now_at t. intros ->. lra. Qed.

Lemma small_weaken h h' f : small h f -> eventually (fun t => h t <= h' t) -> small h' f.
Proof. intros Hf Hle e He. use (Hf e He). use Hle. now_at t. nra. Qed.

Lemma small_0 h : nonneg h -> small h (fun _ => 0).
Proof. intros Hh e He. use Hh. now_at t. rewrite Rabs_R0. nra. Qed.

Lemma small_plus h f f' : small h f -> small h f' -> small h (fun t => f t + f' t).
Proof.
  intros Hf Hf' e He. use (Hf (e / 2) ltac:(lra)). use (Hf' (e / 2) ltac:(lra)). now_at t.
  pose proof (Rabs_triang (f t) (f' t)). lra.
Qed.

Lemma small_times h c a f : tends_to c a -> small h f -> small h (fun t => c t * f t).
Proof.
  intros Hc Hf. apply (small_le _ _ f (Rabs a + 1) Hf). use (Hc 1 Rlt_0_1). now_at t. intros Ht.
  rewrite Rabs_mult. apply Rmult_le_compat_r; [apply Rabs_pos | rabs].
Qed.

Lemma small_scal h a f : small h f -> small h (fun t => a * f t).
Proof. apply (small_times h (fun _ => a) a), (lim_const eventually). Qed.

Lemma small_factor h c f :
  tends_to c 0 -> eventually (fun t => Rabs (f t) <= h t) -> small h (fun t => c t * f t).
Proof.
  intros Hc Hf e He. use (Hc e He). use Hf. now_at t. intros Hft Hct. rewrite Rabs_mult.
  apply Rmult_le_compat; try apply Rabs_pos; [apply abs_iff |]; lra.
Qed.

Lemma small_sum h n (f : nat -> nat -> R) : nonneg h ->
  (forall i, (i < n)%nat -> small h (f i)) -> small h (fun t => sum n (fun i => f i t)).
Proof. intros Hh. induction n; simpl; intros H; [now apply small_0 | apply small_plus; auto]. Qed.

Lemma small_on h N (A : nat -> Prop) (f : nat -> nat -> R) : nonneg h ->
  (forall n, (n < N)%nat -> A n -> small h (f n)) ->
  small h (fun t => sum_on N A (fun n => f n t)).
Proof.
  intros Hh H. apply (small_sum h N (fun n t => indicator (A n) * f n t)); auto. intros n Hn.
  destruct (indicator_cases (A n)) as [[An _] | [_ ->]]; [apply small_scal; auto |].
  apply (small_ext _ _ _ (small_0 h Hh)). now_at t. ring.
Qed.

Lemma small_norm d h (v : nat -> vec) : nonneg h ->
  (forall z, small h (fun t => dot d z (v t))) -> small h (fun t => norm d (v t)).
Proof.
  intros Hh Hv. apply (small_le _ _ (fun t => sum d (fun i => Rabs (v t i))) 1).
  - apply (small_sum h d (fun i t => Rabs (v t i))); auto. intros i Hi.
    apply (small_le _ _ _ 1 (Hv (delta i))). now_at t. rewrite dot_delta, Rabs_Rabsolu by auto.
    lra.
  - now_at t. rewrite Rmult_1_l, (Rabs_pos_eq _ (norm_nonneg d _)).
    eapply Rle_trans; [| apply Rle_abs]. apply norm_le; [apply sum_nonneg; auto using Rabs_pos |].
    rewrite <- sum_scal. apply sum_le. intros i Hi.
    pose proof (term_le_sum d (fun i => Rabs (v t i)) i (fun j _ => Rabs_pos _) Hi) as Hterm.
    pose proof (Rsqr_abs (v t i)) as E. unfold Rsqr in E. rewrite E.
    apply Rmult_le_compat_r; [apply Rabs_pos | exact Hterm].
Qed.

(** * The scales g_m *)

Definition rate (m t : nat) : R := g_ m (INR t).

Lemma rate_positive m : eventually (fun t => 0 < rate m t).
Proof. use (eventually_ready m). now_at t. now intros []%g_range. Qed.

Lemma rate_nonneg m : nonneg (rate m).
Proof. use (rate_positive m). now_at t. lra. Qed.

Lemma rate_decreases k m : (k <= m)%nat -> eventually (fun t => rate m t <= rate k t).
Proof.
  intros Hk. use (eventually_ready m). now_at t. intros Hready. apply fade_shorter; auto. lia.
Qed.

Lemma rate_deeper k m : (k < m)%nat -> small (rate k) (rate m).
Proof.
  intros Hk. apply (small_le _ _ (fun t => / Log k (INR t) * rate k t) 1).
  - apply small_factor; [apply diverges_inv, Log_diverges |].
    use (rate_positive k). now_at t. intros. rewrite Rabs_pos_eq; lra.
  - use (rate_decreases (S k) m Hk). use (rate_positive m). now_at t. unfold rate.
    rewrite g_next. intros Hpos Hle. rewrite !Rabs_pos_eq; lra.
Qed.

Lemma power_faint q m e : 0 < e ->
  small (rate q) (fun t => rate (S m) t * Rpower (Log m (INR t)) (- e)).
Proof.
  intros He b Hb. use (rate_decreases q (S m + q) ltac:(lia)).
  use (deeper_negligible (S m) q (fun _ => 1) (e / 2) ltac:(lra)).
  use (L_diverges (S m) (- ln b / (e / 2))). use (g_gam (S m)). use (g_gam (S m + q)).
  now_at t. unfold rate. intros -> -> Hlarge Hdeeper Hle.
  apply Rle_trans with (b * gam (S m + q) t); [| nra].
  unfold gam, Rpower. rewrite <- (exp_ln b Hb), <- !exp_plus, Rabs_pos_eq by (left; apply exp_pos).
  apply exp_le. rewrite sum_split, Log_INR. change (ln (L m t)) with (L (S m) t).
  rewrite (sum_ext q _ (fun j => L (S (S m + j)) t * 1)) by (intros; ring).
  assert (- ln b / (e / 2) * (e / 2) = - ln b) by (field; lra). nra.
Qed.

Lemma scale_faint q m : small (rate q) (fun t => g_ (S m) (INR t) / Log m (INR t)).
Proof.
  apply (small_ext _ _ _ (power_faint q m 1 Rlt_0_1)). use (Log_diverges m 1). now_at t.
  intros Hone. rewrite Rpower_Ropp, Rpower_1 by lra. reflexivity.
Qed.

Lemma inverse_square_faint q C : small (rate q) (fun t => C / INR t ^ 2).
Proof.
  apply (small_ext _ _ _ (small_scal _ C _ (scale_faint q 0))). use (Log_diverges 0 1). now_at t.
  rewrite g_next. unfold g_. rewrite fade_same. simpl. intros Ht. field. lra.
Qed.

(* A correction's factor changes slowly, on the time scale of its first clock. *)
Lemma fade_slow k m : (k < m)%nat ->
  small (rate m) (fun t => fade k m (INR (S t)) - fade k m (INR t)).
Proof.
  intros Hk. destruct m as [| m]; [lia |].
  apply (small_le _ _ (fun t => INR (S m - k) * INR (2 * S m - k) / 2 / INR t ^ 2
                                + INR (S m - k) * (g_ (S m) (INR t) / Log m (INR t))) 1).
  - apply small_plus; [apply inverse_square_faint | apply small_scal, scale_faint].
  - use (eventually_ready (S m)). now_at t. intros Hready. rewrite S_INR, Rmult_1_l.
    eapply Rle_trans; [| apply Rle_abs].
    pose proof (fade_lag k (S m) _ Hready Hk) as Hlag.
    pose proof (fade_slope_bound k m _ Hready ltac:(lia)) as Hslope.
    rewrite abs_iff in *. cbn [pow]. unfold Rdiv in *. rewrite Rmult_1_r, Rinv_mult. lra.
Qed.

(** * Relaxation *)

Lemma falls_below (g y : nat -> R) c e : 0 < c -> nonneg g -> ~ summable g -> nonneg y ->
  eventually (fun t => y (S t) <= e \/ y (S t) <= y t - c * g t) -> eventually (fun t => y t <= e).
Proof.
  intros Hc Hg Hdiverges Hy Hstep.
  assert (Hall : eventually (fun t =>
    0 <= c * g t /\ 0 <= y (S t) /\ (y (S t) <= e \/ y (S t) <= y t - c * g t))).
  { use Hstep. use Hg. use (eventually_next _ Hy). now_at t. repeat split; auto. nra. }
  destruct Hall as [T Hall].
  destruct (classic (exists t, (T <= t)%nat /\ y t <= e)) as [(t0 & Ht0 & Hbelow) | Hnever].
  - exists t0. induction 1 as [| t Ht IH]; [exact Hbelow |]. specialize (Hall t ltac:(lia)). lra.
  - destruct Hdiverges. apply (summable_le _ (fun t => / c * (c * g t))).
    2: { now_at t. right. field. lra. }
    apply summable_scal; [left; now apply Rinv_0_lt_compat |]. exists y, T. intros t Ht.
    destruct (Hall t Ht) as (Hpos & Hnext & [Hbelow | Hfalls]); [| lra].
    destruct Hnever. exists (S t). auto.
Qed.

(* y and y' are the quotient at two steps, and u is the share of it that is lost. *)
Lemma quotient_step y y' u e : 0 < u <= 1 -> 0 < e ->
  y' * (1 - u / 4) <= (1 - u) * y + u * e / 4 -> y' <= e \/ y' <= y - e / 4 * u.
Proof.
  intros Hu He Hstep. destruct (Rle_dec y' e) as [| Habove]; [now left | right].
  apply Rnot_lt_le. intros Hslow.
  assert (Hy : (1 - u) * y <= (1 - u) * (y' + e / 4 * u)) by (apply Rmult_le_compat_l; lra).
  assert (u * e < u * y') by (apply Rmult_lt_compat_l; lra).
  assert (0 < u * e) by (apply Rmult_lt_0_compat; lra).
  assert (0 < u * (u * e)) by (apply Rmult_lt_0_compat; lra). lra.
Qed.

Theorem relaxation (g f rho err : nat -> R) c : 0 < c -> tends_to g 0 -> ~ summable g ->
  eventually (fun t => 0 < g t /\ 0 < f t /\ 0 <= rho t) ->
  small (fun t => g t * f t) (fun t => f (S t) - f t) ->
  small (fun t => g t * rho t + g t * f t) err ->
  eventually (fun t => rho (S t) <= (1 - 2 * c * g t) * rho t + err t) -> small f rho.
Proof.
  intros Hc Hg Hdiverges Hsigns Hslow Herr Hstep e He.
  assert (Hquotient : eventually (fun t => rho t / f t <= e)).
  { apply (falls_below g _ (e / 4 * c)); auto; [nra | use Hsigns; now_at t; lra | |].
    { use Hsigns. now_at t. intros. apply le_div; lra. }
    use Hstep. use (Herr (Rmin c (c * e / 4)) ltac:(apply Rmin_pos; nra)).
    use (Hslow (c / 4) ltac:(lra)). use (Hg (/ c) (Rinv_0_lt_compat _ Hc)).
    use (eventually_next _ Hsigns). use Hsigns. now_at t.
    intros (Hgt & Hft & Hrho) (_ & Hft' & Hrho') [_ Hsmall] Hf%abs_iff Hpush%abs_iff Hrec.
    rewrite Rmult_assoc. apply quotient_step; auto.
    { pose proof (Rinv_r c ltac:(lra)) as Hinv. clear - Hinv Hc Hgt Hsmall. nra. }
    assert (Hbound : rho (S t) <= (1 - c * g t) * rho t + c * g t * e / 4 * f t).
    { pose proof (Rmult_le_compat_r (g t * rho t) _ _ ltac:(nra) (Rmin_l c (c * e / 4))).
      pose proof (Rmult_le_compat_r (g t * f t) _ _ ltac:(nra) (Rmin_r c (c * e / 4))). lra. }
    apply (Rmult_le_reg_r (f t)); auto. apply Rle_trans with (rho (S t) / f (S t) * f (S t)).
    - rewrite Rmult_assoc. apply Rmult_le_compat_l; [apply le_div |]; lra.
    - replace (_ * f (S t)) with (rho (S t)) by (field; lra).
      eapply Rle_trans; [exact Hbound | right; field; lra]. }
  use Hquotient. use Hsigns. now_at t. intros (_ & Hf & Hrho) Hle. rewrite Rabs_pos_eq by auto.
  replace (rho t) with (rho t / f t * f t) by (field; lra). apply Rmult_le_compat_r; lra.
Qed.
