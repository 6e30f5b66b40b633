// The names that were added to a trace after it was recorded.
//
// `traceconv symbolize` writes symbol packets, with the functions and lines of addresses. `traceconv
// deobfuscate` writes the original names of an app's Java methods. They are appended to the trace, or lie
// beside it in a bundle, and apply to all its frames wherever they stand.
#pragma once

#include "core/base/strings.h"
#include "formats/perfetto/read/wire.h"

struct pc_perfetto_symbols {
    struct pc_arena *arena;
    struct pc_strings strings;
    struct pc_buffer text;
    struct pc_map modules;   // By path and build id.
    struct pc_map addresses; // By address and module: a row of `lines`, plus one.
    PC_VEC(struct pc_bytes) lines;
    struct pc_map methods;  // By package and obfuscated name: the original name. Package 0 stands for any.
    struct pc_map packages; // By uid.
};

void pc_perfetto_symbols_init(struct pc_perfetto_symbols *symbols, struct pc_arena *arena);

/* These return false if the message is broken. */
bool pc_perfetto_add_symbols(struct pc_perfetto_symbols *symbols, struct pc_bytes message);
bool pc_perfetto_add_deobfuscation(struct pc_perfetto_symbols *symbols, struct pc_bytes message);
bool pc_perfetto_add_packages(struct pc_perfetto_symbols *symbols, struct pc_bytes message);

struct pc_perfetto_line {
    struct pc_bytes function, file;
    uint32_t line;
};

/** 0 if there are no symbols for it. */
uint32_t pc_perfetto_symbols_module(const struct pc_perfetto_symbols *symbols, struct pc_bytes path,
                                    struct pc_bytes build_id);
/** The lines of an address, the innermost first; the last is in the real function. There may be none. */
struct pc_perfetto_list pc_perfetto_lines(const struct pc_perfetto_symbols *symbols, uint32_t module,
                                          uint64_t rel_pc);
bool pc_perfetto_next_line(struct pc_perfetto_list *lines, struct pc_perfetto_line *out);

/** The original name of a method in the module at `path`, in a process of that `uid`; or an empty one. */
struct pc_bytes pc_perfetto_deobfuscate(const struct pc_perfetto_symbols *symbols, struct pc_bytes name,
                                        struct pc_bytes path, uint32_t uid);
