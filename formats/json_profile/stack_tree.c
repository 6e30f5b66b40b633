#include "formats/json_profile/stack_tree.h"

struct pc_tree_state {
    uint32_t stack;
    uint32_t caller, frame; // As a caller, once `is_described`. `caller` is the node plus 1.
    bool is_inlined, is_described;
    bool has_stack;
    bool is_barred; // It is on the current walk, or was on one that failed.
};

void pc_stack_tree_init(struct pc_stack_tree *tree, struct pc_json_document *document,
                        bool (*describe)(struct pc_stack_tree *, size_t, bool, struct pc_tree_node *)) {
    *tree = (struct pc_stack_tree){.document = document, .describe = describe};
}

void pc_stack_tree_reset(struct pc_stack_tree *tree, size_t count) {
    tree->nodes.count = 0;
    PC_VEC_RESIZE(&tree->document->arena, &tree->nodes, PC_MIN(count, UINT32_MAX - 1));
}

/** Fills in the state's caller and frame. */
static bool describe(struct pc_stack_tree *tree, size_t node, bool is_leaf, struct pc_tree_state *state) {
    struct pc_tree_node found = {.caller = PC_JSON_NONE};
    if (!tree->describe(tree, node, is_leaf, &found) ||
        (found.caller != PC_JSON_NONE && (uint64_t)found.caller >= tree->nodes.count))
        return false;
    state->caller = found.caller == PC_JSON_NONE ? 0 : (uint32_t)found.caller + 1;
    state->frame = found.frame;
    state->is_inlined = found.is_inlined && state->caller;
    return state->is_described = true;
}

/** Adds a node's frame to the stack. `inlined` collects inlined calls until their real frame comes. */
static void add_frame(struct pc_stack_tree *tree, const struct pc_tree_state *state, uint32_t *inlined) {
    struct pc_profile *profile = tree->document->profile;
    uint32_t id = state->frame;
    if (!id)
        return;
    if (state->is_inlined || *inlined) {
        struct pc_frame frame = profile->frames.at[id];
        if (state->is_inlined) {
            *inlined = pc_profile_inlined(profile, (struct pc_inlined){.function = frame.function,
                                                                       .line = frame.line,
                                                                       .column = frame.column,
                                                                       .inner = *inlined});
            return;
        }
        frame.inlined = *inlined;
        id = pc_profile_frame(profile, &frame);
        *inlined = 0;
    }
    PC_VEC_PUSH(&tree->document->arena, &tree->frames, id);
}

/** Fills `frames`, and bars the nodes of `path`. */
static bool walk_to_root(struct pc_stack_tree *tree, uint32_t leaf) {
    struct pc_json_document *document = tree->document;
    struct pc_tree_state as_leaf = {0};
    uint32_t inlined = 0;
    tree->path.count = tree->frames.count = 0;
    for (uint32_t next = leaf + 1; next;) {
        const uint32_t node = next - 1;
        if (tree->nodes.at[node].is_barred || !PC_VEC_PUSH(&document->arena, &tree->path, node))
            return false;
        tree->nodes.at[node].is_barred = true;
        struct pc_tree_state *state = node == leaf ? &as_leaf : &tree->nodes.at[node];
        if (!state->is_described && !describe(tree, node, node == leaf, state))
            return false;
        add_frame(tree, state, &inlined);
        next = state->caller;
    }
    return pc_expand_if_large(document->ctx, tree->path.count * sizeof(struct pc_tree_state));
}

bool pc_stack_tree_stack(struct pc_stack_tree *tree, int64_t node, uint32_t *stack_out) {
    if ((uint64_t)node >= tree->nodes.count)
        return false;
    struct pc_tree_state *state = &tree->nodes.at[node];
    if (!state->has_stack) {
        if (!walk_to_root(tree, (uint32_t)node) || !pc_ok(tree->document->ctx))
            return false;
        for (size_t i = 0; i < tree->path.count; i++)
            tree->nodes.at[tree->path.at[i]].is_barred = false;
        state->stack = pc_feed_stack(tree->document->feed, tree->frames.at, tree->frames.count);
        state->has_stack = true;
    }
    *stack_out = state->stack;
    return true;
}
