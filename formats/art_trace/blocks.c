#include "formats/art_trace/blocks.h"

#include "core/base/cursor.h"

enum { THREAD_PACKET, METHOD_PACKET, BLOCK_PACKET, SUMMARY_PACKET };
enum { LONGEST_HEADER_BYTES = 12 };

static const uint64_t NS_PER_S = 1000000000;

/** The sums of the differences so far, which start from 0 in each block. */
struct block {
    struct pc_cursor bytes;
    uint32_t tid, count;
    uint64_t first, method, wall, cpu;
};

/** In two's complement, so that adding it also subtracts. */
static uint64_t signed_difference(struct pc_cursor *c) {
    const uint8_t *start = c->pos;
    const uint64_t value = pc_cursor_varint(c);
    const size_t bits = 7 * (size_t)(c->pos - start);
    return !c->failed && bits < 64 && c->pos[-1] & 0x40 ? value | UINT64_MAX << bits : value;
}

uint64_t pc_art_ns_of_ticks(const struct pc_art_trace *trace, uint64_t ticks) {
    const uint64_t rate = trace->ticks_per_second;
    return rate ? pc_saturating_add(pc_saturating_multiply(ticks / rate, NS_PER_S),
                                    ticks % rate * NS_PER_S / rate)
                : ticks;
}

/** The later layout has the action beside the ticks, and no method in an exit. */
static struct pc_art_record next_record(const struct pc_art_trace *trace, struct block *block,
                                        bool is_later) {
    block->first += signed_difference(&block->bytes);
    struct pc_art_record record = {.tid = block->tid, .action = block->first & PC_ART_ACTION_MASK};
    if (is_later) {
        // CPU time does not go back, so this reads a difference right whether it was written signed or not.
        block->cpu += trace->has_two_clocks ? pc_cursor_varint(&block->bytes) : 0;
        block->method += record.action == PC_ART_ENTER ? signed_difference(&block->bytes) : 0;
        record.method = record.action == PC_ART_ENTER ? block->method : PC_ART_INNERMOST;
        record.wall_ns = pc_art_ns_of_ticks(trace, block->first >> 2);
    } else {
        block->wall += pc_cursor_varint(&block->bytes);
        block->cpu += trace->has_two_clocks ? pc_cursor_varint(&block->bytes) : 0;
        record.method = block->first & ~(uint64_t)PC_ART_ACTION_MASK;
        record.wall_ns = block->wall;
    }
    record.cpu_ns = trace->has_two_clocks ? block->cpu : record.wall_ns;
    return record;
}

static bool fits(const struct pc_art_trace *trace, struct block block, bool is_later) {
    for (uint32_t i = 0; i < block.count && !block.bytes.failed; i++)
        next_record(trace, &block, is_later);
    return !block.bytes.failed && block.bytes.left == 0;
}

static bool take_block(struct pc_art_trace *trace, struct block block) {
    const bool is_later = trace->ticks_per_second || !fits(trace, block, false);
    if (is_later && !fits(trace, block, true))
        return pc_art_damaged(trace, "a block of records is broken, so the stacks from here on are unknown");
    for (uint32_t i = 0; i < block.count && pc_ok(trace->source->ctx); i++) {
        const struct pc_art_record record = next_record(trace, &block, is_later);
        pc_art_replay(&trace->replay, &record, 1, trace->source->offset);
    }
    return true;
}

/** False at the closing text, or where the stream cannot be followed. */
static bool take_packet(struct pc_art_trace *trace) {
    struct pc_source *source = trace->source;
    struct pc_cursor c = pc_cursor_over(pc_source_peek(source, LONGEST_HEADER_BYTES), false);
    const uint8_t kind = pc_cursor_u8(&c);
    if (c.failed || kind == SUMMARY_PACKET)
        return false;
    if (kind > SUMMARY_PACKET)
        return pc_art_damaged(trace, "a packet is broken, so the stacks from here on are unknown");
    const uint64_t id = kind == METHOD_PACKET ? pc_cursor_u64(&c) : pc_cursor_u32(&c);
    uint32_t count = kind == BLOCK_PACKET ? pc_cursor_u16(&c) : 0;
    count |= kind == BLOCK_PACKET ? (uint32_t)pc_cursor_u8(&c) << 16 : 0;
    const uint32_t size = kind == BLOCK_PACKET ? pc_cursor_u32(&c) : pc_cursor_u16(&c);
    const size_t header_bytes = source->window.size - c.left;
    if (c.failed || size > source->size - source->offset - header_bytes)
        return false;
    if (kind == THREAD_PACKET && id == 0)
        return pc_art_damaged(trace, "a packet is all zeros, so the stacks from here on are unknown");

    pc_source_advance(source, header_bytes);
    const struct pc_bytes content = pc_bytes_first(pc_source_peek(source, size), size);
    if (kind == BLOCK_PACKET) {
        const struct block block = {
            .bytes = pc_cursor_over(content, false), .tid = (uint32_t)id, .count = count};
        if (!take_block(trace, block))
            return false;
    } else if (pc_art_is_first_pass(trace) && kind == THREAD_PACKET) {
        pc_art_name_thread(&trace->tables, (uint32_t)id, content);
    } else if (pc_art_is_first_pass(trace) && !pc_art_add_method(&trace->tables, id, content)) {
        pc_art_damaged(trace, "a method's name cannot be read");
    }
    pc_source_advance(source, content.size);
    return true;
}

void pc_art_read_blocks(struct pc_art_trace *trace) {
    while (pc_ok(trace->source->ctx) && take_packet(trace)) {
    }
    pc_art_read_closing_text(trace);
}
