(* The w-check are the coefficients of the iterates themselves: in the directions of level k, r is
   small beside 1 / (L_k ... L_(M-1)), which is the smallest of their factors.

   Write rho_k for the length of Q_k r. We show that every g_k rho_k is small beside g_q, for
   q = 1, ..., M in turn, and for each q from the deepest level down. Level k pulls Q_k r back at a
   rate comparable to g_k, whose sum is infinite. The earlier levels do not push it at all, and the
   deeper levels push it by an amount that is already known to be small. *)
From ImplicitBias Require Export AppendixC.Forces.

Section Block.
Context {d N : nat} {x : nat -> vec} (G : geometry d N x) (a : nat -> R) (k : nat).
Hypotheses (a_pos : forall n, 0 < a n) (Hk : (k < depth G)%nat).
Local Notation H := (H_ G a k).
Local Notation Q := (Q_ G k).

Lemma H_nonneg v : 0 <= dot d v (H v).
Proof.
  rewrite dot_H. apply sum_on_nonneg. intros n _ _.
  apply Rmult_le_pos; [left; apply a_pos | apply Rle_0_sqr].
Qed.

(* Each coordinate of a vector of level k is a fixed combination of its margins. *)
Lemma block_coercive : exists C, forall v, in_level G k v -> dot d v v <= C * dot d v (H v).
Proof.
  assert (Hcombination : forall c n, (n <= N)%nat -> exists C, forall v,
    sum n (fun j => indicator (support G k j) * (c j * dot d (x j) v)) ^ 2 <= C * dot d v (H v)).
  { intros c. induction n; intros Hn; [exists 0; intros; simpl; lra |].
    destruct IHn as [C HC]; [lia |]. cbn [sum].
    destruct (indicator_cases (support G k n)) as [[Hin ->] | [_ ->]].
    2: { exists C. intros v. specialize (HC v). lra. }
    exists (2 * C + 2 * (c n ^ 2 / a n)). intros v. specialize (HC v). pose proof (a_pos n).
    pose proof (H_term G a a_pos k v n Hn Hin) as Hterm.
    apply (Rmult_le_compat_l (c n ^ 2 / a n)) in Hterm; [| apply le_div; nra].
    replace (_ * (a n * _)) with ((c n * dot d (x n) v) ^ 2) in Hterm by (field; lra).
    set (s := sum n _) in *. pose proof (pow2_ge_0 (s - c n * dot d (x n) v)). lra. }
  destruct (finite_choice 0 d
    (fun i C => forall v, in_level G k v -> v i * v i <= C * dot d v (H v))) as [C HC].
  - intros i Hi. destruct (Q_in_level G k (delta i) Hk) as [c Hc].
    destruct (Hcombination c N (le_n N)) as [C HC]. exists C. intros v Hv.
    replace (v i) with (sum_on N (support G k) (fun j => c j * dot d (x j) v)).
    { specialize (HC v). unfold sum_on. lra. }
    rewrite <- (dot_delta d i v), dot_sym, <- (Q_dot G k), (veq_dot_r Hc), dot_on by auto.
    apply sum_on_ext. intros n _ Hn.
    now rewrite <- (veq_dot_r (Q_row G k n Hk Hn)), Q_dot, dot_sym.
  - exists (sum d C). intros v Hv. rewrite <- sum_scal_r. apply sum_le. auto.
Qed.

Lemma block_bounded : exists K, forall v, norm d (Q (H v)) <= K * norm d v.
Proof.
  exists (sum_on N (support G k) (fun n => a n * norm d (x n) * norm d (Q (x n)))). intros v.
  rewrite (norm_ext d _
    (comb_on N (support G k) (fun n => a n * dot d (x n) v) (fun n => Q (x n)))).
  - rewrite Rmult_comm, <- sum_on_scal. apply norm_on. intros n _ _.
    pose proof (Rmult_le_pos _ _ (Rlt_le _ _ (a_pos n)) (norm_nonneg d (Q (x n)))) as Hpos.
    pose proof (Rmult_le_compat_l _ _ _ Hpos (dot_le d (x n) v)).
    rewrite Rabs_mult, Rabs_pos_eq by (left; apply a_pos). lra.
  - apply veq_iff. intros z. rewrite Q_adjoint by auto. unfold H_. rewrite !dot_on.
    apply sum_on_ext. intros. now rewrite (Q_adjoint G k _ z).
Qed.

