"""Arrays in JSON."""

import base64
from typing import Any

import numpy as np


def array_to_json(array: Any) -> dict[str, Any]:
    """Little-endian bytes in base 64, which keeps every bit, NaN included."""
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"shape": array.shape, "data": base64.b64encode(data).decode()}


def array_from_json(saved: Any, dtype: str = "f8") -> Any:
    array = np.frombuffer(base64.b64decode(saved["data"], validate=True), "<" + dtype)
    return array.astype(dtype).reshape(saved["shape"])
