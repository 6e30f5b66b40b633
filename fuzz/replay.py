"""replay.py [EMULATOR...] PROGRAM: an ordinary test, which runs a target on its seeds and past findings."""

import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import seeds_of


def main() -> None:
    target = Path(sys.argv[-1]).name
    seeds = seeds_of(target)
    if not seeds:
        sys.exit(f"{target} has no seeds: add some to fuzz/seeds/{target}/")
    with tempfile.TemporaryDirectory() as folder:
        for name, data in seeds.items():
            Path(folder, name).write_bytes(data)
        status = subprocess.run([*sys.argv[1:], *seeds], cwd=folder, check=False).returncode
    sys.exit(status != 0)


if __name__ == "__main__":
    main()
