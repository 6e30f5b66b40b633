#include "formats/flamegraph/tree.h"

#include "core/view/short_name.h"
#include "core/view/viewer.h"
#include "formats/flamegraph/column.h"

/* ---- Building ---- */

/** A comparison counts the functions of a module as one where a side has no names for them. */
static uint32_t function_of(struct pc_page_tree *tree, const struct pc_identities *identities, uint32_t row) {
    const struct pc_function_change *compared =
        tree->comparison ? pc_compared_function(tree->comparison, row) : NULL;
    const uint64_t key = compared ? (uint64_t)(compared - tree->comparison->functions.at) : row;
    uint32_t id = pc_map_get(&tree->function_ids, key, compared != NULL);
    struct pc_page_function function = {.identity = compared ? compared->function : identities->rows.at[row],
                                        .row = row};
    if (!id && PC_VEC_PUSH(tree->arena, &tree->functions, function))
        pc_map_put(tree->arena, &tree->function_ids, key, compared != NULL,
                   id = (uint32_t)tree->functions.count - 1);
    return id;
}

static uint32_t site_of(struct pc_page_tree *tree, struct pc_page_site site) {
    uint32_t id = pc_map_get(&tree->site_ids, site.function, site.line);
    if (!id && PC_VEC_PUSH(tree->arena, &tree->sites, site))
        pc_map_put(tree->arena, &tree->site_ids, site.function, site.line,
                   id = (uint32_t)tree->sites.count - 1);
    return id;
}

static void expand_frame(struct pc_call_tree *calls, uint32_t frame, pc_u32_vec *keys) {
    struct pc_page_tree *tree = PC_OUTER(calls, struct pc_page_tree, calls);
    const struct pc_profile *profile = tree->job->profile;
    struct pc_identities *identities =
        tree->comparison ? tree->comparison->identities : &tree->own_identities;
    const struct pc_frame_functions functions = pc_functions_of_frame(identities, frame);
    struct pc_inlined call = {.line = profile->frames.at[frame].line,
                              .inner = profile->frames.at[frame].inlined};
    for (size_t i = 0; i < functions.count && pc_ok(tree->job->ctx);
         i++, call = profile->inlined.at[call.inner]) {
        const uint32_t function = function_of(tree, identities, functions.at[i]);
        const uint32_t line = tree->functions.at[function].identity.function ? call.line : 0;
        PC_VEC_PUSH(tree->arena, keys,
                    site_of(tree, (struct pc_page_site){.function = function, .line = line}));
    }
}

void pc_page_tree_init(struct pc_page_tree *tree, struct pc_job *job, struct pc_arena *arena,
                       const struct pc_comparison *comparison) {
    *tree = (struct pc_page_tree){.job = job, .arena = arena, .comparison = comparison};
    if (!comparison)
        pc_identities_init(&tree->own_identities, job, arena, PC_BY_IDENTITY);
    pc_call_tree_init(&tree->calls, job->profile, arena, expand_frame);
    PC_VEC_PUSH(arena, &tree->calls.nodes, (struct pc_call_node){0});
    PC_VEC_PUSH(arena, &tree->functions, (struct pc_page_function){0});
    PC_VEC_PUSH(arena, &tree->sites, (struct pc_page_site){0});
}

uint32_t pc_page_tree_node(struct pc_page_tree *tree, uint32_t stack) {
    if (stack)
        return pc_call_tree_stack(&tree->calls, 0, stack);
    if (!tree->no_stack_frame)
        tree->no_stack_frame = pc_viewer_no_stack_frame(tree->job);
    return pc_call_tree_frame(&tree->calls, 0, tree->no_stack_frame);
}

/* ---- Writing ---- */

/** The place of each node in preorder. A parent always comes before its children, so two passes find it. */
static uint32_t *number_in_preorder(const struct pc_page_tree *tree, struct pc_arena *scratch) {
    const struct pc_call_node *nodes = tree->calls.nodes.at;
    const size_t count = tree->calls.nodes.count;
    uint32_t *places = pc_arena_array(tree->arena, count, sizeof *places);
    uint32_t *below = pc_arena_array(scratch, count, sizeof *below);
    uint32_t *placed = pc_arena_array(scratch, count, sizeof *placed); // Of those below.
    if (!places || !below || !placed)
        return NULL;
    for (size_t id = count; id-- > 1;)
        below[nodes[id].parent] += below[id] + 1;
    for (size_t id = 1; id < count; id++) {
        const uint32_t parent = nodes[id].parent;
        places[id] = places[parent] + 1 + placed[parent];
        placed[parent] += below[id] + 1;
    }
    return places;
}

static void write_nodes(const struct pc_page_tree *tree, const uint32_t *places, struct pc_arena *scratch,
                        struct pc_json *json) {
    const struct pc_call_node *nodes = tree->calls.nodes.at;
    const size_t count = tree->calls.nodes.count;
    uint32_t *in_order = pc_arena_array(scratch, count, sizeof *in_order);
    uint32_t *callee_counts = pc_arena_array(scratch, tree->sites.count, sizeof *callee_counts);
    if (!in_order || !callee_counts)
        return;
    for (uint32_t id = 0; id < count; id++)
        in_order[places[id]] = id;
    struct pc_map callees = {0};
    struct pc_column up = {.text.arena = scratch}, callee = up, new_callee = up;
    for (size_t place = 1; place < count && (place % 65536 || pc_poll(tree->job->ctx)); place++) {
        const struct pc_call_node node = nodes[in_order[place]];
        uint32_t levels = 0;
        for (uint32_t above = in_order[place - 1]; above != node.parent; above = nodes[above].parent)
            levels++;
        const uint32_t caller = nodes[node.parent].key, known = pc_map_get(&callees, caller, node.key);
        pc_column_add(&up, levels);
        pc_column_add(&callee, known);
        if (!known) {
            pc_column_add(&new_callee, node.key);
            pc_map_put(scratch, &callees, caller, node.key, ++callee_counts[caller]);
        }
    }
    pc_json_open(json, "tree", '{');
    pc_json_uint(json, "nodeCount", count);
    pc_column_write(&up, json, "up");
    pc_column_write(&callee, json, "callee");
    pc_column_write(&new_callee, json, "newCallee");
    pc_json_close(json, '}');
}

