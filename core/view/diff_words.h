// What a comparison says in words: the gate's message, the cause of the growth, and what makes the figures
// doubtful. The tables and the picture share them. All that these append is printable, and of bounded length.
#pragma once

#include "core/aggregate/call_path.h"

/** Appends the function's label, and its module if another module has a function of that name. This one is
 *  neither escaped nor shortened. */
void pc_describe_function(const struct pc_profile *profile, const struct pc_identity *function,
                          struct pc_buffer *out);

/** Where sentences go. */
struct pc_words {
    struct pc_job *job;
    struct pc_buffer *out;
    bool is_markdown; // Names from an input become code spans.
};

/** Such as "Base: 395.500 ms of cpu-clock". */
void pc_describe_side(const struct pc_words *words, const struct pc_comparison *comparison, int side);
/** Appends a line for each reason to doubt the comparison: damage, names that one side lacks, unlike events.
 */
void pc_describe_doubts(const struct pc_words *words, const struct pc_comparison *comparison);
/** Which function grew, and on which call path; nothing if none did. */
void pc_describe_growth(const struct pc_words *words, const struct pc_comparison *comparison);
/** The reason for the verdict of a gate that has judged. For a pass it says how small a growth it could have
 * seen. */
void pc_describe_gate(const struct pc_words *words, const pc_comparison_vec *comparisons);

/** What chance means for this comparison: "sampling noise", or more with several runs. */
const char *pc_noise_name(const struct pc_comparison *comparison);
