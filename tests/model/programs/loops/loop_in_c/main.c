// The loop is in C, and the launch in another file.
#include <stdio.h>
void start(void);
void go(unsigned);
unsigned result(void);
int main(int argc, char **argv)
{
    start();
    for (unsigned step = 0; step < 600; step++) {
        go(step);
        if (argc > 1 && step % 70 == 69)
            printf("%u\n", result());
        if (argc > 1 && step == 555)
            break;
    }
    printf("%u\n", result());
    return 0;
}
