"""What a Windows or macOS user's files and a device's paths must not break. It runs on every system."""

import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

import harness
from protobuf_builder import message

windows_only = unittest.skipUnless(harness.ON_WINDOWS, "for the Windows command")

# Paths that are harmless on a device. On Windows they name devices, streams, drives and parents, or one file twice.
DEVICE_PATHS = [
    "/lib/libFoo.so",
    "/lib/libfoo.so",
    "/LIB/libfoo.so",
    "/data/app/~~a==/base.apk!/lib/x.so",
    "/memfd:jit-cache",
    "/data/a?b*c<d>e|f.so",
    "/data/NUL",
    "/data/con.so",
    "/data/dot./x.",
    "/..\\..\\..\\..\\escaped.so",
    "/C:\\escaped.so",
    "/数据/库.so",
]


def script(paths):
    return "".join(f"app 1/1 1.{i:06}: 1 cycles:\n\t10 function{i}+0x0 ({path})\n\n" for i, path in enumerate(paths))


def folded(*arguments, **options):
    return harness.perfconv("--to", "folded", *arguments, **options).stdout


class Everywhere(harness.TestCase):
    def test_standard_streams_are_binary(self):
        recording = harness.DEMO.read_bytes()
        self.assertTrue(b"\n" in recording and b"\x1a" in recording)
        self.assertEqual(
            harness.perfconv("--to", "simpleperf", "-o", "-", "-", stdin=recording).stdout,
            harness.perfconv("--to", "simpleperf", "-o", "-", harness.DEMO).stdout,
        )
        self.assertEqual(folded("-", stdin=b"a;b 1\n"), b"a;b 1\n")

    def test_long_paths_in_any_script(self):
        folder = Path("性能 分析", "пробы", *["x" * 100] * 4)
        source = self.write(str(folder / "输入.txt"), script(["/lib/x.so"]).replace("function0", "绘制"))
        output = source.with_name("输出.data")
        for _ in range(2):  # The second run replaces the file and its folder.
            said = harness.perfconv("--to", "perf", source, "-o", output).stderr
            self.assertIn("输出.data".encode(), said)
        self.assertEqual(sorted(os.listdir(source.parent)), ["输入.txt", "输出.data", "输出.data.symfs"])
        self.assertIn(";绘制 1\n".encode(), folded("--focus", "绘制", folder / output.name, cwd=self.scratch))

    def test_a_devices_paths_stay_in_the_folder_and_keep_their_names(self):
        source = self.write("a/b/c/source", script(DEVICE_PATHS))
        output = source.with_name("out")
        harness.perfconv("--strict", "--to", "perf", source, "-o", output)
        self.assertEqual(folded(output), folded(source))
        symfs = output.with_name("out.symfs")
        files = {path for path in self.scratch.rglob("*") if path.is_file()}
        self.assertEqual({path for path in files if symfs not in path.parents}, {source, output})
        self.assertEqual(len({str(path).lower() for path in files}), len(files))

    def test_another_spelling_of_the_input_is_no_output(self):
        source = self.write("folder/in.folded", "a 1\n")
        spellings = ["folder/../folder/in.folded", *["FOLDER\\IN.FOLDED"] * harness.ON_WINDOWS]
        for spelling in spellings:
            said = harness.perfconv(source, "--to", "top", "-o", spelling, cwd=self.scratch, status=2).stderr
            self.assertIn(b"both input and output", said)
        self.assertEqual(source.read_bytes(), b"a 1\n")

    def test_a_failure_leaves_the_old_output(self):
        output = self.write("out.folded", "old 1\n")
        harness.perfconv(self.write("bad", b"\0\1\2\3" * 9), "-o", output, status=1)
        self.assertEqual((output.read_bytes(), sorted(os.listdir(self.scratch))), (b"old 1\n", ["bad", "out.folded"]))
        harness.perfconv(self.write("good", "new 2\n"), "-o", output)
        self.assertEqual(output.read_bytes(), b"new 2\n")

    @unittest.skipIf(os.name == "nt", "sets modes, which Wine shows as access lists")
    def test_an_output_is_as_private_as_its_input(self):
        source = self.write("source", script(["/lib/x.so"]))
        for mode, others in ((0o600, 0), (0o644, 0o044)):
            source.chmod(mode)
            output = self.scratch / oct(mode)
            harness.perfconv("--to", "perf", source, "-o", output, umask=0o022)
            judged = 0o006 if harness.ON_WINDOWS else 0o066  # Wine gives the group whatever a list gives the user.
            for path in (output, Path(f"{output}.symfs"), Path(f"{output}.symfs/lib/x.so")):
                self.assertEqual(path.stat().st_mode & judged, others & judged, path)


