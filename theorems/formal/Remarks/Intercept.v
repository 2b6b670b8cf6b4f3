(* Inputs that end in a 1 form a null set, so their genericity needs an argument of its own.

   Suppose that w-hat lies in the span of independent support vectors B, and that another row n has
   margin 1. Then w-hat is a rational function of the inputs, by Cramer's rule on B, and the margin
   of row n is a polynomial equation. That equation is no identity: if both labels occur, w-hat has
   a non-zero weight, and moving input n along it changes the margin but not B. So generically
   every basis of the support is the whole support, and no dual can vanish on it. *)
From ImplicitBias Require Export Geometry.Polynomials Geometry.Margin Remarks.Definitions.
From ImplicitBias Require Proofs.AnyTail.

(** * Linear algebra *)

Lemma basis_exists d x (A : nat -> Prop) N : exists B : nat -> Prop,
  (forall n, B n -> (n < N)%nat /\ A n) /\ independent_on d N x B /\
  forall z, orthogonal d N x B z -> orthogonal d N x A z.
Proof.
  induction N as [| N (B & Hsubset & Hindependent & Hspans)].
  { exists (fun _ => False). split; [tauto |]. split; [intros c _ | intros z _]; intros n; lia. }
  set (fresh := A N /\ ~ in_span d N x B (x N)). exists (fun n => B n \/ n = N /\ fresh).
  assert (HBN : ~ B N) by (intros H; apply Hsubset in H; lia). split; [| split].
  - intros n [Bn | [-> [AN _]]]; auto. destruct (Hsubset n Bn). auto.
  - intros c Hc. set (last := indicator (B N \/ N = N /\ fresh) * c N).
    assert (Hrelation : forall z, dot d (comb_on N B c x) z + last * dot d (x N) z = 0).
    { intros z. rewrite <- (dot_zero_l d z), <- (veq_dot_l Hc), !dot_comb_on. unfold sum_on, last.
      cbn [sum]. f_equal; [| ring]. apply sum_ext. intros n Hn. f_equal.
      destruct (indicator_cases (B n)) as [[Bn ->] | [Bn ->]];
        [rewrite indicator_true | rewrite indicator_false]; auto. intros [| [-> _]]; auto. lia. }
    assert (Hlast : fresh -> last = 0).
    { intros [_ Hout]. apply NNPP. intros Hne. apply Hout, in_span_iff. intros z Hz.
      specialize (Hrelation z). rewrite (span_orthogonal d N x B _ z) in Hrelation; auto; [nra |].
      now exists c. }
    assert (Hzero : last = 0).
    { destruct (classic fresh); auto. unfold last. rewrite indicator_false by tauto. ring. }
    intros n _ [Bn | [-> Hfresh]].
    + apply (Hindependent c); auto; [| now apply Hsubset]. apply veq_by_dot. intros z.
      specialize (Hrelation z). rewrite Hzero in Hrelation. rewrite (dot_zero_l d). lra.
    + unfold last in Hzero. rewrite indicator_true in Hzero by auto. lra.
  - intros z Hz. assert (HB : orthogonal d N x B z) by (intros n Hn Bn; apply Hz; auto).
    intros n Hn An. destruct (Nat.eq_dec n N) as [-> | Hne]; [| apply (Hspans z HB); auto; lia].
    destruct (classic (in_span d N x B (x N))) as [Hin | Hout].
    + now apply (span_orthogonal d N x B).
    + apply Hz; auto. right. repeat split; auto.
Qed.

