#include "formats/folded/tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENDS_LINE = 1, ENDING_BYTES = sizeof " 18446744073709551615" };

static uint32_t find_node(struct pc_fold_tree *tree, uint32_t parent, uint32_t key) {
    uint64_t hash = pc_hash_word(tree->arena->ctx->seed, (uint64_t)parent << 32 | key);
    struct pc_probe probe = pc_index_probe(&tree->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (tree->nodes.at[id].parent == parent && tree->nodes.at[id].key == key)
            return id;
    if (!PC_VEC_COVER(tree->arena, &tree->nodes, 0) ||
        !PC_VEC_PUSH(tree->arena, &tree->nodes, (struct pc_fold_node){parent, key, 0}))
        return 0;
    uint32_t id = (uint32_t)tree->nodes.count - 1;
    return pc_index_add(tree->arena, &tree->index, hash, id) ? id : 0;
}

uint32_t pc_fold_tree_descend(struct pc_fold_tree *tree, uint32_t parent, uint32_t name) {
    return find_node(tree, parent, name << 1);
}

void pc_fold_tree_add(struct pc_fold_tree *tree, uint32_t parent, uint32_t name, uint64_t count) {
    uint32_t id = find_node(tree, parent, name << 1 | ENDS_LINE);
    if (id)
        tree->nodes.at[id].count += count;
}

/** A node that is yet to be written. */
struct piece {
    struct pc_bytes name;
    uint64_t count;
    size_t column; // Where it starts in its line.
    uint32_t node;
    bool ends_line;
};

/** The byte of a piece's text at `at`, or -1 past its end. */
static int byte_at(const struct piece *piece, size_t at) {
    if (at < piece->name.size)
        return piece->name.data[at];
    at -= piece->name.size;
    if (at == 0)
        return piece->ends_line ? ' ' : ';';
    char ending[ENDING_BYTES];
    size_t size = (size_t)snprintf(ending, sizeof ending, " %" PRIu64, piece->count);
    return piece->ends_line && at < size ? ending[at] : -1;
}

static int compare_descending(const void *left, const void *right) {
    const struct piece *a = left;
    const struct piece *b = right;
    size_t at = PC_MIN(a->name.size, b->name.size);
    int order = memcmp(b->name.data, a->name.data, at);
    for (int byte = 0; order == 0 && byte >= 0; at++) {
        byte = byte_at(a, at);
        order = byte_at(b, at) - byte;
    }
    return order;
}

struct walk {
    struct pc_fold_tree *tree;
    struct links {
        uint32_t first_child, next_sibling;
    } * links;
    PC_VEC(struct piece) pending; // The next to write is the last.
};

static void push_children(struct walk *walk, uint32_t parent, size_t column) {
    struct pc_fold_tree *tree = walk->tree;
    size_t first = walk->pending.count;
    for (uint32_t id = walk->links[parent].first_child; id; id = walk->links[id].next_sibling) {
        const struct pc_fold_node *node = &tree->nodes.at[id];
        struct piece piece = {pc_strings_get(&tree->names, node->key >> 1), node->count, column, id,
                              node->key & ENDS_LINE};
        PC_VEC_PUSH(tree->arena, &walk->pending, piece);
    }
    if (walk->pending.count > first + 1)
        qsort(walk->pending.at + first, walk->pending.count - first, sizeof(struct piece),
              compare_descending);
}

void pc_fold_tree_write(struct pc_fold_tree *tree, struct pc_sink *sink) {
    struct walk walk = {.tree = tree};
    walk.links = pc_arena_array(tree->arena, tree->nodes.count + 1, sizeof *walk.links);
    if (!walk.links)
        return;
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        struct links *parent = &walk.links[tree->nodes.at[id].parent];
        walk.links[id].next_sibling = parent->first_child;
        parent->first_child = id;
    }
    struct pc_buffer line = {.arena = tree->arena};
    push_children(&walk, 0, 0);
    while (walk.pending.count > 0 && pc_sink_step(sink)) {
        struct piece piece = walk.pending.at[--walk.pending.count];
        line.size = piece.column;
        pc_buffer_bytes(&line, piece.name);
        pc_buffer_char(&line, piece.ends_line ? ' ' : ';');
        if (piece.ends_line) {
            pc_buffer_bytes(&sink->out, pc_buffer_view(&line));
            pc_buffer_uint(&sink->out, piece.count);
            pc_buffer_char(&sink->out, '\n');
        } else {
            push_children(&walk, piece.node, line.size);
        }
    }
}
