#include "core/model/identity_symbols.h"

#include "core/base/text.h"
#include "core/model/identity_names.h"
#include "core/model/identity_paths.h"

enum { LONGEST_FILE_NAME = 1024 };

void pc_symbol_describer_init(struct pc_symbol_describer *s, struct pc_job *job, struct pc_arena *arena,
                              bool is_comparison) {
    *s = (struct pc_symbol_describer){.job = job,
                                      .profile = job->profile,
                                      .arena = arena,
                                      .is_comparison = is_comparison,
                                      .text.arena = arena};
}

static struct pc_bytes text_of(const struct pc_symbol_describer *s, uint32_t string) {
    return pc_profile_text(s->profile, string);
}

/** Interns the scratch text, and empties it. */
static uint32_t take_text(struct pc_symbol_describer *s) {
    uint32_t string = pc_profile_own_string(s->profile, pc_buffer_view(&s->text));
    s->text.size = 0;
    return string;
}

static uint32_t constant(struct pc_symbol_describer *s, const char *text) {
    return pc_profile_own_string(s->profile, pc_bytes_str(text));
}

/* ---- Names ---- */

bool pc_dots_are_scopes(const struct pc_profile *profile, uint32_t function, enum pc_category category) {
    return category == PC_CATEGORY_JAVA || category == PC_CATEGORY_JIT || category == PC_CATEGORY_SCRIPT ||
           pc_bytes_ends(pc_profile_text(profile, profile->functions.at[function].file), ".go");
}

static struct pc_function_names parse_name(struct pc_symbol_describer *s, uint32_t symbol,
                                           bool dots_are_scopes) {
    uint32_t row = pc_map_get(&s->names_by_symbol, symbol, dots_are_scopes);
    if (row)
        return s->names.at[row - 1];
    struct pc_plain_name parts = pc_plain_name(text_of(s, symbol), dots_are_scopes, &s->text);
    struct pc_bytes plain = pc_buffer_view(&s->text);
    struct pc_function_names names = {.plain = symbol, .without_tier_mark = symbol, .stem = symbol};
    if (parts.stem_size != plain.size || !pc_bytes_equal(plain, text_of(s, symbol))) {
        struct pc_bytes unmarked = pc_bytes_first(plain, plain.size - parts.tier_mark_size);
        // Lines move from one build to the next, so a comparison sums the anonymous functions of a file.
        unmarked.size -= s->is_comparison ? PC_MIN(parts.position_size, unmarked.size) : 0;
        bool is_told_by_position = parts.position_size && !s->is_comparison;
        names.plain = pc_profile_own_string(s->profile, plain);
        names.without_tier_mark = pc_profile_own_string(s->profile, unmarked);
        names.stem = pc_profile_own_string(
            s->profile, is_told_by_position ? unmarked : pc_bytes_first(plain, parts.stem_size));
        names.file = pc_profile_own_string(s->profile, parts.file);
    }
    s->text.size = 0;
    if (PC_VEC_PUSH(s->arena, &s->names, names))
        pc_map_put(s->arena, &s->names_by_symbol, symbol, dots_are_scopes, (uint32_t)s->names.count);
    return names;
}

/** GCC's "work.12" is a nested function, and its "work._omp_fn.0" a parallel region. */
static bool is_made_by_compiler(struct pc_bytes after_dot) {
    return (after_dot.data[0] >= '0' && after_dot.data[0] <= '9') || pc_bytes_starts(after_dot, "_omp_");
}

/** Whether some function is called NAME.SOMETHING, where that is no compiler's suffix. */
static bool is_package(struct pc_symbol_describer *s, uint32_t name) {
    struct pc_map seen = {0};
    for (size_t id = 1; !s->has_packages && id < s->profile->functions.count && pc_ok(s->job->ctx); id++) {
        uint32_t symbol = s->profile->functions.at[id].name;
        if (pc_map_get(&seen, symbol, 0) || !pc_map_put(s->arena, &seen, symbol, 0, 1))
            continue;
        struct pc_bytes rest = text_of(s, parse_name(s, symbol, false).stem);
        struct pc_bytes package = pc_text_split(&rest, '.');
        if (rest.size && !is_made_by_compiler(rest))
            pc_map_put(s->arena, &s->packages, pc_profile_own_string(s->profile, package), 0, 1);
    }
    s->has_packages = true;
    return pc_map_get(&s->packages, name, 0);
}

