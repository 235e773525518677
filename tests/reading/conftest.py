import pytest

from lagwise._read import delimited


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """Run a test on both ways of parsing text: that for small files and that for large ones."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE", 0)
