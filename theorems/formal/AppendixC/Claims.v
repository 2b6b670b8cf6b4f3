(* Gathers the lemmas of this folder into the statements that the claims print. *)
From ImplicitBias Require Proofs.Descent AppendixC.Examples.
From ImplicitBias Require Import AppendixC.Limit AppendixC.Coefficients.

Lemma recursion_structure : forall d N x (G : geometry d N x), let M := depth G in
  (forall n, (n < N)%nat <-> exists m, (m < M)%nat /\ (support G m n \/ slack G m n)) /\
  (forall k m n, (k < M)%nat -> (m < M)%nat ->
     support G k n \/ slack G k n -> support G m n \/ slack G m n ->
     k = m /\ ~ (support G m n /\ slack G m n)) /\
  forall m, (m < M)%nat ->
    (forall u, veq d (Q_ G m u) (P_ G (S m) (Pbar_ G m u))) /\
    (forall k u, (k < M)%nat -> k <> m -> vanishes d (Q_ G k (Q_ G m u))) /\
    (forall k u, (k <= m)%nat -> vanishes d (Q_ G k (Pbar_ G (S m) u))) /\
    (forall u, veq d (vsum (S m) (fun k => Q_ G k u)) (P_ G (S m) u)) /\
    (forall v, in_level G m v <-> veq d (Q_ G m v) v) /\
    veq d (Q_ G m (w_level G m)) (w_level G m) /\
    (forall k, (k < m)%nat -> dot d (w_level G k) (w_level G m) = 0) /\
    (forall n k, support G m n -> (k <= m)%nat -> dot d (x n) (w_level G k) = 1) /\
    (forall n k, support G m n -> (m < k < M)%nat -> vanishes d (Q_ G k (x n))) /\
    (forall n k, slack G m n -> (k < m)%nat -> dot d (x n) (w_level G k) = 1) /\
    exists theta, 1 < theta /\ forall n, slack G m n -> theta <= dot d (x n) (w_level G m).
Proof.
  intros d N x G M. pose proof (is_recursion G) as Hrec. split; [| split].
  - intros n. split; [apply (row_has_level Hrec) |].
    intros (m & Hm & [Hn | Hn]); [apply (support_lt Hrec m) | apply (slack_lt Hrec m)]; auto.
  - intros k m n Hk Hm Hnk Hnm. split; [now apply (level_of_row_unique Hrec k m n) |].
    intros [Hsupport Hslack]. now apply (support_not_slack Hrec m n).
  - intros m Hm. repeat apply conj.
    + intros u. now apply Q_composite.
    + intros k u Hk Hne. now apply Q_after_Q.
    + intros k u Hk. apply Q_after_Pbar. lia.
    + intros u. apply veq_iff. intros z. rewrite dot_vsum. now apply Q_sum.
    + intros v. now apply in_level_is_range.
    + now apply Q_fixed, (w_level_in_span Hrec).
    + intros k Hk. now apply (w_level_orthogonal Hrec).
    + intros n k Hn Hk. now apply (support_tied Hrec k m).
    + intros n k Hn Hk. now apply (Q_misses_support G m).
    + intros n k. now apply slack_tied.
    + now apply slack_gap.
Qed.

Lemma w_tilde_equations : forall d N x eta (G : geometry d N x), 0 < eta ->
  (exists part, tilde_equations G eta part) /\
  forall part, tilde_equations G eta part ->
    let w_tilde := vsum (depth G) part in
    let a m n := indicator (support G m n) * (eta * exp (- dot d (x n) w_tilde)) in
    offset d N x eta G w_tilde /\
    (forall part' m,
       tilde_equations G eta part' -> (m < depth G)%nat -> veq d (part m) (part' m)) /\
    (forall m, (m < depth G)%nat ->
       level_dual d N G m (a m) /\ forall n, support G m n -> 0 < a m n) /\
    (forall alpha, (0 < N)%nat -> dual d N x (w_level G 0) alpha ->
       (forall n, (n < N)%nat -> alpha n = a 0%nat n) \/ entropy N alpha < entropy N (a 0%nat)) /\
    forall l dl w, standing l dl d N x eta w ->
      converges d (fun t => P_ G (depth G) (full_residual w G t)) w_tilde.
