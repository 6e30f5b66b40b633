// Gives the frames of an ArkTS release build their original names, files and lines.
//
// --source-map and --name-cache work together. The source map turns the frame's place into the original one,
// and with that line the name cache tells which of several functions an obfuscated name stands for. Either
// helps alone too.
//
// hiperf puts the place into the name, as in "q:[url:FILE:17:9]". For viewers, the name has been taken apart
// by now. Under --raw, in a translation or from text it is still whole, and is restored in that form.
#pragma once

#include "core/model/job.h"
#include "core/transform/name_cache.h"

struct pc_arkts_restorer {
    struct pc_job *job;
    struct pc_source_maps maps;
    PC_VEC(struct pc_name_cache) caches;
    struct pc_buffer name;
    bool any_place, any_name;
};

bool pc_arkts_restorer_requested(const struct pc_options *options);
/** A file that cannot be read fails the context. */
void pc_arkts_restorer_init(struct pc_arkts_restorer *restorer, struct pc_job *job, struct pc_arena *arena);
/** Changes the call's function, line and column, if the files know it. */
void pc_arkts_restore(struct pc_arkts_restorer *restorer, struct pc_inlined *call);
/** Warns of options that found nothing to act on. */
void pc_arkts_restorer_report(const struct pc_arkts_restorer *restorer);
