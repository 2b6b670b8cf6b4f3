(* Every separable dataset has a certificate.

   Let B be the support rows of the earlier levels, and A the rows still tied. Suppose that some
   vector orthogonal to B is positive on A. The margin problem then has a solution and multipliers.
   Tucker's relation moves the multipliers to ones of greatest support, and Tucker's vector shows
   that the next level is feasible. The offset of this level turns the multipliers into the weights
   that a certificate asks for. Each level settles a row, so the recursion ends. *)
From Coq Require Import List.
From ImplicitBias Require Export Proofs.Certificate Geometry.Margin Geometry.Gibbs.
From ImplicitBias Require Import Geometry.Tucker.

Section Levels.
Variables (d N : nat) (x : nat -> vec).

Definition separable_off (A B : nat -> Prop) : Prop :=
  exists u, orthogonal d N x B u /\ forall n, (n < N)%nat -> A n -> 0 < dot d (x n) u.

Lemma separable_off_disjoint A B n : separable_off A B -> (n < N)%nat -> A n -> ~ B n.
Proof. intros (u & HB & HA) Hn An Bn. generalize (HA n Hn An) (HB n Hn Bn). lra. Qed.

Definition still_tied (A Z : nat -> Prop) (v : vec) (n : nat) : Prop :=
  A n /\ dot d (x n) v = 1 /\ ~ Z n.

(* The solution v of one level, its multipliers c and its support set Z. *)
Record solved_level (A B Z : nat -> Prop) (v : vec) (c : nat -> R) : Prop := {
  solved_rep : rep d N x c v;
  solved_orthogonal : orthogonal d N x B v;
  solved_feasible : forall n, (n < N)%nat -> A n -> 1 <= dot d (x n) v;
  solved_support : forall n, (n < N)%nat -> Z n -> A n /\ dot d (x n) v = 1 /\ 0 < c n;
  solved_rest : forall n, (n < N)%nat -> ~ Z n -> ~ B n -> c n = 0 }.

Lemma solve_level A B : separable_off A B ->
  exists Z v c, solved_level A B Z v c /\ separable_off (still_tied A Z v) (fun n => B n \/ Z n).
Proof.
  intros Hopen. destruct (constrained_margin d N x A B Hopen) as (v & c & Hrep & HB & HA & Hc).
  set (tied n := A n /\ dot d (x n) v = 1). set (free n := B n \/ 0 < c n).
  destruct (tucker d N x free tied) as (u & k & Hpair & Hstrict).
  destruct (small_step N c k) as (e & He & Hsmall).
  assert (Hzero : forall n, (n < N)%nat -> ~ free n -> c n = 0).
  { intros n Hn Hfree. apply not_or_and in Hfree. destruct (Hc n Hn) as [| [? _]]; tauto. }
  exists (fun n => tied n /\ 0 < c n + e * k n), v, (fun n => c n + e * k n).
  split; [split |]; auto.
  - intros z. rewrite (sum_lin N e (fun n => c n * dot d (x n) z) (fun n => k n * dot d (x n) z)).
    + rewrite (tucker_relation _ _ _ _ _ _ _ Hpair), Hrep. ring.
    + intros. ring.
  - intros n _ [[An Htied] Hpos]. auto.
  - intros n Hn Zn Bn. destruct (Hc n Hn Bn) as [Hcn | [Hcn Htied]]; [| destruct Zn; auto].
    assert (Hfree : ~ free n) by (intros [? | ?]; [auto | lra]).
    destruct (classic (tied n)) as [Htied | Htied].
    + apply Rle_antisym; [apply Rnot_lt_le; auto |].
      generalize (tucker_signs _ _ _ _ _ _ _ Hpair n Hn Hfree). nra.
    + rewrite Hcn, (tucker_support _ _ _ _ _ _ _ Hpair) by auto. ring.
  - exists u. split; intros n Hn.
    + intros Hsettled. destruct (classic (free n)) as [Hfree | Hfree]; [now apply Hpair |].
      destruct Hsettled as [Bn | [_ Hpos]]; [destruct Hfree; now left |].
      rewrite Hzero in Hpos by auto.
      destruct (Rmult_integral _ _ (tucker_complementary _ _ _ _ _ _ _ n Hpair Hn)); auto. nra.
    + intros (An & Hmargin & Zn). assert (Htied : tied n) by (split; auto).
      assert (Hfree : ~ free n).
      { intros [Bn | Hpos]; [now apply (separable_off_disjoint A B n) | auto]. }
      assert (Hweight : c n + e * k n <= 0) by (apply Rnot_lt_le; auto).
      rewrite Hzero in Hweight by auto. generalize (Hstrict n Hn Htied Hfree). nra.
