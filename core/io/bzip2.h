// bzip2, in which `perf archive` packs binaries. Only in builds with libbz2.
#pragma once

#include "core/io/codec.h"

extern const struct pc_codec pc_bzip2_codec;
