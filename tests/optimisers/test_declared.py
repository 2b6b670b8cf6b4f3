"""A rule that declares its recurrence, and the schedules that it may have."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

import verify
from verify import InputError, Optimizer, Problem, Recurrence, Rule, Verdict, iterate, load_rule
from verify.dynamics import float_run
from verify.optimisers.schedule import Schedule

EXAMPLE = Path(__file__).parents[2] / "examples" / "declared_rule.py"


def declaring(recurrence, **members):
    return type("Own", (Rule,), {"recurrence": recurrence, **members})


@pytest.mark.parametrize(
    ("text", "value", "powers"),
    [
        ("1", 1, (0, 0)),
        ("100/(t + 100)", 100 / 107, (-1, 0)),
        ("1/sqrt(1 + t/4)", 1 / math.sqrt(2.75), (Fraction(-1, 2), 0)),
        ("(2*t + 3)^(1/3)/log(t + 2)", 17 ** (1 / 3) / math.log(9), (Fraction(1, 3), -1)),
        ("(t + 1)/(t + 50)", 8 / 57, (0, 0)),
        ("(t + 1)^-2", 1 / 64, (-2, 0)),
    ],
)
def test_a_schedule_has_the_value_and_the_growth_of_its_formula(text, value, powers):
    schedule = Schedule.read(text)
    assert schedule.at(7, float) == pytest.approx(value)
    assert (schedule.power, schedule.log_power) == powers


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            ({"schedule": text}, "cannot hold")
            for text in ("1/t", "0", "-1", "10 - t", "log(t + 1)", "1 + 1/(t + 1)", "2^t")
        ),
        ({"schedule": "cos(t)"}, "cos"),
        ({"schedule": "(t + 1)^11"}, "within ±10"),
        ({"schedule": "t + 1e13"}, "between 1e-12 and 1e12"),
        ({"schedule": lambda t: 1}, "as text"),
        ({"momentum": 1}, "below 1"),
        ({"momentum": "fast"}, "not a number"),
        ({"lookahead": -1}, "between 0 and 10"),
    ],
)
def test_a_recurrence_outside_the_family_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Recurrence(**arguments)


@pytest.mark.parametrize(
    ("recurrence", "members", "message"),
    [
        (Recurrence(), {"update": lambda self, state, objective: state.w}, "Keep one"),
        (Recurrence(), {"float_steps": lambda self, w, objective: iter([w])}, "Keep one"),
        (Optimizer("ngd").rule.recurrence, {}, "must be a Recurrence"),
        (lambda self: Recurrence(), {}, "or a property"),
        (property(lambda self: 1 / 0), {}, "raised ZeroDivisionError"),
        (None, {}, "needs a method update"),
    ],
)
def test_a_declaration_that_cannot_be_trusted_is_refused(recurrence, members, message):
    with pytest.raises(InputError, match=message):
        iterate(Problem("1", optimizer=declaring(recurrence, **members)), 1)


def test_two_schedules_are_refused():
    with pytest.raises(InputError, match="of its own"):
        Problem("1", optimizer=declaring(Recurrence(schedule="1/(t + 5)")), schedule=1)


def test_a_declared_rule_matches_its_plain_loop():
    rule = declaring(Recurrence("1/2", "1/4", "log(t + 3)/sqrt(t + 10)"))
    problem = Problem("1", "exp", "1/3", optimizer=rule, weight_decay="1e-4")
    (fine,), (rough,) = iterate(problem, 3000), float_run(problem, [3000])
    with mpmath.workdps(50):
        w = move = mpmath.mpf(0)
        for t in range(3000):
            h = mpmath.log(t + 3) / mpmath.sqrt(t + 10) / 3
            move = move / 2 + h * (mpmath.exp(-w - move / 4) - w / 10**4)
            w += move
        assert abs(fine.w[0] - w) < 1e-30
        assert abs(rough.w[0] - w) < rough.error < 1e-9


def test_the_example_reaches_huge_t():
    # exp(w) grows by the step over 1 − β, and those sum to (η/(1 − β))·2·√(100·t) + O(log t).
    rule = load_rule(f"{EXAMPLE}:DecayingMomentum")
    (found,) = iterate(Problem("1", "exp", "1/10", optimizer=rule), "1e100")
    with mpmath.workdps(50):
        assert abs(found.w[0] - mpmath.log(20 * mpmath.mpf(10) ** 50)) < 1e-30
    assert verify.check(str(EXAMPLE), profiles=False).claims[0].verdict is Verdict.SUPPORTED


def test_a_float_setting_is_the_fraction_that_was_typed():
    @dataclass(frozen=True)
    class Own(Rule):
        beta: float = 1 / 3
        recurrence = property(lambda self: Recurrence(self.beta))

    assert (Own().law.momentum, Own().settings()) == (Fraction(1, 3), {"beta": "1/3"})
