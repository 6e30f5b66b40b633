"""`perfconv open`, with a script for a browser. It prints its arguments, so the output ends only when it has run."""

import os
from pathlib import Path

import harness
from harness import DEMO, perfconv


class Open(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.temporary = self.scratch / "my files; $HOME"
        self.temporary.mkdir()
        for name in ("browser", "my browser", "xdg-open", "open"):
            self.write(f"bin/{name}", '#!/bin/sh\nprintf "%s\\n" "${0##*/}" "$@"\n').chmod(0o755)

    def open(self, *arguments, browser="browser", status=0):
        environment = os.environ | {
            "PATH": f"{self.scratch / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(self.temporary),
            "BROWSER": browser,
        }
        return perfconv("open", *arguments, env=environment, cwd=self.scratch, status=status)

    def test_the_page_is_private_and_stays(self):
        _, path = self.open(DEMO).stdout.decode().splitlines()
        page = Path(path)
        self.assertEqual(list(self.temporary.iterdir()), [page])
        self.assertEqual((page.suffix, page.stat().st_mode & 0o777), (".html", 0o600))
        self.assertEqual(page.read_bytes(), perfconv("--to", "flamegraph", DEMO).stdout)

    def test_the_variable(self):
        page = str(self.scratch / "-x.html")
        cases = [
            (str(self.scratch / "bin/my browser"), ["my browser", page]),
            ("missing:browser  --new-window", ["browser", "--new-window", page]),
            ("browser --app=%s ; $HOME", ["browser", f"--app={page}", ";", "$HOME"]),
        ]
        for browser, wanted in cases:
            with self.subTest(browser):
                self.assertEqual(self.open(DEMO, "-o-x.html", browser=browser).stdout.decode().splitlines(), wanted)
        self.assertIn(
            self.open(DEMO, "-o-x.html", browser="").stdout.decode(), (f"xdg-open\n{page}\n", f"open\n{page}\n")
        )

    def test_without_a_browser_the_message_names_the_page(self):
        said = self.open(DEMO, browser="missing", status=1).stderr.decode()
        (page,) = self.temporary.iterdir()
        self.assertIn(f"cannot start missing: No such file or directory; open {page} yourself", said)

    def test_a_failure_starts_nothing_and_leaves_nothing(self):
        for arguments, status in ((["missing.data"], 1), ([DEMO, "-o", "-"], 2), ([DEMO, "--to", "top"], 2)):
            with self.subTest(arguments):
                self.assertEqual(self.open(*arguments, status=status).stdout, b"")
                self.assertEqual(list(self.temporary.iterdir()), [])

    def test_what_was_saved_of_a_damaged_input_is_shown(self):
        cut = self.write("cut.data", DEMO.read_bytes()[: DEMO.stat().st_size // 2])
        self.assertTrue(self.open(cut, status=3).stdout.startswith(b"browser\n"))
