"""What the Python tests share. ctest puts this folder on PYTHONPATH and the command in $PERFCONV.

    class Example(harness.TestCase):
        def test_demo(self):
            profile = harness.to_pprof(harness.DEMO)
            self.assertEqual(profile.events(), harness.expected_events(harness.DEMO))

One file by hand: PERFCONV=build/perfconv PYTHONPATH=tests python3 tests/command/test_X.py
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from pprof_decoder import Profile, decode_pprof

__all__ = ["Profile", "decode_pprof"]

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "corpus"
SYMFS = CORPUS / "symfs"
DEMO = CORPUS / "simpleperf" / "demo.data"
PERFCONV = str(Path(os.environ.get("PERFCONV", ROOT / "build" / "perfconv")).resolve())
BUILD = Path(os.environ.get("PERFCONV_BUILD", Path(PERFCONV).parent))
ON_WINDOWS = os.environ.get("PERFCONV_SYSTEM") == "Windows"  # The command, which may run under Wine.

HANG_SECONDS = 600  # Only so that a hang ends; no test measures time.

Argument = str | int | Path
Result = subprocess.CompletedProcess[bytes]


def run(*command: Argument, status: int | None = 0, stdin: bytes | None = None, **options: Any) -> Result:
    """Runs any program and captures its output as bytes. Fails unless it ends with `status` (None: any).

    `stdin` arrives through a pipe. Other options go to subprocess.run.
    """
    words = [str(word) for word in command]
    defaults: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": HANG_SECONDS}
    defaults |= {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    result: Result = subprocess.run(words, check=False, **(defaults | options))
    if status is not None and result.returncode != status:
        said = (result.stderr or b"").decode(errors="replace")
        raise AssertionError(f"{' '.join(words)}: status {result.returncode}, not {status}\n{said}")
    return result


def perfconv(*arguments: Argument, status: int | None = 0, stdin: bytes | None = None, **options: Any) -> Result:
    """As run, for the command under test."""
    return run(PERFCONV, *arguments, status=status, stdin=stdin, **options)


def to_pprof(*arguments: Argument, status: int | None = 0, stdin: bytes | None = None) -> Profile:
    """Converts to pprof, and decodes the result."""
    return decode_pprof(perfconv("--to", "pprof", "-o", "-", *arguments, status=status, stdin=stdin).stdout)


def require(tool: str) -> str:
    """The path of a program, from the variable of its name ($SIMPLEPERF) or PATH. Without it, skips."""
    variable = tool.upper().replace("-", "_").replace(".", "_")
    path = shutil.which(os.environ.get(variable) or tool)
    if not path:
        raise unittest.SkipTest(f"needs {tool}: put it in PATH, or its path in ${variable}")
    return path


def go_pprof(*arguments: Argument, **options: Any) -> Result:
    """Runs the real pprof, or skips."""
    environment = dict(options.pop("env", os.environ)) | {"CGO_ENABLED": "0"}
    return run(require("go"), "tool", "pprof", *arguments, env=environment, **options)


def formats(ability: str) -> list[str]:
    """The formats of the registry that perfconv can "read", or can "write"."""
    rows = [line.split() for line in perfconv("formats").stdout.decode().splitlines()]
    return [row[0] for row in rows if ability in row[1:3]]


def recordings(*dialects: str) -> list[Path]:
    """The recordings of the corpus, or those of some dialects. NAME.json beside each has its totals."""
    answers = sorted(CORPUS.glob("*/*.json"))
    return [path.with_suffix("") for path in answers if not dialects or path.parent.name in dialects]


def expected_events(recording: Path) -> dict[str, tuple[int, int]]:
    """The samples and the sum of periods of each event, as the recording's own tool counts them."""
    answer = json.loads(Path(f"{recording}.json").read_text())
    return {event["name"]: (event["samples"], event["period"]) for event in answer["events"]}


class TestCase(unittest.TestCase):
    """Gives each test an empty folder, `self.scratch`, which is removed afterwards."""

    maxDiff = None
    scratch: Path

    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="perfconv-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)

    def write(self, name: str, content: bytes | str) -> Path:
        """Makes a file in the scratch folder, and the folders on the way."""
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
