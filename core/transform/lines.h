// The lines of a text file that an option names.
#pragma once

#include "core/io/source.h"

/** Gives the next line without its line feed, valid until the next call. False at the end. */
static inline bool pc_next_line(struct pc_source *source, struct pc_bytes *out) {
    for (size_t searched = 0;;) {
        struct pc_bytes window = pc_source_peek(source, searched + 1);
        bool ended = window.size <= searched;
        const uint8_t *end = ended ? NULL : memchr(window.data + searched, '\n', window.size - searched);
        if (end || ended) {
            *out = pc_bytes_of(window.data, end ? (size_t)(end - window.data) : window.size);
            if (window.size)
                pc_source_advance(source, out->size + (end != NULL));
            return window.size != 0;
        }
        searched = window.size;
    }
}
