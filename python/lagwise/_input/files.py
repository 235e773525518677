"""Writing files without risk to what is there."""

import contextlib
import os
import shutil
import stat
import sys
from pathlib import Path
from typing import Any

from lagwise._checks import InputError

type PathLike = str | os.PathLike[str]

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
        if fault := "is a folder" if path.endswith(os.sep) else _fault(checked_path(path), source):
            raise InputError(f"cannot write {path!r}: it {fault}")
        if (ending := target.suffix.lower()) in _NOT_TEXT:
            raise InputError(f"{path!r} would hold text, which no {ending} file does: rename it")


def _fault(path: Path, source: str | None = None) -> str | None:
    target = path if _descriptor(path) is not None else Path(os.path.realpath(path))
    if target.is_dir() or not target.parent.is_dir():
        return "is a folder" if target.is_dir() else "is in a folder that does not exist"
    with contextlib.suppress(OSError):
        read = os.stat(sys.stdin.fileno() if source == "-" else os.path.expanduser(source or ""))
        if target.is_file() and os.path.samestat(read, target.stat()):
            return "is the input file"
    needed = [target] if target.exists() else []
    needed += [target.parent] * (target.is_file() or not needed)
    writable = _descriptor(path) is not None or all(os.access(x, os.W_OK) for x in needed)
    return None if writable else "is write-protected"


def _descriptor(path: Path) -> int | None:
    """The open file that a path such as /dev/stderr or /dev/fd/63 stands for."""
    for _ in range(8):  # links to follow
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        path = path.parent / path.readlink() if path.is_symlink() else path
    return None


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace the file in one step: after any failure it is either as it was, or complete.

    A stream, a pipe or a device is written where it stands.
    """
    if fault := _fault(target := checked_path(path)):
        raise InputError(f"cannot write {os.fspath(path)!r}: it {fault}")
    stream, old = _descriptor(target), target.stat() if target.exists() else None
    if stream is not None or (old and not stat.S_ISREG(old.st_mode)):
        with open(target if stream is None else os.dup(stream), "wb") as file:
            file.write(content)
        return
    target, mode = target.resolve(), 0o600 if old else 0o666  # private until it has the old rights
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old and not _takes_over(draft, old):  # only the file itself can keep its owner
            shutil.copyfile(draft, target)
        else:
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _takes_over(draft: Path, old: os.stat_result) -> bool:
    """Give the draft the old file's owner, group and mode, if the system allows."""
    try:
        if (draft.stat().st_uid, draft.stat().st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
    except OSError:
        return False
    draft.chmod(stat.S_IMODE(old.st_mode))
    return True
