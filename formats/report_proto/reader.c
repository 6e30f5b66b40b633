#include "formats/report_proto/reader.h"

#include "core/base/sort.h"
#include "core/model/by_name.h"
#include "formats/report_proto/framing.h"

enum { POLL_RECORDS = 1024, POLL_EVENTS = 4096, MAX_UNNAMED_EVENTS = 64 };

struct feeder {
    struct pc_export *content;
    uint32_t *frames; // For each frame of the export, the profile's.
    uint32_t *stacks; // For each chain; 0 until used.
};

static void note_damage(const struct pc_export *content, const char *what) {
    pc_report_damage(content->feed->job->report, content->arena.ctx, PC_NO_OFFSET, "%s", what);
}

static struct pc_export_frame frame_at(const struct pc_export *content, uint32_t id) {
    struct pc_export_frame frame;
    memcpy(&frame, pc_strings_get(&content->frames, id).data, sizeof frame);
    return frame;
}

/** NULL if the frame has no file, or its record is missing. */
static struct pc_export_file *file_of(const struct pc_export *content, struct pc_export_frame frame) {
    uint32_t row = pc_map_get(&content->file_by_id, (uint64_t)frame.file, 0);
    return row ? &content->files.at[row - 1] : NULL;
}

/** If a file has lost one of its names, all that follow it have moved up. */
static void check_references(struct pc_export *content, struct pc_export_frame frame) {
    struct pc_export_file *file = file_of(content, frame);
    if (!file && frame.file != PC_EXPORT_NONE) {
        note_damage(content, "a frame has no name, since the record of its file is missing");
    } else if (file && !file->is_doubtful && frame.symbol != PC_EXPORT_NONE &&
               (frame.symbol < 0 || (size_t)frame.symbol >= file->symbol_count)) {
        note_damage(content, "a file lacks the symbol of a frame, so none of its names are used");
        file->is_doubtful = true;
    }
}

/** An APK holds both Java and native code, so only the frame can say that it is Java. */
static uint32_t java_mapping(struct pc_profile *profile, uint32_t id) {
    struct pc_mapping mapping = profile->mappings.at[id];
    struct pc_module module = profile->modules.at[mapping.module];
    if (!id || module.kind != PC_MODULE_NATIVE)
        return id;
    module.kind = PC_MODULE_DEX;
    mapping.module = pc_profile_module(profile, module);
    return pc_profile_mapping(profile, mapping);
}

static uint32_t resolve_frame(struct pc_export *content, struct pc_export_frame stored) {
    struct pc_profile *profile = content->profile;
    struct pc_frame frame = {.address = stored.address, .flags = stored.flags};
    const struct pc_export_file *file = file_of(content, stored);
    if (file)
        frame.mapping = stored.is_java ? java_mapping(profile, file->mapping) : file->mapping;
    if (profile->mappings.at[frame.mapping].flags & PC_MAPPING_KERNEL)
        frame.flags |= PC_FRAME_KERNEL;
    if (file && !file->is_doubtful && stored.symbol != PC_EXPORT_NONE) {
        struct pc_function function = content->symbols.at[file->first_symbol + (size_t)stored.symbol];
        frame.function = function.name ? pc_profile_function(profile, function) : 0;
    }
    return pc_profile_frame(profile, &frame);
}

static uint32_t stack_of(struct feeder *f, const struct pc_export_event *event) {
    struct pc_export *content = f->content;
    uint32_t *stack = &f->stacks[event->chain];
    struct pc_bytes chain = pc_strings_get(&content->chains, event->chain);
    size_t depth = chain.size / sizeof(uint32_t);
    if (!*stack && PC_VEC_RESERVE(&content->arena, &content->chain, depth)) {
        for (size_t i = 0; i < depth; i++)
            content->chain.at[i] =
                f->frames[pc_load32(chain.data + i * sizeof(uint32_t), PC_HOST_BIG_ENDIAN)];
        *stack = pc_feed_stack(content->feed, content->chain.at, depth);
    }
    return *stack;
}

static struct pc_thread find_thread(const struct pc_export *content, uint32_t tid) {
    uint32_t row = pc_map_get(&content->thread_by_tid, tid, 0);
    return row ? content->threads.at[row - 1] : (struct pc_thread){.pid = PC_NO_ID, .tid = (int32_t)tid};
}

static uint32_t thread_of(struct pc_export *content, uint32_t tid) {
    struct pc_thread thread = find_thread(content, tid);
    if (thread.pid != PC_NO_ID)
        thread.process_name = find_thread(content, (uint32_t)thread.pid).name;
    return pc_feed_thread(content->feed, thread);
}

/** 0 if the file names its events, and this is none of them. If the names are lost, the events still stay
 *  apart. */
static uint32_t event_type_of(struct pc_export *content, uint32_t index) {
    if (index < content->event_types.count)
        return content->event_types.at[index];
    if (content->event_types.count || index >= MAX_UNNAMED_EVENTS) {
        note_damage(content, "a sample was left out, since it is of no event of the file");
        return 0;
    }
    note_damage(content, "a sample is of an event that the file does not name");
    content->name.size = 0;
    if (index)
        pc_buffer_printf(&content->name, "unknown-%u", (unsigned)index);
    return pc_counted_event(content->profile, pc_buffer_view(&content->name), true);
}

