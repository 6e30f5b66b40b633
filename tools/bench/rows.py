"""What the benchmark measures, and the targets.

Commands are for bash, and run in an empty folder with $IN naming the input.
"""

from dataclasses import dataclass, replace
from pathlib import Path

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
    on_two_threads: Run | None = None  # Whose serial share is shown too.
    most_serial_share: float | None = None


def perfconv(workload: str, target: str, options: str = "") -> Run:
    title = f"{Path(workload).stem} to {target}" + (f", `{options}`" if options else "")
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


def trace_processor(workload: str, name: str) -> Run:
    """$TRACE_PROCESSOR is the folder of its WebAssembly build."""
    script = Path(__file__).resolve().with_name("trace_processor.mjs")
    command = f'node "{script}" {name} "$IN" >/dev/null'
    return Run("Perfetto's trace processor (WebAssembly)", workload, command, ("node",))


def info(workload: str) -> Run:
    return Run(f"`info` of {Path(workload).stem}", workload, 'perfconv info "$IN" >out')


def cat(workload: str) -> Run:
    return repeated(peer(workload, "cat", '"$IN" >/dev/null'), 10)


APP, OHOS = "simpleperf-app.data", "hiperf-app.data"
FP, DWARF, TEXT = "perf-fp.data", "perf-dwarf.data", "perf-script.txt"
HUGE = "simpleperf-app-x10.data"
TRACE, ART = "perfetto-system.pftrace", "art-app.trace"
OPTIONS = {APP: "", OHOS: "", FP: "--no-inline", DWARF: "--no-inline"}
TO_PPROF = {workload: perfconv(workload, "pprof", options) for workload, options in OPTIONS.items()}


def on_threads(workload: str, threads: int, target: str = "pprof", options: str | None = None) -> Run:
    options = OPTIONS.get(workload, "") if options is None else options
    return perfconv(workload, target, f"{options} -j {threads}".strip())


def two_threads_row(workload: str, target: str, options: str | None = None) -> Row:
    """Waiting for the disk is no work, so the serial share is taken from a run that writes no file."""
    one, two = (on_threads(workload, threads, target, options) for threads in (1, 2))
    return Row(
        f"threads/{workload}/{target}" + ("/inline" if options == "" else ""),
        two,
        one,
        least_ratio=1 / 0.62,
        by_wall_time=True,
        on_two_threads=replace(two, command=two.command.replace("-o out", "-o /dev/null")),
        most_serial_share=0.15 if target == "pprof" else None,
    )


def tenth(run: Run) -> Run:
    return replace(run, title=f"{run.title} (a tenth of the time)", scale=0.1)


COLLAPSE = Run(
    "`perf script --no-inline \\| stackcollapse-perf.pl`",
    FP,
    'perf script --no-inline -i "$IN" | stackcollapse-perf.pl >out',
    ("perf", "stackcollapse-perf.pl"),
)

# The part of a row's name before the slash chooses its table.
TABLES = {
    "peer": "Against the peers, by CPU time",
    "small": "Small files, by wall time",
    "threads": "Against one thread, by wall time",
    "crowded": "More threads than cores, by CPU time",
    "floor": "Against reading the file, by wall time",
    "info": "`info` against a conversion, by CPU time",
    "scale": "Ten times the samples, by CPU time",
    "other": "Other recordings, by CPU time",
}

ROWS = [
    Row("peer/simpleperf", TO_PPROF[APP], report_sample(APP), least_ratio=25, most_megabytes=150),
    Row("peer/to-perf", perfconv(APP, "perf"), report_sample(APP), least_ratio=16, most_megabytes=150),
    Row("peer/to-hiperf", perfconv(APP, "hiperf"), report_sample(APP), least_ratio=16, most_megabytes=150),
    Row("peer/hiperf", TO_PPROF[OHOS], samply(OHOS), least_ratio=25, most_megabytes=150),
    Row("peer/firefox", perfconv(APP, "firefox"), samply(APP), least_ratio=14, most_megabytes=200),
    Row("peer/perf", TO_PPROF[FP], perf_script(FP), least_ratio=13, most_megabytes=250),
    Row("peer/perf-inline", perfconv(FP, "pprof"), perf_script(FP), least_ratio=10, most_megabytes=300),
    Row("peer/dwarf", TO_PPROF[DWARF], perf_script(DWARF), least_ratio=17, most_megabytes=130),
    Row("peer/dwarf-inline", perfconv(DWARF, "pprof"), perf_script(DWARF), least_ratio=12, most_megabytes=180),
    Row("peer/perf-folded", perfconv(FP, "folded", "--no-inline"), COLLAPSE, least_ratio=90, most_megabytes=250),
    Row(
        "peer/text-folded",
        perfconv(TEXT, "folded"),
        peer(TEXT, "stackcollapse-perf.pl", '"$IN" >out'),
        least_ratio=30,
        most_megabytes=100,
    ),
    Row("peer/trace", perfconv(TRACE, "pprof"), trace_processor(TRACE, "perfetto"), least_ratio=30, most_megabytes=200),
    Row("peer/art", perfconv(ART, "pprof"), trace_processor(ART, "art-trace"), least_ratio=15, most_megabytes=200),
    Row(
        "small/one",
        repeated(perfconv(SMALL, "pprof"), 50),
        repeated(report_sample(SMALL), 50),
        least_ratio=3.5,
        most_megabytes=16,
        by_wall_time=True,
    ),
    Row("small/batch", batch(BATCH_FILES), batch_loop(BATCH_FILES), least_ratio=4, by_wall_time=True),
    Row("small/batch-memory", batch(BATCH_FILES // 10), batch(BATCH_FILES), by_wall_time=True),
    *(two_threads_row(w, "pprof") for w in TO_PPROF),
    *(two_threads_row(w, "pprof", "") for w in (FP, DWARF)),
    *(two_threads_row(APP, target) for target in ("perf", "firefox")),
    *(two_threads_row(w, "folded") for w in (FP, TEXT)),
    *(Row(f"crowded/{w}", on_threads(w, 16), on_threads(w, 1), least_ratio=1 / 2) for w in TO_PPROF),
    *(Row(f"floor/{w}", TO_PPROF[w], cat(w), least_ratio=1 / 12, by_wall_time=True) for w in (APP, DWARF)),
    *(Row(f"info/{w}", info(w), run, least_ratio=1) for w, run in TO_PPROF.items()),
    Row("scale/pprof", tenth(perfconv(HUGE, "pprof")), TO_PPROF[APP], least_ratio=1 / 1.5),
    Row("scale/info", tenth(info(HUGE)), tenth(perfconv(HUGE, "pprof")), least_ratio=1),
]
