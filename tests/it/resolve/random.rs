//! Seeded random SQL. The engine says which of it is valid, so it need only be likely to be.

use fastrand::Rng;

pub const TABLES: [(&str, &[(&str, &str)]); 4] = [
    ("r.a", &[("id", "INT"), ("k", "INT"), ("x", "BIGINT"), ("price", "DECIMAL(10, 2)")]),
    ("r.b", &[("id", "BIGINT"), ("k", "INT"), ("y", "SMALLINT"), ("ratio", "FLOAT8")]),
    ("r.c", &[("k", "SMALLINT"), ("x", "INT"), ("z", "DECIMAL(10, 2)")]),
    (
        "r.every",
        &[
            ("i2", "SMALLINT"),
            ("i4", "INT"),
            ("i8", "BIGINT"),
            ("n", "NUMERIC"),
            ("n4", "DECIMAL(4, 1)"),
            ("n18", "DECIMAL(18, 2)"),
            ("n30", "DECIMAL(30, 10)"),
            ("f4", "REAL"),
            ("f8", "FLOAT8"),
            ("t", "TEXT"),
            ("v", "VARCHAR(9)"),
            ("c", "CHAR(3)"),
            ("b", "BOOLEAN"),
            ("d", "DATE"),
            ("tm", "TIME"),
            ("ts", "TIMESTAMP"),
            ("tz", "TIMESTAMPTZ"),
            ("iv", "INTERVAL"),
            ("u", "UUID"),
            ("j", "JSON"),
            ("bytes", "BYTEA"),
            ("ints", "INT[]"),
            ("texts", "TEXT[]"),
        ],
    ),
];

/// Operands of a kind are more often valid together.
const OPERANDS: [&str; 4] = [
    "i2 i4 i8 n n4 n18 n30 f4 f8 0 2 -3 40000 5000000000 1.5 0.25 100.0 1e3",
    "t v c 'a' '1' NULL",
    "d ts tz iv tm '2024-01-01' 1 i2 current_date current_timestamp localtimestamp",
    "b u j bytes ints texts NULL TRUE",
];

/// Each `?` takes an operand.
const FORMS: &str = "\
    ? + ?;? - ?;? * ?;? / ?;? % ?;? // ?;- ?;+ ?;? || ?;? < ?;? IS NULL;? IN (?, ?);NOT ?;\
    ? BETWEEN ? AND ?;? LIKE ?;? -> 'k';? ->> 'k';(?)[1];ARRAY[?, ?];? AT TIME ZONE 'UTC';\
    CASE WHEN b THEN ? END;CASE WHEN b THEN ? ELSE ? END;CASE i4 WHEN 1 THEN ? WHEN 2 THEN ? ELSE ? END;\
    (SELECT ?);(SELECT ? UNION ALL SELECT ? LIMIT 1);(SELECT x FROM (VALUES (?), (?)) AS l (x));\
    (SELECT g FROM generate_series(?, ?) AS l (g));(SELECT g FROM unnest(?) AS l (g));ARRAY(SELECT ?);\
    (SELECT g FROM generate_series(?, ?, INTERVAL '1 day') AS l (g));? + INTERVAL '1 day';\
    (SELECT k FROM (SELECT ? AS k) AS l JOIN (SELECT ? AS k) AS r USING (k));\
    (SELECT k FROM (SELECT ? AS k) AS l FULL JOIN (SELECT ? AS k) AS r USING (k));\
    (SELECT k FROM (SELECT ? AS k) AS l RIGHT JOIN (SELECT ? AS k) AS r USING (k));\
    EXTRACT(YEAR FROM ?);EXTRACT(EPOCH FROM ?);EXTRACT(SECOND FROM ?);POSITION(? IN ?);\
    SUBSTRING(? FROM 1 FOR 2);TRIM(BOTH ? FROM ?);date_trunc('month', ?);date_trunc('hour', ?);\
    date_part('year', ?);date_diff('day', ?, ?);round(?, 1);round(?, -1);if(b, ?, ?);\
    percentile_cont(0.5) WITHIN GROUP (ORDER BY ?);lag(?, 1, ?) OVER ();lead(?) OVER ();\
    first_value(?) OVER ();nth_value(?, 2) OVER ();ntile(4) OVER ();rank() OVER ();cume_dist() OVER ();\
    coalesce(?, ?);coalesce(?, ?, ?);nullif(?, ?);greatest(?, ?);? COLLATE \"C\"";

