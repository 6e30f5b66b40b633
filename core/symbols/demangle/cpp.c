// Itanium C++ names, by libiberty. Substitutions let a short name stand for a huge tree, on which
// libiberty prints without end or searches in silence; so it is stopped in the one case, and not started
// in the other.
#include "core/symbols/demangle/schemes.h"

#if PC_HAVE_LIBIBERTY
#include "core/base/sanitizer.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

enum {
    OPTIONS = DMGL_PARAMS | DMGL_ANSI,
    MAX_NAME_BYTES = 1024, // libiberty refuses longer ones, to spare the stack.
    MAX_NODES = 20000,
    MAX_BACKTRACKS = 6,
    MAX_SCOPE_COPIES = 4096,
};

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

typedef struct demangle_component node;

/** The nodes of a tree are in one array, with two search_paths for each byte of the name. */
struct tree {
    node *root;
    void *nodes;
    size_t bytes;
};

static const node *within(const struct tree *tree, const node *pointer) {
    return (uintptr_t)pointer - (uintptr_t)tree->nodes < tree->bytes ? pointer : NULL;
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

/** Counts a shared node each time that it is reached. */
static bool is_small(const struct tree *tree) {
    const node *pending[MAX_NAME_BYTES];
    size_t count = 0;
    pending[count++] = tree->root;
    for (size_t visited = 0; count; visited++) {
        if (visited == MAX_NODES || count + 1 >= PC_COUNT(pending))
            return false;
        const node *children[2];
        children_of(tree, pending[--count], children);
        for (size_t i = 0; i < 2; i++)
            if (children[i])
                pending[count++] = children[i];
    }
    return true;
}

/** Without a tree, libiberty parses the name on the stack, which is faster. */
static bool print_name(struct pc_buffer *out, const char *name, node *root) {
    struct printer printer = {.out = out, .room = PC_DEMANGLE_MAX_BYTES};
    if (setjmp(printer.stop))
        return false;
    return root ? cplus_demangle_print_callback(OPTIONS, root, print, &printer)
                : cplus_demangle_v3_callback(name, OPTIONS, print, &printer);
}

/** cplus_demangle_v3_components() of 2023 forgets to set the local variable that chooses between the new
 *  and the old reading of "sr". Filling the stack where it will be makes the choice ours. */
__attribute__((noinline, no_sanitize_address)) static void fill_stack(uint8_t byte) {
    volatile uint8_t below[512];
    for (size_t i = 0; i < sizeof below; i++)
        below[i] = byte;
}

static bool print_if_small(struct pc_buffer *out, const char *name) {
    struct tree tree = {.bytes = 2 * strlen(name) * sizeof(node)};
    for (int new_reading = 1; new_reading >= 0 && !tree.root; new_reading--) {
        fill_stack((uint8_t)new_reading);
        tree.root = cplus_demangle_v3_components(name, OPTIONS, &tree.nodes);
    }
    if (!tree.root)
        return false;
    PC_WRITTEN_BY_LIBRARY(tree.nodes, tree.bytes);
    bool done = is_small(&tree) && print_name(out, name, tree.root);
    free(tree.nodes);
    return done;
}

static bool may_have_pack(struct pc_bytes name) {
    for (size_t i = 1; i < name.size; i++) {
        uint8_t first = name.data[i - 1];
        uint8_t second = name.data[i];
        if (first == 's' ? second == 'p' || second == 'Z' || second == 'P' : first == 'D' && second == 'p')
            return true;
    }
    return false;
}

/** After "cv", libiberty parses the arguments of each template template parameter twice, and they nest. */
static bool may_backtrack_long(const char *name) {
    unsigned count = 0;
    for (const char *at = strstr(name, "cv"); at && (at = strchr(at + 1, 'T'));)
        count += strncmp(at + 1 + strspn(at + 1, "0123456789"), "_I", 2) == 0;
    return count > MAX_BACKTRACKS;
}

/** To print, libiberty puts on the stack a copy of each template for each reference to a parameter. */
static bool may_need_deep_stack(const char *name) {
    unsigned templates = 0, references = 0;
    for (const char *at = name; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return templates * references > MAX_SCOPE_COPIES;
}

bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name) {
    char text[MAX_NAME_BYTES + 1];
    if (name.size > MAX_NAME_BYTES || pc_bytes_until_nul(name).size != name.size)
        return false;
    memcpy(text, name.data, name.size);
    text[name.size] = '\0';
    if (may_backtrack_long(text) || may_need_deep_stack(text))
        return false;
    return may_have_pack(name) ? print_if_small(out, text) : print_name(out, text, NULL);
}
#else
bool pc_demangle_cpp(struct pc_buffer *out, struct pc_bytes name) {
    (void)out;
    (void)name;
    return false;
}
#endif
