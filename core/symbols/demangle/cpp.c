// Itanium C++ names, by libiberty.
//
// libiberty trusts its input. It parses by recursion without a limit, and substitutions let a short name
// stand for a huge tree, which it then prints without end or searches in silence. So there is a guard at each
// step:
//
//  1. The name is only parsed if its letters bound the parser's depth, and its backtracking.
//  2. The parsed tree is only printed if the printer's searches and its arrays on the stack will be small.
//  3. The printer is stopped once it has printed too much.
//
// Together they keep the stack under 1 MiB, which demangle.c provides.
#include "core/symbols/demangle/schemes.h"

#if PC_HAVE_LIBIBERTY
#include "core/base/sanitizer.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    OPTIONS = DMGL_PARAMS | DMGL_ANSI,
    MAX_NESTING_COST =
        12288, // A unit is about 50 bytes of stack on x86-64. A real name has one for each byte.
    MAX_BACKTRACKS = 6,
    MAX_SEARCHED_NODES = 32768,
    MAX_SEARCH_DEPTH = 1024,
    MAX_SCOPE_COPIES = 4096,
};

typedef struct demangle_component node;

/* ---- Before parsing ---- */

/** A level of the parser's recursion begins with a capital other than the closing "E", or with an operator of
 *  two letters. Letters within identifiers count too, since telling them apart would take a parser. */
static bool may_nest_deeply(struct pc_bytes name) {
    if (name.size <= MAX_NESTING_COST / 2)
        return false;
    size_t cost = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t c = name.data[i];
        cost += c >= 'a' && c <= 'z' ? 1U : c >= 'A' && c <= 'Z' && c != 'E' ? 2U : 0U;
    }
    return cost > MAX_NESTING_COST;
}

/** After "cv", libiberty parses the arguments of each template template parameter twice, and they nest. */
static bool may_backtrack_long(const char *name) {
    unsigned count = 0;
    for (const char *at = strstr(name, "cv"); at && (at = strchr(at + 1, 'T'));)
        count += strncmp(at + 1 + strspn(at + 1, "0123456789"), "_I", 2) == 0;
    return count > MAX_BACKTRACKS;
}

/* ---- Parsing ---- */

/* libiberty's one-call interfaces will not do. They refuse names of over 1,024 bytes or hide the tree, and
 * cplus_demangle_v3_components() of 2023 reads a field of the parser that it never sets. So the two steps
 * that they are made of are called here, on a parser of our own. Those are declared in cp-demangle.h, which
 * is not installed. */

/** The start of libiberty's `struct d_info`, and room for the rest, which varies with the version. */
struct parser {
    const char *start, *end;
    int options;
    const char *next;
    node *nodes;
    int node_count, node_capacity;
    node **substitutions;
    int substitution_count, substitution_capacity;
    int rest[32];
};

void cplus_demangle_init_info(const char *mangled, int options, size_t length, struct parser *parser);
node *cplus_demangle_mangled_name(struct parser *parser, int top_level);

struct tree {
    node *root; // NULL if the name could not be parsed.
    const node *nodes;
    size_t count;
};

/** Compilers have mangled unresolved names ("sr") in two ways. The field that chooses between them is the one
 *  that cplus_demangle_init_info() leaves as it finds it. */
static struct tree parse(struct pc_arena *arena, const char *name, size_t size, bool new_unresolved_names) {
    struct parser parser = {0};
    for (size_t i = 0; i < PC_COUNT(parser.rest); i++)
        parser.rest[i] = new_unresolved_names;
    cplus_demangle_init_info(name, OPTIONS, size, &parser);
    bool is_laid_out_as_declared = parser.start == name && parser.end == name + size && parser.next == name &&
                                   parser.node_capacity == 2 * (int)size &&
                                   parser.substitution_capacity == (int)size;
    if (!is_laid_out_as_declared)
        return (struct tree){0};
    parser.nodes = pc_arena_resize(arena, NULL, 2 * size, sizeof(node));
    parser.substitutions = pc_arena_resize(arena, NULL, size, sizeof(node *));
    node *root = parser.nodes && parser.substitutions ? cplus_demangle_mangled_name(&parser, 1) : NULL;
    if (!root || parser.next != parser.end)
        return (struct tree){0};
    PC_WRITTEN_BY_LIBRARY(parser.nodes, (size_t)parser.node_count * sizeof(node));
    return (struct tree){.root = root, .nodes = parser.nodes, .count = (size_t)parser.node_count};
}

/* ---- Before printing ---- */

