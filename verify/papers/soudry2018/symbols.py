"""The symbols that the built-in statements share, and where each is defined."""

import re
from typing import NamedTuple


class Symbol(NamedTuple):
    """A symbol. Where a letter has two meanings, ``only`` tells them apart."""

    key: str
    latex: str
    meaning: str
    home: str
    """The glossary entry or the claim that introduces it."""
    spelt: str = ""
    """A pattern for its forms, if it has others."""
    only: str = ""
    """A pattern for the start of the ids of the statements in which it has this meaning."""


_LEVEL = r"_([0-9jklmM]|\{[^}]*\})"

# fmt: off
SYMBOLS = (
    Symbol("x", "x_n", "Row $n$ of the data. With two classes it is the input times its label; "
           "beside $y_n$ it is the input alone.", "separable"),
    Symbol("y", "y_n", "The label of example $n$.", "multiclass-loss"),
    Symbol("rows", "N", "The number of rows.", "separable"),
    Symbol("dimension", "d", "The length of a row.", "separable", only=".*genericity"),
    Symbol("w", "w", "The weights. After $t$ steps they are $w(t)$.", "gd-update"),
    Symbol("t", "t", "The number of steps taken, or the time of the flow.", "gd-update"),
    Symbol("eta", r"\eta", "The step size.", "gd-update"),
    Symbol("ell", r"\ell", "The loss of one row, as a function of its margin.", "separable"),
    Symbol("loss", r"\mathcal{L}", "The total loss.", "separable"),
    Symbol("separator", "w_*", "A vector with a positive margin on every row.", "separable"),
    Symbol("momentum", r"\beta", "The momentum.", "momentum-same-bias", only="momentum|later:nest"),
    Symbol("beta", r"\beta", r"A Lipschitz constant of $\ell'$.", "smooth-decreasing-loss"),
    Symbol("tail", "a, c", r"The tail's constants: $-\ell'(u) \sim c e^{-a u}$.",
           "tight-exponential-tail", "a|c", only="loss-examples|tail-|exponential-tail"),
    Symbol("mu", r"\mu_\pm", "How fast the tail nears its exponential, from above and from below.",
           "tight-exponential-tail", r"\\mu_(\+|-|\\pm)"),
    Symbol("classes", "K", "The number of classes.", "multiclass-loss", only=".*multiclass"),
    Symbol("w-class", "w_k", "The weights of class $k$.", "multiclass-loss", r"w_(k|\{y_n\})"),
    Symbol("w-hat-class", r"\hat w_k", "The part of the $K$-class SVM for class $k$.",
           "multiclass-svm", only=".*multiclass"),
    Symbol("w-hat", r"\hat w", "The hard-margin SVM: the shortest $w$ with every margin at least "
           "$1$.", "max-margin"),
    Symbol("gamma", r"\gamma", r"The maximum margin, $1 / \|\hat w\|$.", "max-margin",
           only="(?!ineq)"),
    Symbol("support", "S", r"The support vectors: the rows with $\hat w \cdot x_n = 1$.",
           "max-margin"),
    Symbol("support-matrix", "X_S", "The matrix whose columns are the support vectors.",
           "max-margin"),
    Symbol("theta", r"\theta", r"The least $\hat w \cdot x_n$ off the support.",
           "non-support-margin"),
    Symbol("alpha", r"\alpha_n", r"A dual solution: $\hat w = \sum_n \alpha_n x_n$, with "
           r"$\alpha \ge 0$ and $\alpha_n = 0$ off the support.", "kkt-conditions",
           r"\\alpha(_.)?"),
    Symbol("rho", r"\rho", "What is left of $w(t)$ without the terms that the statement names. "
           r"Its part orthogonal to $\hat w$ is $\rho_\perp$.", "main-theorem", r"\\rho(_.+)?"),
    Symbol("w-tilde", r"\tilde w", r"The offset: the limit of $w(t) - \sum_m \hat w_m L_m$ on the "
           r"span of the supports. Its part on level $m$ is $\tilde w_m$.", "w-tilde-equations",
           r"\\tilde w(_.)?"),
    Symbol("r", "r", r"The residual $w(t) - q(t)$, which at depth $1$ is $w(t) - \hat w \log t - "
           r"\tilde w$.", "residual-definition"),
    Symbol("increment", r"\Delta", r"The change in one step: $\Delta r = r(t+1) - r(t)$.",
           "squared-norm-identity"),
    Symbol("z", "z_n", r"The residual's margin on row $n$: $x_n \cdot r$.", "residual-definition"),
    Symbol("tail-factor", r"\gamma_n", r"The tail factor: $-\ell'$ at row $n$'s margin, over its "
           "exponential tail.", "tail-factor-bounds"),
    Symbol("pull", "C_2", r"While $\|P_1 r\| \ge \varepsilon_1$, the increment is at most "
           "$-C_2 / t$.", "increment-lemma-strict"),
    Symbol("far", r"\varepsilon_2", "The least $|z_n|$ at which a support vector's term is at most "
           "$-C'/t$.", "increment-support-cases"),
    Symbol("depth", "M", "The depth: the number of levels.", "margin-recursion",
           only="(?!bertrand)"),
    Symbol("w-hat-level", r"\hat w_m", r"The SVM of level $m$. The first is $\hat w$.",
           "margin-recursion", r"\\hat w" + _LEVEL),
    Symbol("support-level", "S_m", "The rows of level $m$ that are positive in some dual solution.",
           "margin-recursion", "S" + _LEVEL),
    Symbol("slack-level", "S^+_m", "The rows of level $m$ with a margin above $1$.",
           "margin-recursion", r"S(\^\+_.|_.\^\+)"),
    Symbol("tied-level", r"\bar S_m", "The rows of level $m$ with margin $1$ that are $0$ in every "
           "dual solution. They make the next level.", "margin-recursion", r"\\bar S" + _LEVEL),
    Symbol("theta-level", r"\theta_m", r"The least $\hat w_m \cdot x_n$ over $S^+_m$.",
           "recursion-structure"),
    Symbol("projection", "P_m", r"The projection on the span of $S_1, \ldots, S_m$.",
           "recursion-structure", "P" + _LEVEL),
    Symbol("complement", r"\bar P_m", "The projection off that span: $I - P_m$.",
           "recursion-structure", r"\\bar P" + _LEVEL),
    Symbol("projection-level", "Q_m", "The projection on what level $m$ adds: $P_m - P_{m-1}$.",
           "margin-recursion", "Q" + _LEVEL),
    Symbol("clock", "L_m", "The logarithm of $t$, taken $m$ times.", "ansatz", "L" + _LEVEL),
    Symbol("speed", "g_m", r"The derivative of $L_m$: $1 / (L_0 \cdots L_{m-1})$.",
           "ansatz-derivative-bounds", "g" + _LEVEL),
    Symbol("weight", "a_n", r"The weight $\eta \exp(-x_n \cdot \tilde w)$ of a support vector. "
           r"These are the dual solution that descent picks, and $a_{\max}$ is the largest on the "
           "first level.", "w-tilde-equations", r"a_(n|\{\\max\})"),
    Symbol("curvature", "H_k", r"The matrix $\sum_{n \in S_k} a_n x_n x_n^\top$.",
           "w-check-equations", "H" + _LEVEL),
    Symbol("w-check", r"\check w_{k,m}", r"The coefficient of $1 / (L_k \cdots L_{m-1})$ in the "
           "predicted path.", "w-check-equations", r"\\check w(_.+)?"),
    Symbol("path", "q", "The predicted path.", "ansatz", only="(?!kkt)"),
    Symbol("factors", r"\psi, \varphi", r"The factors by which the terms in $\check w$ change a "
           "support vector's weight.", "support-weight-factorisation", r"\\psi|\\varphi"),
    Symbol("defect", "D", "By how much the predicted path misses the supports' flow.",
           "ansatz-defect-summable", only="ansatz|general"),
    Symbol("layer", "W_l", "The weights of layer $l$.", "relu-linearisation"),
    Symbol("features", "F_n", "The features of example $n$, for that layer.", "relu-linearisation"),
)
# fmt: on

_WRITTEN = re.compile(
    r"(?:\\(?:hat|tilde|check|bar) \w|\\mathcal\{L\}|\\[A-Za-z]+|[A-Za-z])(?:\^\+)?"
    r"(?:(?<!\\sum)(?<!\\min)(?<!\\max)(?<!\\prod)_(?:\{[^}]*\}|\\[a-z]+|.))?(?:\^\+)?"
)


def symbols_in(latex: str, statement_id: str) -> dict[str, Symbol | None]:
    r"""Each letter or command of a formula, with its meaning there if it has a shared one.

    >>> {form: s and s.key for form, s in symbols_in(r"C a_n \hat w_2", "rate-margin").items()}
    {'C': None, 'a_n': 'weight', '\\hat w_2': 'w-hat-level'}
    """
    meant = [symbol for symbol in SYMBOLS if re.match(symbol.only, statement_id)]
    return {
        form: next((s for s in meant if re.fullmatch(s.spelt or re.escape(s.latex), form)), None)
        for form in _WRITTEN.findall(latex)
    }
