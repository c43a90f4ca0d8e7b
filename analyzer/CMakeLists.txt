file(GLOB detectors CONFIGURE_DEPENDS detectors/*.c)
cuadvise_layer(analyzer
    SOURCES analysis.c calls.c conflicts.c copy_costs.c critical_path.c dataflow.c explanation.c forecast.c
            gpu_clock.c gpu_resources.c launch_queues.c lifetimes.c ordering.c paths.c pending_accesses.c pinning.c places.c
            profile.c ranking.c replay.c stream_order.c timing.c verdict.c wait_ledger.c warnings.c what_if.c ${detectors}
    USES store)