Qed.

Lemma solved_level_nonempty A B Z v c n :
  solved_level A B Z v c -> (n < N)%nat -> A n -> exists j, (j < N)%nat /\ Z j.
Proof.
  intros [Hrep HB HA _ Hrest] Hn An. apply NNPP. intros Hempty.
  specialize (HA n Hn An). rewrite dot_sym, dot_null in HA; [lra |].
  rewrite Hrep, sum_0; [lra |]. intros j Hj.
  destruct (classic (B j)) as [Bj | Bj]; [rewrite HB by auto; ring |].
  rewrite Hrest; [ring | auto | intros Zj; eauto | auto].
Qed.

(* A combination that is positive on Z and free on B can be given the weights b_n exp(-x_n . u) on
   Z, for some u orthogonal to B: solve the offset equation for the rows projected off B. *)
Lemma reweight (B Z : nat -> Prop) c v (b : nat -> R) : rep d N x c v -> (forall n, 0 < b n) ->
  (forall n, (n < N)%nat -> Z n -> 0 < c n /\ ~ B n) ->
  (forall n, (n < N)%nat -> ~ Z n -> ~ B n -> c n = 0) ->
  exists u c', orthogonal d N x B u /\ rep d N x c' v /\
    (forall n, (n < N)%nat -> Z n -> c' n = b n * exp (- dot d (x n) u)) /\
    (forall n, (n < N)%nat -> ~ Z n -> ~ B n -> c' n = 0).
Proof.
  intros Hrep Hb Hin Hout.
  destruct (finite_choice vzero N (fun n => projected_off d N x B (x n))) as [y Hy].
  { intros n _. apply project_exists. }
  destruct (gibbs_exists d N y Z b (fun n _ _ => Hb n) c (comb_on N Z c y)) as (u & Hspan & Hu).
  { apply Hin. }
  { now intros i _. }
  assert (HB : orthogonal d N x B u).
  { intros n Hn Bn. rewrite dot_sym. apply (span_orthogonal d N y Z); auto.
    intros j Hj _. rewrite dot_sym. now apply Hy. }
  set (weight := gibbs d y b u) in *.
  assert (in_span d N x B (vsub v (comb_on N Z weight x))) as [rest Hrest].
  { apply in_span_iff. intros z Hz. dots. apply Rminus_diag_eq.
    assert (Hsame : forall a, dot d (comb_on N Z a x) z = dot d (comb_on N Z a y) z).
    { intros a. rewrite !dot_comb_on. apply sum_on_ext. intros n Hn _.
      now rewrite (projected_dot (Hy n Hn)). }
    rewrite Hsame, <- (veq_dot_l Hu), <- Hsame, dot_comb_on, sum_on_all; auto.
    intros n Hn Zn. destruct (classic (B n)); [rewrite Hz | rewrite Hout]; auto; ring. }
  exists u, (fun n => indicator (Z n) * weight n + indicator (B n) * rest n).
  split; [auto | split; [| split]].
  - apply rep_iff. intros i Hi. specialize (Hrest i Hi). unfold vsub in Hrest.
    transitivity (comb_on N Z weight x i + 1 * comb_on N B rest x i); [lra |].
    symmetry. apply sum_lin. intros. ring.
  - intros n Hn Zn.
    rewrite (indicator_true (Z n)), (indicator_false (B n)) by (auto; now apply Hin).
    unfold weight, gibbs. rewrite (projected_dot (Hy n Hn)) by auto. ring.
  - intros n Hn Zn Bn. rewrite !indicator_false by auto. ring.
