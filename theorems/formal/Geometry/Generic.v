(* Almost every dataset has at most d support vectors, independent and with positive duals. This
   is the argument of Appendix B. Each step is a linear system whose coefficients are polynomials
   in a few rows, and which is the identity when those rows are the axes. *)
From ImplicitBias Require Export Geometry.Polynomials Geometry.Margin.

Lemma delta_sym i j : delta i j = delta j i.
Proof. unfold delta. repeat destruct Nat.eq_dec; congruence. Qed.

Lemma axes_orthonormal d i j : (i < d)%nat -> dot d (delta i) (delta j) = delta i j.
Proof. intros Hi. now rewrite dot_delta, delta_sym. Qed.

(** * General position *)

Lemma generic_independent d k : (k <= d)%nat -> generic d k (independent d k).
Proof.
  intros Hk. eapply filter_mp.
  - apply (generic_regular d k k (fun i j y => dot d (y i) (y j)) delta). intros i j Hi Hj.
    split; [now apply polynomial_dot | apply axes_orthonormal; lia].
  - now_at y. intros Hregular c Hc. apply Hregular. intros i _.
    rewrite <- (dot_zero_r d (y i)), <- (veq_dot_r Hc), dot_comb_r. apply sum_ext. intros. ring.
Qed.

Lemma generic_off_hyperplane d : generic d (S d) (fun y =>
  forall u b, (forall j, (j <= d)%nat -> dot d (y j) u = b) -> veq d u (fun _ => 0)).
Proof.
  eapply filter_mp.
  - apply (generic_regular d (S d) d (fun i j y => y i j + -1 * y d j) delta). intros i j Hi Hj.
    split; [auto 6 using polynomial |]. unfold delta at 2. destruct Nat.eq_dec; [lia | ring].
  - now_at y. intros Hregular u b Hu. refine (Hregular u _). intros i Hi.
    change (dot d (axpy (y i) (-1) (y d)) u = 0). dots. rewrite !Hu by lia. ring.
Qed.

Theorem generic_position d N : generic d N (fun x => forall k s, selection N k s ->
  ((k <= d)%nat -> independent d k (fun j => x (s j))) /\
  ((d < k)%nat -> forall u b, (forall j, (j < k)%nat -> dot d (x (s j)) u = b) ->
                              veq d u (fun _ => 0))).
Proof.
  use (generic_selections d N _ _ (generic_off_hyperplane d)).
  use (filter_finite (generic d N) (S d) _
         (fun k Hk => generic_selections d N k _ (generic_independent d k (le_S_n _ _ Hk)))).
  now_at x. intros Hindependent Hoff k s Hs. split; intros Hk.
  - apply Hindependent; auto with arith.
  - intros u b Hu. apply (Hoff s) with (b := b); intros j Hj; [apply Hs | apply Hu]; lia.
Qed.

(** * The formula for the dual solution *)

Definition solves_gram d k (y : nat -> vec) (a : nat -> R) : Prop :=
  forall i, (i < k)%nat -> sum k (fun j => dot d (y i) (y j) * a j) = 1.

Theorem dual_formula d k : (k <= d)%nat -> exists q p, polynomial d k q /\
  forall j, (j < k)%nat -> polynomial d k (p j) /\
    (forall y a, solves_gram d k y a -> q y * a j = p j y) /\
    (forall y, (forall m n, (m < k)%nat -> (n < k)%nat -> dot d (y m) (y n) = indicator (m = n)) ->
               q y = 1 /\ p j y = 1) /\
    generic d k (fun y => q y <> 0 /\ p j y <> 0).
Proof.
  intros Hk. destruct (cramer d k k (fun i j y => dot d (y i) (y j)) (fun _ _ => 1))
    as (q & p & Hq & Hp & Hidentity & Hsolution); [apply polynomial_dot | constructor |].
  exists q, p. split; auto. intros j Hj.
  assert (Horthonormal : forall y,
    (forall m n, (m < k)%nat -> (n < k)%nat -> dot d (y m) (y n) = delta m n) ->
    q y = 1 /\ p j y = 1).
  { intros y Hy. rewrite <- (Hsolution y (fun _ => 1)), Hidentity; auto; [lra |].
    intros i Hi. rewrite <- (sum_delta k i (fun _ => 1)) at 1 by auto.
    apply sum_ext. intros n Hn. now rewrite Hy. }
  split; [auto | split; [auto | split]].
  - intros y Hy. apply Horthonormal. intros m n Hm Hn. rewrite Hy by auto. unfold delta.
    destruct Nat.eq_dec; [apply indicator_true | apply indicator_false]; auto.
  - destruct (Horthonormal delta) as [Hq1 Hp1]; [intros; apply axes_orthonormal; lia |].
    use (generic_nonzero d k _ _ Hq Hq1). use (generic_nonzero d k _ _ (Hp j Hj) Hp1).
    now_at y. auto.
Qed.

