(* The multiclass theorems. The margins of the reduced rows are the class margins, so the softmax
   loss is a sum over groups of K - 1 reduced rows, and its descent is a weighted run on them. *)
From ImplicitBias Require Export Multiclass.Definitions Multiclass.Grouped AppendixA.Setting.

Lemma indicator_delta k i : indicator (i = k) = delta k i.
Proof. unfold delta. destruct Nat.eq_dec; auto using indicator_true, indicator_false. Qed.

Lemma sum_skipping G c f : (c <= G)%nat ->
  sum (S G) (fun k => indicator (k <> c) * f k) =
    sum G (fun j => f (if (j <? c)%nat then j else S j)).
Proof.
  induction 1 as [| G Hc IH].
  - cbn [sum]. rewrite indicator_false, Rmult_0_l, Rplus_0_r by tauto. apply sum_ext. intros j Hj.
    rewrite indicator_true by lia. destruct (Nat.ltb_spec j c); [ring | lia].
  - cbn [sum] in *. rewrite IH, indicator_true by lia. destruct (Nat.ltb_spec G c); [lia | ring].
Qed.

Lemma norm_by_class d K w : norm (K * d) w ^ 2 = sum K (fun k => norm d (class_vector d w k) ^ 2).
Proof.
  rewrite norm_pow. unfold dot. rewrite sum_groups. apply sum_ext. intros. now rewrite norm_pow.
Qed.

Section Data.
Variables (d N K : nat) (x : nat -> vec) (y : nat -> nat).
Local Notation rows := (reduced d K x y).
Local Notation D := (K * d)%nat.
Local Notation M := (N * (K - 1))%nat.

Section Labels.
Hypothesis Hlabels : forall n, (n < N)%nat -> (y n < K)%nat.

Lemma rival_range n j : (j < K - 1)%nat -> (rival y n j < K)%nat /\ rival y n j <> y n.
Proof. unfold rival. destruct (Nat.ltb_spec j (y n)); lia. Qed.

Lemma rival_onto n k : (n < N)%nat -> (k < K)%nat -> k <> y n ->
  exists j, (j < K - 1)%nat /\ rival y n j = k.
Proof.
  intros Hn Hk Hne. specialize (Hlabels n Hn). unfold rival.
  destruct (le_lt_dec (y n) k); [exists (k - 1)%nat | exists k];
    split; try destruct (Nat.ltb_spec (k - 1) (y n)), (Nat.ltb_spec k (y n)); lia.
Qed.

Lemma reduced_margin n j w : (n < N)%nat -> (j < K - 1)%nat ->
  dot D (rows (n * (K - 1) + j)) w = class_margin d x y w n (rival y n j).
Proof.
  intros Hn Hj. unfold reduced, class_margin. destruct (group_index (K - 1) n j Hj) as [-> ->].
  set (score k := dot d (x n) (class_vector d w k)).
  transitivity (sum K (fun k => delta (y n) k * score k)
                + -1 * sum K (fun k => delta (rival y n j) k * score k)).
  - unfold dot at 1. rewrite sum_groups. apply sum_lin. intros k _. unfold score, dot.
    rewrite <- !sum_scal, <- sum_plus. apply sum_ext. intros i Hi.
    destruct (group_index d k i Hi) as [-> ->]. rewrite !indicator_delta. unfold class_vector.
    ring.
  - rewrite !sum_delta by (auto; now apply rival_range). unfold score. dots. ring.
Qed.

Theorem reduced_rows_are_the_constraints w (P : R -> Prop) :
  (forall m, (m < M)%nat -> P (dot D (rows m) w)) <->
  (forall n k, (n < N)%nat -> (k < K)%nat -> k <> y n -> P (class_margin d x y w n k)).
Proof.
  split; intros H.
  - intros n k Hn Hk Hne. destruct (rival_onto n k Hn Hk Hne) as (j & Hj & <-).
    rewrite <- reduced_margin by auto. apply H. nia.
  - intros m Hm. destruct (group_split _ _ m Hm) as (n & j & Hn & Hj & ->).
    rewrite reduced_margin by auto. apply H; auto; now apply rival_range.
Qed.

Lemma softmax_is_grouped w : softmax_loss d N K x y w = grouped_loss D N (K - 1) rows w.
Proof.
  apply sum_ext. intros n Hn. unfold partition, group_margins. do 2 f_equal.
  pose proof (Hlabels n Hn). replace K with (S (K - 1)) at 1 by lia. rewrite sum_skipping by lia.
  apply sum_ext. intros j Hj. now rewrite reduced_margin.
Qed.

Lemma softmax_partial v i :
  derivable_pt_lim (fun h => softmax_loss d N K x y (fun j => v j + h * indicator (j = i))) 0
                   (-1 * grouped_pull D N (K - 1) rows v (fun j => indicator (j = i))).
Proof.
  eapply derivable_pt_lim_ext; [| apply grouped_derivative]. intros h.
  now rewrite softmax_is_grouped.
Qed.

Theorem softmax_descent_exists eta w0 : exists w, w O = w0 /\ softmax_descent d N K x y eta w.
Proof.
  exists (fun t => Nat.iter t (fun v i =>
    v i - eta * (-1 * grouped_pull D N (K - 1) rows v (fun j => indicator (j = i)))) w0).
  split; auto. intros t i _. eexists. split; [apply softmax_partial | reflexivity].
Qed.

Lemma softmax_step eta w : softmax_descent d N K x y eta w ->
  forall t q, dot D (step w t) q = eta * grouped_pull D N (K - 1) rows (w t) q.
