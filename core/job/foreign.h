// Says what an input is when it is none of the formats that we read, so that a refusal can name it and give
// advice.
#pragma once

#include "core/base/bytes.h"

/** What a magic proves the input to be, or NULL. It is asked before any format that has no magic gets to
 * guess. */
const char *pc_foreign_by_magic(struct pc_bytes head);
/** The best guess, once no format wants the input. */
const char *pc_foreign_guess(struct pc_bytes head);
