-- One audit for each reviewer and run. The reviewer is empty for the user's own.
CREATE TABLE audit_plans (reviewer TEXT NOT NULL, run_id TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (reviewer, run_id));
INSERT INTO audit_plans
    SELECT '', run_id, json_object('size', size, 'seed', seed, 'run_id', run_id, 'run_name', run_name)
    FROM audits ORDER BY rowid;
DROP TABLE audits;

-- The ids in review files that are the user's own, from other workspaces.
CREATE TABLE claimed_reviewers (id TEXT PRIMARY KEY);

-- Their reviews stay while another run holds the answer.
CREATE TABLE deleted_runs (id TEXT PRIMARY KEY);
