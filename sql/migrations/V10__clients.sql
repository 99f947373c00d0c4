-- Who may use REST and the web page. A secret is long and random, so only its SHA-256 is kept.
-- The controller does not write this.
CREATE TABLE api_token (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    secret_hash CHAR(43) NOT NULL UNIQUE,
    user_name VARCHAR(255) NOT NULL,
    name VARCHAR(255) NOT NULL,
    -- READ, WRITE or DELEGATE.
    scope VARCHAR(16) NOT NULL,
    issued_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin;