Qed.

Variable eta : R.
Hypothesis eta_pos : 0 < eta.

(* A certificate for the rows of A, which leaves the offset w0 of the rows of B as it is. *)
Record partial_certificate (A B : nat -> Prop) (w0 : vec) M W c wt : Prop := {
  partial_rep : forall k, rep d N x (c k) (W k);
  partial_offset : forall n, (n < N)%nat -> B n -> dot d (x n) wt = dot d (x n) w0;
  partial_orthogonal : forall k, orthogonal d N x B (W k);
  partial_rest : forall n k, (n < N)%nat -> ~ A n -> ~ B n -> c k n = 0;
  partial_placed : forall n, (n < N)%nat -> A n ->
    exists m, support_row d x eta M W c wt n m \/ slack_row d x M W c n m;
  partial_nonempty : forall m, (m < M)%nat ->
    exists n, (n < N)%nat /\ A n /\ support_row d x eta M W c wt n m }.

Definition prepend {T} (first : T) (rest : nat -> T) (k : nat) : T :=
  match k with O => first | S j => rest j end.

Lemma support_row_prepend M W c wt v c0 n m : dot d (x n) v = 1 -> c0 n = 0 ->
  support_row d x eta M W c wt n m ->
  support_row d x eta (S M) (prepend v W) (prepend c0 c) wt n (S m).
Proof.
  intros Hv Hc0 (Hm & Hones & Hzeros & Hc & Hweight).
  repeat split; [lia | | | | exact Hweight]; intros [| k] Hk; simpl; auto with arith. lia.
Qed.

Lemma slack_row_prepend M W c v c0 n m : dot d (x n) v = 1 -> c0 n = 0 ->
  slack_row d x M W c n m -> slack_row d x (S M) (prepend v W) (prepend c0 c) n (S m).
Proof.
  intros Hv Hc0 (Hm & Hones & Hslack & Hc).
  repeat split; [lia | | exact Hslack |]; intros [| k]; simpl; auto with arith.
Qed.

Lemma prepend_level A B Z v c0 w0 u M W c wt j :
  separable_off A B -> solved_level A B Z v c0 -> (j < N)%nat -> Z j -> orthogonal d N x B u ->
  (forall n, (n < N)%nat -> Z n -> c0 n = eta * exp (- dot d (x n) (axpy w0 1 u))) ->
  partial_certificate (still_tied A Z v) (fun n => B n \/ Z n) (axpy w0 1 u) M W c wt ->
  partial_certificate A B w0 (S M) (prepend v W) (prepend c0 c) wt.
Proof.
  intros Hopen [Hrep0 HB HA HZ Hrest0] Hj Zj Hu Hweight.
  intros [Hrep Hoffset Horth Hrest Hplaced Hnonempty].
  pose proof (fun n => separable_off_disjoint A B n Hopen) as Hdisjoint.
  assert (Hnew : forall n, (n < N)%nat -> Z n ->
                 support_row d x eta (S M) (prepend v W) (prepend c0 c) wt n 0).
  { intros n Hn Zn. repeat split; try lia.
    - intros [| k] Hk; [now apply HZ | lia].
    - intros [| k] Hk; [lia | apply Horth; auto].
    - rewrite Hoffset by auto. now apply Hweight. }
  split.
  - intros [| k]; simpl; auto.
  - intros n Hn Bn. rewrite Hoffset by auto. dots. rewrite Hu by auto. ring.
  - intros [| k] n Hn Bn; [apply HB | apply Horth]; auto.
  - intros n k Hn An Bn. assert (Zn : ~ Z n) by (intros Zn; now apply An, HZ).
    destruct k; simpl; auto. apply Hrest; [auto | now intros [? _] | now intros [? | ?]].
  - intros n Hn An. destruct (classic (Z n)) as [Zn | Zn]; [exists O; auto |].
    specialize (Hdisjoint n Hn An). destruct (HA n Hn An) as [Hslack | Htied].
    + exists O. right. repeat split; auto; try lia. intros [| k]; simpl; auto.
      apply Hrest; [auto | intros (_ & ? & _); lra | now intros [? | ?]].
    + destruct (Hplaced n Hn) as [m [Hrow | Hrow]]; [now split | |];
        exists (S m); auto using support_row_prepend, slack_row_prepend.
  - intros [| m] Hm.
    + exists j. split; auto. split; auto. now apply HZ.
    + destruct (Hnonempty m) as (n & Hn & (An & Htied & Zn) & Hrow); [lia |].
      exists n. auto 7 using support_row_prepend.
