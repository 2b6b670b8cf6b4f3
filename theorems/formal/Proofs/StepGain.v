(* Each step of gradient descent lowers the loss by at least (1/eta - 1/eta_max) |step|^2.

   For a Lipschitz slope this is the usual quadratic bound, summed over the rows. For the
   exponential loss, let h bound the change of every margin in one step. The chord of exp(-u) on
   [-h, h] bounds the new loss by cosh h times the old, less a multiple of |step|^2; and
   cosh h - 1 <= h sinh h / 2. By induction the loss stays below its first value. *)
From ImplicitBias Require Export Proofs.Run.

Lemma lipschitz_nonneg dl beta : lipschitz dl beta -> 0 <= beta.
Proof. intros H. specialize (H 1 0). rabs. Qed.

Lemma smoothness_inequality l dl beta :
  (forall u, derivable_pt_lim l u (dl u)) -> lipschitz dl beta ->
  forall u v, l v <= l u + dl u * (v - u) + beta / 2 * ((v - u) * (v - u)).
Proof.
  intros Hder Hlip u v.
  destruct (mean_value (fun y => l y - dl u * y - beta * ((y - u) * (y - u)) * / 2)
                       (fun y => dl y - dl u - beta * (y - u)) u v) as (c & Hc & E).
  { intros y. differentiate. field. }
  enough ((dl c - dl u - beta * (c - u)) * (v - u) <= 0) by lra. clear E.
  pose proof (Hlip c u) as H. apply abs_iff in H. destruct (Rle_dec u v).
  - rewrite Rmin_left in Hc by lra. rewrite Rabs_right in H by lra. nra.
  - rewrite Rmax_left in Hc by lra. rewrite Rabs_left1 in H by lra. nra.
Qed.

Lemma exp_chord h y : 0 < h -> - h <= y <= h ->
  exp (- y) <= (exp h + exp (- h)) / 2 - y * ((exp h - exp (- h)) / (2 * h)).
Proof.
  intros Hh Hy.
  assert (Htangent : forall s, exp (- y) * (1 + (s + y)) <= exp s).
  { intros s. replace s with (- y + (s + y)) at 2 by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [left; apply exp_pos | apply exp_tangent]. }
  replace (_ - _) with (((h - y) * exp h + (h + y) * exp (- h)) / (2 * h)) by (field; lra).
  apply le_div; [lra |].
  pose proof (Rmult_le_compat_l (h - y) _ _ ltac:(lra) (Htangent h)).
  pose proof (Rmult_le_compat_l (h + y) _ _ ltac:(lra) (Htangent (- h))). lra.
Qed.

Lemma sinh_lower h : 0 <= h -> 2 * h <= exp h - exp (- h).
Proof.
  intros Hh. enough (exp 0 - exp (- 0) - 2 * 0 <= exp h - exp (- h) - 2 * h).
  { rewrite Ropp_0 in *. lra. }
  apply (increasing_between (fun y => exp y - exp (- y) - 2 * y) (fun y => exp y + exp (- y) - 2)).
  - intros y. differentiate. ring.
  - assumption.
  - intros y _. pose proof (exp_tangent y). pose proof (exp_tangent (- y)). lra.
Qed.

Lemma cosh_upper h : 0 <= h -> (exp h + exp (- h)) / 2 - 1 <= h * (exp h - exp (- h)) / 4.
Proof.
  intros Hh.
  assert (Htanh : 0 * (exp 0 + 1) - 2 * (exp 0 - 1) <= h * (exp h + 1) - 2 * (exp h - 1)).
  { apply (increasing_between (fun y => y * (exp y + 1) - 2 * (exp y - 1))
                              (fun y => 1 - (1 - y) * exp y)); auto.
    - intros y. differentiate. ring.
    - intros y _. pose proof (exp_tangent (- y)). pose proof (exp_opp y). pose proof (exp_pos y).
      nra. }
  pose proof (exp_le (- h) 0 ltac:(lra)) as Hsmall. rewrite exp_0 in *.
  apply (Rmult_le_compat_l (1 - exp (- h))) in Htanh; [| lra].
  pose proof (exp_opp h) as E. pose proof (Rmult_eq_compat_l h _ _ E). lra.
Qed.

Section Gain.
Variables (l dl : R -> R) (d N : nat) (x : nat -> vec) (eta : R) (w : nat -> vec).
Hypotheses (Hloss : decreasing_loss l dl) (Heta : 0 < eta).
Hypothesis Hgd : gradient_descent d N x dl eta w.
Let F t := loss d N x l (w t).
Let s2 t := dot d (step w t) (step w t).

Lemma loss_nonneg v : 0 <= loss d N x l v.
Proof. apply sum_nonneg. intros. left. apply Hloss. Qed.

Lemma smooth_gain beta sigma2 t : lipschitz dl beta -> spectral_bound d N x sigma2 ->
  (/ eta - beta * sigma2 / 2) * s2 t <= F t - F (S t).
Proof.
  intros Hlip Hsigma.
  assert (Hquadratic : F (S t) <= F t + - / eta * s2 t +
    beta / 2 * sum N (fun n => dot d (x n) (step w t) * dot d (x n) (step w t))).
  { unfold s2, F, loss. rewrite (step_rep Hgd), <- !sum_scal, <- !sum_plus.
    apply sum_le. intros n _. eapply Rle_trans.
    - apply (smoothness_inequality l dl beta (loss_derivative _ _ Hloss) Hlip (dot d (x n) (w t))).
    - right. unfold step. dots. field. lra. }
  pose proof (Rmult_le_compat_l _ _ _ (lipschitz_nonneg _ _ Hlip) (Hsigma (step w t))).
  unfold s2 in *. lra.
