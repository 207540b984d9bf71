-- A review of format 1 has only its key, a hash. It gains its subject when its run is next open.
ALTER TABLE reviews RENAME COLUMN question TO key;
ALTER TABLE reviews ADD COLUMN subject TEXT;
ALTER TABLE reviews ADD COLUMN answer TEXT NOT NULL DEFAULT '';
ALTER TABLE reviews ADD COLUMN run_name TEXT NOT NULL DEFAULT '';
-- Both are empty for the user's own reviews.
ALTER TABLE reviews ADD COLUMN reviewer TEXT NOT NULL DEFAULT '';
ALTER TABLE reviews ADD COLUMN reviewer_name TEXT NOT NULL DEFAULT '';
-- The review whose saving also saved this one, and whose undoing undoes it.
ALTER TABLE reviews ADD COLUMN saved_with INTEGER REFERENCES reviews ON DELETE SET NULL;
UPDATE reviews SET run_name = coalesce((SELECT name FROM runs WHERE id = run_id), '');

CREATE TABLE reviewer (id TEXT NOT NULL, name TEXT NOT NULL);
INSERT INTO reviewer VALUES (lower(hex(randomblob(6))), '');

CREATE TABLE audits (run_id TEXT PRIMARY KEY, run_name TEXT NOT NULL, size INTEGER NOT NULL, seed INTEGER NOT NULL);
