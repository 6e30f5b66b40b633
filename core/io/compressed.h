// The layer for an input that is compressed as a whole, and what can be believed of it after damage.
//
// A compressed stream is a series of parts (gzip's members, zstd's frames), each with a checksum at its end.
// A decompressor that meets damage usually goes on for a long while, and puts out text that looks real
// because it is pieced together from real text. So when a part turns out to be broken, none of its bytes can
// be believed, and only the parts before it are kept. A stream that is merely cut short is different: all
// that comes out of it is right.
#pragma once

#include "core/io/source.h"

enum { PC_CODEC_MAGIC_BYTES = 10 };

/** NULL if `head` does not begin with the magic of any. */
const struct pc_codec *pc_codec_of(struct pc_bytes head);

/** Takes over `inner`. Unless it `keeps_unverified` bytes, damage fails the context if there is no whole part
 *  before it, or if the reader has seen the broken part already. NULL if the context failed. */
struct pc_source *pc_compressed_open(struct pc_source *inner, const struct pc_codec *codec,
                                     bool keeps_unverified);
