// The frame that Linux builds for a signal handler, for the trampolines that no table describes.
#pragma once

#include "core/unwind/machine.h"

/** Turns a `cpu` that is at the trampoline into the one that the signal interrupted. */
bool pc_signal_frame_step(struct pc_cpu *cpu);
