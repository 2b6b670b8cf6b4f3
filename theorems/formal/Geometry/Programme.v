(* One quadratic programme carries all the linear algebra of this folder: the shortest v such that
   each x_n . v is at least b_n, at most b_n, both or neither. If feasible, it has a KKT point.

   The proof is by induction on the constraints, for all data at once. If the solution of the
   earlier constraints meets the last one, it will do. Otherwise the last constraint is tight: we
   project the other rows off its row and solve again. Adding the variational inequalities of the
   two solutions shows that the new multiplier has the right sign. *)
From ImplicitBias Require Export Library.Vectors.

Section Programme.
(* The rows in [lower] are bounded below, and those in [upper] above. *)
Variables (d : nat) (lower upper : nat -> Prop).

Definition meets (n : nat) (value bound : R) : Prop :=
  (lower n -> bound <= value) /\ (upper n -> value <= bound).

Definition complementary (n : nat) (multiplier value bound : R) : Prop :=
  (0 < multiplier -> lower n /\ value = bound) /\ (multiplier < 0 -> upper n /\ value = bound).

Definition feasible N (x : nat -> vec) (b : nat -> R) (v : vec) : Prop :=
  forall n, (n < N)%nat -> meets n (dot d (x n) v) (b n).

Definition tight N (x : nat -> vec) (b c : nat -> R) (v : vec) : Prop :=
  forall n, (n < N)%nat -> complementary n (c n) (dot d (x n) v) (b n).

Definition solvable_programme N x b : Prop :=
  exists c v, rep d N x c v /\ feasible N x b v /\ tight N x b c v.

Lemma variational_inequality N x b c v u : tight N x b c v -> feasible N x b u ->
  0 <= sum N (fun n => c n * dot d (x n) (vsub u v)).
Proof.
  intros Htight Hu. apply sum_nonneg. intros n Hn. dots.
  destruct (Htight n Hn) as [Hpos Hneg], (Hu n Hn) as [Hlower Hupper].
  destruct (Rtotal_order (c n) 0) as [Hc | [-> | Hc]].
  - destruct (Hneg Hc) as [Hside ->]. apply Hupper in Hside. nra.
  - lra.
  - destruct (Hpos Hc) as [Hside ->]. apply Hlower in Hside. nra.
Qed.

Lemma add_constraint N x b c v k :
  (forall z, dot d v z = sum N (fun n => c n * dot d (x n) z) + k * dot d (x N) z) ->
  feasible N x b v -> tight N x b c v ->
  meets N (dot d (x N) v) (b N) -> complementary N k (dot d (x N) v) (b N) ->
  solvable_programme (S N) x b.
Proof.
  intros Hrep Hfeasible Htight Hmeets Hcomplementary.
  exists (fun n => if Nat.eq_dec n N then k else c n), v. split; [| split].
  - intros z. rewrite Hrep. simpl. destruct Nat.eq_dec; [| lia].
    f_equal. apply sum_ext. intros n Hn. destruct Nat.eq_dec; [lia | auto].
  - intros n Hn. destruct (Nat.eq_dec n N) as [-> |]; auto. apply Hfeasible. lia.
  - intros n Hn. destruct (Nat.eq_dec n N) as [-> |]; auto. apply Htight. lia.
Qed.

(* The segment between two feasible points is feasible, and passes through every value between. *)
Lemma feasible_between N x b u v y level : feasible N x b u -> feasible N x b v ->
  dot d y u <= level <= dot d y v -> dot d y u < dot d y v ->
  exists p, feasible N x b p /\ dot d y p = level.
Proof.
  intros Hu Hv Hlevel Hlt. set (t := (level - dot d y u) / (dot d y v - dot d y u)).
  assert (Ht : 0 <= t <= 1) by (split; [apply le_div | apply div_le]; lra).
  exists (axpy u t (vsub v u)). split; [| dots; unfold t; field; lra].
  intros n Hn. dots. clearbody t. split; intros Hside.
  - pose proof (proj1 (Hu n Hn) Hside). pose proof (proj1 (Hv n Hn) Hside).
    clear Hlevel Hlt. nra.
  - pose proof (proj2 (Hu n Hn) Hside). pose proof (proj2 (Hv n Hn) Hside).
    clear Hlevel Hlt. nra.
Qed.

(* Solving on the hyperplane y . p = level, given that N constraints can always be solved. *)
Lemma solve_on_hyperplane N x b y level u :
  (forall x b, (exists u, feasible N x b u) -> solvable_programme N x b) ->
  0 < dot d y y -> feasible N x b u -> dot d y u = level ->
  exists c p k, (forall z, dot d p z = sum N (fun n => c n * dot d (x n) z) + k * dot d y z) /\
                feasible N x b p /\ tight N x b c p /\ dot d y p = level.
