(* The term of a support vector in the increment of the residual. Its margin is log t - O(1) + z,
   so while z >= -1 the tail's factor gamma is within a power of t of 1. Once |z| is above twice
   both |log gamma| and |log psi|, the term is not positive; below that it is at most |z|. *)
From ImplicitBias Require Export AppendixC.Weights Proofs.Run.

Lemma tail_has_exponents dl :
  tight_tail dl 1 1 -> exists mu_plus mu_minus, tail_exponents dl mu_plus mu_minus.
Proof.
  intros (mu_plus & mu_minus & U & _ & _ & Hplus & Hminus & Htail).
  exists mu_plus, mu_minus. do 2 (split; [assumption |]). exists U. intros u Hu.
  specialize (Htail u Hu). rewrite !Rmult_1_l in Htail. unfold gamma.
  split; apply (Rmult_le_reg_r (exp (- u))); try apply exp_pos; rewrite Rmult_assoc, exp_opp; lra.
Qed.

Lemma power_small K e b :
  0 < e -> 0 < b -> eventually (fun t => K * Rpower (INR t) (- e) <= b).
Proof.
  intros He Hb. use (lim_scal eventually K _ _ (power_vanishes e He) b Hb). now_at t. lra.
Qed.

Lemma power_halved K e b : 0 < e -> 0 < b ->
  eventually (fun t => K * Rpower (INR t) (- e) <= b * Rpower (INR t) (- (e / 2))).
Proof.
  intros He Hb. use (power_small K (e / 2) b ltac:(lra) Hb). now_at t. intros Hsmall.
  replace (- e) with (- (e / 2) + - (e / 2)) by field. rewrite Rpower_plus, <- Rmult_assoc.
  apply Rmult_le_compat_r; [left; apply exp_pos | exact Hsmall].
Qed.

(* The last line of the table, for numbers. *)
Lemma restoring_outside G psi z upper lower :
  3 / 4 <= G -> 0 < psi -> 0 <= upper -> 0 <= lower ->
  (-1 <= z -> 1 - lower / 4 <= G <= 1 + upper / 2) -> 2 * Rabs (ln psi) <= Rabs z ->
  ~ - lower <= z <= upper -> (G * psi * exp (- z) - 1) * z <= 0.
Proof.
  intros HG Hpsi Hupper Hlower Hnear Hlog Houtside.
  assert (Hhalves : exp z = exp (z / 2) * exp (z / 2)) by (rewrite <- exp_plus; f_equal; field).
  pose proof (exp_pos (z / 2)) as Hpos. pose proof (proj1 (abs_iff (ln psi) _) (Rle_refl _)).
  destruct (Rle_dec 0 z) as [Hz | Hz].
  - rewrite (Rabs_pos_eq z) in Hlog by auto. apply restoring_ahead; auto.
    rewrite Hhalves. apply Rmult_le_compat; try lra.
    + pose proof (exp_tangent (z / 2)). lra.
    + rewrite <- (exp_ln psi) by auto. apply exp_le. lra.
  - rewrite (Rabs_left z) in Hlog by lra. apply restoring_behind; [lra |].
    rewrite Hhalves. apply Rmult_le_compat; try lra.
    + destruct (Rle_dec (-1) z).
      * pose proof (exp_below_chord (- (z / 2))) as Hchord. rewrite Ropp_involutive in Hchord. lra.
      * pose proof (exp_below_chord (1 / 2)). pose proof (exp_le (z / 2) (- (1 / 2))). lra.
    + rewrite <- (exp_ln psi) by auto. apply exp_le. lra.
Qed.

Section Cases.
Context {d N : nat} {x : nat -> vec} {eta : R} (p : path d N x eta).
Context {dl : R -> R} {w : nat -> vec} (Hrun : good_run d N x dl eta w).
Local Notation M := (depth p).
Local Notation factor n t := (gamma dl (dot d (x n) (w t))).

Lemma margin_split n t : dot d (x n) (w t) = dot d (x n) (q_ p (INR t)) + z_ p w n t.
Proof. unfold z_, r_. rewrite dot_sub_r. ring. Qed.

Lemma gamma_limit n : (n < N)%nat -> tends_to (fun t => factor n t) 1.
Proof.
  intros Hn e He.
  destruct (tail_has_exponents dl (run_tail Hrun)) as (mp & mm & Hmp & Hmm & U & Htail).
  assert (Hsmall : forall mu, 0 < mu ->
    eventually (fun t => exp (- (mu * dot d (x n) (w t))) <= e)).
  { intros mu Hmu. use (run_margins Hrun n Hn (- ln e / mu)). now_at t. intros Hlarge.
    rewrite <- (exp_ln e) by auto. apply exp_le.
    assert (- ln e / mu * mu = - ln e) by (field; lra). nra. }
  use (Hsmall mp Hmp). use (Hsmall mm Hmm). use (run_margins Hrun n Hn U).
  now_at t. intros Hbounds%Htail. lra.
