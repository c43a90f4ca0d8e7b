// Reads the driver's copies and fills, judges what each exposes, and passes those of pageable memory on to be
// fixed.
#pragma once

#include "fixer/base/call.h"

// A copy is asynchronous if its call names a stream.
call_handler handle_upload;
call_handler handle_download;
call_handler handle_device_copy;
call_handler handle_unified_copy;
call_handler handle_copy_2d;
call_handler handle_copy_3d;
call_handler handle_fill;
call_handler handle_fill_2d;

// One whose ends are not looked at.
call_handler handle_other_copy;
