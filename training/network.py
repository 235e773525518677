"""The combiner in PyTorch. cpp/lagwise/forecast/combiner.cpp computes the same for users."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.interpolate import make_interp_spline
from scipy.stats import norm
from torch import Tensor, nn
from torch.nn.functional import huber_loss, relu, softplus

from lagwise._core import QUANTILE_LEVELS

LEVELS = torch.tensor(QUANTILE_LEVELS)
SCORES = torch.tensor(norm.ppf(QUANTILE_LEVELS), dtype=torch.float32)
MEDIAN = len(LEVELS) // 2
Batch = dict[str, Tensor]

#: The pinball loss says little about the tails, which set the mean and the wide intervals.
_EMPHASIS = (4 * LEVELS * (1 - LEVELS)) ** -0.25
#: Normal scores at which a mean is integrated, their weights, and the map from quantiles to them.
_NODES = np.arange(-3, 4.1, 0.2)
_NODE_WEIGHTS = torch.tensor(norm.pdf(_NODES) / norm.pdf(_NODES).sum(), dtype=torch.float32)
_TO_NODES = torch.tensor(
    make_interp_spline(SCORES.numpy(), np.eye(len(LEVELS)), k=1)(_NODES).T, dtype=torch.float32
)


class Prediction(NamedTuple):
    #: Windows × steps × levels, in each step's units.
    quantiles: Tensor
    #: Windows × steps: the log odds that a doubted last value proves to be a new level.
    lasting: Tensor
    #: The last hidden layer.
    state: Tensor


class Combiner(nn.Module):
    """From the traits of a series and the inputs of a step to member weights and quantiles."""

    def __init__(self, example: Batch, width: int, depth: int) -> None:
        super().__init__()
        self.members = example["members"].shape[-1]
        self.patterns = example["patterns"].shape[-1] // (len(LEVELS) - 1)
        self.sizes = [self.members, 3, 1, 1, 2 * self.patterns, len(LEVELS) - 1]
        self.traits = nn.Linear(example["traits"].shape[-1], width)
        self.series = nn.Linear(width, width)
        self.context = nn.Linear(width, width)
        self.step = nn.Linear(example["inputs"].shape[-1], width)
        self.hidden = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        self.head = nn.Linear(width, sum(self.sizes))
        _start_at(self.head, [0] * self.members + [-3, -0.5])

    def add_dependence(self) -> None:
        """The layers for the dependence between steps, which are fitted after the others."""
        width = self.traits.out_features
        self.dependence = nn.Linear(self.traits.in_features, width)
        self.decay, self.persistence = nn.Linear(width, 3), nn.Linear(width, 1)
        _start_at(self.decay, [-1, -5, 0.5])
        _start_at(self.persistence, [])

    def forward(self, batch: Batch) -> Prediction:
        inputs, members = batch["inputs"], batch["members"]
        series = relu(self.traits(batch["traits"]))
        series = series + relu(self.series(series))
        state = relu(self.step(inputs) + self.context(series)[:, None])
        for layer in self.hidden:
            state = state + relu(layer(state))
        logits, gates, shift, lasting, shares, stretch = self.head(state).split(self.sizes, -1)

        # Besides its own logit, each member gets shared multiples of its errors and its distance.
        away, overall, recent = inputs[..., : 3 * self.members].split(self.members, -1)
        for gate, feature in zip(gates.split(1, -1), (overall, recent, away.abs()), strict=True):
            logits = torch.addcmul(logits, gate, feature)
        median = (logits.softmax(-1) * members).sum(-1, keepdim=True) + shift / 4

        # The gaps below the median are one mixture of the patterns, and those above it another.
        patterns = batch["patterns"].unflatten(-1, (self.patterns, -1))
        mixed = shares.unflatten(-1, (2, -1)).softmax(-1) @ patterns
        gaps = torch.cat([mixed[..., 0, :MEDIAN], mixed[..., 1, MEDIAN:]], -1)
        gaps = gaps * stretch.clamp(-8, 4).exp()
        below, above = (
            gaps[..., :MEDIAN].flip(-1).cumsum(-1).flip(-1),
            gaps[..., MEDIAN:].cumsum(-1),
        )
        quantiles = torch.cat([median - below, median, median + above], -1)
        return Prediction(quantiles, lasting[..., 0], state)

    def layers(self) -> list[nn.Linear]:
        """In the order in which the core takes them."""
        first = [self.traits, self.series, self.context, self.dependence, self.decay, self.step]
        return [*first, *self.hidden, self.head, self.persistence]


def _start_at(layer: nn.Linear, first_outputs: list[float]) -> None:
    """Makes a layer give these outputs, and zeros after them, whatever its input."""
    with torch.no_grad():
        layer.weight.zero_()
        layer.bias.zero_()
        layer.bias[: len(first_outputs)] = torch.tensor(first_outputs)


def _errors(batch: Batch, quantiles: Tensor) -> Tensor:
    """The actual values less the quantiles. Those below a floor count nearly as the floor."""
    floored = torch.maximum(quantiles, 0.1 * quantiles + 0.9 * batch["floor"][..., None])
    return batch["actual"].nan_to_num()[..., None] - floored


def pinball(batch: Batch, quantiles: Tensor) -> Tensor:
    """Each window's mean pinball loss."""
    errors, known = _errors(batch, quantiles), ~batch["actual"].isnan()[..., None]
    losses = (
        2
        * _EMPHASIS
        * errors
        * (LEVELS - (errors < 0).float())
        * known
        * batch["weight"][..., None]
    )
    return losses.mean(-1).sum(-1) / known.sum((1, 2)).clamp(min=1)


