"""The outputs for viewers, decoded here. tests/viewers loads them in the viewers themselves."""

import base64
import itertools
import json
import re
import uuid
from collections import Counter
from struct import pack

import harness
import recording_builder as build
from harness import CORPUS, DEMO, SYMFS
from pprof_decoder import Message
from view_inputs import script

OFFCPU = CORPUS / "simpleperf" / "offcpu.data"
TRACEPOINT = CORPUS / "simpleperf" / "tracepoint.data"
SLOWER = CORPUS / "simpleperf" / "slower.data"


def output(to, *arguments, stdin=None):
    return harness.perfconv("--to", to, "-o", "-", "--symfs", SYMFS, *arguments, stdin=stdin).stdout


def load(to, *arguments, stdin=None):
    return json.loads(output(to, *arguments, stdin=stdin))


# Each of these gives the sum for each stack of names, root first.


def firefox_stacks(data):
    profile, sums = json.loads(data), Counter()
    shared = profile["shared"]
    for samples in (thread["samples"] for thread in profile["threads"]):
        scale = 1e6 if samples["weightType"] == "tracing-ms" else 1
        for row, weight in zip(samples["stack"], samples["weight"] or [1] * samples["length"], strict=True):
            names, stack = [], row
            while stack is not None:
                function = shared["frameTable"]["func"][shared["stackTable"]["frame"][stack]]
                names.insert(0, shared["stringArray"][shared["funcTable"]["name"][function]])
                stack = shared["stackTable"]["prefix"][stack]
            sums[tuple(names)] += round(weight * scale)
    return sums


def speedscope_stacks(data):
    file, sums = json.loads(data), Counter()
    for profile in file["profiles"]:
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            sums[tuple(file["shared"]["frames"][frame]["name"] for frame in stack)] += weight
    return sums


def perfetto_stacks(data):
    sums, tables, running = Counter(), {}, Counter()
    for packet in Message(data).messages(1):
        sequence = packet.number(10)
        for interned in packet.messages(12):
            for field in (5, 6, 7):
                tables |= {(sequence, field, row.number(1)): row for row in interned.messages(field)}
        for sample in packet.messages(66):
            frames = [tables[sequence, 6, frame] for frame in tables[sequence, 7, sample.number(4)].numbers(2)]
            names = tuple(tables[sequence, 5, frame.number(2)].chunks(2)[0].decode() for frame in frames)
            sums[names] += sample.number(6) - running[sequence, sample.number(1)]
            running[sequence, sample.number(1)] = sample.number(6)
    return sums


def page_data(page):
    return json.loads(re.search(rb'id="perfconv-data">\n(.*)', page)[1])


def page_column(column):
    """As formats/flamegraph/column.h describes it."""
    count, text = column
    bits = "".join(f"{byte:08b}" for byte in base64.b64decode(text + "A" * (-len(text) % 4)))
    at = average = 0
    for _ in range(count):
        zeros, order = bits.index("1", at) - at, average // 16
        start, at = at + max(zeros, 1), at + (2 * zeros + order if zeros else 1 + order)
        number = int(bits[start:at] or "0", 2)
        average += 2 * min(number.bit_length(), 32) - (average + 7) // 8
        yield number


def page_samples(data):
    """Each is its stack, its series and its value."""
    function_of, new_callees = list(page_column(data["sites"]["func"])), page_column(data["tree"]["newCallee"])
    paths, callees = [(0,)], {}
    for up, code in zip(page_column(data["tree"]["up"]), page_column(data["tree"]["callee"]), strict=True):
        parent = paths[-1][: len(paths[-1]) - up]
        known = callees.setdefault(parent[-1], [])
        known += [] if code else [next(new_callees)]
        paths.append((*parent, known[code - 1]))
    node, values, last = 0, page_column(data["samples"]["value"]), Counter()
    groups = (page_column(data["groups"][name]) for name in ("nodeStep", "series", "size"))
    for step, number, size in zip(*groups, strict=True):
        node, series = node + step, data["series"][number]
        stack = tuple(data["functions"]["names"][function_of[site]] for site in paths[node][1:])
        for value in itertools.islice(values, size + 1):
            last[series["event"]] = value - 1 if value else last[series["event"]]
            yield stack, series, last[series["event"]]


