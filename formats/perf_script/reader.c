// Sorts the lines into samples. A header opens a sample, and an empty line or the next header closes it.
//
// Frames run from the leaf to the root, so a sample that lost its last lines would have a stack that never
// ran. One that is still open at a hole or a cut is therefore left out.
#include "formats/perf_script/perf_script.h"

#include "core/model/by_name.h"
#include "formats/perf_script/chain.h"
#include "formats/perf_script/comments.h"
#include "formats/perf_script/last_line.h"
#include "formats/perf_script/sample_queue.h"
#include "formats/perf_script/switches.h"
#include "formats/text/lines.h"

/** `perf record --off-cpu` gives its sums this time, so that they sort last (OFF_CPU_TIMESTAMP in perf's
 *  util/bpf_off_cpu.c). It is rounded down to microseconds here, as the text has it. */
#define OFF_CPU_DUMMY_TIME_NS ((UINT64_MAX << 32) / 1000 * 1000)

enum last_sample { NO_SAMPLE, WITHOUT_FRAMES, WITH_FRAMES };

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_lines lines;
    struct pc_script_chain chain;
    struct pc_frame_cache cache;
    struct pc_sample_queue queue;
    struct pc_map process_names; // By pid.
    struct pc_script_fields fields;
    PC_VEC(enum last_sample) last_samples; // By the name of their event.
    uint64_t wall_offset_ns;               // See pc_script_wall_offset_ns().
    uint32_t last_event;
    bool any_sample;
    bool after_hole; // The lines up to the next sample have lost their header.

    /* The sample at hand. */
    bool open;
    struct pc_sample sample;
    bool has_next_tid;
    int32_t next_tid;
    bool is_switch_out;
    struct pc_buffer rest; // Of the header; what it means shows only when the sample closes.
    bool rest_searched;    // For a frame.
};

static uint32_t thread_of(struct reader *r, const struct pc_script_header *header) {
    struct pc_thread thread = {
        .pid = header->pid, .tid = header->tid, .name = pc_profile_string(r->profile, header->comm)};
    if (thread.pid != PC_NO_ID && thread.pid == thread.tid)
        pc_map_put(&r->arena, &r->process_names, (uint32_t)thread.pid, 0, thread.name);
    thread.process_name = pc_map_get(&r->process_names, (uint32_t)thread.pid, 0);
    return pc_feed_thread(r->feed, thread);
}

static void open_sample(struct reader *r, const struct pc_script_header *header) {
    if (header->has_period && header->period > INT64_MAX)
        pc_fail_at(r->arena.ctx, PC_E_UNSUPPORTED, r->lines.reader.offset,
                   "a period does not fit in 63 bits");
    r->open = true;
    const struct pc_bytes last_name = pc_profile_text(r->profile, r->profile->events.at[r->last_event].name);
    if (!r->last_event || header->has_period != r->fields.period || !pc_bytes_equal(header->event, last_name))
        r->last_event = pc_counted_event(r->profile, header->event, header->has_period);
    r->sample = (struct pc_sample){.time_ns = header->time_ns < OFF_CPU_DUMMY_TIME_NS ? header->time_ns : 0,
                                   .count = 1,
                                   .period = header->has_period ? (int64_t)header->period : 1,
                                   .cpu = header->cpu};
    r->sample.event = r->last_event;
    r->sample.thread = thread_of(r, header);
    if (header->has_period && pc_event_name_is_wait(header->event)) {
        r->sample.flags = PC_SAMPLE_OFF_CPU;
        pc_sample_queue_flush(&r->queue);
        pc_job_input(r->feed->job)->metadata.measures_waits = true;
    }
    r->is_switch_out = pc_event_name_is_switch_out(header->event);
    r->has_next_tid = false;
    r->rest.size = 0;
    r->rest_searched = false;
    pc_buffer_bytes(&r->rest, header->rest);
    r->fields.sample = true;
    r->fields.period = header->has_period;
    r->fields.event = header->event.size > 0;
}

