#include "core/job/info_output.h"

#include "core/base/text.h"
#include "core/os/system.h"

#include <inttypes.h>
#include <time.h>

enum { BUSIEST_SHOWN = 5, BUSIEST_LISTED = 20, MODULES_SHOWN = 8 };

/** In ISO 8601, to the second; "" if unknown. */
static const char *start_time(const struct pc_input_info *input, char text[static 32]) {
    int64_t seconds = (int64_t)(pc_input_wall_start_ns(input) / 1000000000);
    struct tm parts;
    return seconds > 0 && pc_os_to_calendar(seconds, &parts) &&
                   strftime(text, 32, "%Y-%m-%dT%H:%M:%SZ", &parts)
               ? text
               : "";
}

/* ---- For people ---- */

static void add_text(struct pc_buffer *out, const char *text) {
    pc_text_printable(out, pc_bytes_str(text));
}

static void add_percent(struct pc_buffer *out, double percent) {
    pc_buffer_fill(out, ' ', (size_t)(percent < 99.95) + (percent < 9.95));
    pc_buffer_fixed(out, percent, 1);
    pc_buffer_char(out, '%');
}

static void add_share(struct pc_buffer *out, uint64_t part, uint64_t whole) {
    add_percent(out, whole ? 100.0 * (double)part / (double)whole : 0);
}

/** One line of the values that are known; PC_META_COUNT ends the list. */
static void add_metadata(struct pc_buffer *out, const struct pc_metadata *metadata, const char *label,
                         const char *separator, const enum pc_metadata_key *which) {
    bool any = false;
    for (; *which != PC_META_COUNT; which++) {
        if (!metadata->text[*which])
            continue;
        if (any)
            pc_buffer_str(out, separator);
        else
            pc_buffer_printf(out, "  %-10s ", label);
        add_text(out, metadata->text[*which]);
        any = true;
    }
    pc_buffer_str(out, any ? "\n" : "");
}

#define KEYS(...) ((const enum pc_metadata_key[]){__VA_ARGS__, PC_META_COUNT})

static void describe_run(const struct pc_input_info *input, bool misleads, struct pc_buffer *out) {
    const struct pc_metadata *metadata = &input->metadata;
    add_text(out, input->name);
    pc_buffer_printf(out, ": %s, %s\n", input->format,
                     input->damaged    ? "damaged"
                     : input->salvaged ? "salvaged from a damaged recording"
                     : misleads        ? "undamaged, but see Health below"
                                       : "sound");
    add_metadata(out, metadata, "Recorder", " ", KEYS(PC_META_RECORDER, PC_META_RECORDER_VERSION));
    add_metadata(out, metadata, "Device", ", ",
                 KEYS(PC_META_DEVICE, PC_META_HOSTNAME, PC_META_ARCH, PC_META_CPU));
    add_metadata(out, metadata, "OS", ", ", KEYS(PC_META_OS_VERSION, PC_META_OS_BUILD));
    add_metadata(out, metadata, "Kernel", "", KEYS(PC_META_KERNEL));
    add_metadata(out, metadata, "App", ", ", KEYS(PC_META_APP, PC_META_APP_VERSION, PC_META_APP_TYPE));
    add_metadata(out, metadata, "Command", "", KEYS(PC_META_COMMAND));
    char started[32];
    if (*start_time(input, started))
        pc_buffer_printf(out, "  Started    %s\n", started);
    if (pc_input_duration_ns(input)) {
        pc_buffer_str(out, "  Duration   ");
        pc_buffer_fixed(out, (double)pc_input_duration_ns(input) / 1e9, 3);
        pc_buffer_str(out, metadata->system_wide ? " s, system-wide\n" : " s\n");
    }
}

