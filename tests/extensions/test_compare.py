import json
import math
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from flint import arb

from verify import Dataset, Inapplicable, InputError, Problem, compare
from verify.cli import run
from verify.geometry import lp, target
from verify.numbers import ball, precision


def test_on_one_row_each_optimiser_takes_the_direction_of_its_norm():
    result = compare(Problem("1,3"), at=300)
    nearest = {entry.name: entry.standings[0].nearest for entry in result.entries}
    assert nearest == {
        **dict.fromkeys(("gd", "heavy-ball", "sgd", "normalized"), ("l2",)),
        **dict.fromkeys(("adam", "adagrad", "sign"), ("linf",)),
        "coordinate": ("l1",),
    }
    sign = result["sign"].standings[0]
    assert float(sign.angles["l1"]) == pytest.approx(45)
    assert float(sign.shares["l2"]) == pytest.approx(4 / math.sqrt(2 * 10))
    assert [str(one.iterate.t) for one in result["gd"].standings] == ["300", "1e100"]


def test_the_command_writes_a_plot_and_its_figures(tmp_path, capsys):
    words = ["--rows", "1,3", "--optimizer", "adam", "--epsilon", "0", "--step", "1/8"]
    assert run(["compare", *words, "--at", "50", "--out", str(tmp_path), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer == json.loads((tmp_path / "compare.json").read_text())
    assert answer["max_margin"]["l1"]["direction"] == ["0", "1/3"]
    assert [(one["name"], one["step"]) for one in answer["optimizers"]] == [
        ("gd", "1/8"),
        ("adam", "1/8"),
    ]
    assert answer["optimizers"][1]["epsilon"] == "0"
    picture = ElementTree.parse(tmp_path / "compare.svg").getroot()
    assert len(picture.findall("{http://www.w3.org/2000/svg}svg")) == 6


def test_a_users_rule_is_compared_and_its_name_stays_text():
    def upwards(w, objective):
        while True:
            w[1] += 1
            yield w

    upwards.__name__ = "<b>&"
    result = compare(Problem("1,3"), [upwards], at=10)
    assert result["<b>&"].standings[0].nearest == ("l1",)
    assert "<b>&" in "".join(ElementTree.fromstring(result.svg()).itertext())


def test_one_optimiser_that_diverges_does_not_lose_the_others():
    result = compare(Problem("1,2;1,-2", "exp", "1/10", "0,2"), "coordinate,sign", at=100)
    assert "diverges" in result["coordinate"].failure
    assert result["sign"].standings[0].shares["l2"] > 0


def test_a_run_that_has_not_separated_the_data_is_nearest_to_nothing():
    result = compare(Problem("1,3", init="-9,-9"), ["sign"], at=5)
    assert result["sign"].standings[0].nearest == ()
    assert "not separated" in str(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": "1e9"}, "past its limit"),
        ({"at": 0}, "from t = 1"),
        ({"optimizers": "gd,adamw"}, "not an optimiser"),
        ({"optimizers": []}, "at least one"),
        ({"out": "plot.png"}, "ending in .svg"),
        ({"steps": "1,0"}, "must be positive"),
        ({"steps": []}, "at least one step"),
        ({"norm": 1}, "above 1"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(Problem("1,3"), **arguments)


def test_data_that_is_not_separable_has_nothing_to_compare_with():
    with pytest.raises(Inapplicable, match="not separable"):
        compare(Problem("1;-1"))


@pytest.mark.parametrize("p", ["11/10", "3/2", "3", "10"])
def test_the_lp_maximiser_of_one_row_is_a_power_of_it(p):
    # Hölder's inequality is tight at sign(x)·|x|^(q − 1). The other rows are slack or repeat it.
    found = target(Dataset.from_rows("1,-2,0;3,-5,1;1,-2,0"), f"l{p}")
    with precision(60):
        second = arb(2) ** ball(1 / (Fraction(p) - 1))
        expected = [x / (1 + 2 * second) for x in (1, -second, 0)]
        assert all(x.overlaps(y) for x, y in zip(found.enclosure(), expected, strict=True))
    assert found.radius < 1e-11


@pytest.mark.parametrize("p", [Fraction(3, 2), Fraction(3)])
def test_the_radius_of_an_lp_maximiser_does_not_trust_the_solver(p, monkeypatch):
    poor = [([arb("0.9"), arb("0.3")], [arb(1), arb("0.1")])]
    monkeypatch.setattr(lp, "_interior_path", lambda *given: iter(poor))
    found = target(Dataset.from_rows("1,0;1,1"), f"l{p}")
    assert all(x.contains(y) for x, y in zip(found.enclosure(), (1, 0), strict=True))


def test_a_norm_adds_mirror_descent_and_its_target():
    result = compare(Problem("1,4"), "gd,mirror", at=200, norm=3)
    assert result["mirror"].standings[0].nearest == ("l3",)
    assert result["gd"].standings[0].nearest == ("l2",)
    direction = result.to_json()["max_margin"]["l3"]["direction"]
    assert [float(x) for x in direction] == pytest.approx([1 / 9, 2 / 9], abs=1e-11)


def test_each_rule_runs_with_each_step_as_far_as_it_reaches(tmp_path, capsys):
    words = ["--rows=1,3", "--optimizers=ngd,sign", "--step=1/8", "--step=1/4", "--steps=1/2,1/4"]
    words += ["--at=10", "--far=10^10^10", "--out", str(tmp_path), "--json"]
    assert run(["compare", *words]) == 0
    runs = json.loads(capsys.readouterr().out)["optimizers"]
    assert [(one["name"], one["step"], len(one["iterates"]), one["failure"]) for one in runs] == [
        (name, step, count, None)
        for name, count in (("ngd", 2), ("sign", 1))
        for step in ("1/8", "1/4", "1/2")
    ]


def test_the_schedule_and_the_decay_reach_every_run():
    problem = Problem("1,3", schedule=-1, weight_decay="1/2")
    # The first step, of h, leads to h. The second adds (h/2)·(1 − h/2).
    result = compare(problem, ["sign"], at=2, steps=["1/2", 1])
    assert [float(result["sign", h].standings[0].iterate.w[0]) for h in ("1/2", 1)] == [
        11 / 16,
        5 / 4,
    ]
    names = [x.name for x in compare(problem.replace(weight_decay=0), at=2, far=2).entries]
    assert "ngd" in names


def test_descent_does_not_inherit_the_default_step_of_another_rule():
    result = compare(Problem("1,3", optimizer="unit-gradient"), ["gd"], at=2, far=2)
    assert result["gd"].problem.step == Problem("1,3").step
