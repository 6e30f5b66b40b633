"""pprof's older profiles in text. tests/interop/test_pprof_itself.py compares them with pprof's own reading."""

import harness

CORPUS = harness.CORPUS / "pprof-text"
SEEDS = harness.ROOT / "fuzz" / "seeds" / "pprof_text"


def folded(path, *options):
    return harness.perfconv("--to", "folded", *options, path).stdout.decode().splitlines()


class PprofText(harness.TestCase):
    def test_names_come_from_gos_comments(self):
        profile = harness.to_pprof("--strict", CORPUS / "goroutine.txt")
        named = {tuple(filter(None, stack)): count for stack, count in profile.stacks("goroutine").items()}
        self.assertEqual((named["main.awaitInput",], named["main.awaitFrame",]), (5, 3))
        frame = profile.samples[0].frames[3]
        self.assertEqual((frame.file, frame.line), ("./profiles.go", 16))

    def test_viewers_keep_stacks_without_names_apart(self):
        self.assertEqual(folded(SEEDS / "contention.txt"), ["0x401200;0x401510 30000", "0x401200;0x401610 1000"])

    def test_gos_allocator_is_hidden(self):
        self.assertRegex("\n".join(folded(CORPUS / "heap.txt")), r"main\.main;main\.loadTexture \d+")

    def test_the_memory_map_leads_to_names(self):
        recording = harness.to_pprof("--raw", "--symfs", harness.SYMFS, harness.CORPUS / "perf" / "demo.data")
        frame = next(f for sample in recording.samples for f in sample.frames if f.function == "main")
        at = frame.mapping
        text = (
            f"heap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @ {frame.address:#x}\n\nMAPPED_LIBRARIES:\n"
            f"{at.start:x}-{at.limit:x} r-xp {at.offset:08x} 08:01 7 {at.file}\n"
        )
        self.assertEqual(folded(self.write("heap", text), "--symfs", harness.SYMFS), ["main 64"])

    def test_a_missing_sample_shows_in_the_total(self):
        harness.perfconv("--to", "top", "-", stdin=b"goroutine profile: total 3\n2 @ 0x4011\n", status=3)

    def test_javas_form_is_refused_by_name(self):
        text = b"--- contentionz 1 ---\nformat = java\nresolution = microseconds\n1 1 @ 0x1\n"
        self.assertIn(b"Java", harness.perfconv("--to", "top", "-", stdin=text, status=1).stderr)
