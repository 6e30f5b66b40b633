#include "formats/perfdata/read/framing.h"

#include "formats/perfdata/names.h"

enum {
    LONGEST_NAME_BYTES = PC_LONGEST_PATH_BYTES + 64,
    LARGEST_SAMPLE_ID_BYTES = 48,
    MOST_UNKNOWN_IN_A_ROW = 32,
    LARGEST_PID = 1 << 22,
    FIRST_IMPLAUSIBLE_TYPE = 128, // Of those that a newer recorder may add.
};

const char pc_fault_cut_short[] = "a record is cut short";

struct header {
    uint32_t type;
    uint16_t misc;
    size_t size;
};

static struct header header_of(const struct pc_container *c, const uint8_t *at) {
    bool big_endian = c->header.big_endian;
    struct header header = {.type = pc_load32(at, big_endian),
                            .misc = pc_load16(at + 4, big_endian),
                            .size = pc_load16(at + 6, big_endian)};
    // simpleperf's own records have a size of 32 bits (RecordHeader::Parse in its record.h).
    if (c->dialect == PC_DIALECT_SIMPLEPERF && header.type >= PC_RECORD_WIDE_FIRST &&
        header.type < 2 * PC_RECORD_WIDE_FIRST)
        header.size |= (size_t)header.misc << 16;
    return header;
}

size_t pc_framing_claimed_size(const struct pc_container *container, const uint8_t *at) {
    return header_of(container, at).size;
}

static struct pc_framing_result sound(size_t size) {
    return (struct pc_framing_result){.status = PC_FRAMING_SOUND, .size = size};
}

static struct pc_framing_result broken(const char *fault) {
    return (struct pc_framing_result){.status = PC_FRAMING_BROKEN, .fault = fault};
}

/** A record that is sound but for its size. */
static struct pc_framing_result mended(size_t size, const char *fault) {
    return (struct pc_framing_result){.status = PC_FRAMING_SOUND, .size = size, .fault = fault};
}

static struct pc_framing_result short_of(size_t size, bool is_all) {
    return is_all ? broken(pc_fault_cut_short)
                  : (struct pc_framing_result){.status = PC_FRAMING_NEEDS_MORE, .size = size};
}

/** The size of a record's fixed fields, and whether a name follows them. 0 for a type whose fields do not
 *  tell its size. */
static size_t fixed_bytes_of(uint32_t type, bool *has_name) {
    *has_name = type == PC_RECORD_MMAP || type == PC_RECORD_MMAP2 || type == PC_RECORD_COMM;
    switch (type) {
    case PC_RECORD_MMAP:
        return 40;
    case PC_RECORD_MMAP2:
        return 72;
    case PC_RECORD_COMM:
    case PC_RECORD_LOST_SAMPLES:
    case PC_RECORD_SWITCH_CPU_WIDE:
        return 16;
    case PC_RECORD_EXIT:
    case PC_RECORD_FORK:
    case PC_RECORD_THROTTLE:
    case PC_RECORD_UNTHROTTLE:
        return 32;
    case PC_RECORD_LOST:
        return 24;
    case PC_RECORD_SWITCH:
    case PC_RECORD_FINISHED_ROUND:
        return 8;
    default:
        return 0;
    }
}

/** How many of a record's bytes its fields take, without padding and sample_id: 0 if they overrun it, and
 *  all if that cannot be told. */
static size_t content_bytes(const struct pc_container *c, uint32_t type, struct pc_bytes record,
                            struct pc_wire_sample *sample) {
    if (type == PC_RECORD_SAMPLE)
        return pc_wire_sample_parse(c, record, sample) ? sample->used_bytes : 0;
    if (type == PC_RECORD_CALLCHAIN_DEFERRED) {
        struct pc_cursor fields = pc_container_cursor(c, record);
        pc_cursor_bytes(&fields, PC_RECORD_HEADER_BYTES + 8); // With the cookie.
        pc_cursor_array(&fields, pc_cursor_u64(&fields), 8);
        return fields.failed ? 0 : record.size - fields.left;
    }
    bool has_name = false;
    size_t bytes = fixed_bytes_of(type, &has_name);
    if (bytes == 0)
        return record.size;
    if (has_name)
        bytes += pc_bytes_until_nul(pc_bytes_after(record, bytes)).size + 1;
    return bytes <= record.size ? bytes : 0;
}

