// Takes out of a symbol's name what changes while the function stays the same.
//
// A compiler adds suffixes to its copies of a function, a JIT marks the tier, and a script engine names the
// line. Without those, two builds or two runs give one name, the plain name:
//
//     hash.constprop.0                 hash
//     JS:*price /srv/a.js:11:3         JS:price /srv/a.js
//
// The plain name of a plain name is itself, so an output that holds plain names compares with its input.
#pragma once

#include "core/base/buffer.h"

/** The parts of a plain name. `file` points into the symbol. */
struct pc_plain_name {
    size_t stem_size;      // The name begins with its stem: "JS:price", without the file.
    struct pc_bytes file;  // The source file, if the name holds one.
    size_t position_size;  // An anonymous function's name ends in its position, as it has nothing else.
    size_t tier_mark_size; // The name ends in one of the marks of folded stacks, such as "_[j]".
};

/** Appends the plain name of `symbol`. `dots_are_scopes` is for Go, Java and the like, where "main.cold" is
 *  the function cold in the package main, and not the cold part of a function main. */
struct pc_plain_name pc_plain_name(struct pc_bytes symbol, bool dots_are_scopes, struct pc_buffer *out);

/** Appends a module's path without the folders that Android names at random as it installs an app. */
void pc_path_without_install_folder(struct pc_bytes path, struct pc_buffer *out);
/** The package of the Android app that the path lies in; empty if there is none. */
struct pc_bytes pc_android_package(struct pc_bytes path);
/** Appends a module's file name without its version or hash: "libz.so" for "libz.so.1.3". */
void pc_file_name_without_version(struct pc_bytes name, struct pc_buffer *out);
