#include "formats/art_trace/reader.h"

#include "core/base/cursor.h"
#include "core/base/plural.h"
#include "formats/art_trace/blocks.h"
#include "formats/art_trace/records.h"

enum { STREAMING = 0xf0, LAST_VERSION = 5, NS_PER_US = 1000 };

static const uint64_t NS_PER_S = 1000000000;

enum pc_match pc_art_probe(struct pc_bytes head) {
    if (pc_bytes_starts(head, "*version\n") || pc_bytes_starts(head, "*version\r\n"))
        return PC_MATCH_CERTAIN;
    // Folded stacks may begin with these letters, but a NUL does not follow there.
    return pc_bytes_starts(head, "SLOW") && head.size >= 6 && head.data[5] == 0 ? PC_MATCH_CERTAIN
                                                                                : PC_MATCH_NO;
}

static bool read_record_header(struct pc_art_trace *trace, struct pc_cursor *header, bool has_text) {
    const uint16_t records_at = pc_cursor_u16(header);
    trace->start_ns = pc_saturating_multiply(pc_cursor_u64(header), NS_PER_US);
    const uint16_t stated_bytes = pc_cursor_u16(header);
    const unsigned least_bytes = trace->version == 1 ? 9 : 10;
    trace->record_bytes = trace->version < 3 ? least_bytes : stated_bytes;
    trace->has_two_clocks = trace->record_bytes >= least_bytes + sizeof(uint32_t);
    trace->records_offset += records_at;
    return records_at >= 16 && trace->record_bytes >= least_bytes && has_text != trace->is_streaming;
}

static bool read_block_header(struct pc_art_trace *trace, struct pc_cursor *header) {
    trace->start_ns = pc_cursor_u64(header);
    const uint64_t start_ticks = pc_cursor_u64(header);
    trace->ticks_per_second = pc_cursor_u64(header);
    // The counter does not start with the trace.
    trace->start_ns -= PC_MIN(trace->start_ns, pc_art_ns_of_ticks(trace, start_ticks));
    trace->has_two_clocks = trace->version == 5;
    trace->records_offset += PC_ART_HEADER_BYTES;
    return trace->ticks_per_second <= UINT64_MAX / NS_PER_S;
}

static bool read_header(struct pc_art_trace *trace) {
    struct pc_source *source = trace->source;
    const struct pc_bytes start = pc_source_peek(source, PC_ART_HEADER_BYTES);
    const bool has_text = pc_bytes_starts(start, "*version");
    if (pc_bytes_starts(start, "*version\r") || source->is_text)
        return pc_fail_at(source->ctx, PC_E_CORRUPT, 0,
                          "this method trace was saved as text, which has changed its bytes; copy it with "
                          "`adb pull`");
    if (has_text && !pc_art_read_text(&trace->tables, source))
        return pc_fail_at(source->ctx, PC_E_CORRUPT, source->offset,
                          "the trace ends in its list of methods, before any record");

    trace->records_offset = source->offset;
    struct pc_cursor header = pc_cursor_over(pc_source_peek(source, PC_ART_HEADER_BYTES), false);
    if (header.left < PC_ART_HEADER_BYTES || !pc_bytes_is(pc_cursor_bytes(&header, 4), "SLOW"))
        return pc_fail_at(source->ctx, PC_E_CORRUPT, source->offset, "the header of the records is missing");
    const uint16_t version = pc_cursor_u16(&header);
    trace->is_streaming = (version & STREAMING) == STREAMING;
    trace->version = trace->is_streaming ? version - (unsigned)STREAMING : version;
    if (trace->version == 0 || trace->version > LAST_VERSION)
        return pc_fail_at(source->ctx, PC_E_UNSUPPORTED, source->offset,
                          "this is a method trace of version %u, and perfconv knows 1 to %d", trace->version,
                          LAST_VERSION);
    if (trace->version < 4 && !has_text && !trace->is_streaming)
        return pc_fail_at(
            source->ctx, PC_E_FORMAT, 0,
            "these are the records of a method trace without its names; put the .key file before "
            "them, with `cat`");
    return (trace->version < 4 ? read_record_header(trace, &header, has_text)
                               : read_block_header(trace, &header)) ||
           pc_fail_at(source->ctx, PC_E_CORRUPT, source->offset, "the header of the records is broken");
}

