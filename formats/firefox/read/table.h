// Loads the columns that we need from a table of either form:
//
//     processed   {"length": 2, "prefix": [null, 0], "frame": [0, 1]}
//     Gecko       {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0], [0, 1]]}
//
// Gecko's rows may come before the schema that explains them, and may leave out nulls at their end.
#pragma once

#include "formats/json_profile/decimal.h"
#include "formats/json_profile/document.h"

/** A column to look for. */
struct pc_firefox_column {
    const char *name;
    pc_json_integers *out;
    bool is_time; // In milliseconds, which become nanoseconds.
};

/** What only a table of samples has. */
struct pc_firefox_weights {
    pc_decimal_vec values;
    bool are_given;
    enum { PC_WEIGHT_SAMPLES, PC_WEIGHT_MILLISECONDS, PC_WEIGHT_BYTES, PC_WEIGHT_UNKNOWN } type;
};

/** A table that is not closed may have lost any column, so it is left empty. `weights` may be NULL. */
void pc_firefox_load_table(struct pc_json_document *document, const struct pc_firefox_column *columns,
                           size_t count, struct pc_firefox_weights *weights);
