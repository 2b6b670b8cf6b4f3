(* What the iterates do in the limit. The corrections tend to 0, so the convergence theorem for
   w(t) - sum_m w-hat_m L_m says that r converges, to a vector orthogonal to every support. The
   deeper clocks, which make the residual unbounded, miss the first level's supports and lift its
   other tight rows, because L_2 outgrows the rest. *)
From ImplicitBias Require Proofs.Main.
From ImplicitBias Require Export AppendixC.Weights.

Lemma offset_is_limit l dl d N x eta w (G : geometry d N x) part :
  standing l dl d N x eta w -> tilde_equations G eta part ->
  converges d (fun t => P_ G (depth G) (full_residual w G t)) (vsum (depth G) part).
Proof.
  intros Hstanding Hparts.
  destruct (Main.residual_converges _ _ _ _ _ _ _ _ _ Hstanding (is_recursion G)
              (tilde_is_offset G _ _ Hparts)) as (limit & Hlimit & Hspan & Hperp).
  assert (Hadjoint : forall z u, dot d z (P_ G (depth G) u) = dot d (P_ G (depth G) z) u).
  { intros z u. rewrite (dot_sym d _ u), <- !Q_sum by auto. apply sum_ext. intros k Hk.
    now rewrite Q_adjoint, dot_sym. }
  apply converges_iff. intros z.
  apply (lim_ext eventually _ _ _ _ (converges_dot d _ _ (P_ G (depth G) z) Hlimit)); auto.
  pose proof (P_within G _ z (le_n _) _ Hperp) as Hsame.
  pose proof (span_orthogonal _ _ _ _ _ _ Hspan (Pbar_perp G _ z (le_n _))) as Hfixed.
  unfold Pbar_ in Hfixed. rewrite dot_sym in Hsame, Hfixed. revert Hsame Hfixed. dots. lra.
Qed.

Lemma r_converges l dl d N x eta w (p : path d N x eta) :
  standing l dl d N x eta w -> exists limit, converges d (r_ p w) limit /\ perp p (depth p) limit.
Proof.
  intros Hstanding.
  destruct (Main.residual_converges _ _ _ _ _ _ _ _ _ Hstanding (is_recursion p)
              (tilde_is_offset p _ _ (parts_solve _ _ _ _ p))) as (limit & Hlimit & _ & Hperp).
  exists (vsub limit (w_tilde p)). split; [| exact Hperp]. apply converges_iff. intros z.
  assert (Hchecks : tends_to (fun t => sum (depth p) (fun m => sum m (fun k =>
                      fade (S k) (S m) (INR t) * dot d z (w_check p k m)))) 0).
  { rewrite <- (sum_0 (depth p) (fun m => sum m (fun k => 0 * dot d z (w_check p k m))))
      by (intros; apply sum_0; intros; ring).
    apply (lim_sum eventually (depth p) (fun m t => sum m _)). intros m _.
    apply (lim_sum eventually m (fun k t => fade (S k) (S m) (INR t) * _)). intros k Hk.
    apply (lim_mult eventually); [| apply (lim_const eventually)].
    intros e He. use (diverges_inv _ (Log_diverges (S k)) e He). use (eventually_ready (S m)).
    now_at t. intros Hready. pose proof (fade_range (S k) _ _ Hready ltac:(lia)).
    pose proof (fade_first (S k) _ _ Hready ltac:(lia)). lra. }
  apply (lim_ext eventually _ _ _ _ (lim_minus _ _ _ _ _ (converges_dot d _ _ z Hlimit)
           (lim_plus _ _ _ _ _ (lim_const _ (dot d z (w_tilde p))) Hchecks))); [| dots; ring].
  intros t. unfold r_, full_residual. rewrite !dot_sub_r, dot_q, dot_mix, sum_plus, dot_comb_r.
  erewrite (sum_ext _ (fun m => Log (S m) (INR t) * _)) by (intros; now rewrite Log_INR). ring.
Qed.

Theorem degenerate_geometry d N x r : margin_recursion d N x r -> (1 < depth r)%nat ->
  let part t := comb (depth r - 1) (fun j => L (2 + j) t) (fun j => w_level r (S j)) in
  (forall t, dot d (w_level r 0) (part t) = 0) /\
  (forall t n, support r 0 n -> dot d (x n) (part t) = 0) /\
  (forall n, remaining r 1 n -> diverges (fun t => dot d (x n) (part t))).
Proof.
  intros Hrec Hdeep part. unfold part. repeat split.
  - intros t. rewrite dot_comb_r. apply sum_0. intros j Hj.
    rewrite (w_level_orthogonal Hrec) by lia. ring.
  - intros t n Hn. rewrite dot_comb_r. apply sum_0. intros j Hj.
    rewrite (support_unseen Hrec _ 0) by (auto; lia). ring.
  - intros n Hn K. pose proof (remaining_margin Hrec 1 n Hdeep Hn) as Hmargin.
    use (deeper_negligible 2 (depth r - 2) (fun j => dot d (x n) (w_level r (2 + j))) (1 / 2)
           ltac:(lra)).
    use (L_diverges 2 (2 * K)). use (L_diverges 2 0). now_at t.
    replace (depth r - 1)%nat with (1 + (depth r - 2))%nat by lia.
    rewrite dot_comb_r, sum_split. cbn [sum Nat.add]. nra.
Qed.
