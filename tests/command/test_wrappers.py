"""Salvage never invents: every reader, inside every wrapper, with holes, flips and cuts at seeded offsets.

tests/core/io/compressed_test.c tries the wrappers alone, at many more offsets.
"""

import gzip
import json
import random
from collections import Counter

import harness

ROUNDS = 9


def packed(wrapper, content):
    return (
        gzip.compress(content, mtime=0)
        if wrapper == "gzip"
        else harness.run(harness.require("zstd"), stdin=content).stdout
    )


def damaged(content, kind, rng):
    at = rng.randrange(12, len(content))
    if kind == "cut":
        return content[:at]
    changed = bytes([content[at] ^ 1 << rng.randrange(8)]) if kind == "flip" else bytes(rng.choice([16, 512]))
    return (content[:at] + changed + content[at + len(changed) :])[: len(content)]


class Wrappers(harness.TestCase):
    def specimens(self):
        for name in harness.formats("read"):
            files = harness.recordings(name) or list((harness.CORPUS / name).iterdir())
            path = min(files, key=lambda path: abs(path.stat().st_size - 40000))
            content = path.read_bytes()
            yield name, gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content

    def read(self, content, *options):
        """The status, and what `info` counts of each event and thread."""
        result = harness.perfconv("info", "--json", "--no-files", *options, "-", stdin=content, status=None)
        counts = Counter()
        if result.returncode in (0, 3):
            info = json.loads(result.stdout)
            for event in info["events"]:
                counts["weight"] += (event["samples"] or 0) + event["period"]  # A cut pprof cannot tell the two apart.
            counts.update({thread["tid"]: thread["samples"] for thread in info["busiest_threads"]})
            counts["frames"] = info["frames"]
        return result.returncode, counts

    def test_what_is_saved_is_in_the_sound_file(self):
        statuses = Counter()
        for name, content in self.specimens():
            _, sound = self.read(content)
            for wrapper in ("gzip", "zstd"):
                whole, rng = packed(wrapper, content), random.Random(name + wrapper)
                self.assertEqual(self.read(whole), (0, sound))
                for kind in ("hole", "flip", "cut") * (ROUNDS // 3):
                    status, saved = self.read(damaged(whole, kind, rng))
                    statuses[kind, status] += 1
                    with self.subTest(name=name, wrapper=wrapper, kind=kind):
                        self.assertEqual(saved - sound, Counter())
                        self.assertTrue(status in (1, 3) or saved == sound)
        self.assertGreater(statuses["cut", 3], 0)

    def test_unverified_samples_take_an_option_and_are_marked(self):
        whole = packed("gzip", harness.DEMO.read_bytes())
        path = self.write("wrong.gz", whole[:-8] + b"\1\2\3\4" + whole[-4:])
        self.assertIn(b"--salvage-unverified", harness.perfconv(path, status=1).stderr)
        report = self.scratch / "report.json"
        result = harness.perfconv("--salvage-unverified", "--report", report, "--to", "top", path, status=3)
        self.assertIn(b"unverified", result.stderr)
        self.assertIs(json.loads(report.read_text())["unverified"], True)

    def test_a_long_zstd_window_is_read_within_the_memory_limit(self):
        long = harness.run(harness.require("zstd"), "--long=28", stdin=harness.DEMO.read_bytes()).stdout
        self.assertEqual(harness.to_pprof("--raw", "-", stdin=long).events(), harness.expected_events(harness.DEMO))
        self.assertIn(b"--max-memory", harness.perfconv("--max-memory", "64M", "-", stdin=long, status=1).stderr)

    def test_a_pipe_is_spooled_only_up_to_the_limit(self):
        result = harness.perfconv("--max-unpacked", "16K", "-", stdin=harness.DEMO.read_bytes(), status=1)
        self.assertIn(b"--max-unpacked", result.stderr)

    def test_a_message_keeps_its_cause_after_a_long_path(self):
        path = self.write("/".join(["d" * 200] * 15) + "/empty", b"")
        said = harness.perfconv(path, status=1).stderr.decode()
        self.assertRegex(said, r"\.\.\.[d/]+/empty: offset 0: the input is empty")