/** How many bytes may follow a record's fields, in any file. */
static size_t usual_slack(const struct pc_container *c, uint32_t type) {
    if (type == PC_RECORD_SAMPLE)
        return c->dialect == PC_DIALECT_HIPERF ? 8 : 7; // A stack id, or padding.
    return 7 + LARGEST_SAMPLE_ID_BYTES;
}

/** How many are to be expected in this file. */
static size_t expected_slack(const struct pc_container *c, uint32_t type) {
    if (type == PC_RECORD_SAMPLE)
        return usual_slack(c, type);
    return type < PC_RECORD_ATTR ? 7 + c->largest_sample_id_bytes : 0;
}

static bool has_unknown_fields(const struct pc_container *c, const struct pc_wire_sample *sample) {
    return c->attrs.at[sample->attr].sample_type & ~(PC_FIELDS_KNOWN | PC_FIELD_SERVER_PID);
}

/** Accepts only a record of a type whose fields tell its size, and whose header agrees with them. */
static struct pc_framing_result frame_strictly(const struct pc_container *c, struct pc_bytes bytes,
                                               bool is_all) {
    if (bytes.size < PC_RECORD_HEADER_BYTES)
        return short_of(PC_RECORD_HEADER_BYTES, is_all);
    struct header header = header_of(c, bytes.data);
    bool has_name = false;
    size_t fixed = fixed_bytes_of(header.type, &has_name);
    bool is_packed = pc_record_is_compressed(header.type);
    bool is_sample = header.type == PC_RECORD_SAMPLE;
    if (header.size < PC_RECORD_HEADER_BYTES || (is_packed ? header.misc != 0 : !is_sample && fixed == 0) ||
        (fixed && header.size > fixed + (has_name ? LONGEST_NAME_BYTES : LARGEST_SAMPLE_ID_BYTES)))
        return broken("");
    if (bytes.size < header.size)
        return short_of(header.size, is_all);
    struct pc_wire_sample sample;
    size_t content = content_bytes(c, header.type, pc_bytes_of(bytes.data, header.size), &sample);
    if (content == 0 || (is_sample && sample.unknown_id))
        return broken("");
    bool fits =
        header.size - content <= usual_slack(c, header.type) || (is_sample && has_unknown_fields(c, &sample));
    return fits ? sound(header.size) : broken("");
}

/** Whether the sizes from `at` on lead to a record of a known type, or to the end. */
static struct pc_framing_result leads_to_known_record(const struct pc_container *c, struct pc_bytes bytes,
                                                      size_t at, bool is_all, unsigned most_unknown) {
    for (unsigned unknown = 0; unknown <= most_unknown; unknown++) {
        if (bytes.size < at + PC_RECORD_HEADER_BYTES)
            return is_all && bytes.size >= at ? sound(0) : short_of(at + PC_RECORD_HEADER_BYTES, is_all);
        struct header header = header_of(c, bytes.data + at);
        if (header.size < PC_RECORD_HEADER_BYTES || header.size > PC_RECORD_MAX_BYTES || header.type == 0)
            break;
        if (*pc_record_name(c->dialect, header.type))
            return sound(0);
        at += header.size;
    }
    return broken("");
}

struct pc_framing_result pc_frame_resume(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all) {
    struct pc_framing_result first = frame_strictly(container, bytes, is_all);
    if (first.status != PC_FRAMING_SOUND)
        return first;
    struct pc_framing_result next = leads_to_known_record(container, bytes, first.size, is_all, 0);
    return next.status == PC_FRAMING_SOUND ? first : next;
}

/** Searches the bytes of a record from `from` on, which no known field accounts for. If a sound sample lies
 *  there, the record's size is wrong, and believing it would hide samples. */
static struct pc_framing_result search_for_samples(const struct pc_container *c, struct pc_bytes bytes,
                                                   size_t from, size_t size, bool is_all) {
    size_t low_byte = c->header.big_endian ? 3 : 0;
    for (size_t at = from; at + low_byte < size; at++) {
        const uint8_t *found = memchr(bytes.data + at + low_byte, PC_RECORD_SAMPLE, size - at - low_byte);
        if (!found)
            break;
        at = (size_t)(found - bytes.data) - low_byte;
        struct pc_bytes inside = pc_bytes_after(bytes, at);
        if (inside.size < PC_RECORD_HEADER_BYTES ||
            pc_load32(inside.data, c->header.big_endian) != PC_RECORD_SAMPLE)
            continue;
        struct pc_framing_result sample = pc_frame_resume(c, inside, is_all);
        // It asks for enough bytes for any sample, so that the search is repeated only once.
        if (sample.status == PC_FRAMING_NEEDS_MORE)
            return short_of(size + PC_RECORD_MAX_BYTES + PC_RECORD_HEADER_BYTES, false);
        if (sample.status == PC_FRAMING_SOUND)
            return (struct pc_framing_result){.status = PC_FRAMING_BROKEN,
                                              .size = at,
                                              .fault = "a record runs over the samples that follow it"};
    }
    return sound(size);
}