/** Moves the frame of a sample without a call chain from its header to the chain. */
static void take_header_frame(struct reader *r) {
    struct pc_bytes rest = pc_buffer_view(&r->rest);
    struct pc_script_frame frame;
    bool may_have_one = !r->rest_searched && r->chain.lines.count == 0;
    r->rest_searched = true;
    if (may_have_one && pc_script_take_frame(&rest, &frame)) {
        pc_script_note_frame(&r->fields, &frame);
        pc_script_chain_add(&r->chain, &frame);
        r->rest.size = rest.size;
    }
}

static void look_for_next_thread(struct reader *r, struct pc_bytes fields) {
    if (r->is_switch_out && !r->has_next_tid)
        r->has_next_tid = pc_script_parse_next_tid(fields, &r->next_tid);
}

static void close_sample(struct reader *r) {
    r->after_hole = false;
    if (!r->open)
        return;
    take_header_frame(r);
    uint32_t event_name = r->profile->events.at[r->sample.event].name;
    if (PC_VEC_COVER(&r->arena, &r->last_samples, event_name))
        r->last_samples.at[event_name] = r->chain.lines.count > 0 ? WITH_FRAMES : WITHOUT_FRAMES;
    pc_script_chain_finish(&r->chain);
    if (r->feed->job->plan.shows_tracepoint_fields) {
        uint32_t fields = pc_profile_string(r->profile, pc_script_payload(pc_buffer_view(&r->rest)));
        r->sample.fields = fields >> 28 ? 0 : fields & 0xfffffff;
    }
    r->feed->job->report->observed.payloads += pc_script_payload(pc_buffer_view(&r->rest)).size != 0;
    look_for_next_thread(r, pc_buffer_view(&r->rest));
    const struct pc_queued_sample queued = {
        .sample = r->sample, .has_next_tid = r->has_next_tid, .next_tid = r->next_tid};
    pc_sample_queue_add(&r->queue, queued, r->chain.frames.at, r->chain.frames.count);
    r->open = false;
    r->any_sample = true;
}

static void give_up_sample(struct reader *r) {
    r->open = false;
    r->chain.lines.count = 0;
    r->after_hole = true;
}

/** Of the PERF_RECORD_ lines only context switches are used. They say exactly when a wait ends. */
static void read_side_band(struct reader *r, const struct pc_script_header *header) {
    struct pc_change change = {.kind = PC_CHANGE_SWITCH, .time_ns = header->time_ns, .cpu = header->cpu};
    if (r->feed->job->plan.exact_names || !header->has_time ||
        !pc_script_parse_switch(header->rest, &change.out, &change.preempted))
        return;
    change.thread = thread_of(r, header);
    pc_sample_queue_flush(&r->queue);
    pc_feed_change(r->feed, &change);
}

static void parse_line(struct reader *r, struct pc_bytes line, struct pc_fingerprint key) {
    struct pc_script_header header;
    struct pc_script_frame frame;
    struct pc_script_source source;
    if (line.size == 0) {
        close_sample(r);
    } else if (pc_line_is_comment(line)) {
        if (!r->any_sample)
            pc_script_read_comment(&r->profile->arena, &pc_job_input(r->feed->job)->metadata, line);
        r->wall_offset_ns = r->wall_offset_ns ? r->wall_offset_ns : pc_script_wall_offset_ns(line);
    } else if (pc_script_is_ignored(line)) {
        look_for_next_thread(r, line);
    } else if (pc_script_parse_header(line, &header)) {
        close_sample(r);
        (header.is_side_band ? read_side_band : open_sample)(r, &header);
    } else if (r->open && pc_script_parse_frame(line, &frame)) {
        pc_script_note_frame(&r->fields, &frame);
        pc_frame_cache_add(&r->cache, key, pc_script_chain_add(&r->chain, &frame));
    } else if (r->open && pc_script_parse_source(line, &source)) {
        take_header_frame(r);
        pc_script_chain_add_source(&r->chain, &source);
    } else if (!r->after_hole) {
        pc_lines_skip(&r->lines);
    }
}