Lemma block_contracts : exists c g0, 0 < c /\ 0 < g0 /\
  forall g v, 0 < g <= g0 -> in_level G k v ->
  norm d (axpy v (- g) (Q (H v))) <= (1 - 2 * c * g) * norm d v.
Proof.
  destruct block_coercive as [C HC], block_bounded as [K HK].
  pose proof (Rabs_pos C) as Habs. pose proof (Rle_abs C) as HCabs.
  pose proof (pow2_ge_0 K) as HK2.
  pose proof (inverse_range (Rabs C + 1) ltac:(lra)) as Hlambda.
  set (lambda := / (Rabs C + 1)) in *.
  exists (lambda / 4), (lambda / (K ^ 2 + 1)). split; [lra |]. split; [apply div_pos; lra |].
  intros g v [Hg Hsmall] Hv. apply (Rmult_le_compat_r (K ^ 2 + 1)) in Hsmall; [| lra].
  replace (_ / _ * _) with lambda in Hsmall by (field; lra).
  assert (Hshare : lambda * g <= 1) by nra.
  apply norm_le; [apply Rmult_le_pos; [lra | apply norm_nonneg] |].
  assert (Hlower : lambda * dot d v v <= dot d v (H v)).
  { rewrite Rmult_comm. apply div_le; [lra |]. specialize (HC v Hv). pose proof (H_nonneg v).
    nra. }
  pose proof (pow_incr _ _ 2 (conj (norm_nonneg d _) (HK v))) as Hupper.
  dots. rewrite (dot_sym d (Q _) v), (Q_dot G k _ v) by auto. rewrite <- !norm_sq in *.
  apply (Rmult_le_compat_l g) in Hlower; [| lra].
  apply (Rmult_le_compat_l (g ^ 2)) in Hupper; [| apply pow2_ge_0].
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hg) (pow2_ge_0 (norm d v))) as Hscale.
  apply (Rmult_le_compat_l _ _ _ Hscale) in Hsmall.
  pose proof (pow2_ge_0 (g * norm d v)). pose proof (pow2_ge_0 (lambda * g * norm d v)). lra.
Qed.
End Block.

Section Coefficients.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Context {dl : R -> R} {w : nat -> vec} (Hrun : good_run d N x dl eta w).
Context {limit : vec} (Hlimit : converges d (r_ p w) limit) (Hperp : perp p (depth p) limit).
Local Notation M := (depth p).
Local Notation part k t := (Q_ p k (r_ p w t)).
Local Notation rho k t := (norm d (part k t)).

(* g_k rho_k is small beside g_q. Both indices are levels. *)
Definition settled_to (q k : nat) : Prop := small (rate (S q)) (fun t => rate (S k) t * rho k t).

Lemma rho_vanishes k : (k < M)%nat -> tends_to (fun t => rho k t) 0.
Proof.
  intros Hk. rewrite <- (norm_vanishes d vzero) by now intros i _.
  apply (converges_norm d (fun t => part k t)), converges_iff. intros z.
  apply (lim_ext eventually _ _ _ _ (converges_dot d _ _ (Q_ p k z) Hlimit)).
  - intros t. symmetry. now apply Q_adjoint.
  - rewrite dot_zero_r, dot_sym. apply (level_within p k M); auto using Q_in_level.
Qed.

Lemma deep_is_settled q k : (q <= k < M)%nat -> settled_to q k.
Proof.
  intros Hk. apply (small_ext _ _ (fun t => rho k t * rate (S k) t)); [| now_at t; ring].
  apply small_factor; [apply rho_vanishes; lia |].
  use (rate_decreases (S q) (S k) ltac:(lia)). use (rate_positive (S k)). now_at t.
  intros. rewrite Rabs_pos_eq; lra.
Qed.

Lemma margin_by_length h m k v : small h (fun t => rate m t * rho k t) ->
  small h (fun t => rate m t * dot d v (part k t)).
Proof.
  intros Hsmall. apply (small_le _ _ _ (norm d v) Hsmall). now_at t.
  rewrite !Rabs_mult, (Rabs_pos_eq _ (norm_nonneg d _)).
  pose proof (Rmult_le_compat_l _ _ _ (Rabs_pos (rate m t)) (dot_le d v (part k t))). lra.
Qed.

Section Step.
Variable q : nat.
Hypothesis Hsettled : forall k, (k < M)%nat -> settled_to q k.
Local Notation h := (rate (S (S q))).

