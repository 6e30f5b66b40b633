"""Runs one file of tests for ctest: status 77 if all of them were skipped, 1 if there were none.

Each skipped test gets a line "SKIPPED test: reason", which `./dev test` groups by reason.
"""

import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

import harness

SKIPPED = 77


def tests_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        yield from tests_in(member) if isinstance(member, unittest.TestSuite) else [member]


def skip_what_is_not_for_windows(suite: unittest.TestSuite) -> None:
    reason = ""
    for line in (Path(__file__).parent / "platforms" / "not_on_windows.txt").read_text().splitlines():
        if not line.startswith(" "):
            reason = line
            continue
        for test in tests_in(suite):
            if test.id().startswith(line.strip()):
                setattr(test, test.id().split(".")[-1], unittest.skip(reason)(lambda: None))


def main() -> int:
    path = Path(sys.argv[1])
    suite = unittest.defaultTestLoader.discover(str(path.parent), pattern=path.name)
    if harness.ON_WINDOWS:
        skip_what_is_not_for_windows(suite)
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
