#include "core/io/folder.h"

#include "core/io/links.h"
#include "core/io/path.h"
#include "core/io/staging_manifest.h"
#include "core/os/system.h"

#include <errno.h>

struct walk {
    pc_folder_visitor *visit;
    void *user;
    const struct pc_os_status *skipped;
    bool stopped;
    const char *root;
    char path[PC_OS_PATH_BYTES]; // Where the walk is.
};

static void offer(struct walk *walk, const char *path, const char *problem) {
    walk->stopped = !walk->visit(walk->user, path, problem);
}

static bool holds(const char *folder, const char *name) {
    char path[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    return pc_path_printf(path, "%s/%s", folder, name) && pc_os_link_status(path, &status);
}

static bool look_for_part(void *found, const char *name) {
    const char *digits = pc_bytes_starts(pc_bytes_str(name), "data.") ? name + strlen("data.") : "";
    *(bool *)found = *digits && digits[strspn(digits, "0123456789")] == '\0';
    return !*(bool *)found;
}

/** Any of data.0, data.1 and so on, since a damaged recording may lack the first. */
static bool holds_part(const char *folder) {
    bool found = false;
    pc_os_list(folder, look_for_part, &found);
    return found;
}

bool pc_is_directory_recording(const char *path) {
    return holds(path, "data") && (holds_part(path) || holds(path, "kcore_dir"));
}

/** Offers a file or a directory recording, and returns false for any other folder. */
static bool offer_unless_folder(struct walk *walk, const char *path, struct pc_os_status *status) {
    if (!pc_os_status(path, status))
        offer(walk, path, PC_ERRNO_TEXT(errno));
    else if (status->kind == PC_OS_OTHER)
        offer(walk, path, "not a regular file"); // A FIFO could keep a worker waiting past any timeout.
    else if (status->kind == PC_OS_REGULAR || pc_is_directory_recording(path))
        offer(walk, path, NULL);
    else
        return false;
    return true;
}

static void visit_folder(struct walk *walk);

static void visit_found(struct walk *walk) {
    struct pc_os_status status = {0};
    bool is_link = pc_os_link_status(walk->path, &status) && status.kind == PC_OS_LINK;
    if (status.kind != PC_OS_REGULAR && pc_bytes_ends(pc_bytes_str(walk->path), ".symfs"))
        return; // X.symfs is a part of X.
    if (is_link && !pc_link_stays_within(walk->path, walk->root))
        offer(walk, walk->path,
              "it is a symbolic link that leads out of the folder of inputs, and is not followed");
    // The walk gets to a linked folder by its own name, and links could lead in circles.
    else if (!offer_unless_folder(walk, walk->path, &status) && !is_link &&
             !(walk->skipped && pc_os_same_file(&status, walk->skipped)))
        visit_folder(walk);
}

static bool visit_entry(void *user, const char *name) {
    struct walk *walk = user;
    size_t length = strlen(walk->path), start = length + (!pc_path_is_separator(walk->path[length - 1]));
    if (start + strlen(name) >= sizeof walk->path) {
        offer(walk, walk->path, PC_ERRNO_TEXT(ENAMETOOLONG));
    } else {
        walk->path[start - 1] = '/';
        memcpy(walk->path + start, name, strlen(name) + 1);
        visit_found(walk);
        walk->path[length] = '\0';
    }
    return !walk->stopped;
}

/** The longest path that the system takes bounds the recursion. */
static void visit_folder(struct walk *walk) {
    if (!pc_os_list(walk->path, visit_entry, walk) && !walk->stopped)
        offer(walk, walk->path, PC_ERRNO_TEXT(errno));
}

bool pc_folder_walk(const char *root, const struct pc_os_status *skipped, pc_folder_visitor *visit,
                    void *user) {
    struct walk walk = {.visit = visit, .user = user, .skipped = skipped, .root = root};
    struct pc_os_status status;
    if (!offer_unless_folder(&walk, root, &status) && pc_path_printf(walk.path, "%s", root))
        visit_folder(&walk);
    return !walk.stopped;
}

/* ---- Links within an input ---- */

/** `listed` is a name for `folder` that is no link itself, unless that is to count. */
static const char *search(struct pc_arena *arena, const char *folder, const char *listed) {
    pc_tree_vec tree = {0};
    if (!pc_tree_list(arena, listed, &tree))
        return pc_arena_printf(arena, "cannot list all of %s: %s", folder, PC_ERRNO_TEXT(errno));
    for (size_t i = 0; i < tree.count; i++) {
        const struct pc_tree_entry *entry = &tree.at[i];
        if (entry->status.kind == PC_OS_LINK && (i == 0 || !pc_link_stays_within(entry->path, folder)))
            return pc_arena_printf(arena, "%s%s is a symbolic link that leads out of %s, and is not followed",
                                   folder, entry->name, folder);
    }
    return NULL;
}

const char *pc_find_escaping_link(struct pc_arena *arena, const char *input) {
    struct pc_os_status status;
    const char *problem = NULL, *symfs = pc_arena_printf(arena, "%s.symfs", input);
    if (pc_os_status(input, &status) && status.kind == PC_OS_FOLDER)
        problem = search(arena, input, pc_arena_printf(arena, "%s/.", input));
    return problem || !pc_os_link_status(symfs, &status) ? problem : search(arena, symfs, symfs);
}
