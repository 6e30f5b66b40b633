// A long list of whole numbers, packed into text that is safe in JSON and in HTML. viewer/column.js unpacks
// it.
//
// A number is an Exp-Golomb code of some order k. One below 2^k is the bit 1 and its k bits. One of n > k
// bits is n - k zeros and then those n bits. The order follows the average length of the numbers before, so a
// column of mostly zeros takes about a bit a number, and one of times little more than their own bits. The
// bits are written as base64, the highest first. Unlike deflate's, these bytes are the same on every system.
#pragma once

#include "core/io/json.h"

/** Set up as `{.text.arena = arena}`. */
struct pc_column {
    struct pc_buffer text;
    uint64_t count;
    uint64_t bits; // The lowest `held` of them are not in the text yet.
    unsigned held;
    unsigned average; // In sixteenths of a bit.
};

void pc_column_add(struct pc_column *column, uint64_t number);
/** Writes [count, "text"]. Nothing can be added afterwards. */
void pc_column_write(struct pc_column *column, struct pc_json *json, const char *key);
