#include "collector/cubin/instructions.h"

#include <string.h>

#include "inject/macros.h"
#include "vocabulary.h"

// Architectures that agree on the encodings below. An opcode may mean something else in another generation:
// Volta's HMMA is Hopper's VIADD.
enum generation {
    VOLTA = 1 << 0,
    TURING = 1 << 1,
    AMPERE = 1 << 2,
    ADA = 1 << 3,
    HOPPER = 1 << 4,
    BLACKWELL_100 = 1 << 5,
    BLACKWELL_120 = 1 << 6,
    SINCE_AMPERE = AMPERE | ADA | HOPPER | BLACKWELL_100 | BLACKWELL_120,
};

static const struct {
    unsigned architecture;
    enum generation generation;
} architectures[] = {
    {70, VOLTA},          {72, VOLTA},          {75, TURING},         {80, AMPERE},
    {86, AMPERE},         {87, AMPERE},         {88, AMPERE},         {89, ADA},
    {90, HOPPER},         {100, BLACKWELL_100}, {101, BLACKWELL_100}, {103, BLACKWELL_100},
    {110, BLACKWELL_100}, {120, BLACKWELL_120}, {121, BLACKWELL_120},
};

// The opcode is an instruction's lowest 12 bits. The other fields are given by their lowest bit.
enum {
    CALL_REGISTER = 0x343,
    CALL_ADDRESS = 0x943, // or with UNIFORM_BIT, the address in a uniform register
    CALL_CONSTANT = 0xb43,
    DESTINATION_FIELD = 16,
    UNIFORM_BIT = 91,
    ZERO_REGISTER = 0xff,
};

// The first row that matches counts. One with a `bit` matches only if that is set.
static const struct encoding {
    uint16_t opcode;
    uint8_t generations;
    uint8_t bit;
    enum matrix_instruction instruction;
} encodings[] = {
    {0x236, VOLTA | TURING, 0, MATRIX_HMMA_FP16},
    {0x23c, SINCE_AMPERE, 82, MATRIX_HMMA_BF16},
    {0x23c, SINCE_AMPERE, 83, MATRIX_HMMA_TF32},
    {0x23c, TURING | SINCE_AMPERE, 0, MATRIX_HMMA_FP16},
    {0x237, VOLTA | TURING | SINCE_AMPERE, 0, MATRIX_IMMA},
    {0x23d, TURING | AMPERE | ADA | HOPPER, 0, MATRIX_BMMA},
    {0x23f, SINCE_AMPERE, 0, MATRIX_DMMA},
    {0x27a, ADA | BLACKWELL_120, 0, MATRIX_QMMA},
    {0x47a, BLACKWELL_120, 0, MATRIX_QMMA}, // with scale factors
    {0x47f, BLACKWELL_120, 0, MATRIX_OMMA},
    // Both matrices in shared memory.
    {0x9f0, HOPPER, 76, MATRIX_HGMMA_BF16},
    {0x9f0, HOPPER, 77, MATRIX_HGMMA_TF32},
    {0x9f0, HOPPER, 0, MATRIX_HGMMA_FP16},
    {0x9f1, HOPPER, 0, MATRIX_IGMMA},
    {0x9f2, HOPPER, 0, MATRIX_BGMMA},
    {0x9f3, HOPPER, 0, MATRIX_QGMMA},
    {0x5ea, BLACKWELL_100, 63, MATRIX_UTCOMMA},
    {0x5ea, BLACKWELL_100, 73, MATRIX_UTCQMMA},
    {0x5ea, BLACKWELL_100, 72, MATRIX_UTCIMMA},
    {0x5ea, BLACKWELL_100, 0, MATRIX_UTCHMMA},
    {0xdea, BLACKWELL_100, 0, MATRIX_UTCQMMA}, // with scale factors
    // The first matrix in registers, or in tensor memory.
    {0xdf0, HOPPER, 76, MATRIX_HGMMA_BF16},
    {0xdf0, HOPPER, 77, MATRIX_HGMMA_TF32},
    {0xdf0, HOPPER, 0, MATRIX_HGMMA_FP16},
    {0xdf1, HOPPER, 0, MATRIX_IGMMA},
    {0xdf2, HOPPER, 0, MATRIX_BGMMA},
    {0xdf3, HOPPER, 0, MATRIX_QGMMA},
    {0x9ea, BLACKWELL_100, 63, MATRIX_UTCOMMA},
    {0x9ea, BLACKWELL_100, 73, MATRIX_UTCQMMA},
    {0x9ea, BLACKWELL_100, 72, MATRIX_UTCIMMA},
    {0x9ea, BLACKWELL_100, 0, MATRIX_UTCHMMA},
    {0xfea, BLACKWELL_100, 0, MATRIX_UTCQMMA}, // with scale factors
};

bool decoder_init(struct decoder *decoder, unsigned architecture)
{
    memset(decoder, 0, sizeof *decoder);
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (architectures[i].architecture == architecture)
            decoder->generation = architectures[i].generation;
    }
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].generations & decoder->generation)
            decoder->is_of_interest[encodings[i].opcode] = true;
    }
    decoder->is_of_interest[CALL_REGISTER] = true;
    decoder->is_of_interest[CALL_ADDRESS] = true;
    decoder->is_of_interest[CALL_CONSTANT] = true;
    return decoder->generation != 0;
}

static unsigned opcode_of(const unsigned char *instruction)
{
    return (instruction[0] | instruction[1] << 8) & (OPCODE_COUNT - 1);
}

static bool has_bit(const unsigned char *instruction, unsigned bit)
{
    return instruction[bit / 8] >> bit % 8 & 1;
}

static uint32_t matrix_instruction_of(const struct decoder *decoder, const unsigned char *instruction)
{
    unsigned opcode = opcode_of(instruction);
    for (const struct encoding *row = encodings; row < encodings + COUNT_OF(encodings); row++) {
        if (row->opcode == opcode && row->generations & decoder->generation &&
            (row->bit == 0 || has_bit(instruction, row->bit)))
            return row->instruction;
    }
    return 0;
}

// The compiler may end a group of wgmma of any type with an FP16 one that has no result.
static bool only_ends_group(uint32_t kind, const unsigned char *instruction)
{
    return kind == MATRIX_HGMMA_FP16 && instruction[DESTINATION_FIELD / 8] == ZERO_REGISTER;
}

static void add_instruction(struct code_summary *summary, const struct decoder *decoder,
                            const unsigned char *instruction)
{
    unsigned opcode = opcode_of(instruction);
    if (opcode == CALL_ADDRESS && !has_bit(instruction, UNIFORM_BIT)) {
        summary->calls_by_name = true;
    } else if (opcode == CALL_ADDRESS || opcode == CALL_REGISTER || opcode == CALL_CONSTANT) {
        summary->calls_by_pointer = true;
    } else {
        uint32_t kind = matrix_instruction_of(decoder, instruction);
        if (!only_ends_group(kind, instruction))
            summary->matrix_instructions |= kind;
    }
}

struct code_summary decoder_summarize(const struct decoder *decoder, const unsigned char *code, size_t bytes)
{
    struct code_summary summary = {0};
    for (size_t offset = 0; offset + INSTRUCTION_BYTES <= bytes; offset += INSTRUCTION_BYTES) {
        if (decoder->is_of_interest[opcode_of(code + offset)])
            add_instruction(&summary, decoder, code + offset);
    }
    return summary;
}
