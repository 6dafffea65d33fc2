"""Prints the passages of a text that occur more than once, the longest first.

Usage: python repeated_passages.py FILE [LEAST_WORDS]
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import warpwheel


def repeats(tokens: NDArray[Any], least: int) -> list[tuple[int, int, int]]:
    """The length and two starts of each repeat that can grow at neither end."""
    sa, lcp = warpwheel.suffix_array_and_lcp(tokens)
    rows = np.flatnonzero(lcp >= least)
    first, second = np.minimum(sa[rows - 1], sa[rows]), np.maximum(sa[rows - 1], sa[rows])
    is_whole = (first == 0) | (tokens[first - 1] != tokens[second - 1])
    found = np.column_stack([lcp[rows], first, second])[is_whole]
    return sorted(map(tuple, found.tolist()), reverse=True)


def main(path: str, least: str = "20") -> None:
    words = Path(path).read_text(encoding="utf-8-sig", errors="replace").split()
    numbers: dict[str, int] = {}
    tokens = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.uint32)
    for length, first, second in repeats(tokens, max(1, int(least))):
        print(f"{length} words at {first} and {second}:", *words[first : first + min(length, 12)])


if __name__ == "__main__":
    is_call = 2 <= len(sys.argv) <= 3 and sys.argv[1] not in ("-h", "--help")
    main(*sys.argv[1:]) if is_call else sys.exit(__doc__)
