#include "formats/perfdata/read/record.h"

enum { BRANCH_BYTES = 24 };

#define FIXED_FIELDS \
    ((uint64_t)(PC_FIELD_IDENTIFIER | PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_ADDR | \
                PC_FIELD_ID | PC_FIELD_STREAM_ID | PC_FIELD_CPU | PC_FIELD_PERIOD))

/** The index of the attr with that id, plus 1; or 0. The records that perf makes up have id 0, which stands
 *  for the first attr (evlist__event2evsel in perf's util/evlist.c). */
static uint32_t find_attr(const struct pc_container *container, uint64_t id) {
    uint32_t found = pc_map_get(&container->attr_of_id, id, 0);
    return found ? found : id == 0;
}

struct read_layout {
    size_t head_bytes, value_bytes, id_at;
};

static struct read_layout read_layout_of(uint64_t format) {
    size_t times = (size_t)8 * pc_bit_count(format & (PC_READ_TIME_ENABLED | PC_READ_TIME_RUNNING));
    size_t value = 8 + (size_t)8 * pc_bit_count(format & (PC_READ_ID | PC_READ_LOST));
    return format & PC_READ_GROUP
               ? (struct read_layout){.head_bytes = 8 + times, .value_bytes = value, .id_at = 8}
               : (struct read_layout){.value_bytes = value + times, .id_at = 8 + times};
}

static struct pc_bytes take_read(struct pc_cursor *c, uint64_t format) {
    struct read_layout layout = read_layout_of(format);
    const uint8_t *start = c->pos;
    struct pc_cursor head = pc_cursor_sub(c, layout.head_bytes);
    pc_cursor_array(c, format & PC_READ_GROUP ? pc_cursor_u64(&head) : 1, layout.value_bytes);
    return pc_bytes_of(start, (size_t)(c->pos - start));
}

size_t pc_read_count(const struct pc_wire_attr *attr, struct pc_bytes read) {
    struct read_layout layout = read_layout_of(attr->read_format);
    return pc_bytes_after(read, layout.head_bytes).size / layout.value_bytes;
}

struct pc_read_value pc_read_value(const struct pc_container *container, const struct pc_wire_sample *sample,
                                   size_t index) {
    uint64_t format = container->attrs.at[sample->attr].read_format;
    struct read_layout layout = read_layout_of(format);
    const uint8_t *at = sample->read.data + layout.head_bytes + index * layout.value_bytes;
    bool big_endian = container->header.big_endian;
    return (struct pc_read_value){.value = pc_load64(at, big_endian),
                                  .id = format & PC_READ_ID ? pc_load64(at + layout.id_at, big_endian)
                                                            : sample->id};
}

static struct pc_bytes take_branches(struct pc_cursor *c, uint64_t branch_sample_type) {
    uint64_t count = pc_cursor_u64(c);
    pc_cursor_bytes(c, branch_sample_type & PC_BRANCH_HW_INDEX ? 8 : 0);
    return pc_cursor_array(c, count, BRANCH_BYTES);
}

static struct pc_bytes take_stack(struct pc_cursor *c) {
    struct pc_bytes stack = pc_cursor_bytes(c, pc_cursor_u64(c));
    uint64_t valid = stack.size ? pc_cursor_u64(c) : 0;
    return pc_bytes_of(stack.data, (size_t)PC_MIN(stack.size, valid));
}

static struct pc_bytes take_later_fields(struct pc_cursor *c, const struct pc_wire_attr *attr) {
    const uint8_t *start = c->pos;
    uint64_t fields = attr->sample_type;
    pc_cursor_bytes(c, fields & (PC_FIELD_WEIGHT | PC_FIELD_WEIGHT_STRUCT) ? 8 : 0);
    pc_cursor_array(c, pc_bit_count(fields & (PC_FIELD_DATA_SRC | PC_FIELD_TRANSACTION)), 8);
    if (fields & PC_FIELD_REGS_INTR && pc_cursor_u64(c))
        pc_cursor_array(c, pc_bit_count(attr->sample_regs_intr), 8);
    pc_cursor_array(c,
                    pc_bit_count(fields & (PC_FIELD_PHYS_ADDR | PC_FIELD_CGROUP | PC_FIELD_DATA_PAGE_SIZE |
                                           PC_FIELD_CODE_PAGE_SIZE)),
                    8);
    if (fields & PC_FIELD_AUX)
        pc_cursor_bytes(c, pc_cursor_u64(c));
    return pc_bytes_of(start, (size_t)(c->pos - start));
}

