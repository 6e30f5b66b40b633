"""Times one command."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from rows import Run


@dataclass(frozen=True)
class Cost:
    cpu: float  # Seconds, user and system, of all its processes.
    wall: float
    megabytes: float  # The peak resident size of its largest process.
    serial_share: float  # For a run on two threads and two free cores: the part of its work that one did alone.


def measure_once(run: Run, path: Path, environment: dict[str, str]) -> Cost:
    with tempfile.TemporaryDirectory(prefix="perfconv-bench-") as folder:
        log, peak = Path(folder, "log"), Path(folder, "peak")
        # A child of this process would start with our peak as its own, so GNU time measures memory.
        command = ["time", "-q", "-f", "%M", "-o", str(peak), "bash", "-c", run.command]
        with log.open("w") as stream:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=folder, env=environment | {"IN": str(path)}, stdout=stream, stderr=stream
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) != run.status:
            raise RuntimeError(f"`{run.command}` failed: {log.read_text(errors='replace')[-500:]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu * run.scale, wall * run.scale, int(peak.read_text()) * 1024 / 1e6, (2 * wall - cpu) / cpu)


def measure(run: Run, path: Path, environment: dict[str, str], times: int) -> Cost:
    """The best times and the worst memory of several runs, with the input in the page cache."""
    subprocess.run(["cat", path], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    costs = [measure_once(run, path, environment) for _ in range(times)]
    return Cost(
        min(c.cpu for c in costs),
        min(c.wall for c in costs),
        max(c.megabytes for c in costs),
        min(c.serial_share for c in costs),
    )
