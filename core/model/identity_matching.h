// The rules by which symbols of one plain name are one function, or several.
//
// A symbol first gets its home: its module, as matched across recordings. Then, within one home, its source
// file decides. A symbol that lacks a module or a file joins the one function that it can be. If it can be
// any of several, none is picked: it stays a function of its own, or a comparison pools all of them.
#pragma once

#include "core/base/strings.h"

/** Where a symbol was found. Each is a bit, so that a rule can name several. */
enum pc_place {
    PC_PLACE_NATIVE = 1 << 0,
    PC_PLACE_KERNEL = 1 << 1,
    PC_PLACE_BYTECODE = 1 << 2,  // A dex file, an Android app, or a module of scripts.
    PC_PLACE_GENERATED = 1 << 3, // Compiled from bytecode, by a JIT or ahead of time.
    PC_PLACE_UNKNOWN = 1 << 4,
    PC_PLACE_SOMEWHERE_IN_KERNEL = 1 << 5,
    PC_PLACE_LABEL = 1 << 6, // No code, but a label such as a thread's name.
};

/** One function of the profile, in one module. */
struct pc_matched_symbol {
    uint32_t stem, module_path, file; // Strings; only the file may be 0.
    uint32_t versioned_path;          // String: `module_path` with the version in its file's name; or 0.
    uint32_t build_id;                // String.
    uint32_t start_line;
    enum pc_place place;

    /* The results. */
    uint32_t home;  // Not 0.
    uint32_t first; // The earliest symbol that is the same function.
};

/** Says that a recording has samples with that symbol. Recordings are numbered as in pc_path_use. */
struct pc_symbol_use {
    uint32_t symbol, recording;
};

struct pc_symbol_set {
    const struct pc_strings *strings;
    PC_VEC(struct pc_matched_symbol) symbols;
    PC_VEC(struct pc_symbol_use) uses;
    bool is_comparison;
};

void pc_match_symbols(struct pc_context *ctx, struct pc_symbol_set *set);
/** Whether the file's lines are compiled as part of other files, as a header's are. */
bool pc_is_included_file(struct pc_bytes path);
