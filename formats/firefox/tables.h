// The tables that all threads share (stacks, frames, functions, symbols and strings), and the libraries.
// They hold only what the threads used, so they are written after the threads.
#pragma once

#include "formats/firefox/state.h"

void pc_firefox_write_tables(struct pc_firefox *w);
