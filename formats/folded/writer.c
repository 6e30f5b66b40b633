// Writes folded stacks: one line for each distinct sequence of names, with the sum of its periods.
//
// The format has no escaping, so a name is changed where a reader would split it or take part of it for a
// count. That is done once for each name.
#include "formats/folded/folded.h"

#include "core/base/text.h"
#include "core/view/display.h"
#include "formats/folded/count.h"
#include "formats/folded/sorted_lines.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

struct writer {
    struct pc_job *job;
    struct pc_arena arena;
    struct pc_display display;
    struct pc_sorted_lines lines;
    struct pc_map function_names; // By string, category and whether it is inlined.
    struct pc_map thread_names;   // By string, or by tid for a thread without a name.
    pc_u32_vec rows;
    struct pc_buffer text;
};

/** Interns `text`, after mending what a reader would misread. */
static uint32_t intern_text(struct writer *w) {
    struct pc_bytes name = pc_buffer_view(&w->text);
    // flamegraph.pl takes "thread 2 31" for the two counts of a difference. Callers are changed as leaves
    // are, or one function would become two.
    size_t blanks = w->job->plan.exact_names ? 0 : pc_folded_find_number(name);
    for (size_t i = blanks; blanks && i < w->text.size && w->text.data[i] == ' '; i++)
        w->text.data[i] = '_';
    if (pc_text_trim(name).size == 0)
        name = pc_bytes_str("[unknown]");
    uint32_t id = pc_strings_intern(&w->arena, &w->lines.names, name);
    w->text.size = 0;
    return id;
}

/** What `flamegraph.pl --colors java` goes by. */
static const char *annotation(enum pc_category category, bool is_inlined) {
    if (is_inlined)
        return "_[i]";
    if (category == PC_CATEGORY_KERNEL)
        return "_[k]";
    return category == PC_CATEGORY_JIT ? "_[j]" : "";
}

/** Cached by the string, since many modules may have a function of one name. */
static uint32_t name_of_function(struct writer *w, const struct pc_identity *function, bool is_inlined) {
    const uint32_t manner = 2 * (uint32_t)function->category + is_inlined;
    uint32_t name = pc_map_get(&w->function_names, function->name, manner);
    if (name)
        return name;
    pc_line_add_name(&w->text, pc_profile_text(w->job->profile, function->name), ";", ':');
    if (w->job->options->annotate_frames)
        pc_buffer_str(&w->text, annotation(function->category, is_inlined));
    name = intern_text(w);
    pc_map_put(&w->arena, &w->function_names, function->name, manner, name);
    return name;
}

static void expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    struct writer *w = PC_OUTER(tree, struct writer, lines.tree);
    w->rows.count = 0;
    pc_display_add_frame(&w->display, frame, &w->rows);
    for (size_t i = 0; i < w->rows.count; i++)
        PC_VEC_PUSH(&w->arena, keys, name_of_function(w, &w->display.rows.at[w->rows.at[i]], i > 0));
}

/** By custom a line starts with the thread's name. 0 if this one does not. */
static uint32_t name_of_thread(struct writer *w, uint32_t id) {
    const struct pc_options *options = w->job->options;
    const struct pc_thread *thread = &w->job->profile->threads.at[id];
    bool other_roots = options->tagroots && options->tagroots[0];
    if (other_roots || options->no_thread_labels || (!thread->name && thread->tid == PC_NO_ID))
        return 0;
    uint32_t tid = thread->name ? 0 : (uint32_t)thread->tid;
    uint32_t name = pc_map_get(&w->thread_names, thread->name, tid);
    if (!name) {
        pc_line_add_name(&w->text, pc_profile_text(w->job->profile, thread->name), "; ", '_');
        if (!thread->name)
            pc_buffer_printf(&w->text, ":%d", thread->tid);
        name = intern_text(w);
        pc_map_put(&w->arena, &w->thread_names, thread->name, tid, name);
    }
    return name;
}

static void add_totals(struct writer *w, const struct pc_total *totals, size_t count) {
    uint32_t nodes[PC_GROUP_ROWS], stacks[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        if (totals[i].period < 0)
            pc_fail(w->job->ctx, PC_E_UNSUPPORTED, "folded stacks cannot hold negative values; pprof can");
        uint32_t name = name_of_thread(w, totals[i].thread);
        if (!name && !totals[i].stack)
            name = intern_text(w);
        nodes[i] = name ? pc_call_tree_child(&w->lines.tree, 0, name) : 0;
        stacks[i] = totals[i].stack;
    }
    pc_call_tree_stacks(&w->lines.tree, nodes, stacks, count);
    for (size_t i = 0; i < count; i++)
        pc_sorted_lines_add(&w->lines, nodes[i], (uint64_t)totals[i].period);
}

void pc_folded_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.job = job, .arena = {.ctx = job->ctx}};
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_NAMES);
    pc_sorted_lines_init(&w.lines, job->profile, &w.arena, expand_frame);
    w.text = (struct pc_buffer){.arena = &w.arena};
    pc_call_tree_expand_all(&w.lines.tree);
    const size_t count = job->profile->totals.count;
    for (size_t i = 0; i < count && pc_ok(job->ctx); i += PC_GROUP_ROWS)
        add_totals(&w, job->profile->totals.at + i, PC_MIN(count - i, PC_GROUP_ROWS));
    if (pc_ok(job->ctx))
        pc_sorted_lines_write(&w.lines, sink);
    pc_arena_release(&w.arena);
}