static void describe_events(const struct pc_info *s, struct pc_buffer *out) {
    const struct pc_profile *profile = s->job->profile;
    pc_buffer_printf(out, "\nEvents\n  %12s %20s\n", "samples", "total");
    for (uint32_t id = 1; id < profile->events.count; id++) {
        struct pc_info_event sums = id < s->events.count ? s->events.at[id] : (struct pc_info_event){0};
        pc_buffer_printf(out, "  %12" PRIu64 " %20" PRId64 "  ", sums.samples, sums.period);
        add_text(out, pc_profile_cstr(profile, profile->events.at[id].name));
        pc_buffer_str(out, pc_event_in_nanoseconds(profile, id) ? " (ns)\n" : "\n");
    }
    if (s->switches)
        pc_buffer_printf(out, "  and %" PRIu64 " context switch%s\n", s->switches,
                         s->switches == 1 ? "" : "es");
}

static void describe_busiest(const struct pc_info *s, bool threads, struct pc_buffer *out) {
    const struct pc_profile *profile = s->job->profile;
    const pc_info_shares *shares = threads ? &s->threads : &s->processes;
    if (shares->count)
        pc_buffer_printf(out, "\n%s (%zu), the busiest first\n", threads ? "Threads" : "Processes",
                         shares->count);
    for (size_t i = 0; i < PC_MIN(shares->count, BUSIEST_SHOWN); i++) {
        const struct pc_thread *thread = &profile->threads.at[shares->at[i].thread];
        pc_buffer_str(out, "  ");
        add_share(out, shares->at[i].samples, s->job->report->samples.written);
        pc_buffer_printf(out, " %8" PRId32 "  ", threads ? thread->tid : thread->pid);
        add_text(out, pc_profile_cstr(profile, threads ? thread->name : thread->process_name));
        pc_buffer_char(out, '\n');
    }
}

static void describe_unnamed(const struct pc_report *report, struct pc_buffer *out) {
    if (report->unnamed.count)
        pc_buffer_printf(
            out, "\nModules with addresses that lack names (%" PRIu64 "), by their share of the weight\n",
            report->unnamed.count + report->unnamed_unlisted);
    for (size_t i = 0; i < PC_MIN(report->unnamed.count, MODULES_SHOWN); i++) {
        const struct pc_unnamed_module *module = &report->unnamed.at[i];
        pc_buffer_str(out, "  ");
        add_percent(out, module->percent);
        pc_buffer_str(out, "  ");
        add_text(out, module->path);
        pc_buffer_printf(out, ": %" PRIu64 " %s, %s, build id ", module->addresses,
                         module->addresses == 1 ? "address" : "addresses",
                         pc_unnamed_reason_name(module->reason));
        add_text(out, *module->build_id ? module->build_id : "unknown");
        pc_buffer_str(out, "\n          ");
        add_text(out, module->advice);
        pc_buffer_char(out, '\n');
    }
    if (report->unnamed.count > MODULES_SHOWN)
        pc_buffer_str(out, "  --json lists the others\n");
}

static void describe_private_matter(const pc_private_items *items, struct pc_buffer *out) {
    pc_buffer_str(out, items->count ? "\nPrivate matter, which --redact leaves out of a conversion\n" : "");
    for (size_t i = 0; i < items->count; i++) {
        pc_buffer_str(out, "  ");
        add_text(out, items->at[i].text);
        pc_buffer_char(out, '\n');
    }
}

static bool has_wrong_stacks(const struct pc_report *report) {
    for (size_t i = 0; i < report->findings.count; i++)
        if (report->findings.at[i].code == PC_FINDING_BROKEN_STACKS ||
            report->findings.at[i].code == PC_FINDING_CUT_STACKS)
            return true;
    return false;
}

void pc_info_write_text(const struct pc_info *info, struct pc_buffer *out) {
    const struct pc_report *report = info->job->report;
    describe_run(pc_job_input(info->job), has_wrong_stacks(report), out);
    describe_events(info, out);
    describe_busiest(info, false, out);
    describe_busiest(info, true, out);
    pc_buffer_str(out, "\nHealth\n  ");
    add_share(out, report->samples.lost, report->samples.lost + report->samples.read);
    pc_buffer_printf(out, " of the samples were lost by the recorder (%" PRIu64 ")\n  ",
                     report->samples.lost);
    add_share(out, info->cut_stacks, report->samples.written);
    pc_buffer_printf(out, " of the stacks are known to be cut short (%" PRIu64 ")\n  ", info->cut_stacks);
    add_share(out, info->named_frames, info->frames);
    pc_buffer_printf(out, " of the frames have names (%" PRIu64 " of %" PRIu64 ")\n", info->named_frames,
                     info->frames);
    pc_report_describe_notes(report, out);
    describe_unnamed(report, out);
    describe_private_matter(&info->private_matter, out);
}

