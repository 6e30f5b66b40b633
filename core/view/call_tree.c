#include "core/view/call_tree.h"

void pc_call_tree_init(struct pc_call_tree *tree, const struct pc_profile *profile, struct pc_arena *arena,
                       pc_call_tree_expander *expand) {
    *tree = (struct pc_call_tree){.profile = profile, .arena = arena, .expand = expand};
}

static uint32_t add_node(struct pc_call_tree *tree, struct pc_call_node node) {
    if (tree->nodes.count == UINT32_MAX) {
        pc_fail(tree->arena->ctx, PC_E_LIMIT, "the call tree has too many nodes");
        return 0;
    }
    if (!PC_VEC_COVER(tree->arena, &tree->nodes, 0) || !PC_VEC_PUSH(tree->arena, &tree->nodes, node))
        return 0;
    uint32_t id = (uint32_t)tree->nodes.count - 1;
    if (id != node.parent + 1)
        pc_map_put(tree->arena, &tree->branches, node.parent, node.key, id);
    return id;
}

// Where a stack leaves the known paths, the rest of it becomes consecutive nodes. So most steps go to
// the next node, and only a fork costs a look-up.
uint32_t pc_call_tree_child(struct pc_call_tree *tree, uint32_t parent, uint32_t key) {
    uint32_t next = parent + 1;
    if (next < tree->nodes.count) {
        if (tree->nodes.at[next].parent == parent && tree->nodes.at[next].key == key)
            return next;
        uint32_t known = pc_map_get(&tree->branches, parent, key);
        if (known)
            return known;
    }
    return add_node(tree, (struct pc_call_node){.parent = parent, .key = key});
}

/* ---- Many paths at once ---- */

/** A path to be followed from `node`, which then becomes its end. */
struct walk {
    uint32_t node;
    uint32_t first, end; // Its part of the tree's `keys_of_walks`.
};

/** Follows the walks as far as the tree goes. Each round takes all of them past one fork. */
static void follow_known(const struct pc_call_tree *tree, const uint32_t *keys, struct walk *walks,
                         size_t count) {
    const struct pc_call_node *nodes = tree->nodes.at;
    struct walk *going[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        going[i] = &walks[i];
        __builtin_prefetch(&nodes[walks[i].node + 1]);
    }
    while (count) {
        size_t at_forks = 0;
        for (size_t i = 0; i < count; i++) {
            struct walk walk = *going[i];
            while (walk.first < walk.end && walk.node + 1 < tree->nodes.count &&
                   nodes[walk.node + 1].parent == walk.node && nodes[walk.node + 1].key == keys[walk.first]) {
                walk.node++;
                walk.first++;
            }
            *going[i] = walk;
            if (walk.first < walk.end) {
                pc_map_prefetch(&tree->branches, walk.node, keys[walk.first]);
                going[at_forks++] = going[i];
            }
        }
        count = 0;
        for (size_t i = 0; i < at_forks; i++) {
            struct walk *walk = going[i];
            const uint32_t child = pc_map_get(&tree->branches, walk->node, keys[walk->first]);
            if (child) {
                __builtin_prefetch(&nodes[child + 1]);
                walk->node = child;
                walk->first++;
                going[count++] = walk;
            }
        }
    }
}

static void follow_or_add(struct pc_call_tree *tree, struct walk *walks, size_t count) {
    const uint32_t *keys = tree->keys_of_walks.at;
    if (tree->nodes.count)
        follow_known(tree, keys, walks, count);
    for (struct walk *walk = walks; walk < walks + count; walk++)
        while (walk->first < walk->end)
            walk->node = pc_call_tree_child(tree, walk->node, keys[walk->first++]);
}

/* ---- Frames and stacks ---- */

static inline struct pc_call_keys keys_of(struct pc_call_tree *tree, uint32_t frame) {
    if (!PC_VEC_COVER(tree->arena, &tree->by_frame, frame))
        return (struct pc_call_keys){0};
    struct pc_call_keys *keys = &tree->by_frame.at[frame];
    if (!keys->end) {
        keys->first = (uint32_t)tree->keys.count;
        tree->expand(tree, frame, &tree->keys);
        keys->end = (uint32_t)tree->keys.count;
    }
    return *keys;
}

void pc_call_tree_expand_all(struct pc_call_tree *tree) {
    for (uint32_t frame = 1; frame < tree->profile->frames.count && pc_ok(tree->arena->ctx); frame++)
        keys_of(tree, frame);
}

uint32_t pc_call_tree_frame(struct pc_call_tree *tree, uint32_t parent, uint32_t frame) {
    struct pc_call_keys keys = keys_of(tree, frame);
    for (uint32_t i = keys.first; i < keys.end; i++)
        parent = pc_call_tree_child(tree, parent, tree->keys.at[i]);
    return parent;
}

