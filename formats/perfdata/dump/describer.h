// The state of `dump` while it describes one item as JSON, and the kinds of value that descriptions are made
// of.
//
// Most records and features are a fixed run of fields. Those are described by a short layout text, so that a
// new one costs a line in a table.
#pragma once

#include "core/io/json.h"
#include "core/model/tracepoint.h"
#include "formats/perfdata/read/reader.h"

struct pc_describer {
    struct pc_arena arena;
    struct pc_perfdata_reader *reader;
    struct pc_json json;
    struct pc_buffer text;
    PC_VEC(struct pc_described_tracepoint) tracepoints; // By attr.
};

/** Decodes by a layout such as "pid:i tid:i name:z". The letter after each name is its type:
 *
 *      h u U   u16, u32, u64        x X   u32, u64 in hex        i   s32
 *      s       a string after its u32 length                     z   text to the NUL, padded to the end
 *      l       a u32 count and such strings                      A   a u64 count and u64s in hex
 *      b       the remaining bytes in hex                        R   the remaining u64s in hex
 *
 *  A member named "-" is skipped. "name:4[" or "name:8[" is a count of that size, and repeats the rest of
 *  the layout that many times. It stops at the first field that the bytes do not hold. */
void pc_describe_layout(struct pc_describer *describer, struct pc_cursor *c, const char *layout);
void pc_describe_hex(struct pc_describer *describer, const char *key, struct pc_bytes bytes);
/** An array of the u64s, in hex. */
void pc_describe_words(struct pc_describer *describer, const char *key, struct pc_bytes words);
void pc_describe_symbols(struct pc_describer *describer, const struct pc_symbol *symbols, size_t count);
