// The length of an x86-64 instruction, and where it leads.
#include "collector/hook/machine.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#include <string.h>

// What follows each opcode:
//
//   .  nothing        m  a ModRM operand      b  1 byte       z  4 bytes, or 2     w  2 bytes
//   r  a near target  B  both m and b         Z  m and z      v  as z, or 8        e  3 bytes
//   R  a far target   t  m, and b for a test  T  m, and z     o  an address        p  it is a prefix
// clang-format off
static const char first_operands[] =
    "mmmmbz??mmmmbz??" "mmmmbz??mmmmbz??" "mmmmbzp?mmmmbzp?" "mmmmbzp?mmmmbzp?"
    "pppppppppppppppp" "................" "???mppppzZbB...." "rrrrrrrrrrrrrrrr"
    "BZ?Bmmmmmmmmmmmm" "..........?....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.??BZe.w.?b?." "mmmm???.mmmmmmmm" "rrrrbbbbRR?r...." "p?pp..tT......mm";
static const char second_operands[] =
    "mmmm?.....?.?m.B" "mmmmmmmmmmmmmmmm" "mmmm????mmmmmmmm" "......?.????????"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mm??mmmm"
    "RRRRRRRRRRRRRRRR" "mmmmmmmmmmmmmmmm" "...mBm??...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

// Unwinders and debuggers know the return from a signal handler by these bytes, so it is left as it is.
static const char signal_return[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";

enum {
    MOST_PREFIXES = 14,
    LOAD_ADDRESS = 0x8d,
    SECOND_MAP = 0x100, // an opcode's map is in its high byte
};

struct reading {
    struct instruction instruction;
    unsigned char *next;
    unsigned opcode;
    unsigned extension; // of the opcode, in the ModRM byte
    bool has_short_operands;
    bool has_short_addresses;
    bool is_wide;
};

static void read_prefixes(struct reading *reading)
{
    for (int i = 0; i < MOST_PREFIXES && first_operands[*reading->next] == 'p'; i++) {
        unsigned prefix = *reading->next++;
        reading->has_short_operands |= prefix == 0x66;
        reading->has_short_addresses |= prefix == 0x67;
        reading->is_wide = (prefix & 0xf8) == 0x48;
    }
}

static void read_opcode(struct reading *reading)
{
    const unsigned char *bytes = reading->next;
    unsigned map = 0;
    if (bytes[0] == 0x0f) {
        map = bytes[1] == 0x38 ? 2 : bytes[1] == 0x3a ? 3 : 1;
        reading->next += map == 1 ? 1 : 2;
    } else if (bytes[0] == 0xc5) { // the short VEX prefix
        map = 1;
        reading->next += 2;
    } else if (bytes[0] == 0xc4) { // the long one
        map = bytes[1] & 0x1f;
        reading->next += 3;
    } else if (bytes[0] == 0x62) { // EVEX
        map = bytes[1] & 0x07;
        reading->next += 4;
    }
    reading->opcode = map << 8 | *reading->next++;
}

static char operands_of(unsigned opcode)
{
    static const char later_maps[] = "??mB?mm";
    if (opcode < SECOND_MAP)
        return first_operands[opcode];
    if (opcode < 2 * SECOND_MAP)
        return second_operands[opcode - SECOND_MAP];
    return opcode >> 8 < sizeof later_maps - 1 ? later_maps[opcode >> 8] : '?';
}

static void read_modrm(struct reading *reading)
{
    unsigned modrm = *reading->next++;
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    reading->extension = modrm >> 3 & 7;
    if (mode == 0 && base == 5)
        reading->instruction.offset_index = (unsigned)(reading->next - reading->instruction.address);
    if (mode != 3 && base == 4)
        base = *reading->next++ & 7;
    if (mode == 1)
        reading->next += 1;
    else if (mode == 2 || (mode == 0 && base == 5))
        reading->next += 4;
}

static int32_t read_offset(const unsigned char *address)
{
    int32_t offset;
    memcpy(&offset, address, sizeof offset);
    return offset;
}

static void read_target(struct reading *reading, bool is_far)
{
    int32_t offset = is_far ? read_offset(reading->next) : (*reading->next ^ 0x80) - 0x80;
    reading->next += is_far ? sizeof offset : 1;
    reading->instruction.target = reading->next + offset;
}

// False for an opcode that is not known.
static bool read_operands(struct reading *reading)
{
    unsigned word_bytes = reading->has_short_operands && !reading->is_wide ? 2 : 4;
    char operands = operands_of(reading->opcode);
    if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 't' || operands == 'T')
        read_modrm(reading);
    bool is_test = reading->extension < 2;
    if (operands == 'b' || operands == 'B' || (operands == 't' && is_test))
        reading->next += 1;
    else if (operands == 'z' || operands == 'Z' || (operands == 'T' && is_test))
        reading->next += word_bytes;
    else if (operands == 'r' || operands == 'R')
        read_target(reading, operands == 'R');
    else if (operands == 'v')
        reading->next += reading->is_wide ? 8 : word_bytes;
    else if (operands == 'o')
        reading->next += reading->has_short_addresses ? 4 : 8;
    else if (operands == 'w' || operands == 'e')
        reading->next += operands == 'w' ? 2 : 3;
    return operands != '?' && operands != 'p';
}