def regret(batch: Batch, quantiles: Tensor) -> Tensor:
    """By how much each window's mean absolute error passes twice that of seasonal naive.

    Where a history can be read in two ways, the pinball loss hardly minds which the median takes.
    This makes it the one that cannot fail where the plainest method would not.
    """
    own = _errors(batch, quantiles[..., MEDIAN, None])[..., 0].abs()
    naive, known = (batch["actual"].nan_to_num() - batch["naive"]).abs(), ~batch["actual"].isnan()
    excess = (own - 2 * naive) * batch["weight"] ** 2 * known
    return relu(excess.sum(1)) / known.sum(1).clamp(min=1)


def count_error(batch: Batch, quantiles: Tensor) -> Tensor:
    """The squared error of the mean of counts, summed over the windows that hold counts."""
    rows = (batch["count"] > 0) & ~batch["actual"].isnan()
    count, floor = batch["count"][rows], batch["floor"][rows]
    values = (quantiles[rows] @ _TO_NODES - floor[:, None]) / count[:, None] - 0.5
    # A smooth staircase stands in for rounding.
    mean = relu(values - torch.sin(2 * torch.pi * values) / (2 * torch.pi)) @ _NODE_WEIGHTS
    errors = (batch["sold"][rows] - mean) * count
    return huber_loss(errors, torch.zeros_like(errors), reduction="sum", delta=15) / rows.shape[1]


def doubt_deviance(batch: Batch, lasting: Tensor) -> Tensor:
    """Each window's logistic loss on whether its doubted last value lasted."""
    lasted = batch["lasted"]
    return ((softplus(lasting) - lasting * lasted.nan_to_num()) * ~lasted.isnan()).mean(-1)


def copula_deviance(model: Combiner, batch: Batch, prediction: Prediction) -> Tensor:
    """That of the steps' normal scores, for each step, plus that of their sum: totals matter most.

    The normal scores of steps i < j have the correlation aᵢ aⱼ (i / j)ᵇ exp(-c (j - i)).
    """
    quantiles, actual, steps = prediction.quantiles, batch["actual"], batch["steps"]
    known = ~actual.isnan() & (actual > batch["floor"] + 1e-4)
    actual = actual.nan_to_num()[..., None]
    inside = ((actual - quantiles[..., :-1]) / (quantiles.diff() + 1e-6)).clamp(0, 1)
    scores = (SCORES[0] + (inside * SCORES.diff()).sum(-1)) * known
    decay = model.decay(relu(model.dependence(batch["traits"])))
    loading = (model.persistence(prediction.state)[..., 0] + decay[:, 2:]).sigmoid() * known
    b, c = softplus(decay[:, :2]).split(1, -1)
    time = b * steps.log() + c * steps
    shared = (
        (-(time[:, :, None] - time[:, None]).abs()).exp() * loading[:, :, None] * loading[:, None]
    )
    # Scores at their bounds are equal, which must not pass for a perfect correlation.
    correlation = 0.99 * shared.masked_fill(same := torch.eye(steps.shape[1]) > 0, 0) + same
    root = torch.linalg.cholesky(correlation)
    whitened = torch.linalg.solve_triangular(root, scores[..., None], upper=False)[..., 0]
    joint = 2 * root.diagonal(dim1=1, dim2=2).log() + whitened**2
    widths = (quantiles[..., -4] - quantiles[..., 3]) * batch["weight"] ** 2 * known
    widths = widths / (widths.norm(dim=1, keepdim=True) + 1e-9)
    variance = (widths[:, :, None] * correlation * widths[:, None]).sum((1, 2)).clamp(min=1)
    total = variance.log() + (widths * scores).sum(1) ** 2 / variance
    return joint.mean() + total.mean()


def parameters_of(model: Combiner) -> dict[str, np.ndarray]:
    """One matrix a layer, in half precision: a row for each input, and the biases last."""
    return {
        f"layer_{i:02}": torch.cat([layer.weight.T, layer.bias[None]])
        .detach()
        .numpy()
        .astype(np.float16)
        for i, layer in enumerate(model.layers())
    }
