import json
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from lagwise import _core

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout; the test is skipped without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no public data beside the checkout")
    return folder


@pytest.fixture(params=_core.available_isas(), ids=lambda isa: isa.name)
def isa(request):
    """Run the test once on each instruction set that this machine has."""
    widest = _core.current_isa()
    _core.use_isa(request.param)
    yield request.param
    _core.use_isa(widest)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def classics(shared):
    """Textbook series, by name."""
    return json.loads((shared / "reference/classics.json").read_text())
