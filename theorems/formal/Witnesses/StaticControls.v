(* Counterexamples to the controls that concern only the data. Three datasets serve: the staircase
   of depth 2, one row taken twice, and a single row. *)
From ImplicitBias Require Export Witnesses.Staircase Geometry.Generic.

Lemma axis_norm d k : (k < d)%nat -> norm d (delta k) = 1.
Proof. intros Hk. unfold norm. now rewrite dot_delta, delta_same, sqrt_1. Qed.

Lemma positive_is_support {d N x r v} alpha n : margin_recursion d N x r -> max_margin d N x v ->
  dual d N x v alpha -> (n < N)%nat -> 0 < alpha n -> support r 0 n.
Proof.
  intros Hrec Hv Hdual Hn Hpos. assert (HN : (0 < N)%nat) by lia.
  apply (support_iff _ _ _ _ Hrec); [now apply (first_level Hrec) |].
  split; [now apply Hrec |]. exists alpha. split; auto. now apply (first_level_dual Hrec v).
Qed.

(** * The row (1), twice. Any two weights that sum to 1 are a dual solution. *)

Definition twins : nat -> vec := fun _ _ => 1.
Definition pair (a b : R) (i : nat) : R := match i with O => a | S _ => b end.

Lemma twins_dual a : 0 <= a <= 1 -> dual 1 2 twins (fun _ => 1) (pair a (1 - a)).
Proof.
  intros Ha. apply dual_iff. unfold rep, dot, twins. simpl. split.
  - intros z. ring.
  - intros [| n] _; simpl; lra.
Qed.

Lemma twins_max_margin : max_margin 1 2 twins (fun _ => 1).
Proof.
  apply (dual_optimal _ _ _ _ (pair 0 (1 - 0))); [| apply twins_dual; lra].
  intros n _. unfold dot, twins. simpl. lra.
Qed.

(** * The controls *)

Theorem control_kkt_conditions : ~ (forall d N x v,
  max_margin d N x v <-> (forall n, (n < N)%nat -> 1 <= dot d (x n) v) /\
    exists alpha, veq d v (comb N alpha x) /\ forall n, (n < N)%nat -> 0 <= alpha n).
Proof.
  intros Hclaim. assert (Hlong : max_margin 1 2 twins (fun _ => 2)).
  { apply Hclaim. unfold dot, twins. split; [intros; simpl; lra |].
    exists (fun _ => 1). split; intros i _; unfold comb; simpl; lra. }
  generalize (max_margin_unique _ _ _ _ _ Hlong twins_max_margin O Nat.lt_0_1). lra.
Qed.

Theorem control_kkt_genericity : ~ (forall d N x v,
  max_margin d N x v -> exists alpha, positive_dual d N x v alpha).
Proof.
  intros Hclaim. destruct (staircase_recursion 2) as (r & Hrec & Hdepth & _).
  enough (depth r = 1%nat) by lia.
  apply (depth_one_iff Hrec (delta 0)); auto using staircase_max_margin.
Qed.

Theorem control_kkt_genericity_count : ~ (forall d N, (0 < d)%nat ->
  generic d N (fun x => forall v, max_margin d N x v -> exists k s, (k < d)%nat /\
    forall n, (n < N)%nat /\ dot d (x n) v = 1 <-> exists j, (j < k)%nat /\ s j = n)).
Proof.
  intros Hclaim. apply (filter_false (generic 1 1)). use (Hclaim 1 1 Nat.lt_0_1)%nat.
  use (generic_nonzero 1 1 _ twins (poly_entry 1 1 0 0 Nat.lt_0_1 Nat.lt_0_1) eq_refl).
  now_at x. intros Hx Hfew. set (v (_ : nat) := / x O O).
  assert (Hmargin : forall n, (n < 1)%nat -> dot 1 (x n) v = 1).
  { intros [| n] Hn; [| lia]. unfold dot, v. simpl. now field. }
  destruct (Hfew v) as (k & s & Hk & Hrange).
  - apply (dual_optimal _ _ _ _ (fun _ => v O * v O)).
    { intros n Hn. rewrite Hmargin by auto. lra. }
    apply dual_iff. split; [intros z; unfold dot, v; simpl; now field |].
    intros n Hn. rewrite Hmargin by auto. split; [apply Rle_0_sqr | ring].
  - destruct (proj1 (Hrange O)) as (j & Hj & _); [auto | lia].
Qed.

Theorem control_recursion_well_posed : ~ (forall d N x r m,
  margin_recursion d N x r -> (m < depth r)%nat ->
  forall alpha, level_dual d N r m alpha -> forall n, support r m n -> 0 < alpha n).
Proof.
  intros Hclaim. pose proof twins_max_margin as Hv.
  destruct (recursion_exists _ _ _ (max_margin_separable _ _ _ _ Hv)) as [r Hrec].
  apply (Rlt_irrefl 0), (Hclaim _ _ _ r O Hrec) with (alpha := pair 0 (1 - 0)) (n := O).
  - apply (first_level Hrec). auto.
  - apply (first_level_dual Hrec _ _ Nat.lt_0_2 Hv), twins_dual. lra.
  - apply (positive_is_support (pair 1 (1 - 1)) O Hrec Hv); [apply twins_dual | auto | simpl]; lra.
Qed.

Theorem control_w_tilde_exists_unique : ~ (forall d N x w_hat b,
  max_margin d N x w_hat -> (forall n, 0 < b n) ->
  let tied n := dot d (x n) w_hat = 1 in
  exists v, veq d w_hat (comb_on N tied (fun n => b n * exp (- dot d (x n) v)) x)).
Proof.
  intros Hclaim.
  destruct (Hclaim _ _ _ _ (fun _ => 1) (staircase_max_margin 2) (fun _ => Rlt_0_1)) as [v Hv].
  generalize (Hv 1%nat Nat.lt_1_2) (exp_pos (- dot 2 (staircase 1) v)).
  unfold comb_on, comb. cbn [sum].
  rewrite (indicator_true (dot 2 (staircase 1) _ = 1)), delta_other, (staircase_zero 0 1),
    (staircase_one 1 1); auto; [lra |].
  rewrite staircase_axis, staircase_one; auto.
Qed.
