#include "core/transform/criterion.h"

#include "core/base/text.h"
#include "core/transform/stages.h"

#include <inttypes.h>

size_t pc_selections_of(const struct pc_options *options, struct pc_selection out[static PC_MAX_CRITERIA]) {
    const struct pc_selection all[PC_MAX_CRITERIA] = {
        {.option = "--pid", .subject = PC_SUBJECT_PID, .ids = options->include_pids},
        {.option = "--exclude-pid",
         .subject = PC_SUBJECT_PID,
         .excludes = true,
         .ids = options->exclude_pids},
        {.option = "--include-process-name",
         .subject = PC_SUBJECT_PROCESS_NAME,
         .texts = options->include_process_names},
        {.option = "--exclude-process-name",
         .subject = PC_SUBJECT_PROCESS_NAME,
         .excludes = true,
         .texts = options->exclude_process_names},
        {.option = "--tid", .subject = PC_SUBJECT_TID, .ids = options->include_tids},
        {.option = "--exclude-tid",
         .subject = PC_SUBJECT_TID,
         .excludes = true,
         .ids = options->exclude_tids},
        {.option = "--comm", .subject = PC_SUBJECT_THREAD_NAME, .texts = options->include_thread_names},
        {.option = "--exclude-thread-name",
         .subject = PC_SUBJECT_THREAD_NAME,
         .excludes = true,
         .texts = options->exclude_thread_names},
        {.option = "--cpu", .subject = PC_SUBJECT_CPU, .ids = options->cpus},
        {.option = "--filter-file",
         .subject = PC_SUBJECT_TIME_RANGES,
         .is_given = options->filter_file != NULL},
        {.option = "--dso", .subject = PC_SUBJECT_LEAF_MODULE, .texts = options->dsos},
        {.option = "--focus", .subject = PC_SUBJECT_FUNCTION, .texts = options->focus},
        {.option = "--ignore", .subject = PC_SUBJECT_FUNCTION, .excludes = true, .texts = options->ignore},
        {.option = "--remove-method",
         .subject = PC_SUBJECT_EMPTY_STACK,
         .excludes = true,
         .is_given = pc_listed(options->remove_methods)},
    };
    size_t count = 0;
    for (size_t i = 0; i < PC_COUNT(all); i++)
        if (all[i].is_given || all[i].ids.count || pc_listed(all[i].texts))
            out[count++] = all[i];
    return count;
}

static unsigned has_function(struct pc_stack_marks *marks, const struct pc_frame *frame) {
    struct pc_patterns *patterns = &PC_OUTER(marks, struct pc_criterion, marks)->patterns;
    for (uint32_t id = frame->inlined; id; id = marks->profile->inlined.at[id].inner)
        if (pc_patterns_match_function(patterns, marks->profile->inlined.at[id].function))
            return 1;
    return pc_patterns_match_function(patterns, frame->function);
}

void pc_criterion_init(struct pc_criterion *criterion, struct pc_selection asked, struct pc_job *job,
                       struct pc_arena *arena) {
    const struct pc_options *options = job->options;
    *criterion = (struct pc_criterion){.asked = asked, .job = job, .arena = arena};
    pc_stack_marks_init(&criterion->marks, job->profile, arena, has_function);
    if (criterion->asked.subject == PC_SUBJECT_TIME_RANGES)
        pc_time_ranges_read(&criterion->time_ranges, arena,
                            &(struct pc_input){.kind = PC_INPUT_PATH, .name = options->filter_file});
    else if (criterion->asked.subject != PC_SUBJECT_LEAF_MODULE)
        pc_patterns_init(&criterion->patterns, job, arena, criterion->asked.option, criterion->asked.texts,
                         false);
}

static bool has_id(struct pc_ranges ranges, int32_t id) {
    for (size_t i = 0; i < ranges.count; i++)
        if (ranges.at[i].first <= id && id <= ranges.at[i].last)
            return true;
    return false;
}

static const struct pc_frame *leaf_of(const struct pc_profile *profile, const struct pc_sample *sample) {
    return &profile->frames.at[profile->stacks.at[sample->stack].leaf];
}

static uint32_t leaf_path(const struct pc_profile *profile, const struct pc_sample *sample) {
    return profile->modules.at[pc_frame_module(profile, leaf_of(profile, sample))].path;
}

static bool names_module(const char *const *names, struct pc_bytes path) {
    struct pc_bytes file = pc_text_basename(path);
    for (; *names; names++)
        if (pc_bytes_is(path, *names) || pc_bytes_is(file, *names))
            return true;
    return false;
}

