#include "formats/perfdata/read/events.h"

#include "core/base/text.h"
#include "formats/perfdata/names.h"

static void read_ids(struct pc_cursor *body, struct pc_event *out) {
    out->pid = (int32_t)pc_cursor_u32(body);
    out->tid = (int32_t)pc_cursor_u32(body);
}

static struct pc_bytes read_name(struct pc_cursor *body) {
    return pc_bytes_until_nul(pc_cursor_bytes(body, body->left));
}

uint32_t pc_perfdata_map_prot(const struct pc_container *container, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(container, record);
    pc_cursor_bytes(&body, 56);
    return record->type == PC_RECORD_MMAP2 ? pc_cursor_u32(&body) : 0;
}

static void read_map(const struct pc_record *record, struct pc_cursor *body, struct pc_event *out) {
    struct pc_map_event *map = &out->map;
    out->kind = PC_EVENT_MAP;
    read_ids(body, out);
    *map = (struct pc_map_event){.time_ns = out->time_ns,
                                 .kernel = (record->misc & PC_MISC_MODE_MASK) == PC_MISC_KERNEL,
                                 .executable = !(record->misc & PC_MISC_MMAP_DATA)};
    map->start = pc_cursor_u64(body);
    map->length = pc_cursor_u64(body);
    map->pgoff = pc_cursor_u64(body);
    if (record->type == PC_RECORD_MMAP2) {
        if (record->misc & PC_MISC_MMAP_BUILD_ID) {
            uint8_t id_bytes = pc_cursor_u8(body);
            map->build_id =
                pc_bytes_first(pc_bytes_after(pc_cursor_bytes(body, 3 + PC_BUILD_ID_BYTES), 3), id_bytes);
        } else {
            map->device_major = pc_cursor_u32(body);
            map->device_minor = pc_cursor_u32(body);
            map->inode = pc_cursor_u64(body);
            map->inode_generation = pc_cursor_u64(body);
        }
        map->executable = pc_cursor_u32(body) & PC_PROT_EXEC;
        pc_cursor_u32(body);
    }
    map->path = read_name(body);
    if (!map->kernel)
        return;
    map->kind = PC_MODULE_KERNEL_MODULE;
    map->executable = true;
    // A symbol's name may follow, as in "[kernel.kallsyms]_text", and `pgoff` is then its address
    // (machine__process_kernel_mmap_event in perf's util/machine.c).
    if (pc_bytes_starts(map->path, "[kernel.kallsyms")) {
        map->kind = PC_MODULE_KERNEL;
        map->anchor = map->path;
        pc_text_split(&map->anchor, ']');
        map->path = pc_bytes_str("[kernel.kallsyms]");
    }
}

static void read_task(const struct pc_record *record, struct pc_cursor *body, struct pc_event *out) {
    out->kind = record->type == PC_RECORD_FORK ? PC_EVENT_FORK : PC_EVENT_EXIT;
    out->pid = (int32_t)pc_cursor_u32(body);
    out->fork.ppid = (int32_t)pc_cursor_u32(body);
    out->tid = (int32_t)pc_cursor_u32(body);
    out->fork.ptid = (int32_t)pc_cursor_u32(body);
    // perf marks the forks that it makes up for running processes, whose own mappings follow
    // (machine__process_fork_event in its util/machine.c).
    out->fork.copies_mappings = !(record->misc & PC_MISC_FORK_EXEC);
    uint64_t time_ns = pc_cursor_u64(body);
    out->time_ns = out->time_ns ? out->time_ns : time_ns;
}

static void read_lost(const struct pc_container *container, const struct pc_record *record,
                      struct pc_cursor *body, struct pc_event *out) {
    out->kind = PC_EVENT_LOST;
    uint32_t attr =
        record->type == PC_RECORD_LOST ? pc_map_get(&container->attr_of_id, pc_cursor_u64(body), 0) : 0;
    out->attr = attr ? attr - 1 : out->attr;
}

bool pc_perfdata_event(struct pc_perfdata_reader *reader, const struct pc_record *record,
                       struct pc_event *out) {
    const struct pc_container *container = reader->container;
    struct pc_sample_id id = pc_sample_id_parse(container, record->bytes);
    struct pc_cursor body = pc_record_body(container, record);
    *out = (struct pc_event){.attr = id.attr,
                             .pid = id.pid,
                             .tid = id.tid,
                             .cpu = id.cpu,
                             .time_ns = id.time == UINT64_MAX ? 0 : id.time};
    switch (record->type) {
    case PC_RECORD_MMAP:
    case PC_RECORD_MMAP2:
        read_map(record, &body, out);
        return true;
    case PC_RECORD_COMM:
        out->kind = PC_EVENT_COMM;
        read_ids(&body, out);
        out->comm.name = read_name(&body);
        out->comm.exec = record->misc & PC_MISC_COMM_EXEC;
        return true;
    case PC_RECORD_FORK:
    case PC_RECORD_EXIT:
        read_task(record, &body, out);
        return true;
    case PC_RECORD_SWITCH:
    case PC_RECORD_SWITCH_CPU_WIDE:
        out->kind = PC_EVENT_SWITCH;
        out->context_switch.out = record->misc & PC_MISC_SWITCH_OUT;
        out->context_switch.preempted = record->misc & PC_MISC_SWITCH_PREEMPTED;
        if (id.tid != PC_NO_ID) // Else nothing says whose it is.
            return true;
        break;
    case PC_RECORD_LOST:
    case PC_RECORD_LOST_SAMPLES:
        read_lost(container, record, &body, out);
        out->lost_samples = pc_perfdata_count_lost(reader, record);
        return out->lost_samples != 0;
    default:
        break;
    }
    if (record->type < PC_COUNT(reader->omissions.records))
        reader->omissions.records[record->type]++;
    else if (!*pc_record_name(container->dialect, record->type))
        reader->omissions.records[0]++;
    return false;
}

