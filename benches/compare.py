"""wordladder beside SciPy, igraph and NetworkX, CSV to CSV. All must agree on every row's hops."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from workload import report, take_hops, timed, workload

# The slower two would take many minutes over all the rows.
MOST_ROWS = {"scipy": sys.maxsize, "igraph": 2_000_000, "networkx": 50_000}


def main() -> None:
    with workload(__doc__) as work:
        seconds, hops = work.run_command(rounds=3)
        rate = len(hops) / seconds
        report("wordladder", len(hops), seconds, rate)
        for peer, most in MOST_ROWS.items():
            rows, out = min(most, len(hops)), work.folder / "peer.csv"
            script = Path(__file__).with_name("peers.py")
            command = [sys.executable, *map(str, (script, peer, work.words, work.csv(rows), out))]
            seconds = timed(partial(subprocess.check_call, command))
            if not take_hops(out).equals(hops.head(rows)):
                raise SystemExit(f"{peer} disagrees on hops")
            report(peer, rows, seconds, rate)


if __name__ == "__main__":
    main()
