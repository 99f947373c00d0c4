-- Who asks for much more walltime than they use, which keeps their jobs from being backfilled.
SELECT
    user_name,
    ROUND(SUM(asked_core_hours), 1) AS asked_core_hours,
    ROUND(SUM(core_hours), 1) AS held_core_hours,
    ROUND(100 * SUM(core_hours) / SUM(asked_core_hours)) AS percent
FROM asked_and_used_by_month
GROUP BY user_name
HAVING SUM(asked_core_hours) > 0
ORDER BY percent, user_name;
