// What the readers of profiles in JSON share: going through a document's members, and reporting its damage.
//
// Keys come in any order, so samples may precede the tables that they refer to. Each reader therefore works
// in two steps. It goes through the text once and keeps the few columns that it needs, as numbers. Then it
// makes samples of them, checking every reference.
//
// JSON has no marks at which reading could resume, so bad syntax ends the first step as a cut does. An object
// that was not closed may have lost a key that changes the meaning of the others, and is used only where that
// cannot be.
#pragma once

#include "core/model/stream.h"
#include "formats/json_profile/decimal.h"

/** Stand for null and for a value of the wrong kind, among integers. No number is read as either. */
#define PC_JSON_NONE INT64_MIN
#define PC_JSON_BAD (INT64_MIN + 1)

typedef PC_VEC(int64_t) pc_json_integers;

/** It must not move. */
struct pc_json_document {
    struct pc_arena arena; // For all that the reader keeps.
    struct pc_context *ctx;
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_json_reader json;
    char key[32]; // Of the current member; "" if it is longer than any that a reader looks for.
};

/** Reads the opening brace. If there is none, it fails the context and says that this is not `what`. */
bool pc_json_document_init(struct pc_json_document *document, struct pc_feed *feed, struct pc_source *source,
                           const char *what);
void pc_json_document_deinit(struct pc_json_document *document);
/** After the last member: reports bad syntax as damage. Returns whether there was none. */
bool pc_json_document_end(struct pc_json_document *document);
void pc_json_damage(struct pc_json_document *document, uint64_t offset, const char *what);

/** Loops over the members of the object, or the items of the array, that the last token began; over none if
 *  it began something else. In the body, the last token begins the value. What the body leaves unread is
 *  skipped. */
#define PC_JSON_MEMBERS(document) PC_JSON_LOOP(document, PC_JSON_OBJECT, PC_JSON_NAME(__LINE__))
#define PC_JSON_ITEMS(document) PC_JSON_LOOP(document, PC_JSON_ARRAY, PC_JSON_NAME(__LINE__))

#define PC_JSON_NAME(line) PC_JSON_PASTE(depth_, line)
#define PC_JSON_PASTE(a, b) a##b
#define PC_JSON_LOOP(document, opener, depth) \
    for (const size_t depth = (document)->json.token == (opener) ? (document)->json.closers.size : 0; \
         (depth) && pc_json_next_within(document, depth);)

/** Goes to the next value of the array or object that is open at `depth`. False at its end. */
bool pc_json_next_within(struct pc_json_document *document, size_t depth);

static inline bool pc_json_key_is(const struct pc_json_document *document, const char *key) {
    return strcmp(document->key, key) == 0;
}

/** After a loop: whether it reached the closing bracket. */
static inline bool pc_json_is_closed(const struct pc_json_document *document) {
    return document->json.token == PC_JSON_CLOSE;
}

/* These read the value that the last token began. */

/** Times 10^`decimals` and rounded; or PC_JSON_NONE or PC_JSON_BAD. */
int64_t pc_json_integer(const struct pc_json_document *document, int decimals);
/** Replaces the content of `out` with an array of such. */
void pc_json_read_integers(struct pc_json_document *document, int decimals, pc_json_integers *out);
void pc_json_read_decimals(struct pc_json_document *document, pc_decimal_vec *out);
/** Whether it is this string. */
bool pc_json_is_text(const struct pc_json_document *document, const char *text);
/** As a string of the profile; 0 if it is no string. */
uint32_t pc_json_profile_string(struct pc_json_document *document);
/** A pid or tid, or PC_NO_ID. It may be a string, of which what follows a dot is ignored. */
int32_t pc_json_thread_id(const struct pc_json_document *document);

/** A line or column, for a value that counts from 1; 0 if it cannot be one. */
static inline uint32_t pc_json_line(int64_t value) {
    return value > 0 && value <= INT32_MAX ? (uint32_t)value : 0;
}

/** The column's value in a row, or PC_JSON_NONE if it has no such row. */
static inline int64_t pc_json_cell(const pc_json_integers *column, int64_t row) {
    return (uint64_t)row < column->count ? column->at[row] : PC_JSON_NONE;
}
