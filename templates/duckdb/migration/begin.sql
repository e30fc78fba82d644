-- Lets setup.sql pass the models that this migration prepares.
SET VARIABLE vulcan_migrating = {{ names | literal }};
SET VARIABLE vulcan_clock = now()::VARCHAR;
