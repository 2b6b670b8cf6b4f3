(* The reference path q(t) = sum_k W k * L (k+1) t + wt of a certificate, and what one step of
   gradient descent does to the squared distance from it.

   A step of q is exactly a combination of the rows. So the squared distance changes by one term
   for each row, plus the square of the difference of the two steps. A slack row's term is summable
   because it pulls so little. A support row's term is summable by the restoring inequality, even
   after adding a penalty for its distance from the path. These bounds hold for all large margins
   at once, so no run appears in this file. *)
From ImplicitBias Require Import Proofs.Restoring.
From ImplicitBias Require Export Proofs.Certificate Library.Orders.

Definition logs (M : nat) (W : nat -> vec) (t : nat) : vec := comb M (fun k => L (S k) t) W.

Lemma logs_split d z M W m t : (m < M)%nat -> (forall k, (k < m)%nat -> dot d z (W k) = 1) ->
  dot d z (logs M W t) = sum m (fun k => L (S k) t) + L (S m) t * dot d z (W m) +
                         sum (M - S m) (fun j => L (S (S m + j)) t * dot d z (W (S m + j)%nat)).
Proof.
  intros Hm Htied. unfold logs. rewrite dot_comb_r.
  replace M with (S m + (M - S m))%nat at 1 by lia. rewrite sum_split. cbn [sum].
  do 2 f_equal. apply sum_ext. intros k Hk. rewrite Htied by auto. ring.
Qed.

Lemma logs_support {d x eta M W c wt n m} : support_row d x eta M W c wt n m ->
  forall t, dot d (x n) (logs M W t) = sum (S m) (fun k => L (S k) t).
Proof.
  intros (Hm & Htied & Hdeeper & _) t. rewrite (logs_split d (x n) M W m), Htied; auto with arith.
  rewrite (sum_0 (M - _)); [cbn [sum]; ring |]. intros j _. rewrite Hdeeper by lia. ring.
Qed.

