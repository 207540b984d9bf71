CREATE TABLE replies (key TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE second_answers (
    run_id TEXT NOT NULL, question TEXT NOT NULL, reader TEXT NOT NULL, given TEXT NOT NULL, answer TEXT NOT NULL,
    PRIMARY KEY (run_id, question, reader, given)
);