static const node *within(const struct tree *tree, const node *pointer) {
    return (uintptr_t)pointer - (uintptr_t)tree->nodes < tree->count * sizeof(node) ? pointer : NULL;
}

static void children_of(const struct tree *tree, const node *parent, const node *out[static 2]) {
    out[0] = out[1] = NULL;
    switch (parent->type) {
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        break;
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        out[0] = parent->u.s_extended_operator.name;
        break;
    case DEMANGLE_COMPONENT_CTOR:
        out[0] = parent->u.s_ctor.name;
        break;
    case DEMANGLE_COMPONENT_DTOR:
        out[0] = parent->u.s_dtor.name;
        break;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        out[0] = parent->u.s_unary_num.sub;
        break;
    default: // The other leaves, which vary with the version, begin with a pointer to something else.
        out[0] = within(tree, parent->u.s_binary.left);
        if (out[0] || !parent->u.s_binary.left)
            out[1] = within(tree, parent->u.s_binary.right);
    }
}

/** Only for a parameter pack does the printer search the tree without printing. */
static bool may_have_pack(struct pc_bytes name) {
    for (size_t i = 1; i < name.size; i++) {
        uint8_t first = name.data[i - 1];
        uint8_t second = name.data[i];
        if (first == 's' ? second == 'p' || second == 'Z' || second == 'P' : first == 'D' && second == 'p')
            return true;
    }
    return false;
}

/** Goes through the tree as that search does, which reaches a shared node once for each use of it. */
static bool is_quick_to_search(const struct tree *tree) {
    struct visit {
        const node *at;
        size_t depth;
    } pending[MAX_SEARCH_DEPTH + 1]; // One for each level, and a second for the deepest.
    size_t count = 0;
    pending[count++] = (struct visit){.at = tree->root};
    for (size_t visited = 0; count; visited++) {
        struct visit visit = pending[--count];
        if (visited == MAX_SEARCHED_NODES || visit.depth == MAX_SEARCH_DEPTH)
            return false;
        const node *children[2];
        children_of(tree, visit.at, children);
        for (size_t i = 0; i < 2; i++)
            if (children[i])
                pending[count++] = (struct visit){.at = children[i], .depth = visit.depth + 1};
    }
    return true;
}

/** The printer puts on the stack a copy of each template for each reference to a template's parameter. */
static bool needs_large_arrays(const struct tree *tree) {
    uint64_t templates = 0, references = 0;
    for (const node *at = tree->nodes; at < tree->nodes + tree->count; at++) {
        templates += at->type == DEMANGLE_COMPONENT_TEMPLATE;
        references +=
            (at->type == DEMANGLE_COMPONENT_REFERENCE || at->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE) &&
            at->u.s_binary.left && at->u.s_binary.left->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM;
    }
    return templates * references > MAX_SCOPE_COPIES;
}

/* ---- Printing ---- */

struct printer {
    struct pc_buffer *out;
    size_t room;
    jmp_buf stop;
};

static void print(const char *text, size_t size, void *user) {
    struct printer *printer = user;
    if (size > printer->room)
        longjmp(printer->stop, 1); // The callback interface allocates nothing, so nothing leaks.
    printer->room -= size;
    PC_WRITTEN_BY_LIBRARY(text, size);
    pc_buffer_add(printer->out, text, size);
}

static bool print_tree(struct pc_buffer *out, node *root) {
    struct printer printer = {.out = out, .room = PC_DEMANGLE_MAX_BYTES};
    if (setjmp(printer.stop))
        return false;
    return cplus_demangle_print_callback(OPTIONS, root, print, &printer);
}

bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name) {
    if (name.size > PC_DEMANGLE_MAX_BYTES || pc_bytes_until_nul(name).size != name.size ||
        may_nest_deeply(name))
        return false;
    struct pc_arena scratch = {.ctx = out->arena->ctx};
    struct pc_buffer copy = {.arena = &scratch};
    pc_buffer_bytes(&copy, name);
    const char *text = pc_buffer_cstr(&copy);
    struct tree tree = {0};
    if (*text && !may_backtrack_long(text)) {
        tree = parse(&scratch, text, name.size, true);
        if (!tree.root && strstr(text, "sr"))
            tree = parse(&scratch, text, name.size, false);
    }
    bool done = tree.root && !needs_large_arrays(&tree) &&
                (!may_have_pack(name) || is_quick_to_search(&tree)) && print_tree(out, tree.root);
    pc_arena_release(&scratch);
    return done;
}
#else
bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name) {
    (void)out;
    (void)name;
    return false;
}
#endif
