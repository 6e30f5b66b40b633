#include "formats/perfdata/read/container.h"

#include "formats/perfdata/names.h"

#include <inttypes.h>

static bool lies_in_file(const struct pc_container *c, struct pc_section section) {
    return section.offset <= c->source->size && section.size <= c->source->size - section.offset;
}

static struct pc_bytes load(struct pc_container *c, struct pc_section section) {
    return pc_source_load(c->source, &c->arena, section.offset, section.size);
}

static struct pc_section section_at(const struct pc_container *c, struct pc_bytes table, size_t offset) {
    struct pc_cursor entry = pc_container_cursor(c, pc_bytes_after(table, offset));
    uint64_t start = pc_cursor_u64(&entry);
    uint64_t size = pc_cursor_u64(&entry);
    return entry.failed ? (struct pc_section){.offset = UINT64_MAX, .size = UINT64_MAX}
                        : (struct pc_section){.offset = start, .size = size};
}

/* ---- Attrs ---- */

void pc_container_add_id(struct pc_container *container, uint32_t attr, uint64_t id) {
    if (!pc_map_get(&container->attr_of_id, id, 0))
        pc_map_put(&container->arena, &container->attr_of_id, id, 0, attr + 1);
}

bool pc_container_add_attr(struct pc_container *container, struct pc_bytes stored, struct pc_bytes ids,
                           uint64_t offset) {
    struct pc_arena *arena = &container->arena;
    if (!pc_within_limit(arena->ctx, PC_LIMIT_EVENTS, container->attrs.count + 1, offset))
        return false;
    stored.data = pc_arena_copy(arena, stored.data, stored.size);
    if (!stored.data)
        return false;
    struct pc_wire_attr attr = pc_wire_attr_parse(stored, container->header.big_endian);
    attr.offset = offset;
    container->has_branch_counters |= (attr.branch_sample_type & PC_BRANCH_COUNTERS) != 0;
    container->largest_sample_id_bytes = PC_MAX(container->largest_sample_id_bytes, attr.sample_id_bytes);
    for (struct pc_cursor list = pc_container_cursor(container, ids); list.left >= 8 && pc_ok(arena->ctx);) {
        uint64_t id = pc_cursor_u64(&list);
        PC_VEC_PUSH(arena, &attr.ids, id);
        pc_container_add_id(container, (uint32_t)container->attrs.count, id);
    }
    return PC_VEC_PUSH(arena, &container->attrs, attr);
}

static bool read_attrs(struct pc_container *c) {
    struct pc_context *ctx = c->job->ctx;
    struct pc_section place = c->header.attrs;
    uint64_t entry_bytes = c->header.attr_entry_bytes;
    if (entry_bytes < PC_ATTR_MIN_BYTES + PC_SECTION_BYTES || entry_bytes > PC_RECORD_MAX_BYTES)
        return pc_fail_at(ctx, PC_E_CORRUPT, 16, "the header gives an attr the impossible size %" PRIu64,
                          entry_bytes);
    if (place.size < entry_bytes)
        return pc_fail_at(ctx, PC_E_CORRUPT, 32, "the header lists no attr, so no record can be read");
    if (!lies_in_file(c, place))
        return pc_fail_at(ctx, PC_E_CORRUPT, c->source->size,
                          "the file ends before its attrs do, so no record can be read");

    struct pc_bytes table = load(c, place);
    size_t attr_bytes = (size_t)entry_bytes - PC_SECTION_BYTES;
    uint64_t room = c->source->size; // Lists that overlap could add up to any size.
    for (size_t at = 0; at + entry_bytes <= table.size && pc_ok(ctx); at += (size_t)entry_bytes) {
        struct pc_section ids = section_at(c, table, at + attr_bytes);
        if (ids.size && (!lies_in_file(c, ids) || ids.size > room)) {
            PC_DAMAGE(c, place.offset + at + attr_bytes, "an attr's ids lie outside the file");
            ids.size = 0;
            c->has_lost_ids = true;
        }
        room -= ids.size;
        pc_container_add_attr(c, pc_bytes_of(table.data + at, attr_bytes), load(c, ids), place.offset + at);
    }
    return pc_ok(ctx);
}

