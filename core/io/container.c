#include "core/io/container.h"

#include "core/io/compressed.h"
#include "core/io/encoded.h"

struct pc_source *pc_source_decompress(struct pc_source *source, enum pc_unverified unverified) {
    for (unsigned layers = 1; source && pc_ok(source->ctx); layers++) {
        const struct pc_codec *codec = pc_codec_of(pc_source_peek(source, PC_CODEC_MAGIC_BYTES));
        if (!codec)
            break;
        if (pc_within_limit(source->ctx, PC_LIMIT_NESTING, layers, 0))
            source = pc_compressed_open(source, codec, unverified == PC_UNVERIFIED_KEEP);
    }
    if (!source || pc_ok(source->ctx))
        return source;
    pc_source_close(source);
    return NULL;
}

struct pc_source *pc_source_unwrap(struct pc_source *source, enum pc_unverified unverified) {
    source = pc_source_decompress(source, unverified);
    return source ? pc_encoded_open(source) : NULL;
}

struct pc_source *pc_source_open_unwrapped(struct pc_context *ctx, const struct pc_input *input,
                                           enum pc_unverified unverified) {
    return pc_source_unwrap(pc_source_open(ctx, input), unverified);
}

void pc_source_verify_rest(struct pc_source *source) {
    if (source->wrapped && !source->seekable)
        pc_source_skip(source, UINT64_MAX);
}