static enum instruction_kind kind_of(const struct reading *reading)
{
    switch (reading->opcode) {
    case SECOND_MAP | 0x05:
        return INSTRUCTION_SYSTEM_CALL;
    case SECOND_MAP | 0x1f:
        return INSTRUCTION_PADDING;
    case 0xe8:
        return INSTRUCTION_CALL;
    case 0xe9:
    case 0xeb:
        return INSTRUCTION_JUMP;
    case 0xc2:
    case 0xc3:
        return INSTRUCTION_RETURN;
    case 0xf4:
        return INSTRUCTION_HALT;
    case SECOND_MAP | 0x0b: // ud2
    case 0xca ... 0xcf:     // far returns and interrupts
    case 0xe0 ... 0xe3:     // branches that have no far form
    case SECOND_MAP | 0x1e: // endbr64
        return INSTRUCTION_FIXED;
    case 0xc7: // 7 is xbegin
        return reading->extension == 0 ? INSTRUCTION_MOVABLE : INSTRUCTION_FIXED;
    case 0xff: // 2 and 3 are calls
        if (reading->extension == 4 || reading->extension == 5)
            return INSTRUCTION_INDIRECT_JUMP;
        return reading->extension == 2 || reading->extension == 3 ? INSTRUCTION_FIXED : INSTRUCTION_MOVABLE;
    default:
        return INSTRUCTION_MOVABLE;
    }
}

static bool starts_with(const unsigned char *code, const char *pattern, size_t bytes)
{
    size_t same = 0;
    while (same < bytes && code[same] == (unsigned char)pattern[same])
        same++;
    return same == bytes;
}

#define STARTS_WITH(code, pattern) starts_with(code, pattern, sizeof(pattern) - 1)

struct instruction machine_decode(unsigned char *address)
{
    if (STARTS_WITH(address, signal_return))
        return (struct instruction){address, .bytes = sizeof signal_return - 1, .kind = INSTRUCTION_RETURN};
    struct reading reading = {.instruction.address = address, .next = address};
    read_prefixes(&reading);
    read_opcode(&reading);
    reading.instruction.kind = read_operands(&reading) ? kind_of(&reading) : INSTRUCTION_UNKNOWN;
    reading.instruction.bytes = (unsigned)(reading.next - address);
    if (reading.opcode == LOAD_ADDRESS && reading.instruction.offset_index != 0)
        reading.instruction.table =
            (const int32_t *)(reading.next + read_offset(reading.next - sizeof(int32_t)));
    return reading.instruction;
}

static __m128i matches(__m128i bytes, unsigned char mask, unsigned char pattern)
{
    return _mm_cmpeq_epi8(_mm_and_si128(bytes, _mm_set1_epi8((char)mask)), _mm_set1_epi8((char)pattern));
}

// A bit for each of 16 places at which there is e8, e9, 0f 8x or 0f 05.
static unsigned find_opcodes(const unsigned char *address)
{
    __m128i first = _mm_loadu_si128((const __m128i *)address);
    __m128i second = _mm_loadu_si128((const __m128i *)(address + 1));
    __m128i is_in_second_map = _mm_or_si128(matches(second, 0xf0, 0x80), matches(second, 0xff, 0x05));
    return (unsigned)_mm_movemask_epi8(_mm_or_si128(
        matches(first, 0xfe, 0xe8), _mm_and_si128(matches(first, 0xff, 0x0f), is_in_second_map)));
}

// It reads a little beyond the end, where a library has its data.
struct instruction machine_skim(unsigned char *address, unsigned char *end)
{
    unsigned places = 0;
    while (address < end && (places = find_opcodes(address)) == 0)
        address += sizeof(__m128i);
    address += places != 0 ? __builtin_ctz(places) : 0;
    if (address >= end)
        return (struct instruction){end};
    if (address[0] == 0x0f && address[1] == 0x05)
        return (struct instruction){address, .kind = INSTRUCTION_SYSTEM_CALL};
    struct reading reading = {.next = address + (address[0] == 0x0f ? 2 : 1)};
    read_target(&reading, true);
    return (struct instruction){address, reading.instruction.target};
}

// The return from a signal handler is listed a byte early, as unwinders look before a return address.
unsigned char *machine_function_start(unsigned char *listed)
{
    return STARTS_WITH(listed + 1, signal_return) ? listed + 1 : listed;
}

// It starts by testing bit 3 of the flag. The rest of the pattern moves the number and two arguments.
bool machine_is_cancellation_gate(const unsigned char *function)
{
    const size_t branch_bytes = 6;
    function += STARTS_WITH(function, "\xf3\x0f\x1e\xfa") ? 4 : 0;
    function += STARTS_WITH(function, "\x8b\x07") ? 2 : 0;
    return STARTS_WITH(function, "\xf6\x07\x08\x0f\x85") &&
           STARTS_WITH(function + 3 + branch_bytes, "\x49\x89\xfb\x48\x89\xf0\x48\x89\xd7\x48\x89\xce");
}
#endif
