#include "formats/htrace/sections.h"

#include "formats/htrace/fields.h"

enum { HEADER_BYTES = 1024, LENGTH_AT = 8, TYPE_AT = 56, PLUGIN_AT = 108 };
enum { MESSAGE_PLUGIN = 1, MESSAGE_DATA = 3 };

static bool damaged(const struct pc_source *source, struct pc_report *report, uint64_t offset,
                    const char *what) {
    if (report)
        pc_report_damage(report, source->ctx, offset, "%s", what);
    return false;
}

// The header's SHA-256 is not checked. SmartPerf does not check it either, and real files have a wrong one.
bool pc_htrace_next_section(struct pc_source *source, struct pc_report *report,
                            struct pc_htrace_section *section) {
    pc_source_seek(source, section->offset + section->size);
    for (struct pc_bytes header;
         (header = pc_source_peek(source, HEADER_BYTES)).size && pc_ok(source->ctx);) {
        const uint64_t start = source->offset;
        if (header.size < HEADER_BYTES)
            return damaged(source, report, start, "the trace ends in the header of a section");
        const uint64_t length = pc_load_le64(header.data + LENGTH_AT);
        if (!pc_bytes_starts(header, PC_HTRACE_MAGIC) || length < HEADER_BYTES) {
            damaged(source, report, start, "no section begins where the one before it ends");
            pc_source_advance(source, 1);
            pc_source_find(source, PC_HTRACE_MAGIC);
            continue;
        }
        *section = (struct pc_htrace_section){.offset = start + HEADER_BYTES,
                                              .size = PC_MIN(length, source->size - start) - HEADER_BYTES,
                                              .type = pc_load_le32(header.data + TYPE_AT),
                                              .is_cut = length > source->size - start};
        memcpy(section->plugin, header.data + PLUGIN_AT, PC_HTRACE_PLUGIN_NAME_BYTES);
        if (section->is_cut)
            damaged(source, report, source->size, "the trace is cut short");
        pc_source_advance(source, HEADER_BYTES);
        return true;
    }
    return false;
}

bool pc_htrace_next_message(struct pc_source *source, struct pc_report *report,
                            const struct pc_htrace_section *section, struct pc_htrace_message *out) {
    const uint64_t end = section->offset + section->size;
    while (section->type == PC_HTRACE_MESSAGES && source->offset < end && pc_ok(source->ctx)) {
        const uint64_t start = source->offset;
        struct pc_cursor prefix = pc_cursor_over(pc_source_peek(source, sizeof(uint32_t)), false);
        const uint32_t size = pc_cursor_u32(&prefix);
        if (size == 0 || (uint64_t)size + sizeof size > end - start)
            return damaged(source, section->is_cut ? NULL : report, start,
                           "the size of a message is broken, so the rest of its section is lost");
        pc_source_advance(source, sizeof size);
        const struct pc_bytes message = pc_bytes_first(pc_source_peek(source, size), size);
        pc_source_advance(source, message.size);
        struct pc_fields fields;
        if (pc_fields_parse(message, &fields)) {
            *out = (struct pc_htrace_message){
                .offset = start, .plugin = fields.bytes[MESSAGE_PLUGIN], .data = fields.bytes[MESSAGE_DATA]};
            return true;
        }
        damaged(source, report, start, "a plugin's message cannot be decoded");
    }
    return false;
}
