-- Format 1, to which the migrations in database.py add. A table has a row for each:
--   settings     value that a resumed run must match
--   facts        fact about the run: the benchmark, the version, the methods
--   attempts     task, strategy and repeat, with its state, hidden verdict and best program
--   calls        model call; one that was paid for and lost has no key and no reply
--   abandoned    start that left calls without a reply
--   steps        event of an attempt, in order, as JSON: call, round, program, tests, search, note
--   checkpoints  sandbox result of an attempt that has not finished
-- Format 2 adds statements (task, statement), with a row for each task that was begun, and the
-- step `last`, which names the program that the strategy ended with. `report` and `export` read
-- format 1 as it is, and `bench` brings it up to date.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    strategy TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'unfinished',
    note TEXT NOT NULL DEFAULT '',
    status TEXT,
    passed INTEGER,
    last_passed INTEGER,
    verdict TEXT,
    code TEXT,
    solution TEXT,
    UNIQUE (task, strategy, repeat)
);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    key TEXT, -- null: the budget cut the reply off, so it is not replayed
    stage TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL,
    estimated INTEGER NOT NULL,
    charge REAL NOT NULL, -- against --max-cost, where `cost` is unknown too
    seconds REAL NOT NULL,
    cut_off INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL,
    UNIQUE (attempt, key)
);
CREATE TABLE abandoned ( -- calls that got no reply and may yet be billed: the most that they cost
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    charge REAL NOT NULL
);
CREATE TABLE steps (
    attempt INTEGER NOT NULL REFERENCES attempts,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (attempt, number)
);
CREATE TABLE checkpoints (
    attempt INTEGER NOT NULL REFERENCES attempts,
    key TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (attempt, key)
);
