// A binary that was found for a module, with its debug information. It belongs to a pc_binary_cache, and is
// shared by all the inputs and jobs that map it.
#pragma once

#include "core/symbols/binary/elf.h"
#include "core/symbols/binary/table.h"
#include "core/symbols/dwarf/libdw.h"
#include "core/symbols/symbolizer.h"

struct pc_binary {
    struct pc_arena arena; // Lives as long as the binary; the unwinder may use it too.
    /** What was mapped: a file, an entry of an APK, an embedded image or the vDSO. If only the debug file
     *  was found, this is that, and its code and .eh_frame are NOBITS. */
    struct pc_elf *elf;

    /** The unwinder's own, and NULL until it sets them. The function is called before the arena goes. */
    void *unwind_cache;
    void (*destroy_unwind_cache)(void *cache);

    struct pc_binary_state *state;
};

/** The separate debug file, whose addresses are those of `elf`; or NULL. */
struct pc_elf *pc_binary_debug_file(struct pc_binary *binary);
/** The ELF file in .gnu_debugdata, unpacked on first use; or NULL. On Android it has .debug_frame. */
struct pc_elf *pc_binary_mini_debug(struct pc_binary *binary);

/** The range of the function symbol that holds `vaddr`, if there is one. */
bool pc_binary_symbol_range(struct pc_binary *binary, uint64_t vaddr, uint64_t *start_out, uint64_t *end_out);

/** With `whole_plt`, all of .plt is the one symbol "@plt". */
struct pc_symbol_match pc_binary_symbol(struct pc_binary *binary, uint64_t vaddr, bool whole_plt);
/** Loaded on first use; NULL if there is none. */
struct pc_dwarf *pc_binary_dwarf(struct pc_binary *binary);

/** `debug` and `shared` (see pc_dwarf_create) may be NULL. The files are borrowed. */
struct pc_binary *pc_binary_create(struct pc_elf *elf, struct pc_elf *debug, struct pc_elf *shared);
void pc_binary_destroy(struct pc_binary *binary);

/** The binary of a mapping, looked for on first use; NULL if none that fits was found. It stays valid as
 *  long as the symbolizer. Stubs that only carry names count as none. */
struct pc_binary *pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping);
/** The virtual address, in the mapping's binary, of a run-time address. It is not always
 *  pc_elf_offset_to_vaddr(address - start + pgoff): the mapping may be of the APK around the binary. */
bool pc_symbolizer_vaddr(struct pc_symbolizer *symbolizer, uint32_t mapping, uint64_t address,
                         uint64_t *vaddr_out);
