#!/usr/bin/env python3
"""Records the demo again with the real simpleperf ($SIMPLEPERF) and perf. Needs root, and x86-64 Linux.

The recorders run in mount and host-name namespaces of their own, under a root folder that holds only /usr
and the demo, so no path or name of the machine reaches the files. Beside each recording goes NAME.json, with
the totals that its own tool reports.
"""

import json
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
META_INFO = 129
SLEEP_TRACEPOINT = "syscalls:sys_enter_clock_nanosleep"

# Each recording's options, and the demo's arguments.
SIMPLEPERF = {
    "demo.data": ("-e cpu-clock -f 2000 --call-graph fp", "200"),
    "slower.data": ("-e cpu-clock -f 1000 --call-graph fp", "100 3"),
    "zstd.data": ("-e cpu-clock -f 1000 --call-graph fp -z", "40"),
    "tracepoint.data": (f"-f 1000 -e cpu-clock -c 1 -e {SLEEP_TRACEPOINT} --call-graph fp", "20"),
    "offcpu.data": ("-e cpu-clock -f 1000 --call-graph fp --trace-offcpu", "20"),
    "stack-dumps.data": ("-e cpu-clock:u -f 500 --call-graph dwarf,1024 --no-unwind", "30"),
    "no-symbols.data": ("-e cpu-clock:u -f 1000 --call-graph fp --no-dump-symbols", "40"),
}
PERF = {
    "demo.data": ("-e cpu-clock -F 1000 -g", "100"),
    "pipe.data": ("-e cpu-clock -F 1000 -g", "40"),
    "zstd.data": ("-e cpu-clock -F 1000 -g -z", "40"),
    "directory.data": ("-e cpu-clock -F 1000 -g --threads", "40"),
    "group.data": ("-e {cpu-clock,task-clock}:S -F 1000 -g", "40"),
    "tracepoint.data": (f"-e cpu-clock/freq=1000/ -e {SLEEP_TRACEPOINT} -g", "20"),
    "stack-dumps.data": ("-e cpu-clock:u -F 500 --call-graph dwarf,1024", "30"),
}

# The kernel's list of recent process names would go into perf's tracing data, so it is hidden.
ENTER = """
hostname demo
for folder in usr proc sys dev; do mkdir -p $folder; mount --rbind /$folder $folder; done
mount -t tracefs nodev sys/kernel/tracing
for file in saved_cmdlines printk_formats; do mount --bind /dev/null sys/kernel/tracing/$file; done
exec env -i PATH=/demo:/usr/bin:/usr/sbin HOME=/tmp chroot . sh -c "cd /tmp && $0"
"""

Totals = list[tuple[str, int]]  # The event and period of each sample.


def make_root(root: Path) -> None:
    for link in ("bin", "lib", "lib64"):
        (root / link).symlink_to(f"usr/{link}")
    (root / "tmp").mkdir()
    (root / "demo").mkdir()
    subprocess.run([CORPUS / "demo" / "build", root / "demo"], check=True)
    shutil.copytree(root / "demo", CORPUS / "symfs" / "demo", dirs_exist_ok=True)
    shutil.copy(os.environ["SIMPLEPERF"], root / "demo" / "simpleperf")


def inside(root: Path, command: str) -> str:
    words = ["unshare", "--mount", "--uts", "sh", "-ec", ENTER, command]
    return subprocess.run(words, cwd=root, check=True, stdout=subprocess.PIPE, text=True, errors="replace").stdout


def drop_empty_meta_info(path: Path) -> None:
    """Away from Android, simpleperf writes the device's properties with empty values, and then refuses the file."""
    data = bytearray(path.read_bytes())
    features_before = int.from_bytes(data[72:104], "little") % (1 << META_INFO)
    entry = sum(struct.unpack_from("<QQ", data, 40)) + 16 * features_before.bit_count()
    offset, size = struct.unpack_from("<QQ", data, entry)
    words = data[offset : offset + size].split(b"\0")[:-1]
    kept = b"".join(b"%s\0%s\0" % pair for pair in zip(words[::2], words[1::2], strict=True) if pair[1])
    data[offset : offset + size] = kept.ljust(size, b"\0")
    struct.pack_into("<Q", data, entry + 8, len(kept))
    path.write_bytes(data)


def simpleperf_totals(root: Path, name: str) -> Totals:
    dump = inside(root, f"simpleperf dump {name}")
    attrs = re.findall(r"^  event_attr: for event type (\S+)$.*?^  ids:([ \d]*)$", dump, re.M | re.S)
    names = {identifier: event for event, identifiers in attrs for identifier in identifiers.split()}
    samples = re.findall(r"^record sample:.*?^  id (\d+)$.*?^  period (\d+)$", dump, re.M | re.S)
    return [(names[identifier], int(period)) for identifier, period in samples]


def perf_totals(root: Path, name: str) -> Totals:
    lines = inside(root, f"perf script -i {name} -G -F event,period")
    return [(event, int(period)) for period, event in re.findall(r"^ *(\d+) +(\S+): *$", lines, re.M)]


def keep(source: Path, dialect: str, oracle: str, totals: Totals) -> None:
    target = CORPUS / dialect / source.name
    target.parent.mkdir(exist_ok=True)
    if target.is_dir():
        shutil.rmtree(target)
    shutil.move(source, target)
    events = [
        {"name": event, "samples": count, "period": sum(period for name, period in totals if name == event)}
        for event, count in Counter(event for event, _ in totals).items()
    ]
    Path(f"{target}.json").write_text(json.dumps({"oracle": oracle, "events": events}, indent=2) + "\n")


def record_with_simpleperf(root: Path, name: str, options: str, arguments: str) -> None:
    # A context switch names the next task. Alone on one CPU at real-time priority, that is the demo's or the kernel's.
    launcher = "taskset -c 0 chrt -r 1 " if "--trace-offcpu" in options else ""
    inside(root, f"{launcher}simpleperf record {options} --no-dump-kernel-symbols -o {name} demo {arguments}")
    drop_empty_meta_info(root / "tmp" / name)
    keep(root / "tmp" / name, "simpleperf", "simpleperf dump", simpleperf_totals(root, name))


def record_with_perf(root: Path, name: str, options: str, arguments: str) -> None:
    output = f"- >{name}" if name == "pipe.data" else name
    inside(root, f"perf record {shlex.join(options.split())} --no-bpf-event -N -o {output} demo {arguments}")
    keep(root / "tmp" / name, "perf", "perf script", perf_totals(root, name))


def main() -> None:
    if len(sys.argv) > 1 or "SIMPLEPERF" not in os.environ:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        make_root(root)
        for name, (options, arguments) in SIMPLEPERF.items():
            record_with_simpleperf(root, name, options, arguments)
        for name, (options, arguments) in PERF.items():
            record_with_perf(root, name, options, arguments)


if __name__ == "__main__":
    main()
