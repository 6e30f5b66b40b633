"""Runs the commands of the tutorial, and of the tables for people who come from other tools."""

import os
import re
import shutil

import harness
from harness import CORPUS, DEMO

DOCS = harness.ROOT / "docs"


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def steps():
    """Each command after a `$`, with the lines that are shown below it, and its status."""
    blocks = re.findall(r"```console\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.S)
    for command, shown, status in re.findall(
        r"^\$ (.*)\n((?:[^$\n].*\n)*)(?:\$ echo \$\?\n(\d)\n)?", "".join(blocks), re.M
    ):
        yield command, [line for line in squeezed(shown) if line != "..."], int(status or 0)


class Docs(harness.TestCase):
    def shell(self, command, status=0):
        path = f"{os.path.dirname(harness.PERFCONV)}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "BROWSER": "true", "TMPDIR": str(self.scratch)}
        return harness.run("sh", "-c", command, cwd=self.scratch, env=environment, status=status)

    def test_the_tutorial_shows_what_its_commands_print(self):
        (self.scratch / "corpus").symlink_to(CORPUS)
        commands = list(steps())
        self.assertEqual(len(commands), len(re.findall(r"(?m)^\$ (?!echo \$)", (DOCS / "tutorial.md").read_text())))
        for command, shown, status in commands:
            with self.subTest(command):
                printed = squeezed(self.shell(command, status).stdout.decode())
                self.assertEqual([line for line in printed if line in shown], shown)

    def test_the_tutorials_questions_suit_every_recorder(self):
        shutil.copytree(CORPUS / "symfs", self.scratch / "symbols")
        for recording in ("perf/stack-dumps.data", "hiperf/app.data"):
            for name in ("before.data", "after.data"):
                shutil.copy(CORPUS / recording, self.scratch / name)
            for command, _, status in steps():
                if command.startswith("perfconv") and not status and not re.search("uploads|blend|shade", command):
                    with self.subTest(recording=recording, command=command):
                        self.shell(command)

    def test_commands_for_those_of_other_tools(self):
        shutil.copy(DEMO, self.scratch / "perf.data")
        shutil.copy(DEMO.with_name("slower.data"), self.scratch / "new.data")
        shutil.copytree(CORPUS / "symfs", self.scratch / "symbols")
        shutil.copytree(CORPUS / "demo", self.scratch / "src")
        commands = re.findall(r"\| `(perfconv [^`]*)` \|", (DOCS / "other-tools.md").read_text())
        self.assertGreater(len(commands), 30)
        for command in sorted(set(commands)):
            with self.subTest(command):
                result = self.shell(command)
                self.assertNotIn(b"unused-option", result.stderr)
                self.assertTrue(result.stdout or re.search(rb"wrote [1-9]", result.stderr))
