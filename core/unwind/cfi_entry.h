// Parses the entries of .eh_frame and .debug_frame.
//
// Each function has a frame description entry (FDE) with its address range and its program. An FDE refers to
// a common information entry (CIE), which holds what many functions share.
#pragma once

#include "core/unwind/numbers.h"

/** Bytes of a binary, and the address that it was linked to have them at. */
struct pc_loaded_bytes {
    struct pc_bytes bytes;
    uint64_t address;
};

struct pc_cfi_section {
    struct pc_loaded_bytes region;
    bool is_debug_frame;
    bool big_endian;
    uint8_t word_bytes;
};

struct pc_cie {
    uint64_t code_factor, data_factor;
    uint64_t return_column;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    bool signal_frame;
    struct pc_cursor program;
};

struct pc_fde {
    struct pc_cie cie;
    uint64_t start, size;
    struct pc_cursor program;
};

/** Reads a DW_EH_PE pointer. `c` is within the section, to whose start DW_EH_PE_datarel refers. */
uint64_t pc_cfi_read_pointer(const struct pc_cfi_section *section, struct pc_cursor *c, uint8_t encoding);

/** False unless there is a sound FDE at `offset`. */
bool pc_cfi_read_fde(const struct pc_cfi_section *section, uint64_t offset, struct pc_fde *out);

/** The offset of the entry after the one at `offset`; the section's size if there is none. */
size_t pc_cfi_next_entry(const struct pc_cfi_section *section, size_t offset);