def flamegraph_stacks(page):
    """The base of a difference counts as negative."""
    sums = Counter()
    for stack, series, value in page_samples(page_data(page)):
        sums[stack] += -value if series["isBase"] else value
    return sums


DECODERS = {
    "firefox": firefox_stacks,
    "speedscope": speedscope_stacks,
    "perfetto": perfetto_stacks,
    "flamegraph": flamegraph_stacks,
}


def pprof_stacks(*arguments):
    def name(frame):
        module = frame.mapping.file.rsplit("/", 1)[-1].strip("[]") if frame.mapping else "unknown"
        return frame.function or f"[{module}]"

    sums = Counter()
    for sample in harness.to_pprof("--symfs", SYMFS, *arguments).samples:
        value = sum(value for kind, value in sample.values.items() if not kind.endswith("_samples"))
        sums[tuple(map(name, reversed(sample.frames))) or ("[no stack]",)] += value
    return sums


class AllViewers(harness.TestCase):
    def test_stacks_are_those_of_pprof(self):
        for inputs in ([DEMO], [OFFCPU], [TRACEPOINT], [CORPUS / "perf" / "demo.data"], [DEMO, SLOWER]):
            expected = pprof_stacks(*inputs)
            for viewer, decode in DECODERS.items():
                with self.subTest(viewer=viewer, inputs=inputs):
                    # Perfetto has each running sample once, so its events add up to the wall-clock time.
                    once = viewer == "perfetto" and inputs == [OFFCPU]
                    wanted = pprof_stacks("--event", "wall-clock", OFFCPU) if once else expected
                    self.assertEqual(decode(output(viewer, *inputs)), wanted)

    def test_summed_stacks_without_times_threads_or_modules(self):
        expected = {("a", "b"): 3, ("a", "</script>\ufffd"): 2**40, ("a",): 1}
        folded = b"a;b 3\na;</script>\xff %d\na 1\n" % 2**40
        for viewer, decode in DECODERS.items():
            with self.subTest(viewer):
                self.assertEqual(decode(output(viewer, stdin=folded)), expected)

    def test_an_empty_stack_still_counts(self):
        text = b"app 7/8 1.000000: 5 cycles:\n\napp 7/8 2.000000: 6 cycles:\n\t10 f (/app)\n\n"
        for viewer, decode in DECODERS.items():
            with self.subTest(viewer):
                self.assertEqual(decode(output(viewer, stdin=text)), {("[no stack]",): 5, ("f",): 6})
        self.assertRegex(output("top", stdin=text).decode(), r"45\.45% +5 +\[no stack\]")

    def test_no_samples(self):
        for viewer, decode in DECODERS.items():
            with self.subTest(viewer):
                self.assertEqual(decode(output(viewer, DEMO, "--time", "5,6")), {})
        self.assertEqual(output("top", DEMO, "--time", "5,6"), b"No samples.\n")

    def test_negative_values_are_kept_or_reported(self):
        sides = self.write("base", "m;less 7\n"), self.write("new", "m;more 3\n")
        difference = harness.perfconv("diff", "--to", "pprof", "-o", "-", *sides).stdout
        for viewer in ("firefox", "flamegraph"):
            stacks = DECODERS[viewer](output(viewer, stdin=difference))
            self.assertEqual(stacks, {("m", "less"): -7, ("m", "more"): 3})
        self.assertRegex(output("top", stdin=difference).decode(), r"-100\.00% +-7 +less")
        for viewer in ("speedscope", "perfetto"):
            report = self.scratch / "report.json"
            stacks = DECODERS[viewer](output(viewer, "--report", report, stdin=difference))
            self.assertEqual(stacks, {("m", "more"): 3})
            counts = json.loads(report.read_text())["samples"]
            self.assertEqual((counts["read"], counts["written"], counts["dropped"]), (2, 1, 1))

    def test_too_large_an_output_names_what_shrinks_it(self):
        # Neighbours differ, so each sample repeats its whole stack.
        stack = ";".join(f"f{i}" for i in range(1000))
        folded = self.write("deep", "".join(f"{stack};{i % 2} 1\n" for i in range(40_000)))
        said = harness.perfconv("--to", "speedscope", "-o", "/dev/null", folded).stderr.decode()
        self.assertRegex(said, "too large for speedscope.*--max-chain-length")
        self.assertNotIn(b"too large", harness.perfconv("--to", "speedscope", "-o", "-", DEMO).stderr)


