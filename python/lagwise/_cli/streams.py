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
from lagwise._report.wording import inert, printable, with_flags

# Every report has this near its start.
_SIGNATURE = b'<meta name="generator" content="lagwise">'
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_NOT_TEXT = (".xlsx", ".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".pdf", ".gz", ".zip")


def tell(messages: Iterable[str], prefix: str = "") -> None:
    """Write each message on one line of standard error."""
    for message in messages:
        click.echo(prefix + printable(with_flags(message)).replace("\n", " "), err=True)


def check_outputs(source: str | None, output: str | None, save: str | None = None) -> None:
    """Refuse, before any work, a path that cannot be written or that would destroy data."""
    if save in _STANDARD_OUTPUT:
        raise lw.InputError("cannot save a model to standard output: name a file")
    named = [path for path in (output, save) if path is not None and path not in _STANDARD_OUTPUT]
    targets = [os.path.realpath(os.path.expanduser(path)) for path in named]
    for path, target in zip(named, targets, strict=True):
        if targets.count(target) > 1:
            raise lw.InputError(f"cannot write two outputs to {path!r}: give each its own name")
        if fault := "is a folder" if path.endswith(os.sep) else _fault(Path(target), source):
            raise lw.InputError(f"cannot write {path!r}: it {fault}")


def _fault(target: Path, source: str | None) -> str | None:
    if target.is_dir():
        return "is a folder"
    if not target.parent.is_dir():
        return "is in a folder that does not exist"
    if _is_input(target, source):
        return "is the input file"
    if target.suffix.lower() in _NOT_TEXT:
        return f"would hold text, which no {target.suffix} file does; give another ending"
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
        return _SIGNATURE in file.read(200)


def write(text: str, path: str | None) -> None:
    """Write in UTF-8 to a file or, without one, to standard output."""
    from lagwise._input.files import write_atomically

    if path is None or path in _STANDARD_OUTPUT:
        click.echo(text.encode(), nl=False)
    else:
        write_atomically(path, text.encode())


def write_table(table: Any, path: str | None) -> None:
    """Write a pandas table as CSV, without its index."""
    table = table.rename(columns=inert)
    for name in table.columns[[kind.kind == "O" for kind in table.dtypes]]:
        table[name] = table[name].map({cell: inert(cell) for cell in table[name].dropna().unique()})
    write(table.to_csv(index=False, lineterminator="\n"), path)
