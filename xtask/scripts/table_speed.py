"""Times the reading of 3 of 50 columns by hadrix and by its peers, and prints a Markdown table.

The arguments are the program `read_speed`, a folder with room for 5 GB, and perhaps the number of rows.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import uproot

PROGRAM, FOLDER = sys.argv[1:3]
ROWS = int(float(sys.argv[3])) if len(sys.argv) > 3 else 10**7
NAMES = [f"v{index}" for index in range(50)]
WANTED = ["v3", "v24", "v47"]
RUNS = 5
CORES = sorted(os.sched_getaffinity(0))


def batches(size: int) -> Iterator[dict[str, Any]]:
    """Masses of seven digits. The columns that are not read are shifted copies, which are quicker to make."""
    random = np.random.default_rng(1)
    for first in range(0, ROWS, size):
        values = np.round(random.normal(5280, 100, min(size, ROWS - first) + 50), 3)
        yield {name: values[index : index - 50] for index, name in enumerate(NAMES)}


def write_root(path: str, kind: str, codec: Any) -> None:
    with uproot.recreate(path, compression=codec) as file:
        tree = getattr(file, kind)("events", {name: np.dtype("f8") for name in NAMES})
        for batch in batches(100_000):
            tree.extend(batch)


def write_arrow(writer: Any, path: str) -> None:
    with writer(path, pa.schema([(name, pa.float64()) for name in NAMES])) as file:
        for batch in batches(1 << 20):
            file.write_table(pa.table(batch))


def read_root(path: str, threads: int) -> Any:
    with ThreadPoolExecutor(threads) as pool:
        pools = {"decompression_executor": pool, "interpretation_executor": pool} if threads > 1 else {}
        with uproot.open(path, handler=uproot.MemmapSource, array_cache=None, **pools) as file:
            return file["events"].arrays(WANTED, library="np")


def read_parquet(path: str, threads: int) -> Any:
    return pq.read_table(path, columns=WANTED, use_threads=threads > 1)


def read_csv(path: str, threads: int) -> Any:
    only = pyarrow.csv.ConvertOptions(include_columns=WANTED)
    return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=threads > 1), convert_options=only)


def measure(label: str, write: Callable[[str], None], read: Callable[[str, int], Any]) -> None:
    path = os.path.join(FOLDER, "table")
    os.sched_setaffinity(0, CORES)
    write(path)
    os.sync()
    for threads in sorted({1, min(len(CORES), 8)}):
        # Both sides have threads that only wait or copy, so both are held to the same cores.
        for task in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(task), CORES[:threads])
        pa.set_cpu_count(threads)
        ours, theirs, memory = [], [], 0.0
        for _ in range(RUNS):
            started = time.perf_counter()
            columns = read(path, threads)
            theirs.append(time.perf_counter() - started)
            expected = sum(float(np.sum(np.asarray(columns[name]))) for name in WANTED)
            del columns
            seconds, mib, total = map(float, subprocess.check_output([PROGRAM, path, str(threads), *WANTED]).split())
            assert abs(total / expected - 1) < 1e-10, (label, total, expected)
            ours.append(seconds)
            memory = max(memory, mib * 2**20 / (8 * ROWS * len(WANTED)))
        times = " | ".join(f"{statistics.median(all):.3f}" for all in [ours, theirs])
        print(f"| {label} | {os.path.getsize(path) / 1e9:.1f} | {threads} | {times} | {memory:.2f} |", flush=True)
    os.remove(path)


versions = f"uproot {uproot.__version__}, pyarrow {pa.__version__}"
print(f"| {ROWS:,} rows; {versions} | GB | Threads | hadrix, s | Peer, s | Memory over kept |")
print("|---|---|---|---|---|---|")
measure("TTree, zlib", lambda path: write_root(path, "mktree", uproot.ZLIB(1)), read_root)
measure("TTree, LZ4", lambda path: write_root(path, "mktree", uproot.LZ4(1)), read_root)
measure("TTree, zstd", lambda path: write_root(path, "mktree", uproot.ZSTD(1)), read_root)
measure("RNTuple, zstd", lambda path: write_root(path, "mkrntuple", uproot.ZSTD(1)), read_root)
measure("Parquet, Snappy", lambda path: write_arrow(pq.ParquetWriter, path), read_parquet)
measure("CSV", lambda path: write_arrow(pyarrow.csv.CSVWriter, path), read_csv)
