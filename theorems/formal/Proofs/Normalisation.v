(* Any exponential tail reduces to a = c = 1: if w descends a loss l with the tail c exp(-a u),
   then a w descends (a / c) l(v / a) with the step a c eta. The step bound scales in the same way.
   The exponential loss has a = c = 1 already. *)
From ImplicitBias Require Export Proofs.Losses.

Section Scaling.
Variables (l dl : R -> R) (a c : R).
Hypotheses (Ha : 0 < a) (Hc : 0 < c).

Lemma scaled_le u U : a * U <= u -> U <= u / a.
Proof. intros H. apply le_div; lra. Qed.

Lemma scaled_decreasing :
  decreasing_loss l dl -> decreasing_loss (fun u => a / c * l (u / a)) (fun u => dl (u / a) / c).
Proof.
  intros [Hder Hpos Hneg Hvanishes (k & U & Hk & Hleft)]. pose proof (div_pos a c Ha Hc) as Hac.
  split.
  - intros u. differentiate. field. lra.
  - intros u. now apply Rmult_lt_0_compat.
  - intros u. pose proof (div_pos (- dl (u / a)) c ltac:(specialize (Hneg (u / a)); lra) Hc). lra.
  - intros e He. destruct (Hvanishes (e / (a / c)) (div_pos _ _ He Hac)) as [V HV].
    exists (a * V). intros u Hu. apply scaled_le, HV, (Rmult_le_compat_l (a / c)) in Hu; [| lra].
    eapply Rle_trans; [apply Hu | right; field; lra].
  - exists (k / c), (a * U). split; [now apply div_pos |]. intros u Hu. apply div_le; auto.
    eapply Rle_trans; [apply Hleft, div_le; lra | right; field; lra].
Qed.

Lemma scaled_lipschitz beta :
  lipschitz dl beta -> lipschitz (fun u => dl (u / a) / c) (beta / (a * c)).
Proof.
  intros Hlip u v. specialize (Hlip (u / a) (v / a)). unfold Rdiv in *.
  rewrite <- Rmult_minus_distr_r, Rabs_mult, Rabs_inv in *.
  rewrite (Rabs_pos_eq a) in Hlip by lra. rewrite (Rabs_pos_eq c) by lra.
  apply div_le; auto. eapply Rle_trans; [apply Hlip | right; field; lra].
Qed.

Lemma scaled_tail : tight_tail dl a c -> tight_tail (fun u => dl (u / a) / c) 1 1.
Proof.
  intros (mp & mm & U & _ & _ & Hmp & Hmm & Htail). exists (mp / a), (mm / a), (a * U).
  do 4 (split; [auto using div_pos; lra |]). intros u Hu. apply scaled_le, Htail in Hu.
  replace (a * (u / a)) with u in Hu by (field; lra). rewrite !Rmult_1_l.
  replace (mp / a * u) with (mp * (u / a)) by lra. replace (mm / a * u) with (mm * (u / a)) by lra.
  replace (- (dl (u / a) / c)) with (- dl (u / a) / c) by lra.
  split; [apply le_div | apply div_le]; lra.
Qed.

Lemma scaled_descent d N x eta w : gradient_descent d N x dl eta w ->
  gradient_descent d N x (fun u => dl (u / a) / c) (a * c * eta) (fun t => vscale a (w t)).
Proof.
  intros Hgd t i Hi. rewrite (sum_ext N _ (fun n => / c * (dl (dot d (x n) (w t)) * x n i))).
  - unfold vscale. rewrite sum_scal, Hgd by auto. field. lra.
  - intros n _. dots. replace (a * _ / a) with (dot d (x n) (w t)) by (field; lra). lra.
Qed.
End Scaling.

(* exp((a - 1) t) / c tends to 1, and is multiplied by exp(a - 1) at each step. *)
Lemma exponential_constants dl a c :
  (forall u, dl u = - exp (- u)) -> tight_tail dl a c -> a = 1 /\ c = 1.
