#include "core/model/range_tree.h"

#include "core/base/hash.h"

/** Node 0 stands for "none". */
struct pc_range_node {
    uint64_t start, end;
    uint32_t value;
    uint32_t lower, higher, priority;
    uint32_t owner;
    // The times of the last visits to the range and to the gap below it. Trees that share the node share
    // these, which can only make pc_range_tree_visited_since() say yes needlessly.
    uint32_t visited, gap_visited;
};

#define NODE(id) (pool->nodes.at[id])

void pc_range_pool_init(struct pc_range_pool *pool, struct pc_arena *arena) {
    *pool = (struct pc_range_pool){.arena = arena};
}

/* ---- Finding ---- */

/** The node that holds the address, else the next one above it, else 0. */
static uint32_t at_or_above(const struct pc_range_pool *pool, uint32_t id, uint64_t address) {
    uint32_t found = 0;
    while (id) {
        if (address >= NODE(id).end) {
            id = NODE(id).higher;
        } else {
            found = id;
            id = address < NODE(id).start ? NODE(id).lower : 0;
        }
    }
    return found;
}

struct pc_address_range pc_range_tree_find(const struct pc_range_pool *pool, const struct pc_range_tree *tree,
                                           uint64_t address) {
    struct pc_address_range gap = {.end = UINT64_MAX};
    for (uint32_t id = tree->root; id;) {
        const struct pc_range_node *node = &NODE(id);
        if (address < node->start) {
            gap.end = node->start;
            id = node->lower;
        } else if (address >= node->end) {
            gap.start = node->end;
            id = node->higher;
        } else {
            return (struct pc_address_range){.start = node->start, .end = node->end, .value = node->value};
        }
    }
    return gap;
}

struct pc_address_range pc_range_tree_visit(struct pc_range_pool *pool, struct pc_range_tree *tree,
                                            uint64_t address, uint32_t time) {
    uint32_t id = at_or_above(pool, tree->root, address);
    if (id && NODE(id).start <= address) {
        NODE(id).visited = time;
        return (struct pc_address_range){
            .start = NODE(id).start, .end = NODE(id).end, .value = NODE(id).value};
    }
    *(id ? &NODE(id).gap_visited : &tree->end_gap_visited) = time;
    return pc_range_tree_find(pool, tree, address);
}

bool pc_range_tree_visited_since(const struct pc_range_pool *pool, const struct pc_range_tree *tree,
                                 struct pc_address_range range, uint32_t time) {
    enum { MOST_NODES_CHECKED = 4 };
    for (int checked = 0; checked < MOST_NODES_CHECKED; checked++) {
        uint32_t id = at_or_above(pool, tree->root, range.start);
        if (id == 0)
            return tree->end_gap_visited >= time;
        if (range.start < NODE(id).start && NODE(id).gap_visited >= time)
            return true;
        if (NODE(id).start >= range.end)
            return false;
        if (NODE(id).visited >= time)
            return true;
        if (NODE(id).end >= range.end)
            return false;
        range.start = NODE(id).end;
    }
    return true;
}

/* ---- Nodes ---- */

/** Only the nodes of this owner are free, since other trees may still use the rest. */
static void discard(struct pc_range_pool *pool, uint32_t id, uint32_t owner) {
    if (id && NODE(id).owner == owner)
        PC_VEC_PUSH(pool->arena, &pool->unused, id);
}

/** 0 on failure. */
static uint32_t add_node(struct pc_range_pool *pool, uint32_t owner, struct pc_range_node node) {
    uint32_t id = (uint32_t)PC_MAX(pool->nodes.count, 1);
    if (pool->unused.count) {
        id = pool->unused.at[--pool->unused.count];
        discard(pool, NODE(id).lower, NODE(id).owner);
        discard(pool, NODE(id).higher, NODE(id).owner);
    } else if (!PC_VEC_COVER(pool->arena, &pool->nodes, id)) {
        return 0;
    }
    node.owner = owner;
    NODE(id) = node;
    return id;
}

