// What a trace says about its machine, and what it holds besides samples.
//
// Most Perfetto traces have no samples, because that takes a data source of its own. Whoever brings one is
// told what it holds instead, and how to record what they wanted.
#pragma once

#include "core/base/buffer.h"
#include "core/model/job.h"

enum { PC_PERFETTO_COUNTED_KINDS = 128 };

struct pc_perfetto_contents {
    uint64_t packets[PC_PERFETTO_COUNTED_KINDS]; // By kind.
    struct pc_buffer sources; // The names of the config's data sources, with commas between.
    bool has_config, has_profiler, has_system_info;
};

void pc_perfetto_contents_init(struct pc_perfetto_contents *contents, struct pc_arena *arena);

static inline void pc_perfetto_count_packet(struct pc_perfetto_contents *contents, uint32_t kind) {
    contents->packets[kind < PC_PERFETTO_COUNTED_KINDS ? kind : 0]++;
}

/* These return false if the message is broken. */
bool pc_perfetto_add_config(struct pc_perfetto_contents *contents, struct pc_bytes message);
bool pc_perfetto_add_system_info(struct pc_perfetto_contents *contents, struct pc_job *job,
                                 struct pc_bytes message);

void pc_perfetto_explain_no_samples(struct pc_perfetto_contents *contents, struct pc_job *job);
