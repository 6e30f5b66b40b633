#include "formats/report_proto/export.h"

#include "core/model/by_name.h"

void pc_export_init(struct pc_export *export, struct pc_feed *feed) {
    *export = (struct pc_export){.feed = feed, .profile = feed->job->profile, .arena.ctx = feed->job->ctx};
}

static struct pc_bytes bytes_of(ProtobufCBinaryData data) {
    return data.len ? pc_bytes_of(data.data, data.len) : pc_bytes_str("");
}

/** simpleperf calls a missing file or thread name "unknown". */
static uint32_t known_name(struct pc_export *export, ProtobufCBinaryData name) {
    return pc_bytes_is(bytes_of(name), "unknown") ? 0 : pc_profile_string(export->profile, bytes_of(name));
}

void pc_export_set_metadata(struct pc_export *export, enum pc_metadata_key key, ProtobufCBinaryData text) {
    pc_metadata_set(&export->profile->arena, &pc_job_input(export->feed->job)->metadata, key, bytes_of(text));
}

void pc_export_name_event_types(struct pc_export *export, const ProtobufCBinaryData *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        PC_VEC_PUSH(&export->arena, &export->event_types,
                    pc_counted_event(export->profile, bytes_of(names[i]), true));
}

void pc_export_add_file(struct pc_export *export, uint32_t id, ProtobufCBinaryData path,
                        const ProtobufCBinaryData *names, const ProtobufCBinaryData *mangled, size_t count) {
    if (pc_map_get(&export->file_by_id, id, 0)) {
        pc_report_damage(export->feed->job->report, export->arena.ctx, export->offset,
                         "a file has the id of an earlier one");
        return;
    }
    struct pc_export_file file = {.mapping =
                                      pc_made_up_mapping(export->profile, known_name(export, path), false),
                                  .first_symbol = export->symbols.count,
                                  .symbol_count = count};
    for (size_t i = 0; i < count; i++) {
        struct pc_function function = {.name = pc_profile_string(export->profile, bytes_of(names[i]))};
        if (mangled && !pc_bytes_equal(bytes_of(mangled[i]), bytes_of(names[i])))
            function.system_name = pc_profile_string(export->profile, bytes_of(mangled[i]));
        if (function.system_name && !export->feed->job->plan.demangles)
            function = (struct pc_function){.name = function.system_name};
        if (!PC_VEC_PUSH(&export->arena, &export->symbols, function))
            return;
    }
    if (PC_VEC_PUSH(&export->arena, &export->files, file))
        pc_map_put(&export->arena, &export->file_by_id, id, 0, (uint32_t) export->files.count);
}

void pc_export_add_thread(struct pc_export *export, uint32_t tid, uint32_t pid, ProtobufCBinaryData name) {
    struct pc_thread thread = {.pid = (int32_t)pid, .tid = (int32_t)tid, .name = known_name(export, name)};
    if (PC_VEC_PUSH(&export->arena, &export->threads, thread))
        pc_map_put(&export->arena, &export->thread_by_tid, tid, 0, (uint32_t) export->threads.count);
}

void pc_export_add_frame(struct pc_export *export, struct pc_export_frame frame) {
    uint32_t id = pc_strings_intern(&export->arena, &export->frames, pc_bytes_of(&frame, sizeof frame));
    PC_VEC_PUSH(&export->arena, &export->chain, id);
}

void pc_export_add_event(struct pc_export *export, struct pc_export_event event) {
    pc_u32_vec *chain = &export->chain;
    if (chain->count &&
        pc_within_limit(export->arena.ctx, PC_LIMIT_STACK_DEPTH, chain->count, export->offset))
        event.chain = pc_strings_intern(&export->arena, &export->chains,
                                        pc_bytes_of(chain->at, chain->count * sizeof *chain->at));
    chain->count = 0;
    PC_VEC_PUSH(&export->arena, &export->events, event);
}
