#include "formats/perfdata/tracing.h"

#include "core/base/cursor.h"
#include "core/base/text.h"

enum { LONGEST_NAME_BYTES = 255 };

static struct pc_bytes take_blob(struct pc_cursor *c) {
    return pc_cursor_bytes(c, pc_cursor_u64(c));
}

/** The rest of the next line, if it begins with `key`. */
static struct pc_bytes take_line(struct pc_bytes *text, const char *key) {
    struct pc_bytes line = pc_text_split(text, '\n');
    return pc_bytes_starts(line, key) ? pc_text_trim(pc_bytes_after(line, strlen(key))) : pc_bytes_str("");
}

static void add_format(struct pc_arena *arena, struct pc_tracing *tracing, const char *system,
                       struct pc_bytes format) {
    struct pc_bytes rest = format;
    struct pc_bytes name = take_line(&rest, "name:");
    uint64_t id = 0;
    if (!pc_text_number(take_line(&rest, "ID:"), 10, &id))
        return;
    struct pc_tracing_event event = {
        .system = system,
        .format = pc_arena_text(arena, format.data, format.size),
        .name =
            pc_arena_printf(arena, "%s:%.*s", system, (int)PC_MIN(name.size, LONGEST_NAME_BYTES), name.data)};
    if (PC_VEC_PUSH(arena, &tracing->events, event))
        pc_map_put(arena, &tracing->by_id, id, 0, (uint32_t)tracing->events.count);
}

bool pc_tracing_add(struct pc_arena *arena, struct pc_tracing *tracing, struct pc_bytes data) {
    struct pc_cursor c = pc_cursor_over(data, false);
    if (!pc_bytes_is(pc_cursor_bytes(&c, 10), "\x17\x08\x44tracing"))
        return false;
    pc_cursor_cstring(&c); // The version.
    c.big_endian = pc_cursor_u8(&c) != 0;
    pc_cursor_bytes(&c, 5);       // The sizes of a long and of a page.
    for (int i = 0; i < 2; i++) { // header_page and header_event.
        pc_cursor_cstring(&c);
        take_blob(&c);
    }
    for (uint32_t count = pc_cursor_u32(&c); count && !c.failed; count--)
        add_format(arena, tracing, "ftrace", take_blob(&c));
    for (uint32_t systems = pc_cursor_u32(&c); systems && !c.failed; systems--) {
        struct pc_bytes name = pc_cursor_cstring(&c);
        const char *system = pc_arena_text(arena, name.data, PC_MIN(name.size, LONGEST_NAME_BYTES));
        for (uint32_t count = pc_cursor_u32(&c); count && !c.failed; count--)
            add_format(arena, tracing, system, take_blob(&c));
    }
    return !c.failed;
}

const struct pc_tracing_event *pc_tracing_find(const struct pc_tracing *tracing, uint64_t id) {
    uint32_t row = pc_map_get(&tracing->by_id, id, 0);
    return row ? &tracing->events.at[row - 1] : NULL;
}