(* Cramer's rule for a system that is regular at one point: multiply it by its inverse there. *)
Lemma cramer_near d N k (A : nat -> nat -> (nat -> vec) -> R) (b : nat -> R) u0 :
  (forall i j, (i < k)%nat -> (j < k)%nat -> polynomial d N (A i j)) ->
  (forall a, (forall i, (i < k)%nat -> sum k (fun j => A i j u0 * a j) = 0) ->
             forall j, (j < k)%nat -> a j = 0) ->
  exists q p, polynomial d N q /\ (forall j, (j < k)%nat -> polynomial d N (p j)) /\ q u0 = 1 /\
    forall u a, (forall i, (i < k)%nat -> sum k (fun j => A i j u * a j) = b i) ->
      forall j, (j < k)%nat -> q u * a j = p j u.
Proof.
  intros HA Hregular.
  assert (Hswap : forall u v a, sum k (fun j => dot k (fun i => A i j u) v * a j)
                                = dot k (fun i => sum k (fun j => A i j u * a j)) v).
  { intros u v a. transitivity (dot k (comb k a (fun j i => A i j u)) v).
    - rewrite dot_comb_l. apply sum_ext. intros. ring.
    - apply sum_ext. intros i _. f_equal. apply sum_ext. intros. ring. }
  destruct (finite_choice vzero k (fun l v =>
    forall j, (j < k)%nat -> dot k (fun i => A i j u0) v = delta l j)) as [inverse Hinverse].
  { intros l Hl. apply (system_solvable k k (fun j i => A i j u0)). intros a Ha.
    rewrite dot_sym, dot_delta by auto. apply Hregular; auto. intros i Hi.
    specialize (Ha (delta i)). rewrite dot_sym in Ha. unfold dot at 1 in Ha.
    now rewrite Hswap, dot_sym, dot_delta in Ha. }
  destruct (cramer d N k (fun l j u => dot k (fun i => A i j u) (inverse l))
                         (fun l _ => dot k b (inverse l)))
    as (q & p & Hq & Hp & Hidentity & Hsolution); [| constructor |].
  { intros l j _ Hj. apply (polynomial_sum d N k (fun i u => A i j u * inverse l i)).
    auto using polynomial. }
  exists q, p. repeat split; auto. intros u a Ha. apply Hsolution. intros l _.
  rewrite Hswap. now apply veq_dot_l.
Qed.

Lemma filter_subsets {T} (F : (T -> Prop) -> Prop) {HF : proper_filter F} N :
  forall Q : (nat -> Prop) -> T -> Prop, (forall A, F (Q A)) ->
  F (fun t => forall A : nat -> Prop, exists B, (forall n, (n < N)%nat -> B n <-> A n) /\ Q B t).
Proof.
  induction N as [| N IH]; intros Q HQ.
  { use (HQ (fun _ => True)). now_at t. intros H A. exists (fun _ => True). split; [lia | auto]. }
  use (IH _ (fun A => HQ (fun n => A n \/ n = N))).
  use (IH _ (fun A => HQ (fun n => A n /\ n <> N))).
  now_at t. intros Hout Hin A.
  destruct (classic (A N)) as [AN | AN].
  - destruct (Hin A) as (B & Hsame & HB). exists (fun n => B n \/ n = N). split; auto.
    intros n Hn. destruct (Nat.eq_dec n N) as [-> | Hne]; [| rewrite Hsame by lia]; tauto.
  - destruct (Hout A) as (B & Hsame & HB). exists (fun n => B n /\ n <> N). split; auto.
    intros n Hn. destruct (Nat.eq_dec n N) as [-> | Hne]; [| rewrite Hsame by lia]; tauto.
Qed.

(** * Rows with an intercept *)

Section Intercept.
Variables (d N : nat) (y : nat -> R).
Local Notation rows := (with_intercept d y).

Lemma intercept_margin u n v : dot (S d) (rows u n) v = y n * (dot d (u n) v + v d).
Proof.
  unfold dot, with_intercept. cbn [sum]. rewrite Nat.ltb_irrefl, Rmult_plus_distr_l, <- sum_scal.
  f_equal; [| ring]. apply sum_ext. intros i Hi. destruct (Nat.ltb_spec i d); [ring | lia].
Qed.

Theorem intercept_svm_iff u v : intercept_svm 1 d N y u v <-> max_margin (S d) N (rows u) v.
Proof.
  assert (Hcost : forall p, norm d p ^ 2 + 1 * p d ^ 2 = dot (S d) p p).
  { intros p. change (dot (S d) p p) with (dot d p p + p d * p d). rewrite <- norm_sq. ring. }
  split; intros [Hfeasible Hleast]; split.
  - intros n Hn. rewrite intercept_margin. auto.
  - intros p Hp. rewrite norm_le_iff, <- !Hcost. apply Hleast. intros n Hn.
    rewrite <- intercept_margin. auto.
  - intros n Hn. rewrite <- intercept_margin. auto.
  - intros p Hp. rewrite !Hcost. apply norm_le_iff, Hleast. intros n Hn.
    rewrite intercept_margin. auto.
Qed.

Theorem intercept_direction u l dl a c eta eta_max w :
  descent_run l dl (S d) N (rows u) eta eta_max w -> tight_tail dl a c ->
  (exists v, intercept_svm 1 d N y u v) /\
  forall v, intercept_svm 1 d N y u v -> tends_to (fun t => direction_gap (S d) (w t) v) 0.
Proof.
  intros Hrun Htail. split.
  - destruct (max_margin_exists (S d) N (rows u)) as [v Hv]; [apply Hrun |].
    exists v. now apply intercept_svm_iff.
  - intros v Hv. apply intercept_svm_iff in Hv.
    apply (AnyTail.tail_normalisation_formulas _ _ _ _ _ _ _ _ _ _ _ Hrun Htail Hv).
Qed.

Lemma gram_polynomial m n : (m < N)%nat -> (n < N)%nat ->
  polynomial d N (fun u => dot (S d) (rows u m) (rows u n)).
Proof.
  intros Hm Hn. apply (polynomial_sum d N (S d) (fun i u => rows u m i * rows u n i)). intros i _.
  unfold with_intercept. destruct (Nat.ltb_spec i d); auto using polynomial.
Qed.

(* The coefficients of a vector that lies in the span of B and has margin 1 there. *)
Definition solves_on (B : nat -> Prop) (u : nat -> vec) (a : nat -> R) : Prop :=
  forall m, (m < N)%nat ->
    (B m -> dot (S d) (rows u m) (comb N a (rows u)) = 1) /\ (~ B m -> a m = 0).

Lemma cramer_on B u0 : independent_on (S d) N (rows u0) B ->
  exists q p, polynomial d N q /\ (forall j, (j < N)%nat -> polynomial d N (p j)) /\ q u0 = 1 /\
    forall u a, solves_on B u a -> forall j, (j < N)%nat -> q u * a j = p j u.
Proof.
  intros Hindependent.
  set (A i j u := indicator (B i) * dot (S d) (rows u i) (rows u j)
                  + (1 - indicator (B i)) * delta i j).
  assert (Hrow : forall u a i, (i < N)%nat -> sum N (fun j => A i j u * a j) =
    indicator (B i) * dot (S d) (rows u i) (comb N a (rows u)) + (1 - indicator (B i)) * a i).
  { intros u a i Hi. rewrite dot_comb_r, <- (sum_delta N i a), <- !sum_scal, <- sum_plus by auto.
    apply sum_ext. intros. unfold A. ring. }
  destruct (cramer_near d N N A (fun i => indicator (B i)) u0)
    as (q & p & Hq & Hp & Hone & Hsolution).
  - intros i j Hi Hj. unfold A. auto using polynomial, gram_polynomial.
  - intros a Ha. set (v := comb N a (rows u0)).
    assert (Hcases : forall i, (i < N)%nat ->
      B i /\ dot (S d) (rows u0 i) v = 0 \/ ~ B i /\ a i = 0).
    { intros i Hi. specialize (Ha i Hi). rewrite Hrow in Ha by auto. fold v in Ha.
      destruct (indicator_cases (B i)) as [[Bi E] | [Bi E]]; rewrite E in Ha; [left | right];
        split; auto; lra. }
    assert (Hnull : dot (S d) v v <= 0).
    { right. unfold v at 1. rewrite dot_comb_l. apply sum_0. intros i Hi.
      destruct (Hcases i Hi) as [[_ ->] | [_ ->]]; ring. }
    intros j Hj. destruct (Hcases j Hj) as [[Bj _] | [_ E]]; auto.
    apply (Hindependent a); auto. apply veq_by_dot. intros z.
    rewrite (dot_zero_l (S d)), dot_comb_on, sum_on_all, <- dot_comb_l; [now apply dot_null |].
    intros i Hi Bi. destruct (Hcases i Hi) as [[? _] | [_ ->]]; [tauto | ring].
  - exists q, p. repeat split; auto. intros u a Ha. apply Hsolution. intros i Hi.
    rewrite Hrow by auto. destruct (Ha i Hi) as [Hon Hoff].
    destruct (indicator_cases (B i)) as [[Bi ->] | [Bi ->]]; [rewrite Hon | rewrite Hoff];
      auto; ring.
Qed.

Lemma generic_no_extra_tie (B : nat -> Prop) n : (n < N)%nat -> generic d N (fun u =>
  ~ B n -> independent_on (S d) N (rows u) B -> forall a, solves_on B u a ->
  let v := comb N a (rows u) in
  forall i, (i < d)%nat -> y n * v i <> 0 -> dot (S d) (rows u n) v <> 1).
Proof.
  intros Hn. destruct (classic (exists u0, independent_on (S d) N (rows u0) B))
    as [[u0 Hu0] | Hnever].
  2:{ now_at u. intros _ Hu. destruct Hnever. eauto. }
  destruct (cramer_on B u0 Hu0) as (q & p & Hq & Hp & Hone & Hsolution).
  set (F u := sum N (fun j => p j u * dot (S d) (rows u n) (rows u j)) + -1 * q u).
  assert (HF : forall u a, solves_on B u a ->
    F u = q u * (dot (S d) (rows u n) (comb N a (rows u)) - 1)).
  { intros u a Ha. rewrite dot_comb_r, Rmult_minus_distr_l, <- sum_scal. unfold F, Rminus.
    f_equal; [| ring]. apply sum_ext. intros j Hj. rewrite <- (Hsolution u a Ha j Hj). ring. }
  destruct (classic (exists u, F u <> 0)) as [Hsomewhere | Hidentity].
  { exists F. split; [| split; auto].
    - constructor; [| auto using polynomial].
      apply (polynomial_sum d N N (fun j u => p j u * dot (S d) (rows u n) (rows u j))).
      auto using polynomial, gram_polynomial.
    - intros u Hu _ _ a Ha v i _ _ Htie. apply Hu. rewrite (HF u a Ha). fold v. rewrite Htie.
      ring. }
  use (generic_nonzero d N q u0 Hq Hone). now_at u. intros Hqu Bn _ a Ha v i Hi Hweight Htie.
  set (target m := axpy (u m) (delta n m) (delta i)).
  destruct (polynomial_far_out d N q u target 0 Hq) as [H Hfar].
  { rewrite (polynomial_local d N q _ u); auto. intros m _ j _. unfold axpy. ring. }
  specialize (Hfar _ (Rmax_l H 1)). pose proof (Rmax_r H 1) as Hh. set (h := Rmax H 1) in *.
  set (moved m := axpy (u m) h _) in Hfar.
  assert (Hmargins : forall m z, dot (S d) (rows moved m) z
                                 = dot (S d) (rows u m) z + delta n m * (h * (y m * z i))).
  { intros m z. rewrite !intercept_margin. unfold moved, target. dots. rewrite dot_delta by auto.
    ring. }
  assert (Hsame : forall z, dot (S d) z (comb N a (rows moved)) = dot (S d) z v).
  { intros z. unfold v. rewrite !(dot_sym _ z), !dot_comb_l. apply sum_ext. intros m Hm.
    rewrite Hmargins. unfold delta. destruct Nat.eq_dec as [-> |]; [| ring].
    rewrite (proj2 (Ha n Hn) Bn). ring. }
  apply Hidentity. exists moved. rewrite (HF moved a).
  - rewrite Hsame, Hmargins, Htie. apply Rmult_integral_contrapositive_currified; auto.
    unfold delta. destruct Nat.eq_dec; [| tauto]. clear - Hweight Hh. nra.
  - intros m Hm. destruct (Ha m Hm) as [Hon Hoff]. split; auto. intros Bm.
    rewrite Hsame, Hmargins. unfold v. rewrite Hon by auto. unfold delta.
    destruct Nat.eq_dec as [-> |]; [tauto | ring].
Qed.

Hypothesis Hlabels : forall n, (n < N)%nat -> y n = 1 \/ y n = -1.
Hypothesis Hboth : exists m n, (m < N)%nat /\ (n < N)%nat /\ y m = 1 /\ y n = -1.

Lemma some_weight u v : max_margin (S d) N (rows u) v -> exists i, (i < d)%nat /\ v i <> 0.
Proof.
  intros [Hv _]. destruct Hboth as (m & n & Hm & Hn & Hym & Hyn). apply NNPP. intros Hnone.
  assert (Hzero : veq d v vzero) by (intros i Hi; apply NNPP; eauto).
  generalize (Hv m Hm) (Hv n Hn).
  rewrite !intercept_margin, !(veq_dot_r Hzero), !dot_zero_r, Hym, Hyn. lra.
Qed.

(* Any set of support vectors whose span holds w-hat is the whole support, and is independent. *)
Lemma generic_support_is_minimal : generic d N (fun u => forall v (A : nat -> Prop),
  max_margin (S d) N (rows u) v -> in_span (S d) N (rows u) A v ->
  (forall n, (n < N)%nat -> A n -> dot (S d) (rows u n) v = 1) ->
  independent_on (S d) N (rows u) A /\ forall n, (n < N)%nat -> dot (S d) (rows u n) v = 1 -> A n).
Proof.
  use (filter_subsets (generic d N) N _
         (fun B => filter_finite (generic d N) N _ (generic_no_extra_tie B))).
  now_at u. intros Hgeneric v A Hv Hspan Htied.
  destruct (basis_exists (S d) (rows u) A N) as (B & Hsubset & Hindependent & Hspans).
  assert (Hagree : forall C : nat -> Prop, (forall n, (n < N)%nat -> C n <-> B n) ->
    independent_on (S d) N (rows u) C).
  { intros C HC c Hc n Hn Cn. apply (Hindependent c); auto; [| now apply HC].
    intros i Hi. rewrite <- (Hc i Hi). apply sum_ext. intros m Hm. do 2 f_equal.
    destruct (indicator_cases (C m)) as [[Cm ->] | [Cm ->]]; rewrite (HC m Hm) in Cm;
      auto using indicator_true, indicator_false. }
  assert (Hwhole : forall n, (n < N)%nat -> dot (S d) (rows u n) v = 1 -> B n).
  { assert (in_span (S d) N (rows u) B v) as [c Hc].
    { apply in_span_iff. intros z Hz. apply (span_orthogonal (S d) N (rows u) A); auto. }
    intros n Hn Htie. apply NNPP. intros Bn. destruct (Hgeneric B) as (C & HC & Hno_tie).
    destruct (some_weight u v Hv) as (i & Hi & Hweight). unfold comb_on in Hc.
    apply (Hno_tie n Hn) with (a := fun m => indicator (B m) * c m) (i := i); auto.
    - now rewrite HC.
    - intros m Hm. rewrite <- (veq_dot_r Hc), HC by auto. split; intros Bm.
      + now apply Htied, Hsubset.
      + rewrite indicator_false by auto. ring.
    - rewrite <- Hc by auto. destruct (Hlabels n Hn) as [-> | ->]; lra.
    - now rewrite <- (veq_dot_r Hc). }
  split; [| intros n Hn Htie; now apply Hsubset, Hwhole].
  apply Hagree. intros n Hn. split; [auto | apply Hsubset].
Qed.

Theorem intercept_genericity : generic d N (fun u => forall v, max_margin (S d) N (rows u) v ->
  independent_on (S d) N (rows u) (fun n => dot (S d) (rows u n) v = 1) /\
  exists alpha, positive_dual (S d) N (rows u) v alpha).
Proof.
  use generic_support_is_minimal. now_at u. intros Hminimal v Hv.
  destruct (max_margin_dual _ _ _ v Hv) as [alpha Hdual].
  destruct (proj1 (dual_iff _ _ _ _ _) Hdual) as [Hrep Hsigns].
  assert (Hon : forall n, (n < N)%nat -> 0 < alpha n -> dot (S d) (rows u n) v = 1).
  { intros n Hn Hpos. destruct (Rmult_integral _ _ (proj2 (Hsigns n Hn))); lra. }
  assert (Hspan : forall A : nat -> Prop, (forall n, (n < N)%nat -> 0 < alpha n -> A n) ->
    in_span (S d) N (rows u) A v).
  { intros A HA. exists alpha. apply comb_on_iff. intros z. rewrite sum_on_all; auto.
    intros n Hn An. destruct (proj1 (Hsigns n Hn)) as [Hpos | <-]; [destruct An; auto | ring]. }
  split; [apply (Hminimal v); auto |]. exists alpha. split; auto.
  apply (Hminimal v (fun n => 0 < alpha n)); auto.
Qed.
End Intercept.

(* The input 4 has the label 1, and the input -1 has the label -1. *)
Theorem intercept_svms_differ :
  let pair (a b : R) (i : nat) := match i with O => a | _ => b end in
  let y := pair 1 (-1) in
  let u n (_ : nat) := pair 4 (-1) n in
  intercept_svm 1 1 2 y u (pair (1 / 2) (- 1 / 2)) /\
  intercept_svm 0 1 2 y u (pair (2 / 5) (- 3 / 5)).
Proof.
  assert (Hsquare : forall p, norm 1 p ^ 2 = p O * p O).
  { intros p. simpl. rewrite Rmult_1_r, norm_sq. unfold dot. simpl. ring. }
  split; split; [| intros p Hp | | intros p Hp]; try (intros [| n] _; unfold dot; simpl; lra);
    rewrite !Hsquare; generalize (Hp O ltac:(lia)) (Hp 1%nat ltac:(lia)); unfold dot; simpl.
  - pose proof (pow2_ge_0 (p O - 1 / 2)). pose proof (pow2_ge_0 (p 1%nat + 1 / 2)). lra.
  - pose proof (pow2_ge_0 (p O - 2 / 5)). lra.
Qed.
