// The evidence around a copy or a memset: lets the driver at guarded memory, and guards it afterwards.
#pragma once

#include "inject/call.h"

void transfers_before(struct call *call, bool may_launch);
void transfers_after(struct call *call);
