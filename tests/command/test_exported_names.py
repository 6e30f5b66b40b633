"""The libraries define no name but their own, and the shared one exports the public header and no more."""

import re
from pathlib import Path

import harness

LISTED = (harness.ROOT / "tests/packaging/exported.txt").read_text().split()


class Names(harness.TestCase):
    def defined(self, library, *options):
        path = Path(harness.PERFCONV).with_name(library)
        if not path.exists():
            self.skipTest(f"needs {library} beside the command")
        lines = harness.run(harness.require("nm"), "--defined-only", *options, path).stdout.decode().splitlines()
        names = {words[2] for words in map(str.split, lines) if len(words) == 3}
        return sorted(name for name in names if not name.startswith(("_", ".")))  # Those are the toolchain's.

    def test_the_header_declares_the_listed_names(self):
        header = (harness.ROOT / "include/perfconv/perfconv.h").read_text()
        self.assertEqual(sorted(re.findall(r"^PC_API .*?\b(pc_\w+)\(", header, re.M)), LISTED)

    def test_the_shared_library_exports_them_with_a_version(self):
        wanted = sorted(["PERFCONV_1", *(f"{name}@@PERFCONV_1" for name in LISTED)])
        self.assertEqual(self.defined("libperfconv.so", "--dynamic"), wanted)

    def test_the_static_library_keeps_to_its_prefix(self):
        names = self.defined("libperfconv.a", "--extern-only")
        self.assertLessEqual(set(LISTED), set(names))
        self.assertEqual([name for name in names if not name.startswith("pc_")], [])
