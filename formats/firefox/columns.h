// The tables of the processed format, which are objects of equally long arrays, and the values in them:
//
//     "stackTable": {"length": 2, "prefix": [null, 0], "frame": [0, 1]}
#pragma once

#include "formats/firefox/state.h"

/** Writes a column as a loop: the statement that follows writes value `i`. */
#define PC_FIREFOX_COLUMN(w, key, i, count) \
    for (size_t i = (pc_json_open(&(w)->json, key, '['), 0); \
         ((i) < (count) && pc_sink_step((w)->sink)) || (pc_json_close(&(w)->json, ']'), false); (i)++)

void pc_firefox_begin_table(struct pc_firefox *w, const char *key, size_t length);
/** Writes a value that is JSON already. */
void pc_firefox_literal(struct pc_firefox *w, const char *json);
/** A column in which each value is the same JSON text. */
void pc_firefox_constant_column(struct pc_firefox *w, const char *key, size_t count, const char *value);
/** Gives some rows' values for pc_firefox_index_column(). It is called on any thread. */
typedef void pc_firefox_index_reader(const struct pc_firefox *w, const void *user, size_t first, size_t count,
                                     uint32_t *out);
/** For the columns that have millions of rows. UINT32_MAX is written as null. */
void pc_firefox_index_column(struct pc_firefox *w, const char *key, size_t count,
                             pc_firefox_index_reader *read, const void *user);
/** Writes a string of the profile as its index in the output's string array. */
void pc_firefox_string(struct pc_firefox *w, uint32_t string);

enum { PC_NS_PER_MS = 1000000 };

/** Appends an exact decimal fraction. `nanoseconds` is below a millisecond. */
void pc_firefox_add_milliseconds(struct pc_buffer *out, uint64_t whole, uint32_t nanoseconds);
void pc_firefox_milliseconds(struct pc_firefox *w, const char *key, uint64_t nanoseconds);
