"""Expansions under other update rules, against closed forms and against the iterates."""

from dataclasses import dataclass
from fractions import Fraction

import pytest
from flint import arb

from verify import Dataset, Inapplicable, Optimizer, Problem, Recurrence, Rule, analyze, expand
from verify.claims import Case, settles, solves_the_recurrence
from verify.claims.confirm import confirm
from verify.dynamics import reference_iterate
from verify.numbers import ball, precision

PAIR, GENERIC, TIED = "1,1;1,-2", "1,1;1,-2;3,1", "1,0;1,1"
SOFTMAX = Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], "abc")
HALF = Fraction(1, 2)
NESTEROV, HEAVY_BALL = (Optimizer(name, momentum=HALF) for name in ("nesterov", "heavy-ball"))


@dataclass(frozen=True)
class Delayed(Rule):
    """Its steps add up to 2·η·2·√t/(1 − 1/2) = 8η√t, to leading order."""

    @property
    def recurrence(self):
        return Recurrence(momentum=HALF, schedule="1/sqrt(1 + t/4)")


@dataclass(frozen=True)
class OverLog(Rule):
    """Its steps add up to η·t/log t, to leading order."""

    @property
    def recurrence(self):
        return Recurrence(schedule="1/log(t + 3)")


def log(x):
    return ball(Fraction(x)).log()


def closed_forms():
    """Each has the exp loss. Terms are keyed by their exponents of t, log t, …."""
    log_t, log_log_t, one = (0, 1), (0, 0, 1), ()
    # On one row exp(w) is the sum of the steps, to leading order.
    yield "1", {"schedule": "-1/2"}, "w[0]", {log_t: HALF, one: log("1/5")}
    yield "1", {"schedule": 1}, "w[0]", {log_t: 2, one: log("1/20")}
    yield "1", {"schedule": -1}, "w[0]", {log_log_t: 1, one: log("1/10")}
    yield "1", {"optimizer": Delayed()}, "w[0]", {log_t: HALF, one: log("4/5")}
    yield "1", {"optimizer": OverLog()}, "w[0]", {log_t: 1, log_log_t: -1, one: log("1/10")}
    yield "1", {"schedule": "1/2"}, "loss", {(Fraction(-3, 2),): 15}
    # On the tied rows exp(w[1]) is w[0], to leading order.
    yield TIED, {"schedule": "1/2"}, "w[1]", {log_log_t: 1, one: log("3/2")}
    # w′ + k·w″ = 2η·exp(−w), where k = (1 + β)/(2(1 − β)), less β if the rule looks ahead.
    for rule, k in ((NESTEROV, 1), (HEAVY_BALL, Fraction(3, 2))):
        yield "1", {"optimizer": rule}, "w[0]", {log_t: 1, one: log("1/5"), (-1, 1): k}
    # In the limit the two rows pull alike: 2·exp(−w[1]) = exp(w[1] − 1).
    yield "1,1;1,-1", {"weights": "2,1", "shifts": "0,1"}, "w[1]", {one: (log(2) + 1) / 2}
    yield "1,0;0,1", {"mean": True}, "w[0]", {log_t: 1, one: log("1/20")}
    yield "1,0;0,1", {"temperatures": "1,1/2"}, "w[1]", {log_t: 2, one: 2 * log("1/40")}
    # w[0] is the sum of the steps, and w[1] tends to −log(2)/3.
    yield PAIR, {"optimizer": "ngd"}, "margin_gap", {(-1,): 10 * log(2) / 3}
    yield PAIR, {"optimizer": "normalized"}, "margin_gap", {(-HALF,): 5 * log(2) / 3}
    yield PAIR, {"optimizer": "ngd", "schedule": -1}, "margin_gap", {(0, -1): 10 * log(2) / 3}
    # w[1] does logistic descent on one row: log(ηt) − (1/η − 1/2)·log(t)/t.
    yield TIED, {"optimizer": "ngd"}, "w[1]", {log_t: 1, one: log("1/10"), (-1, 1): -19 * HALF}
    yield TIED, {"optimizer": "ngd"}, "direction_gap", {(-1, 1): 10}
    # ŵ = (1, 1/2). A step is η·γ long under the loss, and η long under the gradient's length.
    yield "1,0;0,2", {"optimizer": "ngd"}, "w[0]", {(1,): Fraction(2, 25)}
    yield "1,0;0,2", {"optimizer": "unit-gradient"}, "w[0]", {(1,): 1 / (5 * arb(5).sqrt())}


