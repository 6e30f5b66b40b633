// Turns mangled C++ and Rust names into readable ones, in time and space that are bounded whatever the name.
//
// Names come from binaries and recordings of strangers. Both languages let a name refer back to its own
// earlier parts, so a few hundred bytes can stand for gigabytes. A name that would take too much is refused,
// and its caller shows it as it is.
#pragma once

#include "core/symbols/demangle/schemes.h"

/** Appends the readable form of a C++ or Rust name, and of its suffix such as "@plt", as the recorders' own
 *  tools show it. For any other name it returns false, and leaves the content of `out` as it was. */
bool pc_demangle(struct pc_buffer *out, struct pc_bytes name);

/** As pc_demangle(), and also for names that those tools leave hard to read:
 *
 *      _Z3fooi$0123456789abcdef0123456789abcdef, _Z3fooi.llvm.123     foo(int), without the build's hash
 *      read$0123456789abcdef0123456789abcdef, read@@GLIBC_2.2.5       read, without a hash or a version
 *      __Z3fooi                                                       foo(int); Mach-O adds an underscore
 *      _$LT$a..B$GT$::f::h0123456789abcdef                            <a::B>::f; perf prints Rust like this
 */
bool pc_demangle_for_reading(struct pc_buffer *out, struct pc_bytes name);