Qed.

(* By induction on the length of a list of the rows still tied. *)
Lemma partial_certificate_exists fuel : forall (tied : list nat) (A B : nat -> Prop) w0,
  (length tied < fuel)%nat -> (forall n, (n < N)%nat -> A n -> In n tied) -> separable_off A B ->
  exists M W c wt, partial_certificate A B w0 M W c wt.
Proof.
  induction fuel as [| fuel IH]; intros tied A B w0 Hlength Hlisted Hopen; [lia |].
  destruct (classic (exists n, (n < N)%nat /\ A n)) as [(n0 & Hn0 & An0) | Hempty].
  2: { exists O, (fun _ => vzero), (fun _ _ => 0), w0. split; auto; try lia.
       - intros _ z. dots. symmetry. apply sum_0. intros. ring.
       - intros _ n _ _. apply dot_zero_r.
       - intros n Hn An. destruct Hempty. eauto. }
  destruct (solve_level A B Hopen) as (Z & v & c0 & Hlevel & Hnext).
  destruct (solved_level_nonempty A B Z v c0 n0 Hlevel Hn0 An0) as (j & Hj & Zj).
  destruct Hlevel as [Hrep HB HA HZ Hrest].
  assert (Hpos : forall w n, 0 < eta * exp (- dot d (x n) w)).
  { intros w n. apply Rmult_lt_0_compat; auto using exp_pos. }
  destruct (reweight B Z c0 v _ Hrep (Hpos w0)) as (u & c1 & Hu & Hrep1 & Hin & Hout); auto.
  { intros n Hn Zn. destruct (HZ n Hn Zn) as (An & _ & Hc). eauto using separable_off_disjoint. }
  assert (Hweight : forall n, (n < N)%nat -> Z n -> c1 n = eta * exp (- dot d (x n) (axpy w0 1 u))).
  { intros n Hn Zn. rewrite Hin, Rmult_assoc, <- exp_plus by auto. dots. do 2 f_equal. ring. }
  destruct (IH (remove Nat.eq_dec j tied) (still_tied A Z v) (fun n => B n \/ Z n) (axpy w0 1 u))
    as (M & W & c & wt & Hdeeper); auto.
  { generalize (remove_length_lt Nat.eq_dec tied j (Hlisted j Hj (proj1 (HZ j Hj Zj)))). lia. }
  { intros n Hn (An & _ & Zn). apply in_in_remove; auto. congruence. }
  exists (S M), (prepend v W), (prepend c1 c), wt.
  apply (prepend_level A B Z v c1 w0 u M W c wt j); auto. split; auto.
  intros n Hn Zn. rewrite Hweight by auto. destruct (HZ n Hn Zn) as (An & Htied & _). auto.
Qed.

Theorem certificate_exists : separable d N x ->
  exists M W c wt, certificate d N x eta M W c wt /\
    forall m, (m < M)%nat -> exists n, (n < N)%nat /\ support_row d x eta M W c wt n m.
Proof.
  intros [v Hv].
  destruct (partial_certificate_exists (S N) (seq 0 N) (fun _ => True) (fun _ => False) vzero)
    as (M & W & c & wt & [Hrep _ _ _ Hplaced Hnonempty]).
  - rewrite seq_length. lia.
  - intros n Hn _. apply in_seq. lia.
  - exists v. split; [intros n _ [] | auto].
  - exists M, W, c, wt. split; [split; auto |].
    intros m Hm. destruct (Hnonempty m Hm) as (n & Hn & _ & Hrow). eauto.
Qed.
End Levels.
