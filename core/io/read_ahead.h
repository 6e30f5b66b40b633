// Lets several threads read one source, though only one at a time can parse it.
//
// Copying the bytes out of a file takes longer than finding the records in them. So each thread reads the
// next piece of the file by itself, and brings it to its turn with the reader. The reader parses as far as
// the pieces go, and then pauses (pc_source_pause). What it has found still lies in that thread's CPU cache.
//
//     thread 1:  read 0 | parse 0 | use 0 ...... | read 2 | parse 2 | use 2 ......
//     thread 2:           read 1 | parse 1 | use 1 ...... | read 3 | parse 3 | use 3 ......
//
// A pipe or a compressed file cannot be read ahead. Its reader reads once in each turn.
#pragma once

#include "core/io/source.h"

/** The caller guards it with a lock, and gives out turns in the order of the claims. */
struct pc_read_ahead {
    struct pc_source *source;
    uint64_t parsed_end;  // Of the source's window, when the last turn ended.
    uint64_t claimed_end; // Of the last piece.
    size_t margin_bytes;  // Before a piece, for the part of a record that the one before it ends in.
};

/** A part of the source that one thread is to read. */
struct pc_read_claim {
    uint64_t offset;
    size_t size, margin_bytes; // A size of 0 is no claim.
};

void pc_read_ahead_init(struct pc_read_ahead *ahead, struct pc_source *source);
/** The source goes back to reading by itself, and frees what it can. */
void pc_read_ahead_deinit(struct pc_read_ahead *ahead);

/** Gives none while there is a piece for each of the threads that the reader has not come to. */
struct pc_read_claim pc_read_ahead_claim(struct pc_read_ahead *ahead, size_t threads);
/** Needs no lock. If the bytes cannot be read, the piece has no block, and the reader meets the fault. */
struct pc_source_piece pc_read_piece(struct pc_source *source, struct pc_read_claim claim);
/** Needs no lock. */
void pc_read_turn_begin(struct pc_source *source, struct pc_source_piece piece);
void pc_read_turn_end(struct pc_read_ahead *ahead);
