"""The envelope of a saved file: its version, its kind and a checksum."""

import json
import zlib
from typing import Any

from lagwise._calendar.stored import require, undamaged
from lagwise._checks import InputError
from lagwise._input.files import PathLike, checked_path, write_atomically
from lagwise._storage import format1

#: From each earlier version of the format to the next, beginning with version 1.
_MIGRATIONS = (format1.migrate,)
#: The version that this release writes, and the newest that it reads.
FORMAT = len(_MIGRATIONS) + 1
_OPENING = b'{"format": "lagwise"'


def save_document(path: PathLike, kind: str, content: dict[str, Any]) -> None:
    target = checked_path(path)
    if target.is_file() and target.resolve().suffix.lower() != ".json":
        with target.open("rb") as file:
            if not _OPENING.startswith(file.read(len(_OPENING))):  # such as the series' own CSV
                raise InputError(
                    f"cannot save to {str(target)!r}: it holds something other than a model, "
                    "so give another name"
                )
    envelope = {"format": "lagwise", "version": FORMAT, "kind": kind, "crc32": _checksum(content)}
    write_atomically(path, json.dumps(envelope | {"content": content}, allow_nan=False).encode())


def load_document(path: PathLike) -> tuple[Any, Any]:
    """The kind and the content of a saved document, in the current format."""
    file = checked_path(path)
    try:
        document = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {str(file)!r}: {error.strerror}") from None
    except ValueError, RecursionError:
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
        require(version in range(1, FORMAT + 1), "version")
        require(document["crc32"] == _checksum(document["content"]), "checksum")
        kind, content = document["kind"], document["content"]
        for migrate in _MIGRATIONS[document["version"] - 1 :]:
            content = migrate(kind, content)
        return kind, content


def _checksum(content: Any) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())
