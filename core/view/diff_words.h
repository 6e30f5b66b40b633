// What a comparison says in words: the gate's message, the cause of the growth, and what makes the figures
// doubtful. The tables and the picture share them. All that these append is printable, and of bounded length.
#pragma once

#include "core/aggregate/call_path.h"

/** Appends the function's label, and its module if another module has a function of that name. This one is
 *  neither escaped nor shortened. */
void pc_describe_function(const struct pc_profile *profile, const struct pc_identity *function,
                          struct pc_buffer *out);

/** Such as "Base: 395.500 ms of cpu-clock, the mean of 5 runs". */
void pc_describe_side(const struct pc_job *job, const struct pc_comparison *comparison, int side,
                      struct pc_buffer *out);
/** Appends a line for each reason to doubt the comparison: damage, names that one side lacks, unlike events.
 */
void pc_describe_doubts(const struct pc_job *job, const struct pc_comparison *comparison,
                        struct pc_buffer *out);
/** Which function grew, and on which call path; nothing if none did. */
void pc_describe_growth(struct pc_job *job, const struct pc_comparison *comparison, struct pc_buffer *out);
/** What chance means for this comparison: "sampling noise", or more with several runs. */
const char *pc_noise_name(const struct pc_comparison *comparison);

void pc_describe_gate_failure(struct pc_job *job, const struct pc_comparison *failed, struct pc_buffer *out);
/** It says how small a growth the gate could have seen. */
void pc_describe_gate_pass(const struct pc_job *job, const pc_comparison_vec *comparisons,
                           struct pc_buffer *out);
