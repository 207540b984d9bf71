-- The verdicts and runs that release 1.0 stored. Its verdicts were given under other rules.
ALTER TABLE verdicts ADD COLUMN earlier INTEGER NOT NULL DEFAULT 0;
UPDATE verdicts SET earlier = 1;
CREATE INDEX earlier_verdicts ON verdicts (url, model) WHERE earlier AND NOT failed;
CREATE TABLE earlier_runs AS SELECT id FROM runs;

-- Which judge was set on which run. A run is known by a fingerprint of its answers, since commands keep no runs.
CREATE TABLE judged_runs (
    answers TEXT NOT NULL, url TEXT NOT NULL, model TEXT NOT NULL, UNIQUE (answers, url, model));
