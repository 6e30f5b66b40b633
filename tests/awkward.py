"""For the tests of the shapes of input that make converters quadratic.

Nothing is timed. A test marked `@awkward.linear` gets a size `n`, and runs once for each of two sizes. Valgrind counts
the instructions of each conversion that it checks, those in the C library too, and they may grow little faster than
`n`. Where Valgrind cannot count, the results at the larger size are still checked, and the test then says why it skips.
"""

import atexit
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import harness

SMALL, LARGE = 500, 4000
MOST_GROWTH = 10  # Linear work grows 8 times, a little more with sorting, and quadratic work 64 times.


class InstructionCounter:
    """Talks to awkward_runner.c, which runs under Cachegrind."""

    def __init__(self, valgrind: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="perfconv-test-"))
        options = ["-q", "--tool=cachegrind", "--cache-sim=no", "--vgdb=no", f"--cachegrind-out-file={self.folder}/%p"]
        self.runner = subprocess.Popen(
            [valgrind, *options, harness.BUILD / "tests" / "awkward_runner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"DEBUGINFOD_URLS": ""},  # Valgrind would ask those servers for debug files.
        )

    def close(self) -> None:
        self.runner.communicate()
        shutil.rmtree(self.folder)

    def count(self, path: Path, symfs: Path, to: str, tagroot: str, rehearse: bool) -> int:
        assert self.runner.stdin and self.runner.stdout
        for action in ["rehearse", "count"] if rehearse else ["count"]:
            print(action, path, symfs, to, tagroot, sep="\n", file=self.runner.stdin, flush=True)
        pids = self.runner.stdout.readline().split()
        assert len(pids) == 2 and "-1" not in pids, "the conversion failed under Valgrind"
        idle, converting = (int((self.folder / pid).read_bytes().rpartition(b"summary:")[2]) for pid in pids)
        return converting - idle


@cache
def instruction_counter() -> InstructionCounter:
    """Raises SkipTest where there can be none."""
    program = Path(harness.PERFCONV).read_bytes()
    if program.startswith(b"#!"):
        raise unittest.SkipTest("instructions are not counted under an emulator")
    if re.search(rb"__[amt]san_init|__llvm_prf", program):
        raise unittest.SkipTest("instructions are not counted in an instrumented build")
    counter = InstructionCounter(harness.require("valgrind"))
    atexit.register(counter.close)
    return counter


class TestCase(harness.TestCase):
    counter: InstructionCounter | None = None
    size = LARGE
    instructions: list[tuple[str, int]]  # The output's format and the count, for each call of `check`.

    def setUp(self) -> None:
        super().setUp()
        self.symfs = self.scratch / "symfs"
        self.symfs.mkdir()
        self.instructions = []

    def convert(self, data: bytes, *options: harness.Argument, status: int = 0) -> dict[str, Any]:
        """Returns the report. The output is in `out`."""
        report = self.scratch / "report.json"
        limits = ["--max-memory", str(32 * 2**20 + 4096 * self.size), "--symfs", str(self.symfs)]
        path = self.write("input", data)
        (self.scratch / "out").unlink(missing_ok=True)  # A view may not replace a recording.
        harness.perfconv(path, "-o", self.scratch / "out", "--report", report, *limits, *options, status=status)
        parsed: dict[str, Any] = json.loads(report.read_text())
        return parsed

    def check(self, data: bytes, samples: int, *options: str, status: int = 0) -> None:
        report = self.convert(data, *options, status=status)
        self.assertEqual(report["samples"]["written"], samples)
        self.assertNotIn("--max-memory", json.dumps(report))
        if self.counter:
            values = dict(zip(options[::2], options[1::2], strict=True))
            to, tagroot = values.pop("--to", "pprof"), values.pop("--tagroot", "")
            self.assertEqual(values, {}, "awkward_runner.c takes no other options")
            count = self.counter.count(self.scratch / "input", self.symfs, to, tagroot, rehearse=self.size == SMALL)
            self.instructions.append((to, count))

    def check_expansion(self, data: bytes, *options: harness.Argument) -> None:
        """For what has to grow faster than the input: it counts as unpacked data."""
        report = self.convert(data, "--max-unpacked", "1M", *options, status=1)
        self.assertIn("--max-unpacked raises the limit", report["error"])

    def folded(self, data: bytes, *options: harness.Argument) -> str:
        self.convert(data, "--to", "folded", "--no-thread-labels", *options)
        return (self.scratch / "out").read_text()


Case = TypeVar("Case", bound=TestCase)


def linear(test: Callable[[Case, int], None]) -> Callable[[Case], None]:
    def instructions_at(case: Case, size: int) -> list[tuple[str, int]]:
        case.setUp()
        case.size = size
        test(case, size)
        return case.instructions

    def at_both_sizes(case: Case) -> None:
        try:
            case.counter = instruction_counter()
        except unittest.SkipTest:
            test(case, LARGE)
            raise
        at_small, at_large = instructions_at(case, SMALL), instructions_at(case, LARGE)
        case.assertTrue(at_small, "the test converted nothing")
        for (to, few), (_, many) in zip(at_small, at_large, strict=True):
            counts = f"{few:,} instructions for size {SMALL} and {many:,} for {LARGE}, to {to}"
            case.assertLess(many / few, MOST_GROWTH, counts)

    return at_both_sizes
