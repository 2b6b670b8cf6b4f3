(* The force on the residual splits into the share of the support vectors and that of the others.

   This is algebra at one time, with any factors g_n on the weights exp(-u_n). So it serves
   gradient descent, its flow and the softmax alike. *)
From ImplicitBias Require Export Library.Orders Geometry.Span.
From ImplicitBias Require Export AppendixA.Definitions AppendixA.Scalar.

Section SumsOnSets.
Variables (N : nat) (A : nat -> Prop).

Lemma sum_on_scal a f : sum_on N A (fun n => a * f n) = a * sum_on N A f.
Proof. unfold sum_on. rewrite <- sum_scal. apply sum_ext. intros. ring. Qed.

Lemma sum_on_nonneg f : (forall n, (n < N)%nat -> A n -> 0 <= f n) -> 0 <= sum_on N A f.
Proof. intros H. rewrite <- (sum_on_0 N A (fun _ => 0)) by auto. now apply sum_on_le. Qed.

Lemma eventually_on (P : nat -> nat -> Prop) :
  (forall n, (n < N)%nat -> A n -> eventually (P n)) ->
  eventually (fun t => forall n, (n < N)%nat -> A n -> P n t).
Proof.
  intros H. apply (filter_finite eventually N (fun n t => A n -> P n t)). intros n Hn.
  destruct (classic (A n)) as [An | An]; [use (H n Hn An) |]; now_at t; tauto.
Qed.
End SumsOnSets.

Lemma derivative_sum_below n (f : nat -> R -> R) f' a :
  (forall i, (i < n)%nat -> derivable_pt_lim (f i) a (f' i)) ->
  derivable_pt_lim (fun h => sum n (fun i => f i h)) a (sum n f').
Proof.
  induction n; intros H; cbn [sum]; [apply (derivable_pt_lim_const 0) |].
  apply (derivable_pt_lim_plus (fun h => sum n (fun i => f i h)) (f n)); auto.
Qed.

Lemma time_large K : eventually (fun t => K <= INR t).
Proof. apply (L_diverges 0). Qed.

Lemma exp_decay_small f mu K e : diverges f -> 0 < mu -> 0 < e ->
  eventually (fun t => K * exp (- (mu * f t)) <= e).
Proof.
  intros Hf Hmu He. use (Hf (K / e / mu)). now_at t. intros Hlarge.
  assert (Hcancel : K / e / mu * mu * e = K) by (field; lra).
  assert (HK : K <= e * (mu * f t)) by (pose proof (Rmult_lt_0_compat _ _ Hmu He); nra).
  pose proof (x_exp_le_1 (mu * f t)) as Hx. pose proof (exp_pos (- (mu * f t))) as Hpos.
  clear - HK Hx Hpos He. nra.
Qed.

Lemma power_small K p e : 0 < p -> 0 < e -> eventually (fun t => K * Rpower (INR t) (- p) <= e).
Proof.
  intros Hp He. use (exp_decay_small _ p K e (L_diverges 1) Hp He). now_at t.
  unfold Rpower. now rewrite Ropp_mult_distr_l.
Qed.

Lemma slack_margin_exists d N x v : max_margin d N x v -> exists theta, slack_margin d N x v theta.
Proof.
  intros [Hmargin _]. induction N as [| N IH].
  { exists 2. split; [lra | lia]. }
  destruct IH as (theta & Htheta & Hbelow); auto. specialize (Hmargin N ltac:(lia)).
  destruct Hmargin as [Hslack | Hsupport].
  - exists (Rmin theta (dot d (x N) v)). split; [now apply Rmin_glb_lt |]. intros n Hn Hoff.
    destruct (Nat.eq_dec n N) as [-> | Hne]; [apply Rmin_r |].
    eapply Rle_trans; [apply Rmin_l | apply Hbelow; auto; lia].
  - exists theta. split; auto. intros n Hn Hoff. apply Hbelow; auto.
    destruct (Nat.eq_dec n N) as [-> | Hne]; [congruence | lia].
Qed.

Section OneTime.
Context {d N : nat} {x : nat -> vec} {eta : R} {v p : vec}.
Hypothesis Hbalanced : balanced d N x eta v p.
Local Notation on_support := (fun n => dot d (x n) v = 1).
Local Notation off_support := (fun n => dot d (x n) v <> 1).

Lemma w_hat_on_supports y :
  dot d v y = sum_on N on_support (fun n => eta * exp (- dot d (x n) p) * dot d (x n) y).
Proof.
  destruct Hbalanced as (_ & Hcomb & _). apply rep_iff in Hcomb. rewrite Hcomb.
  apply sum_ext. intros n Hn. rewrite (indicator_true (n < N)%nat) by auto. ring.
Qed.

Lemma force_split (g : nat -> R) t u y : 0 < t ->
  (forall n, dot d (x n) u = dot d (x n) v * ln t + dot d (x n) p + dot d (x n) y) ->
  sum N (fun n => eta * (g n * exp (- dot d (x n) u)) * dot d (x n) y) - dot d v y / t =
  eta * sum_on N off_support (fun n =>
    g n * Rpower t (- dot d (x n) v) * exp (- dot d (x n) p) * exp (- dot d (x n) y)
    * dot d (x n) y)
  + sum_on N on_support (fun n =>
    eta * exp (- dot d (x n) p) / t * ((g n * exp (- dot d (x n) y) - 1) * dot d (x n) y)).
Proof.
  intros Ht Hu. replace (dot d v y / t) with (- (- / t * dot d v y)) by (field; lra).
  unfold Rminus at 1. rewrite Ropp_involutive, w_hat_on_supports. unfold sum_on.
  rewrite <- !sum_scal, <- !sum_plus. apply sum_ext. intros n _. rewrite Hu, weight_factors.
  destruct (indicator_cases (dot d (x n) v = 1)) as [[Hon ->] | [Hoff ->]].
  - rewrite indicator_false, Hon, power_inverse by tauto. field. lra.
  - rewrite indicator_true by auto. field. lra.
Qed.

Lemma slack_sum_bound (g y : nat -> R) G t theta : slack_margin d N x v theta -> 1 <= t ->
  (forall n, (n < N)%nat -> dot d (x n) v <> 1 -> 0 <= g n <= G) ->
  sum_on N off_support (fun n =>
    g n * Rpower t (- dot d (x n) v) * exp (- dot d (x n) p) * exp (- y n) * y n)
  <= G * Rpower t (- theta) * sum_on N off_support (fun n => exp (- dot d (x n) p)).
Proof.
  intros [_ Htheta] Ht Hg. rewrite <- sum_on_scal. apply sum_on_le. intros n Hn Hoff.
  apply slack_row_bound; auto.
Qed.
End OneTime.
