"""Writing files without risk to what is there."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from pathlib import Path
from typing import Any, TypeAlias

from lagwise._checks import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_NOT_TEXT = (".xlsx", ".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".pdf", ".gz", ".zip")


def checked_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not {path!r:.100}")
    return Path(path).expanduser()


def check_outputs(source: str | None, *paths: PathLike) -> None:
    """Refuse, before any work, a path that cannot be written or that would destroy data."""
    targets = [Path(os.path.realpath(checked_path(path))) for path in paths]
    for path, target in zip([os.fspath(x) for x in paths], targets, strict=True):
        if targets.count(target) > 1:
            raise InputError(f"cannot write two outputs to {path!r}: give each its own name")
        if fault := "is a folder" if path.endswith(os.sep) else _fault(target, source):
            raise InputError(f"cannot write {path!r}: it {fault}")
        if (ending := target.suffix.lower()) in _NOT_TEXT:
            raise InputError(f"{path!r} would hold text, which no {ending} file does: rename it")


def _fault(target: Path, source: str | None = None) -> str | None:
    if target.is_dir() or not target.parent.is_dir():
        return "is a folder" if target.is_dir() else "is in a folder that does not exist"
    with contextlib.suppress(OSError):
        read = os.stat(sys.stdin.fileno() if source == "-" else os.path.expanduser(source or ""))
        if target.is_file() and os.path.samestat(read, target.stat()):
            return "is the input file"
    needed = [target] if target.exists() else []
    needed += [target.parent] * (target.is_file() or not needed)
    return None if all(os.access(path, os.W_OK) for path in needed) else "is write-protected"


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: after any failure it is either as it was, or complete."""
    target = checked_path(path).resolve()
    if fault := _fault(target):
        raise InputError(f"cannot write {os.fspath(path)!r}: it {fault}")
    if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
        target.write_bytes(content)
        return
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
