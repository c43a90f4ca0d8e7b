// Keeps pthread_cancel from ending a thread while the collector runs on it.
//
// The collector and its unwinder call functions that are cancellation points, at places where the program has
// none. And before glibc 2.41, a thread in a call such as read() can be cancelled at any instruction. It
// would end with the loader's lock, or one of ours. Blocking signals does not prevent that: any call that
// sets the whole mask, as libunwind's do, unblocks the C library's signal for cancellation.
#pragma once

struct cancellation {
    int state;
    int type;
};

// May be nested. A thread that is just being cancelled may end in either of these.
struct cancellation cancellation_hold(void);
void cancellation_restore(struct cancellation before);
