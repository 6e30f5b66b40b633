#include "core/aggregate/packed_samples.h"

#include "core/io/protobuf.h"

/** The low bits of a sample's first varint; the others are the step from the last event to this one. */
enum { NEW_STACK = 1 << 0, NEW_COUNT = 1 << 1, FLAG_BITS = 2 };

void pc_packed_samples_init(struct pc_packed_samples *packed, struct pc_arena *arena) {
    *packed = (struct pc_packed_samples){.bytes.arena = arena};
}

void pc_pack_sample(struct pc_packed_samples *packed, const struct pc_sample *sample) {
    const struct pc_total *last = &packed->last;
    bool new_stack =
        sample->stack != last->stack || sample->thread != last->thread || sample->labels != last->labels;
    uint64_t flags = (new_stack ? NEW_STACK : 0) | (sample->count != last->count ? NEW_COUNT : 0);
    pc_buffer_varint(&packed->bytes, (uint64_t)(sample->event - last->event) << FLAG_BITS | flags);
    if (flags & NEW_STACK) {
        pc_buffer_varint(&packed->bytes, sample->stack);
        pc_buffer_varint(&packed->bytes, sample->thread);
        pc_buffer_varint(&packed->bytes, sample->labels);
    }
    if (flags & NEW_COUNT)
        pc_buffer_varint(&packed->bytes, (uint64_t)sample->count);
    pc_buffer_varint(&packed->bytes, (uint64_t)sample->period);
    packed->last = (struct pc_total){.event = sample->event,
                                     .thread = sample->thread,
                                     .stack = sample->stack,
                                     .labels = sample->labels,
                                     .count = sample->count};
}

void pc_unpack_sample(struct pc_cursor *cursor, struct pc_sample *sample) {
    uint64_t head = pc_cursor_varint(cursor);
    sample->event += (uint32_t)(head >> FLAG_BITS);
    if (head & NEW_STACK) {
        sample->stack = (uint32_t)pc_cursor_varint(cursor);
        sample->thread = (uint32_t)pc_cursor_varint(cursor);
        sample->labels = (uint32_t)pc_cursor_varint(cursor);
    }
    if (head & NEW_COUNT)
        sample->count = (int64_t)pc_cursor_varint(cursor);
    sample->period = (int64_t)pc_cursor_varint(cursor);
}
