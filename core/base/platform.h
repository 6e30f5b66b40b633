// What POSIX lacks. Each function is a shortcut that may be missing, and its caller does without.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Opens a new file in `directory` that has no name, so that not even a kill leaves it behind; or -1. */
int pc_platform_open_unnamed(const char *directory, unsigned mode);
/** Gives such a file a name that does not exist yet. False with `errno` set. */
bool pc_platform_name_file(int fd, const char *path);

enum { PC_HUGE_PAGE_BYTES = 2 << 20 };

/** Memory in huge pages, which makes tables that are read at random far quicker, most of all in a virtual
 *  machine. `pages` is NULL or from an earlier call, which gave `old_bytes`. NULL on failure, with `pages`
 * untouched. */
void *pc_platform_resize_pages(void *pages, size_t old_bytes, size_t bytes);
void pc_platform_free_pages(void *pages, size_t bytes);
