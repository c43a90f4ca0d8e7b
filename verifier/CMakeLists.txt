# libdw depends on libelf, so its package brings it along.
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)

cuadvise_layer(verifier
    SOURCES baseline.c commands.c comparison.c judge.c process.c products.c runs.c snapshot.c tokens.c tree.c
            trial.c verification.c workspace.c
    USES advisor
    LIBRARIES PkgConfig::LIBELF m)
