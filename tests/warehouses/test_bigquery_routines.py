"""The SQL that BigQuery's routines put together as they run, on ZetaSQL's evaluator."""

import json
import re
import unittest

from .bundles import build, call, statements
from .zetasql_service import ZetaSql

TABLE = {"prefix": "`s`.", "schema_name": "s", "table_name": "t", "catalog_name": "p"}
CATALOG = {
    "TABLE_OPTIONS": "SELECT 't' AS table_name, 'tags' AS option_name, '[]' AS option_value",
    "TABLES": "SELECT 't' AS table_name, 'CREATE VIEW t AS SELECT privacy_policy = 1' AS ddl",
    "COLUMN_FIELD_PATHS": "SELECT 't' AS table_name, 'a' AS field_path, "
    "'\"policy_tags\":[1' AS description, ARRAY<STRING>[] AS policy_tags",
}


def routine(name):
    text = build("bigquery").files["setup.sql"].split(f"PROCEDURE _vulcan.{name}(")[1]
    return list(statements(text.split("\nBEGIN\n", 1)[1].split("\nEND;")[0], "bigquery"))


def first_query(name):
    """What a routine first gives to `evaluate`."""
    first = next(it for it in routine(name) if it.startswith("CALL _vulcan.evaluate"))
    return call(first, "bigquery")[1][1]


class Routines(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.zeta = ZetaSql()

    def text(self, expression, **fields):
        known = ", ".join(f"{json.dumps(value)} AS {name}" for name, value in fields.items())
        expression = re.sub(r"@@\w+", "'EU'", expression)
        rows = self.zeta.evaluate(f"SELECT {expression} FROM (SELECT STRUCT({known}) AS vulcan)")
        return rows.content.table_data.row[0].cell[0].string_value

    def answer(self, query, catalog):
        view = re.compile(r"\S+INFORMATION_SCHEMA\.(\w+)")
        return self.text(f"({view.sub(lambda found: f'({catalog[found[1]]})', query)})")

    def test_what_restricts_a_table_is_found(self):
        query = self.text(first_query("may_replace"), **TABLE)
        self.assertEqual(self.answer(query, CATALOG), "")
        policy = """OPTIONS(privacy_policy="{\\\\"join_restriction_policy\\\\": {}}")"""
        for view, old, new, found in [
            ("TABLE_OPTIONS", "'[]'", "'[STRUCT(1)]'", "tags"),
            ("TABLES", "AS SELECT", policy, "privacy_policy"),
            ("COLUMN_FIELD_PATHS", "[] AS", "['pii'] AS", "the policy on a"),
        ]:
            changed = CATALOG | {view: CATALOG[view].replace(old, new)}
            self.assertEqual(self.answer(query, changed), found)

    def test_only_grants_that_the_model_lacks_stop_a_drop(self):
        own = json.dumps([["`roles/viewer`", "'user:Ann'"]], separators=(",", ":"))
        query = self.text(first_query("may_drop"), **TABLE, granted=own, entry="{}")
        self.assertIn("`p`.`region-eu`.INFORMATION_SCHEMA", query)
        given = """SELECT 's' AS object_schema, 't' AS object_name, 'roles/viewer' AS privilege_type,
            grantee FROM UNNEST(['user:ann', 'user:bob']) AS grantee"""
        self.assertEqual(self.answer(query, {"OBJECT_PRIVILEGES": given}), "user:bob")

    def test_a_type_keeps_its_collation(self):
        query = self.text(first_query("find_columns").replace("the_name", "'t'"), **TABLE)
        for type, collation, found in [
            ("STRING(3)", "'und:ci'", 'STRING(3) COLLATE "und:ci"'),
            ("ARRAY<STRING>", "'und:ci'", 'ARRAY<STRING COLLATE "und:ci">'),
            ("STRING", "CAST(NULL AS STRING)", "STRING"),
        ]:
            columns = f"""SELECT 't' AS table_name, 'a' AS column_name, 'NO' AS is_hidden,
                1 AS ordinal_position, '{type}' AS data_type, {collation} AS collation_name"""
            self.assertEqual(json.loads(self.answer(query, {"COLUMNS": columns})), [["`a`", found]])

    def test_a_narrower_key_matches_the_rows_of_its_table(self):
        choice = next(it for it in routine("fit_stage") if it.startswith("SET"))
        casts = self.text(
            choice.removeprefix("SET vulcan = ") + ".value",
            staged=json.dumps([["`k`", "NUMERIC(9, 2)"], ["`note`", "STRING"]]),
            value=json.dumps([["`K`", "FLOAT64"], ["`note`", "STRING"]]),
        )
        stage = "(SELECT NUMERIC '1.5' AS k, 'x' AS note)"
        for rows, text in [
            (stage, '"1.5"'),
            (f"(SELECT * REPLACE ({casts}) FROM {stage} AS staged)", "1.5"),
        ]:
            self.assertEqual(self.text(f"(SELECT TO_JSON_STRING(k) FROM {rows})"), text)

    def test_the_ledger_keeps_no_rows_of_a_finding(self):
        finding = 'failed on 2 rows:\n  {"a":"x\\ny"}\n  {"a":"cut\\\n  To get only a warning'
        cleaned = re.search(r"REGEXP_REPLACE\(vulcan.warnings, .*?, ''\)", routine("log_run")[0])[0]
        left = "failed on 2 rows:\n  To get only a warning"
        self.assertEqual(self.text(cleaned, warnings=finding), left)
        self.assertEqual(self.text(cleaned, warnings=json.dumps(finding)), json.dumps(left))
