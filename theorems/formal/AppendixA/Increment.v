(* The increment lemma and its strict form (Appendices A.2 and A.5).

   If P_1 r is not small then neither is some z_n, whose term is at most -C'/t, while all the other
   terms are o(1/t). If P_1 r is small then so is the drift, and the three bounds add up. *)
From ImplicitBias Require Export AppendixA.Cases.

Section Run.
Context {s : run}.
Local Notation d := (dim s).
Local Notation N := (size s).
Local Notation x := (point s).
Local Notation eta := (step_size s).

Theorem projection_exists v : exists p, is_projection s v p.
Proof.
  destruct (project_exists d N x (is_support s) v) as (q & Hspan & Horth).
  exists (vsub v q). split; auto. intros n Hn Hon. dots. rewrite (Horth n Hn Hon). ring.
Qed.

(* Each coordinate of P_1 v is a fixed combination of the products x_n . v on the support. *)
Lemma projection_coordinate i : (i < d)%nat -> exists K, forall v p b, is_projection s v p ->
  (forall n, (n < N)%nat -> is_support s n -> Rabs (dot d (x n) v) <= b) -> Rabs (p i) <= K * b.
Proof.
  intros Hi. destruct (project_exists d N x (is_support s) (delta i)) as (q & [c Hc] & Hq).
  exists (sum_on N (is_support s) (fun n => Rabs (c n))). intros v p b [Hspan Horth] Hb.
  pose proof (proj1 (comb_on_iff _ _ _ _ _ _) Hc p) as E.
  rewrite dot_sub_l, dot_delta, (dot_sym d q), (span_orthogonal d N x _ p q Hspan Hq) in E by auto.
  rewrite Rminus_0_r in E. rewrite E, Rmult_comm. apply abs_iff.
  rewrite Ropp_mult_distr_l, <- !sum_on_scal.
  split; apply sum_on_le; intros n Hn Hon; specialize (Horth n Hn Hon); rewrite dot_sub_r in Horth;
    replace (dot d (x n) p) with (dot d (x n) v) by lra;
    pose proof (Rmult_le_compat_l _ _ _ (Rabs_pos (c n)) (Hb n Hn Hon)) as H;
    rewrite <- Rabs_mult in H; apply abs_iff in H; lra.
Qed.

Theorem large_projection_shows eps1 : 0 < eps1 -> exists eps2, 0 < eps2 /\
  forall v p, is_projection s v p -> eps1 <= norm d p ->
  exists n, (n < N)%nat /\ is_support s n /\ eps2 <= Rabs (dot d (x n) v).
Proof.
  intros Heps. destruct (finite_choice 0 d _ projection_coordinate) as [K HK].
  pose proof (norm_nonneg d K) as Hnorm. set (eps2 := eps1 / (norm d K + 1)).
  assert (Hpos : 0 < eps2) by (apply div_pos; lra).
  exists eps2. split; auto. intros v p Hp Hlarge. apply NNPP. intros Hnone.
  assert (Hsmall : norm d p <= norm d (vscale eps2 K)).
  { apply norm_le_iff, sum_le. intros i Hi.
    assert (H : Rabs (p i) <= K i * eps2).
    { apply (HK i Hi v); auto. intros n Hn Hon. apply Rnot_lt_le. intros Hn_large.
      apply Hnone. exists n. repeat split; auto. lra. }
    apply abs_iff in H. unfold vscale. clear - H. nra. }
  rewrite norm_scale, Rabs_pos_eq in Hsmall by lra.
  assert (eps2 * (norm d K + 1) = eps1) by (unfold eps2; field; lra). lra.
Qed.

Hypothesis Hs : depth_one_run s.

Let allowance (n : nat) : R := alpha s n * (1 + Rpower (alpha s n / eta) (mu_plus s)).

Lemma allowance_pos n : 0 < allowance n.
Proof.
  pose proof (power_pos (alpha s n / eta) (mu_plus s)).
  apply Rmult_lt_0_compat; [apply (alpha_pos Hs) | lra].
Qed.

