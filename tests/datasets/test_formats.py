"""Each format gives the rows of the plain table, or is refused by its name."""

import gzip
import io
import pickle
import shlex
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from verify.datasets import load
from verify.errors import InputError
from verify.training.log import read_log

X, Y = np.array([[0.6, -2], [0, 1234.5], [3, 0.5]]), np.array([-1, 1, -1])
ROWS = "-3/5,2;0,2469/2;-3,-1/2"
CSV = "a,b,label\n0.6,-2,no\n0,1234.5,yes\n3,0.5,no\n"
HEAD = "% A toy\n@RELATION toy\n@attribute 'a b' real\n@attribute b numeric\n"
ARFF = HEAD + "@attribute kind {no,yes}\n@data\n"


def npz(*unnamed, **arrays):
    np.savez_compressed(stream := io.BytesIO(), *unnamed, **arrays)
    return stream.getvalue()


def mat(version="5", **arrays):
    scipy.io.savemat(stream := io.BytesIO(), arrays, format=version, do_compression=True)
    return stream.getvalue()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


SAME = {
    "xy.npz": npz(X=X, y=Y),
    "unnamed.npz": npz(X, Y),
    "sklearn.npz": npz(data=X.astype("f4"), target=["no", "yes", "no"], feature_names=["a", "b"]),
    "columns.npz": npz(a=X[:, 0], b=X[:, 1], label=Y),
    "xy.mat": mat(X=X, y=Y),
    "old.mat": mat("4", X=X, y=Y),
    "sparse.mat": mat(X=scipy.sparse.csc_array(X), Y=Y[:, None]),
    "cells.mat": mat(X=X, labels=np.array(["no", "yes", "no"], dtype=object)),
    "characters.mat": mat(X=X, y=["no", "yes", "no"]),
    "dense.arff": ARFF + CSV.partition("\n")[2],
    "sparse.arff": ARFF + "{0 0.6, 1 -2}\n{1 1234.5, 2 yes}\n{0 3, 1 0.5}\n",
    "quoted.arff": HEAD + "@attribute note string\n@attribute kind {'a no','b yes'}\n@data\n"
    "0.6,-2,'x, y','a no'\n% a remark\n0,1234.5,z,'b yes'\n3,0.5,?,'a no'\n",
    "dated.arff": HEAD + "@attribute day date yyyyMMdd\n@attribute kind{no,yes}\n@data\n"
    "0.6,-2,20200101,no\n0,1234.5,20200109,yes\n3,0.5,20200102,no\n",
    "vectors.mat": mat(x=X[:, 0], b=X[:, 1], label=Y, n=3),
    "ragged.mat": mat(X=X, y=Y, notes=np.array([[1], [1, 2], [1, 2, 3]], dtype=object)),
    "licences.zip": zipped({"licences.csv": CSV, "LICENCE.txt": "Free"}),
    "points.csv.zip": zipped({"points.csv": CSV}),
    "folder.zip": zipped({"d/points.csv": CSV, "__MACOSX/d/._points.csv": "", "d/README": "Hi"}),
}


@pytest.mark.parametrize("name", SAME)
def test_a_format_reads_as_the_plain_table(read, name):
    assert read(SAME[name], name).rows_text() == ROWS


def test_arff_keeps_digits_that_a_float_would_lose(read):
    assert read(ARFF + "1.00000000000000000001,0,yes\n1,0,no\n").rows[0][0] * 10**20 == 10**20 + 1


def test_the_labels_of_x_are_not_given_to_another_array(read):
    with pytest.raises(InputError, match="could be in y, y_test"):
        read(npz(X=-X, y=-Y, X_test=X, y_test=Y), sheet="X_test")


def test_a_lone_row_stays_a_row_or_is_the_labels(read, tmp_path):
    assert read(npz(Z=X[:1]), signed=True).rows_text() == "3/5,-2"
    (path := tmp_path / "y.mat").write_bytes(mat(y=Y))
    assert read(npz(X), labels=path).rows_text() == ROWS


