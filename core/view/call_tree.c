#include "core/view/call_tree.h"

void pc_call_tree_init(struct pc_call_tree *tree, const struct pc_profile *profile, struct pc_arena *arena,
                       pc_call_tree_expander *expand) {
    *tree = (struct pc_call_tree){.profile = profile, .arena = arena, .expand = expand};
}

static uint64_t hash_of(const struct pc_call_tree *tree, uint32_t parent, uint32_t key) {
    return pc_hash_word(tree->arena->ctx->seed, (uint64_t)parent << 32 | key);
}

static bool is_child(const struct pc_call_tree *tree, uint32_t node, uint32_t parent, uint32_t key) {
    return node < tree->nodes.count && tree->nodes.at[node].parent == parent &&
           tree->nodes.at[node].key == key;
}

// Where a stack leaves the known paths, the rest of it becomes consecutive nodes. So most steps go to
// the next node, and only a fork costs a look-up.
static uint32_t find_child(const struct pc_call_tree *tree, uint32_t parent, uint32_t key) {
    if (is_child(tree, parent + 1, parent, key))
        return parent + 1;
    struct pc_probe probe = pc_index_probe(&tree->branches, hash_of(tree, parent, key));
    for (uint32_t node; (node = pc_probe_next(&probe));)
        if (is_child(tree, node, parent, key))
            return node;
    return 0;
}

/** For a path whose first node is new. */
static uint32_t add_nodes(struct pc_call_tree *tree, uint32_t parent, const uint32_t *keys, size_t count) {
    if (!PC_VEC_COVER(tree->arena, &tree->nodes, 0) ||
        !PC_VEC_RESERVE(tree->arena, &tree->nodes, tree->nodes.count + count))
        return 0;
    uint32_t node = (uint32_t)tree->nodes.count;
    if (node != parent + 1)
        pc_index_add(tree->arena, &tree->branches, hash_of(tree, parent, keys[0]), node);
    for (size_t i = 0; i < count; i++, parent = node++)
        tree->nodes.at[node] = (struct pc_call_node){.parent = parent, .key = keys[i]};
    tree->nodes.count = node;
    return parent;
}

static uint32_t find_or_add(struct pc_call_tree *tree, uint32_t node, const uint32_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t child = find_child(tree, node, keys[i]);
        if (!child)
            return add_nodes(tree, node, keys + i, count - i);
        node = child;
    }
    return node;
}

uint32_t pc_call_tree_child(struct pc_call_tree *tree, uint32_t parent, uint32_t key) {
    return find_or_add(tree, parent, &key, 1);
}

/* ---- Many paths at once ---- */

/** A path to be followed from `node`, which then becomes its end. */
struct walk {
    uint32_t node;
    uint32_t first, end; // Its part of the tree's `keys_of_walks`.
};

/** Follows the walks about as far as the tree goes. Each round takes all of them past one fork. */
static void follow_known(const struct pc_call_tree *tree, const uint32_t *keys, struct walk *walks,
                         size_t count) {
    struct fork {
        struct walk *walk;
        uint32_t hash, guess; // At the next node.
    } going[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        going[i] = (struct fork){.walk = &walks[i]};
        __builtin_prefetch(&tree->nodes.at[walks[i].node + 1]);
    }
    while (count) {
        size_t at_forks = 0;
        for (size_t i = 0; i < count; i++) {
            struct walk walk = *going[i].walk;
            const uint32_t guess = going[i].guess;
            uint32_t next = guess ? guess : walk.node + 1;
            for (; walk.first < walk.end && is_child(tree, next, walk.node, keys[walk.first]); walk.first++)
                walk.node = next++;
            *going[i].walk = walk;
            if (walk.first < walk.end && next != guess) {
                const uint32_t hash = (uint32_t)hash_of(tree, walk.node, keys[walk.first]);
                pc_index_prefetch(&tree->branches, hash);
                going[at_forks++] = (struct fork){.walk = going[i].walk, .hash = hash};
            }
        }
        count = 0;
        for (size_t i = 0; i < at_forks; i++) {
            struct pc_probe probe = pc_index_probe(&tree->branches, going[i].hash);
            const uint32_t guess = pc_probe_next(&probe);
            __builtin_prefetch(&tree->nodes.at[guess]);
            going[count] = (struct fork){.walk = going[i].walk, .guess = guess};
            count += guess != 0;
        }
    }
}

