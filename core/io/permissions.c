#include "core/io/permissions.h"

enum { GROUP_READS = 040, OTHERS_READ = 04, GROUP_BITS = 070, OTHERS_BITS = 07 };

void pc_permissions_narrow(struct pc_permissions *permissions, const struct pc_os_status *input,
                           const char *path) {
    if (input->kind != PC_OS_REGULAR && input->kind != PC_OS_FOLDER)
        return;
    // No mode can say "all but this user", so an input with such a list leaves only the owner.
    bool group_reads = input->mode & GROUP_READS && !(path && pc_os_access_list_bars_reading(path));
    if (group_reads && input->mode & OTHERS_READ)
        return;
    bool one_group_reads =
        group_reads && (permissions->readers == PC_READERS_ANYONE ||
                        (permissions->readers == PC_READERS_GROUP && permissions->group == input->group));
    permissions->readers = one_group_reads ? PC_READERS_GROUP : PC_READERS_OWNER;
    permissions->group = input->group;
}

static bool give_to_group(int fd, const struct pc_os_status *status, uint32_t group) {
    return status->group == group || pc_os_set_group(fd, group);
}

void pc_permissions_apply(const struct pc_permissions *permissions, int fd) {
    struct pc_os_status status;
    if (permissions->readers == PC_READERS_ANYONE || !pc_os_open_status(fd, &status))
        return;
    unsigned mode = status.mode & ~(unsigned)OTHERS_BITS;
    if (permissions->readers == PC_READERS_OWNER || !give_to_group(fd, &status, permissions->group))
        mode &= ~(unsigned)GROUP_BITS;
    pc_os_set_mode(fd, mode);
}

void pc_permissions_inherit(const struct pc_os_status *replaced, int fd) {
    struct pc_os_status status;
    unsigned mode = replaced->mode;
    // If the group cannot be kept, ours gets no more than its members had as others.
    if (!pc_os_open_status(fd, &status) || !give_to_group(fd, &status, replaced->group))
        mode &= ~(unsigned)GROUP_BITS | (mode & OTHERS_BITS) << 3;
    pc_os_set_mode(fd, mode);
}
