"""``verify replay``: run a saved counterexample again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from verify.answers import Answer, folded
from verify.claims import Case, Claim
from verify.errors import InputError, InternalFault
from verify.model import Problem
from verify.papers import PAPER
from verify.problems import problem_of, record_of
from verify.quantities import Quantity, parse_condition, parse_statement
from verify.records import storage
from verify.records.counterexamples import SCHEMA, Counterexample
from verify.records.verdicts import Basis, Verdict, in_words
from verify.runner import discovery, trials
from verify.runner.checking import Run
from verify.runner.conjectures import claim_of
from verify.runner.fingerprint import rule_digest
from verify.runner.ledger import Ledger
from verify.runner.lemmas import Lemmas

_EDITED_RULE = (
    "The rule's file, or one that it reads, has been edited since this counterexample was saved. "
    "The verdict is about the rule as it is now."
)


@dataclass(frozen=True)
class Replay(Answer):
    """What the claim's checks say today about a saved problem."""

    claim: str
    problem: Problem
    verdict: Verdict
    summary: str
    basis: Basis | None = None
    dropped: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return self.verdict.exit_status

    def _json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "verdict": self.verdict,
            "basis": self.basis,
            "summary": self.summary,
            "dropped": list(self.dropped),
            "notices": list(self.notices),
            "counterexample": msgspec.to_builtins(record_of(self.problem)),
        }

    def __str__(self) -> str:
        verdict = in_words(self.verdict, self.basis)
        without = f", without assuming {', '.join(self.dropped)}" if self.dropped else ""
        lines = [self.claim + without, f"on {self.problem}", folded(f"{verdict}: {self.summary}")]
        return "\n".join([*lines, *map(folded, self.notices)])


def replay(path: str | Path, claim_file: str | Path | None = None) -> Replay:
    """Check the saved problem afresh; the file's own verdict is not trusted.

    A user's claim is loaded from the file that the counterexample names, or from ``claim_file``.
    """
    saved = storage.load(Path(path), Counterexample, SCHEMA, "a saved counterexample")
    problem = problem_of(saved, Path(path).parent)
    claim = _claim(saved, problem, Path(path), claim_file)
    trial = trials.run_trial(claim, Case(problem), "data", saved.dropped)
    if trial.crash is not None:
        raise (InputError if trial.crash.status == 2 else InternalFault)(trial.crash.message)
    variants = [Ledger(claim, saved.dropped)] if saved.dropped else []
    found = Lemmas(variants, Run(problem).in_general).limited(claim, trial.evidence)
    title = ", assuming ".join(filter(None, [saved.statement, " and ".join(saved.assumed)]))
    dropped = tuple(a.name for a in claim.assumes if a.name in saved.dropped)
    edited = saved.rule_digest not in ("", rule_digest(problem))
    notices = (_EDITED_RULE,) * edited
    name = title or saved.claim
    return Replay(name, problem, found.verdict, found.summary, found.basis, dropped, notices)


def _claim(
    saved: Counterexample, problem: Problem, path: Path, claim_file: str | Path | None
) -> Claim:
    if saved.statement:
        own = [Quantity(*definition) for definition in saved.definitions.items()]
        statement = parse_statement(saved.statement, own)
        problem.require_meaning(statement.left - statement.right)
        assumed = [parse_condition(text, own) for text in saved.assumed]
        return claim_of(statement, "all", assumed, rigorous=True)
    if claim_file is not None:
        return discovery.find(Path(claim_file), saved.claim)
    if not saved.file:
        return discovery.find(PAPER.folder, saved.claim)
    named = path.parent / saved.file
    if named.suffix != ".py" or not named.is_file():
        raise InputError(f"the claim file {named} is missing. Say where it is with --claim-file.")
    return discovery.find(named, saved.claim)