class Flamegraph(harness.TestCase):
    def waiting(self, page):
        """The time that each side's stacks wait, under wall-clock."""
        data, sums = page_data(page), Counter()
        for stack, series, value in page_samples(data):
            if series["isWait"] and data["events"][series["event"]]["name"] == "wall-clock":
                sums[series["isBase"], stack] += value
        return sums

    def test_sums_keep_their_waits_apart_as_the_recording_does(self):
        waits = +pprof_stacks("--trace-offcpu", "off-cpu", OFFCPU)
        expected = {(False, stack): value for stack, value in waits.items()}
        self.assertGreater(len(expected), 1)
        self.assertEqual(self.waiting(output("flamegraph", OFFCPU)), expected)
        self.assertEqual(self.waiting(output("flamegraph", stdin=output("pprof", OFFCPU))), expected)
        difference = harness.perfconv("diff", "--to", "flamegraph", "-o", "-", "--symfs", SYMFS, OFFCPU, OFFCPU).stdout
        self.assertEqual(self.waiting(difference), expected | {(True, stack): value for stack, value in waits.items()})

    def test_wall_clock_alone_is_not_taken_for_waiting(self):
        self.assertEqual(self.waiting(output("flamegraph", stdin=output("pprof", "--event", "wall-clock", OFFCPU))), {})

    def test_names_are_shortened_unless_asked_not_to(self):
        for options, short in (([], "World::step"), (["--full-names"], "")):
            page = output("flamegraph", *options, stdin=b"game::World<float>::step(int) 1\n")
            self.assertEqual(page_data(page)["functions"]["shortNames"][1:], [short])

    def test_the_largest_values_survive_packing(self):
        expected = {("a",): 2**62, ("b",): 1, ("c",): 2**32, ("d",): 2**32 - 1, ("e",): 2**61 + 1}
        folded = "".join(f"{name} {value}\n" for (name,), value in expected.items())
        self.assertEqual(flamegraph_stacks(output("flamegraph", stdin=folded.encode())), expected)

    def test_a_sample_takes_a_few_bytes(self):
        def size(count):
            lines = (
                f"t 7/8 {1 + i / 4000:.6f}: 250000 cpu-clock:\n\t10 f{i * i % 97} (/app)\n\n" for i in range(count)
            )
            return len(output("flamegraph", stdin="".join(lines).encode()))

        self.assertLess(size(20_000) - size(10_000), 4 * 10_000)


