"""Several -o: each output is what a run of its own gives, and a failure leaves none."""

import json
import unittest

import harness
from harness import DEMO, perfconv


class SeveralOutputs(harness.TestCase):
    def run_here(self, arguments, status=0, **options):
        return perfconv(*arguments.split(), status=status, cwd=self.scratch, **options)

    def files(self):
        return {str(p.relative_to(self.scratch)): p.read_bytes() for p in self.scratch.rglob("*") if p.is_file()}

    def test_each_is_as_from_a_run_of_its_own(self):
        pairs = [f"--to {name} -o out.{name}" for name in harness.formats("write")]
        for pair in pairs:
            self.run_here(pair, stdin=DEMO.read_bytes())
        wanted = self.files()
        for name in wanted:
            if "/" not in name:
                (self.scratch / name).write_bytes(b"")
        self.run_here(" ".join(pairs), stdin=DEMO.read_bytes())
        # The list of a side folder's files also says which file it belongs to.
        self.assertEqual(
            [name for name, content in self.files().items() if content != wanted[name] and "/." not in name], []
        )

    def test_one_to_is_for_the_names_that_do_not_tell(self):
        self.run_here(f"{DEMO} --to hiperf -o a.data -o b.folded -o c.pb.gz --annotate-frames --report r")
        lines = (self.scratch / "r").read_text().splitlines()
        self.assertEqual([json.loads(line)["target"] for line in lines], ["hiperf", "folded", "pprof"])

    def test_top_writes_each_style(self):
        table = self.run_here(f"top {DEMO} -o a.csv -o b.json -o -").stdout
        self.assertEqual(table, self.run_here(f"top {DEMO}").stdout)
        self.assertEqual(self.files()["a.csv"], self.run_here(f"top {DEMO} --csv").stdout)
        self.assertEqual(self.files()["b.json"], self.run_here(f"top {DEMO} --json").stdout)

    def test_a_failure_leaves_every_earlier_file(self):
        self.write("a.folded", "earlier")
        result = self.run_here(f"{DEMO} -o a.folded -o b.svg -o missing/c.pb.gz --report -", status=1)
        self.assertEqual(json.loads(result.stdout)["status"], "failed")
        self.assertNotIn(b"wrote", result.stderr)
        self.assertEqual(self.files(), {"a.folded": b"earlier"})

    def test_damage_is_told_once(self):
        self.write("cut", DEMO.read_bytes()[:30000])
        alone = self.run_here("cut -o a.folded", status=3).stderr
        both = self.run_here("cut -o a.folded -o b.pb.gz", status=3).stderr
        self.assertEqual((both.count(b"damaged:"), both.count(b"wrote")), (alone.count(b"damaged:"), 2))

    def test_mistakes(self):
        self.write("in.folded", "main 1\n")
        for arguments, message in [
            ("-o a.svg -o ./a.svg", "twice"),
            ("-o - -o -", "twice"),
            ("-o a.svg -o in.folded", "both input and output"),
            ("-o a.svg -o b.data", "--to"),
            ("-o a.svg -o b.html --report b.html", "also the output"),
            ("-o a.svg -o b.html --rows 3", "no effect on any"),
            ("-o a.svg -o b.html --to firefox", "none of the outputs"),
            ("-o a -o b -o c --to svg --to folded", "one for each -o"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.run_here(f"in.folded {arguments}", status=2).stderr.decode())
                self.assertEqual(list(self.files()), ["in.folded"])


if __name__ == "__main__":
    unittest.main()
