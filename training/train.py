"""Trains the combiner: python training/train.py [--data FOLDER]

The seed fixes the windows and the fit. Rounding differs between processors, so elsewhere the
parameters come out as good, but not the same.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from fitting import fit
from network import parameters_of
from sources import HELD_OUT, collections
from windows import Window, draw_many

ROOT = Path(__file__).resolve().parents[1]
_CHUNK = 2000
#: One window in so many is a drill.
_DRILLS = 4

_collections = cache(collections)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, default=ROOT.parent / "shared/arena/data", help="the public series")
    add("--no-data", dest="data", action="store_const", const=None, help="only M3 and Tourism")
    add("--output", type=Path, default=ROOT / "python/lagwise/_forecast/combiner.npz")
    add("--held-out", type=Path, help="a folder for parameters that have not seen some sources")
    add("--windows", type=int, default=512_000)
    add("--passes", type=float, default=7)
    add("--width", type=int, default=192)
    add("--depth", type=int, default=2)
    add("--seed", type=int, default=0)
    add("--processes", type=int, default=os.cpu_count())
    return parser.parse_args()


def _chunk(options: argparse.Namespace, first: int) -> Window:
    count = min(_CHUNK, options.windows - first)
    drills = first >= options.windows - options.windows // _DRILLS
    return draw_many([options.seed, first], count, _collections(options.data), drills)


def draw_windows(options: argparse.Namespace) -> Window:
    with ProcessPoolExecutor(options.processes) as pool:
        parts = list(pool.map(partial(_chunk, options), range(0, options.windows, _CHUNK)))
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def train(
    windows: Window, options: argparse.Namespace, path: Path, without: tuple[str, ...]
) -> None:
    sources = [each.source for each in _collections(options.data)]
    rows = np.flatnonzero(~np.isin(windows["kind"], np.flatnonzero(np.isin(sources, without))))
    model = fit(windows, rows, options.passes, options.width, options.depth, options.seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, allow_pickle=False, **parameters_of(model))
    print(f"Wrote {path}", flush=True)


def main() -> None:
    options, start = arguments(), time.perf_counter()
    windows = draw_windows(options)
    print(f"Drew {options.windows:,} windows in {time.perf_counter() - start:.0f} s", flush=True)
    torch.set_num_threads(1)  # so that the result does not depend on the number of cores
    train(windows, options, options.output, ())
    print(f"Done in {time.perf_counter() - start:.0f} s", flush=True)
    for without in HELD_OUT if options.held_out else ():
        train(windows, options, options.held_out / f"without-{'-'.join(without)}.npz", without)


if __name__ == "__main__":
    main()
