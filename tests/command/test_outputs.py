"""What an output may replace, who may read it, and what a run that fails leaves."""

import gzip
import json
import os
import stat
import struct
import subprocess
import tarfile
import unittest
from pathlib import Path

import harness
from harness import DEMO, PERFCONV

SMALL = "main;work 3\n"


class OutputCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))

    def perfconv(self, command, **options):
        return harness.perfconv(*command.split(), cwd=self.scratch, **options)

    def file(self, name, content=SMALL, mode=0o644):
        path = self.write(name, content)
        path.chmod(mode)
        return path

    def mode(self, name):
        return stat.S_IMODE((self.scratch / name).stat().st_mode)

    def other_group(self):
        groups = [4242] if os.geteuid() == 0 else [group for group in os.getgroups() if group != os.getegid()]
        if not groups:
            self.skipTest("needs a user who is in two groups")
        return groups[0]

    def everything(self):
        return {path: path.is_file() and path.read_bytes() for path in self.scratch.rglob("*")}


class Permissions(OutputCase):
    def test_what_is_new_is_as_private_as_its_input(self):
        for given, file, folder in (
            (0o600, 0o600, 0o700),
            (0o640, 0o640, 0o750),
            (0o604, 0o600, 0o700),
            (0o644, 0o644, 0o755),
        ):
            with self.subTest(oct(given)):
                n = f"{given:o}"
                self.file(f"{n}/in", DEMO.read_bytes(), given)
                self.file(f"{n}/public")
                self.perfconv(f"{n}/in --to perf -o {n}/copy --report {n}/report")
                self.perfconv(f"{n}/public {n}/in -o {n}/merged")
                self.perfconv(f"diff {n}/in {n}/in -o {n}/diff")
                self.perfconv(f"dump {n}/in -o {n}/dump")
                self.perfconv(f"info {n}/public {n}/in -o {n}/info")
                self.perfconv(f"batch -o {n}/out {n}/in")
                with (self.scratch / n / "in").open("rb") as redirected:
                    subprocess.run([PERFCONV, "-qo", "redirected"], stdin=redirected, cwd=self.scratch / n, check=True)
                names = ["copy", "report", "merged", "diff", "dump", "info", "redirected", "copy.symfs/kallsyms"]
                names += [f"out/{n}/in.pb.gz", "out/.perfconv-batch"]
                self.assertEqual({name: self.mode(f"{n}/{name}") for name in names}, dict.fromkeys(names, file))
                self.assertEqual(self.mode(f"{n}/copy.symfs"), folder)

    def test_side_files_count_as_inputs(self):
        self.file("a")
        self.file("b")
        self.file("mapping", "demo.Shop -> a.b:\n", 0o600)
        (self.scratch / "b.symfs").mkdir(0o700)
        self.perfconv("a --proguard-mapping-file mapping -o mapped")
        self.perfconv("b -o beside")
        self.assertEqual((self.mode("mapped"), self.mode("beside")), (0o600, 0o600))

    def test_a_pipe_leaves_it_to_the_umask_which_always_counts(self):
        self.perfconv("-o piped", stdin=SMALL.encode())
        self.file("a", mode=0o666)
        self.perfconv("a -o narrow", umask=0o077)
        self.assertEqual((self.mode("piped"), self.mode("narrow")), (0o644, 0o600))

    def test_only_the_inputs_own_group_may_read(self):
        group = self.other_group()
        os.chown(self.file("theirs", mode=0o640), -1, group)
        self.file("ours", "main 1\n", 0o640)
        self.perfconv("theirs -o one")
        self.perfconv("theirs ours -o both")
        self.assertEqual((self.mode("one"), (self.scratch / "one").stat().st_gid), (0o640, group))
        self.assertEqual(self.mode("both"), 0o600)

    def test_an_access_control_list_counts_if_it_bars_someone(self):
        owner, user, group, mask, others, no_id = 1, 2, 4, 16, 32, 0xFFFFFFFF
        for may_user, may_group, may_others, wanted in ((0, 4, 4, 0o600), (4, 0, 0, 0o600), (6, 4, 4, 0o644)):
            entries = [(owner, 6, no_id), (user, may_user, 4242), (group, may_group, no_id)]
            entries += [(mask, 6, no_id), (others, may_others, no_id)]
            listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
            name = f"in{may_user}"
            try:
                os.setxattr(self.file(name), "system.posix_acl_access", listed)
            except (AttributeError, OSError):
                self.skipTest("needs a file system with access control lists")
            self.perfconv(f"{name} -o {name}-by-path")
            with (self.scratch / name).open("rb") as opened:
                subprocess.run([PERFCONV, "-q", "-o", f"{name}-by-fd"], stdin=opened, cwd=self.scratch, check=True)
            self.assertEqual((self.mode(f"{name}-by-path"), self.mode(f"{name}-by-fd")), (wanted, wanted))

    def test_what_is_replaced_keeps_its_mode_and_group(self):
        group = self.other_group()
        self.file("a")
        commands = ["a --to perf -o copy --report report", "info a a -o info"]
        wanted = {"copy": 0o660, "copy.symfs": 0o750, "report": 0o600, "info": 0o640}
        for command in commands:
            self.perfconv(command)
        for name, mode in wanted.items():
            os.chown(self.scratch / name, -1, group)
            (self.scratch / name).chmod(mode)
        for command in commands:
            self.perfconv(command)
        self.assertEqual({name: self.mode(name) for name in wanted}, wanted)
        self.assertEqual({(self.scratch / name).stat().st_gid for name in wanted}, {group})


