#include "core/aggregate/grouping.h"

#include "core/aggregate/same_files.h"
#include "core/base/text.h"
#include "core/model/identity_paths.h"

#define UNKNOWN "[unknown]"

static const struct {
    const char *heading, *noun, *plural;
} words[] = {
    [PC_GROUP_BY_FUNCTION] = {.heading = "Function", .noun = "function", .plural = "functions"},
    [PC_GROUP_BY_LINE] = {.heading = "Line", .noun = "line", .plural = "lines"},
    [PC_GROUP_BY_FILE] = {.heading = "File", .noun = "file", .plural = "files"},
    [PC_GROUP_BY_MODULE] = {.heading = "Module", .noun = "module", .plural = "modules"},
    [PC_GROUP_BY_THREAD] = {.heading = "Thread", .noun = "thread", .plural = "threads"},
    [PC_GROUP_BY_PROCESS] = {.heading = "Process", .noun = "process", .plural = "processes"},
    [PC_GROUP_BY_COLUMN] = {.noun = "value", .plural = "values"},
};

/** What the first part of a key in `row_by_key` is. */
enum key_kind { KEY_FILE, KEY_FUNCTION, KEY_MODULE };

struct pc_grouping_state {
    struct pc_job *job;
    struct pc_profile *profile;
    struct pc_arena *arena;
    const char *column;
    bool has_several_recordings;
    struct pc_map row_by_key;
    struct pc_buffer text;

    pc_u32_vec by_thread, row_by_recording;
    struct pc_recording_rows recordings;

    pc_u32_vec first_of_frame, frame_rows; // A frame's rows begin at the index one less.
    struct pc_map same_file;               // From a path to the first that names the same file.
    struct pc_map home_by_module_name;     // Or PC_SEVERAL.
};

enum pc_group_by pc_group_by_of(const char *by) {
    enum pc_group_by kind = PC_GROUP_BY_FUNCTION;
    while (by && kind < PC_GROUP_BY_COLUMN && strcmp(by, words[kind].noun) != 0)
        kind++;
    return kind;
}

const char *pc_grouping_heading(const struct pc_grouping *grouping) {
    return grouping->by == PC_GROUP_BY_COLUMN && grouping->state ? grouping->state->column
                                                                 : words[grouping->by].heading;
}

const char *pc_grouping_noun(const struct pc_grouping *grouping, bool is_plural) {
    return is_plural ? words[grouping->by].plural : words[grouping->by].noun;
}

static uint32_t string_of(struct pc_grouping_state *s, const char *text) {
    return pc_profile_own_string(s->profile, pc_bytes_str(text));
}

static uint32_t add_row(struct pc_grouping *grouping, uint64_t key, uint32_t subkey, struct pc_group group) {
    struct pc_grouping_state *s = grouping->state;
    group.label = group.label ? group.label : group.name;
    if (!PC_VEC_PUSH(s->arena, &grouping->rows, group))
        return 0;
    pc_map_put(s->arena, &s->row_by_key, key, subkey, (uint32_t)grouping->rows.count - 1);
    return (uint32_t)grouping->rows.count - 1;
}

/* ---- Rows of code ---- */

static struct pc_group group_of_function(const struct pc_grouping *grouping, uint32_t function) {
    const struct pc_identity *identity = &grouping->identities.rows.at[function];
    return (struct pc_group){.name = identity->name,
                             .label = identity->label,
                             .function = function,
                             .module = identity->module,
                             .file = identity->file,
                             .pid = PC_NO_ID,
                             .tid = PC_NO_ID};
}

static uint32_t module_name_of(struct pc_grouping_state *s, uint32_t module) {
    const struct pc_bytes name = pc_module_name(s->profile, module);
    return pc_profile_own_string(s->profile, name.size ? name : pc_bytes_str(UNKNOWN));
}

