// The mangling schemes, one function for each, and what they share. Only demangle.c calls them.
#pragma once

#include "core/base/buffer.h"

#include <utf8proc.h>

/** No demangled name is longer. */
enum { PC_DEMANGLE_MAX_BYTES = 64 << 10 };

/* Each appends the readable name to `out`. When it returns false, it may have appended a part of one. */
bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name);
bool pc_demangle_rust_legacy(struct pc_buffer *out, struct pc_bytes name);
bool pc_demangle_rust_v0(struct pc_buffer *out, struct pc_bytes name);
/** A name of Rust's legacy scheme that another tool has demangled as C++: "a::_$LT$T$GT$::h<16 digits>". */
bool pc_demangle_rust_half_done(struct pc_buffer *out, struct pc_bytes name);

/** Appends a character as UTF-8. False if there is no such character. */
static inline bool pc_demangle_add_character(struct pc_buffer *out, uint64_t code_point) {
    utf8proc_uint8_t bytes[4];
    if (code_point > INT32_MAX || !utf8proc_codepoint_valid((utf8proc_int32_t)code_point))
        return false;
    pc_buffer_add(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)code_point, bytes));
    return true;
}
