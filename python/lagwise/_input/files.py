"""Writing files without risk to what is there, and the envelope of saved documents."""

from __future__ import annotations

import base64
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from lagwise._calendar.stored import require, undamaged
from lagwise._checks import InputError

PathLike: TypeAlias = str | os.PathLike[str]

#: The version of the saved format that this release writes, and the newest that it reads.
FORMAT = 1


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


def save_document(path: PathLike, kind: str, content: dict[str, Any]) -> None:
    envelope = {"format": "lagwise", "version": FORMAT, "kind": kind, "crc32": _checksum(content)}
    write_atomically(path, json.dumps(envelope | {"content": content}, allow_nan=False).encode())


def load_document(path: PathLike) -> tuple[Any, Any]:
    """The kind and the content of a saved document."""
    file = checked_path(path)
    try:
        document = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {str(file)!r}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{str(file)!r} is damaged, or was not saved by lagwise") from None
    if not isinstance(document, dict) or document.get("format") != "lagwise":
        raise InputError(f"{str(file)!r} was not saved by lagwise")
    version = document.get("version")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{str(file)!r} has format version {version}, which is newer than this lagwise reads "
            f"({FORMAT}): upgrade lagwise"
        )
    with undamaged("file"):
        require(version == FORMAT, "version")
        require(document["crc32"] == _checksum(document["content"]), "checksum")
        return document["kind"], document["content"]


def array_to_json(array: Any) -> dict[str, Any]:
    """Little-endian bytes in base 64, which keeps every bit, NaN included."""
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"shape": array.shape, "data": base64.b64encode(data).decode()}


def array_from_json(saved: Any, dtype: str = "f8") -> Any:
    array = np.frombuffer(base64.b64decode(saved["data"], validate=True), "<" + dtype)
    return array.astype(dtype).reshape(saved["shape"])


def _checksum(content: Any) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())
