"""Formats that are not read. Each is refused by its name, with the line that converts it."""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError


class _Format(NamedTuple):
    name: str
    start: bytes
    """A pattern for the first bytes of such a file."""
    remedy: str


def _python(module: str, statement: str, needs: str) -> str:
    code = f"import {module}; {statement}"
    return f"With {needs}, this converts it:\n  python -c '{code}'"


def _frame(call: str, needs: str = "", module: str = "pandas") -> str:
    saved = f'{call}.to_csv(<csv>, index=False, mode="x")'
    return _python(module, saved, f"pandas and {needs}" if needs else "pandas")


def _sheet(engine: str, needs: str) -> str:
    """pandas would rename the equal cells of a first row that it took for a header."""
    read = f'pandas.read_excel(<file>, header=None, engine="{engine}")'
    return _frame(read, needs).replace("index=False", "index=False, header=False")


def _arrays(module: str, arrays: str, needs: str, first: str = "") -> str:
    return _python(f"numpy, {module}", f'{first}numpy.savez(open(<npz>, "xb"), **{arrays})', needs)


def _hdf5(turn: str = "") -> str:
    arrays = f'{{k: f[k][()]{turn} for k in names if hasattr(f[k], "shape")}}'
    return _arrays("h5py", arrays, "h5py", "f = h5py.File(<file>); f.visit((names := []).append); ")


def _json(more: str = "") -> str:
    return _frame(f"pandas.read_json(<file>, {more}precise_float=True)")


_NAMED = (
    "{str(k): v%s for x in [%s] for k, v in (x.items() if isinstance(x, dict) "
    'else zip("Xy", x if isinstance(x, tuple) else [x]))}'
)
_TENSORS = _NAMED % (".detach().cpu().numpy()", "torch.load(<file>, weights_only=True)")
_PICKLE = rb"(?:\x80[\x02-\x05]|\([dl]p\d+\n|c(?:copy_reg|numpy|pandas)[\w.]*\n\w+\np\d)"
_TRUST = "Loading one can run code, so go on only if you trust it. "
_R = _frame("[*pyreadr.read_r(<file>).values()][0]", "pyreadr", "pyreadr")
_TABLE = 'db.execute("select name from sqlite_master where type = ?", ["table"]).fetchone()[0]'
_SQLITE = f'db = sqlite3.connect(<file>); pandas.read_sql("select * from [%s]" % {_TABLE}, db)'
_BY_HAND = "Save the table as CSV."
_IN_ZIP = rb"PK\x03\x04.{26}"

