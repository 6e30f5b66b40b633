#include "options.h"

#include <string.h>

const struct pc_cli_command_row pc_cli_commands[] = {
    {PC_CLI_CONVERT, "", "[options] [INPUT...]", "convert a recording, or merge several",
     "  perfconv perf.data -o profile.pb.gz\n"
     "  perfconv perf.data --symdir app/build -o flame.html\n"
     "  perfconv --to top --comm RenderThread perf.data\n"
     "  perfconv --to perf android.data -o linux.data\n"
     "  perf record -g -o - ./program | perfconv --to firefox -o profile.json.gz\n"},
    {PC_CLI_INFO, "info", "[--json] INPUT...", "what is in a recording, and its health",
     "  perfconv info perf.data\n"},
    {PC_CLI_DUMP, "dump", "[--json] INPUT", "every attr, feature and record",
     "  perfconv dump perf.data | less\n"},
    {PC_CLI_DIFF, "diff", "[options] BASE NEW", "what changed between two profiles",
     "  perfconv diff --fail-above 5 before.data after.data\n"},
    {PC_CLI_BATCH, "batch", "-o DIR [INPUT...]", "many recordings, one output each",
     "  perfconv batch --timeout 60 -o profiles uploads > rows.jsonl\n"
     "  find uploads -name perf.data | perfconv batch --to jsonl -o tables\n"},
    {PC_CLI_FORMATS, "formats", "", "what can be read and written", "  perfconv formats\n"},
    {0},
};

enum {
    CONVERTS = PC_CLI_CONVERT | PC_CLI_BATCH,
    RESOLVES = CONVERTS | PC_CLI_INFO | PC_CLI_DIFF | PC_CLI_PERF_TO_PROFILE,
    READS = RESOLVES | PC_CLI_DUMP,
    ALL = READS | PC_CLI_FORMATS,
};

#define OWN(field) offsetof(struct pc_cli_settings, field)
#define LIB(field) OWN(options.field)
#define HEADING(title) \
    { "", NULL, PC_CLI_HEADING, 0, 0, title, 0 }
#define FLAG(names, commands, field, help) \
    { names, NULL, PC_CLI_SET, commands, field, help, 0 }
