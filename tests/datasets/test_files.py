"""A file as people save it gives the rows of the clean one, or an error that says where."""

import bz2
import gzip
import lzma
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.datasets import load, named
from verify.errors import InputError
from verify.model import Dataset

DATA = Path(__file__).parents[1] / "data"
CLEAN = "a,b,label\n1.5,-2,no\n0.25,1234.5,yes\n3,0.5,no\n"
ROWS = Dataset.from_rows("-3/2,2; 1/4,2469/2; -3,-1/2").rows
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


SAME = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r").rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.replace("a,", "größe,").replace("-", "–").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": 'a,b,label\n"1,5",-2,no\n"0,25","1234,5",yes\n3,"0,5",no\n',
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "excel hint": "sep=;\n" + GERMAN,
    "aligned columns": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "stray spaces": CLEAN.replace(",", " ,\t"),
    "trailing separator": CLEAN.replace("\n", ",\n") + ",,,\n",
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "title": "My points, 2024\n\n" + CLEAN,
    "padded title": "My points,,\n,,\n" + CLEAN,
    "title and no header": "My points\n" + BODY,
    "metadata": "Rows,3\nExported,2024-01-01\n" + CLEAN,
    "units": "a,b,label\ncm,kg,\n" + BODY,
    "groups": "size,size,\n" + CLEAN,
    "footer": CLEAN + "Exported by a program\n",
    "comments": "# made by a script\n" + CLEAN + "# 7,7,yes\n",
    "numpy header": "# " + CLEAN,
    "numpy header and spaces": "# " + CLEAN.replace(",", " "),
    "two files joined": CLEAN.replace("3,0.5", "a,b,label\n3,0.5"),
    "no header": BODY,
    "numbered header": "0,1,label\n" + BODY,
    "pandas index": ",a,b,label\n0,1.5,-2,no\n7,0.25,1234.5,yes\n2,3,0.5,no\n",
    "pandas index twice": ",Unnamed: 0,a,b,y\n0,0,1.5,-2,0\n1,1,0.25,1234.5,1\n2,2,3,0.5,0\n",
    "r row names": '"a" "b" "y"\n"1" 1.5 -2 "no"\n"2" 0.25 1234.5 "yes"\n"3" 3 0.5 "no"\n',
    "id column": "Id,a,b,kind\n1,1.5,-2,no\n2,0.25,1234.5,yes\n3,3,0.5,no\n",
    "number sign": "#,a,b,y\n1,1.5,-2,0\n2,0.25,1234.5,1\n3,3,0.5,0\n",
    "remarks": "a,b,Class,note\n1.5,-2,0,\n0.25,1234.5,1,odd one\n3,0.5,0,\n",
    "dates": "on,a,b,y\n2024-01-01,1.5,-2,0\n2024-01-02,0.25,1234.5,1\n2024-01-03,3,0.5,0\n",
    "mixed case": "a,b,LABEL\n1.5,-2,No\n0.25,1234.5,YES\n3,0.5,no.\n",
    "numeric order": "a,b,y\n1.5,-2,9\n0.25,1234.5,10\n3,0.5,+9.0\n",
    "signs as labels": CLEAN.replace("no", "-").replace("yes", "+"),
    "income labels": BODY.replace("no", "<=50K").replace("yes", ">50K"),
    "y is a coordinate": CLEAN.replace("a,b", "x,y"),
    "y and a colour": CLEAN.replace("a,b,label", "x,y,colour"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "accountant's minus": CLEAN.replace("-2", "(2)"),
    "fractions": CLEAN.replace("0.25", "1/4").replace("1.5", "15E-1").replace("0.5", ".5"),
    "units in cells": "a,b,label\n1.5 cm,-2,no\n0.25 cm,1234.5,yes\n3 cm,0.5,no\n",
    "units and tabs": "1.5 cm\t-2\tno\n0.25 cm\t1234.5\tyes\n3 cm\t0.5\tno\n",
    "libsvm": "-1 1:1.5 2:-2\n+1 qid:3 2:1234.5 1:0.25 # note\n-1 1:3 2:0.5\n",
    "libsvm from 0": bz2.compress(b"0 0:1.5 1:-2\n1 0:0.25 1:1234.5\n0 0:3 1:0.5\n"),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_as_the_clean_file(read, variant):
    assert read(SAME[variant]).rows == ROWS


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("pandas index", "dropped column 1"),
        ("title", "line 1"),
        ("remarks", '"note"'),
        ("windows-1252", "Windows-1252"),
        ("thousands commas", "groups thousands"),
        ("mixed case", "one class"),
    ],
)
def test_a_decision_leaves_a_notice(read, variant, words):
    assert any(words in notice for notice in read(SAME[variant]).notices)
    assert read(CLEAN).notices == ()


