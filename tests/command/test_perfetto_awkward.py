"""Shapes of Perfetto traces that would make a reader quadratic."""

import awkward
from perfetto_builder import Frame, Mapping, Writer, deobfuscation, symbols
from protobuf_builder import varint


class Growth(awkward.TestCase):
    @awkward.linear
    def test_false_starts_after_damage(self, n):
        w = Writer()
        # Each of these begins a packet whose fields run on through all the others.
        starts = (b"\n" + varint(4 * n | 1 << 14)[:2] + b"\0") * n
        self.check(w.reset() + w.sample(1, ["f"]) + w.sample(2, ["f"]) + b"\xff" + starts * 2, 1, status=3)

    @awkward.linear
    def test_many_sequences_and_much_damage(self, n):
        writers = [Writer(i + 1) for i in range(n)]
        trace = b"".join(w.reset() + w.sample(1, ["f"]) + w.sample(2, ["f"]) + b"\n\1\xff" for w in writers)
        self.check(trace, 2 * n, status=3)

    def test_long_things_that_are_used_again_and_again(self):
        w, long = Writer(), Mapping("/" + "p" * 20000)
        frames = [Frame("", Mapping("/lib.so", start=i << 20), 1) for i in range(200)]
        lines = symbols("/lib.so", b"", {1: [("f", "", i) for i in range(2000)]})
        self.check_expansion(w.reset() + b"".join(w.sample(1, [frame]) for frame in frames) + lines)
        mappings = [Mapping(long.path, start=i << 20) for i in range(200)]
        self.check_expansion(w.reset() + w.sample(1, [Frame("f", mapping) for mapping in mappings]))
        methods = deobfuscation("app", "a" * 20000, "b", [(f"m{i}", "n") for i in range(200)])
        self.check_expansion(w.reset() + w.sample(1, ["f"]) + methods)
