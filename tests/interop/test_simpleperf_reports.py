"""Our defaults and filters against `simpleperf report-sample`, which shares its rules with simpleperf's scripts."""

from collections import Counter

import harness

OFFCPU = harness.CORPUS / "simpleperf" / "offcpu.data"

ART, DEX, JIT = "/apex/lib64/libart.so", "/data/base.vdex", "/data/perf.data_jit_app_cache:1-2"
JAVA_STACKS = [
    [("Lock", ART), ("Object_wait", ART), ("art_jni_trampoline", "/boot.oat"), ("a.b", DEX), ("nterp", ART)],
    [("a.b", JIT), ("invoke_stub", ART), ("a.b", DEX), ("a.c", JIT), ("a.c", JIT), ("main", "/bin/app")],
    [("Sweep", ART), ("x.y", "/boot.oat"), ("Invoke", ART), ("a.d", DEX)],
]
MAPPING = "app.Main -> a:\n    void run() -> b\n    void app.Util.hot() -> c\n"


def their_records(recording, *options):
    """Each record of the text that report-sample prints, as its kind, its fields and its (symbol, file) pairs."""
    command = ("report-sample", "--show-callchain", "--remove-gaps", 0, "-i", recording, *options)
    records = []
    for line in harness.run(harness.require("simpleperf"), *command).stdout.decode(errors="replace").splitlines():
        key, _, value = line.strip().partition(": ")
        if not line.startswith(" "):
            records.append((key.rstrip(":"), {}, []))
        elif key == "symbol":
            records[-1][2].append((value, records[-1][1]["file"]))
        else:
            records[-1][1][key] = value
    return records


def their_stacks(recording, *options):
    return Counter(tuple(frames) for kind, _, frames in their_records(recording, *options) if kind == "sample")


def their_waits(recording):
    """The number of waits, and the nanoseconds that each thread waited, by the scripts' rule."""
    since, waited, waits = {}, Counter(), 0
    # report-sample prints samples with broken stacks late.
    for kind, fields, _ in sorted(their_records(recording), key=lambda record: int(record[1].get("time", 0))):
        if kind == "sample" or fields.get("switch_on") == "true":
            tid, time = fields["thread_id"], int(fields["time"])
            if tid in since:
                waited[tid] += max(time - since.pop(tid), 1)
                waits += 1
            if fields.get("event_type") == "sched:sched_switch":
                since[tid] = time
    return waits, waited


def our_stacks(recording, *options):
    stacks = Counter()
    for sample in harness.to_pprof(recording, *options).samples:
        count = sum(value for name, value in sample.values.items() if name.endswith("_samples"))
        stacks[tuple((frame.function, frame.mapping and frame.mapping.file) for frame in sample.frames)] += count
    return stacks


class SimpleperfReports(harness.TestCase):
    def test_java_stacks(self):
        text = "".join(
            f"app 7/8 {time}.000000: 1 cpu-clock:\n"
            + "".join(f"\t0 {name} ({module})\n" for name, module in stack)
            + "\n"
            for time, stack in enumerate(JAVA_STACKS, 1)
        )
        recording = self.scratch / "java.data"
        harness.perfconv(self.write("java.txt", text), "--to", "simpleperf", "-o", recording)
        mapping = self.write("mapping.txt", MAPPING)
        self.assertNotEqual(their_stacks(recording), their_stacks(recording, "--show-art-frames"))
        for options in ((), ("--show-art-frames",), ("--proguard-mapping-file", mapping)):
            with self.subTest(options):
                self.assertEqual(our_stacks(recording, *options), their_stacks(recording, *options))

    def test_off_cpu_time(self):
        waited = Counter()
        profile = harness.to_pprof(OFFCPU, "--trace-offcpu", "off-cpu")
        for sample in profile.samples:
            waited[sample.labels["tid"]] += sample.values["sched:sched_switch"]
        self.assertTrue(+waited)
        self.assertEqual((profile.events()["sched:sched_switch"][0], +waited), their_waits(OFFCPU))

    def test_filters(self):
        samples = [fields for kind, fields, _ in their_records(harness.DEMO) if kind == "sample"]
        first, middle = samples[0], samples[len(samples) // 2]
        ranges = self.write("ranges", f"GLOBAL_BEGIN {first['time']}\nGLOBAL_END {middle['time']}\n")
        for options in [
            ("--exclude-tid", middle["thread_id"]),
            ("--include-thread-name", middle["thread_name"][1:]),
            ("--filter-file", ranges),
        ]:
            with self.subTest(options):
                theirs = sum(their_stacks(harness.DEMO, *options).values())
                self.assertTrue(0 < theirs < len(samples))
                self.assertEqual(sum(our_stacks(harness.DEMO, *options).values()), theirs)
