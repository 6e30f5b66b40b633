#include "core/io/links.h"

#include "core/os/file.h"

#include <string.h>

bool pc_link_stays_within(const char *path, const char *folder) {
    char target[PC_OS_PATH_BYTES], root[PC_OS_PATH_BYTES];
    if (!pc_os_real_path(path, target) || !pc_os_real_path(folder, root))
        return false;
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(target, root, length) == 0 && (target[length] == '/' || target[length] == '\0');
}