_FORMATS = (
    _Format("a Parquet file", rb"PAR1\x15", _frame("pandas.read_parquet(<file>)", "pyarrow")),
    _Format(
        "a Feather or Arrow file",
        rb"ARROW1\0|FEA1\0",
        _frame("pandas.read_feather(<file>)", "pyarrow"),
    ),
    _Format(
        "an Arrow stream",
        rb"\xff{4}.{4}\x10\0\0\0",
        _frame("pyarrow.ipc.open_stream(<file>).read_pandas()", "pyarrow", "pyarrow"),
    ),
    _Format("a MATLAB v7.3 file", rb"MATLAB 7\.3", "Save it in MATLAB with -v7. " + _hdf5(".T")),
    _Format(
        "an HDF5 file from pandas",
        rb"\x89HDF.*pandas_type",
        _frame("pandas.read_hdf(<file>)", "tables"),
    ),
    _Format("an HDF5 file", rb"\x89HDF", _hdf5()),
    _Format(
        "a PyTorch file, which is a pickle",
        _IN_ZIP + rb"[^/]*/data\.pkl|\x80\x02\x8a\x0al\xfc\x9cF",
        _arrays("torch", _TENSORS, "torch"),
    ),
    _Format(
        "a pickle",
        rb"\x80[\x02-\x05](?:\x95.{8}\x8c.|c)pandas",
        _TRUST + _frame("pandas.read_pickle(<file>)"),
    ),
    _Format(
        "a pickle",
        _PICKLE,
        _TRUST + _arrays("joblib", _NAMED % ("", "joblib.load(<file>)"), "joblib"),
    ),
    _Format(
        "a safetensors file",
        rb'.{4}\0{4}\{"',
        _arrays("safetensors.numpy", "safetensors.numpy.load_file(<file>)", "safetensors"),
    ),
    _Format("an R .rds file", rb"X\n\0\0\0[\2\3]", _R),
    _Format("an R .RData file", rb"RD[XAB][23]\n", _R),
    _Format(
        "an old Excel .xls file, or a workbook with a password",
        rb"\xd0\xcf\x11\xe0",
        _sheet("xlrd", "xlrd"),
    ),
    _Format("an OpenDocument .ods file", _IN_ZIP + rb"mimetype", _sheet("odf", "odfpy")),
    _Format("an Excel .xlsb file", _IN_ZIP + rb".*xl/workbook\.bin", _sheet("pyxlsb", "pyxlsb")),
    _Format("an Apple Numbers file", _IN_ZIP + rb".*Index/Document\.iwa", _BY_HAND),
    _Format("an ORC file", rb"ORC.{0,40}\0", _frame("pandas.read_orc(<file>)", "pyarrow")),
    _Format("an Avro file", rb"Obj\x01", _BY_HAND),
    _Format("a NetCDF file", rb"CDF[\x01\x02\x05]", _BY_HAND),
    _Format("an SPSS .sav file", rb"\$FL[23]@", _frame("pandas.read_spss(<file>)", "pyreadstat")),
    _Format(
        "a Stata .dta file",
        rb"<stata_dta>|[n-s][\x01\x02]\x01\x00",
        _frame("pandas.read_stata(<file>)"),
    ),
    _Format(
        "a SAS file",
        rb"\0{12}\xc2\xea\x81\x60",
        _frame("pyreadstat.read_sas7bdat(<file>)[0]", "pyreadstat", "pyreadstat"),
    ),
    _Format(
        "a SAS transport file",
        rb"HEADER RECORD\*{7}LIB",
        _frame("pyreadstat.read_xport(<file>)[0]", "pyreadstat", "pyreadstat"),
    ),
    _Format("an SQLite database", rb"SQLite format 3", _frame(_SQLITE, module="pandas, sqlite3")),
    _Format(
        "a JSON Lines file",
        rb'(?:\{"[^\n]*\}|\[[^\n,]*,[^\n]*\])\r?\n[{\[]',
        _json("lines=True, "),
    ),
    _Format("a JSON file", rb'\s*\{\s*"columns":\s*\[', _json('orient="split", ')),
    _Format("a JSON file", rb'\s*\{\s*"schema":', _json('orient="table", ')),
    _Format(
        "a JSON file",
        rb'\s*\{\s*"[^{]*":\s*\[\s*\[',
        _arrays("json", 'json.load(open(<file>, "rb"))', "numpy"),
    ),
    _Format(
        "a JSON file", rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*\{|\[\s*\[[^\]\n]*[,\n])', _json()
    ),
    _Format(
        "a Matrix Market file",
        rb"%%MatrixMarket",
        _python(
            "scipy.io, scipy.sparse as s",
            's.save_npz(open(<npz>, "xb"), s.csr_array(scipy.io.mmread(<file>)))',
            "scipy",
        ),
    ),
    _Format(
        "an Octave text file of several arrays",
        rb"# Created by Octave.*?\n# name:.*\n# name:",
        'Save them in Octave with save("-v7", "data.mat", "X", "y").',
    ),
    _Format("a tar archive", rb".{257}ustar *\0", "Unpack it with tar -xkf, and name the table."),
    _Format("a Zstandard file", rb"\x28\xb5\x2f\xfd", "Unpack it with zstd -d."),
    _Format("a 7-Zip archive", rb"7z\xbc\xaf", "Unpack it with 7z x, and name the table."),
    _Format("a RAR archive", rb"Rar!\x1a", "Unpack it with unrar x, and name the table."),
    _Format("an HTML or XML file", rb"(?i:\s*<(?:!doctype|html|table|\?xml))", _BY_HAND),
    _Format("a PDF file", rb"%PDF-", _BY_HAND),
    _Format(
        "a Git LFS pointer, which stands in for the data",
        rb"version https://git-lfs",
        "Fetch the data with git lfs pull.",
    ),
)


def refuse_foreign(source: str, content: bytes) -> None:
    """Raise if the content is in one of these formats. Nothing in it is loaded."""
    head, path = content[: 1 << 20], Path(source)
    for name, start, remedy in _FORMATS:
        if re.match(start, head, re.DOTALL):
            if "<file>" in remedy and not path.is_file():
                remedy = "Unpack it first."
            files = {"file": source, "csv": f"{path.stem}.csv", "npz": f"{path.stem}.npz"}
            for key, file in files.items():
                new = "new-" * (key != "file" and Path(file).exists()) + file
                # A string of Python's, inside the shell's single quotes.
                literal = shlex.quote(json.dumps(new, ensure_ascii=False))[1:-1]
                remedy = remedy.replace(f"<{key}>", literal)
            raise InputError(f"{source} is {name}, and is not read. {remedy}")
