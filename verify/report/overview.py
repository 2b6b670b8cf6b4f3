"""The report's first words: what a run shows, and no more than that."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from verify.records.results import TAKES_NO_DATA, ClaimResult, CollectionRecord, Results
from verify.records.text import counted, listed
from verify.records.verdicts import Basis, Verdict
from verify.report.dependencies import Dependencies
from verify.report.errata import slips, slips_in_words
from verify.report.words import UNCHECKED, meaning

Tone = Literal["holds", "open", "fails"]


@dataclass(frozen=True)
class Overview:
    """A headline and the plain words under it."""

    headline: str
    tone: Tone
    paragraphs: list[str]
    attention: list[ClaimResult]
    """The claims that failed, crashed or stayed open, the worst first."""
    spoken_of: ClaimResult | None = None
    """The claim whose scope the words give."""


def overview(results: Results) -> Overview:
    """Say whether the claims hold, how strongly, on what, and where the paper slips."""
    first, *rest = results.parts().values()
    found = _overview(first, results.notices)
    if not rest:
        return found
    # The later results neither strengthen nor weaken what is said of the paper.
    later = _overview(replace(rest[0], unfinished=None), [])
    headline, tone = found.headline, found.tone
    if later.attention:
        headline += f" Among the later results, {later.headline[0].lower()}{later.headline[1:]}"
        tone = "fails" if "fails" in (tone, later.tone) else "open"
    words = " ".join([*_later(rest[0]), *_strength(rest[0]), *_trouble(rest[0])])
    attention = found.attention + later.attention
    return Overview(headline, tone, [*found.paragraphs, words], attention, found.spoken_of)


def _outcomes(results: Results) -> tuple[list[ClaimResult], ...]:
    """The claims that hold, that fail, that crashed, and that were not decided."""
    claims = results.claims
    return (
        [c for c in claims if c.verdict and c.verdict.holds],
        [c for c in claims if c.verdict and c.verdict.fails],
        [c for c in claims if c.verdict is None],
        [c for c in claims if c.verdict is Verdict.INCONCLUSIVE],
    )


def _overview(results: Results, notices: list[str]) -> Overview:
    claims = results.claims
    holding, failing, crashed, undecided = _outcomes(results)
    unsettled = crashed + undecided
    tone: Tone = "open"
    if failing:
        headline = _failure(results, failing)
        tone = "open" if all(claim.excluded_by for claim in failing) else "fails"
    elif results.unfinished is not None:
        headline = "The run was interrupted. No claim that finished fails."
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
        extent(results) + _later(results) + _trouble(results),
        *([notice] for notice in notices),
        _main_theorem(results) + _other_papers(results) + _strength(results),
        slips_in_words(results),
    ]
    paragraphs = [" ".join(sentences) for sentences in groups if sentences]
    spoken_of = claims[0] if len(claims) == 1 else _theorem(results)
    return Overview(headline, tone, paragraphs, failing + unsettled, spoken_of)


def _of_the_paper(claim: ClaimResult) -> bool:
    return claim.mark not in ("user", "extension")


def _in_its_collection(claim: ClaimResult) -> bool:
    return claim.mark != "user" and not claim.is_later


def _by_the_kernel(results: Results) -> list[str]:
    """Which of the paper's statements Coq proved in this run. The first sentence stands alone."""
    kernel = [c for c in results.claims if (c.verdict, c.basis) == (Verdict.PROVED, Basis.KERNEL)]
    proved = [claim for claim in kernel if _of_the_paper(claim) and not claim.dropped]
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
    if others := sum(not _of_the_paper(claim) for claim in kernel):
        sentences.append(f"Coq also proves {counted(others, 'claim')} from outside the paper.")
    sentences.append("A claim's page shows its Coq statement beside the typeset one.")
    checks = [(claim.id, c) for claim in proved for c in claim.checks if c.basis is Basis.KERNEL]
    trusted = [(lemma, name) for name, check in checks for lemma in check.trusts]
    for lemma in dict(trusted):
        needing = list(dict.fromkeys(name for needed, name in trusted if needed == lemma))
        sentences.append(
            f"For {listed(needing)}, the typeset statement also needs a fact that Coq did not "
            f"check: {lemma}."
        )
    return sentences


