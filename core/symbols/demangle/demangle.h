// Demangling, in time and space that are bounded whatever the name.
#pragma once

#include "core/base/buffer.h"

/** No demangled name is longer. */
enum { PC_DEMANGLE_MAX_BYTES = 64 << 10 };

/** Appends the readable form of a C++ or Rust name, and of its suffix such as "@plt". Otherwise returns
 *  false, and leaves the content of `out` as it was. */
bool pc_demangle(struct pc_buffer *out, struct pc_bytes name);

/* The schemes, for pc_demangle. They may leave part of a name behind when they fail. */
bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name);
bool pc_demangle_rust_legacy(struct pc_buffer *out, struct pc_bytes name);
bool pc_demangle_rust_v0(struct pc_buffer *out, struct pc_bytes name);

/** Appends a character as UTF-8. False if there is no such character. */
bool pc_demangle_add_character(struct pc_buffer *out, uint64_t code_point);
/** Appends what a compiler put after a name, such as ".cold", but not link-time optimisation's hash. */
void pc_demangle_add_rust_suffix(struct pc_buffer *out, struct pc_bytes suffix);
