#include "core/resolve/address_space.h"

#include "core/base/hash.h"

/** A node of a treap of disjoint ranges. Node 0 is "none". */
struct pc_space_node {
    uint64_t start, last;
    uint32_t mapping;
    uint32_t left, right, priority;
    uint32_t owner; // Only the space with this owner may change it in place.
    // The clock when an address in it, or in the gap below it, was last looked up. Spaces that share the
    // node share these, which can only make a generation advance needlessly.
    uint32_t seen, gap_seen;
};

struct pc_underlay {
    uint64_t start, last;
    uint32_t mapping;
};

enum { MOST_UNDERLAYS = 1024 }; // They are searched one by one; any more are ordinary mappings.

#define NODE(id) (spaces->nodes.at[id])

void pc_space_advance(struct pc_spaces *spaces, struct pc_space *space) {
    space->generation = ++spaces->clock;
    if (spaces->clock >> PC_GENERATION_BITS)
        pc_fail_at(spaces->arena->ctx, PC_E_LIMIT, PC_NO_OFFSET,
                   "more forks and mappings than can be told apart");
}

void pc_space_reset(struct pc_spaces *spaces, struct pc_space *space, struct pc_space *parent) {
    space->root = parent ? parent->root : 0;
    space->underlays.count = 0;
    if (parent)
        parent->owner = ++spaces->clock;
    space->owner = ++spaces->clock;
    pc_space_advance(spaces, space);
}

static uint32_t add_node(struct pc_spaces *spaces, const struct pc_space *space, struct pc_space_node node) {
    node.owner = space->owner;
    bool added =
        PC_VEC_COVER(spaces->arena, &spaces->nodes, 0) && PC_VEC_PUSH(spaces->arena, &spaces->nodes, node);
    return added ? (uint32_t)spaces->nodes.count - 1 : 0;
}

/** The node, or a copy that the space may change. After a failure, sharing no longer matters. */
static uint32_t own(struct pc_spaces *spaces, const struct pc_space *space, uint32_t id) {
    uint32_t copy = NODE(id).owner == space->owner ? 0 : add_node(spaces, space, NODE(id));
    return copy ? copy : id;
}

struct halves {
    uint32_t low, high;
};

// Priorities are seeded, so the depth is logarithmic whatever the input.
// NOLINTBEGIN(misc-no-recursion)

/** Into the nodes that start at or below `last`, and the others. */
static struct halves split(struct pc_spaces *spaces, const struct pc_space *space, uint32_t id,
                           uint64_t last) {
    if (id == 0)
        return (struct halves){0, 0};
    id = own(spaces, space, id);
    if (NODE(id).start <= last) {
        struct halves right = split(spaces, space, NODE(id).right, last);
        NODE(id).right = right.low;
        return (struct halves){id, right.high};
    }
    struct halves left = split(spaces, space, NODE(id).left, last);
    NODE(id).left = left.high;
    return (struct halves){left.low, id};
}

static uint32_t join(struct pc_spaces *spaces, const struct pc_space *space, uint32_t low, uint32_t high) {
    if (low == 0 || high == 0)
        return low | high;
    if (NODE(low).priority > NODE(high).priority) {
        low = own(spaces, space, low);
        uint32_t right = join(spaces, space, NODE(low).right, high);
        NODE(low).right = right;
        return low;
    }
    high = own(spaces, space, high);
    uint32_t left = join(spaces, space, low, NODE(high).left);
    NODE(high).left = left;
    return high;
}

// NOLINTEND(misc-no-recursion)

/** The node that holds the address, else the next above it, else 0. */
static uint32_t at_or_above(const struct pc_spaces *spaces, const struct pc_space *space, uint64_t address) {
    uint32_t found = 0;
    for (uint32_t id = space->root; id;) {
        if (address > NODE(id).last) {
            id = NODE(id).right;
        } else {
            found = id;
            id = address < NODE(id).start ? NODE(id).left : 0;
        }
    }
    return found;
}

uint32_t pc_space_find(struct pc_spaces *spaces, struct pc_space *space, uint64_t address) {
    uint32_t id = at_or_above(spaces, space, address);
    if (id && NODE(id).start <= address) {
        NODE(id).seen = spaces->clock;
        return NODE(id).mapping;
    }
    *(id ? &NODE(id).gap_seen : &space->end_gap_seen) = spaces->clock;
    for (size_t i = 0; i < space->underlays.count; i++)
        if (space->underlays.at[i].start <= address && address <= space->underlays.at[i].last)
            return space->underlays.at[i].mapping;
    return 0;
}

static bool may_have_been_seen(const struct pc_spaces *spaces, const struct pc_space *space, uint64_t start,
                               uint64_t last) {
    for (int nodes_checked = 0; nodes_checked < 4; nodes_checked++) {
        uint32_t id = at_or_above(spaces, space, start);
        if (id == 0)
            return space->end_gap_seen >= space->generation;
        if (start < NODE(id).start && NODE(id).gap_seen >= space->generation)
            return true;
        if (NODE(id).start > last)
            return false;
        if (NODE(id).seen >= space->generation)
            return true;
        if (NODE(id).last >= last)
            return false;
        start = NODE(id).last + 1;
    }
    return true;
}

static uint32_t add_range(struct pc_spaces *spaces, const struct pc_space *space, uint32_t tree,
                          struct pc_space_node range) {
    range.left = range.right = 0;
    range.priority = (uint32_t)pc_hash_word(spaces->arena->ctx->seed, spaces->nodes.count);
    return join(spaces, space, tree, add_node(spaces, space, range));
}

static struct pc_space_node copy_of(const struct pc_spaces *spaces, uint32_t id) {
    return id ? NODE(id) : (struct pc_space_node){.start = UINT64_MAX};
}

static void overlay(struct pc_spaces *spaces, struct pc_space *space, uint64_t start, uint64_t last,
                    uint32_t mapping) {
    struct pc_space_node head = copy_of(spaces, at_or_above(spaces, space, start));
    bool overlaps = head.start <= last;
    struct pc_space_node tail = overlaps ? copy_of(spaces, at_or_above(spaces, space, last)) : head;
    uint64_t cut = PC_MIN(head.start, start);
    struct halves outer = split(spaces, space, space->root, last);
    uint32_t tree = !overlaps ? outer.low : cut ? split(spaces, space, outer.low, cut - 1).low : 0;

    // The gap below the first range that is replaced is now below the first that takes its place.
    struct pc_space_node fresh = {
        .start = start, .last = last, .mapping = mapping, .gap_seen = head.gap_seen};
    if (head.start < start) {
        head.last = start - 1;
        tree = add_range(spaces, space, tree, head);
    }
    tree = add_range(spaces, space, tree, fresh);
    if (tail.start <= last && tail.last > last) {
        tail.start = last + 1;
        tree = add_range(spaces, space, tree, tail);
    }
    space->root = join(spaces, space, tree, outer.high);
}

void pc_space_map(struct pc_spaces *spaces, struct pc_space *space, uint64_t start, uint64_t last,
                  uint32_t mapping, bool underlay) {
    if (may_have_been_seen(spaces, space, start, last))
        pc_space_advance(spaces, space);
    if (underlay && space->underlays.count < MOST_UNDERLAYS)
        PC_VEC_PUSH(spaces->arena, &space->underlays, (struct pc_underlay){start, last, mapping});
    else
        overlay(spaces, space, start, last, mapping);
}
