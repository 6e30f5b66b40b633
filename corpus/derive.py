#!/usr/bin/env python3
"""Makes the corpus's text and protobuf files from its recordings, each with the tool that defines its format.

Needs perf, stackcollapse-perf.pl and go in PATH, $SIMPLEPERF and $PERFCONV.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
sys.path.insert(0, str(CORPUS.parent / "tests"))

from protobuf_builder import export, field, message  # noqa: E402


def run(*command: str) -> bytes:
    environment = os.environ | {"CGO_ENABLED": "0"}
    return subprocess.run(command, cwd=CORPUS, env=environment, check=True, stdout=subprocess.PIPE).stdout


def keep(name: str, content: bytes, totals: str | None = None) -> None:
    path = CORPUS / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    if totals:
        Path(f"{path}.json").write_text(totals)


def totals_of(recording: str) -> str:
    return (CORPUS / f"{recording}.json").read_text()


def answer(oracle: str, samples: list[tuple[str, int]]) -> str:
    periods = {name: [period for other, period in samples if other == name] for name, _ in samples}
    events = [{"name": name, "samples": len(values), "period": sum(values)} for name, values in periods.items()]
    return json.dumps({"oracle": oracle, "events": events}, indent=2) + "\n"


def perf_script(name: str, recording: str, *options: str) -> None:
    text = run("perf", "script", "-i", recording, "--symfs", "symfs", *options)
    keep(f"perf-script/{name}", text.replace(b"(symfs/", b"(/"), totals_of(recording))


def report_sample(name: str, recording: str, scratch: str) -> None:
    command, trace = [os.environ["SIMPLEPERF"], "report-sample"], f"{scratch}/trace"
    run(*command, "--protobuf", "--show-callchain", "--remove-gaps", "0", "-i", recording, "-o", trace)
    dump = run(*command, "--dump-protobuf-report", trace).decode()
    names = re.findall(r"event_type: (.*)", dump)
    found = re.findall(r"event_type_id: (\d+)\n.*\n *event_count: (\d+)", dump)
    samples = [(names[int(event)], int(period)) for event, period in found]
    totals = answer("simpleperf report-sample --dump-protobuf-report", samples)
    keep(f"report-sample/{name}", Path(trace).read_bytes(), totals)


def pprof(name: str, recording: str, scratch: str) -> None:
    run(os.environ["PERFCONV"], "-o", f"{scratch}/ours.pb.gz", recording)
    theirs = run("go", "tool", "pprof", "-proto", "-symbolize=none", f"{scratch}/ours.pb.gz")
    keep(f"pprof/{name}", theirs, totals_of(recording))


def hiperf_proto(name: str) -> None:
    """Only a hiperf on a device writes this format, so the file is built from its schema."""
    main, draw, nameless, no_file = message(0x10, 0, 0), message(0x80, 0, 1), message(0, 1, -1), message(0)
    stacks = [(100, [draw, main]), (200, [draw, main]), (50, [nameless, no_file, main])]
    content = export(
        b"HIPERF_PB_",
        field(5, message("hw-cpu-cycles", "demo")),
        field(3, message(0, "/system/bin/demo", ["main", "Draw"])),
        field(3, message(1, "[kernel.kallsyms]")),
        field(4, message(7, 7, "demo")),
        *(field(1, message(1000 * period, 7, [*frames], period, 0)) for period, frames in stacks),
        field(2, message(len(stacks), 0)),
    )
    keep(f"hiperf-proto/{name}", content, answer("derive.py", [("hw-cpu-cycles", period) for period, _ in stacks]))


def main() -> None:
    if len(sys.argv) > 1 or not {"SIMPLEPERF", "PERFCONV"} <= os.environ.keys():
        sys.exit(__doc__)
    perf_script("demo.txt", "perf/zstd.data", "--no-inline")
    perf_script("inlined.txt", "perf/stack-dumps.data", "-F", "+pid,+srcline", "--inline", "--ns")
    perf_script("one-line.txt", "perf/tracepoint.data", "-G", "-F", "+period,+ip,+sym,+dso")
    keep("folded/demo.folded", run("stackcollapse-perf.pl", "perf-script/demo.txt"))
    hiperf_proto("made-up.proto")
    with tempfile.TemporaryDirectory() as scratch:
        report_sample("demo.trace", "simpleperf/zstd.data", scratch)
        report_sample("offcpu.trace", "simpleperf/offcpu.data", scratch)
        pprof("demo.pb.gz", "simpleperf/zstd.data", scratch)


if __name__ == "__main__":
    main()
