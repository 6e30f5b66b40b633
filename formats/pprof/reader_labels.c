#include "formats/pprof/reader_labels.h"

#include "core/base/text.h"

enum key { KEY_PID, KEY_TID, KEY_THREAD, KEY_PROCESS, KEY_RECORDING, KEY_POOL, KEY_OTHER };
enum { LONGEST_ID_BYTES = 10, DIGEST_BYTES = 32 };

void pc_pprof_labels_init(struct pc_pprof_labels *labels, struct pc_pprof_tables *tables) {
    *labels = (struct pc_pprof_labels){.tables = tables};
    pc_pprof_pools_init(&labels->pools, tables->profile, &tables->arena);
}

static enum key key_of(struct pc_bytes name) {
    static const char *const names[] = {
        [KEY_PID] = "pid",         [KEY_TID] = "tid",         [KEY_THREAD] = "thread",
        [KEY_PROCESS] = "process", [KEY_POOL] = "threadpool", [KEY_RECORDING] = "recording"};
    enum key key = 0;
    while (key < KEY_OTHER && !pc_bytes_is(name, names[key]))
        key++;
    return key;
}

static bool take_id(const struct pc_profile *profile, const struct pc_label *label, int32_t *out) {
    struct pc_bytes text = pc_profile_text(profile, label->text);
    uint64_t number = (uint64_t)label->number;
    if (pc_bytes_is(text, "-1")) // Unknown, as for a dying thread.
        return true;
    if (label->unit || text.size > LONGEST_ID_BYTES || (text.size > 1 && text.data[0] == '0') ||
        (label->text && !pc_text_number(text, 10, &number)) || number > INT32_MAX)
        return false;
    *out = (int32_t)number;
    return true;
}

static bool is_digest(const struct pc_profile *profile, uint32_t string) {
    return pc_profile_text(profile, string).size == DIGEST_BYTES &&
           strspn(pc_profile_cstr(profile, string), "0123456789abcdef") == DIGEST_BYTES;
}

/** Moves a label into the thread, if its value fits. */
static bool take_into_thread(const struct pc_profile *profile, enum key key, const struct pc_label *label,
                             struct pc_thread *thread) {
    if (key == KEY_PID && take_id(profile, label, &thread->pid))
        thread->pprof_form |= PC_PPROF_HAS_PID | (label->text ? 0U : PC_PPROF_PID_IS_NUMBER);
    else if (key == KEY_TID && take_id(profile, label, &thread->tid))
        thread->pprof_form |= PC_PPROF_HAS_TID | (label->text ? 0U : PC_PPROF_TID_IS_NUMBER);
    else if (key == KEY_THREAD && label->text)
        thread->name = label->text;
    else if (key == KEY_PROCESS && label->text)
        thread->process_name = label->text;
    else if (key == KEY_RECORDING && is_digest(profile, label->text))
        thread->recording = label->text;
    else
        return false;
    return true;
}

/** False for a label whose strings were lost. It would pass for the number 0. */
static bool read_label(struct pc_pprof_tables *tables, const Pc__Pprof__Label *from, struct pc_label *out) {
    *out = (struct pc_label){.number = from->num, .key = pc_pprof_string(tables, from->key)};
    out->text = pc_pprof_string(tables, from->str);
    out->unit = pc_pprof_string(tables, from->num_unit);
    return pc_pprof_has_string(tables, from->key) && pc_pprof_has_string(tables, from->str) &&
           (out->key || tables->feed->job->plan.keeps_pprof_fields);
}

static struct pc_input_info *part_with_id(struct pc_pprof_labels *labels, uint32_t id) {
    struct pc_profile *profile = labels->tables->profile;
    struct pc_input_info *input = pc_job_input(labels->tables->feed->job);
    if (!pc_map_get(&labels->part_by_id, id, 0) &&
        PC_VEC_PUSH(&profile->arena, &input->parts,
                    (struct pc_input_info){.name = input->name,
                                           .format = input->format,
                                           .digest = pc_profile_cstr(profile, id)}))
        pc_map_put(&labels->tables->arena, &labels->part_by_id, id, 0, (uint32_t)input->parts.count);
    uint32_t number = pc_map_get(&labels->part_by_id, id, 0);
    return number ? &input->parts.at[number - 1] : NULL;
}

struct pc_input_info *pc_pprof_read_labels(struct pc_pprof_labels *labels, const Pc__Pprof__Sample *from,
                                           struct pc_sample *sample) {
    struct pc_pprof_tables *tables = labels->tables;
    const bool keeps_form = tables->feed->job->plan.keeps_pprof_fields;
    struct pc_thread thread = {.pid = PC_NO_ID, .tid = PC_NO_ID};
    unsigned seen = 0; // A key may have several values. Only the first can be the thread's.
    size_t pool_at = SIZE_MAX;
    labels->others.count = 0;
    for (size_t i = 0; i < from->n_label; i++) {
        struct pc_label label;
        if (!read_label(tables, from->label[i], &label))
            continue;
        enum key key = key_of(pc_profile_text(tables->profile, label.key));
        bool is_first = !(seen >> key & 1);
        seen |= 1U << key;
        if (is_first && key == KEY_POOL)
            pool_at = labels->others.count;
        if (!is_first || !take_into_thread(tables->profile, key, &label, &thread))
            PC_VEC_PUSH(&tables->arena, &labels->others, label);
    }
    for (size_t i = labels->others.count; i-- > 0;) {
        struct pc_label label = labels->others.at[i];
        label.next = sample->labels;
        if (i == pool_at && thread.name && label.text == pc_pprof_pool_of(&labels->pools, thread.name))
            thread.pprof_form |= PC_PPROF_HAS_POOL;
        else
            sample->labels = pc_profile_label(tables->profile, label);
    }
    thread.pprof_form =
        keeps_form && (thread.pprof_form || thread.name) ? thread.pprof_form | PC_PPROF_THREAD_AS_READ : 0;
    sample->thread = pc_feed_thread(tables->feed, thread);
    return thread.recording ? part_with_id(labels, thread.recording) : NULL;
}
