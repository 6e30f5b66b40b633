// The stream of resolved samples, which joins any reader to any writer.
//
//     reader -> feed -> stage -> stage -> last stage
//
// A reader interns its frames in the profile, and pushes samples into the feed. Each stage is a transform,
// such as a filter, and hands samples on to the next. The last stage sums them up, or is a writer of
// recordings.
//
// What concerns only a stack, such as hiding interpreter frames, is no stage but a frame rule. The feed
// applies those once for each distinct stack, which is far less often than once for each sample.
#pragma once

#include "core/base/buffer.h"
#include "core/model/job.h"

enum pc_change_kind { PC_CHANGE_MAP, PC_CHANGE_FORK, PC_CHANGE_EXIT, PC_CHANGE_SWITCH, PC_CHANGE_LOST };

/** What happens between samples. Names and mappings need not be followed through these: each sample
 *  has its thread's name, and each frame its mapping. */
struct pc_change {
    enum pc_change_kind kind;
    uint64_t time_ns;
    uint32_t thread; // 0 for a kernel mapping.
    int32_t cpu;
    uint32_t mapping;       // MAP
    uint32_t parent_thread; // FORK
    bool copies_mappings;   // FORK
    bool out, preempted;    // SWITCH
    uint32_t event;         // LOST
    uint64_t lost_samples;  // LOST; 0 where damage has taken an unknown number of records.
};

/** Embedded in a stage's own struct; see PC_OUTER. A stage that drops a sample tells the report, and
 *  the last one adds to `written`. Failures go into the context. */
struct pc_stage {
    /** `payload` is NULL where there is none. */
    void (*sample)(struct pc_stage *stage, const struct pc_sample *sample,
                   const struct pc_sample_payload *payload);
    void (*change)(struct pc_stage *stage, const struct pc_change *change);
    /** An input has ended: hand on what was held back. Called once for each input. */
    void (*end_input)(struct pc_stage *stage);
    /** Of a last stage, and may be NULL: samples with these stacks are about to come, so it can start to load
     * what they need. */
    void (*expect_stacks)(struct pc_stage *stage, const uint32_t *stacks, size_t count);
    /** It may be given the sum of equal samples in their place, without a time, a CPU or a payload. */
    bool takes_sums;
};

/** For a last stage that has no use for these. */
void pc_stage_ignore_change(struct pc_stage *stage, const struct pc_change *change);
void pc_stage_ignore_end(struct pc_stage *stage);

/** A frame as the leaf of a stack. The frame rules do the same to a chain of callers under every leaf of one
 *  kind, so they need to be applied only once for them all. */
struct pc_leaf {
    uint32_t kind;
    uint32_t shown; // The frame that stands for it, unless the rules hide it.
};

/** What the frame rules have made of a stack's frames, before those are interned. */
struct pc_edited_stack {
    uint32_t depth;  // How many frames are left.
    bool shows_leaf; // The first of them stands for the leaf. Else it is one of the callers.
    uint32_t stack;  // The result, if no frame is left.
};

/** Turns a stack as recorded into the stack to show. Embedded, as a stage is. */
struct pc_frame_rules {
    /** `frames` run from the leaf, and may be overwritten. Returns a stack. */
    uint32_t (*apply)(struct pc_frame_rules *rules, uint32_t *frames, size_t depth);
    /** As pc_feed_edit(). May be NULL. */
    struct pc_edited_stack (*edit)(struct pc_frame_rules *rules, uint32_t *frames, size_t depth,
                                   struct pc_buffer *scratch);
    /** As pc_feed_leaves(). */
    void (*classify_leaves)(struct pc_frame_rules *rules, const uint32_t *frames, size_t count,
                            struct pc_leaf *out);
    /** Gives the rules a recording's stored symbols, before its first stack; NULL when it is closed. */
    void (*set_recording)(struct pc_frame_rules *rules, const struct pc_recording *recording);
};

/** Where a reader puts what it has read. */
struct pc_feed {
    struct pc_job *job;
    struct pc_stage *next;
    struct pc_stage *last;        // May be NULL.
    struct pc_frame_rules *rules; // NULL if there are none.
    bool takes_sums;              // All of its stages do.
    /** Looks for a name for a frame that has a real address and mapping but no function. */
    void (*name_frame)(void *user, struct pc_frame *frame);
    void *name_frame_user;
};

/** Frames run from the leaf, and may be overwritten. Fails past the limit on depth. The result depends
 *  on the arguments alone, so a reader may cache it. */
uint32_t pc_feed_stack(struct pc_feed *feed, uint32_t *frames, size_t depth);
/** These two are pc_feed_stack() in parts, for a reader that interns many stacks at once and shares the work
 *  on callers between leaves. The second leaves the frames to show in `frames`. `depth` is not 0. */
void pc_feed_leaves(struct pc_feed *feed, const uint32_t *frames, size_t count, struct pc_leaf *out);
struct pc_edited_stack pc_feed_edit(struct pc_feed *feed, uint32_t *frames, size_t depth,
                                    struct pc_buffer *scratch);

/** Whether several threads may call pc_feed_edit() at once, with frames that pc_feed_leaves() has seen. */
static inline bool pc_feed_edits_on_any_thread(const struct pc_feed *feed) {
    return !feed->rules || feed->rules->edit;
}

/** Whether the input's samples may be fed as sums. Its metadata has a say, since waits are measured in order.
 */
bool pc_feed_takes_sums(const struct pc_feed *feed);
/** Tells the input of samples at these times, as pc_feed_sample() does for one that has a time. */
void pc_feed_times(struct pc_feed *feed, uint64_t first_ns, uint64_t last_ns);
/** Adds the input's `recording` label in a merge, unless the thread has one. */
uint32_t pc_feed_thread(struct pc_feed *feed, struct pc_thread thread);
/** Counts the sample as `count` read (1 for an event that is not counted), and hands it on. */
void pc_feed_sample(struct pc_feed *feed, const struct pc_sample *sample,
                    const struct pc_sample_payload *payload);
/** Also counts the samples of a PC_CHANGE_LOST. */
void pc_feed_change(struct pc_feed *feed, const struct pc_change *change);

/** How many samples this counts as in the report. */
static inline uint64_t pc_sample_tally(const struct pc_profile *profile, const struct pc_sample *sample) {
    if (sample->flags & PC_SAMPLE_COPY)
        return 0;
    return profile->events.at[sample->event].counted && sample->count >= 0 ? (uint64_t)sample->count : 1;
}
