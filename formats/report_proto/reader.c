#include "formats/report_proto/reader.h"

#include "core/base/sort.h"
#include "core/model/by_name.h"
#include "formats/report_proto/framing.h"

enum { POLL_RECORDS = 1024, POLL_EVENTS = 4096 };

struct feeder {
    struct pc_export *export;
    uint32_t *frames; // For each frame of the export, the profile's.
    uint32_t *stacks; // For each chain, the stack of a whole sample and of an incomplete one; 0 until used.
};

static void note_damage(const struct pc_export *export, const char *what) {
    pc_report_damage(export->feed->job->report, export->arena.ctx, PC_NO_OFFSET, "%s", what);
}

static uint32_t resolve_frame(struct pc_export *export, const struct pc_export_frame *raw) {
    struct pc_profile *profile = export->profile;
    struct pc_frame frame = {.address = raw->address, .flags = raw->flags};
    uint32_t file_row = pc_map_get(&export->file_by_id, (uint64_t)raw->file, 0);
    if (file_row) {
        const struct pc_export_file *file = &export->files.at[file_row - 1];
        frame.mapping = file->mapping;
        if (profile->mappings.at[file->mapping].flags & PC_MAPPING_KERNEL)
            frame.flags |= PC_FRAME_KERNEL;
        if (raw->symbol >= 0 && (size_t)raw->symbol < file->symbol_count) {
            struct pc_function function = export->symbols.at[file->first_symbol + (size_t)raw->symbol];
            frame.function = function.name ? pc_profile_function(profile, function) : 0;
        } else if (raw->symbol != PC_EXPORT_NONE) {
            note_damage(export, "a frame has no name, since its file lacks the symbol");
        }
    } else if (raw->file != PC_EXPORT_NONE) {
        note_damage(export, "a frame has no name, since the record of its file is missing");
    }
    return pc_profile_frame(profile, &frame);
}

static uint32_t stack_of(struct feeder *f, const struct pc_export_event *event, unsigned flags) {
    struct pc_export *export = f->export;
    uint32_t *stack = &f->stacks[2 * (size_t)event->chain + event->incomplete];
    struct pc_bytes chain = pc_strings_get(&export->chains, event->chain);
    size_t depth = chain.size / sizeof(uint32_t);
    if (!*stack && PC_VEC_RESERVE(&export->arena, &export->chain, depth)) {
        for (size_t i = 0; i < depth; i++)
            export->chain.at[i] = f->frames[pc_load32(chain.data + i * sizeof(uint32_t), PC_HOST_BIG_ENDIAN)];
        *stack = pc_feed_stack(export->feed, export->chain.at, depth, flags);
    }
    return *stack;
}

static struct pc_thread find_thread(const struct pc_export *export, uint32_t tid) {
    uint32_t row = pc_map_get(&export->thread_by_tid, tid, 0);
    return row ? export->threads.at[row - 1] : (struct pc_thread){.pid = PC_NO_ID, .tid = (int32_t)tid};
}

static uint32_t thread_of(struct pc_export *export, uint32_t tid) {
    struct pc_thread thread = find_thread(export, tid);
    if (thread.pid != PC_NO_ID)
        thread.process_name = find_thread(export, (uint32_t)thread.pid).name;
    return pc_feed_thread(export->feed, thread);
}

static uint32_t event_of(struct pc_export *export, uint32_t index) {
    if (index < export->event_types.count)
        return export->event_types.at[index];
    note_damage(export, "a sample is of an event that the file does not name");
    return pc_counted_event(export->profile, pc_bytes_str(""), true);
}

static void feed_event(struct feeder *f, const struct pc_export_event *event) {
    struct pc_export *export = f->export;
    uint32_t thread = thread_of(export, event->tid);
    if (event->kind != PC_EXPORT_SAMPLE) {
        pc_feed_change(export->feed, &(struct pc_change){.kind = PC_CHANGE_SWITCH,
                                                         .time_ns = event->time_ns,
                                                         .thread = thread,
                                                         .cpu = PC_NO_ID,
                                                         .out = event->kind == PC_EXPORT_SWITCH_OUT});
        return;
    }
    struct pc_sample sample = {.time_ns = event->time_ns,
                               .count = 1,
                               .period = (int64_t)event->period,
                               .event = event_of(export, event->event),
                               .thread = thread,
                               .cpu = PC_NO_ID,
                               .flags = event->incomplete ? PC_SAMPLE_INCOMPLETE : 0};
    sample.stack = stack_of(f, event, sample.flags);
    pc_feed_sample(export->feed, &sample, NULL);
}

