// Sorts the lines into samples: a header opens one, and an empty line or the next header closes it.
#include "formats/perf_script/perf_script.h"

#include "core/model/by_name.h"
#include "formats/perf_script/chain.h"
#include "formats/perf_script/comments.h"
#include "formats/text/lines.h"

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_lines lines;
    struct pc_script_chain chain;
    struct pc_frame_cache cache;
    struct pc_map process_names; // By pid.
    bool any_sample;

    bool open;
    struct pc_sample sample;
    struct pc_buffer rest; // Of the header; what it means shows only when the sample closes.
    bool rest_searched;    // For a frame.
};

static enum pc_match judge_line(struct pc_bytes line, struct pc_bytes next) {
    struct pc_script_header header;
    struct pc_script_frame frame;
    if (!pc_script_parse_header(line, &header)) // Frames alone: the reader can say what is missing.
        return pc_is_blank(line.data[0]) && pc_script_parse_frame(line, &frame) ? PC_MATCH_POSSIBLE
                                                                                : PC_MATCH_NO;
    // Without a time it takes more, since "main;at line 3 of: x 7" is a folded stack.
    bool proven = header.has_time || pc_bytes_ends(line, ":") || pc_script_parse_frame(next, &frame) ||
                  pc_script_take_frame(&header.rest, &frame);
    return proven ? PC_MATCH_LIKELY : PC_MATCH_POSSIBLE;
}

enum pc_match pc_perf_script_probe(struct pc_bytes head) {
    return pc_lines_probe(head, judge_line);
}

static uint32_t thread_of(struct reader *r, const struct pc_script_header *header) {
    struct pc_thread thread = {
        .pid = header->pid, .tid = header->tid, .name = pc_profile_string(r->profile, header->comm)};
    if (thread.pid != PC_NO_ID && thread.pid == thread.tid)
        pc_map_put(&r->arena, &r->process_names, (uint32_t)thread.pid, 0, thread.name);
    thread.process_name = pc_map_get(&r->process_names, (uint32_t)thread.pid, 0);
    return pc_feed_thread(r->feed, thread);
}

static void open_sample(struct reader *r, const struct pc_script_header *header) {
    r->open = true;
    r->sample = (struct pc_sample){.time_ns = header->time_ns,
                                   .count = 1,
                                   .period = header->has_period ? (int64_t)header->period : 1,
                                   .cpu = header->cpu};
    r->sample.event = pc_counted_event(r->profile, header->event, header->has_period);
    r->sample.thread = thread_of(r, header);
    r->rest.size = 0;
    r->rest_searched = false;
    pc_buffer_bytes(&r->rest, header->rest);
}

/** Moves the frame of a sample without a call chain from its header to the chain. */
static void take_header_frame(struct reader *r) {
    struct pc_bytes rest = pc_buffer_view(&r->rest);
    struct pc_script_frame frame;
    bool may_have_one = !r->rest_searched && r->chain.lines.count == 0;
    r->rest_searched = true;
    if (may_have_one && pc_script_take_frame(&rest, &frame)) {
        pc_script_chain_add(&r->chain, &frame);
        r->rest.size = rest.size;
    }
}

static void close_sample(struct reader *r) {
    if (!r->open)
        return;
    take_header_frame(r);
    r->sample.stack = pc_script_chain_finish(&r->chain);
    if (r->feed->job->plan.keeps_timeline) {
        uint32_t fields = pc_profile_string(r->profile, pc_script_payload(pc_buffer_view(&r->rest)));
        r->sample.fields = fields >> 28 ? 0 : fields & 0xfffffff;
    }
    pc_feed_sample(r->feed, &r->sample, NULL);
    r->open = false;
    r->any_sample = true;
}

static void read_line(struct reader *r, struct pc_bytes line) {
    struct pc_script_header header;
    struct pc_script_frame frame;
    struct pc_script_source source;
    if (line.size == 0) {
        close_sample(r);
    } else if (pc_line_is_comment(line)) {
        if (!r->any_sample)
            pc_script_read_comment(&r->profile->arena, &pc_job_input(r->feed->job)->metadata, line);
    } else if (pc_script_is_ignored(line)) {
        return;
    } else if (pc_script_parse_header(line, &header)) {
        close_sample(r);
        if (!header.is_side_band)
            open_sample(r, &header);
    } else if (r->open && pc_script_parse_frame(line, &frame)) {
        pc_frame_cache_add(&r->cache, line, pc_script_chain_add(&r->chain, &frame));
    } else if (r->open && pc_script_parse_source(line, &source)) {
        take_header_frame(r);
        pc_script_chain_add_source(&r->chain, &source);
    } else {
        pc_lines_skip(&r->lines);
    }
}

void pc_perf_script_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}};
    pc_script_chain_init(&r.chain, feed, &r.arena);
    pc_frame_cache_init(&r.cache, &r.arena);
    r.rest.arena = &r.arena;
    pc_lines_init(&r.lines, feed->job, source);
    for (struct pc_bytes line; pc_line_reader_next(&r.lines.reader, &line);) {
        struct pc_script_line known;
        if (r.open && line.size > 0 && pc_frame_cache_find(&r.cache, line, &known))
            PC_VEC_PUSH(&r.arena, &r.chain.lines, known);
        else
            read_line(&r, line);
    }
    if (!source->wrapper_damage) // Else the last stack may lack its root.
        close_sample(&r);
    pc_lines_finish(&r.lines, r.any_sample,
                    "each needs a first line with a time or an event, as `perf script -F +pid` prints it");
    pc_arena_release(&r.arena);
}
