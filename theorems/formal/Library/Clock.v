(* The iterated logarithms L k, their increments D k, and gam m = 1 / (L 0 * ... * L (m-1)), which
   is the derivative of L m. Concavity of log gives, by induction on m and for large t,

     0 <= D m <= gam m   and   gam m - D m <= m * gam m / L m.

   So gam m is not summable, while gam m / (L m)^2 is. *)
From ImplicitBias Require Export Library.Summable.

Definition D (k t : nat) : R := L k (S t) - L k t.
Definition gam (m t : nat) : R := exp (- sum m (fun k => L (S k) t)).

Lemma L_diverges k : diverges (L k).
Proof.
  induction k; intros K; simpl.
  - destruct (archimed (Rabs K)) as [Hup _].
    destruct (IZN (up (Rabs K))) as [n E]; [apply le_IZR; rabs |].
    rewrite E, <- INR_IZR_INZ in Hup. exists n. intros t Ht. apply le_INR in Ht. rabs.
  - use (IHk (exp K)). now_at t. intros H. rewrite <- (ln_exp K). apply ln_le; auto using exp_pos.
Qed.

Lemma L_next_small k e : 0 < e -> eventually (fun t => L (S k) t <= e * L k t).
Proof.
  intros He. use (L_diverges k 1). use (L_diverges k (2 / e * ln (2 / e))).
  now_at t. intros Hlarge Hone. simpl. pose proof (div_pos 2 e ltac:(lra) He) as Hinv.
  pose proof (ln_tangent (2 / e) (L k t) Hinv ltac:(lra)).
  apply (Rmult_le_reg_r (2 / e)); auto.
  replace (e * L k t * (2 / e)) with (2 * L k t) by (field; lra). lra.
Qed.

Lemma L_small k j e : (k < j)%nat -> 0 < e -> eventually (fun t => L j t <= e * L k t).
Proof.
  intros Hkj He. induction Hkj as [| j _ IH]; [now apply L_next_small |].
  use IH. use (L_next_small j 1 ltac:(lra)). now_at t. lra.
Qed.

Lemma sum_L_nonneg m : eventually (fun t => 0 <= sum m (fun k => L (S k) t)).
Proof.
  use (filter_finite eventually m _ (fun k _ => L_diverges (S k) 0)). now_at t. apply sum_nonneg.
Qed.

Lemma gam_pos m t : 0 < gam m t.
Proof. apply exp_pos. Qed.

Lemma gam_0 t : gam 0 t = 1.
Proof. unfold gam. simpl. now rewrite Ropp_0, exp_0. Qed.

Lemma gam_S m t : 0 < L m t -> gam (S m) t * L m t = gam m t.
Proof.
  intros H. unfold gam. simpl.
  rewrite Ropp_plus_distr, exp_plus, (exp_Ropp (ln _)), exp_ln by auto. field. lra.
Qed.

Lemma gam_mono m j : (m <= j)%nat -> eventually (fun t => gam j t <= gam m t).
Proof.
  induction 1 as [| j _ IH]; [now_at t; lra |].
  use IH. use (L_diverges j 1). now_at t. intros Hone Hle.
  pose proof (gam_S j t ltac:(lra)). pose proof (gam_pos (S j) t). nra.
Qed.

Lemma D_gam m : eventually (fun t =>
  0 <= D m t <= gam m t /\ (gam m t - D m t) * L m t <= INR m * gam m t).
Proof.
  induction m.
  { now_at t. unfold D, L. rewrite gam_0, S_INR. simpl. lra. }
  use IHm. use (L_diverges m 1). use (L_next_small m 1 ltac:(lra)). use (gam_mono 0 m ltac:(lia)).
  now_at t. rewrite gam_0, S_INR. intros Hgam Hnext Hone [HD Hclose].
  pose proof (gam_S m t ltac:(lra)) as Egam. pose proof (gam_pos (S m) t) as Hpos.
  assert (Hupper : D (S m) t * L m t <= D m t).
  { pose proof (ln_tangent (L m t) (L m (S t))). unfold D in *. simpl. lra. }
  assert (Hlower : D m t <= D (S m) t * (L m t + D m t)).
  { pose proof (ln_tangent (L m (S t)) (L m t)). unfold D in *. simpl. lra. }
  assert (H0 : 0 <= D (S m) t) by (clear - Hlower HD Hone; nra).
  assert (H1 : D (S m) t <= gam (S m) t) by (clear - Hupper HD Hone Egam; nra).
  split; auto.
  assert (Hgap : gam m t - D m t <= INR m * gam (S m) t).
  { apply (Rmult_le_reg_r (L m t)); [lra |]. now rewrite Rmult_assoc, Egam. }
  assert (D m t <= D (S m) t * (L m t + 1)) by (clear - Hlower H0 HD Hgam; nra).
  apply Rle_trans with ((gam (S m) t - D (S m) t) * L m t); [apply Rmult_le_compat_l |]; lra.
Qed.

Lemma gam_le_2D m : eventually (fun t => gam m t <= 2 * D m t).
Proof.
  use (D_gam m). use (L_diverges m (2 * INR m + 1)). now_at t. intros Hlarge [_ Hclose].
  pose proof (pos_INR m). pose proof (gam_pos m t). apply (Rmult_le_reg_r (L m t)); nra.
Qed.

