"""Zip and tar archives as inputs. Python's zipfile and tarfile write them."""

import gzip
import io
import json
import random
import shutil
import struct
import tarfile
import zipfile
from collections import Counter

import harness

DEMO, SLOWER = harness.DEMO.read_bytes(), (harness.CORPUS / "simpleperf" / "slower.data").read_bytes()
TWO = {"a.folded": b"main;load 3\n", "b.folded": b"main;draw 4\n"}
BOTH = {"main;load": 3, "main;draw": 4}


class Pipe(io.BytesIO):
    """zipfile then puts sizes and checksums after the content, as Android's bug reports have them."""

    def seek(self, *_):
        raise OSError


def zip_of(members, method=zipfile.ZIP_DEFLATED, out=io.BytesIO, zip64=False):
    packed = out()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(content)
    return packed.getvalue()


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return packed.getvalue()


KINDS = {
    "zip": zip_of,
    "stored zip": lambda members: zip_of(members, zipfile.ZIP_STORED),
    "streamed zip": lambda members: zip_of(members, out=Pipe),
    "streamed Zip64": lambda members: zip_of(members, out=Pipe, zip64=True),
    "tar": tar_of,
    "tar.gz": lambda members: gzip.compress(tar_of(members)),
    "tar.gz in a zip": lambda members: zip_of({"inner.tgz": gzip.compress(tar_of(members))}),
}


def stacks_of(result):
    return Counter({line.rsplit(" ", 1)[0]: int(line.split()[-1]) for line in result.stdout.decode().splitlines()})


def fold(data, *options, status=0):
    return harness.perfconv("--to", "folded", *options, "-", stdin=data, status=status)


def rows_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


