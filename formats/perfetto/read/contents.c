#include "formats/perfetto/read/contents.h"

#include "core/base/text.h"
#include "formats/perfetto/read/packet.h"

enum { MOST_SOURCES_BYTES = 300, MOST_SOURCE_BYTES = 64, HEAP_GRAPH = 56 };

void pc_perfetto_contents_init(struct pc_perfetto_contents *contents, struct pc_arena *arena) {
    *contents = (struct pc_perfetto_contents){.sources.arena = arena};
}

bool pc_perfetto_add_config(struct pc_perfetto_contents *contents, struct pc_bytes message) {
    enum { DATA_SOURCES = 2, SOURCE_CONFIG = 1, NAME = 1 };
    struct pc_perfetto_list sources = pc_perfetto_list_of(message, DATA_SOURCES);
    for (struct pc_bytes bytes; pc_perfetto_next_bytes(&sources, &bytes);) {
        struct pc_perfetto_message source, config;
        if (!pc_perfetto_parse(&source, bytes) ||
            !pc_perfetto_parse(&config, pc_perfetto_bytes(&source, SOURCE_CONFIG)))
            return false;
        const struct pc_bytes name = pc_bytes_until_nul(pc_perfetto_bytes(&config, NAME));
        contents->has_profiler |= pc_bytes_is(name, "linux.perf") || pc_bytes_is(name, "android.heapprofd");
        if (name.size && !contents->has_config && contents->sources.size < MOST_SOURCES_BYTES) {
            pc_buffer_str(&contents->sources, contents->sources.size ? ", " : "");
            pc_buffer_bytes(&contents->sources, pc_bytes_first(name, MOST_SOURCE_BYTES));
        }
    }
    contents->has_config = true;
    return !sources.fields.failed;
}

bool pc_perfetto_add_system_info(struct pc_perfetto_contents *contents, struct pc_job *job,
                                 struct pc_bytes message) {
    enum { UNAME = 1, FINGERPRINT = 2, SERVICE_VERSION = 4, SDK_VERSION = 5, CPU_COUNT = 8 };
    enum { RELEASE = 3, MACHINE = 4 };
    struct pc_perfetto_message info, uname;
    if (!pc_perfetto_parse(&info, message) || !pc_perfetto_parse(&uname, pc_perfetto_bytes(&info, UNAME)))
        return false;
    if (contents->has_system_info)
        return true;
    contents->has_system_info = true;
    struct pc_arena *arena = &job->profile->arena;
    struct pc_metadata *metadata = &pc_job_input(job)->metadata;
    pc_metadata_set(arena, metadata, PC_META_KERNEL, pc_perfetto_bytes(&uname, RELEASE));
    pc_metadata_set(arena, metadata, PC_META_ARCH, pc_perfetto_bytes(&uname, MACHINE));
    const struct pc_bytes version = pc_perfetto_bytes(&info, SERVICE_VERSION);
    pc_metadata_set(arena, metadata, PC_META_RECORDER_VERSION,
                    pc_bytes_after(version, pc_bytes_starts(version, "Perfetto ") ? strlen("Perfetto ") : 0));
    // For a long fingerprint, Android 12 has an error message here.
    if (pc_text_contains(pc_perfetto_bytes(&info, FINGERPRINT), "/"))
        pc_metadata_set(arena, metadata, PC_META_OS_BUILD, pc_perfetto_bytes(&info, FINGERPRINT));
    if (pc_perfetto_number(&info, SDK_VERSION))
        metadata->text[PC_META_SDK_VERSION] =
            pc_arena_printf(arena, "%u", (unsigned)pc_perfetto_number(&info, SDK_VERSION));
    metadata->cpu_count = (uint32_t)pc_perfetto_number(&info, CPU_COUNT);
    return true;
}

static void list_contents(const struct pc_perfetto_contents *contents, struct pc_buffer *out) {
    static const struct {
        uint32_t kind;
        const char *what;
    } kinds[] = {
        {.kind = PC_PERFETTO_FTRACE, .what = "ftrace events"},
        {.kind = 11, .what = "track events"},
        {.kind = 5, .what = "Chrome's events"},
        {.kind = HEAP_GRAPH, .what = "a Java heap dump"},
        {.kind = 76, .what = "frame timelines"},
        {.kind = 39, .what = "Android's log"},
        {.kind = 52, .what = "GPU counters"},
        {.kind = 53, .what = "GPU render stages"},
        {.kind = 38, .what = "battery counters"},
        {.kind = 40, .what = "power rails"},
        {.kind = 7, .what = "system statistics"},
        {.kind = 9, .what = "process statistics"},
        {.kind = PC_PERFETTO_PROCESS_TREE, .what = "lists of processes"},
        {.kind = PC_PERFETTO_SYMBOLS, .what = "symbols"},
        {.kind = PC_PERFETTO_DEOBFUSCATION, .what = "original names of Java methods"},
    };
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (contents->packets[kinds[i].kind])
            pc_buffer_printf(out, "%s%s", out->size ? ", " : "", kinds[i].what);
}

void pc_perfetto_explain_no_samples(struct pc_perfetto_contents *contents, struct pc_job *job) {
    struct pc_buffer held = {.arena = contents->sources.arena};
    list_contents(contents, &held);
    if (contents->sources.size)
        pc_buffer_printf(&held, "%s, from the data sources %s", held.size ? "" : "other packets",
                         pc_buffer_cstr(&contents->sources));
    if (held.size)
        pc_report_note(job->report, PC_NOTE_HINT, "no-samples", 0,
                       "A Perfetto trace without samples: it holds %s. ui.perfetto.dev shows those.",
                       pc_buffer_cstr(&held));
    const char *advice =
        "To record samples, add the data source linux.perf with callstack_sampling, or "
        "android.heapprofd; in an app, ask ProfilingManager for stack sampling or a heap profile.";
    if (contents->has_profiler)
        advice =
            "Its profiler gave no samples: the app has to be running, and to be profileable or debuggable.";
    else if (!contents->has_config &&
             contents->packets[PC_PERFETTO_SYMBOLS] + contents->packets[PC_PERFETTO_DEOBFUSCATION])
        advice = "Names belong with their trace: join the files with cat, or put them in one zip or tar.";
    pc_report_note(job->report, PC_NOTE_HINT, "no-samples", 0, "%s", advice);
}
