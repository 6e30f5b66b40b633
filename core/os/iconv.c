// Decodes UTF-16 on the systems that have iconv(): all but Windows.
#include "core/os/system.h"

#include <iconv.h>
#include <string.h>

ptrdiff_t pc_os_utf16_to_utf8(const uint8_t **input, size_t *size, bool big_endian, uint8_t *to,
                              size_t room) {
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr)
        return -1;
    char *from, *end = (char *)to;
    memcpy(&from, input, sizeof from); // iconv() does not write there, though its type lacks `const`.
    iconv(converter, &from, size, &end, &room);
    iconv_close(converter);
    *input = (const uint8_t *)from;
    return end - (char *)to;
}
