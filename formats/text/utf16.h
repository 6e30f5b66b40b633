// UTF-16, which `>` writes in Windows PowerShell. iconv() would load a module at run time, which static
// builds and jobs that may open no file do not have.
#pragma once

#include "core/base/bytes.h"

/** The most bytes that a character takes, in UTF-16 or UTF-8. */
enum { PC_UTF16_LONGEST = 4 };

/** Converts to UTF-8 as many whole characters as `input` holds and `room` allows, with U+FFFD for a
 *  lone surrogate. Returns the number of bytes stored; `taken_out` is the number consumed. */
size_t pc_utf16_decode(struct pc_bytes input, bool big_endian, uint8_t *to, size_t room, size_t *taken_out);
