#include "formats/perfetto/interning.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "core/view/viewer.h"
#include "proto/perfetto.pb-c.h"

enum { FUNCTION_NAMES = 5, FRAMES = 6, CALLSTACKS = 7, BUILD_IDS = 16, MAPPING_PATHS = 17, MAPPINGS = 19 };

void pc_perfetto_interning_init(struct pc_perfetto_interning *in, struct pc_display *display) {
    *in = (struct pc_perfetto_interning){
        .display = display, .pending.arena = display->arena, .text.arena = display->arena};
}

/** Says whether the sequence still has to be given `id`, which the caller then does. */
static bool is_new(struct pc_perfetto_interning *in, pc_u32_vec *given, uint32_t id) {
    if (!PC_VEC_COVER(in->display->arena, given, id) || given->at[id] == in->sequence)
        return false;
    given->at[id] = in->sequence;
    return true;
}

static void add_string(struct pc_perfetto_interning *in, uint32_t field, uint32_t id, struct pc_bytes bytes) {
    Pc__Perfetto__InternedString string = PC__PERFETTO__INTERNED_STRING__INIT;
    string.iid = id + 1;
    string.str = pc_protobuf_binary(bytes);
    pc_protobuf_pack_field(&in->pending, field, &string.base);
}

static uint32_t intern_text(struct pc_perfetto_interning *in, pc_u32_vec *given, uint32_t field, uint32_t id,
                            struct pc_bytes text) {
    if (is_new(in, given, id)) {
        in->text.size = 0;
        pc_text_utf8(&in->text, text);
        add_string(in, field, id, pc_buffer_view(&in->text));
    }
    return id + 1;
}

static uint32_t intern_build_id(struct pc_perfetto_interning *in, uint32_t string) {
    if (is_new(in, &in->build_ids, string)) {
        struct pc_bytes hex = pc_profile_text(in->display->job->profile, string);
        in->text.size = 0;
        uint64_t byte = 0;
        for (size_t i = 0; i + 1 < hex.size && pc_text_number(pc_bytes_of(hex.data + i, 2), 16, &byte);
             i += 2)
            pc_buffer_fill(&in->text, (uint8_t)byte, 1);
        add_string(in, BUILD_IDS, string, pc_buffer_view(&in->text));
    }
    return string + 1;
}

/** The viewer puts a slash before each part of a path, so the whole can be one part. A frame whose `bias` is
 * not known has an offset in the file for its address, and so gets a mapping of its own, without a load bias.
 */
static uint32_t intern_module(struct pc_perfetto_interning *in, uint32_t module_id, uint64_t bias) {
    const struct pc_profile *profile = in->display->job->profile;
    const uint32_t id = 2 * module_id + (bias != 0);
    if (is_new(in, &in->modules, id)) {
        const struct pc_module *module = &profile->modules.at[module_id];
        struct pc_bytes path = pc_profile_text(profile, module->path);
        path = pc_bytes_after(path, pc_bytes_starts(path, "/") && !pc_bytes_starts(path, "//"));
        uint64_t path_id = intern_text(in, &in->paths, MAPPING_PATHS, module->path, path);

        Pc__Perfetto__Mapping mapping = PC__PERFETTO__MAPPING__INIT;
        mapping.iid = id + 1;
        mapping.build_id = intern_build_id(in, module->build_id);
        mapping.has_load_bias = bias != 0;
        mapping.load_bias = bias;
        mapping.n_path_string_ids = path.size ? 1 : 0;
        mapping.path_string_ids = &path_id;
        pc_protobuf_pack_field(&in->pending, MAPPINGS, &mapping.base);
    }
    return id + 1;
}

static void add_frames(struct pc_perfetto_interning *in, uint32_t id) {
    const struct pc_profile *profile = in->display->job->profile;
    const uint32_t mapping = profile->frames.at[id].mapping;
    const uint64_t bias = mapping < profile->loads.count ? profile->loads.at[mapping].bias : 0;
    in->rows.count = 0;
    pc_display_add_frame(in->display, id, &in->rows);
    struct pc_perfetto_frames *ids = &in->frame_ids.at[id];
    if (!ids->end) {
        ids->first = in->last_frame_id + 1;
        in->last_frame_id += (uint32_t)in->rows.count;
        ids->end = in->last_frame_id + 1;
    }
    for (uint32_t i = 0; i < in->rows.count; i++) {
        const struct pc_identity *shown = &in->display->rows.at[in->rows.at[i]];
        Pc__Perfetto__Frame frame = PC__PERFETTO__FRAME__INIT;
        frame.iid = ids->first + i;
        frame.function_name_id =
            intern_text(in, &in->names, FUNCTION_NAMES, shown->label, pc_profile_text(profile, shown->label));
        frame.mapping_id = intern_module(in, shown->module, bias);
        frame.rel_pc = pc_viewer_address(profile, id, shown->module);
        pc_protobuf_pack_field(&in->pending, FRAMES, &frame.base);
    }
}

static void push_frame(struct pc_perfetto_interning *in, uint32_t frame) {
    if (!PC_VEC_COVER(in->display->arena, &in->frame_ids, frame))
        return;
    if (is_new(in, &in->frames, frame))
        add_frames(in, frame);
    for (uint32_t id = in->frame_ids.at[frame].first; id < in->frame_ids.at[frame].end; id++)
        PC_VEC_PUSH(in->display->arena, &in->callstack, id);
}

uint32_t pc_perfetto_intern_stack(struct pc_perfetto_interning *in, uint32_t stack) {
    if (is_new(in, &in->stacks, stack)) {
        struct pc_job *job = in->display->job;
        struct pc_stack row = job->profile->stacks.at[stack];
        struct pc_chain callers = job->profile->chains.at[row.callers];
        in->callstack.count = 0;
        for (uint32_t i = callers.depth; i-- > 0;)
            push_frame(in, callers.frames[i]);
        push_frame(in, stack ? row.leaf : pc_viewer_no_stack_frame(job));

        Pc__Perfetto__Callstack callstack = PC__PERFETTO__CALLSTACK__INIT;
        callstack.iid = stack + 1;
        callstack.n_frame_ids = in->callstack.count;
        callstack.frame_ids = in->callstack.at;
        pc_protobuf_pack_field(&in->pending, CALLSTACKS, &callstack.base);
    }
    return stack + 1;
}
