"""Writing a counterexample down: exact JSON to replay, and a short script to send to an author."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from string import Template

import msgspec
from msgspec.structs import replace

from verify import geometry
from verify.claims import Claim
from verify.errors import InputError
from verify.files import content_of, write_beside
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.numbers import rational_text
from verify.problems import record_of
from verify.quantities import Quantity
from verify.records import storage
from verify.records.counterexamples import SCHEMA, Counterexample
from verify.records.problems import SETTINGS
from verify.records.verdicts import Verdict
from verify.runner import discovery
from verify.runner.fingerprint import rule_digest

FOLDER = "counterexamples"

_HEADER = Template('''\
"""A counterexample. Run this file with Python 3."""

${imports}BREAKS = $breaks
FINDING = $finding
ROWS = $rows  # Each row is y*x, and has a term of its own in the loss.
LOSS = $loss
STEP = $step
INIT = $init
''')

_ROWS_BESIDE = 'json.loads(Path(__file__).with_suffix(".json").read_bytes())["rows"]'

_PLAIN_LOOP = Template("""\
# The SVM of each level, and the rows that it leaves to the next: margin 1, but dual 0.
W_HAT = $w_hat
ZERO_DUAL = $zero

import math
from fractions import Fraction


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def floats(vector):
    return [float(Fraction(x)) for x in vector]


print("Statement:", BREAKS, "\\nFinding:", FINDING)
for level, (svm, zero) in enumerate(zip(W_HAT, ZERO_DUAL), 1):
    margins = [str(dot(map(Fraction, row), map(Fraction, svm))) for row in ROWS]
    print(f"Level {level}: SVM {svm}, exact margins {margins}, rows with dual 0: {zero}")

print("Plain gradient descent, in floats. It shows the trend; `verify iterate` goes to any t.")
print(f"{'t':>8} {'loss':>11} {'residual':>11} {'angle_gap':>11} {'margin_gap':>11}  w")
rows, w, svm, step = [floats(row) for row in ROWS], floats(INIT), floats(W_HAT[0]), Fraction(STEP)
for t in range(1, 10**5 + 1):
    tails = [math.exp(min(700, -dot(row, w))) for row in rows]
    pulls = tails if LOSS == "exp" else [e / (1 + e) for e in tails]
    w = [x + float(step) * dot(pulls, column) for x, column in zip(w, zip(*rows))]
    if math.log10(t).is_integer() and any(w):
        tails = [math.exp(min(700, -dot(row, w))) for row in rows]
        loss = sum(tails if LOSS == "exp" else map(math.log1p, tails))
        residual = math.dist(w, [x * math.log(t) for x in svm])
        angle = 1 - dot(w, svm) / math.hypot(*w) / math.hypot(*svm)
        margin = 1 / math.hypot(*svm) - min(dot(row, w) for row in rows) / math.hypot(*w)
        shown = ", ".join(f"{x:.4g}" for x in w)
        print(f"{t:8} {loss:11.4g} {residual:11.4g} {angle:11.4g} {margin:11.4g}  ({shown})")
""")

_WITH_WORKBENCH = Template("""\
GROUP_SIZE = $group_size
WEIGHTS = $weights  # One for each example, or none. An example adds weight*loss(x.w + shift).
SHIFTS = $shifts
MEAN = $mean
SCHEDULE = $schedule
WEIGHT_DECAY = $weight_decay

from pathlib import Path

import verify  # This problem needs the package implicit-bias-workbench.

