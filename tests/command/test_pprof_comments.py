"""What we write into a pprof's comments, and read back."""

import json

import harness
from protobuf_builder import field, message

SALVAGED = "The recording was damaged; this is what could be saved"


def script(device, function):
    header = f"# product_props : {device}\n# app_package_name : org.example.game\n# app_versioncode : 41\n"
    return f"{header}game 7/7 5.000000: 9 cpu-clock:\n\t10 {function} (/game)\n\n"


def with_comments(*comments):
    return (
        field(1, message(1, 2))
        + field(2, message(None, 5))
        + field(6, "", "cpu", "count", *comments)
        + field(13, *range(3, 3 + len(comments)))
    )


def info(path):
    return json.loads(harness.perfconv("info", "--json", path).stdout)


def rows(table, *inputs):
    lines = harness.perfconv("--to", "jsonl", *inputs).stdout.splitlines()
    return [row for row in map(json.loads, lines) if row["table"] == table]


class Comments(harness.TestCase):
    def pprof(self, name, *inputs, status=0):
        harness.perfconv(*inputs, "-o", self.scratch / name, status=status)
        return self.scratch / name

    def test_device_and_app_are_read_back(self):
        (row,) = rows("recordings", self.write("p", with_comments("Device: Tab 3", "App: game", "App version: 4.1")))
        self.assertEqual((row["device"], row["app"], row["app_version"]), ("Tab 3", "game", "4.1"))

    def test_a_merge_keeps_its_recordings_apart(self):
        texts = [self.write(name, script(name, name.lower())) for name in ("Phone", "Watch", "Car")]
        merged = self.pprof("merged.pb.gz", *texts[:2])
        merged_again = self.pprof("again.pb.gz", merged, texts[2])

        def described(*inputs):
            recordings = rows("recordings", *inputs)
            return (
                sorted((r["id"], r["format"], r["device"], r["app"], r["samples_read"]) for r in recordings),
                sorted((row["recording"], row["stack"]) for row in rows("samples", *inputs)),
            )

        self.assertEqual(len(described(*texts)[0]), 3)
        self.assertEqual({row["app_version"] for row in rows("recordings", merged_again)}, {"41"})
        self.assertEqual(described(merged), described(*texts[:2]))
        self.assertEqual(described(merged, texts[2]), described(*texts))
        self.assertEqual(described(merged_again), described(*texts))

    def test_a_merge_has_only_the_metadata_that_all_share(self):
        merged = self.pprof("merged.pb.gz", *(self.write(name, script(name, "f")) for name in ("Phone", "Watch")))
        self.assertIn("org.example.game", json.dumps(info(merged)))
        self.assertNotRegex(json.dumps(info(merged)), "Phone|Watch")

    def test_the_mark_of_salvage_lasts(self):
        damaged = self.write("damaged", script("Phone", "f") + "\0" * 64 + "\n")
        first = self.pprof("first.pb.gz", damaged, status=3)
        for path in first, self.pprof("second.pb.gz", first), self.write("old", with_comments(SALVAGED)):
            self.assertEqual(harness.to_pprof(path).comments.count(SALVAGED), 1)
            self.assertIn(b"salvaged", harness.perfconv("info", path).stdout)
            self.assertNotEqual(rows("recordings", path)[0]["status"], "ok")

    def test_a_merge_knows_which_recording_was_damaged(self):
        sound = [self.write(f"s{i}", script(f"Phone {i}", "f")) for i in range(30)]
        damaged = self.write("damaged", script("Watch", "g") + "\0" * 64 + "\n")
        merged = self.pprof("merged.pb.gz", *sound, damaged, status=3)
        self.assertIn(SALVAGED, harness.to_pprof(merged).comments)
        self.assertEqual([r["device"] for r in rows("recordings", merged) if r["status"] != "ok"], ["Watch"])

    def test_the_programs_arguments_are_not_passed_on(self):
        for label in "Command: ", "perf-command:", "Simpleperf Record Command:\n":
            path = self.write("p", with_comments(f"{label}perf record -g ./game --token=secret"))
            self.assertEqual(harness.to_pprof(path).comments, [f"{label}perf record -g ./game"])
