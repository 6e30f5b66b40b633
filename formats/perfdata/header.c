#include "formats/perfdata/header.h"

#include "core/base/cursor.h"
#include "formats/perfdata/attr.h"

static bool has_magic(struct pc_bytes head) {
    return pc_bytes_starts(head, PC_PERFDATA_MAGIC) || pc_bytes_starts(head, PC_PERFDATA_MAGIC_SWAPPED);
}

static struct pc_section read_section(struct pc_cursor *c) {
    uint64_t offset = pc_cursor_u64(c);
    return (struct pc_section){.offset = offset, .size = pc_cursor_u64(c)};
}

/** Whether an attr of `attr_bytes` is at `at`, followed by the place of ids that lie before `ids_end`. */
static bool is_attr_entry(struct pc_bytes head, size_t at, size_t attr_bytes, size_t ids_end) {
    struct pc_cursor c = pc_cursor_over(pc_bytes_after(head, at), false);
    struct pc_cursor attr = pc_cursor_sub(&c, attr_bytes);
    struct pc_section ids = read_section(&c);
    pc_cursor_u32(&attr);
    return !c.failed && pc_cursor_u32(&attr) == attr_bytes && ids.offset >= PC_FILE_HEADER_BYTES &&
           ids.offset <= ids_end && ids.size <= ids_end - ids.offset && ids.size % 8 == 0;
}

/** Works out the header of a file that has only zeros there. All three recorders write ids, attrs and data in
 * that order, and simpleperf writes the header last (RecordFileWriter::Close in its record_file_writer.cpp).
 */
static bool infer_header(struct pc_bytes head, struct pc_header *out) {
    static const uint8_t zeros[PC_FILE_HEADER_BYTES];
    if (head.size < sizeof zeros || memcmp(head.data, zeros, sizeof zeros) != 0)
        return false;
    for (size_t at = PC_FILE_HEADER_BYTES; at + PC_ATTR_MIN_BYTES <= head.size; at += 8) {
        size_t attr_bytes = pc_load_le32(head.data + at + 4), end = at;
        if (attr_bytes < PC_ATTR_MIN_BYTES || attr_bytes > 1024)
            continue;
        while (is_attr_entry(head, end, attr_bytes, at))
            end += attr_bytes + PC_SECTION_BYTES;
        if (end > at) {
            *out = (struct pc_header){.zeroed = true,
                                      .attr_entry_bytes = attr_bytes + PC_SECTION_BYTES,
                                      .attrs = {.offset = at, .size = end - at},
                                      .data = {.offset = end}};
            return true;
        }
    }
    return false;
}

bool pc_header_parse(struct pc_bytes head, struct pc_header *out) {
    if (!has_magic(head))
        return infer_header(head, out);
    *out = (struct pc_header){.big_endian = head.data[0] == '2'};
    struct pc_cursor c = pc_cursor_over(pc_bytes_after(head, 8), out->big_endian);
    out->pipe = pc_cursor_u64(&c) == PC_PIPE_HEADER_BYTES;
    if (out->pipe)
        return true;
    out->attr_entry_bytes = pc_cursor_u64(&c);
    out->attrs = read_section(&c);
    out->data = read_section(&c);
    out->event_types = read_section(&c);
    for (size_t i = 0; i < PC_COUNT(out->features); i++)
        out->features[i] = pc_cursor_u64(&c);
    // A 32-bit big-endian perf stores the bits in 32-bit words. Every perf writes HOSTNAME, so that bit
    // tells (perf_file_header__read in perf's util/header.c).
    if (out->big_endian && !pc_header_has_feature(out, PC_FEATURE_HOSTNAME) &&
        pc_header_has_feature(out, 32 + PC_FEATURE_HOSTNAME))
        for (size_t i = 0; i < PC_COUNT(out->features); i++)
            out->features[i] = out->features[i] << 32 | out->features[i] >> 32;
    return !c.failed;
}

static bool has_feature_among(const struct pc_header *header, unsigned first, unsigned last) {
    while (first <= last && !pc_header_has_feature(header, first))
        first++;
    return first <= last;
}

