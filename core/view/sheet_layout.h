// Fits a table for people into its width.
//
// Numbers are never cut. If they leave too little room for the names, columns are dropped. The main column
// then gets at least two thirds of the room, and the other names share the rest.
#pragma once

#include "core/view/sheet_content.h"

/** Shortens the cells and drops columns, so that a row fits the table's width. Returns each column's width,
 *  which is 0 for one that is dropped; or NULL after a failure. Indentation becomes part of a cell's text. */
const size_t *pc_sheet_lay_out(struct pc_sheet *sheet);

enum { PC_COLUMN_GAP = 2 };
