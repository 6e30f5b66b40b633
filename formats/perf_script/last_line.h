// Tells whether a text that has no line end after its last line was cut there.
//
// The start of a line often parses well. "4011a0 read_or" is a frame without a module, and "app 7 5.000000:
// 25" a sample without an event. But perf prints the same fields in all lines, so a last line that has fewer
// than the earlier ones did not end where the text does.
#pragma once

#include "core/model/profile.h"
#include "formats/perf_script/syntax.h"

/** The fields that the earlier lines had. All zero is before the first line. */
struct pc_script_fields {
    bool sample, period, event;                // Of the last sample.
    bool frame, symbol, symbol_offset, module; // Of any frame.
};

static inline void pc_script_note_frame(struct pc_script_fields *fields,
                                        const struct pc_script_frame *frame) {
    fields->frame = true;
    fields->symbol |= frame->has_symbol;
    fields->module |= frame->ends_in_module;
    fields->symbol_offset |= frame->has_symbol_offset;
}

bool pc_script_is_cut_frame(const struct pc_script_fields *fields, const struct pc_profile *profile,
                            const struct pc_script_frame *frame);
/** For a header that holds no frame. `expects_frames` is whether the last sample of its event had any. */
bool pc_script_is_cut_header(const struct pc_script_fields *fields, const struct pc_script_header *header,
                             bool expects_frames);
