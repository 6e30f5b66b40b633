#include "core/transform/diff.h"

void pc_diff_write_table(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    (void)sink;
    pc_diff_judge(job, base_totals);
}

void pc_diff_judge(struct pc_job *job, size_t base_totals) {
    (void)base_totals;
    pc_fail(job->ctx, PC_E_UNSUPPORTED, "comparing is not implemented yet");
}
