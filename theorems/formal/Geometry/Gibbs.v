(* The equation for the offset: given positive weights a and b on a set A of rows, exactly one v
   in their span has  sum_A b_n exp(-y_n . v) y_n = sum_A a_n y_n.

   The equation says that v is stationary for the energy  sum_A (b_n exp(-z_n) + a_n z_n),  where
   z_n = y_n . v. Each term is coercive in its own z_n, so the z of near-minimisers cluster. The
   cluster point respects every linear relation among the rows, and so comes from some v.
   Uniqueness and minimality follow from the strict convexity of exp. *)
From ImplicitBias Require Export Library.Filters Geometry.Span.

(** * Existence *)

Lemma coercive z : - (exp (- z) + z) <= z <= exp (- z) + z.
Proof.
  pose proof (exp_pos (- z)). split; [| lra].
  replace (- z) with (- z / 2 + - z / 2) by field. rewrite exp_plus.
  generalize (exp_tangent (- z / 2)) (pow2_ge_0 (exp (- z / 2) - 2)). lra.
Qed.

Lemma derivative_sum N (f : nat -> R -> R) f' a : (forall n, derivable_pt_lim (f n) a (f' n)) ->
  derivable_pt_lim (fun h => sum N (fun n => f n h)) a (sum N f').
Proof.
  intros H. induction N; simpl.
  - apply derivable_pt_lim_const.
  - now apply (derivable_pt_lim_plus _ (f N)).
Qed.

(* A non-negative function tends to its infimum along the filter of its near-minimisers. *)
Lemma minimising_filter (E : vec -> R) : (forall v, 0 <= E v) ->
  exists m F, proper_filter F /\ lim F E m /\ forall v, m <= E v.
Proof.
  intros HE. destruct (completeness (fun m => forall v, m <= E v)) as (m & Hupper & Hleast).
  { exists (E vzero). intros m Hm. apply Hm. }
  { exists 0. auto. }
  assert (Hinf : forall v, m <= E v) by (intros v; apply Hleast; intros k Hk; apply Hk).
  exists m, (fun P : vec -> Prop => exists e, 0 < e /\ forall v, E v <= m + e -> P v).
  split; [split | split; auto].
  - intros P HP. exists 1. split; [lra | auto].
  - intros P Q (a & Ha & HP) (b & Hb & HQ). exists (Rmin a b). split; [now apply Rmin_pos |].
    intros v Hv. generalize (Rmin_l a b) (Rmin_r a b). intros. apply HQ, HP; lra.
  - intros P (e & He & HP). apply NNPP. intros Hnever.
    enough (m + e <= m) by lra. apply Hupper. intros v. apply Rnot_lt_le. intros Hv.
    apply Hnever. exists v. apply HP. lra.
  - intros e He. exists e. split; auto. intros v Hv. specialize (Hinf v). lra.
Qed.

Section Minimum.
Variables (d N : nat) (y : nat -> vec) (a shift : nat -> R).
Hypothesis a_pos : forall n, (n < N)%nat -> 0 < a n.

Let term n z := a n * (exp (- (z + shift n)) + (z + shift n)).
Let total v := sum N (fun n => term n (dot d (y n) v)).

Lemma energy_attains_minimum : exists v, forall u, total v <= total u.
Proof.
  assert (Hterm : forall n z, (n < N)%nat -> 0 <= term n z).
  { intros n z Hn. apply Rmult_le_pos; [left; auto | generalize (coercive (z + shift n)); lra]. }
  destruct (minimising_filter total) as (m & F & HF & Hlim & Hinf).
  { intros v. apply sum_nonneg. auto. }
  destruct (cluster F (fun _ => True) (fun n v => dot d (y n) v) N) as (z & G & HG & Hfiner & Hz).
  { intros n Hn _. exists ((m + 1) / a n + Rabs (shift n)).
    use (Hlim 1 Rlt_0_1). now_at v. intros [_ Hnear].
    assert (Hone : term n (dot d (y n) v) <= total v).
    { apply (term_le_sum N (fun n => term n (dot d (y n) v))); auto. }
    unfold term in Hone. pose proof (coercive (dot d (y n) v + shift n)) as Hcoercive.
    set (size := exp _ + _) in *.
    assert (size <= (m + 1) / a n) by (apply le_div; auto; lra). rabs. }
  destruct (system_solvable d N y z) as [v Hv].
  { intros c Hc. apply (lim_unique G (fun v => dot N c (fun n => dot d (y n) v))).
    - apply (lim_dot G N c (fun v n => dot d (y n) v)). auto.
    - apply (lim_ext G _ _ _ _ (lim_const G 0)); auto. }
  exists v. replace (total v) with m; auto.
  apply (lim_unique G total); [intros e He; auto |].
  apply (lim_sum G N (fun n v => term n (dot d (y n) v))). intros n Hn. rewrite Hv by auto.
  apply (lim_continuous G (term n)); auto. unfold term. reg.
Qed.

Lemma energy_has_stationary_point : exists v, forall u,
  sum N (fun n => a n * (1 - exp (- (dot d (y n) v + shift n))) * dot d (y n) u) = 0.
Proof.
  destruct energy_attains_minimum as [v Hmin]. exists v. intros u.
  set (slope := sum N _).
  set (line h := sum N (fun n => term n (dot d (y n) v + h * dot d (y n) u))).
  assert (Hslope : derivable_pt_lim line 0 slope).
  { apply (derivative_sum N (fun n h => term n (dot d (y n) v + h * dot d (y n) u))).
    intros n. unfold term. differentiate. rewrite !Rmult_0_l, !Rplus_0_r. ring. }
  apply (deriv_minimum line (-1) 1 0 (exist _ _ Hslope)); try lra. intros h _ _.
  replace (line 0) with (total v) by (apply sum_ext; intros; f_equal; ring).
  replace (line h) with (total (axpy v h u)) by (apply sum_ext; intros; now dots).
  apply Hmin.
Qed.
End Minimum.

Section Equation.
Variables (d N : nat) (y : nat -> vec) (A : nat -> Prop) (b : nat -> R).
Hypothesis b_pos : forall n, (n < N)%nat -> A n -> 0 < b n.

Definition gibbs (v : vec) (n : nat) : R := b n * exp (- dot d (y n) v).

Theorem gibbs_exists a w : (forall n, (n < N)%nat -> A n -> 0 < a n) ->
  veq d w (comb_on N A a y) ->
  exists v, in_span d N y A v /\ veq d w (comb_on N A (gibbs v) y).
Proof.
  intros a_pos Hw.
  destruct (by_cases A a (fun _ => 1)) as (a' & Ha_in & Ha_out).
  destruct (energy_has_stationary_point d N (fun n => vscale (indicator (A n)) (y n)) a'
              (fun n => - ln (b n / a n))) as [u Hu].
  { intros n Hn. destruct (classic (A n)); [rewrite Ha_in | rewrite Ha_out]; auto. lra. }
  destruct (project_exists d N y A u) as (rest & Hspan & Hrest).
  exists (vsub u rest). split; auto. apply comb_on_iff. intros z.
  rewrite (veq_dot_l Hw), dot_comb_on. apply Rminus_diag_uniq. rewrite <- (Hu z).
  unfold Rminus at 1. rewrite <- (Rmult_1_l (sum_on N A (fun n => gibbs _ n * _))).
  rewrite Ropp_mult_distr_l. symmetry. apply sum_lin. intros n Hn. unfold gibbs. dots.
  destruct (indicator_cases (A n)) as [[An ->] | [_ ->]]; [| ring].
  specialize (a_pos n Hn An). rewrite Ha_in, Hrest, Rminus_0_r, !Rmult_1_l by auto.
  rewrite Ropp_plus_distr, Ropp_involutive, exp_plus, exp_ln by auto using div_pos. field. lra.
Qed.

(** * Uniqueness and minimality *)

Variable w : vec.
Definition energy (v : vec) : R := sum_on N A (gibbs v) + dot d w v.

(* How far the energy at u lies above its tangent plane at v. *)
Definition excess (v u : vec) : R :=
  sum_on N A (fun n => gibbs u n - gibbs v n * (1 - dot d (y n) (vsub u v))).

Lemma excess_term v u n : gibbs u n - gibbs v n * (1 - dot d (y n) (vsub u v)) =
  gibbs v n * (exp (- dot d (y n) (vsub u v)) - (1 + - dot d (y n) (vsub u v))).
Proof.
  unfold gibbs. replace (- dot d (y n) u) with (- dot d (y n) v + - dot d (y n) (vsub u v)).
  - rewrite exp_plus. ring.
  - dots. ring.
Qed.

Lemma gibbs_pos v n : (n < N)%nat -> A n -> 0 < gibbs v n.
Proof. intros Hn An. apply Rmult_lt_0_compat; auto using exp_pos. Qed.

Lemma excess_term_nonneg v u n : (n < N)%nat -> A n ->
  0 <= gibbs u n - gibbs v n * (1 - dot d (y n) (vsub u v)).
Proof.
  intros Hn An. rewrite excess_term. apply Rmult_le_pos; [left; now apply gibbs_pos |].
  generalize (exp_tangent (- dot d (y n) (vsub u v))). lra.
Qed.

Lemma excess_nonneg v u : 0 <= excess v u.
Proof.
  rewrite <- (sum_on_0 N A (fun _ => 0)) by auto. apply sum_on_le, excess_term_nonneg.
Qed.

Lemma excess_null v u : excess v u <= 0 -> orthogonal d N y A (vsub u v).
Proof.
  intros Hnull n Hn An. apply NNPP. intros Hdiffer.
  pose proof (term_le_sum_on N A _ n (excess_term_nonneg v u) Hn An) as Hterm.
  fold (excess v u) in Hterm. cbv beta in Hterm. rewrite excess_term in Hterm.
  generalize (gibbs_pos v n Hn An) (exp_ineq1 _ (Ropp_neq_0_compat _ Hdiffer)). nra.
Qed.

Lemma energy_tangent v u :
  energy u = energy v + dot d (vsub w (comb_on N A (gibbs v) y)) (vsub u v) + excess v u.
Proof.
  unfold energy. rewrite dot_sub_l, dot_comb_on, (dot_sub_r d u v w).
  enough (sum_on N A (gibbs u) + 1 * sum_on N A (fun n => gibbs v n * dot d (y n) (vsub u v))
          = sum_on N A (gibbs v) + 1 * excess v u) by lra.
  unfold excess. erewrite <- !sum_on_lin by (intros; reflexivity).
  apply sum_on_ext. intros. ring.
Qed.

Lemma energy_above_solution v u :
  veq d w (comb_on N A (gibbs v) y) -> energy u = energy v + excess v u.
Proof. intros Hv. rewrite (energy_tangent v u), dot_sub_l, <- (veq_dot_l Hv). ring. Qed.

Theorem gibbs_minimises v u : veq d w (comb_on N A (gibbs v) y) -> energy v <= energy u.
Proof. intros Hv. rewrite (energy_above_solution v u Hv). generalize (excess_nonneg v u). lra. Qed.

Theorem gibbs_unique v u : in_span d N y A v -> in_span d N y A u ->
  veq d w (comb_on N A (gibbs v) y) -> veq d w (comb_on N A (gibbs u) y) -> veq d u v.
Proof.
  intros Hv_span Hu_span Hv Hu. apply (span_determined d N y A); auto. intros n Hn An.
  apply Rminus_diag_uniq. rewrite <- dot_sub_r. apply excess_null; auto.
  generalize (gibbs_minimises u v Hu) (energy_above_solution v u Hv). lra.
Qed.

Theorem energy_strictly_convex u v s : in_span d N y A u -> in_span d N y A v ->
  ~ veq d u v -> 0 < s < 1 ->
  energy (fun i => u i + s * (v i - u i)) < energy u + s * (energy v - energy u).
Proof.
  intros Hu Hv Hdiffer Hs. change (fun i => _) with (axpy u s (vsub v u)).
  set (p := axpy u s (vsub v u)).
  assert (Hstrict : 0 < excess p u).
  { apply Rnot_le_lt. intros Hnull. apply Hdiffer, (span_determined d N y A); auto.
    intros n Hn An. generalize (excess_null p u Hnull n Hn An). unfold p. dots. nra. }
  rewrite (energy_tangent p u), (energy_tangent p v).
  generalize (vsub w (comb_on N A (gibbs p) y)). intros gradient.
  rewrite !dot_sub_r.
  replace (dot d gradient p) with (dot d gradient u + s * (dot d gradient v - dot d gradient u))
    by (unfold p; now dots).
  generalize (excess_nonneg p v). nra.
Qed.
End Equation.
