(* The paper's margin recursion is what the certificates describe. Reading the sets off a
   certificate gives a run of the recursion. Conversely, by induction on the level, every run has
   the sets and vectors of every certificate. So the recursion has exactly one run. *)
From ImplicitBias Require Export Geometry.Patterns Geometry.Levels.

(* A certificate may end in empty levels, which the recursion does not count. *)
Record describes d N x eta (r : levels) M W c wt : Prop := {
  same_vector : forall m, (m < depth r)%nat -> veq d (w_level r m) (W m);
  same_support : forall m n, (m < depth r)%nat ->
    support r m n <-> (n < N)%nat /\ support_row d x eta M W c wt n m;
  same_slack : forall m n, (m < depth r)%nat ->
    slack r m n <-> (n < N)%nat /\ slack_row d x M W c n m;
  same_remaining : forall m n, (m <= depth r)%nat ->
    remaining r m n <-> enters d N x eta M W c wt m n;
  same_rows : forall m n, (m <= depth r)%nat -> (n < N)%nat ->
    projected_off d N x (settled d N x eta M W c wt m) (x n) (row r m n);
  depth_at_most : (depth r <= M)%nat;
  later_vectors_vanish : forall m, (depth r <= m)%nat -> veq d (W m) vzero }.
Arguments same_vector {d N x eta r M W c wt}.
Arguments same_support {d N x eta r M W c wt}.
Arguments same_slack {d N x eta r M W c wt}.
Arguments same_remaining {d N x eta r M W c wt}.
Arguments same_rows {d N x eta r M W c wt}.
Arguments depth_at_most {d N x eta r M W c wt}.
Arguments later_vectors_vanish {d N x eta r M W c wt}.

Section OneCertificate.
Context {d N : nat} {x : nat -> vec} {eta : R} {M : nat} {W : nat -> vec} {c : nat -> nat -> R}.
Context {wt : vec} (eta_pos : 0 < eta) (Hcert : certificate d N x eta M W c wt).

Local Notation is_support := (support_row d x eta M W c wt).
Local Notation enters := (enters d N x eta M W c wt).
Local Notation settled := (settled d N x eta M W c wt).

Lemma read_off_recursion : (forall m, (m < M)%nat -> exists n, (n < N)%nat /\ is_support n m) ->
  exists r, margin_recursion d N x r.
Proof.
  intros Hnonempty.
  destruct (finite_choice x (S M) (fun m y => forall n, (n < N)%nat ->
              projected_off d N x (settled m) (x n) (y n))) as [y Hy].
  { intros m _. apply (finite_choice vzero N (fun n => projected_off d N x (settled m) (x n))).
    intros n _. apply project_exists. }
  pose proof (fun m (Hm : (m < M)%nat) => Hy m (le_S _ _ Hm)) as Hrows.
  pose proof (fun m n => iff_refl (enters m n)) as Hset.
  pose proof (fun m Hm => vector_is_optimal eta_pos Hcert (Hrows m Hm) (Hset m)) as Hoptimal.
  exists {| depth := M; remaining := enters; row := y; w_level := W;
            support m n := (n < N)%nat /\ is_support n m;
            slack m n := (n < N)%nat /\ slack_row d x M W c n m |}.
  split; simpl.
  - apply (enters_first Hcert).
  - intros m n Hm. apply Hy. lia.
  - exact Hoptimal.
  - intros m n Hm. apply (support_rows_are_positive eta_pos Hcert (Hrows m Hm)); auto.
  - intros m n Hm. apply (slack_rows_exceed_one eta_pos Hcert (Hrows m Hm)); auto.
  - intros m n Hm. apply (deeper_rows_are_null eta_pos Hcert (Hrows m Hm)); auto.
  - intros m Hm. destruct (Hnonempty m Hm) as (n & Hn & Hrow). exists n. apply enters_cases. auto.
  - intros n Hn. apply enters_below in Hn. lia.
