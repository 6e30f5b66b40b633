// Gives the gathered samples their names, and hands them on.
#include "formats/report_proto/report_proto.h"

#include "core/base/sort.h"
#include "core/model/by_name.h"

enum { POLL_MOMENTS = 4096 };

struct feeder {
    struct pc_report_proto *gathered;
    uint32_t *frames; // The profile's, beside the export's.
    uint32_t *stacks; // Two beside each chain, for a whole and an incomplete one; 0 until used.
};

static void note_damage(const struct pc_report_proto *gathered, const char *what) {
    pc_report_damage(gathered->feed->job->report, gathered->arena.ctx, PC_NO_OFFSET, "%s", what);
}

static uint32_t resolve_frame(struct pc_report_proto *gathered, const struct pc_report_proto_frame *raw) {
    struct pc_profile *profile = gathered->profile;
    struct pc_frame frame = {.address = raw->address, .flags = raw->flags};
    uint32_t file_row = pc_map_get(&gathered->file_by_id, (uint64_t)raw->file, 0);
    if (file_row) {
        const struct pc_report_proto_file *file = &gathered->files.at[file_row - 1];
        frame.mapping = file->mapping;
        if (profile->mappings.at[file->mapping].flags & PC_MAPPING_KERNEL)
            frame.flags |= PC_FRAME_KERNEL;
        if (raw->symbol >= 0 && (size_t)raw->symbol < file->symbol_count) {
            struct pc_function function = gathered->symbols.at[file->first_symbol + (size_t)raw->symbol];
            frame.function = function.name ? pc_profile_function(profile, function) : 0;
        } else if (raw->symbol != PC_EXPORT_NONE) {
            note_damage(gathered, "a frame has no name, since its file lacks the symbol");
        }
    } else if (raw->file != PC_EXPORT_NONE) {
        note_damage(gathered, "a frame has no name, since the record of its file is missing");
    }
    return pc_profile_frame(profile, &frame);
}

static uint32_t stack_of(struct feeder *f, const struct pc_report_proto_moment *moment, unsigned flags) {
    struct pc_report_proto *gathered = f->gathered;
    uint32_t *stack = &f->stacks[2 * (size_t)moment->chain + moment->incomplete];
    struct pc_bytes chain = pc_strings_get(&gathered->chains, moment->chain);
    size_t depth = chain.size / sizeof(uint32_t);
    if (!*stack && PC_VEC_RESERVE(&gathered->arena, &gathered->chain, depth)) {
        for (size_t i = 0; i < depth; i++)
            gathered->chain.at[i] =
                f->frames[pc_load32(chain.data + i * sizeof(uint32_t), PC_HOST_BIG_ENDIAN)];
        *stack = pc_feed_stack(gathered->feed, gathered->chain.at, depth, flags);
    }
    return *stack;
}

static struct pc_thread find_thread(const struct pc_report_proto *gathered, uint32_t tid) {
    uint32_t row = pc_map_get(&gathered->thread_by_tid, tid, 0);
    return row ? gathered->threads.at[row - 1] : (struct pc_thread){.pid = PC_NO_ID, .tid = (int32_t)tid};
}

static uint32_t thread_of(struct pc_report_proto *gathered, uint32_t tid) {
    struct pc_thread thread = find_thread(gathered, tid);
    if (thread.pid != PC_NO_ID)
        thread.process_name = find_thread(gathered, (uint32_t)thread.pid).name;
    return pc_feed_thread(gathered->feed, thread);
}

static uint32_t event_of(struct pc_report_proto *gathered, uint32_t index) {
    if (index < gathered->events.count)
        return gathered->events.at[index];
    note_damage(gathered, "a sample is of an event that the file does not name");
    return pc_counted_event(gathered->profile, pc_bytes_str(""), true);
}

static void feed_moment(struct feeder *f, const struct pc_report_proto_moment *moment) {
    struct pc_report_proto *gathered = f->gathered;
    uint32_t thread = thread_of(gathered, moment->tid);
    if (moment->kind != PC_EXPORT_SAMPLE) {
        pc_feed_change(gathered->feed, &(struct pc_change){.kind = PC_CHANGE_SWITCH,
                                                           .time_ns = moment->time_ns,
                                                           .thread = thread,
                                                           .cpu = PC_NO_ID,
                                                           .out = moment->kind == PC_EXPORT_SWITCH_OUT});
        return;
    }
    struct pc_sample sample = {.time_ns = moment->time_ns,
                               .count = 1,
                               .period = (int64_t)moment->period,
                               .event = event_of(gathered, moment->event),
                               .thread = thread,
                               .cpu = PC_NO_ID,
                               .flags = moment->incomplete ? PC_SAMPLE_INCOMPLETE : 0};
    sample.stack = stack_of(f, moment, sample.flags);
    pc_feed_sample(gathered->feed, &sample, NULL);
}

/** Older versions of simpleperf record no switches. */
static enum pc_offcpu_timing offcpu_timing(const struct pc_report_proto *gathered) {
    if (!gathered->traces_offcpu)
        return PC_OFFCPU_NOT_TRACED;
    for (size_t i = 0; i < gathered->moments.count; i++)
        if (gathered->moments.at[i].kind != PC_EXPORT_SAMPLE)
            return PC_OFFCPU_UNTIL_SWITCH_IN;
    return PC_OFFCPU_UNTIL_NEXT_SAMPLE;
}

static void feed_in_order(struct feeder *f) {
    struct pc_report_proto *gathered = f->gathered;
    struct pc_context *ctx = gathered->arena.ctx;
    size_t count = gathered->moments.count;
    struct pc_keyed *order = pc_arena_array(&gathered->arena, count, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct pc_keyed){gathered->moments.at[i].time_ns, i};
    if (!order || !pc_sort_keyed(&gathered->arena, order, count))
        return;
    for (size_t i = 0; i < count && (i % POLL_MOMENTS ? pc_ok(ctx) : pc_poll(ctx)); i++)
        feed_moment(f, &gathered->moments.at[order[i].value]);
    if (gathered->lost_samples == 0)
        return;
    // The files do not say when samples were lost, or of which event.
    pc_feed_change(gathered->feed,
                   &(struct pc_change){.kind = PC_CHANGE_LOST,
                                       .time_ns = count ? order[count - 1].key : 0,
                                       .cpu = PC_NO_ID,
                                       .event = gathered->events.count ? gathered->events.at[0] : 0,
                                       .lost_samples = gathered->lost_samples});
}

void pc_report_proto_feed(struct pc_report_proto *gathered) {
    struct pc_context *ctx = gathered->arena.ctx;
    struct feeder f = {.gathered = gathered};
    f.frames = pc_arena_array(&gathered->arena, gathered->frames.rows.count, sizeof *f.frames);
    f.stacks = pc_arena_array(&gathered->arena, gathered->chains.rows.count + 1, 2 * sizeof *f.stacks);
    for (uint32_t id = 1; id < gathered->frames.rows.count && pc_ok(ctx); id++) {
        struct pc_report_proto_frame raw;
        memcpy(&raw, pc_strings_get(&gathered->frames, id).data, sizeof raw);
        f.frames[id] = resolve_frame(gathered, &raw);
    }
    pc_job_input(gathered->feed->job)->metadata.offcpu = offcpu_timing(gathered);
    if (pc_ok(ctx))
        feed_in_order(&f);
}
