import datetime
import decimal
import io
import json

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from invented import prose

import ingroup

MEMBER, PLAIN = prose("fervent"), prose("cooking", 2)
TEXTS = [MEMBER, PLAIN, None, MEMBER, MEMBER, MEMBER, PLAIN, PLAIN, MEMBER]
KEPT = [1, 2, 6, 7]
COLUMNS = {
    "id": pa.array(range(9), pa.uint8()),
    "text": pa.array(TEXTS),
    "kind": pa.array(list("aabbccaab")).dictionary_encode(),
    "when": pa.array([2**62 + row for row in range(9)], pa.timestamp("ns", "Asia/Tokyo")),
    "day": pa.array([datetime.date(2020, 1, 2)] * 9),
    "price": pa.array([decimal.Decimal("1.50")] * 9, pa.decimal128(5, 2)),
    "tags": pa.array([[{"k": b"\xff"}], [], None] * 3),
    "pairs": pa.array([[("a", 1)]] * 9, pa.map_(pa.string(), pa.int16())),
    "vector": pa.array([[1.0, 2.0]] * 9, pa.list_(pa.float32(), 2)),
    "note": pa.array(["x"] * 9, pa.large_string()),
}
TABLE = pa.table(COLUMNS, metadata={"huggingface": "{}"})


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def by_arrow(table=TABLE, **options):
    return written(lambda file: pq.write_table(table, file, row_group_size=3, **options))


@pytest.mark.parametrize(
    "content",
    [
        by_arrow(compression="zstd"),
        by_arrow(compression="none", store_schema=False, store_decimal_as_integer=True),
        by_arrow(compression="lz4", use_compliant_nested_type=False, use_deprecated_int96_timestamps=True),
        written(pl.from_arrow(TABLE).write_parquet, metadata={"made": "here"}),
        written(TABLE.select(["id", "text", "kind"]).to_pandas().set_index("id").to_parquet),
    ],
    ids=["arrow", "no stored schema", "old forms", "polars", "pandas"],
)
def test_kept_rows_have_the_same_schema_metadata_and_compression(run, content):
    receipt, kept, removed = run({"a.parquet": content}, "kept.parquet")
    before, after = (pq.ParquetFile(io.BytesIO(file)) for file in (content, kept))
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.metadata.metadata == before.metadata.metadata
    assert [column.physical_type for column in after.schema] == [column.physical_type for column in before.schema]
    assert len({file.metadata.row_group(0).column(1).compression for file in (before, after)}) == 1
    assert pl.from_arrow(after.read()).equals(pl.from_arrow(before.read())[KEPT])
    assert [json.loads(row["original"])["id"] for row in removed] == [0, 3, 4, 5, 8] and receipt.kept == 4


def test_files_are_joined_if_their_schemas_agree(run):
    _, kept, _ = run({"a.parquet": by_arrow(TABLE[:1]), "b.parquet": by_arrow()}, "kept.parquet")
    assert pq.read_table(io.BytesIO(kept))["id"].to_pylist() == KEPT
    with pytest.raises(ingroup.IngroupError, match="differ in schema"):
        run({"a.parquet": by_arrow(), "b.parquet": by_arrow(TABLE.drop_columns("day"))}, "kept.parquet")


@pytest.mark.parametrize("column", [1, 4])
def test_rows_too_damaged_to_copy_are_listed_as_removed(run, column):
    content = bytearray(by_arrow())
    start = pq.ParquetFile(io.BytesIO(content)).metadata.row_group(2).column(column).data_page_offset
    content[start : start + 12] = b"\xff" * 12
    receipt, kept, removed = run({"a.parquet": bytes(content)}, "kept.parquet")
    assert [row["source"] for row in removed if "damaged" in row["reason"]] == [f"a.parquet:{n}" for n in (7, 8, 9)]
    assert len(pq.read_table(io.BytesIO(kept))) == receipt.kept == 9 - len(removed) and receipt.damage


@pytest.mark.parametrize("store_schema", [False, True])
def test_int96_times_far_from_today_are_kept(run, store_schema):
    times = [datetime.datetime(year, 12, 31, 0, 0, 0, 5) for year in (2020, 9999, 1)]
    table = pa.table({"text": TEXTS[:3], "until": times, "history": [[{"at": time}] for time in times]})
    content = by_arrow(table, use_deprecated_int96_timestamps=True, store_schema=store_schema)
    kept = run({"a.parquet": content}, "kept.parquet")[1]
    assert pq.read_table(io.BytesIO(kept), coerce_int96_timestamp_unit="us").to_pylist() == table[1:].to_pylist()
