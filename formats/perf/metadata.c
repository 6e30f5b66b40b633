#include "formats/perf/metadata.h"

#include "core/base/text.h"
#include "formats/perfdata/read/features.h"

#include <inttypes.h>

struct pc_perf_event_names {
    const char *updated, *from_attr;
};

enum { ATTR_CACHE = 3, ATTR_RAW = 4, ATTR_BREAKPOINT = 5, UPDATE_NAME = 2, EVENT_TYPE_NAME_BYTES = 64 };

/* ---- A name from the attr alone, as evsel__name in perf's util/evsel.c makes it ---- */

#define NAME_AT(names, index, otherwise) ((index) < PC_COUNT(names) ? (names)[index] : (otherwise))

static void add_cache_name(uint64_t config, struct pc_buffer *out) {
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
    static const char *const accesses[] = {"loads", "stores", "prefetches"};
    static const char *const misses[] = {"load-misses", "store-misses", "prefetch-misses"};
    uint64_t cache = config & 0xff, operation = config >> 8 & 0xff;
    pc_buffer_printf(out, "%s-%s", NAME_AT(caches, cache, "unknown-cache"),
                     config >> 16 & 0xff ? NAME_AT(misses, operation, "misses")
                                         : NAME_AT(accesses, operation, "accesses"));
}

