ALTER TABLE replies ADD COLUMN prompt_tokens INTEGER;
ALTER TABLE replies ADD COLUMN completion_tokens INTEGER;
CREATE TABLE embeddings (key TEXT PRIMARY KEY, vector BLOB NOT NULL);

-- What a server had loaded under a model's name. Replies from before this was recorded count as the first one's.
CREATE TABLE served_models (
    url TEXT NOT NULL, model TEXT NOT NULL, first TEXT NOT NULL, latest TEXT NOT NULL, PRIMARY KEY (url, model));

-- Who was last asked as judge or reader, for each run.
CREATE TABLE last_endpoints (
    role TEXT NOT NULL, run_id TEXT NOT NULL, url TEXT NOT NULL, model TEXT NOT NULL, PRIMARY KEY (role, run_id));
