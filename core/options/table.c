#include "core/options/table.h"

#include <string.h>

enum {
    WRITING_JOBS = PC_JOB_CONVERT | PC_JOB_DIFF,
    NAMING_JOBS = WRITING_JOBS | PC_JOB_INFO,
    ALL_JOBS = NAMING_JOBS | PC_JOB_DUMP,
};

// What follows `help` in a row sets further fields by name, and has to include the stage.
#define OPTION(names_, value_, kind_, field_, help_, ...) \
    { \
        .info.names = (names_), .info.value = (value_), .info.help = (help_), .info.group = GROUP, \
        .info.is_list = PC_OPTION_##kind_ >= PC_OPTION_STRINGS, .kind = PC_OPTION_##kind_, \
        .field = offsetof(struct pc_options, field_), __VA_ARGS__ \
    }
#define FLAG(names, field, help, ...) OPTION(names, NULL, FLAG, field, help, __VA_ARGS__)

#define READ .stage = PC_STAGE_READ, .info.jobs = ALL_JOBS
#define NAME .stage = PC_STAGE_NAME, .info.jobs = NAMING_JOBS
#define TRANSFORM .stage = PC_STAGE_TRANSFORM, .info.jobs = WRITING_JOBS
#define WRITE(jobs_) .stage = PC_STAGE_WRITE, .info.jobs = (jobs_)
#define WRITE_AS(formats_) WRITE(PC_JOB_CONVERT), .info.formats = (formats_)
#define PATHS .names_paths = true
#define ENDS_COPY .ends_plain_copy = true

