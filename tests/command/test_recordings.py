"""Recordings that are easy to read wrongly. Each is made here as its recorder's source lays it out."""

import json
from struct import pack

import harness
import recording_builder as build
from recording_builder import CALLCHAIN, IP, KERNEL, PAGE, PERF, PERIOD, TID, TIME, USER, record, recording

LOST, LOST_SAMPLES = 2, 13
ADDR, RAW, BRANCH_STACK, WEIGHT, IDENTIFIER = 1 << 3, 1 << 10, 1 << 11, 1 << 14, 1 << 16
IN_KERNEL, IN_USER, DEFERRED_CHAIN = 2**64 - 128, 2**64 - 512, 2**64 - 640
MS, START = 10**6, 10**12
BASIC = IDENTIFIER | IP | TID | TIME | PERIOD


def attr(fields, kind=1, config=0, interval=1, frequency=False, branches=0):
    return pack("<II5Q24x2QII", kind, 96, config, interval, fields, 0, 1 << 18 | frequency << 10, branches, 0, 0, 0)


def with_events(records, *events, features=PERF):
    """A recording of these (name, attr), whose ids count from 1."""
    described = b"".join(
        stored + pack("<I", 1) + build.string(name) + pack("<Q", i + 1) for i, (name, stored) in enumerate(events)
    )
    return recording(records, {**features, 12: pack("<II", len(events), 96) + described}, [each for _, each in events])


def words(*values):
    return pack(f"<{len(values) + 1}Q", len(values), *values)


def sample(event, time, tail=b"", tid=7, period=1, ip=PAGE, misc=USER):
    return record(build.SAMPLE, pack("<QQiiQQ", event, ip, tid, tid, time, period) + tail, misc)


def side_record(kind, body=b"", time=0, tid=7, misc=USER):
    return record(kind, body + pack("<iiQQ", tid, tid, time, 1), misc)


def comm(name, time=0, tid=7):
    return side_record(build.COMM, pack("<ii", tid, tid) + build.padded(name), time, tid)


def mmap(path, page, time=0):
    return side_record(build.MMAP, pack("<ii3Q", 7, 7, page * PAGE, PAGE, 0) + build.padded(path), time)


class Case(harness.TestCase):
    def folded(self, data, *options, status=0):
        """The stacks with their periods, and the report."""
        report = self.scratch / "report.json"
        options = ["--to", "folded", "--report", report, "--symfs", self.scratch, *options]
        lines = harness.perfconv(*options, "-", stdin=data, status=status).stdout.decode().splitlines()
        self.report = json.loads(report.read_text())
        return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}

    def periods(self, data, *options, status=0):
        profile = harness.to_pprof("-", *options, stdin=data, status=status)
        return {name: period for name, (_, period) in profile.events().items()}

    def info(self, data):
        return json.loads(harness.perfconv("info", "--json", "-", stdin=data).stdout)

    def omitted(self, data, target):
        report = self.scratch / "report.json"
        harness.perfconv("--to", target, "--report", report, "-o", self.scratch / target, "-", stdin=data)
        return {note["what"]: note["count"] for note in json.loads(report.read_text())["omitted"]}


class OffCpu(Case):
    CLOCK = (b"cpu-clock", attr(BASIC | CALLCHAIN))
    RUNNING = (comm(b"app"), mmap(b"/a", 1), mmap(b"/b", 2), *(sample(1, START + i * MS, words()) for i in range(4)))
    CHAIN = words(IN_USER, PAGE, 2 * PAGE + 8)
    DUMMY_TIME = 2**64 - 2**32

    def check(self, data, waited):
        for dialect in ("perf", "simpleperf", "hiperf"):
            translated = harness.perfconv("--to", dialect, "--symfs", self.scratch, "-", stdin=data).stdout
            self.assertEqual(self.folded(translated, "--event", "offcpu-time"), {"app;[b];[a]": waited})
        self.assertEqual(self.folded(data, "--event", "offcpu-time"), {"app;[b];[a]": waited})
        self.assertIn(
            b"offcpu-time: 5000.000 ms", harness.perfconv("--to=top", "--event=offcpu-time", "-", stdin=data).stdout
        )
        self.assertEqual(self.info(data)["duration_ns"], 3 * MS)

    def test_sums_have_no_time(self):
        sums = [sample(2, self.DUMMY_TIME + i, self.CHAIN, period=2500 * MS) for i in range(2)]
        waits = (b"offcpu-time", attr(BASIC | CALLCHAIN, config=10))
        self.check(with_events([*self.RUNNING, *sums], self.CLOCK, waits), 5000 * MS)

    def test_waits_in_raw_data(self):
        def wait(time, period, misc):
            raw = pack("<IIQ", 7, 7, period) + self.CHAIN + bytes(8 + 4)
            return sample(2, time, pack("<I", len(raw)) + raw, tid=0, period=0, ip=0, misc=misc)

        records = [*self.RUNNING, wait(START + MS, 3000 * MS, KERNEL), wait(self.DUMMY_TIME, 2000 * MS, USER)]
        self.check(with_events(records, self.CLOCK, (b"offcpu-time", attr(BASIC | RAW, config=10))), 5000 * MS)


