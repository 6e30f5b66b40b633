// Steps through the frame that Linux builds when it calls a signal handler.
//
// The handler returns to a trampoline, which often has no unwind tables. But the kernel saved all the
// interrupted registers on the stack, at a place that is fixed for each architecture.
#pragma once

#include "core/unwind/machine.h"

/** For a `cpu` in a vDSO whose code is not at hand: whether its state shows that it is in the trampoline. */
bool pc_signal_frame_is_marked(struct pc_cpu *cpu);

/** Turns a `cpu` that is at the trampoline into the one that the signal interrupted. */
bool pc_signal_frame_step(struct pc_cpu *cpu);
