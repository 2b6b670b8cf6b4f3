"""Coq source files: where a name leads, what a file requires, and what it may not contain."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verify.errors import InputError, InternalFault, VerifyError

OURS = "ImplicitBias"
"""The logical root of the development that ships with the workbench."""
USERS = "User"
"""The logical root of the files beside a user's claim."""

_WORD = r"[A-Za-z_][A-Za-z0-9_']*"
_PATH = rf"{_WORD}(?:\.{_WORD})*"
_REQUIRE = re.compile(
    rf"(?:\bFrom\s+({_PATH})\s+|\b)Require\s+(?:(Import|Export)\s+)?({_PATH}(?:\s+{_PATH})*)\s*\."
)
_UNPROVED = re.compile(r"(?<![\w'])(?:Admitted|Axioms?|Conjectures?)(?![\w'])")
_OUTSIDE = re.compile(r"(?<![\w'])(?:Load|LoadPath|ML\s+(?:Module|Path))(?![\w'])")
# Coq can forget that a check was off, when a functor inlines what was defined without it.
_UNCHECKED = re.compile(r"Unset\s+(?:Guard|Positivity|Universe)\s+Checking|bypass_check")


def validate_name(name: object) -> None:
    """Raise unless this is a file's name and a theorem's, with nothing that Coq could run."""
    if not (isinstance(name, str) and re.fullmatch(rf"{_WORD}\.{_PATH}", name)):
        raise InputError(
            f'{name!r} cannot name a Coq theorem. Write "File.theorem" for one in File.v.'
        )


def fault(ours: bool, message: str) -> VerifyError:
    """The error for a fault in our development, or else in a user's."""
    return InternalFault(message) if ours else InputError(message)


def without_comments(text: str) -> str:
    """Coq's text with each comment blanked. The lines keep their numbers.

    >>> without_comments('a (* b (* c *) "*)" *) d "(*"').split()
    ['a', 'd', '"(*"']
    """
    kept, depth = [], 0
    for piece in re.split(r'(\(\*|\*\)|"[^"]*")', text):
        depth += piece == "(*"
        kept.append(" " + "\n" * piece.count("\n") if depth else piece)
        depth -= piece == "*)" and depth > 0
    return "".join(kept)


@dataclass(frozen=True, eq=False)
class Source:
    """One file as it was read. Only these bytes are ever compiled."""

    module: str
    """Its full name in Coq, such as ``ImplicitBias.Library.Sums``."""
    path: Path
    content: bytes
    code: str
    """The text without its comments."""
    needs: tuple["Source", ...]
    """The files that it requires. Installed libraries are left to Coq."""
    imports: tuple["Source", ...]
    """Those of them whose names it brings into scope."""

    @property
    def ours(self) -> bool:
        """Whether the file ships with the workbench."""
        return self.module.startswith(f"{OURS}.")

    @property
    def name(self) -> str:
        """The file's path below its root, as messages give it."""
        return "/".join(self.module.split(".")[1:]) + ".v"

    @cached_property
    def closure(self) -> tuple["Source", ...]:
        """All that must be compiled for this file, in order, and the file itself last."""
        return (*closure_of(self.needs), self)

    def theorems(self) -> list[str]:
        """The full names of what the file declares as a ``Theorem``."""
        names = re.findall(rf"^Theorem\s+({_WORD})", self.code, re.MULTILINE)
        return [f"{self.module}.{name}" for name in names]

    def preamble(self) -> list[str]:
        """The sentences that give short names and notations to its statements when printed.

        Users' files give none: one may call anything ``False``, or write anything as ``=``.
        """
        users = {file.module.rpartition(".")[2] for file in self.closure if not file.ours}
        sentences = [
            f"{f'From {prefix} ' if prefix else ''}Require Import {name}."
            for prefix, imported, names in _REQUIRE.findall(self.code)
            for name in names.split()
            if imported and name.rpartition(".")[2] not in users
        ]
        return [*sentences, f"Import {self.module}."] if self.ours else sentences


