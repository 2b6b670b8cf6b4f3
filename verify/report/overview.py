"""The report's first words: what a run shows, and no more than that."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from verify.records.results import CheckResult, ClaimResult, CollectionRecord, Note, Results
from verify.records.verdicts import Basis, Verdict, in_words
from verify.report.dependencies import Dependencies
from verify.report.words import UNCHECKED, counted, listed, meaning

Tone = Literal["holds", "open", "fails"]


@dataclass(frozen=True)
class Slip:
    """An erratum or a note, with the control that ran its faulty statement."""

    claim: ClaimResult
    control: CheckResult
    note: Note

    @property
    def confirmed(self) -> bool:
        """Whether this run did reject the faulty statement."""
        return self.control.verdict is not None and self.control.verdict.fails


@dataclass(frozen=True)
class Overview:
    """A headline and the plain words under it."""

    headline: str
    tone: Tone
    paragraphs: list[str]
    attention: list[ClaimResult]
    """The claims that failed, crashed or stayed open, the worst first."""


def slips(results: Results, kind: str) -> list[Slip]:
    """The run's errata, or its notes, in the order of the paper."""
    pairs = ((claim, control) for claim in results.claims for control in claim.controls)
    return [Slip(claim, c, c.note) for claim, c in pairs if c.note and c.note.kind == kind]


def overview(results: Results) -> Overview:
    """Say whether the claims hold, how strongly, on what, and where the paper slips."""
    first, *rest = results.parts().values()
    found = _overview(first)
    if not rest:
        return found
    # The later results neither strengthen nor weaken what is said of the paper.
    later = _overview(rest[0])
    headline, tone = found.headline, found.tone
    if later.attention:
        headline += f" Among the later results, {later.headline[0].lower()}{later.headline[1:]}"
        tone = "fails" if "fails" in (tone, later.tone) else "open"
    words = " ".join([*_later(rest[0]), *_strength(rest[0]), *_trouble(rest[0])])
    return Overview(headline, tone, [*found.paragraphs, words], found.attention + later.attention)


def _outcomes(results: Results) -> tuple[list[ClaimResult], ...]:
    """The claims that hold, that fail, that crashed, and that were not decided."""
    claims = results.claims
    return (
        [c for c in claims if c.verdict and c.verdict.holds],
        [c for c in claims if c.verdict and c.verdict.fails],
        [c for c in claims if c.verdict is None],
        [c for c in claims if c.verdict is Verdict.INCONCLUSIVE],
    )


def _overview(results: Results) -> Overview:
    claims = results.claims
    holding, failing, crashed, undecided = _outcomes(results)
    unsettled = crashed + undecided
    tone: Tone = "open"
    if failing:
        headline, tone = _failure(results, failing), "fails"
    elif unsettled:
        headline = _left_open(claims, unsettled)
    elif holding:
        headline, tone = _success(results, holding)
    else:
        headline = _nothing_applies(results)
    proved = _by_the_kernel(results)
    if proved and tone == "holds":
        # The proofs lead, and what would have been the headline follows them.
        headline, proved = proved[0], proved[1:] + [headline] * (len(claims) > 1)
    groups = [
        proved,
        _scope(results) + _later(results) + _trouble(results) + results.notices,
        _main_theorem(results) + _other_papers(results) + _strength(results),
        _slips(results),
    ]
    paragraphs = [" ".join(sentences) for sentences in groups if sentences]
    return Overview(headline, tone, paragraphs, failing + unsettled)


def _of_the_paper(claim: ClaimResult) -> bool:
    return claim.mark not in ("user", "extension")


def _in_its_collection(claim: ClaimResult) -> bool:
    return claim.mark != "user" and not claim.is_later


