(* The projections of the margin recursion. The spans of the supports of the first m levels form an
   increasing chain, and the range of Q is what one span adds to the last: the vectors of the
   larger span that are orthogonal to the smaller. Every identity between P and Q follows from
   this. *)
From ImplicitBias Require Export AppendixC.Sums Geometry.Offset.

Lemma projector_exists d N y A : exists f, forall u, projection d N y A u (f u).
Proof.
  destruct (finite_choice vzero d (fun i => projected_off d N y A (delta i))) as [e He].
  { intros i _. apply project_exists. }
  exists (fun u => comb d u (fun i => vsub (delta i) (e i))). intros u. split.
  - apply in_span_iff. intros z Hz. rewrite dot_comb_l. apply sum_0. intros i Hi.
    rewrite (span_orthogonal d N y A _ z (proj1 (He i Hi)) Hz). ring.
  - intros n Hn An. rewrite dot_sub_r, dot_comb_r. apply Rminus_diag_eq, sum_ext. intros i Hi.
    rewrite dot_sub_r, (proj2 (He i Hi) n Hn An), dot_sym, dot_delta by auto. ring.
Qed.

Theorem geometry_exists d N x r :
  margin_recursion d N x r -> exists G : geometry d N x, recursion G = r.
Proof.
  intros Hrec.
  destruct (finite_choice (fun u => u) (S (depth r))
    (fun m f => forall u, projection d N x (supports_before r m) u (f u))) as [P HP].
  { intros m _. apply projector_exists. }
  destruct (finite_choice (fun u => u) (depth r)
    (fun m f => forall u, projection d N (row r m) (support r m) u (f u))) as [Q HQ].
  { intros m _. apply projector_exists. }
  now exists (Build_geometry d N x r P Q Hrec (fun m u Hm => HP m (le_n_S _ _ Hm) u)
                             (fun m u Hm => HQ m Hm u)).
Qed.

Section Projections.
Context {d N : nat} {x : nat -> vec} (G : geometry d N x).
Local Notation M := (depth G).
Local Notation Hrec := (is_recursion G).

(* v is orthogonal to the supports of the first m levels; v is in their span. *)
Definition perp (m : nat) (v : vec) : Prop := orthogonal d N x (supports_before G m) v.
Definition within (m : nat) (v : vec) : Prop := forall z, perp m z -> dot d z v = 0.

Lemma perp_less k m v : perp m v -> (k <= m)%nat -> perp k v.
Proof. intros Hv Hk n Hn (j & Hj & Hsupport). apply Hv; auto. exists j. split; auto. lia. Qed.

Lemma within_more k m v : within k v -> (k <= m)%nat -> within m v.
Proof. intros Hv Hk z Hz. eapply Hv, perp_less; eauto. Qed.

Lemma support_within m n : (m < M)%nat -> support G m n -> within (S m) (x n).
Proof.
  intros Hm Hn z Hz. rewrite dot_sym. apply Hz; [now apply (support_lt Hrec m) | exists m; auto].
Qed.

Lemma in_level_iff m v : (m < M)%nat -> in_level G m v <-> perp m v /\ within (S m) v.
Proof.
  intros Hm. split.
  - intros Hv. split; [apply (level_span_orthogonal Hrec m _ v ltac:(lia) Hv) |].
    intros z Hz. rewrite dot_sym. apply (span_orthogonal _ _ _ _ _ _ Hv). intros n Hn Hsupport.
    rewrite (row_dot Hrec) by (try apply (perp_less m (S m)); auto; lia).
    apply Hz; auto. exists m. auto.
  - intros [Hperp Hwithin]. apply (in_level_span Hrec); auto.
    apply in_span_iff. intros z Hz. rewrite dot_sym. now apply Hwithin.
Qed.

Lemma level_perp k m v : (k <= m < M)%nat -> in_level G m v -> perp k v.
Proof. intros Hk Hv. apply (perp_less k m); [apply in_level_iff |]; auto; lia. Qed.

