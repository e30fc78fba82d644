name: parcels
gateways:
  duckdb:
    connection: {type: duckdb, database: warehouse.duckdb}
model_defaults: {dialect: duckdb, start: '2030-03-01'}
variables: {heavy: 5}
