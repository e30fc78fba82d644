"""No BigQuery can run here. ZetaSQL parses every file, and analyses the statements in them."""

import re
import unittest

from zetasql.core.exceptions import ZetaSQLError

from .bundles import Player, bracketed, build, call, split, statements, text_of
from .zetasql_service import ZetaSql

SYSTEM = {"@@row_count": "INT64", "@@error.message": "STRING", "@@time_zone": "STRING"}
SYSTEM |= dict.fromkeys(["@@dataset_id", "@@query_label", "@@project_id", "@@location"], "STRING")


def declarations(text):
    """The types in `a INT64, b STRUCT<c STRING, d BOOL>`, by name."""
    parts = split(text.replace("<", "(").replace(">", ")"), ",", "bigquery")
    pairs = (part.removeprefix("INOUT ").split(" ", 1) for part in parts)
    return {name: type.replace("(", "<").replace(")", ">") for name, type in pairs}


def nulls(columns):
    return "SELECT " + ", ".join(
        f"CAST(NULL AS {type}) AS {name}" for name, type in columns.items()
    )


def without_system_variables(sql):
    return re.sub(r"@@[\w.]+", lambda found: f"CAST(NULL AS {SYSTEM[found[0]]})", sql)


class Scripts:
    """Analyses the statements of scripts, with a value of its type in the place of each variable."""

    def __init__(self):
        self.zeta, self.routines, self.variables, self.count = ZetaSql(), {}, {}, 0

    def fits(self, value, type):
        """A query's column hides a variable of the same name, as it does an outer query's."""
        value = without_system_variables(value)
        scope = nulls(self.variables or {"unused": "INT64"})
        self.zeta.analyse(f"SELECT ARRAY<STRUCT<{type}>>[STRUCT({value})] FROM ({scope})")

    def take(self, statement):
        self.count += 1
        if found := re.match(r"CREATE OR REPLACE PROCEDURE _vulcan\.([^(]+)", statement):
            self.variables = declarations(bracketed(statement[found.end() :], "bigquery")[0])
            self.routines[found[1]] = list(self.variables.values())
        elif found := re.match(r"DECLARE (\w+) (.*)", statement):
            is_fields = found[2].startswith("DEFAULT")
            self.variables[found[1]] = self.routines["stop"][0] if is_fields else found[2]
        elif found := re.match(r"CREATE .*?TABLE (?:IF NOT EXISTS )?([\w.]+) (?=\()", statement):
            self.zeta.analyse(statement.replace("_SESSION.", ""))
            columns = declarations(bracketed(statement[found.end() :], "bigquery")[0])
            self.zeta.define(
                found[1] if "." in found[1] else f"_SESSION.{found[1]}", nulls(columns)
            )
        elif found := re.match(r"SET (\([^)]*\)|\S+) = (.*)", statement, re.DOTALL):
            types = [(SYSTEM | self.variables)[name] for name in found[1].strip("()").split(", ")]
            self.fits(found[2], types[0] if len(types) == 1 else f"STRUCT<{', '.join(types)}>")
        elif called := call(statement, "bigquery"):
            self.calls.append((called, dict(self.variables)))
        elif found := re.match(
            r"(EXECUTE IMMEDIATE|RAISE USING MESSAGE =) (.*)", statement, re.DOTALL
        ):
            self.fits(re.sub(r" INTO [\w, ]+$", "", found[2]), "STRING")
        elif statement.startswith("IF "):
            self.fits(statement[3:], "BOOL")
        elif re.match("INSERT|UPDATE|DELETE|MERGE", statement):
            self.zeta.analyse(self.without_variables(without_system_variables(statement)))

    def without_variables(self, statement):
        fields = declarations(self.variables.get("vulcan", "STRUCT<>")[7:-1])
        types = {f"vulcan.{name}": type for name, type in fields.items()} | self.variables
        used = re.compile(r"(?<![\w.])(vulcan\.\w+|the_\w+)")
        return used.sub(lambda found: f"CAST(NULL AS {types[found[0]]})", statement)

    def analyse(self, test, script):
        self.calls = []
        for statement in dict.fromkeys(self.scoped(script)):
            with test.subTest(statement[1][:200]):
                self.take(statement[1])
        for (name, arguments), variables in self.calls:
            self.variables = variables
            with test.subTest(f"CALL {name}({', '.join(arguments)[:200]})"):
                for argument, type in zip(arguments, self.routines[name], strict=True):
                    if argument != "vulcan" and (argument[0] not in "'r" or type != "STRING"):
                        self.fits(argument, type)

    @staticmethod
    def scoped(script):
        """Each statement with the routine that it stands in."""
        routine = ""
        for statement in statements(script, "bigquery"):
            routine = statement if statement.startswith("CREATE OR REPLACE PROC") else routine
            yield routine, statement


