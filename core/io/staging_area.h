// A private, hidden folder beside an output, in which things wait until they take their names.
//
// Its name follows from the output's, and the run that uses it holds a lock on it. So two runs with one
// output take turns, and a later run finds what a killed one left without listing a folder of a million
// outputs: an area that exists and is not locked is such a leftover.
#pragma once

#include "core/base/context.h"
#include "core/io/path.h"

/** Set up by pc_staging_area_init(). */
struct pc_staging_area {
    int fd; // Holds the lock; -1 unless the area is claimed.
    char path[PC_OS_PATH_BYTES];
};

void pc_staging_area_init(struct pc_staging_area *area);
/** Chooses the area of the file or folder `beside`. False, with `errno` set, if the path is too long. */
bool pc_staging_area_choose(struct pc_staging_area *area, const char *beside);
bool pc_staging_area_exists(const struct pc_staging_area *area);

/** Makes the area if need be, and locks it. It may hold what a killed run left. If another run has it, this
 *  `waits` or fails. False with `errno` set, or if the wait was cancelled. */
bool pc_staging_area_claim(struct pc_staging_area *area, struct pc_context *ctx, bool waits);
/** Removes the area if it is empty, and unlocks it. Does nothing unless it is claimed. */
void pc_staging_area_release(struct pc_staging_area *area);
