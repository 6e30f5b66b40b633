#include "formats/svg/colors.h"

#include <math.h>

enum { USUAL_LIGHTNESS = 73, RED_HUE = 4, BLUE_HUE = 214, LONGEST_HASHED_BYTES = 200 };

static const struct {
    const char *name;
    int hue, saturation;
} categories[PC_CATEGORY_COUNT] = {
    [PC_CATEGORY_OTHER] = {.name = "Other", .hue = 220, .saturation = 8},
    [PC_CATEGORY_NATIVE] = {.name = "Native", .hue = 30, .saturation = 88},
    [PC_CATEGORY_KERNEL] = {.name = "Kernel", .hue = 208, .saturation = 70},
    [PC_CATEGORY_JAVA] = {.name = "Java", .hue = 118, .saturation = 44},
    [PC_CATEGORY_JIT] = {.name = "JIT", .hue = 174, .saturation = 50},
    [PC_CATEGORY_SCRIPT] = {.name = "Script", .hue = 258, .saturation = 66},
};

/** In degrees and percent, as CSS has them. Not every program that shows an SVG knows hsl(). */
static uint32_t from_hsl(int hue, int saturation, int lightness) {
    static const int channel_degrees[] = {0, 240, 120};
    const int amplitude = saturation * PC_MIN(lightness, 100 - lightness);
    uint32_t color = 0;
    for (size_t i = 0; i < PC_COUNT(channel_degrees); i++) {
        const int degrees = (channel_degrees[i] + hue) % 360;
        const int slope = PC_MIN(degrees - 90, 270 - degrees), clamped = PC_MAX(-30, PC_MIN(slope, 30));
        color = color << 8 | (uint32_t)((lightness * 3000 - amplitude * clamped) * 255 / 300000);
    }
    return color;
}

/** From -range to range, and the same for one text on every machine. */
static int jitter(struct pc_bytes text, int range) {
    uint32_t hash = 0;
    for (size_t i = 0; i < PC_MIN(text.size, LONGEST_HASHED_BYTES); i++)
        hash = (uint32_t)((hash ^ text.data[i]) * UINT64_C(0x9e3779b1));
    return (int)((hash >> 16) % (uint32_t)(2 * range + 1)) - range;
}

const char *pc_svg_category_name(enum pc_category category) {
    return categories[category].name;
}

uint32_t pc_svg_category_color(enum pc_category category) {
    return from_hsl(categories[category].hue, categories[category].saturation, USUAL_LIGHTNESS);
}

uint32_t pc_svg_function_color(const struct pc_profile *profile, const struct pc_identity *function) {
    const struct pc_bytes name = pc_profile_text(profile, function->name);
    const int hue_shift = jitter(pc_module_name(profile, function->module), 11) + jitter(name, 4);
    return from_hsl(categories[function->category].hue + hue_shift, categories[function->category].saturation,
                    USUAL_LIGHTNESS + jitter(name, 6));
}

uint32_t pc_svg_change_color(double base, double changed) {
    if (base == changed)
        return PC_SVG_GREY;
    const double strength = fmin(2 * fabs(changed - base) / (fabs(changed) + fabs(base)), 1);
    return from_hsl(changed > base ? RED_HUE : BLUE_HUE, 88, 88 - (int)(22 * sqrt(strength)));
}