Lemma support_terms_late nu : nu <= 1 + 3 / 2 * mu_plus s -> nu <= 1 + mu_minus s / 2 ->
  eventually (fun t => forall n, (n < N)%nat -> is_support s n ->
    support_term s n t <= Rpower (INR t) (- nu) * allowance n).
Proof. intros Hplus Hminus. apply eventually_on. intros n Hn Hon. now apply all_cases. Qed.

Lemma power_negligible K p e : 1 < p -> 0 < e ->
  eventually (fun t => K * Rpower (INR t) (- p) <= e / INR t).
Proof.
  intros Hp He. use (power_small K (p - 1) e ltac:(lra) He). use (time_large 1). now_at t.
  intros Ht Hsmall. replace p with (1 + (p - 1)) by ring. rewrite power_over by lra.
  apply le_div; [lra |]. eapply Rle_trans; [right | apply Hsmall]. field. lra.
Qed.

(* Any constant below the restoring force of one row will do. *)
Theorem strict_from_row n eps2 C2 : (n < N)%nat -> is_support s n -> 0 < eps2 ->
  C2 < restoring_force s n eps2 ->
  eventually (fun t => eps2 <= Rabs (z s n t) -> growth s t <= - C2 / INR t).
Proof.
  intros Hn Hon Heps HC2. set (e := (restoring_force s n eps2 - C2) / 3).
  assert (He : 0 < e) by (unfold e; lra). destruct (rates_positive Hs) as [Hplus Hminus].
  destruct (slack_margin_exists _ _ _ _ (proj1 (is_balanced s Hs))) as [theta Htheta].
  set (nu := Rmin (1 + 3 / 2 * mu_plus s) (1 + mu_minus s / 2)).
  assert (Hnu : 1 < nu) by (apply Rmin_glb_lt; lra).
  use (power_negligible (sum_on N (is_support s) allowance) nu e Hnu He).
  use (support_terms_late nu (Rmin_l _ _) (Rmin_r _ _)). use (case_away Hs n Hn eps2 Heps).
  use (power_negligible (2 * eta * slack_weight s) theta e (proj1 Htheta) He).
  use (non_support_late Hs theta Htheta). use (drift_negligible Hs e He). use (time_large 1).
  now_at t. intros Ht Hdrift Hslack Hslack_small Hrow Hterms Hterms_small Hz. specialize (Hrow Hz).
  assert (HI : term_I s t <= e / INR t) by (apply le_div; lra).
  assert (HIII : Rpower (INR t) (- nu) * allowance n - support_term s n t
                 <= Rpower (INR t) (- nu) * sum_on N (is_support s) allowance + -1 * term_III s t).
  { rewrite <- sum_on_scal. unfold term_III. change sum_over with sum_on.
    rewrite <- (sum_on_lin N _ _ _ _
      (fun m => Rpower (INR t) (- nu) * allowance m - support_term s m t)) by (intros; ring).
    apply (term_le_sum_on N _ (fun m => _ * allowance m - support_term s m t)); auto.
    intros m Hm Hm_on. specialize (Hterms m Hm Hm_on). lra. }
  pose proof (Rmult_lt_0_compat _ _ (power_pos (INR t) (- nu)) (allowance_pos n)).
  rewrite (increment_split Hs) by lra. unfold e in *. lra.
Qed.

Theorem increment_lemma_strict eps1 : 0 < eps1 -> exists C2, 0 < C2 /\ eventually (fun t =>
  forall p, is_projection s (r s t) p -> eps1 <= norm d p -> growth s t <= - C2 / INR t).
