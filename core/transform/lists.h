// The lists of strings in the options. Each ends with NULL, and is NULL itself if the option was not given.
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Whether the list has anything in it. */
static inline bool pc_listed(const char *const *list) {
    return list && list[0];
}

static inline size_t pc_list_length(const char *const *list) {
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}
