(* The hard-margin problem and its KKT conditions. A dual solution shows that v . u >= v . v for
   every feasible u. So v is optimal, and no other vector is. Dual solutions exist because the
   problem is a quadratic programme. *)
From ImplicitBias Require Export Geometry.Span.

(* One small step keeps finitely many positive numbers positive. *)
Lemma small_step N (a b : nat -> R) :
  exists e, 0 < e /\ forall n, (n < N)%nat -> 0 < a n -> 0 < a n + e * b n.
Proof.
  set (room n := Rabs (b n) / Rabs (a n)).
  assert (Hroom : forall n, 0 <= room n).
  { intros n. unfold room, Rdiv. rewrite <- Rabs_inv, <- Rabs_mult. apply Rabs_pos. }
  pose proof (sum_nonneg N room (fun n _ => Hroom n)) as Htotal.
  exists (/ (sum N room + 1)). split; [apply Rinv_0_lt_compat; lra |]. intros n Hn Ha.
  pose proof (term_le_sum N room n (fun n _ => Hroom n) Hn) as Hterm.
  assert (Hb : room n * a n = Rabs (b n)).
  { unfold room. rewrite (Rabs_pos_eq (a n)) by lra. field. lra. }
  replace (a n + _) with ((a n * (sum N room + 1) + b n) / (sum N room + 1)) by (field; lra).
  apply div_pos; [| lra]. generalize (Rle_abs (- b n)). rewrite Rabs_Ropp. nra.
Qed.

(* The shortest vector that is orthogonal to B and has margin 1 on A, with its multipliers. *)
Lemma constrained_margin d N x (A B : nat -> Prop) :
  (exists u, orthogonal d N x B u /\ forall n, (n < N)%nat -> A n -> 0 < dot d (x n) u) ->
  exists v c, rep d N x c v /\ orthogonal d N x B v /\
    (forall n, (n < N)%nat -> A n -> 1 <= dot d (x n) v) /\
    (forall n, (n < N)%nat -> ~ B n -> c n = 0 \/ 0 < c n /\ A n /\ dot d (x n) v = 1).
Proof.
  intros (u & HB & HA).
  destruct (small_step N (fun n => dot d (x n) u) (fun _ => -1)) as (e & He & Hsmall).
  destruct (by_cases B (fun _ => 0) (fun _ => 1)) as (b & Hb0 & Hb1).
  destruct (kkt_point_exists d (fun n => A n \/ B n) B N x b) as (c & v & Hrep & Hv & Htight).
  { exists (vscale (/ e) u). intros n Hn. dots. destruct (classic (B n)) as [Bn | Bn].
    - rewrite Hb0, HB by auto. split; lra.
    - rewrite Hb1 by auto. split; [intros [An | ?] |]; try tauto.
      rewrite Rmult_comm. apply le_div; auto. specialize (Hsmall n Hn (HA n Hn An)). lra. }
  exists v, c. split; [auto | split; [| split]]; intros n Hn; destruct (Hv n Hn) as [Hlower Hupper].
  - intros Bn. rewrite <- (Hb0 n Bn). apply Rle_antisym; auto.
  - intros An. rewrite <- (Hb1 n); auto.
    intros Bn. generalize (HA n Hn An) (HB n Hn Bn). lra.
  - intros Bn. rewrite <- (Hb1 n Bn). destruct (Htight n Hn) as [Hpos Hneg].
    clear - Bn Hpos Hneg. destruct (Rtotal_order (c n) 0) as [? | [? | ?]]; tauto.
Qed.

Section OnASet.
Variables (d N : nat) (y : nat -> vec) (A : nat -> Prop).

Lemma dual_on_dot {v alpha} : dual_on d N y A v alpha ->
  forall z, dot d v z = sum_on N A (fun n => alpha n * dot d (y n) z).
Proof. intros [H _]. now apply comb_on_iff. Qed.

Lemma dual_on_sum v alpha : dual_on d N y A v alpha -> sum_on N A alpha = dot d v v.
Proof.
  intros Hdual. rewrite (dual_on_dot Hdual). apply sum_on_ext. intros n _ An.
  destruct (proj2 Hdual n An). lra.
Qed.

Lemma dual_on_gap v alpha u : dual_on d N y A v alpha -> (forall n, A n -> 1 <= dot d (y n) u) ->
  dot d v v + dot d (vsub u v) (vsub u v) <= dot d u u.
Proof.
  intros Hdual Hu. dots. rewrite (dot_sym d u v).
  enough (dot d v v <= dot d v u) by lra.
  rewrite <- (dual_on_sum v alpha), (dual_on_dot Hdual) by auto.
  apply sum_on_le. intros n _ An. specialize (Hu n An).
  destruct (proj2 Hdual n An) as [Hsign _]. nra.
Qed.

Lemma dual_on_optimal v alpha :
  (forall n, A n -> 1 <= dot d (y n) v) -> dual_on d N y A v alpha -> max_margin_on d y A v.
