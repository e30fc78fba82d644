//! What can be hashed of a model without its parents.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hasher::{Digest, Hasher, Normal, mixed};
use crate::project::{Kind, Model, Scd2, Scd2Change, Seed, Strategy};
use crate::resolve::slice::Cut;
use crate::resolve::{Query, Resolved};
use crate::sql::{Lexer, Sql};

pub struct Own {
    pub name: Digest,
    /// Its queries, kind and declared columns.
    pub definition: Digest,
    /// Its kind and stamp.
    pub settings: Digest,
    /// The texts of its slice, if it has one.
    pub texts: Option<Texts>,
    /// Beside the table's columns.
    pub columns: Vec<OwnColumn>,
}

#[derive(Default)]
pub struct Texts {
    pub frame: Digest,
    pub parts: Vec<Digest>,
    pub lists: Vec<Digest>,
}

pub struct OwnColumn {
    /// Its name, its declared type and, in a seed, its cells.
    pub digest: Digest,
    /// Its place among the query's outputs.
    pub output: Option<usize>,
    /// The model's kind goes by it to keep or replace rows, as by a key.
    pub picks_rows: bool,
}

impl Own {
    pub fn new(model: &Model, resolved: &Resolved) -> Self {
        let mut settings =
            Settings { model, hasher: Hasher::default(), named: FxHashSet::default(), all: false };
        settings.add_kind();
        let columns = columns(model, resolved, &settings);
        let settings = settings.hasher.digest();

        let mut definition = Hasher::default();
        definition.mix(settings);
        let sql = resolved.query.as_ref().map(Query::unmended);
        let cut = sql.and_then(|sql| resolved.slice.as_ref()?.cut(sql, model.dialect.engine));
        let texts = match (sql, cut) {
            (Some(sql), Some(cut)) => {
                let normal = Normal::new(sql, &cut.tokens, model.dialect);
                definition.add(&normal.text);
                Some(texts(&normal, &cut))
            }
            (Some(sql), None) => {
                definition.add_sql(sql, model.dialect);
                None
            }
            (None, _) => matches!(model.kind, Kind::Seed(_)).then(Texts::default),
        };
        resolved.first_query.iter().for_each(|it| definition.add_sql(it.unmended(), model.dialect));
        model.body.python.iter().for_each(|function| definition.add(&function.digest));
        columns.iter().take(model.columns.len()).for_each(|column| definition.mix(column.digest));
        let mut name = Hasher::default();
        model.name.parts().for_each(|part| name.add(part));
        Self { name: name.digest(), definition: definition.digest(), settings, texts, columns }
    }
}

fn texts(normal: &Normal, cut: &Cut) -> Texts {
    let text = |list: usize, runs: &[Range<usize>]| {
        let mut hasher = Hasher::default();
        hasher.mix(list as Digest);
        hasher.add_joined(runs.iter().map(|tokens| normal.of(tokens)));
        hasher.digest()
    };
    let part = |part: &Option<(Range<usize>, u32)>| {
        part.clone().map_or(0, |(tokens, list)| text(cut.lists[list as usize], &[tokens]))
    };
    Texts {
        frame: text(0, &cut.frame),
        parts: cut.parts.iter().map(part).collect(),
        lists: cut.lists.iter().map(|&list| list as Digest).collect(),
    }
}

fn columns(model: &Model, resolved: &Resolved, settings: &Settings) -> Vec<OwnColumn> {
    let outputs: FxHashMap<_, _> = resolved.outputs.iter().flatten().zip(0..).collect();
    let cells =
        if let Kind::Seed(seed) = &model.kind { cells(seed, model.columns.len()) } else { vec![] };
    let column = |(place, column): (usize, &crate::resolve::Column)| {
        let mut hasher = Hasher::default();
        hasher.add(&column.name);
        if let Some(declared) = model.columns.get(place) {
            hasher.add_sql(&declared.data_type, model.dialect);
        }
        OwnColumn {
            digest: cells
                .get(place)
                .into_iter()
                .fold(hasher.digest(), |own, &cells| mixed([own, cells])),
            output: outputs.get(&column.name).copied(),
            picks_rows: settings.all || settings.names(&column.name),
        }
    };
    resolved.columns.iter().flatten().enumerate().map(column).collect()
}

