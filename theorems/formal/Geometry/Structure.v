(* The structure of a run of the margin recursion: how its sets split the rows, and the margins of
   each row. Each fact is read off a certificate, but none of them mentions one. *)
From ImplicitBias Require Export Geometry.Recursion.

Section Structure.
Context {d N : nat} {x : nat -> vec} {r : levels} (Hrec : margin_recursion d N x r).

Ltac with_certificate W c Hcert Hsame :=
  let wt := fresh "wt" in
  destruct (recursion_certificate d N x 1 r Rlt_0_1 Hrec) as (W & c & wt & Hcert & Hsame);
  move W at top; move c at top; move wt at top.

(** * The sets *)

Lemma remaining_lt m n : (m <= depth r)%nat -> remaining r m n -> (n < N)%nat.
Proof.
  intros Hm Hn. with_certificate W c Hcert Hsame. now apply (same_remaining Hsame) in Hn as [Hn _].
Qed.

Lemma remaining_split m n : (m < depth r)%nat ->
  remaining r m n <-> support r m n \/ slack r m n \/ remaining r (S m) n.
Proof.
  intros Hm. with_certificate W c Hcert Hsame.
  rewrite !(same_remaining Hsame), (same_support Hsame), (same_slack Hsame), enters_cases by lia.
  tauto.
Qed.

Lemma support_remaining m n : (m < depth r)%nat -> support r m n -> remaining r m n.
Proof. intros Hm Hn. apply remaining_split; auto. Qed.

Lemma slack_remaining m n : (m < depth r)%nat -> slack r m n -> remaining r m n.
Proof. intros Hm Hn. apply remaining_split; auto. Qed.

Lemma support_lt m n : (m < depth r)%nat -> support r m n -> (n < N)%nat.
Proof. intros Hm Hn. apply (remaining_lt m); auto using support_remaining with arith. Qed.

Lemma slack_lt m n : (m < depth r)%nat -> slack r m n -> (n < N)%nat.
Proof. intros Hm Hn. apply (remaining_lt m); auto using slack_remaining with arith. Qed.

Lemma remaining_earlier k m n : (k <= m <= depth r)%nat -> remaining r m n -> remaining r k n.
Proof.
  intros [Hk Hm]. induction Hk as [| m Hk IH]; auto.
  intros Hn. apply IH; [lia |]. apply remaining_split; auto.
Qed.

Lemma row_has_level n : (n < N)%nat ->
  exists m, (m < depth r)%nat /\ (support r m n \/ slack r m n).
Proof.
  intros Hn. with_certificate W c Hcert Hsame. destruct (proj2 Hcert n Hn) as [m Hrow].
  assert (Hm : (m < depth r)%nat) by (destruct Hrow as [[? _] | [? _]]; auto).
  exists m. rewrite (same_support Hsame), (same_slack Hsame) by auto. tauto.
Qed.

Lemma support_not_slack m n : (m < depth r)%nat -> support r m n -> ~ slack r m n.
Proof.
  intros Hm Hsupport Hslack. apply (support_iff _ _ _ _ Hrec) in Hsupport; auto.
  apply (slack_iff _ _ _ _ Hrec) in Hslack as [_ Hslack]; auto.
  destruct Hsupport as (Hn & alpha & [_ Hdual] & Hpos). destruct (Hdual n Hn). nra.
Qed.

Lemma placed_not_remaining m n : (m < depth r)%nat ->
  support r m n \/ slack r m n -> ~ remaining r (S m) n.
Proof.
  intros Hm Hplaced Hn. apply (remaining_iff _ _ _ _ Hrec) in Hn as (_ & Htied & Hnull); auto.
  destruct Hplaced as [Hn | Hn].
  - apply (support_iff _ _ _ _ Hrec) in Hn as (_ & alpha & Hdual & Hpos); auto.
    rewrite (Hnull alpha Hdual) in Hpos. lra.
  - apply (slack_iff _ _ _ _ Hrec) in Hn as [_ Hslack]; auto. lra.
