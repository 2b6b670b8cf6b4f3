(* The residual enters every ball around zero, and hardly leaves it (Appendix A.3).

   When the support vectors span the data, r = P_1 r, so the strict increment lemma applies
   whenever r is outside the ball. There |r|^2 + T + 2 C2 log t does not increase, which cannot go
   on for ever. After a visit to the ball, |r|^2 + T stays below its value at the first step
   out. *)
From ImplicitBias Require Export AppendixA.Increment AppendixA.Steps.

Section Run.
Context {s : run}.
Hypothesis Hs : depth_one_run s.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation x := (point s).
Local Notation w := (iterate s).

Theorem later_increments_exist : exists T, later_increments s T /\ tends_to T 0.
Proof.
  destruct (increments_have_sum Hs) as [total Htotal].
  set (f t := norm d (dr s t) ^ 2) in *. exists (fun k => total - sum k f). split.
  - intros k e He. destruct (Htotal e He) as [m0 Hclose]. exists m0. intros m Hm.
    specialize (Hclose (k + m)%nat ltac:(lia)). rewrite sum_split in Hclose. unfold f in *. lra.
  - intros e He. use (Htotal e He). now_at k. fold f. lra.
Qed.

Variable T : nat -> R.
Hypothesis HT : later_increments s T.

Lemma later_step k : T k = norm d (dr s k) ^ 2 + T (S k).
Proof.
  apply (lim_unique eventually (fun m => sum (1 + m) (fun j => norm d (dr s (k + j)) ^ 2))).
  - intros e He. apply (eventually_next _ (HT k e He)).
  - apply (lim_ext eventually _ _ _ _
      (lim_plus eventually _ _ _ _ (lim_const eventually (norm d (dr s k) ^ 2)) (HT (S k)))); auto.
    intros m. rewrite sum_split. cbn [sum]. rewrite Nat.add_0_r, Rplus_0_l. f_equal.
    apply sum_ext. intros j _. now rewrite Nat.add_assoc, Nat.add_1_r.
Qed.

Lemma later_nonneg k : 0 <= T k.
Proof.
  apply (lim_le eventually _ _ _ _ (lim_const eventually 0) (HT k)). now_at m.
  apply sum_nonneg. auto using pow2_ge_0.
Qed.

Lemma later_decreasing k t : (k <= t)%nat -> T t <= T k.
Proof.
  induction 1 as [| t _ IH]; [lra |].
  pose proof (later_step t). pose proof (pow2_ge_0 (norm d (dr s t))). lra.
Qed.

