// Parses the pieces that features are made of, for the readers, `dump` and the copies alike.
#pragma once

#include "core/base/cursor.h"

/** A u32 length and that many bytes; the text ends at the first NUL. */
struct pc_bytes pc_take_string(struct pc_cursor *c);
/** One entry of BUILD_ID. The id is binary. */
struct pc_build_id_entry {
    struct pc_bytes id, path;
    bool kernel;
};
struct pc_build_id_entry pc_take_build_id(struct pc_cursor *c);
struct pc_event_description {
    struct pc_bytes name, ids;
};
struct pc_event_description pc_take_event_description(struct pc_cursor *c, uint32_t attr_bytes);
