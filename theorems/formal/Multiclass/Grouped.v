(* Gradient descent on a sum of softmax terms, each over a group of G consecutive rows.

   Smoothness makes the squared steps summable. Every row has margin at least 1 on w-hat, so the
   step's product with w-hat is at least the total weight of any group, which is 1 - g for the
   probability g of the true class. So the (1 - g)^2 are summable too, and the loss tends to 0. *)
From ImplicitBias Require Export Multiclass.LogSumExp Multiclass.Weighted.

Lemma sum_groups N G f : sum (N * G) f = sum N (fun n => sum G (fun j => f (n * G + j)%nat)).
Proof. induction N; auto. rewrite Nat.mul_succ_l, sum_split, IHN. reflexivity. Qed.

Lemma group_index G n j : (j < G)%nat -> ((n * G + j) / G = n /\ (n * G + j) mod G = j)%nat.
Proof.
  intros Hj. split; symmetry; [apply (Nat.div_unique _ _ _ j) | apply (Nat.mod_unique _ _ n)]; lia.
Qed.

Lemma group_split N G m : (m < N * G)%nat ->
  exists n j, (n < N)%nat /\ (j < G)%nat /\ m = (n * G + j)%nat.
Proof.
  intros Hm. assert (HG : G <> O) by lia. exists (m / G)%nat, (m mod G)%nat. repeat split.
  - apply Nat.div_lt_upper_bound; lia.
  - now apply Nat.mod_upper_bound.
  - rewrite Nat.mul_comm. now apply Nat.div_mod.
Qed.

Section Groups.
Variables (d N G : nat) (x : nat -> vec).

Definition group_margins (n : nat) (v : vec) (j : nat) : R := dot d (x (n * G + j)%nat) v.
Definition true_share (n : nat) (v : vec) : R := / partition G (group_margins n v).
Definition grouped_loss (v : vec) : R := sum N (fun n => ln (partition G (group_margins n v))).
Definition grouped_pull (v y : vec) : R :=
  sum N (fun n => group_pull G (group_margins n v) (group_margins n y)).

Lemma true_share_range n v : 0 < true_share n v <= 1.
Proof.
  pose proof (partition_ge_1 G (group_margins n v)). unfold true_share. split.
  - apply Rinv_0_lt_compat. lra.
  - rewrite <- Rinv_1. apply Rinv_le_contravar; lra.
Qed.

Lemma grouped_pull_rows v y : grouped_pull v y =
  sum (N * G) (fun m => true_share (m / G) v * exp (- dot d (x m) v) * dot d (x m) y).
Proof.
  rewrite sum_groups. apply sum_ext. intros n _. apply sum_ext. intros j Hj.
  now rewrite (proj1 (group_index G n j Hj)).
Qed.

Lemma grouped_derivative v y :
  derivable_pt_lim (fun h => grouped_loss (axpy v h y)) 0 (-1 * grouped_pull v y).
Proof.
  unfold grouped_pull. rewrite <- sum_scal.
  apply (derivative_sum_below N (fun n h => ln (partition G (group_margins n (axpy v h y))))).
  intros n _. eapply derivable_pt_lim_ext; cycle 1.
  - eapply derivative_eq;
      [apply (log_partition_derivative G (group_margins n v) (group_margins n y)) | ring].
  - intros h. cbv beta. f_equal. apply partition_ext. intros j. unfold group_margins. now dots.
Qed.

Lemma grouped_smooth beta v u : curvature G beta ->
  grouped_loss u <= grouped_loss v + -1 * grouped_pull v (vsub u v) +
    beta / 2 * sum (N * G) (fun m => dot d (x m) (vsub u v) * dot d (x m) (vsub u v)).
Proof.
  intros Hbeta. rewrite sum_groups. unfold grouped_loss, grouped_pull.
  rewrite <- !sum_scal, <- !sum_plus. apply sum_le. intros n _.
  pose proof (log_partition_smooth G (group_margins n v) (group_margins n (vsub u v)) _ Hbeta)
    as H.
  rewrite (partition_ext G _ (group_margins n u)) in H
    by (intros; unfold group_margins; dots; ring).
  change (sum G _) with (dot G (group_margins n (vsub u v)) (group_margins n (vsub u v))). lra.
Qed.

Lemma grouped_loss_nonneg v : 0 <= grouped_loss v.
Proof.
  apply sum_nonneg. intros n _. rewrite <- ln_1. apply ln_le; [lra | apply partition_ge_1].
Qed.

Variables (eta beta s2 : R) (w : nat -> vec).
Hypotheses (Heta : 0 < eta) (Hbeta : curvature G beta) (Hsmall : eta * beta * s2 < 2).
Hypotheses (Hs2 : spectral_bound d (N * G) x s2) (Hseparable : separable d (N * G) x).
Hypothesis Hstep : forall t y, dot d (step w t) y = eta * grouped_pull (w t) y.