Proof.
  intros Heps1. destruct (large_projection_shows eps1 Heps1) as (eps2 & Heps2 & Hshows).
  assert (HN : (0 < N)%nat) by (destruct (is_standing s Hs) as [[eta_max Hrun] _]; apply Hrun).
  destruct (minimum_attained N (fun n => restoring_force s n eps2) HN) as (k & _ & Hk).
  pose proof (restoring_force_pos Hs k eps2 Heps2) as Hforce.
  set (C2 := restoring_force s k eps2 / 2). exists C2. split; [unfold C2; lra |].
  assert (Hrows : eventually (fun t => forall n, (n < N)%nat -> is_support s n ->
    eps2 <= Rabs (z s n t) -> growth s t <= - C2 / INR t)).
  { apply eventually_on. intros n Hn Hon. apply strict_from_row; auto.
    pose proof (minimum_le N (fun n => restoring_force s n eps2) n Hn). unfold C2. lra. }
  use Hrows. now_at t. intros Hpull p Hp Hlarge.
  destruct (Hshows _ _ Hp Hlarge) as (n & Hn & Hon & Hz). now apply (Hpull n).
Qed.

Theorem increment_lemma theta : slack_margin d N x (w_hat s) theta ->
  let nu := Rmin (Rmin theta 2) (Rmin (1 + 3 / 2 * mu_plus s) (1 + mu_minus s / 2)) in
  let C1 := norm d (w_hat s) / 2 + 2 * eta * slack_weight s +
    sum_over N (is_support s) (fun n => alpha s n * (1 + Rpower (alpha s n / eta) (mu_plus s))) in
  1 < nu /\ eventually (fun t => growth s t <= C1 * Rpower (INR t) (- nu)).
Proof.
  intros Htheta nu. fold allowance. change sum_over with sum_on. intros C1.
  destruct (rates_positive Hs) as [Hplus Hminus]. split.
  { destruct Htheta as [Htheta _]. repeat apply Rmin_glb_lt; lra. }
  assert (Hnu : nu <= theta /\ nu <= 2 /\ nu <= 1 + 3 / 2 * mu_plus s /\ nu <= 1 + mu_minus s / 2).
  { unfold nu, Rmin. repeat destruct Rle_dec; lra. }
  destruct Hnu as (Hnu_theta & Hnu_2 & Hnu_plus & Hnu_minus). clearbody nu.
  pose proof (norm_nonneg d (w_hat s)) as Hnorm.
  assert (Hweight : 0 <= 2 * eta * slack_weight s).
  { pose proof (run_eta (is_good Hs)). apply Rmult_le_pos; [lra | apply slack_weight_nonneg]. }
  destruct (increment_lemma_strict 1 Rlt_0_1) as (C2 & HC2 & Hstrict).
  use Hstrict. use (support_terms_late nu Hnu_plus Hnu_minus).
  use (non_support_late Hs theta Htheta). use (time_large 1). now_at t. intros Ht HII Hterms Hfar.
  destruct (projection_exists (r s t)) as [p Hp].
  destruct (Rle_lt_dec 1 (norm d p)) as [H | Hnear].
  - assert (0 <= sum_on N (is_support s) allowance).
    { apply sum_on_nonneg. intros. left. apply allowance_pos. }
    apply Rle_trans with 0; [apply (Rle_trans _ _ _ (Hfar p Hp H)), div_le; lra |].
    apply Rmult_le_pos; [unfold C1; lra | left; apply power_pos].
  - assert (HI : term_I s t <= norm d (w_hat s) / 2 * Rpower (INR t) (- nu)).
    { apply (Rle_trans _ _ _ (Rle_abs _)).
      apply (Rle_trans _ _ _ (proj2 (drift_bound Hs t p ltac:(lra) Hp))).
      apply Rle_trans with (norm d (w_hat s) / 2 * (norm d p * Rpower (INR t) (- (1 + 1)))).
      - rewrite power_over, power_inverse by lra. right. field. lra.
      - apply Rmult_le_compat_l; [lra |]. pose proof (power_pos (INR t) (- (1 + 1))) as Hpos.
        pose proof (power_le (INR t) nu (1 + 1) Ht ltac:(lra)) as Hle.
        clear - Hpos Hle Hnear. nra. }
    pose proof (sum_on_le _ _ _ _ Hterms) as HIII. rewrite sum_on_scal in HIII.
    pose proof (Rmult_le_compat_l _ _ _ Hweight (power_le _ _ _ Ht Hnu_theta)).
    rewrite (increment_split Hs) by lra. unfold C1, term_III. change sum_over with sum_on. lra.
Qed.
End Run.
