// The layer for text that begins with a byte order mark, as Windows saves it: Notepad in UTF-8, and `>` in
// Windows PowerShell in UTF-16. What comes out is UTF-8 without the mark.
#pragma once

#include "core/io/source.h"

/** Takes over `inner`, and returns it as it is if it has no mark. NULL if the context failed. */
struct pc_source *pc_encoded_open(struct pc_source *inner);
