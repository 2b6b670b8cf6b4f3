"""``analyze``: what the paper predicts for one dataset, from its exact geometry."""

import io
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec.structs import replace as with_fields

from verify.errors import InputError
from verify.files import require_new, write_new
from verify.model import Dataset, Problem
from verify.problems import as_problem
from verify.profile.analysing import analysis_of
from verify.profile.analysis import Analysis


def analyze(
    problem: Problem | Dataset | str | Iterable[Iterable[object]],
    digits: int = 30,
    *,
    onset: bool = False,
    out: str | Path | None = None,
    options: Sequence[str] = (),
    save: str | Path | None = None,
) -> Analysis:
    """Return the levels and the limit of the residual, or the proof that nothing separates.

    Data, rows or a built-in name stand for the problem with the default loss, step and start. With
    ``onset``, also follow the trajectory to see when the asymptotics set in. With ``out``, write
    the dataset's page there; it repeats ``options``, the command-line words for the problem.
    With ``save``, write the vectors to a new ``.npz`` file.

    >>> analysis = analyze("1,0; 1,1")
    >>> analysis.depth, analysis.w_check
    (2, {(1, 2): (Fraction(1, 1), Fraction(0, 1))})
    """
    if digits < 1:
        raise InputError("ask for at least one digit.")
    problem = as_problem(problem) if isinstance(problem, Problem | str) else Problem(problem)
    if save is not None:
        require_new(Path(save), ".npz")
    with nullcontext() if out is None else _writing(Path(out)):
        analysis = analysis_of(problem, digits)
        if save is not None:
            np.savez(archive := io.BytesIO(), **analysis.arrays())
            write_new(Path(save), archive.getvalue())
        return _followed(analysis, onset, out, options) if onset or out is not None else analysis


def _writing(out: Path) -> AbstractContextManager[None]:
    from verify.report.folder import writing

    return writing(out)


def _followed(
    analysis: Analysis, onset: bool, out: str | Path | None, options: Sequence[str]
) -> Analysis:
    """The parts that need a trajectory. Their libraries load only when they are asked for."""
    from verify.claims import Case
    from verify.commands.report import write_pages
    from verify.profile.profiler import Profiler
    from verify.runner.checking import results_of

    profiler = Profiler(Case(analysis.problem), analysis)
    if out is not None:
        page = with_fields(results_of([], [], seed=0), datasets=[profiler.record(options)])
        write_pages(page, Path(out))
    if not onset:
        return analysis
    found, missing = profiler.onset, profiler.missing
    reasons = [f"no onset: {missing[part]}" for part in ("path", "onset") if part in missing]
    return replace(analysis, onset=found, notes=(*analysis.notes, *reasons * (found is None)))