Lemma generic_gram_nonzero d k : (k <= d)%nat ->
  generic d k (fun y => forall j, (j < k)%nat -> forall a, solves_gram d k y a -> a j <> 0).
Proof.
  intros Hk. destruct (dual_formula d k Hk) as (q & p & _ & Hp).
  apply (filter_finite (generic d k)). intros j Hj.
  destruct (Hp j Hj) as (_ & Hformula & _ & Hnonzero). use Hnonzero. now_at y.
  intros [_ Hpy] a Ha Hzero. apply Hpy. rewrite <- (Hformula y a Ha), Hzero. ring.
Qed.

(** * The support vectors *)

Lemma list_support_vectors d N x v : exists k s, selection N k s /\
  (forall n, (n < N)%nat /\ dot d (x n) v = 1 <-> exists j, (j < k)%nat /\ s j = n) /\
  forall alpha, dual d N x v alpha -> rep d k (fun j => x (s j)) (fun j => alpha (s j)) v.
Proof.
  destruct (enumerate N (fun n => dot d (x n) v = 1)) as (k & s & Hs & Hrange & Hsum).
  exists k, s. split; [auto | split; [auto |]]. intros alpha Hdual z.
  apply dual_iff in Hdual as [Hrep Hsigns].
  rewrite <- (Hsum (fun n => alpha n * dot d (x n) z)), sum_on_all; auto.
  intros n Hn Hslack. destruct (Rmult_integral _ _ (proj2 (Hsigns n Hn))) as [-> | ?]; lra.
Qed.

Theorem kkt_genericity d N : generic d N (fun x => forall v, max_margin d N x v ->
  exists k s alpha, (k <= d)%nat /\ selection N k s /\
    (forall n, (n < N)%nat /\ dot d (x n) v = 1 <-> exists j, (j < k)%nat /\ s j = n) /\
    independent d k (fun j => x (s j)) /\ positive_dual d N x v alpha /\
    (forall beta, dual d N x v beta -> forall n, (n < N)%nat -> beta n = alpha n) /\
    solves_gram d k (fun j => x (s j)) (fun j => alpha (s j))).
Proof.
  use (generic_position d N).
  use (filter_finite (generic d N) (S d) _
         (fun k Hk => generic_selections d N k _ (generic_gram_nonzero d k (le_S_n _ _ Hk)))).
  now_at x. intros Hnonzero Hposition v Hv.
  destruct (list_support_vectors d N x v) as (k & s & Hs & Hrange & Hrep).
  destruct (max_margin_dual d N x v Hv) as [alpha Hdual].
  destruct (Hposition k s Hs) as [Hindependent Hoff].
  assert (Htied : forall j, (j < k)%nat -> dot d (x (s j)) v = 1).
  { intros j Hj. apply Hrange. eauto. }
  assert (Hk : (k <= d)%nat).
  { apply Nat.nlt_ge. intros Hk. generalize (Htied O ltac:(lia)).
    rewrite (veq_dot_r (Hoff Hk v 1 Htied)), (dot_zero_r d). lra. }
  assert (Hgram : solves_gram d k (fun j => x (s j)) (fun j => alpha (s j))).
  { intros i Hi. rewrite <- (Htied i Hi), (dot_sym d _ v), (Hrep alpha Hdual).
    apply sum_ext. intros j _. rewrite dot_sym. ring. }
  exists k, s, alpha. do 4 (split; auto). split; [split | split]; auto.
  - intros n Hn Hmargin. destruct (proj1 (Hrange n)) as (j & Hj & <-); auto.
    generalize (Hnonzero k (le_n_S _ _ Hk) s Hs j Hj _ Hgram) (proj1 (proj2 Hdual _ Hn)). lra.
  - intros beta Hbeta n Hn. destruct (Req_dec (dot d (x n) v) 1) as [Hmargin | Hslack].
    + destruct (proj1 (Hrange n)) as (j & Hj & <-); auto. apply Rminus_diag_uniq.
      apply (Hindependent Hk (fun j => beta (s j) - alpha (s j))); auto.
      apply veq_by_dot. intros z. rewrite dot_comb_l, (dot_zero_l d).
      rewrite (sum_lin k (-1) (fun j => beta (s j) * dot d (x (s j)) z)
                              (fun j => alpha (s j) * dot d (x (s j)) z)) by (intros; ring).
      rewrite <- (Hrep beta Hbeta z), <- (Hrep alpha Hdual z). ring.
    + destruct (Rmult_integral _ _ (proj2 (proj2 Hdual n Hn))); [| lra].
      destruct (Rmult_integral _ _ (proj2 (proj2 Hbeta n Hn))); lra.
Qed.

Corollary generic_positive_dual d N :
  generic d N (fun x => forall v, max_margin d N x v -> exists alpha, positive_dual d N x v alpha).
Proof.
  use (kkt_genericity d N). now_at x. intros H v Hv.
  destruct (H v Hv) as (k & s & alpha & _ & _ & _ & _ & Halpha & _). eauto.
Qed.
