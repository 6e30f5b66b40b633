// What every source of lines answers with, be it DWARF, Go's table or a Breakpad file.
//
// One address stands for several frames if calls were inlined there. They come innermost first, and the
// function that the code really belongs to is the last. The first frame's line is that of the address; each
// later frame's line is that of its call to the frame before it.
#pragma once

#include <stddef.h>
#include <stdint.h>

/** A function, and where in it an address is. The strings last as long as the reader that gave them. */
struct pc_source_frame {
    const char *function; // Perhaps mangled; NULL if unknown.
    const char *file;     // NULL if unknown.
    const char *folder;   // What `file` is relative to, or NULL.
    uint32_t line;        // 0 if unknown.
    uint32_t start_line;  // Where the function is declared; 0 if unknown.
};

enum {
    PC_MAX_SOURCE_FRAMES = 128,
    PC_MAX_INLINE_DEPTH = 1024, // A reader takes deeper nesting for damage.
};

/** Appends to `count` frames, and returns the new count. When they are full the last one is replaced, so that
 *  the real function still ends the list. */
static inline size_t pc_source_frames_add(struct pc_source_frame frames[static PC_MAX_SOURCE_FRAMES],
                                          size_t count, struct pc_source_frame frame) {
    count -= count == PC_MAX_SOURCE_FRAMES;
    frames[count] = frame;
    return count + 1;
}
