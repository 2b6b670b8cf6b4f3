(* The equations for w-tilde, written with the projections Q, are those that define the offset. A
   support vector does not see the deeper parts, so its weight a_n is the one in its level's
   equation, and these weights are a dual solution. Their logarithms are affine in the rows, so
   Gibbs's inequality makes them the dual of greatest entropy. *)
From ImplicitBias Require Export AppendixC.Projections.

Lemma gibbs_inequality a b : 0 <= a -> 0 < b -> a = b \/ a - b < a * ln a - a * ln b.
Proof.
  intros [Ha | <-] Hb; [| lra]. destruct (Req_dec a b) as [| Hne]; [now left | right].
  assert (Hlog : ln b + - ln a <> 0) by (intros H; apply Hne, ln_inv; lra).
  apply exp_ineq1 in Hlog. rewrite exp_plus, exp_Ropp, !exp_ln in Hlog by auto.
  assert (b * / a * a = b) by (field; lra). nra.
Qed.

Section Tilde.
Context {d N : nat} {x : nat -> vec} (G : geometry d N x).
Local Notation M := (depth G).
Local Notation Hrec := (is_recursion G).

Lemma projected_pull m c : (m < M)%nat ->
  veq d (comb_on N (support G m) c (fun n => Q_ G m (x n))) (comb_on N (support G m) c (row G m)).
Proof.
  intros Hm. apply veq_iff. intros z. rewrite !dot_on. apply sum_on_ext. intros n _ Hn.
  now rewrite (veq_dot_r (Q_row G m n Hm Hn)).
Qed.

Lemma tilde_iff eta part :
  tilde_equations G eta part <-> @offset_parts d N x G eta part.
Proof.
  split; intros H m Hm; destruct (H m Hm) as [Hlevel Heq]; split; auto.
  - apply (veq_trans (veq_sym Heq)), projected_pull, Hm.
  - apply (veq_trans (projected_pull m _ Hm)), veq_sym, Heq.
Qed.

Lemma tilde_is_offset eta part : tilde_equations G eta part -> offset d N x eta G (vsum M part).
Proof. intros H. exists part. split; [now intros i _ | now apply tilde_iff]. Qed.

Lemma tilde_exists eta : 0 < eta -> exists part, tilde_equations G eta part.
Proof.
  intros Heta. destruct (offset_exists Hrec Heta) as (_ & part & _ & H).
  exists part. now apply tilde_iff.
Qed.

Lemma tilde_unique eta part part' m : 0 < eta ->
  tilde_equations G eta part -> tilde_equations G eta part' -> (m < M)%nat ->
  veq d (part m) (part' m).
Proof.
  intros Heta H%tilde_iff H'%tilde_iff Hm i Hi.
  pose proof (offset_parts_unique Hrec Heta part part' m H H' ltac:(lia) i Hi) as Hbefore.
  pose proof (offset_parts_unique Hrec Heta part part' (S m) H H' Hm i Hi) as Hafter.
  unfold up_to, comb in *. cbn [sum] in Hafter. lra.
Qed.

Section OneSolution.
Context {eta : R} {part : nat -> vec} (Heta : 0 < eta) (Hparts : tilde_equations G eta part).
Local Notation a n := (eta * exp (- dot d (x n) (vsum M part))).
Local Notation weights m := (fun n => indicator (support G m n) * a n).

Lemma weight_positive n : 0 < a n.
Proof. apply Rmult_lt_0_compat; auto using exp_pos. Qed.

Lemma deeper_parts_unseen m n : (m < M)%nat -> support G m n ->
  dot d (x n) (vsum M part) = dot d (x n) (vsum (S m) part).
Proof.
  intros Hm Hn. rewrite !dot_vsum. apply sum_stop; auto. intros k Hk.
  apply (level_unseen G m n k); auto. now apply Hparts.
Qed.

Lemma tilde_pull m z : (m < M)%nat ->
  dot d z (w_level G m) = sum_on N (support G m) (fun n => a n * dot d z (Q_ G m (x n))).
Proof.
  intros Hm. rewrite <- (veq_dot_r (proj2 (Hparts m Hm))), dot_on. apply sum_on_ext. intros n _ Hn.
  now rewrite (deeper_parts_unseen m).
Qed.

Lemma weights_are_dual m : (m < M)%nat -> level_dual d N G m (weights m).
Proof.
  intros Hm. split.
  - apply veq_iff. intros z. rewrite tilde_pull, dot_on by auto. apply sum_ext. intros n _.
    destruct (indicator_cases (support G m n)) as [[Hn ->] | [_ ->]]; [| ring].
    rewrite (veq_dot_r (Q_row G m n Hm Hn)), indicator_true by now apply (support_remaining Hrec).
    ring.
  - intros n _. pose proof (weight_positive n).
    destruct (indicator_cases (support G m n)) as [[Hn ->] | [_ ->]]; [| lra].
    rewrite (row_margin Hrec), (support_tied Hrec m m); eauto using (support_lt Hrec). lra.
Qed.

Lemma dual_cross_entropy alpha : dual d N x (w_level G 0) alpha ->
  sum N (fun n => alpha n * ln (a n))
  = ln eta * dot d (w_level G 0) (w_level G 0) - dot d (w_level G 0) (vsum M part).
Proof.
  intros Hdual. rewrite <- (dual_sum d N x _ _ Hdual). apply dual_iff in Hdual as [Hrep _].
  rewrite Hrep, <- sum_scal, <- sum_minus. apply sum_ext. intros n _.
  rewrite ln_mult, ln_exp by auto using exp_pos. ring.
Qed.

Lemma greatest_entropy alpha : (0 < N)%nat -> dual d N x (w_level G 0) alpha ->
  (forall n, (n < N)%nat -> alpha n = weights 0%nat n) \/
  entropy N alpha < entropy N (weights 0%nat).
Proof.
  intros HN Halpha. destruct (first_level Hrec HN) as [Hmax HM].
  pose proof (weights_are_dual 0 HM) as Hbest. apply (first_level_dual Hrec _ _ HN Hmax) in Hbest.
  set (best := weights 0%nat) in *.
  set (gap n := alpha n * ln (alpha n) - alpha n * ln (a n) - (alpha n - best n)).
  assert (Hgap : forall n, (n < N)%nat -> alpha n = best n /\ gap n = 0 \/ 0 < gap n).
  { intros n Hn. unfold gap, best.
    destruct (indicator_cases (support G 0 n)) as [[_ ->] | [Hoff ->]].
    - destruct (gibbs_inequality (alpha n) (a n)) as [-> |]; try lra;
        [now apply Halpha | apply weight_positive].
    - rewrite (level_dual_off_support Hrec 0 alpha n); auto; [lra | | now apply Hrec].
      now apply (first_level_dual Hrec _ _ HN Hmax). }
  assert (Htotal : sum N gap = entropy N best - entropy N alpha).
  { unfold gap, entropy. rewrite !sum_minus, (dual_cross_entropy _ Halpha).
    rewrite <- (dual_cross_entropy _ Hbest), (dual_sum d N x _ _ Halpha).
    rewrite (dual_sum d N x _ _ Hbest).
    rewrite (sum_ext N (fun n => best n * ln (best n)) (fun n => best n * ln (a n))); [ring |].
    intros n _. unfold best. destruct (indicator_cases (support G 0 n)) as [[_ ->] | [_ ->]];
      rewrite ?Rmult_1_l; ring. }
  destruct (Rlt_dec 0 (sum N gap)) as [| Hnull]; [right; lra | left]. intros n Hn.
  destruct (Hgap n Hn) as [[Heq _] | Hpos]; [exact Heq |].
  enough (gap n <= sum N gap) by lra. apply term_le_sum; auto. intros k Hk%Hgap. lra.
Qed.
End OneSolution.

(* A change of step only moves the first part along the first w-hat, on which every support vector
   has margin 1. So it does not change their weights. *)
Lemma weights_ignore_step eta eta' part part' m n : 0 < eta -> 0 < eta' ->
  tilde_equations G eta part -> tilde_equations G eta' part' -> (m < M)%nat -> support G m n ->
  eta * exp (- dot d (x n) (vsum M part)) = eta' * exp (- dot d (x n) (vsum M part')).
