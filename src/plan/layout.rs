//! How a model's table is laid out, as far as the target has a use for it.

use serde::Serialize;

use super::link::Linker;
use crate::capabilities::Feature;
use crate::project::ModelId;
use crate::resolve::TypeFamily;
use crate::sql::{Sql, Token, TokenKind, code_tokens};

const TIME_UNITS: [&str; 4] = ["year", "month", "day", "hour"];
const FILE_FORMATS: [&str; 3] = ["parquet", "orc", "avro"];

#[derive(Debug, Serialize)]
pub struct Layout {
    pub partitioned_by: Vec<Field>,
    /// The time column, unless `partitioned_by` has it or `partition_by_time_column` is false.
    pub time_partition: Option<Field>,
    pub clustered_by: Vec<Field>,
    /// In lower case, as is the next. `parquet` and `orc` are plain tables.
    pub table_format: Option<String>,
    pub storage_format: Option<String>,
    /// What stands between `CREATE` and `TABLE` or `VIEW`, in upper case.
    pub creatable_type: Option<String>,
}

/// One item of `partitioned_by` or `clustered_by`.
#[derive(Debug, Serialize)]
pub struct Field {
    /// As written.
    pub sql: String,
    /// The column that it reads, without quotes.
    pub column: Option<String>,
    /// `None` if the column's type is not known.
    pub holds: Option<TypeFamily>,
    /// `identity`, `bucket`, `truncate` or a unit from `year` to `hour`, however the dialect spells
    /// it. `None` for any other expression.
    pub transform: Option<&'static str>,
    /// Of a bucket or a truncation.
    pub width: Option<u32>,
}

impl Layout {
    pub fn new(linker: &Linker, id: ModelId) -> Self {
        let (model, can) = (&linker.analysis.project[id], linker.engine.can());
        let storage = &model.storage;
        let fields = |list: &[Sql], feature| {
            let used = list.iter().filter(|_| can.has(feature));
            used.map(|sql| Field::new(linker, id, sql.as_str())).collect::<Vec<_>>()
        };
        let lower = |text: &Option<String>, feature| {
            text.as_ref().filter(|_| can.has(feature)).map(|text| text.to_lowercase())
        };
        let storage_format = lower(&storage.storage_format, Feature::StorageFormat);
        let table_format = can.has(Feature::TableFormat).then(|| {
            table_format(
                lower(&storage.table_format, Feature::TableFormat),
                storage_format.as_deref(),
            )
        });
        let partitioned_by = fields(&storage.partitioned_by, Feature::PartitionedBy);
        let time = model.kind.time_column().filter(|time| {
            let listed = |field: &Field| field.column.as_ref() == Some(&time.column.name);
            time.partitions && can.has(Feature::PartitionedBy) && !partitioned_by.iter().any(listed)
        });

        Self {
            time_partition: time
                .map(|time| Field::new(linker, id, &linker.engine.identifier(&time.column.name))),
            partitioned_by,
            clustered_by: fields(&storage.clustered_by, Feature::ClusteredBy),
            table_format,
            storage_format: storage_format.filter(|format| FILE_FORMATS.contains(&format.as_str())),
            creatable_type: model.properties().get("creatable_type").map(|words| {
                let words = words.as_str().to_uppercase();
                words.replace(|c: char| !c.is_ascii_alphabetic() && c != ' ', "")
            }),
        }
    }
}

/// Older projects name a table format in `storage_format`.
fn table_format(given: Option<String>, storage_format: Option<&str>) -> String {
    match (given.as_deref(), storage_format) {
        (Some("hive"), files) => files.unwrap_or("parquet"),
        (Some(format), _) | (None, Some(format @ "iceberg")) => format,
        (None, _) => "delta",
    }
    .to_owned()
}

impl Field {
    fn new(linker: &Linker, id: ModelId, sql: &str) -> Self {
        let dialect = linker.analysis.project[id].dialect;
        let tokens = code_tokens(sql, linker.engine);
        let (transform, column, width) = transform(sql, &tokens)
            .map_or((None, None, None), |(how, column, width)| (Some(how), Some(column), width));
        let column = column
            .and_then(|token| token.name(sql))
            .map(|(name, quoted)| dialect.column_name(&name, quoted));
        let mut columns = linker.analysis.resolution[id].columns.iter().flatten();
        let known = columns.find(|known| Some(&known.name) == column.as_ref());
        let holds = known.and_then(|known| Some(known.data_type.as_ref()?.family()));
        Self { sql: sql.to_owned(), column, holds, transform, width }
    }
}

/// Reads `c`, `day(c)`, `days(c)`, `date(c)`, `date_trunc('day', c)`, `bucket(8, c)` and their like.
fn transform(sql: &str, tokens: &[Token]) -> Option<(&'static str, Token, Option<u32>)> {
    let unit = |token: Token| {
        let word = token.text(sql).trim_matches('\'').to_lowercase();
        TIME_UNITS.into_iter().find(|unit| *unit == word.strip_suffix('s').unwrap_or(&word))
    };
    let found = match *tokens {
        [column] => ("identity", column, None),
        [call, _, column, _] if call.is(sql, "date") => ("day", column, None),
        [call, open, column, _] if open.kind == TokenKind::Open => (unit(call)?, column, None),
        [call, _, a, comma, b, _] if comma.kind == TokenKind::Comma => {
            let sized = ["bucket", "truncate"].into_iter().find(|name| call.is(sql, name));
            let either = [(a, b), (b, a)];
            if let Some(name) = sized {
                let width = |token: Token| token.text(sql).parse().ok();
                either.into_iter().find_map(|(n, c)| Some((name, c, Some(width(n)?))))?
            } else if call.text(sql).to_lowercase().ends_with("trunc") {
                // The unit is a string where it comes first, and a word where it comes last.
                let [first, last] = either;
                let (named, column) = if a.kind == TokenKind::String { first } else { last };
                (unit(named)?, column, None)
            } else {
                return None;
            }
        }
        _ => return None,
    };
    found.1.name(sql).is_some().then_some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::Engine;

    #[test]
    fn a_transform_is_read_in_any_dialects_spelling() {
        let read = |sql: &'static str| {
            let tokens = code_tokens(sql, Engine::Trino);
            transform(sql, &tokens).map(|(how, column, width)| (how, column.text(sql), width))
        };
        assert_eq!(read("at"), Some(("identity", "at", None)));
        for sql in ["days(at)", "DATE(at)", "date_trunc('day', at)", "TIMESTAMP_TRUNC(at, DAY)"] {
            assert_eq!(read(sql), Some(("day", "at", None)), "{sql}");
        }
        assert_eq!(read("bucket(8, id)"), read("bucket(id, 8)"));
        assert_eq!(read("bucket(8, id)"), Some(("bucket", "id", Some(8))));
        assert_eq!(read("lower(region)"), None);
    }
}