(* An earlier level's part, at the rate of a deeper level, gains a factor 1 / L. *)
Lemma earlier_part j m : (j < m < M)%nat -> small h (fun t => rate (S m) t * rho j t).
Proof.
  intros Hj. destruct (le_lt_dec j q) as [Hjq | Hqj].
  - intros e He. use (Hsettled j ltac:(lia) e He). use (rate_decreases (S (S j)) (S m) ltac:(lia)).
    use (rate_positive (S m)). use (rate_positive (S j)). use (Log_diverges (S q) 1).
    now_at t. unfold rate. rewrite (g_next (S j)), (g_next (S q)).
    intros Hone Hgj Hgm Hle Hsmall. pose proof (norm_nonneg d (part j t)) as Hrho.
    pose proof (Log_earlier (S j) (S q) _ ltac:(lia) Hone) as Hclocks.
    rewrite Rabs_pos_eq in * by (apply Rmult_le_pos; lra).
    apply Rle_trans with (g_ (S j) (INR t) * rho j t * / Log (S j) (INR t)).
    { clear - Hle Hrho. nra. }
    rewrite <- Rmult_assoc. apply Rmult_le_compat; auto; [apply Rmult_le_pos; lra | |].
    + left. apply Rinv_0_lt_compat. lra.
    + apply Rinv_le_contravar; lra.
  - apply (small_le _ _ _ 1 (deep_is_settled (S q) j ltac:(lia))).
    use (rate_decreases (S j) (S m) ltac:(lia)). use (rate_positive (S m)). now_at t.
    intros Hpos Hle. pose proof (norm_nonneg d (part j t)). rewrite !Rabs_pos_eq; nra.
Qed.

Lemma own_part m n : (m < M)%nat -> support p m n ->
  small h (fun t => rate (S m) t * (z_ p w n t - dot d (x n) (part m t))).
Proof.
  intros Hm Hn.
  apply (small_ext _ _ (fun t => sum m (fun j => rate (S m) t * dot d (x n) (part j t)))).
  - apply (small_sum _ m (fun j t => _ * dot d (x n) (part j t)) (rate_nonneg _)).
    intros j Hj. apply margin_by_length, earlier_part. lia.
  - now_at t.
    rewrite sum_scal, Q_sum, Q_difference, (P_dot p (S m)) by auto using support_within with arith.
    unfold z_. ring.
Qed.

Variable k : nat.
Hypothesis Hk : (k < M)%nat.
Hypothesis Hdeeper : forall m, (k < m < M)%nat -> settled_to (S q) m.
Local Notation scale := (fun t => rate (S k) t * rho k t + h t).

Lemma h_below_scale : eventually (fun t => h t <= scale t).
Proof. use (rate_positive (S k)). now_at t. pose proof (norm_nonneg d (part k t)). nra. Qed.

Lemma scale_nonneg : nonneg scale.
Proof. use h_below_scale. use (rate_positive (S (S q))). now_at t. lra. Qed.

Local Notation force n t :=
  (W_ p n (INR t) * (gamma dl (dot d (x n) (w t)) * exp (- z_ p w n t) - 1)).

Lemma deeper_force m n : (k < m < M)%nat -> support p m n -> small h (fun t => force n t).
Proof.
  intros Hm Hn.
  assert (Hz : small h (fun t => rate (S m) t * z_ p w n t)).
  { apply (small_ext _ _ _ (small_plus _ _ _ (own_part m n ltac:(lia) Hn)
                              (margin_by_length _ _ _ (x n) (Hdeeper m Hm)))). now_at t. ring. }
  pose proof (support_force p Hrun Hlimit Hperp (S (S q)) m n h 1 ltac:(lia) Hn
                (filter_all _ (fun t => Rle_refl _)) (Hz 1 Rlt_0_1)) as Hforce.
  apply (small_ext _ _ _ (small_plus _ _ _ Hforce (small_scal _ (- a_ p n) _ Hz))). now_at t. ring.
Qed.

Lemma own_force n : support p k n ->
  small scale (fun t => force n t + a_ p n * (rate (S k) t * dot d (x n) (part k t))).
Proof.
  intros Hn. pose proof (small_weaken _ _ _ (own_part k n Hk Hn) h_below_scale) as Hz.
  assert (Hforce : small scale (fun t => force n t + a_ p n * (rate (S k) t * z_ p w n t))).
  { apply (support_force p Hrun Hlimit Hperp (S (S q)) k n _ (1 + norm d (x n)));
      auto using h_below_scale.
    use (Hz 1 Rlt_0_1). use (rate_positive (S k)). use (rate_positive (S (S q))). now_at t.
    intros Hh Hg. pose proof (dot_le d (x n) (part k t)) as Hdot. rewrite !abs_iff in *.
    pose proof (Rmult_le_pos _ _ (norm_nonneg d (x n)) (Rlt_le _ _ Hh)).
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hg) (proj1 Hdot)).
    pose proof (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hg) (proj2 Hdot)). lra. }
  apply (small_ext _ _ _ (small_plus _ _ _ Hforce (small_scal _ (- a_ p n) _ Hz))). now_at t. ring.
