//! A project as data, so that any edit can be followed by the repairs that keep it valid.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::Project;

const TIME_RANGE: &str = "INCREMENTAL_BY_TIME_RANGE (time_column day)";
const KINDS: [&str; 7] = [
    "VIEW",
    "VIEW",
    "FULL",
    "EMBEDDED",
    TIME_RANGE,
    TIME_RANGE,
    "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)",
];

/// These differ from a fresh build by design, so no model reads them and they stay of their kind.
const KEEPING: [&str; 2] = [
    "INCREMENTAL_BY_TIME_RANGE (time_column day, forward_only true)",
    "SCD_TYPE_2_BY_COLUMN (unique_key id, columns *)",
];

const FORMULAS: [&str; 7] = [
    "{}",
    "{} + 1",
    "{} * 3",
    "{} + @bonus",
    "CAST({} AS BIGINT)",
    "CASE WHEN {} > 2 THEN 1 ELSE 0 END",
    "max({}) OVER (PARTITION BY p.day)",
];

#[derive(Clone)]
pub struct Sketch {
    dice: Rng,
    /// By number, so parents come first.
    models: BTreeMap<usize, Model>,
    names_used: usize,
    bonus: u8,
    seed_cell: u8,
    /// Whether the source's types are known.
    declared: bool,
}

#[derive(Clone)]
struct Model {
    kind: &'static str,
    /// `None` is the source.
    parent: Option<usize>,
    /// Selects all of the parent's columns, and not just `id` and `day`.
    star: bool,
    joins_seed: bool,
    columns: Vec<Column>,
    /// A column of the parent, and a value that it must not have.
    filter: Option<(String, u8)>,
    comment: u8,
    description: u8,
}

#[derive(Clone)]
struct Column {
    name: String,
    formula: &'static str,
    input: String,
}

pub struct Table {
    pub name: String,
    pub columns: String,
    pub keeps_rows: bool,
}

impl Sketch {
    pub fn new(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let declared = dice.bool();
        let mut sketch =
            Self { dice, models: BTreeMap::new(), names_used: 0, bonus: 1, seed_cell: 1, declared };
        (0..7).for_each(|_| sketch.add_model());
        sketch
    }

    /// Makes one to three edits, and says which.
    pub fn edit(&mut self) -> String {
        let edits: Vec<_> = (0..self.dice.usize(1..=3)).map(|_| self.edit_once()).collect();
        edits.join("; ")
    }

    fn edit_once(&mut self) -> String {
        let number = self.dice.choice(self.models.keys().copied().collect::<Vec<_>>()).unwrap();
        let mut model = self.models[&number].clone();
        let (column, at) = (self.column(model.parent), self.dice.usize(..model.columns.len()));
        let edit = self.dice.u8(..16);
        match edit {
            0 | 1 => model.columns[at].formula = column.formula,
            2 => model.columns.insert(at, column),
            3 if model.columns.len() > 1 => drop(model.columns.remove(at)),
            4 => model.columns[at].name = column.name,
            5 => model.filter = self.dice.bool().then(|| (column.input, self.dice.u8(..4))),
            6 | 7 if !KEEPING.contains(&model.kind) => {
                model.kind = self.dice.choice(KINDS).unwrap()
            }
            8 => model.parent = self.parent(number),
            9 => model.star = !model.star && model.parent.is_some(),
            10 => (model.comment, model.description) = (model.comment + 1, self.dice.u8(..2)),
            11 => self.bonus += 1,
            12 => self.seed_cell += 1,
            13 => self.add_model(),
            14 if self.models.len() > 4 => {}
            _ => model.columns.reverse(),
        }
        self.models.insert(number, model);
        if edit == 14 && self.models.len() > 4 {
            self.models.remove(&number);
        }
        self.repair();
        format!("edit {edit} at s.m{number}")
    }

    fn add_model(&mut self) {
        self.names_used += 1;
        let (number, parent) = (self.names_used, self.parent(usize::MAX));
        let kinds: &[_] = if self.dice.u8(..5) == 0 { &KEEPING } else { &KINDS };
        let model = Model {
            kind: self.dice.choice(kinds).unwrap(),
            parent,
            star: parent.is_some() && self.dice.u8(..4) == 0,
            joins_seed: self.dice.u8(..4) == 0,
            columns: vec![self.column(parent), self.column(parent)],
            filter: None,
            comment: 0,
            description: 0,
        };
        self.models.insert(number, model);
    }

