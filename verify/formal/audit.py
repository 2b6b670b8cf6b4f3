"""Asking Coq what compiled theorems state and assume, and reading its answers.

Nothing is imported until the questions that matter are answered, so no notation of the audited
file can change them.
"""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verify.formal.sources import Source

STANDARD_AXIOMS = (
    "Coq.Logic.Classical_Prop.classic",
    "Coq.Logic.FunctionalExtensionality.functional_extensionality_dep",
    "Coq.Reals.ClassicalDedekindReals.sig_forall_dec",
    "Coq.Reals.ClassicalDedekindReals.sig_not_dec",
)
"""What the real numbers of Coq's standard library rest on."""

# Coq prints the shortest name that leads to a constant. These are all that a standard axiom can
# have, and Coq is asked where each of them leads.
_SHORT_NAMES = [
    name.split(".", cut)[-1] for name in STANDARD_AXIOMS for cut in range(name.count(".") + 1)
]

_PRINTING = ["Set Printing Width 90.", "Set Printing Depth 100000.", "Set Printing Coercions."]

_SHAPE = """\
Goal Coq.Init.Logic.True.
Redirect "shape-{number}"
  let statement := type of @{name} in
  lazymatch type of statement with
  | Prop =>
    lazymatch statement with
    | Coq.Init.Logic.not _ => idtac "negation"
    | _ -> Coq.Init.Logic.False => idtac "negation"
    | _ => idtac "proposition"
    end
  | _ => idtac "other"
  end.
Abort."""


@dataclass(frozen=True)
class Audit:
    """What Coq says of some theorems of one file."""

    statements: dict[str, str]
    """By the theorem's full name."""
    shapes: dict[str, str]
    """Each statement is a "negation", another "proposition", or something "other"."""
    axioms: list[str]
    """The standard axioms that any of them uses, by their full names."""
    objections: list[str]
    """All else that any of them assumes, in Coq's words."""


def script(source: Source, names: Sequence[str]) -> str:
    """The questions, each of whose answers goes to a file of its own.

    Tracing a proof back to its axioms takes seconds, mostly in the library of real numbers. So it
    is done once, for a term that mentions all the theorems.
    """
    together = "".join(f"let t{number} := @{name} in " for number, name in enumerate(names))
    return "\n".join(
        [
            f"Require {source.module}.",
            'Set Default Proof Mode "Classic".',
            *_PRINTING,
            *(_SHAPE.format(number=number, name=name) for number, name in enumerate(names)),
            f"Definition audited := {together}Coq.Init.Logic.I.",
            'Redirect "assumptions" Print Assumptions audited.',
            *(f'Redirect "name-{n}" Locate Term {name}.' for n, name in enumerate(_SHORT_NAMES)),
            *source.preamble(),
            *_PRINTING,
            *(f'Redirect "statement-{n}" Check @{name}.' for n, name in enumerate(names)),
            "",
        ]
    )


def read(names: Sequence[str], answers: Mapping[str, str]) -> Audit:
    """Make sense of the answers. Whatever is not understood counts against the theorems."""
    meant = {}
    for number, name in enumerate(_SHORT_NAMES):
        if found := re.match(r"Constant\s+(\S+)", answers.get(f"name-{number}", "")):
            meant[name] = found[1]
    axioms, objections = [], []
    # An entry begins in the first column. Its type may follow on further lines.
    entries = re.split(r"\n(?=[^\s:])", answers.get("assumptions", "").strip())
    for entry in (" ".join(entry.split()) for entry in entries):
        name, typed, _ = entry.partition(" : ")
        if typed and meant.get(name) in STANDARD_AXIOMS:
            axioms.append(meant[name])
        elif entry not in ("Axioms:", "Closed under the global context"):
            objections.append(meant.get(name, name).removesuffix(".") or "(Coq gave no answer)")
    return Audit(
        {name: _statement(answers.get(f"statement-{n}", "")) for n, name in enumerate(names)},
        {name: answers.get(f"shape-{n}", "").strip() for n, name in enumerate(names)},
        sorted(axioms),
        objections,
    )


def _statement(printed: str) -> str:
    """The type in an answer to ``Check``, which is the name and then "     : type"."""
    return textwrap.dedent(" " * 7 + printed.partition("\n     : ")[2]).strip()
