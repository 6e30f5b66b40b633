#include "core/aggregate/recorder_advice.h"

#include "core/base/arena.h"
#include "core/base/bytes.h"

const struct pc_recorder_advice *pc_recorder_advice(const char *recorder) {
    static const struct pc_recorder_advice known[] = {
        {.recorder = "perf",
         .call_chains =
             "record with `perf record -g`, or with `--call-graph dwarf` for code without frame pointers",
         .unwinding = "record with `perf record --call-graph dwarf`",
         .larger_dumps = "record with `perf record --call-graph dwarf,65528`",
         .larger_buffer = "record with a larger buffer (`perf record -m 1024`) or a lower frequency (`-F`)",
         .lower_frequency =
             "record with a lower frequency (`perf record -F`), or raise kernel.perf_event_max_sample_rate",
         .more_samples = "record for longer, or with a higher frequency (`perf record -F`)"},
        {.recorder = "simpleperf",
         .call_chains = "record with `simpleperf record -g`, or with `--call-graph fp`",
         .unwinding = "record with `simpleperf record -g` (`--call-graph dwarf`)",
         .larger_dumps = "record with `simpleperf record --call-graph dwarf,65528`",
         .larger_buffer = "record with a lower frequency (`simpleperf record -f`), or with larger buffers "
                          "(`--user-buffer-size`, `-m 4096`)",
         .lower_frequency =
             "record with a lower frequency (`simpleperf record -f`), or raise `--cpu-percent`",
         .more_samples =
             "record for longer (`simpleperf record --duration`), or with a higher frequency (`-f`)"},
        {.recorder = "hiperf",
         .call_chains = "record with `hiperf record -s dwarf`, or with `-s fp`",
         .unwinding = "record with `hiperf record -s dwarf` (`--call-stack dwarf`)",
         .larger_dumps = "record with `hiperf record -s dwarf,65528`",
         // 1024 pages are the default and the limit (MAX_PERF_MMAP_PAGE in subcommand_record.h).
         .larger_buffer =
             "record with a lower frequency (`hiperf record -f`), and with `-m` at its largest, 1024",
         .lower_frequency = "record with a lower frequency (`hiperf record -f`), or raise `--cpu-limit`",
         .more_samples = "record for longer (`hiperf record -d`), or with a higher frequency (`-f`)"},
    };
    static const struct pc_recorder_advice any = {
        .call_chains = "record with call stacks: `-g` for perf and simpleperf, `-s dwarf` for hiperf",
        .unwinding = "record with DWARF unwinding (`--call-graph dwarf`)",
        .larger_dumps = "record larger stack dumps",
        .larger_buffer = "record with a larger buffer or a lower frequency",
        .lower_frequency = "record with a lower frequency",
        .more_samples = "record for longer, or with a higher frequency"};
    for (size_t i = 0; recorder && i < PC_COUNT(known); i++)
        if (strcmp(recorder, known[i].recorder) == 0)
            return &known[i];
    return &any;
}
