// Programs for the stand-in driver that tell what the delay library did to them.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "standin.h"

#define PRODUCER ((CUstream)3)
#define CONSUMER ((CUstream)4)

static void do_nothing(void **arguments)
{
    (void)arguments;
}

static void launch(CUstream stream)
{
    static struct standin_kernel kernel = {"_Z4idlev", 0, do_nothing};
    cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
}

static void print_delayed_streams(void)
{
    launch(NULL);
    standin_launch_per_thread();
    launch(PRODUCER);
    launch(CONSUMER);
    launch(STANDIN_CAPTURING_STREAM);
    printf("legacy %d, per thread %d, producer %d, consumer %d, capturing %d\n",
           standin_delay_ns(CU_STREAM_LEGACY) > 0, standin_delay_ns(CU_STREAM_PER_THREAD) > 0,
           standin_delay_ns(PRODUCER) > 0, standin_delay_ns(CONSUMER) > 0,
           standin_delay_ns(STANDIN_CAPTURING_STREAM) > 0);
}

static void launch_a_million(void)
{
    const unsigned long long second_ns = 1000000000;
    unsigned long long early_ns = 0;
    for (int i = 0; i < 1000000; i++) {
        launch(PRODUCER);
        early_ns = i < 10000 ? standin_delay_ns(PRODUCER) : early_ns;
    }
    unsigned long long in_loop_ns = standin_delay_ns(PRODUCER);
    bool is_bounded = in_loop_ns < second_ns;
    launch(CONSUMER);
    printf("bounded %d, late in the loop %d, after it %llu ms\n", is_bounded, in_loop_ns > early_ns,
           standin_delay_ns(CONSUMER) / 1000000);
}

static void use_one_stream(void)
{
    launch(PRODUCER);
    launch(PRODUCER);
    puts("fresh");
}

// Without the wait, the consumer reads too early if the producer is held up for longer.
static void race(bool waits)
{
    launch(PRODUCER);
    launch(CONSUMER);
    puts(waits || standin_delay_ns(PRODUCER) <= standin_delay_ns(CONSUMER) ? "fresh" : "stale");
}

int main(int count, char **arguments)
{
    if (count != 2 || cuInit(0) != CUDA_SUCCESS)
        return 2;
    if (strcmp(arguments[1], "streams") == 0)
        print_delayed_streams();
    else if (strcmp(arguments[1], "million") == 0)
        launch_a_million();
    else if (strcmp(arguments[1], "serial") == 0)
        use_one_stream();
    else
        race(strcmp(arguments[1], "waits") == 0);
    return 0;
}
