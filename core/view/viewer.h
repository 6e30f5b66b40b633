// What the writers for viewers have in common: titles and thread labels for people, the numbering of table
// rows, and the notes in the report about what a viewer cannot show.
#pragma once

#include "core/io/sink.h"
#include "core/model/names.h"
#include "core/model/stream.h"

/** Gives ids the numbers 0, 1, 2... in order of first use, for a table that holds only what is used. */
struct pc_used {
    pc_u32_vec ids;   // By number.
    pc_u32_vec by_id; // The number plus one.
};

uint32_t pc_used_number(struct pc_arena *arena, struct pc_used *used, uint32_t id);

/** The app, else the process with most samples of the main event. From the content alone, never from a file's
 * name. */
struct pc_bytes pc_viewer_title(const struct pc_profile *profile, struct pc_arena *scratch);
/** Appends as much of "name pid/tid" as is known, or else "all threads". */
void pc_viewer_thread_label(const struct pc_profile *profile, uint32_t thread, struct pc_buffer *out);
/** The process's name, else the thread's; a string of the profile. */
uint32_t pc_viewer_process_name(const struct pc_profile *profile, uint32_t thread);

/** The virtual address of the frame's instruction in the binary of `module`, for a viewer to look up. It is 0
 *  if the frame's function is shown in another build or tier than the frame's own. */
uint64_t pc_viewer_address(const struct pc_profile *profile, uint32_t frame_id, uint32_t module);

/** For a unit of time. Fails the job if the result is too large to write. */
double pc_viewer_milliseconds(struct pc_job *job, int64_t weight, struct pc_unit unit);

/** Adds a frame that is only a label. */
uint32_t pc_viewer_label_frame(struct pc_job *job, struct pc_bytes label);
/** The label that stands for an empty stack, which viewers would not count. */
uint32_t pc_viewer_no_stack_frame(struct pc_job *job);

/** Takes the samples with a negative value out of the timeline, and tells the report. */
void pc_viewer_drop_negative(struct pc_job *job, const char *viewer);
/** Once all is written: warns if it is more than the viewer can be expected to open. */
void pc_viewer_check_size(struct pc_job *job, const struct pc_sink *sink, const char *viewer,
                          uint32_t limit_mb, const char *other_options);