Proof.
  intros Hsolve Hy Hu Hlevel.
  set (along n := dot d (x n) y / dot d y y).
  set (x' n := axpy (x n) (- along n) y).
  assert (Hx' : forall n z, dot d (x' n) z = dot d (x n) z - along n * dot d y z).
  { intros n z. unfold x'. dots. ring. }
  destruct (Hsolve x' (fun n => b n - along n * level)) as (c & v & Hrep & Hfeasible & Htight).
  { exists u. intros n Hn. rewrite Hx', Hlevel. destruct (Hu n Hn) as [Hlower Hupper].
    split; intros Hside; [apply Hlower in Hside | apply Hupper in Hside]; lra. }
  assert (Hacross : dot d y v = 0).
  { rewrite dot_sym, Hrep. apply sum_0. intros n _. rewrite Hx'. unfold along. field. lra. }
  set (p := axpy v (level / dot d y y) y).
  assert (Hp : forall n, dot d (x n) p = dot d (x' n) v + along n * level).
  { intros n. rewrite Hx', Hacross. unfold p, along. dots. field. lra. }
  exists c, p, (level / dot d y y - sum N (fun n => c n * along n)). split; [| split; [| split]].
  - intros z. unfold p. dots. rewrite Hrep.
    rewrite (sum_lin N (- dot d y z) (fun n => c n * dot d (x n) z) (fun n => c n * along n)).
    + ring.
    + intros n _. rewrite Hx'. ring.
  - intros n Hn. rewrite Hp. destruct (Hfeasible n Hn) as [Hlower Hupper].
    split; intros Hside; [apply Hlower in Hside | apply Hupper in Hside]; lra.
  - intros n Hn. rewrite Hp. destruct (Htight n Hn) as [Hpos Hneg].
    split; intros Hc; [destruct (Hpos Hc) | destruct (Hneg Hc)]; split; auto; lra.
  - unfold p. dots. rewrite Hacross. field. lra.
Qed.

Lemma violated_constraint n value other bound : ~ meets n value bound -> meets n other bound ->
  lower n /\ value < bound <= other \/ upper n /\ other <= bound < value.
Proof.
  intros Hfails [Hlower Hupper].
  destruct (not_and_or _ _ Hfails) as [H | H]; destruct (imply_to_and _ _ H) as [Hside Hbad].
  - left. specialize (Hlower Hside). split; [auto | lra].
  - right. specialize (Hupper Hside). split; [auto | lra].
Qed.

Theorem kkt_point_exists N x b : (exists u, feasible N x b u) -> solvable_programme N x b.
Proof.
  revert x b. induction N as [| N IH]; intros x b [u Hu].
  { exists vzero, vzero. split; [exact (dot_zero_l d) | split; intros n Hn; lia]. }
  assert (Hu' : feasible N x b u) by (intros n Hn; apply Hu; lia).
  destruct (IH x b (ex_intro _ u Hu')) as (c & v & Hrep & Hv & Htight).
  destruct (classic (meets N (dot d (x N) v) (b N))) as [Hmeets | Hfails].
  { apply (add_constraint N x b c v 0); auto; [intros z; rewrite Hrep; ring | split; lra]. }
  pose proof (violated_constraint _ _ _ _ Hfails (Hu N (le_n _))) as Hcross.
  assert (Hrow : 0 < dot d (x N) (x N)).
  { apply Rnot_le_lt. intros Hnull. rewrite !(dot_null d (x N)) in Hcross by auto.
    destruct Hcross as [[_ ?] | [_ ?]]; lra. }
  assert (exists q, feasible N x b q /\ dot d (x N) q = b N) as (q & Hq & Hlevel).
  { destruct Hcross as [[_ ?] | [_ ?]].
    - apply (feasible_between N x b v u); auto; lra.
    - apply (feasible_between N x b u v); auto; lra. }
  destruct (solve_on_hyperplane N x b _ _ q IH Hrow Hq Hlevel)
    as (c' & p & k & Hrep' & Hp & Htight' & Hlast).
  assert (Hsign : 0 <= k * (b N - dot d (x N) v)).
  { pose proof (variational_inequality _ _ _ _ _ _ Htight' Hv) as Hat_p.
    pose proof (variational_inequality _ _ _ _ _ _ Htight Hp) as Hat_v.
    rewrite <- Hrep in Hat_v.
    generalize (Hrep' (vsub v p)) (dot_nonneg d (vsub v p)) Hat_v. dots. rewrite Hlast. lra. }
  apply (add_constraint N x b c' p k); auto; rewrite Hlast; [split; lra |].
  clear - Hsign Hcross.
  destruct Hcross as [[Hside ?] | [Hside ?]]; split; intros Hk; split; auto; exfalso; nra.
Qed.

(* Moreau's decomposition: adding a point of the cone of the rows to y leaves a remainder r that is
   in the dual cone, and orthogonal to what was added. *)
Theorem moreau N x y : exists c r,
  (forall z, dot d r z = dot d y z + sum N (fun n => c n * dot d (x n) z)) /\
  dot d r r = dot d y r /\
  forall n, (n < N)%nat ->
    meets n (dot d (x n) r) 0 /\ (0 < c n -> lower n) /\ (c n < 0 -> upper n).
Proof.
  destruct (kkt_point_exists N x (fun n => - dot d (x n) y)) as (c & v & Hrep & Hv & Htight).
  { exists (vscale (-1) y). intros n _. dots. split; lra. }
  exists c, (axpy y 1 v). split; [| split].
  - intros z. dots. rewrite Hrep. ring.
  - rewrite dot_axpy_l, Hrep, sum_0; [ring |].
    intros n Hn. dots. destruct (Htight n Hn) as [Hpos Hneg].
    destruct (Rtotal_order (c n) 0) as [Hc | [-> | Hc]].
    + rewrite (proj2 (Hneg Hc)). ring.
    + ring.
    + rewrite (proj2 (Hpos Hc)). ring.
  - intros n Hn. dots. destruct (Htight n Hn) as [Hpos Hneg], (Hv n Hn) as [Hlower Hupper].
    split; [| split; intros Hc; [apply Hpos | apply Hneg]; auto].
    split; intros Hside; [apply Hlower in Hside | apply Hupper in Hside]; lra.
Qed.
End Programme.
