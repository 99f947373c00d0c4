-- The page lists one user's submissions, the latest first.
CREATE INDEX spec_user ON spec (user_name, id DESC);