(* Bertrand's series, with the potential 4 / L m. *)
Lemma bertrand m : summable (fun t => gam m t * (/ L m t * / L m t)).
Proof.
  exists (fun t => 4 * / L m t).
  use (gam_le_2D m). use (D_gam m). use (L_diverges m 1). use (gam_mono 0 m ltac:(lia)).
  now_at t. rewrite gam_0. unfold D. set (a := L m t). set (b := L m (S t)).
  intros Hgam Ha [HD _] H2D.
  assert (Hinv : 0 < / b) by (apply Rinv_0_lt_compat; lra).
  assert (Hmono : / b <= / a) by (apply Rinv_le_contravar; lra).
  assert (Hratio : / a <= 2 * / b).
  { apply le_div; [lra |]. rewrite Rmult_comm. apply div_le; lra. }
  split; [lra |].
  replace (4 * / a - 4 * / b) with (2 * (b - a) * (/ a * (2 * / b))) by (field; lra).
  apply Rmult_le_compat; [lra | apply Rle_0_sqr | lra | apply Rmult_le_compat_l; lra].
Qed.

Lemma gam_diverges m : ~ summable (gam m).
Proof.
  intros [P HP].
  assert (Hstep : eventually (fun t => L m (S t) + P (S t) <= L m t + P t)).
  { use HP. use (D_gam m). now_at t. unfold D. lra. }
  destruct (filter_ex _ (eventually_decreasing (fun t => L m t + P t) Hstep)) as [T HT].
  apply (filter_false eventually). use HP. use (eventually_ge T).
  use (L_diverges m (L m T + P T + 1)). now_at t. intros Hlarge Ht. apply HT in Ht. lra.
Qed.

Lemma gam_1 t : 0 < L 0 t -> gam 1 t = / L 0 t.
Proof.
  intros H. apply (Rmult_eq_reg_r (L 0 t)); [| lra]. rewrite gam_S, gam_0 by auto. field. lra.
Qed.

Lemma D_square_summable k : square_summable (D (S k)).
Proof.
  apply (summable_le _ _ (bertrand 0)).
  use (D_gam (S k)). use (gam_mono 1 (S k) ltac:(lia)). use (L_diverges 0 1).
  now_at t. intros Hone Hgam [HD _]. rewrite gam_0, <- gam_1, Rmult_1_l by lra.
  apply Rmult_le_compat; lra.
Qed.

(* Any combination of logarithms deeper than L m is negligible beside it. *)
Lemma deeper_negligible m n (b : nat -> R) e : 0 < e ->
  eventually (fun t => - (e * L m t) <= sum n (fun j => L (S (m + j)) t * b j) <= e * L m t).
Proof.
  revert e. induction n; intros e He; cbn [sum].
  { use (L_diverges m 0). now_at t. nra. }
  pose proof (Rabs_pos (b n)) as Hb.
  use (IHn (e / 2) ltac:(lra)). use (L_diverges (S (m + n)) 0).
  use (L_small m (S (m + n)) (e / 2 / (Rabs (b n) + 1)) ltac:(lia) ltac:(apply div_pos; lra)).
  now_at t. intros Hsmall Hpos IH.
  apply (Rmult_le_compat_r (Rabs (b n) + 1)) in Hsmall; [| lra].
  replace (e / 2 / _ * L m t * _) with (e / 2 * L m t) in Hsmall by (field; lra).
  rabs; nra.
Qed.

(* A combination of increments is its first non-zero term, up to a relative error O(1 / L). *)
Lemma leading_increment m M (c : nat -> R) : (m < M)%nat -> (forall k, (k < m)%nat -> c k = 0) ->
  exists C, 0 <= C /\ eventually (fun t =>
    Rabs (sum M (fun k => D (S k) t * c k) - c m * gam (S m) t) * L (S m) t <= C * gam (S m) t).
Proof.
  intros Hm Hzero. induction Hm as [| M Hm (C & HC & IH)]; cbn [sum].
  - pose proof (pos_INR (S m)). pose proof (Rabs_pos (c m)).
    exists (Rabs (c m) * INR (S m)). split; [nra |].
    use (D_gam (S m)). now_at t. intros [HD Hclose].
    rewrite sum_0 by (intros; rewrite Hzero by auto; ring).
    replace (0 + _ - _) with (c m * (D (S m) t - gam (S m) t)) by ring.
    rewrite Rabs_mult, (Rabs_left1 (_ - _)) by lra. nra.
  - pose proof (Rabs_pos (c M)) as Habs. exists (C + Rabs (c M)). split; [lra |].
    use IH. use (D_gam (S M)). use (gam_mono (S (S m)) (S M) ltac:(lia)). use (L_diverges (S m) 1).
    now_at t. set (s := sum M _). intros Hone Hgam [HD _] Hs.
    replace (s + _ - _) with (s - c m * gam (S m) t + D (S M) t * c M) by ring.
    eapply Rle_trans; [apply Rmult_le_compat_r; [lra | apply Rabs_triang] |].
    rewrite Rabs_mult, (Rabs_right (D _ _)) by lra.
    assert (Hterm : D (S M) t * L (S m) t <= gam (S m) t).
    { rewrite <- (gam_S (S m) t) by lra. apply Rmult_le_compat_r; lra. }
    apply (Rmult_le_compat_l _ _ _ Habs) in Hterm. lra.
Qed.
