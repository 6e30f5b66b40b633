// The viewer's threads. Such a thread has one list of samples with one kind of weight, so every track
// (one event of one thread) becomes one.
#pragma once

#include "formats/firefox/state.h"

void pc_firefox_write_threads(struct pc_firefox *w);
