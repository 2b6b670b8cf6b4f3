(* One dataset shows two things that can happen: a slack row's margin on a deeper w-hat can have
   either sign, and psi can exceed 1. Its first level has the supports (1, 1, 0) and (1, -1, 0) and
   the slack rows (2, 0, 1) and (2, 0, -1); its second has the supports (1, -1, 1) and (1, 5, 1).
   With the step 1/2, every weight is 1/2 and w-tilde is 0. *)
From ImplicitBias Require Export AppendixC.Weights.

Definition triple (a b c : R) : vec := fun i => match i with 0%nat => a | 1%nat => b | _ => c end.
Definition data (n : nat) : vec :=
  match n with
  | 0%nat => triple 1 1 0
  | 1%nat => triple 1 (-1) 0
  | 2%nat => triple 1 (-1) 1
  | 3%nat => triple 1 5 1
  | 4%nat => triple 2 0 1
  | _ => triple 2 0 (-1)
  end.
Definition vectors (k : nat) : vec :=
  match k with 0%nat => triple 1 0 0 | 1%nat => triple 0 0 1 | _ => triple 0 0 0 end.
Definition multipliers (k n : nat) : R :=
  match k, n with
  | 1%nat, 0%nat => - 3 / 2
  | 0%nat, (0 | 1)%nat | 1%nat, (1 | 2 | 3)%nat => 1 / 2
  | _, _ => 0
  end.

Local Notation is_support := (support_row 3 data (1 / 2) 2 vectors multipliers vzero).
Local Notation is_slack := (slack_row 3 data 2 vectors multipliers).

(* Splits on the level k, where only the first two matter, and computes. *)
Ltac each_level k := destruct k as [| [| k]]; try lia; unfold dot; simpl; lra.

Lemma support_rows n m : (m < 2)%nat -> (n = 2 * m \/ n = 2 * m + 1)%nat -> is_support n m.
Proof.
  intros Hm Hn. unfold support_row. rewrite dot_zero_r, Ropp_0, exp_0.
  destruct m as [| [| m]], Hn as [-> | ->]; try lia; repeat split; auto;
    try (intros k Hk; each_level k); simpl; lra.
Qed.

Lemma slack_rows n : (n = 4 \/ n = 5)%nat -> is_slack n 0.
Proof.
  intros [-> | ->]; repeat split; try lia; try (intros k; each_level k); unfold dot; simpl; lra.
Qed.

Lemma is_certificate : certificate 3 6 data (1 / 2) 2 vectors multipliers vzero.
Proof.
  split; [intros k z; each_level k |]. intros n Hn.
  destruct (le_lt_dec 2 n); [destruct (le_lt_dec 4 n) |].
  - exists 0%nat. right. apply slack_rows. lia.
  - exists 1%nat. left. apply support_rows; lia.
  - exists 0%nat. left. apply support_rows; lia.
Qed.

Lemma half_positive : 0 < 1 / 2.
Proof. lra. Qed.

Section OnThePath.
Variable p : path 3 6 data (1 / 2).
Let Hsame := certificate_describes half_positive is_certificate (is_recursion p).

Lemma depth_two : depth p = 2%nat.
Proof.
  apply (depth_is_exact half_positive is_certificate (is_recursion p)).
  intros m Hm. exists (2 * m)%nat. split; [| apply support_rows]; lia.
Qed.

Lemma supports m n : (m < 2)%nat -> (n < 6)%nat ->
  support p m n <-> (n = 2 * m \/ n = 2 * m + 1)%nat.
Proof.
  intros Hm Hn. rewrite (same_support Hsame) by now rewrite depth_two.
  split; [| auto using support_rows]. intros (_ & _ & Htied & Hunseen & _).
  pose proof (Htied 0%nat ltac:(lia)) as Hfirst. specialize (Htied m (le_n m)).
  specialize (Hunseen (S m) (le_n _)). unfold dot in Hfirst, Htied, Hunseen.
  destruct m as [| [| m]], n as [| [| [| [| [| [| n]]]]]]; try lia; simpl in *; lra.
Qed.

Lemma weights_are_half m n : (m < 2)%nat -> (n < 6)%nat -> support p m n -> a_ p n = 1 / 2.
Proof.
  intros Hm Hn Hsupport. unfold a_.
  rewrite <- (certificate_offset (is_recursion p) half_positive _ is_certificate
                (tilde_is_offset p _ _ (parts_solve _ _ _ _ p))).
  - rewrite dot_zero_r, Ropp_0, exp_0. ring.
  - exists m. now rewrite depth_two.
