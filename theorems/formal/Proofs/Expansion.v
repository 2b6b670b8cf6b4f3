(* What follows for rho = w - v log t once w(t) - sum_k W k * L (k+1) t has a limit p, with v = W
   0.

   At depth 1, rho tends to p. At any greater depth, rho / log log t tends to W 1. The W k are
   orthogonal, so v . rho converges at every depth. A row's margin, less log t, converges if the
   row is a support row of the first level, and diverges otherwise. *)
From ImplicitBias Require Export Proofs.Tracking.

Record expansion d N x eta (w : nat -> vec) (v : vec) M W c p : Prop := {
  expansion_eta : 0 < eta;
  expansion_depth : (0 < M)%nat;
  expansion_first : veq d v (W O);
  expansion_certificate : certificate d N x eta M W c p;
  expansion_limit : converges d (fun t => vsub (w t) (logs M W t)) p }.

Section Expansion.
Context {d N : nat} {x : nat -> vec} {eta : R} {w : nat -> vec} {v : vec}.
Context {M : nat} {W : nat -> vec} {c : nat -> nat -> R} {p : vec}.
Hypothesis Hexp : expansion d N x eta w v M W c p.
Let rest z t := dot d z (vsub (w t) (logs M W t)).
Let is_support n m := support_row d x eta M W c p n m.

Lemma rest_converges z : tends_to (rest z) (dot d z p).
Proof. apply converges_dot, Hexp. Qed.

Lemma first_level_dot z : dot d z v = dot d z (W O).
Proof. apply veq_iff, Hexp. Qed.

Lemma row_cases n : (n < N)%nat -> exists m, is_support n m \/ slack_row d x M W c n m.
Proof. apply Hexp. Qed.

Lemma level_rep k : rep d N x (c k) (W k).
Proof. apply Hexp. Qed.

Lemma first_level_rep : rep d N x (c O) v.
Proof. intros z. rewrite dot_sym, first_level_dot, dot_sym. apply level_rep. Qed.

Lemma first_weight_cases n : (n < N)%nat -> is_support n 0 \/ ~ is_support n 0 /\ c O n = 0.
Proof.
  intros Hn. destruct (classic (is_support n 0)) as [| Hnot]; [now left | right; split; auto].
  destruct (row_cases n Hn) as [[| m] [H | H]]; try contradiction; apply H. lia.
Qed.

Lemma first_support_margin n : is_support n 0 -> dot d (x n) v = 1.
Proof. intros H. rewrite first_level_dot. now apply H. Qed.

Lemma first_weights_sum : sum N (c O) = dot d v v.
Proof.
  rewrite first_level_rep. apply sum_ext. intros n Hn.
  destruct (first_weight_cases n Hn) as [H | [_ ->]];
    [rewrite first_support_margin by auto |]; ring.
Qed.

Lemma first_weights_dual : dual d N x v (c O).
Proof.
  split.
  - intros i Hi. rewrite (proj1 (rep_iff _ _ _ _ _) first_level_rep i Hi).
    apply sum_ext. intros n Hn. rewrite indicator_true by auto. ring.
  - intros n Hn. destruct (first_weight_cases n Hn) as [H | [_ ->]]; [| lra].
    rewrite first_support_margin by auto.
    pose proof (support_weight_pos (expansion_eta _ _ _ _ _ _ _ _ _ _ Hexp) H). lra.
Qed.

(* Only support rows have coefficients. *)
Lemma off_supports z k :
  (forall n m, (n < N)%nat -> is_support n m -> dot d (x n) z = 0) -> dot d z (W k) = 0.
Proof.
  intros Hz. rewrite dot_sym, level_rep. apply sum_0. intros n Hn.
  destruct (row_cases n Hn) as [m [H | (_ & _ & _ & ->)]]; [rewrite (Hz n m) by auto |]; ring.
Qed.

Lemma deeper_orthogonal k : dot d v (W (S k)) = 0.
Proof.
  rewrite first_level_rep. apply sum_0. intros n Hn.
  destruct (first_weight_cases n Hn) as [(_ & _ & -> & _) | [_ ->]]; [ring | lia | ring].
Qed.

(** * The residual *)

Lemma residual_split z t :
  dot d z (residual w v t) = rest z t + sum (M - 1) (fun k => L (S (S k)) t * dot d z (W (S k))).
Proof.
  assert (HM : (0 < M)%nat) by apply Hexp. unfold residual, rest, logs. dots.
  rewrite dot_comb_r, first_level_dot. replace M with (1 + (M - 1))%nat at 1 by lia.
  rewrite sum_split. simpl. ring.
Qed.

Lemma residual_depth_one : M = 1%nat -> converges d (residual w v) p.
Proof.
  intros HM. apply converges_iff. intros z.
  apply (lim_ext eventually _ _ _ _ (rest_converges z)); auto.
  intros t. rewrite residual_split, HM. simpl. ring.
Qed.

Lemma residual_deeper :
  (1 < M)%nat -> converges d (fun t => vscale (/ L 2 t) (residual w v t)) (W 1%nat).
