// The stage of --redact, which takes private matter out of the stream (docs/health.md).
//
// It is the last stage, so stacks have been unwound and named, and filters have seen the real paths. It gives
// each sample a twin of its stack and thread, made of rows that hold nothing private. A writer only writes
// the rows that its samples refer to, so none of them has to know of redaction. Each twin is made once.
#include "core/base/text.h"
#include "core/transform/frames.h"
#include "core/transform/private_text.h"
#include "core/transform/redact_report.h"
#include "core/transform/stages.h"

struct redaction {
    struct pc_transform base;
    struct pc_profile *profile;
    /* The id of each row's twin; 0 until it is made. */
    pc_u32_vec names, modules, functions, frames, chains, stacks, threads, labels;
    struct pc_map module_rows;
    pc_u32_vec chain;
    PC_VEC(struct pc_inlined) calls;
    struct pc_buffer text;
};

typedef uint32_t twin_maker(struct redaction *r, uint32_t id);

static inline uint32_t twin(struct redaction *r, pc_u32_vec *twins, uint32_t id, twin_maker *make) {
    if (!id || !PC_VEC_COVER(&r->base.arena, twins, id))
        return 0;
    if (!twins->at[id])
        twins->at[id] = make(r, id);
    return twins->at[id];
}

/* ---- Names and paths ---- */

static uint32_t make_name(struct redaction *r, uint32_t string) {
    const struct pc_bytes name = pc_profile_text(r->profile, string);
    pc_redact_text(pc_bytes_starts(name, "process ") ? pc_name_without_arguments(name) : name, &r->text);
    return pc_profile_own_string(r->profile, pc_buffer_view(&r->text));
}

static uint32_t redact_name(struct redaction *r, uint32_t string) {
    return twin(r, &r->names, string, make_name);
}

/** The recorders' tools take a module for a file only if its path begins with a slash. */
static uint32_t redact_module_path(struct redaction *r, uint32_t string) {
    const struct pc_bytes path = pc_profile_text(r->profile, string);
    if (pc_bytes_starts(path, "[") || !pc_path_has_folder(path))
        return redact_name(r, string);
    r->text.size = 0;
    pc_buffer_str(&r->text, r->base.job->plan.translates ? "/" : "");
    pc_buffer_bytes(&r->text, pc_private_file_name(path));
    return redact_name(r, pc_profile_own_string(r->profile, pc_buffer_view(&r->text)));
}

/** In a merge, pc_profile_module() would answer with the first module of this build id, and so with its path.
 */
static uint32_t make_module(struct redaction *r, uint32_t id) {
    struct pc_profile *profile = r->profile;
    struct pc_module module = profile->modules.at[id];
    pc_expand_if_large(r->base.job->ctx, pc_profile_text(profile, module.path).size);
    module.path = redact_module_path(r, module.path);
    const uint64_t key = (uint64_t)module.path << 32 | module.build_id;
    const uint32_t subkey = module.owner << 3 | module.kind;
    if (!pc_map_get(&r->module_rows, key, subkey) && PC_VEC_PUSH(&profile->arena, &profile->modules, module))
        pc_map_put(&r->base.arena, &r->module_rows, key, subkey, (uint32_t)profile->modules.count - 1);
    return pc_map_get(&r->module_rows, key, subkey);
}

static uint32_t make_function(struct redaction *r, uint32_t id) {
    struct pc_function function = r->profile->functions.at[id];
    const uint32_t name = redact_name(r, function.name);
    const struct pc_bytes file = pc_profile_text(r->profile, function.file);
    pc_expand_if_large(r->base.job->ctx, file.size);
    function.system_name = name == function.name ? redact_name(r, function.system_name) : 0;
    function.name = name;
    function.file = pc_profile_own_string(r->profile, pc_private_file_name(file));
    return pc_profile_function(r->profile, function);
}

/** Some recorders name a process by its command line. */
static uint32_t redact_task_name(struct redaction *r, uint32_t string) {
    struct pc_bytes name = pc_profile_text(r->profile, string);
    pc_expand_if_large(r->base.job->ctx, name.size);
    name = pc_name_without_arguments(name);
    if (pc_bytes_starts(name, "/") || pc_bytes_starts(name, "./"))
        name = pc_private_file_name(name);
    return redact_name(r, pc_profile_own_string(r->profile, name));
}

