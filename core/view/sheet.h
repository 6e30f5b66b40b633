// A table on its way out, as text, Markdown, CSV or JSON. A report says only what the columns and cells are.
//
//     pc_sheet_init(&sheet, job, sink);
//     pc_sheet_column(&sheet, (struct pc_column){.heading = "Self", .key = "self"});
//     pc_sheet_column(&sheet, (struct pc_column){.heading = "Function", .key = "name",
//                                                .kind = PC_COLUMN_FUNCTION, .is_main = true});
//     pc_sheet_weight(&sheet, 1500000, unit); // The cells, row after row.
//     pc_sheet_text(&sheet, name);
//     pc_sheet_finish(&sheet);
//
// Text and Markdown are for people: times have a unit, and names are shortened if the options give a width.
// CSV and JSON are for programs: numbers are bare, and names whole. Whatever a cell holds stays text, for a
// terminal, a spreadsheet and a page alike.
#pragma once

#include "core/view/sheet_content.h"

/** What the options ask for, or else what the output's extension means. */
enum pc_sheet_style pc_sheet_style_of(const struct pc_job *job, const struct pc_sink *sink);

/** The table must not move afterwards. */
void pc_sheet_init(struct pc_sheet *sheet, struct pc_job *job, struct pc_sink *sink);
/** Writes what is left, and frees the table. */
void pc_sheet_finish(struct pc_sheet *sheet);

/** All columns come before the first cell. Their strings are borrowed, and may come from an input. */
void pc_sheet_column(struct pc_sheet *sheet, struct pc_column column);

/* ---- Each of these adds the next cell, also for a column that the style leaves out. ---- */

/** The text is borrowed until the table is finished. */
void pc_sheet_text(struct pc_sheet *sheet, struct pc_bytes text);
/** For people, it is indented by `depth` levels. */
void pc_sheet_nested_text(struct pc_sheet *sheet, struct pc_bytes text, uint32_t depth);
/** Empty, or null in JSON. */
void pc_sheet_nothing(struct pc_sheet *sheet);
void pc_sheet_integer(struct pc_sheet *sheet, int64_t value);
void pc_sheet_bool(struct pc_sheet *sheet, bool value);
void pc_sheet_weight(struct pc_sheet *sheet, int64_t value, struct pc_unit unit);
/** A weight that was averaged or scaled. For people, a change always has its sign. */
void pc_sheet_mean(struct pc_sheet *sheet, double value, struct pc_unit unit, bool is_change);
/** For people "12.50%", or for a change in points "+12.50". */
void pc_sheet_percent(struct pc_sheet *sheet, double value, bool is_change);

/* ---- Around a table ---- */

/** Appends a weight for people: "173.000 ms" for any unit of time, and else the bare number. */
void pc_format_weight(struct pc_job *job, struct pc_buffer *out, int64_t value, struct pc_unit unit);
void pc_format_mean(struct pc_buffer *out, double value, struct pc_unit unit, bool is_change);

/** Writes a line of prose, which may hold names from an input. As text it is wrapped to the width, in
 *  Markdown it is a paragraph, and for programs it is left out. */
void pc_sheet_note(struct pc_job *job, struct pc_sink *sink, struct pc_bytes text);
/** Writes an empty line between notes and tables, where the style needs one. */
void pc_sheet_gap(struct pc_job *job, struct pc_sink *sink);
