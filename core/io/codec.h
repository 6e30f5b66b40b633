// What core/io/compressed.c needs of a decompressor. A stream is a series of parts, each with its own
// checksum.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

struct pc_codec {
    const char *name;
    bool (*has_magic)(struct pc_bytes head);
    /** The decoder goes with the arena. NULL if the context failed. */
    void *(*create)(struct pc_arena *arena);
    /** Unpacks from the front of `input` into `out`, which gets at most `capacity` bytes, and returns how
     * many. It stops at the end of a part. Sets `*error` for bad data. */
    size_t (*read)(void *decoder, struct pc_bytes *input, uint8_t *out, size_t capacity, const char **error);
    bool (*at_part_end)(const void *decoder);
    /** The stream ended within a part, of which `unpacked_bytes` came out. Either it was cut, or damage made
     * the decoder miss the part's end. Says whether there are signs of the second. */
    bool (*may_have_gone_astray)(const void *decoder, uint64_t unpacked_bytes, uint32_t last_word);
};
