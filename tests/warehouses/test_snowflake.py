"""No Snowflake can run here. sqlfluff parses its scripts, and fakesnow runs the statements in them."""

import json
import re
import unittest

import fakesnow
import snowflake.connector
from sqlfluff.core import FluffConfig, Linter

from .bundles import Player, build, call, split, statements, text_of, tokens

LINTER = Linter(
    config=FluffConfig(overrides={"dialect": "snowflake", "templater": "raw", "max_parse_depth": 0})
)


def blocks(sql):
    """A parser takes a quoted block for any string, so each is given to it apart."""
    for statement in split(sql, ";", "snowflake"):
        if re.match("EXECUTE IMMEDIATE|CREATE OR REPLACE PROCEDURE", statement):
            start = re.search(r"(IMMEDIATE|CALLER AS) ", statement).end()
            yield statement[:start] + "'BEGIN NULL; END'", text_of(statement[start:])
        else:
            yield statement, ""


def parse(sql):
    problems = LINTER.parse_string(sql + "\n").violations
    assert not problems, f"{problems[0].desc()}\n{sql}"


def simple(statement):
    """sqlfluff knows few of the scripting statements, but can parse the SQL in each."""
    statement = re.sub(r"^DECLARE\s+", "", statement)
    statement = re.sub(r" INTO :vulcan$", "", statement)
    # Like Snowflake's reference, it knows a column's comment only on a table.
    statement = re.sub(r"^ALTER VIEW(?= \S+ ALTER COLUMN)", "ALTER TABLE", statement)
    statement = re.sub(r"^(IF|RETURN|(LET )?\w+( VARCHAR)? :=) ", "SELECT ", statement)
    is_declaration = re.match(r"\w+ (VARCHAR|BOOLEAN|INTEGER|TIMESTAMP_NTZ|EXCEPTION)\b", statement)
    return None if is_declaration or statement.startswith("RAISE") else statement


class Grammar(unittest.TestCase):
    def test_every_statement_parses(self):
        seen = set()
        for text in build("snowflake").files.values():
            for outer, body in blocks(text):
                seen |= {outer, *map(simple, statements(body, "snowflake"))}
        # Statements that differ only in their strings and routines' names have one grammar.
        shape = re.compile(r"'(?:\\.|[^\\'])*'|(?<=_vulcan\.)\w+(?=\()", re.DOTALL)
        distinct = {shape.sub("x", sql): sql for sql in sorted(seen - {None})}
        self.assertGreater(len(distinct), 200)
        for sql in distinct.values():
            with self.subTest(sql[:80]):
                parse(sql)

    def test_a_broken_statement_does_not(self):
        self.assertRaises(AssertionError, parse, simple("vulcan := (SELECT GET(:vulcan,, 1))"))

    def test_a_session_variable_is_set_to_a_constant_or_a_query(self):
        values = re.findall(
            r"\bSET \(?vulcan_[\w, ]+\)? = (.*?);", build("snowflake").files["run.sql"]
        )
        self.assertTrue(any("SYSDATE" in value for value in values))
        for value in values:
            self.assertRegex(value, r"^(\(?'|\(SELECT )")

    def test_blocks_close_and_variables_are_declared(self):
        for name in ["procedures.sql", "migration.sql"]:
            for outer, body in blocks(build("snowflake").files[name]):
                code = "".join(it for it in tokens(body, "snowflake") if it[0] not in "'\"")
                count = lambda pattern, code=code: len(re.findall(pattern, code))
                self.assertEqual(count(r"(?<!END )\bIF \("), count("END IF;"), outer)
                self.assertEqual(count(r"WHILE \("), count("END WHILE;"), outer)
                self.assertEqual(count(r"\bBEGIN\b(?! TRANS)"), count(r"(?m)^\s*END;"), outer)
                declared = re.findall(
                    r"(\w+) (?:VARCHAR|BOOLEAN|INTEGER|TIMESTAMP_NTZ)", outer + code
                )
                used = re.findall(r"(?<![:\w]):(\w+)", code) + re.findall(r"(?m)^\s*(\w+) :=", code)
                self.assertLessEqual(set(used), set(declared), outer)


