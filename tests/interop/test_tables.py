"""The tables of `top` agree with those of the real pprof and perf, on real recordings."""

import json
import re
from collections import Counter

import harness

SOURCES = harness.CORPUS / "demo"
RECORDINGS = [harness.CORPUS / name for name in ("simpleperf/demo.data", "perf/demo.data", "perf/stack-dumps.data")]
PROFILE = harness.CORPUS / "pprof/demo.pb.gz"


def top(*arguments):
    [event] = json.loads(harness.perfconv("top", "--json", "--symfs", harness.SYMFS, *arguments).stdout)["events"]
    return event


def number(text):
    return 0 if text == "." else int(text.removesuffix("ns"))


def plain(name):
    """The name in our spelling."""
    name = re.sub(r" \((partial-)?inline\)$", "", name)
    return {"<unknown>": "[unknown]", "[[kernel.kallsyms]]": "[kernel.kallsyms]"}.get(name, name)


def summed(pairs):
    """pprof has a row for each function on a line."""
    sums = Counter()
    for key, weight in pairs:
        sums[key] += weight
    return +sums


class Pprof(harness.TestCase):
    def each_profile(self, inputs=(*RECORDINGS, PROFILE)):
        """Gives an input, and a function that runs pprof on it."""
        for path in inputs:
            converted = self.scratch / "profile.pb.gz"
            if path != PROFILE:
                harness.perfconv(path, "--symfs", harness.SYMFS, "-o", converted)

            def pprof(*options, file=path if path == PROFILE else converted):
                whole = ["-nodefraction=0", "-edgefraction=0", "-nodecount=0", "-unit=ns", "-symbolize=none"]
                return harness.go_pprof(*whole, *options, file).stdout.decode()

            yield path, pprof

    def table(self, text):
        rows = re.findall(r"^ *(\d+(?:ns)?) +\S+% +\S+% +(\d+(?:ns)?) +\S+% +(.+)$", text, re.MULTILINE)
        self.assertGreater(len(rows), 1)
        return [(plain(name), number(flat), number(cum)) for flat, cum, name in rows]

    def test_top_and_cum(self):
        for path, pprof in self.each_profile():
            for sort, options, column in (("self", [], 1), ("total", ["-cum"], 2)):
                with self.subTest(path, sort=sort):
                    theirs = self.table(pprof("-top", *options))
                    ours = [(row["name"], row["self"], row["total"]) for row in top(path, "--sort", sort)["rows"]]
                    self.assertCountEqual(ours, theirs)
                    self.assertEqual([row[column] for row in ours], [row[column] for row in theirs])

    def test_lines(self):
        for path, pprof in self.each_profile(RECORDINGS):
            with self.subTest(path):
                lines = [(name.rpartition(" ")[2], flat) for name, flat, _ in self.table(pprof("-top", "-lines"))]
                theirs = summed(
                    (re.sub(r"(:\d+):\d+$", r"\1", name), flat) for name, flat in lines if re.search(r":\d+$", name)
                )
                ours = summed((row["name"], row["self"]) for row in top(path, "--by", "line")["rows"] if row["line"])
                self.assertEqual(ours, theirs)
                self.assertTrue(ours)

    def test_peek(self):
        for path, pprof in self.each_profile():
            with self.subTest(path):
                theirs = []
                for block in re.split(r"^-+\+-+$", pprof("-peek", "."), flags=re.MULTILINE)[2:-1]:
                    rows = [line.split("|", 1) for line in block.strip("\n").splitlines()]
                    [middle] = [i for i, (_, name) in enumerate(rows) if not name.startswith("   ")]
                    for i, (figures, name) in enumerate(rows):
                        if i != middle:
                            call = (
                                plain(rows[middle][1].strip()),
                                "caller" if i < middle else "callee",
                                plain(name.strip()),
                            )
                            theirs.append((*call, number(figures.split()[0])))
                rows = top(path, "--callers", ".", "--callees", ".")["rows"]
                self.assertCountEqual([(row["of"], row["role"], row["name"], row["total"]) for row in rows], theirs)
                self.assertGreater(len(theirs), 8)

    def test_list(self):
        for path, pprof in self.each_profile(RECORDINGS):
            with self.subTest(path):
                pattern = "game::|noise::|scramble"
                text = pprof("-list", pattern, "-trim_path=/demo/src", f"-source_path={SOURCES}")
                theirs = []
                for routine in text.split("ROUTINE ======================== ")[1:]:
                    name = routine.splitlines()[0].rpartition(" in ")[0]
                    for flat, cum, line, code in re.findall(r"^ *(\S+) +(\d+ns) +(\d+):(.*)$", routine, re.MULTILINE):
                        theirs.append((name, int(line), number(flat), number(cum), code))
                rows = top(path, "--source", pattern, "--source-dir", SOURCES)["rows"]
                ours = [(r["function"], r["line"], r["self"], r["total"], r["source"]) for r in rows if r["total"]]
                self.assertCountEqual(ours, theirs)
                self.assertGreater(len(theirs), 8)


class PerfReport(harness.TestCase):
    def report(self, path, sort):
        """The shares with and without children of the demo's own code, which both tools can name."""
        options = ["--children", "--stdio", "-g", "none", "--no-inline", "--no-demangle", "-t", "|", "--sort", sort]
        command = [harness.require("perf"), "--buildid-dir", self.scratch, "report", "-f", "-i", path]
        text = harness.run(
            *command, "--symfs", harness.SYMFS, *options, env={"HOME": str(self.scratch)}
        ).stdout.decode()
        rows = [
            [cell.strip() for cell in line.split("|")] for line in text.splitlines() if "%|" in line.replace(" ", "")
        ]
        return [row for row in rows if row[2] in ("demo", "libnoise.so")]

    def shares(self, event, row):
        return [f"{100 * row[key] / event['total']:.2f}%" for key in ("total", "self")]

    def test_children(self):
        for path in (harness.CORPUS / "perf" / name for name in ("demo.data", "zstd.data")):
            with self.subTest(path):
                event = top(path, "--no-inline", "--no-demangle")
                ours = [
                    [*self.shares(event, row), row["module"].removeprefix("/demo/"), f"[.] {row['name']}"]
                    for row in event["rows"]
                    if (row["module"] or "").startswith("/demo/")
                ]
                self.assertCountEqual(ours, self.report(path, "dso,sym"))
                self.assertGreater(len(ours), 5)

                event = top(path, "--by", "module")
                ours = [
                    [*self.shares(event, row), row["name"]]
                    for row in event["rows"]
                    if row["name"] in ("demo", "libnoise.so")
                ]
                self.assertCountEqual(ours, self.report(path, "dso"))
                self.assertEqual(len(ours), 2)