REFUSED = [
    (CLEAN.replace("0.25", ""), r'line 3, column 1 \("a"\): the cell is blank. Fill'),
    (CLEAN.replace("1234.5", "nan"), r'line 3, column 2 \("b"\): "nan" is not a finite'),
    (CLEAN.replace("1.5", "#N/A"), "line 2, column 1.*not a finite"),
    (CLEAN.replace("1.5,-2", "abc,def"), 'line 2, column 1.*"abc" is not a number'),
    (CLEAN.replace("1.5,-2", ","), "line 2, column 1.*blank"),
    (BODY.replace("1.5", "abc"), "line 1, column 1.*not a number"),
    (BODY.replace("1.5,-2,no", "1.5"), "line 1, column 2.*1 cell"),
    (CLEAN.replace("0.25", "10²"), "line 3.*not a number"),
    (CLEAN.replace("0.25", "1/0"), "line 3.*divides by zero"),
    (CLEAN.replace("0.25", "1e999999999"), "line 3, column 1.*limit"),
    (CLEAN.replace("0.25", "7" * 20_000), "line 3, column 1.*limit"),
    (CLEAN.replace("0.25", "7" * 200_000), "line 3.*limit"),
    (CLEAN.replace("yes", ""), "line 3, column 3.*label is blank"),
    (CLEAN.replace("yes", "NaN"), "line 3, column 3.*missing label"),
    (CLEAN + "1,2\n", "line 5, column 3.*2 cells.*3 columns"),
    (CLEAN + "no\n", "line 5.*1 cell"),
    (CLEAN + "1;2;no\n", "line 5.*1 cell"),
    (CLEAN + "1,2,no,4\n", "line 5, column 4.*4 cells"),
    (CLEAN + "Total,1233,\n", "line 5"),
    ("name,a,y\nann,2,1\nbo,3,1\ncy,-1,-1\nTotal,4,1\n", "line 5.*row of totals"),
    ("id,a,y\n1,2,1\n2,3,1\n3,-1,-1\nSum:,4,1\n", "line 5.*row of totals"),
    (CLEAN.replace(".", ","), "line 2.*4 cells"),
    (CLEAN + "1,2,maybe\n", 'line 5, column 3.*third label, "maybe".*--classes.*--multiclass'),
    (CLEAN.replace("yes", "no"), "only the label.*--classes"),
    (CLEAN.replace("yes", '"yes'), "line 3.*quotation mark"),
    ('a,y\n"1,234",0\n5,1\n', "line 2, column 1.*ambiguous.*--decimal point.*1234.*1.234"),
    ("a;y\n1.234;0\n5;1\n", "line 2, column 1.*ambiguous"),
    (CLEAN.replace("0.25", '"1,234"'), "line 3, column 1.*ambiguous"),
    (GERMAN.replace("0,25", "0.25"), "line 3, column 1.*decimal comma.*line 2"),
    ("a,b,y\n5%,1,0\n6%,2,1\n", "line 2, column 1.*not a number"),
    ("a,b\n1,0\n2,1\n", "--label.*--signed"),
    ("a,label,class\n1,0,1\n2,1,0\n", "could be in.*--label"),
    (",a,y\n0.5,1,0\n0.7,2,1\n", "column 1 has no name"),
    ("0,1,2\n0.5,1.5,0.0\n0.7,2.5,1.0\n", "line 1.*--header"),
    ("", "no rows"),
    ("a,b,label\n", "no rows"),
    ("1 1:1 1:2\n-1 1:3\n", "line 1.*twice"),
    ("1 1:1\n-1 1:3 oops\n", 'line 2.*"oops"'),
    ("1 1:1\n-1 999999999999:3\n", "limit"),
    ("a,y\n" + "1,0\n" * 5_000_001, "past the limit of 5,000,000"),
    (pickle.dumps([[1, 2]]), "pickle"),
    (b"PK\x03\x04 cut short", "damaged archive"),
    (b"\x93NUMPY\x01", "not a readable .npy"),
    (gzip.compress(CLEAN.encode())[:20], "damaged"),
    (bytes(range(32)) * 20, "not a text file"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=range(len(REFUSED)))
def test_a_doubtful_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_options_settle_what_the_file_leaves_open(read):
    doubtful = "a;y\n1.234;1\n5;0\n"
    assert read(doubtful, decimal="point").rows_text() == "617/500;-5"
    assert read(doubtful, decimal="comma").rows_text() == "1234;-5"
    numbered = "0,1\n0.5,1.5\n"
    assert read(numbered, signed=True, header=True).rows_text() == "1/2,3/2"
    assert read(numbered, signed=True, header=False).rows_text() == "0,1;1/2,3/2"
    assert read(CLEAN.replace(",", ":"), delimiter=":").rows == ROWS
    assert read("a,y\n1,да\n2,нет\n".encode("cp1251"), encoding="cp1251").classes == ("да", "нет")
    assert read(CLEAN, ignore="B").rows_text() == "-3/2;1/4;-3"
    assert read("1,5\n0,7\n", label="first").rows_text() == "5;-7"
    assert read("5,1\n7,0\n", label="2").rows_text() == "5;-7"
    assert read("0.1\n", signed=True, binary_floats=True).rows == ((Fraction(0.1),),)


@pytest.mark.parametrize("rows", ["1,0;1,1", "0,1;1,0", "1", "1;2", "0,1,2;1,1,1", "1/3,1e-30"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_small_signed_files_keep_every_row(read, rows, separator):
    text = rows.replace(";", "\n").replace(",", separator)
    assert read(text, signed=True) == Dataset.from_rows(rows)


def test_the_intercept_is_appended_before_the_labels_fold_in(read):
    data = read(CLEAN, intercept=True, classes="YES,no")
    assert data.rows_text() == "3/2,-2,1;-1/4,-2469/2,-1;3,1/2,1"
    assert (data.classes, data.labels) == (("yes", "no"), (1, 0, 1))
    assert data.columns == ("a", "b", "intercept")
    with pytest.raises(InputError, match="--intercept does not apply to signed"):
        read("1,0\n", signed=True, intercept=True)


def test_one_class_needs_the_other_named_and_a_typo_is_no_class(read):
    assert read("a,y\n2,1\n", classes="1,2").rows_text() == "-2"
    with pytest.raises(InputError, match='no class "yse"'):
        read(CLEAN, classes="no,yse")


def test_thousands_that_continue_a_column_are_not_in_doubt(read):
    assert read('386.1\n"1,001"\n', signed=True, delimiter=",").rows_text() == "3861/10;1001"


def test_a_thousand_digits_are_kept(read):
    assert read(f"0.{'3' * 1000}\n", signed=True).rows == ((Fraction(10**1000 // 3, 10**1000),),)


def test_real_files_agree_with_each_other():
    assert load(DATA / "iris_setosa_versicolor.csv") == named("iris") == load("iris")
    assert load(DATA / "wine_3class.csv", classes="0,1") == load(DATA / "wine_0_1.csv")
    wine = load(DATA / "wine_3class.csv", multiclass=True, intercept=True)
    assert (wine.size, wine.dimension, wine.group_size) == (2 * 178, 3 * 14, 2)


def test_multiclass_rows_are_differences_of_classes(read):
    data = read("x,label\n2,c\n3,a\n5,B\n", multiclass=True)
    assert data.rows_text() == "-2,0,2;0,-2,2;3,-3,0;3,0,-3;-5,5,0;0,5,-5"


def test_a_missing_file_suggests_a_built_in_name():
    with pytest.raises(InputError, match="Did you mean depth-2"):
        load("dept-2")


def test_libsvm_fills_absent_entries_with_zeros(read):
    assert read("1 3:2\n-1\n-1 1:4\n").rows_text() == "0,0,2;0,0,0;-4,0,0"


def test_npy_files_with_labels_inside_or_apart(tmp_path):
    points = np.array([[1.5, -2], [0.25, 1234.5], [3, 0.5]], dtype=np.float32)
    np.save(tmp_path / "x.npy", points)
    np.save(tmp_path / "y.npy", [0, 1, 0])
    np.save(tmp_path / "xy.npy", np.c_[points, [0, 1, 0]])
    (tmp_path / "y.txt").write_text("label\nno\nyes\nno\n")
    assert load(tmp_path / "xy.npy", label="last").rows == ROWS
    assert load(tmp_path / "x.npy", labels=tmp_path / "y.npy").rows == ROWS
    assert load(tmp_path / "x.npy", labels=tmp_path / "y.txt").rows == ROWS
    np.save(tmp_path / "objects.npy", points.astype(object))
    with pytest.raises(InputError, match="pickled objects"):
        load(tmp_path / "objects.npy", signed=True)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    cells = [["a", "b", "label"], [1.5, -2, False], ["0,25", 1234.5, True], [3, 0.5, False]]
    shifted = [["Title"], [], *([None, *row] for row in cells)]
    assert load(workbook(path, notes=[["Read me"]], data=shifted)).rows == ROWS
    with pytest.raises(InputError, match="--sheet"):
        load(workbook(path, train=cells, test=cells[:3]))
    assert load(path, sheet="Test").rows == ROWS[:2]
    with pytest.raises(InputError, match=r"row 2, column 2.*formula"):
        load(workbook(path, data=[["a", "b", "y"], [1, "=A2*2", 0], [2, "=A3*2", 1]]))


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*',,;\t \n\n\r"#:.-0112e/', "label", "y", "nan", "1,234"]), max_size=30
    ),
    st.booleans(),
)
def test_any_text_gives_data_or_an_input_error(tmp_path_factory, pieces, signed):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_text("".join(pieces))
    try:
        data = load(path, signed=signed)
    except InputError:
        return
    assert 1 <= data.size <= len(path.read_text().splitlines())