Lemma level_within k m v : (k < m <= M)%nat -> in_level G k v -> within m v.
Proof. intros Hk Hv. apply (within_more (S k)); [apply in_level_iff |]; auto; lia. Qed.

Lemma level_unseen m n k v :
  (m < k < M)%nat -> support G m n -> in_level G k v -> dot d (x n) v = 0.
Proof.
  intros Hk Hn Hv. rewrite dot_sym. apply (support_within m); auto; [lia |].
  now apply (level_perp _ k).
Qed.

Lemma levels_orthogonal k m u v :
  (k < M)%nat -> (m < M)%nat -> k <> m -> in_level G k u -> in_level G m v -> dot d u v = 0.
Proof.
  intros Hk Hm Hne Hu Hv. destruct (le_lt_dec k m).
  - rewrite dot_sym. apply (level_within k m); [lia | exact Hu | apply (level_perp m m); auto].
  - apply (level_within m k); [lia | exact Hv | apply (level_perp k k); auto].
Qed.

Lemma level_axpy m u a v : in_level G m u -> in_level G m v -> in_level G m (axpy u a v).
Proof.
  unfold in_level. rewrite !in_span_iff. intros Hu Hv z Hz. rewrite dot_axpy_l, Hu, Hv by auto.
  ring.
Qed.

Lemma level_sub m u v : in_level G m u -> in_level G m v -> in_level G m (vsub u v).
Proof.
  unfold in_level. rewrite !in_span_iff. intros Hu Hv z Hz. rewrite dot_sub_l, Hu, Hv by auto.
  ring.
Qed.

Lemma level_null m v : (m < M)%nat -> in_level G m v ->
  (forall n, (n < N)%nat -> support G m n -> dot d (x n) v = 0) -> vanishes d v.
Proof.
  intros Hm [Hperp Hwithin]%in_level_iff Hzero; auto. apply vanishes_iff. intros z.
  rewrite dot_sym. apply dot_null. right. apply Hwithin.
  intros n Hn [Hearlier | Hlast]%supports_before_S; auto.
Qed.

(** * P and Q *)

Lemma P_within m u : (m <= M)%nat -> within m (P_ G m u).
Proof.
  intros Hm z Hz. rewrite dot_sym.
  apply (span_orthogonal _ _ _ _ _ _ (proj1 (P_projects _ _ _ G m u Hm)) Hz).
Qed.

Lemma Pbar_perp m u : (m <= M)%nat -> perp m (Pbar_ G m u).
Proof. intros Hm. apply (P_projects _ _ _ G m u Hm). Qed.

Lemma P_dot m u z : (m <= M)%nat -> within m z -> dot d z (P_ G m u) = dot d z u.
Proof.
  intros Hm Hz. pose proof (Hz _ (Pbar_perp m u Hm)) as H. unfold Pbar_ in H.
  rewrite dot_sym, dot_sub_r in H. lra.
Qed.

Lemma P_fixed m u : (m <= M)%nat -> within m u -> veq d (P_ G m u) u.
Proof.
  intros Hm Hu. apply veq_sym, veq_by_distance. fold (Pbar_ G m u). unfold Pbar_ at 2.
  rewrite dot_sub_r, Hu, (P_within m u Hm) by now apply Pbar_perp. lra.
Qed.

Lemma Q_in_level m u : (m < M)%nat -> in_level G m (Q_ G m u).
Proof. intros Hm. apply (Q_projects _ _ _ G m u Hm). Qed.

Lemma Q_dot m u z : (m < M)%nat -> in_level G m z -> dot d z (Q_ G m u) = dot d z u.
Proof.
  intros Hm Hz.
  pose proof (span_orthogonal _ _ _ _ _ _ Hz (proj2 (Q_projects _ _ _ G m u Hm))) as H.
  rewrite dot_sub_r in H. lra.