Lemma grouped_steps_summable : summable (fun t => dot d (step w t) (step w t)).
Proof.
  set (k := (1 - eta * beta * s2 / 2) / eta). assert (Hk : 0 < k) by (apply div_pos; lra).
  assert (Hgain : summable (fun t => k * dot d (step w t) (step w t))).
  { apply (summable_losses (fun t => grouped_loss (w t))).
    - intros t. apply grouped_loss_nonneg.
    - intros t. apply Rmult_le_pos; [lra | apply dot_nonneg].
    - apply (summable_le _ _ summable_0). now_at t.
      pose proof (grouped_smooth beta (w t) (w (S t)) Hbeta) as H. fold (step w t) in H.
      assert (Hpos : 0 <= beta / 2) by (destruct Hbeta as [-> | [-> _]]; lra).
      pose proof (Rmult_le_compat_l _ _ _ Hpos (Hs2 (step w t))).
      replace (k * _)
        with (grouped_pull (w t) (step w t) - beta / 2 * s2 * dot d (step w t) (step w t))
        by (rewrite Hstep; unfold k; field; lra).
      lra. }
  apply (summable_le _ _ (summable_scal _ _ (Rlt_le _ _ (Rinv_0_lt_compat k Hk)) Hgain)).
  now_at t. right. field. lra.
Qed.

Lemma shortfall_below_step v n t : max_margin d (N * G) x v -> (n < N)%nat ->
  eta * (1 - true_share n (w t)) <= dot d (step w t) v.
Proof.
  intros [Hv _] Hn. rewrite Hstep. apply Rmult_le_compat_l; [lra |].
  assert (Hgroup : forall k, (k < N)%nat ->
    1 - true_share k (w t) <= group_pull G (group_margins k (w t)) (group_margins k v)).
  { intros k Hk. pose proof (partition_ge_1 G (group_margins k (w t))) as Hpartition.
    replace (1 - _) with (true_share k (w t) * sum G (fun j => exp (- group_margins k (w t) j)))
      by (unfold true_share, partition in *; field; lra).
    rewrite <- sum_scal. apply sum_le. intros j Hj. rewrite <- Rmult_1_r at 1.
    apply Rmult_le_compat_l; [| apply Hv; nia].
    apply Rmult_le_pos; left; [apply true_share_range | apply exp_pos]. }
  apply (Rle_trans _ _ _ (Hgroup n Hn)).
  apply (term_le_sum N (fun k => group_pull G (group_margins k (w t)) (group_margins k v))); auto.
  intros k Hk. specialize (Hgroup k Hk). pose proof (true_share_range k (w t)). lra.
Qed.

Lemma shortfall_square_summable n :
  (n < N)%nat -> square_summable (fun t => 1 - true_share n (w t)).
Proof.
  intros Hn. destruct (max_margin_exists _ _ _ Hseparable) as [v Hv].
  assert (Hc : 0 <= dot d v v / (eta * eta))
    by (apply le_div; [nra | rewrite Rmult_0_l; apply dot_nonneg]).
  apply (summable_le _ _ (summable_scal _ _ Hc grouped_steps_summable)). now_at t.
  pose proof (shortfall_below_step v n t Hv Hn) as Hle. pose proof (true_share_range n (w t)).
  assert (Hpos : 0 <= eta * (1 - true_share n (w t))) by (apply Rmult_le_pos; lra).
  pose proof (Rmult_le_compat _ _ _ _ Hpos Hpos Hle Hle). pose proof (cauchy d (step w t) v).
  unfold Rdiv. rewrite (Rmult_comm _ (dot d (step w t) _)), <- Rmult_assoc.
  apply le_div; [now apply Rmult_lt_0_compat | lra].
Qed.

Theorem grouped_weighted : weighted_run d (N * G) x eta (fun m t => true_share (m / G) (w t)) w.
Proof.
  split; auto using true_share_range, grouped_steps_summable.
  - intros t y. rewrite Hstep, grouped_pull_rows, <- sum_scal. apply sum_ext. intros. ring.
  - intros m Hm. apply shortfall_square_summable, Nat.div_lt_upper_bound; lia.
Qed.

Theorem grouped_loss_to_zero : tends_to (fun t => grouped_loss (w t)) 0.
Proof.
  rewrite <- (sum_0 N (fun _ => 0)) by auto.
  apply (lim_sum eventually N (fun n t => ln (partition G (group_margins n (w t))))).
  intros n Hn e He. pose proof (exp_increasing (- e) 0 ltac:(lra)) as Hexp. rewrite exp_0 in Hexp.
  use (summable_small _ ((1 - exp (- e)) ^ 2) (shortfall_square_summable n Hn) ltac:(nra)).
  now_at t. intros Hclose. pose proof (partition_ge_1 G (group_margins n (w t))) as Hpartition.
  assert (Hshare : exp (- e) <= true_share n (w t)) by (clear - Hclose Hexp; nra).
  apply (ln_le _ _ (exp_pos _)) in Hshare. unfold true_share in Hshare.
  rewrite ln_exp, ln_Rinv in Hshare by lra.
  apply (ln_le _ _ Rlt_0_1) in Hpartition. rewrite ln_1 in Hpartition. lra.
Qed.
End Groups.
