import enum

from lagwise._core_explore import *  # noqa: F403

class Isa(enum.Enum):
    baseline = 0
    avx2 = 1
    avx512 = 2

def available_isas() -> list[Isa]: ...
def current_isa() -> Isa: ...
def use_isa(isa: Isa, /) -> None: ...
