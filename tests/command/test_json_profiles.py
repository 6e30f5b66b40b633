"""Reads the profiles in JSON: .cpuprofile, the Firefox Profiler's and speedscope's.

The inputs are built here, and what they must give follows from their numbers.
"""

import json
import random
import re
from collections import Counter

import harness
from harness import CORPUS, SYMFS
from protobuf_builder import field, message

OFFCPU = CORPUS / "simpleperf" / "offcpu.data"
TRACEPOINT = CORPUS / "simpleperf" / "tracepoint.data"
GECKO, PROCESSED = (CORPUS / "firefox" / name for name in ("made-up.gecko", "made-up.processed"))
SPEEDSCOPE = CORPUS / "speedscope" / "made-up.speedscope"
NODE = CORPUS / "cpuprofile" / "demo.cpuprofile"
MS = 1000000


def encoded(document):
    return document if isinstance(document, bytes) else json.dumps(document).encode()


def read(document, *options, status=0):
    return harness.to_pprof(*options, "-", stdin=encoded(document), status=status)


def stacks(document, *options, event="wall-clock", status=0):
    """The sum for each stack, which is written as in folded stacks."""
    sums = Counter()
    for sample in read(document, *options, status=status).samples:
        sums[";".join(name or "?" for name in reversed(sample.functions))] += sample.values[event]
    return {stack: total for stack, total in sums.items() if total}


def complaint(document, *options, status):
    return harness.perfconv("--to", "pprof", "-o", "-", *options, "-", stdin=encoded(document), status=status).stderr


def load(path):
    return json.loads(path.read_text())


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(item, rng) for item in value] if isinstance(value, list) else value


def node(number, name, children=(), url="", line=-1, column=-1):
    frame = {"functionName": name, "url": url, "lineNumber": line, "columnNumber": column}
    return {"id": number, "callFrame": frame, "children": list(children)}


def cpuprofile(**changes):
    nodes = [
        node(7, "(root)", [3, 4]),
        node(3, "main", [9], "a.js", 4, 2),
        node(9, "", (), "a.js", 6),
        node(4, "(idle)"),
    ]
    times = {"startTime": 1000, "endTime": 2000, "timeDeltas": [100, 100, 200, 300]}
    return {"nodes": nodes, "samples": [3, 9, 4, 3], **times} | changes


def speedscope(*profiles, frames="abc"):
    return {"shared": {"frames": [{"name": name} for name in frames]}, "profiles": list(profiles)}


def sampled(samples, weights, unit="none"):
    return {"type": "sampled", "name": "t", "unit": unit, "startValue": 0, "samples": samples, "weights": weights}


def evented(*events, unit="none"):
    rows = [{"type": kind, "frame": frame, "at": at} for kind, frame, at in events]
    return {"type": "evented", "name": "t", "unit": unit, "startValue": 0, "events": rows}


