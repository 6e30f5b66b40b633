#include "formats/firefox/stacks.h"

void pc_firefox_expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    struct pc_firefox *w = PC_OUTER(tree, struct pc_firefox, tree);
    struct pc_firefox_frame row = {.frame = frame, .line = w->profile->frames.at[frame].line};
    row.category = pc_frame_category(w->profile, &w->profile->frames.at[frame]);
    w->shown.count = 0;
    pc_display_add_frame(&w->display, frame, &w->shown);
    for (uint32_t inner = w->profile->frames.at[frame].inlined; row.inline_depth < w->shown.count;
         row.inline_depth++) {
        row.shown = w->shown.at[row.inline_depth];
        row.real = w->shown.at[0];
        if (PC_VEC_PUSH(&w->arena, &w->frames, row))
            PC_VEC_PUSH(&w->arena, keys, (uint32_t)w->frames.count - 1);
        row.line = w->profile->inlined.at[inner].line;
        inner = w->profile->inlined.at[inner].inner;
    }
}

/** The viewer colours a sample by its leaf frame's category, and merges frames by their function. So a wait
 *  ends in a copy of its leaf in the off-CPU category, which changes the colour but not the call tree. */
static uint32_t off_cpu_copy(struct pc_firefox *w, uint32_t id) {
    struct pc_call_node node = w->tree.nodes.at[id];
    if (!w->frames.at[node.key].off_cpu_copy) {
        struct pc_firefox_frame copy = w->frames.at[node.key];
        copy.category = PC_FIREFOX_OFF_CPU;
        if (!PC_VEC_PUSH(&w->arena, &w->frames, copy))
            return 0;
        w->frames.at[node.key].off_cpu_copy = (uint32_t)w->frames.count;
    }
    return pc_call_tree_child(&w->tree, node.parent, w->frames.at[node.key].off_cpu_copy - 1);
}

static uint32_t thread_node(struct pc_firefox *w, uint32_t thread) {
    if (!PC_VEC_COVER(&w->arena, &w->thread_nodes, thread))
        return 0;
    if (!w->thread_nodes.at[thread]) {
        w->text.size = 0;
        pc_viewer_thread_label(w->profile, thread, &w->text);
        uint32_t frame = pc_viewer_label_frame(w->job, pc_buffer_view(&w->text));
        w->thread_nodes.at[thread] = pc_call_tree_frame(&w->tree, 0, frame);
    }
    return w->thread_nodes.at[thread];
}

static void find_stacks_of_group(struct pc_firefox *w, const struct pc_sample *samples, size_t count,
                                 uint32_t *out) {
    uint32_t stacks[PC_GROUP_ROWS] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct pc_sample *sample = &samples[i];
        stacks[i] = sample->stack;
        out[i] = w->tracks.by_cpu && sample->thread ? thread_node(w, sample->thread) : 0;
    }
    pc_call_tree_stacks(&w->tree, out, stacks, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t node =
            stacks[i] ? out[i] : pc_call_tree_frame(&w->tree, out[i], pc_viewer_no_stack_frame(w->job));
        if (node && samples[i].flags & PC_SAMPLE_OFF_CPU)
            node = off_cpu_copy(w, node);
        out[i] = node - 1;
    }
}

// Stacks and chains are numbered in the order of time too, so this reads their tables from front to back.
bool pc_firefox_find_stacks(struct pc_firefox *w) {
    const size_t count = w->profile->timeline.count;
    w->stack_rows = pc_arena_resize(&w->arena, NULL, count, sizeof *w->stack_rows);
    for (size_t i = 0; i < count && (i % 4096 ? pc_ok(w->job->ctx) : pc_poll(w->job->ctx));
         i += PC_GROUP_ROWS)
        find_stacks_of_group(w, w->profile->timeline.at + i, PC_MIN(count - i, PC_GROUP_ROWS),
                             w->stack_rows + i);
    return pc_ok(w->job->ctx);
}