static void feed_event(struct feeder *f, const struct pc_export_event *event) {
    struct pc_export *content = f->content;
    uint32_t thread = thread_of(content, event->tid);
    if (event->kind != PC_EXPORT_SAMPLE) {
        pc_feed_change(content->feed, &(struct pc_change){.kind = PC_CHANGE_SWITCH,
                                                          .time_ns = event->time_ns,
                                                          .thread = thread,
                                                          .cpu = PC_NO_ID,
                                                          .out = event->kind == PC_EXPORT_SWITCH_OUT});
        return;
    }
    struct pc_sample sample = {.time_ns = event->time_ns,
                               .count = 1,
                               .period = (int64_t)event->period,
                               .event = event_type_of(content, event->event),
                               .thread = thread,
                               .cpu = PC_NO_ID,
                               .flags = event->incomplete ? PC_SAMPLE_INCOMPLETE : 0};
    if (!sample.event)
        return;
    sample.stack = stack_of(f, event);
    pc_feed_sample(content->feed, &sample, NULL);
}

/** Older versions of simpleperf record no switches. */
static enum pc_offcpu_timing offcpu_timing(const struct pc_export *content) {
    if (!content->traces_offcpu)
        return PC_OFFCPU_NOT_TRACED;
    for (size_t i = 0; i < content->events.count; i++)
        if (content->events.at[i].kind != PC_EXPORT_SAMPLE)
            return PC_OFFCPU_UNTIL_SWITCH_IN;
    return PC_OFFCPU_UNTIL_NEXT_SAMPLE;
}

static void feed_in_order(struct feeder *f) {
    struct pc_export *content = f->content;
    struct pc_context *ctx = content->arena.ctx;
    size_t count = content->events.count;
    struct pc_keyed *order = pc_arena_array(&content->arena, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct pc_keyed){.key = content->events.at[i].time_ns, .value = i};
    if (!order || !pc_sort_keyed(&content->arena, order, count))
        return;
    for (size_t i = 0; i < count && (i % POLL_EVENTS ? pc_ok(ctx) : pc_poll(ctx)); i++)
        feed_event(f, &content->events.at[order[i].value]);
    if (content->lost_samples == 0)
        return;
    // The files do not say when samples were lost, or of which event.
    pc_feed_change(content->feed,
                   &(struct pc_change){.kind = PC_CHANGE_LOST,
                                       .time_ns = count ? order[count - 1].key : 0,
                                       .cpu = PC_NO_ID,
                                       .event = content->event_types.count ? content->event_types.at[0] : 0,
                                       .lost_samples = content->lost_samples});
}

static void feed_all(struct pc_export *content) {
    struct pc_context *ctx = content->arena.ctx;
    struct feeder f = {.content = content};
    f.frames = pc_arena_array(&content->arena, content->frames.rows.count, sizeof *f.frames);
    f.stacks = pc_arena_array(&content->arena, content->chains.rows.count + 1, sizeof *f.stacks);
    for (uint32_t id = 1; id < content->frames.rows.count && pc_ok(ctx); id++)
        check_references(content, frame_at(content, id));
    for (uint32_t id = 1; id < content->frames.rows.count && pc_ok(ctx); id++)
        f.frames[id] = resolve_frame(content, frame_at(content, id));
    pc_job_input(content->feed->job)->metadata.offcpu = offcpu_timing(content);
    if (pc_ok(ctx))
        feed_in_order(&f);
}

static void decode(struct pc_export *content, const struct pc_export_dialect *dialect,
                   struct pc_bytes message) {
    struct pc_job *job = content->feed->job;
    struct pc_arena scratch = {.ctx = job->ctx};
    const void *record = pc_protobuf_unpack(&scratch, dialect->record, message);
    if (record && !dialect->decode(content, record))
        pc_report_note(job->report, PC_NOTE_OMITTED, "unknown-records", 1, "records of an unknown kind");
    else if (!record && pc_ok(job->ctx))
        pc_report_damage(job->report, job->ctx, content->offset, "a record cannot be decoded");
    pc_arena_release(&scratch);
}

void pc_report_proto_read(struct pc_feed *feed, struct pc_source *source,
                          const struct pc_export_dialect *dialect) {
    struct pc_job *job = feed->job;
    if (!pc_report_proto_begin(source, dialect->magic))
        return;
    struct pc_export content;
    pc_export_init(&content, feed);
    pc_export_set_metadata(&content, PC_META_RECORDER, pc_protobuf_binary(pc_bytes_str(dialect->recorder)));
    struct pc_bytes message;
    for (size_t count = 1; pc_report_proto_next(job->report, source, &message, &content.offset); count++) {
        decode(&content, dialect, message);
        if (count % POLL_RECORDS == 0)
            pc_poll(job->ctx);
    }
    if (pc_ok(job->ctx))
        feed_all(&content);
    pc_arena_release(&content.arena);
}
