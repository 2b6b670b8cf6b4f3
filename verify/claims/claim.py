"""The declaration of a claim: one object is its pytest item, its page and its fuzz target."""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, get_args, overload

from verify.claims.assumptions import STANDING, Assumption
from verify.claims.collection import Collection, qualified
from verify.claims.evidence import Evidence, lemma_names
from verify.errors import InputError
from verify.formal.sources import validate_name
from verify.model import Dataset, Problem
from verify.problems import Example
from verify.records.checks import Kind, Note
from verify.records.plots import Plot
from verify.records.results import Mark

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Function = TypeVar("Function", bound=Callable[..., Evidence])
Drawing = TypeVar("Drawing", bound=Callable[..., Plot])


@dataclass(frozen=True)
class Check:
    """A function that tests a claim, on each case or, if it takes no argument, once."""

    function: Callable[..., Evidence]
    kind: Kind
    on: tuple[Example, ...] | None = None
    note: Note | None = None

    @property
    def name(self) -> str:
        """The function's name, which states the fact that it establishes."""
        return self.function.__name__

    @cached_property
    def takes_case(self) -> bool:
        """Whether the function looks at a problem."""
        return bool(inspect.signature(self.function).parameters)

    @property
    def description(self) -> str:
        """The function's docstring."""
        return inspect.getdoc(self.function) or ""


@dataclass(frozen=True)
class Proof:
    """Coq theorems that prove a claim or a step of it, or that refute a control."""

    name: str
    kind: Kind
    theorems: tuple[str, ...]
    trusts: tuple[str, ...] = ()
    description: str = ""


class Definition:
    """A glossary entry. Claims may list it in ``uses``."""

    def __init__(
        self,
        id: str,
        statement: str | None = None,
        *,
        source: str = "",
        mark: Mark = "user",
        uses: "Iterable[str | Definition]" = (),
        collection: Collection | None = None,
    ) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}", id):
            raise InputError(f'"{id}" cannot be an id. Use letters, digits and hyphens.')
        if mark not in get_args(Mark):
            raise InputError(f"{id}: the mark must be one of {', '.join(get_args(Mark))}.")
        frame = sys._getframe(1)
        while frame.f_back is not None and frame.f_globals.get("__name__") == __name__:
            frame = frame.f_back
        text = inspect.cleandoc(statement or frame.f_globals.get("__doc__") or id)
        title, _, body = text.partition("\n\n")
        self.id, self.collection = qualified(id, collection), collection
        self.title = " ".join(title.split()).removesuffix(".")
        self.statement = body or title
        self.source = source
        self.mark = mark
        self.uses = lemma_names(uses)
        self.path = Path(frame.f_code.co_filename).resolve()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"


