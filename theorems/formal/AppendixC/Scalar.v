(* Facts about real numbers that Appendix C uses: two forms of Taylor's theorem over one step, the
   quadratic bound on exp, and the sign and size of the restoring term (G exp(-z) - 1) z. *)
From ImplicitBias Require Export Library.Scalars.

(** * Derivatives *)

Lemma mean_value_on f f' a b :
  a <= b -> (forall s, a <= s <= b -> derivable_pt_lim f s (f' s)) ->
  exists c, a <= c <= b /\ f b - f a = f' c * (b - a).
Proof.
  intros [Hab | ->] Hf.
  - destruct (MVT_cor2 f f' a b Hab Hf) as (c & Heq & Hc). exists c. lra.
  - exists b. lra.
Qed.

Lemma change_bound f f' a b K :
  a <= b -> (forall s, a <= s <= b -> derivable_pt_lim f s (f' s) /\ Rabs (f' s) <= K) ->
  Rabs (f b - f a) <= K * (b - a).
Proof.
  intros Hab Hf.
  destruct (mean_value_on f f' a b Hab) as (c & Hc & ->); [apply Hf |].
  rewrite Rabs_mult, (Rabs_right (b - a)) by lra.
  apply Rmult_le_compat_r; [lra | now apply Hf].
Qed.

(* Compare f with the two parabolas that have its value and its slope at t. *)
Lemma taylor_step f f' f'' t K :
  (forall s, t <= s <= t + 1 ->
     derivable_pt_lim f s (f' s) /\ derivable_pt_lim f' s (f'' s) /\ Rabs (f'' s) <= K) ->
  Rabs (f (t + 1) - f t - f' t) <= K / 2.
Proof.
  intros Hf.
  assert (Hgap : forall k, exists c,
    Rabs (f' c - f' t) <= K * (c - t) /\
    f (t + 1) - f t - f' t - k / 2 = f' c - f' t - k * (c - t)).
  { intros k.
    destruct (mean_value_on (fun s => f s - k / 2 * (s - t) * (s - t))
                (fun s => f' s - k * (s - t)) t (t + 1)) as (c & Hc & Heq); [lra | |].
    - intros s Hs. destruct (Hf s Hs) as [Hslope _]. differentiate. lra.
    - exists c. split; [| lra].
      apply (change_bound f' f''); [lra |]. intros s Hs. apply Hf. lra. }
  destruct (Hgap K) as (c1 & Hc1 & Hupper), (Hgap (- K)) as (c2 & Hc2 & Hlower).
  rewrite abs_iff in *. lra.
Qed.

(** * The exponential *)

(* (1 + y + y^2) exp(-y) has slope y (1 - y) exp(-y), so on y <= 1 it is least at 0. *)
Lemma exp_quadratic y : y <= 1 -> exp y <= 1 + y + y * y.
Proof.
  intros Hy.
  set (f s := (1 + s + s * s) * exp (- s)). set (f' s := s * ((1 - s) * exp (- s))).
  assert (Hf : forall s, derivable_pt_lim f s (f' s)).
  { intros s. unfold f, f'. differentiate. ring. }
  assert (Hsign : forall c, c <= 1 -> 0 <= (1 - c) * exp (- c)).
  { intros c Hc. apply Rmult_le_pos; [lra | left; apply exp_pos]. }
  assert (Hleast : f 0 <= f y).
  { destruct (Rle_dec 0 y) as [Hpos | Hneg].
    - destruct (mean_value_on f f' 0 y) as (c & Hc & Heq); auto.
      assert (0 <= f' c) by (apply Rmult_le_pos, Hsign; lra). nra.
    - destruct (mean_value_on f f' y 0) as (c & Hc & Heq); auto; [lra |].
      assert (f' c <= 0) by (specialize (Hsign c ltac:(lra)); unfold f'; nra). nra. }
  unfold f in Hleast. rewrite Ropp_0, exp_0 in Hleast.
  apply (Rmult_le_reg_r (exp (- y))); [apply exp_pos |]. rewrite exp_opp. lra.
Qed.

Lemma exp_below_chord y : 0 <= y <= 1 -> exp (- y) <= 1 - y / 2.
Proof.
  intros Hy. apply (Rmult_le_reg_l (exp y)); [apply exp_pos |].
  rewrite exp_opp. pose proof (exp_tangent y). nra.
Qed.

(** * The restoring term *)

Lemma restoring_at_most_abs G z : 0 <= G <= 2 -> (G * exp (- z) - 1) * z <= Rabs z.
Proof.
  intros HG. pose proof (exp_pos (- z)) as Hpos. destruct (Rle_dec 0 z) as [Hz | Hz].
  - assert (Hone : exp (- z) <= 1) by (rewrite <- exp_0; apply exp_le; lra).
    assert (G * exp (- z) <= 2) by nra. rewrite Rabs_right by lra. nra.
  - assert (0 <= G * exp (- z)) by nra. rewrite Rabs_left by lra. nra.
Qed.

Lemma restoring_ahead G z : 0 <= z -> G <= exp z -> (G * exp (- z) - 1) * z <= 0.
Proof.
  intros Hz HG. pose proof (exp_opp z). pose proof (exp_pos (- z)).
  assert (G * exp (- z) <= 1) by nra. nra.
Qed.

Lemma restoring_behind G z : z <= 0 -> exp z <= G -> (G * exp (- z) - 1) * z <= 0.
Proof.
  intros Hz HG. pose proof (exp_opp z). pose proof (exp_pos (- z)).
  assert (1 <= G * exp (- z)) by nra. nra.
Qed.

(* The term is positive only between 0 and log G. *)
Lemma restoring_quadratic G z e :
  1 / 2 <= G -> 0 <= e <= 1 / 2 -> (-1 <= z -> 1 - e <= G <= 1 + e) ->
  (G * exp (- z) - 1) * z <= e * e.
Proof.
  intros Hhalf He Hnear. pose proof (exp_tangent z) as Habove.
  pose proof (exp_tangent (- z)) as Hbelow. pose proof (Rle_0_sqr e) as Hsq. unfold Rsqr in Hsq.
  destruct (Rle_dec (-1) z) as [Hz | Hz]; [specialize (Hnear Hz) | clear Hnear].
  - destruct (Rle_dec e z) as [Hfar | Hclose].
    { pose proof (restoring_ahead G z). lra. }
    destruct (Rle_dec 0 z) as [Hpos | Hneg].
    + assert (Hone : exp (- z) <= 1) by (rewrite <- exp_0; apply exp_le; lra).
      assert (Hforce : G * exp (- z) - 1 <= e) by (clear - Hone Hnear Hhalf; nra).
      clear - Hforce Hpos Hclose. nra.
    + assert (Hforce : - e - z / 2 <= G * exp (- z) - 1) by (clear - Hbelow Hnear Hhalf Hneg; nra).
      pose proof (pow2_ge_0 (e + z)) as Hsquare. clear - Hforce Hneg Hsquare Hsq. nra.
  - assert (Hforce : 1 <= G * exp (- z)) by (clear - Hbelow Hhalf Hz; nra).
    clear - Hforce Hz Hsq. nra.
Qed.
