"""Fitting the combiner to its windows."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np
import torch
from torch import Tensor

from lagwise._types import Ints
from network import Batch, Combiner, copula_deviance, count_error, doubt_deviance, pinball, regret
from windows import Window

_BATCH = 384
#: The weights of the squared error of the means of counts, and of the regret.
_MEANS, _REGRET = 1.0, 1.2
_RATE, _DECAY, _MOMENTUM = 0.004, 0.06, 0.92


def batches(windows: Window, rows: Ints, count: int) -> Iterator[Batch]:
    """So many batches, in a new order on each pass."""
    tensors = {name: torch.from_numpy(array) for name, array in windows.items()}
    passes = count * _BATCH // len(rows) + 1
    order = torch.cat([torch.from_numpy(rows)[torch.randperm(len(rows))] for _ in range(passes)])
    for some in order.split(_BATCH)[:count]:
        yield {name: tensor.index_select(0, some).float() for name, tensor in tensors.items()}


def orthogonalised(matrix: Tensor) -> Tensor:
    """With its singular values near 1, by a Newton-Schulz iteration (the Muon optimiser's step)."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def fit(windows: Window, rows: Ints, passes: float, width: int, depth: int, seed: int) -> Combiner:
    """A combiner that is fitted to these rows of the windows."""
    torch.manual_seed(seed)
    model, draw = (
        Combiner(next(batches(windows, rows, 1)), width, depth),
        partial(batches, windows, rows),
    )
    count = int(np.ceil(passes * len(rows) / _BATCH))
    _fit_quantiles(model, draw(count), count)
    model.half().float()  # as it will be saved
    torch.manual_seed(seed)
    model.add_dependence()
    _fit_dependence(model, draw(min(count, 1500)), min(count, 1500))
    return model


def _fit_quantiles(model: Combiner, data: Iterator[Batch], count: int) -> None:
    inner = (model.traits, model.series, model.context, model.step, *model.hidden)
    momenta = {layer.weight: torch.zeros_like(layer.weight) for layer in inner}
    adam = torch.optim.AdamW(
        [*(layer.bias for layer in inner), *model.head.parameters()], fused=True
    )
    losses = []
    for i, batch in enumerate(data):
        rate = _RATE * min((i + 1) / 30, 1, 1.3 * (1 - i / count))
        model.zero_grad()
        prediction = model(batch)
        loss = pinball(batch, prediction.quantiles) + doubt_deviance(batch, prediction.lasting)
        total = loss.sum() + _REGRET * regret(batch, prediction.quantiles).sum()
        ((total + _MEANS * count_error(batch, prediction.quantiles)) / len(loss)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        with torch.no_grad():
            for weight, momentum in momenta.items():
                gradient = cast(Tensor, weight.grad)
                momentum.lerp_(gradient, 1 - _MOMENTUM)
                step = orthogonalised(gradient.lerp(momentum, _MOMENTUM))
                weight.mul_(1 - rate * _DECAY).sub_(
                    step, alpha=rate * 0.2 * max(weight.shape) ** 0.5
                )
        losses.append(loss.detach().clamp(max=5).mean().item())
        if (i + 1) % max(count // 8, 1) == 0:
            print(f"{(i + 1) / count:4.0%}: loss {np.mean(losses):.4f}", flush=True)
            losses.clear()


def _fit_dependence(model: Combiner, data: Iterator[Batch], count: int) -> None:
    layers = model.persistence, model.dependence, model.decay
    adam = torch.optim.Adam([p for layer in layers for p in layer.parameters()])
    for i, batch in enumerate(data):
        with torch.no_grad():
            prediction = model(batch)
        adam.param_groups[0]["lr"] = 0.005 * (1 - i / count)
        adam.zero_grad()
        copula_deviance(model, batch, prediction).backward()
        adam.step()
