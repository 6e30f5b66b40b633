// What every kind of table in `top` has: the lines that sum its events up, and the columns of weights.
#pragma once

#include "core/aggregate/top.h"
#include "core/view/sheet.h"

/** One table on its way out. JSON has one for each event, and the other styles one for all. */
struct pc_top_page {
    struct pc_top top;
    struct pc_sink *sink;
    enum pc_sheet_style style;
    struct pc_json *json;  // For that style; it stands within the event's object.
    struct pc_buffer text; // For notes.
};

/** Writes a line for each event, and ends the last with what is in the page's `text`. */
void pc_top_write_summary(struct pc_top_page *page);
/** Writes the page's `text` as a note, and empties it. */
void pc_top_write_note(struct pc_top_page *page);

/** Begins a table with the columns of weights. For JSON, its rows are the array `key`. Where rows have no
 * callees, self and total are equal, and people get only one. */
void pc_top_begin_sheet(struct pc_top_page *page, struct pc_sheet *sheet, const char *key, bool has_callees);
/** Their cells. With a `row` of SIZE_MAX they are blank for people, and 0 for programs. */
void pc_top_add_weights(struct pc_top_page *page, struct pc_sheet *sheet, size_t row);
void pc_top_end_sheet(struct pc_top_page *page, struct pc_sheet *sheet);

/** A cell for a string of the profile, which is nothing if it is 0. */
void pc_top_add_string(const struct pc_top_page *page, struct pc_sheet *sheet, uint32_t string);
/** Likewise, for a number that is `none` if it is unknown. */
void pc_top_add_number(struct pc_sheet *sheet, int64_t number, int64_t none);

/** Where the width is short, columns go in this order, from the last. */
enum { PC_DROP_OTHER_SHARE = 1, PC_DROP_WEIGHT, PC_DROP_DETAIL, PC_DROP_OTHER_WEIGHT };
