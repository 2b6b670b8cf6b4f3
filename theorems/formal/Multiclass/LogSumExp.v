(* The softmax loss of one example, log(1 + sum_j exp(-u_j)), is smooth in its margins.

   Along a direction h its second derivative is the variance of a variable with the values 0 and
   h_j. That is at most a quarter of the squared range, and so at most half the sum of the
   h_j^2. *)
From ImplicitBias Require Export AppendixA.Split.

Definition partition (G : nat) (u : nat -> R) : R := 1 + sum G (fun j => exp (- u j)).
Definition curvature (G : nat) (beta : R) : Prop := beta = 1 / 2 \/ beta = 1 / 4 /\ G = 1%nat.

Lemma partition_ge_1 G u : 1 <= partition G u.
Proof.
  enough (0 <= sum G (fun j => exp (- u j))) by (unfold partition; lra).
  apply sum_nonneg. intros. left. apply exp_pos.
Qed.

Lemma partition_ext G u v : (forall j, u j = v j) -> partition G u = partition G v.
Proof. intros H. unfold partition. f_equal. apply sum_ext. intros j _. now rewrite H. Qed.

Lemma range_squares G (h : nat -> R) : exists lo hi, lo <= 0 <= hi /\
  (forall j, (j < G)%nat -> lo <= h j <= hi) /\ lo * lo + hi * hi <= dot G h h.
Proof.
  unfold dot. induction G as [| G (lo & hi & Hsign & Hrange & Hsq)]; cbn [sum].
  { exists 0, 0. split; [lra | split; [lia | lra]]. }
  exists (Rmin lo (h G)), (Rmax hi (h G)).
  pose proof (Rmin_l lo (h G)). pose proof (Rmax_l hi (h G)). split; [lra | split].
  - intros j Hj. destruct (Nat.eq_dec j G) as [-> | Hne]; [auto using Rmin_r, Rmax_r |].
    specialize (Hrange j ltac:(lia)). lra.
  - pose proof (pow2_ge_0 lo). pose proof (pow2_ge_0 hi). pose proof (pow2_ge_0 (h G)).
    unfold Rmin, Rmax. repeat destruct Rle_dec; lra.
Qed.

Lemma range_curvature G beta (h : nat -> R) : curvature G beta -> exists lo hi, lo <= 0 <= hi /\
  (forall j, (j < G)%nat -> lo <= h j <= hi) /\ (hi - lo) ^ 2 / 4 <= beta * dot G h h.
Proof.
  intros [-> | [-> ->]].
  - destruct (range_squares G h) as (lo & hi & Hsign & Hrange & Hsq).
    exists lo, hi. split; auto. split; auto. pose proof (pow2_ge_0 (lo + hi)). lra.
  - exists (Rmin 0 (h O)), (Rmax 0 (h O)). split; [auto using Rmin_l, Rmax_l | split].
    + intros j Hj. replace j with O by lia. auto using Rmin_r, Rmax_r.
    + unfold dot, Rmin, Rmax. cbn [sum]. destruct Rle_dec; lra.
Qed.

