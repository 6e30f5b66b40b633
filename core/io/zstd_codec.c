// zstd as the wrapper of a whole input. Beside unpacking, it follows the headers of the blocks (RFC 8878), in
// order to tell a stream that was cut from one in which damage has made up a header.
//
// zstd checks a compressed block as it unpacks it, but hands on a raw or RLE block as it is. So noise that
// reads as the header of such a block comes out as data, and if the file ends before the next error, the
// stream looks merely cut. Profiles compress well, so raw blocks at the end of a cut stream, after compressed
// ones, are taken for such noise.
// What remains is a hole that spoils a compressed block unnoticed, and the next header too: docs/safety.md
// has the odds.
#include "core/io/zstd.h"

#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

enum { FRAME_START_BYTES = 5, BLOCK_HEADER_BYTES = 3 };
enum block_type { BLOCK_RAW, BLOCK_RLE, BLOCK_COMPRESSED };

struct decoder {
    struct pc_zstd_reader *reader;
    bool in_frame;
    uint64_t skipped_bytes; // Still to come before the next header.
    uint8_t header[FRAME_START_BYTES];
    size_t header_bytes;
    enum block_type type; // Of the latest block.
    bool any_compressed;
    bool doubtful; // A raw or RLE block has begun since the last compressed one ended.
};

static void begin_frame(struct decoder *d) {
    static const uint8_t id_bytes[] = {0, 1, 2, 4}, size_bytes[] = {0, 2, 4, 8};
    const uint8_t flags = d->header[4];
    const bool single_segment = flags & 0x20; // Then there is no window byte, but always a size.
    d->in_frame = true;
    d->type = BLOCK_RAW;
    d->skipped_bytes =
        (uint64_t)id_bytes[flags & 3] + size_bytes[flags >> 6] + (!single_segment || flags >> 6 == 0);
    if (!pc_bytes_starts(pc_bytes_of(d->header, sizeof d->header), FRAME_MAGIC))
        d->skipped_bytes = UINT64_MAX; // A skippable frame has no blocks.
}

static void begin_block(struct decoder *d) {
    const uint32_t header = pc_load_le32(d->header) & 0xffffff;
    const bool is_last = header & 1;
    d->doubtful &= d->type != BLOCK_COMPRESSED;
    d->type = (enum block_type)(header >> 1 & 3);
    d->any_compressed |= d->type == BLOCK_COMPRESSED;
    d->doubtful |= d->any_compressed && d->type != BLOCK_COMPRESSED && header >> 3 != 0;
    d->skipped_bytes = is_last ? UINT64_MAX : d->type == BLOCK_RLE ? 1 : header >> 3;
}

static void follow_headers(struct decoder *d, struct pc_bytes used) {
    while (used.size) {
        const size_t skipped = (size_t)PC_MIN(d->skipped_bytes, used.size);
        d->skipped_bytes -= skipped;
        if (skipped == 0)
            d->header[d->header_bytes++] = used.data[0];
        used = pc_bytes_after(used, PC_MAX(skipped, 1));
        if (d->header_bytes == (d->in_frame ? BLOCK_HEADER_BYTES : FRAME_START_BYTES)) {
            d->header_bytes = 0;
            (d->in_frame ? begin_block : begin_frame)(d);
        }
    }
    if (pc_zstd_at_frame_end(d->reader))
        *d = (struct decoder){.reader = d->reader, .any_compressed = d->any_compressed};
}

static bool has_magic(struct pc_bytes head) {
    return pc_bytes_starts(head, FRAME_MAGIC) ||
           pc_bytes_starts(head, "\x50\x2a\x4d\x18"); // pzstd's first frame.
}

static void *create(struct pc_arena *arena) {
    struct decoder *d = PC_NEW(arena, struct decoder);
    if (d)
        d->reader = pc_zstd_reader_create(arena);
    return d && d->reader ? d : NULL;
}

/** zstd gives nothing of a call that meets an error, so each call gets one block at most. */
static size_t read_some(void *state, struct pc_bytes *input, uint8_t *out, size_t capacity,
                        const char **error) {
    struct decoder *d = state;
    const struct pc_bytes block = pc_bytes_first(*input, PC_MAX(pc_zstd_wanted_bytes(d->reader), 1));
    struct pc_bytes rest = block;
    size_t got = pc_zstd_read(d->reader, &rest, out, capacity, error);
    follow_headers(d, pc_bytes_first(block, block.size - rest.size));
    *input = pc_bytes_after(*input, block.size - rest.size);
    return got;
}

static bool at_part_end(const void *state) {
    return pc_zstd_at_frame_end(((const struct decoder *)state)->reader);
}

static bool may_have_gone_astray(const void *state, uint64_t unpacked_bytes, uint32_t last_word) {
    (void)unpacked_bytes, (void)last_word;
    return ((const struct decoder *)state)->doubtful;
}

const struct pc_codec pc_zstd_codec = {.name = "zstd",
                                       .has_magic = has_magic,
                                       .create = create,
                                       .read = read_some,
                                       .at_part_end = at_part_end,
                                       .may_have_gone_astray = may_have_gone_astray};
