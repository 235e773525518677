"""Which rows of a long table belong to which series."""

import functools
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from lagwise._checks import InputError
from lagwise._types import Ints

TEXT = (nw.String, nw.Categorical, nw.Enum)
#: Rows that are worked on at a time, so that no temporary array is as long as the table.
_BLOCK = 1 << 16


def group(columns: Sequence[Any], name: str) -> tuple[Any, Ints, Ints | None]:
    """The distinct ids, their offsets, and the order that gathers their rows if one is needed."""
    for ids in columns:
        if ids.dtype.is_nested():
            raise InputError(f"{name}[{ids.name!r}] holds {ids.dtype}: an id is a number or text")
    changes = np.append(True, functools.reduce(np.logical_or, map(_changes, columns)))
    runs, rows = np.count_nonzero(changes), len(changes)
    # One row stands for each run of equal ids, unless there are so many that this saves nothing.
    starts = np.flatnonzero(changes) if 4 * runs < rows else None
    codes, keys = _coded(columns, starts, name)
    if len(keys) == runs:
        return keys, np.append(np.flatnonzero(changes), rows), None
    ranks, keys = pd.factorize(keys, sort=True)
    if starts is not None:
        codes = codes.repeat(np.diff(starts, append=rows))
    return keys, *_sorted_rows(codes, ranks)


def _coded(columns: Sequence[Any], rows: Ints | None, name: str) -> tuple[Ints, Any]:
    """Which id each of these rows has, or each of all; and the ids in the order of first coming."""
    parts = [factorized(ids if rows is None else ids[rows]) for ids in columns]
    for ids, (codes, _) in zip(columns, parts, strict=True):
        if codes.min() < 0:
            row = codes.argmin() if rows is None else rows[codes.argmin()]
            raise InputError(f"{name}[{ids.name!r}] is missing in row {row}: give every row an id")
    if len(parts) == 1:
        return parts[0]
    combined, firsts = combinations([codes for codes, _ in parts])
    labels = (pd.Index(labels[codes[firsts]]).tolist() for codes, labels in parts)
    return combined, np.fromiter(zip(*labels, strict=True), object)


def _sorted_rows(codes: Ints, ranks: Ints) -> tuple[Ints, Ints]:
    """The offsets of each rank, and the rows in the order of their codes' ranks.

    A plain sort of (rank, row) packed in one integer is far faster than a stable argsort.
    """
    packed, bits = np.require(codes, np.int64, "W"), len(codes).bit_length()
    for first in range(0, len(packed), _BLOCK):
        block = packed[first : first + _BLOCK]
        block[:] = ranks[block] << bits | np.arange(first, first + len(block))
    packed.sort()
    offsets = packed.searchsorted(np.arange(len(ranks) + 1) << bits)
    packed &= (1 << bits) - 1
    return offsets, packed.astype(np.min_scalar_type(len(packed)))


def factorized(column: Any) -> tuple[Ints, Any]:
    """Which distinct value each row has (-1 if missing), and those values."""
    if isinstance(native := column.to_native(), pd.Series):
        codes, found = pd.factorize(native)
        return codes, np.asarray(found)
    if column.dtype not in TEXT:
        return pd.factorize(column.to_numpy())
    # Text is coded by its own library, so that only the distinct values become Python objects.
    text = column.cast(nw.String)
    known = text.unique(maintain_order=True).drop_nulls().to_list()
    coded = text.replace_strict(known, [*range(len(known))], default=-1, return_dtype=nw.Int64)
    return coded.to_numpy(), np.array(known, dtype=object)


def combinations(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """A code for each row of some coded columns, in the order of first coming; and those rows."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = pd.factorize(codes * (column.max() + 1) + column)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _changes(ids: Any) -> Any:
    """Whether each id after the first differs from the one before."""
    native = ids.to_native()
    if isinstance(getattr(native, "dtype", None), np.dtype):
        plain = native.to_numpy()
        try:
            return plain[1:] != plain[:-1]
        except TypeError:  # pd.NA is neither equal nor unequal
            return np.ones(len(plain) - 1, dtype=bool)
    return (ids[1:] != ids[:-1]).fill_null(True).to_numpy().astype(bool, copy=False)