(* A slack row is ahead of the support rows of its level by a multiple of that level's clock. *)
Lemma logs_slack {d x M W c n m} : slack_row d x M W c n m -> exists k, 0 < k /\
  eventually (fun t => sum (S m) (fun k => L (S k) t) + k * L (S m) t <= dot d (x n) (logs M W t)).
Proof.
  intros (Hm & Htied & Hslack & _). exists ((dot d (x n) (W m) - 1) / 2). split; [lra |].
  use (deeper_negligible (S m) (M - S m) (fun j => dot d (x n) (W (S m + j)%nat))
         ((dot d (x n) (W m) - 1) / 2) ltac:(lra)).
  now_at t. rewrite (logs_split d (x n) M W m) by auto. cbn [sum]. lra.
Qed.

Lemma sum_L_first m : eventually (fun t => L 1 t <= sum (S m) (fun k => L (S k) t)).
Proof.
  use (filter_finite eventually (S m) _ (fun k _ => L_diverges (S k) 0)). now_at t.
  intros Hpos. apply (term_le_sum (S m) _ O Hpos). lia.
Qed.

Lemma support_weight_pos {d x eta M W c wt n m} :
  0 < eta -> support_row d x eta M W c wt n m -> 0 < c m n.
Proof. intros Heta (_ & _ & _ & _ & ->). apply Rmult_lt_0_compat; auto using exp_pos. Qed.

Lemma exp_beats_inverse k K : 0 < k ->
  exists C, 0 < C /\ forall y z, 0 < y -> k * y + K <= z -> exp (- z) <= C * / y.
Proof.
  intros Hk. exists (exp (- K) / k). split; [apply div_pos; auto using exp_pos |].
  intros y z Hy Hz. do 2 (apply le_div; auto).
  replace (- K) with (- z + (z - K)) by ring. rewrite exp_plus, Rmult_assoc.
  apply Rmult_le_compat_l; [left; apply exp_pos |]. pose proof (exp_tangent (z - K)). lra.
Qed.

(* f t y has one summable bound for all large margins y. *)
Definition majorised (f : nat -> R -> R) : Prop :=
  exists u0 h, summable h /\ eventually (fun t => forall y, u0 <= y -> f t y <= h t).

Lemma majorised_summable f u : majorised f -> diverges u -> summable (fun t => f t (u t)).
Proof.
  intros (u0 & h & Hh & Hf) Hu. apply (summable_le _ _ Hh). use Hf. use (Hu u0). now_at t. auto.
Qed.

Section Path.
Variables (d N : nat) (x : nat -> vec) (dl : R -> R) (eta : R).
Variables (M : nat) (W : nat -> vec) (c : nat -> nat -> R) (wt : vec).
Hypotheses (Heta : 0 < eta) (Hslope : forall u, dl u < 0) (Htight : tight_tail dl 1 1).

(* Row n has the margin s on the path, which needs the pull [need] from it. Its margin is y. *)
Let s n t := dot d (x n) (logs M W t) + dot d (x n) wt.
Let need n t := sum M (fun k => D (S k) t * c k n).
Definition row_term (n t : nat) (y : R) : R := (eta * - dl y - need n t) * (y - s n t).
Definition row_cost (n m t : nat) (y : R) : R := gam (S m) t * penalty (y - s n t).

Lemma row_cost_nonneg n m t y : 0 <= row_cost n m t y.
Proof. apply Rmult_le_pos; [left; apply gam_pos | apply penalty_nonneg]. Qed.

(* On the path, a support row pulls with c m n * gam (m+1), which is [need] up to O(1 / L). *)
Lemma support_balance n m mu : 0 < mu -> support_row d x eta M W c wt n m ->
  exists C, eventually (fun t => let e := C * / L (S m) t in
    exp (- (mu * s n t)) <= e /\ e <= 1 / 4 /\ 1 - e <= need n t / (c m n * gam (S m) t) <= 1 + e).
Proof.
  intros Hmu Hsupport. pose proof (support_weight_pos Heta Hsupport) as Hc.
  pose proof (logs_support Hsupport) as Hlogs. destruct Hsupport as (Hm & _ & _ & Hzero & _).
  destruct (leading_increment m M (fun k => c k n) Hm Hzero) as (C1 & HC1 & Hneed).
  destruct (exp_beats_inverse mu (mu * dot d (x n) wt) Hmu) as (C2 & HC2 & Hexp).
  assert (HC1' : 0 <= C1 / c m n) by (apply le_div; lra).
  exists (C1 / c m n + C2).
  use Hneed. use (sum_L_nonneg m). use (L_diverges (S m) (4 * (C1 / c m n + C2))).
  now_at t. fold (need n t). intros Hlarge Hsum Hclose. assert (HL : 0 < L (S m) t) by lra.
  pose proof (Rmult_lt_0_compat _ _ Hc (gam_pos (S m) t)) as Hb. split; [| split].
  - eapply Rle_trans; [apply (Hexp _ _ HL) |].
    + rewrite <- Rmult_plus_distr_l. apply Rmult_le_compat_l; [lra |].
      unfold s. rewrite Hlogs. cbn [sum]. lra.
    + apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat | lra].
  - apply div_le; lra.
  - assert (Hrelative : Rabs (need n t - c m n * gam (S m) t) <=
                        (C1 / c m n + C2) * / L (S m) t * (c m n * gam (S m) t)).
    { apply (Rmult_le_reg_r _ _ _ HL).
      replace (_ * / _ * _ * _) with (C1 * gam (S m) t + C2 * (c m n * gam (S m) t))
        by (field; lra).
      pose proof (Rmult_lt_0_compat _ _ HC2 Hb). lra. }
    apply abs_iff in Hrelative. split; [apply le_div | apply div_le]; lra.
Qed.

Lemma support_term n m : support_row d x eta M W c wt n m ->
  majorised (fun t y => row_term n t y + c m n / 4 * row_cost n m t y).
Proof.
  intros Hsupport. pose proof (support_weight_pos Heta Hsupport) as Hc.
  destruct (tail_from_exists _ Htight) as (mu & u0 & Htail).
  destruct (support_balance n m mu (proj1 Htail) Hsupport) as (C & Hbalance).
  exists u0. eexists.
  split; [apply (summable_scal (4 * c m n * (C * C)) _ ltac:(nra) (bertrand (S m))) |].
  use Hbalance. now_at t. intros (Hs & He & Hneed) y Hy.
  pose proof (restoring dl mu u0 y _ _ _ Htail Hy Hs He Hneed) as Hrestoring.
  pose proof (Rmult_lt_0_compat _ _ Hc (gam_pos (S m) t)) as Hb.
  assert (Epull : c m n * gam (S m) t * exp (s n t) = eta).
  { unfold s, gam. rewrite (logs_support Hsupport). destruct Hsupport as (_ & _ & _ & _ & ->).
    rewrite !Rmult_assoc, <- !exp_plus. replace (- _ + _) with 0 by ring. rewrite exp_0. ring. }
  apply (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hb)) in Hrestoring.
  assert (Eterm : row_term n t y = c m n * gam (S m) t *
    ((- dl y * exp (s n t) - need n t / (c m n * gam (S m) t)) * (y - s n t))).
  { unfold row_term. rewrite <- Epull. field. pose proof (gam_pos (S m) t). lra. }
  unfold row_cost. lra.
