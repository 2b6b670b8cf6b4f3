"""Files that could pass for other data: row numbers, formulas, gaps, and labels with an index."""

import io
import zipfile

import numpy as np
import openpyxl
import pytest

import verify
from verify.errors import InputError

# The classes overlap in the one feature, and are sorted, so that only a row's number parts them.
VALUES = [0.5, 2, 1, 1.5] * 3
LABELS = ["no"] * 6 + ["yes"] * 6
ROWS = verify.load([[x] for x in VALUES], labels=LABELS).rows
COUNT, GAPS = range(1, 13), [2, 5, 6, 9, 14, 15, 21, 22, 30, 31, 38, 40]
SHUFFLED = [5, 12, 1, 8, 3, 10, 7, 2, 11, 4, 9, 6]


def table(header, line, numbers=COUNT):
    lines = [line.format(n=n, x=x, y=y) for n, x, y in zip(numbers, VALUES, LABELS, strict=False)]
    return "\n".join([header, *lines]).strip()


NUMBERED = {
    "no header": table("", "{n},{x},{y}"),
    "from 0": table("", "{n},{x},{y}", range(12)),
    "as floats": table("", "{n:.18e} {x} {y}"),
    "after the label": table("", "{y},{n},{x}"),
    "rownames": table("rownames,a,label", "{n},{x},{y}"),
    "a subset": table("PassengerId,a,label", "{n},{x},{y}", GAPS),
    "shuffled": table("sample_id,a,label", "{n},{x},{y}", SHUFFLED),
    "last": table("a,label,No.", "{x},{y},{n}"),
    "frames joined": table(",a,label", "{n},{x},{y}", [*range(6)] * 2),
    "written twice by R": table('"","X","a","label"', '"{n}",{n},{x},"{y}"'),
    "a subset from write.table": table('"a" "label"', '"{n}" {x} "{y}"', GAPS),
    "a subset without quotes": table("a\tlabel", "{n}\t{x}\t{y}", GAPS),
}


@pytest.mark.parametrize("kind", NUMBERED)
def test_row_numbers_are_dropped_with_a_notice_that_says_how_to_keep_them(read, kind):
    data = read(NUMBERED[kind])
    assert data.rows == ROWS
    assert "an index of the rows" in data.notices[0]
    handles = [x.partition("--keep ")[2].removesuffix(" keeps it.") for x in data.notices]
    assert read(NUMBERED[kind], keep=handles).dimension == 1 + len(handles)


def test_only_its_row_numbers_make_the_data_separable(read):
    assert not verify.analyze(read(NUMBERED["no header"], intercept=True)).separable
    assert verify.analyze(read(NUMBERED["no header"], intercept=True, keep="1")).separable


@pytest.mark.parametrize(
    "text",
    [
        "1,0.5,no\n2,2,no\n3,1,yes\n4,1.5,yes\n",
        table("", "{n},{x},{y}", GAPS),
        table("", "{n},{x},{y}", SHUFFLED),
        table("dose,a,label", "{n},{x},{y}"),
    ],
)
def test_what_may_be_row_numbers_is_left_to_the_user(read, text):
    with pytest.raises(InputError, match=r"column 1.*may only number the rows.*--ignore.*--keep"):
        read(text)
    assert (read(text, ignore="1").dimension, read(text, keep="1").dimension) == (1, 2)
    assert read(text, keep="1").notices == ()


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("{x},{n},{y}", range(1001, 1013)),
        ("{x},{n},{y}", GAPS),
        ("{x},{n},{y}", [n + 500 for n in SHUFFLED]),
        ("{n},{x},{y}", [*range(1, 10), 1, 2, 3]),
        ("{n},{x},{y}", [n**5 + 800_000 for n in SHUFFLED]),
        ("{n},{x},{y}", [n**3 for n in COUNT]),
        ("{n},{x},{y}", [2, 0, 3, 1, 6, 5, 4]),
    ],
)
def test_what_is_only_possibly_row_numbers_is_kept_and_named(read, line, numbers):
    data = read(table("", line, numbers))
    assert data.dimension == 2
    assert "may only number the rows" in data.notices[0]


@pytest.mark.parametrize("header", ["NO,a,label", "obs,a,label", "a,row,label", "a,index,label"])
def test_a_measurement_is_not_dropped_for_its_heading(read, header):
    line = "{x},{n},{y}" if header.startswith("a") else "{n},{x},{y}"
    data = read(table(header, line, [n**3 for n in SHUFFLED]))
    assert (data.dimension, data.notices) == (2, ())


def test_signed_rows_never_lose_a_column_unasked(read):
    with pytest.raises(InputError, match="--keep 1"):
        read(table("", "{n},{x}"), signed=True)


def test_honest_small_data_keeps_every_feature(read):
    assert read("1,5,no\n2,3,yes\n3,4,no\n").rows_text() == "-1,-5;2,3;-3,-4"
    assert read("1,0\n2,1\n3,1\n4,7\n", signed=True).rows_text() == "1,0;2,1;3,1;4,7"
    assert read(table("", "{n},{y}")).dimension == 1
    assert read("1,2,3\n2,5,6\n3,6,11\n", gram=True).size == 3


def test_an_array_in_memory_keeps_its_columns_and_names_the_doubt():
    data = verify.load(np.c_[COUNT, VALUES], labels=LABELS)
    assert data.dimension == 2
    assert "may only number the rows" in data.notices[0]


def test_a_first_label_y_is_no_header(read):
    assert read("9,9,Y\n" + "-1,1,N\n-2,1,N\n" * 125 + "8,8,Y\n").size == 252
    assert read("9,9,Y\n" + "-1,1,N\n" * 3).size == 4


