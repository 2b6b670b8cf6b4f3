(* Big-O, limits of vectors, and the limits of quotients of iterated logarithms. *)
From ImplicitBias Require Export Library.Clock.

(* Finds the limit of a sum, product or quotient from those of its parts, which it looks up among
   the hypotheses. It leaves the goals that the denominators' limits are not 0. *)
Ltac limit_rules :=
  first [ eassumption |
  lazymatch goal with
  | |- lim _ (fun _ => ?c) _ => apply (lim_const eventually c)
  | |- lim _ (fun t => @?f t + @?g t) _ => apply (lim_plus eventually f g); limit_rules
  | |- lim _ (fun t => @?f t - @?g t) _ => apply (lim_minus eventually f g); limit_rules
  | |- lim _ (fun t => @?f t * @?g t) _ => apply (lim_mult eventually f g); limit_rules
  | |- lim _ (fun t => - @?f t) _ => apply (lim_opp eventually f); limit_rules
  | |- lim _ (fun t => / @?f t) _ => apply (lim_inv eventually f); [limit_rules |]
  | |- lim _ (fun t => @?f t / @?g t) _ =>
      apply (lim_div eventually f g); [limit_rules | limit_rules |]
  end ].
(* Proves [tends_to g b] from the limit of the expression f. After the denominators, two goals are
   left: that f is eventually g, and that its limit is b. *)
Ltac by_limits f :=
  let H := fresh in
  eassert (H : lim eventually f _); [limit_rules | apply (lim_near eventually _ _ _ _ H); clear H].

(* A quotient with a limit gives an order. *)
Lemma bigO_of_limit f g h c :
  tends_to g c -> eventually (fun t => 0 <= h t /\ f t = g t * h t) -> bigO f h.
Proof.
  intros Hg Hf. exists (Rabs c + 1). split; [rabs |].
  use (Hg 1 ltac:(lra)). use Hf. now_at t. intros [Hh ->] Hclose.
  rewrite Rabs_mult, (Rabs_pos_eq (h t)) by auto. apply Rmult_le_compat_r; rabs.
Qed.

Lemma diverges_inv f : diverges f -> tends_to (fun t => / f t) 0.
Proof.
  intros Hf e He. pose proof (Rinv_0_lt_compat e He) as Hinv.
  use (Hf (/ e)). now_at t. intros Hlarge. pose proof (Rinv_0_lt_compat (f t) ltac:(lra)).
  apply Rinv_le_contravar in Hlarge; auto. rewrite Rinv_inv in Hlarge. lra.
Qed.

Lemma diverges_exp f : diverges f -> tends_to (fun t => exp (- f t)) 0.
Proof.
  intros Hf e He. use (Hf (- ln e)). now_at t. intros Hlarge. pose proof (exp_pos (- f t)).
  pose proof (exp_le (- f t) (ln e)) as Hsmall. rewrite exp_ln in Hsmall; lra.
Qed.

Lemma L_ratio k j : (k < j)%nat -> tends_to (fun t => L j t / L k t) 0.
Proof.
  intros Hkj e He. use (L_small k j e Hkj He). use (L_diverges k 1). use (L_diverges j 0).
  now_at t. intros Hj Hk Hsmall. split; [apply le_div | apply div_le]; nra.
Qed.

(* The square of a logarithm is still negligible: y^3 / 27 <= exp y. *)
Lemma L_square_ratio k : tends_to (fun t => L (S k) t * L (S k) t / L k t) 0.
Proof.
  apply (lim_squeeze eventually (fun _ => 0) _ (fun t => 27 * / L (S k) t)).
  - apply (lim_const eventually).
  - rewrite <- (Rmult_0_r 27). apply (lim_scal eventually), diverges_inv, L_diverges.
  - use (L_diverges k 1). use (L_diverges (S k) 1). now_at t. intros Hy Hk.
    assert (E : L k t = exp (L (S k) t)) by (simpl; rewrite exp_ln; lra).
    set (y := L (S k) t) in *. split; [apply le_div; nra |].
    assert (Hcube : y / 3 * (y / 3) * (y / 3) <= exp y).
    { replace (exp y) with (exp (y / 3) * exp (y / 3) * exp (y / 3))
        by (rewrite <- !exp_plus; f_equal; field).
      pose proof (exp_tangent (y / 3)).
      apply Rmult_le_compat; [apply Rle_0_sqr | | apply Rmult_le_compat |]; lra. }
    apply div_le; [lra |]. replace (27 * / y * L k t) with (27 * L k t / y) by (field; lra).
    apply le_div; lra.
Qed.

Section Vectors.
Variable d : nat.
Implicit Types (v : nat -> vec) (p z : vec).

Lemma converges_iff v p :
  converges d v p <-> forall z, tends_to (fun t => dot d z (v t)) (dot d z p).
Proof.
  split.
  - intros Hv z e He. use (lim_scal eventually (norm d z) _ _ Hv e He). now_at t.
    pose proof (dot_le d z (vsub (v t) p)) as H. apply abs_iff in H. rewrite dot_sub_r in H. lra.
  - intros Hv. unfold converges. rewrite <- sqrt_0. apply (lim_sqrt eventually); [| lra].
    rewrite <- (sum_0 d (fun i => (p i - p i) * (p i - p i))) by (intros; ring).
    apply (lim_sum eventually d (fun i t => (v t i - p i) * (v t i - p i))). intros i Hi.
    assert (H : tends_to (fun t => v t i - p i) (p i - p i)).
    { apply (lim_minus eventually); [| apply (lim_const eventually)].
      apply (lim_ext eventually _ _ _ _ (Hv (delta i))); intros; now apply dot_delta. }
    now apply (lim_mult eventually).
Qed.

Lemma converges_dot v p z : converges d v p -> tends_to (fun t => dot d z (v t)) (dot d z p).
Proof. intros H. now apply converges_iff. Qed.

Lemma converges_ext v v' p p' : converges d v p ->
  eventually (fun t => veq d (v t) (v' t)) -> veq d p p' -> converges d v' p'.
Proof.
  intros Hv Ev Ep. apply converges_iff. intros z.
  apply (lim_near eventually _ _ _ _ (converges_dot v p z Hv)); [| now apply veq_iff].
  use Ev. now_at t. intros E. now apply veq_iff.
Qed.

Lemma converges_scale f a v p :
  tends_to f a -> converges d v p -> converges d (fun t => vscale (f t) (v t)) (vscale a p).
Proof.
  intros Hf Hv. apply converges_iff. intros z.
  apply (lim_ext eventually _ _ _ _ (lim_mult eventually _ _ _ _ Hf (converges_dot v p z Hv)));
    intros; now rewrite dot_scale_r.
Qed.

Lemma converges_axpy v p f a z : converges d v p -> tends_to f a ->
  converges d (fun t => axpy (v t) (f t) z) (axpy p a z).
Proof.
  intros Hv Hf. apply converges_iff. intros y.
  apply (lim_ext eventually _ _ _ _ (lim_plus eventually _ _ _ _ (converges_dot v p y Hv)
           (lim_scal eventually (dot d y z) _ _ Hf))); intros; rewrite dot_axpy_r; ring.
Qed.

Lemma converges_square v p : converges d v p -> tends_to (fun t => dot d (v t) (v t)) (dot d p p).
Proof.
  intros Hv. apply (lim_sum eventually d (fun i t => v t i * v t i)). intros i Hi.
  assert (H : tends_to (fun t => v t i) (p i)).
  { apply (lim_ext eventually _ _ _ _ (converges_dot v p (delta i) Hv));
      intros; now apply dot_delta. }
  now apply (lim_mult eventually).
Qed.

Lemma converges_norm v p : converges d v p -> tends_to (fun t => norm d (v t)) (norm d p).
Proof.
  intros H. apply (lim_sqrt eventually); [now apply converges_square | apply dot_nonneg].
Qed.

Lemma bounded_iff v : bounded d v <-> exists B, eventually (fun t => norm d (v t) <= B).
Proof.
  split.
  - intros [B H]. exists B. now_at t. auto.
  - intros (B & T & H). exists (Rmax B (sum T (fun t => norm d (v t)))). intros t.
    destruct (le_lt_dec T t) as [Ht | Ht].
    + eapply Rle_trans; [now apply H | apply Rmax_l].
    + eapply Rle_trans; [| apply Rmax_r].
      apply (term_le_sum T (fun t => norm d (v t))); auto using norm_nonneg.
Qed.

Lemma converges_bounded v p : converges d v p -> bounded d v.
Proof.
  intros Hv. apply bounded_iff. exists (norm d p + 1).
  use (converges_norm v p Hv 1 ltac:(lra)). now_at t. lra.
Qed.
End Vectors.
