cuadvise_layer(verifier
    SOURCES baseline.c commands.c comparison.c judge.c narrowing.c outcome.c plans.c process.c products.c
            runs.c snapshot.c tokens.c tree.c trial.c verification.c workspace.c
    USES advisor
    LIBRARIES PkgConfig::LIBELF m)
