"""run.py ARCHIVE UNIT_TESTS: tests a release on the system that it is for, where nothing need be built.

It runs the programs in the folder UNIT_TESTS, from `./dev build-tests`, and then some tests of the command on the one
in ARCHIVE. The other tests of the command use tools or modules that only Linux has.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
COMMAND_TESTS = ["detection", "matrix", "merge", "portability", "pprof_text", "privacy"]


def main() -> None:
    archive, programs = sys.argv[1:]
    units = [path for path in sorted(Path(programs).resolve().iterdir()) if path.stem.endswith("_test")]
    if not units:
        sys.exit(f"{programs} holds no unit tests")
    runs = [[str(path)] for path in units]
    runs += [[sys.executable, "-B", "run_unittest.py", f"command/test_{name}.py"] for name in COMMAND_TESTS]
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(archive, folder)
        (command,) = Path(folder).glob("*/bin/perfconv" + ".exe" * (os.name == "nt"))
        environment = os.environ | {
            "PERFCONV": str(command),
            "PERFCONV_SOURCE_DIR": TESTS.parent.as_posix(),
            "PERFCONV_SYSTEM": platform.system(),
            "PYTHONPATH": str(TESTS),
            "PYTHONUTF8": "1",
        }
        failed = [run[-1] for run in runs if subprocess.run(run, cwd=TESTS, env=environment, check=False).returncode]
    print(f"{len(runs) - len(failed)} of {len(runs)} passed")
    sys.exit("\n".join(f"failed: {name}" for name in failed) or 0)


if __name__ == "__main__":
    main()