static void find_modules_of_one_name(struct pc_grouping *grouping) {
    struct pc_grouping_state *s = grouping->state;
    struct pc_map seen = {0};
    for (size_t i = 1; i < grouping->identities.rows.count; i++) {
        const struct pc_identity identity = grouping->identities.rows.at[i];
        if (identity.module && !pc_map_get(&seen, identity.module, identity.home) &&
            pc_map_put(s->arena, &seen, identity.module, identity.home, 1))
            pc_map_agree(s->arena, &s->home_by_module_name, module_name_of(s, identity.module), 0,
                         identity.home);
    }
}

/** By file, code without one is named as its module's code without a symbol is. */
static uint32_t row_of_module(struct pc_grouping *grouping, uint32_t function) {
    struct pc_grouping_state *s = grouping->state;
    const struct pc_identity identity = grouping->identities.rows.at[function];
    const uint64_t key = (uint64_t)KEY_MODULE << 32 | (identity.module ? identity.home : 0);
    const uint32_t known = pc_map_get(&s->row_by_key, key, 0);
    if (known)
        return known;
    uint32_t name = module_name_of(s, identity.module);
    if (grouping->by == PC_GROUP_BY_FILE && !pc_bytes_starts(pc_profile_text(s->profile, name), "["))
        name = string_of(s, pc_arena_printf(s->arena, "[%s]", pc_profile_cstr(s->profile, name)));
    const bool has_namesake = identity.module && pc_map_get(&s->home_by_module_name, name, 0) == PC_SEVERAL;
    return add_row(grouping, key, 0,
                   (struct pc_group){.name = name,
                                     .label = has_namesake ? s->profile->modules.at[identity.module].path : 0,
                                     .module = identity.module,
                                     .pid = PC_NO_ID,
                                     .tid = PC_NO_ID});
}

static uint32_t row_of_source(struct pc_grouping *grouping, uint32_t function, uint32_t file, uint32_t line) {
    struct pc_grouping_state *s = grouping->state;
    const uint64_t key = (uint64_t)KEY_FILE << 32 | file;
    const uint32_t known = pc_map_get(&s->row_by_key, key, line);
    if (known) {
        grouping->rows.at[known].has_other_functions |= line && grouping->rows.at[known].function != function;
        return known;
    }
    struct pc_group group = {.name = file, .file = file, .pid = PC_NO_ID, .tid = PC_NO_ID};
    if (line && pc_expand_if_large(s->job->ctx, pc_profile_text(s->profile, file).size)) {
        s->text.size = 0;
        pc_buffer_bytes(&s->text, pc_profile_text(s->profile, file));
        pc_buffer_char(&s->text, ':');
        pc_buffer_uint(&s->text, line);
        group.name = pc_profile_own_string(s->profile, pc_buffer_view(&s->text));
        group.line = line;
        group.function = function;
        group.module = grouping->identities.rows.at[function].module;
    }
    return add_row(grouping, key, line, group);
}

uint32_t pc_file_of_call(const struct pc_grouping *grouping, uint32_t function, struct pc_inlined call) {
    const struct pc_grouping_state *s = grouping->state;
    const uint32_t own_file = s->profile->functions.at[call.function].file;
    const uint32_t file = own_file ? own_file : grouping->identities.rows.at[function].file;
    const uint32_t same = pc_map_get(&s->same_file, file, 0);
    return same ? same : file;
}

static uint32_t row_of_call(struct pc_grouping *grouping, uint32_t function, struct pc_inlined call) {
    struct pc_grouping_state *s = grouping->state;
    const struct pc_identity *identity = &grouping->identities.rows.at[function];
    const uint32_t file = pc_file_of_call(grouping, function, call);
    if (grouping->by == PC_GROUP_BY_LINE && file && call.line)
        return row_of_source(grouping, function, file, call.line);
    if (grouping->by == PC_GROUP_BY_FILE && file)
        return row_of_source(grouping, function, file, 0);
    if (grouping->by != PC_GROUP_BY_LINE && !identity->is_label)
        return row_of_module(grouping, function);
    const uint64_t key = (uint64_t)KEY_FUNCTION << 32 | function;
    const uint32_t known = pc_map_get(&s->row_by_key, key, 0);
    return known ? known : add_row(grouping, key, 0, group_of_function(grouping, function));
}

