(* Spans and orthogonal projections. The projection exists by Moreau's decomposition. So a span is
   the orthogonal complement of its orthogonal complement, and every later question about spans
   becomes one about inner products. *)
From ImplicitBias Require Export Geometry.Programme.

(** * Sums over a set *)

Definition sum_on (N : nat) (A : nat -> Prop) (f : nat -> R) : R :=
  sum N (fun n => indicator (A n) * f n).

Lemma sum_on_le N (A : nat -> Prop) f g :
  (forall n, (n < N)%nat -> A n -> f n <= g n) -> sum_on N A f <= sum_on N A g.
Proof.
  intros H. apply sum_le. intros n Hn.
  destruct (indicator_cases (A n)) as [[An ->] | [_ ->]]; [specialize (H n Hn An) |]; lra.
Qed.

Lemma sum_on_ext N (A : nat -> Prop) f g :
  (forall n, (n < N)%nat -> A n -> f n = g n) -> sum_on N A f = sum_on N A g.
Proof. intros H. apply Rle_antisym; apply sum_on_le; intros n Hn An; rewrite H; auto; lra. Qed.

Lemma sum_on_0 N (A : nat -> Prop) f :
  (forall n, (n < N)%nat -> A n -> f n = 0) -> sum_on N A f = 0.
Proof. intros H. rewrite (sum_on_ext N A f _ H). apply sum_0. intros. ring. Qed.

Lemma sum_on_lin N (A : nat -> Prop) a f g h :
  (forall n, (n < N)%nat -> A n -> h n = f n + a * g n) ->
  sum_on N A h = sum_on N A f + a * sum_on N A g.
Proof. intros H. rewrite (sum_on_ext N A h _ H). apply sum_lin. intros. ring. Qed.

(* A sum whose terms vanish outside A is a sum over A. *)
Lemma sum_on_all N (A : nat -> Prop) f :
  (forall n, (n < N)%nat -> ~ A n -> f n = 0) -> sum_on N A f = sum N f.
Proof.
  intros H. apply sum_ext. intros n Hn.
  destruct (indicator_cases (A n)) as [[_ ->] | [An ->]]; [| rewrite H by auto]; ring.
Qed.

Lemma term_le_sum_on N (A : nat -> Prop) f k : (forall n, (n < N)%nat -> A n -> 0 <= f n) ->
  (k < N)%nat -> A k -> f k <= sum_on N A f.
Proof.
  intros H Hk Ak. rewrite <- (Rmult_1_l (f k)), <- (indicator_true _ Ak).
  apply (term_le_sum N (fun n => indicator (A n) * f n)); auto. intros n Hn.
  destruct (indicator_cases (A n)) as [[An ->] | [_ ->]]; [specialize (H n Hn An) |]; lra.
Qed.

(* A function defined by cases on a proposition. *)
Lemma by_cases {T} (A : nat -> Prop) (f g : nat -> T) :
  exists h, (forall n, A n -> h n = f n) /\ (forall n, ~ A n -> h n = g n).
Proof.
  exists (fun n => if ClassicalDedekindReals.sig_not_dec (A n) then f n else g n).
  split; intros n; destruct ClassicalDedekindReals.sig_not_dec; tauto.
Qed.

(** * Equal vectors *)

Lemma veq_dot_l {d u v} : veq d u v -> forall z, dot d u z = dot d v z.
Proof. intros H z. rewrite !(dot_sym d _ z). now apply veq_iff. Qed.

Lemma veq_dot_r {d u v} : veq d u v -> forall z, dot d z u = dot d z v.
Proof. apply veq_iff. Qed.

Lemma veq_by_dot d u v : (forall z, dot d u z = dot d v z) -> veq d u v.
Proof. intros H. apply veq_iff. intros z. now rewrite !(dot_sym d z). Qed.

Lemma veq_by_distance d u v : dot d (vsub u v) (vsub u v) <= 0 -> veq d u v.
Proof.
  intros H. apply veq_by_dot. intros z. generalize (dot_null d _ z H). dots. lra.
Qed.

Lemma veq_sym {d u v} : veq d u v -> veq d v u.
Proof. intros H i Hi. now rewrite H. Qed.

Lemma veq_trans {d u v w} : veq d u v -> veq d v w -> veq d u w.
Proof. intros Huv Hvw i Hi. now rewrite Huv, Hvw. Qed.

(** * Spans and projections *)

Section Span.
Variables (d N : nat) (y : nat -> vec).

Lemma dot_comb_on A c z : dot d (comb_on N A c y) z = sum_on N A (fun n => c n * dot d (y n) z).
Proof. unfold comb_on. rewrite dot_comb_l. apply sum_ext. intros. ring. Qed.

Lemma comb_on_iff A c v : veq d v (comb_on N A c y) <->
  forall z, dot d v z = sum_on N A (fun n => c n * dot d (y n) z).
Proof.
  split.
  - intros H z. now rewrite (veq_dot_l H), dot_comb_on.
  - intros H. apply veq_by_dot. intros z. now rewrite dot_comb_on.
Qed.

Lemma span_orthogonal A v z : in_span d N y A v -> orthogonal d N y A z -> dot d v z = 0.
Proof.
  intros [c Hc] Hz. rewrite (veq_dot_l Hc), dot_comb_on.
  apply sum_on_0. intros n Hn An. rewrite Hz by auto. ring.