class Protection(unittest.TestCase):
    def test_no_script_replaces_a_view_but_through_the_routine(self):
        defined = {}
        for name, script in build("snowflake").models.items():
            self.assertNotIn("OR REPLACE", script, name)
            for statement in statements(next(blocks(script))[1], "snowflake"):
                routine, arguments = call(statement, "snowflake") or ("", [])
                if routine == "define_object":
                    defined[name] = [text_of(argument) for argument in arguments[1:]]
        self.assertEqual(set(defined), {"managed", "recent", "secret", "stored"})
        for head, query in defined.values():
            parse(f"CREATE OR REPLACE {head} COPY GRANTS AS {query}")

    def test_hidden_rows_are_looked_for_before_any_table_changes(self):
        for name, script in build("snowflake").models.items():
            if "shape_table" in script:
                self.assertIn("_vulcan.may_write(", script.split("shape_table")[0], name)

    def test_the_ledger_keeps_no_rows_of_a_finding(self):
        setup = build("snowflake").files["setup.sql"]
        pattern = text_of(re.search(r"'warnings'\)::VARCHAR, ('\\n.*?'), ''\)", setup)[1])
        finding = 'failed on 2 rows:\n  {"a":"x\\ny"}\n  {"a":"cut\n  To get only a warning'
        left = "failed on 2 rows:\n  To get only a warning"
        self.assertEqual(re.sub(pattern, "", finding), left)
        self.assertEqual(re.sub(pattern, "", json.dumps(finding)), json.dumps(left))

    def test_each_protection_is_told_from_a_definition(self):
        setup = build("snowflake").files["setup.sql"]
        pattern = re.search(r"REGEXP_SUBSTR_ALL\(.*, '([^']+)'\)\),", setup)[1]
        protected = [
            "table T (A VARCHAR(9) WITH MASKING POLICY #unknown_policy)",
            "table T (A VARCHAR(9) WITH TAG (D.S.PII='email'))",
            "table T (A VARCHAR(9)) WITH ROW ACCESS POLICY D.S.REGIONS ON (A)",
            "view V(A WITH PROJECTION POLICY D.S.HIDDEN) as SELECT a FROM t",
            "view V(A) WITH AGGREGATION POLICY D.S.CROWDS as SELECT a FROM t",
            "table T (A VARCHAR(9)) JOIN POLICY D.S.KEYED",
            "secure view V(A) as SELECT a FROM t",
        ]
        plain = [
            "table POLICY (TAG VARCHAR(9))",
            "view SECURE(TAG) as SELECT tag FROM policy",
            "view V(A) as WITH tags AS (SELECT 1 a) SELECT a FROM tags JOIN policy p ON p.a = 1",
        ]
        for rest in protected + plain:
            found = re.search(pattern, f"create or replace {rest};".upper())
            self.assertEqual(bool(found), rest in protected, rest)


class FakeSnowflake(Player):
    dialect = "snowflake"

    def __init__(self):
        self.cursor = snowflake.connector.connect(database="d", schema="s").cursor()
        self.failed = []

    def execute(self, sql):
        # DuckDB, which it stands on, keeps temporary objects in a schema of their own.
        self.cursor.execute(re.sub("^CREATE TEMPORARY", "CREATE", sql))

    def rows(self, select):
        cells = self.cursor.execute(select).fetchall()
        return sorted("|".join(str(cell).replace(" 00:00:00", "") for cell in row) for row in cells)

    def columns(self, table):
        described = self.cursor.execute(f"SELECT * FROM {table}").description
        return [f'"{column.name}"' for column in described]

    def shape(self, target, stage, arguments):
        self.execute(f"CREATE TABLE IF NOT EXISTS {target} AS SELECT * FROM {stage} LIMIT 0")

    def check(self, name, offending):
        self.failed += [name] if self.rows(offending) else []


LOADS = {
    1: "(1, 'a', '2030-03-01', 10), (2, NULL, '2030-03-01', 20), (3, 'c', '2030-03-01', 30)",
    2: "(1, 'A', '2030-03-02', 11), (2, NULL, '2030-03-01', -1), (4, 'c', '2030-03-02', -40)",
}
OLD = "1970-01-01"
EXPECTED = {
    "id, amount FROM s.daily": ["1|10", "1|11", "2|20", "3|30", "4|-40"],
    "id, ymd FROM s.numbered": [
        "1|20300301",
        "1|20300302",
        "2|20300301",
        "3|20300301",
        "4|20300302",
    ],
    "* FROM s.keyed": ["1|A|11", "2|None|-1", "3|c|30", "4|c|-40"],
    "* FROM s.summed": ["1|21", "2|20", "3|30", "4|-40"],
    "* FROM s.parts": ["1|A", "1|a", "2|None", "4|c"],
    "COUNT(*), MAX(ran) FROM s.log": ["6|2030-03-03"],
    "* FROM raw.log": ["3", "6"],
    "* FROM s.by_column": [
        f"1|10|{OLD}|2030-03-03",
        "1|11|2030-03-03|None",
        "2|-1|2030-03-03|None",
        f"2|20|{OLD}|2030-03-03",
        f"3|30|{OLD}|2030-03-03",
        "4|-40|2030-03-03|None",
    ],
    "valid_from, valid_to FROM s.by_time WHERE id = 1": [f"{OLD}|2030-03-02", "2030-03-02|None"],
    "* FROM s.total": ["A|11", "None|20", "a|10", "c|-10"],
    "* FROM s.counter": ["2"],
    "COUNT(*) FROM s.recent": ["5"],
}


class Statements(unittest.TestCase):
    def test_each_kind_writes_the_rows_that_it_should(self):
        bundle = build("snowflake")
        with fakesnow.patch():
            engine = FakeSnowflake()
            engine.execute("CREATE SCHEMA raw")
            engine.execute("CREATE TABLE raw.log (n BIGINT)")
            engine.execute(
                "CREATE TABLE raw.events (id INT, label TEXT, seen DATETIME, amount INT)"
            )
            for day, rows in LOADS.items():
                engine.execute("DELETE FROM raw.events")
                engine.execute(f"INSERT INTO raw.events VALUES {rows}")
                for name, script in bundle.models.items():
                    # fakesnow has no dynamic tables or special views, and leaves quotes on JSON strings.
                    if name not in ("managed", "stored", "secret", "labels"):
                        engine.play(name, next(blocks(script))[1], day)
            for select, rows in EXPECTED.items():
                self.assertEqual(engine.rows(f"SELECT {select}"), rows, select)
            self.assertEqual(engine.failed, ["positive", "positive"])