Qed.

Lemma level_of_row_unique k m n : (k < depth r)%nat -> (m < depth r)%nat ->
  support r k n \/ slack r k n -> support r m n \/ slack r m n -> k = m.
Proof.
  assert (Hle : forall k m, (k < depth r)%nat -> (m < depth r)%nat ->
            support r k n \/ slack r k n -> support r m n \/ slack r m n -> (m <= k)%nat).
  { clear k m. intros k m Hk Hm Hat_k Hat_m. apply Nat.nlt_ge. intros Hlt.
    apply (placed_not_remaining k n Hk Hat_k), (remaining_earlier _ m); [lia |].
    apply remaining_split; tauto. }
  intros. apply Nat.le_antisymm; auto.
Qed.

Lemma supports_before_S m n : supports_before r (S m) n <-> supports_before r m n \/ support r m n.
Proof.
  split.
  - intros (k & Hk & Hn). destruct (Nat.eq_dec k m) as [-> |]; auto.
    left. exists k. split; [lia | auto].
  - intros [(k & Hk & Hn) | Hn]; [exists k | exists m]; auto.
Qed.

(** * The margins *)

Lemma w_level_orthogonal_before m : (m < depth r)%nat ->
  orthogonal d N x (supports_before r m) (w_level r m).
Proof.
  intros Hm n _ (k & Hk & Hn). with_certificate W c Hcert Hsame.
  apply (same_support Hsame) in Hn as (_ & _ & _ & Hzeros & _); [| lia].
  rewrite (veq_dot_r (same_vector Hsame m Hm)). auto.
Qed.

Lemma row_dot m n z : (m <= depth r)%nat -> (n < N)%nat ->
  orthogonal d N x (supports_before r m) z -> dot d (row r m n) z = dot d (x n) z.
Proof. intros Hm Hn. apply projected_dot. now apply Hrec. Qed.

Lemma row_margin m n : (m < depth r)%nat -> (n < N)%nat ->
  dot d (row r m n) (w_level r m) = dot d (x n) (w_level r m).
Proof. intros Hm Hn. apply row_dot; auto using w_level_orthogonal_before with arith. Qed.

Lemma remaining_margin m n : (m < depth r)%nat -> remaining r m n -> 1 <= dot d (x n) (w_level r m).
Proof.
  intros Hm Hn. rewrite <- row_margin by eauto using remaining_lt with arith.
  now apply (level_is_solved _ _ _ _ Hrec).
Qed.

Lemma remaining_tied k m n : (k < m <= depth r)%nat -> remaining r m n ->
  dot d (x n) (w_level r k) = 1.
Proof.
  intros Hk Hn. rewrite <- row_margin by (try apply (remaining_lt m); auto; lia).
  apply (remaining_earlier (S k)) in Hn; [| lia]. apply (remaining_iff _ _ _ _ Hrec) in Hn; [| lia].
  apply Hn.
Qed.

Lemma support_tied k m n : (k <= m < depth r)%nat -> support r m n ->
  dot d (x n) (w_level r k) = 1.
Proof.
  intros [Hk Hm] Hn. with_certificate W c Hcert Hsame.
  apply (same_support Hsame) in Hn as (_ & _ & Hones & _); auto.
  rewrite (veq_dot_r (same_vector Hsame k ltac:(lia))). auto.
Qed.

Lemma support_unseen k m n : (m < k < depth r)%nat -> support r m n ->
  dot d (x n) (w_level r k) = 0.
Proof.
  intros [Hm Hk] Hn. apply w_level_orthogonal_before; [auto | | now exists m].
  apply (support_lt m); [lia | auto].
Qed.

Lemma slack_margin m n : (m < depth r)%nat -> slack r m n -> 1 < dot d (x n) (w_level r m).
Proof.
  intros Hm Hn. rewrite <- row_margin by eauto using slack_lt.
  now apply (slack_iff _ _ _ _ Hrec) in Hn as [_ Hn].