static uint32_t make_thread(struct redaction *r, uint32_t id) {
    struct pc_thread thread = r->profile->threads.at[id];
    thread.name = redact_task_name(r, thread.name);
    thread.process_name = redact_task_name(r, thread.process_name);
    return pc_profile_thread(r->profile, thread);
}

/** A program may put anything into pprof's labels, so only those stay that pprof itself computes with.
 * Returns 1 + the list, which may be empty. */
static uint32_t make_labels(struct redaction *r, uint32_t id) {
    uint32_t kept = 0;
    while (id) {
        struct pc_label label = r->profile->labels.at[id];
        const struct pc_bytes key = pc_profile_text(r->profile, label.key);
        id = label.next;
        label.next = kept;
        if (label.text ? pc_bytes_is(key, "pprof::base") : pc_bytes_is(key, "bytes"))
            kept = pc_profile_label(r->profile, label);
    }
    return 1 + kept;
}

/* ---- Stacks ---- */

static uint32_t redact_mapping(struct redaction *r, uint32_t id) {
    struct pc_profile *profile = r->profile;
    struct pc_mapping mapping = profile->mappings.at[id];
    mapping.module = twin(r, &r->modules, mapping.module, make_module);
    const uint32_t redacted = pc_profile_mapping(profile, mapping);
    if (id < profile->loads.count && redacted && PC_VEC_COVER(&profile->arena, &profile->loads, redacted))
        profile->loads.at[redacted] = profile->loads.at[id];
    return redacted;
}

static uint32_t redact_inlined(struct redaction *r, uint32_t id) {
    r->calls.count = 0;
    for (; id; id = r->profile->inlined.at[id].inner)
        PC_VEC_PUSH(&r->base.arena, &r->calls, r->profile->inlined.at[id]);
    for (size_t i = r->calls.count; i-- > 0;) {
        struct pc_inlined call = r->calls.at[i];
        call.function = twin(r, &r->functions, call.function, make_function);
        call.inner = id;
        id = pc_profile_inlined(r->profile, call);
    }
    return id;
}

/** A kernel's addresses give its randomised base away. An address where there is no code was read from the
 * stack by a walk that had gone astray, so it is stack memory. */
static bool has_private_address(const struct pc_frame *frame, const struct pc_mapping *mapping) {
    return frame->flags & PC_FRAME_KERNEL || mapping->flags & (PC_MAPPING_KERNEL | PC_MAPPING_DATA) ||
           !mapping->module || frame->address >> 63 || mapping->start >> 63;
}

static uint32_t make_frame(struct redaction *r, uint32_t id) {
    struct pc_frame frame = r->profile->frames.at[id];
    const struct pc_mapping mapping = r->profile->mappings.at[frame.mapping];
    frame.function = twin(r, &r->functions, frame.function, make_function);
    frame.inlined = redact_inlined(r, frame.inlined);
    if (!has_private_address(&frame, &mapping)) {
        frame.mapping = redact_mapping(r, frame.mapping);
        return pc_profile_frame(r->profile, &frame);
    }
    frame.mapping = mapping.module
                        ? pc_mapping_of_module(r->profile, twin(r, &r->modules, mapping.module, make_module),
                                               mapping.flags & PC_MAPPING_KERNEL)
                        : 0;
    frame.address = frame.symbol_offset = frame.symbol_size = 0;
    frame.flags &= ~(uint32_t)(PC_FRAME_RETURN_ADDRESS | PC_FRAME_CALLER);
    return pc_profile_frame(r->profile, &frame);
}

static uint32_t make_chain(struct redaction *r, uint32_t id) {
    const struct pc_chain chain = r->profile->chains.at[id];
    if (!PC_VEC_RESIZE(&r->base.arena, &r->chain, chain.depth))
        return 0;
    for (uint32_t i = 0; i < chain.depth; i++)
        r->chain.at[i] = twin(r, &r->frames, chain.frames[i], make_frame);
    return pc_profile_chain(r->profile, r->chain.at, chain.depth);
}

