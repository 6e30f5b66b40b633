#include "core/transform/filter_statistics.h"

enum { MAX_LISTED = 12, MAX_NAME_BYTES = 64 };

struct pc_filter_statistics_row {
    uint64_t samples;
    uint32_t value, name;
    bool is_number;
};

void pc_filter_statistics_add(struct pc_filter_statistics *statistics, struct pc_arena *arena, uint32_t value,
                              bool is_number, uint32_t name) {
    if (value == (is_number ? (uint32_t)PC_NO_ID : 0))
        return;
    uint32_t row = pc_map_get(&statistics->row_of_value, value, 0);
    if (row)
        statistics->rows.at[row - 1].samples++;
    else if (PC_VEC_PUSH(arena, &statistics->rows,
                         (struct pc_filter_statistics_row){
                             .samples = 1, .value = value, .name = name, .is_number = is_number}))
        pc_map_put(arena, &statistics->row_of_value, value, 0, (uint32_t)statistics->rows.count);
}

/** Returns the commonest row that was not taken before. */
static struct pc_filter_statistics_row take_commonest(struct pc_filter_statistics *statistics) {
    struct pc_filter_statistics_row *best = &statistics->rows.at[0];
    for (size_t i = 1; i < statistics->rows.count; i++)
        if (statistics->rows.at[i].samples > best->samples)
            best = &statistics->rows.at[i];
    best->samples = 0;
    return *best;
}

static void add_name(struct pc_buffer *out, struct pc_bytes name) {
    pc_buffer_add(out, name.data, PC_MIN(name.size, MAX_NAME_BYTES));
    if (name.size > MAX_NAME_BYTES)
        pc_buffer_str(out, "...");
}

static void add_row(struct pc_buffer *out, const struct pc_profile *profile,
                    struct pc_filter_statistics_row row) {
    if (row.is_number)
        pc_buffer_int(out, (int32_t)row.value);
    else
        add_name(out, pc_profile_text(profile, row.value));
    if (row.name) {
        pc_buffer_str(out, " (");
        add_name(out, pc_profile_text(profile, row.name));
        pc_buffer_char(out, ')');
    }
}

void pc_filter_statistics_warn(struct pc_filter_statistics *statistics, struct pc_job *job,
                               struct pc_arena *arena, const char *option, const char *plural,
                               const char *remark) {
    struct pc_buffer text = {.arena = arena};
    pc_buffer_printf(&text, statistics->rows.count ? "the %s are " : "the input names no %s", plural);
    size_t listed = PC_MIN(statistics->rows.count, MAX_LISTED);
    for (size_t i = 0; i < listed; i++) {
        pc_buffer_str(&text, i ? ", " : "");
        add_row(&text, job->profile, take_commonest(statistics));
    }
    if (listed < statistics->rows.count)
        pc_buffer_printf(&text, " and %zu more", statistics->rows.count - listed);
    pc_report_finding(job->report, PC_FINDING_UNUSED_OPTION, "", pc_buffer_cstr(&text),
                      "%s matches no sample%s", option, remark);
}
