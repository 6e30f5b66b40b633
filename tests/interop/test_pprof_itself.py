"""Compares what the real pprof makes of a file with what it makes of our conversion of that file."""

import gzip
import random
from collections import Counter, defaultdict

import harness
from pprof_decoder import Message
from protobuf_builder import field, message

NAMES = [
    "main",
    "malloc",
    "malloc(long)",
    "load<int>(char)",
    "_ZN4game4stepEi",
    "_Z4loadIiEvc",
    ".grow",
    "art_jni_trampoline",
    "",
]
FILES = ["/opt/game", "/system/lib64/libart.so", "/data/base.vdex", "[kernel.kallsyms]_text", "stub.an", ""]
TYPES = ["cpu", "cpu_samples", "cpu_core/cycles/", "cpu_atom/cycles/", "sched:sched_switch", "space"]
UNITS = ["count", "ms", "ns", "nanoseconds", "kilobytes", ""]
KEYS = ["pid", "tid", "thread", "threadpool", "process", "recording", "bytes", "pprof::base"]
TEXTS = ["7", "007", "-1", "pool-12", "pool-%d", ":-1", "true", "0f" * 16, b"caf\xe9"]


def random_profile(rng):
    strings = [""]

    def text(*choices):
        choice = rng.choice(choices)
        if choice not in strings:
            strings.append(choice)
        return strings.index(choice)

    def some(*choices):
        return rng.choice(choices)

    def function(number):
        name = text(*NAMES)
        return message(number, name, some(0, name, text(*NAMES)), text("a.c", "b.c", ""), some(0, 3, -1))

    def mapping(number):
        start = some(0, 0x1000, 0x7000)
        flags = [some(0, 1) for _ in range(4)]
        return message(number, start, some(0, start + 0x4000), some(0, 0x200), text(*FILES), text("", "ab12"), *flags)

    def location(number):
        lines = [message(rng.choice(functions), some(0, 5, -2), some(0, 9)) for _ in range(some(0, 1, 1, 3))]
        return message(number, some(0, *mappings), some(0, 0x1010, 0x7010, 0x7020), lines, some(0, 0, 1))

    def label():
        if rng.random() < 0.6:
            return message(text(*KEYS), text(*TEXTS))
        return message(text(*KEYS), None, some(0, 7, -1, 1 << 40), some(0, text("bytes")))

    def sample():
        stack = rng.choices(locations, k=rng.randrange(6))
        return message(stack, [some(0, 0, 1, 40, -3) for _ in types], [label() for _ in range(rng.randrange(5))])

    functions, mappings, locations = (rng.sample(range(1, 1 << 40), count) for count in (8, rng.randint(1, 4), 14))
    types = rng.sample(TYPES, rng.randint(1, 4))
    parts = [
        field(1, *(message(text(name), text(*UNITS)) for name in types)),
        field(2, *(sample() for _ in range(30))),
        field(3, *map(mapping, mappings)),
        field(4, *map(location, locations)),
        field(5, *map(function, functions)),
        field(7, text("", "malloc", "malloc|grow|load|game::.*")) + field(8, text("", "", "grow")),
        field(9, some(0, 10**18)) + field(10, some(0, 5)) + field(12, some(0, 99)),
        field(11, message(text(*TYPES), text(*UNITS))) if rng.random() < 0.8 else b"",
        field(13, *(text("note", "#hidden", "Device: Tab", f"n{i}") for i in range(some(0, 3, 60)))),
        field(14, text("", *types)) + field(15, text("", "http://localhost/help")),
    ]
    rng.shuffle(parts)
    return b"".join(parts) + field(6, *strings)