// clang-format off
const struct pc_option pc_option_table[] = {
#define GROUP "Input and output"
    OPTION("--from", "FORMAT", STRING, from, "the input's format (default: detected)", READ),
    OPTION("--to", "FORMAT", STRING, to, "the output's format (default: what its extension means, else pprof)",
           WRITE(WRITING_JOBS)),
    FLAG("--json", json, "info, dump, top and diff: write JSON", WRITE(ALL_JOBS), .info.formats = "top"),
    FLAG("--redact", redact, "leave out stack memory, registers, payloads, the command, host, device, folders and "
         "kernel addresses", WRITE(WRITING_JOBS), ENDS_COPY),
    OPTION("--metadata", "FILE", STRING, metadata, "columns for each input, such as its device, in JSON Lines",
           NAME, PATHS, ENDS_COPY),
    FLAG("--raw", raw, "stacks as recorded: nothing hidden, merged, added or weighted", NAME),
    FLAG("--strict", strict, "fail on damage, and on any lost sample, frame or name", READ),
    FLAG("--salvage-unverified", salvage_unverified,
         "convert an input whose checksum is wrong, though the result may be wrong too", READ),
    FLAG("--keep-going", keep_going, "merge the inputs that can be read, and list the others",
         .stage = PC_STAGE_READ, .info.jobs = WRITING_JOBS),
    OPTION("-j --jobs", "N", THREADS, threads, "threads to use (default: one for each core)", READ),

#undef GROUP
#define GROUP "Names and unwinding"
    OPTION("--symfs", "DIR", STRING, symfs, "look for binaries under DIR, and not among this machine's own files",
           NAME, PATHS),
    OPTION("--symdir", "PATH", STRINGS, symdirs, "search PATH, a folder, archive or file, for binaries by build id",
           NAME, PATHS, ENDS_COPY),
    OPTION("--symbol-dir", "DIR,...", COMMA_STRINGS, symdirs, "as --symdir", NAME, ENDS_COPY),
    FLAG("--host-files", host_files,
         "use this machine's binaries, and files beside an input (the default, except in batch)", NAME),
    OPTION("--kallsyms", "FILE", STRING, kallsyms, "the kernel's symbols", NAME, PATHS),
    OPTION("--vmlinux", "FILE", STRING, vmlinux, "the kernel's image", NAME, PATHS),
    OPTION("--proguard-mapping-file", "FILE", STRINGS, proguard_mapping_files,
           "restore Java names from a ProGuard or R8 mapping", TRANSFORM, PATHS, ENDS_COPY),
    OPTION("--proguard-dir", "DIR", STRING, proguard_dir, "choose each app's ProGuard or R8 mapping from DIR",
           TRANSFORM, PATHS, ENDS_COPY),
    OPTION("--name-cache", "FILE", STRINGS, name_caches, "restore ArkTS names from a nameCache.json",
           TRANSFORM, PATHS, ENDS_COPY),
    OPTION("--source-map", "FILE", STRINGS, source_maps, "restore ArkTS files and lines from a sourceMaps.map",
           TRANSFORM, PATHS, ENDS_COPY),
    FLAG("--debuginfod", debuginfod, "fetch missing binaries from $DEBUGINFOD_URLS", NAME, ENDS_COPY),
    FLAG("--no-inline", no_inline, "skip source lines and inlined calls", NAME),
    FLAG("--no-demangle", no_demangle, "keep C++ and Rust names mangled", NAME),
    OPTION("--unwind", NULL, MODE, unwind, "unwind stack dumps within one dialect too",
           NAME, ENDS_COPY, .least = PC_UNWIND_ALWAYS),
    OPTION("--no-unwind --disable-unwind", NULL, MODE, unwind, "leave stack dumps as they are",
           NAME, .least = PC_UNWIND_NEVER),

#undef GROUP
#define GROUP "Frames and weights"
    FLAG("--show-art-frames", show_art_frames, "keep the ART and ArkTS interpreters' frames", TRANSFORM),
    OPTION("--no-show-art-frames", NULL, NEGATION, show_art_frames, "hide them (the default)", TRANSFORM),
    OPTION("--trace-offcpu", "on-cpu|off-cpu|on-off-cpu|mixed-on-off-cpu", CHOICE, trace_offcpu,
           "which time to show, where time off the CPU was recorded", TRANSFORM, ENDS_COPY, .least = PC_OFFCPU_ON),
    OPTION("--remove-method", "REGEX", STRINGS, remove_methods, "drop the frames that match", TRANSFORM, ENDS_COPY),
    OPTION("--aggregate-threads", "REGEX", STRINGS, aggregate_threads, "show the threads that match as one",
           TRANSFORM, ENDS_COPY),
    OPTION("--tagroot", "comm|thread_comm", COMMA_STRINGS, tagroots, "add a root frame for the process or the thread",
           TRANSFORM, ENDS_COPY),
    OPTION("--max-chain-length", "N", COUNT, max_chain_length, "keep the leaf and the N outermost callers",
           TRANSFORM, ENDS_COPY, .least = 1),
    OPTION("--remove-gaps", "N", COUNT, remove_gaps, "drop a thread's runs of up to N incomplete stacks",
           TRANSFORM, ENDS_COPY),
    FLAG("--mark-incomplete", mark_incomplete, "add a root frame to stacks that end early", TRANSFORM, ENDS_COPY),
    FLAG("--show-event-counters", show_event_counters, "show the counters that were read with each sample",
         TRANSFORM, ENDS_COPY),
    FLAG("--unify-events", unify_events, "give like events one name, as a merge does", TRANSFORM, ENDS_COPY),
    OPTION("--granularity", "address|line|function", CHOICE, granularity,
           "how finely frames are told apart (default: address)", TRANSFORM, ENDS_COPY),
    FLAG("--no-thread-labels", no_thread_labels, "sum over threads, processes and recordings", TRANSFORM, ENDS_COPY),

#undef GROUP
#define GROUP "Filters"
#define SELECT .stage = PC_STAGE_TRANSFORM, .info.jobs = NAMING_JOBS, ENDS_COPY
#define FILTER(names, value, kind, field, help) OPTION(names, value, kind, field, help, SELECT)
    FILTER("--event", "NAME", STRINGS, events, "only this event"),
    FILTER("--pid --include-pid --pids", "IDS", IDS, include_pids, "only these processes, such as 12,40-45"),
    FILTER("--tid --include-tid --tids", "IDS", IDS, include_tids, "only these threads"),
    FILTER("--exclude-pid", "IDS", IDS, exclude_pids, "not these processes"),
    FILTER("--exclude-tid", "IDS", IDS, exclude_tids, "not these threads"),
    FILTER("--cpu", "IDS", IDS, cpus, "only these CPUs"),
    FILTER("--comm --include-thread-name", "REGEX", STRINGS, include_thread_names, "only threads whose name matches"),
    FILTER("--comms", "NAME,...", COMMA_NAMES, include_thread_names, "only threads of exactly these names"),
    FILTER("--exclude-thread-name", "REGEX", STRINGS, exclude_thread_names, "no threads whose name matches"),
    FILTER("--include-process-name", "REGEX", STRINGS, include_process_names, "only processes whose name matches"),
    FILTER("--exclude-process-name", "REGEX", STRINGS, exclude_process_names, "no processes whose name matches"),
    FILTER("--dso", "PATH", STRINGS, dsos, "only this module"),
    FILTER("--dsos", "PATH,...", COMMA_STRINGS, dsos, "as --dso"),
    FILTER("--focus", "REGEX", STRINGS, focus, "only stacks with a function that matches"),
    FILTER("--ignore", "REGEX", STRINGS, ignore, "no stacks with a function that matches"),
    FILTER("--time", "START,END", TIME, time_start_ns,
           "only this span, such as 1.5s,1800ms after the first sample, or timestamps as perf script prints them; "
           "either end may be left out"),
    FILTER("--where", "COLUMN=VALUE", STRINGS, where, "only recordings with this value, such as app_version=42"),
    OPTION("--filter-file", "FILE", STRING, filter_file, "time ranges, in simpleperf's format", SELECT, PATHS),

#undef GROUP
#define GROUP "For some formats"
    FLAG("-z --compress", compress, "perf and simpleperf: zstd; hiperf: gzip", WRITE_AS("perf simpleperf hiperf")),
    FLAG("--decompress", decompress, "unpack, in a copy within one dialect", WRITE_AS("perf simpleperf hiperf")),
    FLAG("--legacy-symbols", legacy_symbols, "simpleperf: FILE in place of FILE2, for old readers",
         WRITE_AS("simpleperf"), ENDS_COPY),
    FLAG("--dedup-stack", dedup_stack, "hiperf: keep stacks in a table", WRITE_AS("hiperf"), ENDS_COPY),
    FLAG("--percpu-samples", percpu_samples, "firefox: a track for each CPU", WRITE_AS("firefox")),
    FLAG("--annotate-frames", annotate_frames, "folded: the suffixes _[k], _[j] and _[i]", WRITE_AS("folded")),
    FLAG("--each-sample", each_sample, "jsonl: a row for each sample, in place of sums", WRITE_AS("jsonl")),
    OPTION("--label", "KEY=VALUE", STRINGS, labels, "pprof: add a label to every sample", WRITE_AS("pprof")),
    FLAG("--standard-types", standard_types, "pprof: one CPU event, as samples/count and cpu/nanoseconds",
         WRITE_AS("pprof")),

#undef GROUP
#define GROUP "Tables"
#define TABLES WRITE(WRITING_JOBS), .info.formats = "top"
    OPTION("--sort", "self|total", CHOICE, sort, "the weight to sort by", TABLES, .least = PC_SORT_SELF),
    OPTION("--by", "WHAT", STRING, by,
           "a row for each function (the default), line, file, module, thread or process, or for each value of a "
           "recording's column, such as device", TABLES),
    OPTION("--rows", "N", COUNT, rows, "the length of the table", TABLES, .least = 1),
    OPTION("--callers", "REGEX", STRING, callers, "who calls the functions that match", WRITE_AS("top")),
    OPTION("--callees", "REGEX", STRING, callees, "what the functions that match call", WRITE_AS("top")),
    FLAG("--tree", tree, "the call tree", WRITE_AS("top")),
    OPTION("--min-percent", "PERCENT", SHARE, min_percent, "leave out what weighs less", WRITE_AS("top")),
    OPTION("--source", "REGEX", STRING, source, "the source of the functions that match, with weights",
           WRITE_AS("top")),
    OPTION("--source-dir", "DIR", STRINGS, source_dirs, "look for source files under DIR", WRITE_AS("top"), PATHS),
    FLAG("--csv", csv, "write CSV, as an output named .csv does", TABLES),
    FLAG("--markdown", markdown, "write Markdown, as an output named .md does", TABLES),
    OPTION("--width", "COLUMNS", COUNT, width, "shorten names so that rows fit (default: a terminal's width)", TABLES),
    FLAG("--full-names", full_names, "never shorten a name", WRITE(WRITING_JOBS),
         .info.formats = "top flamegraph"),

#undef GROUP
#define GROUP "For diff"
    FLAG("--normalize", normalize, "scale BASE to the total of NEW", WRITE(PC_JOB_DIFF)),
    OPTION("--fail-above", "PERCENT", THRESHOLD, fail_above,
           "exit with 4 if the total, or a function alone or with its callees, grew by more than PERCENT of the "
           "base's total", WRITE(PC_JOB_DIFF)),

#undef GROUP
#define GROUP "Limits"
    OPTION("--max-memory", "SIZE", SIZE64, max_memory_bytes, "memory for one job, such as 512M or 4G", READ),
    OPTION("--max-unpacked", "SIZE", SIZE64, max_unpacked_bytes, "what an input may unpack to", READ),
    OPTION("--max-stack-depth", "N", COUNT, max_stack_depth, "frames in a stack", READ, .least = 1),
    OPTION("--max-name-length", "SIZE", SIZE32, max_name_bytes, "the length of a name", READ),
    OPTION("--max-events", "N", COUNT, max_events, "kinds of event", READ, .least = 1),
    OPTION("--max-nesting", "N", COUNT, max_nesting, "containers within containers", READ, .least = 1),
    FLAG("--no-files", no_files, "open no path: use standard input and output alone", READ),
    {.info.names = NULL},
};
// clang-format on