/// Each is tried with none to three arguments.
const FUNCTIONS: &str = "\
    abs age any_value approx_count_distinct arbitrary array_agg array_length array_position \
    array_to_string ascii atan2 avg bool_and btrim cardinality cbrt ceil ceiling char_length chr \
    concat concat_ws contains corr count count_if covar_pop day dayname dayofweek degrees encode \
    ends_with epoch every exp first floor format generate_series hour ifnull initcap instr isfinite \
    isnan json_agg json_array json_array_length json_build_array json_typeof jsonb_agg \
    jsonb_build_object justify_days last_day least left len length list list_contains ln log log10 \
    log2 lower lpad ltrim make_date make_interval max md5 min mode month now num_nulls octet_length \
    pi pow power printf quote_literal random regexp_matches regexp_replace regr_count regr_slope \
    repeat replace reverse round rtrim sha256 sign sin split_part sqrt starts_with stddev stddev_pop \
    strftime string_agg string_split string_to_array strlen strpos substr sum to_char to_date to_hex \
    to_json to_jsonb to_number to_timestamp today translate trunc typeof unnest upper uuid variance \
    week width_bucket year";

/// A relation's name and columns.
type Relation = (String, Vec<String>);

pub struct Generator {
    rng: Rng,
    names: usize,
    ctes: Vec<Relation>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), names: 0, ctes: vec![] }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn word(&mut self, list: &str, separator: char) -> String {
        self.pick(&list.split(separator).collect::<Vec<_>>()).to_owned()
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A query of one expression, to try the rules for types.
    pub fn typed(&mut self) -> String {
        let kind = self.pick(&[0, 0, 0, 1, 2, 2, 3]);
        format!("SELECT {} AS value FROM r.every", self.form(kind, 1))
    }

    fn form(&mut self, kind: usize, depth: u8) -> String {
        let form = if self.one_in(2) {
            self.word(FORMS, ';')
        } else {
            let arguments = self.pick(&["", "?", "?", "?", "?", "?, ?", "?, ?", "?, ?, ?"]);
            format!("{}({arguments})", self.word(FUNCTIONS, ' '))
        };
        let mut parts = form.split('?');
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |done, part| {
            let kind = if self.one_in(6) { self.rng.usize(..OPERANDS.len()) } else { kind };
            if depth > 0 && self.one_in(6) {
                format!("{done}({}){part}", self.form(kind, depth - 1))
            } else {
                format!("{done}{}{part}", self.word(OPERANDS[kind], ' '))
            }
        })
    }

    /// A query of many clauses, to try the rules for names.
    pub fn structured(&mut self) -> String {
        (self.names, self.ctes) = (0, vec![]);
        self.query(2, &[]).0
    }

    fn query(&mut self, depth: u8, outer: &[Relation]) -> (String, Vec<String>) {
        let (visible, mut with) = (self.ctes.len(), vec![]);
        while depth > 0 && self.one_in(3) {
            let name = if self.one_in(4) { self.word("a w", ' ') } else { self.fresh("w") };
            let (query, columns) = self.query(depth - 1, outer);
            with.push(format!("{name} AS ({query})"));
            self.ctes.push((name, columns));
        }
        let (mut query, columns) = self.select(depth, outer, None);
        let is_set = self.one_in(6);
        if is_set {
            let operator = self.word("UNION,UNION ALL,EXCEPT,INTERSECT", ',');
            query += &format!(" {operator} {}", self.select(0, outer, Some(columns.len())).0);
        }
        if self.one_in(4) {
            let others = ["1", "k", if is_set { "2" } else { "id + 1" }].map(str::to_owned);
            let keys = [&columns[..], &others].concat();
            query += &format!(" ORDER BY {}", self.pick(&keys));
        }
        self.ctes.truncate(visible);
        (if with.is_empty() { query } else { format!("WITH {} {query}", with.join(", ")) }, columns)
    }

    fn select(
        &mut self,
        depth: u8,
        outer: &[Relation],
        width: Option<usize>,
    ) -> (String, Vec<String>) {
        let (from, relations) = self.from(depth, outer);
        let sight = [&relations[..], &relations, outer].concat();
        let (mut items, mut columns) = (vec![], vec![]);
        let grouped = width.is_none() && self.one_in(6);
        for place in 0..width.unwrap_or_else(|| self.rng.usize(1..4)) {
            let (relation, own) = self.pick(&relations);
            let (alias, column) = (self.fresh("c"), self.reference(&sight));
            let name = column.rsplit('.').next().unwrap().to_lowercase();
            let (item, names) = match self.rng.u8(..12) {
                _ if grouped && place > 0 => (format!("sum({column}) AS {alias}"), vec![alias]),
                0 if width.is_none() => {
                    ("*".to_owned(), relations.iter().flat_map(|it| it.1.clone()).collect())
                }
                1 | 2 if width.is_none() => (format!("{relation}.*"), own),
                // Further in, naming a cast as SQLMesh does can make another name ambiguous.
                3 if depth == 2 => (format!("{column}::BIGINT"), vec![name]),
                4 => (format!("{column} + 1"), vec![]),
                5 => (format!("{column} AS k"), vec!["k".to_owned()]),
                6 | 7 => (column, vec![name]),
                _ => (format!("{} AS {alias}", self.value(depth, &sight)), vec![alias]),
            };
            items.push(item);
            columns.extend(names);
        }
        let distinct = if self.one_in(8) { "DISTINCT " } else { "" };
        let mut select = format!("SELECT {distinct}{} FROM {from}", items.join(", "));
        if self.one_in(3) {
            select += &format!(" WHERE {}", self.condition(depth, &sight));
        }
        if grouped {
            let key = columns.first().filter(|_| self.one_in(2)).map_or("1", String::as_str);
            select += &format!(" GROUP BY {key} HAVING max({}) > 0", self.reference(&sight));
        }
        (select, columns)
    }

    fn from(&mut self, depth: u8, outer: &[Relation]) -> (String, Vec<Relation>) {
        let (mut from, first) = self.factor(depth, outer);
        let mut relations = vec![first];
        while relations.len() < 3 && self.one_in(3) {
            let (factor, relation) = self.factor(depth, &[&relations[..], outer].concat());
            relations.push(relation);
            let join = self.word("JOIN,LEFT JOIN,RIGHT JOIN,FULL JOIN", ',');
            from += &match self.rng.u8(..6) {
                0 => format!(", {factor}"),
                1 => format!(" NATURAL {join} {factor}"),
                2 | 3 => format!(" {join} {factor} USING ({})", self.word("k;k;id;k, id;x", ';')),
                _ => format!(
                    " {join} {factor} ON {} = {}",
                    self.reference(&relations),
                    self.reference(&relations)
                ),
            };
        }
        (from, relations)
    }

    fn factor(&mut self, depth: u8, outer: &[Relation]) -> (String, Relation) {
        let (name, columns) = self.pick(&TABLES[..3]);
        let mut columns: Vec<_> = columns.iter().map(|column| column.0.to_owned()).collect();
        let mut alias = self.fresh("t");
        let source = match self.rng.u8(..10) {
            0..4 if !self.ctes.is_empty() => {
                let cte;
                (cte, columns) = self.pick(&self.ctes.clone());
                cte
            }
            0 | 1 => {
                return (name.to_owned(), (self.pick(&[name, &name[2..]]).to_owned(), columns));
            }
            4..7 if depth > 0 => {
                let query;
                (query, columns) = self.query(depth - 1, outer);
                format!(
                    "{}({query})",
                    if outer.is_empty() || self.one_in(4) { "" } else { "LATERAL " }
                )
            }
            7 if self.one_in(2) => {
                let source =
                    self.word("(VALUES (1), (2));generate_series(1, 3);unnest(ARRAY[1, 2])", ';');
                return (format!("{source} AS {alias} (k)"), (alias, vec!["k".to_owned()]));
            }
            _ => name.to_owned(),
        };
        if self.one_in(8) {
            alias = "t".to_owned();
        }
        if columns.is_empty() || self.one_in(10) {
            columns.splice(..columns.len().min(1), ["first".to_owned()]);
            return (format!("{source} AS {alias} (first)"), (alias, columns));
        }
        (format!("{source} AS {alias}"), (alias, columns))
    }

    fn reference(&mut self, sight: &[Relation]) -> String {
        let (relation, columns) = self.pick(sight);
        let column = self.pick(&columns);
        let column = if self.one_in(10) { column.to_uppercase() } else { column };
        if self.one_in(3) { column } else { format!("{relation}.{column}") }
    }

    fn value(&mut self, depth: u8, sight: &[Relation]) -> String {
        let (a, b) = (self.reference(sight), self.reference(sight));
        match self.rng.u8(..6) {
            0 if depth > 0 => format!("({} LIMIT 1)", self.select(depth - 1, sight, Some(1)).0),
            1 => format!("CASE WHEN {} THEN {a} ELSE {b} END", self.condition(0, sight)),
            2 => format!("coalesce({a}, {b}, 0)"),
            3 => format!("sum({a}) OVER (PARTITION BY {b})"),
            _ => format!("{a} {} {b}", self.word("+ - * /", ' ')),
        }
    }

    fn condition(&mut self, depth: u8, sight: &[Relation]) -> String {
        let column = self.reference(sight);
        match self.rng.u8(..4) {
            0 if depth > 0 => format!("EXISTS ({})", self.query(depth - 1, sight).0),
            1 if depth > 0 => format!("{column} IN ({})", self.select(depth - 1, sight, Some(1)).0),
            _ => format!("{column} > {}", self.reference(sight)),
        }
    }
}
