// A treap. Its priorities come from the job's seed, so no input can make it deep.
#include "core/synthesize/ranges.h"

#include "core/base/hash.h"

struct pc_span_node {
    struct pc_span span;
    uint32_t lower, higher;
};

struct pc_span pc_spans_find(const struct pc_span_pool *pool, uint32_t set, uint64_t address) {
    struct pc_span gap = {0, UINT64_MAX, 0};
    while (set) {
        const struct pc_span_node *node = &pool->nodes.at[set];
        if (address < node->span.start) {
            gap.end = node->span.start;
            set = node->lower;
        } else if (address >= node->span.end) {
            gap.start = node->span.end;
            set = node->higher;
        } else {
            return node->span;
        }
    }
    return gap;
}

static void discard(struct pc_span_pool *pool, uint32_t tree) {
    if (tree)
        PC_VEC_PUSH(pool->arena, &pool->unused, tree);
}

static uint32_t new_node(struct pc_span_pool *pool, struct pc_span span) {
    uint32_t id = (uint32_t)PC_MAX(pool->nodes.count, 1);
    if (pool->unused.count) {
        id = pool->unused.at[--pool->unused.count];
        discard(pool, pool->nodes.at[id].lower);
        discard(pool, pool->nodes.at[id].higher);
    } else if (!PC_VEC_COVER(pool->arena, &pool->nodes, id)) {
        return 0;
    }
    pool->nodes.at[id] = (struct pc_span_node){.span = span};
    return id;
}

/** Parts a tree into the spans that start below `address` and the others. */
static void split(struct pc_span_pool *pool, uint32_t tree, uint64_t address, uint32_t *low, uint32_t *high) {
    while (tree) {
        struct pc_span_node *node = &pool->nodes.at[tree];
        if (node->span.start < address) {
            *low = tree;
            low = &node->higher;
            tree = node->higher;
        } else {
            *high = tree;
            high = &node->lower;
            tree = node->lower;
        }
    }
    *low = *high = 0;
}

static uint32_t join(struct pc_span_pool *pool, uint32_t low, uint32_t high) {
    uint64_t seed = pool->arena->ctx->seed;
    uint32_t root = 0;
    uint32_t *link = &root;
    while (low && high) {
        if (pc_hash_word(seed, low) > pc_hash_word(seed, high)) {
            *link = low;
            link = &pool->nodes.at[low].higher;
            low = *link;
        } else {
            *link = high;
            link = &pool->nodes.at[high].lower;
            high = *link;
        }
    }
    *link = low ? low : high;
    return root;
}

void pc_spans_put(struct pc_span_pool *pool, uint32_t *set, struct pc_span span) {
    struct pc_span head = pc_spans_find(pool, *set, span.start);
    struct pc_span tail = pc_spans_find(pool, *set, span.end - 1);
    uint32_t low = 0;
    uint32_t covered = 0;
    uint32_t high = 0;
    split(pool, *set, head.value ? head.start : span.start, &low, &high);
    split(pool, high, span.end, &covered, &high);
    discard(pool, covered);

    head.end = span.start;
    tail.start = span.end;
    const struct pc_span pieces[] = {head, span, tail};
    for (size_t i = 0; i < PC_COUNT(pieces); i++) {
        if (pieces[i].value && pieces[i].start < pieces[i].end)
            low = join(pool, low, new_node(pool, pieces[i]));
    }
    *set = join(pool, low, high);
}
