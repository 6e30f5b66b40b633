// The colours of the picture, as 0xRRGGBB. They are those of the HTML flame graph in its light theme, and all
// are light enough for dark text.
#pragma once

#include "core/model/identity.h"

enum { PC_SVG_GREY = 0xe4e4e2 };

/** Such as "Kernel". */
const char *pc_svg_category_name(enum pc_category category);
uint32_t pc_svg_category_color(enum pc_category category);
/** The hue tells the category and varies with the module; the lightness varies with the function. */
uint32_t pc_svg_function_color(const struct pc_profile *profile, const struct pc_identity *function);
/** Red for growth and blue for shrinkage, at full strength from a factor of three. */
uint32_t pc_svg_change_color(double base, double changed);
