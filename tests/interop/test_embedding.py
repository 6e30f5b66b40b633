"""What docs/library.md and docs/notes.md promise to those who embed the library."""

import gzip
import json
import re
import unittest

import harness
from harness import CORPUS, ROOT, SYMFS

UNNAMED = CORPUS / "perf" / "stack-dumps.data"


class Embedding(harness.TestCase):
    def answer(self, upload):
        handler = harness.BUILD / "examples" / "upload_handler"
        report, status = harness.run(handler, self.scratch / "store", self.scratch, stdin=upload).stdout.splitlines()
        return int(status), json.loads(report)

    def test_the_upload_handler(self):
        for mapping in harness.to_pprof("--symfs", SYMFS, UNNAMED).mappings:
            if mapping.file.startswith("/demo/"):
                self.write(f"store/{mapping.build_id}", (SYMFS / mapping.file[1:]).read_bytes())
        self.assertEqual(self.answer(UNNAMED.read_bytes())[0], 200)
        wanted = harness.perfconv("--symfs", SYMFS, "-o", "-", UNNAMED).stdout
        self.assertIn(b"game::", gzip.decompress(wanted))
        self.assertEqual((self.scratch / "profile.pb.gz").read_bytes(), wanted)
        self.assertIn(b"game::", (self.scratch / "profile.html").read_bytes())
        self.assertEqual(self.answer(b"\0\1")[0], 422)
        status, report = self.answer(b"f;" * 1_000_000 + b"f 1\n")
        self.assertEqual((status, report["status"]), (413, "failed"))

    def test_the_docs_show_that_handler(self):
        shown = re.findall(r"```c\n(static .*?)```", (ROOT / "docs" / "library.md").read_text(), re.S)
        self.assertEqual(len(shown), 2)
        for part in shown:
            self.assertIn(part, (ROOT / "examples" / "upload_handler.c").read_text())

    def test_the_header_is_clean_in_cpp(self):
        source = self.write(
            "user.cpp",
            "#include <perfconv/perfconv.h>\n"
            "int main() { pc_options o = PC_OPTIONS_INIT; return o.size != sizeof o || o.to || o.provider; }\n",
        )
        strict = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Wzero-as-null-pointer-constant"
        for standard in ("c++11", "c++20"):
            flags = [f"-std={standard}", *strict.split(), "-Werror", "-I", ROOT / "include"]
            harness.run(harness.require("g++"), *flags, source, "-o", self.scratch / "user")
            harness.run(self.scratch / "user")

    def test_every_code_of_a_note_is_listed(self):
        listed = set(re.findall(r"`([a-z-]+)`", (ROOT / "docs" / "notes.md").read_text()))
        sources = "".join(path.read_text() for folder in ("core", "formats") for path in (ROOT / folder).rglob("*.c"))
        used = set(re.findall(r'(?:_note\([^,;]*,[^,;]*,\s*|\.code = )"([a-z-]+)"', sources))
        self.assertGreater(len(used), 50)
        self.assertEqual(used - listed, set())


if __name__ == "__main__":
    unittest.main()