class Claim(Definition):
    """A statement, with the checks that test it and the controls that test the checks.

    ``statement`` defaults to the file's docstring: a title, a blank line, then Markdown with
    ``$maths$``. Checks run on every one of ``examples`` and of the generated problems that meets
    ``assumes``. ``search`` is True for the problems that all claims share, False for none, or a
    Hypothesis strategy of problems or datasets. With ``on_request``, ``verify check --data`` runs
    the claim only when it is named.
    """

    def __init__(
        self,
        id: str,
        statement: str | None = None,
        *,
        source: str = "",
        mark: Mark = "user",
        uses: "Iterable[str | Definition]" = (),
        collection: Collection | None = None,
        assumes: Iterable[Assumption] = STANDING,
        examples: Iterable[Example] = (),
        search: "bool | SearchStrategy[Problem] | SearchStrategy[Dataset]" = True,
        on_request: bool = False,
    ) -> None:
        super().__init__(id, statement, source=source, mark=mark, uses=uses, collection=collection)
        self.assumes = tuple(assumes)
        self.examples = _several(examples)
        self.search = search
        self.on_request = on_request
        self.checks: list[Check] = []
        self.proofs: list[Proof] = []
        self.plots: list[tuple[Callable[..., Plot], Example | None]] = []
        if not all(isinstance(assumption, Assumption) for assumption in self.assumes):
            raise InputError(f"{id}: assumes must list Assumption objects, such as depth_one.")

    def check(self, function: Function) -> Function:
        """Add evidence for the whole statement."""
        return self._add(Check(function, "check"), function)

    def step(self, function: Function) -> Function:
        """Add evidence for a part of the statement. It lifts the claim to ``supported`` at most."""
        return self._add(Check(function, "step"), function)

    def certificate(self, function: Function) -> Function:
        """Add a costly rigorous check. Searches skip it, and it may fail to decide at no cost."""
        return self._add(Check(function, "certificate"), function)

    def formal(self, *theorems: str, trusts: Iterable[str] = ()) -> None:
        """Name the Coq theorems that together prove the whole statement.

        ``"File.name"`` is a theorem of ``File.v``, beside the claim's file. ``trusts`` lists what
        lies between the theorems and the printed statement.
        """
        self._add_proof("coq_proves_the_statement", "check", theorems, trusts)

    def formal_step(self, *theorems: str, trusts: Iterable[str] = ()) -> None:
        """Name Coq theorems that prove a part. They lift the claim to ``supported`` at most."""
        self._add_proof("coq_proves_{}", "step", theorems, trusts)

    def formal_control(self, theorem: str, variant: str = "") -> None:
        """Name a Coq theorem that negates a nearly true variant. ``variant`` is that, in words."""
        self._add_proof("coq_checks_{}", "control", (theorem,), (), variant)

    @overload
    def control(self, function: Function) -> Function: ...
    @overload
    def control(self, *, on: Example | Sequence[Example]) -> Callable[[Function], Function]: ...
    def control(
        self, function: Function | None = None, *, on: Example | Sequence[Example] | None = None
    ) -> Function | Callable[[Function], Function]:
        """Add a nearly true variant, which must be rejected on each of ``on``.

        ``on`` defaults to the claim's first example. The claim's assumptions do not filter it.
        """
        register = self._controller(on, None)
        return register if function is None else register(function)

    def slip(
        self,
        kind: Literal["erratum", "note"],
        title: str,
        text: str,
        *,
        source: str = "",
        on: Example | Sequence[Example] | None = None,
    ) -> Callable[[Function], Function]:
        """Add a control whose false variant is a slip in the paper, or a tempting misreading.

        ``source`` says where it is, if that is not the claim's own place.
        """
        return self._controller(on, Note(kind, title, inspect.cleandoc(text), source))

    def plot(self, *, on: Example | None = None) -> Callable[[Drawing], Drawing]:
        """Add a plot for the report, drawn on the user's data, or ``on``, or the first example."""

        def register(function: Drawing) -> Drawing:
            self.plots.append((function, on))
            return function

        return register

    def _controller(
        self, on: Example | Sequence[Example] | None, note: Note | None
    ) -> Callable[[Function], Function]:
        cases = None if on is None else _several(on)
        return lambda function: self._add(Check(function, "control", cases, note), function)

    def _add(self, check: Check, function: Function) -> Function:
        self._require_unused(check.name, "Rename one.")
        self.checks.append(check)
        return function

    def _add_proof(
        self, name: str, kind: Kind, theorems: Sequence[str], trusts: Iterable[str], words: str = ""
    ) -> None:
        if not theorems:
            raise InputError(f'{self.id}: name at least one Coq theorem, such as "File.theorem".')
        for theorem in theorems:
            validate_name(theorem)
        name = name.format(theorems[0].rpartition(".")[2])
        self._require_unused(name, "Name all their theorems in one call.")
        trusted = lemma_names(trusts)
        self.proofs.append(Proof(name, kind, tuple(dict.fromkeys(theorems)), trusted, words))

    def _require_unused(self, name: str, advice: str) -> None:
        if name in [check.name for check in self.checks] + [proof.name for proof in self.proofs]:
            raise InputError(f'{self.id} has two checks called "{name}". {advice}')


def _several(examples: Example | Iterable[Example]) -> tuple[Example, ...]:
    return (examples,) if isinstance(examples, str | Dataset | Problem) else tuple(examples)