fn cells(seed: &Seed, width: usize) -> Vec<Digest> {
    let mut hashers = vec![Hasher::default(); width];
    for row in 0..seed.row_count() {
        hashers
            .iter_mut()
            .zip(seed.row(row))
            .for_each(|(hasher, cell)| hasher.add(cell.unwrap_or("\0")));
    }
    hashers.into_iter().map(Hasher::digest).collect()
}

/// Hashes the kind's parameters that change rows. Batch sizes, lookback and schedules do not.
struct Settings<'a> {
    model: &'a Model,
    hasher: Hasher,
    /// Every word in those parameters, in lower case.
    named: FxHashSet<String>,
    /// They stand for every column.
    all: bool,
}

impl Settings<'_> {
    fn names(&self, column: &str) -> bool {
        !self.named.is_empty() && self.named.contains(&column.to_ascii_lowercase())
    }

    fn add_column(&mut self, name: &str) {
        self.hasher.add(name);
        self.named.insert(name.to_ascii_lowercase());
    }

    fn add_list<'a>(&mut self, list: impl IntoIterator<Item = &'a Sql>) {
        for sql in list.into_iter().map(Sql::as_str) {
            self.hasher.add_sql(sql, self.model.dialect);
            let words =
                Lexer::new(sql, self.model.dialect.engine).filter_map(|token| token.name(sql));
            self.named.extend(words.map(|(word, _)| word.to_ascii_lowercase()));
        }
        self.hasher.add("");
    }

    fn add_kind(&mut self) {
        let model = self.model;
        self.hasher.add(model.kind.name());
        self.hasher.add(model.stamp.as_deref().unwrap_or_default());
        match &model.kind {
            Kind::View { materialized: true } => self.hasher.add("materialized"),
            Kind::Seed(seed) => self.hasher.mix(seed.row_count() as Digest),
            Kind::Incremental(incremental) => match &incremental.strategy {
                Strategy::TimeRange(time) => {
                    self.add_column(&time.column.name);
                    self.hasher.add(&time.format);
                }
                Strategy::UniqueKey(keyed) => {
                    self.add_list(&keyed.key);
                    self.add_list(&keyed.when_matched);
                    self.add_list(&keyed.merge_filter);
                }
                Strategy::Partition | Strategy::Unmanaged { insert_overwrite: true } => {
                    self.add_list(&model.storage.partitioned_by);
                }
                Strategy::Unmanaged { .. } => {}
                Strategy::Scd2(scd2) => self.add_scd2(scd2),
            },
            _ => {}
        }
    }

    fn add_scd2(&mut self, scd2: &Scd2) {
        self.add_list(&scd2.key);
        self.hasher.add(&scd2.valid_from);
        self.hasher.add(&scd2.valid_to);
        self.hasher.add_sql(&scd2.time_data_type, self.model.dialect);
        let (updated_at, starts_then) = match &scd2.change {
            Scd2Change::ByTime { updated_at, updated_at_as_valid_from } => {
                (Some(updated_at), *updated_at_as_valid_from)
            }
            Scd2Change::ByColumn { columns, updated_at, execution_time_as_valid_from } => {
                self.add_list(columns);
                self.all = columns.is_empty();
                (updated_at.as_ref(), *execution_time_as_valid_from)
            }
        };
        self.add_column(updated_at.map_or("", |column| &column.name));
        self.hasher.mix(Digest::from(starts_then));
        self.hasher.mix(Digest::from(scd2.invalidate_hard_deletes));
    }
}
