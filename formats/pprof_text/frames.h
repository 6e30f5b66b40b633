// Makes frames of a profile's addresses, from the comments that name them and the memory map. Both come after
// the samples that need them.
#pragma once

#include "core/base/sort.h"
#include "core/model/stream.h"
#include "formats/text/names.h"

struct pc_text_symbol {
    uint32_t function, line;
};

struct pc_text_frames {
    struct pc_feed *feed;
    struct pc_arena *arena;
    struct pc_text_functions functions;
    PC_VEC(struct pc_text_symbol) symbols;
    struct pc_map symbol_by_address;  // The index plus 1.
    PC_VEC(struct pc_keyed) mappings; // The profile's, by their start.
    bool mappings_are_sorted;
    struct pc_map frame_by_address;
};

void pc_text_frames_init(struct pc_text_frames *frames, struct pc_feed *feed, struct pc_arena *arena);
/** Notes a comment such as "#  0x4d9cb4  main.wait+0x14  shop/main.go:24" (printStackRecord in Go's
 *  runtime/pprof/pprof.go). False if it is another, or is cut short. */
bool pc_text_frames_add_symbol(struct pc_text_frames *frames, struct pc_bytes comment);
/** Notes a line of the memory map, as /proc/self/maps has it or as "400000-401000: /opt/shop". */
bool pc_text_frames_add_mapping(struct pc_text_frames *frames, struct pc_bytes line);

/* These two are for when all of those have been added. */

/** Empty if no comment names the address. */
struct pc_bytes pc_text_frames_comment_name(const struct pc_text_frames *frames, uint64_t address);
uint32_t pc_text_frame_at(struct pc_text_frames *frames, uint64_t address);
