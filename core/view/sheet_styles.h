// Spells a table in each style, so that no cell can become a formula, markup or a control sequence.
//
// Cells for people are printable by now.
#pragma once

#include "core/view/sheet_content.h"

/* `widths` is from pc_sheet_lay_out(). */
void pc_sheet_write_text(struct pc_sheet *sheet, const size_t *widths);
void pc_sheet_write_markdown(struct pc_sheet *sheet, const size_t *widths);
void pc_sheet_write_csv_header(struct pc_sheet *sheet);
void pc_sheet_write_csv_row(struct pc_sheet *sheet);
void pc_sheet_write_json_row(struct pc_sheet *sheet);

/** With a `width` of 0 it stays one line. */
void pc_write_wrapped(struct pc_buffer *out, struct pc_bytes text, size_t width);
void pc_write_markdown_prose(struct pc_buffer *out, struct pc_bytes text);
/** A printable name as one code span, outside a table. */
void pc_write_markdown_code(struct pc_buffer *out, struct pc_bytes text);
