"""The seven verdicts, how strong each is, and what one can rest on."""

import enum
from collections.abc import Iterable


class Verdict(enum.StrEnum):
    """How far a statement was established, from the strongest to the most damning."""

    PROVED = "proved"
    CERTIFIED = "certified"
    SUPPORTED = "supported"
    INAPPLICABLE = "inapplicable"
    INCONCLUSIVE = "inconclusive"
    CONTRADICTED = "contradicted"
    REFUTED = "refuted"

    @property
    def holds(self) -> bool:
        """Whether this is evidence for the statement."""
        return self in (Verdict.PROVED, Verdict.CERTIFIED, Verdict.SUPPORTED)

    @property
    def fails(self) -> bool:
        """Whether this is evidence against the statement."""
        return self in (Verdict.CONTRADICTED, Verdict.REFUTED)

    @property
    def rank(self) -> int:
        """0 for ``proved``, rising to 6 for ``refuted``."""
        return list(Verdict).index(self)

    @property
    def exit_status(self) -> int:
        """The status of a command that answers with this verdict."""
        return 0 if self.holds else 1 if self.fails else 3

    @property
    def meaning(self) -> str:
        """One sentence for a reader who has not met the word."""
        return _MEANINGS[self]


_MEANINGS = {
    Verdict.PROVED: "Holds for every input that meets the assumptions, by an argument that ran.",
    Verdict.CERTIFIED: "Rigorous on the stated datasets and range of t, and on those only.",
    Verdict.SUPPORTED: "Prediction and computation agree on the stated cases. Not a proof.",
    Verdict.INAPPLICABLE: "Not tested in this run, for the reason given with the claim.",
    Verdict.INCONCLUSIVE: "The method could not decide, or a control was not rejected.",
    Verdict.CONTRADICTED: "The computations agree with each other and not with the statement. "
    "There is no rigorous witness.",
    Verdict.REFUTED: "There is a rigorous counterexample.",
}


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict of statements taken together. Those that do not apply are left out."""
    applicable = (verdict for verdict in verdicts if verdict is not Verdict.INAPPLICABLE)
    return max(applicable, key=lambda verdict: verdict.rank, default=Verdict.INAPPLICABLE)


class Basis(enum.StrEnum):
    """What a verdict rests on, from the least that must be trusted to the most."""

    KERNEL = "kernel"
    COROLLARY = "corollary"
    SOLVER = "solver"
    CHECKER = "checker"
    CHECKER_AND_SERIES = "checker+series"
    EXACT = "exact"
    COMPUTED = "computed"
    ASSERTED = "asserted"

    @property
    def words(self) -> str:
        """A short phrase to follow the verdict."""
        return _BASES[self][0]

    @property
    def meaning(self) -> str:
        """What a reader must trust, to follow "It rests on"."""
        return _BASES[self][1]


_BASES = {
    Basis.KERNEL: ("by Coq's kernel", "a theorem that Coq checked on the machine that ran this"),
    Basis.COROLLARY: ("from Coq's theorems", "theorems that Coq checked, and the series ring"),
    Basis.SOLVER: (
        "by solvers",
        "steps that z3, sympy or balls decided, in an outline that the reader joins up",
    ),
    Basis.CHECKER: ("by the checker", "a document that the certificate checker accepted"),
    Basis.CHECKER_AND_SERIES: (
        "by the checker and series",
        "a document that the certificate checker accepted, and the series ring",
    ),
    Basis.EXACT: ("by exact arithmetic", "exact or ball arithmetic outside the checker"),
    Basis.COMPUTED: ("by computation", "expansions and trajectories, with estimated errors"),
    Basis.ASSERTED: ("as asserted", "the claim file's own word, which no tool checked"),
}


def weakest_basis(bases: Iterable[Basis | None]) -> Basis | None:
    """The basis of findings taken together: the one that trusts most."""
    return max(filter(None, bases), key=list(Basis).index, default=None)


def in_words(verdict: Verdict | None, basis: Basis | None) -> str:
    """A verdict with its basis.

    >>> in_words(Verdict.PROVED, Basis.ASSERTED), in_words(None, None)
    ('proved as asserted', 'error')
    """
    return f"{verdict} {basis.words}" if verdict and basis else str(verdict or "error")
