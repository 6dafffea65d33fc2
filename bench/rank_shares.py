"""Each rank's share of one process's work, from the files of --stats.

Usage: python rank_shares.py ALONE.json TEAM.json TEAM.json.1 ...
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

NOT_WORK = ("start", "exchange")


def work_of(stats: dict[str, Any]) -> float:
    return float(sum(s["seconds"] for s in stats["stages"] if s["name"] not in NOT_WORK))


def main(paths: list[str]) -> None:
    runs = [json.loads(Path(path).read_text()) for path in paths]
    print("rank\twork\tshare\tsent MB\treceived MB\tstages")
    for stats in runs:
        team = stats.get("team", {"rank": "alone", "sent_bytes": 0, "received_bytes": 0})
        print(
            team["rank"],
            f"{work_of(stats):.3f}",
            f"{work_of(stats) / work_of(runs[0]):.1%}",
            team["sent_bytes"] // 10**6,
            team["received_bytes"] // 10**6,
            " ".join(f"{s['name']}={s['seconds']:.3f}" for s in stats["stages"]),
            sep="\t",
        )


if __name__ == "__main__":
    main(sys.argv[1:])
