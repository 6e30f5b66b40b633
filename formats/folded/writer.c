// Writes folded stacks: one line for each distinct sequence of names, with the sum of its periods.
//
// The format has no escaping, so a name is changed where a reader would split it or take part of it for a
// count. That is done once for each name, and the path of a stack's callers is followed once for each thread.
#include "formats/folded/folded.h"

#include "core/base/text.h"
#include "core/view/display.h"
#include "formats/folded/count.h"
#include "formats/folded/sorted_lines.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

/** Where a name stands, which decides how it is written. */
enum { AS_ROOT = 1 << 0, AS_INLINED = 1 << 1, PLACES = 1 << 2 };

struct names_by_place {
    uint32_t names[PLACES];
};

struct writer {
    struct pc_job *job;
    struct pc_arena arena;
    struct pc_display display;
    struct pc_sorted_lines lines;
    PC_VEC(struct names_by_place) by_row; // Beside the display's rows.
    struct pc_map function_names;         // By string, category and place.
    struct pc_map thread_names;           // By string, or by tid for a thread without a name.
    pc_u32_vec caller_names;              // Beside the profile's frames, for those that make one name.
    struct pc_map callers;                // Nodes, by chain and thread name.
    pc_u32_vec rows;
    struct pc_buffer text;
};

/** Interns `text`, after mending what a reader would misread at that place in a line. */
static uint32_t intern_text(struct writer *w, unsigned place) {
    struct pc_bytes name = pc_buffer_view(&w->text);
    // flamegraph.pl takes "thread 2 31" for the two counts of a difference. Callers are changed as leaves
    // are, or one function would become two.
    size_t blanks = w->job->plan.exact_names ? 0 : pc_folded_find_number(name);
    for (size_t i = blanks; blanks && w->text.data[i] == ' '; i++)
        w->text.data[i] = '_';
    if (place & AS_ROOT && pc_line_is_comment(name))
        w->text.data[0] = '_';
    if (pc_text_trim(name).size == 0)
        name = pc_bytes_str("[unknown]");
    uint32_t id = pc_strings_intern(&w->arena, &w->lines.names, name);
    w->text.size = 0;
    return id;
}

/** What `flamegraph.pl --colors java` goes by. */
static const char *annotation(enum pc_category category, unsigned place) {
    if (place & AS_INLINED)
        return "_[i]";
    if (category == PC_CATEGORY_KERNEL)
        return "_[k]";
    return category == PC_CATEGORY_JIT ? "_[j]" : "";
}

/** Cached by the string, since many modules may have a function of one name. */
static uint32_t name_of_function(struct writer *w, uint32_t string, enum pc_category category,
                                 unsigned place) {
    uint32_t name = pc_map_get(&w->function_names, string, category * PLACES + place);
    if (name)
        return name;
    pc_line_add_name(&w->text, pc_profile_text(w->job->profile, string), ";", ':');
    if (w->job->options->annotate_frames)
        pc_buffer_str(&w->text, annotation(category, place));
    name = intern_text(w, place);
    pc_map_put(&w->arena, &w->function_names, string, category * PLACES + place, name);
    return name;
}

static uint32_t name_of_row(struct writer *w, uint32_t row, unsigned place) {
    if (!PC_VEC_COVER(&w->arena, &w->by_row, row) || row == 0)
        return 0;
    uint32_t *name = &w->by_row.at[row].names[place];
    if (!*name)
        *name = name_of_function(w, w->display.rows.at[row].name, w->display.rows.at[row].category, place);
    return *name;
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
        name = intern_text(w, AS_ROOT);
        pc_map_put(&w->arena, &w->thread_names, thread->name, tid, name);
    }
    return name;
}

static unsigned place_after(uint32_t node, size_t index_in_frame) {
    return (node == 0 ? AS_ROOT : 0U) | (index_in_frame > 0 ? AS_INLINED : 0U);
}

/** Goes on from `node` through the rows of a frame, but for the last `left_out`, which stay in `rows`. */
static uint32_t descend_frame(struct writer *w, uint32_t node, uint32_t frame, size_t left_out) {
    w->rows.count = 0;
    pc_display_add_frame(&w->display, frame, &w->rows);
    for (size_t i = 0; i + left_out < w->rows.count; i++)
        node = pc_sorted_lines_descend(&w->lines, node, name_of_row(w, w->rows.at[i], place_after(node, i)));
    return node;
}

static uint32_t descend_caller(struct writer *w, uint32_t node, uint32_t frame) {
    if (node == 0 || !PC_VEC_COVER(&w->arena, &w->caller_names, frame))
        return descend_frame(w, node, frame, 0);
    if (w->caller_names.at[frame])
        return pc_sorted_lines_descend(&w->lines, node, w->caller_names.at[frame]);
    node = descend_frame(w, node, frame, 0);
    if (w->rows.count == 1)
        w->caller_names.at[frame] = name_of_row(w, w->rows.at[0], 0);
    return node;
}

static uint32_t node_of_callers(struct writer *w, uint32_t thread_name, uint32_t callers) {
    uint32_t node = pc_map_get(&w->callers, callers, thread_name);
    if (node)
        return node;
    if (thread_name)
        node = pc_sorted_lines_descend(&w->lines, 0, thread_name);
    struct pc_chain chain = w->job->profile->chains.at[callers];
    for (size_t i = chain.depth; i-- > 0;)
        node = descend_caller(w, node, chain.frames[i]);
    pc_map_put(&w->arena, &w->callers, callers, thread_name, node);
    return node;
}

static void add_total(struct writer *w, const struct pc_total *total) {
    uint32_t name = name_of_thread(w, total->thread);
    uint32_t node = 0;
    if (total->stack) {
        struct pc_stack stack = w->job->profile->stacks.at[total->stack];
        node = descend_frame(w, node_of_callers(w, name, stack.callers), stack.leaf, 1);
        if (w->rows.count == 0)
            return;
        size_t last = w->rows.count - 1;
        name = name_of_row(w, w->rows.at[last], place_after(node, last));
    }
    pc_sorted_lines_add(&w->lines, node, name ? name : intern_text(w, 0), (uint64_t)total->period);
}

void pc_folded_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.job = job, .arena = {.ctx = job->ctx}};
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_NAMES);
    pc_sorted_lines_init(&w.lines, &w.arena);
    w.text = (struct pc_buffer){.arena = &w.arena};
    for (size_t i = 0; i < job->profile->totals.count && pc_ok(job->ctx); i++) {
        const struct pc_total *total = &job->profile->totals.at[i];
        if (total->period < 0)
            pc_fail(job->ctx, PC_E_UNSUPPORTED, "folded stacks cannot hold negative values; pprof can");
        add_total(&w, total);
    }
    if (pc_ok(job->ctx))
        pc_sorted_lines_write(&w.lines, sink);
    pc_arena_release(&w.arena);
}