static bool may_hold_anything(const struct pc_container *c, uint32_t type) {
    return pc_record_is_compressed(type) || (c->dialect == PC_DIALECT_SIMPLEPERF &&
                                             (type == PC_RECORD_SPLIT || type == PC_RECORD_UNWINDING_RESULT));
}

/** A record is longer than its fields. If a sound one lies where it should have ended, its size is wrong. */
static struct pc_framing_result frame_with_slack(const struct pc_container *c, struct pc_bytes bytes,
                                                 struct header header, size_t content, bool is_all) {
    static const char too_long[] = "a record claims to be longer than it is";
    for (size_t end = content; end <= content + usual_slack(c, header.type) && end < header.size; end++) {
        struct pc_framing_result inside = pc_frame_resume(c, pc_bytes_after(bytes, end), is_all);
        if (inside.status == PC_FRAMING_NEEDS_MORE)
            return short_of(end + inside.size, false);
        if (inside.status == PC_FRAMING_SOUND)
            return mended(end, too_long);
    }
    struct pc_framing_result rest = search_for_samples(c, bytes, content, header.size, is_all);
    return rest.status == PC_FRAMING_BROKEN && header.type == PC_RECORD_SAMPLE ? mended(content, too_long)
                                                                               : rest;
}

static bool is_like_noise(const struct pc_container *c, const struct pc_wire_sample *sample) {
    return (uint32_t)sample->pid + 1 > LARGEST_PID || (uint32_t)sample->tid + 1 > LARGEST_PID ||
           sample->period >> 48 || sample->time >> 62 ||
           (sample->time == 0 && c->attrs.at[sample->attr].layout.time);
}

/** For a sample with unlikely values. Other programs do write such samples, so it counts as noise only if no
 *  record follows it. */
static struct pc_framing_result frame_odd_sample(const struct pc_container *c, struct pc_bytes bytes,
                                                 size_t size, bool is_all) {
    struct pc_framing_result next = leads_to_known_record(c, bytes, size, is_all, MOST_UNKNOWN_IN_A_ROW);
    if (next.status == PC_FRAMING_BROKEN)
        return broken("a sample and what follows it make no sense");
    return next.status == PC_FRAMING_SOUND ? sound(size) : next;
}

struct pc_framing_result pc_frame_record(const struct pc_container *container, struct pc_bytes bytes,
                                         bool is_all, struct pc_wire_sample *sample) {
    if (bytes.size < PC_RECORD_HEADER_BYTES)
        return short_of(PC_RECORD_HEADER_BYTES, is_all);
    struct header header = header_of(container, bytes.data);
    if (header.size < PC_RECORD_HEADER_BYTES)
        return broken("a record is shorter than its header");
    if (header.type == 0)
        return broken("a record has type 0");
    if (bytes.size < header.size) // What there is of compressed data may hold whole records.
        return is_all && pc_record_is_compressed(header.type) ? mended(bytes.size, pc_fault_cut_short)
                                                              : short_of(header.size, is_all);

    if (header.type >= FIRST_IMPLAUSIBLE_TYPE && !*pc_record_name(container->dialect, header.type)) {
        struct pc_framing_result next =
            leads_to_known_record(container, bytes, header.size, is_all, MOST_UNKNOWN_IN_A_ROW);
        if (next.status != PC_FRAMING_SOUND)
            return next.status == PC_FRAMING_BROKEN ? broken("a record's type and size make no sense") : next;
    }
    size_t content = content_bytes(container, header.type, pc_bytes_of(bytes.data, header.size), sample);
    if (content == 0)
        return broken(header.type != PC_RECORD_SAMPLE ? "a record's fields overrun it"
                      : container->attrs.count        ? "a sample's fields overrun it"
                                                      : "a sample comes before any attr");
    // The kernel refuses such a period (perf_event_open in Linux's kernel/events/core.c). Only perf goes by a
    // sample's counters in its place.
    if (header.type == PC_RECORD_SAMPLE && sample->period > INT64_MAX &&
        (sample->read.size == 0 || container->dialect != PC_DIALECT_PERF))
        return broken("a sample's period is impossible");
    if (header.type == PC_RECORD_SAMPLE && is_like_noise(container, sample)) {
        struct pc_framing_result odd = frame_odd_sample(container, bytes, header.size, is_all);
        if (odd.status != PC_FRAMING_SOUND)
            return odd;
    }
    if (header.size - content > usual_slack(container, header.type)) {
        struct pc_framing_result frame = frame_with_slack(container, bytes, header, content, is_all);
        // The id that chose a sample's attr may have been among the bytes that are not its own.
        bool is_mended = frame.status == PC_FRAMING_SOUND && frame.size != header.size;
        if (is_mended &&
            content_bytes(container, header.type, pc_bytes_first(bytes, frame.size), sample) != content)
            return broken("a sample's fields do not fit its size");
        // A count among its fields has shrunk, so they are not the ones that were recorded.
        if (frame.status == PC_FRAMING_SOUND && !is_mended && header.type == PC_RECORD_SAMPLE &&
            !sample->unknown_id && !has_unknown_fields(container, sample))
            return broken("a sample's fields do not fill it");
        return frame;
    }
    if (header.size - content > expected_slack(container, header.type)) // Most likely it is padding.
        return search_for_samples(container, bytes, content, header.size, is_all);
    bool has_name = false;
    if (header.type == PC_RECORD_SAMPLE || fixed_bytes_of(header.type, &has_name) ||
        may_hold_anything(container, header.type))
        return sound(header.size);
    return search_for_samples(container, bytes, 1, header.size, is_all);
}

