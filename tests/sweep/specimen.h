// The smallest useful input of each format in the registry, for the sweeps.
#pragma once

#include "core/model/format.h"
#include "tests/support/test.h"

/** A few samples of two events in our own output or, for a format that is only read, its first fuzz seed. */
struct pc_bytes pc_test_specimen(const struct pc_format *format);
