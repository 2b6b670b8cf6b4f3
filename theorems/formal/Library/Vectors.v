(* Inner products and norms. Vectors are compared weakly, by their products with every z, so that
   each goal is about real numbers; [veq_iff] and [rep_iff] translate. *)
From ImplicitBias Require Export Library.Sums.

Definition vzero : vec := fun _ => 0.
(* u + a v *)
Definition axpy (u : vec) (a : R) (v : vec) : vec := fun i => u i + a * v i.
(* v is the sum of the c_n x_n, weakly. *)
Definition rep d N (x : nat -> vec) (c : nat -> R) (v : vec) : Prop :=
  forall z, dot d v z = sum N (fun n => c n * dot d (x n) z).

Section Dimension.
Variable d : nat.

Lemma dot_sym u v : dot d u v = dot d v u.
Proof. apply sum_ext. intros. ring. Qed.

Lemma dot_nonneg u : 0 <= dot d u u.
Proof. apply sum_nonneg. intros. apply Rle_0_sqr. Qed.

Lemma dot_zero_l u : dot d vzero u = 0.
Proof. apply sum_0. unfold vzero. intros. ring. Qed.

Lemma dot_zero_r u : dot d u vzero = 0.
Proof. now rewrite dot_sym, dot_zero_l. Qed.

Lemma dot_axpy_l u a v z : dot d (axpy u a v) z = dot d u z + a * dot d v z.
Proof. apply sum_lin. unfold axpy. intros. ring. Qed.

Lemma dot_axpy_r u a v z : dot d z (axpy u a v) = dot d z u + a * dot d z v.
Proof. apply sum_lin. unfold axpy. intros. ring. Qed.

Lemma dot_sub_l u v z : dot d (vsub u v) z = dot d u z - dot d v z.
Proof.
  transitivity (dot d u z + -1 * dot d v z); [| ring].
  apply sum_lin. unfold vsub. intros. ring.
Qed.

Lemma dot_sub_r u v z : dot d z (vsub u v) = dot d z u - dot d z v.
Proof. now rewrite !(dot_sym z), dot_sub_l. Qed.

Lemma dot_scale_l a v z : dot d (vscale a v) z = a * dot d v z.
Proof. unfold dot, vscale. rewrite <- sum_scal. apply sum_ext. intros. ring. Qed.

Lemma dot_scale_r a v z : dot d z (vscale a v) = a * dot d z v.
Proof. now rewrite !(dot_sym z), dot_scale_l. Qed.

Lemma dot_comb_l N c x z : dot d (comb N c x) z = sum N (fun n => c n * dot d (x n) z).
Proof.
  induction N; [apply dot_zero_l |].
  simpl. rewrite <- IHN. apply (dot_axpy_l (comb N c x)).
Qed.

Lemma dot_comb_r N c x z : dot d z (comb N c x) = sum N (fun n => c n * dot d z (x n)).
Proof. rewrite dot_sym, dot_comb_l. apply sum_ext. intros. now rewrite dot_sym. Qed.

Lemma dot_delta i v : (i < d)%nat -> dot d (delta i) v = v i.
Proof. apply sum_delta. Qed.

Lemma veq_iff u v : veq d u v <-> forall z, dot d z u = dot d z v.
Proof.
  split.
  - intros H z. apply sum_ext. intros i Hi. now rewrite H.
  - intros H i Hi. now rewrite <- (dot_delta i u), <- (dot_delta i v).
Qed.

Lemma rep_iff N x c v : rep d N x c v <-> veq d v (comb N c x).
Proof.
  rewrite veq_iff. split; intros H z.
  - now rewrite !(dot_sym z), dot_comb_l.
  - now rewrite <- dot_comb_l, !(dot_sym _ z).
Qed.

Lemma coord_le u i : (i < d)%nat -> u i * u i <= dot d u u.
Proof. apply (term_le_sum d (fun i => u i * u i)). intros. apply Rle_0_sqr. Qed.

Lemma dot_null u z : dot d u u <= 0 -> dot d u z = 0.
Proof.
  intros Hu. apply sum_0. intros i Hi. pose proof (coord_le u i Hi).
  replace (u i) with 0 by nra. ring.
Qed.

Lemma cauchy u v : dot d u v * dot d u v <= dot d u u * dot d v v.
Proof.
  destruct (Rle_dec (dot d u u) 0) as [Hu | Hu].
  - rewrite !(dot_null u) by auto. lra.
  - pose proof (dot_nonneg (axpy v (- dot d u v / dot d u u) u)) as H.
    rewrite dot_axpy_l, !dot_axpy_r, (dot_sym v u) in H.
    apply (Rmult_le_compat_l (dot d u u)) in H; [| lra].
    field_simplify in H; lra.
Qed.

Lemma norm_nonneg u : 0 <= norm d u.
Proof. apply sqrt_pos. Qed.

Lemma norm_sq u : norm d u * norm d u = dot d u u.
Proof. apply sqrt_sqrt, dot_nonneg. Qed.

Lemma norm_le u B : 0 <= B -> dot d u u <= B * B -> norm d u <= B.
Proof. rewrite <- norm_sq. pose proof (norm_nonneg u). nra. Qed.

Lemma norm_le_iff u v : norm d u <= norm d v <-> dot d u u <= dot d v v.
Proof.
  split; [| apply sqrt_le_1_alt].
  apply sqrt_le_0; apply dot_nonneg.
Qed.

Lemma norm_ext u v : veq d u v -> norm d u = norm d v.
Proof. intros H. unfold norm. f_equal. apply sum_ext. intros i Hi. now rewrite H. Qed.

Lemma norm_scale a v : norm d (vscale a v) = Rabs a * norm d v.
Proof.
  unfold norm. rewrite dot_scale_l, dot_scale_r, <- Rmult_assoc, <- sqrt_Rsqr_abs.
  apply sqrt_mult_alt, Rle_0_sqr.
Qed.

Lemma dot_le u v : Rabs (dot d u v) <= norm d u * norm d v.
Proof.
  pose proof (cauchy u v) as H. rewrite <- !norm_sq in H.
  pose proof (Rmult_le_pos _ _ (norm_nonneg u) (norm_nonneg v)).
  apply abs_iff. split; nra.
Qed.

Lemma norm_pos_of_dot z v : 0 < dot d z v -> 0 < norm d v.
Proof.
  intros H. pose proof (dot_le z v) as Hle. apply abs_iff in Hle.
  destruct (norm_nonneg v) as [| E]; auto. rewrite <- E in Hle. lra.
Qed.
End Dimension.

(* Expands the inner products of the goal by linearity. *)
Ltac dots :=
  repeat (rewrite ?dot_axpy_l, ?dot_sub_l, ?dot_scale_l, ?dot_zero_l,
                  ?dot_axpy_r, ?dot_sub_r, ?dot_scale_r, ?dot_zero_r).