Lemma taylor_upper (f f' f'' : R -> R) M :
  (forall s, derivable_pt_lim f s (f' s)) -> (forall s, derivable_pt_lim f' s (f'' s)) ->
  (forall s, f'' s <= M) -> f 1 <= f 0 + f' 0 + M / 2.
Proof.
  intros Hf Hf' HM. set (c := f' 0).
  enough (c * 0 + M * (0 * 0) * / 2 - f 0 <= c * 1 + M * (1 * 1) * / 2 - f 1) by lra.
  apply (increasing_between (fun s => c * s + M * (s * s) * / 2 - f s)
                            (fun s => c + M * s - f' s)).
  - intros s. differentiate. field.
  - lra.
  - intros s Hs. destruct (mean_value f' f'' 0 s Hf') as (m & _ & E).
    specialize (HM m). unfold c. nra.
Qed.

Section Line.
Variables (G : nat) (u h : nat -> R).
Let moment (c : nat -> R) (s : R) : R := sum G (fun j => exp (- (u j + s * h j)) * c j).
Let total (s : R) : R := partition G (fun j => u j + s * h j).

Lemma moment_derivative c s : derivable_pt_lim (moment c) s (-1 * moment (fun j => c j * h j) s).
Proof.
  unfold moment. rewrite <- sum_scal.
  apply (derivative_sum_below G (fun j s => exp (- (u j + s * h j)) * c j)). intros j _.
  differentiate. ring.
Qed.

Lemma total_derivative s : derivable_pt_lim total s (0 + -1 * moment h s).
Proof.
  apply (derivable_pt_lim_plus (fun _ => 1)); [apply (derivable_pt_lim_const 1) |].
  unfold moment. rewrite <- sum_scal.
  apply (derivative_sum_below G (fun j s => exp (- (u j + s * h j)))). intros j _.
  differentiate. ring.
Qed.

Lemma log_total_derivative s : derivable_pt_lim (fun s => ln (total s)) s (- moment h s / total s).
Proof.
  pose proof (total_derivative s). assert (1 <= total s) by apply partition_ge_1.
  eapply derivative_eq; [apply (derivable_pt_lim_comp total ln); [eauto |] |].
  - apply derivable_pt_lim_ln. lra.
  - field. lra.
Qed.

Lemma variance_bound beta s : curvature G beta ->
  moment (fun j => h j * h j) s / total s - (moment h s / total s) ^ 2 <= beta * dot G h h.
Proof.
  intros Hbeta. destruct (range_curvature G beta h Hbeta) as (lo & hi & Hsign & Hrange & Hsq).
  assert (Htotal : 1 <= total s) by apply partition_ge_1.
  assert (Hchord : moment (fun j => h j * h j) s
                   <= (lo + hi) * moment h s + - (lo * hi) * (total s - 1)).
  { replace (total s - 1) with (sum G (fun j => exp (- (u j + s * h j))))
      by (unfold total, partition; ring).
    unfold moment. rewrite <- !sum_scal, <- sum_plus. apply sum_le. intros j Hj.
    specialize (Hrange j Hj). pose proof (exp_pos (- (u j + s * h j))).
    assert (0 <= exp (- (u j + s * h j)) * (h j - lo) * (hi - h j))
      by (repeat apply Rmult_le_pos; lra).
    lra. }
  set (mean := moment h s / total s). pose proof (pow2_ge_0 (mean - (lo + hi) / 2)).
  enough (moment (fun j => h j * h j) s / total s <= (lo + hi) * mean - lo * hi) by lra.
  apply div_le; [lra |]. replace (moment h s) with (mean * total s) in Hchord
    by (unfold mean; field; lra).
  pose proof (Rmult_le_pos (- lo) hi). lra.
Qed.

Definition group_pull : R := sum G (fun j => / partition G u * exp (- u j) * h j).

Lemma total_at_zero : total 0 = partition G u.
Proof. apply partition_ext. intros. ring. Qed.

Lemma slope_at_zero : - moment h 0 / total 0 = - group_pull.
Proof.
  rewrite total_at_zero. transitivity (- (/ partition G u * moment h 0)); [unfold Rdiv; ring |].
  unfold moment. rewrite <- sum_scal. f_equal. apply sum_ext. intros j _.
  rewrite Rmult_0_l, Rplus_0_r. ring.
Qed.

Lemma log_partition_derivative :
  derivable_pt_lim (fun s => ln (partition G (fun j => u j + s * h j))) 0 (- group_pull).
Proof. rewrite <- slope_at_zero. apply log_total_derivative. Qed.

Lemma log_partition_smooth beta : curvature G beta ->
  ln (partition G (fun j => u j + 1 * h j))
  <= ln (partition G u) - group_pull + beta * dot G h h / 2.
Proof.
  intros Hbeta. unfold Rminus. rewrite <- total_at_zero, <- slope_at_zero.
  apply (taylor_upper (fun s => ln (total s)) (fun s => - moment h s / total s)
    (fun s => moment (fun j => h j * h j) s / total s - (moment h s / total s) ^ 2)).
  - apply log_total_derivative.
  - intros s. assert (1 <= total s) by apply partition_ge_1. eapply derivative_eq.
    + apply (derivable_pt_lim_div (fun s => - moment h s) total); [| apply total_derivative | lra].
      apply (derivable_pt_lim_opp (moment h)), moment_derivative.
    + unfold Rsqr. field. lra.
  - intros s. now apply variance_bound.
Qed.
End Line.