static bool is_spelling_of(const char *given, const char *name, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (name[i] != (given[i] == '_' ? '-' : given[i]))
            return false;
    return given[length] == '\0';
}

const struct pc_option *pc_option_named(const char *name) {
    for (const struct pc_option *option = pc_option_table; option->info.names; option++) {
        for (const char *at = option->info.names; *at; at += strspn(at, " ")) {
            at += *name == '-' ? 0 : strspn(at, "-");
            size_t length = strcspn(at, " ");
            if (is_spelling_of(name, at, length))
                return option;
            at += length;
        }
    }
    return NULL;
}

static const char *const *list_of(const struct pc_option *option, const struct pc_options *options) {
    return *(const char *const *const *)pc_option_field(option, options);
}

bool pc_option_is_set(const struct pc_option *option, const struct pc_options *options) {
    const void *field = pc_option_field(option, options);
    switch (option->kind) {
    case PC_OPTION_FLAG:
        return *(const bool *)field;
    case PC_OPTION_NEGATION:
        return false;
    case PC_OPTION_MODE:
        return *(const unsigned *)field == option->least;
    case PC_OPTION_CHOICE:
    case PC_OPTION_THREADS:
        return *(const unsigned *)field != 0;
    case PC_OPTION_STRING:
        return *(const char *const *)field != NULL;
    case PC_OPTION_COUNT:
    case PC_OPTION_SIZE32:
        return *(const uint32_t *)field != 0;
    case PC_OPTION_SIZE64:
        return *(const uint64_t *)field != 0;
    case PC_OPTION_SHARE:
        return *(const double *)field != 0;
    case PC_OPTION_THRESHOLD:
        return options->has_fail_above;
    case PC_OPTION_TIME:
        return options->time_start_ns || options->time_end_ns;
    case PC_OPTION_STRINGS:
    case PC_OPTION_COMMA_STRINGS:
    case PC_OPTION_COMMA_NAMES:
        return list_of(option, options) && *list_of(option, options);
    case PC_OPTION_IDS:
        return ((const struct pc_ranges *)field)->count != 0;
    }
    return false;
}

