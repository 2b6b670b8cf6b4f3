(* Limits along a proper filter, and the Bolzano-Weierstrass theorem.

   One notion serves for large times, small parameters, minimising sequences and generic data. To
   prove that something holds along a filter, [use] each fact that holds along it, and then fix the
   point with [now_at t]. The facts become premises, the last one used coming first. *)
From ImplicitBias Require Export Library.Vectors.

Class proper_filter {T} (F : (T -> Prop) -> Prop) : Prop := {
  filter_all : forall P : T -> Prop, (forall t, P t) -> F P;
  filter_mp : forall P Q : T -> Prop, F P -> F (fun t => P t -> Q t) -> F Q;
  filter_ex : forall P, F P -> exists t, P t }.

Ltac use H := apply (filter_mp _ _ H).
Ltac now_at t := apply filter_all; intros t; cbv beta.

Global Instance eventually_filter : proper_filter eventually.
Proof.
  split.
  - exists O. auto.
  - intros P Q [a HP] [b HQ]. exists (a + b)%nat. intros t Ht. apply HQ, HP; lia.
  - intros P [a HP]. eauto.
Qed.

Lemma eventually_next P : eventually P -> eventually (fun t => P (S t)).
Proof. intros [T H]. exists T. auto. Qed.

Lemma eventually_ge T : eventually (fun t => (T <= t)%nat).
Proof. exists T. auto. Qed.

Section Limits.
Context {T} (F : (T -> Prop) -> Prop) {HF : proper_filter F}.

Lemma filter_finite n (P : nat -> T -> Prop) :
  (forall i, (i < n)%nat -> F (P i)) -> F (fun t => forall i, (i < n)%nat -> P i t).
Proof.
  induction n; intros H; [now_at t; lia |].
  use (IHn ltac:(auto)). use (H n ltac:(auto)). now_at t. intros Hlast Hrest i Hi.
  destruct (Nat.eq_dec i n) as [-> |]; auto. apply Hrest. lia.
Qed.

Lemma filter_false : F (fun _ => False) -> False.
Proof. intros H. now destruct (filter_ex _ H). Qed.

(* [tends_to] is [lim eventually], by definition. *)
Definition lim (f : T -> R) (c : R) : Prop :=
  forall e, 0 < e -> F (fun t => c - e <= f t <= c + e).

Lemma lim_near f g a b : lim f a -> F (fun t => f t = g t) -> a = b -> lim g b.
Proof. intros H E <- e He. use (H e He). use E. now_at t. now intros ->. Qed.

Lemma lim_ext f g a b : lim f a -> (forall t, f t = g t) -> a = b -> lim g b.
Proof. intros H E. apply (lim_near f g a b H). now apply filter_all. Qed.

Lemma lim_const c : lim (fun _ => c) c.
Proof. intros e He. now_at t. lra. Qed.

Lemma lim_plus f g a b : lim f a -> lim g b -> lim (fun t => f t + g t) (a + b).
Proof.
  intros Hf Hg e He. use (Hf (e / 2) ltac:(lra)). use (Hg (e / 2) ltac:(lra)). now_at t. lra.
Qed.

Lemma lim_sum n (f : nat -> T -> R) c :
  (forall i, (i < n)%nat -> lim (f i) (c i)) -> lim (fun t => sum n (fun i => f i t)) (sum n c).
Proof. induction n; simpl; intros H; [apply lim_const | apply lim_plus; auto]. Qed.

Lemma lim_continuous h f a : continuity_pt h a -> lim f a -> lim (fun t => h (f t)) (h a).
Proof.
  intros Hh Hf e He. destruct (Hh e He) as (r & Hr & Hclose).
  use (Hf (r / 2) ltac:(lra)). now_at t. intros Ht.
  destruct (Req_dec a (f t)) as [<- | Hne]; [lra |].
  assert (Hnear : Rabs (h (f t) - h a) < e).
  { apply Hclose. repeat split; auto. apply Rabs_def1; lra. }
  apply Rabs_def2 in Hnear. lra.
Qed.

Lemma lim_scal k f a : lim f a -> lim (fun t => k * f t) (k * a).
Proof. apply (lim_continuous (fun y => k * y)). reg. Qed.

Lemma lim_opp f a : lim f a -> lim (fun t => - f t) (- a).
Proof. intros H e He. use (H e He). now_at t. lra. Qed.

Lemma lim_minus f g a b : lim f a -> lim g b -> lim (fun t => f t - g t) (a - b).
Proof. intros Hf Hg. apply lim_plus; auto using lim_opp. Qed.

Lemma lim_mult f g a b : lim f a -> lim g b -> lim (fun t => f t * g t) (a * b).
Proof.
  intros Hf Hg.
  assert (Hsq : forall h c, lim h c -> lim (fun t => h t * h t) (c * c)).
  { intros h c. apply (lim_continuous (fun y => y * y)). reg. }
  pose proof (Hsq _ _ (lim_plus _ _ _ _ Hf Hg)) as Hsum.
  pose proof (Hsq _ _ (lim_minus _ _ _ _ Hf Hg)) as Hdiff.
  apply (lim_ext _ _ _ _ (lim_scal (/ 4) _ _ (lim_minus _ _ _ _ Hsum Hdiff))); intros; field.