/* ---- Features ---- */

const struct pc_feature_section *pc_container_feature(const struct pc_container *container, unsigned bit) {
    for (size_t i = 0; i < container->features.count; i++)
        if (container->features.at[i].bit == bit)
            return &container->features.at[i];
    return NULL;
}

void pc_container_supply_feature(struct pc_container *container, unsigned bit, struct pc_bytes data) {
    struct pc_feature_section supplied = {.bit = bit, .data = data};
    for (size_t i = 0; i < container->features.count; i++)
        if (container->features.at[i].bit == bit && container->features.at[i].is_broken)
            container->features.at[i] = supplied;
    if (!pc_container_feature(container, bit))
        PC_VEC_PUSH(&container->arena, &container->features, supplied);
}

static struct pc_section feature_table_at(const struct pc_container *c, uint64_t offset) {
    unsigned count = 0;
    for (size_t i = 0; i < PC_COUNT(c->header.features); i++)
        count += pc_bit_count(c->header.features[i]);
    return (struct pc_section){.offset = offset, .size = (uint64_t)count * PC_SECTION_BYTES};
}

/** Whether most of the table's entries point to places after it. */
static bool is_feature_table(struct pc_container *c, uint64_t offset) {
    struct pc_section place = feature_table_at(c, offset);
    struct pc_bytes table = load(c, place);
    uint64_t sound_bytes = 0;
    for (size_t at = 0; at < table.size; at += PC_SECTION_BYTES) {
        struct pc_section section = section_at(c, table, at);
        sound_bytes +=
            lies_in_file(c, section) && section.offset >= offset + place.size ? PC_SECTION_BYTES : 0;
    }
    return sound_bytes > place.size / 2;
}

static bool is_all_zeros(struct pc_bytes data) {
    enum { LONGEST_EMPTY_FEATURE_BYTES = 127 };
    return data.size > LONGEST_EMPTY_FEATURE_BYTES && data.data[0] == 0 &&
           memcmp(data.data, data.data + 1, data.size - 1) == 0;
}

static void add_feature(struct pc_container *c, unsigned bit, struct pc_section section) {
    struct pc_bytes data = load(c, section);
    if (is_all_zeros(data))
        PC_DAMAGE(c, section.offset, "feature %u (%s) is all zeros", bit, pc_feature_name(c->dialect, bit));
    else
        PC_VEC_PUSH(&c->arena, &c->features,
                    (struct pc_feature_section){.bit = bit, .offset = section.offset, .data = data});
}

static void read_features(struct pc_container *c) {
    // A feature whose size is wrong overlaps the others. It must not crowd them out, nor may all fill the
    // memory.
    enum { MOST_OVERLAPS = 4 };
    struct pc_bytes table = load(c, feature_table_at(c, c->data_end));
    uint64_t room = MOST_OVERLAPS * c->source->size;
    size_t at = 0;
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        if (!pc_header_has_feature(&c->header, bit))
            continue;
        struct pc_section section = section_at(c, table, at);
        const char *name = pc_feature_name(c->dialect, bit);
        if (at == 0 && table.size >= PC_SECTION_BYTES)
            c->is_damaged_after_data = section.offset == 0 || section.offset >> 48;
        if (section.offset == 0) {
            PC_DAMAGE(c, c->data_end + at, "feature %u (%s) has no place in the file", bit, name);
        } else if (section.size == 0 || (lies_in_file(c, section) && section.size <= room)) {
            room -= section.size;
            add_feature(c, bit, section);
        } else if (at + PC_SECTION_BYTES > table.size || section.offset >= c->source->size) {
            PC_DAMAGE(c, c->source->size, "the file ends before a feature begins; names may be missing");
            c->is_cut |= !c->is_damaged_after_data;
        } else {
            c->is_cut |= !c->is_damaged_after_data && !lies_in_file(c, section);
            PC_DAMAGE(c, section.offset, "feature %u (%s) runs %s", bit, name,
                      lies_in_file(c, section) ? "over the others" : "past the end of the file");
        }
        at += PC_SECTION_BYTES;
    }
}

/* ---- Where the records end ---- */

