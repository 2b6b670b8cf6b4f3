(* Tucker's theorem of strict complementarity. For sets of rows B and T, there are a vector u
   orthogonal to B and a linear relation among the rows of B and T such that, on T outside B, the
   margins of u and the coefficients of the relation are non-negative and never both 0.

   For one row k, project -x_k on the cone of T plus the span of B. A non-zero remainder is a u
   with a positive margin on k, and a zero remainder is a relation that involves k. Add over k. *)
From ImplicitBias Require Export Geometry.Span.

Section Tucker.
Variables (d N : nat) (x : nat -> vec) (B T : nat -> Prop).

Record tucker_pair (u : vec) (c : nat -> R) : Prop := {
  tucker_relation : forall z, sum N (fun n => c n * dot d (x n) z) = 0;
  tucker_orthogonal : orthogonal d N x B u;
  tucker_margins : forall n, (n < N)%nat -> T n -> 0 <= dot d (x n) u;
  tucker_signs : forall n, (n < N)%nat -> ~ B n -> 0 <= c n;
  tucker_support : forall n, (n < N)%nat -> ~ B n -> ~ T n -> c n = 0 }.

Lemma tucker_pair_of_vector u : orthogonal d N x B u ->
  (forall n, (n < N)%nat -> T n -> 0 <= dot d (x n) u) -> tucker_pair u (fun _ => 0).
Proof. intros HB HT. split; auto; intros; [apply sum_0; intros; ring | lra]. Qed.

Lemma tucker_pair_zero : tucker_pair vzero (fun _ => 0).
Proof. apply tucker_pair_of_vector; intros n _ _; dots; lra. Qed.

Lemma tucker_pair_plus u c u' c' :
  tucker_pair u c -> tucker_pair u' c' -> tucker_pair (axpy u 1 u') (fun n => c n + c' n).
Proof.
  intros [Hrel Horth Hmargin Hsign Hsupp] [Hrel' Horth' Hmargin' Hsign' Hsupp']. split.
  - intros z. rewrite <- (Rplus_0_r 0). rewrite <- (Hrel z) at 1. rewrite <- (Hrel' z), <- sum_plus.
    apply sum_ext. intros. ring.
  - intros n Hn Bn. dots. rewrite Horth, Horth' by auto. ring.
  - intros n Hn Tn. dots. generalize (Hmargin n Hn Tn) (Hmargin' n Hn Tn). lra.
  - intros n Hn Bn. generalize (Hsign n Hn Bn) (Hsign' n Hn Bn). lra.
  - intros n Hn Bn Tn. rewrite Hsupp, Hsupp' by auto. ring.
Qed.

Lemma tucker_one_row k : (k < N)%nat ->
  exists u c, tucker_pair u c /\ (T k -> ~ B k -> 0 < dot d (x k) u + c k).
Proof.
  intros Hk. destruct (classic (T k)) as [Tk | Tk].
  2: { exists vzero, (fun _ => 0). split; [apply tucker_pair_zero | tauto]. }
  destruct (moreau d (fun n => T n \/ B n) B N x (x k)) as (c & r & Hr & Hlength & Hrows).
  assert (Hsign : forall n, (n < N)%nat -> ~ B n -> 0 <= c n).
  { intros n Hn Bn. apply Rnot_lt_le. intros Hc. now apply Bn, Hrows. }
  destruct (Rle_dec (dot d r r) 0) as [Hnull | Hpos].
  - exists vzero, (fun n => c n + delta k n). split; [split; try apply tucker_pair_zero |].
    + intros z. rewrite <- (dot_null d r z Hnull), Hr, Rplus_comm.
      rewrite <- (sum_delta N k (fun n => dot d (x n) z)), <- sum_plus by auto.
      apply sum_ext. intros. ring.
    + intros n Hn Bn. specialize (Hsign n Hn Bn). unfold delta. destruct Nat.eq_dec; lra.
    + intros n Hn Bn Tn. unfold delta. destruct Nat.eq_dec as [-> |]; [tauto |].
      destruct (Hsign n Hn Bn) as [Hc | Hc]; [| lra]. apply Hrows in Hc; tauto.
    + intros _ Bk. dots. specialize (Hsign k Hk Bk). unfold delta. destruct Nat.eq_dec; [lra | lia].
  - exists r, (fun _ => 0). split; [apply tucker_pair_of_vector | lra].
    + intros n Hn Bn. apply Rle_antisym; apply Hrows; auto.
    + intros n Hn Tn. apply Hrows; auto.
Qed.

Theorem tucker : exists u c, tucker_pair u c /\
  forall n, (n < N)%nat -> T n -> ~ B n -> 0 < dot d (x n) u + c n.
Proof.
  enough (Hprefix : forall k, (k <= N)%nat -> exists u c, tucker_pair u c /\
            forall n, (n < k)%nat -> T n -> ~ B n -> 0 < dot d (x n) u + c n) by auto.
  induction k as [| k IH]; intros Hk.
  { exists vzero, (fun _ => 0). split; [apply tucker_pair_zero | lia]. }
  destruct IH as (u & c & Hpair & Hstrict); [lia |].
  destruct (tucker_one_row k Hk) as (u' & c' & Hpair' & Hstrict').
  exists (axpy u 1 u'), (fun n => c n + c' n). split; [now apply tucker_pair_plus |].
  intros n Hn Tn Bn. dots. assert (HnN : (n < N)%nat) by lia.
  generalize (tucker_margins _ _ Hpair n HnN Tn) (tucker_signs _ _ Hpair n HnN Bn).
  generalize (tucker_margins _ _ Hpair' n HnN Tn) (tucker_signs _ _ Hpair' n HnN Bn).
  destruct (Nat.eq_dec n k) as [-> | Hne].
  - specialize (Hstrict' Tn Bn). lra.
  - specialize (Hstrict n ltac:(lia) Tn Bn). lra.
Qed.

(* The relation pairs with u to 0, and no term is negative; so every term is 0. *)
Lemma tucker_complementary u c n : tucker_pair u c -> (n < N)%nat -> c n * dot d (x n) u = 0.
Proof.
  intros [Hrel Horth Hmargin Hsign Hsupp] Hn.
  assert (Hterms : forall j, (j < N)%nat -> 0 <= c j * dot d (x j) u).
  { intros j Hj. destruct (classic (B j)) as [Bj | Bj]; [rewrite Horth by auto; lra |].
    destruct (classic (T j)) as [Tj | Tj]; [apply Rmult_le_pos; auto |].
    rewrite Hsupp by auto. lra. }
  apply Rle_antisym; auto. rewrite <- (Hrel u). apply (term_le_sum N _ n Hterms Hn).
Qed.
End Tucker.
