"""The build makes a fuzz target for each reader. This fails if it overlooks one."""

import harness

BUILT = {path.name for path in (harness.BUILD / "fuzz" / "bin").iterdir()}


class FuzzTargets(harness.TestCase):
    def test_every_reader_has_one(self):
        readers = {name.replace("-", "_") for name in harness.formats("read")}
        self.assertIn("simpleperf", readers)
        self.assertEqual(readers - BUILT, set())

    def test_every_seed_and_finding_belongs_to_one(self):
        kinds = ("seeds", "regressions", "dictionaries")
        named = {path.stem for kind in kinds for path in (harness.ROOT / "fuzz" / kind).glob("*")}
        self.assertEqual(named - BUILT - {"README"}, set())
