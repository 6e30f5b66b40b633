// Describes a function of the profile, in its module, by what identity_matching.h compares: its plain name,
// its file, and the module's path without all that differs between builds.
//
// Names and paths can be long, and many functions share one, so each is taken apart only once.
#pragma once

#include "core/model/identity_matching.h"
#include "core/model/names.h"

/** What a symbol's name comes to. All are strings of the profile. */
struct pc_function_names {
    uint32_t plain, without_tier_mark, stem, file;
};

/** One function of a frame. */
struct pc_found_function {
    uint32_t function; // 0 if it has no name.
    uint32_t module;
    enum pc_category category;
    bool is_label;
};

struct pc_symbol_describer {
    struct pc_job *job;
    struct pc_profile *profile;
    struct pc_arena *arena;
    bool is_comparison;
    struct pc_buffer text;
    PC_VEC(struct pc_function_names) names;
    struct pc_map names_by_symbol; // The row of `names` plus 1.
    struct pc_map packages;        // Whether a string stands before a dot in some name.
    bool has_packages;
    struct pc_map module_strings; // By path and purpose; plus 1.
    struct pc_map module_of_build_id;
    struct pc_map build_of_path; // The build id plus 1, or PC_SEVERAL; of the first `modules_seen` modules.
    uint32_t modules_seen;
};

void pc_symbol_describer_init(struct pc_symbol_describer *s, struct pc_job *job, struct pc_arena *arena,
                              bool is_comparison);
struct pc_matched_symbol pc_describe_symbol(struct pc_symbol_describer *s, struct pc_found_function found);
/** Code without a symbol has a name such as "[libfoo.so]", and a label keeps its own. */
struct pc_function_names pc_names_of_function(struct pc_symbol_describer *s, struct pc_found_function found);
/** pc_unnamed_code_name() and pc_module_name(), as cached strings. */
uint32_t pc_unnamed_code_string(struct pc_symbol_describer *s, uint32_t module);
uint32_t pc_module_name_string(struct pc_symbol_describer *s, uint32_t module);

/** Whether the function's name may hold packages or classes between dots, by its kind of code and its file.
 */
bool pc_dots_are_scopes(const struct pc_profile *profile, uint32_t function, enum pc_category category);
