RESET VARIABLE vulcan_migrating;
RESET VARIABLE vulcan_clock;
