// The interned data of one packet sequence: what its ids for callstacks, frames, mappings and strings mean.
//
// A definition may refer to one that comes later, and many are never used, as in a redacted trace. So each is
// kept as its bytes until a sample needs it, and only then decoded and added to the trace's stacks. A
// profiler defines just what its next sample needs, so as a rule the bytes can go when their packet ends.
//
// Damage may have taken a reset, after which the same ids can mean other things. So after damage no callstack
// is believed until the sequence shows that it has carried on, by defining a callstack with an id above all
// before. If it defines an id again instead, all old definitions are forgotten.
#pragma once

#include "core/base/buffer.h"
#include "formats/perfetto/read/stacks.h"

enum pc_perfetto_table {
    PC_PERFETTO_FUNCTION_NAMES,
    PC_PERFETTO_BUILD_IDS,
    PC_PERFETTO_PATH_PARTS,
    PC_PERFETTO_SOURCE_PATHS,
    PC_PERFETTO_MAPPINGS,
    PC_PERFETTO_FRAMES,
    PC_PERFETTO_CALLSTACKS,
    PC_PERFETTO_TABLES
};

/** What all sequences share while they look ids up. */
struct pc_perfetto_decoder {
    struct pc_arena *arena;
    struct pc_perfetto_stacks *stacks;
    pc_u64_vec ids;
    pc_u32_vec frames;
    struct pc_buffer path;
    int32_t pid;    // Of the sample at hand.
    bool has_holes; // Set when an id is not defined, or its definition is broken or in doubt.
};

/** All zero is an empty one. */
struct pc_perfetto_interned {
    pc_u32_vec dense[PC_PERFETTO_TABLES]; // By id, for small ones.
    struct pc_map sparse;                 // By id and table.
    uint64_t count, highest_callstack;
    bool has_one_string_table;

    struct pc_buffer waiting; // The definitions that no sample has needed yet, each after its size.
    size_t packet_start;      // Where those of the current packet begin.
    size_t packet_waiting;    // How many of those still wait.

    uint64_t doubt_bytes; // What damage has taken since the definitions were last believed.
};

void pc_perfetto_decoder_init(struct pc_perfetto_decoder *decoder, struct pc_arena *arena,
                              struct pc_perfetto_stacks *stacks);

void pc_perfetto_interned_clear(struct pc_perfetto_interned *interned, struct pc_arena *arena);
/** Says that damage has taken so many bytes of the trace. */
void pc_perfetto_interned_doubt(struct pc_perfetto_interned *interned, struct pc_arena *arena,
                                uint64_t bytes);
/** Takes the definitions of an InternedData message, or those that a heap profile of Android 10 holds itself.
 * False if the message is broken. */
bool pc_perfetto_interned_add(struct pc_perfetto_interned *interned, struct pc_arena *arena,
                              struct pc_bytes message, bool is_heap_profile);
void pc_perfetto_interned_end_packet(struct pc_perfetto_interned *interned);

/** Fetches what pc_perfetto_callstack() will need into the cache. */
void pc_perfetto_expect_callstack(const struct pc_perfetto_interned *interned, uint64_t id);
/** The id in the trace's stacks. A frame that is missing has no name or module, and a missing stack is 0. */
uint32_t pc_perfetto_callstack(struct pc_perfetto_decoder *decoder, struct pc_perfetto_interned *interned,
                               uint64_t id);
