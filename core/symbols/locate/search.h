// One search for one module, as the files of the finder share it: what has been found so far, and how a file
// is judged.
#pragma once

#include "core/symbols/dwarf/supplement.h"
#include "core/symbols/locate/finder_state.h"

struct pc_search {
    struct pc_finder *finder;
    struct pc_search_paths *paths;
    const struct pc_wanted *wanted;
    struct pc_arena scratch;
    const char *build_id; // The recorded one until a binary is found, then that one's.
    struct pc_elf *code, *debug, *stub;
    struct pc_found found;
};

void pc_search_init(struct pc_search *search, struct pc_finder *finder, const struct pc_wanted *wanted);
void pc_search_deinit(struct pc_search *search);

/** What speaks for a file, short of a build id. */
enum pc_claim {
    PC_CLAIM_NONE,     // It is a guess; if it does not fit, that is not worth telling.
    PC_CLAIM_NAME,     // It has the module's name. That will do only if the file has no build id either.
    PC_CLAIM_PATH,     // It is at the recorded path, but under a root that is not trusted.
    PC_CLAIM_IDENTITY, // It is at the recorded path under a trusted root, or the user has said that it is the
                       // one.
};

struct pc_candidate {
    const struct pc_root *root; // NULL if it is from none.
    enum pc_claim claim;
    const char *name; // For messages, if it is no file. May be NULL.
};

static inline struct pc_candidate pc_guess(const struct pc_root *root) {
    return (struct pc_candidate){.root = root, .claim = PC_CLAIM_NONE};
}

bool pc_search_has_id(const struct pc_search *search);
/** The build id, without the zeros that simpleperf fills a short one with. */
const char *pc_search_plain_id(struct pc_search *search);
bool pc_search_has_dwarf(const struct pc_search *search);
bool pc_search_is_over(const struct pc_search *search);
/** The module's path, without the " (deleted)" that the kernel adds once the file has been removed or
 * replaced. */
struct pc_bytes pc_search_path(const struct pc_search *search);
/** The last part of that, or the name of the entry in a package. */
struct pc_bytes pc_search_file_name(const struct pc_search *search);

/** False if the file cannot be opened, or if the search is over. */
bool pc_search_open(struct pc_search *search, struct pc_candidate candidate, const char *path,
                    struct pc_byte_range *out);
/** Whether a file at the recorded path may have been rebuilt since the recording. If so, notes that for the
 * report. */
bool pc_search_doubts(struct pc_search *search, struct pc_candidate candidate,
                      const struct pc_byte_range *range);
/** These two take the file if it fits, and else note why not. */
void pc_search_try_range(struct pc_search *search, struct pc_candidate candidate,
                         const struct pc_byte_range *range);
void pc_search_try_file(struct pc_search *search, struct pc_candidate candidate, const char *path);
/** For a file that is known to fit. */
void pc_search_take(struct pc_search *search, struct pc_elf *elf);

/* ---- The places to look ---- */

void pc_search_by_path(struct pc_search *search, struct pc_root *root);
void pc_search_by_build_id(struct pc_search *search, struct pc_root *root);
void pc_search_debuginfod(struct pc_search *search, enum pc_debuginfod_file kind);
void pc_search_provider(struct pc_search *search, enum pc_request_kind kind);
bool pc_search_breakpad(struct pc_search *search, struct pc_byte_range *out);
void pc_search_by_debug_link(struct pc_search *search, struct pc_root *root);
/** The file that a link to a supplement names by its path, or NULL. `holder` is the file that has the link.
 */
struct pc_elf *pc_search_supplement_by_path(struct pc_search *search, const struct pc_elf *holder,
                                            const struct pc_dwarf_link *link);
