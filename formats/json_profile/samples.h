// Collects the samples of a profile in JSON, and hands them on in time order.
//
// The files list one thread after another, where filters and recordings expect all threads interleaved. Their
// weights may have fractions, which are carried from one sample of a stack to the next, so that ten weights
// of 0.4 make 4. Under --raw each is rounded by itself.
//
// Where time off the CPU was recorded, our own writers list a running sample twice: under its event, and
// under wall-clock. Such pairs are found again, so that the second is a PC_SAMPLE_COPY and does not count.
#pragma once

#include "formats/json_profile/decimal.h"
#include "formats/json_profile/document.h"

struct pc_json_samples {
    struct pc_json_document *document;
    bool may_have_copies;          // Set by the reader, for a file of our own.
    PC_VEC(struct pc_sample) held; // Their times have the top bit flipped, so that 0 still means "unknown".
    struct pc_map carried;         // By stack and event: the fraction that is left over, plus 1.
    uint64_t rounded;              // Fractions that are lost so far.
};

void pc_json_samples_init(struct pc_json_samples *samples, struct pc_json_document *document);
/** `period` takes the place of the sample's, and fails the context if it is not valid. `time_ns` is on the
 *  file's clock, where it may be 0 or less; or PC_JSON_NONE or PC_JSON_BAD. */
void pc_json_samples_add(struct pc_json_samples *samples, struct pc_sample sample, struct pc_decimal period,
                         int64_t time_ns);
/** Returns the time of the first sample on the file's clock; or PC_JSON_NONE. */
int64_t pc_json_samples_feed(struct pc_json_samples *samples);

/** A counted event of a file that is not our own. */
uint32_t pc_json_event(struct pc_profile *profile, const char *name, const char *unit);