Proof.
  intros Heta Heta' Hparts Hparts'.
  set (moved k := axpy (part k) (delta 0 k * (ln eta' - ln eta)) (w_level G k)).
  assert (Hsame : forall m n, (m < M)%nat -> support G m n ->
    eta' * exp (- dot d (x n) (vsum (S m) moved)) = eta * exp (- dot d (x n) (vsum (S m) part))).
  { clear m n. intros m n Hm Hn. rewrite !dot_vsum.
    rewrite (sum_lin (S m) (ln eta' - ln eta) (fun k => dot d (x n) (part k))
                     (fun k => delta 0 k * dot d (x n) (w_level G k)))
      by (intros; unfold moved; rewrite dot_axpy_r; ring).
    rewrite sum_delta, (support_tied Hrec 0 m) by (auto; lia).
    rewrite <- (exp_ln eta Heta) at 2. rewrite <- (exp_ln eta' Heta') at 1.
    rewrite <- !exp_plus. f_equal. ring. }
  assert (Hmoved : tilde_equations G eta' moved).
  { intros k Hk. destruct (Hparts k Hk) as [Hlevel Heq]. split.
    - apply level_axpy; auto. now apply (w_level_in_span Hrec).
    - eapply veq_trans; [apply comb_on_ext | exact Heq]. intros j _. now apply Hsame. }
  intros Hm Hn. rewrite (deeper_parts_unseen Hparts m), (deeper_parts_unseen Hparts' m) by auto.
  rewrite <- Hsame, !dot_vsum by auto. do 3 f_equal. apply sum_ext. intros k Hk.
  apply veq_dot_r, (tilde_unique eta'); auto. lia.
Qed.
End Tilde.