def _by_the_kernel(results: Results) -> list[str]:
    """Which of the paper's statements Coq proved in this run. The first sentence stands alone."""
    own = filter(_of_the_paper, results.claims)
    proved = [c for c in own if (c.verdict, c.basis) == (Verdict.PROVED, Basis.KERNEL)]
    if not proved:
        return []
    ids = [claim.id for claim in proved]
    paper = results.paper or CollectionRecord("", "", "")
    named = [words for name, words in paper.results.items() if name in ids]
    if len(ids) == 1:
        what = f"our reconstruction of the paper's claim {ids[0]}"
    elif paper.headline in ids:
        what = f"our reconstructions of the main theorem and {len(ids) - 1} more of the paper's "
        what, named = what + "statements", named[1:]
    else:
        what = f"our reconstructions of {len(ids)} of the paper's statements"
    sentences = [f"Coq proves {what}, for all data that meet the assumptions."]
    if named and len(ids) > 1:
        sentences.append(f"They include {listed(named)}.")
    sentences.append("A claim's page shows its Coq statement beside the typeset one.")
    checks = [check for claim in proved for check in claim.checks if check.basis is Basis.KERNEL]
    if trusted := list(dict.fromkeys(name for check in checks for name in check.trusts)):
        sentences.append(f"Taken on trust between the two: {'; '.join(trusted)}.")
    return sentences


def _standing(claim: ClaimResult) -> str:
    """The verdict, which never goes without saying that it is only asserted."""
    return in_words(claim.verdict, claim.basis if claim.basis is Basis.ASSERTED else None)


def _where(results: Results) -> str:
    return " on this data" if results.data else ""


def _failure(results: Results, failing: list[ClaimResult]) -> str:
    subject = f"{len(failing)} of {len(results.claims)} claims fail"
    if len(failing) == 1:
        subject = f"The claim {failing[0].id} is {_standing(failing[0])}"
    if all(claim.dropped for claim in failing):
        names = list(dict.fromkeys(name for claim in failing for name in claim.dropped))
        return f"{subject} without the assumption{'s' * (len(names) > 1)} {listed(names)}."
    return f"{subject}{_where(results)}."


def _left_open(claims: list[ClaimResult], unsettled: list[ClaimResult]) -> str:
    if len(claims) == 1:
        cause = "is undecided" if unsettled[0].verdict else "could not be checked: a check crashed"
        return f"The claim {claims[0].id} {cause}."
    verb = "is" if len(unsettled) == 1 else "are"
    return f"No claim fails, but {len(unsettled)} of {len(claims)} {verb} not settled."


def _success(results: Results, holding: list[ClaimResult]) -> tuple[str, Tone]:
    total = len(results.claims)
    if results.coverage is not None:
        searched = f"No counterexample was found in {counted(results.coverage.problems, 'problem')}"
        if not results.coverage.complete:
            return f"{searched}, before the search was interrupted.", "open"
        return f"{searched}.", "holds"
    if total == 1:
        return f"The claim {holding[0].id} is {_standing(holding[0])}{_where(results)}.", "holds"
    if results.gordan is not None:
        return "This data is not separable, so the paper's main theorem does not apply.", "open"
    if results.data and (theorem := _theorem(results)) is not None and not theorem:
        return "The main theorem does not apply here, but the claims that do hold up.", "open"
    if results.data:
        return "Every claim checked that applies to this data holds up.", "holds"
    if len(holding) < total:
        return f"{len(holding)} of {total} claims hold up; no case tested the rest.", "open"
    if results.left_out == []:
        errata = any(slip.confirmed for slip in slips(results, "erratum"))
        return f"The paper's results hold up{', with slips in its text' * errata}.", "holds"
    return f"{'Both' if total == 2 else f'All {total}'} claims checked here hold up.", "holds"


def _nothing_applies(results: Results) -> str:
    if not results.claims:
        return "No claim was checked."
    if results.gordan is not None:
        return "This data is not separable, so no claim checked here applies."
    if len(results.claims) == 1:
        return f"The claim {results.claims[0].id} does not apply{_where(results)}."
    return f"No claim checked here applies{_where(results)}."


