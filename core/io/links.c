#include "core/io/links.h"

#include "core/io/path.h"

bool pc_link_stays_within(const char *path, const char *folder) {
    char target[PC_OS_PATH_BYTES], root[PC_OS_PATH_BYTES];
    return pc_os_real_path(path, target) && pc_os_real_path(folder, root) && pc_path_is_within(target, root);
}
