"""Choosing formats: what is not ours is refused by name, on the way in and on the way out."""

import harness


class Detection(harness.TestCase):
    def refusal(self, *arguments, status=1):
        return harness.perfconv(*arguments, status=status).stderr.decode()

    def test_a_magic_is_asked_before_any_guess_at_text(self):
        stacks = b"main;work 1\n" * 200
        for what, content in {
            "a PDF document": b"%PDF-1.7\n" + stacks,
            "gperftools": b"".join(word.to_bytes(8, "little") for word in (0, 3, 0, 10000, 0)),
        }.items():
            with self.subTest(what):
                path = self.write("input", content)
                self.assertIn(what, self.refusal(path))
                self.assertIn(what, self.refusal("--from", "folded", path))

    def test_stacks_may_begin_as_other_files_do(self):
        for stacks in (b"<module>;main 1\n", b"{main};work 1\n", b"SLOW_path;work 1\n"):
            self.assertEqual(harness.perfconv("--to", "folded", stdin=stacks).stdout, stacks)

    def test_a_recording_that_powershell_saved_as_text(self):
        mangled = harness.DEMO.read_bytes().decode("cp437").encode("utf-16")
        self.assertIn("was saved as text", self.refusal(self.write("perf.data", mangled)))

    def test_the_name_of_a_picture_is_refused_unless_the_format_is_named(self):
        for name in ("flame.pdf", "flame.PNG", "flame.png.gz"):
            out = self.scratch / name
            self.assertIn("draws no", self.refusal(harness.DEMO, "-o", out, status=2))
            self.assertIn("draws no", self.refusal("diff", harness.DEMO, harness.DEMO, "-o", out, status=2))
            self.assertFalse(out.exists())
            harness.perfconv(harness.DEMO, "--to", "pprof", "-o", out)

    def test_an_extension_counts_in_any_case(self):
        harness.perfconv(harness.DEMO, "-o", self.scratch / "flame.HTML")
        self.assertIn(b"<html", (self.scratch / "flame.HTML").read_bytes()[:200].lower())

    def test_a_difference_takes_no_name_of_another_format(self):
        pair = ("diff", harness.DEMO, harness.DEMO, "-o")
        self.assertIn("cannot be written as folded", self.refusal(*pair, self.scratch / "d.folded", status=2))
        harness.perfconv(*pair, self.scratch / "d.txt")
