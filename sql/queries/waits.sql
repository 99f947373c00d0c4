-- How long jobs waited in each queue, month by month.
SELECT
    month,
    queue_name,
    SUM(jobs) AS jobs,
    ROUND(SUM(mean_wait_seconds * jobs) / SUM(jobs) / 60, 1) AS mean_minutes,
    ROUND(MAX(longest_wait_seconds) / 60.0, 1) AS longest_minutes
FROM waits_by_month
GROUP BY month, queue_name
ORDER BY month, queue_name;
