// Names, lines and inlined calls from the table that Go's runtime uses for its own stack traces (.gopclntab).
//
// Stripping leaves that table, so it serves where a Go binary has neither symbols nor DWARF. It has a list of
// functions by address. Each has a name, and tables that give every address in it a file, a line and the
// inlined call that it belongs to. That call, in the function's inline tree, has the callee's name and the
// address of an instruction that stands for the call; looking that address up in turn gives the caller's
// frame.
//
// The layouts of Go 1.16 to 1.26 are read, as in runtime/symtab.go, runtime2.go and symtabinl.go of each. A
// pc_go is for one thread at a time. Damage never fails the context: what is damaged is absent.
#pragma once

#include "core/symbols/binary/elf.h"
#include "core/symbols/dwarf/source_frame.h"

struct pc_go;

/** `elf` is borrowed. NULL if it has no such table. */
struct pc_go *pc_go_create(struct pc_elf *elf);
void pc_go_destroy(struct pc_go *go);

/** The function that holds an address, if there is one. Its name lasts as long as the pc_go. */
bool pc_go_function(struct pc_go *go, uint64_t vaddr, const char **name_out, uint64_t *start_out,
                    uint64_t *size_out);
/** Gives the frames at an address, and returns how many. They have start lines since Go 1.20. */
size_t pc_go_frames(struct pc_go *go, uint64_t vaddr,
                    struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]);
