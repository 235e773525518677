"""A tiny training run. It needs PyTorch, so it is not among the package's tests: pytest training"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

from fitting import fit
from lagwise import _core
from lagwise._forecast.combination import read_combiner
from network import parameters_of
from windows import draw_many


def test_the_command_is_seeded_and_writes_parameters_that_the_core_reads(tmp_path):
    command = [sys.executable, Path(__file__).with_name("train.py"), "--no-data", "--windows=300"]
    for name in "ab":
        subprocess.run([*command, "--passes=2", f"--output={tmp_path / name}.npz"], check=True)
    with np.load(tmp_path / "a.npz") as a, np.load(tmp_path / "b.npz") as b:
        assert all(np.array_equal(a[name], b[name]) for name in a)
    read_combiner(tmp_path / "a.npz")


def test_the_core_computes_what_was_trained():
    model = fit(draw_many([0], 400, []), np.arange(400), passes=30, width=32, depth=2, seed=0)
    layers = [layer.astype(np.float32) for layer in parameters_of(model).values()]
    y = 50 + 10 * np.sin(np.arange(90) * np.pi / 6) + np.random.default_rng(0).normal(size=90)
    periods, steps = np.array([12.0]), np.arange(1, 9)
    inputs = _core.combiner_inputs(y, periods, steps)
    batch = {
        name: torch.tensor(inputs[name])[None]
        for name in ("traits", "inputs", "members", "patterns")
    }
    with torch.no_grad():
        expected = model.half().float()(batch).quantiles[0].numpy()
    nothing = np.empty((0, 0)), np.empty(0, np.int64), np.empty((0, 2), np.int64)
    knots, *_ = _core.Combiner(layers).forecast(y, periods, steps, *nothing, None, True, False)
    np.testing.assert_allclose(
        (knots - inputs["centre"][:, None]) / inputs["unit"][:, None], expected, atol=1e-4
    )
