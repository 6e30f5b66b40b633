// Names on their way into the profile from text, and out of it into text.
#pragma once

#include "core/base/buffer.h"
#include "core/model/job.h"

/** Makes functions of printed names. Tools often leave C++ and Rust names mangled, so these are demangled as
 * a binary's would be, each name once. */
struct pc_text_functions {
    struct pc_job *job;
    struct pc_arena *arena;
    pc_u32_vec by_name; // Beside the profile's strings.
    struct pc_buffer text;
};

void pc_text_functions_init(struct pc_text_functions *functions, struct pc_job *job, struct pc_arena *arena);
/** The function that has this string of the profile as its printed name. */
uint32_t pc_text_function(struct pc_text_functions *functions, uint32_t name);
/** The same, in a source file. */
uint32_t pc_text_function_in(struct pc_text_functions *functions, uint32_t name, struct pc_bytes file);

/** Appends a name as valid UTF-8, with a space for each control character, and then `replacement` for
 *  each of the `unfit` bytes. */
void pc_line_add_name(struct pc_buffer *out, struct pc_bytes name, const char *unfit, char replacement);
