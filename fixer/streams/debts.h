// A skipped wait is a debt: an event in the stream, where the wait would have been. Paying waits for that
// event, and so for exactly the work that the program meant, whatever has been queued since.
#pragma once

#include "fixer/streams/streams.h"

// False if the wait has to be made after all.
bool debt_incur(struct stream *stream, const struct site *site);

bool debts_exist(void);
bool debts_were_incurred(void);

// Any thread may pay, also one without a context. If that work has failed, the program is ended.
void debts_pay(void);

// Also waits for the threads that are paying, before a call after which they may not: a thread that reads a
// clock knows nothing of a capture, or of the context's end.
void debts_pay_with_others(void);

// Before a call that gives a stream work, which has to follow all that is owed. Returns the stream for
// `work_end`, or NULL if streams are not followed.
struct stream *work_begin(CUstream handle);
void work_end(struct stream *stream, unsigned exposure);

// Whether all work that has not ended, apart from that in this stream, is owed. The stream may be NULL.
bool debts_cover_all_but(const struct stream *excepted);