/** Go's "main.main" may have been inlined, but its runtime is in every stack. */
static bool is_go_package(struct pc_symbol_describer *s, uint32_t name) {
    return is_package(s, name) ||
           (pc_bytes_is(text_of(s, name), "main") && is_package(s, constant(s, "runtime")));
}

static struct pc_function_names names_of(struct pc_symbol_describer *s, uint32_t function,
                                         enum pc_category category) {
    uint32_t symbol = s->profile->functions.at[function].name;
    bool dots_are_scopes = pc_dots_are_scopes(s->profile, function, category);
    struct pc_function_names names = parse_name(s, symbol, dots_are_scopes);
    // Folded stacks do not say which language "main.cold" is from. A "main.main" beside it does.
    const struct pc_bytes suffix = pc_bytes_after(text_of(s, symbol), text_of(s, names.stem).size);
    if (!dots_are_scopes && pc_bytes_is(suffix, ".cold") && is_go_package(s, names.stem))
        names = parse_name(s, symbol, true);
    if (!s->job->plan.demangles) // The user wants to see symbols as they are. They are still matched.
        names.plain = names.without_tier_mark = symbol;
    return names;
}

/* ---- Modules ---- */

enum module_string { UNNAMED_CODE, UNNAMED_STEM, BUILDLESS_PATH, VERSIONED_PATH, PACKAGE, MODULE_NAME };

static bool is_in_brackets(struct pc_bytes name) {
    return pc_bytes_starts(name, "[") && pc_bytes_ends(name, "]") && !pc_bytes_ends(name, "_[k]");
}

/** The code without symbols of "libz.so.1" and of "libz.so.2" is one. */
static uint32_t unnamed_stem(struct pc_symbol_describer *s, struct pc_bytes module_name) {
    pc_buffer_char(&s->text, '[');
    pc_file_name_without_version(module_name, &s->text);
    pc_buffer_char(&s->text, ']');
    return take_text(s);
}

static uint32_t make_module_string(struct pc_symbol_describer *s, uint32_t module,
                                   enum module_string purpose) {
    struct pc_bytes path = text_of(s, s->profile->modules.at[module].path);
    struct pc_bytes name = pc_module_name(s->profile, module);
    switch (purpose) {
    case UNNAMED_CODE:
        return pc_unnamed_code_name(s->job, s->arena, module);
    case UNNAMED_STEM:
        if (!name.size || pc_bytes_starts(name, "["))
            return pc_unnamed_code_name(s->job, s->arena, module);
        return unnamed_stem(s, name);
    case BUILDLESS_PATH:
        pc_path_without_install_folder(path, &s->text);
        s->text.size -= PC_MIN(s->text.size, pc_text_basename(path).size);
        pc_file_name_without_version(pc_text_basename(path), &s->text);
        break;
    case VERSIONED_PATH:
        pc_path_without_install_folder(path, &s->text);
        s->text.size -= pc_bytes_ends(pc_buffer_view(&s->text), " (deleted)") ? strlen(" (deleted)") : 0;
        break;
    case PACKAGE:
        pc_buffer_bytes(&s->text, pc_android_package(path));
        break;
    case MODULE_NAME:
        pc_buffer_bytes(&s->text, name);
        break;
    }
    return take_text(s);
}

static uint32_t module_string(struct pc_symbol_describer *s, uint32_t module, enum module_string purpose) {
    uint32_t path = s->profile->modules.at[module].path;
    uint32_t known = pc_map_get(&s->module_strings, path, purpose);
    if (known)
        return known - 1;
    uint32_t string = make_module_string(s, module, purpose);
    pc_map_put(s->arena, &s->module_strings, path, purpose, string + 1);
    return string;
}

/** Whether another build, or a module whose build is unknown, has this path too. */
static bool is_path_of_other_builds(struct pc_symbol_describer *s, uint32_t path) {
    for (; s->modules_seen < s->profile->modules.count; s->modules_seen++)
        pc_map_agree(s->arena, &s->build_of_path, module_string(s, s->modules_seen, BUILDLESS_PATH), 0,
                     s->profile->modules.at[s->modules_seen].build_id + 1);
    return pc_map_get(&s->build_of_path, path, 0) == PC_SEVERAL;
}

/** Copies of one build go by the first's path, except one that needs its own to be matched with another
 *  build. */
static uint32_t module_to_match(struct pc_symbol_describer *s, uint32_t id) {
    const uint32_t build_id = s->profile->modules.at[id].build_id;
    const uint32_t first = pc_map_get(&s->module_of_build_id, build_id, 0);
    if (!first) {
        if (build_id)
            pc_map_put(s->arena, &s->module_of_build_id, build_id, 0, id);
        return id;
    }
    const uint32_t path = module_string(s, id, BUILDLESS_PATH);
    return path != module_string(s, first, BUILDLESS_PATH) && is_path_of_other_builds(s, path) ? id : first;
}

