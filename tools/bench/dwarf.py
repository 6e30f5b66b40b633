"""dwarf.py BUILD BINARY...: lines and inlined calls for 50,000 addresses, by perfconv's DWARF reader and by libdw.

BUILD is an optimised build with the tests, in which dwarf_lookup was linked with libdw.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

ADDRESSES = 50_000
RUNS = 15
READERS = ("dwarf", "libdw")


def addresses_of(binary: Path) -> str:
    """Spread evenly over the bytes of all functions and in no order, so that nearly every unit is decoded."""
    listing = subprocess.run(["nm", "-S", binary], capture_output=True, text=True, check=True).stdout
    functions = sorted({(int(at, 16), int(size, 16)) for at, size in re.findall(r"(?m)^(\w+) (\w+) [TtW] ", listing)})
    generator = random.Random(1)
    chosen = generator.choices(functions, [size for _, size in functions], k=ADDRESSES)
    return "".join(f"{start + generator.randrange(size):x}\n" for start, size in chosen)


def run_once(lookup: Path, reader: str, binary: Path, addresses: str) -> tuple[float, float, str]:
    """The reader's CPU seconds, the process's peak MB, and the counts of frames."""
    # A child of this process would start with our peak as its own, so GNU time measures memory.
    command = ["time", "-q", "-f", "%M", str(lookup), reader, "--count", str(binary)]
    result = subprocess.run(command, input=addresses, capture_output=True, text=True, check=True)
    seconds, counts = result.stdout.strip().split(" ", 1)
    return float(seconds), int(result.stderr) * 1024 / 1e6, counts


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    lookup = Path(sys.argv[1], "tests", "dwarf_lookup")
    print("| Binary | Reader | CPU seconds | Peak MB | Frames with a function, file, line |")
    print("| --- | --- | --- | --- | --- |")
    for binary in map(Path, sys.argv[2:]):
        addresses = addresses_of(binary)
        # The readers take turns, so that a busy moment does not fall on one alone.
        rounds = [[run_once(lookup, reader, binary, addresses) for reader in READERS] for _ in range(RUNS)]
        for reader, runs in zip(READERS, zip(*rounds, strict=True), strict=True):
            seconds, megabytes, counts = zip(*runs, strict=True)
            print(f"| {binary.name} | {reader} | {min(seconds):.3f} | {max(megabytes):.0f} | {counts[0]} |")


if __name__ == "__main__":
    main()