/** Where following the records' sizes stops. The first entry of a feature table reads as a size of 0. */
static uint64_t end_of_record_chain(struct pc_container *c) {
    struct pc_source *source = c->source;
    pc_source_seek(source, c->header.data.offset);
    for (struct pc_bytes head;
         (head = pc_source_peek(source, PC_RECORD_HEADER_BYTES)).size >= PC_RECORD_HEADER_BYTES;) {
        uint16_t size = pc_load16(head.data + 6, c->header.big_endian);
        if (size < PC_RECORD_HEADER_BYTES || pc_load32(head.data, c->header.big_endian) == 0)
            break;
        pc_source_skip(source, size);
    }
    return source->offset;
}

static void find_data_end(struct pc_container *c) {
    struct pc_section data = c->header.data;
    bool has_features = feature_table_at(c, 0).size != 0;
    bool as_claimed = lies_in_file(c, data) && (data.size || data.offset == c->source->size);
    c->data_end = as_claimed ? data.offset + data.size : UINT64_MAX;
    if (has_features && lies_in_file(c, data) && is_feature_table(c, data.offset + data.size)) {
        c->data_end = data.offset + data.size;
        return;
    }
    bool leaves_bytes_over = c->data_end < c->source->size;
    uint64_t found = has_features || leaves_bytes_over ? end_of_record_chain(c) : 0;
    if (has_features ? is_feature_table(c, found) : leaves_bytes_over && found == c->source->size) {
        PC_DAMAGE(c, 48, "the header has the wrong size for the data section");
        c->data_end = found;
    } else if (c->header.zeroed) {
        PC_DAMAGE(c, 0,
                  "the header is all zeros, as a killed recorder leaves it; the features, and the names in "
                  "them, are missing");
    } else if (!as_claimed && data.size == 0) {
        PC_DAMAGE(c, 48,
                  "the data section has no size, as a killed recorder leaves it; the features, and the names "
                  "in them, are missing");
    } else if (!as_claimed) {
        PC_DAMAGE(c, c->source->size,
                  "the file ends inside its data section; the rest, with the features and the names in them, "
                  "is missing");
    }
}

static bool read_file(struct pc_container *c) {
    if (!pc_source_make_seekable(c->source) || !read_attrs(c))
        return false;
    if (c->header.data.offset < PC_FILE_HEADER_BYTES || c->header.data.offset > c->source->size) {
        PC_DAMAGE(c, 40, "the header puts the data section outside the file");
        c->header.data.offset = c->header.attrs.offset + c->header.attrs.size;
    }
    find_data_end(c);
    c->is_cut = c->data_end == UINT64_MAX;
    if (!c->is_cut)
        read_features(c);
    if (lies_in_file(c, c->header.event_types))
        c->event_types = load(c, c->header.event_types);
    pc_source_seek(c->source, c->header.data.offset);
    return pc_ok(c->job->ctx);
}

static bool read_header(struct pc_container *c) {
    static const size_t enough[] = {PC_PIPE_HEADER_BYTES, PC_FILE_HEADER_BYTES, PC_PROBE_BYTES};
    for (size_t i = 0; i < PC_COUNT(enough); i++)
        if (pc_header_parse(pc_source_peek(c->source, enough[i]), &c->header))
            return true;
    if (pc_dialect_probe(c->source->window, c->dialect) == PC_MATCH_NO)
        return pc_fail_at(c->job->ctx, PC_E_FORMAT, 0, "it does not begin with PERFILE2");
    return pc_fail_at(c->job->ctx, PC_E_CORRUPT, c->source->window.size, "the file ends inside its header");
}

struct pc_container *pc_container_open(struct pc_job *job, struct pc_source *source,
                                       enum pc_dialect dialect) {
    struct pc_container *c = pc_arena_create(job->ctx, sizeof *c);
    if (!c)
        return NULL;
    c->job = job;
    c->source = source;
    c->dialect = dialect;
    c->data_end = UINT64_MAX;
    c->has_more_files = source->in_directory && dialect == PC_DIALECT_PERF;
    if (read_header(c) && (c->header.pipe ? pc_source_skip(source, PC_PIPE_HEADER_BYTES) != 0 : read_file(c)))
        return c;
    pc_arena_destroy(c);
    return NULL;
}
