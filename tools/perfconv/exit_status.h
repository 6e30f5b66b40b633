// The command's exit statuses. A run may have several jobs, and ends with the gravest status of any.
#pragma once

#include <perfconv/perfconv.h>

enum pc_cli_exit {
    PC_EXIT_OK = 0,
    PC_EXIT_FAILED = 1,
    PC_EXIT_USAGE = 2,
    PC_EXIT_DAMAGED = 3,
    PC_EXIT_REGRESSED = 4,
};

static inline enum pc_cli_exit pc_cli_graver(enum pc_cli_exit a, enum pc_cli_exit b) {
    static const int gravity[] = {[PC_EXIT_OK] = 0,
                                  [PC_EXIT_DAMAGED] = 1,
                                  [PC_EXIT_REGRESSED] = 2,
                                  [PC_EXIT_FAILED] = 3,
                                  [PC_EXIT_USAGE] = 4};
    return gravity[a] >= gravity[b] ? a : b;
}

static inline enum pc_cli_exit pc_cli_exit_for_failure(enum pc_status status) {
    return status == PC_E_USAGE ? PC_EXIT_USAGE : PC_EXIT_FAILED;
}
