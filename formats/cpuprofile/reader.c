#include "formats/cpuprofile/reader.h"

#include "core/base/sort.h"
#include "formats/cpuprofile/content.h"
#include "formats/json_profile/samples.h"
#include "formats/json_profile/stack_tree.h"

struct reader {
    struct pc_json_document document;
    struct pc_cpuprofile_content content;
    struct pc_stack_tree tree;
    struct pc_json_samples samples;
    struct pc_map row_by_id; // The row plus 1.
    int64_t *callers;        // By row: a row, PC_JSON_NONE, or PC_JSON_BAD where the file leaves it in doubt.
    size_t roots;            // How many nodes have no caller.
    struct pc_map mapping_by_url;
    struct pc_sample sample;  // With the event and thread.
    int64_t start_ns, end_ns; // Or PC_JSON_NONE.
    bool is_whole;
};

/* ---- The tree ---- */

static int64_t row_of(const struct reader *r, int64_t id) {
    const uint32_t known = pc_map_get(&r->row_by_id, (uint64_t)id, 0);
    return known ? (int64_t)known - 1 : PC_JSON_BAD;
}

/** Two nodes of one id, or two callers of one node, make those nodes unusable. */
static bool link_nodes(struct reader *r) {
    const struct pc_cpuprofile_content *content = &r->content;
    r->callers = pc_arena_array(&r->document.arena, content->nodes.count, sizeof *r->callers);
    if (!r->callers)
        return false;
    for (size_t row = 0; row < content->nodes.count; row++) {
        const int64_t id = content->nodes.at[row].id, twin = row_of(r, id);
        r->callers[row] = PC_JSON_NONE;
        if (twin >= 0)
            r->callers[twin] = r->callers[row] = PC_JSON_BAD;
        else if (id <= PC_JSON_BAD)
            r->callers[row] = PC_JSON_BAD;
        else
            pc_map_put(&r->document.arena, &r->row_by_id, (uint64_t)id, 0, (uint32_t)row + 1);
    }
    for (size_t i = 0; i < content->calls.count; i++) {
        const int64_t callee = row_of(r, content->calls.at[i].callee);
        const int64_t caller = row_of(r, content->calls.at[i].caller);
        if (callee >= 0)
            r->callers[callee] =
                r->callers[callee] == PC_JSON_NONE || r->callers[callee] == caller ? caller : PC_JSON_BAD;
    }
    for (size_t row = 0; row < content->nodes.count; row++)
        r->roots += r->callers[row] == PC_JSON_NONE;
    pc_stack_tree_reset(&r->tree, content->nodes.count);
    return pc_ok(r->document.ctx);
}

static uint32_t mapping_of(struct reader *r, uint32_t url) {
    struct pc_profile *profile = r->document.profile;
    if (url && !pc_map_get(&r->mapping_by_url, url, 0)) {
        struct pc_mapping mapping = {.end = UINT64_MAX, .flags = PC_MAPPING_MADE_UP};
        mapping.module =
            pc_profile_module(profile, (struct pc_module){.path = url, .kind = PC_MODULE_SCRIPT});
        pc_map_put(&r->document.arena, &r->mapping_by_url, url, 0, pc_profile_mapping(profile, mapping));
    }
    return pc_map_get(&r->mapping_by_url, url, 0);
}

static bool describe_node(struct pc_stack_tree *tree, size_t row, bool is_leaf, struct pc_tree_node *out) {
    (void)is_leaf;
    struct reader *r = PC_OUTER(tree, struct reader, tree);
    struct pc_profile *profile = r->document.profile;
    const struct pc_cpuprofile_node *node = &r->content.nodes.at[row];
    out->caller = r->callers[row];
    if (!node->is_whole || !node->has_name)
        return false;
    // The root is no frame. Any other node without a caller has lost it.
    if (out->caller == PC_JSON_NONE)
        return (r->roots == 1 && r->content.has_all_nodes) ||
               pc_bytes_is(pc_profile_text(profile, node->name), "(root)");
    struct pc_function function = {.file = node->url, .start_line = node->line};
    function.name = node->name ? node->name : pc_profile_own_string(profile, pc_bytes_str("(anonymous)"));
    struct pc_frame frame = {.mapping = mapping_of(r, node->url), .line = node->line, .column = node->column};
    frame.function = pc_profile_function(profile, function);
    out->frame = pc_profile_frame(profile, &frame);
    return true;
}

/* ---- Samples ---- */

static void damage(struct reader *r, const char *what) {
    pc_json_damage(&r->document, r->content.samples_offset, what);
}

static void add_sample(struct reader *r, int64_t row, int64_t count, struct pc_decimal period,
                       int64_t time_ns) {
    r->sample.count = count;
    if (pc_stack_tree_stack(&r->tree, row, &r->sample.stack))
        pc_json_samples_add(&r->samples, r->sample, period, time_ns);
    else
        damage(r, "a sample's node is missing, or does not lead to the root");
}