struct pc_frame_functions pc_groups_of_frame(struct pc_grouping *grouping, uint32_t frame) {
    struct pc_grouping_state *s = grouping->state;
    const struct pc_frame_functions none = {0},
                                    functions = pc_functions_of_frame(&grouping->identities, frame);
    if (!functions.count)
        return none;
    if (grouping->by == PC_GROUP_BY_FUNCTION) {
        while (grouping->rows.count < grouping->identities.rows.count)
            if (!PC_VEC_PUSH(s->arena, &grouping->rows,
                             group_of_function(grouping, (uint32_t)grouping->rows.count)))
                return none;
        return functions;
    }
    if (!PC_VEC_COVER(s->arena, &s->first_of_frame, frame))
        return none;
    if (!s->first_of_frame.at[frame]) {
        const size_t first = s->frame_rows.count;
        struct pc_inlined call = pc_outermost_call(s->profile, frame);
        for (size_t i = 0; i < functions.count; i++, call = s->profile->inlined.at[call.inner]) {
            const uint32_t row = row_of_call(grouping, functions.at[i], call);
            if (!row || !PC_VEC_PUSH(s->arena, &s->frame_rows, row))
                return none;
        }
        s->first_of_frame.at[frame] = (uint32_t)first + 1;
    }
    return (struct pc_frame_functions){.at = s->frame_rows.at + s->first_of_frame.at[frame] - 1,
                                       .count = functions.count};
}

/* ---- Rows of threads ---- */

static uint32_t row_of_value(struct pc_grouping *grouping, const struct pc_input_info *recording) {
    struct pc_grouping_state *s = grouping->state;
    const char *value = recording ? pc_recording_column(s->arena, recording, s->column) : NULL;
    const uint32_t name = string_of(s, value && *value ? value : UNKNOWN);
    const uint32_t known = pc_map_get(&s->row_by_key, name, 0);
    return known ? known
                 : add_row(grouping, name, 0,
                           (struct pc_group){.name = name, .pid = PC_NO_ID, .tid = PC_NO_ID});
}

static void find_values(struct pc_grouping *grouping) {
    struct pc_grouping_state *s = grouping->state;
    const bool redacts = s->job->options->redact;
    if (!redacts && !pc_profile_has_column(s->profile, s->column)) {
        pc_list_standard_columns(&s->text);
        pc_fail(s->job->ctx, PC_E_USAGE,
                "--by takes function, line, file, module, thread, process or a column, and no recording has "
                "the column '%.64s'; all have %s",
                s->column, pc_buffer_cstr(&s->text));
    }
    pc_recording_rows_init(&s->recordings, s->arena, s->profile);
    for (size_t i = 0; i < s->recordings.list.count && pc_ok(s->job->ctx); i++) {
        const uint32_t row = row_of_value(grouping, &s->recordings.list.at[i]);
        PC_VEC_PUSH(s->arena, &s->row_by_recording, row);
    }
    if (redacts && grouping->rows.count == 2 && grouping->rows.at[1].name == string_of(s, UNKNOWN))
        pc_fail(s->job->ctx, PC_E_USAGE,
                "--by %.64s: no recording has that column after --redact, which takes out the device, the "
                "host and meta info",
                s->column);
}

void pc_count_recordings(struct pc_grouping *grouping, uint32_t event) {
    struct pc_grouping_state *s = grouping->state;
    struct pc_profile *profile = s->profile;
    struct pc_arena scratch = {.ctx = s->job->ctx};
    struct pc_map has_samples = {0}; // By the string of a recording's id, which equal inputs share.
    for (size_t i = 0; i < profile->totals.count; i++) {
        const uint32_t id = profile->threads.at[profile->totals.at[i].thread].recording;
        if (profile->totals.at[i].event == event && !pc_map_get(&has_samples, id, 0))
            pc_map_put(&scratch, &has_samples, id, 0, 1);
    }
    for (size_t row = 0; row < grouping->rows.count; row++)
        grouping->rows.at[row].recordings = 0;
    for (size_t i = 0; i < s->row_by_recording.count; i++)
        if (s->row_by_recording.count == 1 ||
            pc_map_get(&has_samples, string_of(s, s->recordings.list.at[i].digest), 0))
            grouping->rows.at[s->row_by_recording.at[i]].recordings++;
    pc_arena_release(&scratch);
}

