"""What the benchmark measures, and the targets.

Commands are for bash, and run in an empty folder with $IN naming the input.
"""

from dataclasses import dataclass, replace

BATCH_FILES = 10_000
SMALL = "small-app.data"
BATCH = "batch"  # Made from SMALL.


@dataclass(frozen=True)
class Run:
    title: str
    input: str
    command: str
    peers: tuple[str, ...] = ()  # The programs that it needs; none for a run of perfconv.
    status: int = 0
    scale: float = 1  # Its times are multiplied by this.


@dataclass(frozen=True)
class Row:
    name: str
    ours: Run
    baseline: Run
    least_ratio: float | None = None  # The baseline's time over ours.
    most_megabytes: int | None = None
    by_wall_time: bool = False


def perfconv(workload: str, target: str, options: str = "") -> Run:
    title = f"{workload} to {target}" + (f", `{options}`" if options else "")
    return Run(title, workload, f'perfconv -q --to {target} {options} -o out "$IN"')


def peer(workload: str, title: str, arguments: str) -> Run:
    return Run(f"`{title}`", workload, f"{title} {arguments}", (title.split()[0],))


def report_sample(workload: str) -> Run:
    return peer(workload, "simpleperf report-sample --protobuf --show-callchain", '-i "$IN" -o out')


def samply(workload: str) -> Run:
    return peer(workload, "samply import --save-only", '-o out.json.gz "$IN"')


def perf_script(workload: str) -> Run:
    return peer(workload, "perf script --no-inline", '-i "$IN" >/dev/null')


def repeated(run: Run, times: int) -> Run:
    """For a run that is too short to time once."""
    return replace(run, command=f"for ((i = 0; i < {times}; i++)); do {run.command}; done", scale=1 / times)


def batch(files: int) -> Run:
    command = f'head -n {files} "$IN" | perfconv batch -q -o out >rows; s=$?; test $(wc -l <rows) = {files} && exit $s'
    return Run(f"`batch` of {files:,} small files, 1% damaged", BATCH, command, status=3)


def batch_loop(files: int) -> Run:
    """The peer takes minutes on the whole batch, so it is given a tenth. It fails on the damaged files."""
    convert = "simpleperf report-sample --protobuf --show-callchain -i {} -o /dev/null"
    command = f'head -n {files // 10} "$IN" | xargs -I {{}} -P "$(nproc)" {convert}'
    title = "`simpleperf report-sample` on all cores (a tenth, times 10)"
    return Run(title, BATCH, command, ("simpleperf",), status=123, scale=10)


APP, OHOS = "simpleperf-app.data", "hiperf-app.data"
FP, DWARF, TEXT = "perf-fp.data", "perf-dwarf.data", "perf-script.txt"
OPTIONS = {APP: "", OHOS: "", FP: "--no-inline", DWARF: "--no-inline"}
DIALECTS = {APP: "simpleperf", OHOS: "hiperf", FP: "perf"}
TO_PPROF = {workload: perfconv(workload, "pprof", options) for workload, options in OPTIONS.items()}

COLLAPSE = Run(
    "`perf script --no-inline \\| stackcollapse-perf.pl`",
    FP,
    'perf script --no-inline -i "$IN" | stackcollapse-perf.pl >out',
    ("perf", "stackcollapse-perf.pl"),
)

ROWS = [
    Row("peer/simpleperf", TO_PPROF[APP], report_sample(APP), 20, 160),
    Row("peer/hiperf", TO_PPROF[OHOS], samply(OHOS), 18, 160),
    Row("peer/perf", TO_PPROF[FP], perf_script(FP), 8, 300),
    Row("peer/perf-folded", perfconv(FP, "folded", "--no-inline"), COLLAPSE, 30, 400),
    Row("peer/text-folded", perfconv(TEXT, "folded"), peer(TEXT, "stackcollapse-perf.pl", '"$IN" >out'), 20, 150),
    Row("peer/firefox", perfconv(APP, "firefox"), samply(APP), 8, 400),
    Row("peer/dwarf", TO_PPROF[DWARF], perf_script(DWARF), 10, 200),
    Row("peer/to-perf", perfconv(APP, "perf"), report_sample(APP), 10, 200),
    Row("peer/to-hiperf", perfconv(APP, "hiperf"), report_sample(APP), 10, 200),
    Row("small", repeated(perfconv(SMALL, "pprof"), 50), repeated(report_sample(SMALL), 50), 3, by_wall_time=True),
    Row("batch/peer", batch(BATCH_FILES), batch_loop(BATCH_FILES), 4, by_wall_time=True),
    Row("batch/memory", batch(BATCH_FILES), batch(BATCH_FILES // 10), by_wall_time=True),
    Row("dialects", TO_PPROF[OHOS], TO_PPROF[APP], 1 / 2),
    *(
        Row(f"translate/{source}-{target}", perfconv(workload, target, OPTIONS[workload]), TO_PPROF[workload], 1 / 3)
        for workload, source in DIALECTS.items()
        for target in DIALECTS.values()
        if target != source
    ),
    *(
        Row(f"threads/{w}", run, perfconv(w, "pprof", f"{OPTIONS[w]} -j 1".strip()), 1 / 0.65, by_wall_time=True)
        for w, run in TO_PPROF.items()
    ),
    *(Row(f"floor/{w}", run, peer(w, "cat", '"$IN" >/dev/null')) for w, run in TO_PPROF.items()),
]