#define VALUE(names, value, kind, commands, field, help) \
    { names, value, PC_CLI_##kind, commands, field, help, 0 }
#define FROM(least, names, value, kind, commands, field, help) \
    { names, value, PC_CLI_##kind, commands, field, help, least }

// clang-format off
const struct pc_cli_option pc_cli_options[] = {
    HEADING("Input and output"),
    VALUE("-i --input --record-file", "FILE", INPUTS, READS, OWN(inputs),
          "an input; - is standard input (default: standard input if it is a pipe or a file, else perf.data)"),
    VALUE("-o --output --output-file", "FILE", STRING, READS, OWN(output),
          "where to write; for batch, a folder (default: standard output)"),
    VALUE("--from", "FORMAT", STRING, READS, LIB(from), "the input's format (default: detected)"),
    VALUE("--to", "FORMAT", STRING, CONVERTS | PC_CLI_DIFF, LIB(to),
          "the output's format (default: what its extension means, else pprof)"),
    FLAG("--json", PC_CLI_INFO | PC_CLI_DUMP | PC_CLI_DIFF, LIB(json), "info, dump and diff: write JSON"),
    VALUE("--report", "FILE", STRING, READS & ~PC_CLI_BATCH, OWN(report),
          "write the whole report as JSON, also on failure"),
    FLAG("--raw", RESOLVES, LIB(raw), "stacks as recorded: nothing hidden, merged, added or weighted"),
    FLAG("--strict", READS, LIB(strict), "fail on damage, and on any lost sample, frame or name"),
    FLAG("--salvage-unverified", READS, LIB(salvage_unverified),
         "convert an input whose checksum is wrong, though the result may be wrong too"),
    FLAG("--keep-going", PC_CLI_CONVERT, LIB(keep_going), "merge the inputs that can be read, and list the others"),
    VALUE("-j --jobs", "N", COUNT, READS, OWN(jobs), "threads to use (default: one for each core)"),
    FLAG("-q --quiet", READS, OWN(quiet), "print errors only"),
    FLAG("-f --force", PC_CLI_PERF_TO_PROFILE, OWN(force), "overwrite the output"),
    FLAG("-h --help", ALL, OWN(help), "print this help"),
    FLAG("-V --version", ALL, OWN(version), "print the version, and what was built in"),

    HEADING("Names and unwinding"),
    VALUE("--symfs", "DIR", STRING, RESOLVES, LIB(symfs),
          "look for binaries under DIR, and not among this machine's own files"),
    VALUE("--symdir", "DIR", STRINGS, RESOLVES, LIB(symdirs), "search DIR for binaries by build id"),
    VALUE("--symbol-dir", "DIR,...", COMMA_STRINGS, RESOLVES, LIB(symdirs), "as --symdir"),
    FLAG("--host-files", RESOLVES, LIB(host_files),
         "use this machine's binaries, and files beside an input (default, except in batch)"),
    VALUE("--kallsyms", "FILE", STRING, RESOLVES, LIB(kallsyms), "the kernel's symbols"),
    VALUE("--vmlinux", "FILE", STRING, RESOLVES, LIB(vmlinux), "the kernel's image"),
    VALUE("--proguard-mapping-file", "FILE", STRINGS, RESOLVES, LIB(proguard_mapping_files),
          "restore Java names from a ProGuard or R8 mapping"),
    VALUE("--proguard-dir", "DIR", STRING, RESOLVES, LIB(proguard_dir),
          "choose each app's ProGuard or R8 mapping from DIR"),
    VALUE("--name-cache", "FILE", STRINGS, RESOLVES, LIB(name_caches), "restore ArkTS names from a nameCache.json"),
    VALUE("--source-map", "FILE", STRINGS, RESOLVES, LIB(source_maps),
          "restore ArkTS files and lines from a sourceMaps.map"),
    FLAG("--debuginfod", RESOLVES, LIB(debuginfod), "fetch missing binaries from $DEBUGINFOD_URLS"),
    FLAG("--no-inline", RESOLVES, LIB(no_inline), "skip source lines and inlined calls"),
    FLAG("--no-demangle", RESOLVES, LIB(no_demangle), "keep C++ and Rust names mangled"),
    FROM(PC_UNWIND_ALWAYS, "--unwind", NULL, MODE, RESOLVES, LIB(unwind),
         "unwind stack dumps within one dialect too"),
    FROM(PC_UNWIND_NEVER, "--no-unwind --disable-unwind", NULL, MODE, RESOLVES, LIB(unwind),
         "leave stack dumps as they are"),

    HEADING("Frames and weights"),
    FLAG("--show-art-frames", RESOLVES, LIB(show_art_frames), "keep the ART and ArkTS interpreters' frames"),
    VALUE("--no-show-art-frames", NULL, CLEAR, RESOLVES, LIB(show_art_frames), "hide them (the default)"),
    FROM(PC_OFFCPU_ON, "--trace-offcpu", "on-cpu|off-cpu|on-off-cpu|mixed-on-off-cpu", CHOICE, RESOLVES,
         LIB(trace_offcpu), "which time to show, where time off the CPU was recorded"),
    VALUE("--remove-method", "REGEX", STRINGS, RESOLVES, LIB(remove_methods), "drop the frames that match"),
    VALUE("--aggregate-threads", "REGEX", STRINGS, RESOLVES, LIB(aggregate_threads),
          "show the threads that match as one"),
    VALUE("--tagroot", "comm|thread_comm", COMMA_STRINGS, RESOLVES, LIB(tagroots),
          "add a root frame for the process or the thread"),
    FROM(1, "--max-chain-length", "N", COUNT, RESOLVES, LIB(max_chain_length), 
         "keep the leaf and the N outermost callers"),
    VALUE("--remove-gaps", "N", COUNT, RESOLVES, LIB(remove_gaps),
          "drop a thread's runs of up to N incomplete stacks"),
    FLAG("--mark-incomplete", RESOLVES, LIB(mark_incomplete), "add a root frame to stacks that end early"),
    FLAG("--show-event-counters", RESOLVES, LIB(show_event_counters),
         "show the counters that were read with each sample"),
    FLAG("--unify-events", RESOLVES, LIB(unify_events), "give like events one name, as a merge does"),
    VALUE("--granularity", "address|line|function", CHOICE, RESOLVES, LIB(granularity),
          "how finely frames are told apart (default: address)"),
    FLAG("--no-thread-labels", RESOLVES, LIB(no_thread_labels), "sum over threads, processes and recordings"),

    HEADING("Filters"),
    VALUE("--event", "NAME", STRINGS, RESOLVES, LIB(events), "only this event"),
    VALUE("--pid --include-pid --pids", "IDS", IDS, RESOLVES, LIB(include_pids),
          "only these processes, such as 12,40-45"),
    VALUE("--tid --include-tid --tids", "IDS", IDS, RESOLVES, LIB(include_tids), "only these threads"),
    VALUE("--exclude-pid", "IDS", IDS, RESOLVES, LIB(exclude_pids), "not these processes"),
    VALUE("--exclude-tid", "IDS", IDS, RESOLVES, LIB(exclude_tids), "not these threads"),
    VALUE("--cpu", "IDS", IDS, RESOLVES, LIB(cpus), "only these CPUs"),
    VALUE("--comm --include-thread-name", "REGEX", STRINGS, RESOLVES, LIB(include_thread_names),
          "only threads whose name matches"),
    VALUE("--comms", "NAME,...", COMMA_NAMES, RESOLVES, LIB(include_thread_names),
          "only threads of exactly these names"),
    VALUE("--exclude-thread-name", "REGEX", STRINGS, RESOLVES, LIB(exclude_thread_names),
          "no threads whose name matches"),
    VALUE("--include-process-name", "REGEX", STRINGS, RESOLVES, LIB(include_process_names),
          "only processes whose name matches"),
    VALUE("--exclude-process-name", "REGEX", STRINGS, RESOLVES, LIB(exclude_process_names),
          "no processes whose name matches"),
    VALUE("--dso", "PATH", STRINGS, RESOLVES, LIB(dsos), "only this module"),
    VALUE("--dsos", "PATH,...", COMMA_STRINGS, RESOLVES, LIB(dsos), "as --dso"),
    VALUE("--focus", "REGEX", STRINGS, RESOLVES, LIB(focus), "only stacks with a function that matches"),
    VALUE("--ignore", "REGEX", STRINGS, RESOLVES, LIB(ignore), "no stacks with a function that matches"),
    VALUE("--time", "START,END", TIME, RESOLVES, OWN(options),
          "only these seconds, counted from the first sample; either may be left out"),
    VALUE("--filter-file", "FILE", STRING, RESOLVES, LIB(filter_file), "time ranges, in simpleperf's format"),

    HEADING("For some formats"),
    FLAG("-z --compress", CONVERTS, LIB(compress), "perf and simpleperf: zstd; hiperf: gzip"),
    FLAG("--decompress", CONVERTS, LIB(decompress), "unpack, in a copy within one dialect"),
    FLAG("--legacy-symbols", CONVERTS, LIB(legacy_symbols), "simpleperf: FILE in place of FILE2, for old readers"),
    FLAG("--dedup-stack", CONVERTS, LIB(dedup_stack), "hiperf: keep stacks in a table"),
    FLAG("--percpu-samples", CONVERTS, LIB(percpu_samples), "firefox: a track for each CPU"),
    FLAG("--annotate-frames", CONVERTS, LIB(annotate_frames), "folded: the suffixes _[k], _[j] and _[i]"),
    FLAG("--each-sample", CONVERTS, LIB(each_sample), "jsonl: a row for each sample, in place of sums"),
    FROM(1, "--rows", "N", COUNT, CONVERTS | PC_CLI_DIFF, LIB(rows), "top and diff: the length of the table"),

    HEADING("For diff"),
    FLAG("--normalize", PC_CLI_DIFF, LIB(normalize), "scale BASE to the total of NEW"),
    VALUE("--fail-above", "PERCENT", DECIMAL, PC_CLI_DIFF, LIB(fail_above),
          "exit with 4 if a function's share grew by more points than this, beyond noise"),

    HEADING("For batch"),
    VALUE("--timeout", "SECONDS", DECIMAL, PC_CLI_BATCH, OWN(timeout_seconds),
          "give up on an input after this long"),
    FLAG("-0 --null", PC_CLI_BATCH, OWN(null_separated), "paths on standard input end in NUL"),

    HEADING("Limits"),
    VALUE("--max-memory", "SIZE", SIZE64, READS, LIB(max_memory_bytes),
          "memory for one job, such as 512M or 4G"),
    VALUE("--max-unpacked", "SIZE", SIZE64, READS, LIB(max_unpacked_bytes), "what an input may unpack to"),
    FROM(1, "--max-stack-depth", "N", COUNT, READS, LIB(max_stack_depth), "frames in a stack"),
    VALUE("--max-name-length", "SIZE", SIZE32, READS, LIB(max_name_bytes), "the length of a name"),
    FROM(1, "--max-events", "N", COUNT, READS, LIB(max_events), "kinds of event"),
    FROM(1, "--max-nesting", "N", COUNT, READS, LIB(max_nesting), "containers within containers"),
    FLAG("--no-files", READS & ~PC_CLI_BATCH, LIB(no_files), "open no path: use standard input and output alone"),

    HEADING("Accepted for simpleperf's scripts"),
    VALUE("--ndk-path", "DIR", IGNORED, RESOLVES, 0, "ignored: binaries are read in process"),
    VALUE("--show-tracing-data", NULL, IGNORED, RESOLVES, 0, "ignored: use jsonl with --each-sample"),
    VALUE("--log", "LEVEL", IGNORED, RESOLVES, 0, "ignored"),
    {0},
};
// clang-format on

static bool same_name(const char *ours, const char *given, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (ours[i] != (given[i] == '_' ? '-' : given[i]))
            return false;
    }
    return true;
}

const struct pc_cli_option *pc_cli_find_option(const char *name, size_t size) {
    for (const struct pc_cli_option *option = pc_cli_options; option->help; option++) {
        for (const char *at = option->names; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            if (length == size && same_name(at, name, size))
                return option;
            at += length;
        }
    }
    return NULL;
}