static inline uint64_t word_at(struct pc_bytes bytes, size_t offset, bool big_endian) {
    return offset ? pc_load64(bytes.data + offset, big_endian) : 0;
}

static inline int32_t id_at(struct pc_bytes bytes, size_t offset, size_t within, bool big_endian) {
    return offset ? (int32_t)pc_load32(bytes.data + offset + within, big_endian) : PC_NO_ID;
}

/** All attrs of a file agree on where the id is. */
static uint32_t attr_of_sample(const struct pc_container *container, struct pc_bytes bytes) {
    size_t at = container->attrs.at[0].layout.id;
    if (container->attrs.count == 1 || at == 0 || at + 8 > bytes.size)
        return 1;
    return find_attr(container, word_at(bytes, at, container->header.big_endian));
}

uint64_t pc_wire_sample_time(const struct pc_container *container, struct pc_bytes bytes) {
    uint32_t found = attr_of_sample(container, bytes);
    size_t at = container->attrs.at[found ? found - 1 : 0].layout.time;
    return at + 8 <= bytes.size ? word_at(bytes, at, container->header.big_endian) : 0;
}

static inline void parse_fixed_fields(const struct pc_wire_attr *attr, struct pc_bytes bytes, bool big_endian,
                                      struct pc_wire_sample *out) {
    const struct pc_sample_layout layout = attr->layout;
    out->ip = word_at(bytes, layout.ip, big_endian);
    out->pid = id_at(bytes, layout.tid, 0, big_endian);
    out->tid = id_at(bytes, layout.tid, 4, big_endian);
    out->time = word_at(bytes, layout.time, big_endian);
    out->id = word_at(bytes, layout.id, big_endian);
    out->cpu = id_at(bytes, layout.cpu, 0, big_endian);
    out->period = layout.period ? word_at(bytes, layout.period, big_endian) : attr->implied_period;
}

/** Parses the fields after the branch stack, and returns whether they fit. */
static inline bool parse_rest(const struct pc_container *container, const struct pc_wire_attr *attr,
                              struct pc_cursor c, size_t record_bytes, struct pc_wire_sample *out) {
    const uint64_t fields = attr->sample_type;
    const struct pc_bytes none = pc_bytes_of(c.pos, 0);
    out->abi = fields & PC_FIELD_REGS_USER ? pc_cursor_u64(&c) : 0;
    out->regs = out->abi ? pc_cursor_array(&c, pc_bit_count(attr->sample_regs_user), 8) : none;
    bool has_servers = fields & PC_FIELD_SERVER_PID && container->dialect == PC_DIALECT_HIPERF;
    out->servers = has_servers ? pc_cursor_array(&c, pc_cursor_u64(&c), 8) : none;
    out->stack = fields & PC_FIELD_STACK_USER ? take_stack(&c) : none;
    out->later = fields & PC_FIELDS_KNOWN & ~(uint64_t)(PC_FIELD_WEIGHT - 1) & ~(uint64_t)PC_FIELD_IDENTIFIER
                     ? take_later_fields(&c, attr)
                     : none;
    out->used_bytes = record_bytes - c.left;
    return !c.failed;
}

