-- A verdict by judge, question and whole answer, with its items and score. `verdicts` stays, as a cache of requests.
CREATE TABLE judged_answers (key TEXT PRIMARY KEY, verdict TEXT NOT NULL);

-- The judge is a JSON object, so that it can gain fields.
ALTER TABLE judged_runs RENAME TO format_2_judged_runs;
CREATE TABLE judged_runs (answers TEXT NOT NULL, judge TEXT NOT NULL, UNIQUE (answers, judge));
INSERT INTO judged_runs SELECT answers, json_object('url', url, 'model', model) FROM format_2_judged_runs ORDER BY rowid;

-- For grading/judge/migration.py: the format that stored a verdict (0 from now on), and the runs that it has seen.
ALTER TABLE verdicts RENAME COLUMN earlier TO old_format;
UPDATE verdicts SET old_format = 2 - old_format;
ALTER TABLE earlier_runs RENAME TO format_1_runs;
CREATE TABLE converted_runs (id TEXT PRIMARY KEY);