Qed.

Variables (m n : nat) (mu_plus mu_minus : R).
Hypotheses (Hm : (m < M)%nat) (Hn : support p m n) (Htail : tail_exponents dl mu_plus mu_minus).

Lemma tail_power mu : 0 < mu -> exists K, 0 < K /\ eventually (fun t =>
  -1 <= z_ p w n t -> exp (- (mu * dot d (x n) (w t))) <= K * Rpower (INR t) (- mu)).
Proof.
  intros Hmu. destruct (support_margin_floor p m n Hm Hn) as [c Hfloor].
  exists (exp (mu * (c + 1))). split; [apply exp_pos |]. use Hfloor. now_at t. intros Hq Hz.
  unfold Rpower. rewrite <- exp_plus, margin_split. apply exp_le. nra.
Qed.

Lemma gamma_close : exists K K', 0 < K /\ 0 < K' /\ eventually (fun t => -1 <= z_ p w n t ->
  1 - K' * Rpower (INR t) (- mu_minus) <= factor n t <= 1 + K * Rpower (INR t) (- mu_plus)).
Proof.
  destruct Htail as (Hplus & Hminus & U & Hbounds).
  destruct (tail_power _ Hplus) as (K & HK & Habove), (tail_power _ Hminus) as (K' & HK' & Hbelow).
  exists K, K'. do 2 (split; [assumption |]).
  use Habove. use Hbelow. use (run_margins Hrun n (support_lt (is_recursion p) m n Hm Hn) U).
  now_at t. intros Hgamma%Hbounds. lra.
Qed.

Lemma support_table C0 : 0 < C0 -> eventually (fun t =>
  let z := z_ p w n t in
  let Gamma := a_ p n * g_ (S m) (INR t) * phi p n m (INR t) *
               (factor n t * psi p n m (INR t) * exp (- z) - 1) * z in
  let size := 3 / 2 * a_ p n * g_ (S m) (INR t) in
  let upper := C0 * Rpower (INR t) (- (mu_plus / 2)) in
  let lower := C0 * Rpower (INR t) (- (mu_minus / 2)) in
  let near := 2 * psi_constant p n m / Log m (INR t) in
  (0 <= z <= upper -> Gamma <= size * upper) /\
  (- lower <= z < 0 -> Gamma <= size * lower) /\
  ((0 < m)%nat /\ Rabs z < near -> Gamma <= size * near) /\
  (~ - lower <= z <= upper -> ~ ((0 < m)%nat /\ Rabs z < near) -> Gamma <= 0)).
Proof.
  intros HC0. destruct gamma_close as (K & K' & _ & _ & Hclose), Htail as (Hplus & Hminus & _).
  use Hclose. use (power_halved K _ (C0 / 2) Hplus ltac:(lra)).
  use (power_halved K' _ (C0 / 4) Hminus ltac:(lra)).
  use (gamma_limit n (support_lt (is_recursion p) m n Hm Hn) (1 / 4) ltac:(lra)).
  use (psi_limit p n m (1 / 2) ltac:(lra)). use (phi_limit p n m (1 / 2) ltac:(lra)).
  use (eventually_late p). apply filter_all.
  intros t Hlate Hphi Hpsi Hgamma Hbelow Habove Hnear z Gamma size upper lower near.
  assert (Hlead : 0 < a_ p n * g_ (S m) (INR t)).
  { apply Rmult_lt_0_compat; [apply a_positive | now apply g_range, (late_ready p)]. }
  assert (Hterm : forall b, 0 <= b ->
    (factor n t * psi p n m (INR t) * exp (- z) - 1) * z <= b -> Gamma <= size * b).
  { intros b Hb Hle. unfold Gamma, size. rewrite (Rmult_assoc _ _ z).
    apply Rle_trans with (a_ p n * g_ (S m) (INR t) * phi p n m (INR t) * b).
    - apply Rmult_le_compat_l; auto. apply Rmult_le_pos; lra.
    - apply Rmult_le_compat_r; auto. clear - Hlead Hphi. nra. }
  assert (Hsmall : forall b, Rabs z <= b -> Gamma <= size * b).
  { intros b Hb. apply Hterm; [pose proof (Rabs_pos z); lra |].
    eapply Rle_trans; [apply restoring_at_most_abs | exact Hb]. clear - Hgamma Hpsi. nra. }
  repeat split.
  - intros Hz. apply Hsmall, abs_iff. lra.
  - intros Hz. apply Hsmall, abs_iff. lra.
  - intros [_ Hz]. apply Hsmall. lra.
  - intros Houtside Hfar. rewrite <- (Rmult_0_r size). apply Hterm; [lra |].
    assert (Hwidth : forall e, 0 <= C0 * Rpower (INR t) e).
    { intros e. left. apply Rmult_lt_0_compat; [exact HC0 | apply exp_pos]. }
    apply (restoring_outside _ _ _ upper lower); try apply Hwidth; auto; try lra.
    + unfold upper, lower, z. lra.
    + destruct (Nat.eq_0_gt_0_cases m) as [-> | Hdeep].
      * rewrite first_psi, ln_1, Rabs_R0. pose proof (Rabs_pos z). lra.
      * assert (Hz : ~ Rabs z < near) by tauto.
        pose proof (log_psi_bound p n m _ Hlate Hm). unfold near in Hz. lra.
Qed.

Lemma support_one_bound : exists C, eventually (fun t =>
  W_ p n (INR t) * (factor n t * exp (- z_ p w n t) - 1) * z_ p w n t
  <= C * Rpower (INR t) (- 1 - 2 * Rmin mu_plus mu_minus)).
Proof.
  destruct gamma_close as (K & K' & HK & HK' & Hclose), Htail as (Hplus & Hminus & _).
  destruct (support_margin_floor p m n Hm Hn) as [c Hfloor].
  pose proof (Rmin_pos _ _ Hplus Hminus) as Hmu. set (mu := Rmin mu_plus mu_minus) in *.
  exists (eta * exp c * ((K + K') * (K + K'))).
  use Hclose. use Hfloor. use (power_small (K + K') mu (1 / 2) Hmu ltac:(lra)).
  use (gamma_limit n (support_lt (is_recursion p) m n Hm Hn) (1 / 2) ltac:(lra)).
  use (Log_diverges 0 1).
  now_at t. intros Ht Hgamma Hsmall Hq Hnear. pose proof (run_eta Hrun) as Heta.
  assert (Hpos : 0 < Rpower (INR t) (- mu)) by apply exp_pos.
  set (e := (K + K') * Rpower (INR t) (- mu)) in *.
  assert (Hterm : (factor n t * exp (- z_ p w n t) - 1) * z_ p w n t <= e * e).
  { apply restoring_quadratic; [lra | split; [apply Rmult_le_pos |]; lra |]. intros Hz%Hnear.
    pose proof (Rle_Rpower _ _ _ Ht (Ropp_le_contravar _ _ (Rmin_l mu_plus mu_minus))) as Hl.
    pose proof (Rle_Rpower _ _ _ Ht (Ropp_le_contravar _ _ (Rmin_r mu_plus mu_minus))) as Hr.
    simpl in Hl, Hr. fold mu in Hl, Hr. unfold e. clear - Hz Hl Hr HK HK' Hpos. nra. }
  apply Rle_trans with (eta * (exp c * Rpower (INR t) (-1)) * (e * e)).
  - rewrite Rmult_assoc. apply Rle_trans with (W_ p n (INR t) * (e * e)).
    + apply Rmult_le_compat_l; auto. left. apply Rmult_lt_0_compat; auto using exp_pos.
    + apply Rmult_le_compat_r; [apply Rle_0_sqr |]. apply Rmult_le_compat_l; [lra |].
      unfold Rpower. rewrite <- exp_plus. apply exp_le. lra.
  - replace (-1 - 2 * mu) with (-1 + (- mu + - mu)) by ring. rewrite !Rpower_plus. unfold e. lra.
Qed.
End Cases.

Lemma table_summable m a C : 0 <= a -> 0 <= C ->
  (forall e, 0 < e ->
     absolutely_summable (fun t => a * g_ (S m) (INR t) * (C * Rpower (INR t) (- e)))) /\
  absolutely_summable (fun t => a * g_ (S m) (INR t) * (C / Log m (INR t))).
Proof.
  intros Ha HC. pose proof (Rmult_le_pos _ _ Ha HC) as HaC. split; [intros e He |].
  - apply summable_absolutely.
    + apply (summable_le _ _ (summable_scal _ _ HaC (power_of_t_summable m e He))). now_at t. lra.
    + use (eventually_ready (S m)). now_at t. intros Hg%g_range.
      repeat apply Rmult_le_pos; try lra. left. apply exp_pos.
  - apply summable_absolutely.
    + apply (summable_le _ _ (scale_summable m (a * C))). now_at t. lra.
    + use (scale_positive m). now_at t. intros Hscale.
      pose proof (Rmult_le_pos _ _ HaC Hscale). lra.
Qed.
