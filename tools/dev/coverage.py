#!/usr/bin/env python3
"""coverage.py BUILD CORPORA: part of ./dev. Prints the share of the library's lines that the tests reach, and of
each reader's lines that its fuzz corpus (CORPORA/TARGET/corpus, and the seeds) reaches. Fails below 90%.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LEAST_PERCENT = 90
WRITING = re.compile(r"writ|emit|encode|output")  # In the name of a file of a format that is no part of its reader.

Lines = dict[Path, tuple[int, int]]  # Of each source file: covered, and all.


def run_counted(folder: Path, commands: list[list[str | Path]]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (folder / "log").open("w") as log:
        for command in commands:
            environment = os.environ | {"LLVM_PROFILE_FILE": f"{folder}/%4m.profraw"}
            if subprocess.run(command, env=environment, stdout=log, stderr=log, check=False).returncode != 0:
                print(f"{command[0]} failed; see {log.name}", file=sys.stderr)


def lines_reached(folders: list[Path], program: Path, report: Path) -> Lines:
    """Also writes the sources, with their counts, to REPORT.txt."""
    merged = report.with_suffix(".profdata")
    subprocess.run(
        ["llvm-profdata", "merge", "-o", merged, *(p for f in folders for p in f.glob("*.profraw"))], check=True
    )
    arguments = [f"-instr-profile={merged}", "-ignore-filename-regex=/(generated|include|tools)/", str(program)]
    report.with_suffix(".txt").write_bytes(subprocess.check_output(["llvm-cov", "show", *arguments]))
    files = json.loads(subprocess.check_output(["llvm-cov", "export", "-summary-only", *arguments]))["data"][0]["files"]
    return {
        Path(file["filename"]).resolve().relative_to(ROOT): (
            file["summary"]["lines"]["covered"],
            file["summary"]["lines"]["count"],
        )
        for file in files
    }


def print_row(name: str, lines: list[tuple[int, int]]) -> bool:
    covered, count = sum(n for n, _ in lines), sum(n for _, n in lines)
    print(f"  {name:28}{covered:7} of {count:6}{100 * covered / max(count, 1):7.1f}%")
    return 100 * covered >= LEAST_PERCENT * count


def by_tests(build: Path) -> bool:
    folder = build / "counts" / "tests"
    run_counted(folder, [["ctest", "--test-dir", build, "--parallel", str(os.cpu_count())]])
    lines = lines_reached([folder], build / "perfconv", build / "tests-coverage")
    parts = defaultdict(list)
    for path, counts in lines.items():
        parts[str(path.parent)].append(counts)
    print(f"Lines of the library that the tests reach ({build.name}/tests-coverage.txt):")
    for part, part_counts in sorted(parts.items()):
        print_row(part, part_counts)
    return print_row("all", list(lines.values()))


def by_fuzzing(build: Path, corpora: Path) -> bool:
    targets = sorted(path.name for path in (build / "fuzz" / "bin").iterdir())
    for target in targets:
        inputs = sorted((corpora / target / "corpus").glob("*"))
        commands: list[list[str | Path]] = [["ctest", "--test-dir", build, "-R", f"^fuzz_{target}$"]]
        commands += [[build / "fuzz" / "bin" / target, *inputs[at : at + 500]] for at in range(0, len(inputs), 500)]
        run_counted(build / "counts" / target, commands)
    lines = lines_reached([build / "counts" / t for t in targets], build / "perfconv", build / "fuzz-coverage")

    print(f"Lines of each reader that the fuzz corpora reach ({build.name}/fuzz-coverage.txt):")
    enough = True
    for reader in ["perfdata", *targets]:
        counts = [n for path, n in lines.items() if path.parent.name == reader and not WRITING.search(path.name)]
        if counts and (ROOT / "formats" / reader).is_dir():
            enough &= print_row(reader, counts)
    return enough


def main() -> None:
    build, corpora = (Path(argument).resolve() for argument in sys.argv[1:])
    sys.exit(not all([by_tests(build), by_fuzzing(build, corpora)]))


if __name__ == "__main__":
    main()
