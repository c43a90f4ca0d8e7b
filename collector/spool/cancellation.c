#include "collector/spool/cancellation.h"

#include <poll.h>
#include <pthread.h>
#include <stddef.h>

// A signal that is already on its way ends the thread within the next cancellation point, even if
// cancellation is disabled by then. That point does not return before the signal has arrived.
static void wait_for_signal_on_its_way(void)
{
    poll(NULL, 0, 0);
}

struct cancellation cancellation_hold(void)
{
    struct cancellation before;
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &before.type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.state);
    if (before.type == PTHREAD_CANCEL_ASYNCHRONOUS)
        wait_for_signal_on_its_way();
    return before;
}

// The type comes last: a thread that pthread_setcancelstate ends does not get PTHREAD_CANCELED as its result.
void cancellation_restore(struct cancellation before)
{
    pthread_setcancelstate(before.state, NULL);
    if (before.type != PTHREAD_CANCEL_DEFERRED)
        pthread_setcanceltype(before.type, NULL);
}