Proof.
  intros Hv Hdual. split; auto. intros u Hu. apply norm_le_iff.
  generalize (dual_on_gap v alpha u Hdual Hu) (dot_nonneg d (vsub u v)). lra.
Qed.

(* Otherwise their midpoint would be shorter than both. *)
Lemma max_margin_on_unique u v : max_margin_on d y A u -> max_margin_on d y A v -> veq d u v.
Proof.
  intros [Hu Hu_least] [Hv Hv_least]. set (middle := vscale (/ 2) (axpy u 1 v)).
  assert (Hmiddle : forall n, A n -> 1 <= dot d (y n) middle).
  { intros n An. unfold middle. dots. generalize (Hu n An) (Hv n An). lra. }
  apply veq_by_distance. generalize (Hu_least _ Hmiddle) (Hv_least _ Hmiddle).
  rewrite !norm_le_iff. unfold middle. dots. lra.
Qed.

Lemma dual_on_veq u v alpha : veq d u v -> dual_on d N y A v alpha -> dual_on d N y A u alpha.
Proof.
  intros E [Hsum Hrows]. split; [apply (veq_trans E Hsum) |].
  intros n. rewrite (veq_dot_r E). auto.
Qed.

Hypothesis A_rows : forall n, A n -> (n < N)%nat.

Lemma dual_on_exists : (exists u, forall n, A n -> 0 < dot d (y n) u) ->
  exists v alpha, max_margin_on d y A v /\ dual_on d N y A v alpha.
Proof.
  intros [u Hu].
  destruct (constrained_margin d N y A (fun _ => False)) as (v & c & Hrep & _ & Hv & Hc).
  { exists u. split; [intros n _ [] | auto]. }
  assert (Hdual : dual_on d N y A v c).
  { split.
    - apply comb_on_iff. intros z. rewrite sum_on_all; auto.
      intros n Hn An. destruct (Hc n Hn) as [-> | ?]; [auto | ring | tauto].
    - intros n An. destruct (Hc n) as [-> | (? & _ & ->)]; auto; lra. }
  exists v, c. split; auto. apply (dual_on_optimal v c); auto.
Qed.

Lemma max_margin_on_dual v : max_margin_on d y A v -> exists alpha, dual_on d N y A v alpha.
Proof.
  intros Hv. destruct dual_on_exists as (u & alpha & Hu & Hdual).
  { exists v. intros n An. pose proof (proj1 Hv n An). lra. }
  exists alpha. apply (dual_on_veq v u); auto using max_margin_on_unique.
Qed.
End OnASet.
Arguments dual_on_dot {d N y A v alpha}.

Section AllRows.
Variables (d N : nat) (x : nat -> vec).

Lemma dual_iff v alpha : dual d N x v alpha <-> rep d N x alpha v /\
  forall n, (n < N)%nat -> 0 <= alpha n /\ alpha n * (dot d (x n) v - 1) = 0.
Proof.
  apply and_iff_compat_r. rewrite comb_on_iff.
  split; intros H z; rewrite H, sum_on_all; tauto.
Qed.

Lemma dual_sum v alpha : dual d N x v alpha -> sum N alpha = dot d v v.
Proof. intros H. rewrite <- (dual_on_sum _ _ _ _ _ _ H), sum_on_all; tauto. Qed.

Lemma dual_optimal v alpha :
  (forall n, (n < N)%nat -> 1 <= dot d (x n) v) -> dual d N x v alpha -> max_margin d N x v.
Proof. apply dual_on_optimal. Qed.

Lemma max_margin_unique u v : max_margin d N x u -> max_margin d N x v -> veq d u v.
Proof. apply max_margin_on_unique. Qed.

Lemma max_margin_dual v : max_margin d N x v -> exists alpha, dual d N x v alpha.
Proof. now apply max_margin_on_dual. Qed.

Lemma max_margin_exists : separable d N x -> exists v, max_margin d N x v.
Proof.
  intros H. destruct (dual_on_exists d N x _ (fun _ Hn => Hn) H) as (v & _ & Hv & _). eauto.
Qed.

Lemma max_margin_separable v : max_margin d N x v -> separable d N x.
Proof. intros [Hv _]. exists v. intros n Hn. specialize (Hv n Hn). lra. Qed.

Theorem max_margin_exists_unique : separable d N x ->
  exists w_hat, max_margin d N x w_hat /\ forall v, max_margin d N x v -> veq d v w_hat.
Proof.
  intros H. destruct (max_margin_exists H) as [v Hv]. eauto using max_margin_unique.
Qed.

Theorem kkt_conditions v :
  (max_margin d N x v <->
     (forall n, (n < N)%nat -> 1 <= dot d (x n) v) /\ exists alpha, dual d N x v alpha) /\
  forall alpha, dual d N x v alpha -> sum N alpha = norm d v ^ 2.
Proof.
  split; [split |].
  - intros Hv. split; [apply Hv | now apply max_margin_dual].
  - intros [Hv [alpha Hdual]]. now apply (dual_optimal v alpha).
  - intros alpha Hdual. rewrite (dual_sum v alpha Hdual), <- norm_sq. ring.
Qed.
End AllRows.
