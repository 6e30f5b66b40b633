#include "formats/perfdata/carried_metadata.h"

#include "core/base/text.h"

#define CARRIER "perfconv"

static void add_without(struct pc_buffer *out, const char *text, const char *separators) {
    for (; *text; text++)
        pc_buffer_add(out, strchr(separators, *text) ? " " : text, 1);
}

void pc_carry_metadata(struct pc_buffer *version, const char *key, const char *value) {
    pc_buffer_str(version, version->size ? "\t" : CARRIER "\t");
    add_without(version, key, "\t\n=");
    pc_buffer_char(version, '=');
    add_without(version, value, "\t\n");
}

bool pc_read_carried_metadata(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes version) {
    if (!pc_bytes_is(pc_text_split(&version, '\t'), CARRIER))
        return false;
    while (version.size && pc_ok(arena->ctx)) {
        struct pc_bytes value = pc_text_split(&version, '\t');
        struct pc_bytes name = pc_text_split(&value, '=');
        enum pc_metadata_key key = 0;
        while (key < PC_META_COUNT && !pc_bytes_is(name, pc_metadata_name(key)))
            key++;
        if (key == PC_META_COUNT)
            pc_metadata_add_other(arena, metadata, name, value);
        else if (!metadata->text[key])
            pc_metadata_set(arena, metadata, key, value);
    }
    return true;
}
