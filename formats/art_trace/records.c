#include "formats/art_trace/records.h"

#include "core/base/cursor.h"

// In a streaming trace, thread 0 announces one of these (kOpNewMethod and so on, in ART's runtime/trace.cc).
enum { NEW_METHOD = 1, NEW_THREAD = 2, SUMMARY = 3 };
enum { LONGEST_DEFINITION_BYTES = 7 + UINT16_MAX, BATCH = 128, NS_PER_US = 1000 };

/** Takes the records at the front of the window, up to the first of thread 0. Returns how many. */
static size_t take_records(struct pc_art_trace *trace) {
    struct pc_source *source = trace->source;
    const size_t size = trace->record_bytes, tid_bytes = trace->version == 1 ? 1 : 2;
    const size_t most = PC_MIN(source->window.size / size, BATCH);
    const size_t wall_at = trace->has_two_clocks ? 8 : 4;
    struct pc_art_record records[BATCH];
    size_t count = 0;
    for (const uint8_t *at = source->window.data; count < most; at += size, count++) {
        const uint32_t tid = tid_bytes == 1 ? *at : pc_load_le16(at);
        const uint8_t *fields = at + tid_bytes;
        const uint32_t word = pc_load_le32(fields);
        if (tid == 0 && (trace->is_streaming || (word == 0 && pc_load_le32(fields + wall_at) == 0)))
            break;
        records[count] =
            (struct pc_art_record){.tid = tid,
                                   .action = word & PC_ART_ACTION_MASK,
                                   .method = word & ~(uint32_t)PC_ART_ACTION_MASK,
                                   .cpu_ns = (uint64_t)pc_load_le32(fields + 4) * NS_PER_US,
                                   .wall_ns = (uint64_t)pc_load_le32(fields + wall_at) * NS_PER_US};
    }
    pc_art_replay(&trace->replay, records, count, source->offset);
    pc_source_advance(source, count * size);
    return count;
}

/** False at the closing text, or where the stream cannot be followed. */
static bool take_definition(struct pc_art_trace *trace) {
    struct pc_cursor c = pc_cursor_over(pc_source_peek(trace->source, LONGEST_DEFINITION_BYTES), false);
    const size_t size = c.left;
    const uint16_t marker = pc_cursor_u16(&c);
    const uint8_t kind = pc_cursor_u8(&c);
    if (c.failed || marker != 0 || kind == SUMMARY)
        return false;
    if (kind != NEW_METHOD && kind != NEW_THREAD)
        return pc_art_damaged(trace, "a record is broken, so the stacks from here on are unknown");
    const uint16_t tid = kind == NEW_THREAD ? pc_cursor_u16(&c) : 0;
    const uint16_t text_bytes = pc_cursor_u16(&c);
    const struct pc_bytes text = pc_cursor_bytes(&c, text_bytes);
    if (c.failed)
        return false;
    if (kind == NEW_METHOD && !pc_bytes_ends(text, "\n"))
        return pc_art_damaged(trace, "a method's name is broken, so the stacks from here on are unknown");
    if (pc_art_is_first_pass(trace) && kind == NEW_THREAD)
        pc_art_name_thread(&trace->tables, tid, text);
    else if (pc_art_is_first_pass(trace) && !pc_art_add_method_line(&trace->tables, text))
        pc_art_damaged(trace, "a method's name cannot be read");
    pc_source_advance(trace->source, size - c.left);
    return true;
}

void pc_art_read_records(struct pc_art_trace *trace) {
    struct pc_source *source = trace->source;
    uint64_t total = 0;
    while (pc_ok(source->ctx) && pc_source_peek(source, trace->record_bytes).size) {
        const size_t count = take_records(trace);
        total += count;
        if (count == 0 && !(trace->is_streaming && take_definition(trace)))
            break;
    }
    if (trace->is_streaming)
        pc_art_read_closing_text(trace);
    else if (source->window.size >= trace->record_bytes)
        pc_art_damaged(trace, "a record is all zeros, so the stacks from here on are unknown");
    else if (source->window.size || total < trace->tables.record_count)
        pc_art_damaged(trace, "the trace is cut short");
}
