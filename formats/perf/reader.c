#include "formats/perf/reader.h"

#include "formats/perf/deferred.h"
#include "formats/perf/metadata.h"
#include "formats/perf/order.h"
#include "formats/perf/samples.h"
#include "formats/perfdata/read/events.h"

struct reader {
    struct pc_perfdata_reader base;
    struct pc_perf_metadata metadata;
    struct pc_perf_samples samples;
    struct pc_perf_deferred deferred;
    struct pc_order *order;           // NULL once it has given all.
    uint32_t gaps_before;             // Of the record that was applied last.
    uint64_t round_offset;            // Where the round that is being read began.
    struct pc_section doubtful_round; // See check_round().
    bool input_ended, has_wall_start;
};

/** A KSYMBOL is a mapping that is one function (machine__process_ksymbol_register in perf's util/machine.c).
 */
static bool read_kernel_symbol(struct reader *r, const struct pc_record *record, struct pc_event *out) {
    enum { REMOVED = 1 };
    struct pc_cursor body = pc_record_body(r->base.container, record);
    *out = (struct pc_event){.kind = PC_EVENT_MAP,
                             .pid = PC_NO_ID,
                             .tid = PC_NO_ID,
                             .cpu = PC_NO_ID,
                             .time_ns = pc_sample_id_parse(r->base.container, record->bytes).time};
    out->map = (struct pc_map_event){.kind = PC_MODULE_KERNEL_MODULE, .kernel = true, .executable = true};
    out->map.start = pc_cursor_u64(&body);
    out->map.length = pc_cursor_u32(&body);
    pc_cursor_u16(&body);
    uint16_t flags = pc_cursor_u16(&body);
    out->map.path = out->map.function = pc_cursor_cstring(&body);
    if (body.failed)
        PC_DAMAGE(r->base.container, record->offset, "a KSYMBOL record's fields overrun it");
    return !body.failed && !(flags & REMOVED);
}

/** Returns false for a mapping that perf ignores or keeps for a guest. The rules for the kernel are those of
 *  machine__process_kernel_mmap_event and machine__set_kernel_mmap in perf's util/machine.c. */
static bool adjust_map(const struct pc_record *record, struct pc_map_event *map) {
    if (map->kind == PC_MODULE_KERNEL) {
        map->underlay = true; // In old files it covers the modules.
        if (map->start == 0 && map->length == 0)
            map->length = UINT64_MAX;
    }
    if (map->kernel)
        return pc_bytes_starts(map->path, "/") || pc_bytes_starts(map->path, "[");
    return (record->misc & PC_MISC_MODE_MASK) != PC_MISC_GUEST_KERNEL;
}

/** For a record whose turn has come. A sample has just been parsed. True if that gave an event at once. */
static bool apply(struct reader *r, const struct pc_record *record, struct pc_event *out) {
    r->gaps_before = record->gaps_before;
    if (record->type == PC_RECORD_SAMPLE)
        pc_perf_samples_begin(&r->samples, record);
    else if (record->type == PC_RECORD_KSYMBOL)
        return read_kernel_symbol(r, record, out);
    else if (pc_perfdata_event(&r->base, record, out))
        return out->kind == PC_EVENT_MAP ? adjust_map(record, &out->map)
                                         : record->type != PC_RECORD_LOST_SAMPLES;
    return false;
}

/** For the kernel's records in time order. True if that gave an event at once. */
static bool apply_or_defer(struct reader *r, const struct pc_record *record, struct pc_event *out) {
    if (r->metadata.changed)
        pc_perf_name_events(&r->base, &r->metadata);
    bool is_sample = record->type == PC_RECORD_SAMPLE;
    if (is_sample && record->offset - r->doubtful_round.offset < r->doubtful_round.size) {
        r->base.samples_in_doubt++;
        pc_doubts_add(r->base.doubts, record->offset, record->bytes);
        return false;
    }
    if (is_sample && !pc_perf_samples_parse(&r->samples, record))
        return false;
    return !pc_perf_deferred_take(&r->deferred, record, is_sample ? &r->samples.wire : NULL) &&
           apply(r, record, out);
}

/** A round holds the buffer of each CPU in turn. If the zstd stream breaks in the middle of one, the samples
 * of the first CPUs lack the forks, names and mappings that the others saw at the same time. Samples before
 * any compressed record are no part of that stream. */
static void check_round(struct reader *r, uint64_t end) {
    struct pc_job *job = r->base.job;
    if (r->base.records.unpacker.is_broken && r->doubtful_round.size == 0) {
        const uint64_t start = PC_MAX(r->round_offset, r->base.records.compressed_from);
        if (job->options->salvage_unverified)
            job->report->unverified = true;
        else
            r->doubtful_round = (struct pc_section){.offset = start, .size = end - start};
    }
    r->round_offset = end;
}