Qed.

Lemma project_exists A u : exists v, projected_off d N y A u v.
Proof.
  destruct (moreau d A A N y u) as (c & v & Hv & _ & Hrows). exists v. split.
  - exists (fun n => -1 * c n). apply comb_on_iff. intros z. dots. rewrite Hv, sum_on_all.
    + transitivity (-1 * sum N (fun n => c n * dot d (y n) z)); [ring |].
      rewrite <- sum_scal. apply sum_ext. intros. ring.
    + intros n Hn An. destruct (Hrows n Hn) as (_ & Hpos & Hneg).
      destruct (Rtotal_order (c n) 0) as [? | [-> | ?]]; [tauto | ring | tauto].
  - intros n Hn An. destruct (Hrows n Hn) as ([Hlower Hupper] & _). apply Rle_antisym; auto.
Qed.

Lemma projected_dot {A u v} : projected_off d N y A u v ->
  forall z, orthogonal d N y A z -> dot d v z = dot d u z.
Proof. intros [Hspan _] z Hz. generalize (span_orthogonal A _ z Hspan Hz). dots. lra. Qed.

Lemma in_span_iff A v :
  in_span d N y A v <-> forall z, orthogonal d N y A z -> dot d v z = 0.
Proof.
  split; [intros H z; now apply span_orthogonal |].
  intros H. destruct (project_exists A v) as [r Hr].
  assert (Hnull : dot d r r <= 0) by (rewrite (projected_dot Hr), H; try apply Hr; lra).
  destruct Hr as [[c Hc] _]. exists c. apply (fun H => veq_trans H Hc).
  apply veq_by_dot. intros z. dots. rewrite (dot_null d r) by auto. ring.
Qed.

Lemma projected_iff A u v : projected_off d N y A u v <->
  orthogonal d N y A v /\ forall z, orthogonal d N y A z -> dot d v z = dot d u z.
Proof.
  split.
  - intros H. split; [apply H | now apply projected_dot].
  - intros [Hv Hdot]. split; auto. apply in_span_iff. intros z Hz. dots. rewrite Hdot; auto. ring.
Qed.

(* The projection is self-adjoint. *)
Lemma projected_adjoint {A u u' v v'} : projected_off d N y A u u' -> projected_off d N y A v v' ->
  dot d u' v = dot d u v'.
Proof.
  intros Hu Hv. rewrite <- (projected_dot Hu v'), !(dot_sym d u') by apply Hv.
  symmetry. apply (projected_dot Hv), Hu.
Qed.

Lemma projected_unique A u v v' :
  projected_off d N y A u v -> projected_off d N y A u v' -> veq d v v'.
Proof.
  intros Hv Hv'. apply veq_by_dot. intros z. destruct (project_exists A z) as [z' Hz].
  now rewrite (projected_adjoint Hv Hz), (projected_adjoint Hv' Hz).
Qed.

Lemma projected_same_set (A B : nat -> Prop) u v : (forall n, (n < N)%nat -> A n <-> B n) ->
  projected_off d N y A u v -> projected_off d N y B u v.
Proof.
  intros Hsame H. apply projected_iff. split.
  - intros n Hn Bn. apply H, Hsame; auto.
  - intros z Hz. apply (projected_dot H). intros n Hn An. apply Hz, Hsame; auto.
Qed.

Lemma row_in_span (A : nat -> Prop) n : (n < N)%nat -> A n -> in_span d N y A (y n).
Proof. intros Hn An. apply in_span_iff. auto. Qed.

(* Two vectors of a span are equal if its rows cannot tell them apart. *)
Lemma span_determined (A : nat -> Prop) u v : in_span d N y A u -> in_span d N y A v ->
  (forall n, (n < N)%nat -> A n -> dot d (y n) u = dot d (y n) v) -> veq d u v.
Proof.
  intros Hu Hv Hrows. apply veq_by_distance.
  assert (Hdiff : orthogonal d N y A (vsub u v)).
  { intros n Hn An. dots. rewrite Hrows by auto. ring. }
  rewrite dot_sub_l, !(span_orthogonal A _ (vsub u v)) by auto. lra.
Qed.
End Span.
Arguments projected_dot {d N y A u v}.
Arguments projected_adjoint {d N y A u u' v v'}.

(* Fredholm's alternative: the system y_n . v = z_n has a solution if z respects every linear
   relation among the rows. This is [in_span_iff] for the columns, which are vectors of R^N. *)
Lemma system_solvable d N (y : nat -> vec) (z : vec) :
  (forall c : vec, (forall u, dot N c (fun n => dot d (y n) u) = 0) -> dot N c z = 0) ->
  exists v, forall n, (n < N)%nat -> dot d (y n) v = z n.
Proof.
  intros Hrelations. set (column i n := y n i).
  assert (in_span N d column (fun _ => True) z) as [v Hv].
  { apply in_span_iff. intros c Hc. rewrite dot_sym. apply Hrelations. intros u.
    transitivity (dot N (comb d u column) c).
    - apply sum_ext. intros n _. rewrite Rmult_comm. f_equal. apply dot_sym.
    - rewrite dot_comb_l. apply sum_0. intros i Hi. rewrite Hc by auto. ring. }
  exists v. intros n Hn. rewrite Hv by auto. apply sum_ext. intros i _.
  rewrite indicator_true by auto. unfold column. ring.
Qed.
