SELECT unnest(getvariable('vulcan_result')) AS result
