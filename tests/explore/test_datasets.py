import pytest

import lagwise as lw


@pytest.mark.parametrize(
    ("name", "length", "last", "value"),
    [
        ("airline", 144, "1960-12-01", 432),
        ("sunspots", 309, "2008", 2.9),
        ("nile", 100, "1970", 740),
        ("co2", 2284, "2001-12-29", 371.5),
    ],
)
def test_each_series_ends_where_its_source_does(name, length, last, value):
    y = lw.datasets.load(name)
    assert (len(y), str(y.index[-1])[:10], y.iloc[-1]) == (length, last, value)
    assert y.attrs["credit"]


def test_an_unknown_name_lists_the_known():
    with pytest.raises(lw.InputError, match="airline"):
        lw.datasets.load("air")
