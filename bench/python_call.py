"""Times the Python calls on a PyTorch tensor of a file, as `warpwheel_bench device` does in C++."""

from __future__ import annotations

import importlib
import statistics
import sys
import timeit
from functools import partial

import numpy as np

import warpwheel


def main(paths: list[str]) -> None:
    torch = importlib.import_module("torch")
    for path in paths:
        text = torch.from_numpy(np.fromfile(path, np.uint8)).cuda()
        for name in "bwt", "suffix_array":
            call = partial(getattr(warpwheel, name), text)
            seconds = timeit.repeat(call, number=1, repeat=22)[1:]
            print(path, len(text), name, f"{1000 * statistics.median(seconds):.3f}", sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
