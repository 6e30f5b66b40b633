"""The real pprof opens recordings by itself, through the link perf_to_profile."""

import os
from pathlib import Path

import harness


class PlainPprof(harness.TestCase):
    def test_each_dialect(self):
        folder = Path(harness.PERFCONV).parent
        if not (folder / "perf_to_profile").exists():
            self.skipTest("needs the link perf_to_profile beside the command")
        environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        hiperf = self.scratch / "hiperf.data"
        harness.perfconv(harness.DEMO, "--to", "hiperf", "-o", hiperf)
        linux = harness.CORPUS / "perf/demo.data"
        for recording, source in ((harness.DEMO, harness.DEMO), (linux, linux), (hiperf, harness.DEMO)):
            with self.subTest(recording):
                [(samples, _)] = harness.expected_events(source).values()
                top = harness.go_pprof("-top", "-sample_index=0", "-symbolize=none", recording, env=environment).stdout
                self.assertIn(f" of {samples} total".encode(), top)
                self.assertEqual(b"game::Renderer::shade" in top, source == harness.DEMO)
