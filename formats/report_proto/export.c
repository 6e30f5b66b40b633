#include "formats/report_proto/export.h"

#include "core/model/by_name.h"
#include "core/symbols/demangle/demangle.h"

void pc_export_init(struct pc_export *content, struct pc_feed *feed) {
    *content = (struct pc_export){.feed = feed,
                                  .profile = feed->job->profile,
                                  .arena.ctx = feed->job->ctx,
                                  .name.arena = &content->arena};
}

static struct pc_bytes bytes_of(ProtobufCBinaryData data) {
    return data.len ? pc_bytes_of(data.data, data.len) : pc_bytes_str("");
}

/** simpleperf calls a missing file or thread name "unknown". */
static uint32_t known_name(struct pc_export *content, ProtobufCBinaryData name) {
    return pc_bytes_is(bytes_of(name), "unknown") ? 0 : pc_profile_string(content->profile, bytes_of(name));
}

void pc_export_set_metadata(struct pc_export *content, enum pc_metadata_key key, ProtobufCBinaryData text) {
    pc_metadata_set(&content->profile->arena, &pc_job_input(content->feed->job)->metadata, key,
                    bytes_of(text));
}

static bool note_damage(struct pc_export *content, const char *what) {
    pc_report_damage(content->feed->job->report, content->arena.ctx, content->offset, "%s", what);
    return false;
}

/** The recorders write C strings, so a NUL in a name is a hole in the file. */
static bool are_sound(struct pc_export *content, const ProtobufCBinaryData *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pc_bytes_until_nul(bytes_of(names[i])).size != names[i].len)
            return note_damage(content, "a record has a name with a NUL in it");
    }
    return true;
}

void pc_export_name_event_types(struct pc_export *content, const ProtobufCBinaryData *names, size_t count) {
    if (!are_sound(content, names, count))
        return;
    for (size_t i = 0; i < count; i++)
        PC_VEC_PUSH(&content->arena, &content->event_types,
                    pc_counted_event(content->profile, bytes_of(names[i]), true));
}

/** simpleperf demangles Rust's older scheme as if it were C++, and no name with a hash at its end. */
static struct pc_function function_of(struct pc_export *content, struct pc_bytes name,
                                      struct pc_bytes mangled) {
    const struct pc_plan *plan = &content->feed->job->plan;
    content->name.size = 0;
    if (!plan->demangles)
        name = mangled;
    else if (!plan->exact_names && pc_demangle_for_reading(&content->name, name))
        name = pc_bytes_first(pc_buffer_view(&content->name), content->arena.ctx->limits.name_bytes);
    struct pc_function function = {.name = pc_profile_string(content->profile, name)};
    if (!pc_bytes_equal(name, mangled))
        function.system_name = pc_profile_string(content->profile, mangled);
    return function;
}

void pc_export_add_file(struct pc_export *content, uint32_t id, ProtobufCBinaryData path,
                        const ProtobufCBinaryData *names, const ProtobufCBinaryData *mangled, size_t count,
                        size_t mangled_count) {
    uint32_t earlier = pc_map_get(&content->file_by_id, id, 0);
    if (earlier) { // Nothing tells which of the two has the wrong id.
        note_damage(content, "two files have the same id");
        content->files.at[earlier - 1] = (struct pc_export_file){.is_doubtful = true};
        return;
    }
    if (!are_sound(content, &path, 1) || !are_sound(content, names, count) ||
        !are_sound(content, mangled, mangled_count))
        return;
    struct pc_export_file file = {.mapping =
                                      pc_made_up_mapping(content->profile, known_name(content, path), false),
                                  .first_symbol = content->symbols.count,
                                  .symbol_count = count};
    for (size_t i = 0; i < count; i++) {
        struct pc_function function = function_of(content, bytes_of(names[i]),
                                                  bytes_of(mangled_count == count ? mangled[i] : names[i]));
        if (!PC_VEC_PUSH(&content->arena, &content->symbols, function))
            return;
    }
    if (PC_VEC_PUSH(&content->arena, &content->files, file))
        pc_map_put(&content->arena, &content->file_by_id, id, 0, (uint32_t)content->files.count);
}

void pc_export_add_thread(struct pc_export *content, uint32_t tid, uint32_t pid, ProtobufCBinaryData name) {
    if (!are_sound(content, &name, 1))
        return;
    struct pc_thread thread = {.pid = (int32_t)pid, .tid = (int32_t)tid, .name = known_name(content, name)};
    if (PC_VEC_PUSH(&content->arena, &content->threads, thread))
        pc_map_put(&content->arena, &content->thread_by_tid, tid, 0, (uint32_t)content->threads.count);
}

void pc_export_add_frame(struct pc_export *content, struct pc_export_frame frame) {
    uint32_t id = pc_strings_intern(&content->arena, &content->frames, pc_bytes_of(&frame, sizeof frame));
    PC_VEC_PUSH(&content->arena, &content->chain, id);
}

void pc_export_add_event(struct pc_export *content, struct pc_export_event event) {
    pc_u32_vec *chain = &content->chain;
    if (chain->count &&
        pc_within_limit(content->arena.ctx, PC_LIMIT_STACK_DEPTH, chain->count, content->offset))
        event.chain = pc_strings_intern(&content->arena, &content->chains,
                                        pc_bytes_of(chain->at, chain->count * sizeof *chain->at));
    chain->count = 0;
    PC_VEC_PUSH(&content->arena, &content->events, event);
}