def closure_of(sources: Iterable[Source]) -> list[Source]:
    """These files and all that they require, each after its own requirements."""
    return list(dict.fromkeys(file for source in sources for file in source.closure))


class Sources:
    """Reads each file once: ours from the folder ``ours``, and users' from theirs."""

    def __init__(self, ours: Path) -> None:
        self.ours = ours
        self._read: dict[tuple[Path, str], Source] = {}

    def all_ours(self) -> list[Source]:
        """Every file of our development."""
        return [self._source(module, self.ours) for module in self._our_modules]

    def locate(self, theorem: str, folder: Path | None) -> tuple[Source, str]:
        """A theorem's file and its full name. ``folder`` is the user's, or None for ours."""
        validate_name(theorem)
        root = OURS if folder is None else USERS
        full = theorem if theorem.startswith(f"{OURS}.") else f"{root}.{theorem}"
        words = full.split(".")
        home = self.ours if folder is None or words[0] == OURS else folder
        for length in range(len(words) - 1, 1, -1):
            if _path(module := ".".join(words[:length]), home).is_file():
                return self._source(module, home), full
        missing = _path(".".join(words[:-1]), home)
        raise fault(folder is None, f"the Coq theorem {theorem} has no file: {missing} is missing.")

    @cached_property
    def _our_modules(self) -> list[str]:
        files = sorted(file.relative_to(self.ours) for file in self.ours.rglob("*.v"))
        modules = (".".join([OURS, *file.with_suffix("").parts]) for file in files)
        return [module for module in modules if re.fullmatch(_PATH, module)]

    def _source(self, module: str, home: Path, above: tuple[str, ...] = ()) -> Source:
        ours = module.startswith(f"{OURS}.")
        home = self.ours if ours else home
        if (home, module) in self._read:
            return self._read[home, module]
        path = _path(module, home)
        if module in above:
            raise fault(ours, f"{path} requires itself, through other files or directly.")
        try:
            content = path.read_bytes()
        except OSError as error:
            raise fault(ours, f"cannot read {path}: {error.strerror}.") from None
        code = without_comments(content.decode(errors="replace"))
        for pattern, why in (
            (_UNPROVED, "leaves a statement unproved. Prove it, or make it a hypothesis"),
            (_UNCHECKED, "switches off one of the kernel's checks. Leave it on"),
            (_OUTSIDE, "reads a file whose changes would go unnoticed. Use Require"),
        ):
            if found := pattern.search(code):
                line = code.count("\n", 0, found.start()) + 1
                raise fault(ours, f"{path}, line {line}: {' '.join(found[0].split())} {why}.")
        required = [
            (self._source(meant, home, (*above, module)), bool(imported))
            for prefix, imported, names in _REQUIRE.findall(code)
            for name in names.split()
            for meant in self._meant(prefix, name, None if ours else home)
        ]
        needs = tuple(dict.fromkeys(source for source, _ in required))
        imports = tuple(source for source, imported in required if imported)
        self._read[home, module] = Source(module, path, content, code, needs, imports)
        return self._read[home, module]

    def _meant(self, prefix: str, name: str, folder: Path | None) -> list[str]:
        """The modules that ``From prefix Require name`` may mean, installed libraries apart."""
        full = f"{prefix}.{name}" if prefix else name
        if full in self._our_modules:
            return [full]
        if prefix.partition(".")[0] == OURS:
            below = (module for module in self._our_modules if module.startswith(f"{prefix}."))
            return [module for module in below if module.endswith(f".{name}")]
        own = full if full.startswith(f"{USERS}.") else f"{USERS}.{full}"
        return [own] if folder is not None and _path(own, folder).is_file() else []


def _path(module: str, home: Path) -> Path:
    return home.joinpath(*module.split(".")[1:]).with_suffix(".v")