Qed.

Lemma slack_weight_summable n m : slack_row d x M W c n m -> summable (fun t => exp (- s n t)).
Proof.
  intros Hslack. destruct (logs_slack Hslack) as (k & Hk & Hahead).
  destruct (exp_beats_inverse (k / 2) (dot d (x n) wt / 2) ltac:(lra)) as (C & HC & Hexp).
  apply (summable_le _ _ (summable_scal (C * C) _ ltac:(nra) (bertrand (S m)))).
  use Hahead. use (L_diverges (S m) 1). now_at t. intros Hone Hs.
  set (y := k / 2 * L (S m) t + dot d (x n) wt / 2).
  specialize (Hexp (L (S m) t) y ltac:(lra) (Rle_refl _)). pose proof (exp_pos (- y)) as Hy.
  apply Rle_trans with (gam (S m) t * (exp (- y) * exp (- y))).
  { unfold gam. rewrite <- !exp_plus. apply exp_le. unfold s, y. lra. }
  apply Rle_trans with (gam (S m) t * (C * / L (S m) t * (C * / L (S m) t))); [| lra].
  apply Rmult_le_compat_l; [left; apply gam_pos | apply Rmult_le_compat; lra].
Qed.

Lemma slack_term n m : slack_row d x M W c n m -> majorised (row_term n).
Proof.
  intros Hslack. destruct (tail_from_exists _ Htight) as (mu & u0 & Htail). exists u0. eexists.
  split; [apply (summable_scal (2 * eta) _ ltac:(lra) (slack_weight_summable n m Hslack)) |].
  now_at t. intros y Hy. assert (Hpull : - dl y * (y - s n t) <= 2 * exp (- s n t)).
  { replace (- s n t) with (- y + (y - s n t)) by ring. rewrite exp_plus, <- Rmult_assoc.
    pose proof (Hslope y). pose proof (exp_tangent (y - s n t)).
    apply Rle_trans with (- dl y * exp (y - s n t)); [apply Rmult_le_compat_l; lra |].
    apply Rmult_le_compat_r; [left; apply exp_pos | now apply (tail_upper dl mu u0)]. }
  destruct Hslack as (_ & _ & _ & Hzero).
  unfold row_term, need. rewrite sum_0 by (intros; rewrite Hzero; ring).
  apply (Rmult_le_compat_l eta) in Hpull; lra.
