#include "formats/perfdata/write/events.h"

#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/metadata.h"

#define MAX_INTERVAL (UINT64_C(1) << 61)
#define X86_FROM_R8 (UINT64_MAX << 16)

enum {
    SOFTWARE_DUMMY = 9,
    FIRST_MADE_UP_CONFIG = 0x10000,
    UPDATE_NAME = 2,
    MAX_NAME_BYTES = 1000,
    MAX_GROUP_SIZE = 256, // Leaves most of a record to the stack.
    PAGE_BYTES = 4096,
};

void pc_write_as_software_event(const struct pc_perfdata_writer *w, struct pc_written_event *event) {
    event->counter.type = PC_ATTR_SOFTWARE;
    event->counter.config = FIRST_MADE_UP_CONFIG + (uint64_t)(event - w->events.at);
}

/** The tracing data may come before the records, so a tracepoint of a later input is not in it. */
static bool can_have_fields(const struct pc_perfdata_writer *w, const struct pc_counter *counter) {
    if (w->job->options->redact) // `perf script` crashes on a tracepoint whose samples lack its fields.
        return false;
    return w->dialect->holds_tracepoint_formats && !w->started && counter->tracepoint_format &&
           counter->tracepoint_system;
}

struct pc_written_event *pc_write_event(struct pc_perfdata_writer *w, uint32_t event) {
    if (!PC_VEC_COVER(&w->arena, &w->events, event))
        return NULL;
    struct pc_written_event *row = &w->events.at[event];
    if (row->listed)
        return row;
    if (!PC_VEC_PUSH(&w->arena, &w->attrs, event))
        return NULL;
    const struct pc_event_type *type = &w->job->profile->events.at[event];
    struct pc_bytes name = pc_bytes_until_nul(pc_profile_text(w->job->profile, type->name));
    row->name =
        name.size ? pc_arena_text(&w->arena, name.data, PC_MIN(name.size, MAX_NAME_BYTES)) : "unknown";
    row->counter = type->counter;
    row->listed = true;
    bool tracepoint = type->counter.known && type->counter.type == PC_ATTR_TRACEPOINT;
    row->has_fields = tracepoint && can_have_fields(w, &type->counter);
    // perf refuses a tracepoint that has no format (evsel__prepare_tracepoint_event in header.c), and
    // `simpleperf report` takes its name from the format.
    if (!type->counter.known || (tracepoint && !row->has_fields && w->dialect->holds_tracepoint_formats))
        pc_write_as_software_event(w, row);
    if (w->started && w->file.form.piped)
        pc_write_attr_records(w, event);
    return row;
}

static void make_room_for_dumps(struct pc_perfdata_writer *w, const struct pc_counter *counter) {
    if (w->stack_bytes || !counter->user_stack_bytes || !counter->user_regs_mask)
        return;
    w->sample_type |= PC_FIELD_REGS_USER | PC_FIELD_STACK_USER;
    w->regs_mask = counter->user_regs_mask & ~w->spare_regs;
    w->stack_bytes = counter->user_stack_bytes;
}

void pc_write_first_events(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                           const struct pc_sample_payload *payload) {
    struct pc_profile *profile = w->job->profile;
    bool reads = w->dialect->counter_period && payload && payload->counters.size &&
                 profile->events.count <= MAX_GROUP_SIZE;
    w->sample_type = w->dialect->sample_type | (reads ? PC_FIELD_READ : 0);
    if (w->dialect->cpu_is_optional && sample && sample->cpu == PC_NO_ID && !w->job->merging)
        w->sample_type &= ~(uint64_t)PC_FIELD_CPU;
    if (w->dialect->refuses_r8_in_i386 && payload && payload->dump.abi == 1 &&
        pc_metadata_arch(pc_written_metadata(w)) == PC_ARCH_X86_64)
        w->spare_regs = X86_FROM_R8;

    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct pc_event_type *type = &profile->events.at[id];
        bool dummy = type->counter.type == PC_ATTR_SOFTWARE && type->counter.config == SOFTWARE_DUMMY;
        if ((sample && sample->event == id) || (!dummy && (reads || !type->auxiliary))) {
            pc_write_event(w, id);
            make_room_for_dumps(w, &type->counter);
        }
    }
    if (w->attrs.count == 0) // No tool takes a file without an attr.
        pc_write_event(w, 0);
    w->group_size = reads ? w->attrs.count : 0;
    for (size_t i = 0; i < w->group_size; i++)
        pc_written_attr(w, i)->read_along = true;
}

