"""How large a file may be."""

from lagwise._checks import InputError

#: Bytes count both as saved and once unpacked.
LIMITS = {"bytes": 500_000_000, "cells": 50_000_000, "columns": 20_000}


def within(amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(
            f"the file holds over {LIMITS[unit]:,} {unit}, which is the limit: cut it down to the "
            "data, or load it with pandas, polars or Dask and pass the data frame"
        )
