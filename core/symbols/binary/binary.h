// A loaded binary: the files that were found for a module, and the tables that have been read from them so
// far.
//
// The code, the symbols and the lines may be in up to three files. Each table is read when a lookup first
// needs it. A binary outlives the job that loaded it and serves several at once, so it has a context and a
// lock of its own: running out of memory here fails no job, and a job's failure spoils no binary. Jobs borrow
// binaries through core/symbols/locate/loans.h, and hold the lock around every function below but the first
// three.
#pragma once

#include "core/os/thread.h"
#include "core/symbols/binary/elf.h"
#include "core/symbols/binary/table.h"
#include "core/symbols/dwarf/dwarf.h"

/** A file that is absent has the size 0. */
struct pc_binary_files {
    struct pc_byte_range elf;
    struct pc_byte_range debug;      // The separate debug file.
    struct pc_byte_range supplement; // What dwz moved out of the debug information.
    struct pc_byte_range breakpad;   // A Breakpad symbol file, in place of all the others.
};

struct pc_binary {
    struct pc_context ctx;
    struct pc_os_mutex lock;
    struct pc_arena arena; // Lives as long as the binary; the unwinder may use it too.
    /** What was mapped: a file, an entry of an APK, an embedded image or the vDSO. If only the debug file was
     *  found, this is that, and its code and .eh_frame are NOBITS. NULL for a Breakpad file, and after a
     * failure. */
    struct pc_elf *elf;

    /** The unwinder's own, and NULL until it sets them. The function is called before the arena goes. */
    void *unwind_cache;
    void (*destroy_unwind_cache)(void *cache);

    struct pc_binary_state *state;
};

/** Reads the headers, and copies the paths and memory of the files. The binary gets the limits of `like`,
 * which fails if NULL is returned. Any later failure is the binary's own. */
struct pc_binary *pc_binary_create(struct pc_context *like, const struct pc_binary_files *files);
void pc_binary_destroy(struct pc_binary *binary);

/** About how much memory the names and the lines will take, judged by the section headers alone. */
struct pc_binary_cost {
    uint64_t names, lines;
};
/** Each file may be NULL. */
struct pc_binary_cost pc_binary_cost(struct pc_elf *elf, struct pc_elf *debug, struct pc_elf *supplement);

/** The separate debug file, whose addresses are those of `elf`; or NULL. */
struct pc_elf *pc_binary_debug_file(struct pc_binary *binary);
/** The ELF file in .gnu_debugdata, unpacked on first use; or NULL. On Android it has .debug_frame. */
struct pc_elf *pc_binary_mini_debug(struct pc_binary *binary);

/** The range of the function symbol that holds `vaddr`, if there is one. */
bool pc_binary_symbol_range(struct pc_binary *binary, uint64_t vaddr, uint64_t *start_out, uint64_t *end_out);
/** With `whole_plt`, all of .plt is the one symbol "@plt". */
struct pc_symbol_match pc_binary_symbol(struct pc_binary *binary, uint64_t vaddr, bool whole_plt);

/** Whether the next function may call its finder. It opens the debug information. */
bool pc_binary_has_split_dwarf(struct pc_binary *binary);
/** Gives the lines and inlined calls at an address, and returns how many frames that makes. `finder` looks
 * for split DWARF, and may be NULL. */
size_t pc_binary_frames(struct pc_binary *binary, const struct pc_dwarf_finder *finder, uint64_t vaddr,
                        struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]);
/** Whether the lookups so far have met damage. If so, appends "FILE is malformed at PLACE". */
bool pc_binary_damage(const struct pc_binary *binary, struct pc_buffer *out);
/** The addresses between which a Breakpad file knows code. */
bool pc_binary_breakpad_range(struct pc_binary *binary, uint64_t *start_out, uint64_t *end_out);
