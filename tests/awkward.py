"""For the tests of the shapes of input that make converters quadratic.

Nothing is timed. The inputs are so large that quadratic memory would pass the limit, and quadratic time would not end.
"""

import json
import os
from typing import Any

import harness

N = int(os.environ.get("PERFCONV_SHAPE_SIZE", "60000"))


class TestCase(harness.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.symfs = self.scratch / "symfs"
        self.symfs.mkdir()

    def convert(self, data: bytes, *options: harness.Argument, status: int = 0) -> dict[str, Any]:
        """Returns the report. The output is in `out`."""
        report = self.scratch / "report.json"
        limits = ["--max-memory", str(32 * 2**20 + 4096 * N), "--symfs", str(self.symfs)]
        path = self.write("input", data)
        harness.perfconv(path, "-o", self.scratch / "out", "--report", report, *limits, *options, status=status)
        parsed: dict[str, Any] = json.loads(report.read_text())
        return parsed

    def check(self, data: bytes, samples: int, *options: harness.Argument, status: int = 0) -> None:
        report = self.convert(data, *options, status=status)
        self.assertEqual(report["samples"]["written"], samples)
        self.assertNotIn("--max-memory", json.dumps(report))

    def check_expansion(self, data: bytes, *options: harness.Argument) -> None:
        """For what has to grow faster than the input: it counts as unpacked data."""
        report = self.convert(data, "--max-unpacked", "1M", *options, status=1)
        self.assertIn("--max-unpacked raises the limit", report["error"])

    def folded(self, data: bytes, *options: harness.Argument) -> str:
        self.convert(data, "--to", "folded", "--no-thread-labels", *options)
        return (self.scratch / "out").read_text()