static void go_through(struct pc_art_trace *trace) {
    pc_source_seek(trace->source, trace->records_offset);
    (trace->version < 4 ? pc_art_read_records : pc_art_read_blocks)(trace);
}

static void describe(const struct pc_art_trace *trace, struct pc_job *job) {
    // Dalvik notes the time of day, and ART the time since the device started. None runs for thirty years.
    const uint64_t least_date_ns = 1000000000 * NS_PER_S;
    const struct pc_art_tables *tables = &trace->tables;
    struct pc_metadata *metadata = &pc_job_input(job)->metadata;
    pc_metadata_set(&job->profile->arena, metadata, PC_META_RECORDER, pc_bytes_str(tables->vm));
    metadata->duration_ns = tables->elapsed_ns;
    metadata->wall_start_ns = trace->version < 4 && trace->start_ns >= least_date_ns ? trace->start_ns : 0;
    if (tables->has_overflowed)
        pc_report_note(job->report, PC_NOTE_WARNING, "recorder-buffer-full", 0,
                       "the buffer of the method trace filled up, so the end of the run is missing; give "
                       "startMethodTracing a larger one, or sample less often");
    if (trace->version >= 4)
        pc_report_note(
            job->report, PC_NOTE_WARNING, "unconfirmed-version", 0,
            "method traces of version 4 and 5 are read by a description that no file from a device "
            "has confirmed");
}

static struct pc_art_clocks clocks_of(const struct pc_art_trace *trace) {
    const enum pc_art_clock named = trace->tables.clock;
    // Before the text named the clock, it was the thread's. Without any text, it is ART's default.
    const bool only_cpu = !trace->has_two_clocks && (named == PC_ART_THREAD_CPU || named == PC_ART_DUAL ||
                                                     (named == PC_ART_UNNAMED && trace->version == 1));
    const uint64_t elapsed_ns = trace->tables.elapsed_ns;
    const bool is_bounded = elapsed_ns && trace->version < 4;
    return (struct pc_art_clocks){
        .has_cpu = trace->has_two_clocks || only_cpu,
        .has_wall = !only_cpu,
        .start_ns = trace->start_ns,
        .wrap_ns = trace->version < 4 ? (UINT64_C(1) << 32) * NS_PER_US : 0,
        // The runtime takes the length just before it stops the threads' records, so a few come later.
        .latest_ns = is_bounded ? pc_saturating_add(elapsed_ns, 10 * NS_PER_S) : UINT64_MAX};
}

void pc_art_read(struct pc_feed *feed, struct pc_source *source) {
    struct pc_job *job = feed->job;
    struct pc_arena arena = {.ctx = job->ctx};
    struct pc_art_trace trace = {.source = source};
    pc_art_tables_init(&trace.tables, job, &arena);
    pc_art_replay_init(&trace.replay, feed, &trace.tables, &arena);
    if (pc_source_make_seekable(source) && read_header(&trace)) {
        go_through(&trace);
        describe(&trace, job);
        pc_art_replay_begin_samples(&trace.replay, clocks_of(&trace));
        go_through(&trace);
        pc_art_replay_finish(&trace.replay);
        if (pc_job_input(job)->samples_read == 0)
            pc_report_note(
                job->report, PC_NOTE_HINT, "no-samples", 0,
                "the trace names %zu method%s, and no time passed in any; record for longer, while the "
                "app is busy",
                trace.tables.methods.count, pc_plural(trace.tables.methods.count));
    }
    pc_arena_release(&arena);
}
