// Opens the recordings that an input of another format carries, as SmartPerf's .htrace carries hiperf's.
//
// Formats know nothing of each other. So the outer one only says where each section lies, and it becomes a
// slice for the ordinary reader. Offsets then count from the section's start, and messages name the section.
#pragma once

#include "core/model/format.h"

struct pc_sections {
    struct pc_job *job;
    const struct pc_format *const *formats;
    const struct pc_format *outer_format;
    struct pc_source *outer;
    const char *outer_name; // In the report.
    struct pc_embedded place;

    /* The section that is open, if any. */
    struct pc_arena arena;
    struct pc_source *source;
    const struct pc_format *format; // A recording format.
};

void pc_sections_init(struct pc_sections *sections, struct pc_job *job,
                      const struct pc_format *const *formats, const struct pc_format *outer_format,
                      struct pc_source *outer);
void pc_sections_deinit(struct pc_sections *sections);
/** Closes the open section and opens the next. False if there is none, or if the job has failed. */
bool pc_sections_next(struct pc_sections *sections);
/** After a failure to begin reading the open section: if its content is the cause, makes that damage. */
void pc_sections_step_over(struct pc_sections *sections);
