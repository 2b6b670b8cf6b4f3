(* The offset w-tilde of the margin recursion. Projecting the offset of a certificate on the levels
   solves its equations. Level by level they have no other solution. So the offsets of the
   certificates are exactly the vectors that agree with w-tilde on every support row. *)
From ImplicitBias Require Export Geometry.Structure.

Lemma comb_on_ext d N (A : nat -> Prop) a b y : (forall n, (n < N)%nat -> A n -> a n = b n) ->
  veq d (comb_on N A a y) (comb_on N A b y).
Proof.
  intros H. apply comb_on_iff. intros z. rewrite dot_comb_on.
  apply sum_on_ext. intros n Hn An. now rewrite H.
Qed.

Definition up_to (part : nat -> vec) (m : nat) : vec := comb m (fun _ => 1) part.

Lemma dot_up_to_S d part m z :
  dot d z (up_to part (S m)) = dot d z (up_to part m) + dot d z (part m).
Proof. unfold up_to. rewrite !dot_comb_r. simpl. ring. Qed.

Section Offset.
Context {d N : nat} {x : nat -> vec} {r : levels} (Hrec : margin_recursion d N x r).
Context {eta : R} (eta_pos : 0 < eta).

Definition offset_parts (part : nat -> vec) : Prop := forall m, (m < depth r)%nat ->
  in_span d N (row r m) (support r m) (part m) /\
  veq d (w_level r m)
    (comb_on N (support r m) (fun n => eta * exp (- dot d (x n) (up_to part (S m)))) (row r m)).

(* A vector that is orthogonal to the supports before m, and lies in the span of those up to m. *)
Lemma in_level_span m v : (m < depth r)%nat -> orthogonal d N x (supports_before r m) v ->
  in_span d N x (supports_before r (S m)) v -> in_span d N (row r m) (support r m) v.
