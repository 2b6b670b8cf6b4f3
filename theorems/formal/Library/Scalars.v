(* Real numbers: absolute values, quotients, exp and log, and the mean value theorem. *)
From Coq Require Export Reals Lra Lia Classical.
From ImplicitBias Require Export Definitions.

(* Splits every absolute value in sight into its two cases. *)
Ltac rabs := unfold Rabs in *; repeat destruct Rcase_abs; try lra.

Lemma abs_iff a b : Rabs a <= b <-> - b <= a <= b.
Proof. split; intros; rabs. Qed.

Lemma div_pos a b : 0 < a -> 0 < b -> 0 < a / b.
Proof. apply Rdiv_lt_0_compat. Qed.

Lemma le_div a b c : 0 < c -> a * c <= b -> a <= b / c.
Proof.
  intros Hc H. apply (Rmult_le_reg_r c); auto.
  now replace (b / c * c) with b by (field; lra).
Qed.

Lemma div_le a b c : 0 < c -> a <= b * c -> a / c <= b.
Proof.
  intros Hc H. apply (Rmult_le_reg_r c); auto.
  now replace (a / c * c) with a by (field; lra).
Qed.

Lemma exp_le a b : a <= b -> exp a <= exp b.
Proof. intros [H | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma exp_tangent a : 1 + a <= exp a.
Proof. apply exp_ineq1_le. Qed.

Lemma exp_opp a : exp a * exp (- a) = 1.
Proof. now rewrite <- exp_plus, Rplus_opp_r, exp_0. Qed.

Lemma ln_le a b : 0 < a -> a <= b -> ln a <= ln b.
Proof. intros Ha [H | <-]; [left; now apply ln_increasing | lra]. Qed.

Lemma ln_tangent a b : 0 < a -> 0 < b -> (ln b - ln a) * a <= b - a.
Proof.
  intros Ha Hb. pose proof (exp_tangent (ln b + - ln a)) as H.
  rewrite exp_plus, exp_Ropp, !exp_ln in H by auto.
  assert (b * / a * a = b) by (field; lra). nra.
Qed.

Lemma indicator_true (P : Prop) : P -> indicator P = 1.
Proof. unfold indicator. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma indicator_false (P : Prop) : ~ P -> indicator P = 0.
Proof. unfold indicator. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma indicator_cases (P : Prop) : P /\ indicator P = 1 \/ ~ P /\ indicator P = 0.
Proof. destruct (classic P); auto using indicator_true, indicator_false. Qed.

(** * Derivatives *)

Lemma derivative_eq f u a b : derivable_pt_lim f u a -> a = b -> derivable_pt_lim f u b.
Proof. now intros H <-. Qed.

Lemma derivative_inv f u a :
  derivable_pt_lim f u a -> f u <> 0 -> derivable_pt_lim (fun y => / f y) u (- a / (f u * f u)).
Proof.
  intros Hf Hu. apply (derivable_pt_lim_ext (fun y => 1 / f y)).
  { intros y. unfold Rdiv. ring. }
  eapply derivative_eq.
  - apply (derivable_pt_lim_div (fun _ => 1) f); eauto using derivable_pt_lim_const.
  - unfold Rsqr. now field.
Qed.

(* Differentiates an expression by the usual rules. It leaves the side conditions of log and of
   inverses, and last the equation between the derivative found and the one claimed. *)
Ltac derivative_rules :=
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun y => y) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun y => @?f y + @?g y) _ _ =>
      apply (derivable_pt_lim_plus f g); derivative_rules
  | |- derivable_pt_lim (fun y => @?f y - @?g y) _ _ =>
      apply (derivable_pt_lim_minus f g); derivative_rules
  | |- derivable_pt_lim (fun y => @?f y * @?g y) _ _ =>
      apply (derivable_pt_lim_mult f g); derivative_rules
  | |- derivable_pt_lim (fun y => - @?f y) _ _ => apply (derivable_pt_lim_opp f); derivative_rules
  | |- derivable_pt_lim (fun y => / @?f y) _ _ => apply (derivative_inv f); [derivative_rules |]
  | |- derivable_pt_lim (fun y => ?h (@?f y)) _ _ =>
      apply (derivable_pt_lim_comp f h); [derivative_rules | derivative_of h]
  | |- derivable_pt_lim ?h _ _ => derivative_rules_eta h
  end
with derivative_of h :=
  lazymatch h with
  | exp => apply derivable_pt_lim_exp
  | ln => apply derivable_pt_lim_ln
  | _ => solve [eauto]
  end
with derivative_rules_eta h :=
  lazymatch h with
  | Rplus ?c => apply (derivable_pt_lim_plus (fun _ => c) (fun y => y)); derivative_rules
  | Rmult ?c => apply (derivable_pt_lim_mult (fun _ => c) (fun y => y)); derivative_rules
  | Ropp => apply (derivable_pt_lim_opp (fun y => y)); derivative_rules
  | _ => derivative_of h
  end.
Ltac differentiate := unfold Rdiv; eapply derivative_eq; [derivative_rules |]; cbv beta.

Lemma mean_value (f f' : R -> R) a b : (forall u, derivable_pt_lim f u (f' u)) ->
  exists c, Rmin a b <= c <= Rmax a b /\ f b - f a = f' c * (b - a).
Proof.
  intros Hf. destruct (Rtotal_order a b) as [H | [-> | H]].
  - destruct (MVT_cor2 f f' a b H (fun c _ => Hf c)) as (c & E & Hc).
    exists c. rewrite Rmin_left, Rmax_right; lra.
  - exists b. rewrite Rmin_left, Rmax_right; lra.
  - destruct (MVT_cor2 f f' b a H (fun c _ => Hf c)) as (c & E & Hc).
    exists c. rewrite Rmin_right, Rmax_left; lra.
Qed.

Lemma increasing_between (f f' : R -> R) a b : (forall u, derivable_pt_lim f u (f' u)) ->
  a <= b -> (forall u, a <= u <= b -> 0 <= f' u) -> f a <= f b.
Proof.
  intros Hf Hab Hsign. destruct (mean_value f f' a b Hf) as (c & Hc & E).
  rewrite Rmin_left, Rmax_right in Hc by lra. specialize (Hsign c Hc). nra.
Qed.
