"""Which paths a report or a command may write to."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from pathlib import Path

import lagwise as lw

STANDARD_OUTPUT = ("-", "/dev/stdout")
_NOT_TEXT = (".xlsx", ".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".pdf", ".gz", ".zip")


def check_outputs(source: str | None, output: str | None, save: str | None = None) -> None:
    """Refuse, before any work, a path that cannot be written or that would destroy data."""
    if save in STANDARD_OUTPUT:
        raise lw.InputError("cannot save a model to standard output: name a file")
    named = [path for path in (output, save) if path is not None and path not in STANDARD_OUTPUT]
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
