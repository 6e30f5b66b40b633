"""The maps that bpftrace prints."""

import re

import harness

DEMO = harness.CORPUS / "bpftrace" / "demo.txt"


def convert(text, *options, status=0):
    return harness.perfconv("--to", "folded", *options, "-", stdin=text.encode(), status=status)


def folded(text, *options):
    return convert(text, *options).stdout.decode().splitlines()


class Bpftrace(harness.TestCase):
    def test_real_output(self):
        text = DEMO.read_text()
        stacks = harness.to_pprof("--strict", DEMO).stacks("samples")
        for thread in "demo", "physics":
            counts = re.findall(rf", {thread}\]: (\d+)$", text, re.MULTILINE)
            self.assertEqual(sum(n for stack, n in stacks.items() if stack[-1] == thread), sum(map(int, counts)))
        callers = ("game::Renderer::draw_frame()", "main", "__libc_start_call_main", "demo")
        self.assertTrue(any(stack[0] == "finish_task_switch" and stack[-4:] == callers for stack in stacks))

    def test_however_it_was_saved(self):
        text = DEMO.read_text()
        for saved in text.replace("\n", "\r\n"), text.replace("    ", "\t"), text.replace("    ", ""), text.rstrip():
            self.assertEqual(folded(saved, "--strict"), folded(text))

    def test_keys_become_roots_and_the_kernel_is_nearest_the_leaf(self):
        kernel, user = "\n    vfs_read+3\n    entry_SYSCALL_64+9\n", "\n    read+1\n    main+20\n"
        for key in f"game, 7, {kernel}, {user}", f"{user}, game, {kernel}, 7":
            self.assertEqual(
                folded(f"@[{key}]: 4\n", "--annotate-frames"), ["game;7;main;read;entry_SYSCALL_64_[k];vfs_read_[k] 4"]
            )

    def test_an_empty_stack_counts(self):
        self.assertEqual(folded("@[, game]: 1\n@[\n    main+7\n, game]: 2\n", "--strict"), ["game 1", "game;main 2"])

    def test_each_map_with_stacks_is_an_event(self):
        text = "@calls[game]: 9\n@bytes[\n    f+1\n]: count 2, average 4, total 8\n@[\n    g+1\n]: -3\n"
        self.assertEqual(harness.to_pprof("-", stdin=text.encode()).totals(), {"bytes": 8, "samples": -3})
        self.assertRegex(convert(text, "--event", "bytes").stderr, rb"skipped 1 line .* line 1\b")

    def test_frames_in_the_mode_perf(self):
        text = b"@[\n\t401136 operator+(int)+7 (/opt/My (x86)/game)\n\t7f01 0x7f01 ([unknown])\n]: 1\n"
        frames = harness.to_pprof("-", stdin=text).samples[0].frames
        self.assertEqual(
            [(f.function, f.address, f.mapping and f.mapping.file) for f in frames],
            [("operator+(int)", 0x401136, "/opt/My (x86)/game"), ("0x7f01", 0x7F01, None)],
        )

    def test_maps_that_are_no_profile_are_refused_with_advice(self):
        for text in "@[game]: 3\n@[sh]: 4\n", "@[\n    main+7\n]: \n[4, 8)      1 |@@@@|\n":
            self.assertIn(b"@[ustack] = count()", convert(text, status=1).stderr)
