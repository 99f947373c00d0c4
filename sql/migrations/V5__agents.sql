-- Who may be an agent. A secret is long and random, so only its SHA-256 is kept. The controller does not write these.

CREATE TABLE join_token (
    secret_hash CHAR(43) NOT NULL PRIMARY KEY,
    -- For hosts that forward commands and offer no node.
    login BOOLEAN NOT NULL,
    trusts_users BOOLEAN NOT NULL,
    trusts_root BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL,
    uses_left INT NOT NULL,
    issued_by VARCHAR(255) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;

-- A revoked agent keeps its row, so that its secret can never join again. Its name is free for another.
CREATE TABLE agent (
    secret_hash CHAR(43) NOT NULL PRIMARY KEY,
    name VARCHAR(100) NOT NULL,
    -- Whether it speaks for every user of its host, or only for those with a job there.
    trusts_users BOOLEAN NOT NULL,
    -- Whether root on its host is an administrator.
    trusts_root BOOLEAN NOT NULL,
    joined_at BIGINT NOT NULL,
    revoked_at BIGINT
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
CREATE INDEX agent_by_name ON agent (name);

-- The nodes that an agent may report for.
CREATE TABLE agent_node (
    node_name VARCHAR(100) NOT NULL PRIMARY KEY,
    secret_hash CHAR(43) NOT NULL,
    FOREIGN KEY (secret_hash) REFERENCES agent (secret_hash)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