class Deferred(Case):
    EVENTS = ((b"cpu-clock", attr(BASIC | CALLCHAIN)), (b"sched:sched_switch", attr(BASIC | CALLCHAIN, kind=2)))

    @staticmethod
    def wait(start, end, cookie):
        return [
            sample(2, start, words(IN_KERNEL, 2**64 - 2**20, DEFERRED_CHAIN, cookie), misc=KERNEL),
            side_record(build.SWITCH, time=start + 1, misc=1 << 13),
            side_record(build.SWITCH, time=end, misc=0),
        ]

    @staticmethod
    def chain(time, cookie, address):
        return side_record(build.DEFERRED, pack("<Q", cookie) + words(address), time)

    def waits(self, records, status=0):
        data = with_events([comm(b"app"), mmap(b"/a", 1), mmap(b"/b", 2), *records], *self.EVENTS)
        stacks = self.folded(data, "--trace-offcpu", "off-cpu", status=status)
        return {stack.split(";")[1]: weight for stack, weight in stacks.items() if weight}

    def test_a_wait_ends_at_its_switch_in(self):
        one_call = [*self.wait(10 * MS, 30 * MS, 1), *self.wait(40 * MS, 45 * MS, 1), self.chain(50 * MS, 1, PAGE)]
        another = [*self.wait(90 * MS, 97 * MS, 2), self.chain(99 * MS, 2, 2 * PAGE), sample(1, 500 * MS, words())]
        self.assertEqual(self.waits(one_call + another), {"[a]": 25 * MS, "[b]": 7 * MS})

    def test_a_thread_that_never_returns_holds_up_no_other(self):
        stuck = sample(1, MS, words(IN_KERNEL, 2**64 - 2**20, DEFERRED_CHAIN, 9), tid=8, misc=KERNEL)
        records = [stuck, *self.wait(10 * MS, 30 * MS, 1), self.chain(31 * MS, 1, PAGE), mmap(b"/later", 1, 40 * MS)]
        self.assertEqual(self.waits(records), {"[a]": 20 * MS})

    def test_a_sample_in_an_exec_has_the_new_program(self):
        def in_kernel(time):
            return sample(1, time, words(IN_KERNEL, 2**64 - 2**20, DEFERRED_CHAIN, 1), misc=KERNEL)

        records = [
            comm(b"old"),
            in_kernel(1),
            comm(b"new", 2),
            in_kernel(3),
            mmap(b"/new", 1, 4),
            self.chain(5, 1, PAGE),
        ]
        self.assertEqual(self.folded(with_events(records, self.EVENTS[0])), {"new;[new];[unknown]": 2})

    def test_no_wait_is_measured_across_damage(self):
        first, second = self.wait(10 * MS, 30 * MS, 1), self.wait(90 * MS, 97 * MS, 1)
        hole = [record(build.FINISHED_ROUND), bytes(64)]
        records = [*first[:2], *hole, second[2], *self.wait(98 * MS, 99 * MS, 1), self.chain(100 * MS, 1, PAGE)]
        self.assertEqual(self.waits(records, status=3), {"[a]": MS})

    def test_a_sample_whose_chain_is_lost_to_damage(self):
        lost = [*self.wait(10 * MS, 30 * MS, 1), record(build.FINISHED_ROUND), bytes(64)]
        self.assertEqual(
            self.waits([*lost, *self.wait(90 * MS, 97 * MS, 2), self.chain(99 * MS, 2, PAGE)], 3), {"[a]": 7 * MS}
        )

    def test_a_copy_leaves_out_a_sample_whose_chain_is_lost(self):
        def in_kernel(time, cookie):
            return sample(1, time, words(IN_KERNEL, 2**64 - 2**20, DEFERRED_CHAIN, cookie), misc=KERNEL)

        lost = [in_kernel(1, 1), record(build.FINISHED_ROUND), bytes(64)]
        records = [comm(b"app"), mmap(b"/a", 1), *lost, in_kernel(2, 2), self.chain(3, 2, PAGE)]
        copy = self.scratch / "copy.data"
        harness.perfconv(
            self.write("damaged", with_events(records, self.EVENTS[0])), "--to", "perf", "-o", copy, status=3
        )
        self.assertEqual(self.folded(copy.read_bytes()), {"app;[a];[unknown]": 1})