Proof.
  intros d N x eta G Heta. split; [now apply tilde_exists |].
  intros part Hparts w_tilde a. repeat apply conj.
  - now apply tilde_is_offset.
  - intros part' m. now apply tilde_unique.
  - intros m Hm. split; [now apply weights_are_dual |]. intros n Hn.
    unfold a. rewrite indicator_true, Rmult_1_l by auto. now apply weight_positive.
  - now apply greatest_entropy.
  - intros l dl w Hstanding. now apply (offset_is_limit l dl d N x eta).
Qed.

Lemma w_check_equations : forall l dl d N x eta w (p : path d N x eta) k,
  standing l dl d N x eta w -> (k < depth p)%nat ->
  let expansion t :=
    vadd (vadd (vscale (Log (S k) t) (w_level p k)) (w_part p k))
         (comb (depth p - S k) (fun j => fade (S k) (S (S k + j)) t)
                               (fun j => w_check p k (S k + j))) in
  tends_to (fun t => norm d (vsub (Q_ p k (w t)) (expansion (INR t)))
                     / fade (S k) (depth p) (INR t)) 0.
Proof.
  intros l dl d N x eta w p k Hstanding.
  destruct (r_converges _ _ _ _ _ _ _ p Hstanding) as (limit & Hlimit & Hperp).
  apply (checks_are_coefficients p (Descent.standing_good_run Hstanding) Hlimit Hperp).
Qed.

Lemma w_check_equations_depth_one : forall d N x eta (p : path d N x eta) t,
  depth p = 1%nat -> 1 <= t ->
  veq d (q_ p t) (vadd (vscale (ln t) (w_level p 0)) (w_tilde p)) /\ vanishes d (defect p t).
Proof.
  intros d N x eta p t Hdepth Ht. split.
  - intros i _. unfold q_, h_, w_tilde, vsum, vadd, vscale, comb. rewrite Hdepth. simpl. ring.
  - apply no_defect_at_depth_one; auto. unfold late. now rewrite Hdepth.
Qed.

Lemma w_check_exists_unique : forall d N x (G : geometry d N x) a, (forall n, 0 < a n) ->
  let block k u := Q_ G k (H_ G a k (Q_ G k u)) in
  (forall k v, (k < depth G)%nat -> in_level G k v -> ~ vanishes d v -> 0 < dot d v (block k v)) /\
  (forall k j v, (k < j < depth G)%nat -> vanishes d (Q_ G j (H_ G a k v))) /\
  forall m, (m < depth G)%nat ->
    (exists v, check_equations G a m v) /\
    forall v k, check_equations G a m v -> (k < m)%nat ->
      (forall u, check_equations G a m u -> veq d (u k) (v k)) /\
      pseudo_inverse d (block k)
        (vsub (B_ G a m) (vsum (m - S k) (fun j => H_ G a (S k + j) (v (S k + j)%nat)))) (v k).
Proof.
  intros d N x G a Ha block. repeat apply conj.
  - intros k v Hk. now apply block_definite.
  - apply Q_after_H.
  - intros m Hm. split; [now apply check_exists |]. intros v k Hv Hk. split.
    + intros u Hu. now apply (check_unique G a Ha m).
    + now apply back_substitution.
Qed.

Lemma ansatz_derivative_bounds_clocks : forall k m t, 0 < Log (m - 1) t -> (k <= m)%nat ->
  derivable_pt_lim (Log m) t (g_ m t) /\
  derivable_pt_lim (fade k m) t (- sum_range k m (fun j => g_ (S j) t) * fade k m t).
Proof.
  intros k m t Hdefined%defined_of_last Hk.
  split; [now apply Log_derivative | now apply fade_derivative].
Qed.

Lemma ansatz_derivative_bounds : forall d N x eta (p : path d N x eta),
  (forall t, veq d (h_ p 0 t) (w_part p 0)) /\
  (forall m,
     absolutely_summable (fun t => slope_constant p m * (g_ (S m) (INR t) / Log m (INR t)))) /\
  forall t, late p t ->
    (forall m, (m < depth p)%nat ->
       norm d (h_ p m t) <= norm d (w_part p m) + sum m (fun k => norm d (w_check p k m)) /\
       has_derivative (h_ p m) t (dh_ p m t) /\
       norm d (dh_ p m t) <= slope_constant p m * (g_ (S m) t / Log m t)) /\
    has_derivative (q_ p) t (dq_ p t) /\
    norm d (vsub (q_step p t) (dq_ p t)) <= lag_constant p / t ^ 2.