Qed.

Section Exponential.
Variable R2 : R.
Hypotheses (Hexp : forall u, l u = exp (- u)) (HR2 : 0 < R2).
Hypothesis Hrows : forall n, (n < N)%nat -> dot d (x n) (x n) <= R2.
Hypothesis Hsmall : 0 < / eta - R2 * F 0 / 2.

Lemma exp_slope u : dl u = - exp (- u).
Proof.
  apply (uniqueness_limite l u); [apply Hloss |].
  apply (derivable_pt_lim_ext (fun y => exp (- y))); auto. differentiate. ring.
Qed.

Lemma exp_chord_bound t h : 0 < h -> h * h = R2 * s2 t ->
  F (S t) <= (exp h + exp (- h)) / 2 * F t + - ((exp h - exp (- h)) / (2 * h)) / eta * s2 t.
Proof.
  intros Hh Eh. unfold s2 at 1, F, loss. rewrite (step_rep Hgd), <- !sum_scal, <- sum_plus.
  apply sum_le. intros n Hn. rewrite !Hexp, exp_slope. set (y := dot d (x n) (step w t)).
  assert (Hy : y * y <= h * h).
  { eapply Rle_trans; [apply cauchy |]. rewrite Eh.
    apply Rmult_le_compat_r; [apply dot_nonneg | auto]. }
  replace (- dot d (x n) (w (S t))) with (- dot d (x n) (w t) + - y)
    by (unfold y, step; dots; ring).
  rewrite exp_plus. eapply Rle_trans.
  - apply Rmult_le_compat_l; [left; apply exp_pos |].
    apply (exp_chord h); auto. clear - Hy Hh. split; nra.
  - right. field. lra.
Qed.

Lemma exp_gain_below_start t : F t <= F 0 -> (/ eta - R2 * F 0 / 2) * s2 t <= F t - F (S t).
Proof.
  intros Hbelow. destruct (Rle_dec (s2 t) 0) as [Hnull | Hmoves].
  { unfold s2. rewrite dot_null by auto. replace (F (S t)) with (F t); [lra |].
    apply sum_ext. intros n _. f_equal. pose proof (dot_null d _ (x n) Hnull) as E.
    unfold step in E. rewrite dot_sym, dot_sub_r in E. lra. }
  assert (Hsquare : 0 < R2 * s2 t) by (apply Rmult_lt_0_compat; lra).
  pose proof (sqrt_lt_R0 _ Hsquare) as Hh. pose proof (sqrt_sqrt (R2 * s2 t) ltac:(lra)) as Eh.
  set (h := sqrt _) in *. pose proof (exp_chord_bound t h Hh Eh) as Hchord.
  set (ch := (exp h + exp (- h)) / 2) in *. set (sh := (exp h - exp (- h)) / (2 * h)) in *.
  assert (Hsh : 1 <= sh) by (pose proof (sinh_lower h); apply le_div; lra).
  assert (Hch : ch - 1 <= h * h * sh / 2).
  { eapply Rle_trans; [apply cosh_upper; lra | right; unfold sh; field; lra]. }
  rewrite Eh in Hch.
  assert (Hgrowth : (ch - 1) * F t <= R2 * s2 t * sh / 2 * F 0).
  { eapply Rle_trans; [apply Rmult_le_compat_r; [apply loss_nonneg | apply Hch] |].
    apply Rmult_le_compat_l; auto. clear - Hsquare Hsh. nra. }
  pose proof (Rmult_le_pos _ (s2 t) (Rlt_le _ _ Hsmall) ltac:(lra)) as Hgain.
  pose proof (Rmult_le_compat_l _ _ _ Hgain Hsh). unfold Rdiv in *. lra.
Qed.

Lemma exp_gain t : (/ eta - R2 * F 0 / 2) * s2 t <= F t - F (S t).
Proof.
  apply exp_gain_below_start. induction t as [| t IH]; [lra |].
  pose proof (exp_gain_below_start t IH).
  pose proof (Rmult_le_pos _ (s2 t) (Rlt_le _ _ Hsmall) (dot_nonneg _ _)). lra.
Qed.
End Exponential.
End Gain.

Theorem step_gain {l dl d N x eta eta_max w} : descent_run l dl d N x eta eta_max w -> forall t,
  (/ eta - / eta_max) * dot d (step w t) (step w t) <= loss d N x l (w t) - loss d N x l (w (S t)).
Proof.
  intros [_ _ Hloss Hbound [Heta Hmax] Hgd] t.
  assert (Einv : forall B, / (2 / B) = B / 2) by (intros; apply Rinv_div).
  assert (Hpos : 0 < / eta_max) by (apply Rinv_0_lt_compat; lra).
  assert (Hlt : / eta_max < / eta) by (apply Rinv_lt_contravar; nra).
  destruct Hbound as [(beta & s2 & Hlip & Hs2 & ->) | (R2 & Hexp & Hrows & ->)]; rewrite Einv in *.
  - now apply (smooth_gain l dl).
  - apply (exp_gain l dl); auto; [| lra].
    pose proof (loss_nonneg l dl d N x Hloss (w O)) as Hnonneg. clear - Hpos Hnonneg. nra.
Qed.
