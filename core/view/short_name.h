// Shortens the names of functions for a place with little room, and keeps them apart.
//
// A name loses what tells least, step by step, until it fits: its return type, the scopes of its arguments,
// its template arguments, its parameters, and then its outer scopes. The type and the method stay to the end:
//
//     void game::World<std::pair<int, int> >::step<float>(std::string const&) const
//     game::World<pair<..> >::step<float>(string const&) const
//     game::World<..>::step<..>(string const&) const
//     game::World<..>::step<..>
//     World::step
//
// Two functions that would then look alike each get the word in which they differ, as in "World::step
// [float]", or else a number. This knows C++, Rust, Java and Go; any other name is cut in the middle.
#pragma once

#include "core/view/short_name_forms.h"

struct pc_short_name {
    struct pc_bytes name;
    size_t width;          // In columns. 0 asks for a function's briefest form, such as "World::step", uncut.
    struct pc_bytes shown; // The result: `name` itself, or a text in the arena.
};

/** Sets each `shown`. Different names are never shown alike, even if that takes more than a tiny width. */
void pc_shorten_names(struct pc_arena *arena, enum pc_name_kind kind, struct pc_short_name *names,
                      size_t count);
