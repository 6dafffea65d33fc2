"""Prints the passages of a text that repeat earlier ones, the longest first.

Usage: python repeated_passages.py FILE [LEAST_BYTES]
"""

from __future__ import annotations

import sys
from pathlib import Path

import warpwheel


def main(path: str, least: str = "100") -> None:
    text = " ".join(Path(path).read_text(encoding="utf-8-sig", errors="replace").split())
    ranges = warpwheel.repeated_ranges([text], min_length=int(least))
    for start, end in sorted(ranges[["start", "end"]].tolist(), key=lambda r: r[0] - r[1]):
        print(f"{end - start} characters at {start}:", text[start : min(end, start + 72)])


if __name__ == "__main__":
    is_call = 2 <= len(sys.argv) <= 3 and sys.argv[1] not in ("-h", "--help")
    main(*sys.argv[1:]) if is_call else sys.exit(__doc__)
