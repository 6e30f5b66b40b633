"""same_output.py OTHER [N]: fails unless it turns every recording of the corpus into the same bytes as $PERFCONV.

With N, it tries only every Nth pair of a recording and an output.
"""

import gzip
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import harness


def output_of(perfconv: str, arguments: list[str]) -> bytes:
    output = harness.run(perfconv, *arguments).stdout
    # ISA-L and zlib compress differently, and not every target has ISA-L.
    return gzip.decompress(output) if output.startswith(b"\x1f\x8b") else output


def main() -> None:
    ours, other = harness.PERFCONV, sys.argv[1]
    symfs = ["--symfs", str(harness.SYMFS)]
    jobs = [["info", "--json", *symfs]] + [["--to", name, *symfs] for name in harness.formats("write")]
    cases = [[*job, str(recording)] for recording in harness.recordings() for job in jobs]
    cases += [["dump", str(recording)] for recording in harness.recordings("perf", "simpleperf", "hiperf")]
    cases = cases[:: int(sys.argv[2]) if sys.argv[2:] else 1]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        same = list(pool.map(lambda case: output_of(ours, case) == output_of(other, case), cases))
    for case, is_same in zip(cases, same, strict=True):
        if not is_same:
            print("differs:", *case)
    print(f"{sum(same)} of {len(cases)} outputs are the same as the host's")
    sys.exit(not all(same))


if __name__ == "__main__":
    main()
