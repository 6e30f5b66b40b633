// Untrusted text: making it fit for its destination, and taking it apart.
#pragma once

#include "core/base/buffer.h"

/** The length of the valid UTF-8 character that `text` begins with, or 0. */
size_t pc_utf8_length(struct pc_bytes text);
bool pc_utf8_is_valid(struct pc_bytes text);
/** The columns that `text` takes on a terminal: two for a Chinese character, and none for an accent. */
size_t pc_text_width(struct pc_bytes text);
/** Appends `text` with U+FFFD for each byte that is not UTF-8. */
void pc_text_utf8(struct pc_buffer *out, struct pc_bytes text);
/** Appends `text` with \xNN for control characters and bytes that are not UTF-8: for terminals. */
void pc_text_printable(struct pc_buffer *out, struct pc_bytes text);

/** The index of the first `needle`, or SIZE_MAX. */
size_t pc_text_find(struct pc_bytes text, const char *needle);
static inline bool pc_text_contains(struct pc_bytes text, const char *needle) {
    return pc_text_find(text, needle) != SIZE_MAX;
}
/** Returns what is before the first `separator`, or all, and leaves what is after it in `rest`. */
struct pc_bytes pc_text_split(struct pc_bytes *rest, char separator);
/** Without spaces, tabs, CRs and LFs at either end. */
struct pc_bytes pc_text_trim(struct pc_bytes text);
/** What follows the last slash, or all; but no more than the last KiB, so that it takes constant time. */
struct pc_bytes pc_text_basename(struct pc_bytes path);
/** Whether all of `text` is one number that fits, in a base up to 16, with no sign or prefix. */
bool pc_text_number(struct pc_bytes text, unsigned base, uint64_t *out);
