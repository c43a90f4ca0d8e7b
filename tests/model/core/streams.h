// CUDA's rules for the order of work: streams, the legacy stream's turns with the blocking ones, events, and
// graphs that are captured from one stream.
#pragma once

#include "work.h"

// Every function takes CU_STREAM_LEGACY and CU_STREAM_PER_THREAD too, and NULL for the first.
CUresult stream_create(CUstream *handle, unsigned flags);
CUresult stream_destroy(CUstream handle);
CUresult stream_get_flags(CUstream handle, unsigned *flags);

// Takes the work over, even if it fails.
CUresult stream_add(CUstream handle, struct work *work);
CUresult stream_wait(CUstream handle);
CUresult stream_query(CUstream handle);

struct frontier streams_all_work(void);
CUresult streams_wait_for_all(void);
void streams_destroy_all(void);

CUresult event_create(CUevent *event);
CUresult event_destroy(CUevent event);
CUresult event_record(CUevent event, CUstream handle);
CUresult event_join(CUevent event, CUstream handle);
CUresult event_wait(CUevent event);
CUresult event_query(CUevent event);

CUresult capture_begin(CUstream handle);
CUresult capture_end(CUstream handle, CUgraph *graph);
bool capture_is_open(CUstream handle);

// After a launch into a capture has been refused, all that it holds is lost.
void capture_spoil(CUstream handle);
