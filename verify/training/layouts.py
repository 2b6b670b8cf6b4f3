"""The ways in which a log's columns may stand for w, and the one that suits the data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from verify.errors import InputError
from verify.losses.loss import Floats
from verify.model import Dataset, Problem
from verify.model.floats import FloatRows
from verify.training.log import Log


@dataclass(frozen=True)
class Cause:
    """One way in which the log's run differs from the stated problem."""

    name: str
    words: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Account:
    """A problem, the log as it is read for that problem, and how both differ from the given."""

    problem: Problem
    log: Log
    causes: tuple[Cause, ...] = ()

    def changed(self, cause: Cause, problem: Problem | None = None, **log: object) -> "Account":
        """The account with one more cause, and the problem or fields of the log that it sets."""
        changed = replace(self.log, **log)  # type: ignore[arg-type]
        return Account(problem or self.problem, changed, (*self.causes, cause))


def layouts(problem: Problem, log: Log) -> list[Account]:
    """The plainest reading of the columns, then another if it has clearly better margins.

    Raises ``InputError`` if the width allows none.
    """
    plain, *others = (signed for one in _by_width(problem, log) for signed in _ordered(one))
    best = max([plain, *others], key=_merit)
    return [plain] if best is plain else [plain, best]


def _merit(account: Account) -> float:
    """The mean margin of the log's last direction, less its spread. Descent raises it."""
    w, rows = account.log.w, account.problem.data.floats
    margins = rows @ (w[-1] - w[0] if len(w) > 1 and not account.log.times[0] else w[-1])
    return float(margins.mean() / (np.abs(margins).mean() or 1) + (margins > 0).mean())


def _by_width(problem: Problem, log: Log) -> list[Account]:
    data, width, given = problem.data, log.w.shape[1], Account(problem, log)
    classes, size = data.group_size + 1 if data.is_multiclass else 1, data.dimension
    if width == size:
        return [given]
    found = []
    may_widen = data.labels and not data.temperatures and not _has_intercept(data)
    logits = (1, 2) if data.group_size == classes == 1 else (1,)
    for count in logits:
        if width == count * size:
            found.append(given)
        elif width == count * (size + classes) and may_widen:
            cause = Cause("intercept", "an intercept, which the data lacks", ("--intercept",))
            found.append(given.changed(cause, _with_intercept(problem)))
    if found:
        return found
    if width == size - classes and _has_intercept(data):
        hint = "If the run had no bias, leave out --intercept. If it had one, log that too."
    elif width == size - 1:
        hint = "Is the first column t?"
    elif width == size + classes and not data.labels:
        hint = "If one is a bias, give labelled data and --intercept."
    elif classes == 1 and width % size == 0:
        hint = "If they are those of a softmax, give --multiclass."
    else:
        hint = "Each row must be t, and then w(t)."
    raise InputError(
        f"{log.source} has {width} weight{'s' * (width != 1)} in a row, but the data has {size} "
        f"coordinates. {hint}"
    )


def _ordered(account: Account) -> Iterator[Account]:
    """Each order of the columns, with each sign. The first changes least."""
    data, w = account.problem.data, account.log.w
    blocks = data.group_size + 1 if data.is_multiclass else w.shape[1] // data.dimension
    index = np.arange(w.shape[1])
    orders = {"": index}
    if _has_intercept(data):
        weights, biases = index[:-blocks].reshape(blocks, -1), index[-blocks:, None]
        orders["the bias before the weights"] = np.roll(index.reshape(blocks, -1), -1, 1).ravel()
        if blocks > 1:
            words = "PyTorch's layout, with the weights of every class and then the biases"
            orders[words] = np.hstack([weights, biases]).ravel()
    if blocks > 1:
        orders["a matrix with a column for each class"] = index.reshape(-1, blocks).T.ravel()
    for words, order in orders.items():
        one = account.changed(Cause("layout", words), w=w[:, order]) if words else account
        if w.shape[1] > data.dimension:
            one = _one_logit(one)
        yield one
        if data.group_size == 1:
            yield _flipped(one)


def _one_logit(account: Account) -> Account:
    first, second = np.split(account.log.w, 2, axis=1)
    cause = Cause("logits", "two logits, whose difference w moves by twice their learning rate")
    return account.changed(cause, w=second - first, written=account.log.written * 2**0.5)


def _flipped(account: Account) -> Account:
    problem, data = account.problem, account.problem.data
    rows = data.rows
    flipped = replace(
        data,
        rows=FloatRows(0 - rows.values, rows.binary)
        if isinstance(rows, FloatRows)
        else tuple(tuple(-x for x in row) for row in rows),
        classes=data.classes[::-1],
        labels=tuple(1 - y for y in data.labels),
    )
    options = ("--classes", ",".join(flipped.classes)) if data.classes else ()
    cause = Cause("sign", "the opposite class as the positive one", options)
    return account.changed(cause, problem.replace(data=flipped))


def _ones(data: Dataset) -> Floats:
    """What an intercept adds to the rows: one column for each class, or one in all."""
    if not data.is_multiclass:
        return np.where(data.labels, 1.0, -1.0)[:, None]
    return Dataset.multiclass([[1]] * data.examples, data.labels, data.classes).floats


def _has_intercept(data: Dataset) -> bool:
    if not data.labels:
        return False
    ones = _ones(data)
    return bool((data.floats.reshape(*ones.shape, -1)[:, :, -1] == ones).all())


def _with_intercept(problem: Problem) -> Problem:
    data, rows = problem.data, problem.data.rows
    ones = _ones(data)

    def widened(table: Floats, extra: Floats) -> Floats:
        return np.dstack([table.reshape(*extra.shape, -1), extra]).reshape(len(extra), -1)

    if isinstance(rows, FloatRows):
        rows = FloatRows(widened(rows.values, ones), rows.binary)
    else:
        exact = np.vectorize(Fraction, otypes=[object])(ones)
        rows = tuple(map(tuple, widened(np.array(rows, dtype=object), exact).tolist()))
    (start,) = widened(np.array(problem.init, dtype=object), np.zeros_like(ones[:1], dtype=int))
    return problem.replace(data=replace(data, rows=rows, columns=()), init=start)
