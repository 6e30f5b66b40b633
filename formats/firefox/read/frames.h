// Makes frames of the rows of a frame table, and stacks of those of a stack table.
//
// The file's addresses count from a library's base address, and it does not say where the code lies within
// the library's file. So a frame keeps that address, in a mapping whose range means nothing. One that has no
// name is looked up in the binary, if that can be found by its build id.
#pragma once

#include "core/base/sort.h"
#include "formats/firefox/read/content.h"
#include "formats/json_profile/stack_tree.h"
#include "formats/text/names.h"

/** It must not move. */
struct pc_firefox_frames {
    struct pc_json_document *document;
    bool is_own;
    struct pc_text_functions functions;
    struct pc_stack_tree tree; // Its nodes are the rows of the stack table.

    struct pc_firefox_process *process;
    PC_VEC(struct pc_keyed) libs_by_start;

    /* Where each table is: in the thread, or among the shared ones. */
    struct pc_firefox_tables *tables, *with_strings, *with_sources;
    pc_u32_vec by_row; // Two frames for each row of the frame table: as a caller, and as a leaf. Else 0.
};

void pc_firefox_frames_init(struct pc_firefox_frames *frames, struct pc_json_document *document, bool is_own);
/** Turns to the tables of a thread. */
void pc_firefox_frames_enter(struct pc_firefox_frames *frames, struct pc_firefox_process *process,
                             struct pc_firefox_thread *thread);
/** Whether a row of the stack table is one that our writer has marked as time off the CPU. */
bool pc_firefox_stack_is_wait(const struct pc_firefox_frames *frames, int64_t row);
