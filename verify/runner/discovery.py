"""Loading claim files by path: the built-in ones and users' own, through the same door."""

import difflib
import graphlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from verify.claims import Assumption, Claim, Definition
from verify.claims.collection import DEFAULT_ID, Paper, qualified
from verify.errors import InputError
from verify.numbers import abbreviated
from verify.papers import COLLECTIONS, PAPER
from verify.records.results import Mark
from verify.user_code import is_at_top_level, load_module

Targets: TypeAlias = Sequence[str | Path | Claim] | str | Path | Claim
"""Claims, or their ids, or the files and folders that hold them."""


def is_built_in(claim: Definition) -> bool:
    """Whether this is a claim of a built-in collection, and not a user's."""
    return home_of(claim) is not None


def home_of(entry: Definition) -> Paper | None:
    """The built-in collection whose folder holds the entry, if one does."""
    return next((c for c in reversed(COLLECTIONS) if entry.path.is_relative_to(c.folder)), None)


def setting_of(claim: Claim) -> tuple[Assumption, ...]:
    """What a claim assumes because its collection takes it for granted."""
    return home.setting(claim.id) if (home := home_of(claim)) and home.setting else ()


def collections(name: str) -> list[Paper]:
    """The built-in collection with this id, or ``all``."""
    if found := [collection for collection in COLLECTIONS if name in (collection.id, "all")]:
        return found
    known = ", ".join(collection.id for collection in COLLECTIONS)
    raise InputError(f'"{abbreviated(str(name))}" is not a collection. Use {known} or all.')


def mark_of(entry: Definition) -> Mark:
    """How a statement relates to the paper. A user's file cannot speak for the paper."""
    return entry.mark if is_built_in(entry) else "user"


def declared_in(path: Path) -> list[Definition]:
    """The claims and definitions of one file, or of every file in a folder, in reading order."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*.py") if not file.name.startswith("_"))
        return [entry for file in files for entry in declared_in(file)]
    values = vars(load_module(path)).values()
    return list(dict.fromkeys(value for value in values if isinstance(value, Definition)))


def find(path: Path, claim_id: str) -> Claim:
    """One claim of one file. Other processes are told of a claim in this way."""
    for entry in declared_in(path):
        if isinstance(entry, Claim) and entry.id == claim_id:
            return entry
    raise InputError(f'{path} has no claim "{claim_id}" at its top level.')


def was_loaded(claim: Definition) -> bool:
    """Whether ``find`` can reach this claim, which it cannot for one made in a notebook."""
    return is_at_top_level(claim, claim.path)


def built_in_claims(collection: str = DEFAULT_ID) -> list[Claim]:
    """The claims of ``paper``, of ``later`` or of ``all``, in reading order."""
    wanted, entries = collections(collection), declared_in(PAPER.folder)
    return [entry for entry in entries if isinstance(entry, Claim) and home_of(entry) in wanted]


def glossary() -> list[Definition]:
    """The built-in definitions."""
    return [entry for entry in declared_in(PAPER.folder) if not isinstance(entry, Claim)]


def select(
    targets: Targets, neighbours: Iterable[Claim] = (), collection: str = DEFAULT_ID
) -> tuple[list[Claim], list[Definition]]:
    """The claims that ids, files and folders name (the collection's if none), and the glossary.

    A bare id is looked for in ``collection`` first, and then in the others, the paper's first.
    They may use each other, the built-in claims, their own files' entries, and ``neighbours``.
    """
    targets = [targets] if isinstance(targets, str | Path | Claim) else targets
    known = {entry.id: entry for entry in _distinct(declared_in(PAPER.folder))}
    chosen: list[Definition] = [] if targets else [*built_in_claims(collection)]
    places = (*collections(collection), *COLLECTIONS)
    for target in targets:
        spellings = [qualified(str(target), place) for place in (*places, None)]
        meant = [name for name in spellings if name in known]
        if isinstance(target, Claim):
            chosen.append(target)
        elif isinstance(target, str) and meant:
            chosen.append(known[meant[0]])
        elif Path(target).suffix == ".py" or Path(target).is_dir():
            chosen += declared_in(Path(target))
        else:
            close = difflib.get_close_matches(str(target), known, n=1)
            hint = f'Did you mean "{close[0]}"?' if close else "`verify claims` lists them."
            raise InputError(f'"{target}" is neither a claim nor a .py file. {hint}')
        if not any(isinstance(entry, Claim) for entry in chosen):
            raise InputError(f"{target} holds no claim to check.")
    beside = [e for c in chosen if was_loaded(c) for e in declared_in(c.path)] if targets else []
    known |= {entry.id: entry for entry in (*neighbours, *beside, *_distinct(chosen))}
    validate_uses(known, chosen)
    claims = [entry for entry in dict.fromkeys(chosen) if isinstance(entry, Claim)]
    return claims, [entry for entry in known.values() if not isinstance(entry, Claim)]


def _distinct(entries: Iterable[Definition]) -> Iterable[Definition]:
    seen: dict[str, Definition] = {}
    for entry in entries:
        if (other := seen.setdefault(entry.id, entry)) is not entry:
            raise InputError(f'"{entry.id}" is declared in both {other.path} and {entry.path}.')
    return seen.values()


def validate_uses(known: dict[str, Definition], chosen: Iterable[Definition]) -> None:
    """Raise if a dependency is unknown, or if the dependencies go round in a circle."""
    for entry in chosen:
        for used in entry.uses:
            if qualified(used) not in known:
                raise InputError(f'{entry.id} uses "{used}", which is no claim or definition.')
    try:
        graphlib.TopologicalSorter({e.id: e.uses for e in known.values()}).prepare()
    except graphlib.CycleError as error:
        raise InputError(
            f"claims use each other in a cycle: {' → '.join(error.args[1])}."
        ) from None
