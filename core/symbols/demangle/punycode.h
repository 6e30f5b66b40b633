// Punycode (RFC 3492), in which Rust encodes identifiers that are not ASCII.
#pragma once

#include "core/base/buffer.h"

/** Appends, as UTF-8, `ascii` with the characters that `insertions` encodes. False if it is bad or long. */
bool pc_punycode_decode(struct pc_buffer *out, struct pc_bytes ascii, struct pc_bytes insertions);