/** The node, or a copy that this owner may change. After a failure, sharing no longer matters. */
static uint32_t own(struct pc_range_pool *pool, uint32_t owner, uint32_t id) {
    uint32_t copy = NODE(id).owner == owner ? 0 : add_node(pool, owner, NODE(id));
    return copy ? copy : id;
}

/* ---- Changing ---- */

struct halves {
    uint32_t low, high;
};

// NOLINTBEGIN(misc-no-recursion): the depth is logarithmic, whatever the input.

/** Parts a subtree into the ranges that start below `address` and the others. */
static struct halves split(struct pc_range_pool *pool, uint32_t owner, uint32_t id, uint64_t address) {
    if (id == 0)
        return (struct halves){0};
    id = own(pool, owner, id);
    if (NODE(id).start < address) {
        struct halves higher = split(pool, owner, NODE(id).higher, address);
        NODE(id).higher = higher.low;
        return (struct halves){.low = id, .high = higher.high};
    }
    struct halves lower = split(pool, owner, NODE(id).lower, address);
    NODE(id).lower = lower.high;
    return (struct halves){.low = lower.low, .high = id};
}

static uint32_t join(struct pc_range_pool *pool, uint32_t owner, uint32_t low, uint32_t high) {
    if (low == 0 || high == 0)
        return low | high;
    if (NODE(low).priority > NODE(high).priority) {
        low = own(pool, owner, low);
        uint32_t higher = join(pool, owner, NODE(low).higher, high);
        NODE(low).higher = higher;
        return low;
    }
    high = own(pool, owner, high);
    uint32_t lower = join(pool, owner, low, NODE(high).lower);
    NODE(high).lower = lower;
    return high;
}

// NOLINTEND(misc-no-recursion)

/** Adds a range above all those of the subtree, and returns the new root. */
static uint32_t append(struct pc_range_pool *pool, uint32_t owner, uint32_t root, struct pc_range_node node) {
    node.lower = node.higher = 0;
    node.priority = (uint32_t)pc_hash_word(pool->arena->ctx->seed, node.start);
    return join(pool, owner, root, add_node(pool, owner, node));
}

static struct pc_range_node copy_of(const struct pc_range_pool *pool, uint32_t id) {
    return id ? NODE(id) : (struct pc_range_node){.start = UINT64_MAX};
}

void pc_range_tree_put(struct pc_range_pool *pool, struct pc_range_tree *tree,
                       struct pc_address_range range) {
    if (!pc_ok(pool->arena->ctx)) // A failed change may have left nodes in two places.
        return;
    const uint32_t owner = tree->owner;
    struct pc_range_node first = copy_of(pool, at_or_above(pool, tree->root, range.start)), last = first;
    struct halves rest = split(pool, owner, tree->root, range.end);
    uint32_t low = rest.low;
    if (first.start < range.end) {
        last = copy_of(pool, at_or_above(pool, low, range.end - 1));
        struct halves below = split(pool, owner, low, PC_MIN(first.start, range.start));
        low = below.low;
        discard(pool, below.high, owner);
    }

    // The gap below the new range is part of the gap that was there.
    struct pc_range_node added = {.start = range.start,
                                  .end = range.end,
                                  .value = range.value,
                                  .gap_visited = first.value ? first.gap_visited : tree->end_gap_visited};
    if (first.start < range.start) {
        first.end = range.start;
        low = append(pool, owner, low, first);
    }
    low = append(pool, owner, low, added);
    if (last.start < range.end && last.end > range.end) {
        last.start = range.end;
        low = append(pool, owner, low, last);
    }
    tree->root = join(pool, owner, low, rest.high);
}

void pc_range_tree_copy(struct pc_range_pool *pool, struct pc_range_tree *tree,
                        struct pc_range_tree *original) {
    if (pool->last_owner >= UINT32_MAX - 1)
        pc_fail_at(pool->arena->ctx, PC_E_LIMIT, PC_NO_OFFSET, "more forks than can be told apart");
    original->owner = ++pool->last_owner;
    *tree = (struct pc_range_tree){.root = original->root, .owner = ++pool->last_owner};
}
