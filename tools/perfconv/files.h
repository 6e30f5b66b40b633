// The files that the command writes itself. Those that fail return false with `errno` set.
#pragma once

#include "settings.h"

#include <sys/stat.h>

bool pc_cli_same_node(const struct stat *a, const struct stat *b);
/** Whether `path` is "-", or NULL for no path at all. */
bool pc_cli_is_standard(const char *path);
/** Whether both are one regular file, or would be. "-" is what the descriptor beside it is open to. */
bool pc_cli_same_file(const char *a, int a_fd, const char *b, int b_fd);
/** Whether writing to `path` would replace an input, or a file of a folder that is one. */
bool pc_cli_is_input(const struct pc_cli_settings *settings, const char *path);

bool pc_cli_write_all(int fd, const void *data, size_t size);
/** Keeps the file itself, for those who have it open. */
bool pc_cli_write_in_place(const char *path, const void *data, size_t size);
/** A file appears whole or not at all; a device, FIFO or link is written in place. */
bool pc_cli_write_whole(const char *path, const void *data, size_t size);
/** Whether that stands a chance. */
bool pc_cli_may_write_whole(const char *path);
/** Makes the folders that lead to `path`. */
bool pc_cli_make_parents(const char *path);
