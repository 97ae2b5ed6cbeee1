"""Writes the files in `crates/tables/tests/files` with uproot, pyarrow and NumPy. `table_samples.C` writes the rest."""

import os
import sys

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import uproot
from table_values import flat, lists

os.chdir(sys.argv[1])
columns, nested = flat(100), lists(100)
events = ak.Array({name: values.tolist() if name == "text" else values for name, values in columns.items()})
for name, kind in [("reals", "f4"), ("wholes", "i4"), ("flags", "?")]:
    events[name] = ak.values_astype(ak.Array(nested[name]), kind)
events["three"] = np.array(nested["three"])

with uproot.recreate("uproot-tree-lz4.root", compression=uproot.LZ4(1)) as file:
    tree = file.mktree("events", {name: events[name].type.content for name in events.fields})
    for part in [events[:60], events[60:]]:
        tree.extend({name: part[name] for name in events.fields})

with uproot.recreate("uproot-rntuple.root", compression=uproot.ZSTD(3)) as file:
    events["texts"] = nested["texts"]
    events["deep"] = [[[1.0]]] * 100
    file.mkrntuple("events", events[:60]).extend(events[60:])

with uproot.recreate("uproot-objects.root") as file:
    for rows in [3, 5]:
        file.mktree("a/b/tree", {"f64": "f8"}).extend({"f64": columns["f64"][:rows]})
    file.mktree("empty", {"f64": "f8"})
    file["note"] = "text"
    file["h1"] = (np.array([10.0, 20.0, 30.0, 40.0]), np.array([0.0, 1.0, 2.0, 4.0, 8.0]))
    file["h2"] = (np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]), np.array([0.0, 1.0, 2.0]), np.arange(4.0))

table = pa.table(columns | nested)
table = table.append_column("inner", pa.array([{"f64": value} for value in columns["f64"].tolist()]))
table = table.append_column("half", pa.array((np.arange(100) / 4 - 2).astype("f2")))
table = table.append_column("gaps", pa.array([None if i % 5 == 0 else i for i in range(100)]))
table = table.append_column("holes", pa.array([None if i % 2 else [None, i] for i in range(100)]))
table = table.append_column("deep", pa.array([[[1.0]]] * 100))
table = table.append_column("time", pa.array(np.arange(100).astype("M8[ms]")))
pq.write_table(table, "snappy.parquet", row_group_size=60, store_schema=False)
pq.write_table(
    table, "zstd-v2.parquet", compression="zstd", data_page_version="2.0", write_page_checksum=True, store_schema=False
)
for codec in ["gzip", "lz4", "brotli"]:
    pq.write_table(table.select(["f64"]), f"{codec}.parquet", compression=codec, store_schema=False)

kinds = [(name, "U2" if name == "text" else values.dtype.newbyteorder(">")) for name, values in columns.items()]
records = np.zeros(7, np.dtype([*kinds[:-1], ("text", "U3"), ("three", "f8", (3,)), ("time", "M8[s]")], align=True))
for name, values in (columns | {"three": nested["three"]}).items():
    records[name] = values[:7]
np.save("records.npy", records)
np.save("fortran.npy", np.asfortranarray(np.arange(6.0).reshape(3, 2)))
