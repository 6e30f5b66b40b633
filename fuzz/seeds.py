"""seeds.py TARGET ZIP: packs the inputs that a fuzz target starts from. $PERFCONV makes some of them."""

from __future__ import annotations

import gzip
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from symfs_seeds import symfs_seeds

FUZZ = Path(__file__).resolve().parent
CORPUS = FUZZ.parent / "corpus"
MAX_BYTES = 65536

# Our own output reaches what the real recordings lack. A format ignores options that are not its own.
CONVERSIONS = [
    ("simpleperf/tracepoint.data", []),
    ("simpleperf/offcpu.data", ["--legacy-symbols", "--dedup-stack"]),
    ("perf/group.data", ["--symfs", str(CORPUS / "symfs"), "--compress"]),
]


def files_in(folder: Path) -> dict[str, bytes]:
    paths = [path for path in sorted(folder.glob("*")) if path.is_file() and path.suffix not in (".json", ".md")]
    return {f"{folder.parent.name}-{path.name}": path.read_bytes() for path in paths}


def conversions_to(format_name: str) -> dict[str, bytes]:
    """Empty for a name that is not a writable format."""
    seeds = {}
    for recording, options in CONVERSIONS:
        command = [os.environ["PERFCONV"], "--to", format_name, "-o", "-", *options, str(CORPUS / recording)]
        output = subprocess.run(command, capture_output=True, check=False).stdout
        if output:
            plain = gzip.decompress(output) if output.startswith(b"\x1f\x8b") else output
            seeds["from-" + recording.replace("/", "-")] = plain
    return seeds


def seeds_of(target: str) -> dict[str, bytes]:
    format_name = target.replace("_", "-")
    seeds = {**files_in(CORPUS / format_name), **conversions_to(format_name), **files_in(FUZZ / "seeds" / target)}
    if target == "symfs":
        seeds |= symfs_seeds()
    if target == "detect":
        for folder in sorted((FUZZ.parent / "formats").glob("*/")):
            for name, data in sorted(seeds_of(folder.name).items(), key=lambda seed: len(seed[1]))[:2]:
                seeds[f"{folder.name}-{name}"] = data
                seeds[f"{folder.name}-{name}.gz"] = gzip.compress(data, mtime=0)
    small = {name: data for name, data in seeds.items() if len(data) <= MAX_BYTES}
    return {**small, **files_in(FUZZ / "regressions" / target)}


def main() -> None:
    with zipfile.ZipFile(sys.argv[2], "w") as archive:
        for name, data in seeds_of(sys.argv[1]).items():
            archive.writestr(name, data)


if __name__ == "__main__":
    main()
