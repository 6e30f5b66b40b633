#include "formats/report_proto/report_proto.h"

#include "core/model/by_name.h"
#include "formats/report_proto/framing.h"

enum { POLL_RECORDS = 1024 };

static struct pc_bytes bytes_of(ProtobufCBinaryData data) {
    return data.len ? pc_bytes_of(data.data, data.len) : pc_bytes_str("");
}

/** simpleperf calls a missing file or thread name "unknown". */
static uint32_t known_name(struct pc_report_proto *gathered, ProtobufCBinaryData name) {
    return pc_bytes_is(bytes_of(name), "unknown") ? 0 : pc_profile_string(gathered->profile, bytes_of(name));
}

void pc_report_proto_set_metadata(struct pc_report_proto *gathered, enum pc_metadata_key fact,
                                  ProtobufCBinaryData text) {
    pc_metadata_set(&gathered->profile->arena, &pc_job_input(gathered->feed->job)->metadata, fact,
                    bytes_of(text));
}

void pc_report_proto_add_events(struct pc_report_proto *gathered, const ProtobufCBinaryData *names,
                                size_t count) {
    for (size_t i = 0; i < count; i++)
        PC_VEC_PUSH(&gathered->arena, &gathered->events,
                    pc_counted_event(gathered->profile, bytes_of(names[i]), true));
}

void pc_report_proto_add_file(struct pc_report_proto *gathered, uint32_t id, ProtobufCBinaryData path,
                              const ProtobufCBinaryData *names, const ProtobufCBinaryData *mangled,
                              size_t count) {
    if (pc_map_get(&gathered->file_by_id, id, 0)) {
        pc_report_damage(gathered->feed->job->report, gathered->arena.ctx, gathered->offset,
                         "a file has the id of an earlier one");
        return;
    }
    struct pc_report_proto_file file = {
        pc_made_up_mapping(gathered->profile, known_name(gathered, path), false), gathered->symbols.count,
        count};
    for (size_t i = 0; i < count; i++) {
        struct pc_function function = {.name = pc_profile_string(gathered->profile, bytes_of(names[i]))};
        if (mangled && !pc_bytes_equal(bytes_of(mangled[i]), bytes_of(names[i])))
            function.system_name = pc_profile_string(gathered->profile, bytes_of(mangled[i]));
        if (function.system_name && !gathered->feed->job->plan.demangles)
            function = (struct pc_function){.name = function.system_name};
        if (!PC_VEC_PUSH(&gathered->arena, &gathered->symbols, function))
            return;
    }
    if (PC_VEC_PUSH(&gathered->arena, &gathered->files, file))
        pc_map_put(&gathered->arena, &gathered->file_by_id, id, 0, (uint32_t)gathered->files.count);
}

void pc_report_proto_add_thread(struct pc_report_proto *gathered, uint32_t tid, uint32_t pid,
                                ProtobufCBinaryData name) {
    struct pc_thread thread = {.pid = (int32_t)pid, .tid = (int32_t)tid, .name = known_name(gathered, name)};
    if (PC_VEC_PUSH(&gathered->arena, &gathered->threads, thread))
        pc_map_put(&gathered->arena, &gathered->thread_by_tid, tid, 0, (uint32_t)gathered->threads.count);
}

void pc_report_proto_add_frame(struct pc_report_proto *gathered, struct pc_report_proto_frame frame) {
    uint32_t id = pc_strings_intern(&gathered->arena, &gathered->frames, pc_bytes_of(&frame, sizeof frame));
    PC_VEC_PUSH(&gathered->arena, &gathered->chain, id);
}

void pc_report_proto_add_moment(struct pc_report_proto *gathered, struct pc_report_proto_moment moment) {
    pc_u32_vec *chain = &gathered->chain;
    if (chain->count &&
        pc_within_limit(gathered->arena.ctx, PC_LIMIT_STACK_DEPTH, chain->count, gathered->offset))
        moment.chain = pc_strings_intern(&gathered->arena, &gathered->chains,
                                         pc_bytes_of(chain->at, chain->count * sizeof *chain->at));
    chain->count = 0;
    PC_VEC_PUSH(&gathered->arena, &gathered->moments, moment);
}

static void decode(struct pc_report_proto *gathered, const struct pc_report_proto_dialect *dialect,
                   struct pc_bytes message) {
    struct pc_job *job = gathered->feed->job;
    struct pc_arena scratch = {.ctx = job->ctx};
    const void *record = pc_protobuf_unpack(&scratch, dialect->record, message);
    if (record && !dialect->decode(gathered, record))
        pc_report_note(job->report, PC_NOTE_OMITTED, 1, "records of an unknown kind");
    else if (!record && pc_ok(job->ctx))
        pc_report_damage(job->report, job->ctx, gathered->offset, "a record cannot be decoded");
    pc_arena_release(&scratch);
}

void pc_report_proto_read(struct pc_feed *feed, struct pc_source *source,
                          const struct pc_report_proto_dialect *dialect) {
    struct pc_job *job = feed->job;
    if (!pc_report_proto_begin(source, dialect->magic))
        return;
    struct pc_report_proto gathered = {.feed = feed, .profile = job->profile, .arena = {.ctx = job->ctx}};
    pc_report_proto_set_metadata(&gathered, PC_META_RECORDER,
                                 pc_protobuf_binary(pc_bytes_str(dialect->recorder)));
    struct pc_bytes message;
    for (size_t count = 1; pc_report_proto_next(job->report, source, &message, &gathered.offset); count++) {
        decode(&gathered, dialect, message);
        if (count % POLL_RECORDS == 0)
            pc_poll(job->ctx);
    }
    if (pc_ok(job->ctx))
        pc_report_proto_feed(&gathered);
    pc_arena_release(&gathered.arena);
}
