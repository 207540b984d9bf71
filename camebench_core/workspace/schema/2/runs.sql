ALTER TABLE runs ADD COLUMN waits_for TEXT NOT NULL DEFAULT '';
-- Runs that their fields pick out of the same files have the same source, and only one of them has rows in run_files.
ALTER TABLE runs ADD COLUMN source TEXT;
-- Like reviews, settings can belong to a run that is shown and not kept.
CREATE TABLE run_settings (run_id TEXT PRIMARY KEY, settings TEXT NOT NULL);