def _scope(results: Results) -> list[str]:
    """What the run looked at."""
    claims, sentences = results.claims, []
    if results.data:
        sentences.append(f"The claims were checked on one problem alone: {results.data}.")
    if results.gordan is not None:
        sentences.append(
            "No direction classifies every row correctly: a weighted average of the rows is "
            "exactly zero."
        )
    if (coverage := results.coverage) is not None:
        ending = "" if coverage.complete else ", and did not finish"
        sentences.append(
            f"A fuzzing campaign tried {counted(len(claims), 'claim')} on "
            f"{counted(coverage.problems, 'generated problem')}{ending}. "
            "A search can break a claim, but cannot prove it."
        )
    if dropped := list(dict.fromkeys(name for claim in claims for name in claim.dropped)):
        sentences.append(
            f"It left out {listed(dropped)} on purpose, so a failure may show only that an "
            "assumption is needed."
        )
    users = sum(claim.mark == "user" for claim in claims)
    if users == len(claims) > 0:
        subject = "This claim comes" if users == 1 else "These claims come"
        sentences.append(f"{subject} from a user's file. The run is no verdict on the paper.")
    elif users:
        verb = "comes" if users == 1 else "come"
        sentences.append(f"{users} of the claims {verb} from a user's file, not from the paper.")
    if results.left_out and not results.data and any(map(_in_its_collection, claims)):
        sentences.append(
            f"This is not the whole paper: the run left out {len(results.left_out)} of the "
            "built-in claims."
        )
    return sentences


def _later(results: Results) -> list[str]:
    """Whose statements the later results are."""
    count = sum(claim.is_later for claim in results.claims)
    return [
        f"The run checked {counted(count, 'later result')}. The statements there are our own, and "
        "of later papers only abstracts were read, so this is no verdict on any paper."
    ] * bool(count)


def _trouble(results: Results) -> list[str]:
    """What went wrong, and whose statement it was."""
    _, failing, crashed, undecided = _outcomes(results)
    sentences = []
    for verdict, why in (
        (Verdict.REFUTED, "Refuted, by a rigorous counterexample"),
        (Verdict.CONTRADICTED, "Contradicted by the computations, without a rigorous witness"),
    ):
        if found := [claim.id for claim in failing if _standing(claim) == verdict]:
            sentences.append(f"{why}: {listed(found)}.")
    if asserted := [claim.id for claim in failing if claim.basis is Basis.ASSERTED]:
        sentences.append(f"False on the claim file's own word: {listed(asserted)}.")
    if ours := [claim.id for claim in failing if claim.mark == "extension"]:
        sentences.append(f"Our own extension, which the paper does not state: {listed(ours)}.")
    if crashed:
        names = listed([claim.id for claim in crashed])
        sentences.append(f"A check crashed in {names}. A crash is no evidence either way.")
    if slack := [claim.id for claim in undecided if claim.status == 1]:
        sentences.append(
            f"A control was not rejected in {listed(slack)}, so the checks there show nothing."
        )
    if left := [claim.id for claim in undecided if claim.status != 1]:
        sentences.append(f"The method could not decide {listed(left)}.")
    return sentences


