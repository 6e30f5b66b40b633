// The registry's entry for the .htrace of OpenHarmony's hiprofiler, which SmartPerf and DevEco Studio open.
//
// It holds the data of many plugins, of which two have stacks. The native hook's allocations are read here.
// hiperf's recording is a section, which core hands to the reader of that format.
#include "core/base/text.h"
#include "formats/htrace/hook.h"
#include "formats/htrace/sections.h"

enum { MOST_PLUGINS_NAMED = 12, LONGEST_PLUGIN_NAME = 64 };

static enum pc_match probe(struct pc_bytes head) {
    return pc_bytes_starts(head, PC_HTRACE_MAGIC) ? PC_MATCH_CERTAIN : PC_MATCH_NO;
}

static bool next_section(struct pc_source *source, struct pc_embedded *out) {
    struct pc_htrace_section section = {.offset = out->offset, .size = out->size};
    while (pc_htrace_next_section(source, NULL, &section)) {
        if (section.type == PC_HTRACE_HIPERF && section.size) {
            *out = (struct pc_embedded){.offset = section.offset, .size = section.size, .format = "hiperf"};
            return true;
        }
    }
    return false;
}

/** What a trace holds, for the case that it is no samples. */
struct contents {
    struct pc_strings plugins;
    struct pc_buffer list;
    bool has_hiperf;
};

static void add_plugin(struct contents *contents, struct pc_bytes name) {
    const size_t known = contents->plugins.rows.count;
    if (known > MOST_PLUGINS_NAMED || pc_bytes_ends(name, "_config"))
        return;
    name = pc_bytes_first(name, LONGEST_PLUGIN_NAME);
    if (pc_strings_intern(contents->list.arena, &contents->plugins, name) >= PC_MAX(known, 1)) {
        pc_buffer_str(&contents->list, contents->list.size ? ", " : "");
        pc_text_printable(&contents->list, name);
    }
}

/** `contents` is NULL in the second pass, which takes the events. The first takes the tables, as they may
 * come after the events that use them, and reports the damage. */
static void go_through(struct pc_source *source, struct pc_hook *hook, struct contents *contents) {
    struct pc_report *report = contents ? hook->job->report : NULL;
    for (struct pc_htrace_section section = {0}; pc_htrace_next_section(source, report, &section);) {
        if (contents && section.type != PC_HTRACE_MESSAGES)
            add_plugin(contents, pc_bytes_str(section.plugin));
        if (contents)
            contents->has_hiperf |= section.type == PC_HTRACE_HIPERF && section.size;
        for (struct pc_htrace_message message; pc_htrace_next_message(source, report, &section, &message);) {
            if (contents)
                add_plugin(contents, message.plugin);
            (contents ? pc_hook_take_tables : pc_hook_take_events)(hook, &message);
        }
    }
}

static void read_trace(struct pc_feed *feed, struct pc_source *source) {
    struct pc_job *job = feed->job;
    struct pc_arena arena = {.ctx = job->ctx};
    struct contents contents = {.list.arena = &arena};
    struct pc_hook hook;
    pc_hook_init(&hook, feed, &arena);
    const uint64_t damage_before = job->report->damage_count;
    go_through(source, &hook, &contents);
    if (hook.has_events) {
        go_through(source, &hook, NULL);
        pc_hook_feed(&hook, job->report->damage_count == damage_before && !source->wrapper_damage);
    }
    if (!contents.has_hiperf && pc_job_input(job)->samples_read == 0)
        pc_report_note(job->report, PC_NOTE_HINT, "no-samples", 0,
                       "the trace holds %s%s; for stacks, record with hiperf-plugin or nativehook in the "
                       "configuration of hiprofiler_cmd, or with Hiperf or Native Memory in SmartPerf",
                       contents.list.size ? "the data of " : "no plugin's data",
                       pc_buffer_cstr(&contents.list));
    pc_arena_release(&arena);
}

const struct pc_format pc_format_htrace = {
    .info = {.name = "htrace",
             .summary = "SmartPerf's traces, with hiperf's samples and the native hook's allocations",
             .extensions = (const char *const[]){NULL},
             .readable = true},
    .probe = probe,
    .next_section = next_section,
    .read = read_trace,
};