size_t pc_frame_usual_sample(const struct pc_container *container, struct pc_bytes bytes,
                             struct pc_wire_sample *sample) {
    const bool big_endian = container->header.big_endian;
    if (bytes.size < PC_RECORD_HEADER_BYTES || pc_load32(bytes.data, big_endian) != PC_RECORD_SAMPLE)
        return 0;
    const size_t size = pc_load16(bytes.data + 6, big_endian);
    if (size <= PC_RECORD_HEADER_BYTES || bytes.size < size + PC_RECORD_HEADER_BYTES)
        return 0;
    const uint32_t next_type = pc_load32(bytes.data + size, big_endian);
    const bool is_usual = next_type && next_type < FIRST_IMPLAUSIBLE_TYPE &&
                          pc_wire_sample_parse(container, pc_bytes_of(bytes.data, size), sample) &&
                          size - sample->used_bytes <= usual_slack(container, PC_RECORD_SAMPLE) &&
                          !is_like_noise(container, sample);
    return is_usual ? size : 0;
}

/** A run of zeros that began inside the record would have left its last byte 0. Noise would hardly have left
 * the last two so. But a last word of 0 may be a count after which a field is now missing. */
static bool may_reach_back(const uint8_t *end, bool is_zeros) {
    return is_zeros ? end[-1] == 0 : end[-1] != 0 || end[-2] != 0 || pc_load_le64(end - 8) == 0;
}

struct pc_framing_result pc_frame_end(const struct pc_container *container, struct pc_bytes bytes,
                                      size_t size, bool is_all) {
    static const char reached[] = "the damage after a record may have begun inside it, so it is left out";
    if (size == PC_RECORD_HEADER_BYTES) // It has nothing to lose, and a pipe need not wait after a round.
        return sound(size);
    if (bytes.size < size + PC_RECORD_HEADER_BYTES) {
        if (!is_all)
            return short_of(size + PC_RECORD_HEADER_BYTES, false);
        return bytes.size == size && container->is_damaged_after_data ? broken(reached) : sound(size);
    }
    uint32_t next_type = pc_load32(bytes.data + size, container->header.big_endian);
    if ((next_type && next_type < FIRST_IMPLAUSIBLE_TYPE) || *pc_record_name(container->dialect, next_type) ||
        !may_reach_back(bytes.data + size, next_type == 0))
        return sound(size);
    if (next_type >
        UINT16_MAX) // No recorder has such types, and sizes in noise can lead to a record by chance.
        return broken(reached);
    struct pc_framing_result next =
        leads_to_known_record(container, bytes, size, is_all, MOST_UNKNOWN_IN_A_ROW);
    return next.status == PC_FRAMING_SOUND    ? sound(size)
           : next.status == PC_FRAMING_BROKEN ? broken(reached)
                                              : next;
}
