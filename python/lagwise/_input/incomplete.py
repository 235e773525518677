"""Regressors that lack values, or have categories that the series has not seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from lagwise._batch.batch import Batch
from lagwise._input.categories import categories_of, is_optional
from lagwise._types import Bools, Floats, Ints

_MOST_LISTED = 6


def unusable_cells(matrix: Floats, names: Sequence[str], values: Floats | None = None) -> Bools:
    """Where regressors are infinite, or missing though needed: beside `values`, or ahead."""
    lacking = np.isnan(matrix) & np.array([not is_optional(name) for name in names], bool)
    if values is not None:
        lacking &= ~np.isnan(values)[:, None]
    cells: Bools = np.isinf(matrix) | lacking
    return cells


def leading_gap(data: Batch) -> Ints:
    """The rows of each series before the first with a value and all regressors, if it begins with
    a regressor missing and has such a row; else 0."""
    lacking, starts = np.isnan(data.regressors).sum(axis=1) > 0, data.offsets[:-1]
    usable = np.append(np.flatnonzero(~lacking & ~np.isnan(data.values)), len(lacking))
    first = usable[usable.searchsorted(starts)]
    leading = np.append(lacking, False)[starts] & (first < data.offsets[1:])
    counts: Ints = np.where(leading, first - starts, 0)
    return counts


def without_leading_gaps(data: Batch, names: Sequence[str]) -> Batch:
    """With values missing until the regressors begin, unless those are optional."""
    if any(map(is_optional, names)) or not np.isnan(data.regressors).any():
        return data
    early = data.positions < leading_gap(data).repeat(data.lengths)
    return data._replace(values=np.where(early, np.nan, data.values))


def missing_note(names: Sequence[str], matrix: Floats, rows: str) -> Iterator[str]:
    """`rows` says what the rows of the matrix are."""
    counts = np.isnan(matrix).sum(axis=0).tolist()
    if listed := [f"{name!r} in {n:,}" for name, n in zip(names, counts, strict=True) if n]:
        yield (
            f"Regressors are missing for some of the {len(matrix):,} {rows}: {_first(listed)}. "
            "There they fade from their last value to their average."
        )


def unseen_notes(names: Sequence[str], past: Batch, future: Floats) -> Iterator[str]:
    for j, categories in enumerate(map(categories_of, names)):
        if categories is not None:
            seen, ahead = past.regressors[~np.isnan(past.values), j], future[:, j]
            if len(codes := np.setdiff1d(ahead[ahead >= 0], seen)):
                yield unseen_note(names[j], codes, "ahead, which the past lacks")


def unseen_note(name: str, codes: Floats, where: str) -> str:
    listed = sorted(repr((categories_of(name) or ())[int(code)]) for code in codes)
    noun, verb = ("category", "it counts") if len(listed) == 1 else ("categories", "they count")
    return f"{name!r} has the {noun} {_first(listed)} {where}: {verb} as average."


def _first(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