Lemma later_vanishes : tends_to T 0.
Proof.
  destruct later_increments_exist as (T' & HT' & Hlimit).
  apply (lim_ext eventually _ _ _ _ Hlimit); auto. intros k.
  apply (lim_unique eventually _ _ _ (HT' k) (HT k)).
Qed.

Lemma energy_step t :
  norm d (r s (S t)) ^ 2 + T (S t) = norm d (r s t) ^ 2 + T t + 2 * growth s t.
Proof.
  rewrite (later_step t), !norm_pow, (square_grows d (r s (S t)) (r s t)). unfold growth, dr. ring.
Qed.

Hypothesis Hspans : forall n, (n < N)%nat -> in_span d N x (is_support s) (x n).
Hypothesis Hstart : in_span d N x (fun _ => True) (vsub (w O) (w_tilde s)).

Theorem residual_is_projected t : is_projection s (r s t) (r s t).
Proof.
  split; [| intros n _ _; dots; ring]. apply in_span_iff. intros y Hy.
  assert (Hrows : forall n, (n < N)%nat -> dot d (x n) y = 0).
  { intros n Hn. apply (span_orthogonal d N x (is_support s)); auto. }
  assert (Hfixed : dot d (w t) y = dot d (w O) y).
  { induction t as [| t IH]; auto. pose proof (step_rep (run_descent (is_good Hs)) t y) as H.
    rewrite sum_0 in H by (intros n Hn; rewrite Hrows by auto; ring).
    unfold step in H. rewrite dot_sub_l in H. lra. }
  generalize (span_orthogonal d N x _ _ y Hstart (fun n Hn _ => Hrows n Hn)).
  unfold r, residual. dots. rewrite (w_hat_on_supports (is_balanced s Hs)), sum_on_0; [lra |].
  intros n Hn _. rewrite Hrows by auto. ring.
Qed.

Section Ball.
Variables (eps1 C2 : R) (t2 : nat).
Hypotheses (Heps : 0 < eps1) (HC2 : 0 < C2).
Hypothesis Hpull : forall t, (t2 <= t)%nat ->
  1 <= INR t /\ (eps1 <= norm d (r s t) -> growth s t <= - C2 / INR t).

Lemma falls_outside k t : (t2 <= k)%nat -> (k <= t)%nat ->
  (forall u, (k <= u < t)%nat -> eps1 <= norm d (r s u)) ->
  norm d (r s t) ^ 2 <= norm d (r s k) ^ 2 - 2 * C2 * (ln (INR t) - ln (INR k)) + T k.
Proof.
  intros Hk Hkt Houtside. pose proof (later_nonneg t) as Hnonneg.
  enough (norm d (r s t) ^ 2 + T t + 2 * C2 * ln (INR t)
          <= norm d (r s k) ^ 2 + T k + 2 * C2 * ln (INR k)) by lra.
  clear Hnonneg. induction Hkt as [| t Hkt IH]; [lra |].
  destruct (Hpull t ltac:(lia)) as [Ht Hgrowth]. specialize (Hgrowth (Houtside t ltac:(lia))).
  specialize (IH ltac:(intros; apply Houtside; lia)).
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ HC2) (proj1 (log_lag (INR t) ltac:(lra)))).
  rewrite energy_step, S_INR, ln_next; lra.
Qed.

Lemma enters k : exists t, (k <= t)%nat /\ norm d (r s t) < eps1.
Proof.
  apply NNPP. intros Hnever. set (j := (k + t2)%nat). apply (filter_false eventually).
  use (L_diverges 1 (ln (INR j) + (norm d (r s j) ^ 2 + T j + 1) / (2 * C2))).
  use (eventually_ge j). now_at t. cbn [L]. intros Hjt Hlate.
  assert (Hfall := falls_outside j t ltac:(lia) Hjt).
  apply (Rmult_le_compat_l (2 * C2)) in Hlate; [| lra]. rewrite Rmult_plus_distr_l in Hlate.
  replace (2 * C2 * (_ / _)) with (norm d (r s j) ^ 2 + T j + 1) in Hlate by (field; lra).
  pose proof (pow2_ge_0 (norm d (r s t))).
  enough (Houtside : forall u, (j <= u < t)%nat -> eps1 <= norm d (r s u))
    by (specialize (Hfall Houtside); lra).
  intros u Hu. apply Rnot_lt_le. intros Hinside. apply Hnever. exists u. split; [lia | auto].
Qed.

Lemma leaves_by_little k t : (k <= t)%nat -> norm d (r s t) < eps1 ->
  norm d (r s (S t)) <= eps1 + sqrt (T k).
Proof.
  intros Hkt Hinside. pose proof (norm_difference d (r s (S t)) (r s t)) as H. apply abs_iff in H.
  enough (norm d (dr s t) <= sqrt (T k)) by (unfold dr in *; lra).
  apply sqrt_le_1_alt. rewrite <- norm_pow.
  pose proof (later_step t). pose proof (later_nonneg (S t)).
  pose proof (later_decreasing k t Hkt).
  lra.
Qed.

Lemma stays_near k t : (t2 <= k)%nat -> (k <= t)%nat -> norm d (r s k) < eps1 ->
  norm d (r s t) ^ 2 <= (eps1 + sqrt (T k)) ^ 2 + T k.