def _strength(results: Results) -> list[str]:
    """How strong the evidence for the claims that hold is."""
    total, holding = len(results.claims), _outcomes(results)[0]
    if total == 1:
        return [meaning(claim) for claim in holding]
    asserted = sum(claim.basis is Basis.ASSERTED for claim in holding)
    counts, parts = Counter(c.verdict for c in holding if c.basis is not Basis.ASSERTED), []
    for verdict, phrase in (
        (Verdict.PROVED, "proved for every input"),
        (Verdict.CERTIFIED, "certified on the stated datasets only"),
        (Verdict.SUPPORTED, "supported by computation, which is not proof"),
    ):
        if count := counts.get(verdict):
            parts.append(f"{counted(count, 'is', 'are')} {phrase}")
    if asserted:
        parts.append(f"{asserted} {'is' if asserted == 1 else 'are'} only asserted by a claim file")
    sentences = [f"Of {counted(total, 'claim')}, {listed(parts)}."] if parts else []
    idle = [claim for claim in results.claims if claim.verdict is Verdict.INAPPLICABLE]
    if len(idle) == total:
        return []
    if unmet := sum(bool(claim.skipped or claim.checks) for claim in idle):
        sentences.append(f"{unmet} did not apply, since an assumption is false{_where(results)}.")
    if dataless := len(idle) - unmet:
        why = ", as they take no dataset" if results.data and dataless > 1 else ""
        sentences.append(f"{dataless} had nothing to check in this run{why}.")
    marks = Counter(claim.mark for claim in results.claims if not claim.is_later)
    origins = []
    if ours := marks["extension"]:
        origins.append(counted(ours, "is our own extension", "are our own extensions"))
    if rebuilt := marks["partial"] + marks["re-derived"]:
        origins.append(
            f"{rebuilt} {'is' if rebuilt == 1 else 'are'} re-derived, wholly or in part, "
            + (f"since {results.paper.caveat}" if results.paper else "from its prose")
        )
    return sentences + ([f"Among the {total}, {', and '.join(origins)}."] if origins else [])


def _theorem(results: Results) -> ClaimResult | None:
    headline = results.paper and results.paper.headline
    return next((c for c in results.claims if c.id == headline and _of_the_paper(c)), None)


def _main_theorem(results: Results) -> list[str]:
    theorem = _theorem(results)
    if results.paper is None or theorem is None or theorem.verdict is None:
        return []
    subject = f"The main theorem, that {results.paper.gist},"
    if theorem.verdict is Verdict.INAPPLICABLE and theorem.skipped:
        return [f"{subject} needs the assumption {listed(list(theorem.skipped))}, false here."]
    if not theorem.verdict.holds:
        return []
    graph = Dependencies(results)
    tried = "" if theorem.verdict is Verdict.PROVED else " on the datasets tried"
    sentence = f"{subject} is {theorem.verdict}{_where(results) or tried}"
    weakest = graph.weakest_beneath(theorem.id)
    idle = graph.idle_beneath(theorem.id)
    checked = len(graph.beneath(theorem.id)) - idle
    if weakest == UNCHECKED:
        return [f"{sentence}; not all the claims beneath it were checked."]
    if not checked:
        return [f"{sentence}."]
    claims = f"{counted(checked, 'claim')} beneath it{' that applied' * (idle > 0)}"
    return [f"{sentence}; the weakest verdict among the {claims} is “{weakest}”."]


def _other_papers(results: Results) -> list[str]:
    """Whose statements a user's collections hold, and how each one's main result fares."""
    sentences = []
    for paper in results.collections:
        own = [claim for claim in results.claims if claim.collection == paper]
        sentences.append(
            f"Their file attributes {counted(len(own), 'claim')} to “{paper.title}” "
            f"({paper.citation})."
        )
        for claim in (claim for claim in own if claim.id == paper.headline):
            standing = in_words(claim.verdict, claim.basis) if claim.verdict else "not checked"
            sentences.append(f"Its main result, {claim.id}, is {standing}{_where(results)}.")
    return sentences


def _slips(results: Results) -> list[str]:
    errata, notes = (
        [slip for slip in slips(results, kind) if slip.confirmed and slip.claim.mark != "user"]
        for kind in ("erratum", "note")
    )
    sentences = []
    if errata:
        mended = all(slip.claim.verdict and slip.claim.verdict.holds for slip in errata)
        subject = "The corrected statement holds" if len(errata) == 1 else "Corrected, each holds"
        sentences.append(
            f"The printed text slips in {counted(len(errata), 'place')}, in the version that we "
            f"read.{f' {subject} up.' if mended else ''}"
        )
    if notes:
        verb = "shows" if len(notes) == 1 else "show"
        sentences.append(
            f"On the errata page, {counted(len(notes), 'note')} {verb} where a hypothesis or "
            "a careful reading is needed; a note alleges no error."
        )
    return sentences