class Firefox(harness.TestCase):
    def test_tables_have_equally_long_columns(self):
        profile = load("firefox", OFFCPU)
        tables = [table for table in profile["shared"].values() if isinstance(table, dict)]
        tables += [thread[key] for thread in profile["threads"] for key in ("samples", "markers")]
        for table in tables:
            self.assertEqual({len(column) for column in table.values() if isinstance(column, list)}, {table["length"]})

    def test_columns_that_are_written_in_several_parts(self):
        stacks = [(f"root{i % 3}", f"f{i // 300}", f"g{i % 300}") for i in range(70_000)]
        text = "".join(f"{';'.join(stack)} 1\n" for stack in stacks)
        self.assertEqual(sorted(firefox_stacks(output("firefox", stdin=text.encode()))), sorted(stacks))

    def test_times_start_at_zero_and_never_go_back(self):
        profile = load("firefox", DEMO, SLOWER)
        starts = {}
        for thread in profile["threads"]:
            times = thread["samples"]["time"]
            self.assertEqual(times, sorted(times))
            starts[thread["pid"]] = min(times[0], starts.get(thread["pid"], times[0]))
        self.assertEqual(list(starts.values()), [0, 0])
        samples, period_ns = harness.expected_events(DEMO)["cpu-clock"]
        self.assertAlmostEqual(profile["meta"]["interval"] * 1e6 * samples / period_ns, 1, delta=0.2)

    def test_a_renamed_thread_is_one_track_and_an_event_another(self):
        text = "".join(
            f"{name} 7/7 {time}.000000: 2 {event}:\n\t10 f (/app)\n\n"
            for time, (name, event) in enumerate([("old", "cycles"), ("new", "cycles"), ("new", "faults")], 1)
        )
        threads = load("firefox", stdin=text.encode())["threads"]
        self.assertEqual(
            [(t["name"], t["tid"], t["isMainThread"], t["samples"]["time"]) for t in threads],
            [("new", 7, True, [0, 1000]), ("new (faults)", 7, False, [2000])],
        )

    def test_the_recordings_of_a_merge_share_no_ids(self):
        inputs = [self.write(f"{n}.txt", script({"f@/app": n})) for n in (2, 1)]
        ids = [(thread["pid"], thread["tid"]) for thread in load("firefox", *inputs)["threads"]]
        self.assertEqual(ids, [("7", 7), ("10000007", 10000007)])

    def test_a_library_has_its_breakpad_id(self):
        # What Python's uuid makes of the bytes is the GUID that Breakpad prints.
        libs = [lib for lib in load("firefox", DEMO)["libs"] if lib["codeId"]]
        self.assertTrue(libs)
        for lib in libs:
            guid = uuid.UUID(bytes_le=bytes.fromhex(lib["codeId"]).ljust(16, b"\0")[:16])
            self.assertEqual(lib["breakpadId"], guid.hex.upper() + "0")

    def test_addresses_are_those_of_the_binary(self):
        symbols = {}
        for line in harness.run(harness.require("nm"), "-CS", SYMFS / "demo" / "demo").stdout.decode().splitlines():
            if found := re.fullmatch(r"(\w{16}) (\w{16}) [tTW] (game::.*)", line):
                symbols[found[3]] = range(int(found[1], 16), int(found[1], 16) + int(found[2], 16))
        shared = load("firefox", "--no-inline", DEMO)["shared"]
        names = [shared["stringArray"][name] for name in shared["funcTable"]["name"]]
        found = [
            (names[f], address) for f, address in zip(*map(shared["frameTable"].get, ("func", "address")), strict=True)
        ]
        native = shared["nativeSymbols"]
        starts = {
            shared["stringArray"][name]: start for name, start in zip(native["name"], native["address"], strict=True)
        }
        in_perfetto, strings = [], {}
        for packet in Message(output("perfetto", "--no-inline", DEMO)).messages(1):
            for interned in packet.messages(12):
                strings |= {row.number(1): row.chunks(2)[0].decode() for row in interned.messages(5)}
                in_perfetto += [(strings[frame.number(2)], frame.number(4)) for frame in interned.messages(6)]
        for frames in (found, in_perfetto):
            known = [(name, address) for name, address in frames if name in symbols]
            self.assertGreater(len(known), 10)
            self.assertEqual([frame for frame in known if frame[1] not in symbols[frame[0]]], [])
        self.assertEqual({symbols[name].start - starts[name] for name in starts.keys() & symbols.keys()}, {0})

    def test_an_address_is_no_file_offset(self):
        # simpleperf's entry for a library whose code lies at the file offset 0x1000 and the address 0x21000.
        entry = b"/lib.so" + pack("<xIQIQI", 2, 0x21000, 1, 0x21040, 0x20) + b"f\0" + pack("<Q", 0x1000)
        mapping = build.side_record(build.MMAP, pack("<IIQQQ", 1, 1, 0x7000, 0x1000, 0x1000) + build.padded(b"/lib.so"))
        data = build.recording(
            [mapping, build.sample(0x7044)], {**build.SIMPLEPERF, 128: pack("<I", len(entry)) + entry}
        )
        shared = load("firefox", stdin=data)["shared"]
        self.assertEqual((shared["frameTable"]["address"], shared["nativeSymbols"]["address"]), ([0x21044], [0x21040]))
        packets = Message(output("perfetto", stdin=data)).messages(1)
        self.assertEqual([f.number(4) for p in packets for i in p.messages(12) for f in i.messages(6)], [0x21044])

    def test_the_start_is_that_of_the_first_sample_written(self):
        whole, part = load("firefox", DEMO), load("firefox", DEMO, "--time", "0.1,0.15")
        self.assertAlmostEqual(part["meta"]["startTime"] - whole["meta"]["startTime"], 100, delta=3)

    def test_waiting_has_a_category_and_markers(self):
        profile = load("firefox", OFFCPU)
        shared, categories = profile["shared"], [category["name"] for category in profile["meta"]["categories"]]
        leaves = [shared["stackTable"]["frame"][row] for t in profile["threads"] for row in t["samples"]["stack"]]
        self.assertLessEqual({"Off-CPU", "Native"}, {categories[shared["frameTable"]["category"][f]] for f in leaves})
        for arguments, name in (([], "Off CPU"), (["--percpu-samples"], "Running")):
            profile = load("firefox", OFFCPU, *arguments)
            names = {profile["shared"]["stringArray"][i] for t in profile["threads"] for i in t["markers"]["name"]}
            self.assertIn(name, names)

    def test_tracepoints_are_markers_with_their_fields(self):
        markers = [data for thread in load("firefox", TRACEPOINT)["threads"] for data in thread["markers"]["data"]]
        samples = [count for name, (count, _) in harness.expected_events(TRACEPOINT).items() if ":" in name]
        self.assertEqual([len(markers)], samples)
        self.assertTrue(all("=" in marker["fields"] for marker in markers))

    def test_inlined_calls_name_their_symbol(self):
        frames = load("firefox", DEMO)["shared"]["frameTable"]
        inlined = [i for i, depth in enumerate(frames["inlineDepth"]) if depth]
        self.assertTrue(inlined)
        for i in inlined:
            self.assertEqual(frames["inlineDepth"][i - 1], frames["inlineDepth"][i] - 1)
            self.assertIsNotNone(frames["nativeSymbol"][i])

    def test_a_track_for_each_cpu_has_the_thread_as_its_root(self):
        text = b"".join(
            b"t 7/%d [%03d] 1.000000: 1 cycles:\n\t10 f (/app)\n\n" % row for row in [(8, 2), (9, 2), (8, 3)]
        )
        data = output("firefox", "--percpu-samples", stdin=text)
        self.assertEqual([thread["name"] for thread in json.loads(data)["threads"]], ["CPU 2", "CPU 3"])
        self.assertEqual(firefox_stacks(data), {("t 7/8", "f"): 2, ("t 7/9", "f"): 1})


