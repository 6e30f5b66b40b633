// Reads JSON (RFC 8259) from a source, one token at a time.
//
// A profile in JSON can be gigabytes, so no tree is built: the caller pulls the tokens that it wants and
// skips the rest. Memory follows the longest single string. Nesting takes a byte a level, and no recursion.
//
//     if (pc_json_next(&json) == PC_JSON_OBJECT)
//         while (pc_json_next(&json) == PC_JSON_KEY) {
//             bool is_name = pc_bytes_is(json.text, "name");
//             if (pc_json_next(&json) == PC_JSON_STRING && is_name)
//                 use(json.text);
//             pc_json_skip(&json);
//         }
//     pc_json_reader_finish(&json);
//
// A fault is sticky, and makes every later token PC_JSON_END, which ends loops such as the one above. It does
// not fail the context until pc_json_reader_finish(), so a reader can salvage what came before a cut. No
// token is made of a cut value: the 12 of `[12` might have been 123.
#pragma once

#include "core/base/buffer.h"
#include "core/io/source.h"

enum pc_json_token {
    PC_JSON_END,   // Of the text; or a fault.
    PC_JSON_CLOSE, // Of the innermost array or object.
    PC_JSON_KEY,
    /* These are values, or begin one. */
    PC_JSON_OBJECT,
    PC_JSON_ARRAY,
    PC_JSON_STRING,
    PC_JSON_NUMBER,
    PC_JSON_TRUE,
    PC_JSON_FALSE,
    PC_JSON_NULL,
};

struct pc_json_reader {
    /* Of the last token. */
    enum pc_json_token token;
    /** A key or string without its escapes, or a number as it is written. It is valid until the next token.
     *  Bytes that are not UTF-8 stay, and half a surrogate pair becomes U+FFFD. */
    struct pc_bytes text;
    uint64_t offset;

    const char *fault; // What is wrong at `offset`; or NULL.
    bool is_cut;       // The fault is only that the text stops early.

    struct pc_source *source;
    struct pc_buffer unescaped;
    struct pc_buffer closers; // The bracket that ends each open array or object.
    size_t max_depth;
    uint8_t expected;
};

/** Deeper nesting than `max_depth` is a fault. */
void pc_json_reader_init(struct pc_json_reader *json, struct pc_source *source, struct pc_arena *arena,
                         size_t max_depth);
/** Reads what is left, and fails the context with the name, the offset and the cause of any fault. Returns
 *  pc_ok(). */
bool pc_json_reader_finish(struct pc_json_reader *json);

enum pc_json_token pc_json_next(struct pc_json_reader *json);
/** Reads the next item of an array. False at the array's end. */
static inline bool pc_json_next_item(struct pc_json_reader *json) {
    return pc_json_next(json) >= PC_JSON_OBJECT;
}
/** If the last token began an array or object, goes to its end. */
void pc_json_skip(struct pc_json_reader *json);
/** Makes a fault of the last token, for a caller that expected another. `why` is kept, not copied. */
void pc_json_refuse(struct pc_json_reader *json, const char *why);

/** The last token times 10^`decimals`, rounded to the nearest integer and half away from 0. So 3 turns
 *  microseconds into nanoseconds, with none of a double's error. False if it is no number or does not fit. */
bool pc_json_number(const struct pc_json_reader *json, int decimals, int64_t *out);