    fn parent(&mut self, child: usize) -> Option<usize> {
        let readable =
            self.models.range(..child).filter(|(_, model)| !KEEPING.contains(&model.kind));
        let candidates: Vec<_> = readable.map(|(&number, _)| Some(number)).chain([None]).collect();
        self.dice.choice(candidates).flatten()
    }

    fn column(&mut self, parent: Option<usize>) -> Column {
        self.names_used += 1;
        let inputs = self.outputs(parent);
        Column {
            name: format!("c{}", self.names_used),
            formula: self.dice.choice(FORMULAS).unwrap(),
            input: self.dice.choice(inputs).unwrap(),
        }
    }

    /// Besides `id` and `day`.
    fn outputs(&self, number: Option<usize>) -> Vec<String> {
        let Some(model) = number.map(|number| &self.models[&number]) else {
            return vec!["a".into(), "b".into()];
        };
        let inherited = if model.star { self.outputs(model.parent) } else { Vec::new() };
        inherited
            .into_iter()
            .chain(model.columns.iter().map(|column| column.name.clone()))
            .collect()
    }

    /// Points what reads a model or column that is gone at one that is there.
    fn repair(&mut self) {
        for number in self.models.keys().copied().collect::<Vec<_>>() {
            let mut model = self.models[&number].clone();
            model.parent = model.parent.filter(|parent| self.models.contains_key(parent));
            model.star &= model.parent.is_some();
            let available = self.outputs(model.parent);
            let inputs = model.columns.iter_mut().map(|column| &mut column.input);
            for input in inputs.chain(model.filter.as_mut().map(|(input, _)| input)) {
                if !available.contains(input) {
                    input.clone_from(&available[0]);
                }
            }
            self.models.insert(number, model);
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = Table> {
        self.models.iter().filter(|(_, model)| model.kind != "EMBEDDED").map(|(&number, model)| {
            Table {
                name: format!("s.m{number}"),
                columns: format!("id, day, {}", self.outputs(Some(number)).join(", ")),
                keeps_rows: KEEPING.contains(&model.kind),
            }
        })
    }

    pub fn write(&self, project: &Project) {
        project.write(
            "config.yaml",
            Project::new()
                .config(&format!("variables: {{bonus: {}}}\n", self.bonus))
                .read("config.yaml"),
        );
        project.write("seeds/weights.csv", format!("id,weight\n1,{}\n2,5\n", self.seed_cell));
        if self.declared {
            project.write(
                "external_models.yaml",
                "- name: src\n  columns: {id: int, day: date, a: int, b: int}\n",
            );
        }
        project.write_model("MODEL (name s.weights, kind SEED (path '../seeds/weights.csv'))");
        for number in 1..=self.names_used {
            match self.models.get(&number) {
                Some(model) => project.write_model(&model.sql(number)),
                None => drop(std::fs::remove_file(
                    project.root().join(format!("models/s.m{number}.sql")),
                )),
            }
        }
    }
}

impl Model {
    fn sql(&self, number: usize) -> String {
        let Self { kind, comment, description, .. } = self;
        let weight = |at| if self.joins_seed && at == 0 { " + coalesce(w.weight, 0)" } else { "" };
        let column = |(at, column): (usize, &Column)| {
            format!(
                ",\n  {}{} AS {}",
                column.formula.replace("{}", &format!("p.{}", column.input)),
                weight(at),
                column.name
            )
        };
        let filter = self.filter.iter().map(|(input, value)| format!("p.{input} <> {value}"));
        let window = kind
            .contains("TIME_RANGE")
            .then(|| "p.day BETWEEN @start_date AND @end_date".to_owned());
        format!(
            "MODEL (name s.m{number}, kind {kind}, start '2030-03-01', description 'Take {description}.');\n\
             SELECT {}{}\nFROM {} AS p{}\n/* {comment} */ WHERE {}\n",
            if self.star { "p.*" } else { "p.id, p.day" },
            self.columns.iter().enumerate().map(column).collect::<String>(),
            self.parent.map_or("src".into(), |parent| format!("s.m{parent}")),
            if self.joins_seed { " LEFT JOIN s.weights AS w ON w.id = p.id" } else { "" },
            filter.chain(window).chain(["true".into()]).collect::<Vec<_>>().join(" AND "),
        )
    }
}