/** Reads one more record; true if that gave an event at once. */
static bool read_on(struct reader *r, struct pc_event *out) {
    struct pc_record record;
    r->base.records.leaves_samples_unparsed = true; // They are parsed when their turn comes.
    if (!pc_records_next(&r->base.records, &record)) {
        if (r->base.api.source->is_paused)
            return false;
        r->input_ended = true;
        if (r->base.records.owes_round && !r->base.container->has_more_files)
            check_round(r, UINT64_MAX);
        pc_order_end_input(r->order);
        return false;
    }
    if (record.type >= PC_RECORD_ATTR) {
        // The files of a directory are read one after the other, so their rounds mean nothing.
        if (record.type == PC_RECORD_FINISHED_ROUND && !r->base.container->has_more_files) {
            check_round(r, record.offset);
            pc_order_end_round(r->order);
        }
        return !pc_perf_read_metadata(&r->base, &r->metadata, &record) &&
               pc_perfdata_event(&r->base, &record, out);
    }
    uint64_t time = record.type == PC_RECORD_SAMPLE
                        ? pc_wire_sample_time(r->base.container, record.bytes)
                        : pc_sample_id_parse(r->base.container, record.bytes).time;
    // One without a time is applied at once (ordered_events__queue in perf's util/ordered-events.c).
    if (time == 0 || time == UINT64_MAX)
        return apply_or_defer(r, &record, out);
    pc_order_add(r->order, time, &record);
    return false;
}

static bool last_event(struct reader *r, struct pc_event *out) {
    if (r->metadata.changed)
        pc_perf_name_events(&r->base, &r->metadata);
    if (r->base.container->attrs.count == 0)
        return pc_fail_at(r->base.job->ctx, PC_E_CORRUPT, r->base.container->source->offset,
                          "the stream ends before any attr");
    // Since 6.1, perf repeats in LOST_SAMPLES what LOST records have said (record__read_lost_samples in its
    // builtin-record.c), so only the excess counts.
    if (r->base.lost_samples <= r->base.lost)
        return false;
    *out = (struct pc_event){.kind = PC_EVENT_LOST,
                             .pid = PC_NO_ID,
                             .tid = PC_NO_ID,
                             .cpu = PC_NO_ID,
                             .lost_samples = r->base.lost_samples - r->base.lost};
    r->base.lost = r->base.lost_samples;
    return true;
}

static void note_wall_clock(struct reader *r, const struct pc_event *first_sample) {
    struct pc_recording *recording = &r->base.recording;
    pc_recording_edit(recording);
    recording->metadata.wall_start_ns =
        recording->wall_reference_ns + (first_sample->time_ns - recording->clock_reference_ns);
    r->has_wall_start = true;
}

static bool next_event(struct reader *r, struct pc_event *out) {
    while (pc_ok(r->base.job->ctx)) {
        struct pc_record record;
        if (pc_perf_samples_next(&r->samples, out)) {
            if (r->base.recording.wall_reference_ns && !r->has_wall_start && out->time_ns)
                note_wall_clock(r, out);
            return true;
        }
        if (r->deferred.backlog && pc_perf_deferred_next(&r->deferred, &record)) {
            if ((record.type != PC_RECORD_SAMPLE || pc_perf_samples_parse(&r->samples, &record)) &&
                apply(r, &record, out))
                return true;
        } else if (r->order && pc_order_next(r->order, r->base.container, &record)) {
            if (apply_or_defer(r, &record, out))
                return true;
        } else if (!r->input_ended) {
            if (read_on(r, out))
                return true;
            if (r->base.api.source->is_paused)
                return false;
        } else if (r->order) {
            pc_order_destroy(r->order);
            r->order = NULL;
            pc_perf_deferred_end_input(&r->deferred);
        } else {
            return last_event(r, out);
        }
    }
    return false;
}

static bool next(struct pc_recording_reader *api, struct pc_event *out) {
    struct reader *r = pc_perfdata_reader_of(api);
    if (!next_event(r, out))
        return false;
    pc_perfdata_mark_gap(&r->base, r->gaps_before, out);
    return true;
}

static void close_reader(struct pc_recording_reader *api) {
    struct reader *r = pc_perfdata_reader_of(api);
    pc_order_destroy(r->order);
    pc_perf_deferred_deinit(&r->deferred);
    pc_perfdata_close(api);
}

struct pc_recording_reader *pc_perf_open_reader(struct pc_job *job, struct pc_source *source) {
    struct reader *r = (struct reader *)pc_perfdata_open(job, source, PC_DIALECT_PERF, sizeof *r);
    if (!r)
        return NULL;
    r->base.api.next = next;
    r->base.api.close = close_reader;
    r->base.recording.metadata.text[PC_META_RECORDER] = "perf";
    r->base.recording.quirks.unknown_context = PC_CONTEXT_NOWHERE;
    pc_perf_samples_init(&r->samples, &r->base);
    pc_perf_deferred_init(&r->deferred, &r->base);
    r->order = pc_order_create(job->ctx, &source->blocks);
    pc_perf_read_features(&r->base, &r->metadata);
    pc_perf_name_events(&r->base, &r->metadata);
    return pc_perfdata_opened(&r->base);
}
