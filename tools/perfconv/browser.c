#include "browser.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "platform.h"
#include "terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

const char *pc_cli_create_page(struct pc_arena *arena) {
    char *folder = NULL;
    if (pc_os_copy_variable("TMPDIR", &folder) && !folder)
        folder = pc_os_temporary_folder();
    if (!folder || !pc_arena_own(arena, folder, free))
        return NULL;
    // The seed is random. A name that is taken, be it by a link, is not opened.
    const char *path = pc_arena_printf(arena, "%s/perfconv-%016" PRIx64 ".html", folder, arena->ctx->seed);
    const int fd = pc_os_create(path, 0600);
    return fd >= 0 && pc_os_close(fd) ? path : NULL;
}

/** Words have spaces between them, and "%s" in one stands for the page. No shell sees them. */
static bool start_with_words(struct pc_arena *arena, struct pc_bytes command, const char *page) {
    pc_name_vec words = {0};
    const bool names_page = pc_text_contains(command, "%s");
    while (command.size) {
        const struct pc_bytes word = pc_text_split(&command, ' ');
        const char *text = pc_arena_text(arena, word.data, word.size), *mark = strstr(text, "%s");
        if (*text)
            PC_VEC_PUSH(arena, &words,
                        mark ? pc_arena_printf(arena, "%.*s%s%s", (int)(mark - text), text, page, mark + 2)
                             : text);
    }
    errno = ENOENT;
    return words.count && (names_page || PC_VEC_PUSH(arena, &words, page)) &&
           PC_VEC_PUSH(arena, &words, NULL) && pc_cli_start_command(words.at);
}

/** By custom the variable is a list with colons. But one program's path may have a colon or a space too. */
static bool start_browser(struct pc_arena *arena, const char *browser, const char *page) {
    bool started = pc_cli_start_command((const char *const[]){browser, page, NULL});
    for (struct pc_bytes rest = pc_bytes_str(browser); rest.size && !started;)
        started = start_with_words(arena, pc_text_split(&rest, ':'), page);
    return started;
}

bool pc_cli_show_page(struct pc_arena *arena, const char *path) {
    char page[PC_OS_PATH_BYTES],
        *browser = NULL; // A relative path could pass for an option or a web address.
    const bool started = pc_os_real_path(path, page) && pc_os_copy_variable("BROWSER", &browser) &&
                         (browser ? start_browser(arena, browser, page) : pc_cli_open_file(page));
    if (!started)
        pc_cli_say("cannot start %s: %s; open %s yourself, or set $BROWSER", browser ? browser : "a browser",
                   PC_ERRNO_TEXT(errno), path);
    free(browser);
    return started;
}
