#include "formats/perfdata/read/omissions.h"

#include "formats/perfdata/names.h"

#include <inttypes.h>

/** Whether a record is only about the file's own structure, so that no user misses it. */
static bool is_structural(uint32_t type) {
    return type == PC_RECORD_ID_INDEX || type == PC_RECORD_THREAD_MAP || type == PC_RECORD_CPU_MAP ||
           type == PC_RECORD_TIME_CONV || type == PC_RECORD_FINISHED_ROUND || type == PC_RECORD_FINISHED_INIT;
}

static void report_records(const struct pc_omissions *omissions, const struct pc_container *container) {
    struct pc_report *report = container->job->report;
    const uint64_t *counts = omissions->records;
    pc_report_note(report, PC_NOTE_OMITTED, "unknown-records", counts[0], "records of unknown types");
    for (uint32_t type = 1; type < PC_COUNT(omissions->records); type++) {
        const char *name = pc_record_name(container->dialect, type);
        if (!*name)
            pc_report_note(report, PC_NOTE_OMITTED, "unknown-records", counts[type],
                           "records of unknown type %" PRIu32, type);
        else if (container->job->plan.translates && !is_structural(type))
            pc_report_note(report, PC_NOTE_OMITTED, "records", counts[type], "%s records", name);
    }
    pc_report_note(report, PC_NOTE_OMITTED, "hardware-trace", omissions->trace_bytes,
                   "bytes of hardware trace, which perfconv does not decode");
    pc_report_note(report, PC_NOTE_OMITTED, "recorder-filter", omissions->filtered_samples,
                   "samples that perf record --filter did not keep");
}

static uint64_t samples_with(const struct pc_container *container, uint64_t fields) {
    uint64_t count = 0;
    for (size_t i = 0; i < container->attrs.count; i++)
        count += container->attrs.at[i].sample_type & fields ? container->attrs.at[i].samples : 0;
    return count;
}

static void report_unknown_fields(const struct pc_container *container) {
    uint64_t known = PC_FIELDS_KNOWN | (container->dialect == PC_DIALECT_HIPERF ? PC_FIELD_SERVER_PID : 0);
    uint64_t unknown = 0;
    for (size_t i = 0; i < container->attrs.count; i++)
        unknown |= container->attrs.at[i].sample_type & ~known;
    pc_report_note(container->job->report, PC_NOTE_OMITTED, "unknown-fields", pc_bit_count(unknown),
                   "unknown sample fields (sample_type %#" PRIx64 ")", unknown);
}

static void report_fields(const struct pc_omissions *omissions, const struct pc_container *container) {
    static const struct {
        uint64_t fields;
        const char *plural;
    } never_carried[] = {
        {.fields = PC_FIELD_ADDR, .plural = "data addresses"},
        {.fields = PC_FIELD_PHYS_ADDR, .plural = "physical addresses"},
        {.fields = PC_FIELD_WEIGHT | PC_FIELD_WEIGHT_STRUCT, .plural = "latency weights"},
        {.fields = PC_FIELD_DATA_SRC, .plural = "data sources"},
        {.fields = PC_FIELD_TRANSACTION, .plural = "transaction flags"},
        {.fields = PC_FIELD_REGS_INTR, .plural = "sets of interrupt registers"},
        {.fields = PC_FIELD_CGROUP, .plural = "cgroup ids"},
        {.fields = PC_FIELD_DATA_PAGE_SIZE | PC_FIELD_CODE_PAGE_SIZE, .plural = "page sizes"},
        {.fields = PC_FIELD_AUX, .plural = "hardware traces in samples"},
    };
    struct pc_report *report = container->job->report;
    const struct pc_plan *plan = &container->job->plan;
    for (size_t i = 0; i < PC_COUNT(never_carried); i++)
        pc_report_note(report, PC_NOTE_OMITTED, "sample-fields",
                       samples_with(container, never_carried[i].fields), "%s", never_carried[i].plural);
    pc_report_note(report, PC_NOTE_OMITTED, "branch-stacks", omissions->samples_with_branches,
                   "branch stacks");
    pc_report_note(report, PC_NOTE_OMITTED, "registers", omissions->samples_with_registers,
                   "sets of user registers");
    if (!plan->translates && !plan->shows_tracepoint_fields) // A recording's writer tells for itself.
        pc_report_note(report, PC_NOTE_OMITTED, "tracepoint-fields", omissions->samples_with_raw_data,
                       "sets of tracepoint fields");
}

static void warn_of_missing_periods(const struct pc_container *container) {
    for (size_t i = 0; i < container->attrs.count; i++) {
        const struct pc_wire_attr *attr = &container->attrs.at[i];
        if (attr->samples && attr->lacks_periods)
            pc_report_note(container->job->report, PC_NOTE_WARNING, "no-periods", 0,
                           "%.200s was sampled at a frequency but recorded without periods, so each of its "
                           "samples weighs 1",
                           attr->name);
    }
}

static void observe(const struct pc_omissions *omissions, const struct pc_container *container) {
    struct pc_observations *observed = &container->job->report->observed;
    observed->throttles += omissions->records[PC_RECORD_THROTTLE];
    observed->call_chains += samples_with(container, PC_FIELD_CALLCHAIN);
    observed->registers += samples_with(container, PC_FIELD_REGS_INTR);
    observed->payloads += omissions->samples_with_raw_data;
    for (size_t i = 0; i < container->attrs.count; i++)
        if (container->attrs.at[i].sample_type & PC_FIELD_STACK_USER)
            observed->dump_bytes = PC_MAX(observed->dump_bytes, container->attrs.at[i].sample_stack_user);
}

void pc_omissions_report(const struct pc_omissions *omissions, const struct pc_container *container) {
    observe(omissions, container);
    report_records(omissions, container);
    if (container->job->plan.verbatim)
        return;
    report_unknown_fields(container);
    warn_of_missing_periods(container);
    if (container->job->plan.keeps_stacks) // Else there is no output that could have held them.
        report_fields(omissions, container);
}