class Cpuprofile(harness.TestCase):
    def test_a_sample_lasts_until_the_next(self):
        self.assertEqual(stacks(cpuprofile()), {"main": 400000, "main;(anonymous)": 200000, "(idle)": 300000})

    def test_times_out_of_order(self):
        unordered = cpuprofile(samples=[3, 4, 9, 3], timeDeltas=[100, 300, -200, 500])
        self.assertEqual(stacks(unordered), stacks(cpuprofile()))

    def test_files_lines_and_thread(self):
        sample = max(read(cpuprofile(tid=42)).samples, key=lambda sample: len(sample.frames))
        self.assertEqual([(frame.file, frame.line) for frame in sample.frames], [("a.js", 7), ("a.js", 5)])
        self.assertEqual(int(sample.labels["tid"]), 42)

    def test_other_layouts(self):
        with_parents = cpuprofile()
        for row, parent in zip(with_parents["nodes"], [None, 7, 3, 7], strict=True):
            row |= {"children": [], "parent": parent}

        def nested(number, name, hits, *children):
            return {"children": children, "functionName": name, "hitCount": hits, "id": number}

        head = nested(7, "(root)", 0, nested(3, "main", 2, nested(9, "", 1)), nested(4, "(idle)", 1))
        old = {"head": head, "startTime": 0.001, "endTime": 0.002}
        timed = old | {"samples": [3, 9, 4, 3], "timestamps": [1100, 1200, 1400, 1700]}
        for document in (with_parents, {"profile": cpuprofile()}, timed):
            self.assertEqual(stacks(document), stacks(cpuprofile()))
        for document in (old, old | {"samples": [3, 9, 4, 3]}):
            self.assertEqual(stacks(document), {"main": 500000, "main;(anonymous)": 250000, "(idle)": 250000})

    def test_a_tree_that_is_none(self):
        cycle, two_callers, orphan, twins = (cpuprofile() for _ in range(4))
        cycle["nodes"][0]["children"], cycle["nodes"][2]["children"] = [4], [3]
        two_callers["nodes"][3]["children"] = [3]
        orphan["nodes"][0]["children"] = [4]
        twins["nodes"].append(node(3, "other"))
        for document in (cycle, two_callers, orphan, twins, cpuprofile(samples=[5, "9", 4, None])):
            self.assertEqual(stacks(document, status=3), {"(idle)": 300000})

    def test_a_cut_keeps_the_samples_whose_length_is_known(self):
        text = json.dumps(cpuprofile()).removesuffix("00]}").encode()
        self.assertEqual(stacks(text, status=3), {"main": 100000, "main;(anonymous)": 200000})

    def test_samples_that_have_lost_their_times(self):
        self.assertIn(b"do not match", complaint(cpuprofile(timeDeltas=[]), status=1))

    def test_arkts_names_are_restored(self):
        compiled, source = "entry|entry|1.0.0|src/main/ets/a/b.ts", "entry/src/main/ets/pages/Basket.ets"
        maps = self.write("sourceMaps.map", json.dumps({compiled: {"sources": [source], "mappings": "AAEA;AAKA"}}))
        cache = self.write(
            "nameCache.json", json.dumps({source: {"IdentifierCache": {"#pay:1:4": "q", "#tip:6:9": "q"}}})
        )
        nodes = [node(7, "(root)", [3]), node(3, "q", [9], compiled, 0, 0), node(9, "q(AOT)", (), compiled, 1, 0)]
        profile = read(cpuprofile(nodes=nodes, samples=[9] * 4), "--source-map", maps, "--name-cache", cache)
        shown = [(frame.function, frame.file, frame.line) for frame in profile.samples[0].frames]
        self.assertEqual(shown, [("tip(AOT)", source, 8), ("pay", source, 3)])


