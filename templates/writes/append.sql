{{ sql.insert(target) }};