bool pc_options_allow_plain_copy(const struct pc_options *options) {
    for (const struct pc_option *option = pc_option_table; option->info.names; option++)
        if (option->ends_plain_copy && pc_option_is_set(option, options))
            return false;
    return !options->provider; // It stands for --symdir and --proguard-dir.
}

static void describe_value(const struct pc_option *option, const struct pc_options *options,
                           struct pc_buffer *out) {
    const void *field = pc_option_field(option, options);
    switch (option->kind) {
    case PC_OPTION_FLAG:
    case PC_OPTION_NEGATION:
    case PC_OPTION_MODE:
        break; // That it is set says all.
    case PC_OPTION_CHOICE:
    case PC_OPTION_COUNT:
    case PC_OPTION_THREADS:
    case PC_OPTION_SIZE32:
        pc_buffer_add(out, field, sizeof(uint32_t));
        break;
    case PC_OPTION_SIZE64:
    case PC_OPTION_SHARE:
    case PC_OPTION_THRESHOLD:
        pc_buffer_add(out, field, sizeof(uint64_t));
        break;
    case PC_OPTION_TIME:
        pc_buffer_le64(out, options->time_start_ns);
        pc_buffer_le64(out, options->time_end_ns);
        pc_buffer_char(out, (char)options->time_is_absolute);
        break;
    case PC_OPTION_STRING:
        pc_buffer_printf(out, "%s%c", *(const char *const *)field, '\0');
        break;
    case PC_OPTION_STRINGS:
    case PC_OPTION_COMMA_STRINGS:
    case PC_OPTION_COMMA_NAMES:
        for (const char *const *item = list_of(option, options); *item; item++)
            pc_buffer_printf(out, "+%s%c", *item, '\0');
        break;
    case PC_OPTION_IDS: {
        const struct pc_ranges *ranges = field;
        pc_buffer_le64(out, ranges->count);
        pc_buffer_add(out, ranges->at, ranges->count * sizeof *ranges->at);
        break;
    }
    }
}

