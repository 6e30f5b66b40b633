#include "links.h"

#include "core/io/links.h"
#include "core/io/staging_manifest.h"
#include "core/os/system.h"

#include <errno.h>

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

const char *pc_cli_find_escaping_link(struct pc_arena *arena, const char *input) {
    struct pc_os_status status;
    const char *problem = NULL, *symfs = pc_arena_printf(arena, "%s.symfs", input);
    if (pc_os_status(input, &status) && status.kind == PC_OS_FOLDER)
        problem = search(arena, input, pc_arena_printf(arena, "%s/.", input));
    return problem || !pc_os_link_status(symfs, &status) ? problem : search(arena, symfs, symfs);
}
