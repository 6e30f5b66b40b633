// The shorter forms of one name, whatever other names there are. short_name.h keeps them apart.
#pragma once

#include "core/base/buffer.h"

enum pc_name_kind {
    PC_NAME_FUNCTION,
    PC_NAME_PATH,  // Loses its start.
    PC_NAME_OTHER, // Loses its middle.
};

/** Appends the fullest form that fits. A `width` of 0 asks for the briefest, uncut. */
void pc_fit_name(struct pc_buffer *out, enum pc_name_kind kind, struct pc_bytes name, size_t width);

/** The longest start of `text` that fits in `width` columns. */
struct pc_bytes pc_first_columns(struct pc_bytes text, size_t width);

static inline bool pc_is_word_byte(uint8_t c) {
    return (uint8_t)((c | 0x20) - 'a') < 26 || (uint8_t)(c - '0') < 10 || c == '_' || c == '$' || c >= 0x80;
}