with precision(60):
    CLOSED_FORMS = list(closed_forms())


@pytest.mark.parametrize(("data", "options", "quantity", "terms"), CLOSED_FORMS)
def test_a_closed_form_is_derived_again_and_the_iterates_agree(data, options, quantity, terms):
    found = expand(Problem(data, "exp", "1/10", **options), quantity, len(terms))
    assert [term.exponents for term in found.terms] == list(terms)
    with precision(60):
        for term, expected in zip(found.terms, terms.values(), strict=True):
            assert abs(ball(term.coefficient) - ball(expected)) < 1e-30  # The digits asked for.
    assert found.confirmation.outcome == "agrees"


RULES = {
    "falling": {"schedule": "-1/2"},
    "rising": {"schedule": "1/2"},
    "nesterov": {"optimizer": NESTEROV},
    "declared": {"optimizer": Delayed()},
    "weighted": {"weights": "2,1,1/3", "shifts": "0,1,-1", "mean": True},
    "ngd": {"optimizer": "ngd"},
    "weighted ngd": {"optimizer": "ngd", "weights": "3,1,1/3"},
    "normalized": {"optimizer": "normalized"},
    "unit-gradient": {"optimizer": "unit-gradient"},
}
DATA = {"generic": GENERIC, "tied": "1,0;1,1;2,1", "softmax": SOFTMAX}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("data", DATA)
def test_each_witness_accepts_the_path_and_rejects_one_nearby(data, rule):
    case = Case(Problem(DATA[data], step="1/4", **RULES[rule]))
    for quantity in ("w[1]", "loss", "grad_norm"):
        assert confirm(case.prediction, case.trajectory, quantity, 1).outcome == "agrees"
    across = [0, 1, 0, 0, 0, -1][: case.data.dimension]
    moved = case.path.moved(across, Fraction(1, 5))
    for witness in (settles, solves_the_recurrence):
        assert witness(case).verdict == "supported"
        assert witness(case, moved).verdict == "contradicted"


@pytest.mark.parametrize(
    ("data", "quantity", "terms", "expanded", "run"),
    [
        ("1", "w[0]", 3, {"optimizer": HEAVY_BALL}, {"optimizer": NESTEROV}),
        (GENERIC, "w[0]", 2, {}, {"schedule": "1/1000"}),
        (GENERIC, "w[0]", 2, {}, {"mean": True}),
        (GENERIC, "w[1]", 1, {}, {"weights": "1.001,1,1"}),
        (GENERIC, "w[1]", 1, {}, {"shifts": "0.001,0,0"}),
        ("1,0;0,2", "w[0]", 1, {"optimizer": "ngd"}, {"optimizer": "unit-gradient"}),
        (PAIR, "w[1]", 1, {"optimizer": "ngd"}, {"optimizer": "ngd", "weights": "1.001,1"}),
    ],
)
def test_the_iterates_of_another_rule_do_not_agree(data, quantity, terms, expanded, run):
    one, other = (Case(Problem(data, "exp", "1/10", **x)) for x in (expanded, run))

    def outcome(case):
        def sharper(digits):
            return other.variant(digits=digits).trajectory

        return confirm(case.prediction, other.trajectory, quantity, terms, sharper=sharper).outcome

    assert outcome(other) == "agrees"
    assert outcome(one) != "agrees"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"weight_decay": "1/100"}, "with weight decay w does not grow"),
        ({"weight_decay": "1/100", "optimizer": "ngd"}, "with weight decay w does not grow"),
        ({"schedule": "-1.001"}, "finite sum"),
        ({"optimizer": "adam"}, "no expansion for adam"),
        ({"optimizer": "mirror"}, "no expansion for mirror"),
        ({"optimizer": "ngd", "schedule": "1/2"}, "schedule outside −1 to 0"),
        ({"optimizer": "adagrad", "schedule": "-1/2"}, "with a schedule"),
        ({"optimizer": "ngd", "step": 1}, "At the threshold"),
        ({"optimizer": "unit-gradient", "step": "1.001"}, "cycles or is chaotic"),
    ],
)
def test_what_has_no_expansion_is_refused_with_the_cause(options, reason):
    with pytest.raises(Inapplicable, match=reason):
        expand(Problem(PAIR, **options), "w[0]")


