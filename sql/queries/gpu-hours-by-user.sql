-- GPU-hours of each user in the last twelve months that had any jobs.
SELECT user_name, ROUND(SUM(gpu_hours), 1) AS gpu_hours, SUM(jobs) AS jobs
FROM gpu_hours_by_month
WHERE month >= (
    SELECT MIN(month) FROM (SELECT DISTINCT month FROM gpu_hours_by_month ORDER BY month DESC LIMIT 12) recent
)
GROUP BY user_name
ORDER BY SUM(gpu_hours) DESC, user_name;
