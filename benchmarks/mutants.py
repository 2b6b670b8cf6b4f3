"""Misstate each bound that a claim checks, and see whether its named examples notice.

    python benchmarks/mutants.py [--list] [TEXT ...]

With TEXT, only the mutants whose key contains it run. A mutant is killed when a check that held
fails or is no longer decided. Any other must be in ``mutants.toml``, with the reason why it is
true, or as open. The exit status is 1 if one is not, if the table lists one that is dead or gone,
or if a claim that no mutant reaches is not accounted for there. No file is changed.
"""

import argparse
import ast
import copy
import importlib
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import CodeType

from mutants_syntax import Finder, Mutant

from verify.claims import Case, Claim
from verify.papers.soudry2018.increments.majorants import Majorant
from verify.problems import as_problem
from verify.runner.discovery import built_in_claims
from verify.runner.trials import run_trial
from verify.user_code import load_module

ROOT = Path(__file__).resolve().parents[1]
TABLE = Path(__file__).with_suffix(".toml")
FILES = ("theorems/[13-8]_*/*.py", "verify/papers/soudry2018/**/*.py")

CACHED = {
    "lower_reach": ["support-weight-factorisation"],
    "upper_reach": ["support-weight-factorisation", "ansatz-defect-summable"],
    "spread": ["residual-converges", "increment-lemma-strict"],
    "_described": ["general-non-support-term"],
    "descent_energy": ["increment-square-summable", "increment-drift-term"],
}
"""A case keeps what these return. So their mutants get new cases, and name their claims."""

KILLED, CONTROL, CRASHED, SURVIVED = "killed", "killed by a control alone", "crashed", "survived"


def find_mutants() -> list[Mutant]:
    paths = (path for pattern in FILES for path in sorted(ROOT.glob(pattern)))
    return [mutant for path in paths for mutant in Finder(path).mutants()]


def _scaled(value, top, bottom):
    if isinstance(value, Majorant):
        return value.times(Fraction(top, bottom)) if top else Majorant([])
    if isinstance(value, int) and bottom > 1:
        return Fraction(value * top, bottom)
    return value * top / bottom if bottom > 1 else value * top


def _dotted(path: Path) -> str:
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


@contextmanager
def swapped(mutant: Mutant, scope: ast.stmt, **names: object) -> Iterator[None]:
    """Put ``scope`` in the place of the mutant's own, in memory, for every holder of it."""
    path = mutant.path
    is_claim = path.is_relative_to(ROOT / "theorems")
    space = vars(load_module(path) if is_claim else importlib.import_module(_dotted(path)))
    space.update(names)
    code = compile(ast.fix_missing_locations(ast.Module([scope], [])), path, "exec")
    if isinstance(scope, ast.Assign):
        before = dict(space)
        try:
            exec(code, space)
            yield
        finally:
            space.update(before)
        return
    function = (vars(space[mutant.owner]) if mutant.owner else space)[scope.name]
    function = getattr(function, "func", function)
    before = function.__code__
    inner = (c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == scope.name)
    function.__code__ = next(inner)
    try:
        yield
    finally:
        function.__code__ = before


def applied(mutant: Mutant):
    return swapped(mutant, mutant.changed(), _scaled=_scaled)


