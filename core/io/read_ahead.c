#include "core/io/read_ahead.h"

enum { LEAST_MARGIN_BYTES = 4 << 10, LARGEST_MARGIN_BYTES = 72 << 10 };

void pc_read_ahead_init(struct pc_read_ahead *ahead, struct pc_source *source) {
    *ahead = (struct pc_read_ahead){.source = source, .margin_bytes = LEAST_MARGIN_BYTES};
    source->reads_in_turns = true;
}

void pc_read_ahead_deinit(struct pc_read_ahead *ahead) {
    ahead->source->reads_in_turns = ahead->source->is_paused = false;
    pc_source_trim(ahead->source);
}

struct pc_read_claim pc_read_ahead_claim(struct pc_read_ahead *ahead, size_t threads) {
    const struct pc_source *source = ahead->source;
    const uint64_t offset = PC_MAX(ahead->claimed_end, ahead->parsed_end);
    if (threads == 1 || !pc_source_is_at_hand(source) || offset >= source->size ||
        offset - ahead->parsed_end >= (uint64_t)threads * PC_USUAL_BLOCK_BYTES)
        return (struct pc_read_claim){0};
    const size_t size = (size_t)PC_MIN(PC_USUAL_BLOCK_BYTES - ahead->margin_bytes, source->size - offset);
    ahead->claimed_end = offset + size;
    return (struct pc_read_claim){.offset = offset, .size = size, .margin_bytes = ahead->margin_bytes};
}

struct pc_source_piece pc_read_piece(struct pc_source *source, struct pc_read_claim claim) {
    struct pc_shared_block *block = claim.size ? pc_block_take(&source->blocks, PC_USUAL_BLOCK_BYTES) : NULL;
    if (block && pc_source_try_read_at(source, claim.offset, block->bytes + claim.margin_bytes, claim.size))
        return (struct pc_source_piece){.block = block,
                                        .offset = claim.offset,
                                        .bytes = pc_bytes_of(block->bytes + claim.margin_bytes, claim.size)};
    pc_block_release(block);
    return (struct pc_source_piece){0};
}

void pc_read_turn_begin(struct pc_source *source, struct pc_source_piece piece) {
    if (piece.block && !PC_VEC_PUSH(&source->arena, &source->pieces, piece))
        pc_block_release(piece.block);
    source->may_read = source->pieces.count == 0;
    source->is_paused = false;
}

void pc_read_turn_end(struct pc_read_ahead *ahead) {
    const struct pc_source *source = ahead->source;
    ahead->parsed_end = source->offset + source->window.size;
    while (source->is_paused && ahead->margin_bytes < PC_MIN(source->window.size, LARGEST_MARGIN_BYTES))
        ahead->margin_bytes += LEAST_MARGIN_BYTES;
}
