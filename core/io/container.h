// Takes the layers off an input: compression, and the encoding that a byte order mark announces.
//
// Each layer is known by its magic and becomes a source over the one before, so `perf.data.zst.gz` and text
// in UTF-16 reach their ordinary readers as plain bytes. Nothing is guessed: without a magic, the bytes stay
// as they are. Archives are in archive.h; a member is a slice, with layers of its own.
#pragma once

#include "core/io/source.h"

/** What to do with unpacked bytes that damage to the compressed stream may have changed. */
enum pc_unverified { PC_UNVERIFIED_REFUSE, PC_UNVERIFIED_KEEP };

/** Opens an input and unwraps it. NULL if the context failed. */
struct pc_source *pc_source_open_unwrapped(struct pc_context *ctx, const struct pc_input *input,
                                           enum pc_unverified unverified);
/** Takes over `source`, which is at offset 0 or NULL, and returns it or a source over it. */
struct pc_source *pc_source_unwrap(struct pc_source *source, enum pc_unverified unverified);
/** As pc_source_unwrap, but leaves a byte order mark for pc_encoded_open(). */
struct pc_source *pc_source_decompress(struct pc_source *source, enum pc_unverified unverified);
/** Reads on to the end of a compressed stream, where the checksum lies, if the reader stopped before it. */
void pc_source_verify_rest(struct pc_source *source);