Qed.

Lemma linear_step v : in_level p k v -> small scale (fun t =>
  dot d (r_step p w t) v + rate (S k) t * dot d v (H_ p (a_ p) k (part k t))).
Proof.
  intros Hv. set (pull t := rate (S k) t * dot d v (H_ p (a_ p) k (part k t))).
  assert (Hsupports : small scale (fun t => sum M (fun m =>
    sum_on N (support p m) (fun n => force n t * dot d (x n) v) + delta k m * pull t))).
  { apply (small_sum _ M (fun m t => _ + delta k m * pull t) scale_nonneg). intros m Hm.
    unfold delta. destruct Nat.eq_dec as [-> | Hne].
    - apply (small_ext _ _ _ (small_on _ N (support p k) _ scale_nonneg
               (fun n _ Hn => small_scal _ (dot d (x n) v) _ (own_force n Hn)))).
      now_at t. unfold pull. rewrite Rmult_1_l, dot_H, <- sum_on_scal, <- sum_on_plus.
      apply sum_on_ext. intros. ring.
    - eapply small_ext; [| now_at t; rewrite Rmult_0_l; apply Rplus_0_r].
      apply (small_on _ N _ (fun n t => force n t * _) scale_nonneg). intros n _ Hn.
      destruct (le_lt_dec m k).
      + apply (small_ext _ _ _ (small_0 _ scale_nonneg)). now_at t.
        rewrite (level_unseen p m n k v) by (auto; lia). ring.
      + eapply small_ext; [| now_at t; apply Rmult_comm].
        apply small_scal, (small_weaken h), h_below_scale. now apply (deeper_force m). }
  pose proof (small_sum h M _ (rate_nonneg _) (fun m Hm =>
    small_on h N (slack p m) _ (rate_nonneg _) (fun n _ Hn =>
      small_scal h (dot d (x n) v) _ (slack_faint p Hrun Hlimit _ m n Hm Hn)))) as Hslack.
  pose proof (small_plus h _ _ (drift_faint p _ v) Hslack) as Hrest.
  apply (small_ext _ _ _ (small_plus _ _ _ Hsupports (small_weaken _ _ _ Hrest h_below_scale))).
  now_at t. rewrite (r_step_forces p Hrun), sum_plus, (sum_delta M k (fun _ => pull t)) by auto.
  erewrite (sum_ext M (fun m => sum_on N (slack p m) _))
    by (intros; apply sum_on_ext; intros; apply Rmult_comm).
  unfold pull. lra.
Qed.

Lemma settles_further : (k <= q)%nat -> settled_to (S q) k.
Proof.
  intros Hkq.
  destruct (block_contracts p (a_ p) k (a_positive p) Hk) as (c & g0 & Hc & Hg0 & Hpull).
  set (f t := fade (S k) (S (S q)) (INR t)).
  assert (Hh : forall t, h t = rate (S k) t * f t) by (intros; apply g_fade; lia).
  set (pulled t := axpy (part k t) (- rate (S k) t) (Q_ p k (H_ p (a_ p) k (part k t)))).
  assert (Hrate : tends_to (rate (S k)) 0).
  { intros e He. use (rate_deeper 0 (S k) ltac:(lia) e He). now_at t.
    unfold rate at 2. unfold g_. rewrite fade_same, abs_iff. lra. }
  assert (Hrho : small f (fun t => rho k t)).
  { apply (relaxation (rate (S k)) f _ (fun t => norm d (vsub (part k (S t)) (pulled t))) c); auto.
    - intros Hsummable. apply (gam_diverges (S k)), (summable_le _ _ Hsummable).
      use (g_gam (S k)). now_at t. unfold rate. lra.
    - use (rate_positive (S k)). use (eventually_ready (S (S q))). now_at t. intros Hready Hg.
      repeat split; auto using norm_nonneg. apply fade_range; auto. lia.
    - apply (small_weaken h); [apply fade_slow; lia | now_at t; rewrite Hh; lra].
    - apply (small_weaken scale); [| now_at t; rewrite Hh; lra].
      apply (small_norm d _ _ scale_nonneg). intros z.
      apply (small_ext _ _ _ (linear_step _ (Q_in_level p k z Hk))). now_at t.
      unfold pulled, r_step. rewrite (dot_sym d _ (Q_ p k z)). dots.
      rewrite !(Q_adjoint p k _ z) by auto. ring.
    - use (Hrate g0 Hg0). use (rate_positive (S k)). now_at t. intros Hpos Hsmall.
      rewrite (norm_ext d (part k (S t)) (vadd (pulled t) (vsub (part k (S t)) (pulled t))))
        by (intros i _; unfold vadd, vsub; ring).
      eapply Rle_trans; [apply norm_add | apply Rplus_le_compat_r].
      apply Hpull; [lra | now apply Q_in_level]. }
  intros e He. use (Hrho e He). use (rate_positive (S k)). now_at t. intros Hpos Hsmall.
  rewrite Hh, Rabs_mult, (Rabs_pos_eq (rate _ _)) by lra. nra.
