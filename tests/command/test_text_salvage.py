"""What is saved from damaged text, or a damaged pprof, was in the sound file."""

import gzip
import random
from collections import Counter

import harness

CORPUS = harness.CORPUS
TEXTS = [*CORPUS.glob("perf-script/*.txt"), *CORPUS.glob("folded/*"), *CORPUS.glob("bpftrace/*.txt")]
TEXTS += CORPUS.glob("pprof-text/*.txt")
ROUNDS = 40


def weights(data, *options):
    """The status, and the weight of each (sample type, thread, stack). A stack has addresses and names."""
    result = harness.perfconv("--to", "pprof", "-o", "-", "--no-files", *options, "-", stdin=data, status=None)
    sums = Counter()
    for sample in harness.decode_pprof(result.stdout).samples if result.returncode != 1 else []:
        thread = tuple(sample.labels.get(key) for key in ("pid", "tid", "thread"))
        for kind, value in sample.values.items():
            sums[kind, thread, tuple((frame.address, frame.function) for frame in sample.frames)] += value
    return result.returncode, +sums


def with_hole(data, rng):
    start = rng.randrange(len(data) - 8)
    end = min(len(data), start + rng.choice([8, 30, 512, 4096]))
    return data[:start] + bytes(end - start) + data[end:]


def cut_within_a_line(data, rng):
    """Not after a line's last word, which leaves a sound file, nor within the number that ends a line."""
    while True:
        size = rng.randrange(len(data) // 8, len(data))
        kept, lost = data[:size].rpartition(b"\n")[2], data[size:].partition(b"\n")[0].rstrip()
        if kept and lost and not (kept[-1:].isdigit() and lost.isdigit()) and not kept.startswith(b"#"):
            return data[:size]


def without_names(sums):
    plain = Counter()
    for (kind, thread, stack), value in sums.items():
        plain[kind, thread, tuple(address for address, _ in stack)] += value
    return plain


class Text(harness.TestCase):
    def check(self, damage, seed):
        self.assertGreater(len(TEXTS), 7)
        salvaged = Counter()
        for path in sorted(TEXTS):
            rng, data = random.Random(seed), path.read_bytes()
            sound = weights(data, "--raw")[1]
            for number in range(ROUNDS):
                status, saved = weights(damage(data, rng), "--raw")
                salvaged[path.parent.name] += status == 3
                with self.subTest(path=path.name, format=path.parent.name, round=number):
                    self.assertIn(status, (1, 3))
                    if path.parent.name == "pprof-text":  # Its names are in comments, which can be lost alone.
                        self.assertLessEqual(
                            *({frame for key in s for frame in key[2] if frame[1]} for s in (saved, sound))
                        )
                        self.assertEqual(without_names(saved) - without_names(sound), {})
                    else:
                        self.assertEqual(saved - sound, {})
        self.assertGreater(min(salvaged.values()), ROUNDS // 2, salvaged)

    def test_holes(self):
        self.check(with_hole, 1)

    def test_cuts(self):
        self.check(cut_within_a_line, 2)

    def test_a_hole_costs_only_the_samples_in_it(self):
        sample = b"game 7 5.000000: 9 cycles:\n\t10 draw (/game)\n\t20 main (/game)\n\n"
        data = sample * 2 + sample[:44] + bytes(500) + sample[30:] + sample * 3
        self.assertEqual(harness.perfconv("--to", "folded", "-", stdin=data, status=3).stdout, b"game;main;draw 45\n")
        self.assertIn(b"NULs", harness.perfconv("--strict", "--to", "folded", "-", stdin=data, status=1).stderr)

    def test_cuts_that_still_parse(self):
        for whole, cut in [
            ("10 call<void (int)>+0x4 (/game)", "10 call<void (int)"),
            ("10 draw+0x4 (/game (deleted))", "10 draw+0x4 (/game (deleted)"),
            ("10 draw_frame", "10 draw_f"),
            ("10 draw+0x14", "10 main"),
        ]:
            data = f"game 7 5.000000: 9 cycles:\n\t{whole}\n\ngame 7 5.000001: 1 cycles:\n\t{cut}".encode()
            with self.subTest(cut):
                self.assertEqual(harness.to_pprof("-", stdin=data, status=3).totals()["cycles"], 9)


class Pprof(harness.TestCase):
    def check_within(self, saved, sound):
        """What lost its name keeps its place, and matches any."""

        def fits(part, whole):
            return len(part) == len(whole) and all(a in (b, None) for a, b in zip(part, whole, strict=True))

        known = {frame for key in sound for frame in key[2]}
        for (kind, thread, stack), value in (saved - sound).items():
            self.assertLessEqual({frame for frame in stack if frame[1]}, known)
            like = [
                weight
                for (other_kind, other_thread, other), weight in sound.items()
                if (other_kind == kind or kind.startswith("unknown_"))
                and fits(thread, other_thread)
                and fits([address or None for address, _ in stack], [address for address, _ in other])
            ]
            self.assertLessEqual(value, sum(like), (kind, thread, stack))

    def test_holes_cuts_and_flips(self):
        ours = harness.perfconv("--to", "pprof", "-o", "-", CORPUS / "simpleperf" / "zstd.data").stdout
        for packed in ours, (CORPUS / "pprof" / "demo.pb.gz").read_bytes():
            rng, data = random.Random(3), gzip.decompress(packed)
            sound = weights(data)[1]
            statuses = Counter()
            for number in range(3 * ROUNDS):
                flip = rng.randrange(10, len(packed))  # Only the gzip's checksum can show one.
                flipped = packed[:flip] + bytes([packed[flip] ^ 1 << rng.randrange(8)]) + packed[flip + 1 :]
                status, saved = weights([with_hole(data, rng), data[: rng.randrange(len(data))], flipped][number % 3])
                statuses[status] += 1
                with self.subTest(number):
                    self.check_within(saved, sound)
            self.assertGreater(statuses[3], ROUNDS)
