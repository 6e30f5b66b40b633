#include "formats/folded/tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENDS_LINE = 1, ENDING_BYTES = sizeof " 18446744073709551615" };

static uint32_t add_node(struct pc_fold_tree *tree, struct pc_fold_node node) {
    return PC_VEC_PUSH(tree->arena, &tree->nodes, node) ? (uint32_t)tree->nodes.count - 1 : 0;
}

static uint32_t find_other_child(struct pc_fold_tree *tree, uint32_t parent, uint32_t key) {
    uint64_t hash = pc_hash_word(tree->arena->ctx->seed, (uint64_t)parent << 32 | key);
    struct pc_probe probe = pc_index_probe(&tree->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (tree->nodes.at[id].parent == parent && tree->nodes.at[id].key == key)
            return id;
    uint32_t sibling = tree->nodes.at[parent].children.others;
    uint32_t id = add_node(tree, (struct pc_fold_node){.parent = parent, .sibling = sibling, .key = key});
    if (!id || !pc_index_add(tree->arena, &tree->index, hash, id))
        return 0;
    tree->nodes.at[parent].children.others = id;
    return id;
}

/** Most nodes have one child, which lies right behind them, so it is found without hashing. */
static uint32_t find_node(struct pc_fold_tree *tree, uint32_t parent, uint32_t key) {
    if (!PC_VEC_COVER(tree->arena, &tree->nodes, 0))
        return 0;
    uint32_t first = tree->nodes.at[parent].children.first;
    if (first)
        return tree->nodes.at[first].key == key ? first : find_other_child(tree, parent, key);
    first = add_node(tree, (struct pc_fold_node){.parent = parent, .key = key});
    tree->nodes.at[parent].children.first = first;
    return first;
}

uint32_t pc_fold_tree_descend(struct pc_fold_tree *tree, uint32_t parent, uint32_t name) {
    return find_node(tree, parent, name << 1);
}

void pc_fold_tree_add(struct pc_fold_tree *tree, uint32_t parent, uint32_t name, uint64_t count) {
    uint32_t id = find_node(tree, parent, name << 1 | ENDS_LINE);
    if (id && (tree->nodes.at[id].count += count) > INT64_MAX)
        pc_fail(tree->arena->ctx, PC_E_UNSUPPORTED, "the count of a folded stack does not fit in 63 bits");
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

typedef PC_VEC(struct piece) piece_vec;

static void push_piece(struct pc_fold_tree *tree, piece_vec *pending, uint32_t id, size_t column) {
    const struct pc_fold_node *node = &tree->nodes.at[id];
    struct pc_bytes name = pc_strings_get(&tree->names, node->key >> 1);
    PC_VEC_PUSH(tree->arena, pending, (struct piece){name, node->count, column, id, node->key & ENDS_LINE});
}

static void push_children(struct pc_fold_tree *tree, piece_vec *pending, uint32_t parent, size_t column) {
    size_t start = pending->count;
    const struct pc_fold_node *node = &tree->nodes.at[parent];
    if (node->children.first)
        push_piece(tree, pending, node->children.first, column);
    for (uint32_t id = node->children.others; id; id = tree->nodes.at[id].sibling)
        push_piece(tree, pending, id, column);
    if (pending->count > start + 1)
        qsort(pending->at + start, pending->count - start, sizeof *pending->at, compare_descending);
}

void pc_fold_tree_write(struct pc_fold_tree *tree, struct pc_sink *sink) {
    piece_vec pending = {0}; // The next to write is the last.
    struct pc_buffer line = {.arena = tree->arena};
    if (tree->nodes.count > 0)
        push_children(tree, &pending, 0, 0);
    while (pending.count > 0 && pc_sink_step(sink)) {
        struct piece piece = pending.at[--pending.count];
        line.size = piece.column;
        pc_buffer_bytes(&line, piece.name);
        pc_buffer_char(&line, piece.ends_line ? ' ' : ';');
        if (!line.data)
            return;
        if (piece.ends_line) {
            pc_buffer_bytes(&sink->out, pc_buffer_view(&line));
            pc_buffer_uint(&sink->out, piece.count);
            pc_buffer_char(&sink->out, '\n');
        } else {
            push_children(tree, &pending, piece.node, line.size);
        }
    }
}
