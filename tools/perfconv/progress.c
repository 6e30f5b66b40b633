#include "progress.h"

#include "core/os/system.h"
#include "platform.h"
#include "scratch.h"
#include "terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_NS = 500000000, REDRAW_NS = 100000000 };

static const char ERASE[] = "\r\033[K";

void pc_cli_progress_init(struct pc_cli_progress *bar, bool wanted, bool counts_bytes) {
    const char *terminal = getenv("TERM");
    *bar = (struct pc_cli_progress){
        .enabled =
            wanted && pc_cli_is_terminal(PC_CLI_STDERR) && !(terminal && strcmp(terminal, "dumb") == 0),
        .shares_terminal = pc_cli_is_terminal(PC_CLI_STDOUT),
        .counts_bytes = counts_bytes,
        .next_ns = pc_os_monotonic_ns() + FIRST_NS,
    };
}

static void add_bar(struct pc_buffer *line, double fraction) {
    enum { CELLS = 30 };
    pc_buffer_printf(line, "%3d%% [", (int)(100 * fraction));
    for (int cell = 0; cell < CELLS; cell++)
        pc_buffer_printf(line, "%c", cell < (int)(CELLS * fraction) ? '#' : '-');
    pc_buffer_printf(line, "] ");
}

void pc_cli_progress_show(struct pc_cli_progress *bar, uint64_t done, uint64_t total) {
    if (!bar->enabled || pc_os_monotonic_ns() < bar->next_ns)
        return;
    bar->next_ns = pc_os_monotonic_ns() + REDRAW_NS;
    bar->drawn = true;

    unsigned shift = bar->counts_bytes ? 20 : 0;
    struct pc_cli_scratch line;
    pc_cli_scratch_init(&line);
    pc_buffer_printf(&line.text, "%s", ERASE);
    if (total)
        add_bar(&line.text, done < total ? (double)done / (double)total : 1);
    pc_buffer_printf(&line.text, "%" PRIu64, done >> shift);
    if (total)
        pc_buffer_printf(&line.text, " of %" PRIu64, total >> shift);
    pc_buffer_printf(&line.text, bar->counts_bytes ? " MiB read" : " files");
    size_t room = strlen(ERASE) + pc_cli_columns_of(PC_CLI_STDERR) - 1; // A line that wraps cannot be erased.
    pc_cli_write(PC_CLI_STDERR, pc_bytes_first(pc_buffer_view(&line.text), room));
    pc_cli_scratch_deinit(&line);
}

void pc_cli_progress_erase(struct pc_cli_progress *bar) {
    if (bar->drawn)
        pc_cli_write(PC_CLI_STDERR, pc_bytes_str(ERASE));
    bar->drawn = false;
}

void pc_cli_progress_make_way(struct pc_cli_progress *bar) {
    if (bar->shares_terminal)
        pc_cli_progress_erase(bar);
}