def test_options_choose_among_arrays_and_members(read):
    both = npz(train=X, test=X[:2], kinds=Y, cost=[1, 2, 3])
    with pytest.raises(InputError, match=r'"train" \(3 × 2\), "test".*--sheet'):
        read(both)
    data = read(both, sheet="train", weights="cost")
    assert (data.rows_text(), data.weights) == (ROWS, (1, 2, 3))
    two = zipped({"train.csv": CSV, "test.csv": "a,y\n1,0\n"})
    with pytest.raises(InputError, match="--sheet"):
        read(two)
    assert read(two, sheet="train.csv").rows_text() == ROWS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npz(X=X.T, y=Y), "transposing"),
        (npz(X=X.astype(object), y=Y), "pickled objects"),
        (mat(S={"X": X, "y": Y}), "fields of a struct"),
        (npz(data=X.ravel(), indices=[0, 1] * 3, indptr=[0, 2, 4, 6]), "Choose the one"),
        (zipped({"a.csv.gz": gzip.compress(CSV.encode())}), "archive within"),
        (mat(X=X, y=Y)[:150], "not a readable .mat"),
        (ARFF + "1,?,no\n2,3,yes\n", "line 7, column 2.*--drop-incomplete"),
        (ARFF + "1,no\n", "line 7: the row has 2 cells"),
        (zipped({"a.parquet": b"PAR1\x15\x04"}), "Parquet.*Unpack"),
    ],
    ids=range(9),
)
def test_a_doubtful_bundle_is_refused(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_a_log_may_be_an_archive_of_times_and_weights(tmp_path):
    (path := tmp_path / "log.npz").write_bytes(npz(w=X, t=[0, 10, 100], loss=[3, 2, 1]))
    log = read_log(path)
    assert (log.times, log.w.tolist()) == ([0, 10, 100], X.tolist())


@pytest.mark.parametrize(
    "text",
    [
        "w1,w10,w2,t,note\n0.5,3,2,1000,ok\n1.5,5,4,2000,ok\n",
        "t;a;b;c\n1.000;0,5;2;3\n2.000;1,5;4;5\n",
        "t\ta\tb\tc\n1,000\t0.5\t2\t3\n2,000\t1.5\t4\t5\n",
    ],
)
def test_a_log_is_read_by_its_headings_and_under_one_decimal_mark(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text)
    log = read_log(path)
    assert (log.times, log.w.tolist()) == ([1000, 2000], [[0.5, 2, 3], [1.5, 4, 5]])


FOREIGN = {
    "Parquet": b"PAR1\x15\x04\x15",
    "Feather": b"ARROW1\0\0\xff",
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "MATLAB v7.3": b"MATLAB 7.3 MAT-file",
    "PyTorch": zipped({"archive/data.pkl": "", "archive/version": "3"}),
    ".rds": gzip.compress(b"X\n\0\0\0\3\0\4"),
    ".RData": gzip.compress(b"RDX3\nX\n"),
    ".xls": b"\xd0\xcf\x11\xe0\xa1\xb1",
    ".ods": zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}),
    "SPSS": b"$FL2@(#) SPSS DATA FILE",
}


@pytest.mark.parametrize("name", FOREIGN)
def test_another_format_is_refused_by_its_name(read, name):
    with pytest.raises(InputError, match=f"{name}.*is not read.*\n  python -c"):
        read(FOREIGN[name])


@pytest.mark.parametrize(
    "heading", ["PAR1", "FEA1", "ORC", "MATLAB 5", "[a]", "x" * 256 + "mustard"]
)
def test_a_heading_is_no_signature(read, heading):
    assert read(heading + CSV[1:]).rows_text() == ROWS


def to_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database:
        frame.to_sql("my points", database, index=False)


WRITERS = {
    "pickle": lambda frame, path: path.write_bytes(pickle.dumps(frame)),
    "Stata": lambda frame, path: frame.to_stata(path, write_index=False),
    "JSON file": lambda frame, path: frame.to_json(path),
    "a JSON": lambda frame, path: frame.to_json(path, orient="split"),
    "is a JSON": lambda frame, path: frame.to_json(path, orient="table"),
    "JSON Lines": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "SQLite": to_sqlite,
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_line_in_a_refusal_converts_the_file_and_replaces_none(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_text("mine")
    WRITERS[name](pd.read_csv(io.StringIO(CSV)), tmp_path / "it's.bin")
    with pytest.raises(InputError, match=name) as refusal:
        load("it's.bin")
    _, _, code = shlex.split(str(refusal.value).splitlines()[-1])
    exec(code, {})
    assert load("new-it's.csv").rows_text() == ROWS
    assert (tmp_path / "it's.csv").read_text() == "mine"