def _said(claim: ClaimResult) -> str:
    """A claim and its whole standing, as a sentence."""
    own = claim.standing
    told = " ".join(filter(None, (own.word, claim.basis and claim.basis.words, own.scope)))
    return f"The {'variant' if claim.dropped else 'claim'} {claim.name} is {told}."


def _where(results: Results) -> str:
    return " on this data" if results.data else ""


def _failure(results: Results, failing: list[ClaimResult]) -> str:
    variants = [claim for claim in failing if claim.dropped]
    share = f"{len(failing)} of {len(results.claims)} claims"
    if len(failing) == 1:
        headline = _said(failing[0])
    elif len(variants) < len(failing):
        also = f", {len(variants)} of them as a variant" * bool(variants)
        headline = f"{share} fail{_where(results)}{also}."
    else:
        names = list(dict.fromkeys(name for claim in failing for name in claim.dropped))
        headline = f"Variants of {share} fail, without {listed(names)}."
    if all(claim.excluded_by for claim in failing):
        whose = "The paper" if all(map(_of_the_paper, failing)) else "What is written"
        headline += f" {whose} is unaffected."
    return headline


def _left_open(claims: list[ClaimResult], unsettled: list[ClaimResult]) -> str:
    if len(claims) == 1:
        cause = "is undecided" if unsettled[0].verdict else "could not be checked: a check crashed"
        return f"The claim {claims[0].name} {cause}."
    verb = "is" if len(unsettled) == 1 else "are"
    return f"No claim fails, but {len(unsettled)} of {len(claims)} {verb} not settled."


def _success(results: Results, holding: list[ClaimResult]) -> tuple[str, Tone]:
    total = len(results.claims)
    if (coverage := results.coverage) is not None and (coverage.problems or not coverage.complete):
        searched = f"No counterexample was found in {counted(coverage.problems, 'problem')}"
        kinds = {"inapplicable": "outside the assumptions", "inconclusive": "undecided"}
        untested = [
            f"{count:,} of them {words}"
            for verdict, words in kinds.items()
            if (count := sum(row.count for row in coverage.rows if row.verdict == verdict))
        ]
        searched += f" ({listed(untested)})" * bool(untested)
        if not coverage.complete:
            return f"{searched}, before the search was interrupted.", "open"
        return f"{searched}.", "open" if any(c.stayed_inside for c in holding) else "holds"
    if total == 1:
        return _said(holding[0]), "holds"
    if results.gordan is not None:
        return "This data is not separable, so the paper's main theorem does not apply.", "open"
    if results.data and (theorem := _theorem(results)) is not None and not theorem:
        return "The main theorem does not apply here. The claims that apply hold up.", "open"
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
        return "This data is not separable, and no claim checked here applies."
    if len(results.claims) == 1:
        return f"The claim {results.claims[0].id} does not apply{_where(results)}."
    return f"No claim checked here applies{_where(results)}."