/* ---- For programs ---- */

static void run_json(const struct pc_input_info *input, struct pc_json *json) {
    pc_json_string(json, "input", input->name);
    pc_json_string(json, "format", input->format);
    pc_json_string(json, "status", input->damaged ? "damaged" : input->salvaged ? "salvaged" : "ok");
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        pc_json_string(json, pc_metadata_name(key), input->metadata.text[key]);
    char started[32];
    pc_json_string(json, "started", *start_time(input, started) ? started : NULL);
    pc_json_uint(json, "duration_ns", pc_input_duration_ns(input));
    pc_json_bool(json, "system_wide", input->metadata.system_wide);
    pc_json_open(json, "meta_info", '{');
    for (size_t i = 0; i < input->metadata.other.count; i++)
        pc_json_string(json, input->metadata.other.at[i].key, input->metadata.other.at[i].value);
    pc_json_close(json, '}');
}

static void events_json(const struct pc_info *s, struct pc_json *json) {
    const struct pc_profile *profile = s->job->profile;
    pc_json_open(json, "events", '[');
    for (uint32_t id = 1; id < s->events.count; id++) {
        if (s->events.at[id].samples == 0 && s->events.at[id].period == 0)
            continue;
        pc_json_open(json, NULL, '{');
        pc_json_bytes(json, "name", pc_profile_text(profile, profile->events.at[id].name));
        if (profile->events.at[id].counted)
            pc_json_uint(json, "samples", s->events.at[id].samples);
        else
            pc_json_string(json, "samples", NULL);
        pc_json_int(json, "period", s->events.at[id].period);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

static void busiest_json(const struct pc_info *s, bool threads, struct pc_json *json) {
    const struct pc_profile *profile = s->job->profile;
    const pc_info_shares *shares = threads ? &s->threads : &s->processes;
    pc_json_uint(json, threads ? "thread_count" : "process_count", shares->count);
    pc_json_open(json, threads ? "busiest_threads" : "busiest_processes", '[');
    for (size_t i = 0; i < PC_MIN(shares->count, BUSIEST_LISTED); i++) {
        const struct pc_thread *thread = &profile->threads.at[shares->at[i].thread];
        pc_json_open(json, NULL, '{');
        pc_json_int(json, "pid", thread->pid);
        if (threads)
            pc_json_int(json, "tid", thread->tid);
        pc_json_bytes(json, "name", pc_profile_text(profile, threads ? thread->name : thread->process_name));
        pc_json_uint(json, "samples", shares->at[i].samples);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

static void private_matter_json(const pc_private_items *items, struct pc_json *json) {
    pc_json_open(json, "private", '[');
    for (size_t i = 0; i < items->count; i++) {
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "code", items->at[i].code);
        pc_json_string(json, "text", items->at[i].text);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

void pc_info_write_json(const struct pc_info *info, struct pc_buffer *out) {
    struct pc_json json = {.out = out};
    pc_json_open(&json, NULL, '{');
    run_json(pc_job_input(info->job), &json);
    events_json(info, &json);
    busiest_json(info, false, &json);
    busiest_json(info, true, &json);
    pc_json_uint(&json, "context_switches", info->switches);
    pc_json_uint(&json, "lost_samples", info->job->report->samples.lost);
    pc_json_uint(&json, "throttles", info->job->report->observed.throttles);
    pc_json_uint(&json, "cut_stacks", info->cut_stacks);
    pc_json_uint(&json, "frames", info->frames);
    pc_json_uint(&json, "named_frames", info->named_frames);
    private_matter_json(&info->private_matter, &json);
    pc_report_notes_json(info->job->report, &json);
    pc_json_close(&json, '}');
    pc_json_end_line(&json);
}
