"""Where problems come from: named examples, seeded samples, and stored records."""

from typing import TYPE_CHECKING

from verify import datasets
from verify.claims.claim import Example
from verify.model import Dataset, Optimizer, Problem
from verify.numbers import rational, rational_text
from verify.records.results import ProblemRecord

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def as_problem(example: Example) -> Problem:
    """Give a dataset, a built-in name or rows such as ``"1,0;1,1"`` the default loss and step."""
    if isinstance(example, Problem):
        return example
    is_name = isinstance(example, str) and example[:1].isalpha()
    return Problem(datasets.load(example) if is_name else example)


def sample(
    strategy: "SearchStrategy[Problem] | SearchStrategy[Dataset]", count: int, seed: int
) -> list[Problem]:
    """Draw up to ``count`` distinct problems. The same seed gives the same ones."""
    import hypothesis

    drawn: dict[Problem | Dataset, None] = {}

    # Hypothesis repeats itself and starts with its simplest draws, so take more, and thin them.
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=3 * count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(example: Problem | Dataset) -> None:
        drawn[example] = None

    if count:
        collect()
    found = list(drawn)
    kept = min(count, len(found))
    return [as_problem(found[k * len(found) // kept]) for k in range(kept)]


def record_of(problem: Problem) -> ProblemRecord:
    """The exact stored form of a problem."""
    optimizer = problem.optimizer
    return ProblemRecord(
        rows=[list(map(rational_text, row)) for row in problem.data.rows],
        loss=problem.loss.name,
        step=rational_text(problem.step),
        init=list(map(rational_text, problem.init)),
        group_size=problem.data.group_size,
        optimizer=optimizer.name,
        momentum=rational_text(optimizer.momentum),
        epsilon=rational_text(optimizer.epsilon),
        seed=optimizer.seed,
    )


def problem_of(record: ProblemRecord) -> Problem:
    """The problem that ``record_of`` stored."""
    data = Dataset(Dataset.from_rows(record.rows).rows, group_size=record.group_size)
    optimizer = Optimizer(
        record.optimizer, rational(record.momentum), rational(record.epsilon), record.seed
    )
    return Problem(data, record.loss, record.step, record.init, optimizer)