Qed.

Context {r : levels} (Hrec : margin_recursion d N x r).

Lemma levels_start_alike m : (m <= depth r)%nat ->
  (forall n, remaining r m n <-> enters m n) /\ (forall n, supports_before r m n <-> settled m n).
Proof.
  induction m as [| m IH]; intros Hm.
  { split; intros n.
    - rewrite (enters_first Hcert). apply Hrec.
    - split; intros (k & Hk & _); lia. }
  destruct IH as [Hset Hbefore]; [lia |].
  assert (Hrows : forall n, (n < N)%nat -> projected_off d N x (settled m) (x n) (row r m n)).
  { intros n Hn. apply (projected_same_set d N x (supports_before r m)); auto.
    apply Hrec; auto with arith. }
  pose proof (level_is_solved _ _ _ _ Hrec m Hm) as Hsolved. split; intros n.
  - rewrite (deeper_rows_are_null eta_pos Hcert Hrows Hset Hsolved). now apply Hrec.
  - assert (Hsupport : support r m n <-> (n < N)%nat /\ is_support n m).
    { rewrite (support_rows_are_positive eta_pos Hcert Hrows Hset Hsolved). now apply Hrec. }
    split; intros (k & Hk & Hrow); destruct (Nat.eq_dec k m) as [-> | Hne].
    + exists m. split; [auto | now apply Hsupport].
    + destruct (proj1 (Hbefore n)) as (j & ? & ?); [exists k | exists j]; split; auto; lia.
    + exists m. split; [auto | now apply Hsupport].
    + destruct (proj2 (Hbefore n)) as (j & ? & ?); [exists k | exists j]; split; auto; lia.
Qed.

Theorem certificate_describes : describes d N x eta r M W c wt.
Proof.
  pose proof (fun m Hm => proj1 (levels_start_alike m Hm)) as Hset.
  assert (Hrows : forall m, (m <= depth r)%nat -> forall n, (n < N)%nat ->
                  projected_off d N x (settled m) (x n) (row r m n)).
  { intros m Hm n Hn. apply (projected_same_set d N x (supports_before r m)); [| now apply Hrec].
    intros j _. now apply levels_start_alike. }
  pose proof (level_is_solved _ _ _ _ Hrec) as Hsolved.
  split; auto.
  - intros m Hm. pose proof (Nat.lt_le_incl _ _ Hm) as Hle.
    apply (solution_is_vector eta_pos Hcert (Hrows m Hle) (Hset m Hle)); auto.
  - intros m n Hm. pose proof (Nat.lt_le_incl _ _ Hm) as Hle.
    rewrite (support_rows_are_positive eta_pos Hcert (Hrows m Hle) (Hset m Hle) (Hsolved m Hm)).
    now apply Hrec.
  - intros m n Hm. pose proof (Nat.lt_le_incl _ _ Hm) as Hle.
    rewrite (slack_rows_exceed_one eta_pos Hcert (Hrows m Hle) (Hset m Hle) (Hsolved m Hm)).
    now apply Hrec.
  - apply Nat.nlt_ge. intros HM. destruct (levels_are_nonempty _ _ _ _ Hrec M HM) as [n Hn].
    apply Hset, enters_below in Hn; lia.
  - intros m Hm. apply (vector_of_empty_level Hcert). intros n (Hn & k & Hk & Hrow).
    apply (no_row_is_left _ _ _ _ Hrec n), Hset; auto. split; auto. exists k. split; [lia | auto].
Qed.

Lemma depth_is_exact : (forall m, (m < M)%nat -> exists n, (n < N)%nat /\ is_support n m) ->
  depth r = M.
Proof.
  intros Hnonempty. apply Nat.le_antisymm; [apply certificate_describes |].
  apply Nat.nlt_ge. intros Hdepth. destruct (Hnonempty _ Hdepth) as (n & Hn & Hrow).
  apply (no_row_is_left _ _ _ _ Hrec n), (same_remaining certificate_describes); auto.
  apply enters_cases. auto.
