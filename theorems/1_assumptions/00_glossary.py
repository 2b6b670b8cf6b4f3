"""The paper's definitions and sketches. They need no check, but claims depend on them.

Labels are absorbed: x_n stands for y_n·x_n.
"""

from verify.claims import Definition

separable = Definition(
    "separable",
    r"""Separable data.

    Some $w_*$ has $w_* \cdot x_n > 0$ for every row $x_n$. Each row already carries its label, and
    the loss is the sum $\mathcal{L}(w) = \sum_n \ell(w \cdot x_n)$.
    """,
    source="Section 2",
    mark="visible",
)

smooth_decreasing_loss = Definition(
    "smooth-decreasing-loss",
    r"""A smooth, decreasing loss.

    $\ell > 0$ and $\ell' < 0$ everywhere, and both tend to $0$ at $+\infty$. The slope $\ell'$ is
    $\beta$-Lipschitz, and stays away from $0$ as $u \to -\infty$. Convexity is not needed.
    """,
    source="Section 2",
    mark="re-derived",
)

tight_exponential_tail = Definition(
    "tight-exponential-tail",
    r"""A tight exponential tail.

    A function $f$ has one if, for some positive $c, a, \mu_+, \mu_-$ and all large $u$,

    $$c (1 - e^{-\mu_- u}) e^{-a u} \le f(u) \le c (1 + e^{-\mu_+ u}) e^{-a u}.$$
    """,
    source="Section 2",
    mark="partial",
)

exponential_tail = Definition(
    "exponential-tail",
    r"""The tail assumption.

    The negative slope $-\ell'$ has a tight exponential tail. Formulas take $a = c = 1$ unless they
    say otherwise.
    """,
    source="Section 2",
    mark="re-derived",
    uses=["tight-exponential-tail"],
)

gd_update = Definition(
    "gd-update",
    r"""Gradient descent.

    $w(t+1) = w(t) - \eta \nabla \mathcal{L}(w(t))$, from any $w(0)$. Its flow is the solution of
    $dw/dt = -\eta \nabla \mathcal{L}(w)$.
    """,
    source="Section 2",
    mark="re-derived",
)

step_bound = Definition(
    "step-bound",
    r"""The step bound.

    $0 < \eta < 2 / (\beta \sigma_{\max}^2)$, where $\sigma_{\max}$ is the data's largest singular
    value. The denominator is a Lipschitz constant of $\nabla \mathcal{L}$.
    """,
    source="Section 2",
    mark="visible",
)

max_margin = Definition(
    "max-margin",
    r"""The hard-margin SVM.

    $\hat w$ is the shortest $w$ with $w \cdot x_n \ge 1$ for every row. The margin is
    $\gamma = 1 / \|\hat w\|$, and the support vectors $S$ are the rows with $\hat w \cdot x_n = 1$.
    """,
    source="Section 2",
    mark="re-derived",
    uses=["separable"],
)

non_support_margin = Definition(
    "non-support-margin",
    r"""The least margin off the support.

    $\theta > 1$ is the least $\hat w \cdot x_n$ over the rows outside $S$, and is infinite if there
    are none.
    """,
    source="Appendix A",
    mark="partial",
    uses=["max-margin"],
)

heuristic_kkt = Definition(
    "heuristic-kkt",
    r"""Why the SVM should appear: a sketch, not a proof.

    If $w$ grows along a fixed direction, the rows of least margin come to dominate the gradient.
    That direction is then a non-negative combination of those rows, which after rescaling is what
    the SVM's optimality conditions say.
    """,
    source="Section 2",
    mark="re-derived",
    uses=["max-margin"],
)

residual_definition = Definition(
    "residual-definition",
    r"""The residual of almost every dataset.

    $r(t) = w(t) - \hat w \log t - \tilde w$, where $\eta \exp(-x_n \cdot \tilde w) = \alpha_n$ on
    the support vectors. Write $z_n = x_n \cdot r(t)$, and $P_1$ for the projection on their span.
    """,
    source="Appendix A",
    mark="re-derived",
    uses=["kkt-conditions"],
)

margin_recursion = Definition(
    "margin-recursion",
    r"""The levels of a dataset.

    Solve the SVM, giving $\hat w_1$, and sort the rows three ways: $S_1$ has a positive
    coefficient in *some* dual solution, $S^+_1$ has margin above $1$, and $\bar S_1$ has margin
    exactly $1$ but coefficient $0$ in *every* dual solution. Project $\bar S_1$ off the span of
    $S_1$ and repeat, giving $\hat w_2$, and so on. The depth $M$ is the first level at which
    $\bar S_m$ is empty. $Q_m$ projects on the span of the projected rows of $S_m$.
    """,
    source="Appendix C",
    mark="partial",
    uses=["max-margin"],
)

ansatz = Definition(
    "ansatz",
    r"""The predicted path.

    With $L_1 = \log t$ and $L_{m+1} = \log L_m$,

    $$q(t) = \sum_{m} \hat w_m L_m + \tilde w
    + \sum_{k < m} \frac{\check w_{k,m}}{L_k \cdots L_{m-1}},$$

    and $r(t) = w(t) - q(t)$. The $\check w$ terms cancel the forces that are not summable. They are
    not the whole error: on a deeper level, other slowly decaying terms can be larger.
    """,
    source="Appendices C.2 and C.3",
    mark="re-derived",
    uses=["margin-recursion"],
)