class Refusals(OutputCase):
    def test_a_slip_of_the_hand_destroys_nothing(self):
        self.file("a")
        self.file("before.data", DEMO.read_bytes())
        self.file("packed", gzip.compress(DEMO.read_bytes()))
        self.file("named", "demo.Shop -> a.b:\n")
        self.file("locked", mode=0o444)
        self.file("threads/data", "")
        self.file("threads/data.0")
        self.file("other/data", DEMO.read_bytes())
        self.file("other/data.1")
        with tarfile.open(self.scratch / "upload", "w:gz") as archive:
            archive.add(DEMO, "perf.data")
        (self.scratch / "link").symlink_to("named")
        options = ("--proguard-mapping-file", "--vmlinux", "--kallsyms", "--filter-file", "--source-map")
        before = self.everything()
        for command, cause in (
            ("--to top -o before.data a", "is a recording"),
            ("-o packed a", "is a recording"),
            ("-o other/data.1 a", "is a recording"),
            ("-o upload a", "is an archive"),
            ("a -o out --report before.data", "is a recording"),
            ("info a a -o before.data", "is a recording"),
            ("dump before.data -o packed", "is a recording"),
            ("diff a a -o before.data", "is a recording"),
            *((f"a {option} named -o link", option) for option in options),
            *((f"a {option} named -o out --report named", option) for option in options),
            ("info a a --kallsyms named -o named", "--kallsyms"),
            ("a -o locked", "read-only; remove it"),
            ("a -o out --report locked", "read-only; remove it"),
            ("info a a -o locked", "read-only; remove it"),
            ("threads -o threads/data.0", "both input and output"),
            ("--keep-going before.data a -o a", "both input and output"),
        ):
            with self.subTest(command):
                self.assertIn(cause, self.perfconv(command, status=2).stderr.decode())
                self.assertEqual(self.everything(), before)

    def test_a_recording_may_replace_a_recording(self):
        self.file("a")
        self.file("old", DEMO.read_bytes())
        self.perfconv("a --to hiperf -o old")
        self.assertEqual(json.loads(self.perfconv("info --json old").stdout)["format"], "hiperf")