class Periods(Case):
    def without_periods(self, **settings):
        samples = [record(build.SAMPLE, pack("<QiiQ", PAGE, 7, 7, time)) for time in range(1, 6)]
        return with_events(samples, (b"event", attr(IP | TID | TIME, **settings)))

    def test_a_frequency_is_no_period(self):
        self.assertEqual(self.periods(self.without_periods(interval=250, frequency=True)), {"event": 20 * MS})
        self.assertEqual(self.periods(self.without_periods(interval=250)), {"event": 1250})
        cycles = self.without_periods(kind=0, interval=250, frequency=True)
        self.assertEqual(self.periods(cycles), {"event": 5})
        self.assertIn(b"without periods", harness.perfconv("--to", "top", "-", stdin=cycles).stderr)


class Counters(Case):
    def test_no_growth_is_measured_across_damage(self):
        def reading(time):
            return sample(1, time, pack("<QQ", 100 * time, 1))

        event = bytearray(attr(BASIC | build.READ))
        event[32] = 4  # Each value comes with its id.
        records = [reading(1), reading(2), record(build.FINISHED_ROUND), bytes(64), reading(8), reading(9)]
        self.assertEqual(self.periods(with_events(records, (b"cycles", bytes(event))), status=3), {"cycles": 300})


class Lost(Case):
    def lost(self, *records):
        data = with_events([sample(1, 1), *records], (b"cpu-clock", attr(BASIC)))
        for arguments in (["--to", "top"], ["--to", "perf"]):
            harness.perfconv(*arguments, "--report", self.scratch / "report.json", "-", stdin=data)
            lost = json.loads((self.scratch / "report.json").read_text())["samples"]["lost"]
            self.assertEqual(lost, self.info(data)["lost_samples"])
        return lost

    def test_what_a_filter_rejected_is_not_lost(self):
        filtered = side_record(LOST_SAMPLES, pack("<Q", 900), misc=1 << 15)
        self.assertEqual(self.lost(filtered, side_record(LOST_SAMPLES, pack("<Q", 4), misc=0)), 4)

    def test_a_sum_does_not_wrap(self):
        for one in (side_record(LOST, pack("<QQ", 1, 2**63)), side_record(LOST_SAMPLES, pack("<Q", 2**63))):
            self.assertEqual(self.lost(one, one), 2**64 - 1)


