"""Writing files without risk to what is there."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Any, TypeAlias

from lagwise._checks import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def checked_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not {path!r:.100}")
    return Path(path).expanduser()


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: after any failure it is either as it was, or complete."""
    target = checked_path(path).resolve()
    if target.is_dir() or not target.parent.is_dir():
        fault = "is a folder" if target.is_dir() else "is in a folder that does not exist"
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
