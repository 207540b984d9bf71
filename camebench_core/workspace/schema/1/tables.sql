-- Format 1, as released. Never edited: a change belongs to a later format.
CREATE TABLE benchmarks (id TEXT PRIMARY KEY, name TEXT NOT NULL, path TEXT);
CREATE TABLE benchmark_files (
    benchmark_id TEXT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
    name TEXT NOT NULL, canary TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, fields TEXT NOT NULL, benchmark_id TEXT, benchmark_name TEXT,
    kept_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE run_files (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE reviews (
    number INTEGER PRIMARY KEY AUTOINCREMENT, run_id TEXT NOT NULL, question TEXT NOT NULL, review TEXT NOT NULL,
    saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, model TEXT NOT NULL,
    verdict TEXT NOT NULL, failed INTEGER NOT NULL);
CREATE INDEX verdicts_by_judge ON verdicts (url, model);
CREATE INDEX reviews_by_run ON reviews (run_id);
