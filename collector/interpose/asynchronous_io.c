// The C library does this I/O on threads that block all signals. A request in guarded memory would kill them.
#include <aio.h>

#include "collector/guard/guard_policy.h"
#include "inject/macros.h"
#include "inject/next_symbol.h"

#define INTERPOSE(name, parameters, arguments)                     \
    EXPORTED int name parameters                                   \
    {                                                              \
        guard_policy_give_up("the program uses asynchronous I/O"); \
        return NEXT(name) arguments;                               \
    }

// clang-format off
INTERPOSE(aio_read, (struct aiocb *request), (request))
INTERPOSE(aio_write, (struct aiocb *request), (request))
INTERPOSE(aio_read64, (struct aiocb64 *request), (request))
INTERPOSE(aio_write64, (struct aiocb64 *request), (request))
INTERPOSE(lio_listio, (int mode, struct aiocb *const requests[__restrict_arr], int count, struct sigevent *notice),
          (mode, requests, count, notice))
INTERPOSE(lio_listio64,
          (int mode, struct aiocb64 *const requests[__restrict_arr], int count, struct sigevent *notice),
          (mode, requests, count, notice))
// clang-format on
