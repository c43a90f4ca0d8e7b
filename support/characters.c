#include "support/characters.h"

#include "support/array.h"

enum {
    LAST_CODE = 0x10ffff
};

struct character character_at(const char *text)
{
    static const uint32_t least_code_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const struct character single = {bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return single;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return single;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_code_of_length[length] || code > LAST_CODE || is_surrogate)
        return single;
    return (struct character){code, length};
}

bool character_is_control(struct character character)
{
    static const struct {
        uint32_t first;
        uint32_t last;
    } ranges[] = {
        {0x0000, 0x001f}, // C0
        {0x007f, 0x009f}, // DEL and C1, where U+009B starts an escape sequence
        {0x061c, 0x061c}, // the Arabic letter mark
        {0x200e, 0x200f}, // the marks for left-to-right and right-to-left
        {0x2028, 0x202e}, // the line and paragraph separators, embeddings and overrides
        {0x2066, 0x2069}, // isolates
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && character.code >= ranges[i].first; i++) {
        if (character.code <= ranges[i].last)
            return true;
    }
    return false;
}
