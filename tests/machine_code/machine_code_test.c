// Reads what nvcc makes of families.cu and calls.cu.
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/cubin/kernel_code.h"
#include "support/array.h"
#include "support/path.h"
#include "testing.h"

typedef ARRAY(struct kernel_code) kernel_list;

// A kernel of families.cu holds the instruction of the first row that its name starts with.
static const struct {
    const char *prefix;
    uint32_t instruction;
} families[] = {
    {"half_arithmetic", 0},
    {"integer_arithmetic", 0},
    {"empty_group", 0},
    {"hmma_volta", MATRIX_HMMA_FP16},
    {"hmma_fp16", MATRIX_HMMA_FP16},
    {"hmma_bf16", MATRIX_HMMA_BF16},
    {"hmma_sparse", MATRIX_HMMA_BF16},
    {"hmma_tf32", MATRIX_HMMA_TF32},
    {"imma", MATRIX_IMMA},
    {"bmma", MATRIX_BMMA},
    {"dmma", MATRIX_DMMA},
    {"qmma", MATRIX_QMMA},
    {"omma", MATRIX_OMMA},
    {"hgmma_fp16", MATRIX_HGMMA_FP16},
    {"hgmma_bf16", MATRIX_HGMMA_BF16},
    {"hgmma_tf32", MATRIX_HGMMA_TF32},
    {"igmma", MATRIX_IGMMA},
    {"bgmma", MATRIX_BGMMA},
    {"qgmma", MATRIX_QGMMA},
    {"utchmma", MATRIX_UTCHMMA},
    {"utcimma", MATRIX_UTCIMMA},
    {"utcqmma", MATRIX_UTCQMMA},
    {"utcomma", MATRIX_UTCOMMA},
};

static struct text image;
static kernel_list kernels;

static void keep_kernel(void *context, const struct kernel_code *kernel)
{
    array_push((kernel_list *)context, *kernel);
}

static bool read_image(const void *data, size_t bytes)
{
    struct cubin cubin;
    kernels.count = 0;
    if (!cubin_open(&cubin, data, bytes))
        return false;
    kernel_code_read(&cubin, keep_kernel, &kernels);
    return true;
}

static void read_file(const char *path)
{
    image.count = 0;
    assert_true(file_read(path, &image));
    assert_true(read_image(image.items, image.count));
}

static int free_image(void **state)
{
    (void)state;
    text_free(&image);
    array_free(&kernels);
    return 0;
}

static void assert_kernel(const char *symbol, uint32_t instructions, enum code_state state)
{
    array_each (kernel, &kernels) {
        if (!same_string(kernel->symbol, symbol))
            continue;
        if (kernel->matrix_instructions != instructions || kernel->state != state)
            fail_msg("%s has instructions %#x and state %d", symbol, kernel->matrix_instructions,
                     kernel->state);
        return;
    }
    fail_msg("%s is missing", symbol);
}

static uint32_t instruction_named_by(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (starts_with(symbol, families[i].prefix))
            return families[i].instruction;
    }
    return UINT32_MAX;
}

