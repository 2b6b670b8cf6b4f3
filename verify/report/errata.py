"""The slips in the paper's text that a run shows."""

from dataclasses import dataclass

from verify.records.checks import CheckResult, Note
from verify.records.results import ClaimResult, Results
from verify.records.text import counted


@dataclass(frozen=True)
class Slip:
    """An erratum or a note, with the control that ran its faulty statement."""

    claim: ClaimResult
    control: CheckResult
    note: Note

    @property
    def whose(self) -> str:
        """What its title must add, if it is not our finding on the paper."""
        return " (from a user's file)" * (self.claim.mark == "user")

    @property
    def confirmed(self) -> bool:
        """Whether this run did reject the faulty statement."""
        return self.control.verdict is not None and self.control.verdict.fails


def slips(results: Results, kind: str) -> list[Slip]:
    """The run's errata, or its notes, in the order of the paper."""
    pairs = ((claim, control) for claim in results.claims for control in claim.controls)
    return [Slip(claim, c, c.note) for claim, c in pairs if c.note and c.note.kind == kind]


def finds_every_slip(results: Results) -> bool:
    """Whether the controls of all the paper's claims ran, so that no erratum is missing."""
    without_coq = any(claim.not_rechecked for claim in results.claims)
    return results.left_out == [] and not (results.data or without_coq)


def slips_in_words(results: Results) -> list[str]:
    """How many errata and notes the run confirmed, as sentences."""
    errata, notes = (
        [slip for slip in slips(results, kind) if slip.confirmed and slip.claim.mark != "user"]
        for kind in ("erratum", "note")
    )
    sentences = []
    if errata:
        mended = all(slip.claim and not slip.claim.dropped for slip in errata)
        subject = "The corrected statement holds" if len(errata) == 1 else "Corrected, each holds"
        places = f"{counted(len(errata), 'place')}, in the version that we read."
        whole = finds_every_slip(results)
        opening = "The" if whole else "This run shows that the"
        sentences.append(f"{opening} printed text slips in {places}")
        sentences += [f"{subject} up."] * mended
        sentences += ["That count covers this run only."] * (not whole)
    if notes:
        verb = "shows" if len(notes) == 1 else "show"
        sentences.append(
            f"On the errata page, {counted(len(notes), 'note')} {verb} where a hypothesis or "
            "a careful reading is needed; a note alleges no error."
        )
    return sentences