@windows_only
class Windows(harness.TestCase):
    def test_wildcards(self):
        for name in ("one/a.data", "one/B.DATA", "one/c.data1", "one/.d.data", "two/e.data"):
            self.write(name, f"{Path(name).name.strip('.')[0]} 1\n")
        for pattern, wanted in (("one\\*.data", "Ba"), ("*/?.data", "Bae"), ("t*o\\e.data", "e"), ("one/*.data?", "c")):
            lines = folded("--focus", ".*", pattern, cwd=self.scratch).decode().splitlines()
            self.assertEqual("".join(line[0] for line in lines), wanted, pattern)
        said = harness.perfconv("one\\*.dat", cwd=self.scratch, status=1).stderr
        self.assertIn(b"one\\*.dat: No such file", said)

    def test_a_recorded_source_path_is_not_the_hosts(self):
        source = self.write("private/f.c", "int secret;\n")
        drive = source.drive or "Z:"
        for recorded in (drive + str(source).removeprefix(drive), "private\\f.c"):
            location, function = message(1, None, None, message(1, 1)), message(1, 3, None, 4)
            strings = ["", "samples", "count", "f", recorded]
            profile = message(message(1, 2), message(1, 1), None, location, function, strings)
            for options in ([], ["--source-dir", source.parent]):
                result = harness.perfconv("top", "--source", "^f$", *options, stdin=profile, cwd=self.scratch)
                self.assertEqual(b"secret" in result.stdout, bool(options), recorded)

    def test_batch_takes_backslashes_and_drives(self):
        source = self.write("in/deep/a.folded", "a 1\n")
        drive = source.drive or "Z:"  # Wine's name for the root folder.
        absolute = drive + str(source).removeprefix(drive).replace("/", "\\")
        rows = harness.perfconv("batch", "--to", "folded", "-o", "out\\x\\", "in\\", absolute, cwd=self.scratch).stdout
        self.assertEqual([json.loads(row)["status"] for row in rows.splitlines()], ["ok", "ok"])
        self.assertEqual(
            set((self.scratch / "out").rglob("*.folded")),
            {
                self.scratch / "out/x/in/deep/a.folded.folded",
                Path(self.scratch, "out/x/_root", drive[0], *source.parts[1:-1], "a.folded.folded"),
            },
        )

    @unittest.skipIf(os.name == "nt", "sends SIGINT, which Wine turns into Ctrl-C")
    def test_ctrl_c_cleans_up(self):
        output = self.write("out.pb.gz", "earlier")
        words = [harness.PERFCONV, "--from", "folded", "-o", output, "--report", self.scratch / "report"]
        with subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            process.stdin.write(b"main;work 1\n" * 200_000)  # More than a pipe holds, so the command is at work.
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(harness.HANG_SECONDS), 0xC000013A % 256)  # STATUS_CONTROL_C_EXIT
        self.assertEqual((sorted(os.listdir(self.scratch)), output.read_text()), (["out.pb.gz", "report"], "earlier"))
        self.assertEqual(json.loads((self.scratch / "report").read_text())["status"], "failed")

    def test_nul_is_written_in_place(self):
        harness.perfconv(harness.DEMO, "-o", "NUL", cwd=self.scratch)
        self.assertEqual(os.listdir(self.scratch), [])

    def test_no_recorded_path_means_a_file_of_this_machine(self):
        binary = (harness.SYMFS / "demo" / "demo").as_posix().removeprefix(harness.SYMFS.drive)
        self.write("symfs/empty", "")
        for path in (binary, "/..\\" * 30 + binary.replace("/", "\\"), "Z:" + binary):
            source = self.write("source", f"app 1/1 1.0: 1 cycles:\n\t1200 [unknown] ({path})\n\n")
            harness.perfconv("--to", "perf", source, "-o", self.scratch / "out")
            for options in ([], ["--symfs", self.scratch / "symfs"]):
                said = harness.perfconv("--to", "folded", *options, self.scratch / "out").stderr
                self.assertIn(b"not found)", said, path)
