//! Hashes of what decides a model's rows.
//!
//! Ledgers hold these hashes, so what goes into one is frozen under its version prefix.

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::compile::Analysis;
use crate::dialect::{Dialect, Folding};
use crate::project::{Kind, Model, ModelId, Scd2, Scd2Change, Strategy};
use crate::sql::{Lexer, Sql, TokenKind, keywords};

const VERSION: &str = "v1";

#[derive(Clone, Debug, Default)]
pub struct Hashes {
    /// The model's own query and kind, and the embedded models that its script inlines.
    pub definition: String,
    /// The definition, and what the model reads of its parents.
    pub fingerprint: String,
    /// What decides which rows there are.
    pub row_set: String,
    /// What decides the values of each of the table's columns, if they are known.
    pub columns: Vec<String>,
}

/// By [`ModelId`].
pub fn hashes(analysis: &Analysis) -> Vec<Hashes> {
    let Analysis { project, resolution } = analysis;
    let own: Vec<_> = (0..project.models.len())
        .into_par_iter()
        .map(|id| own_hash(analysis, ModelId(id)))
        .collect();
    let mut hashes = vec![Hashes::default(); own.len()];
    for &id in &resolution.order {
        let mut definition = own[id.0].clone();
        let parents =
            resolution[id].parents.iter().map(|&parent| (&project[parent].kind, &hashes[parent.0]));
        for (_, parent) in parents.clone().filter(|(kind, _)| matches!(kind, Kind::Embedded)) {
            definition.add(&parent.definition);
        }
        let mut fingerprint = definition.clone();
        // Declaring an external table, or its columns, changes none of its rows.
        for (_, parent) in parents.filter(|(kind, _)| !matches!(kind, Kind::External)) {
            fingerprint.add(&parent.fingerprint);
        }
        let fingerprint = fingerprint.finish();
        let columns =
            resolution[id].columns.iter().flatten().map(|_| fingerprint.clone()).collect();
        hashes[id.0] = Hashes {
            definition: definition.finish(),
            row_set: fingerprint.clone(),
            columns,
            fingerprint,
        };
    }
    hashes
}

fn own_hash(analysis: &Analysis, id: ModelId) -> Hasher {
    let (model, resolved) = (&analysis.project[id], &analysis.resolution[id]);
    let mut hasher = Hasher::default();
    hasher.add(model.kind.name());
    hasher.add(model.stamp.as_deref().unwrap_or_default());
    for query in resolved.query.iter().chain(&resolved.first_query) {
        hasher.add_sql(query.sql.as_str(), model.dialect);
    }
    for column in &model.columns {
        hasher.add(&column.name);
        hasher.add_sql(&column.data_type, model.dialect);
    }
    hasher.add_kind(model);
    hasher
}

#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn add(&mut self, text: &str) {
        self.0.update(text);
        self.0.update([0]);
    }

    /// Adds the tokens, less comments, layout and whatever case the engine ignores.
    fn add_sql(&mut self, sql: &str, dialect: Dialect) {
        let case_blind = matches!(
            dialect.folding,
            Folding::LowerUnquoted | Folding::UpperUnquoted | Folding::LowerAll
        );
        let mut normal = String::with_capacity(sql.len() * 3 / 2);
        for token in Lexer::new(sql, dialect.engine).code() {
            let (text, start) = (token.text(sql), normal.len());
            normal.push_str(text);
            if token.kind == TokenKind::Word && (case_blind || keywords::is_reserved(text)) {
                normal[start..].make_ascii_lowercase();
            }
            normal.push('\0');
        }
        self.add(&normal);
    }

    fn add_list<'a>(&mut self, list: impl IntoIterator<Item = &'a Sql>, dialect: Dialect) {
        list.into_iter().for_each(|sql| self.add_sql(sql.as_str(), dialect));
        self.add("");
    }

    /// The kind's parameters that change rows. Batch sizes, lookback and schedules do not.
    fn add_kind(&mut self, model: &Model) {
        let dialect = model.dialect;
        match &model.kind {
            Kind::View { materialized: true } => self.add("materialized"),
            Kind::Seed(seed) => {
                (0..seed.row_count())
                    .flat_map(|row| seed.row(row))
                    .for_each(|cell| self.add(cell.unwrap_or("\0")));
            }
            Kind::Incremental(incremental) => match &incremental.strategy {
                Strategy::TimeRange(time) => {
                    self.add(&time.column.name);
                    self.add(&time.format);
                }
                Strategy::UniqueKey(keyed) => {
                    self.add_list(&keyed.key, dialect);
                    self.add_list(&keyed.when_matched, dialect);
                    self.add_list(&keyed.merge_filter, dialect);
                }
                Strategy::Partition | Strategy::Unmanaged { insert_overwrite: true } => {
                    self.add_list(&model.storage.partitioned_by, dialect);
                }
                Strategy::Unmanaged { .. } => {}
                Strategy::Scd2(scd2) => self.add_scd2(scd2, dialect),
            },
            _ => {}
        }
    }

    fn add_scd2(&mut self, scd2: &Scd2, dialect: Dialect) {
        self.add_list(&scd2.key, dialect);
        self.add(&scd2.valid_from);
        self.add(&scd2.valid_to);
        self.add_sql(&scd2.time_data_type, dialect);
        let (updated_at, starts_then) = match &scd2.change {
            Scd2Change::ByTime { updated_at, updated_at_as_valid_from } => {
                (Some(updated_at), updated_at_as_valid_from)
            }
            Scd2Change::ByColumn { columns, updated_at, execution_time_as_valid_from } => {
                self.add_list(columns, dialect);
                (updated_at.as_ref(), execution_time_as_valid_from)
            }
        };
        self.add(updated_at.map_or("", |column| &column.name));
        self.0.update([u8::from(*starts_then), u8::from(scd2.invalidate_hard_deletes)]);
    }

    pub fn finish(self) -> String {
        format!("{VERSION}:{}", hex::encode(&self.0.finalize()[..8]))
    }
}
