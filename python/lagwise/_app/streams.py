"""Where a command's results and messages go."""

from __future__ import annotations

import contextlib
import itertools
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

import lagwise as lw
from lagwise._app.wording import inert, printable, with_flags

#: Every report has this near its start.
SIGNATURE = b'<meta name="generator" content="lagwise">'
_STANDARD_OUTPUT = ("-", "/dev/stdout")


def tell(messages: Iterable[str], prefix: str = "") -> None:
    """Write each message on one line of standard error."""
    for message in messages:
        click.echo(prefix + printable(with_flags(message)).replace("\n", " "), err=True)


def problems(result: Any) -> list[str]:
    """A line for each series that has a problem. It is an error if none has a result."""
    status = result.status
    lines = [
        f"series {key!r}: {with_flags(why)}" for key, _, why in status[~status["ok"]].to_numpy()
    ]
    if not len(result):
        raise lw.InputError(f"no series gave a result; {lines[0]}")
    return lines


def check_outputs(source: str | None, *paths: str | None) -> None:
    """Refuse, before any work, a path that cannot be written or that would destroy data."""
    named = [path for path in paths if path is not None and path not in _STANDARD_OUTPUT]
    targets = [os.path.realpath(os.path.expanduser(path)) for path in named]
    for path, target in zip(named, targets, strict=True):
        if targets.count(target) > 1:
            raise lw.InputError(f"cannot write two outputs to {path!r}: give each its own name")
        if fault := _fault(Path(target), source):
            raise lw.InputError(f"cannot write {path!r}: it {fault}")


def _fault(target: Path, source: str | None) -> str | None:
    if target.is_dir():
        return "is a folder"
    if not target.parent.is_dir():
        return "is in a folder that does not exist"
    if _is_input(target, source):
        return "is the input file"
    needed = [target] if target.exists() else []
    if target.is_file() or not target.exists():
        needed.append(target.parent)
    return None if all(os.access(path, os.W_OK) for path in needed) else "is write-protected"


def _is_input(target: Path, source: str | None) -> bool:
    with contextlib.suppress(OSError):
        read = os.stat(sys.stdin.fileno() if source == "-" else os.path.expanduser(source or ""))
        return stat.S_ISREG(read.st_mode) and os.path.samestat(read, target.stat())
    return False


def report_name(stem: str) -> str:
    """A name in the current folder that is free, or that an earlier report has."""
    names = (f"{stem}-report{f'-{n}' * (n > 1)}.html" for n in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name) or _is_report(Path(name)))


def _is_report(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(200)


def write(text: str, path: str | None) -> None:
    """Write in UTF-8 to a file or, without one, to standard output."""
    from lagwise._data.files import write_atomically

    if path is None or path in _STANDARD_OUTPUT:
        click.echo(text.encode(), nl=False)
    else:
        write_atomically(path, text.encode())


def write_table(table: Any, path: str | None) -> None:
    """Write a pandas table as CSV, without its index."""
    import pandas as pd

    table = table.rename(columns=inert)
    for j, kind in enumerate(table.dtypes):
        if kind.kind == "O":
            codes, cells = table.iloc[:, j].factorize(use_na_sentinel=False)
            table.isetitem(j, pd.Index([inert(cell) for cell in cells], dtype=object).take(codes))
    write(table.to_csv(index=False, lineterminator="\n"), path)
