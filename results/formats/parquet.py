"""Problems as Parquet, with images that Hugging Face's `datasets` decodes."""

import base64
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from plumbing.batches import batched
from results.formats.problems import PLAIN_COLUMNS, Exported

ROWS_PER_GROUP = 500

_TEXT = pa.string()
_NOT_TEXT = {
    "choices": pa.list_(_TEXT),
    "tolerance": pa.float64(),
    "symbols": pa.list_(
        pa.struct({"name": _TEXT, "meaning": _TEXT, "unit": _TEXT, "low": pa.float64(), "high": pa.float64()})
    ),
    "accepted": pa.list_(_TEXT),
    "aliases": pa.list_(pa.list_(_TEXT)),
    "tags": pa.list_(_TEXT),
    "images": pa.list_(pa.struct({"bytes": pa.binary(), "path": _TEXT})),
}
SCHEMA = pa.schema(
    {name: _NOT_TEXT.get(name, _TEXT) for name in (*PLAIN_COLUMNS, "canary")},
    metadata={"huggingface": json.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}})},
)
TEXT_COLUMNS = [name for name in SCHEMA.names if name not in _NOT_TEXT]


def write_parquet(problems: Iterable[Exported], path: Path, canary: str) -> None:
    rows = (_row(problem) | {"canary": canary} for problem in problems)
    with pq.ParquetWriter(path, SCHEMA, compression="zstd") as writer:
        for group in batched(rows, ROWS_PER_GROUP):
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))


def _row(problem: Exported) -> dict[str, Any]:
    images = [
        {"bytes": base64.b64decode(uri.partition(",")[2]), "path": digest}
        for digest, uri in problem.images.items()
    ]
    # Parquet is strict UTF-8, which has no place for the half of a surrogate pair that JSON can carry.
    row = json.loads(
        json.dumps(problem.row() | {"images": None}, ensure_ascii=False).encode(errors="replace")
    )
    # A column has one type, and ids may be numbers or strings.
    return row | {"id": str(problem.id), "images": images}