class Bench:
    """Runs checks on named examples. Each trajectory is computed once, before a mutant uses it."""

    def __init__(self, mutants: list[Mutant]) -> None:
        self.claims = [c for c in built_in_claims() if not c.path.parent.name.startswith("2_")]
        self.cases, self.baselines = {}, {}
        self.reached: set[ast.stmt] = set()
        self.ran: Counter[str] = Counter()
        self.scopes = {m.scope: m for m in mutants if isinstance(m.scope, ast.FunctionDef)}

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Have each function with a mutant say when it runs."""
        scopes = list(self.scopes)
        with ExitStack() as stack:
            for k, (scope, mutant) in enumerate(self.scopes.items()):
                watched = copy.copy(scope)
                watched.body = [*ast.parse(f"_reach({k})").body, *scope.body]
                stack.enter_context(
                    swapped(mutant, watched, _reach=lambda k: self.reached.add(scopes[k]))
                )
            yield

    def served(self, mutant: Mutant) -> list[Claim]:
        """The claims that can reach a mutant: its file's own, or those that import it."""
        if named := CACHED.get(getattr(mutant.scope, "name", "")):
            return [claim for claim in self.claims if claim.id in named]
        module = _dotted(mutant.path)
        module = "verify.papers.soudry2018.increments" if ".increments." in module else module
        return [
            claim
            for claim in self.claims
            if claim.path == mutant.path or f"from {module} " in claim.path.read_text("utf-8")
        ]

    def case(self, example) -> Case:
        problem = as_problem(example)
        return self.cases.setdefault(problem, Case(problem))

    def runs(self, claim: Claim, controls: bool):
        """Each check, or each control, with each of its cases."""
        for check in claim.checks:
            if check.kind in (("control",) if controls else ("check", "step")):
                examples = (check.on or claim.examples[:1]) if controls else claim.examples
                for example in examples if check.takes_case else [None]:
                    yield check, None if example is None else self.case(example)

    def baseline(self, claim, check, case):
        """The verdict with no mutant, and the functions that ran."""
        if (key := (claim.id, check.name, case)) not in self.baselines:
            self.reached = set()
            trial = _run(claim, check, case)
            verdict = trial.evidence.verdict
            if trial.crash or (verdict.holds if check.kind == "control" else verdict.fails):
                raise SystemExit(f"{claim.id}: {check.name} is wrong with no mutant: {trial}")
            self.baselines[key] = verdict, frozenset(self.reached)
        return self.baselines[key]

    def fate(self, mutant: Mutant) -> tuple[str, str]:
        """What becomes of a mutant, and where."""
        cached, crash, claims = getattr(mutant.scope, "name", "") in CACHED, "", set()
        always, renewed = cached or isinstance(mutant.scope, ast.Assign), {None: None}
        for controls in (False, True):
            for claim in self.served(mutant):
                for check, case in self.runs(claim, controls):
                    before, reached = self.baseline(claim, check, case)
                    if not (before.holds or before.fails) or not (
                        always or mutant.scope in reached
                    ):
                        continue
                    self.ran.update({claim.id} - claims)
                    claims.add(claim.id)
                    if cached and case not in renewed:
                        renewed[case] = Case(case.problem)
                        renewed[case].trajectory = case.trajectory
                    with applied(mutant):
                        trial = _run(claim, check, renewed[case] if cached else case)
                    place = f"{claim.id}: {check.name}" + (f" on {case.problem}" if case else "")
                    after = trial.evidence.verdict
                    if trial.crash:
                        crash = crash or f"{place}: {trial.crash.message}"
                    elif not (after.fails if controls else after.holds):
                        return CONTROL if controls else KILLED, f"{after} by {place}"
            if crash:
                return CRASHED, crash
        return SURVIVED, "" if claims else "no named example reaches it"


def _run(claim, check, case):
    alone = copy.copy(claim)
    alone.checks = [replace(check, kind="check")]
    alone.assumes = () if check.kind == "control" else claim.assumes
    return run_trial(alone, case, "example" if case else "none")


def read_table() -> tuple[dict[str, str], set[str]]:
    """The kind of each listed survivor, by key, and the claims that are said to check no bound."""
    table = tomllib.loads(TABLE.read_text("utf-8"))
    kinds = {
        key: kind
        for kind in ("true", "true-for-large-t", "no-statement", "open")
        for entry in table.get(kind, [])
        if entry["why"]
        for key in entry["mutants"]
    }
    return kinds, {claim for entry in table["no-bound"] for claim in entry["claims"]}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="*", help="run only the mutants whose key has one of these")
    parser.add_argument("--list", action="store_true", help="print the keys, and run nothing")
    options = parser.parse_args(arguments)
    every, (listed, boundless) = find_mutants(), read_table()
    chosen = [m for m in every if not options.text or any(x in m.key for x in options.text)]
    if options.list:
        print(*(mutant.key for mutant in chosen), sep="\n")
        return 0
    faults = [f"listed, but gone: {key}" for key in listed.keys() - {m.key for m in every}]
    bench = Bench(chosen)
    counts = {fate: Counter() for fate in (KILLED, CONTROL, CRASHED, SURVIVED)}
    with bench.watching():
        for mutant in chosen:
            fate, place = bench.fate(mutant)
            if fate == KILLED and mutant.key in listed:
                faults.append(f"listed, but killed: {mutant.key}")
            elif fate != KILLED and mutant.key not in listed:
                faults.append(f"{fate}, and not listed: {mutant.key}")
            counts[fate][listed.get(mutant.key, "not listed")] += 1
            print(f"{fate}: {mutant.key}" + (f"\n    {place}" if place else ""), flush=True)
    if not options.text:
        print("\nThe mutants that each claim ran:")
        for claim in bench.claims:
            print(f"{bench.ran[claim.id] or 'no bound':>10}  {claim.id}")
            if bool(bench.ran[claim.id]) == (claim.id in boundless):
                faults.append(f"the table is wrong about whether {claim.id} checks a bound")
    print(f"\n{len(chosen)} mutants, in {time.process_time():.0f} s of CPU")
    for fate, kinds in counts.items():
        split = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        print(f"{kinds.total():>10}  {fate}" + (f": {split}" if split and fate != KILLED else ""))
    print(*(f"open: {m.key}" for m in chosen if listed.get(m.key) == "open"), *faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
