"""The values of the sample tables, as formulas of the row. `crates/tables/tests/tables/formulas.rs` has the same."""

from typing import Any

import numpy as np


def text(row: int) -> str:
    return {7: "x" * 300, 8: ""}.get(row, "µ" * (row % 3) + str(row % 5))


def flat(rows: int) -> dict[str, Any]:
    i = np.arange(rows) % 100
    return {
        "flag": i % 3 == 0,
        "i8": (2 * i - 100).astype("i1"),
        "u8": (255 - i).astype("u1"),
        "i16": (-300 * i).astype("i2"),
        "u16": (600 * i).astype("u2"),
        "i32": (-20_000_000 * i).astype("i4"),
        "u32": (40_000_000 * i).astype("u4"),
        "i64": i - 2**60,
        "u64": np.uint64(2**64 - 1) - i.astype("u8"),
        "f32": (i / 7).astype("f4"),
        "f64": i / 7 - 3,
        "text": np.array([text(row) for row in i.tolist()], dtype=object),
    }


def lists(rows: int) -> dict[str, list[list[Any]]]:
    spans = [(i, range(i % 4)) for i in range(rows)]
    return {
        "reals": [[i + k / 4 for k in span] for i, span in spans],
        "wholes": [[-i * k for k in span] for i, span in spans],
        "flags": [[(i + k) % 2 == 0 for k in span] for i, span in spans],
        "texts": [[f"{i}.{k}" for k in span] for i, span in spans],
        "three": [[float(i), i + 1.0, i + 2.0] for i in range(rows)],
    }