class Firefox(harness.TestCase):
    def test_gecko(self):
        rows = {
            (
                sample.labels["thread"],
                *((frame.mapping and frame.mapping.file, frame.function) for frame in sample.frames),
            )
            for sample in read(load(GECKO), "--raw").samples
        }
        url, below = "https://shop.test/shop.js", (("/demo/libshop.so", None), (None, "(root)"))
        expected = {
            ("GeckoMain", (url, "price"), *below),
            ("GeckoMain", ("libc.so", "memcpy"), (url, "price"), *below),
            ("GeckoMain", (url, f"(root scope) {url}"), *below),
            ("Worker", ("[kernel.kallsyms]", "poll")),
        }
        self.assertEqual(rows, expected)

    def test_a_child_process_has_its_own_start(self):
        self.assertEqual(read(load(GECKO), "--tid", 21, "--time", "0.004,0.005").events(), {"wall-clock": (1, 2 * MS)})

    def test_locations(self):
        cases = {
            "f(int) (in a) (in lib.so) (x.c:3)": ("lib.so", "f(int) (in a)"),
            "get x (loader.js -> http://h:80/a.js:3:4)[12]": ("http://h:80/a.js", "get x"),
            "Reflow (sync)": (None, "Reflow (sync)"),
            "f (in a) + x": (None, "f (in a) + x"),
        }
        for text, expected in cases.items():
            document = load(GECKO)
            document["processes"][0]["threads"][0]["stringTable"] = [text]
            frame = read(document, "--raw", "--tid", 21).samples[0].frames[0]
            self.assertEqual((frame.mapping and frame.mapping.file, frame.function), expected)

    def test_processed(self):
        expected = {"main;checkout;price": 6 * MS // 4, "main;?": MS // 4, "main;render": MS // 4}
        profile = read(load(PROCESSED))
        self.assertEqual(profile.events(), {"wall-clock": (8, 2 * MS)})
        frames = max(profile.samples, key=lambda sample: len(sample.frames)).frames
        self.assertEqual([(frame.line, frame.inlined) for frame in frames], [(30, True), (12, False), (3, False)])
        self.assertEqual(frames[0].mapping.build_id, "00112233445566778899aabbccddeeff00112233")
        expected["main;checkout"] = expected.pop("main;checkout;price")
        self.assertEqual(stacks(load(PROCESSED), "--raw"), expected)

    def test_newer_versions(self):
        document = load(PROCESSED)
        thread = document["threads"][0]
        tables = ("stackTable", "frameTable", "funcTable", "resourceTable", "stringArray")
        shared = document["shared"] = {name: thread.pop(name) for name in tables} | {"sources": {"filename": [6, 5]}}
        shared["stackTable"] = {"frame": [0, 1, 2, 3, 4], "prefixOffset": [0, 1, 1, 3, 4]}
        shared["funcTable"] |= {"fileName": [], "source": [1, 1, 1, None, 0]}
        shared["frameTable"]["lib"], shared["resourceTable"] = [0, 0, 0, 0, -1], {}
        del thread["samples"]["time"]
        thread["samples"]["timeDeltas"] = [0, 0.25, 0.25, 1.25]
        new, old = read(document), read(load(PROCESSED))
        self.assertEqual((new.samples, new.duration_ns), (old.samples, old.duration_ns))

    def test_types_of_weights(self):
        for kind, weights, expected in [
            ("tracing-ms", [0.000001, 1.5, 2, 0], {"wall-clock": (4, 3500001)}),
            ("tracing-ms", [-0.000001, -1.5, -1, 0], {"wall-clock": (-2, -2500001)}),
            ("bytes", [8, 16, 2**60, 1], {"space": (4, 2**60 + 25)}),
            ("samples", [3, -1, 0, 2], {"wall-clock": (4, MS)}),
        ]:
            document = load(PROCESSED)
            document["threads"][0]["samples"] |= {"weightType": kind, "weight": weights}
            self.assertEqual(read(document).events(), expected)

    def test_bad_references(self):
        for table, column, row, value in [
            ("stackTable", "prefix", 1, 2),
            ("stackTable", "prefix", 2, 99),
            ("stackTable", "frame", 1, -1),
            ("frameTable", "func", 1, 5),
            ("funcTable", "name", 1, 7),
            ("funcTable", "resource", 1, 1),
        ]:
            document = load(PROCESSED)
            document["threads"][0][table][column][row] = value
            self.assertEqual(stacks(document, "--raw", status=3), {"main;?": MS // 4, "main;render": MS // 4})

    def test_proguard(self):
        document = load(GECKO)
        document["processes"][0]["threads"][0]["stringTable"] = ["a.b.c (in /data/app/base.apk)"]
        mapping = self.write("mapping.txt", "com.shop.Cart -> a.b:\n    void pay() -> c\n")
        self.assertEqual(
            stacks(document, "--tid", 21, "--proguard-mapping-file", mapping), {"com.shop.Cart.pay": 4 * MS}
        )

    def test_addresses_are_named_by_build_id(self):
        source = self.write(
            "shop.c",
            "static inline __attribute__((always_inline)) int tax(volatile int *n) { return *n * 3; }\n"
            "int total(volatile int *n) { return tax(n); }\n"
            "int main(int n, char **v) { return total(&n); }\n",
        )
        build_id = "0123456789abcdef0123456789abcdef01234567"
        # The code is moved, so that its distance from the base is not its offset in the file.
        for link, start in (("-pie", 0x20000), ("-no-pie", 0x480000)):
            binary = self.scratch / link / "renamed"
            binary.parent.mkdir()
            flags = ("-g", "-O1", "-fPIE", "-fcf-protection=none", link)
            flags += (f"-Wl,--build-id=0x{build_id},--section-start=.text={start:#x}",)
            harness.run(harness.require("cc"), *flags, source, "-o", binary)
            symbols = harness.run(harness.require("nm"), binary).stdout.decode()
            segments = harness.run(harness.require("readelf"), "-lW", binary).stdout.decode()
            address = int(re.search(r"(\w+) T total", symbols)[1], 16) - int(
                re.search(r"LOAD +\w+ (\w+)", segments)[1], 16
            )
            gecko, processed = load(GECKO), load(PROCESSED)
            gecko["libs"][0] |= {"codeId": build_id.upper(), "end": 1 << 20}
            gecko["threads"][0]["stringTable"][3] = hex(4096 + address)
            processed["libs"][0]["codeId"] = build_id
            processed["threads"][0]["frameTable"]["address"][3] = address
            for document in (gecko, processed):
                samples = read(document, "--symdir", binary.parent).samples
                leaves = [[(frame.function, frame.line) for frame in sample.frames[:2]] for sample in samples]
                self.assertIn([("tax", 1), ("total", 2)], leaves, link)
                document["libs"][0]["codeId"] = "ff" * 20
                self.assertNotIn("total", read(document, "--symdir", binary.parent).functions())


class Speedscope(harness.TestCase):
    def test_sampled_and_evented(self):
        expected = {"main;checkout": 10 * MS, "main;checkout;sleep": 15 * MS, "main": 6750000, "main;sleep": 5750000}
        self.assertEqual(stacks(load(SPEEDSCOPE)), expected)

    def test_units(self):
        for unit, event, total in [("microseconds", "wall-clock", 3000), ("bytes", "space", 3), ("none", "count", 3)]:
            self.assertEqual(read(speedscope(sampled([[0]], [3], unit))).events(), {event: (1, total)})

    def test_fractions_are_kept(self):
        small = read(speedscope(sampled([[0], [1]], [0.4, 0.25]), evented(("O", 2, 0.5), ("C", 2, 0.75))))
        self.assertEqual((small.types["count"], small.events()["count"]), ("1/1000", (3, 900)))
        beside_large = speedscope(sampled([[0]] * 10 + [[1]], [0.4] * 10 + [10**6]))
        self.assertEqual(stacks(beside_large, event="count"), {"a": 4, "b": 10**6})
        self.assertEqual(stacks(speedscope(sampled([[0]] * 10, [0.4] * 10, "nanoseconds"))), {"a": 4})
        self.assertIn(b"rounded", complaint(beside_large, "--raw", "--strict", status=1))

    def test_no_sum_wraps(self):
        self.assertEqual(stacks(speedscope(sampled([[0]], [2**63 - 1])), event="count"), {"a": 2**63 - 1})
        self.assertIn(b"63", complaint(speedscope(sampled([[0]], [1e10], "seconds")), status=1))
        self.assertIn(b"add up to more", complaint(speedscope(sampled([[0]] * 3, [2**62] * 3)), status=1))

    def test_damage_is_stepped_over(self):
        for damaged in [
            sampled([[3], [-1], [None], 0, [1], [1]], [1, 1, 1, 1, -1, "1"]),
            sampled([[1], [1]], [1]),
            sampled([[1]], [1], "furlongs"),
            evented(("O", 1, 0), ("C", 2, 4), ("C", 1, 5)),
            evented(("O", 1, 5), ("C", 1, 4)),
            evented(("O", 1, 5)),
            7,
        ]:
            self.assertEqual(stacks(speedscope(damaged, sampled([[0]], [2])), event="count", status=3), {"a": 2})


class OwnFiles(harness.TestCase):
    def written(self, target, *arguments, stdin=None):
        return harness.perfconv("--to", target, "-o", "-", "--symfs", SYMFS, *arguments, stdin=stdin).stdout

    def samples_read(self, document):
        report = self.scratch / "report.json"
        read(document, "--report", report)
        return load(report)["samples"]["read"]

    def by_thread(self, profile):
        sums = Counter()
        for sample in profile.samples:
            for name, value in sample.values.items():
                sums[(name, *(sample.labels[key] for key in ("pid", "tid", "thread")))] += value
        return +sums

    def test_events_threads_and_counts_come_back(self):
        for recording in (OFFCPU, TRACEPOINT):
            direct = harness.to_pprof("--symfs", SYMFS, recording)
            for target in ("firefox", "speedscope"):
                written = self.written(target, recording)
                back = read(written)
                self.assertEqual(
                    (self.by_thread(back), back.default_type), (self.by_thread(direct), direct.default_type)
                )
                # A running sample is listed under cpu-clock and under wall-clock.
                recorded = sum(samples for samples, _ in harness.expected_events(recording).values())
                self.assertEqual(self.samples_read(written), recorded)

    def test_tracks_are_told_by_their_names_in_files_of_the_first_release(self):
        for recording in (OFFCPU, TRACEPOINT):
            direct = self.by_thread(harness.to_pprof("--symfs", SYMFS, recording))
            sums = {key: value for key, value in direct.items() if not key[0].endswith("_samples")}
            for target, tracks, expected in (("firefox", "threads", direct), ("speedscope", "profiles", sums)):
                document = json.loads(self.written(target, recording))
                for track in document[tracks]:
                    del track["perfconv"]
                self.assertEqual(self.by_thread(read(document)), expected)

    def test_a_threads_own_brackets_are_no_event(self):
        source = speedscope(sampled([[0]], [5]), sampled([[0]], [2]) | {"name": "Worker (1)"})
        document = json.loads(self.written("firefox", "-", stdin=encoded(source)))
        for thread in document["threads"]:
            del thread["perfconv"]
        self.assertEqual(read(document).events(), {"count": (2, 7)})

    def test_large_weights_are_exact(self):
        source = encoded(speedscope(sampled([[0], [1]], [2**62 + 1, 1000001], "nanoseconds")))
        for target in ("firefox", "speedscope"):
            self.assertEqual(stacks(self.written(target, "-", stdin=source)), {"a": 2**62 + 1, "b": 1000001})

    def test_weights_keep_their_units(self):
        for unit, value in [("us", 1234567), ("hours", 3), ("kilobytes", 5), ("objects", 7), ("ns", -(2**63) + 1)]:
            source = field(1, message(1, 2)) + field(2, message(None, value)) + field(6, "", "held", unit)
            for target in ("firefox", "speedscope") if value > 0 else ("firefox",):
                back = read(self.written(target, "--from", "pprof", "-", stdin=source))
                self.assertEqual((back.types, back.totals()), ({"held": unit}, {"held": value}))
                self.assertEqual(back.samples[0].frames, [])

    def test_unnamed_frames_can_be_named_later(self):
        recording = CORPUS / "simpleperf" / "no-symbols.data"
        written = harness.perfconv("--to", "firefox", "-o", "-", recording).stdout
        self.assertNotIn("main", read(written).functions())
        self.assertIn("main", read(written, "--symdir", SYMFS).functions())


class AllThree(harness.TestCase):
    def test_keys_come_in_any_order(self):
        rng = random.Random(1)
        for path in (NODE, GECKO, PROCESSED, SPEEDSCOPE):
            expected = stacks(load(path))
            for _ in range(4):
                self.assertEqual(stacks(shuffled(load(path), rng)), expected, path.name)

    def test_a_long_first_member_does_not_hide_the_format(self):
        count = 200000
        document = {"samples": [4] * count} | cpuprofile(samples=[4] * count, timeDeltas=[1] * count, endTime=0)
        self.assertEqual(read(document).events(), {"wall-clock": (count, (count - 1) * 1000)})

    def test_other_json_is_refused(self):
        heap = {"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "id": 1}, "samples": []}
        for document in ({"nodes": [1], "samples": [1]}, {"meta": {}, "threads": []}, {"profiles": {}}, heap):
            self.assertIn(b"it seems to be JSON", complaint(document, status=1))
        self.assertIn(b"Chrome trace", complaint({"traceEvents": [], "samples": []}, status=1))
        for name in ("cpuprofile", "firefox", "speedscope"):
            self.assertIn(b"this JSON is no", complaint({"a": 1}, "--from", name, status=1))

    def test_depth_and_nesting_are_bounded(self):
        chain = [node(number, "f", [number + 1]) for number in range(1, 12)]
        for document in (cpuprofile(nodes=chain, samples=[11] * 4), speedscope(sampled([[0] * 10], [1]))):
            read(document, "--max-stack-depth", 10)
            self.assertIn(b"--max-stack-depth", complaint(document, "--max-stack-depth", 9, status=1))
        for start, step in (
            (b'{"head":{"hitCount":1,', b'"children":[{'),
            (b'{"meta":{"stackwalk":1},', b'"processes":[{'),
        ):
            self.assertRegex(complaint(start + step * 100000, status=1), b"nested too deeply")

    def test_merging_and_filtering(self):
        paths = (NODE, GECKO, PROCESSED, SPEEDSCOPE)
        totals = [harness.expected_events(path)["wall-clock"] for path in paths]
        self.assertEqual(harness.to_pprof(*paths).events(), {"wall-clock": tuple(map(sum, zip(*totals, strict=True)))})
        self.assertEqual(harness.to_pprof(*paths, "--comm", "Worker").events(), {"wall-clock": (5, 11500000)})

    def test_salvage_never_invents(self):
        """After a cut, a hole or a reference to nothing, no stack is new and none weighs more."""
        rng = random.Random(21)
        references = {"samples", "children", "stack", "prefix", "frame", "func", "name", "data"}

        def places(value, key=None):
            for index, item in value.items() if isinstance(value, dict) else enumerate(value):
                name = index if isinstance(value, dict) else key
                if isinstance(item, dict | list):
                    yield from places(item, name) if name != "schema" else ()
                elif isinstance(item, int) and name in references:
                    yield value, index

        saved = 0
        for path in (NODE, GECKO, PROCESSED, SPEEDSCOPE):
            whole = Counter(stacks(load(path), "--raw"))
            for kind in ("cut", "hole", "reference") * 12:
                document = shuffled(load(path), rng)
                if kind == "reference":
                    container, index = rng.choice(list(places(document)))
                    container[index] = 99999
                text = encoded(document)
                at = len(text) - 1 - int(rng.random() ** 2 * (len(text) - 1))
                text = {"cut": text[:at], "hole": text[:at] + bytes(8) + text[at + 8 :], "reference": text}[kind]
                options = ("--raw", "--from", path.parent.name)
                status = harness.perfconv(*options, "--to", "pprof", "-o", "-", "-", stdin=text, status=None).returncode
                self.assertIn(status, (0, 1, 3) if kind == "reference" else (1, 3), text)
                if status != 1:
                    got = Counter(stacks(text, *options, status=status))
                    self.assertEqual(got - whole, {}, text)
                    self.assertTrue(status == 3 or got == whole, text)
                    saved += status == 3
        self.assertGreater(saved, 30)