Qed.

Lemma sum_over_supports m f : (m < 2)%nat ->
  sum_on 6 (support p m) (fun n => a_ p n * f n) = (f (2 * m)%nat + f (2 * m + 1)%nat) / 2.
Proof.
  intros Hm. unfold sum_on.
  rewrite (sum_lin 6 1 (fun n => delta (2 * m) n * (f n / 2))
                       (fun n => delta (2 * m + 1) n * (f n / 2))).
  - rewrite !sum_delta by lia. lra.
  - intros n Hn. pose proof (supports m n Hm Hn) as Hiff. unfold delta.
    destruct (indicator_cases (support p m n)) as [[Hin ->] | [Hout ->]].
    + rewrite (weights_are_half m) by auto. apply Hiff in Hin.
      do 2 destruct Nat.eq_dec; try lia; lra.
    + do 2 destruct Nat.eq_dec; try tauto; lra.
Qed.

(* Test the decomposition of the second w-hat against the row (1, -1, 0). *)
Lemma correction_is_negative : dot 3 (data 2) (w_check p 0 1) = -1.
Proof.
  pose proof depth_two as Hdepth.
  pose proof (veq_dot_r (w_hat_decomposition p 1 ltac:(lia)) (data 1)) as Hpull.
  rewrite dot_sub_r, dot_vsum, dot_on in Hpull. cbn [sum] in Hpull.
  rewrite dot_H, !sum_over_supports, (veq_dot_r (same_vector Hsame 1 ltac:(lia))) in Hpull by lia.
  pose proof (levels_orthogonal p 1 0 (w_level p 1) (w_check p 0 1)
    ltac:(lia) ltac:(lia) ltac:(lia)
    (w_level_in_span (is_recursion p) 1 ltac:(lia)) (check_in_level p 0 1 ltac:(lia))) as Hlevel.
  rewrite (veq_dot_l (same_vector Hsame 1 ltac:(lia))) in Hlevel.
  unfold dot in *. simpl in *. lra.
Qed.
End OnThePath.

Lemma example_path : inhabited (path 3 6 data (1 / 2)).
Proof.
  destruct (certificate_recursion _ _ _ _ _ _ _ _ half_positive is_certificate) as (r & Hrec & _).
  destruct (geometry_exists _ _ _ r Hrec) as [G _].
  destruct (path_exists _ _ _ _ G half_positive) as [p _]. now constructor.
Qed.

Theorem either_sign : exists d N x r m k n n', margin_recursion d N x r /\ (m < k < depth r)%nat /\
  slack r m n /\ slack r m n' /\ dot d (x n) (w_level r k) < 0 < dot d (x n') (w_level r k).
Proof.
  destruct example_path as [p]. pose proof (depth_two p) as Hdepth.
  pose proof (certificate_describes half_positive is_certificate (is_recursion p)) as Hsame.
  exists 3%nat, 6%nat, data, p, 0%nat, 1%nat, 5%nat, 4%nat.
  rewrite !(same_slack Hsame), !(veq_dot_r (same_vector Hsame 1 ltac:(lia))) by lia.
  split; [apply is_recursion |]. split; [lia |].
  do 2 (split; [split; [| apply slack_rows]; lia |]). unfold dot. simpl. lra.
Qed.

Theorem psi_above_one : exists d N x eta (p : path d N x eta) m n,
  (m < depth p)%nat /\ support p m n /\ forall t, late p t -> 1 < psi p n m t.
Proof.
  destruct example_path as [p]. pose proof (depth_two p) as Hdepth.
  exists 3%nat, 6%nat, data, (1 / 2), p, 1%nat, 2%nat.
  split; [lia |]. split; [apply supports; lia |]. intros t Hlate.
  pose proof (fade_range 1 2 t (late_ready p t 2 Hlate ltac:(lia)) ltac:(lia)).
  apply (Rle_lt_trans _ _ _ (Req_le_sym _ _ exp_0)), exp_increasing.
  unfold correction, sum_range.
  rewrite Hdepth. cbn [sum Nat.sub Nat.add]. rewrite correction_is_negative. lra.
Qed.