Proof.
  intros Hk Hkt Hinside. pose proof (later_nonneg t) as Hnonneg.
  enough (norm d (r s t) ^ 2 + T t <= (eps1 + sqrt (T k)) ^ 2 + T k) by lra.
  clear Hnonneg. induction Hkt as [| t Hkt IH].
  - apply Rplus_le_compat_r, pow_incr. pose proof (sqrt_pos (T k)).
    split; [apply norm_nonneg | lra].
  - destruct (Rle_lt_dec eps1 (norm d (r s t))) as [Hout | Hin].
    + destruct (Hpull t ltac:(lia)) as [Ht Hgrowth]. specialize (Hgrowth Hout).
      pose proof (div_pos C2 (INR t) HC2 ltac:(lra)). rewrite energy_step. lra.
    + apply Rplus_le_compat; [apply pow_incr | apply later_decreasing; lia].
      auto using norm_nonneg, leaves_by_little.
Qed.
End Ball.

Theorem refined_limit_excursions eps1 : 0 < eps1 -> exists C2, 0 < C2 /\ eventually (fun k =>
  (forall t, (k <= t)%nat -> (forall u, (k <= u < t)%nat -> eps1 <= norm d (r s u)) ->
     norm d (r s t) ^ 2 <= norm d (r s k) ^ 2 - 2 * C2 * ln (INR t / INR k) + T k) /\
  (exists t, (k <= t)%nat /\ norm d (r s t) < eps1) /\
  (forall t, (k <= t)%nat -> norm d (r s t) < eps1 -> norm d (r s (S t)) <= eps1 + sqrt (T k)) /\
  (forall t, (k <= t)%nat -> norm d (r s k) < eps1 ->
     norm d (r s t) ^ 2 <= (eps1 + sqrt (T k)) ^ 2 + T k)).
Proof.
  intros Heps. destruct (increment_lemma_strict Hs eps1 Heps) as (C2 & HC2 & Hstrict).
  assert (Hpull : eventually (fun t =>
    1 <= INR t /\ (eps1 <= norm d (r s t) -> growth s t <= - C2 / INR t))).
  { use Hstrict. use (time_large 1). now_at t. split; eauto using residual_is_projected. }
  destruct Hpull as [t2 Hpull]. exists C2. split; auto. exists t2. intros k Hk. repeat split.
  - intros t Hkt Houtside. destruct (Hpull k Hk) as [Hk1 _]. pose proof (le_INR _ _ Hkt).
    unfold Rdiv. rewrite ln_mult, ln_Rinv by (try apply Rinv_0_lt_compat; lra).
    now apply (falls_outside eps1 C2 t2).
  - now apply (enters eps1 C2 t2).
  - apply leaves_by_little.
  - intros t. now apply (stays_near eps1 C2 t2).
Qed.

Theorem residual_vanishes : tends_to (fun t => norm d (r s t)) 0.
Proof.
  intros e He. destruct (refined_limit_excursions (e / 4) ltac:(lra)) as (C2 & _ & t2 & Hball).
  destruct (later_vanishes (e / 4 * (e / 4)) ltac:(nra)) as [t3 Hsmall].
  destruct (Hball (t2 + t3)%nat ltac:(lia)) as (_ & (k & Hk & Hinside) & _).
  destruct (Hball k ltac:(lia)) as (_ & _ & _ & Hstays). specialize (Hsmall k ltac:(lia)).
  exists k. intros t Hkt. specialize (Hstays t Hkt Hinside).
  pose proof (norm_nonneg d (r s t)). split; [lra |].
  assert (Hroot : sqrt (T k) <= e / 4).
  { rewrite <- (sqrt_square (e / 4)) by lra. apply sqrt_le_1_alt. lra. }
  pose proof (sqrt_pos (T k)). pose proof (pow_incr (e / 4 + sqrt (T k)) (e / 2) 2 ltac:(lra)).
  apply norm_le; [lra |]. rewrite <- norm_pow. pose proof (pow2_ge_0 e). lra.
Qed.
End Run.