Qed.

Lemma w_level_orthogonal k m : (k < m < depth r)%nat -> dot d (w_level r k) (w_level r m) = 0.
Proof.
  intros [Hk Hm]. with_certificate W c Hcert Hsame.
  rewrite (veq_dot_l (same_vector Hsame k ltac:(lia))), (veq_dot_r (same_vector Hsame m Hm)).
  now apply (certificate_orthogonal Hcert).
Qed.

Lemma w_level_nonzero m : (m < depth r)%nat -> 0 < norm d (w_level r m).
Proof.
  intros Hm. destruct (levels_are_nonempty _ _ _ _ Hrec m Hm) as [n Hn].
  apply (norm_pos_of_dot d (x n)). generalize (remaining_margin m n Hm Hn). lra.
Qed.

(** * The dual solutions *)

Lemma level_dual_off_support m alpha n : (m < depth r)%nat -> level_dual d N r m alpha ->
  remaining r m n -> ~ support r m n -> alpha n = 0.
Proof.
  intros Hm Hdual Hn Hout. destruct (proj2 Hdual n Hn) as [[Hpos | Hzero] _]; auto.
  destruct Hout. apply (support_iff _ _ _ _ Hrec); eauto.
Qed.

Lemma level_dual_on_support m alpha : (m < depth r)%nat -> level_dual d N r m alpha ->
  veq d (w_level r m) (comb_on N (support r m) alpha (row r m)).
Proof.
  intros Hm Hdual. apply (veq_trans (proj1 Hdual)). intros i _. apply sum_ext. intros n _.
  destruct (indicator_cases (support r m n)) as [[Hn ->] | [Hout ->]].
  - now rewrite indicator_true by now apply support_remaining.
  - destruct (indicator_cases (remaining r m n)) as [[Hn ->] | [_ ->]]; auto.
    rewrite (level_dual_off_support m alpha n) by auto. ring.
Qed.

Lemma certificate_level_dual {eta M W c wt} m : 0 < eta -> certificate d N x eta M W c wt ->
  (m < depth r)%nat -> level_dual d N r m (c m).
Proof.
  intros Heta Hcert Hm. pose proof (certificate_describes Heta Hcert Hrec) as Hsame.
  apply (dual_on_veq _ _ _ _ _ _ _ (same_vector Hsame m Hm)), (coefficients_are_dual Heta Hcert).
  - intros n. apply Hsame. lia.
  - intros n. apply Hsame. lia.
Qed.

Lemma level_positive_dual m : (m < depth r)%nat ->
  exists alpha, level_dual d N r m alpha /\ forall n, support r m n -> 0 < alpha n.
Proof.
  intros Hm. with_certificate W c Hcert Hsame.
  exists (c m). split; [apply (certificate_level_dual m Rlt_0_1 Hcert Hm) |].
  intros n Hn. apply (same_support Hsame) in Hn as [_ Hn]; auto.
  apply (support_weight_pos Rlt_0_1 n m Hn).
Qed.

Lemma w_level_in_span m : (m < depth r)%nat -> in_span d N (row r m) (support r m) (w_level r m).
Proof.
  intros Hm. destruct (level_positive_dual m Hm) as (alpha & Hdual & _).
  exists alpha. now apply level_dual_on_support.
Qed.

Lemma support_nonempty m : (m < depth r)%nat -> exists n, support r m n.
Proof.
  intros Hm. apply NNPP. intros Hempty. pose proof (w_level_nonzero m Hm) as Hnorm.
  enough (Hnull : dot d (w_level r m) (w_level r m) = 0) by (rewrite <- norm_sq in Hnull; nra).
  apply (span_orthogonal _ _ _ _ _ _ (w_level_in_span m Hm)). intros n _ Hn. destruct Hempty. eauto.
Qed.

