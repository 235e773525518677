"""The shape of a transfer function."""

from dataclasses import dataclass

from lagwise._checks import integer

_LIMITS = {"delay": 10_000, "numerator": 100, "denominator": 12}


@dataclass(frozen=True)
class Transfer:
    """How an input x reaches the series: as (w₀ + w₁B + … + wₛBˢ) Bᵇ x / (1 - d₁B - … - dᵣBʳ).

    The parameters of an input ``x`` are named ``x_w0``, ``x_w1``, …, ``x_d1``, ….

    Parameters
    ----------
    delay : int
        b, the steps before the input has any effect.
    numerator : int
        s, the further steps that have a weight of their own.
    denominator : int
        r. With 1 the effect then fades by d₁ a step; with 2 it can also oscillate.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> y = np.convolve(x, [0, 0, *(3 * 0.6 ** np.arange(40))])[:300] + noise / 10
    >>> shape = lw.Transfer(delay=2, denominator=1)
    >>> model = lw.fit(y, (0, 0, 0), exog={"x": x}, transfer={"x": shape})
    >>> model.impulse_response("x", 5).round(1), round(model.gain("x"), 1)
    (array([0. , 0. , 3. , 1.8, 1.1]), 7.5)
    """

    delay: int = 0
    numerator: int = 0
    denominator: int = 0

    def __post_init__(self) -> None:
        for name, most in _LIMITS.items():
            vars(self)[name] = integer(f"Transfer's {name}", getattr(self, name), 0, most)

    @property
    def lags(self) -> range:
        """Those of the input that have a weight."""
        return range(self.delay, self.delay + self.numerator + 1)
