-- Each enabled rule whose condition holds acts on a new job, the highest priority first.
CREATE TABLE admission_rule (
    id BIGINT NOT NULL PRIMARY KEY,
    priority INT NOT NULL,
    enabled BOOLEAN NOT NULL,
    -- A condition on the facts about the job, in the language of -p, or empty for every job.
    applies_if MEDIUMTEXT NOT NULL,
    action MEDIUMTEXT NOT NULL,
    message MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
-- OAR's defaults. They come before a site's own rules, which have priority 0 unless it says otherwise.
INSERT INTO admission_rule SELECT last_rule + 1, 100, TRUE,
    'queue=''admin'' AND administrator=''NO''', 'refuse',
    'the queue admin is for administrators; leave out -q' FROM leader;
INSERT INTO admission_rule SELECT last_rule + 2, 100, TRUE,
    'reservation=''YES'' AND reservations>=2 AND administrator=''NO''', 'refuse',
    'a user may have two reservations waiting; delete one, or ask an administrator' FROM leader;
-- A cap comes last, so that it also holds for a walltime that another rule gave.
INSERT INTO admission_rule SELECT last_rule + 3, -100, TRUE,
    'interactive=''YES''', 'cap walltime=12h',
    'an interactive job lasts 12 hours at most' FROM leader;
UPDATE leader SET last_rule = last_rule + 3;

-- Who is entitled to more than the usual share, which is 1.
CREATE TABLE fairshare_weight (
    -- user or project.
    kind VARCHAR(16) NOT NULL,
    name VARCHAR(255) NOT NULL,
    weight INT NOT NULL,
    PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- A job or a reservation that is submitted again and again.
CREATE TABLE recurrence (
    id BIGINT NOT NULL PRIMARY KEY,
    user_name VARCHAR(255) NOT NULL,
    cron VARCHAR(1024) NOT NULL,
    time_zone VARCHAR(64) NOT NULL,
    reserves BOOLEAN NOT NULL,
    -- Every occurrence up to this time has been dealt with. It moves in the transaction that stores the job.
    done_until BIGINT NOT NULL,
    -- The ids of its latest job, and of those that were unfinished when that was submitted.
    job_ids MEDIUMTEXT NOT NULL,
    -- Why an occurrence was last left out, or empty.
    problem MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- What is submitted, as JSON. It has the owner's variables.
CREATE TABLE recurrence_private (
    recurrence_id BIGINT NOT NULL PRIMARY KEY,
    template MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