class Others(harness.TestCase):
    def test_speedscope_joins_equal_neighbours_only(self):
        rows = enumerate([b"f", b"f", b"g", b"f"], 1)
        text = b"".join(b"t 7/8 %d.000000: 5 cpu-clock:\n\t10 %s (/app)\n\n" % row for row in rows)
        [profile] = load("speedscope", stdin=text)["profiles"]
        self.assertEqual(
            (profile["name"], profile["unit"], profile["weights"], profile["endValue"]),
            ("t 7/8, cpu-clock", "nanoseconds", [10, 5, 5], 20),
        )

    def test_perfetto_says_when_it_scales_sums_down(self):
        result = harness.perfconv("--to", "perfetto", "-o", "-", stdin=b"a 1000000000000\n")
        self.assertIn(b"stands for about", result.stderr)
        self.assertLess(len(result.stdout), 1 << 20)

    def test_top(self):
        table = output("top", "--rows", "3", stdin="m;r;r;r 6\nm;r;é\x1b 3\nm;x 1\n".encode())
        self.assertEqual(
            table.decode().splitlines(),
            [
                "samples: 10; the hottest 3 of 4 functions",
                "",
                "   Self%   Self    Total%  Total  Function",
                "  60.00%      6    90.00%      9  r",
                "  30.00%      3    30.00%      3  é\\x1b",
                "  10.00%      1    10.00%      1  x",
            ],
        )

    def test_top_takes_one_event(self):
        result = harness.perfconv("--to", "top", TRACEPOINT)
        samples, period = harness.expected_events(TRACEPOINT)["cpu-clock"]
        self.assertTrue(result.stdout.decode().startswith(f"cpu-clock: {period / 1e6:.3f} ms in {samples} samples"))
        [other] = harness.expected_events(TRACEPOINT).keys() - {"cpu-clock"}
        self.assertIn(other, result.stderr.decode())

    def test_a_difference_graph_matches_the_functions_of_a_renamed_binary(self):
        sides = [
            self.write(name, f"t 7/8 1.000000: {n} cycles:\n\t10 f (/{name})\n\n") for name, n in [("a", 2), ("b", 7)]
        ]
        page = harness.perfconv("diff", "--to", "flamegraph", "-o", "-", *sides).stdout
        self.assertEqual(flamegraph_stacks(page), {("f",): 5})
        self.assertIn(b'"nodeCount":2,', page)