Proof.
  intros Hm Horth Hspan. apply in_span_iff. intros z Hz.
  destruct (project_exists d N x (supports_before r m) z) as [z' Hz'].
  rewrite dot_sym, <- (projected_dot Hz'), dot_sym by auto.
  apply (span_orthogonal _ _ _ _ _ _ Hspan). intros n Hn Hbefore.
  apply supports_before_S in Hbefore as [Hbefore | Hsupport]; [now apply Hz' |].
  rewrite <- (projected_adjoint (rows_are_projected _ _ _ _ Hrec m n ltac:(lia) Hn) Hz'). auto.
Qed.

Lemma certificate_parts {M W c wt} : certificate d N x eta M W c wt ->
  exists part, offset_parts part /\
    orthogonal d N x (supports_before r (depth r)) (vsub wt (up_to part (depth r))).
Proof.
  intros Hcert. pose proof (certificate_describes eta_pos Hcert Hrec) as Hsame.
  destruct (finite_choice vzero (S (depth r))
              (fun m => projected_off d N x (supports_before r m) wt)) as [rest Hrest].
  { intros m _. apply project_exists. }
  set (part m := vsub (rest m) (rest (S m))).
  assert (Hsum : forall m z, dot d z (up_to part m) = dot d z wt - dot d z (rest m)).
  { induction m as [| m IH]; intros z.
    - rewrite (dot_sym d z (rest O)), (projected_dot (Hrest O (Nat.lt_0_succ _))), (dot_sym d wt).
      + unfold up_to. rewrite dot_comb_r. simpl. ring.
      + intros n _ (k & Hk & _). lia.
    - rewrite dot_up_to_S, IH. unfold part. dots. ring. }
  exists part. split.
  2: { intros n Hn Hbefore. rewrite dot_sub_r, Hsum, (proj2 (Hrest _ (le_n _))) by auto. ring. }
  intros m Hm.
  pose proof (Hrest m ltac:(lia)) as Hthis. pose proof (Hrest (S m) ltac:(lia)) as Hnext.
  split.
  - apply in_level_span; auto; unfold part.
    + intros n Hn Hbefore. dots.
      rewrite (proj2 Hthis), (proj2 Hnext); auto; [ring | apply supports_before_S; auto].
    + apply in_span_iff. intros z Hz. dots.
      rewrite (projected_dot Hthis), (projected_dot Hnext); auto.
      * ring.
      * intros n Hn Hbefore. apply Hz, supports_before_S; auto.
  - pose proof (certificate_level_dual Hrec m eta_pos Hcert Hm) as Hdual.
    apply (veq_trans (level_dual_on_support Hrec m _ Hm Hdual)), comb_on_ext. intros n Hn Hsupport.
    rewrite Hsum, (proj2 Hnext), Rminus_0_r by (auto; exists m; auto).
    apply (same_support Hsame) in Hsupport; auto. apply Hsupport.
Qed.

(* The equation of level m is the offset equation of its projected rows. *)
Lemma part_solves_level part before m : offset_parts part -> (m < depth r)%nat ->
  veq d (up_to part m) before ->
  veq d (w_level r m) (comb_on N (support r m)
    (gibbs d (row r m) (fun n => eta * exp (- dot d (x n) before)) (part m)) (row r m)).
Proof.
  intros Hpart Hm Hbefore. destruct (Hpart m Hm) as [Hspan Hequation].
  apply (veq_trans Hequation), comb_on_ext. intros n Hn _. unfold gibbs.
  rewrite dot_up_to_S, Ropp_plus_distr, exp_plus, (veq_dot_r Hbefore), (row_dot Hrec); try lia.
  - ring.
  - apply (level_span_orthogonal Hrec m (support r m)); auto with arith.
Qed.

Lemma offset_parts_unique part part' m : offset_parts part -> offset_parts part' ->
  (m <= depth r)%nat -> veq d (up_to part m) (up_to part' m).
Proof.
  intros Hpart Hpart'. induction m as [| m IH]; intros Hm; [now intros i _ |].
  specialize (IH ltac:(lia)). apply veq_iff. intros z. rewrite !dot_up_to_S, (veq_dot_r IH).
  f_equal. apply veq_dot_r.
  apply (gibbs_unique d N (row r m) (support r m)
           (fun n => eta * exp (- dot d (x n) (up_to part' m)))) with (w := w_level r m).
  - intros n _ _. apply Rmult_lt_0_compat; auto using exp_pos.
  - now apply Hpart'.
  - now apply Hpart.
  - now apply part_solves_level.
  - now apply part_solves_level.
Qed.

Theorem offset_exists : exists w_tilde, offset d N x eta r w_tilde.
Proof.
  destruct (recursion_certificate d N x eta r eta_pos Hrec) as (W & c & wt & Hcert & _).
  destruct (certificate_parts Hcert) as (part & Hpart & _).
  exists (up_to part (depth r)), part. now split.
Qed.

Theorem offset_unique u v : offset d N x eta r u -> offset d N x eta r v -> veq d u v.
Proof.
  intros (part & Hu & Hpart) (part' & Hv & Hpart').
  apply (veq_trans Hu), (veq_trans (offset_parts_unique part part' _ Hpart Hpart' (le_n _))).
  apply veq_sym, Hv.
Qed.

Theorem certificate_offset {M W c wt} w_tilde :
  certificate d N x eta M W c wt -> offset d N x eta r w_tilde ->
  forall n, supports_before r (depth r) n -> dot d (x n) wt = dot d (x n) w_tilde.
Proof.
  intros Hcert Hoffset n Hn. destruct (certificate_parts Hcert) as (part & Hpart & Horth).
  rewrite (veq_dot_r (offset_unique w_tilde (up_to part (depth r)) Hoffset ltac:(now exists part))).
  apply Rminus_diag_uniq. rewrite <- dot_sub_r. apply Horth; auto.
  destruct Hn as (m & Hm & Hn). apply (support_lt Hrec m n Hm Hn).
Qed.

Theorem offset_certificate w_tilde : offset d N x eta r w_tilde ->
  exists W c, certificate d N x eta (depth r) W c w_tilde /\
              describes d N x eta r (depth r) W c w_tilde.
Proof.
  intros Hoffset.
  destruct (recursion_certificate d N x eta r eta_pos Hrec) as (W & c & wt & Hcert & Hsame).
  enough (H : certificate d N x eta (depth r) W c w_tilde).
  { exists W, c. split; [auto | now apply certificate_describes]. }
  split; [apply Hcert |]. intros n Hn.
  destruct (proj2 Hcert n Hn) as [m [Hrow | Hrow]]; exists m; [left | now right].
  unfold support_row. rewrite <- (certificate_offset w_tilde Hcert Hoffset); auto.
  exists m. split; [| apply (same_support Hsame); auto]; apply Hrow.
Qed.

Lemma offset_in_span w_tilde :
  offset d N x eta r w_tilde -> in_span d N x (supports_before r (depth r)) w_tilde.
Proof.
  intros (part & Hsum & Hpart). apply in_span_iff. intros z Hz.
  rewrite (veq_dot_l Hsum), dot_comb_l. apply sum_0. intros m Hm.
  rewrite (span_orthogonal _ _ _ _ _ z (proj1 (Hpart m Hm))); [ring |].
  intros n Hn Hsupport. rewrite (row_dot Hrec); try lia.
  - apply Hz; [auto | now exists m].
  - intros j Hj (k & Hk & Hbefore). apply Hz; [auto |]. exists k. split; [lia | auto].
Qed.
End Offset.