static void set_paths(struct pc_symbol_describer *s, uint32_t id, struct pc_matched_symbol *symbol) {
    if (s->profile->modules.at[id].kind == PC_MODULE_KERNEL) {
        symbol->module_path = constant(s, "[kernel]");
        return;
    }
    id = module_to_match(s, id);
    const uint32_t path = module_string(s, id, BUILDLESS_PATH);
    symbol->module_path = path ? path : constant(s, "[unknown]");
    // The number in a perf map's name is a pid, which never matches that of another run.
    if (s->profile->modules.at[id].kind != PC_MODULE_JIT)
        symbol->versioned_path = module_string(s, id, VERSIONED_PATH);
}

/** All tiers of an app's Java methods (base.apk, base.vdex, base.odex) have the app's package for a module.
 */
static void locate(struct pc_symbol_describer *s, const struct pc_found_function *found,
                   struct pc_matched_symbol *symbol) {
    const struct pc_module module = s->profile->modules.at[found->module];
    const enum pc_category category = found->function ? found->category : PC_CATEGORY_NATIVE;
    const bool is_kernel = found->category == PC_CATEGORY_KERNEL;
    if (found->is_label) {
        symbol->place = PC_PLACE_LABEL;
        symbol->module_path = constant(s, "[label]");
    } else if (!module.path) {
        symbol->place = is_kernel ? PC_PLACE_SOMEWHERE_IN_KERNEL : PC_PLACE_UNKNOWN;
        symbol->module_path = constant(s, is_kernel ? "[kernel]" : "[unknown]");
    } else if (category == PC_CATEGORY_JAVA && module_string(s, found->module, PACKAGE)) {
        symbol->place = PC_PLACE_BYTECODE;
        symbol->module_path = module_string(s, found->module, PACKAGE);
    } else if (category == PC_CATEGORY_JIT ||
               (category == PC_CATEGORY_JAVA && module.kind != PC_MODULE_DEX) ||
               (category == PC_CATEGORY_SCRIPT && pc_bytes_starts(text_of(s, module.path), "["))) {
        symbol->place = PC_PLACE_GENERATED;
        symbol->module_path = constant(s, "[generated]");
    } else {
        bool is_bytecode = category == PC_CATEGORY_JAVA || category == PC_CATEGORY_SCRIPT;
        symbol->place = is_kernel ? PC_PLACE_KERNEL : is_bytecode ? PC_PLACE_BYTECODE : PC_PLACE_NATIVE;
        set_paths(s, found->module, symbol);
        symbol->build_id = module.build_id;
    }
}

uint32_t pc_unnamed_code_string(struct pc_symbol_describer *s, uint32_t module) {
    return module_string(s, module, UNNAMED_CODE);
}

uint32_t pc_module_name_string(struct pc_symbol_describer *s, uint32_t module) {
    return module_string(s, module, MODULE_NAME);
}

/* ---- Symbols ---- */

struct pc_function_names pc_names_of_function(struct pc_symbol_describer *s, struct pc_found_function found) {
    const struct pc_function function = s->profile->functions.at[found.function];
    const uint32_t name = found.function ? function.name : module_string(s, found.module, UNNAMED_CODE);
    const struct pc_bytes text = text_of(s, name);
    struct pc_function_names names = {.plain = name, .without_tier_mark = name, .stem = name};
    if (!found.function)
        names.stem = module_string(s, found.module, UNNAMED_STEM);
    else if (!found.module && text.size <= LONGEST_FILE_NAME &&
             is_in_brackets(text)) // That is how folded stacks name code without a symbol.
        names.stem = unnamed_stem(s, pc_bytes_of(text.data + 1, text.size - 2));
    else if (!found.is_label)
        names = names_of(s, found.function, found.category);
    names.file = names.file ? names.file : function.file;
    return names;
}

struct pc_matched_symbol pc_describe_symbol(struct pc_symbol_describer *s, struct pc_found_function found) {
    const struct pc_function_names names = pc_names_of_function(s, found);
    struct pc_matched_symbol symbol = {.stem = names.stem,
                                       .file = names.file,
                                       .start_line = s->profile->functions.at[found.function].start_line};
    locate(s, &found, &symbol);
    return symbol;
}
