# Made by option_stubs.py from the library's table of options. `perfconv help all` explains them.

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypeAlias, TypedDict

from ._provider import Provider

_Path: TypeAlias = str | os.PathLike[str]

class Options(TypedDict, total=False):
    provider: Provider | None
    progress: Callable[[int, int], bool | None] | None
    side_files: Callable[[str, bytes], object] | None
    timeout: float | None
    from_: str | None
    to: str | None
    json: bool | None
    redact: bool | None
    metadata: _Path | None
    raw: bool | None
    strict: bool | None
    salvage_unverified: bool | None
    keep_going: bool | None
    jobs: int | None
    symfs: _Path | None
    symdir: _Path | Iterable[_Path] | None
    symbol_dir: str | Iterable[str] | None
    host_files: bool | None
    kallsyms: _Path | None
    vmlinux: _Path | None
    proguard_mapping_file: _Path | Iterable[_Path] | None
    proguard_dir: _Path | None
    name_cache: _Path | Iterable[_Path] | None
    source_map: _Path | Iterable[_Path] | None
    debuginfod: bool | None
    no_inline: bool | None
    no_demangle: bool | None
    unwind: bool | None
    no_unwind: bool | None
    disable_unwind: bool | None
    show_art_frames: bool | None
    no_show_art_frames: bool | None
    trace_offcpu: Literal["on-cpu", "off-cpu", "on-off-cpu", "mixed-on-off-cpu"] | None
    remove_method: str | Iterable[str] | None
    aggregate_threads: str | Iterable[str] | None
    tagroot: Literal["comm", "thread_comm"] | Iterable[Literal["comm", "thread_comm"]] | None
    max_chain_length: int | None
    remove_gaps: int | None
    mark_incomplete: bool | None
    show_event_counters: bool | None
    unify_events: bool | None
    granularity: Literal["address", "line", "function"] | None
    no_thread_labels: bool | None
    event: str | Iterable[str] | None
    pid: int | str | Iterable[int | str] | None
    include_pid: int | str | Iterable[int | str] | None
    pids: int | str | Iterable[int | str] | None
    tid: int | str | Iterable[int | str] | None
    include_tid: int | str | Iterable[int | str] | None
    tids: int | str | Iterable[int | str] | None
    exclude_pid: int | str | Iterable[int | str] | None
    exclude_tid: int | str | Iterable[int | str] | None
    cpu: int | str | Iterable[int | str] | None
    comm: str | Iterable[str] | None
    include_thread_name: str | Iterable[str] | None
    comms: str | Iterable[str] | None
    exclude_thread_name: str | Iterable[str] | None
    include_process_name: str | Iterable[str] | None
    exclude_process_name: str | Iterable[str] | None
    dso: _Path | Iterable[_Path] | None
    dsos: str | Iterable[str] | None
    focus: str | Iterable[str] | None
    ignore: str | Iterable[str] | None
    time: str | tuple[float | str | None, float | str | None] | None
    where: str | Iterable[str] | Mapping[str, str | int] | None
    filter_file: _Path | None
    compress: bool | None
    decompress: bool | None
    legacy_symbols: bool | None
    dedup_stack: bool | None
    percpu_samples: bool | None
    annotate_frames: bool | None
    each_sample: bool | None
    label: str | Iterable[str] | Mapping[str, str | int] | None
    standard_types: bool | None
    sort: Literal["self", "total"] | None
    by: str | None
    rows: int | None
    callers: str | None
    callees: str | None
    tree: bool | None
    min_percent: float | None
    source_: str | None
    source_dir: _Path | Iterable[_Path] | None
    csv: bool | None
    markdown: bool | None
    width: int | None
    full_names: bool | None
    normalize: bool | None
    fail_above: float | None
    max_memory: int | str | None
    max_unpacked: int | str | None
    max_stack_depth: int | None
    max_name_length: int | str | None
    max_events: int | None
    max_nesting: int | None
    no_files: bool | None

# The functions have a parameter of this name, and so take `source_`.
class ProfileOptions(Options, total=False):
    source: str | None