void pc_options_describe_reading(const struct pc_options *options, struct pc_buffer *out) {
    pc_buffer_add(out, (const void *)&options->provider, sizeof options->provider);
    pc_buffer_add(out, (const void *)&options->provider_user, sizeof options->provider_user);
    for (const struct pc_option *option = pc_option_table; option->info.names; option++) {
        // --redact is the writers' concern and a transform too.
        const bool is_only_for_writers = option->stage == PC_STAGE_WRITE && !option->ends_plain_copy;
        if (is_only_for_writers || option->kind == PC_OPTION_THREADS || !pc_option_is_set(option, options))
            continue;
        pc_buffer_printf(out, "%s=", option->info.names);
        describe_value(option, options, out);
    }
}

const struct pc_option_info *pc_option_at(size_t index) {
    return index + 1 < PC_COUNT(pc_option_table) ? &pc_option_table[index].info : NULL;
}

const struct pc_option_info *pc_option_find(const char *name) {
    const struct pc_option *option = name ? pc_option_named(name) : NULL;
    return option ? &option->info : NULL;
}

const char *pc_options_path_at(const struct pc_options *options, size_t index,
                               const struct pc_option_info **option_out) {
    for (const struct pc_option *option = pc_option_table; option->info.names; option++) {
        if (!option->names_paths || !pc_option_is_set(option, options))
            continue;
        const char *const *paths =
            option->info.is_list ? list_of(option, options) : pc_option_field(option, options);
        for (size_t i = 0; option->info.is_list ? paths[i] != NULL : i == 0; i++) {
            if (index-- != 0)
                continue;
            if (option_out)
                *option_out = &option->info;
            return paths[i];
        }
    }
    return NULL;
}