Proof.
  intros d N x eta p. split; [apply first_h_constant |]. split; [apply slope_bound_summable |].
  intros t Hlate. split; [| auto using q_derivative, lag_bound].
  intros m Hm. auto using h_bound, h_derivative, dh_bound.
Qed.

Lemma support_weight_factorisation : forall d N x eta (p : path d N x eta) m n,
  (m < depth p)%nat -> support p m n ->
  (forall t, psi p n 0 t = 1) /\
  (forall t, 0 < Log m t -> W_ p n t = a_ p n * g_ (S m) t * psi p n m t * phi p n m t) /\
  (forall t, late p t -> Rabs (ln (psi p n m t)) <= psi_constant p n m / Log m t) /\
  tends_to (fun t => psi p n m (INR t)) 1.
Proof.
  intros d N x eta p m n Hm Hn. repeat apply conj.
  - apply first_psi.
  - intros t Hclock. apply support_weight, defined_of_last; auto.
    now rewrite Nat.sub_succ, Nat.sub_0_r.
  - intros t Hlate. now apply log_psi_bound.
  - apply psi_limit.
Qed.

Lemma ansatz_defect_summable : forall d N x eta (p : path d N x eta),
  (forall t, late p t ->
     veq d (defect p t) (vsum (depth p) (fun m =>
       vsub (comb_on N (support p m) (fun n =>
               a_ p n * g_ (S m) t * (psi p n m t * phi p n m t - 1 - ln (phi p n m t))) x)
            (dh_ p m t))) /\
     (depth p = 1%nat -> vanishes d (defect p t)) /\
     ((forall m n, (m < depth p)%nat -> support p m n -> psi p n m t * phi p n m t <= exp 1) ->
      norm d (defect p t) <= defect_bound p t)) /\
  absolutely_summable (fun t => defect_bound p (INR t)) /\
  absolutely_summable (fun t => norm d (defect p (INR t))).
Proof.
  intros d N x eta p. split; [| apply defect_summable].
  intros t Hlate. auto using defect_regrouped, no_defect_at_depth_one, defect_is_bounded.
Qed.

Lemma general_increment_square_summable : forall l dl d N x eta w (p : path d N x eta),
  standing l dl d N x eta w ->
  let descent t := 2 * eta ^ 2 * norm d (gradient d N x dl (w t)) ^ 2 in
  let prediction t := 2 * norm d (q_step p (INR t)) ^ 2 in
  (forall t, norm d (r_step p w t) ^ 2 <= descent t + prediction t) /\
  (absolutely_summable descent /\ absolutely_summable prediction) /\
  forall t, late p t -> norm d (q_step p t) <= step_constant p / t.
Proof.
  intros l dl d N x eta w p Hrun%Descent.standing_good_run.
  split; [apply (r_step_square p Hrun) |].
  split; [apply (both_parts_summable p Hrun) | apply q_step_bound].
Qed.

Lemma general_non_support_term : forall l dl d N x eta w (p : path d N x eta) m n theta,
  standing l dl d N x eta w -> (m < depth p)%nat -> slack p m n ->
  1 < theta <= dot d (x n) (w_level p m) ->
  (forall t, let u := dot d (x n) (w t) in gamma dl u <= 2 ->
     - eta * dl u * z_ p w n t <= 2 * eta * exp (- dot d (x n) (q_ p (INR t)))) /\
  eventually (fun t => gamma dl (dot d (x n) (w t)) <= 2) /\
  (forall t, late p t -> exp (- dot d (x n) (q_ p t)) <= slack_bound p n m theta t) /\
  absolutely_summable (fun t => slack_bound p n m theta (INR t)).
