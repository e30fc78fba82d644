MODEL (name s.secret, kind VIEW, virtual_properties (creatable_type = SECURE), column_descriptions (id = 'The event''s key'));
SELECT id FROM raw.events
