"""One problem's profile: every number on its page of the report.

A number is text: a fraction where that is exact and short, else a decimal whose digits are right.
Rows count from 0.
"""

from msgspec import Struct

from verify.records.plots import Plot

ONE_DEGREE = "1 degree"


class SupportRow(Struct, frozen=True):
    """A row with margin exactly 1 at some level."""

    row: int
    dual: str
    """Its weight in the dual solution that descent selects; "0" if it is 0 in every one."""
    label: str = ""
    """Its class, where the data came with labels."""
    entries: list[str] = []
    """The row y·x itself, if it is short."""


class LevelRecord(Struct, frozen=True):
    """One max-margin problem of the recursion."""

    w_hat: list[str]
    supports: list[SupportRow]
    """The first few hundred of the rows with margin 1, those with a positive dual first."""
    positive: int
    zero: int
    slack: int
    dual_unique: bool


class Fact(Struct, frozen=True):
    """A labelled value, with what it means. All three are plain text."""

    label: str
    value: str
    remark: str = ""


class Milestone(Struct, frozen=True):
    """The step from which something is true at every later horizon that was sampled."""

    name: str
    event: str
    steps: str
    """In words, such as "about 10^50 steps"."""
    log10_t: float | None
    """None if the event had not come by the last horizon."""


class Onset(Struct, frozen=True):
    """When gradient descent gets there. It is measured on the trajectory, and is not a proof."""

    milestones: list[Milestone]
    until: str
    """The last horizon that was sampled."""
    samples: int

    @property
    def one_degree(self) -> Milestone | None:
        """When w comes within 1° of the SVM, for good."""
        return next((found for found in self.milestones if found.name == ONE_DEGREE), None)

    def __str__(self) -> str:
        width = max((len(found.event) for found in self.milestones), default=0)
        reach = f"true from then on at {self.samples} horizons up to {self.until}"
        lines = (f"  {found.event:{width}}  {found.steps}" for found in self.milestones)
        return "\n".join([f"onset ({reach}; measured, not proved):", *lines])


class ExpansionRecord(Struct, frozen=True):
    """How a quantity behaves as t → ∞."""

    quantity: str
    latex: str


class CertificateRecord(Struct, frozen=True):
    """‖w(t) − Σ ŵ_m·L_m(t) − centre‖ ≤ bound for every t ≥ start, as the checker accepted."""

    start: str
    centre: list[str]
    bound: str
    rates: list[str] = []
    """The inequalities that follow, from the same start on."""


class NotSeparableRecord(Struct, frozen=True):
    """Why no direction separates the data, and where descent goes instead."""

    gordan: dict[int, str]
    """Exact weights, by row, that sum to 1 and cancel the rows."""
    core: int
    """How many rows keep a bounded margin."""
    direction: list[str]
    offset: list[str] = []
    """The limit of w(t) on the span of the core."""


class DatasetRecord(Struct, frozen=True, kw_only=True):
    """What the paper predicts for one problem, and what gradient descent does on it."""

    name: str
    problem: str
    """The loss, step and start in one line."""
    size: int
    dimension: int
    coordinates: list[str] = []
    """A name for each coordinate of w, where the data has them."""
    classes: list[str] = []
    positive_class: str = ""
    """The class on the side x·w > 0, if there are two."""
    intercept: bool = False
    """Whether each example was given a last feature 1."""
    group_size: int = 1
    credit: str = ""
    notes: list[str] = []
    """What the reader of the file decided, and which assumptions of the paper fail."""
    options: str = ""
    """The command-line options that state this problem."""
    not_separable: NotSeparableRecord | None = None
    levels: list[LevelRecord] = []
    margin: str = ""
    tail_rate: str = "1"
    """The rate a of the loss's tail, or "" if that is not known to be exponential."""
    supports_span_data: bool = True
    w_tilde: list[str] = []
    """The limit of the residual on the span of the support vectors."""
    clocks: list[str] = []
    """What each ŵ_m is multiplied by, if the rule has a clock other than log t."""
    free_lead: bool = False
    """Whether the path decides the limit along ŵ, which ``w_tilde`` then leaves out."""
    of_the_rule: list[Fact] = []
    """A stability threshold, or what was measured of AdaGrad."""
    w_check: dict[str, list[str]] = {}
    nearness: list[Fact] = []
    """How near the data is to degenerate."""
    onset: Onset | None = None
    expansions: list[ExpansionRecord] = []
    certificate: CertificateRecord | None = None
    plots: dict[str, list[Plot]] = {}
    """By part of the page: "picture", "residual", "rates" and "figure"."""
    missing: dict[str, str] = {}
    """Why a part is absent: it is out of reach, or an assumption is false."""
