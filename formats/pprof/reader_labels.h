// Reads a sample's labels. Those that we write for a thread (`pid`, `tid`, `thread`, `threadpool`, `process`
// and `recording`) become its thread again, so that filters and viewers can use them. All others stay labels.
#pragma once

#include "formats/pprof/form.h"
#include "formats/pprof/reader_tables.h"
#include "proto/pprof.pb-c.h"

struct pc_pprof_labels {
    struct pc_pprof_tables *tables;
    struct pc_pprof_pools pools;
    PC_VEC(struct pc_label) others;
    struct pc_map part_by_id; // The index in the input's `parts`, plus 1.
};

void pc_pprof_labels_init(struct pc_pprof_labels *labels, struct pc_pprof_tables *tables);
/** Sets the sample's `thread` and `labels`. Returns the part of the input that the sample names as its
 *  recording, which is valid until the next call; or NULL. */
struct pc_input_info *pc_pprof_read_labels(struct pc_pprof_labels *labels, const Pc__Pprof__Sample *from,
                                           struct pc_sample *sample);