Qed.

Lemma Q_adjoint m u z : (m < M)%nat -> dot d z (Q_ G m u) = dot d (Q_ G m z) u.
Proof.
  intros Hm. rewrite <- (Q_dot m u (Q_ G m z)), !(dot_sym d _ (Q_ G m u)) by auto using Q_in_level.
  symmetry. auto using Q_dot, Q_in_level.
Qed.

Lemma Q_unique m u v : (m < M)%nat -> in_level G m v ->
  (forall z, in_level G m z -> dot d z v = dot d z u) -> veq d (Q_ G m u) v.
Proof.
  intros Hm Hv Hsame. apply veq_by_distance.
  rewrite dot_sub_r, Q_dot, Hsame by auto using level_sub, Q_in_level. lra.
Qed.

Lemma Q_fixed m v : (m < M)%nat -> in_level G m v -> veq d (Q_ G m v) v.
Proof. intros Hm Hv. now apply Q_unique. Qed.

Lemma Q_vanishes m u :
  (m < M)%nat -> (forall z, in_level G m z -> dot d z u = 0) -> vanishes d (Q_ G m u).
Proof. intros Hm Hu. apply vanishes_iff. intros z. rewrite Q_adjoint; auto using Q_in_level. Qed.

Lemma in_level_is_range m v : (m < M)%nat -> in_level G m v <-> veq d (Q_ G m v) v.
Proof.
  intros Hm. split; [now apply Q_fixed |]. intros Hfixed.
  destruct (Q_in_level m v Hm) as [c Hc]. exists c. apply (veq_trans (veq_sym Hfixed) Hc).
Qed.

Lemma Q_difference m u z :
  (m < M)%nat -> dot d z (Q_ G m u) = dot d z (P_ G (S m) u) - dot d z (P_ G m u).
Proof.
  intros Hm. rewrite <- dot_sub_r. apply veq_dot_r, Q_unique; auto.
  - apply in_level_iff; auto. split.
    + intros n Hn Hbefore. pose proof (Pbar_perp m u ltac:(lia) n Hn Hbefore) as Hsmall.
      pose proof (perp_less m _ _ (Pbar_perp (S m) u Hm) ltac:(lia) n Hn Hbefore) as Hlarge.
      unfold Pbar_ in *. rewrite dot_sub_r in *. lra.
    + intros y Hy. rewrite dot_sub_r, (P_within (S m) u Hm), (P_within m u); auto; [ring | lia |].
      apply (perp_less m (S m)); auto.
  - intros y [Hperp Hwithin]%in_level_iff; auto.
    rewrite dot_sub_r, P_dot, (P_within m u); auto; [ring | lia].
Qed.

Lemma Q_sum m u z : (m <= M)%nat -> sum m (fun k => dot d z (Q_ G k u)) = dot d z (P_ G m u).
Proof.
  induction m; intros Hm; cbn [sum].
  - symmetry. apply P_within; auto. intros n _ (k & Hk & _). lia.
  - rewrite IHm, Q_difference by lia. ring.
Qed.

Lemma levels_determine m u v : (m <= M)%nat -> within m u -> within m v ->
  (forall k z, (k < m)%nat -> in_level G k z -> dot d z u = dot d z v) -> veq d u v.
Proof.
  intros Hm Hu Hv Hsame. apply veq_iff. intros z.
  rewrite <- (veq_dot_r (P_fixed m u Hm Hu)), <- (veq_dot_r (P_fixed m v Hm Hv)), <- !Q_sum
    by auto.
  apply sum_ext. intros k Hk. rewrite !Q_adjoint by lia. apply (Hsame k), Q_in_level; lia.
Qed.