bool pc_written_is_counter(const struct pc_perfdata_writer *w, const struct pc_written_event *event) {
    return event->read_along && !event->sampled && w->job->profile->events.at[event - w->events.at].auxiliary;
}

/** simpleperf and hiperf know an event that is only read along by its huge period, so no other may have
 *  one. */
static struct pc_counter counter_to_write(const struct pc_perfdata_writer *w,
                                          const struct pc_written_event *event) {
    struct pc_counter counter = event->counter;
    if (pc_written_is_counter(w, event)) {
        counter.by_frequency = false;
        counter.interval = w->dialect->counter_period;
    } else if (counter.interval == 0 || counter.interval > MAX_INTERVAL) {
        counter.interval = 1;
    }
    return counter;
}

static uint64_t attr_flags(const struct pc_perfdata_writer *w, const struct pc_counter *counter) {
    return PC_ATTR_MMAP | PC_ATTR_MMAP2 | PC_ATTR_COMM | (counter->by_frequency ? PC_ATTR_FREQ : 0) |
           (counter->exclude_user ? PC_ATTR_EXCLUDE_USER : 0) |
           (counter->exclude_kernel ? PC_ATTR_EXCLUDE_KERNEL : 0) |
           (counter->has_clockid ? PC_ATTR_USE_CLOCKID : 0) | (w->has_forks_or_exits ? PC_ATTR_TASK : 0) |
           (w->has_switches ? PC_ATTR_CONTEXT_SWITCH : 0) |
           (w->dialect->has_sample_id ? PC_ATTR_SAMPLE_ID_ALL : 0);
}

void pc_write_attr(const struct pc_perfdata_writer *w, const struct pc_written_event *event,
                   struct pc_buffer *out) {
    struct pc_counter counter = counter_to_write(w, event);
    size_t start = out->size;
    pc_buffer_le32(out, counter.type);
    pc_buffer_le32(out, PC_WRITTEN_ATTR_BYTES);
    pc_buffer_le64(out, counter.config);
    pc_buffer_le64(out, counter.interval);
    pc_buffer_le64(out, w->sample_type | (event->has_fields ? PC_FIELD_RAW : 0));
    pc_buffer_le64(out, PC_READ_TIME_ENABLED | PC_READ_TIME_RUNNING | PC_READ_ID |
                            (w->group_size ? PC_READ_GROUP : 0));
    pc_buffer_le64(out, attr_flags(w, &counter));
    pc_buffer_fill(out, 0, 32); // From wakeup_events to branch_sample_type.
    pc_buffer_le64(out, w->regs_mask);
    pc_buffer_le32(out, w->stack_bytes);
    pc_buffer_le32(out, counter.has_clockid ? (uint32_t)counter.clockid : 0);
    pc_write_padding(out, start, PC_WRITTEN_ATTR_BYTES);
}

void pc_write_attr_table(struct pc_perfdata_writer *w) {
    struct pc_buffer attr = {.arena = &w->arena};
    for (size_t i = 0; i < w->attrs.count; i++) {
        uint64_t id = pc_written_id(w->attrs.at[i]);
        attr.size = 0;
        pc_write_attr(w, pc_written_attr(w, i), &attr);
        pc_perfile_add_attr(&w->file, pc_buffer_view(&attr), &id, 1);
    }
}

