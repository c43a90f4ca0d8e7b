// The lines of a script, with each CPython on PATH that the collector knows.
#include "recorded_stacks.h"

static void write_script(void)
{
    scratch_write("script.py", "import ctypes, threading\n"
                               "driver = ctypes.CDLL('libcuda.so.1')\n"
                               "def größe(_):\n"
                               "    driver.cuCtxSynchronize()\n"
                               "def steps():\n"
                               "    yield größe(0)\n"
                               "class Waiter:\n"
                               "    def __init__(self):\n"
                               "        list(map(größe, [0]))\n"
                               "def main():\n"
                               "    driver.cuInit(0)\n"
                               "    for _ in range(100):\n"
                               "        Waiter()\n"
                               "    next(steps())\n"
                               "    thread = threading.Thread(target=größe, args=[0])\n"
                               "    thread.start()\n"
                               "    thread.join()\n"
                               "main()\n");
}

// The loop has the interpreter specialize its calls.
TEST(a_wait_has_the_lines_of_its_script)
{
    const char *loop = "";
    size_t tried = 0;
    write_script();
    for (int i = 0; i < 100; i++)
        loop = arena_format(&scratch_arena, "%sgröße:4 __init__:9 main:13\n", loop);
    for (int minor = 10; minor <= 14; minor++) {
        if (scratch_run("python3.%d -c 'import ctypes, sys; assert not sys.abiflags'", minor).status != 0)
            continue;
        print_message("python3.%d\n", minor);
        expect_status(0, RECORD "python3.%d script.py", minor);
        assert_contains(stacks_of_waits(FRAME_SCRIPT),
                        arena_format(&scratch_arena, "%sgröße:4 steps:6 main:14\ngröße:4 run:", loop));
        tried++;
    }
    if (tried == 0)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_has_the_lines_of_its_script),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