class Fields(Case):
    BRANCHES = pack("<7Q", 2, PAGE, PAGE + 8, 0, PAGE + 16, PAGE + 24, 0)

    def test_branch_counters_follow_in_the_group_that_asks_for_them(self):
        fields, any_branch, counters = BASIC | BRANCH_STACK | WEIGHT, 1 << 3, 1 << 19
        events = [(b"leader", any_branch), (b"member", counters), (b"alone", any_branch)]
        samples = [sample(1, 1, self.BRANCHES + pack("<3Q", 3, 4, 55)), sample(3, 2, self.BRANCHES + pack("<Q", 66))]
        data = with_events(samples, *((name, attr(fields, branches=bits)) for name, bits in events))
        items = map(json.loads, harness.perfconv("dump", "--json", "-", stdin=data).stdout.splitlines())
        found = [(item.get("branch_counters"), item["weight"]) for item in items if item["name"] == "SAMPLE"]
        self.assertEqual(found, [(["0x3", "0x4"], 55), (None, 66)])

    def test_what_an_output_cannot_hold_is_reported(self):
        body = pack("<QQiiQQQ", 1, PAGE, 7, 7, 1, 0xDA7A, 1) + pack("<I12x", 12) + self.BRANCHES + pack("<Q", 9)
        data = with_events(
            [record(build.SAMPLE, body)] * 3, (b"loads", attr(BASIC | ADDR | RAW | BRANCH_STACK | WEIGHT))
        )
        wanted = {"branch stacks": 3, "data addresses": 3, "latency weights": 3}
        for target in ("pprof", "folded", "firefox", "report-sample", "simpleperf", "hiperf"):
            self.assertLessEqual(wanted.items(), self.omitted(data, target).items(), target)
        self.assertEqual(self.omitted(data, "pprof")["sets of tracepoint fields"], 3)
        self.assertEqual(self.omitted(data, "perf"), {})

    def test_calls_from_the_branch_stack_are_not_left_out(self):
        lbr = attr(BASIC | CALLCHAIN | BRANCH_STACK, branches=1 << 11)
        data = with_events([sample(1, 1, words(IN_USER, PAGE) + self.BRANCHES)], (b"cycles", lbr))
        self.assertEqual(self.omitted(data, "pprof"), {})


class Callers(Case):
    """`first` ends in a call, so its return address is where `second` begins."""

    NOP, CALL = pack("<I", 0xD503201F), pack("<I", 0x94000000)
    NAMES = b"first\0second\0leaf"
    LEAF, SECOND = build.TEXT + 32, build.TEXT + 16

    def setUp(self):
        super().setUp()
        symbols = build.symbol(0, 16) + build.symbol(16, 16, 7) + build.symbol(32, 16, 14)
        image = build.elf(build.symtab(symbols, self.NAMES))
        code = self.NOP * 3 + self.CALL + self.NOP * 12
        self.write("lib.so", (image[:18] + pack("<H", 183) + image[20:]).replace(b"\x90" * 64, code))

    def hiperf(self, caller, kernel, unwound):
        fields = build.USUAL | (build.REGS_USER | build.STACK_USER if unwound else 0)
        samples = [build.sample(IN_USER, self.LEAF, caller, tail=bytes(16 if unwound else 0))]
        features = {4: build.string(kernel), 6: build.string(b"aarch64"), 194: build.string(b"")}
        data = recording([build.mmap(b"/lib.so"), *samples], features, [build.attr(fields)])
        return next(iter(self.folded(data))).split(";")[-2]

    def test_what_hiperf_unwound_lies_within_the_call(self):
        self.assertEqual(self.hiperf(self.SECOND, b"5.10", unwound=False), "first")
        self.assertEqual(self.hiperf(self.SECOND, b"5.10", unwound=True), "second")

    def test_on_hongmeng_the_code_tells(self):
        self.assertEqual(self.hiperf(self.SECOND, b"HongMeng", unwound=False), "first")
        self.assertEqual(self.hiperf(self.SECOND - 4, b"HongMeng", unwound=False), "first")
        self.assertEqual(self.hiperf(self.SECOND + 16, b"HongMeng", unwound=False), "leaf")

    def test_a_call_that_ends_its_mapping(self):
        data = recording([build.mmap(b"/a", 1), build.mmap(b"/b", 2), build.sample(2 * PAGE, 2 * PAGE)])
        self.assertEqual(list(self.folded(data)), [":1;[a];[b]"])


class HiperfTime(Case):
    def start(self, command):
        features = {11: build.string(command), 194: build.string(b"Thu Feb 29 12:00:00 2024")}
        data = recording([build.sample(PAGE, time=START), build.sample(PAGE, time=START + 7000 * MS)], features)
        return harness.to_pprof("-", stdin=data).time_ns

    def test_it_is_taken_when_the_file_is_created(self):
        noon = 1709208000 * 10**9
        self.assertEqual(self.start(b"hiperf record -a"), noon)
        self.assertEqual(self.start(b"hiperf record -a -s dwarf --delay-unwind"), noon - 7000 * MS)
