(* The margin recursion and the equations for its offset are well posed, as the claims print it.
   One support row from each level gives M independent rows, because their margins against the
   vectors of the levels form a triangular matrix. *)
From ImplicitBias Require Export Geometry.Offset Geometry.Polynomials.

Section WellPosed.
Variables (d N : nat) (x : nat -> vec) (r : levels).

Theorem levels_well_posed m : margin_recursion d N x r -> (m < depth r)%nat ->
  (exists alpha, level_dual d N r m alpha /\ forall n, support r m n -> 0 < alpha n) /\
  (exists v, forall n, remaining r (S m) n -> 0 < dot d (row r (S m) n) v) /\
  (forall n, remaining r (S m) n -> ~ in_span d N x (supports_before r (S m)) (x n)) /\
  exists n, support r m n /\ 0 < norm d (row r m n).
Proof.
  intros Hrec Hm.
  assert (Hnext : forall n, remaining r (S m) n -> (S m < depth r)%nat).
  { intros n Hn. destruct (Nat.eq_dec (S m) (depth r)) as [E |]; [| lia].
    rewrite E in Hn. destruct (no_row_is_left _ _ _ _ Hrec n Hn). }
  split; [now apply (level_positive_dual Hrec) | split; [| split]].
  - exists (w_level r (S m)). intros n Hn.
    generalize (proj1 (level_is_solved _ _ _ _ Hrec _ (Hnext n Hn)) n Hn). lra.
  - intros n Hn Hspan. generalize (remaining_margin Hrec _ n (Hnext n Hn) Hn).
    rewrite (span_orthogonal _ _ _ _ _ _ Hspan (w_level_orthogonal_before Hrec _ (Hnext n Hn))).
    lra.
  - destruct (support_nonempty Hrec m Hm) as [n Hn]. exists n. split; auto.
    apply (norm_pos_of_dot d (w_level r m)).
    rewrite dot_sym, (row_margin Hrec), (support_tied Hrec m m); eauto using support_lt. lra.
Qed.

Theorem depth_at_most_rank : margin_recursion d N x r ->
  exists s, (forall m, (m < depth r)%nat -> (s m < N)%nat) /\
            independent d (depth r) (fun m => x (s m)).
Proof.
  intros Hrec. destruct (finite_choice O (depth r) _ (support_nonempty Hrec)) as [s Hs].
  exists s. split; [eauto using support_lt |].
  enough (Hprefix : forall k, (k <= depth r)%nat -> independent d k (fun m => x (s m))) by auto.
  induction k as [| k IH]; intros Hk c Hc j Hj; [lia |].
  assert (Hlast : c k = 0).
  { generalize (veq_dot_l Hc (w_level r k)). rewrite dot_comb_l, (dot_zero_l d). simpl.
    rewrite (support_tied Hrec k k), sum_0; auto; [lra |].
    intros m Hm. rewrite (support_unseen Hrec k m); [ring | lia | apply Hs; lia]. }
  destruct (Nat.eq_dec j k) as [-> |]; auto. apply IH; try lia.
  intros i Hi. generalize (Hc i Hi). unfold comb. simpl. rewrite Hlast. lra.
Qed.

Theorem offset_equation m b y : margin_recursion d N x r -> (m < depth r)%nat ->
  (forall n, support r m n -> 0 < b n) -> y = row r m \/ m = O /\ y = x ->
  let spanned := in_span d N y (support r m) in
  let weight v n := b n * exp (- dot d (y n) v) in
  let solves v := veq d (w_level r m) (comb_on N (support r m) (weight v) y) in
  let E v := sum N (fun n => indicator (support r m n) * weight v n) + dot d (w_level r m) v in
  (exists v, spanned v /\ solves v /\ (forall u, spanned u -> solves u -> veq d u v) /\
             forall u, E v <= E u) /\
  forall u v s, spanned u -> spanned v -> ~ veq d u v -> 0 < s < 1 ->
    E (fun i => u i + s * (v i - u i)) < E u + s * (E v - E u).
Proof.
  intros Hrec Hm Hb Hy. pose proof (fun n (_ : (n < N)%nat) => Hb n) as Hb'.
  split; [| exact (energy_strictly_convex d N y (support r m) b Hb' (w_level r m))].
  destruct (level_positive_dual Hrec m Hm) as (alpha & Hdual & Hpos).
  destruct (gibbs_exists d N y (support r m) b Hb' alpha (w_level r m)) as (v & Hspan & Hv); auto.
  { apply (veq_trans (level_dual_on_support Hrec m alpha Hm Hdual)).
    destruct Hy as [-> | [-> ->]]; intros i Hi; auto.
    apply sum_ext. intros n Hn. now rewrite (first_rows d N x r n). }
  exists v. split; [auto | split; [auto | split]]; intros u.
  - intros Hu_span Hu. now apply (gibbs_unique d N y (support r m) b Hb' (w_level r m)).
  - now apply (gibbs_minimises d N y (support r m) b Hb').
Qed.

Theorem offset_exists_unique eta : margin_recursion d N x r -> 0 < eta ->
  exists w_tilde, offset d N x eta r w_tilde /\ forall v, offset d N x eta r v -> veq d v w_tilde.
Proof.
  intros Hrec Heta. destruct (offset_exists Hrec Heta) as [w_tilde Hw].
  exists w_tilde. split; auto. intros v Hv. now apply (offset_unique Hrec Heta).
Qed.
End WellPosed.
