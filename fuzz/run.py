#!/usr/bin/env python3
"""Builds the fuzz targets with build.sh, and runs each for a while.

The work folder keeps, for each target, corpus/, findings/ and the last log, so a later run goes on where this
one ended. Its ledger.tsv gets a line for each run, and the totals so far are printed at the end.
"""

import argparse
import os
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SANITIZERS = {
    "address": "-fsanitize=address,undefined -fno-sanitize-recover=all",
    "memory": "-fsanitize=memory -fsanitize-memory-track-origins",
}
# With as many edges as a whole conversion has, the entropic schedule takes more time than the target.
FLAGS = ["-max_len=65536", "-timeout=60", "-rss_limit_mb=2560", "-entropic=0"]


def build(sanitizer: str) -> Path:
    """Sets the scene as OSS-Fuzz does. Returns the folder of the targets."""
    tree = ROOT / "build-fuzz"
    checkout = tree / "src" / "perfconv"
    checkout.parent.mkdir(parents=True, exist_ok=True)
    checkout.unlink(missing_ok=True)
    checkout.symlink_to("../..")
    flags = f"-O1 -gline-tables-only -fno-omit-frame-pointer {SANITIZERS[sanitizer]} -fsanitize=fuzzer-no-link"
    flags += " -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
    scene = {"CC": "clang", "CXX": "clang++", "CFLAGS": flags, "CXXFLAGS": flags, "SANITIZER": sanitizer}
    scene |= {"SRC": str(checkout.parent), "WORK": str(tree / sanitizer), "OUT": str(tree / sanitizer / "out")}
    scene |= {"LIB_FUZZING_ENGINE": "-fsanitize=fuzzer"}
    subprocess.run([ROOT / "fuzz" / "build.sh"], env=os.environ | scene, check=True)
    return Path(scene["OUT"])


def run(program: Path, arguments: list[str], options: argparse.Namespace, all_routes: bool = False) -> bool:
    """Adds a line to the ledger. Returns whether nothing was found."""
    folder = options.work / program.name
    command = [str(program), *FLAGS, "-print_final_stats=1", f"-artifact_prefix={folder}/findings/", *arguments]
    environment = os.environ | ({"PERFCONV_FUZZ_ALL_ROUTES": "1"} if all_routes else {})
    log = folder / f"{options.sanitizer}.log"
    with log.open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    runs = ["0", *re.findall(r"number_of_executed_units: (\d+)", text)][-1]
    with (options.work / "ledger.tsv").open("a") as ledger:
        kind = options.sanitizer + (", all routes" if all_routes else "")
        print(
            program.name, kind, f"{usage.ru_utime + usage.ru_stime:.1f}", runs, int(status != 0), sep="\t", file=ledger
        )
    if status != 0:
        print(f"==== {program.name} failed; the end of {log}:", *text.splitlines()[-60:], sep="\n", flush=True)
    return status == 0


def fuzz(program: Path, options: argparse.Namespace) -> bool:
    """Returns whether nothing was found."""
    folder = options.work / program.name
    (folder / "findings").mkdir(parents=True, exist_ok=True)
    (folder / "corpus").mkdir(exist_ok=True)
    with zipfile.ZipFile(f"{program}_seed_corpus.zip") as seeds:
        seeds.extractall(folder / "corpus")
    if options.replay:
        return run(program, ["-runs=0", str(folder / "corpus")], options, all_routes=True)
    arguments = [f"-max_total_time={options.seconds}", str(folder / "corpus")]
    if options.runs:
        arguments += [f"-runs={options.runs}", "-seed=1"]
    if program.with_suffix(".dict").exists():
        arguments.append(f"-dict={program}.dict")
    return run(program, arguments, options)


def print_totals(ledger: Path) -> None:
    rows = defaultdict(list)
    for line in ledger.read_text().splitlines():
        target, sanitizer, *numbers = line.split("\t")
        rows[target, sanitizer].append([float(number) for number in numbers])
    print("| Target | Sanitizer | CPU seconds | Inputs | Failed runs |\n| --- | --- | --: | --: | --: |")
    for key, runs in sorted(rows.items()):
        print("|", " | ".join([*key, *(f"{sum(column):,.0f}" for column in zip(*runs, strict=True))]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: all")
    parser.add_argument("--seconds", type=int, default=30, help="for each target (default 30); 0 only builds")
    parser.add_argument("--runs", type=int, help="stop after this many inputs, chosen from a fixed seed")
    parser.add_argument("--replay", action="store_true", help="only take each input of the corpora on all routes")
    parser.add_argument("--sanitizer", choices=SANITIZERS, default="address", help="address includes UBSan")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--work", type=Path, default=ROOT / "build-fuzz" / "work", help="default: build-fuzz/work")
    parser.add_argument("--built", type=Path, metavar="DIR", help="run the targets that build.sh left in DIR")
    options = parser.parse_args()

    out = (options.built or build(options.sanitizer)).resolve()
    known = sorted(path.stem for path in out.glob("*.options"))
    if not known or not set(options.targets) <= set(known):
        parser.error(f"the targets are: {' '.join(known)}")
    if options.seconds > 0:
        with ThreadPoolExecutor(options.jobs) as pool:
            clean = list(pool.map(lambda name: fuzz(out / name, options), options.targets or known))
        print_totals(options.work / "ledger.tsv")
        sys.exit(not all(clean))


if __name__ == "__main__":
    main()
