(* Data of every depth. Row n of the staircase has 1 in its coordinates 0 to n, and 0 after them.
   Axis k is row k minus row k - 1, which gives a certificate with one row at each level. *)
From ImplicitBias Require Export Geometry.Offset.

Definition staircase (n : nat) : vec := fun i => indicator (i <= n)%nat.

Lemma staircase_one n i : (i <= n)%nat -> staircase n i = 1.
Proof. apply indicator_true. Qed.

Lemma staircase_zero n i : (n < i)%nat -> staircase n i = 0.
Proof. intros H. apply indicator_false. lia. Qed.

Lemma delta_same k : delta k k = 1.
Proof. unfold delta. now destruct Nat.eq_dec. Qed.

Lemma delta_other k i : i <> k -> delta k i = 0.
Proof. unfold delta. now destruct Nat.eq_dec. Qed.

Lemma sum_delta_beyond n k f : (n <= k)%nat -> sum n (fun i => delta k i * f i) = 0.
Proof. intros Hk. apply sum_0. intros i Hi. rewrite delta_other by lia. ring. Qed.

Section Depth.
Variable M : nat.

Let coefficient k n := indicator (k < M)%nat * (delta k n - delta k (S n)).

Lemma staircase_axis n k : (n < M)%nat -> dot M (staircase n) (delta k) = staircase n k.
Proof.
  intros Hn. rewrite dot_sym. destruct (le_lt_dec M k) as [Hk | Hk]; [| now apply dot_delta].
  rewrite staircase_zero by lia. now apply sum_delta_beyond.
Qed.

Lemma axis_is_difference k : rep M M staircase (coefficient k) (delta k).
Proof.
  apply rep_iff. intros i Hi. unfold comb, coefficient.
  destruct (indicator_cases (k < M)%nat) as [[Hk ->] | [Hk ->]].
  2: { rewrite delta_other, sum_0; [auto | intros; ring | lia]. }
  rewrite (sum_lin M (-1) (fun n => delta k n * staircase n i)
                          (fun n => delta k (S n) * staircase n i)) by (intros; ring).
  rewrite sum_delta by auto. destruct k as [| k].
  - rewrite sum_0 by (intros n _; rewrite delta_other by lia; ring).
    destruct i; [rewrite delta_same, staircase_one | rewrite delta_other, staircase_zero];
      lia || ring.
  - rewrite (sum_ext M _ (fun n => delta k n * staircase n i)), sum_delta; [| lia |].
    + destruct (lt_eq_lt_dec i (S k)) as [[Hless | ->] | Hmore].
      * rewrite delta_other, !staircase_one by lia. ring.
      * rewrite delta_same, (staircase_one (S k)), staircase_zero by lia. ring.
      * rewrite delta_other, !staircase_zero by lia. ring.
    + intros n _. unfold delta. repeat destruct Nat.eq_dec; auto; lia.
Qed.

Lemma staircase_support n : (n < M)%nat -> support_row M staircase 1 M delta coefficient vzero n n.
Proof.
  intros Hn. unfold coefficient. repeat split; auto.
  - intros k Hk. now rewrite staircase_axis, staircase_one.
  - intros k Hk. now rewrite staircase_axis, staircase_zero.
  - intros k Hk. rewrite !delta_other by lia. ring.
  - dots. rewrite indicator_true, delta_same, delta_other, Ropp_0, exp_0 by auto. ring.
Qed.

Lemma staircase_certificate : certificate M M staircase 1 M delta coefficient vzero.
Proof. split; [apply axis_is_difference | eauto using staircase_support]. Qed.

Lemma staircase_max_margin : max_margin M M staircase (delta 0).
Proof. apply (certificate_max_margin Rlt_0_1 staircase_certificate). Qed.

Lemma staircase_separable : separable M M staircase.
Proof. apply (max_margin_separable _ _ _ _ staircase_max_margin). Qed.

Theorem staircase_recursion : exists r, margin_recursion M M staircase r /\ depth r = M /\
  forall m, (m < M)%nat ->
    veq M (w_level r m) (fun i => indicator (i = m)) /\ forall n, support r m n <-> n = m.
Proof.
  destruct (certificate_recursion _ _ _ _ _ _ _ _ Rlt_0_1 staircase_certificate)
    as (r & Hrec & Hsame).
  assert (Hdepth : depth r = M).
  { apply (depth_is_exact Rlt_0_1 staircase_certificate Hrec). eauto using staircase_support. }
  exists r. split; [auto | split; [auto |]]. intros m Hm. split.
  - intros i Hi. rewrite (same_vector Hsame) by lia.
    destruct (indicator_cases (i = m)) as [[-> ->] | [Hne ->]]; auto using delta_same, delta_other.
  - intros n. rewrite (same_support Hsame) by lia.
    split; [| intros ->; auto using staircase_support].
    intros (Hn & _ & Hones & Hzeros & _). destruct (lt_eq_lt_dec n m) as [[Hless |] | Hmore]; auto.
    + generalize (Hones m (le_n m)). rewrite staircase_axis, staircase_zero by auto. lra.
    + generalize (Hzeros n Hmore). rewrite staircase_axis, staircase_one by auto. lra.
Qed.
End Depth.