def content(packed):
    """All of a profile, without the ids and orders that mean nothing. Equal samples are added up."""
    top = Message(gzip.decompress(packed))
    strings = top.chunks(6)

    def fields(part, numbers, texts):
        return (*(part.number(n) for n in numbers), *(strings[part.number(n)] for n in texts))

    mappings = {m.number(1): fields(m, [2, 3, 4, 7, 8, 9, 10], [5, 6]) for m in top.messages(3)}
    functions = {f.number(1): fields(f, [5], [2, 3, 4]) for f in top.messages(5)}
    locations = {
        place.number(1): (
            mappings.get(place.number(2)),
            fields(place, [3, 5], []),
            tuple((functions[line.number(1)], fields(line, [2, 3], [])) for line in place.messages(4)),
        )
        for place in top.messages(4)
    }
    samples = defaultdict(Counter)
    for sample in top.messages(2):
        labels = tuple(fields(label, [3], [1, 2, 4]) for label in sample.messages(3))
        sums = samples[tuple(locations[number] for number in sample.numbers(1)), labels]
        for column, value in enumerate(sample.numbers(2)):
            sums[column] = (sums[column] + value) % (1 << 64)
    return {
        "types": [fields(kind, [], [1, 2]) for kind in top.messages(1)],
        "period type": [fields(kind, [], [1, 2]) for kind in top.messages(11)],
        "header": fields(top, [9, 10, 12], [7, 8, 14, 15]),
        "comments": [strings[index] for index in top.numbers(13)],
        "mappings": [*dict.fromkeys(mappings.values())],
        "samples": dict(samples),
    }


class PprofItself(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.pprof = harness.run(harness.require("go"), "tool", "-n", "pprof").stdout.decode().strip()

    def reading(self, path, symbolize="none"):
        return harness.run(self.pprof, "-proto", f"-symbolize={symbolize}", path).stdout

    def converted(self, *arguments):
        harness.perfconv("--symfs", self.scratch, *arguments, "-o", self.scratch / "out.pb.gz")
        return self.scratch / "out.pb.gz"

    def check_unchanged(self, path):
        theirs, ours = (content(self.reading(p)) for p in (path, self.converted(path)))
        for part, value in theirs.items():
            self.assertEqual(ours[part], value, part)

    def test_random_profiles_come_out_as_they_went_in(self):
        for seed in range(60):
            with self.subTest(seed):
                path = self.write("in.pb", random_profile(random.Random(seed)))
                self.check_unchanged(path)

    def test_the_corpus_comes_out_as_it_went_in(self):
        self.check_unchanged(harness.CORPUS / "pprof" / "demo.pb.gz")

    def test_frames_are_dropped_as_in_pprof(self):
        def stacks(path):  # A merge applies the patterns, where a single pprof hands them on.
            other = self.write("other.folded", "other 1\n")
            samples = harness.to_pprof("--show-art-frames", "--symfs", self.scratch, path, other).samples
            return {tuple((f.line, f.file) for f in sample.frames) for sample in samples if any(sample.values.values())}

        changed = 0
        for seed in range(30):
            data = random_profile(random.Random(seed))
            path, bare = self.write("in.pb", data), self.write("bare.pb", data + field(7, 0))
            pruned = self.write("pruned.pb", gzip.decompress(self.reading(path, "local")) + field(7, 0))
            with self.subTest(seed):
                self.assertEqual(stacks(path), stacks(pruned))
            changed += stacks(path) != stacks(bare)
        self.assertGreater(changed, 5)

    def test_profiles_in_text_are_read_as_in_pprof(self):
        def read(packed):
            profile = harness.decode_pprof(packed)
            samples = Counter()
            for sample in profile.samples:
                stack = tuple((f.address, f.mapping.file if f.mapping else "") for f in sample.frames)
                samples.update({(kind, stack, str(sample.labels)): value for kind, value in sample.values.items()})
            return (
                [*profile.types.items()],
                content(packed)["period type"],
                profile.period,
                profile.duration_ns,
                +samples,
            )

        paths = [*harness.CORPUS.glob("pprof-text/*.txt"), *harness.ROOT.glob("fuzz/seeds/pprof_text/*")]
        self.assertEqual(len(paths), 6)
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(read(self.converted(path, "--raw", "--strict").read_bytes()), read(self.reading(path)))