Proof.
  intros HM. apply converges_iff. intros z.
  assert (Hdeeper : tends_to (fun t =>
    / L 2 t * sum (M - 2) (fun j => L (3 + j) t * dot d z (W (2 + j)%nat))) 0).
  { intros e He. use (deeper_negligible 2 (M - 2) (fun j => dot d z (W (2 + j)%nat)) e He).
    use (L_diverges 2 1). now_at t. cbn [Nat.add]. intros Hone Hsmall. rewrite Rmult_comm.
    split; [apply le_div | apply div_le]; lra. }
  pose proof (diverges_inv _ (L_diverges 2)) as Hinv. pose proof (rest_converges z) as Hrest.
  by_limits (fun t => / L 2 t * rest z t + dot d z (W 1%nat) +
                      / L 2 t * sum (M - 2) (fun j => L (3 + j) t * dot d z (W (2 + j)%nat))).
  - use (L_diverges 2 1). now_at t. intros Hone. rewrite dot_scale_r, residual_split.
    replace (M - 1)%nat with (1 + (M - 2))%nat by lia.
    rewrite sum_split. cbn [sum Nat.add]. field. lra.
  - ring.
Qed.

Lemma residual_scaled : exists q, converges d (fun t => vscale (/ L 2 t) (residual w v t)) q.
Proof.
  assert (HM : (0 < M)%nat) by apply Hexp.
  destruct (Nat.eq_dec M 1) as [Hone | Hdeep]; eexists; [| apply residual_deeper; lia].
  apply converges_scale; [apply diverges_inv, L_diverges | now apply residual_depth_one].
Qed.

Lemma residual_along : tends_to (fun t => dot d v (residual w v t)) (dot d v p).
Proof.
  apply (lim_ext eventually _ _ _ _ (rest_converges v)); auto. intros t.
  rewrite residual_split, sum_0; [ring |]. intros k _. rewrite deeper_orthogonal. ring.
Qed.

(** * The margins *)

Lemma first_support_excess n :
  is_support n 0 -> tends_to (fun t => dot d (x n) (w t) - L 1 t) (dot d (x n) p).
Proof.
  intros H. apply (lim_ext eventually _ _ _ _ (rest_converges (x n))); auto. intros t.
  unfold rest. rewrite dot_sub_r, (logs_support H). cbn [sum]. ring.
Qed.

Lemma other_excess n :
  (n < N)%nat -> ~ is_support n 0 -> diverges (fun t => dot d (x n) (w t) - L 1 t).
Proof.
  intros Hn Hnot.
  assert (Hahead : exists m k, 0 < k /\
            eventually (fun t => L 1 t + k * L m t <= dot d (x n) (logs M W t))).
  { destruct (row_cases n Hn) as [m [Hsupport | Hslack]].
    - destruct m as [| m]; [contradiction |]. exists (S (S m)), 1. split; [lra |].
      use (sum_L_first m). now_at t. rewrite (logs_support Hsupport). cbn [sum]. lra.
    - destruct (logs_slack Hslack) as (k & Hk & H). exists (S m), k. split; auto.
      use (sum_L_first m). use H. now_at t. lra. }
  destruct Hahead as (m & k & Hk & Hahead). intros K.
  use Hahead. use (rest_converges (x n) 1 ltac:(lra)).
  use (L_diverges m ((K + 1 - dot d (x n) p) / k)). now_at t. unfold rest. dots. intros Hlarge.
  apply (Rmult_le_compat_l k) in Hlarge; [| lra].
  replace (k * (_ / k)) with (K + 1 - dot d (x n) p) in Hlarge by (field; lra). lra.
Qed.

(* t exp(-margin) tends to the row's weight in the first level, over eta. *)
Lemma row_weight_limit n :
  (n < N)%nat -> tends_to (fun t => exp (- (dot d (x n) (w t) - L 1 t))) (c O n / eta).
Proof.
  intros Hn. assert (Heta : 0 < eta) by apply Hexp.
  destruct (first_weight_cases n Hn) as [H | [Hnot ->]].
  - replace (c O n / eta) with (exp (- dot d (x n) p)).
    + now apply (lim_exp eventually), (lim_opp eventually), first_support_excess.
    + destruct H as (_ & _ & _ & _ & ->). field. lra.
  - unfold Rdiv. rewrite Rmult_0_l. now apply diverges_exp, other_excess.
Qed.

(* Some support row of the first level has the least margin in the limit. *)
Lemma least_excess : 0 < norm d v -> exists top, (top < N)%nat /\ is_support top 0 /\
  (forall n, (n < N)%nat -> is_support n 0 -> dot d (x top) p <= dot d (x n) p) /\
  tends_to (fun t => minimum N (fun n => dot d (x n) (w t)) - L 1 t) (dot d (x top) p).
Proof.
  intros Hv.
  destruct (least_in_set N (fun n => is_support n 0) (fun n => dot d (x n) p))
    as (top & Htop & Hsupport & Hleast).
  { apply NNPP. intros Hnone. pose proof first_weights_sum as E.
    rewrite sum_0, <- norm_sq in E; [clear - E Hv; nra |]. intros n Hn.
    destruct (first_weight_cases n Hn) as [H | H]; [destruct Hnone; eauto | apply H]. }
  exists top. do 3 (split; auto). intros e He.
  assert (Hfloor : forall n, (n < N)%nat ->
            eventually (fun t => dot d (x top) p - e <= dot d (x n) (w t) - L 1 t)).
  { intros n Hn. destruct (classic (is_support n 0)) as [H | H]; [| now apply other_excess].
    specialize (Hleast n Hn H). use (first_support_excess n H e He). now_at t. lra. }
  use (filter_finite eventually N _ Hfloor). use (first_support_excess top Hsupport e He).
  now_at t. intros Hclose Hall. pose proof (minimum_le N (fun n => dot d (x n) (w t)) top Htop).
  destruct (minimum_attained N (fun n => dot d (x n) (w t))) as (n & Hn & E); [lia |].
  specialize (Hall n Hn). cbv beta in *. lra.
Qed.
End Expansion.
