"""Where a command's results and messages go."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from lagwise._report.wording import inert, printable, with_flags

STANDARD_OUTPUT = (None, "-", "/dev/stdout")
# Every report has this near its start.
_SIGNATURE = b'<meta name="generator" content="lagwise">'


def tell(messages: Iterable[str], prefix: str = "") -> None:
    """Write each message on one line of standard error."""
    for message in messages:
        click.echo(prefix + printable(with_flags(message)).replace("\n", " "), err=True)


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

    if path in STANDARD_OUTPUT:
        click.echo(text.encode(), nl=False)
    else:
        write_atomically(str(path), text.encode())


def write_table(table: Any, path: str | None) -> None:
    """Write a pandas table as CSV, without its index."""
    table = table.rename(columns=inert)
    for name in table.columns[[kind.kind == "O" for kind in table.dtypes]]:
        table[name] = table[name].map({cell: inert(cell) for cell in table[name].dropna().unique()})
    write(table.to_csv(index=False, lineterminator="\n"), path)