/** False if the name takes no modifiers. */
static bool add_base_name(const struct pc_wire_attr *attr, struct pc_buffer *out) {
    static const char *const hardware[] = {
        "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
        "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
    switch (attr->type) {
    case PC_ATTR_HARDWARE:
        pc_buffer_str(out, NAME_AT(hardware, attr->config, "unknown-hardware"));
        return true;
    case PC_ATTR_SOFTWARE:
        pc_buffer_str(out, NAME_AT(software, attr->config, "unknown-software"));
        return true;
    case PC_ATTR_TRACEPOINT:
        pc_buffer_str(out, "unknown tracepoint");
        return false;
    case ATTR_CACHE:
        add_cache_name(attr->config, out);
        return true;
    case ATTR_RAW:
        pc_buffer_printf(out, "raw 0x%" PRIx64, attr->config);
        return true;
    case ATTR_BREAKPOINT:
        pc_buffer_printf(out, "mem:0x%" PRIx64 ":%s%s%s", attr->bp_addr, attr->bp_type & 1 ? "r" : "",
                         attr->bp_type & 2 ? "w" : "", attr->bp_type & 4 ? "x" : "");
        return true;
    default:
        pc_buffer_printf(out, "unknown attr type: %" PRIu32, attr->type);
        return false;
    }
}

/** Such as ":upp" (evsel__add_modifiers in perf's util/evsel.c). */
static void add_modifiers(uint64_t flags, struct pc_buffer *out) {
    bool excludes_a_mode = flags & (PC_ATTR_EXCLUDE_USER | PC_ATTR_EXCLUDE_KERNEL | PC_ATTR_EXCLUDE_HV);
    size_t precision = flags >> PC_ATTR_PRECISE_SHIFT & 3, start = out->size;
    pc_buffer_char(out, ':');
    if (excludes_a_mode)
        pc_buffer_printf(out, "%s%s%s", flags & PC_ATTR_EXCLUDE_KERNEL ? "" : "k",
                         flags & PC_ATTR_EXCLUDE_USER ? "" : "u", flags & PC_ATTR_EXCLUDE_HV ? "" : "h");
    pc_buffer_fill(out, 'p', precision);
    if (flags & PC_ATTR_EXCLUDE_HOST ||
        ((flags & PC_ATTR_EXCLUDE_GUEST) != 0) == (excludes_a_mode || precision))
        pc_buffer_printf(out, "%s%s", flags & PC_ATTR_EXCLUDE_HOST ? "" : "H",
                         flags & PC_ATTR_EXCLUDE_GUEST ? "" : "G");
    if (out->size == start + 1)
        out->size = start;
}

static const char *name_from_attr(struct pc_perfdata_reader *reader, const struct pc_wire_attr *attr) {
    struct pc_buffer *name = &reader->chain;
    name->size = 0;
    if (add_base_name(attr, name))
        add_modifiers(attr->flags, name);
    return pc_arena_text(&reader->arena, name->data, name->size);
}

/** A name in EVENT_UPDATE replaces any other, and one in EVENT_DESC comes next
 * (perf_event__process_event_update and evlist__set_event_name in perf's util/header.c). */
static const char *name_of(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata,
                           size_t index) {
    const struct pc_wire_attr *attr = &reader->container->attrs.at[index];
    struct pc_perf_event_names *names = &metadata->names.at[index];
    if (names->updated)
        return names->updated;
    if (index < reader->described_names.count && reader->described_names.at[index])
        return reader->described_names.at[index];
    if (attr->type == PC_ATTR_TRACEPOINT) {
        const struct pc_tracing_event *tracepoint = pc_tracing_find(&reader->tracing, attr->config);
        uint32_t row = pc_map_get(&metadata->type_name_rows, attr->config, 0);
        if (tracepoint || row)
            return tracepoint ? tracepoint->name : metadata->type_names.at[row - 1];
    }
    if (!names->from_attr)
        names->from_attr = name_from_attr(reader, attr);
    return names->from_attr;
}

void pc_perf_name_events(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata) {
    struct pc_container *container = reader->container;
    if (!PC_VEC_RESIZE(&reader->arena, &metadata->names, container->attrs.count))
        return;
    pc_recording_edit(&reader->recording);
    for (size_t i = 0; i < container->attrs.count; i++) {
        struct pc_wire_attr *attr = &container->attrs.at[i];
        attr->name = name_of(reader, metadata, i);
        struct pc_bytes name = pc_bytes_str_first(attr->name, EVENT_TYPE_NAME_BYTES);
        attr->is_wait = pc_event_name_is_wait(name);
        attr->is_switch_out = pc_event_name_is_switch_out(name);
        if (attr->is_switch_out)
            reader->recording.metadata.offcpu = PC_OFFCPU_UNTIL_SWITCH_IN;
    }
    pc_perfdata_publish_attrs(reader);
    metadata->changed = false;
}

/* ---- Features and records ---- */

static void read_event_types(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata,
                             struct pc_cursor c) {
    while (c.left > 8) {
        uint64_t config = pc_cursor_u64(&c);
        struct pc_bytes name = pc_bytes_until_nul(pc_cursor_bytes(&c, PC_MIN(c.left, EVENT_TYPE_NAME_BYTES)));
        if (name.size && PC_VEC_PUSH(&reader->arena, &metadata->type_names,
                                     pc_arena_text(&reader->arena, name.data, name.size)))
            pc_map_put(&reader->arena, &metadata->type_name_rows, config, 0,
                       (uint32_t)metadata->type_names.count);
    }
}

static void read_feature(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature) {
    struct pc_metadata *metadata = &reader->recording.metadata;
    const char *command = metadata->text[PC_META_COMMAND];
    pc_perfdata_read_feature(reader, feature);
    struct pc_bytes words =
        pc_bytes_str(metadata->text[PC_META_COMMAND] != command ? metadata->text[PC_META_COMMAND] : "");
    for (struct pc_bytes word = {0}; words.size && !pc_bytes_is(word, "--");) {
        word = pc_text_split(&words, ' ');
        metadata->system_wide |=
            pc_bytes_is(word, "-a") || pc_bytes_is(word, "-ag") || pc_bytes_is(word, "--all-cpus");
    }
}

void pc_perf_read_features(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata) {
    for (size_t i = 0; i < reader->container->features.count; i++)
        read_feature(reader, &reader->container->features.at[i]);
    read_event_types(reader, metadata,
                     pc_container_cursor(reader->container, reader->container->event_types));
}

static void read_event_update(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata,
                              struct pc_cursor body) {
    uint64_t kind = pc_cursor_u64(&body);
    uint32_t attr = pc_map_get(&reader->container->attr_of_id, pc_cursor_u64(&body), 0);
    struct pc_bytes name = pc_bytes_until_nul(pc_cursor_bytes(&body, body.left));
    if (!attr && reader->container->attrs.count == 1) // A lone event may have no ids.
        attr = 1;
    if (kind == UPDATE_NAME && attr && name.size && PC_VEC_COVER(&reader->arena, &metadata->names, attr - 1))
        metadata->names.at[attr - 1].updated = pc_arena_text(&reader->arena, name.data, name.size);
}

bool pc_perf_read_metadata(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata,
                           const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(reader->container, record);
    struct pc_feature_section feature = {.offset = record->offset};
    switch (record->type) {
    case PC_RECORD_ATTR:
        break;
    case PC_RECORD_EVENT_TYPE:
        read_event_types(reader, metadata, body);
        break;
    case PC_RECORD_EVENT_UPDATE:
        read_event_update(reader, metadata, body);
        break;
    case PC_RECORD_TRACING_DATA:
        feature.bit = PC_FEATURE_TRACING_DATA;
        feature.data = record->payload;
        break;
    case PC_RECORD_BUILD_ID:
        feature.bit = PC_FEATURE_BUILD_ID;
        feature.data = record->bytes;
        break;
    case PC_RECORD_FEATURE: {
        uint64_t bit = pc_cursor_u64(&body);
        feature.bit = (uint32_t)PC_MIN(bit, PC_FEATURE_BITS);
        feature.data = pc_cursor_bytes(&body, body.left);
        break;
    }
    default:
        return false;
    }
    if (feature.data.size) {
        pc_recording_edit(&reader->recording);
        read_feature(reader, &feature);
    }
    metadata->changed = true;
    return true;
}