static uint32_t make_stack(struct redaction *r, uint32_t id) {
    const struct pc_stack stack = r->profile->stacks.at[id];
    const uint32_t leaf = twin(r, &r->frames, stack.leaf, make_frame);
    return pc_profile_stack(r->profile, leaf, twin(r, &r->chains, stack.callers, make_chain));
}

/* ---- What the input says of itself ---- */

/** Only what is listed stays, so that a key which is added later is private until someone decides otherwise.
 */
static void redact_metadata(struct pc_metadata *metadata) {
    static const bool stays[PC_META_COUNT] = {
        [PC_META_RECORDER] = true,    [PC_META_RECORDER_VERSION] = true, [PC_META_ARCH] = true,
        [PC_META_OS_VERSION] = true,  [PC_META_SDK_VERSION] = true,      [PC_META_APP] = true,
        [PC_META_APP_VERSION] = true, [PC_META_APP_TYPE] = true,         [PC_META_CLOCK] = true};
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        if (!stays[key])
            metadata->text[key] = NULL;
    // In place of a package's name, hiperf may have the command that it ran.
    if (metadata->text[PC_META_APP] && strpbrk(metadata->text[PC_META_APP], " /\\"))
        metadata->text[PC_META_APP] = NULL;
    memset(&metadata->other, 0, sizeof metadata->other);
    metadata->memory_kib = 0;
}

static void after_last_input(struct pc_transform *base) {
    struct redaction *r = (struct redaction *)base;
    struct pc_profile *profile = r->profile;
    profile->comments.count = 0;
    for (size_t i = 0; i < profile->inputs.count; i++) {
        struct pc_input_info *input = &profile->inputs.at[i];
        input->name = pc_copy_file_name(&profile->arena, input->name);
        redact_metadata(&input->metadata);
        for (size_t k = 0; k < input->parts.count; k++)
            redact_metadata(&input->parts.at[k].metadata);
    }
    pc_redact_report(r->base.job->report);
}

/* ---- The stream ---- */

/** A recording in a pipe begins with its metadata, and a reader may renew that at any time. */
static void before_writing(struct redaction *r) {
    if (r->base.job->plan.translates)
        redact_metadata(&pc_job_input(r->base.job)->metadata);
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct redaction *r = PC_TRANSFORM(struct redaction, stage);
    struct pc_sample redacted = *sample;
    redacted.stack = twin(r, &r->stacks, sample->stack, make_stack);
    redacted.thread = twin(r, &r->threads, sample->thread, make_thread);
    redacted.labels = PC_MAX(twin(r, &r->labels, sample->labels, make_labels), 1) - 1;
    redacted.fields = 0;
    struct pc_sample_payload counts = {0};
    if (payload)
        counts = (struct pc_sample_payload){.counters = payload->counters,
                                            .has_next_tid = payload->has_next_tid,
                                            .next_tid = payload->next_tid};
    before_writing(r);
    if (pc_ok(r->base.job->ctx))
        r->base.next->sample(r->base.next, &redacted,
                             counts.counters.size || counts.has_next_tid ? &counts : NULL);
}

/** A mapping is written anyway once a sample needs it. The others only tell what else the machine has. */
static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct redaction *r = PC_TRANSFORM(struct redaction, stage);
    if (change->kind == PC_CHANGE_MAP)
        return;
    struct pc_change redacted = *change;
    redacted.thread = twin(r, &r->threads, change->thread, make_thread);
    redacted.parent_thread = twin(r, &r->threads, change->parent_thread, make_thread);
    before_writing(r);
    if (pc_ok(r->base.job->ctx))
        r->base.next->change(r->base.next, &redacted);
}

static void on_end_input(struct pc_stage *stage) {
    struct redaction *r = PC_TRANSFORM(struct redaction, stage);
    before_writing(r);
    r->base.next->end_input(r->base.next);
}

bool pc_redact_requested(const struct pc_options *options) {
    return options->redact;
}

struct pc_transform *pc_redact_create(struct pc_job *job) {
    struct redaction *r = pc_transform_create(job, sizeof *r);
    if (!r)
        return NULL;
    r->profile = job->profile;
    r->text.arena = &r->base.arena;
    r->base.stage = (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    r->base.report = after_last_input;
    return &r->base;
}