Qed.
End Step.

Lemma all_settled q : forall k, (k < M)%nat -> settled_to q k.
Proof.
  induction q; [intros k Hk; apply deep_is_settled; lia |].
  apply downward_induction. intros k Hk Hdeeper.
  destruct (le_lt_dec k q); [now apply settles_further | apply deep_is_settled; lia].
Qed.

Lemma level_of_path k t z : (k < M)%nat -> in_level p k z ->
  dot d z (q_ p t) = Log (S k) t * dot d z (w_level p k) + dot d z (w_part p k)
                     + sum_range (S k) M (fun m => fade (S k) (S m) t * dot d z (w_check p k m)).
Proof.
  intros Hk Hz.
  assert (Hother : forall j v, (j < M)%nat -> j <> k -> in_level p j v -> dot d z v = 0).
  { intros j v Hj Hne. apply (levels_orthogonal p k j); auto. }
  unfold w_tilde. rewrite dot_q, dot_mix, sum_plus, sum_pairs. unfold w_tilde.
  rewrite dot_vsum, !(sum_only M k); auto; [ring | ..]; intros j Hj Hne.
  - apply range_0. intros m Hm. rewrite (Hother j); auto; [ring | apply check_in_level; lia].
  - rewrite (Hother j); auto; [ring | now apply (w_level_in_span (is_recursion p))].
  - apply (Hother j); auto. now apply (parts_solve _ _ _ _ p).
Qed.

Theorem checks_are_coefficients k : (k < M)%nat ->
  let expansion t :=
    vadd (vadd (vscale (Log (S k) t) (w_level p k)) (w_part p k))
         (comb (M - S k) (fun j => fade (S k) (S (S k + j)) t) (fun j => w_check p k (S k + j))) in
  tends_to (fun t => norm d (vsub (Q_ p k (w t)) (expansion (INR t))) / fade (S k) M (INR t)) 0.
Proof.
  intros Hk expansion e He. use (all_settled (M - 1) k Hk e He).
  use (eventually_ready M). use (rate_positive (S k)). now_at t. intros Hg Hready.
  pose proof (fade_range (S k) M _ Hready Hk) as Hfade.
  pose proof (norm_nonneg d (part k t)) as Hrho.
  replace (S (M - 1)) with M by lia. unfold rate in *. rewrite (g_fade (S k) M), abs_iff by auto.
  intros [_ Hsmall]. rewrite (norm_ext d (vsub _ _) (part k t)).
  { split; [apply le_div | apply div_le]; nra. }
  apply veq_iff. intros z. unfold r_, expansion.
  rewrite dot_sub_r, !Q_adjoint, dot_sub_r, (level_of_path k) by auto using Q_in_level.
  assert (Hfixed : forall v, in_level p k v -> dot d (Q_ p k z) v = dot d z v).
  { intros v Hv. rewrite !(dot_sym d _ v). now apply Q_dot. }
  rewrite !dot_add, dot_scale_r, dot_comb_r, (Hfixed (w_level p k)), (Hfixed (w_part p k)).
  - do 2 f_equal. apply sum_ext. intros j Hj. rewrite Hfixed; auto. apply check_in_level. lia.
  - now apply (parts_solve _ _ _ _ p).
  - now apply (w_level_in_span (is_recursion p)).
Qed.
End Coefficients.
