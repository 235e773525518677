"""Long arrays kept in pieces, so that adding a few rows copies little."""

from __future__ import annotations

from typing import Any

import numpy as np

#: New rows are copied onto the last piece until it is this long.
_PIECE = 1024


def appended(pieces: tuple[Any, ...], rows: Any) -> tuple[Any, ...]:
    """The pieces, of which there is at least one, followed by a copy of `rows`."""
    if len(pieces[-1]) >= _PIECE:
        return (*pieces, rows.copy())
    return (*pieces[:-1], np.concatenate([pieces[-1], rows]))


def joined(pieces: tuple[Any, ...]) -> Any:
    """The whole array; no copy if it is in one piece."""
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
