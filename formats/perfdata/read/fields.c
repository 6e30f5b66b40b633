#include "formats/perfdata/read/fields.h"

#include "core/base/context.h"
#include "formats/perfdata/wire.h"

struct pc_bytes pc_take_string(struct pc_cursor *c) {
    return pc_bytes_until_nul(pc_cursor_bytes(c, pc_cursor_u32(c)));
}

struct pc_build_id_entry pc_take_build_id(struct pc_cursor *c) {
    pc_cursor_u32(c);
    uint16_t misc = pc_cursor_u16(c);
    uint16_t size = pc_cursor_u16(c);
    struct pc_cursor body = pc_cursor_sub(c, (uint64_t)size - PC_RECORD_HEADER_BYTES);
    pc_cursor_u32(&body); // The pid.
    struct pc_build_id_entry entry = {.kernel = (misc & PC_MISC_MODE_MASK) == PC_MISC_KERNEL};
    entry.id = pc_cursor_bytes(&body, PC_BUILD_ID_BYTES);
    uint8_t length = pc_cursor_u8(&body);
    pc_cursor_bytes(&body, 3);
    entry.path = pc_bytes_until_nul(pc_cursor_bytes(&body, body.left));
    if (body.failed)
        pc_cursor_fail(c);
    if (misc & PC_MISC_BUILD_ID_SIZE)
        entry.id.size = PC_MIN(entry.id.size, length);
    else // A shorter id was filled up with zeros; the usual ones have 8 or 16 bytes.
        while (entry.id.size >= 4 && pc_load_le32(entry.id.data + entry.id.size - 4) == 0)
            entry.id.size -= 4;
    return entry;
}

struct pc_event_description pc_take_event_description(struct pc_cursor *c, uint32_t attr_bytes) {
    pc_cursor_bytes(c, attr_bytes);
    uint32_t id_count = pc_cursor_u32(c);
    struct pc_bytes name = pc_take_string(c);
    return (struct pc_event_description){.name = name, .ids = pc_cursor_array(c, id_count, 8)};
}