bool pc_wire_sample_parse(const struct pc_container *container, struct pc_bytes bytes,
                          struct pc_wire_sample *out) {
    if (container->attrs.count == 0)
        return false;
    uint32_t found = attr_of_sample(container, bytes);
    out->unknown_id = found == 0;
    out->attr = found ? found - 1 : 0;
    const struct pc_wire_attr *attr = &container->attrs.at[out->attr];
    const size_t fixed_bytes = attr->layout.fixed_bytes;
    if (bytes.size < fixed_bytes)
        return false;

    const bool big_endian = container->header.big_endian;
    if (big_endian) // As a constant, it is not tested again for each field.
        parse_fixed_fields(attr, bytes, true, out);
    else
        parse_fixed_fields(attr, bytes, false, out);

    const uint64_t fields = attr->sample_type;
    const struct pc_bytes none = pc_bytes_first(bytes, 0);
    // Most samples end with their call chain, and this is the hottest code of a reader. With a cursor of its
    // own, it stays in registers.
    if ((fields & ~FIXED_FIELDS) == PC_FIELD_CALLCHAIN) {
        struct pc_cursor rest =
            pc_cursor_over(pc_bytes_of(bytes.data + fixed_bytes, bytes.size - fixed_bytes), big_endian);
        out->chain = pc_cursor_array(&rest, pc_cursor_u64(&rest), 8);
        // A chain of assignments would read each back from memory, and stall.
        struct pc_bytes *const absent[] = {&out->read, &out->raw,     &out->branches, &out->branch_counters,
                                           &out->regs, &out->servers, &out->stack,    &out->later};
        for (size_t i = 0; i < PC_COUNT(absent); i++)
            *absent[i] = none;
        out->abi = 0;
        out->used_bytes = bytes.size - rest.left;
        return !rest.failed;
    }
    struct pc_cursor c =
        pc_cursor_over(pc_bytes_of(bytes.data + fixed_bytes, bytes.size - fixed_bytes), big_endian);
    out->read = fields & PC_FIELD_READ ? take_read(&c, attr->read_format) : none;
    out->chain = fields & PC_FIELD_CALLCHAIN ? pc_cursor_array(&c, pc_cursor_u64(&c), 8) : none;
    out->raw = fields & PC_FIELD_RAW ? pc_cursor_bytes(&c, pc_cursor_u32(&c)) : none;
    out->branches = fields & PC_FIELD_BRANCH_STACK ? take_branches(&c, attr->branch_sample_type) : none;
    // A counter for each branch follows if any event of the sample's group asks for that
    // (evsel__has_branch_counters in perf's util/evsel.c). A file need not list its groups, but the size
    // tells.
    if (out->branches.size && container->has_branch_counters) {
        struct pc_cursor after = c;
        out->branch_counters = pc_cursor_array(&after, out->branches.size / BRANCH_BYTES, 8);
        bool fits = parse_rest(container, attr, after, bytes.size, out);
        if (attr->branch_sample_type & PC_BRANCH_COUNTERS || (fits && out->used_bytes == bytes.size))
            return fits;
    }
    out->branch_counters = none;
    return parse_rest(container, attr, c, bytes.size, out);
}

static uint32_t attr_of_sample_id(const struct pc_container *container, struct pc_bytes bytes) {
    uint64_t fields = container->attrs.at[0].sample_type;
    size_t from_end = fields & PC_FIELD_IDENTIFIER
                          ? 8
                          : 8 + (size_t)8 * pc_bit_count(fields & (PC_FIELD_STREAM_ID | PC_FIELD_CPU));
    if (container->attrs.count == 1 || !(fields & (PC_FIELD_IDENTIFIER | PC_FIELD_ID)) ||
        bytes.size < PC_RECORD_HEADER_BYTES + from_end)
        return 0;
    uint32_t found =
        find_attr(container, word_at(bytes, bytes.size - from_end, container->header.big_endian));
    return found ? found - 1 : 0;
}

struct pc_sample_id pc_sample_id_parse(const struct pc_container *container, struct pc_bytes bytes) {
    struct pc_sample_id id = {.pid = PC_NO_ID, .tid = PC_NO_ID, .cpu = PC_NO_ID};
    // The records that hiperf makes up never have one, even where an attr says so (the constructors in its
    // perf_event_record.cpp).
    if (container->attrs.count == 0 || container->attrs.at[0].sample_id_bytes == 0 ||
        container->dialect == PC_DIALECT_HIPERF)
        return id;
    id.attr = attr_of_sample_id(container, bytes);
    const struct pc_wire_attr *attr = &container->attrs.at[id.attr];
    if (attr->sample_id_bytes == 0 || bytes.size < (size_t)PC_RECORD_HEADER_BYTES + attr->sample_id_bytes)
        return id;
    id.bytes = attr->sample_id_bytes;
    struct pc_cursor c = pc_container_cursor(container, pc_bytes_after(bytes, bytes.size - id.bytes));
    if (attr->sample_type & PC_FIELD_TID) {
        id.pid = (int32_t)pc_cursor_u32(&c);
        id.tid = (int32_t)pc_cursor_u32(&c);
    }
    if (attr->sample_type & PC_FIELD_TIME)
        id.time = pc_cursor_u64(&c);
    pc_cursor_array(&c, pc_bit_count(attr->sample_type & (PC_FIELD_ID | PC_FIELD_STREAM_ID)), 8);
    if (attr->sample_type & PC_FIELD_CPU)
        id.cpu = (int32_t)pc_cursor_u32(&c);
    return id;
}
