-- The submitter's umask, and the indices of an array that does not count from 1, such as 0-9,20.
ALTER TABLE spec ADD COLUMN (umask INT, array_indices MEDIUMTEXT);

-- The script as it was submitted: JSON, with its path and its packed text.
ALTER TABLE spec_private ADD COLUMN script LONGTEXT;

-- How often the job has gone back to the queue after it had started, and the time before which it is not tried again.
ALTER TABLE job ADD COLUMN (restarts INT NOT NULL DEFAULT 0, not_before BIGINT);

-- A retry finds the jobs that failed because of a parent.
CREATE INDEX spec_dependency_parent ON spec_dependency (parent_id);