(* The projected rows of a level, and so their span, are orthogonal to the earlier supports. *)
Lemma level_span_orthogonal m A v : (m <= depth r)%nat -> in_span d N (row r m) A v ->
  orthogonal d N x (supports_before r m) v.
Proof.
  intros Hm Hv n Hn Hbefore. rewrite dot_sym. apply (span_orthogonal _ _ _ _ _ _ Hv).
  intros j Hj _. rewrite dot_sym. now apply (rows_are_projected _ _ _ _ Hrec).
Qed.

(** * The first level *)

Lemma first_level : (0 < N)%nat -> max_margin d N x (w_level r 0) /\ (0 < depth r)%nat.
Proof.
  intros HN. pose proof (depth_positive d N x r Hrec HN) as Hdepth. split; auto.
  with_certificate W c Hcert Hsame. pose proof (same_vector Hsame _ Hdepth) as E.
  destruct (certificate_max_margin Rlt_0_1 Hcert) as [Hfeasible Hleast]. split.
  - intros n. rewrite (veq_dot_r E). auto.
  - now rewrite (norm_ext d _ _ E).
Qed.

Lemma first_level_dual v alpha : (0 < N)%nat -> max_margin d N x v ->
  level_dual d N r 0 alpha <-> dual d N x v alpha.
Proof.
  intros HN Hv. pose proof (max_margin_unique d N x _ _ (proj1 (first_level HN)) Hv) as E.
  pose proof (fun n => first_rows d N x r n Hrec) as Hrows.
  pose proof (all_rows_enter _ _ _ _ Hrec) as Hall.
  assert (Hsum : veq d (comb_on N (remaining r 0) alpha (row r 0))
                       (comb_on N (fun n => (n < N)%nat) alpha x)).
  { intros i Hi. apply sum_ext. intros n Hn.
    rewrite !indicator_true, Hrows by (auto; now apply Hall). auto. }
  split; intros [Hcomb Hsigns]; split.
  - apply (veq_trans (veq_sym E) (veq_trans Hcomb Hsum)).
  - intros n Hn. rewrite <- (veq_dot_r E), <- (veq_dot_l (Hrows n Hn)). now apply Hsigns, Hall.
  - apply (veq_trans E (veq_trans Hcomb (veq_sym Hsum))).
  - intros n Hn. apply Hall in Hn. rewrite (veq_dot_r E), (veq_dot_l (Hrows n Hn)). auto.
Qed.

Theorem depth_one_iff v : (0 < N)%nat -> max_margin d N x v ->
  depth r = 1%nat <-> exists alpha, positive_dual d N x v alpha.
Proof.
  intros HN Hv. destruct (first_level HN) as [Hfirst Hdepth].
  pose proof (veq_dot_r (max_margin_unique d N x _ _ Hv Hfirst)) as E. split.
  - intros Hone. destruct (level_positive_dual 0 Hdepth) as (alpha & Hdual & Hpos).
    exists alpha. split; [now apply first_level_dual |]. intros n Hn Htied. rewrite E in Htied.
    destruct (row_has_level n Hn) as (m & Hm & Hrow). replace m with O in Hrow by lia.
    destruct Hrow as [Hrow | Hrow]; auto. apply slack_margin in Hrow; auto. lra.
  - intros (alpha & Hdual & Hpos). apply Nat.le_antisymm; auto. apply Nat.nlt_ge. intros Hdeep.
    destruct (levels_are_nonempty _ _ _ _ Hrec _ Hdeep) as [n Hn].
    assert (Hweight : 0 < alpha n).
    { apply Hpos; [apply (remaining_lt 1) | rewrite E; apply (remaining_tied 0 1)]; auto. }
    apply (remaining_iff _ _ _ _ Hrec) in Hn as (_ & _ & Hnull); auto.
    rewrite (Hnull alpha) in Hweight; [lra | now apply (first_level_dual v)].
Qed.
End Structure.
