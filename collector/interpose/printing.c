// The driver prints what kernels passed to printf during a wait, and then flushes it.
#include <stdio.h>

#include "collector/stacks/loaded_modules.h"
#include "inject/next_symbol.h"

EXPORTED int fflush(FILE *stream)
{
    if (stream != stderr && loaded_modules_is_driver(__builtin_return_address(0)))
        collector.print_count++;
    return NEXT(fflush)(stream);
}