Qed.

Hypothesis Hcert : certificate d N x eta M W c wt.

Lemma row_term_majorised n : (n < N)%nat -> majorised (row_term n).
Proof.
  intros Hn.
  destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; [| now apply (slack_term n m)].
  destruct (support_term n m Hsupport) as (u0 & h & Hh & Hbound). exists u0, h. split; auto.
  use Hbound. now_at t. intros Ht y Hy. specialize (Ht y Hy).
  pose proof (support_weight_pos Heta Hsupport) as Hc.
  pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hc) (row_cost_nonneg n m t y)). lra.
Qed.

Lemma path_floor n : (n < N)%nat -> eventually (fun t => L 1 t <= dot d (x n) (logs M W t)).
Proof.
  intros Hn. destruct (proj2 Hcert n Hn) as [m [Hsupport | Hslack]]; use (sum_L_first m).
  - now_at t. now rewrite (logs_support Hsupport).
  - destruct (logs_slack Hslack) as (k & Hk & Hahead).
    use Hahead. use (L_diverges (S m) 0). now_at t. clear - Hk. nra.
Qed.

(* The error of v at time t, its energy, and how the step from v differs from that of the path. *)
Definition error (t : nat) (v : vec) : vec := vsub (vsub v (logs M W t)) wt.
Definition energy (t : nat) (v : vec) : R := dot d (error t v) (error t v).
Definition pull (v : vec) : vec := comb N (fun n => eta * - dl (dot d (x n) v)) x.
Definition mismatch (t : nat) (v : vec) : vec :=
  axpy (pull v) (-1) (comb M (fun k => D (S k) t) W).

Lemma error_margin n t v : dot d (x n) (error t v) = dot d (x n) v - s n t.
Proof. unfold error, s. dots. ring. Qed.

Lemma mismatch_terms t v :
  dot d (mismatch t v) (error t v) = sum N (fun n => row_term n t (dot d (x n) v)).
Proof.
  unfold mismatch, pull. rewrite dot_axpy_l, !dot_comb_l.
  erewrite (sum_ext M) by (intros k _; rewrite (proj1 Hcert k), <- sum_scal; reflexivity).
  rewrite sum_swap. symmetry. apply sum_lin. intros n _. rewrite error_margin.
  rewrite (sum_ext M _ (fun k => (dot d (x n) v - s n t) * (D (S k) t * c k n))) by (intros; ring).
  rewrite sum_scal. unfold row_term, need. ring.
Qed.

Theorem energy_step t v v' : veq d (vsub v' v) (pull v) ->
  energy (S t) v' = energy t v + 2 * sum N (fun n => row_term n t (dot d (x n) v)) +
                    dot d (mismatch t v) (mismatch t v).
Proof.
  intros Hstep. rewrite <- mismatch_terms. set (next := axpy (error t v) 1 (mismatch t v)).
  assert (Enext : veq d (error (S t) v') next).
  { intros i Hi. unfold next, mismatch, axpy. rewrite <- Hstep by auto.
    unfold error, logs, vsub, comb.
    rewrite (sum_lin M 1 (fun k => L (S k) t * W k i) (fun k => D (S k) t * W k i)); [ring |].
    intros. unfold D. ring. }
  transitivity (dot d next next); [apply sum_ext; intros; now rewrite Enext |].
  unfold next, energy.
  rewrite dot_axpy_l, !(dot_axpy_r d (error t v)), (dot_sym d (error t v) (mismatch t v)). ring.
Qed.
End Path.

Lemma path_step_square_summable M W i : square_summable (fun t => comb M (fun k => D (S k) t) W i).
Proof.
  apply (summable_le _ _ (square_summable_sum M _ (fun k => W k i) D_square_summable)).
  now_at t. right. f_equal; apply sum_ext; intros; ring.
Qed.
