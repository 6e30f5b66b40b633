"""`info`, `dump`, and copies within one dialect."""

import gzip
import json
import struct

from harness import CORPUS, TestCase, expected_events, perfconv, recordings

DIALECTS = ("perf", "simpleperf", "hiperf")


def items(path, status=0):
    return [json.loads(line) for line in perfconv("dump", "--json", path, status=status).stdout.splitlines()]


def content(path):
    """Without what a copy may change: offsets, and how the file is compressed and divided."""
    return [
        {key: value for key, value in item.items() if key != "offset"}
        for item in items(path)
        if item.get("feature_name", item["name"]) not in ("COMPRESSED", "DIR_FORMAT")
    ]


class Info(TestCase):
    def test_totals_are_those_of_the_formats_own_tool(self):
        for path in recordings(*DIALECTS):
            with self.subTest(path.name):
                info = json.loads(perfconv("info", "--json", path).stdout)
                self.assertEqual(info["format"], path.parent.name)
                self.assertEqual(
                    {e["name"]: (e["samples"], e["period"]) for e in info["events"]}, expected_events(path)
                )

    def test_text_names_the_run_and_what_is_missing(self):
        text = perfconv("info", CORPUS / "hiperf/app.data").stdout.decode()
        for part in (
            "hiperf, sound",
            "com.example.notes",
            "2023-12-07T08:48:53Z",
            "RenderThread",
            "100.0% of the frames",
        ):
            self.assertIn(part, text)
        text = perfconv("info", "--symfs", self.scratch, CORPUS / "perf/demo.data").stdout.decode()
        self.assertRegex(text, r"/demo/demo: \d+ addresses, not found, build id [0-9a-f]{40}\n.*--sym")

    def test_a_damaged_file_without_samples_is_described(self):
        path = CORPUS / "simpleperf/demo.data"
        first = next(item for item in items(path) if item["name"] == "SAMPLE")
        info = json.loads(perfconv("info", "--json", stdin=path.read_bytes()[: first["offset"]], status=3).stdout)
        self.assertEqual((info["status"], info["events"]), ("damaged", []))


class Dump(TestCase):
    def test_offsets_point_at_the_records(self):
        path = CORPUS / "perf/demo.data"
        data = path.read_bytes()
        for item in items(path):
            if item["item"] == "record":
                self.assertEqual(struct.unpack_from("<I2xH", data, item["offset"]), (item["type"], item["size"]))

    def test_tracepoint_fields_are_decoded(self):
        for dialect in ("perf", "simpleperf"):
            samples = [item for item in items(CORPUS / dialect / "tracepoint.data") if "fields" in item]
            self.assertRegex(samples[0]["fields"]["rqtp"], "^0x")

    def test_text_has_every_item(self):
        for path in recordings(*DIALECTS):
            lines = perfconv("dump", path).stdout.decode().splitlines()
            heads = [line.split()[:3] for line in lines if not line.startswith(" ")]
            self.assertEqual(heads, [[str(i["offset"]), i["item"], str(i["type"])] for i in items(path)])

    def test_a_damaged_file_is_shown_up_to_the_damage(self):
        path = CORPUS / "simpleperf/demo.data"
        whole = [item for item in items(path) if item["item"] == "record"]
        cut = self.write("cut", path.read_bytes()[: whole[100]["offset"] + 3])
        self.assertEqual([item for item in items(cut, status=3) if item["item"] == "record"], whole[:100])


class Copy(TestCase):
    def test_nothing_is_lost(self):
        for path in recordings(*DIALECTS):
            for options in ([], ["--compress"], ["--decompress"]):
                with self.subTest(path.name, options=options):
                    perfconv("--to", path.parent.name, "--raw", *options, "-o", self.scratch / "copy", path)
                    self.assertEqual(content(self.scratch / "copy"), content(path))

    def test_by_default_only_the_features_that_hold_names_grow(self):
        def but_names(path):
            holders = ("BUILD_ID", "FILE", "FILE2", "HIPERF_FILES_SYMBOL")
            return [item for item in content(path) if item["item"] != "feature" or item["name"] not in holders]

        for path in (CORPUS / name for name in ("perf/demo.data", "simpleperf/demo.data", "hiperf/app.data")):
            perfconv("--to", path.parent.name, "-o", self.scratch / "copy", path)
            self.assertTrue(but_names(self.scratch / "copy") == but_names(path), path)

    def test_unknown_records_are_kept(self):
        data = (CORPUS / "perf/pipe.data").read_bytes() + struct.pack("<IHH", 111, 0, 12) + b"\xca\xfe\xf0\x0d"
        self.assertEqual(perfconv("--to", "perf", stdin=data).stdout, data)
        self.assertEqual(items(self.write("stream", data))[-1]["data"], "cafef00d")

    def test_a_file_becomes_a_stream_on_a_pipe(self):
        for name in ("tracepoint.data", "zstd.data"):
            path = CORPUS / "perf" / name
            stream = perfconv("--to", "perf", path).stdout
            self.assertEqual(stream[8], 16)
            as_text = ("--to", "perf-script", "--symfs", CORPUS / "symfs")
            self.assertEqual(perfconv(*as_text, stdin=stream).stdout, perfconv(*as_text, path).stdout)

    def test_the_folder_of_names_comes_along(self):
        perfconv("--to", "perf", "-o", self.scratch / "first", CORPUS / "hiperf/app.data")
        perfconv("--to", "perf", "-o", self.scratch / "second", self.scratch / "first")
        self.assertIn(b"OHOS::Ace::Paint()", perfconv("--to", "folded", self.scratch / "second").stdout)

    def test_a_cut_wrapper_is_damage(self):
        packed = gzip.compress((CORPUS / "hiperf/app.data").read_bytes())
        result = perfconv("--to", "folded", stdin=packed[: len(packed) * 2 // 3], status=3)
        self.assertIn(b"the gzip stream is cut short", result.stderr)


class Agreement(TestCase):
    """`info` says what a conversion then does."""

    def test_cut_stacks_are_those_that_a_conversion_marks(self):
        libc = "(/apex/com.android.runtime/lib64/bionic/libc.so)"
        header = "app 7/7 [000] 1.00000{}: 1000 cpu-clock:\n\t2000 work+0x1 (/data/app.so)\n"
        roots = [f"\t1000 {name}+0x1 {libc}\n\n" for name in ("__libc_init", "memcpy", "__start_thread", "read")]
        text = "".join(header.format(i) + root for i, root in enumerate(roots)).encode()
        marked = perfconv("--mark-incomplete", "--to", "perf-script", stdin=text).stdout
        self.assertEqual(marked.count(b"[incomplete stack]"), 2)
        self.assertEqual(json.loads(perfconv("info", "--json", "-", stdin=text).stdout)["cut_stacks"], 2)

    def test_a_total_never_wraps(self):
        text = b"a 9000000000000000000\nb 9000000000000000000\n"
        result = perfconv("info", "--json", "-", stdin=text, status=None)
        self.assertNotIn(b'"period":-', result.stdout)
        perfconv("info", "--strict", "-", stdin=text, status=1)
