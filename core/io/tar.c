#include "core/io/tar.h"

#include "core/base/text.h"

/** Where a field lies in a header. */
struct field {
    size_t at, size;
};

static const struct field NAME = {.at = 0, .size = 100}, SIZE = {.at = 124, .size = 12},
                          CHECKSUM = {.at = 148, .size = 8}, MAGIC = {.at = 257, .size = 6},
                          PREFIX = {.at = 345, .size = 155};
enum { TYPE_AT = 156, LONGEST_EXTENSION_BYTES = 1 << 20 };

static struct pc_bytes text_of(const uint8_t *header, struct field field) {
    return pc_bytes_until_nul(pc_bytes_of(header + field.at, field.size));
}

/** In octal, or, as GNU tar writes sizes of 8 GiB and more, in binary after a byte 0x80. */
static bool number_of(const uint8_t *header, struct field field, uint64_t *out) {
    if (header[field.at] != 0x80)
        return pc_text_number(pc_text_trim(text_of(header, field)), 8, out);
    *out = pc_load64(header + field.at + field.size - sizeof *out, true);
    return true;
}

bool pc_tar_probe(struct pc_bytes head) {
    uint64_t stated = 0, sum = 0;
    if (head.size < PC_TAR_BLOCK_BYTES || !pc_bytes_starts(text_of(head.data, MAGIC), "ustar") ||
        !number_of(head.data, CHECKSUM, &stated))
        return false;
    for (size_t i = 0; i < PC_TAR_BLOCK_BYTES; i++)
        sum += i - CHECKSUM.at < CHECKSUM.size ? ' ' : head.data[i];
    return sum == stated;
}

void pc_tar_init(struct pc_tar *tar, struct pc_source *source, struct pc_arena *arena) {
    *tar = (struct pc_tar){.source = source, .next_offset = source->offset, .name.arena = arena};
}

static bool damaged(struct pc_tar *tar, const char *why) {
    tar->damage = why;
    return false;
}

/** A pax header is a series of "LENGTH KEY=VALUE\n", about the member after it. */
static void read_pax(struct pc_tar *tar, struct pc_bytes records, uint64_t *size_out) {
    for (uint64_t length = 0; records.size; records = pc_bytes_after(records, length)) {
        struct pc_bytes rest = records;
        struct pc_bytes digits = pc_text_split(&rest, ' ');
        if (!pc_text_number(digits, 10, &length) || length < digits.size + 2 || length > records.size)
            return;
        struct pc_bytes value = pc_bytes_first(rest, (size_t)length - digits.size - 2);
        struct pc_bytes key = pc_text_split(&value, '=');
        if (pc_bytes_is(key, "path")) {
            tar->name.size = 0;
            pc_buffer_bytes(&tar->name, value);
        } else if (pc_bytes_is(key, "size")) {
            pc_text_number(value, 10, size_out);
        }
    }
}

static void take_short_name(struct pc_tar *tar, const uint8_t *header) {
    // GNU tar, whose magic goes on with a space, keeps other things where POSIX has the prefix.
    if (pc_bytes_is(text_of(header, MAGIC), "ustar") && text_of(header, PREFIX).size) {
        pc_buffer_bytes(&tar->name, text_of(header, PREFIX));
        pc_buffer_char(&tar->name, '/');
    }
    pc_buffer_bytes(&tar->name, text_of(header, NAME));
}

/** NULL at the end. */
static const uint8_t *next_header(struct pc_tar *tar) {
    static const uint8_t end_mark[PC_TAR_BLOCK_BYTES];
    pc_source_skip(tar->source, tar->next_offset - tar->source->offset);
    struct pc_bytes block = pc_source_peek(tar->source, PC_TAR_BLOCK_BYTES);
    if (block.size < PC_TAR_BLOCK_BYTES)
        damaged(tar, "the tar archive is cut short");
    else if (pc_tar_probe(block))
        return block.data;
    else if (memcmp(block.data, end_mark, sizeof end_mark) != 0)
        damaged(tar, "a header of the tar archive is broken");
    return NULL;
}

bool pc_tar_next(struct pc_tar *tar, struct pc_tar_member *out) {
    uint64_t pax_size = UINT64_MAX;
    tar->name.size = 0;
    for (const uint8_t *header; !tar->damage && pc_ok(tar->source->ctx) && (header = next_header(tar));) {
        const uint8_t type = header[TYPE_AT];
        const bool is_extension = type == 'L' || type == 'K' || type == 'x';
        uint64_t size = 0;
        if (!number_of(header, SIZE, &size))
            return damaged(tar, "a size in the tar archive is broken");
        size = is_extension || pax_size == UINT64_MAX ? size : pax_size;
        if (size > (is_extension ? LONGEST_EXTENSION_BYTES : INT64_MAX))
            return damaged(tar, "a size in the tar archive is too large");
        if (!is_extension && tar->name.size == 0)
            take_short_name(tar, header);
        pc_source_advance(tar->source, PC_TAR_BLOCK_BYTES);
        tar->next_offset =
            tar->source->offset + (size + PC_TAR_BLOCK_BYTES - 1) / PC_TAR_BLOCK_BYTES * PC_TAR_BLOCK_BYTES;

        if (type == '0' || type == 0 || type == '7') {
            *out = (struct pc_tar_member){.name = pc_buffer_cstr(&tar->name), .size = size};
            return pc_ok(tar->source->ctx);
        }
        struct pc_bytes content =
            pc_bytes_first(pc_source_peek(tar->source, is_extension ? (size_t)size : 0), (size_t)size);
        if (type == 'x') {
            read_pax(tar, content, &pax_size);
        } else if (type == 'L') {
            tar->name.size = 0;
            pc_buffer_bytes(&tar->name, pc_bytes_until_nul(content));
        } else if (!is_extension) {
            tar->name.size = 0;
            pax_size = UINT64_MAX;
        }
    }
    return false;
}
