-- Core-seconds of each user, from OAR's own table. It runs unchanged on an OAR 2 database.
SELECT accounting_user, consumption_type, SUM(consumption) AS core_seconds
FROM accounting
GROUP BY accounting_user, consumption_type
ORDER BY accounting_user, consumption_type;
