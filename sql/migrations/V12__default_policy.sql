-- A new site's queues get the learned policy. A site that has ever written anything keeps the policies that it has.
UPDATE queue SET policy = 'dqn' WHERE policy = 'fairshare' AND EXISTS (SELECT 1 FROM leader WHERE revision = 0);