class Analysed(Player):
    dialect = "bigquery"

    def __init__(self):
        self.zeta, self.seen = ZetaSql(), []
        events = {"id": "INT64", "label": "STRING", "seen": "DATETIME", "amount": "INT64"}
        self.zeta.define("raw.events", nulls(events))
        self.zeta.define("raw.log", nulls({"n": "INT64"}))

    def execute(self, sql):
        self.seen.append(sql)
        self.zeta.analyse(sql)
        if made := re.match(r"CREATE .*?(?:TABLE|VIEW) ([\w.]+) .*?\bAS\s(.*)", sql, re.DOTALL):
            self.zeta.define(made[1], f"SELECT * FROM ({made[2]}\n)")

    def columns(self, table):
        return [f"`{column.name}`" for column in self.zeta.tables[tuple(table.split("."))]]

    def shape(self, target, stage, arguments):
        self.execute(f"CREATE TABLE {target} {text_of(arguments[1])} AS SELECT * FROM {stage}")

    def check(self, name, offending):
        self.execute(offending)


class BigQuery(unittest.TestCase):
    def test_every_file_parses(self):
        zeta = ZetaSql()
        for name, text in build("bigquery").files.items():
            with self.subTest(name):
                zeta.parse(text)
        self.assertRaises(ZetaSQLError, zeta.parse, "BEGIN IF (TRUE) THEN SELECT 1; END;")

    def test_the_routines_and_calls_have_right_names_and_types(self):
        files, scripts = build("bigquery").files, Scripts()
        scripts.zeta.define("raw.log", nulls({"n": "INT64"}))
        scripts.zeta.define("s.log", nulls({"id": "INT64"}))
        for creation in re.findall(r"CREATE (?:OR REPLACE )?TEMP TABLE [^;]+", files["setup.sql"]):
            scripts.take(creation)
        scripts.analyse(self, files["procedures.sql"])
        # The rest of a migration is setup.sql and the models' scripts.
        for name in ["migration.sql", "drop.sql"]:
            lines = re.findall(
                r"CALL _vulcan\.(?:begin_change|retire|accept|finish|drop_m).*", files[name]
            )
            self.assertTrue(lines)
            scripts.analyse(self, "\n".join(line for line in lines if "the_" not in line))
        self.assertGreater(scripts.count, 500)
        self.assertRaises(ZetaSQLError, scripts.take, "IF (vulcan.no_such_field)")

    def test_each_models_statements_fit_its_tables(self):
        engine = Analysed()
        for name, script in build("bigquery").models.items():
            with self.subTest(name):
                engine.play(name, script, 1)
        # Partitions are pruned by a constant compared with the bare column.
        self.assertIn(
            "DELETE FROM s.daily WHERE seen >= '2030-03-01' AND seen < '2030-03-02'", engine.seen
        )
        recursions = [sql for sql in engine.seen if "WITH RECURSIVE" in sql]
        self.assertEqual(len(recursions), 2)
        for sql in recursions:
            self.assertNotIn("SELECT", sql.partition("WITH RECURSIVE")[0])
        self.assertIn("ROUND(CAST(n AS NUMERIC), 1) AS n", recursions[0])
        self.assertTrue(any("AS vulcan_rows WHERE day IS NULL" in sql for sql in engine.seen))
        self.assertTrue(any("s.day PARTITION BY DATE_TRUNC(day, MONTH)" in s for s in engine.seen))
        self.assertTrue(
            any("s.daily PARTITION BY DATE(seen) CLUSTER BY id" in it for it in engine.seen)
        )
        seed = next(sql for sql in engine.seen if "JSON_QUERY_ARRAY" in sql).split(" AS\n", 1)[1]
        rows = engine.zeta.evaluate(seed).content.table_data.row
        self.assertEqual({row.cell[0].string_value for row in rows}, {"it's $$ \\ @{stage}", "b"})