static uint32_t row_of_thread(struct pc_grouping *grouping, uint32_t id) {
    struct pc_grouping_state *s = grouping->state;
    if (grouping->by == PC_GROUP_BY_COLUMN) {
        const struct pc_input_info *recording = pc_recording_of_thread(&s->recordings, s->profile, id);
        return recording ? s->row_by_recording.at[recording - s->recordings.list.at]
                         : row_of_value(grouping, NULL);
    }
    const struct pc_thread thread = s->profile->threads.at[id];
    const bool is_thread = grouping->by == PC_GROUP_BY_THREAD, has_ids = !s->has_several_recordings;
    struct pc_group group = {.name = is_thread ? thread.name : thread.process_name,
                             .pid = has_ids ? thread.pid : PC_NO_ID,
                             .tid = has_ids && is_thread ? thread.tid : PC_NO_ID,
                             .process_name = has_ids && is_thread ? thread.process_name : 0};
    group.name = group.name ? group.name : string_of(s, UNKNOWN);
    const uint64_t key = (uint64_t)(uint32_t)group.pid << 32 | (uint32_t)group.tid;
    const uint32_t known = pc_map_get(&s->row_by_key, key, group.name);
    return known ? known : add_row(grouping, key, group.name, group);
}

uint32_t pc_group_of_thread(struct pc_grouping *grouping, uint32_t thread) {
    struct pc_grouping_state *s = grouping->state;
    if (!s || !PC_VEC_COVER(s->arena, &s->by_thread, thread))
        return 0;
    if (!s->by_thread.at[thread] && pc_ok(s->job->ctx))
        s->by_thread.at[thread] = row_of_thread(grouping, thread);
    return s->by_thread.at[thread];
}

void pc_grouping_init(struct pc_grouping *grouping, struct pc_job *job, struct pc_arena *arena,
                      const char *by, const size_t *base_totals) {
    struct pc_profile *profile = job->profile;
    struct pc_grouping_state *s = PC_NEW(arena, struct pc_grouping_state);
    *grouping = (struct pc_grouping){.by = pc_group_by_of(by)};
    if (!s || !PC_VEC_RESIZE(arena, &grouping->rows, 1))
        return;
    grouping->state = s;
    *s = (struct pc_grouping_state){.job = job,
                                    .profile = profile,
                                    .arena = arena,
                                    .column = by,
                                    .has_several_recordings =
                                        base_totals || profile->inputs.count > 1 ||
                                        (profile->inputs.count && profile->inputs.at[0].parts.count > 1),
                                    .text = {.arena = arena}};

    if (!pc_groups_are_code(grouping->by) && job->options->no_thread_labels)
        pc_fail(job->ctx, PC_E_USAGE, "--by %.64s needs what --no-thread-labels drops; leave out one", by);
    if (grouping->by == PC_GROUP_BY_COLUMN)
        find_values(grouping);
    if (!pc_groups_are_code(grouping->by))
        return;
    if (base_totals)
        pc_identities_init_comparison(&grouping->identities, job, arena, *base_totals);
    else
        pc_identities_init(&grouping->identities, job, arena, PC_BY_IDENTITY);
    if (grouping->by == PC_GROUP_BY_MODULE)
        find_modules_of_one_name(grouping);
    else if ((grouping->by != PC_GROUP_BY_FUNCTION || job->options->source) && s->has_several_recordings &&
             !job->plan.exact_names)
        pc_find_same_files(job, base_totals, arena, &s->same_file);
}