Proof.
  intros Hdl (mp & mm & U & Ha & Hc & Hmp & Hmm & Htail).
  assert (Hdecay : forall mu, 0 < mu -> tends_to (fun t => exp (- (mu * INR t))) 0).
  { intros mu Hmu. apply diverges_exp. intros K. use (L_diverges 0 (K / mu)). now_at t. simpl.
    intros Ht. replace K with (mu * (K / mu)) by (field; lra). apply Rmult_le_compat_l; lra. }
  set (f t := exp ((a - 1) * INR t)). assert (Hf : tends_to f c).
  { apply Hdecay in Hmp, Hmm. apply (lim_squeeze eventually
      (fun t => c * (1 - exp (- (mm * INR t)))) _ (fun t => c * (1 + exp (- (mp * INR t))))).
    - replace c with (c * (1 - 0)) at 1 by ring. limit_rules.
    - replace c with (c * (1 + 0)) at 1 by ring. limit_rules.
    - use (L_diverges 0 U). now_at t. simpl. intros Ht. apply Htail in Ht.
      rewrite Hdl, Ropp_involutive in Ht.
      replace (exp (- INR t)) with (f t * exp (- (a * INR t))) in Ht
        by (unfold f; rewrite <- exp_plus; f_equal; ring).
      split; apply (Rmult_le_reg_r _ _ _ (exp_pos (- (a * INR t)))), Ht. }
  assert (Hfixed : exp (a - 1) * c = c).
  { apply (lim_unique eventually (fun t => f (S t))).
    - apply (lim_ext eventually _ _ _ _ (lim_scal eventually (exp (a - 1)) _ _ Hf)); auto.
      intros t. unfold f. rewrite S_INR, <- exp_plus. f_equal. ring.
    - intros e He. apply (eventually_next _ (Hf e He)). }
  assert (Hrate : a - 1 = 0) by (apply exp_inv; rewrite exp_0; clear - Hfixed Hc; nra).
  split; [lra |]. apply (lim_unique eventually f); auto.
  apply (lim_ext eventually _ _ _ _ (lim_const eventually 1)); auto.
  intros t. unfold f. now rewrite Hrate, Rmult_0_l, exp_0.
Qed.

Theorem tail_normalisation l dl a c d N x eta eta_max w :
  descent_run l dl d N x eta eta_max w -> tight_tail dl a c ->
  standing (fun u => a / c * l (u / a)) (fun u => dl (u / a) / c) d N x (a * c * eta)
           (fun t => vscale a (w t)).
Proof.
  intros [HN Hsep Hloss Hbound Heta Hgd] Htail.
  assert (0 < a /\ 0 < c) as [Ha Hc] by (destruct Htail as (? & ? & ? & ?); tauto).
  split; [| now apply scaled_tail]. exists (a * c * eta_max).
  split; auto using scaled_decreasing, scaled_descent.
  - destruct Hbound as [(beta & s2 & Hlip & Hs2 & ->) | (R2 & Hexp & Hrows & ->)].
    + left. exists (beta / (a * c)), s2. repeat split; auto using scaled_lipschitz.
      unfold Rdiv. rewrite !Rinv_mult, !Rinv_inv. ring.
    + destruct (exponential_constants dl a c (exp_slope l dl Hloss Hexp) Htail) as [-> ->].
      assert (Esame : forall u, 1 / 1 * l (u / 1) = l u).
      { intros u. replace (u / 1) with u by field. field. }
      right. exists R2. repeat split; auto; [intros u; now rewrite Esame |].
      rewrite !Rmult_1_l. do 2 f_equal. apply sum_ext. intros n _. dots.
      now rewrite Esame, Rmult_1_l.
  - pose proof (Rmult_lt_0_compat _ _ Ha Hc) as Hac. clear - Hac Heta. split; nra.
Qed.