static bool dialect_by_features(const struct pc_header *header, enum pc_dialect *out) {
    const uint64_t of_early_simpleperf = 1 << PC_FEATURE_BUILD_ID | 1 << PC_FEATURE_OSRELEASE |
                                         1 << PC_FEATURE_ARCH | 1 << PC_FEATURE_CMDLINE |
                                         1 << PC_FEATURE_BRANCH_STACK;
    bool beyond_early_simpleperf = header->features[0] & ~of_early_simpleperf;
    if (has_feature_among(header, PC_FEATURE_FILES_SYMBOL, PC_FEATURE_ADD_COUNTER))
        *out = PC_DIALECT_HIPERF;
    else if (has_feature_among(header, PC_FEATURE_FILE, PC_FEATURE_INIT_MAP) ||
             (!beyond_early_simpleperf && pc_header_has_feature(header, PC_FEATURE_CMDLINE)))
        *out = PC_DIALECT_SIMPLEPERF;
    else if (beyond_early_simpleperf)
        *out = PC_DIALECT_PERF;
    else
        return false;
    return true;
}

static bool dialect_by_records(struct pc_bytes data, enum pc_dialect *out) {
    for (size_t size; data.size >= PC_RECORD_HEADER_BYTES; data = pc_bytes_after(data, size)) {
        uint32_t type = pc_load_le32(data.data);
        size = pc_load_le16(data.data + 6);
        if (size < PC_RECORD_HEADER_BYTES)
            return false;
        if (type >= PC_RECORD_KERNEL_SYMBOL && type <= PC_RECORD_DEBUG)
            *out = PC_DIALECT_SIMPLEPERF;
        else if ((type == PC_RECORD_MMAP || type == PC_RECORD_MMAP2 || type == PC_RECORD_COMM) && size % 8)
            *out = PC_DIALECT_HIPERF;
        else if (type == PC_RECORD_FINISHED_ROUND || type == PC_RECORD_ID_INDEX ||
                 type == PC_RECORD_THREAD_MAP)
            *out = PC_DIALECT_PERF;
        else
            continue;
        return true;
    }
    return false;
}

static enum pc_dialect dialect_by_attr(struct pc_bytes stored) {
    struct pc_wire_attr attr = pc_wire_attr_parse(stored, false);
    const uint64_t usual = PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_CPU | PC_FIELD_PERIOD;
    const uint64_t hiperfs = usual | PC_FIELD_ID | PC_FIELD_STREAM_ID | PC_FIELD_IDENTIFIER;
    const uint64_t simpleperfs_reads = PC_READ_TIME_ENABLED | PC_READ_TIME_RUNNING | PC_READ_ID;
    if (!(attr.flags & PC_ATTR_SAMPLE_ID_ALL))
        return (attr.sample_type & hiperfs) == hiperfs ? PC_DIALECT_HIPERF : PC_DIALECT_PERF;
    bool like_simpleperf = (attr.sample_type & (usual | PC_FIELD_IDENTIFIER)) == usual &&
                           (attr.read_format & ~(uint64_t)PC_READ_GROUP) == simpleperfs_reads &&
                           !(attr.flags & PC_ATTR_EXCLUDE_GUEST);
    return like_simpleperf ? PC_DIALECT_SIMPLEPERF : PC_DIALECT_PERF;
}

enum pc_match pc_dialect_probe(struct pc_bytes head, enum pc_dialect dialect) {
    struct pc_header header;
    bool may_be_text =
        pc_bytes_until_nul(pc_bytes_first(head, PC_PIPE_HEADER_BYTES)).size == PC_PIPE_HEADER_BYTES;
    if (may_be_text || !pc_header_parse(head, &header))
        return has_magic(head) ? PC_MATCH_POSSIBLE : PC_MATCH_NO;
    enum pc_dialect found = PC_DIALECT_PERF;
    if (header.pipe || header.big_endian || dialect_by_features(&header, &found))
        return found == dialect ? PC_MATCH_CERTAIN : PC_MATCH_NO;
    if (!dialect_by_records(pc_bytes_after(head, header.data.offset), &found))
        found = dialect_by_attr(pc_bytes_after(head, header.attrs.offset));
    return found == dialect ? PC_MATCH_LIKELY : PC_MATCH_POSSIBLE;
}
