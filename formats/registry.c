// The table of all formats. `perfconv formats` lists them in this order, and where two probes are equally
// sure of an input, the first wins. Each X(name) stands for `pc_format_name` in formats/name/format.c.
#include "core/api/registry.h"

// clang-format off
#define FORMATS(X) \
    X(perf) \
    X(simpleperf) \
    X(hiperf) \
    X(art_trace) \
    X(htrace) \
    X(pprof) \
    X(report_sample) \
    X(hiperf_proto) \
    X(pprof_text) \
    X(bpftrace) \
    X(perf_script) \
    X(folded) \
    X(cpuprofile) \
    X(firefox) \
    X(speedscope) \
    X(perfetto) \
    X(flamegraph) \
    X(svg) \
    X(top) \
    X(jsonl) \
    /* A new format is one more line above. */
// clang-format on

#define DECLARE(name) extern const struct pc_format pc_format_##name;
FORMATS(DECLARE)

#define ADDRESS(name) &pc_format_##name,
const struct pc_format *const pc_formats[] = {FORMATS(ADDRESS) NULL};