class TestTheStabilityThreshold:
    @pytest.mark.parametrize(
        ("data", "rule", "threshold"),
        [
            # Across ŵ the step is v − η·tanh v, and on the doubled rows v − 2η·tanh 2v.
            ("1,1;1,-1", "ngd", 2),
            ("2,2;2,-2", "ngd", HALF),
            ("2,2;2,-2", "unit-gradient", 1),
            # The duals are 2/3 and 1/3, so the curvature is 2/3 + 4/3. The third row is slack.
            (GENERIC, "ngd", 1),
        ],
    )
    def test_it_is_where_the_plain_loop_stops_settling(self, data, rule, threshold):
        problem = Problem(data, "exp", init="0,1/10", optimizer=rule)
        assert analyze(problem).stability_threshold == threshold
        assert analyze(problem).to_json()["stability_threshold"] == str(threshold)

        def last_move(share):
            run = problem.replace(step=threshold * Fraction(share))
            before, after = (reference_iterate(run, t, 20)[1] for t in (400, 401))
            return abs(float(after - before))

        # The multiplier is 1 − 2·share, and 0.9^400 is 5e-19.
        assert last_move("0.95") < 1e-12
        assert last_move("1.05") > 0.1

    @pytest.mark.parametrize(("data", "rule"), [(PAIR, "gd"), (PAIR, "adagrad"), (TIED, "ngd")])
    def test_there_is_none_without_a_divisor_or_a_curvature_across_w_hat(self, data, rule):
        assert analyze(Problem(data, optimizer=rule)).stability_threshold is None

    def test_beyond_it_no_limit_is_given(self):
        found = analyze(Problem(PAIR, "exp", "3/2", optimizer="ngd"))
        assert (found.stability_threshold, found.residual_limit) == (1, None)
        assert "not below the stability threshold" in str(found)

    def test_a_falling_step_may_start_beyond_it(self):
        problem = Problem(PAIR, "exp", "3/2", optimizer="normalized")
        assert expand(problem, "w[1]", 1).confirmation.outcome == "agrees"

    def test_below_it_a_run_that_is_caught_on_a_cycle_confirms_nothing(self):
        # The two light rows hardly bend the loss at w[1] = 0, but they rule it from w[1] = 1 on.
        rows = "1,1;1,-1;1,10;1,-10"
        caught = Problem(rows, "exp", "1/2", "0,2", "ngd", weights="1000,1000,1,1")
        assert analyze(caught).stability_threshold == 2 * Fraction(1001, 1100)
        before, after = (reference_iterate(caught, t, 20)[1] for t in (1000, 1001))
        assert abs(float(after - before)) > 0.1
        found = expand(caught, "w[1] + 1", 1)
        assert found.confirmation.outcome == "undecided"
        assert any("not caught on a cycle" in notice for notice in found.notices)
        near = caught.replace(init="0,1/10")
        assert expand(near, "w[1] + 1", 1).confirmation.outcome == "agrees"


class TestAdaGrad:
    def test_with_no_epsilon_one_row_moves_its_coordinates_alike(self):
        problem = Problem("1,2", step="1/2", optimizer=Optimizer("adagrad", epsilon=0))
        found = analyze(problem)
        with precision(40):
            assert all(abs(3 * x - 1) < 1e-28 for x in found.measured.w_hats[0])
        assert found.w_hat == (Fraction(1, 5), Fraction(2, 5))
        assert found.residual_limit is None

    @pytest.mark.parametrize("step", ["1/2", "2"])
    def test_the_measured_direction_is_that_of_the_plain_loops_moves(self, step):
        problem = Problem("1,2;1,6", step=step, optimizer="adagrad")
        before, after = (reference_iterate(problem, t, 20) for t in (2000, 2001))
        moves = [float(y - x) for x, y in zip(before, after, strict=True)]
        found = expand(problem, "w[0]", 1)
        # The first row has margin 1 on ŵ. The sums of squares still lack O(1/t) of their limits.
        share = moves[0] / (moves[0] + 2 * moves[1])
        assert float(found.terms[0].coefficient) == pytest.approx(share, abs=1 / 2000)
        assert found.confirmation.outcome == "agrees"
        assert any("depends on the path" in x and "measured" in x for x in found.notices)

    def test_a_tie_that_every_metric_keeps_gives_a_second_level(self):
        problem = Problem(TIED, step=1, optimizer="adagrad")
        assert analyze(problem).measured.w_hats == ((1, 0), (0, 1))
        assert [(x.exponents, x.coefficient) for x in expand(problem, "w[1]", 1).terms] == [
            ((0, 0, 1), 1)
        ]
