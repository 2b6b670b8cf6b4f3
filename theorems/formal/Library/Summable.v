(* Summability without series: f is summable if, for large t, it is at most the decrement of a
   non-negative decreasing potential. The notion is one-sided: it bounds only the positive part. *)
From ImplicitBias Require Export Library.Filters.

Definition summable (f : nat -> R) : Prop :=
  exists P : nat -> R, eventually (fun t => 0 <= P (S t) <= P t /\ f t <= P t - P (S t)).
Definition square_summable (f : nat -> R) : Prop := summable (fun t => f t * f t).

Lemma summable_le f g : summable g -> eventually (fun t => f t <= g t) -> summable f.
Proof. intros [P HP] Hle. exists P. use HP. use Hle. now_at t. lra. Qed.

Lemma summable_0 : summable (fun _ => 0).
Proof. exists (fun _ => 0). now_at t. lra. Qed.

Lemma summable_plus f g : summable f -> summable g -> summable (fun t => f t + g t).
Proof. intros [P HP] [Q HQ]. exists (fun t => P t + Q t). use HP. use HQ. now_at t. lra. Qed.

Lemma summable_scal a f : 0 <= a -> summable f -> summable (fun t => a * f t).
Proof. intros Ha [P HP]. exists (fun t => a * P t). use HP. now_at t. nra. Qed.

Lemma summable_sum n (f : nat -> nat -> R) :
  (forall i, (i < n)%nat -> summable (f i)) -> summable (fun t => sum n (fun i => f i t)).
Proof. induction n; simpl; intros H; [apply summable_0 | apply summable_plus; auto]. Qed.

Lemma eventually_decreasing (P : nat -> R) : eventually (fun t => P (S t) <= P t) ->
  eventually (fun t => forall s, (t <= s)%nat -> P s <= P t).
Proof.
  intros [T H]. exists T. intros t Ht s Hs. induction Hs as [| s Hs IH]; [lra |].
  specialize (H s ltac:(lia)). lra.
Qed.

Lemma infimum_exists {T} (f : T -> R) (A : T -> Prop) B :
  (exists t, A t) -> (forall t, A t -> B <= f t) ->
  exists m, (forall t, A t -> m <= f t) /\ forall e, 0 < e -> exists t, A t /\ f t <= m + e.
Proof.
  intros [t0 At0] HB.
  destruct (completeness (fun y => forall t, A t -> y <= f t)) as (m & Hupper & Hleast); eauto.
  { exists (f t0). intros y Hy. auto. }
  exists m. split.
  - intros t At. apply Hleast. intros y Hy. auto.
  - intros e He. apply NNPP. intros Hnone. enough (m + e <= m) by lra.
    apply Hupper. intros t At. apply Rnot_lt_le. intros Hlt.
    apply Hnone. exists t. split; auto. lra.
Qed.

Lemma decreasing_converges (P : nat -> R) :
  eventually (fun t => 0 <= P (S t) <= P t) -> exists m, tends_to P m.
Proof.
  intros H.
  assert (Hstep : eventually (fun t => P (S t) <= P t)) by (use H; now_at t; lra).
  assert (Htail : eventually (fun t => 0 <= P t /\ forall s, (t <= s)%nat -> P s <= P t)).
  { use H. use (eventually_decreasing P Hstep). now_at t. split; auto. lra. }
  destruct Htail as [T Htail].
  destruct (infimum_exists P (fun t => (T <= t)%nat) 0) as (m & Hlower & Hclose); eauto.
  { apply Htail. }
  exists m. intros e He. destruct (Hclose e He) as (t & Ht & Hnear). exists t. intros s Hs.
  pose proof (Hlower s ltac:(lia)). pose proof (proj2 (Htail t Ht) s Hs). lra.
Qed.

Lemma summable_small f e : summable f -> 0 < e -> eventually (fun t => f t <= e).
Proof.
  intros [P HP] He. destruct (decreasing_converges P) as [m Hm].
  { use HP. now_at t. tauto. }
  specialize (Hm (e / 2) ltac:(lra)). use HP. use Hm. use (eventually_next _ Hm). now_at t. lra.
Qed.

(* If V >= 0 has summable increments then it converges, because V + P and P both decrease. *)
Lemma summable_increments_converge (V : nat -> R) :
  (forall t, 0 <= V t) -> summable (fun t => V (S t) - V t) -> exists m, tends_to V m.
Proof.
  intros HV [P HP]. destruct (decreasing_converges P) as [a Ha].
  { use HP. now_at t. tauto. }
  destruct (decreasing_converges (fun t => V t + P t)) as [b Hb].
  { use HP. now_at t. pose proof (HV (S t)). lra. }
  exists (b - a). apply (lim_ext _ _ _ _ _ (lim_minus _ _ _ _ _ Hb Ha)); intros; ring.
Qed.

(* What a non-negative V loses, apart from summable gains, is summable. *)
Lemma summable_losses (V h : nat -> R) : (forall t, 0 <= V t) -> (forall t, 0 <= h t) ->
  summable (fun t => V (S t) - V t + h t) -> summable h.
Proof.
  intros HV Hh [P HP]. exists (fun t => V t + P t). use HP. now_at t.
  pose proof (HV (S t)). pose proof (Hh t). lra.
Qed.

Lemma square_summable_axpy f a g :
  square_summable f -> square_summable g -> square_summable (fun t => f t + a * g t).
Proof.
  intros Hf Hg. apply (summable_le _ (fun t => 2 * (f t * f t) + 2 * a * a * (g t * g t))).
  - apply summable_plus; apply summable_scal; auto; nra.
  - now_at t. pose proof (pow2_ge_0 (f t - a * g t)). lra.
Qed.

Lemma square_summable_sum n (f : nat -> nat -> R) a :
  (forall i, square_summable (f i)) -> square_summable (fun t => sum n (fun i => a i * f i t)).
Proof.
  intros Hf. induction n; simpl; [| now apply square_summable_axpy].
  apply (summable_le _ _ summable_0). now_at t. lra.
Qed.