Qed.
End OneCertificate.

Section EveryDataset.
Variables (d N : nat) (x : nat -> vec).

Theorem recursion_exists : separable d N x -> exists r, margin_recursion d N x r.
Proof.
  intros Hsep. destruct (certificate_exists d N x 1 Rlt_0_1 Hsep) as (M & W & c & wt & Hcert & H).
  apply (read_off_recursion Rlt_0_1 Hcert H).
Qed.

Theorem certificate_recursion eta M W c wt : 0 < eta -> certificate d N x eta M W c wt ->
  exists r, margin_recursion d N x r /\ describes d N x eta r M W c wt.
Proof.
  intros Heta Hcert. destruct recursion_exists as [r Hrec].
  - apply (max_margin_separable d N x _ (certificate_max_margin Heta Hcert)).
  - exists r. split; [auto | now apply certificate_describes].
Qed.

Lemma first_rows r n : margin_recursion d N x r -> (n < N)%nat -> veq d (row r 0 n) (x n).
Proof.
  intros Hrec Hn. apply veq_by_dot. intros z.
  apply (projected_dot (rows_are_projected _ _ _ _ Hrec 0 n (Nat.le_0_l _) Hn)).
  intros j _ (k & Hk & _). lia.
Qed.

Lemma depth_positive r : margin_recursion d N x r -> (0 < N)%nat -> (0 < depth r)%nat.
Proof.
  intros Hrec HN. apply Nat.neq_0_lt_0. intros Hzero.
  apply (no_row_is_left _ _ _ _ Hrec O). rewrite Hzero. now apply Hrec.
Qed.

Lemma recursion_separable r : margin_recursion d N x r -> separable d N x.
Proof.
  intros Hrec. exists (w_level r 0). intros n Hn. rewrite <- (veq_dot_l (first_rows r n Hrec Hn)).
  apply (Rlt_le_trans _ 1); [lra |].
  apply (level_is_solved _ _ _ _ Hrec); [apply depth_positive; auto; lia | now apply Hrec].
Qed.

Theorem recursion_certificate eta r : 0 < eta -> margin_recursion d N x r ->
  exists W c wt, certificate d N x eta (depth r) W c wt /\ describes d N x eta r (depth r) W c wt.
Proof.
  intros Heta Hrec.
  destruct (certificate_exists d N x eta Heta (recursion_separable r Hrec))
    as (M & W & c & wt & Hcert & Hnonempty).
  exists W, c, wt. rewrite (depth_is_exact Heta Hcert Hrec Hnonempty).
  split; [auto | now apply certificate_describes].
Qed.

Theorem recursion_unique r r' : margin_recursion d N x r -> margin_recursion d N x r' ->
  depth r = depth r' /\ forall m, (m < depth r)%nat -> veq d (w_level r m) (w_level r' m) /\
    forall n, (support r m n <-> support r' m n) /\ (slack r m n <-> slack r' m n).
Proof.
  intros Hrec Hrec'.
  destruct (certificate_exists d N x 1 Rlt_0_1 (recursion_separable r Hrec))
    as (M & W & c & wt & Hcert & Hnonempty).
  pose proof (certificate_describes Rlt_0_1 Hcert Hrec) as H.
  pose proof (certificate_describes Rlt_0_1 Hcert Hrec') as H'.
  assert (Hdepth : depth r = depth r') by now rewrite !(fun r H => @depth_is_exact
    _ _ _ _ _ _ _ _ Rlt_0_1 Hcert r H Hnonempty).
  split; auto. intros m Hm. assert (Hm' : (m < depth r')%nat) by lia. split.
  - apply (veq_trans (same_vector H m Hm)), veq_sym, (same_vector H' m Hm').
  - intros n. now rewrite (same_support H), (same_support H'), (same_slack H), (same_slack H').
Qed.
End EveryDataset.
