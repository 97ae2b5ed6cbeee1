"""Checks `hadrix convert` against uproot, pyarrow and NumPy, value for value. The argument is the program."""

import os
import subprocess
import sys
import tempfile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import uproot
from table_values import flat, lists

HADRIX = os.path.abspath(sys.argv[1])


def convert(source: str, target: str) -> None:
    subprocess.run([HADRIX, "convert", source, target], check=True, stdout=subprocess.DEVNULL)


def compare(what: str, found: dict[str, Any], expected: dict[str, Any]) -> None:
    assert list(found) == list(expected), what
    for name, values in expected.items():
        assert values.dtype == object or found[name].dtype == values.dtype, (what, name, found[name].dtype)
        assert np.array_equal(found[name], values), (what, name)


def columns_of(table: Any) -> dict[str, Any]:
    return {name: table[name].to_numpy() for name in table.column_names}


def they_read_ours(rows: int) -> None:
    columns = flat(rows)
    schema = pa.table(flat(1)).schema
    pq.write_table(pa.table(columns, schema=schema), "in.parquet")
    for ending in ["root", "parquet", "npy", "csv"]:
        convert("in.parquet", f"out.{ending}")
    with uproot.open("out.root") as file:
        compare("uproot", file["events"].arrays(library="np"), columns)
    compare("pyarrow", columns_of(pq.read_table("out.parquet")), columns)
    records = np.load("out.npy")
    compare("NumPy", {name: records[name] for name in records.dtype.names}, columns)
    as_stored = pyarrow.csv.ConvertOptions(column_types=schema)
    compare("CSV", columns_of(pyarrow.csv.read_csv("out.csv", convert_options=as_stored)), columns)


def they_read_our_lists() -> None:
    pq.write_table(pa.table(lists(100)), "in.parquet")
    convert("in.parquet", "out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == lists(100)


def we_read_blocks_above_16_mb() -> None:
    columns = {"x": np.arange(2_200_000) % 1000 / 7}
    for codec in [uproot.ZLIB(1), uproot.LZMA(1), uproot.LZ4(1), uproot.ZSTD(1), None]:
        with uproot.recreate("in.root", compression=codec) as file:
            file.mktree("tree", {"x": "f8"}).extend(columns)
            file.mkrntuple("ntuple", columns)
        for name in ["tree", "ntuple"]:
            convert(f"in.root:{name}", "out.npy")
            compare(f"{name} with {codec}", {"x": np.load("out.npy")["x"]}, columns)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for count in [0, 1, 70_000]:
        they_read_ours(count)
    they_read_our_lists()
    we_read_blocks_above_16_mb()
