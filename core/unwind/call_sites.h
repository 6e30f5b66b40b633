// Tells from arm64 machine code whether a caller's address is its call instruction or the return address
// after it.
//
// Some recorders have written either kind, without saying which. The wrong assumption moves a caller to the
// neighbouring source line, or even into the next function.
#pragma once

#include "core/symbols/symbolizer.h"

enum pc_call_site { PC_CALL_SITE_UNKNOWN, PC_CALL_SITE_AT_CALL, PC_CALL_SITE_AFTER_CALL };

/** Unknown without the code of an arm64 binary, and between two calls. */
enum pc_call_site pc_call_site_of(const struct pc_mapped_binary *mapped, uint64_t address);