Proof.
  intros l dl d N x eta w p m n theta Hrun%Descent.standing_good_run Hm Hn [Hone Htheta].
  repeat apply conj.
  - intros t. apply (slack_term p Hrun).
  - use (gamma_limit Hrun n (slack_lt (is_recursion p) m n Hm Hn) 1 Rlt_0_1). now_at t. lra.
  - intros t. now apply slack_weight.
  - apply summable_absolutely; now apply slack_bound_summable.
Qed.

Lemma general_support_cases : forall l dl d N x eta w (p : path d N x eta) m n
  mu_plus mu_minus C0, standing l dl d N x eta w -> (m < depth p)%nat -> support p m n ->
  tail_exponents dl mu_plus mu_minus -> 0 < C0 ->
  let size t := 3 / 2 * a_ p n * g_ (S m) (INR t) in
  let upper t := C0 * Rpower (INR t) (- (mu_plus / 2)) in
  let lower t := C0 * Rpower (INR t) (- (mu_minus / 2)) in
  let near t := 2 * psi_constant p n m / Log m (INR t) in
  eventually (fun t =>
    let z := z_ p w n t in
    let Gamma := a_ p n * g_ (S m) (INR t) * phi p n m (INR t) *
                 (gamma dl (dot d (x n) (w t)) * psi p n m (INR t) * exp (- z) - 1) * z in
    (0 <= z <= upper t -> Gamma <= size t * upper t) /\
    (- lower t <= z < 0 -> Gamma <= size t * lower t) /\
    ((0 < m)%nat /\ Rabs z < near t -> Gamma <= size t * near t) /\
    (~ - lower t <= z <= upper t -> ~ ((0 < m)%nat /\ Rabs z < near t) -> Gamma <= 0)) /\
  absolutely_summable (fun t => size t * upper t) /\
  absolutely_summable (fun t => size t * lower t) /\
  absolutely_summable (fun t => size t * near t) /\
  exists C, eventually (fun t =>
    W_ p n (INR t) * (gamma dl (dot d (x n) (w t)) * exp (- z_ p w n t) - 1) * z_ p w n t
    <= C * Rpower (INR t) (- 1 - 2 * Rmin mu_plus mu_minus)).
Proof.
  intros l dl d N x eta w p m n mu_plus mu_minus C0 Hrun%Descent.standing_good_run Hm Hn Htail HC0.
  pose proof (a_positive p n). pose proof (psi_constant_nonneg p n m).
  pose proof Htail as (Hplus & Hminus & _). cbv zeta. repeat apply conj.
  - apply (support_table p Hrun m n _ _ Hm Hn Htail C0 HC0).
  - apply (table_summable m (3 / 2 * a_ p n) C0); lra.
  - apply (table_summable m (3 / 2 * a_ p n) C0); lra.
  - apply (table_summable m (3 / 2 * a_ p n) (2 * psi_constant p n m)); lra.
  - apply (support_one_bound p Hrun m n _ _ Hm Hn Htail).
Qed.

Lemma general_increment_lemma : forall l dl d N x eta w (p : path d N x eta),
  standing l dl d N x eta w ->
  let factor n t := gamma dl (dot d (x n) (w t)) in
  (exists kappa1 kappa2 : nat -> R,
     absolutely_summable kappa1 /\ absolutely_summable kappa2 /\
     (forall t, 0 <= kappa1 t /\ 0 <= kappa2 t) /\
     eventually (fun t =>
       dot d (r_step p w t) (r_ p w t) <= kappa1 t * norm d (r_ p w t) + kappa2 t)) /\
  forall t, dot d (r_step p w t) (r_ p w t) =
    dot d (vsub (vadd (defect p (INR t)) (dq_ p (INR t))) (q_step p (INR t))) (r_ p w t)
    + sum (depth p) (fun m => sum_over N (support p m) (fun n =>
        W_ p n (INR t) * (factor n t * exp (- z_ p w n t) - 1) * z_ p w n t))
    + sum (depth p) (fun m => sum_over N (slack p m) (fun n =>
        W_ p n (INR t) * factor n t * exp (- z_ p w n t) * z_ p w n t)).
Proof.
  intros l dl d N x eta w p Hrun%Descent.standing_good_run.
  split; [apply (increment_lemma p Hrun) | intros t; apply (r_step_forces p Hrun)].
Qed.
