file(GLOB detectors CONFIGURE_DEPENDS detectors/*.c)
cuadvise_layer(analyzer
    SOURCES analysis.c calls.c conflicts.c dataflow.c explanation.c gpu_clock.c gpu_resources.c lifetimes.c
            ordering.c paths.c pending_accesses.c places.c ranking.c replay.c stream_order.c timing.c verdict.c
            wait_ledger.c warnings.c ${detectors}
    USES store)