static void write_sites(const struct pc_page_tree *tree, struct pc_arena *scratch, struct pc_json *json) {
    struct pc_column function = {.text.arena = scratch}, line = function;
    for (size_t i = 0; i < tree->sites.count; i++) {
        pc_column_add(&function, tree->sites.at[i].function);
        pc_column_add(&line, tree->sites.at[i].line);
    }
    pc_json_open(json, "sites", '{');
    pc_column_write(&function, json, "func");
    pc_column_write(&line, json, "line");
    pc_json_close(json, '}');
}

/** A label, such as "process:com.example.app", has no shorter form. */
static bool is_shortened(const struct pc_page_tree *tree, size_t id) {
    return id > 0 && !tree->functions.at[id].identity.is_label && !tree->job->options->full_names;
}

static void write_names(const struct pc_page_tree *tree, struct pc_arena *scratch, struct pc_json *json,
                        struct pc_sink *sink) {
    PC_VEC(struct pc_short_name) names = {0};
    pc_json_open(json, "names", '[');
    for (size_t id = 0; id < tree->functions.count && pc_sink_step(sink); id++) {
        const struct pc_bytes name =
            pc_profile_text(tree->job->profile, tree->functions.at[id].identity.label);
        pc_json_bytes(json, NULL, name);
        if (is_shortened(tree, id))
            PC_VEC_PUSH(scratch, &names, (struct pc_short_name){.name = name});
    }
    pc_json_close(json, ']');
    if (names.count)
        pc_shorten_names(scratch, PC_NAME_FUNCTION, names.at, names.count);
    pc_json_open(json, "shortNames", '[');
    for (size_t id = 0, next = 0; id < tree->functions.count && pc_sink_step(sink); id++) {
        const struct pc_short_name *it =
            is_shortened(tree, id) && next < names.count ? &names.at[next++] : NULL;
        pc_json_bytes(json, NULL, it && !pc_bytes_equal(it->shown, it->name) ? it->shown : pc_bytes_str(""));
    }
    pc_json_close(json, ']');
}

/** `function` is one of the module's. */
static void write_module(const struct pc_profile *profile, const struct pc_identity *function,
                         struct pc_json *json) {
    const struct pc_module *module = &profile->modules.at[function->module];
    pc_json_open(json, NULL, '{');
    pc_json_bytes(json, "name",
                  function->is_label ? pc_profile_text(profile, function->name)
                                     : pc_module_name(profile, function->module));
    pc_json_bytes(json, "path", pc_profile_text(profile, module->path));
    pc_json_bytes(json, "buildId", pc_profile_text(profile, module->build_id));
    pc_json_close(json, '}');
}

/** As in `top`, the builds of one module are one, and a label is a module by itself. Module 0 is none. */
static void write_functions(const struct pc_page_tree *tree, struct pc_arena *scratch, struct pc_json *json,
                            struct pc_sink *sink) {
    const struct pc_profile *profile = tree->job->profile;
    struct pc_column category = {.text.arena = scratch}, module = category, file = category;
    struct pc_used files = {0};
    struct pc_map module_numbers = {0}; // From 1.
    pc_u32_vec modules = {0};           // A function of each.
    for (uint32_t id = 0; id < tree->functions.count; id++) {
        const struct pc_identity *function = &tree->functions.at[id].identity;
        const uint64_t home = function->module ? (uint64_t)function->home + 1 : 0;
        const uint32_t label = function->is_label ? function->name : 0;
        if (!pc_map_get(&module_numbers, home, label) && PC_VEC_PUSH(scratch, &modules, id))
            pc_map_put(scratch, &module_numbers, home, label, (uint32_t)modules.count);
        pc_column_add(&category, function->category);
        pc_column_add(&module, pc_map_get(&module_numbers, home, label) - 1);
        pc_column_add(&file, pc_used_number(scratch, &files, function->file));
    }
    pc_json_open(json, "functions", '{');
    write_names(tree, scratch, json, sink);
    pc_column_write(&category, json, "category");
    pc_column_write(&module, json, "module");
    pc_column_write(&file, json, "file");
    pc_json_close(json, '}');

    pc_json_open(json, "modules", '[');
    for (size_t i = 0; i < modules.count && pc_sink_step(sink); i++)
        write_module(profile, &tree->functions.at[modules.at[i]].identity, json);
    pc_json_close(json, ']');
    pc_json_open(json, "files", '[');
    for (size_t i = 0; i < files.ids.count && pc_sink_step(sink); i++)
        pc_json_bytes(json, NULL, pc_profile_text(profile, files.ids.at[i]));
    pc_json_close(json, ']');
}

const uint32_t *pc_page_tree_write(struct pc_page_tree *tree, struct pc_json *json, struct pc_sink *sink) {
    struct pc_arena scratch = {.ctx = tree->job->ctx};
    const uint32_t *places = pc_ok(tree->job->ctx) ? number_in_preorder(tree, &scratch) : NULL;
    if (places) {
        write_nodes(tree, places, &scratch, json);
        write_sites(tree, &scratch, json);
        write_functions(tree, &scratch, json, sink);
    }
    pc_arena_release(&scratch);
    return pc_ok(tree->job->ctx) ? places : NULL;
}
