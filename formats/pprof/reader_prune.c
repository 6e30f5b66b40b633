#include "formats/pprof/reader_prune.h"

#include "core/base/text.h"

void pc_pprof_pruner_init(struct pc_pprof_pruner *pruner, struct pc_job *job, struct pc_arena *arena,
                          uint32_t drop_frames, uint32_t keep_frames) {
    *pruner = (struct pc_pprof_pruner){.job = job, .arena = arena, .text = {.arena = arena}};
    if (!drop_frames)
        return;
    pruner->drop = pc_matcher_from_input(arena, pc_profile_text(job->profile, drop_frames));
    if (keep_frames)
        pruner->keep = pc_matcher_from_input(arena, pc_profile_text(job->profile, keep_frames));
    if (!pruner->drop || (keep_frames && !pruner->keep)) {
        pruner->drop = NULL;
        pc_report_note(job->report, PC_NOTE_WARNING, "drop-frames", 0,
                       "drop_frames or keep_frames is no valid pattern, so all frames are kept, as in pprof");
    }
}

void pc_pprof_note_final_name(struct pc_pprof_pruner *pruner, uint32_t function) {
    if (pruner->drop)
        pc_map_put(pruner->arena, &pruner->final_names, function, 0, 1);
}

/** Without template arguments, and without the return type that a demangler prints for a template. */
static struct pc_bytes without_templates(struct pc_buffer *out, struct pc_bytes name) {
    if (pc_text_contains(name, ".<") || pc_text_contains(name, "operator")) // "Ship.<init>" is Java.
        return name;
    const bool has_return_type = pc_bytes_ends(name, ">");
    out->size = 0;
    for (size_t i = 0, depth = 0; i < name.size; i++) {
        depth += name.data[i] == '<';
        if (depth == 0 && has_return_type && name.data[i] == ' ' &&
            !pc_bytes_starts(pc_bytes_after(name, i), " namespace)"))
            out->size = 0;
        else if (depth == 0)
            pc_buffer_add(out, name.data + i, 1);
        depth -= depth > 0 && name.data[i] == '>';
    }
    return pc_buffer_view(out);
}

/** The part of a name that the patterns see: no arguments, and not the dot that PowerPC puts in front. */
static struct pc_bytes simplified(struct pc_bytes name) {
    static const char anonymous[] = "(anonymous namespace)", call[] = "operator()";
    name = pc_bytes_after(name, pc_bytes_starts(name, "."));
    size_t at = 0;
    while (at < name.size) {
        struct pc_bytes rest = pc_bytes_after(name, at);
        if (pc_bytes_starts(rest, anonymous))
            at += strlen(anonymous);
        else if (pc_bytes_starts(rest, call))
            at += strlen(call);
        else if (name.data[at] == '(')
            break;
        else
            at++;
    }
    return pc_bytes_first(name, at);
}

static bool is_dropped(struct pc_pprof_pruner *pruner, uint32_t function) {
    const struct pc_profile *profile = pruner->job->profile;
    uint32_t name = profile->functions.at[function].name;
    uint32_t is_final = pc_map_get(&pruner->final_names, function, 0);
    if (name && !pc_map_get(&pruner->verdicts, name, is_final)) {
        struct pc_bytes text = simplified(pc_profile_text(profile, name));
        if (!is_final)
            text = without_templates(&pruner->text, text);
        bool dropped = pc_matcher_matches(pruner->drop, text) &&
                       !(pruner->keep && pc_matcher_matches(pruner->keep, text));
        pc_map_put(pruner->arena, &pruner->verdicts, name, is_final, dropped ? 2 : 1);
    }
    return pc_map_get(&pruner->verdicts, name, is_final) == 2;
}

enum pc_pprof_cut pc_pprof_prune_frame(struct pc_pprof_pruner *pruner, struct pc_frame *frame) {
    struct pc_profile *profile = pruner->job->profile;
    if (!pruner->drop)
        return PC_PPROF_CUT_NOTHING;
    if (is_dropped(pruner, frame->function))
        return PC_PPROF_CUT_FRAME;
    pruner->calls.count = 0;
    uint32_t id = frame->inlined;
    for (; id && !is_dropped(pruner, profile->inlined.at[id].function); id = profile->inlined.at[id].inner)
        PC_VEC_PUSH(pruner->arena, &pruner->calls, profile->inlined.at[id]);
    if (!id)
        return PC_PPROF_CUT_NOTHING;
    frame->inlined = 0;
    for (size_t i = pruner->calls.count; i-- > 0;) {
        pruner->calls.at[i].inner = frame->inlined;
        frame->inlined = pc_profile_inlined(profile, pruner->calls.at[i]);
    }
    return PC_PPROF_CUT_CALLEES;
}

size_t pc_pprof_pruned_depth(const uint8_t *cuts, size_t depth) {
    while (depth > 0 && cuts[depth - 1] != PC_PPROF_CUT_NOTHING)
        depth--;
    while (depth > 0 && cuts[depth - 1] == PC_PPROF_CUT_NOTHING)
        depth--;
    return depth > 0 && cuts[depth - 1] == PC_PPROF_CUT_CALLEES ? depth - 1 : depth;
}
