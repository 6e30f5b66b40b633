// Keeps a symbolic link in a stranger's folder from choosing what is read.
#pragma once

#include <stdbool.h>

/** Whether `path` is still within `folder` once all links in both are followed. */
bool pc_link_stays_within(const char *path, const char *folder);