static bool matches(struct pc_criterion *criterion, const struct pc_sample *sample) {
    const struct pc_profile *profile = criterion->job->profile;
    const struct pc_thread *thread = &profile->threads.at[sample->thread];
    switch (criterion->asked.subject) {
    case PC_SUBJECT_PID:
        return has_id(criterion->asked.ids, thread->pid);
    case PC_SUBJECT_PROCESS_NAME:
        return pc_patterns_find(&criterion->patterns, thread->process_name) != 0;
    case PC_SUBJECT_TID:
        return has_id(criterion->asked.ids, thread->tid);
    case PC_SUBJECT_THREAD_NAME:
        return pc_patterns_find(&criterion->patterns, thread->name) != 0;
    case PC_SUBJECT_CPU:
        return has_id(criterion->asked.ids, sample->cpu);
    case PC_SUBJECT_TIME_RANGES:
        return pc_time_ranges_hold(&criterion->time_ranges, thread->pid, thread->tid, sample->time_ns);
    case PC_SUBJECT_LEAF_MODULE:
        return names_module(criterion->asked.texts, pc_profile_text(profile, leaf_path(profile, sample)));
    case PC_SUBJECT_FUNCTION:
        return pc_stack_marks_of(&criterion->marks, sample->stack) != 0;
    default:
        return sample->stack == 0;
    }
}

bool pc_criterion_admits(struct pc_criterion *criterion, const struct pc_sample *sample) {
    return matches(criterion, sample) != criterion->asked.excludes;
}

static void add_to_statistics(struct pc_criterion *criterion, const struct pc_sample *sample) {
    const struct pc_profile *profile = criterion->job->profile;
    const struct pc_thread *thread = &profile->threads.at[sample->thread];
    // A job that keeps no stacks has other ids in their place, and no criterion that needs them.
    const struct pc_sample *stacked = criterion->asked.subject >= PC_SUBJECT_LEAF_MODULE &&
                                              criterion->asked.subject != PC_SUBJECT_EMPTY_STACK
                                          ? sample
                                          : &(struct pc_sample){0};
    const struct {
        uint32_t value, name;
    } rows[PC_SUBJECT_EMPTY_STACK + 1] = {
        [PC_SUBJECT_PID] = {.value = (uint32_t)thread->pid, .name = thread->process_name},
        [PC_SUBJECT_PROCESS_NAME] = {.value = thread->process_name},
        [PC_SUBJECT_TID] = {.value = (uint32_t)thread->tid, .name = thread->name},
        [PC_SUBJECT_THREAD_NAME] = {.value = thread->name},
        [PC_SUBJECT_CPU] = {.value = (uint32_t)sample->cpu},
        [PC_SUBJECT_LEAF_MODULE] = {.value = leaf_path(profile, stacked)},
        [PC_SUBJECT_FUNCTION] = {.value = profile->functions.at[leaf_of(profile, stacked)->function].name},
    };
    pc_filter_statistics_add(&criterion->statistics, criterion->arena, rows[criterion->asked.subject].value,
                             criterion->asked.ids.count != 0, rows[criterion->asked.subject].name);
}

bool pc_criterion_judge(struct pc_criterion *criterion, const struct pc_sample *sample) {
    bool match = matches(criterion, sample);
    criterion->any_sample = true;
    criterion->any_match |= match;
    if (!criterion->any_match)
        add_to_statistics(criterion, sample);
    return match != criterion->asked.excludes;
}

void pc_criterion_set_window(const struct pc_criterion *criterion) {
    struct pc_input_info *input = pc_job_input(criterion->job);
    if (!input->has_times || criterion->asked.subject != PC_SUBJECT_TIME_RANGES)
        return;
    const struct pc_time_span span =
        pc_time_ranges_narrow(&criterion->time_ranges,
                              (struct pc_time_span){.begin_ns = input->first_ns, .last_ns = input->last_ns});
    pc_narrow_window(input, span.begin_ns, span.last_ns);
}

static void warn_of_times(const struct pc_criterion *criterion) {
    const struct pc_input_info *input = pc_job_input(criterion->job);
    const char *advice = input->has_times
                             ? pc_arena_printf(criterion->arena, "the times run from %" PRIu64 " to %" PRIu64,
                                               input->first_ns, input->last_ns)
                             : "the input has no times";
    pc_report_finding(criterion->job->report, PC_FINDING_UNUSED_OPTION, "", advice, "%s matches no sample",
                      criterion->asked.option);
}

void pc_criterion_warn(struct pc_criterion *criterion) {
    static const char *const plurals[PC_SUBJECT_EMPTY_STACK + 1] = {
        [PC_SUBJECT_PID] = "processes",      [PC_SUBJECT_PROCESS_NAME] = "processes",
        [PC_SUBJECT_TID] = "threads",        [PC_SUBJECT_THREAD_NAME] = "threads",
        [PC_SUBJECT_CPU] = "CPUs",           [PC_SUBJECT_LEAF_MODULE] = "modules",
        [PC_SUBJECT_FUNCTION] = "functions",
    };
    if (criterion->any_match || criterion->asked.subject == PC_SUBJECT_EMPTY_STACK || !criterion->any_sample)
        return;
    if (plurals[criterion->asked.subject])
        pc_filter_statistics_warn(&criterion->statistics, criterion->job, criterion->arena,
                                  criterion->asked.option, plurals[criterion->asked.subject],
                                  pc_patterns_reading(&criterion->patterns));
    else
        warn_of_times(criterion);
}
