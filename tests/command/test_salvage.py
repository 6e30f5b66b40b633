"""Damage in the middle: what is sound is saved, nothing is made up, and the loss is told."""

import gzip
import json
import random
import re
import shutil
from struct import pack, unpack_from

import harness
import recording_builder as build
from protobuf_builder import export, field, message, varint
from recording_builder import COMPRESSED, FINISHED_ROUND, PAGE, PERF, SIMPLEPERF, record, recording

SAMPLE = build.sample(PAGE)


def overwritten(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def compressed(records, first=False):
    return record(COMPRESSED, build.zstd_block(records, first), 0)


def offsets_of(kind, data):
    at, size = unpack_from("<QQ", data, 40)
    end, found = at + size, []
    while at < end:
        this_kind, _, size = unpack_from("<IHH", data, at)
        found += [at] if this_kind == kind else []
        at += size
    return found


def feature_entry(data, index):
    return sum(unpack_from("<QQ", data, 40)) + 16 * index


class Case(harness.TestCase):
    def salvage(self, data, *options, piped=False, status=3):
        """Returns how many samples were written, and the damage as one text."""
        report = self.scratch / "report.json"
        source, stdin = ("-", data) if piped else (self.write("input", data), None)
        arguments = [source, "-o", self.scratch / "out", "--report", report, "--symfs", self.scratch, *options]
        harness.perfconv(*arguments, stdin=stdin, status=status)
        parsed = json.loads(report.read_text())
        return parsed["samples"]["written"], " ".join(entry["what"] for entry in parsed["damage"])


class Records(Case):
    def test_noise_that_begins_inside_a_sample(self):
        plain = [record(build.SAMPLE, pack("<QIIQQ", PAGE, 1, 1, time, 1)) for time in range(1, 101)]
        data = recording(plain, attrs=[build.attr(build.USUAL & ~build.CALLCHAIN)])
        for noise in (bytes(72), random.Random(1).randbytes(72)):
            self.assertEqual(self.salvage(overwritten(data, offsets_of(build.SAMPLE, data)[50] + 8, noise))[0], 98)

    def test_a_chain_whose_length_is_wiped_out(self):
        wiped = overwritten(build.sample(PAGE, PAGE + 1, PAGE + 2), 40, bytes(8))
        self.assertEqual(self.salvage(recording([SAMPLE, wiped, SAMPLE]))[0], 2)

    def test_a_period_that_the_kernel_cannot_have(self):
        self.assertEqual(self.salvage(recording([SAMPLE, overwritten(SAMPLE, 32, pack("<Q", 1 << 63)), SAMPLE]))[0], 2)

    def test_a_sample_that_runs_over_others(self):
        symbol = build.side_record(build.KSYMBOL, pack("<QIHH8s", 1, 1, 1, 0, b"f"))
        self.assertEqual(self.salvage(recording([build.sample(PAGE, tail=symbol + SAMPLE * 10), SAMPLE]))[0], 12)

    def test_a_short_record_that_runs_over_a_short_sample(self):
        short = record(build.SAMPLE, pack("<QIIQ", PAGE, 1, 1, 1))
        attrs = [build.attr(build.IP | build.TID | build.TIME)]
        self.assertEqual(self.salvage(recording([record(FINISHED_ROUND, short), short], attrs=attrs))[0], 2)

    def test_a_data_size_that_ends_at_an_earlier_record(self):
        self.assertEqual(self.salvage(overwritten(recording([SAMPLE] * 9, {}), 48, pack("<Q", len(SAMPLE))))[0], 9)

    def test_a_size_past_the_end_takes_no_memory(self):
        data = recording([SAMPLE, build.wide_header(build.DEBUG, 1 << 30), SAMPLE * 400000], SIMPLEPERF)
        self.assertEqual(self.salvage(data, "--max-memory", "16M", "--to", "top")[0], 400001)

    def test_a_trace_too_large_to_be_one_in_a_pipe(self):
        data = build.stream([SAMPLE, record(build.AUXTRACE, pack("<Q32x", 1 << 40)), SAMPLE * 9])
        self.assertEqual(self.salvage(data, piped=True)[0], 10)


class Compression(Case):
    KERNEL_SAMPLE = build.sample(0xFFFFFFFF81000000)  # It ends in a byte other than 0, as a compressed block does.
    TEN = KERNEL_SAMPLE * 10
    BLOCKS = (compressed(TEN, first=True), compressed(TEN), compressed(TEN))

    def test_a_lost_record_ends_the_frame(self):
        """Later blocks may copy from the lost one, and zstd would not notice."""
        lost = record(COMPRESSED, build.zstd_block(b"\xff" * 99), 0)
        data = recording([self.BLOCKS[0], lost, self.BLOCKS[1], self.BLOCKS[0]])
        samples, damage = self.salvage(overwritten(data, offsets_of(COMPRESSED, data)[1], bytes(4)))
        self.assertEqual(samples, 20)
        self.assertIn("continues the broken zstd stream", damage)

    def test_a_broken_round_does_not(self):
        self.assertEqual(self.salvage(recording([self.BLOCKS[0], bytes(8), *self.BLOCKS[1:]]))[0], 30)

    def test_a_fault_in_the_stream_costs_its_block_and_the_rest(self):
        broken = compressed(self.TEN + bytes(8) + self.TEN)
        data = recording([self.BLOCKS[0], broken, self.BLOCKS[2]])
        self.assertEqual(self.salvage(data)[0], 10)
        self.assertEqual(self.salvage(data, "--salvage-unverified")[0], 20)

    def test_a_size_that_waits_for_bytes_that_never_come(self):
        long_record = compressed(self.TEN + overwritten(self.TEN, 6, pack("<H", 60000)))
        self.assertEqual(self.salvage(recording([self.BLOCKS[0], long_record]))[0], 10)
        long_block = record(COMPRESSED, (1000 << 3 | 2 << 1).to_bytes(3, "little") + b"\1" * 99, 0)
        self.assertEqual(self.salvage(recording([self.BLOCKS[0], long_block]))[0], 10)

    def test_a_round_that_lacks_a_later_cpu(self):
        end = record(FINISHED_ROUND)
        data = recording([self.BLOCKS[0], end, self.BLOCKS[1], compressed(bytes(7) + b"\1"), end])
        self.assertEqual(self.salvage(data)[0], 10)

    def test_a_round_whose_fault_shows_only_after_its_end(self):
        end, waiting = record(FINISHED_ROUND), compressed(overwritten(self.TEN, 6, pack("<H", 600)))
        data = recording([self.BLOCKS[0], end, self.BLOCKS[1], waiting, end, self.BLOCKS[2], end])
        self.assertEqual(self.salvage(data)[0], 10)
        self.assertEqual(self.salvage(recording([self.BLOCKS[0], end, self.BLOCKS[1], waiting, end]))[0], 10)

    def test_a_stray_compressed_record_costs_no_earlier_sample(self):
        data = recording([self.TEN, record(COMPRESSED, b"no zstd!", 0), record(FINISHED_ROUND), self.TEN])
        self.assertEqual(self.salvage(data)[0], 20)
        self.assertEqual(self.salvage(data, "--to", "perf")[0], 20)

    def test_a_copy_leaves_out_a_round_that_lacks_a_later_cpu(self):
        end = record(FINISHED_ROUND)
        data = recording([self.BLOCKS[0], end, self.BLOCKS[1], compressed(bytes(7) + b"\1"), end])
        for options, piped in ((), False), (("--raw",), False), ((), True):
            written, damage = self.salvage(data, "--to", "perf", *options, piped=piped)
            self.assertEqual(written, 10)
            self.assertIn("10 samples are left out", damage)
            self.assertEqual(self.salvage((self.scratch / "out").read_bytes(), "--to", "perf", status=0)[0], 10)
        self.assertEqual(self.salvage(data, "--to", "perf", "--salvage-unverified")[0], 20)

    def test_only_the_checksum_is_wrong(self):
        last_block = (len(self.TEN) << 3 | 1).to_bytes(3, "little") + self.TEN
        frame = [b"\x28\xb5\x2f\xfd\4\x58" + last_block, b"sum?"]
        data = recording([record(COMPRESSED, piece, 0) for piece in frame])
        self.assertIn(b"--salvage-unverified", harness.perfconv("--to", "top", "-", stdin=data, status=1).stderr)
        self.assertEqual(self.salvage(data, "--salvage-unverified")[0], 10)

    def test_a_cut_inside_a_record(self):
        halves = [SAMPLE[:20], SAMPLE[20:]] * 11  # So that no sample can be found without unpacking.
        blocks = b"".join(build.zstd_block(half, first=i == 0) for i, half in enumerate(halves))
        self.assertEqual(self.salvage(build.stream([record(COMPRESSED, blocks, 0)])[:-1])[0], 10)


class Directories(Case):
    def without(self, *names):
        folder = self.scratch / "-".join(["without", *names])
        shutil.copytree(harness.CORPUS / "perf" / "directory.data", folder)
        for name in names:
            (folder / name).unlink()
        return folder

    def test_a_missing_file(self):
        for names in (["data.0"], ["data.1"]):
            folder = self.without(*names)
            (folder / ({"data.0", "data.1"} - set(names)).pop()).write_bytes(self.all_records())
            said = harness.perfconv("--to", "top", folder, status=3).stderr
            self.assertIn(b"lacks 1 of its files data.0 to data.1", said)
            harness.perfconv("--strict", "--to", "top", folder, status=1)
        self.assertIn(b"lacks 2", harness.perfconv("--to", "top", self.without("data.0", "data.1"), status=1).stderr)

    def test_only_the_first_file(self):
        self.assertIn(b"name the directory", harness.perfconv("--to", "top", self.without() / "data", status=1).stderr)

    def test_an_empty_file_is_sound(self):
        folder = self.without()
        (folder / "data.0").write_bytes(b"")
        (folder / "data.1").write_bytes(self.all_records())
        harness.perfconv("--strict", "--to", "top", folder)

    @staticmethod
    def all_records():
        return b"".join(path.read_bytes() for path in sorted(harness.CORPUS.glob("perf/directory.data/data.*")))


class Features(Case):
    FEATURES = build.stored_symbols(b"/l", [(16 * i, 16, b"named") for i in range(100)])
    DATA = recording([build.mmap(b"/l"), SAMPLE], FEATURES)

    def test_a_wrong_size_costs_no_other(self):
        entry = feature_entry(self.DATA, 0)
        data = overwritten(self.DATA, entry + 8, pack("<Q", len(self.DATA) - unpack_from("<Q", self.DATA, entry)[0]))
        self.assertIn(b"named", harness.perfconv("--to", "folded", "-", stdin=data).stdout)

    def test_zeros(self):
        entry = feature_entry(self.DATA, 1)
        offset, size = unpack_from("<QQ", self.DATA, entry)
        self.assertIn("(FILE) has no place", self.salvage(overwritten(self.DATA, entry, bytes(16)))[1])
        self.assertIn("(FILE) is all zeros", self.salvage(overwritten(self.DATA, offset, bytes(size)))[1])

    def test_first_mappings_that_look_compressed(self):
        features = {**SIMPLEPERF, 134: gzip.compress(build.mmap(b"/l"))[:-8]}
        self.assertIn("a record is cut short", self.salvage(recording([SAMPLE], features))[1])

    def test_a_hole_that_begins_in_a_name(self):
        features = build.stored_symbols(b"/l", [(0, 16, b"named_in_full")])
        features[128] += build.stored_symbols(b"/m", [])[128]
        data = recording([build.mmap(b"/l"), SAMPLE], features)
        self.assertIn(b"named_in_full", harness.perfconv("--to", "folded", "-", stdin=data).stdout)
        damaged = overwritten(data, data.index(b"_in_full"), bytes(24))
        self.assertNotIn(b"named", harness.perfconv("--to", "folded", "-", stdin=damaged, status=3).stdout)

    def assert_copy_keeps_what_is_read(self, data, dialect):
        """Returns the stacks. The copy may lack stacks, as its original does, but has no broken feature."""
        original = harness.perfconv("--to", "folded", "-", stdin=data, status=3)
        self.assertIn(b"is broken", original.stderr)
        copy = self.scratch / "copy.data"
        harness.perfconv(self.write("input", data), "--to", dialect, "-o", copy, status=3)
        copied = harness.perfconv("--to", "folded", copy, status=None)
        self.assertNotIn(b"is broken", copied.stderr)
        self.assertEqual(copied.stdout, original.stdout)
        return copied.stdout

    def test_a_copy_keeps_the_sound_symbols(self):
        def entry(path):
            return build.stored_symbols(path, [(0, 16, b"in_" + path[1:])])[128]

        paths = [b"/a", b"/b", b"/c", b"/d"]
        records = [build.mmap(path, page) for page, path in enumerate(paths, 1)]
        records += [build.sample(PAGE * page) for page in range(1, 5)]
        sound = recording(records, {**SIMPLEPERF, 128: b"".join(map(entry, paths))})
        for dialect, names in ("simpleperf", [b"in_a", b"in_d"]), ("hiperf", [b"in_a"]):
            with self.subTest(dialect):
                data = sound if dialect == "simpleperf" else harness.perfconv("--to", dialect, "-", stdin=sound).stdout
                stacks = self.assert_copy_keeps_what_is_read(overwritten(data, data.index(b"in_c"), b"i\0"), dialect)
                self.assertEqual(re.findall(b"in_.", stacks), names)

    def test_a_copy_keeps_the_sound_part_of_a_stack_table(self):
        data = (harness.CORPUS / "hiperf/stack-table.data").read_bytes()
        offset, size = unpack_from(
            "<QQ", data, feature_entry(data, (int.from_bytes(data[72:104], "little") % (1 << 197)).bit_count())
        )
        self.assertTrue(self.assert_copy_keeps_what_is_read(overwritten(data, offset + size - 12, bytes(4)), "hiperf"))

    def test_a_copy_keeps_the_leaves_when_the_stack_table_is_cut_off(self):
        data = (harness.CORPUS / "hiperf/stack-table.data").read_bytes()
        cut, copy = self.write("input", data[: feature_entry(data, 0) - 10]), self.scratch / "copy.data"
        harness.perfconv(cut, "--to", "hiperf", "-o", copy, status=3)
        leaves = harness.perfconv("--to", "folded", cut, status=3).stdout
        self.assertTrue(leaves)
        self.assertEqual(harness.perfconv("--to", "folded", copy).stdout, leaves)

    def test_a_copy_gives_no_sample_the_counts_of_lost_ones(self):
        data = (harness.CORPUS / "perf/group.data").read_bytes()
        samples = offsets_of(build.SAMPLE, data)
        copy = self.scratch / "copy.data"
        damaged = self.write("input", overwritten(data, samples[10], bytes(samples[20] - samples[10])))
        harness.perfconv(damaged, "--raw", "--to", "perf", "-o", copy, status=3)
        self.assertIn(len(offsets_of(build.SAMPLE, copy.read_bytes())), (9, 10))

    def test_a_copy_keeps_the_sound_part_of_meta_info(self):
        data = recording([SAMPLE], {**SIMPLEPERF, 129: SIMPLEPERF[129] + b"app_package_name\0shop\0cut"})
        self.assert_copy_keeps_what_is_read(data, "simpleperf")
        self.assertIn(b"shop", harness.perfconv("info", self.scratch / "copy.data").stdout)

    def test_a_copy_keeps_the_sound_build_ids(self):
        entry = record(0, pack("<i20s4x", -1, build.BUILD_ID) + build.padded(b"/l"))
        data = recording([build.mmap(b"/l"), SAMPLE], {**PERF, 2: entry + entry[:20]})
        self.assert_copy_keeps_what_is_read(data, "perf")
        self.assertIn(
            build.BUILD_ID.hex().encode(), harness.perfconv("info", "--json", self.scratch / "copy.data").stdout
        )

    def test_a_sound_file_has_no_damage(self):
        self.assertEqual(self.salvage(recording([SAMPLE], PERF), status=0), (1, ""))


class Protobuf(Case):
    def test_a_real_pprof_with_a_broken_key(self):
        data = gzip.decompress((harness.CORPUS / "pprof" / "demo.pb.gz").read_bytes())
        whole = harness.decode_pprof(gzip.compress(data))
        names = {frame.function for sample in whole.samples for frame in sample.frames}
        at, keys = 0, []
        while data[at] >> 3 != 3:  # The samples, which are short, come before the mappings.
            keys += [at] if data[at] >> 3 == 2 else []
            at += 2 + data[at + 1] if data[at] & 7 == 2 else 1 + next(i for i in range(1, 11) if data[at + i] < 128)
        broken = overwritten(data, keys[len(keys) // 2], b"\x17")
        self.assertIn("to the next sound one", self.salvage(broken)[1])
        saved = harness.to_pprof("-", stdin=broken, status=3)
        self.assertGreaterEqual(len(saved.samples), len(harness.to_pprof("-", stdin=data).samples) - 1)
        self.assertLessEqual({frame.function for sample in saved.samples for frame in sample.frames}, names)

    def test_a_broken_sample_type_keeps_its_values(self):
        types = field(1, b"\x0f\x01") + field(1, message(1, 1))
        data = types + field(2, message(None, [1, 1])) * 5 + field(6, "") + field(6, "cpu")
        self.assertEqual(self.salvage(data, "--from", "pprof")[0], 10)

    def test_noise_that_looks_like_a_broken_sample_type(self):
        data = field(1, message(1, 1)) + field(2, message(None, 1)) * 5 + field(6, "", "cpu") + field(1, b"\xff\xff")
        self.assertEqual(self.salvage(data)[0], 5)

    def test_a_size_past_the_end_of_an_export(self):
        sample = field(1, message(1, 1, None, 1))
        data = export(b"SIMPLEPERF", field(5, message("cpu")), *[sample] * 10)
        at = len(data) - 4 - 5 * (4 + len(sample))
        false_size = pack("<I", 2**20 + 4) + b"\x0a" + varint(2**20)
        for piped in (False, True):
            self.assertEqual(self.salvage(data[:at] + false_size + data[at:], piped=piped)[0], 10)
