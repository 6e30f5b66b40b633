#include "progress.h"

#include "files.h"
#include "system.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double FIRST_SECONDS = 0.5, REDRAW_SECONDS = 0.1;
static const char ERASE[] = "\r\033[K";

struct pc_cli_progress pc_cli_progress_start(bool wanted, bool counts_bytes) {
    const char *terminal = getenv("TERM");
    return (struct pc_cli_progress){
        .enabled = wanted && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .shares_terminal = isatty(STDOUT_FILENO),
        .counts_bytes = counts_bytes,
        .next_seconds = pc_cli_seconds() + FIRST_SECONDS,
    };
}

static void add_bar(struct pc_cli_text *line, double fraction) {
    enum { CELLS = 30 };
    pc_cli_add(line, "%3d%% [", (int)(100 * fraction));
    for (int cell = 0; cell < CELLS; cell++)
        pc_cli_add(line, "%c", cell < (int)(CELLS * fraction) ? '#' : '-');
    pc_cli_add(line, "] ");
}

void pc_cli_progress_show(struct pc_cli_progress *bar, uint64_t done, uint64_t total) {
    if (!bar->enabled || pc_cli_seconds() < bar->next_seconds)
        return;
    bar->next_seconds = pc_cli_seconds() + REDRAW_SECONDS;
    bar->drawn = true;

    unsigned shift = bar->counts_bytes ? 20 : 0;
    struct pc_cli_text line = {0};
    pc_cli_add(&line, "%s", ERASE);
    if (total)
        add_bar(&line, done < total ? (double)done / (double)total : 1);
    pc_cli_add(&line, "%" PRIu64, done >> shift);
    if (total)
        pc_cli_add(&line, " of %" PRIu64, total >> shift);
    pc_cli_add(&line, bar->counts_bytes ? " MiB read" : " files");
    size_t room = strlen(ERASE) + pc_cli_terminal_columns() - 1; // A line that wraps cannot be erased.
    pc_cli_write_all(STDERR_FILENO, line.data, line.size < room ? line.size : room);
    free(line.data);
}

void pc_cli_progress_erase(struct pc_cli_progress *bar) {
    if (bar->drawn)
        pc_cli_write_all(STDERR_FILENO, ERASE, strlen(ERASE));
    bar->drawn = false;
}

void pc_cli_progress_make_way(struct pc_cli_progress *bar) {
    if (bar->shares_terminal)
        pc_cli_progress_erase(bar);
}