void pc_write_attr_records(struct pc_perfdata_writer *w, uint32_t event) {
    struct pc_buffer *out = pc_perfile_uncompressed(&w->file);
    size_t start = pc_write_record(out, PC_RECORD_ATTR, 0);
    pc_write_attr(w, &w->events.at[event], out);
    pc_buffer_le64(out, pc_written_id(event));
    pc_write_record_end(out, start);

    start = pc_write_record(out, PC_RECORD_EVENT_UPDATE, 0);
    pc_buffer_le64(out, UPDATE_NAME);
    pc_buffer_le64(out, pc_written_id(event));
    pc_write_cstring(out, pc_bytes_str(w->events.at[event].name));
    pc_write_record_end(out, start);
}

void pc_write_event_desc(struct pc_perfdata_writer *w) {
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_EVENT_DESC);
    pc_buffer_le32(out, (uint32_t)w->attrs.count);
    pc_buffer_le32(out, PC_WRITTEN_ATTR_BYTES);
    for (size_t i = 0; i < w->attrs.count; i++) {
        pc_write_attr(w, pc_written_attr(w, i), out);
        pc_buffer_le32(out, 1);
        pc_write_string(w, out, pc_bytes_str(pc_written_attr(w, i)->name));
        pc_buffer_le64(out, pc_written_id(w->attrs.at[i]));
    }
}

static uint32_t count_tracepoints(const struct pc_perfdata_writer *w) {
    uint32_t count = 0;
    for (size_t i = 0; i < w->attrs.count; i++)
        count += pc_written_attr(w, i)->has_fields;
    return count;
}

bool pc_write_has_tracepoints(const struct pc_perfdata_writer *w) {
    return count_tracepoints(w) > 0;
}

static void write_named_blob(struct pc_buffer *out, const char *name, const char *blob) {
    pc_write_cstring(out, pc_bytes_str(name));
    pc_buffer_le64(out, strlen(blob));
    pc_buffer_str(out, blob);
}

void pc_write_tracing_data(const struct pc_perfdata_writer *w, struct pc_buffer *out) {
    enum pc_arch arch = pc_metadata_arch(pc_written_metadata(w));
    unsigned long_bytes = arch == PC_ARCH_X86 || arch == PC_ARCH_ARM ? 4 : 8;
    pc_buffer_str(out, "\x17\x08\x44tracing");
    pc_write_cstring(out, pc_bytes_str("0.5"));
    pc_buffer_char(out, 0); // Little-endian.
    pc_buffer_char(out, (char)long_bytes);
    pc_buffer_le32(out, PAGE_BYTES);
    // No tool needs the layout of the kernel's ring buffer here, except that perf takes from it the size of a
    // long.
    write_named_blob(out, "header_page",
                     pc_arena_printf(out->arena,
                                     "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                                     "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
                                     "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                                     "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
                                     long_bytes, 8 + long_bytes, PAGE_BYTES - 8 - long_bytes));
    write_named_blob(out, "header_event", "");
    pc_buffer_le32(out, 0); // ftrace's own formats.
    pc_buffer_le32(out, count_tracepoints(w));
    for (size_t i = 0; i < w->attrs.count; i++) {
        const struct pc_written_event *event = pc_written_attr(w, i);
        if (!event->has_fields)
            continue;
        pc_write_cstring(out, pc_bytes_str(event->counter.tracepoint_system));
        pc_buffer_le32(out, 1);
        pc_buffer_le64(out, strlen(event->counter.tracepoint_format));
        pc_buffer_str(out, event->counter.tracepoint_format);
    }
    pc_buffer_le32(out, 0); // kallsyms.
    pc_buffer_le32(out, 0); // printk's formats.
}

bool pc_write_is_off_cpu(const struct pc_perfdata_writer *w) {
    const struct pc_profile *profile = w->job->profile;
    for (size_t i = 0; i < profile->inputs.count; i++) {
        if (profile->inputs.at[i].metadata.offcpu == PC_OFFCPU_NOT_TRACED)
            return false;
    }
    return w->job->options->trace_offcpu == PC_OFFCPU_DEFAULT;
}