class Archives(harness.TestCase):
    def test_one_profile_is_that_profile(self):
        for target in ("pprof", "simpleperf"):
            expected = harness.perfconv("--to", target, "-o", "-", stdin=DEMO).stdout
            for kind, pack in KINDS.items():
                with self.subTest(kind=kind, target=target):
                    path = self.write("archive", pack({"notes": b"Slow.\n", "x/perf.data.gz": gzip.compress(DEMO)}))
                    result = harness.perfconv("--to", target, "-o", "-", path)
                    self.assertEqual(result.stdout, expected)
                    self.assertIn(b"members of archives that are no profiles (only 1)", result.stderr)

    def test_several_are_a_merge_in_which_a_copy_counts_once(self):
        expected = harness.perfconv("-o", "-", self.write("a", DEMO), self.write("b", SLOWER)).stdout
        for kind, pack in KINDS.items():
            result = harness.perfconv("-o", "-", stdin=pack({"a": DEMO, "b": SLOWER, "c": DEMO}))
            self.assertEqual(result.stdout, expected, kind)
            self.assertIn(b"/c is a copy of", result.stderr)

    def test_among_other_inputs(self):
        paths = [self.write("two.zip", zip_of(TWO)), self.write("one", "main;load 10\n"), self.write("t", tar_of(TWO))]
        self.assertEqual(stacks_of(harness.perfconv("--to", "folded", *paths)), {"main;load": 16, "main;draw": 8})

    def test_what_only_looks_like_a_profile_is_passed_over(self):
        vmstat = b"nr_free_pages 1234\nnr_mlock 5\n"
        others = {"proc/vmstat": vmstat, "app.apk": zip_of({"res": b"x;y 1\n"}), "lib.so": b"\x7fELF" + bytes(60)}
        result = fold(zip_of(TWO | others))
        self.assertEqual(stacks_of(result), BOTH)
        self.assertIn(b"3 members", result.stderr)
        self.assertIn(b"--symdir", result.stderr)
        self.assertEqual(stacks_of(fold(zip_of({"flat": vmstat}))), {"nr_free_pages": 1234, "nr_mlock": 5})
        self.assertIn(b"has 3 files, and none is", fold(zip_of(others), status=1).stderr)
        self.assertIn(b"has 0 files", fold(zip_of({}), status=1).stderr)

    def test_from_chooses_among_formats(self):
        data = zip_of(TWO | {"perf.data": DEMO})
        self.assertIn(b"holds both folded and simpleperf", harness.perfconv("-o", "-", stdin=data).stderr)
        self.assertEqual(stacks_of(fold(data, "--from", "folded")), BOTH)

    def test_a_link_is_not_followed(self):
        outside = self.write("outside", "secret;stack 1\n")
        self.assertEqual(stacks_of(fold(tar_of(TWO | {"link": str(outside)}))), BOTH)

    def test_info_and_dump_go_through_each(self):
        path = self.write("runs.zip", zip_of({"a": DEMO, "b": SLOWER}))
        rows = rows_of(harness.perfconv("info", "--json", path))
        alone = [rows_of(harness.perfconv("info", "--json", "-", stdin=data))[0] for data in (DEMO, SLOWER)]
        self.assertEqual(rows, [row | {"input": f"{path}/{name}"} for row, name in zip(alone, "ab", strict=True)])
        dumps = [harness.perfconv("dump", "-", stdin=data).stdout for data in (DEMO, SLOWER)]
        expected = b"".join(f"input {path}/{n}\n".encode() + dump for n, dump in zip("ab", dumps, strict=True))
        self.assertEqual(harness.perfconv("dump", path).stdout, expected)
        damaged = harness.perfconv("info", "--json", "-", stdin=tar_of({"a": DEMO[:200], "b": SLOWER}), status=3)
        self.assertEqual(rows_of(damaged)[-1]["status"], "ok")

    def test_each_side_of_a_difference_is_a_merge(self):
        new = {"a": b"main;load 3\n", "b": b"main;draw 9\n"}
        plain = [self.write(name, b"".join(side.values())) for name, side in (("p", TWO), ("q", new))]
        packed = [self.write(name, zip_of(side)) for name, side in (("p.zip", TWO), ("q.zip", new))]
        self.assertEqual(harness.perfconv("diff", *packed).stdout, harness.perfconv("diff", *plain).stdout)

    def test_a_batch_has_a_row_for_each_and_chooses_the_paths_itself(self):
        members = {"../../escaped": b"main;load 3\n", "/root": b"main;draw 4\n", "broken": b"main;idle 5\n"}
        self.write("in/runs.zip", zip_of(members, zipfile.ZIP_STORED).replace(b"idle 5", b"idle 6"))
        self.write("in/one.tar", tar_of({"only": b"main;load 1\n"}))
        for skipped in (False, True):
            result = harness.perfconv("batch", "--to", "folded", "-o", "out", "in", cwd=self.scratch, status=3)
            self.assertCountEqual(
                [(row["input"], row.get("member"), row["output"], row["skipped"]) for row in rows_of(result)],
                [
                    ("in/one.tar", None, "out/in/one.tar.folded", skipped),
                    ("in/runs.zip", "../../escaped", "out/in/runs.zip/1.folded", skipped),
                    ("in/runs.zip", "/root", "out/in/runs.zip/2.folded", skipped),
                    ("in/runs.zip", "broken", None, False),
                ],
            )
        self.assertEqual((self.scratch / "out/in/runs.zip/2.folded").read_bytes(), b"main;draw 4\n")
        self.assertEqual(len([path for path in self.scratch.rglob("*") if path.is_file()]), 6)  # With the journal.

    def test_a_batch_takes_a_directory_recording_that_lacks_its_first_part(self):
        folder = shutil.copytree(harness.CORPUS / "perf" / "directory.data", self.scratch / "t.data")
        (folder / "data.0").unlink()
        rows = rows_of(harness.perfconv("batch", "-o", self.scratch / "out", folder, status=3))
        self.assertEqual([row["input"] for row in rows], [str(folder)])

    def test_a_wrong_checksum_is_not_believed(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            data = bytearray(zip_of(TWO, method))
            data[data.index(b"PK\1\2") + 16] ^= 1
            self.assertIn(b"a.folded", fold(data, status=1).stderr)
            self.assertEqual(stacks_of(fold(data, "--keep-going", status=3)), {"main;draw": 4})
            self.assertEqual(stacks_of(fold(data, "--salvage-unverified", status=3)), BOTH)

    def test_a_member_that_may_be_a_profile_and_cannot_be_read_is_damage(self):
        data = zip_of(TWO, zipfile.ZIP_STORED)
        encrypted = bytearray(data)
        encrypted[data.index(b"PK\1\2") + 8] |= 1
        for broken, why in ((data.replace(b"main;load 3", bytes(11)), b"checksum"), (encrypted, b"encrypted")):
            result = fold(broken, status=3)
            self.assertEqual(stacks_of(result), {"main;draw": 4})
            self.assertIn(why, result.stderr)

    def test_a_zip_without_its_directory_is_read_from_the_front(self):
        for kind in ("zip", "stored zip", "streamed zip", "streamed Zip64"):
            data = KINDS[kind](TWO)
            self.assertEqual(stacks_of(fold(data[: data.index(b"PK\1\2")], status=3)), BOTH, kind)

    def test_salvage_never_invents(self):
        rng = random.Random(1)
        members = {
            f"m{m}": "".join(f"m{m};f{i} {rng.randrange(10, 999)}\n" for i in range(40)).encode() for m in range(3)
        }
        whole = stacks_of(fold(b"".join(members.values())))
        for kind, pack in KINDS.items():
            data = pack(members)
            used = len(data.rstrip(b"\0"))
            for flips in [False, kind != "tar"] * 10:  # A tar has no checksum of its content.
                at = rng.randrange(used)
                broken = data[:at] + (bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :] if flips else b"")
                result = fold(broken, "--keep-going", status=None)
                with self.subTest(kind=kind, at=at, flips=flips):
                    self.assertIn(result.returncode, (0, 1, 3))
                    self.assertLessEqual(stacks_of(result).items(), whole.items())
                    if result.returncode == 0:
                        self.assertEqual(stacks_of(result), whole)

    def test_entries_that_share_their_bytes_count_once(self):
        data = zip_of({"a": b"main;load 3\n"})
        start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
        trailer = struct.pack("<4s4xHHII2x", b"PK\5\6", 50, 50, 50 * (end - start), start)
        self.assertEqual(stacks_of(fold(data[:start] + data[start:end] * 50 + trailer, status=3)), {"main;load": 3})

    def test_limits(self):
        nested = TWO["a.folded"]
        for _ in range(4):
            nested = zip_of({"inner": nested})
        fold(nested)
        self.assertIn(b"--max-nesting", fold(zip_of({"inner": nested}), status=1).stderr)
        for filler in (bytes(400000), b"main;load 1\n" * 33000):
            data = zip_of({str(i): filler for i in range(3)} | TWO)
            fold(data, "--max-unpacked", "2M")
            self.assertIn(b"--max-unpacked", fold(data, "--max-unpacked", "1100K", status=1).stderr)
