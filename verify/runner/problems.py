"""Problems as claims name them, and as records store them."""

from verify import datasets
from verify.claims.claim import Example
from verify.model import LOGISTIC, Dataset, Optimizer, Problem
from verify.numbers import rational, rational_text
from verify.records.results import ProblemRecord


def as_problem(example: Example) -> Problem:
    """Give a dataset, a built-in name or rows such as ``"1,0;1,1"`` the default loss and step."""
    if isinstance(example, Problem):
        return example
    is_name = isinstance(example, str) and example[:1].isalpha()
    return Problem(datasets.load(example) if is_name else example)


def size_of(problem: Problem) -> tuple[int, ...]:
    """Orders problems, the easiest to read first."""
    data, settings = problem.data, (problem.step, *problem.init)
    return (
        data.size,
        data.dimension,
        len(data.rows_text()),
        sum(len(rational_text(value)) for value in settings) + sum(map(bool, problem.init)),
        problem.loss != LOGISTIC,
    )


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
