"""Runs one file of tests for ctest: status 77 if all of them were skipped, 1 if there were none.

Each skipped test gets a line "SKIPPED test: reason", which `./dev test` groups by reason.
"""

import sys
import unittest
from pathlib import Path

SKIPPED = 77


def main() -> int:
    path = Path(sys.argv[1])
    suite = unittest.defaultTestLoader.discover(str(path.parent), pattern=path.name)
    count = suite.countTestCases()
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    for test, reason in result.skipped:
        print(f"SKIPPED {test.id().split()[0]}: {reason}")
    if not result.wasSuccessful() or count == 0:
        return 1
    skipped = [test for test, _ in result.skipped if type(test).__module__ == path.stem]
    return SKIPPED if len(skipped) == result.testsRun else 0


if __name__ == "__main__":
    sys.exit(main())
