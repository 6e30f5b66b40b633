// The runs of a comparison: which of the profile's totals and inputs belong to which run of which side.
//
// Each run is collected into totals of its own, the base's runs first. A side stands for the mean of its
// runs, so that five runs compare with one. A run without samples of an event takes no part in that event's
// mean.
#pragma once

#include "core/model/job.h"

enum { PC_BASE, PC_CHANGED, PC_SIDES };

/** Ranges of the profile's totals and inputs. A run has several inputs if it is an archive of several. */
struct pc_run {
    size_t first_total, end_total;
    size_t first_input, end_input;
    double rootless_percent; // How much has lost its outer callers, in the input that is worst off.
};

typedef PC_VEC(struct pc_run) pc_run_vec;

struct pc_runs {
    pc_run_vec of[PC_SIDES];
    size_t base_totals;        // How many of the totals are the base's.
    bool lost_input[PC_SIDES]; // Some of the side's input was damaged, or could not be read at all.
};

/** "base" or "new". */
static inline const char *pc_side_name(int side) {
    return side == PC_BASE ? "base" : "new";
}

/** For a writer that holds whole numbers: divides the totals in place, so that each side adds up to the mean
 *  of its runs. Each stack, each function's self weight and each side is then off by less than 1. Whatever
 *  judges noise must come first. */
void pc_average_runs(struct pc_job *job);