TEST(each_form_is_told_on_each_architecture)
{
    glob_t found;
    assert_int_equal(glob(CUBINS "/families_*.cubin", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        read_file(found.gl_pathv[i]);
        print_message("%s: %zu kernels\n", path_name(found.gl_pathv[i]), kernels.count);
        assert_kernel("half_arithmetic", 0, CODE_READ);
        array_each (kernel, &kernels)
            assert_kernel(kernel->symbol, instruction_named_by(kernel->symbol), CODE_READ);
    }
    globfree(&found);
}

static void assert_direct_calls(void)
{
    assert_int_equal(kernels.count, 6);
    assert_kernel("calls_matrix_function", MATRIX_IMMA, CODE_READ);
    assert_kernel("calls_it_through_recursion", MATRIX_IMMA, CODE_READ);
    assert_kernel("calls_plain_function", 0, CODE_READ);
    assert_kernel("calls_printf", 0, CODE_READ);
}

TEST(a_kernel_holds_the_functions_that_it_may_call)
{
    read_file(CUBINS "/calls_whole.cubin");
    assert_direct_calls();
    assert_kernel("calls_pointer", MATRIX_IMMA, CODE_READ);
}

TEST(calls_are_followed_into_other_sections)
{
    const char *paths[] = {CUBINS "/calls_separate_75.cubin", CUBINS "/calls_separate_90.cubin",
                           CUBINS "/calls_debug.cubin"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        read_file(paths[i]);
        assert_direct_calls();
        assert_kernel("takes_addresses", 0, CODE_READ);
        assert_kernel("calls_pointer", 0, CODE_CALLS_UNKNOWN);
    }
}

static void read_as(unsigned format_version, uint32_t flags)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)image.items;
    header->e_ident[EI_ABIVERSION] = format_version;
    header->e_flags = flags;
    assert_true(read_image(image.items, image.count));
}

TEST(older_architectures_have_none_and_newer_ones_are_unknown)
{
    read_file(CUBINS "/families_80.cubin");
    read_as(7, 80);
    assert_kernel("dmma", MATRIX_DMMA, CODE_READ);
    read_as(7, 61);
    assert_kernel("dmma", 0, CODE_READ);
    read_as(8, 130 << 8);
    assert_kernel("dmma", 0, CODE_OTHER_GPU);
    assert_kernel("half_arithmetic", 0, CODE_OTHER_GPU);
}

// Room for the image, with a page after it that faults.
struct fence {
    char *start;
    char *end;
    size_t mapped_bytes;
};

static struct fence fence_make(void)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t room_bytes = (image.count / page_bytes + 1) * page_bytes;
    char *start =
        mmap(NULL, room_bytes + page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(start, MAP_FAILED);
    assert_int_equal(mprotect(start + room_bytes, page_bytes, PROT_NONE), 0);
    return (struct fence){start, start + room_bytes, room_bytes + page_bytes};
}

TEST(a_truncated_image_gives_the_whole_answer_or_none)
{
    read_file(CUBINS "/calls_separate_90.cubin");
    struct fence fence = fence_make();
    size_t refusals = 0;
    assert_false(read_image(NULL, image.count));
    for (size_t bytes = 0; bytes < image.count; bytes++) {
        if (read_image(memcpy(fence.end - bytes, image.items, bytes), bytes))
            assert_direct_calls();
        else
            refusals++;
    }
    assert_true(refusals > image.count / 2);
    munmap(fence.start, fence.mapped_bytes);
}

TEST(a_corrupt_image_is_read_within_its_bounds)
{
    static const unsigned char changes[] = {0x01, 0x10, 0x80, 0xff};
    read_file(CUBINS "/calls_separate_90.cubin");
    struct fence fence = fence_make();
    char *copy = memcpy(fence.end - image.count, image.items, image.count);
    size_t refusals = 0;
    for (size_t i = 0; i < image.count * COUNT_OF(changes); i++) {
        size_t offset = i / COUNT_OF(changes);
        copy[offset] = (char)(image.items[offset] ^ changes[i % COUNT_OF(changes)]);
        refusals += !read_image(copy, image.count);
        array_each (kernel, &kernels)
            assert_true(strlen(kernel->symbol) < image.count && kernel->state < CODE_STATE_COUNT);
        copy[offset] = image.items[offset];
    }
    assert_in_range(refusals, 1, image.count);
    munmap(fence.start, fence.mapped_bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_told_on_each_architecture),
        cmocka_unit_test(a_kernel_holds_the_functions_that_it_may_call),
        cmocka_unit_test(calls_are_followed_into_other_sections),
        cmocka_unit_test(older_architectures_have_none_and_newer_ones_are_unknown),
        cmocka_unit_test(a_truncated_image_gives_the_whole_answer_or_none),
        cmocka_unit_test(a_corrupt_image_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, free_image);
}