/** Older versions of simpleperf record no switches. */
static enum pc_offcpu_timing offcpu_timing(const struct pc_export *export) {
    if (!export->traces_offcpu)
        return PC_OFFCPU_NOT_TRACED;
    for (size_t i = 0; i < export->events.count; i++)
        if (export->events.at[i].kind != PC_EXPORT_SAMPLE)
            return PC_OFFCPU_UNTIL_SWITCH_IN;
    return PC_OFFCPU_UNTIL_NEXT_SAMPLE;
}

static void feed_in_order(struct feeder *f) {
    struct pc_export *export = f->export;
    struct pc_context *ctx = export->arena.ctx;
    size_t count = export->events.count;
    struct pc_keyed *order = pc_arena_array(&export->arena, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct pc_keyed){.key = export->events.at[i].time_ns, .value = i};
    if (!order || !pc_sort_keyed(&export->arena, order, count))
        return;
    for (size_t i = 0; i < count && (i % POLL_EVENTS ? pc_ok(ctx) : pc_poll(ctx)); i++)
        feed_event(f, &export->events.at[order[i].value]);
    if (export->lost_samples == 0)
        return;
    // The files do not say when samples were lost, or of which event.
    pc_feed_change(export->feed,
                   &(struct pc_change){.kind = PC_CHANGE_LOST,
                                       .time_ns = count ? order[count - 1].key : 0,
                                       .cpu = PC_NO_ID,
                                       .event = export->event_types.count ? export->event_types.at[0] : 0,
                                       .lost_samples = export->lost_samples});
}

static void feed_all(struct pc_export *export) {
    struct pc_context *ctx = export->arena.ctx;
    struct feeder f = {.export = export};
    f.frames = pc_arena_array(&export->arena, export->frames.rows.count, sizeof *f.frames);
    f.stacks = pc_arena_array(&export->arena, export->chains.rows.count + 1, 2 * sizeof *f.stacks);
    for (uint32_t id = 1; id < export->frames.rows.count && pc_ok(ctx); id++) {
        struct pc_export_frame raw;
        memcpy(&raw, pc_strings_get(&export->frames, id).data, sizeof raw);
        f.frames[id] = resolve_frame(export, &raw);
    }
    pc_job_input(export->feed->job)->metadata.offcpu = offcpu_timing(export);
    if (pc_ok(ctx))
        feed_in_order(&f);
}

static void decode(struct pc_export *export, const struct pc_export_dialect *dialect,
                   struct pc_bytes message) {
    struct pc_job *job = export->feed->job;
    struct pc_arena scratch = {.ctx = job->ctx};
    const void *record = pc_protobuf_unpack(&scratch, dialect->record, message);
    if (record && !dialect->decode(export, record))
        pc_report_note(job->report, PC_NOTE_OMITTED, 1, "records of an unknown kind");
    else if (!record && pc_ok(job->ctx))
        pc_report_damage(job->report, job->ctx, export->offset, "a record cannot be decoded");
    pc_arena_release(&scratch);
}

void pc_report_proto_read(struct pc_feed *feed, struct pc_source *source,
                          const struct pc_export_dialect *dialect) {
    struct pc_job *job = feed->job;
    if (!pc_report_proto_begin(source, dialect->magic))
        return;
    struct pc_export export;
    pc_export_init(&export, feed);
    pc_export_set_metadata(&export, PC_META_RECORDER, pc_protobuf_binary(pc_bytes_str(dialect->recorder)));
    struct pc_bytes message;
    for (size_t count = 1; pc_report_proto_next(job->report, source, &message, &export.offset); count++) {
        decode(&export, dialect, message);
        if (count % POLL_RECORDS == 0)
            pc_poll(job->ctx);
    }
    if (pc_ok(job->ctx))
        feed_all(&export);
    pc_arena_release(&export.arena);
}