def extent(results: Results) -> list[str]:
    """What the run looked at, and what it left out."""
    claims, sentences = results.claims, []
    if results.data:
        sentences.append(f"The claims were checked on one problem alone: {results.data}.")
        sentences.append("No proof for all data was run.")
    if results.gordan is not None:
        sentences.append(
            "No direction classifies every row correctly: a weighted average of the rows is "
            "exactly zero."
        )
    if (coverage := results.coverage) is not None:
        ending = "" if coverage.complete else ", and did not finish"
        searched = sum(bool(claim.cases or claim.skipped or not claim.verdict) for claim in claims)
        sentences.append(
            f"A fuzzing campaign tried {counted(searched, 'claim')} on "
            f"{counted(coverage.problems, 'generated problem')}{ending}. "
            "A search can break a claim, but cannot prove it."
        )
    if variants := [claim for claim in claims if claim.dropped]:
        dropped = list(dict.fromkeys(name for claim in variants for name in claim.dropped))
        sentences.append(
            f"It left out the assumption{'s' * (len(dropped) > 1)} {listed(dropped)} on purpose, "
            f"so it tested a variant of {listed([claim.id for claim in variants])}, and not what "
            "is written."
        )
    if inside := [claim.id for claim in claims if claim.stayed_inside and claim]:
        sentences.append(
            f"Yet every problem tried meets all the assumptions of {listed(inside)}, so none "
            "tests whether one is needed."
        )
    users = sum(claim.mark == "user" for claim in claims)
    if users == len(claims) > 0:
        subject = "This claim comes" if users == 1 else "These claims come"
        sentences.append(f"{subject} from a user's file. The run is no verdict on the paper.")
    elif users:
        verb = "comes" if users == 1 else "come"
        sentences.append(f"{users} of the claims {verb} from a user's file, not from the paper.")
    own = sum(map(_in_its_collection, claims))
    if own and results.left_out:
        sentences.append(
            "This report covers this run only, and not the whole paper: the run left out "
            f"{len(results.left_out)} of the {own + len(results.left_out)} built-in claims."
        )
    elif own and results.left_out is None:
        sentences.append("This report covers this run only, which may have left claims out.")
    decided = any(c.verdict and (c.verdict.holds or c.verdict.fails) for c in claims)
    if decided and not any(claim.basis for claim in claims):
        sentences.append("The version that ran did not record what each verdict rests on.")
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
        checked = (claim for claim in failing if claim.basis is not Basis.ASSERTED)
        if found := [claim.name for claim in checked if claim.verdict is verdict]:
            sentences.append(f"{why}: {listed(found)}.")
    if asserted := [claim.name for claim in failing if claim.basis is Basis.ASSERTED]:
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
        (only,) = results.claims
        if only.verdict is Verdict.INAPPLICABLE and only is not _theorem(results):
            return [f"The reason: {only.finding}."]
        return [meaning(only)] * bool(holding)
    variants = sum(bool(claim.dropped) for claim in holding)
    holding = [claim for claim in holding if not claim.dropped]
    asserted = sum(claim.basis is Basis.ASSERTED for claim in holding)
    counts, parts = Counter(c.verdict for c in holding if c.basis is not Basis.ASSERTED), []
    for verdict, phrase in (
        (Verdict.PROVED, "proved for every input that meets the assumptions"),
        (
            Verdict.CERTIFIED,
            f"certified{_where(results) or ' on particular problems'} only",
        ),
        (Verdict.SUPPORTED, "supported by computation (which is not proof)"),
    ):
        if count := counts.get(verdict):
            parts.append(f"{counted(count, 'is', 'are')} {phrase}")
    if asserted:
        parts.append(f"{asserted} {'is' if asserted == 1 else 'are'} only asserted by a claim file")
    if variants:
        parts.append(f"{counted(variants, 'holds', 'hold')} up as a variant")
    sentences = [f"Of {counted(total, 'claim')}, {listed(parts)}."] if parts else []
    idle = [claim for claim in results.claims if claim.verdict is Verdict.INAPPLICABLE]
    for why, count in Counter(map(_why_idle, idle)).items():
        sentences.append(f"{count} did not apply, {why[count > 1]}.")
    if len(idle) == total:
        return sentences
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


def _why_idle(claim: ClaimResult) -> tuple[str, str]:
    """The kind of reason, as it is said of one claim and of several."""
    if claim.summary == TAKES_NO_DATA:
        return "as it takes no data", "as they take no data"
    if claim.skipped and not any(check.on_cases for check in claim.checks):
        return "as an assumption of it is false", "as an assumption of each is false"
    return "for the reason in its row", "for the reasons in their rows"


def _theorem(results: Results) -> ClaimResult | None:
    headline = results.paper and results.paper.headline
    return next((c for c in results.claims if c.id == headline and _of_the_paper(c)), None)


def _main_theorem(results: Results) -> list[str]:
    theorem = _theorem(results)
    if results.paper is None or theorem is None or theorem.verdict is None:
        return []
    subject = f"The main theorem, that {results.paper.gist},"
    if theorem.verdict is Verdict.INAPPLICABLE:
        return [f"{subject} does not apply: {theorem.finding}."]
    if not theorem.verdict.holds or theorem.dropped:
        return []
    graph = Dependencies(results)
    sentence = f"{subject} is {theorem.standing}"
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
            standing = claim.standing if claim.verdict else "not checked"
            sentences.append(f"Its main result, {claim.id}, is {standing}.")
    return sentences
