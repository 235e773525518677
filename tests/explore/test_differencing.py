import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import lagwise as lw


@given(st.integers(0, 3), st.integers(0, 2), st.integers(2, 13), st.integers(1, 60))
def test_diff_is_plain_differencing_and_undiff_its_inverse(d, D, period, extra):
    used = d + D * period
    y = np.random.default_rng(extra).integers(-99, 99, used + extra).astype(float)
    expected = np.diff(y, d)
    for _ in range(D):
        expected = expected[period:] - expected[:-period]
    assert_array_equal(lw.diff(y, d, D=D, period=period), expected)
    assert_array_equal(lw.undiff(expected, y[:used], d, D=D, period=period), y)
    assert_array_equal(lw.undiff(expected, y[:used], d, D=D), y)


def test_a_gap_spoils_only_the_differences_that_use_it():
    assert_allclose(lw.diff([1, 2, np.nan, 7, 11]), [1, np.nan, np.nan, 4])


def test_refusals_name_the_cause():
    with pytest.raises(lw.InputError, match="use up 13 values"):
        lw.diff(np.arange(13), D=1, period=12)
    with pytest.raises(lw.InputError, match="d must be at least 0"):
        lw.diff(np.arange(13), -1)
    with pytest.raises(lw.InputError, match="head must hold"):
        lw.undiff([1, 2], [1], 2)
    with pytest.raises(lw.InputError, match="period of at least 2"):
        lw.diff(np.arange(13), D=1, period=1)
