// Java and ART alternate in no pattern that a CPU could predict. So this takes eight frames at a time, each
// in a byte of a word, and has no branch for a single frame. A set of frames is a word with 1 in their bytes.
#include "core/transform/art_frames.h"

#define ALL_FRAMES UINT64_C(0x0101010101010101)

enum { WORD_FRAMES = 8 };

static uint64_t java_frames(uint64_t roles) {
    return roles / PC_ROLE_JAVA & ALL_FRAMES;
}

static uint64_t art_frames(uint64_t roles) {
    return roles / PC_ROLE_ART & ALL_FRAMES;
}

static uint64_t trampolines(uint64_t roles) {
    return art_frames(roles) & roles;
}

/** The runs of ART's frames that have Java just below them. Adding 1 to a run of 0xff carries through all of
 * it. `goes_on` tells the next word whether this one ended in Java, or in such a run. */
static uint64_t runs_above_java(uint64_t roles, uint64_t *goes_on) {
    const uint64_t java = java_frames(roles), art = art_frames(roles);
    const uint64_t starts = (java << 8 | *goes_on) & art;
    const uint64_t runs = art & ~(art * 0xff + starts);
    *goes_on = (java | runs) >> 56;
    return runs;
}

bool pc_find_hidden_art(const uint8_t *roles, size_t depth, uint8_t *hidden) {
    size_t at = 0;
    for (uint64_t goes_on = 0; at < depth; at += WORD_FRAMES)
        pc_store_le64(hidden + at, runs_above_java(pc_load_le64(roles + at), &goes_on));
    uint64_t any = 0;
    for (uint64_t goes_on = 0; at > 0;) { // The same from the root, with each word turned round.
        at -= WORD_FRAMES;
        const uint64_t called_by_java =
            __builtin_bswap64(runs_above_java(pc_load64(roles + at, true), &goes_on));
        const uint64_t native_methods = trampolines(pc_load_le64(roles + at + 1));
        const uint64_t word = (pc_load_le64(hidden + at) | called_by_java) & ~native_methods;
        pc_store_le64(hidden + at, word);
        any |= word;
    }
    return any != 0;
}
