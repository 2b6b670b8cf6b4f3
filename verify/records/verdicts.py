"""The seven verdicts, and how strong each is."""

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
    Verdict.INAPPLICABLE: "A named assumption is false here.",
    Verdict.INCONCLUSIVE: "Precision, horizon or budget ran out before the method could decide.",
    Verdict.CONTRADICTED: "The computations agree with each other and not with the statement. "
    "There is no rigorous witness.",
    Verdict.REFUTED: "There is a rigorous counterexample.",
}


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict of statements taken together. Those that do not apply are left out."""
    applicable = (verdict for verdict in verdicts if verdict is not Verdict.INAPPLICABLE)
    return max(applicable, key=lambda verdict: verdict.rank, default=Verdict.INAPPLICABLE)
