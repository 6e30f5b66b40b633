// The member "perfconv", which our writers add to a Firefox thread and to a speedscope profile.
//
// Neither format has a place for a track's event or for the number of samples that a row sums up, and
// speedscope has none for a thread's ids. The viewers ignore keys that they do not know, so this goes beside
// what they show:
//
//     "perfconv": {"event": "cpu-clock", "unit": "nanoseconds", "counted": true, "timed": true,
//                  "pid": 10, "tid": 11, "thread": "RenderThread", "counts": [3, 1]}
//
// Without "counts", each row is one sample. Version 1.0.0 wrote no such member, and its tracks are told by
// their names.
#pragma once

#include "core/io/json.h"
#include "formats/json_profile/samples.h"

struct pc_own_track {
    bool is_known;
    bool is_timed; // Else the rows' times are made up.
    struct pc_event_type event;
    struct pc_thread thread;
    pc_decimal_vec counts;
};

/** Opens the member, and writes all but "counts". The caller adds that if it is needed, and closes it. */
void pc_own_track_begin(struct pc_json *json, const struct pc_profile *profile, uint32_t event,
                        uint32_t thread, bool is_timed);
/** A weight in a viewer's smaller unit. Fails the context if it does not fit. */
int64_t pc_own_scaled(struct pc_job *job, int64_t weight, uint64_t factor);

void pc_own_track_read(struct pc_json_document *document, struct pc_own_track *out);

/** How the rows of a track become samples. */
struct pc_own_rows {
    const struct pc_own_track *track;
    struct pc_sample sample; // With the event and thread.
    uint64_t factor, divisor;
};

/** `file_unit` is that of the rows' weights, as pc_unit_of() knows it. */
struct pc_own_rows pc_own_rows_of(struct pc_json_document *document, const struct pc_own_track *track,
                                  const char *file_unit);
/** Sets the count of `rows->sample` to a row's, and turns `weight` into its period. False if that row's count
 *  is missing. */
bool pc_own_row(struct pc_own_rows *rows, size_t row, struct pc_decimal *weight);

/** Whether this is what our writers call the code without a symbol in the module of this path. */
bool pc_own_name_is_stand_in(struct pc_bytes name, struct pc_bytes path);
/** Whether this is the one frame that they give to a sample without a stack. */
bool pc_own_name_is_no_stack(struct pc_bytes name);
