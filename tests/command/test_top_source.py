"""`top --source`: what it lists, and which files a recording can make it read."""

import json
import os

import harness
from protobuf_builder import message

CODE = "int other;\nint f() {\n\tint a = 1;\n\n\treturn g(a); // \x1b[2J\n}\nint later;\n"


def profile(path, lines=(3, 5)):
    """The function f begins on line 2 of `path`. A line weighs as much as its number."""
    locations = [message(line, None, None, message(1, line)) for line in lines]
    samples = [message(line, line) for line in lines]
    return message(
        message(1, 2), samples, None, locations, message(1, 3, None, 4, 2), ["", "samples", "count", "f", str(path)]
    )


def listing(path, *options, lines=(3, 5)):
    return harness.perfconv("top", "--from", "pprof", "--source", "^f$", *options, stdin=profile(path, lines))


def source(path, *options, lines=(3, 5)):
    [event] = json.loads(listing(path, "--json", *options, lines=lines).stdout)["events"]
    return {row["line"]: row["source"] for row in event["rows"]}


UNREAD = {3: None, 5: None}


class Listing(harness.TestCase):
    def test_a_file_as_people_save_it(self):
        for content in (CODE, CODE.replace("\n", "\r\n"), "\ufeff" + CODE.rstrip(), CODE.encode("utf-16")):
            path = self.write("f.c", content)
            self.assertEqual(
                listing(path).stdout.decode().splitlines(),
                [
                    "samples: 8",
                    "",
                    "f",
                    f"Self 8 (100.00%), total 8 (100.00%), in {path}",
                    "",
                    "   Self%   Self    Total%  Total  Line  Source",
                    "                                     2  int f() {",
                    "  37.50%      3    37.50%      3     3      int a = 1;",
                    "                                     4",
                    "  62.50%      5    62.50%      5     5      return g(a); // \\x1b[2J",
                    "                                     6  }",
                ],
            )

    def test_a_long_stretch_without_samples_is_skipped(self):
        path = self.write("f.c", "x;\n" * 1000)
        self.assertEqual([*source(path, lines=(3, 900))], [*range(2, 9), *range(895, 906)])

    def test_a_file_that_is_too_short_is_not_shown(self):
        result = listing(self.write("f.c", "wrong;\n" * 4))
        self.assertNotIn(b"wrong", result.stdout)
        self.assertIn(b"is not the file that was compiled", result.stderr)

    def test_the_longest_ending_under_a_source_dir_wins(self):
        for name in ("f.c", "net/f.c", "gfx/f.c"):
            self.write(f"src/{name}", f"{name}\n" * 5)
        folders = ("--source-dir", self.write("empty/x", "").parent, "--source-dir", self.scratch / "src")
        for recorded, found in (("/ci/net/f.c", "net/f.c"), ("C:\\ci\\gfx\\f.c", "gfx/f.c"), ("/ci/f.c", "f.c")):
            self.assertEqual(source(recorded, *folders)[3], found)


class Guards(harness.TestCase):
    def test_no_path_leads_out_of_a_source_dir(self):
        outside = self.write("private/f.c", CODE)
        folder = self.write("src/x.c", CODE).parent
        (folder / "link.c").symlink_to(outside)
        (folder / "up").symlink_to(outside.parent)
        (folder / "inside.c").symlink_to("x.c")
        for recorded in ("../private/f.c", "/a/../../private/f.c", "..\\private\\f.c", "/ci/link.c", "/ci/up/f.c"):
            self.assertEqual(source(recorded, "--source-dir", folder), UNREAD, recorded)
        self.assertEqual(source("/ci/inside.c", "--source-dir", folder)[2], "int f() {")

    def test_only_what_is_named_like_source_is_read(self):
        for name in ("id_rsa", ".env", ".git/config", "key.pem", "token.json"):
            path = self.write(name, CODE)
            self.assertEqual(source(path, "--source-dir", self.scratch), UNREAD, name)
        (self.scratch / "link.c").symlink_to("id_rsa")
        self.assertEqual(source(self.scratch / "link.c"), UNREAD)
        self.assertEqual(source(self.write("include/vector", CODE))[2], "int f() {")

    def test_a_fifo_or_folder_is_not_read(self):
        os.mkfifo(self.scratch / "pipe.c")
        (self.scratch / "folder.c").mkdir()
        for name in ("pipe.c", "folder.c"):
            self.assertIn(b"is no file that can be read", listing(self.scratch / name).stderr)

    def test_the_recorded_path_needs_host_files(self):
        path = self.write("f.c", CODE)
        self.assertEqual(source(path, "--no-files"), UNREAD)
        upload = self.write("uploads/a.pb", profile(path))
        for folder, options in (("confined", []), ("trusted", ["--host-files"])):
            harness.perfconv("batch", "--to", "top", "--source", "f", *options, "-o", self.scratch / folder, upload)
            [output] = (self.scratch / folder).rglob("*.txt")
            self.assertEqual("int f()" in output.read_text(), bool(options))