data = verify.Dataset(verify.Dataset.from_rows(ROWS).rows, group_size=GROUP_SIZE)
data = data.weighted(WEIGHTS, SHIFTS, mean=MEAN)
rule = $optimizer
problem = verify.Problem(data, LOSS, STEP, INIT, rule, SCHEDULE, WEIGHT_DECAY)
print("Statement:", BREAKS, "\\nFinding:", FINDING)
print(verify.iterate(problem, [10, 1000, 10**5]))
""")


def save_counterexample(
    out: Path,
    broken: Claim | str,
    problem: Problem,
    verdict: Verdict,
    summary: str,
    dropped: Collection[str] = (),
    quantities: Iterable[Quantity] = (),
    assumed: Collection[str] = (),
) -> Path:
    """Save a problem that breaks a claim or a conjecture, and return the JSON file's path.

    The name depends on the content, so one counterexample never replaces another. If a file of
    that name has been edited, it stays, and the counterexample takes the next name.
    """
    folder = out / FOLDER
    record = Counterexample(
        **msgspec.structs.asdict(record_of(problem, folder)),
        schema=SCHEMA,
        verdict=verdict,
        summary=summary,
        dropped=tuple(dropped),
        definitions={quantity.name: quantity.formula for quantity in quantities},
        assumed=tuple(assumed),
        rule_digest=rule_digest(problem),
    )
    if isinstance(broken, str):
        stem, title, record = "conjecture", broken, replace(record, statement=broken)
    else:
        stem, title = _stem(broken.id), f"{broken.id}: {broken.title}"
        file = (
            "" if discovery.is_built_in(broken) else os.path.relpath(broken.path, folder.resolve())
        )
        record = replace(record, claim=broken.id, file=file)
    path = folder / f"{stem}-{hashlib.sha256(msgspec.json.encode(record)).hexdigest()[:8]}.json"
    without = f" (without assuming {', '.join(dropped)})" if dropped else ""
    given = f" (assuming {' and '.join(assumed)})" if assumed else ""
    script = _script(record, problem, title + without + given)
    return write_beside(path, (".json", storage.encode(record)), (".py", script.encode()))


def _stem(claim_id: str) -> str:
    return claim_id.replace(":", "-")


def latest_of(claim_id: str, names: Iterable[str]) -> str:
    """The last of these saved files that is the claim's, as a path from the report's folder."""
    own = re.compile(rf"{re.escape(_stem(claim_id))}-[0-9a-f]{{8}}(-\d+)?\.json")
    return ["", *(f"{FOLDER}/{name}" for name in names if own.fullmatch(name))][-1]


def copy_counterexample(name: str, source: Path, out: Path) -> str:
    """Copy a saved file and its script to another report, if it exists, and return its name there.

    The copies still find the user's claim and rule. Neither of those is run.
    """
    old, new = source / FOLDER, out / FOLDER
    if name != Path(name).name or not name.endswith(".json"):
        return name
    try:
        record = storage.load(old / name, Counterexample, SCHEMA, "a saved counterexample")
    except InputError:
        return name

    def moved(place: str) -> str:
        return place and os.path.relpath(old.resolve() / place, new.resolve())

    copy = replace(record, file=moved(record.file), rule=moved(record.rule))
    files = [(".json", storage.encode(copy))]
    if script := content_of((old / name).with_suffix(".py")):
        files += [(".py", script.replace(repr(record.rule).encode(), repr(copy.rule).encode()))]
    return write_beside(new / name, *files).name


def _script(record: Counterexample, problem: Problem, title: str) -> str:
    """Every value goes in through ``repr``, so a user's text stays a string."""
    values: dict[str, object] = msgspec.structs.asdict(record)
    values |= {"breaks": title, "finding": f"{record.verdict}: {record.summary}"}
    # On long data the exact SVM is too long to read, and the plain loop would take hours.
    solved = None if record.is_long else geometry.solve(problem.data)
    body = _WITH_WORKBENCH
    if (
        isinstance(solved, geometry.Geometry)
        and problem.loss in (LOGISTIC, EXPONENTIAL)
        and problem.is_plain_descent
        and record.group_size == 1
        and not problem.data.is_large
    ):
        body = _PLAIN_LOOP
        values["w_hat"] = [list(map(rational_text, level.w_hat)) for level in solved.levels]
        values["zero"] = [list(level.zero) for level in solved.levels]
    texts = {name: repr(value) for name, value in values.items() if name != "rows"}
    texts["rows"] = _ROWS_BESIDE if record.is_long else repr(record.rows)
    texts["imports"] = "import json\nfrom pathlib import Path\n\n" * record.is_long
    settings = "".join(f", {name}={texts[name]}" for name in SETTINGS)
    texts["optimizer"] = (
        f"verify.load_rule(str(Path(__file__).parent / {record.rule!r}), {record.settings!r})"
        if record.rule
        else f"verify.Optimizer({record.optimizer!r}{settings})"
    )
    return _HEADER.substitute(texts) + body.substitute(texts)
