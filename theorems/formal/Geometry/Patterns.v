(* What a certificate says about one level of the margin recursion.

   Project the rows off the support rows of the earlier levels. The coefficients c m are then a
   dual solution for W m on the rows that enter level m, so W m is their hard-margin vector. Any
   dual solution writes W m . W (m+1), which is 0, as a sum of non-negative terms, and so vanishes
   on the rows of the deeper levels. This identifies the paper's three sets of rows. *)
From ImplicitBias Require Export Proofs.Certificate Geometry.Margin.

Section Patterns.
Context {d N : nat} {x : nat -> vec} {eta : R} {M : nat} {W : nat -> vec} {c : nat -> nat -> R}.
Context {wt : vec} (eta_pos : 0 < eta) (Hcert : certificate d N x eta M W c wt).

Local Notation is_support := (support_row d x eta M W c wt).
Local Notation is_slack := (slack_row d x M W c).

(* The rows of level m or deeper; and the support rows of the levels before m. *)
Definition enters (m n : nat) : Prop :=
  (n < N)%nat /\ exists k, (m <= k)%nat /\ (is_support n k \/ is_slack n k).
Definition settled (m n : nat) : Prop := exists k, (k < m)%nat /\ (n < N)%nat /\ is_support n k.

Lemma support_weight_pos n m : is_support n m -> 0 < c m n.
Proof. intros (_ & _ & _ & _ & ->). apply Rmult_lt_0_compat; auto using exp_pos. Qed.

Lemma support_margin n m : is_support n m -> dot d (x n) (W m) = 1.
Proof. intros (_ & Hones & _). auto. Qed.

Lemma enters_first n : enters 0 n <-> (n < N)%nat.
Proof.
  split; [now intros [Hn _] |]. intros Hn. destruct (proj2 Hcert n Hn) as [k Hk].
  split; auto. exists k. auto with arith.
Qed.

Lemma enters_cases m n :
  enters m n <-> (n < N)%nat /\ (is_support n m \/ is_slack n m) \/ enters (S m) n.
Proof.
  split.
  - intros (Hn & k & Hk & Hrow). destruct (Nat.eq_dec k m) as [-> | Hne]; auto.
    right. split; auto. exists k. split; [lia | auto].
  - intros [[Hn Hrow] | (Hn & k & Hk & Hrow)]; split; eauto. exists k. split; [lia | auto].
Qed.

Lemma enters_below m n : enters m n -> (m < M)%nat.
Proof. intros (_ & k & Hk & [[? _] | [? _]]); lia. Qed.

Lemma deeper_row m n : enters (S m) n -> dot d (x n) (W m) = 1 /\ c m n = 0.
Proof.
  intros (_ & k & Hk & [(_ & Hones & _ & Hc & _) | (_ & Hones & _ & Hc)]); auto with arith.
Qed.

Lemma entering_row m n : enters m n ->
  1 <= dot d (x n) (W m) /\ 0 <= c m n /\ c m n * (dot d (x n) (W m) - 1) = 0.
Proof.
  intros H. apply enters_cases in H. destruct H as [[_ [Hrow | (_ & _ & Hslack & ->)]] | Hrow].
  - rewrite (support_margin n m Hrow). generalize (support_weight_pos n m Hrow). lra.
  - lra.
  - destruct (deeper_row m n Hrow) as [-> ->]. lra.
Qed.

Lemma departed_row m n : (n < N)%nat -> ~ enters m n -> settled m n \/ c m n = 0.
Proof.
  intros Hn Hout. destruct (proj2 Hcert n Hn) as [k Hrow].
  destruct (le_lt_dec m k) as [Hk | Hk]; [destruct Hout; split; eauto |].
  destruct Hrow as [Hrow | (_ & _ & _ & Hc)]; [left; exists k |]; auto.
Qed.

Lemma settled_orthogonal m k : (m <= k)%nat -> orthogonal d N x (settled m) (W k).
Proof. intros Hk n _ (j & Hj & _ & _ & _ & Hzeros & _). apply Hzeros. lia. Qed.

Lemma certificate_orthogonal j k : (j < k)%nat -> dot d (W j) (W k) = 0.
Proof.
  intros Hjk. rewrite (proj1 Hcert j). apply sum_0. intros n Hn.
  destruct (proj2 Hcert n Hn) as [m [(_ & _ & Hzeros & Hc & _) | (_ & _ & _ & ->)]]; [| ring].
  destruct (le_lt_dec m j); [rewrite Hzeros by lia | rewrite Hc by lia]; ring.
Qed.

Lemma certificate_dual : dual d N x (W 0%nat) (c 0%nat).
Proof.
  apply dual_iff. split; [apply Hcert |]. intros n Hn. now apply entering_row, enters_first.
Qed.

Lemma certificate_max_margin : max_margin d N x (W 0%nat).
Proof.
  apply (dual_optimal d N x _ (c 0%nat)); [| apply certificate_dual].
  intros n Hn. now apply entering_row, enters_first.
Qed.

Lemma certificate_deepen : certificate d N x eta (S M) W c wt.
Proof.
  split; [apply Hcert |]. intros n Hn.
  destruct (proj2 Hcert n Hn) as [m [[Hm Hrow] | [Hm Hrow]]]; exists m; [left | right]; split; auto.
Qed.

Lemma vector_of_empty_level m : (forall n, ~ enters m n) -> veq d (W m) vzero.
Proof.
  intros Hempty. apply veq_by_dot. intros z. dots. apply dot_null.
  rewrite (proj1 Hcert m), sum_0; [lra |]. intros n Hn.
  destruct (departed_row m n Hn (Hempty n)) as [Hrow | ->]; [| ring].
  rewrite (settled_orthogonal m m); auto. ring.
Qed.

(** * One level, with its projected rows y and its set A of rows *)

Section OneLevel.
Context {m : nat} {y : nat -> vec} {A : nat -> Prop}.
Hypothesis Hy : forall n, (n < N)%nat -> projected_off d N x (settled m) (x n) (y n).
Hypothesis HA : forall n, A n <-> enters m n.

Lemma projected_margin k n : (m <= k)%nat -> A n -> dot d (y n) (W k) = dot d (x n) (W k).
Proof.
  intros Hk An. apply HA in An. apply (projected_dot (Hy n (proj1 An))), settled_orthogonal, Hk.
Qed.

Lemma coefficients_are_dual : dual_on d N y A (W m) (c m).
Proof.
  split.
  - apply comb_on_iff. intros z. destruct (project_exists d N x (settled m) z) as [z' Hz].
    rewrite dot_sym, <- (projected_dot Hz), dot_sym by now apply settled_orthogonal.
    rewrite (proj1 Hcert m), <- (sum_on_all N A).
    + apply sum_on_ext. intros n Hn _. now rewrite (projected_adjoint (Hy n Hn) Hz).
    + intros n Hn An. rewrite HA in An.
      destruct (departed_row m n Hn An) as [Hrow | ->]; [rewrite (proj2 Hz) by auto |]; ring.
  - intros n An. rewrite projected_margin by auto. now apply entering_row, HA.
Qed.

Lemma vector_is_optimal : max_margin_on d y A (W m).
Proof.
  apply (dual_on_optimal d N y A _ (c m)); [| apply coefficients_are_dual].
  intros n An. rewrite projected_margin by auto. now apply entering_row, HA.
Qed.

Lemma dual_vanishes_on_slack alpha n :
  dual_on d N y A (W m) alpha -> A n -> is_slack n m -> alpha n = 0.
Proof.
  intros [_ Hrows] An (_ & _ & Hslack & _). destruct (Hrows n An) as [_ Hproduct].
  rewrite projected_margin in Hproduct by auto. nra.
Qed.

Lemma dual_vanishes_deeper alpha n : dual_on d N y A (W m) alpha -> enters (S m) n -> alpha n = 0.
Proof.
  intros Hdual Hdeeper. assert (An : A n) by (apply HA, enters_cases; auto).
  assert (Hterms : forall j, (j < N)%nat -> A j -> 0 <= alpha j * dot d (y j) (W (S m))).
  { intros j _ Aj. rewrite projected_margin by auto.
    destruct (proj1 (enters_cases m j) (proj1 (HA j) Aj)) as [[_ [Hrow | Hrow]] | Hrow].
    - destruct Hrow as (_ & _ & -> & _); auto. lra.
    - rewrite (dual_vanishes_on_slack alpha j); auto. lra.
    - apply Rmult_le_pos; [now apply Hdual |]. destruct (entering_row _ _ Hrow). lra. }
  pose proof (term_le_sum_on N A _ n Hterms (proj1 Hdeeper) An) as Hterm.
  rewrite <- (dual_on_dot Hdual), certificate_orthogonal, projected_margin in Hterm by auto.
  destruct (entering_row _ _ Hdeeper) as [Hmargin _], (proj2 Hdual n An) as [Hsign _]. nra.
Qed.

Context {v : vec} (Hv : max_margin_on d y A v).

Lemma solution_is_vector : veq d v (W m).
Proof. apply (max_margin_on_unique d y A); auto using vector_is_optimal. Qed.

Lemma same_duals alpha : dual_on d N y A v alpha <-> dual_on d N y A (W m) alpha.
Proof. split; apply dual_on_veq; auto using solution_is_vector, veq_sym. Qed.

Lemma same_margin n : A n -> dot d (y n) v = dot d (x n) (W m).
Proof. intros An. now rewrite (veq_dot_r solution_is_vector), projected_margin. Qed.

Lemma support_rows_are_positive n :
  (n < N)%nat /\ is_support n m <-> A n /\ exists alpha, dual_on d N y A v alpha /\ 0 < alpha n.
Proof.
  split.
  - intros [Hn Hrow]. split; [apply HA, enters_cases; auto |].
    exists (c m). split; [apply same_duals, coefficients_are_dual | now apply support_weight_pos].
  - intros (An & alpha & Hdual & Hpos). apply same_duals in Hdual.
    destruct (proj1 (enters_cases m n) (proj1 (HA n) An)) as [[Hn [Hrow | Hrow]] | Hrow]; auto.
    + rewrite (dual_vanishes_on_slack alpha n) in Hpos by auto. lra.
    + rewrite (dual_vanishes_deeper alpha n) in Hpos by auto. lra.
Qed.

Lemma slack_rows_exceed_one n : (n < N)%nat /\ is_slack n m <-> A n /\ 1 < dot d (y n) v.
Proof.
  split.
  - intros [Hn Hrow]. assert (An : A n) by (apply HA, enters_cases; auto).
    rewrite same_margin by auto. split; [auto | apply Hrow].
  - intros [An Hslack]. rewrite same_margin in Hslack by auto.
    destruct (proj1 (enters_cases m n) (proj1 (HA n) An)) as [[Hn [Hrow | Hrow]] | Hrow]; auto.
    + rewrite support_margin in Hslack by auto. lra.
    + destruct (deeper_row m n Hrow). lra.
Qed.

Lemma deeper_rows_are_null n : enters (S m) n <->
  A n /\ dot d (y n) v = 1 /\ forall alpha, dual_on d N y A v alpha -> alpha n = 0.
Proof.
  split.
  - intros Hrow. assert (An : A n) by (apply HA, enters_cases; auto).
    rewrite same_margin by auto. split; [auto | split; [now apply deeper_row |]].
    intros alpha Hdual. apply dual_vanishes_deeper; auto. now apply same_duals.
  - intros (An & Htied & Hnull). rewrite same_margin in Htied by auto.
    destruct (proj1 (enters_cases m n) (proj1 (HA n) An)) as [[_ [Hrow | Hrow]] | Hrow]; auto.
    + apply support_weight_pos in Hrow. rewrite (Hnull (c m)) in Hrow; [lra |].
      apply same_duals, coefficients_are_dual.
    + destruct Hrow as (_ & _ & Hslack & _). lra.
Qed.
End OneLevel.
End Patterns.
Arguments enters : clear implicits.
Arguments settled : clear implicits.