/** For a last line without a line end. A cut header leaves the sample before it whole, which is closed. */
static bool is_cut(struct reader *r, struct pc_bytes line) {
    struct pc_script_header header;
    struct pc_script_frame frame;
    struct pc_script_source source;
    if (pc_line_is_comment(line) || pc_script_is_ignored(line))
        return false;
    if (pc_script_parse_header(line, &header)) {
        close_sample(r);
        if (header.is_side_band)
            return false;
        if (pc_script_take_frame(&header.rest, &frame))
            return pc_script_is_cut_frame(&r->fields, r->profile, &frame);
        uint32_t event_name =
            pc_profile_string(r->profile, header.event.size ? header.event : pc_bytes_str("unknown"));
        enum last_sample last =
            event_name < r->last_samples.count ? r->last_samples.at[event_name] : NO_SAMPLE;
        // What seems a new event may be the start of a known one: "cycles:" of "cycles:u:".
        bool expects_frames = last == WITH_FRAMES || (last == NO_SAMPLE && r->any_sample &&
                                                      (r->fields.frame || header.rest.size == 0));
        return pc_script_is_cut_header(&r->fields, &header, expects_frames);
    }
    if (r->open && pc_script_parse_frame(line, &frame))
        return pc_script_is_cut_frame(&r->fields, r->profile, &frame);
    if (r->open && pc_script_parse_source(line, &source) && line.data[line.size - 1] != ':' &&
        (source.file.size > 0 || pc_bytes_ends(line, ":0") || pc_bytes_ends(line, "]")))
        return false;
    // Blanks alone are the indentation of a frame, unless the sample was closed.
    return line.size > 0 ? r->open || r->any_sample : r->open;
}

static inline void read_line(struct reader *r, struct pc_bytes line, struct pc_fingerprint key) {
    struct pc_script_line known;
    if (r->open && line.size > 0 && pc_frame_cache_find(&r->cache, key, &known)) {
        PC_VEC_PUSH(&r->arena, &r->chain.lines, known);
    } else if (pc_lines_is_hole(&r->lines, line)) {
        give_up_sample(r);
    } else if (!r->lines.reader.has_end && is_cut(r, line)) {
        pc_lines_damage(&r->lines, "the last line is cut short; left out its sample");
        give_up_sample(r);
    } else {
        parse_line(r, line, key);
    }
}

/** Reads the line that was just handed out, and a group of those after it. */
static void read_lines(struct reader *r, struct pc_bytes first) {
    struct pc_line_ahead lines[PC_GROUP_ROWS];
    struct pc_fingerprint keys[PC_GROUP_ROWS];
    lines[0].text = first;
    const size_t count = 1 + pc_line_reader_look_ahead(&r->lines.reader, lines + 1, PC_GROUP_ROWS - 1);
    if (!pc_frame_cache_expect(&r->cache, lines, count, keys))
        return;
    for (size_t i = 0; i < count && pc_ok(r->arena.ctx); i++) {
        if (i > 0)
            pc_line_reader_take(&r->lines.reader, lines[i]);
        read_line(r, lines[i].text, keys[i]);
    }
}

void pc_perf_script_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}};
    r.rest = (struct pc_buffer){.arena = &r.arena};
    pc_script_chain_init(&r.chain, feed, &r.arena);
    pc_frame_cache_init(&r.cache, &r.arena);
    pc_sample_queue_init(&r.queue, feed, &r.arena);
    pc_lines_init(&r.lines, feed->job, source);
    for (struct pc_bytes line; pc_line_reader_next(&r.lines.reader, &line);)
        read_lines(&r, line);
    if (!source->wrapper_damage)
        close_sample(&r);
    pc_sample_queue_flush(&r.queue);
    struct pc_input_info *input = pc_job_input(feed->job);
    if (r.wall_offset_ns && input->has_times)
        input->metadata.wall_start_ns = input->first_ns + r.wall_offset_ns;
    pc_lines_finish(&r.lines, r.any_sample,
                    "each needs a first line with a time or an event, as `perf script -F +pid` prints it");
    pc_arena_release(&r.arena);
}
