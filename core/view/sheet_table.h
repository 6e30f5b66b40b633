// Puts a sheet's rows into the typed columns of its sink's `table`, in place of CSV.
#pragma once

#include "core/view/sheet_content.h"

/** Adds the current row, if there is one, and first the columns if the table has none. */
void pc_sheet_fill_table(struct pc_sheet *sheet);
