#include "core/aggregate/packed_values.h"

#include "core/io/protobuf.h"

/** The low bit of a value's first varint: its count is not 1, and follows. */
enum { HAS_COUNT = 1 };

void pc_packed_values_init(struct pc_packed_values *packed, struct pc_arena *arena) {
    *packed = (struct pc_packed_values){.bytes.arena = arena};
}

bool pc_pack_value(struct pc_packed_values *packed, const struct pc_sample *sample) {
    struct pc_packed_run *head = &packed->head;
    const uint32_t last_event = packed->last_event;
    packed->last_event = sample->event;
    if (!last_event || sample->stack != head->stack || sample->thread != head->thread ||
        sample->labels != head->labels) {
        *head = (struct pc_packed_run){.event = sample->event,
                                       .thread = sample->thread,
                                       .stack = sample->stack,
                                       .labels = sample->labels};
        packed->has_run = false;
        return false;
    }
    struct pc_arena *arena = packed->bytes.arena;
    if (!packed->has_run &&
        !(PC_VEC_COVER(arena, &packed->runs, 0) && PC_VEC_PUSH(arena, &packed->runs, *head)))
        return true;
    packed->has_run = true;
    pc_buffer_varint(&packed->bytes,
                     (uint64_t)(sample->event - last_event) << 1 | (sample->count != 1 ? HAS_COUNT : 0));
    if (sample->count != 1)
        pc_buffer_varint(&packed->bytes, (uint64_t)sample->count);
    pc_buffer_varint(&packed->bytes, (uint64_t)sample->period);
    packed->runs.at[packed->runs.count - 1].end = packed->bytes.size;
    return true;
}

void pc_unpack_value(struct pc_packed_reader *reader) {
    if (reader->cursor.left == 0) {
        const struct pc_packed_run *run = &reader->packed->runs.at[reader->next_run];
        const size_t start = run[-1].end;
        reader->cursor =
            pc_cursor_over(pc_bytes_of(reader->packed->bytes.data + start, run->end - start), false);
        reader->value = (struct pc_total){
            .event = run->event, .thread = run->thread, .stack = run->stack, .labels = run->labels};
        reader->next_run = run->next;
    }
    const uint64_t first = pc_cursor_varint(&reader->cursor);
    reader->value.event += (uint32_t)(first >> 1);
    reader->value.count = first & HAS_COUNT ? (int64_t)pc_cursor_varint(&reader->cursor) : 1;
    reader->value.period = (int64_t)pc_cursor_varint(&reader->cursor);
}
