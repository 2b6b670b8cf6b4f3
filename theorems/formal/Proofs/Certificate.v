(* A certificate is a static description of the margin recursion and of its offset, with no
   projection in it. It has M levels, counted from 0, vectors W k = sum_n (c k n) x_n, and an
   offset wt. Every row has a level m, at which it is either a support row or a slack row. *)
From ImplicitBias Require Export Library.Vectors.

Section Certificate.
Variables (d N : nat) (x : nat -> vec) (eta : R).
Variables (M : nat) (W : nat -> vec) (c : nat -> nat -> R) (wt : vec).

(* The coefficients c k n of the deeper levels k > m are free. *)
Definition support_row (n m : nat) : Prop :=
  (m < M)%nat /\
  (forall k, (k <= m)%nat -> dot d (x n) (W k) = 1) /\
  (forall k, (m < k)%nat -> dot d (x n) (W k) = 0) /\
  (forall k, (k < m)%nat -> c k n = 0) /\
  c m n = eta * exp (- dot d (x n) wt).

Definition slack_row (n m : nat) : Prop :=
  (m < M)%nat /\
  (forall k, (k < m)%nat -> dot d (x n) (W k) = 1) /\
  1 < dot d (x n) (W m) /\
  forall k, c k n = 0.

Definition certificate : Prop :=
  (forall k, rep d N x (c k) (W k)) /\
  forall n, (n < N)%nat -> exists m, support_row n m \/ slack_row n m.
End Certificate.
