// The stage that edits the outer end of stacks: --max-chain-length, --mark-incomplete and --tagroot.
//
// This is a stage and no frame rule, since it depends on the sample's thread, and since filters must see the
// whole stack. Only the callers change, so each chain is edited once for each thread.
#include "core/transform/completeness.h"
#include "core/transform/lists.h"
#include "core/transform/stages.h"

struct roots {
    struct pc_transform base;
    struct pc_completeness completeness;
    struct pc_map edited; // From (chain and thread, whether it is incomplete) to 1 + the new chain.
    struct pc_map tags;   // Frames, by name and whether it is a process's.
    pc_u32_vec frames;
    struct pc_buffer label;
};

static uint32_t make_label(struct roots *roots, const char *prefix, struct pc_bytes name) {
    struct pc_job *job = roots->base.job;
    roots->label.size = 0;
    pc_buffer_str(&roots->label, prefix);
    pc_buffer_bytes(&roots->label, name);
    // The prefix must not take a name past the limit that the input kept to.
    roots->label.size = PC_MIN(roots->label.size, job->ctx->limits.name_bytes);
    struct pc_function function = {.name = pc_profile_string(job->profile, pc_buffer_view(&roots->label))};
    struct pc_frame frame = {.function = pc_profile_function(job->profile, function),
                             .flags = PC_FRAME_PSEUDO};
    return pc_profile_frame(job->profile, &frame);
}

static void add_tags(struct roots *roots, struct pc_thread thread) {
    const struct pc_job *job = roots->base.job;
    const char *const *tags = job->options->tagroots;
    for (size_t i = pc_list_length(tags); i-- > 0;) {
        bool of_process = strcmp(tags[i], "comm") == 0;
        uint32_t name = of_process ? thread.process_name : thread.name;
        uint32_t frame = pc_map_get(&roots->tags, name, of_process);
        if (!frame) {
            frame = make_label(roots, of_process ? "process:" : "thread:",
                               name ? pc_profile_text(job->profile, name) : pc_bytes_str("unknown"));
            pc_map_put(&roots->base.arena, &roots->tags, name, of_process, frame);
        }
        PC_VEC_PUSH(&roots->base.arena, &roots->frames, frame);
    }
}

/** Fills `frames` with the callers to show. A chain that is too long loses its inner part, as in
 *  simpleperf's pprof_proto_generator.py. */
static void edit_callers(struct roots *roots, uint32_t callers, uint32_t thread, bool incomplete) {
    const struct pc_job *job = roots->base.job;
    struct pc_chain chain = job->profile->chains.at[callers];
    uint32_t limit = job->options->max_chain_length;
    roots->frames.count = 0;
    for (uint32_t i = limit && limit < chain.depth ? chain.depth - limit : 0; i < chain.depth; i++)
        PC_VEC_PUSH(&roots->base.arena, &roots->frames, chain.frames[i]);
    if (incomplete)
        PC_VEC_PUSH(&roots->base.arena, &roots->frames,
                    make_label(roots, "", pc_bytes_str("[incomplete stack]")));
    add_tags(roots, job->profile->threads.at[thread]);
}

static uint32_t edit_stack(struct roots *roots, const struct pc_sample *sample) {
    struct pc_profile *profile = roots->base.job->profile;
    const struct pc_options *options = roots->base.job->options;
    struct pc_stack stack = profile->stacks.at[sample->stack];
    uint32_t thread = pc_listed(options->tagroots) ? sample->thread : 0;
    bool incomplete = options->mark_incomplete && pc_sample_is_incomplete(&roots->completeness, sample);
    if (!stack.leaf) {
        edit_callers(roots, 0, thread, incomplete);
        return pc_profile_stack_of(profile, roots->frames.at, roots->frames.count);
    }

    uint64_t key = (uint64_t)stack.callers << 32 | thread;
    uint32_t edited = pc_map_get(&roots->edited, key, incomplete);
    if (!edited) {
        edit_callers(roots, stack.callers, thread, incomplete);
        edited = 1 + pc_profile_chain(profile, roots->frames.at, roots->frames.count);
        pc_map_put(&roots->base.arena, &roots->edited, key, incomplete, edited);
    }
    return pc_profile_stack(profile, stack.leaf, edited - 1);
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct roots *roots = PC_TRANSFORM(struct roots, stage);
    struct pc_sample edited = *sample;
    edited.stack = edit_stack(roots, sample);
    roots->base.next->sample(roots->base.next, &edited, payload);
}

bool pc_roots_requested(const struct pc_options *options) {
    return options->max_chain_length || options->mark_incomplete || pc_listed(options->tagroots);
}

struct pc_transform *pc_roots_create(struct pc_job *job) {
    for (const char *const *tag = job->options->tagroots; pc_listed(tag); tag++)
        if (strcmp(*tag, "comm") != 0 && strcmp(*tag, "thread_comm") != 0)
            pc_fail(job->ctx, PC_E_USAGE, "--tagroot takes comm or thread_comm, not '%s'", *tag);
    struct roots *roots = pc_transform_create(job, sizeof *roots);
    if (!roots)
        return NULL;
    pc_completeness_init(&roots->completeness, job->profile, &roots->base.arena);
    roots->label.arena = &roots->base.arena;
    roots->base.stage.sample = on_sample;
    return &roots->base;
}
