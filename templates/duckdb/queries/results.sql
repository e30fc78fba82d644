SELECT unnest(getvariable('vulcan_results')) AS result