static void follow_or_add(struct pc_call_tree *tree, struct walk *walks, size_t count) {
    const uint32_t *keys = tree->keys_of_walks.at;
    if (tree->nodes.count)
        follow_known(tree, keys, walks, count);
    for (struct walk *walk = walks; walk < walks + count; walk++)
        if (walk->first < walk->end)
            walk->node = find_or_add(tree, walk->node, keys + walk->first, walk->end - walk->first);
}

/* ---- Frames and stacks ---- */

#define ONE_KEY (UINT32_C(1) << 31)

static uint32_t expand(struct pc_call_tree *tree, uint32_t frame) {
    pc_u32_vec *lists = &tree->key_lists;
    const size_t start = lists->count;
    if (start + 1 >= ONE_KEY)
        return pc_fail(tree->arena->ctx, PC_E_LIMIT, "the call tree has too many inlined calls");
    if (!PC_VEC_PUSH(tree->arena, lists, 0))
        return 0;
    tree->expand(tree, frame, lists);
    lists->at[start] = (uint32_t)(lists->count - start - 1);
    if (lists->at[start] != 1 || lists->at[start + 1] >= ONE_KEY)
        return (uint32_t)start + 1;
    lists->count = start;
    return ONE_KEY | lists->at[start + 1];
}

/** Most frames have one key, which this gives with the bit ONE_KEY. For any other it says where they begin in
 * `key_lists`, after their number. 0 on failure. `by_frame` has to cover the frame. */
static inline uint32_t keys_of(struct pc_call_tree *tree, uint32_t frame) {
    if (!tree->by_frame.at[frame])
        tree->by_frame.at[frame] = expand(tree, frame);
    return tree->by_frame.at[frame];
}

static bool cover_frames(struct pc_call_tree *tree) {
    return PC_VEC_COVER(tree->arena, &tree->by_frame, tree->profile->frames.count);
}

void pc_call_tree_expand_all(struct pc_call_tree *tree) {
    for (uint32_t frame = 1;
         frame < tree->profile->frames.count && cover_frames(tree) && pc_ok(tree->arena->ctx); frame++)
        keys_of(tree, frame);
}

/** Appends the keys of a chain to `keys_of_walks`, from the root. */
static void list_keys(struct pc_call_tree *tree, struct pc_chain chain) {
    pc_u32_vec *list = &tree->keys_of_walks;
    for (uint32_t left = chain.depth; left && PC_VEC_RESERVE(tree->arena, list, list->count + left);) {
        uint32_t keys = 0, *to = list->at + list->count;
        while (left && (keys = keys_of(tree, chain.frames[--left])) >= ONE_KEY)
            *to++ = keys - ONE_KEY;
        list->count = (size_t)(to - list->at);
        for (uint32_t i = 0; keys && keys < ONE_KEY && i < tree->key_lists.at[keys - 1]; i++)
            PC_VEC_PUSH(tree->arena, list, tree->key_lists.at[keys + i]);
    }
}

uint32_t pc_call_tree_frame(struct pc_call_tree *tree, uint32_t parent, uint32_t frame) {
    if (cover_frames(tree))
        list_keys(tree, (struct pc_chain){.frames = &frame, .depth = 1});
    const uint32_t end = find_or_add(tree, parent, tree->keys_of_walks.at, tree->keys_of_walks.count);
    tree->keys_of_walks.count = 0;
    return end;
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
    list_keys(tree, chain);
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
        if (!tree->by_frame.at[leaf]) {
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
    if (!PC_VEC_COVER(tree->arena, &tree->by_stack, tree->profile->stacks.count) || !cover_frames(tree) ||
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