struct pc_bytes pc_perfdata_little_endian(const struct pc_container *container, struct pc_bytes words,
                                          struct pc_buffer *storage) {
    if (!container->header.big_endian)
        return words;
    storage->size = 0;
    for (struct pc_cursor c = pc_container_cursor(container, words); c.left;)
        pc_buffer_le64(storage, pc_cursor_u64(&c));
    return pc_buffer_view(storage);
}

// `perf record --off-cpu` gives its sums such times, so that they sort last (OFF_CPU_TIMESTAMP in perf's
// util/bpf_off_cpu.c).
#define FIRST_DUMMY_TIME (UINT64_MAX << 32)

/** Counts the fields that an output may have no place for. */
static void count_fields(struct pc_perfdata_reader *reader, const struct pc_wire_sample *sample) {
    struct pc_wire_attr *attr = &reader->container->attrs.at[sample->attr];
    struct pc_omissions *omissions = &reader->omissions;
    attr->samples++;
    reader->job->report->observed.stack_dumps += sample->stack.size != 0;
    reader->job->report->observed.registers += sample->regs.size != 0;
    omissions->samples_with_branches += sample->branches.size != 0;
    // If an attr asks for raw data and its event has none, the kernel writes 4 bytes of padding.
    omissions->samples_with_raw_data += sample->raw.size > 4;
    // A single one is arm64's link register, which `perf record -g` adds to complete the stack.
    omissions->samples_with_registers += sample->regs.size > 8 && !(attr->sample_type & PC_FIELD_STACK_USER);
}

void pc_perfdata_sample(struct pc_perfdata_reader *reader, const struct pc_record *record,
                        const struct pc_wire_sample *sample, struct pc_event *out) {
    const struct pc_container *container = reader->container;
    unsigned mode = record->misc & PC_MISC_MODE_MASK;
    out->kind = PC_EVENT_SAMPLE;
    out->attr = sample->attr;
    out->pid = sample->pid;
    out->tid = sample->tid;
    out->cpu = sample->cpu;
    out->time_ns = sample->time >= FIRST_DUMMY_TIME ? 0 : sample->time;
    count_fields(reader, sample);
    static const struct pc_sample_event
        blank; // gcc clears a literal with an instruction that is slow to start.
    out->sample = blank;
    out->sample.block = record->block;
    out->sample.period = sample->period;
    out->sample.leaf = sample->ip;
    out->sample.leaf_context = mode == PC_MISC_KERNEL ? PC_CONTEXT_KERNEL
                               : mode == PC_MISC_USER ? PC_CONTEXT_USER
                                                      : PC_CONTEXT_NOWHERE;
    out->sample.payload.raw = sample->raw;
    out->sample.payload.raw_big_endian = container->header.big_endian;
    if (sample->abi)
        out->sample.payload.dump =
            (struct pc_stack_dump){.abi = sample->abi == 1 ? 1 : 2,
                                   .big_endian = container->header.big_endian,
                                   .regs_mask = container->attrs.at[sample->attr].sample_regs_user,
                                   .regs = pc_perfdata_little_endian(container, sample->regs, &reader->regs),
                                   .stack = sample->stack};
}

struct pc_last_value {
    uint64_t value;
    uint32_t gaps_before;
};

bool pc_perfdata_counter_increase(struct pc_perfdata_reader *reader, struct pc_read_value read, int32_t tid,
                                  uint32_t gaps_before, uint64_t *out) {
    uint32_t row = pc_map_get(&reader->last_value_rows, read.id, (uint32_t)tid);
    if (!row) {
        row = (uint32_t)reader->last_values.count + 1;
        if (!PC_VEC_RESIZE(&reader->arena, &reader->last_values, row) ||
            !pc_map_put(&reader->arena, &reader->last_value_rows, read.id, (uint32_t)tid, row))
            return false;
    }
    struct pc_last_value last = reader->last_values.at[row - 1];
    reader->last_values.at[row - 1] = (struct pc_last_value){.value = read.value, .gaps_before = gaps_before};
    *out = read.value >= last.value ? read.value - last.value
                                    : read.value; // It starts again where a tid is reused.
    return last.gaps_before == gaps_before && (read.value | last.value) <= INT64_MAX;
}

struct pc_bytes pc_perfdata_counters(struct pc_perfdata_reader *reader, const struct pc_wire_sample *sample) {
    const struct pc_container *container = reader->container;
    reader->counters.size = 0;
    for (size_t i = 0, count = pc_read_count(&container->attrs.at[sample->attr], sample->read); i < count;
         i++) {
        struct pc_read_value read = pc_read_value(container, sample, i);
        uint32_t attr = pc_map_get(&container->attr_of_id, read.id, 0);
        uint64_t increase = 0;
        if (attr && pc_perfdata_counter_increase(reader, read, 0, container->gaps, &increase)) {
            pc_buffer_le64(&reader->counters, attr - 1);
            pc_buffer_le64(&reader->counters, increase);
        }
    }
    return pc_buffer_view(&reader->counters);
}