/** Fills `out` with the time and id of each sample, as far as the times are known. Returns how many are. */
static size_t list_times(const struct reader *r, struct pc_keyed *out) {
    const struct pc_cpuprofile_content *content = &r->content;
    const bool has_deltas = content->deltas_ns.count > 0;
    const pc_json_integers *column = has_deltas ? &content->deltas_ns : &content->timestamps_ns;
    int64_t time_ns = PC_MAX(r->start_ns, 0);
    size_t count = 0;
    for (; count < PC_MIN(content->samples.count, column->count); count++) {
        if (column->at[count] <= PC_JSON_BAD ||
            __builtin_add_overflow(has_deltas ? time_ns : 0, column->at[count], &time_ns))
            break;
        // Flipping the top bit keeps the order of times below 0.
        out[count] = (struct pc_keyed){.key = (uint64_t)time_ns ^ UINT64_C(1) << 63,
                                       .value = (uint64_t)content->samples.at[count]};
    }
    return count;
}

static int64_t time_of(struct pc_keyed item) {
    return (int64_t)(item.key ^ UINT64_C(1) << 63);
}

static void add_timed_samples(struct reader *r) {
    const struct pc_cpuprofile_content *content = &r->content;
    struct pc_keyed *items = pc_arena_array(&r->document.arena, content->samples.count, sizeof *items);
    const size_t count = items ? list_times(r, items) : 0;
    const bool has_all = count == content->samples.count && content->deltas_ns.count <= count;
    // A cut may have taken the ends of both lists, and then the last sample's length is unknown.
    const bool has_end = has_all && r->is_whole && r->start_ns >= 0 && r->end_ns != PC_JSON_NONE;
    if (r->is_whole && !has_end)
        damage(r,
               has_all ? "the profile has no start or end time" : "the samples and their times do not match");
    if (!pc_sort_keyed(&r->document.arena, items, count))
        return;
    for (size_t i = 0; i + !has_end < count && pc_ok(r->document.ctx); i++) {
        const int64_t from_ns = time_of(items[i]),
                      until_ns = i + 1 < count ? time_of(items[i + 1]) : r->end_ns;
        add_sample(r, row_of(r, (int64_t)items[i].value), 1,
                   pc_decimal_minus(pc_decimal_of(PC_MAX(until_ns, from_ns), 1), pc_decimal_of(from_ns, 1)),
                   from_ns);
    }
}

/** For old files without times, in which the samples share the profile's length evenly. Without a list of
 *  samples, each node says how many it had. */
static void add_even_samples(struct reader *r) {
    const struct pc_cpuprofile_content *content = &r->content;
    uint64_t total = content->samples.count;
    for (size_t row = 0; row < content->nodes.count && !content->samples.count; row++)
        total = pc_saturating_add(total, (uint64_t)PC_MAX(content->nodes.at[row].hit_count, 0));
    if (total == 0 || !r->is_whole)
        return;
    if (r->start_ns < 0 || r->end_ns < r->start_ns) {
        damage(r, "the profile has no start or end time");
        return;
    }
    const uint64_t interval_ns = (uint64_t)(r->end_ns - r->start_ns) / total;
    for (size_t i = 0; i < content->samples.count && pc_ok(r->document.ctx); i++)
        add_sample(r, row_of(r, content->samples.at[i]), 1, pc_decimal_of((int64_t)interval_ns, 1),
                   r->start_ns + (int64_t)(i * interval_ns));
    for (size_t row = 0; row < content->nodes.count && !content->samples.count; row++) {
        const int64_t hits = content->nodes.at[row].hit_count;
        if (hits > 0)
            add_sample(r, (int64_t)row, hits, pc_decimal_times(pc_decimal_of(hits, 1), interval_ns),
                       PC_JSON_NONE);
    }
}

static int64_t in_nanoseconds(const struct reader *r, struct pc_decimal time) {
    time = pc_decimal_rounded(pc_decimal_times(time, r->content.is_old_form ? PC_BILLION : 1000));
    return time.is_valid ? time.whole : PC_JSON_NONE;
}

static void read_document(struct reader *r) {
    struct pc_json_document *document = &r->document;
    pc_cpuprofile_load(document, &r->content);
    r->is_whole = pc_json_is_closed(document);
    if (pc_json_document_end(document) && !r->content.has_nodes)
        pc_fail_at(document->ctx, PC_E_FORMAT, 0, "this JSON is no .cpuprofile: it has no \"nodes\"");
    pc_stack_tree_init(&r->tree, document, describe_node);
    pc_json_samples_init(&r->samples, document);
    if (!link_nodes(r))
        return;
    r->start_ns = in_nanoseconds(r, r->content.start);
    r->end_ns = in_nanoseconds(r, r->content.end);
    r->sample.event = pc_json_event(document->profile, PC_WALL_CLOCK, "nanoseconds");
    r->sample.thread =
        pc_feed_thread(document->feed, (struct pc_thread){.pid = PC_NO_ID, .tid = r->content.tid});
    if (r->content.has_times && (r->content.samples.count || r->content.deltas_ns.count))
        add_timed_samples(r);
    else
        add_even_samples(r);
    pc_json_samples_feed(&r->samples);
}

void pc_cpuprofile_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {0};
    if (pc_json_document_init(&r.document, feed, source, "a .cpuprofile"))
        read_document(&r);
    pc_json_document_deinit(&r.document);
}
