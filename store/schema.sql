-- A cuadvise recording. docs/recording.md explains each table, and the numbers in the coded columns.
-- In every table, id counts up from 0.

CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    command TEXT NOT NULL,
    folder TEXT NOT NULL,
    host TEXT NOT NULL,
    unix_time INTEGER NOT NULL,
    exit_status INTEGER NOT NULL
);

CREATE TABLE message (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE name (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    executable TEXT NOT NULL,
    pid INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    lost_records INTEGER NOT NULL
);

CREATE TABLE thread (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    tid INTEGER NOT NULL
);

CREATE TABLE device (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    multiprocessors INTEGER NOT NULL,
    threads_per_multiprocessor INTEGER NOT NULL,
    blocks_per_multiprocessor INTEGER NOT NULL,
    registers_per_multiprocessor INTEGER NOT NULL,
    shared_bytes_per_multiprocessor INTEGER NOT NULL,
    reserved_shared_bytes INTEGER NOT NULL,
    compute_capability INTEGER NOT NULL,
    copy_engines INTEGER NOT NULL
);

CREATE TABLE cost (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    picoseconds INTEGER NOT NULL
);

CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    flags INTEGER NOT NULL
);

-- Since format 3.
CREATE TABLE rank (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    number INTEGER NOT NULL,
    job_size INTEGER NOT NULL
);

-- Since format 2.
CREATE TABLE line_run (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES file,
    first_line INTEGER NOT NULL,
    last_line INTEGER NOT NULL
);

CREATE TABLE frame (
    id INTEGER PRIMARY KEY,
    function INTEGER NOT NULL REFERENCES name,
    module INTEGER NOT NULL REFERENCES name,
    offset INTEGER NOT NULL,
    file INTEGER NOT NULL REFERENCES file,
    line INTEGER NOT NULL,
    source INTEGER NOT NULL REFERENCES name,
    flags INTEGER NOT NULL
);

CREATE TABLE stack_frame (
    id INTEGER PRIMARY KEY,
    stack INTEGER NOT NULL,
    frame INTEGER NOT NULL REFERENCES frame
);

CREATE TABLE stream (
    id INTEGER PRIMARY KEY,
    context INTEGER NOT NULL,
    kind INTEGER NOT NULL
);

CREATE TABLE allocation (
    id INTEGER PRIMARY KEY,
    address INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    flags INTEGER NOT NULL
);

CREATE TABLE event (
    id INTEGER PRIMARY KEY,
    operation INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    overhead_ns INTEGER NOT NULL,
    thread INTEGER NOT NULL REFERENCES thread,
    stack INTEGER NOT NULL,
    name INTEGER NOT NULL REFERENCES name,
    driver_name INTEGER NOT NULL REFERENCES name,
    context INTEGER NOT NULL,
    stream INTEGER NOT NULL REFERENCES stream,
    object INTEGER NOT NULL,
    other INTEGER NOT NULL
);

CREATE TABLE touch (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES event,
    allocation INTEGER NOT NULL REFERENCES allocation,
    offset INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    row_bytes INTEGER NOT NULL,
    flags INTEGER NOT NULL
);

-- Since format 3.
CREATE TABLE tie (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES event,
    key INTEGER NOT NULL,
    roles INTEGER NOT NULL
);

CREATE TABLE work (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES event,
    kind INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    size INTEGER NOT NULL,
    name INTEGER NOT NULL REFERENCES name,
    device INTEGER NOT NULL,
    block_threads INTEGER NOT NULL,
    registers INTEGER NOT NULL,
    shared_bytes INTEGER NOT NULL
);

CREATE TABLE kernel (
    id INTEGER PRIMARY KEY,
    name INTEGER NOT NULL REFERENCES name,
    symbol INTEGER NOT NULL REFERENCES name,
    matrix_instructions INTEGER NOT NULL,
    state INTEGER NOT NULL
);

CREATE TABLE span (
    id INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    thread INTEGER NOT NULL REFERENCES thread,
    name INTEGER NOT NULL REFERENCES name,
    stack INTEGER NOT NULL
);

-- How many rows each table was written with, and a checksum of their values, so that a reader notices damage.
CREATE TABLE row_count (
    name TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) WITHOUT ROWID;