/** The paths of a group that are in no cache. */
struct new_paths {
    struct walk walks[PC_GROUP_ROWS];
    struct destination {
        uint32_t *node; // Where the walk starts; it receives the end.
        uint32_t from;  // For the cache.
        struct pc_call_path *cached;
    } destinations[PC_GROUP_ROWS];
    size_t count;
};

/** If the cache has the path from this node, moves the node to its end. */
static bool recall(const struct pc_call_path *cached, uint32_t *node) {
    const bool is_known = cached->to && cached->from == *node;
    *node = is_known ? cached->to : *node;
    return is_known;
}

static void add_path(struct pc_call_tree *tree, struct new_paths *paths, struct pc_chain chain,
                     struct destination destination) {
    pc_u32_vec *list = &tree->keys_of_walks;
    const uint32_t first = (uint32_t)list->count;
    for (uint32_t i = chain.depth; i-- > 0;) {
        const struct pc_call_keys keys = keys_of(tree, chain.frames[i]);
        for (uint32_t k = keys.first; k < keys.end; k++)
            PC_VEC_PUSH(tree->arena, list, tree->keys.at[k]);
    }
    paths->walks[paths->count] =
        (struct walk){.node = *destination.node, .first = first, .end = (uint32_t)list->count};
    paths->destinations[paths->count++] = destination;
}

static void follow_paths(struct pc_call_tree *tree, struct new_paths *paths) {
    follow_or_add(tree, paths->walks, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        const struct destination *destination = &paths->destinations[i];
        *destination->node = paths->walks[i].node;
        *destination->cached = (struct pc_call_path){.from = destination->from, .to = paths->walks[i].node};
    }
    paths->count = tree->keys_of_walks.count = 0;
}

/** For stacks that are not empty, and not in the cache. */
static void follow_stacks(struct pc_call_tree *tree, const struct destination *ends, const uint32_t *stacks,
                          size_t count) {
    const struct pc_profile *profile = tree->profile;
    struct new_paths paths;
    paths.count = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&tree->by_chain.at[profile->stacks.at[stacks[i]].callers]);
        __builtin_prefetch(&tree->by_frame.at[profile->stacks.at[stacks[i]].leaf]);
    }
    pc_profile_prefetch_frames(profile, stacks, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t chain = profile->stacks.at[stacks[i]].callers;
        struct destination end_of_callers = ends[i];
        end_of_callers.cached = &tree->by_chain.at[chain];
        if (!recall(end_of_callers.cached, end_of_callers.node))
            add_path(tree, &paths, profile->chains.at[chain], end_of_callers);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t leaf = profile->stacks.at[stacks[i]].leaf;
        if (!tree->by_frame.at[leaf].end) {
            __builtin_prefetch(&profile->frames.at[leaf].mapping);
            __builtin_prefetch(&profile->frames.at[leaf].flags);
        }
    }
    follow_paths(tree, &paths);
    for (size_t i = 0; i < count; i++) {
        const uint32_t leaf = profile->stacks.at[stacks[i]].leaf;
        add_path(tree, &paths, (struct pc_chain){.frames = &leaf, .depth = 1}, ends[i]);
    }
    follow_paths(tree, &paths);
}

void pc_call_tree_stacks(struct pc_call_tree *tree, uint32_t *nodes, const uint32_t *stacks, size_t count) {
    if (!PC_VEC_COVER(tree->arena, &tree->by_stack, tree->profile->stacks.count) ||
        !PC_VEC_COVER(tree->arena, &tree->by_frame, tree->profile->frames.count) ||
        !PC_VEC_COVER(tree->arena, &tree->by_chain, tree->profile->chains.count))
        return;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&tree->by_stack.at[stacks[i]]);
        __builtin_prefetch(&tree->profile->stacks.at[stacks[i]]);
    }
    struct destination ends[PC_GROUP_ROWS];
    uint32_t unknown[PC_GROUP_ROWS];
    size_t unknown_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pc_call_path *cached = &tree->by_stack.at[stacks[i]];
        if (stacks[i] && !recall(cached, &nodes[i])) {
            ends[unknown_count] = (struct destination){.node = &nodes[i], .from = nodes[i], .cached = cached};
            unknown[unknown_count++] = stacks[i];
        }
    }
    if (unknown_count)
        follow_stacks(tree, ends, unknown, unknown_count);
}

uint32_t pc_call_tree_stack(struct pc_call_tree *tree, uint32_t parent, uint32_t stack) {
    pc_call_tree_stacks(tree, &parent, &stack, 1);
    return parent;
}
