// The stages between a reader and the last stage, and what they have in common.
//
// Each stage is a file that embeds a pc_transform, replaces the functions that it needs, and hands on to
// `next`. A stage that drops samples counts them and tells the report, so that read = written + dropped. To
// add one, declare its two functions below and give it a row in transforms.c.
#pragma once

#include "core/model/stream.h"

/** The first member of each stage's own struct. */
struct pc_transform {
    struct pc_arena arena;
    struct pc_stage stage;
    struct pc_stage *next;
    struct pc_job *job;
    void (*report)(struct pc_transform *transform); // After the last input. May be NULL.
};

/** A zeroed struct of `size` bytes, whose stage hands everything on until its functions are replaced. */
void *pc_transform_create(struct pc_job *job, size_t size);

/** The struct of that type whose stage this is. */
#define PC_TRANSFORM(type, pointer) ((type *)(void *)PC_OUTER(pointer, struct pc_transform, stage))

/** A sample that is held back, with a copy of its payload. */
struct pc_held {
    struct pc_sample sample;
    struct pc_sample_payload *payload; // A block of the transform's arena, or NULL.
};

typedef PC_VEC(struct pc_held) pc_held_vec;

struct pc_held pc_transform_hold(struct pc_transform *transform, const struct pc_sample *sample,
                                 const struct pc_sample_payload *payload);
/** Hands the sample on, and frees its payload. */
void pc_transform_release(struct pc_transform *transform, struct pc_held held);
/** Frees its payload, and returns how many samples the report counts for it. */
uint64_t pc_transform_discard(struct pc_transform *transform, struct pc_held held);
/** Tells the report of samples that were left out on request, if there are any. */
void pc_transform_note_filtered(const struct pc_transform *transform, uint64_t count, const char *option);

/** Notes that only the times from `begin_ns` to `last_ns`, both included, are kept of an input with times. */
void pc_narrow_window(struct pc_input_info *input, uint64_t begin_ns, uint64_t last_ns);

/** What tells a thread from the others of its input, under any of its names. */
static inline uint64_t pc_thread_key(const struct pc_profile *profile, uint32_t thread) {
    int32_t tid = profile->threads.at[thread].tid;
    return tid == PC_NO_ID ? UINT64_C(1) << 32 | thread : (uint32_t)tid;
}

/* Each stage has a function that tells whether the options ask for it, and one that creates it or fails
 * the context. They are listed in the stream's order. */

/** Weighs samples by time off the CPU. Without being asked, it acts on inputs that say they have waits. */
bool pc_offcpu_requested(const struct pc_options *options);
struct pc_transform *pc_offcpu_create(struct pc_job *job);

/** --time. */
bool pc_time_window_requested(const struct pc_options *options);
struct pc_transform *pc_time_window_create(struct pc_job *job);

/** Selects samples by thread, CPU, --filter-file and stack. */
bool pc_filter_requested(const struct pc_options *options);
struct pc_transform *pc_filter_create(struct pc_job *job);

/** --remove-gaps. */
bool pc_gaps_requested(const struct pc_options *options);
struct pc_transform *pc_gaps_create(struct pc_job *job);

/** --aggregate-threads. */
bool pc_aggregate_requested(const struct pc_options *options);
struct pc_transform *pc_aggregate_create(struct pc_job *job);

/** --max-chain-length, --mark-incomplete and --tagroot. */
bool pc_roots_requested(const struct pc_options *options);
struct pc_transform *pc_roots_create(struct pc_job *job);

/** --no-thread-labels. */
bool pc_threadless_requested(const struct pc_options *options);
struct pc_transform *pc_threadless_create(struct pc_job *job);

/** --show-event-counters, --event and --unify-events; a merge and a hybrid CPU need it unasked. */
bool pc_events_requested(const struct pc_options *options);
struct pc_transform *pc_events_create(struct pc_job *job);

/* Every job then has the stage of vitals.h. */

/** --redact. */
bool pc_redact_requested(const struct pc_options *options);
struct pc_transform *pc_redact_create(struct pc_job *job);
