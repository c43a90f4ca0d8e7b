#include "fixer/reach/images.h"

#include "testing.h"

TEST(ptx_shows_what_its_kernels_may_do)
{
    assert_int_equal(image_traits(".version 8.0\n.entry plain() { ret; }", 90), 0);
    assert_int_equal(image_traits(".version 8.0\n.extern .func vprintf();", 90), IMAGE_MAY_PRINT);
    assert_int_equal(image_traits(".version 8.0\n.extern .func __cudaCDP2LaunchDeviceV2();", 90),
                     IMAGE_GIVES_WORK);
    assert_int_equal(image_traits(".version 8.0\n.extern .func cudaGraphLaunch();", 90), IMAGE_GIVES_WORK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_shows_what_its_kernels_may_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