Lemma Q_composite m u : (m < M)%nat -> veq d (Q_ G m u) (P_ G (S m) (Pbar_ G m u)).
Proof.
  intros Hm. apply (levels_determine (S m)); auto using P_within.
  { apply (level_within m); auto using Q_in_level. }
  intros k z Hk Hz. rewrite P_dot by (auto; apply (level_within k); auto).
  unfold Pbar_. rewrite Q_difference, dot_sub_r, (P_dot (S m)); auto. apply (level_within k); auto.
Qed.

Lemma Q_after_Q k m u : (k < M)%nat -> (m < M)%nat -> k <> m -> vanishes d (Q_ G k (Q_ G m u)).
Proof.
  intros Hk Hm Hne. apply Q_vanishes; auto. intros z Hz.
  apply (levels_orthogonal k m); auto using Q_in_level.
Qed.

Lemma Q_after_Pbar k m u : (k < m <= M)%nat -> vanishes d (Q_ G k (Pbar_ G m u)).
Proof.
  intros Hk. apply Q_vanishes; [lia |]. intros z Hz. rewrite dot_sym.
  apply (level_within k m); auto. now apply Pbar_perp.
Qed.

Lemma Q_misses_support m n k : (m < k < M)%nat -> support G m n -> vanishes d (Q_ G k (x n)).
Proof.
  intros Hk Hn. apply Q_vanishes; [lia |]. intros z Hz. rewrite dot_sym.
  now apply (level_unseen m n k).
Qed.

Lemma Q_row m n : (m < M)%nat -> support G m n -> veq d (Q_ G m (x n)) (row G m n).
Proof.
  intros Hm Hn. pose proof (support_lt Hrec m n Hm Hn) as Hrow.
  apply Q_unique; auto; [now apply row_in_span |]. intros z Hz.
  rewrite !(dot_sym d z). apply (row_dot Hrec); auto; [lia | apply (level_perp m m); auto].
Qed.

Lemma support_split m n z : (m < M)%nat -> support G m n ->
  dot d z (x n) = dot d z (P_ G m (x n)) + dot d z (Q_ G m (x n)).
Proof.
  intros Hm Hn.
  rewrite Q_difference, (veq_dot_r (P_fixed (S m) _ Hm (support_within m n Hm Hn))) by auto. ring.
Qed.

(** * The rows *)

Lemma slack_tied m n k :
  (m < M)%nat -> slack G m n -> (k < m)%nat -> dot d (x n) (w_level G k) = 1.
Proof. intros Hm Hn Hk. apply (remaining_tied Hrec k m), (slack_remaining Hrec); auto. lia. Qed.

Lemma slack_gap m : (m < M)%nat ->
  exists theta, 1 < theta /\ forall n, slack G m n -> theta <= dot d (x n) (w_level G m).
Proof.
  intros Hm.
  destruct (small_step N (fun n => dot d (x n) (w_level G m) - 1) (fun _ => -1))
    as (e & He & Hgap).
  exists (1 + e). split; [lra |]. intros n Hn.
  specialize (Hgap n (slack_lt Hrec m n Hm Hn)). pose proof (slack_margin Hrec m n Hm Hn). lra.
Qed.

Lemma sum_by_levels f :
  sum N f = sum M (fun m => sum_on N (support G m) f) + sum M (fun m => sum_on N (slack G m) f).
Proof.
  unfold sum_on. rewrite !(sum_swap M), <- sum_plus. apply sum_ext. intros n Hn.
  destruct (row_has_level Hrec n Hn) as (m & Hm & Hplaced).
  rewrite <- sum_plus, (sum_only M m); auto.
  - pose proof (support_not_slack Hrec m n Hm).
    destruct (indicator_cases (support G m n)) as [[? ->] | [? ->]],
             (indicator_cases (slack G m n)) as [[? ->] | [? ->]]; try tauto; ring.
  - intros k Hk Hne. pose proof (level_of_row_unique Hrec k m n Hk Hm).
    rewrite !indicator_false by tauto. ring.
Qed.
End Projections.