@pytest.mark.parametrize("form", ["np.float64({})", "tensor({})", "[{}]"])
def test_numbers_as_a_program_prints_them_are_refused_and_not_dropped(read, form):
    text = "a,b,label\n" + "".join(f"{form.format(x)},1,{y}\n" for x, y in [(0.6, 1), (0.2, -1)])
    with pytest.raises(InputError, match=r"line 2, column 1.*0\.6.*is not a number"):
        read(text)


@pytest.mark.parametrize(
    "labels",
    [
        ",label\n0,1\n1,-1\n2,1\n",
        ",0\n7,1\n2,-1\n4,1\n",
        '"","x"\n"1",1\n"2",-1\n"3",1\n',
        ",out\nann,1\nbo,0\ncy,1\n",
        "class 2\nclass 1\nclass 2\n",
        "1,0\n-1,0\n1,0\n",
        "Y\nN\nY\n",
        "sign\n%\n$\n%\n",
        "1 ill\n0 well\n1 ill\n",
        "My labels\n\nlabel\nyes\nno\nyes\n",
        "label,id,note\n1,0,a\n0,1,\n1,2,c\n",
        "# y\n1.0e+00\n0.0e+00\n1.0e+00\n",
    ],
)
def test_files_of_labels_with_or_without_an_index(read, tmp_path, labels):
    (path := tmp_path / "y.csv").write_text(labels)
    assert read("5\n7\n6\n", labels=path).rows_text() == "5;-7;6"


@pytest.mark.parametrize(
    "labels", ["1\n0\n", "1\n0\n1\n0\n", "N\nY\nN\nN\nN\n", "0,1\n1,2\n2,1\n3,2\n", ""]
)
def test_too_many_or_too_few_labels_are_refused(read, tmp_path, labels):
    (path := tmp_path / "y.csv").write_text(labels)
    with pytest.raises(InputError, match=r"has 3 rows, but .*y\.csv has \d lines"):
        read("5\n7\n6\n", labels=path)


@pytest.mark.parametrize(
    ("data", "labels", "words"),
    [
        (",a\n0,5\n1,7\n2,6\n", ",label\n2,1\n0,-1\n1,1\n", "different orders"),
        (",a\np,5\nq,7\nr,6\n", ",label\nr,1\np,-1\nq,1\n", "different orders"),
        ("a,id\n5,0\n7,1\n6,2\n", "label,id\n1,2\n0,0\n1,1\n", "different orders"),
        ("5\n7\n6\n", "1,0\n0,1\n1,0\n", "more than a label"),
        ("5\n7\n6\n", ",0\n0,1\n1,1\n", "more than a label"),
        ("5\n7\n6\n", 'out\n1.0\n""\n1.0\n', "line 2.*the label is blank"),
    ],
)
def test_labels_that_would_go_to_the_wrong_rows_are_refused(read, tmp_path, data, labels, words):
    (path := tmp_path / "y.csv").write_text(labels)
    with pytest.raises(InputError, match=words):
        read(data, labels=path)


def test_incomplete_rows_are_left_out_only_on_request(read):
    text = "a,cost,note,label\n1.5,1,,no\nNA,1,x,no\n2,,x,yes\n3,1,x,?\n4,2,NA,yes\n"
    with pytest.raises(InputError, match=r"line 5.*--drop-incomplete"):
        read(text)
    data = read(text, drop_incomplete=True, weights="cost")
    assert (data.rows_text(), data.weights) == ("-3/2;4", (1, 2))
    assert "left out 3 of 5 rows for a missing cell: lines 3, 4, 5" in data.notices[-1]
    with pytest.raises(InputError, match=r'"inf" is not a finite number.*remove the row'):
        read(text.replace("1.5", "inf"), drop_incomplete=True)


def test_incomplete_rows_of_a_large_array_take_their_labels_along():
    points = np.random.default_rng(0).normal(size=(300, 100))
    labels = np.arange(300) % 2
    expected = verify.load(np.delete(points, 7, axis=0), labels=np.delete(labels, 7))
    points[7, 3] = np.nan
    assert verify.load(points, labels=labels, drop_incomplete=True) == expected


def workbook(rows, value=b"<v />", stale=True, manual=False):
    """A workbook whose formulas have this saved value, and that may say that it is out of date."""
    book = openpyxl.Workbook()
    book.calculation.fullCalcOnLoad = stale
    book.calculation.calcOnSave = not manual
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"<v></v>", b"<v />").replace(b"<v />", value)
            )
    return changed.getvalue()


SQUARES = [["a", "b", "label"], [3, "=A2^2", "no"], [-3, "=A3^2", "yes"]]


@pytest.mark.parametrize(
    ("rows", "value", "words"),
    [
        (SQUARES, b"<v>0</v>", "B2.*never calculated"),
        ([["a", "y"], [1, 0], [2, 1], ["=A2*2", "=B2"]], b"<v />", "A4.*no saved value"),
        (SQUARES[1:], b"<v />", "B1.*no saved value"),
    ],
)
def test_uncalculated_formulas_are_refused(read, rows, value, words):
    with pytest.raises(InputError, match=words):
        read(workbook(rows, value))


def test_formulas_that_are_not_calculated_on_saving_are_refused(read):
    with pytest.raises(InputError, match="automatic calculation"):
        read(workbook(SQUARES, b"<v>0</v>", stale=False, manual=True))


def test_calculated_formulas_count_as_their_values(read):
    assert read(workbook(SQUARES, b"<v>9</v>", stale=False)).rows_text() == "-3,-9;-3,9"
