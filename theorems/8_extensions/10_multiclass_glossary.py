"""The definitions of the multiclass problem. Here labels are not absorbed into the inputs."""

from verify.claims import Definition

multiclass_loss = Definition(
    "multiclass-loss",
    r"""The softmax loss.

    With labels $y_n$ among $K$ classes, and one vector $w_k$ for each class,

    $$\mathcal{L} = \sum_n \log \Big( 1 + \sum_{k \ne y_n} \exp(-(w_{y_n} - w_k) \cdot x_n) \Big).$$

    Descent conserves $\sum_k w_k$.
    """,
    source="Section 4.1",
    mark="re-derived",
)

multiclass_svm = Definition(
    "multiclass-svm",
    r"""The $K$-class SVM.

    The $\hat w_k$ minimise $\sum_k \|w_k\|^2$ subject to $(w_{y_n} - w_k) \cdot x_n \ge 1$ for all
    $n$ and $k \ne y_n$. This is the hard-margin SVM of the *reduced rows*
    $(e_{y_n} - e_k) \otimes x_n$, and the data is separable if they are. $\sum_k \hat w_k = 0$.
    """,
    source="Section 4.1",
    mark="re-derived",
    uses=["max-margin"],
)
