(* The hypotheses of Appendix A can be met on all data of depth 1. The vector w-tilde solves the
   Gibbs equation on the support vectors, and its part off the data is free. *)
From ImplicitBias Require Export AppendixA.Split Geometry.Gibbs Geometry.Margin.

Lemma balanced_exists d N x eta v a w0 :
  0 < eta -> max_margin d N x v -> positive_dual d N x v a ->
  exists p, balanced d N x eta v p /\ in_span d N x (fun _ => True) (vsub w0 p).
Proof.
  intros Heta Hv [Hdual Hpos]. apply dual_iff in Hdual. destruct Hdual as [Hrep Hslack].
  set (A n := dot d (x n) v = 1).
  destruct (gibbs_exists d N x A (fun _ => eta) (fun _ _ _ => Heta) a v Hpos) as (p & Hp & Hgibbs).
  { apply comb_on_iff. intros y. rewrite sum_on_all; auto. intros n Hn Hoff.
    destruct (Hslack n Hn) as [_ H]. apply Rmult_integral in H. unfold A in Hoff.
    destruct H as [-> | H]; lra. }
  destruct (project_exists d N x (fun _ => True) w0) as (q & Hq & Horth).
  exists (axpy p 1 q). split; [split; auto; apply dual_iff; split |].
  - intros y. rewrite (proj1 (comb_on_iff _ _ _ _ _ _) Hgibbs). apply sum_ext. intros n Hn.
    dots. rewrite (Horth n Hn I), Rmult_0_r, Rplus_0_r. unfold gibbs, A. ring.
  - intros n _. pose proof (Rmult_lt_0_compat _ _ Heta (exp_pos (- dot d (x n) (axpy p 1 q)))).
    destruct (indicator_cases (dot d (x n) v = 1)) as [[Hon ->] | [_ ->]]; [rewrite Hon |]; lra.
  - apply in_span_iff. intros y Hy. generalize (span_orthogonal d N x _ _ y Hq Hy). dots.
    rewrite (span_orthogonal d N x A p y Hp); [lra |]. intros n Hn _. now apply Hy.
Qed.

Theorem balanced_iff_depth_one d N x eta v : 0 < eta -> max_margin d N x v ->
  (exists p, balanced d N x eta v p) <-> (exists a, positive_dual d N x v a).
Proof.
  intros Heta Hv. split.
  - intros (p & _ & Hdual). eexists. split; [apply Hdual |]. intros n _ Hon. cbv beta.
    rewrite indicator_true, Rmult_1_l by auto. apply Rmult_lt_0_compat; auto using exp_pos.
  - intros [a Ha]. destruct (balanced_exists d N x eta v a vzero Heta Hv Ha) as (p & Hp & _).
    eauto.
Qed.

Theorem depth_one_run_exists l dl d N x eta w v a :
  standing l dl d N x eta w -> max_margin d N x v -> positive_dual d N x v a ->
  exists mu_plus mu_minus p theta,
    depth_one_run (Build_run d N x l dl mu_plus mu_minus eta w v p) /\
    slack_margin d N x v theta /\ in_span d N x (fun _ => True) (vsub (w O) p).
Proof.
  intros Hstanding Hv Ha. pose proof Hstanding as [[eta_max Hrun] (mp & mm & Htail)].
  destruct (balanced_exists d N x eta v a (w O)) as (p & Hp & Hstart); auto; [apply Hrun |].
  destruct (slack_margin_exists d N x v Hv) as [theta Htheta].
  exists mp, mm, p, theta. split; [now split | auto].
Qed.
