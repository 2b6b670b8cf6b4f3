"""How findings add up to a verdict."""

import pytest

from verify import check
from verify.claims import Claim, Evidence, certified, contradicted, depth_one, separable, supported
from verify.errors import Inconclusive
from verify.model import Problem
from verify.records.verdicts import Verdict


def result_of(*declared, **options):
    """Check a claim whose checks are (kind, verdict) pairs."""
    claim = Claim("demo", "A demo.", assumes=[separable], examples=["single"], search=False)
    for number, (kind, verdict) in enumerate(declared):

        def finding(case, verdict=verdict):
            return Evidence(Verdict(verdict), "so it is")

        finding.__name__ = f"finding_{number}"
        getattr(claim, kind)(finding)
    return check(claim, **options).claims[0]


@pytest.mark.parametrize(
    ("declared", "verdict", "status"),
    [
        ([("check", "supported"), ("certificate", "certified")], "certified", 0),
        ([("check", "supported"), ("certificate", "inconclusive")], "supported", 0),
        ([("check", "supported"), ("step", "proved")], "supported", 0),
        ([("step", "proved")], "supported", 0),
        ([("check", "inconclusive"), ("step", "proved")], "inconclusive", 3),
        ([("check", "supported"), ("step", "inconclusive")], "inconclusive", 3),
        ([("check", "certified"), ("step", "contradicted")], "contradicted", 1),
        ([("check", "contradicted"), ("certificate", "refuted")], "refuted", 1),
        ([("check", "inapplicable")], "inapplicable", 3),
        ([("check", "supported"), ("control", "refuted")], "supported", 0),
        ([("check", "supported"), ("control", "supported")], "inconclusive", 1),
        ([("check", "supported"), ("control", "inconclusive")], "inconclusive", 1),
    ],
)
def test_the_verdict_is_the_strongest_that_no_check_disputes(declared, verdict, status):
    result = result_of(*declared)
    assert (result.verdict, result.status) == (verdict, status)


def test_a_proof_on_one_case_is_only_a_certificate():
    assert result_of(("check", "proved")).verdict == "certified"


def test_a_crash_is_an_error_and_never_a_verdict():
    claim = Claim("demo", "A demo.", examples=["single"], search=False)

    @claim.check
    def divides(case):
        return 1 / 0

    results = check(claim)
    assert results.claims[0].verdict is None
    assert results.claims[0].counterexample is None
    assert "ZeroDivisionError" in results.claims[0].summary
    assert results.exit_status == 2


def test_undecided_generated_cases_are_counted_but_do_not_decide():
    claim = Claim("demo", "A demo.", assumes=[separable])

    @claim.check
    def decides_small_data(case):
        if case.data.size > 2:
            raise Inconclusive("too many rows")
        return supported("few rows")

    result = check(claim, examples=15).claims[0]
    assert result.verdict == "supported"
    assert result.checks[0].counts["inconclusive"] > 0
    assert sum(result.checks[0].counts.values()) == result.cases == 15


def test_a_false_assumption_is_named_and_skips_the_checks():
    claim = Claim("demo", "A demo.", assumes=[separable, depth_one])

    @claim.check
    def never_runs(case):
        return contradicted("ran")

    deep = check(claim, Problem("1,0;1,1"), profiles=False)
    assert (deep.claims[0].verdict, deep.claims[0].skipped) == ("inapplicable", {"depth-one": 1})
    assert deep.exit_status == 3
    assert check(claim, Problem("1,0;-2,0"), profiles=False).gordan == ["2/3", "1/3"]


def test_the_smallest_failing_case_is_the_counterexample():
    claim = Claim("demo", "A demo.", examples=["depth-3", "depth-2", "single"], search=False)

    @claim.check
    def is_shallow(case):
        return certified("1") if case.geometry.depth == 1 else contradicted("deeper")

    assert check(claim).claims[0].counterexample.rows == [["1", "0"], ["1", "1"]]