Proof.
  intros Hdescent t q. rewrite grouped_pull_rows, <- (dot_comb_l D), <- dot_scale_l.
  apply veq_dot_l. intros i Hi. destruct (Hdescent t i Hi) as (g & Hg & Hmove).
  unfold step, vsub, vscale. rewrite Hmove, (uniqueness_limite _ _ _ _ Hg (softmax_partial _ _)).
  rewrite grouped_pull_rows, <- (dot_comb_l D), dot_sym. unfold dot at 1.
  erewrite sum_ext by (intros; now rewrite indicator_delta). rewrite sum_delta by auto. ring.
Qed.

Theorem softmax_run_exists : (0 < N)%nat -> (2 <= K)%nat -> separable D M rows ->
  exists eta_max, 0 < eta_max /\ forall eta w0, 0 < eta < eta_max ->
    exists w, w O = w0 /\ softmax_run d N K x y eta w.
Proof.
  intros HN HK Hseparable. set (s2 := sum M (fun m => dot D (rows m) (rows m))).
  assert (Hs2 : 0 <= s2) by (apply sum_nonneg; intros; apply dot_nonneg).
  exists (/ (s2 + 1)). split; [apply Rinv_0_lt_compat; lra |]. intros eta w0 Heta.
  destruct (softmax_descent_exists eta w0) as (w & Hstart & Hdescent).
  exists w. repeat split; auto; [lra |]. exists (1 / 2), s2. repeat split; auto.
  - intros v. rewrite Rmult_comm. unfold s2. rewrite <- sum_scal. apply sum_le. intros m _.
    rewrite (Rmult_comm (dot D v v)). apply cauchy.
  - assert (/ (s2 + 1) * (s2 + 1) = 1) by (field; lra). nra.
Qed.
End Labels.

Variables (eta : R) (w : nat -> vec).
Hypothesis Hrun : softmax_run d N K x y eta w.

Lemma softmax_tracks : tends_to (fun t => softmax_loss d N K x y (w t)) 0 /\
  (0 < M)%nat /\ exists g, weighted_run D M rows eta g w.
Proof.
  destruct Hrun as [HN HK Hlabels Hseparable (Heta & beta & s2 & Hbeta & Hs2 & Hsmall) Hdescent].
  assert (Hcurvature : curvature (K - 1) beta).
  { destruct Hbeta as [Hhalf | [Hquarter HK2]]; [now left | right; split; [auto | lia]]. }
  pose proof (softmax_step Hlabels eta w Hdescent) as Hstep. split; [| split; [nia |]].
  - apply (lim_ext eventually (fun t => grouped_loss D N (K - 1) rows (w t)) _ 0); auto.
    + now apply (grouped_loss_to_zero _ _ _ _ eta beta s2).
    + intros t. now rewrite softmax_is_grouped.
  - eexists. now apply (grouped_weighted _ _ _ _ eta beta s2).
Qed.

Lemma diverges_at_log_rate f c : tends_to (fun t => f t / L 1 t) c -> 0 < c -> diverges f.
Proof.
  intros Hf Hc B. use (Hf (c / 2) ltac:(lra)). use (L_diverges 1 1).
  use (L_diverges 1 (2 * B / c)).
  now_at t. intros Hlarge Hlog [Hrate _].
  replace (f t) with (f t / L 1 t * L 1 t) by (field; lra).
  assert (2 * B / c * c = 2 * B) by (field; lra). nra.
Qed.

Theorem multiclass_loss_to_zero :
  tends_to (fun t => softmax_loss d N K x y (w t)) 0 /\
  diverges (fun t => norm D (w t)) /\
  (forall n k, (n < N)%nat -> (k < K)%nat -> k <> y n ->
     diverges (fun t => class_margin d x y (w t) n k)) /\
  tends_to (fun t => minimum M (fun m => dot D (rows m) (w t)) / L 1 t) 1.
Proof.
  destruct softmax_tracks as (Hloss & HM & g & Hweighted).
  destruct (max_margin_exists _ _ _ (has_separator _ _ _ _ _ _ _ Hrun)) as [v Hv].
  pose proof (least_margin_rate Hweighted v Hv HM) as Hrate. repeat split; auto.
  - apply (diverges_at_log_rate _ (norm D v)).
    + apply (lim_near eventually _ _ _ _
               (converges_norm _ _ _ (grows_along_w_hat Hweighted v Hv))); auto.
      use (L_diverges 1 1). now_at t. intros Hlog.
      rewrite norm_scale, Rabs_pos_eq by (left; apply Rinv_0_lt_compat; lra). lra.
    + apply (norm_pos_of_dot D (rows O)). pose proof (proj1 Hv O HM). lra.
  - intros n k Hn Hk Hne B. use (diverges_at_log_rate _ 1 Hrate Rlt_0_1 B). now_at t.
    intros Hleast.
    apply (reduced_rows_are_the_constraints (has_labels _ _ _ _ _ _ _ Hrun) (w t) (Rle B)); auto.
    intros m Hm. apply (Rle_trans _ _ _ Hleast), (minimum_le M (fun m => dot D (rows m) (w t))),
      Hm.
Qed.

Theorem multiclass_theorem v : max_margin D M rows v ->
  converges D (fun t => vscale (/ L 1 t) (w t)) v /\
  tends_to (fun t => direction_gap D (w t) v) 0 /\
  ((exists alpha, positive_dual D M rows v alpha) -> bounded D (residual w v)).
Proof.
  intros Hv. destruct softmax_tracks as (_ & HM & g & Hweighted). repeat split.
  - apply (grows_along_w_hat Hweighted v Hv).
  - apply (direction_limit Hweighted v Hv HM).
  - intros Hdepth. apply (balanced_iff_depth_one _ _ _ eta) in Hdepth; auto; [| apply Hweighted].
    destruct Hdepth as [p Hp]. apply (balanced_residual_bounded Hweighted v Hv p Hp).
Qed.
End Data.
