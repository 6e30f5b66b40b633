#!/usr/bin/env python3
"""Times perfconv beside whichever peers are installed, and prints Markdown tables for docs/performance.md.

DIR holds the workloads: simpleperf-app.data, hiperf-app.data, perf-fp.data, perf-dwarf.data, perf-script.txt,
perfetto-system.pftrace, art-app.trace, simpleperf-app-x10.data (with ten times the samples) and small-app.data (a
simpleperf recording of about 2 MB). Rows that lack theirs are left out. Any other recording in DIR is converted to
pprof, beside its own tool. The peers are perf, samply and stackcollapse-perf.pl from PATH, $SIMPLEPERF, and with node
$TRACE_PROCESSOR. Each runs once. Missed targets are listed on standard error. The status is 1 if a command failed, and
4 if a target was missed.
"""

import argparse
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rows
from measure import Cost, measure
from rows import Row, Run

COLUMNS = {"perfconv": "---", "Seconds": "--:", "MB": "--:", "Against": "---", "Its seconds": "--:", "Ratio": "--:"}


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.costs: dict[Run, Cost | None] = {}
        self.failed = False
        self.missed: list[str] = []
        self.inputs: dict[str, Path] = {path.name: path for path in options.folder.resolve().iterdir()}
        if options.small:
            self.inputs[rows.SMALL] = options.small.resolve()
        if rows.SMALL in self.inputs:
            self.inputs[rows.BATCH] = scratch / rows.BATCH

        (scratch / "perfconv").symlink_to(options.perfconv.resolve())
        if "SIMPLEPERF" in os.environ:
            (scratch / "simpleperf").symlink_to(Path(os.environ["SIMPLEPERF"]).resolve())
        self.environment = os.environ | {"PATH": f"{scratch}{os.pathsep}{os.environ['PATH']}"}

    def measure(self, run: Run) -> Cost | None:
        if run.peers and self.options.no_peers:
            return None
        if not all(shutil.which(program, path=self.environment["PATH"]) for program in run.peers):
            print(f"not installed: {' or '.join(run.peers)}", file=sys.stderr)
            return None
        path = self.inputs[run.input]
        if run.input == rows.BATCH and not path.exists():
            make_batch(self.inputs[rows.SMALL], path)
        try:
            is_slow = run.peers or run.input == rows.BATCH
            return measure(run, path, self.environment, 1 if is_slow else self.options.runs)
        except RuntimeError as error:
            print(error, file=sys.stderr)
            self.failed = True
            return None

    def cost(self, run: Run) -> Cost | None:
        """Each run is measured once, however many rows use it. None if it cannot be."""
        if run not in self.costs:
            self.costs[run] = self.measure(run)
        return self.costs[run]

    def cells(self, row: Row) -> list[str]:
        ours, theirs = self.cost(row.ours), self.cost(row.baseline)
        our_time, their_time = seconds(row, ours), seconds(row, theirs)
        ratio = their_time / our_time if our_time and their_time else None
        if ratio and row.least_ratio and ratio < row.least_ratio:
            self.missed.append(f"{row.name}: the ratio is {ratio:.3g}, and should be {row.least_ratio:.3g} or more")
        if ours and row.most_megabytes and ours.megabytes > row.most_megabytes:
            self.missed.append(f"{row.name}: takes {ours.megabytes:.0f} MB, and should take {row.most_megabytes}")
        megabytes = f"{ours.megabytes:.0f}" if ours else "-"
        cells = [row.ours.title, figure(our_time), megabytes, row.baseline.title, figure(their_time), figure(ratio)]
        return [*cells, self.serial_share(row, row.on_two_threads)] if row.on_two_threads else cells

    def serial_share(self, row: Row, run: Run) -> str:
        cost = self.cost(run)
        if not cost:
            return "-"
        share = min(cost.serial_share, 1)
        if row.most_serial_share and share > row.most_serial_share:
            self.missed.append(f"{row.name}: {share:.0%} is serial, and at most {row.most_serial_share:.0%} should be")
        return f"{share:.0%}"


def seconds(row: Row, cost: Cost | None) -> float | None:
    if not cost:
        return None
    return cost.wall if row.by_wall_time else cost.cpu


def figure(number: float | None) -> str:
    """Two significant digits, since the third is noise."""
    if not number:
        return "-"
    return f"{number:.0f}" if number >= 9.95 else f"{number:#.2g}"


def print_cells(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def make_batch(recording: Path, listing: Path) -> None:
    """Lists links to one recording, of which each hundredth is cut in half."""
    data = recording.read_bytes()
    whole, cut = listing.with_name("whole"), listing.with_name("cut")
    whole.write_bytes(data)
    cut.write_bytes(data[: len(data) // 2])
    paths = [listing.with_name(f"{index}.data") for index in range(rows.BATCH_FILES)]
    for index, path in enumerate(paths):
        path.hardlink_to(cut if index % 100 == 50 else whole)
    listing.write_text("".join(f"{path}\n" for path in paths))


def other_rows(perfconv: Path, inputs: dict[str, Path]) -> list[Row]:
    peers = {"simpleperf": rows.report_sample, "perf": rows.perf_script, "hiperf": rows.samply}
    known = {row.ours.input for row in rows.ROWS}
    found = []
    for name in sorted(name for name in inputs if name.endswith(".data") and name not in known):
        info = subprocess.run([perfconv, "info", "--json", inputs[name]], capture_output=True, check=False).stdout
        if dialect := re.search(rb'"format": ?"(perf|simpleperf|hiperf)"', info):
            found.append(Row(f"other/{name}", rows.perfconv(name, "pprof"), peers[dialect[1].decode()](name)))
    return found


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--rows", default="", metavar="REGEX", help="only the rows whose name matches")
    parser.add_argument("--list", action="store_true", help="print the names of the rows, and stop")
    parser.add_argument("--runs", type=int, default=3, help="take perfconv's best of so many (default 3)")
    parser.add_argument("--no-peers", action="store_true", help="time perfconv alone")
    parser.add_argument("--small", type=Path, metavar="FILE", help=f"in place of DIR/{rows.SMALL}")
    parser.add_argument("--perfconv", type=Path, required=True, help="the binary to time")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="perfconv-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        candidates = rows.ROWS + other_rows(options.perfconv, bench.inputs)
        chosen = [row for row in candidates if re.search(options.rows, row.name) and row.ours.input in bench.inputs]
        if not chosen:
            sys.exit(f"no row has its input in {options.folder}; see --help")
        if options.list:
            print(*(row.name for row in chosen), sep="\n")
            return
        for table, group in itertools.groupby(chosen, key=lambda row: row.name.partition("/")[0]):
            members = list(group)
            columns = COLUMNS | ({"Serial share": "--:"} if members[0].on_two_threads else {})
            print(f"### {rows.TABLES[table]}\n")
            print_cells(list(columns))
            print_cells(list(columns.values()))
            for row in members:
                print_cells(bench.cells(row))
            print()
    for miss in bench.missed:
        print("missed:", miss, file=sys.stderr)
    sys.exit(1 if bench.failed else 4 if bench.missed else 0)


if __name__ == "__main__":
    main()