Qed.

Lemma lim_inv f a : lim f a -> a <> 0 -> lim (fun t => / f t) (/ a).
Proof. intros Hf Ha. apply (lim_continuous (fun y => / y)); auto. now reg. Qed.

Lemma lim_div f g a b : lim f a -> lim g b -> b <> 0 -> lim (fun t => f t / g t) (a / b).
Proof. intros. apply lim_mult; auto using lim_inv. Qed.

Lemma lim_exp f a : lim f a -> lim (fun t => exp (f t)) (exp a).
Proof. apply lim_continuous. reg. Qed.

Lemma lim_sqrt f a : lim f a -> 0 <= a -> lim (fun t => sqrt (f t)) (sqrt a).
Proof. intros. apply lim_continuous; auto using continuity_pt_sqrt. Qed.

Lemma lim_squeeze f g h a : lim f a -> lim h a -> F (fun t => f t <= g t <= h t) -> lim g a.
Proof. intros Hf Hh H e He. use H. use (Hf e He). use (Hh e He). now_at t. lra. Qed.

Lemma lim_le f g a b : lim f a -> lim g b -> F (fun t => f t <= g t) -> a <= b.
Proof.
  intros Hf Hg H. apply Rnot_lt_le. intros Hba. apply filter_false.
  use H. use (Hf ((a - b) / 3) ltac:(lra)). use (Hg ((a - b) / 3) ltac:(lra)). now_at t. lra.
Qed.

Lemma lim_unique f a b : lim f a -> lim f b -> a = b.
Proof. intros Ha Hb. apply Rle_antisym; eapply lim_le; eauto; now_at t; lra. Qed.

Lemma lim_dot d z (f : T -> vec) p : (forall i, (i < d)%nat -> lim (fun t => f t i) (p i)) ->
  lim (fun t => dot d z (f t)) (dot d z p).
Proof. intros H. apply (lim_sum d (fun i t => z i * f t i)). intros. apply lim_scal. auto. Qed.

Definition bounded_along (f : T -> R) : Prop := exists B, F (fun t => - B <= f t <= B).
End Limits.

(* A bounded function tends to its lower limit c along a finer proper filter. *)
Lemma cluster_one {T} (F : (T -> Prop) -> Prop) {HF : proper_filter F} f : bounded_along F f ->
  exists c G, proper_filter G /\ (forall P, F P -> G P) /\ lim G f c.
Proof.
  intros [B HB].
  destruct (completeness (fun y => F (fun t => y <= f t))) as (c & Hupper & Hleast).
  { exists B. intros y Hy. apply Rnot_lt_le. intros HBy.
    apply (filter_false F). use HB. use Hy. now_at t. lra. }
  { exists (- B). use HB. now_at t. lra. }
  exists c, (fun P : T -> Prop => exists e, 0 < e /\ F (fun t => c - e <= f t <= c + e -> P t)).
  split; [split | split].
  - intros P HP. exists 1. split; [lra | now_at t; auto].
  - intros P Q (a & Ha & HP) (b & Hb & HQ). exists (Rmin a b). split; [now apply Rmin_pos |].
    pose proof (Rmin_l a b). pose proof (Rmin_r a b).
    use HP. use HQ. now_at t. intros HQt HPt Hclose. apply HQt, HPt; lra.
  - intros P (e & He & HP). apply NNPP. intros Hnever.
    enough (c <= c - e) by lra. apply Hleast. intros y Hy. apply Rnot_lt_le. intros Hclose.
    enough (c + e <= c) by lra. apply Hupper. use HP. use Hy. now_at t. intros Hyt HPt.
    apply Rnot_lt_le. intros Hbelow. apply Hnever. exists t. apply HPt. lra.
  - intros P HP. exists 1. split; [lra |]. use HP. now_at t. auto.
  - intros e He. exists e. split; auto. now_at t. auto.
Qed.

(* Bolzano-Weierstrass without choice: refine the filter for one function at a time. *)
Lemma cluster {T} (F : (T -> Prop) -> Prop) {HF : proper_filter F} (A : nat -> Prop) f n :
  (forall i, (i < n)%nat -> A i -> bounded_along F (f i)) ->
  exists c G, proper_filter G /\ (forall P, F P -> G P) /\
              forall i, (i < n)%nat -> A i -> lim G (f i) (c i).
Proof.
  induction n; intros Hbounded.
  { exists vzero, F. split; auto. split; auto. lia. }
  destruct IHn as (c & G & HG & Hfiner & Hlim); auto.
  destruct (classic (A n)) as [An | An].
  - destruct (cluster_one G (f n)) as (a & G' & HG' & Hfiner' & Hlim').
    { destruct (Hbounded n) as [B HB]; auto. exists B. auto. }
    exists (fun i => if Nat.eq_dec i n then a else c i), G'. split; auto. split; auto.
    intros i Hi Ai. destruct Nat.eq_dec as [-> |]; auto.
    intros e He. apply Hfiner', Hlim; auto. lia.
  - exists c, G. split; auto. split; auto. intros i Hi Ai. apply Hlim; auto.
    destruct (Nat.eq_dec i n) as [-> |]; [tauto | lia].
Qed.
