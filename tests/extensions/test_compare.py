import json
import math
from xml.etree import ElementTree

import pytest

from verify import Inapplicable, InputError, Problem, compare
from verify.cli import run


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
    ],
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(Problem("1,3"), **arguments)


def test_data_that_is_not_separable_has_nothing_to_compare_with():
    with pytest.raises(Inapplicable, match="not separable"):
        compare(Problem("1;-1"))
