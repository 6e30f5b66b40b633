// What the fuzz targets share.
#pragma once

#include "core/base/bytes.h"

#include <perfconv/perfconv.h>

/* libFuzzer's side of the contract. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/** No files, and limits that keep one run short. */
struct pc_options pc_fuzz_options(void);

/** The ways through the library that an input of one format can take: each writer, raw and with two
 *  sets of options, and info and dump. Aborts if the books do not balance, if an output cannot be read
 *  back with the same totals, or if a message is not safe to print. */
size_t pc_fuzz_route_count(void);
void pc_fuzz_take_route(size_t route, const char *format, struct pc_bytes input);
