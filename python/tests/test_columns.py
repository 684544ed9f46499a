"""`hops` and `path` on columns."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

STARTS = ["cat", "CAT", "cat", None, "a b", "bay"]
ENDS = ["bay", "may", "zzz", "bay", "bay", "bay"]
KINDS = {
    "array": pa.array,
    "chunks": lambda words: pa.chunked_array([words[:1], words[1:]], pa.string()),
    "polars": pl.Series,
    "categories": lambda words: pl.Series(words, dtype=pl.Categorical),
    "pandas": lambda words: pd.Series(words, index=[7] * len(words), dtype=object),
}


def values(column):
    if isinstance(column, pd.Series):
        assert list(column.index) == [7] * len(column)
        return [None if it is pd.NA else it for it in column]
    return column.to_list() if isinstance(column, pl.Series) else column.to_pylist()


@pytest.mark.parametrize("column", KINDS.values(), ids=KINDS)
def test_columns_give_a_column_of_their_kind(small, column):
    starts, ends = column(STARTS), column(ENDS)
    hops = small.hops(starts, ends)
    assert isinstance(hops, pa.Array if isinstance(starts, pa.Array) else type(starts))
    assert values(hops) == [3, 2, None, None, None, 0]
    assert values(small.path(starts, ends, upper=True))[1:3] == [["CAT", "MAT", "MAY"], None]
    assert values(small.hops(starts, "may")) == [2, 2, 2, None, None, 1]
    assert values(small.hops("cat", ends)) == [3, 2, None, 3, 3, 3]
    assert values(small.hops(None, ends)) == [None] * 6
    assert values(small.path(starts[:0], "bay")) == []
    assert values(small.hops(column([None]), "bay")) == [None]


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_a_missing_word_has_no_ladder(small, missing):
    assert small.hops(missing, "bay") is None and small.path("cat", missing) is None


def test_what_cannot_be_paired_is_refused(small):
    words = pd.Series(["cat", "bay"])
    cases = [
        (words[::-1], ValueError, "different indexes"),
        (words[:1], ValueError, "start has 2 rows, and end has 1"),
        (pl.Series(["cat", "bay"]), TypeError, "one of polars"),
        (["cat", "bay"], TypeError, "not list"),
        (pd.Series([7, 8]), TypeError, "end"),
        ("a b", ValueError, "not a word"),
    ]
    for end, error, reason in cases:
        with pytest.raises(error, match=reason):
            small.hops(words, end)


def test_duckdb_calls_once_for_each_of_many_vectors(small):
    connection, how = duckdb.connect(), {"type": "arrow", "null_handling": "special"}
    ladder = lambda start, end: small.path(start, end)  # noqa: E731
    connection.create_function("ladder", ladder, ["VARCHAR"] * 2, "VARCHAR[]", **how)
    query = "SELECT sum(len(ladder('cat', ['bay', 'zzz', NULL][i % 3 + 1]))) FROM range(9000) t(i)"
    assert connection.sql(query).fetchall() == [(12000,)]