class SideFolder(OutputCase):
    def convert(self, recording, **options):
        return harness.perfconv(recording, "--to", "perf", "-o", self.scratch / "out", **options)

    def names(self):
        folder = self.scratch / "out.symfs"
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}

    def test_the_users_files_survive_and_ours_do_not(self):
        small = self.file("small")
        self.convert(small)
        for_small = self.names()
        self.convert(DEMO)
        self.assertIn("demo/demo", self.names() - for_small)
        users = {"notes": "mine", "demo/deep/notes": "mine too", "demo/demo": "a binary in place of the stub"}
        for name, content in users.items():
            self.write(f"out.symfs/{name}", content)
        (self.scratch / "out.symfs/link").symlink_to(small)
        for _ in range(2):
            self.convert(small)
            self.assertEqual(self.names(), for_small | set(users) | {"link"})
        self.assertEqual({name: (self.scratch / "out.symfs" / name).read_text() for name in users}, users)
        self.assertEqual(sorted(os.listdir(self.scratch)), ["out", "out.symfs", "small"])

        before = self.everything()
        self.assertIn(b"out.symfs/demo/demo is in the way", self.convert(DEMO, status=1).stderr)
        self.assertEqual(self.everything(), before)

    def test_in_a_folder_of_1_0_0_the_stubs_are_told_from_real_binaries(self):
        self.convert(DEMO)
        self.write("out.symfs/.made-by-perfconv", "perfconv replaces this folder with its recording.\n")
        (self.scratch / "out.symfs/.recording-id").unlink(missing_ok=True)
        self.write("out.symfs/real", (harness.SYMFS / "demo/demo").read_bytes())
        self.convert(self.file("small"))
        self.assertEqual(self.names() & {"real", "demo/demo", "kallsyms"}, {"real"})

    def test_runs_at_the_same_time_take_turns(self):
        inputs = [self.file(f"in/{number}", f"main;function_{number} 1\n") for number in range(6)]
        processes = [
            subprocess.Popen([PERFCONV, "-q", path, "--to", "perf", "-o", self.scratch / "out"]) for path in inputs
        ]
        self.assertEqual([process.wait(harness.HANG_SECONDS) for process in processes], [0] * len(inputs))
        self.assertRegex(self.perfconv("out --to folded").stdout, rb"main;function_\d 1")
        self.assertEqual(sorted(os.listdir(self.scratch)), ["in", "out", "out.symfs"])


@unittest.skipUnless(Path("/proc/self/fd").exists(), "needs Linux's /proc and /dev/full")
class Descriptors(OutputCase):
    def test_every_name_of_a_descriptor_appends(self):
        self.file("a")
        log = self.scratch / "log"
        (self.scratch / "link").symlink_to("/dev/stderr")
        for command in ("a --to folded -o", "a -o /dev/null --report", "info a a -o", "diff a a -o"):
            for name in ("/dev/stderr", "/dev/fd/2", "/dev//fd/./2", "/proc/self/fd/2", "link", "another's"):
                log.write_text("old\n")
                with self.subTest(f"{command} {name}"), log.open("a") as file:
                    path = f"/proc/{os.getpid()}/fd/{file.fileno()}" if name == "another's" else name
                    self.perfconv(f"{command} {path} -q", stderr=file)
                    self.assertRegex(log.read_text(), r"^old\n.")

    def test_a_report_that_fails_leaves_the_earlier_output(self):
        self.file("a")
        self.file("b", "other 1\n")
        self.perfconv("b --to perf -o copy")
        self.file("out", "old")
        (self.scratch / "link").symlink_to("missing/report")
        before = self.everything()
        for command in ("a -o out", "a -o new", "a --to perf -o copy", "info a a -o out", "diff a a -o out"):
            for report in ("/dev/full", "link"):
                with self.subTest(f"{command} {report}"):
                    said = self.perfconv(f"{command} --report {report}", status=1).stderr
                    self.assertRegex(said, rb"^perfconv: cannot write the report [^\n]*\n$")
                    self.assertEqual(self.everything(), before)

    def test_so_does_a_report_that_cannot_take_its_name(self):
        """In a sticky folder such as /tmp, a file of another user's cannot be replaced even if it is writable."""
        nobody = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": self.scratch, "capture_output": True}
        self.scratch.chmod(0o1777)
        try:
            subprocess.run([PERFCONV, "--version"], check=True, **nobody)
        except (OSError, subprocess.CalledProcessError):
            self.skipTest("needs root, and a command that other users may run")
        self.file("a")
        self.file("report", "theirs", 0o666)
        os.chown(self.file("out", "old"), 65534, 65534)
        before = self.everything()
        result = subprocess.run([PERFCONV, "a", "-o", "out", "--report", "report"], check=False, **nobody)
        self.assertEqual((result.returncode, self.everything()), (1, before))
        self.assertIn(b"cannot write the report", result.stderr)

    def test_a_link_is_written_through_even_if_it_leads_to_no_file_yet(self):
        self.file("a")
        (self.scratch / "link").symlink_to("target")
        for _ in range(2):
            self.perfconv("a --to folded -o link")
            self.assertEqual(
                ((self.scratch / "link").is_symlink(), (self.scratch / "target").read_text()), (True, SMALL)
            )
