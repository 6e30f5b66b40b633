"""SmartPerf's .htrace: the hiperf section is read as the recording alone is, and the native hook by arithmetic."""

import random
from collections import Counter

import harness
import trace_builder as build
from protobuf_builder import field, message
from trace_builder import event, free, hiperf_section, hook, malloc, section

RECORDING = harness.CORPUS / "hiperf" / "app.data"
OTHER = section(build.plugin_message("cpu-plugin", b"\x08\x01") + build.plugin_message("cpu-plugin_config", b""))


def read(data, *options, status=0):
    profile = harness.to_pprof("--raw", *options, "-", stdin=data, status=status)
    return {name: +profile.stacks(name) for name in profile.events()}


class Htrace(harness.TestCase):
    def test_the_hiperf_section_is_the_recording(self):
        alone, inner = RECORDING.read_bytes(), hiperf_section(RECORDING.read_bytes())
        for data in (inner, OTHER + inner, OTHER + inner + section(b"anything", 1000, "hiebpf-plugin")):
            self.assertEqual(read(data), read(alone))
        records = harness.perfconv("dump", "-", stdin=OTHER + inner).stdout.split(b"\n", 1)
        self.assertEqual(records[1], harness.perfconv("dump", RECORDING).stdout)

    def test_stack_dumps_in_the_section_are_unwound(self):
        dumps = harness.CORPUS / "simpleperf" / "stack-dumps.data"
        inner = harness.perfconv("--to", "hiperf", "--no-unwind", "-o", "-", dumps).stdout
        unwound = read(hiperf_section(inner), "--symfs", harness.SYMFS)
        self.assertEqual(unwound, read(inner, "--symfs", harness.SYMFS))
        self.assertNotEqual(unwound, read(inner, "--symfs", harness.SYMFS, "--no-unwind"))

    def test_both_kinds_of_stacks_reach_every_output(self):
        data = section(hook(malloc(1, 0xA0, 9, "f"))) + hiperf_section(RECORDING.read_bytes())
        expected = [(1, 9), (1, 9), *harness.expected_events(RECORDING).values()]
        for target in ("pprof", "perf", "simpleperf", "hiperf"):
            output = harness.perfconv("--raw", "--to", target, "-o", "-", stdin=data).stdout
            self.assertCountEqual(harness.to_pprof("--raw", "-", stdin=output).events().values(), expected, target)

    def test_frees_are_paired_by_time_and_process(self):
        events = [
            free(20, 0xA0),
            malloc(10, 0xA0, 1, "freed"),
            malloc(30, 0xA0, 2, "kept"),
            malloc(10, 0xB0, 4, "replaced"),
            malloc(11, 0xB0, 8, "kept"),
            free(50, 0xB0, pid=9),
            build.mmap(12, 0xB0, 4096, "map", "main"),
        ]
        self.assertEqual(
            read(section(hook(*events))),
            {
                "alloc_space": {("freed",): 1, ("kept",): 10, ("replaced",): 4},
                "inuse_space": {("kept",): 10},
                "mmap_space": {("map", "main"): 4096},
            },
        )

    def test_tables_and_running_totals(self):
        data = section(build.hook_with_tables())
        by_address = {("parse", "onClick"): 20}
        self.assertEqual(
            read(data),
            {"alloc_space": {("grow", "main"): 510} | by_address, "inuse_space": {("grow", "main"): 210} | by_address},
        )
        profile = harness.to_pprof("-", stdin=data)
        self.assertEqual(profile.events()["alloc_space"], (7, 530))
        self.assertIn("worker", [sample.labels.get("thread") for sample in profile.samples])

    def test_tables_of_several_processes(self):
        events = []
        for pid, name in ((1, "one"), (2, "two")):
            events += [
                event(build.FRAME, message(1, field(3, name), pid)),
                event(build.STACK, message(1, build.packed(1), None, pid)),
                event(build.MALLOC, message(pid, pid, 0xA0, pid, None, None, 1)),
            ]
        config = build.plugin_message("nativehook_config", field(26, build.packed(1, 2)))
        self.assertEqual(read(section(hook(*events) + config))["alloc_space"], {("one",): 1, ("two",): 2})

    def test_an_address_is_named_from_the_users_binaries(self):
        sample = harness.to_pprof("--raw", "--symfs", harness.SYMFS, harness.CORPUS / "perf" / "demo.data").samples
        frame = next(s.frames[0] for s in sample if s.frames[0].function and "/demo/" in s.frames[0].mapping.file)
        mapping = frame.mapping
        data = section(
            hook(
                event(build.PATH, message(1, mapping.file, 7)),
                event(build.MAPPING, message(7, mapping.start, mapping.limit, mapping.offset, 1)),
                event(build.STACK, message(1, None, build.packed(frame.address), 7)),
                event(build.MALLOC, message(7, 7, 0xA0, 5, None, None, 1)),
            )
        )
        self.assertEqual(read(data, "--symfs", harness.SYMFS)["alloc_space"], {(frame.function,): 5})

    def test_without_samples_it_says_what_it_holds(self):
        said = harness.perfconv("-o", "-", stdin=OTHER + OTHER + section(b"x", 1000, "hiebpf-plugin")).stderr.decode()
        self.assertIn("holds the data of cpu-plugin, hiebpf-plugin; for stacks, record with hiperf-plugin", said)

    def test_damage_is_stepped_over(self):
        sound = section(hook(malloc(1, 0xA0, 9, "f")))
        for name, data in {
            "between sections": OTHER + b"junk" + sound,
            "in a message": section(b"\2\0\0\0\xff\xff" + sound[1024:]),
            "in the hiperf section": hiperf_section(b"PERFILE2" + bytes(200)) + sound,
            "a missing stack": sound + section(hook(event(build.MMAP, message(7, 7, 1, None, 0, None, None, 5)))),
        }.items():
            with self.subTest(name):
                self.assertEqual(read(data, status=3)["alloc_space"], {("f",): 9})

    def test_salvage_never_invents(self):
        rng = random.Random(1)
        calls = [malloc(i, i % 9, 1 + i, f"f{i % 5}") if rng.random() < 0.6 else free(i, i % 9) for i in range(1, 60)]
        data = section(b"".join(map(hook, calls)))
        whole = read(data)
        for size in rng.sample(range(1500, len(data)), 20):
            for name, stacks in read(data[:size], status=3).items():
                self.assertEqual(stacks - whole[name], Counter(), size)
