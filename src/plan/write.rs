//! How each kind moves staged rows into its table.

use serde::Serialize;

use super::TimeColumnForm;
use super::link::Linker;
use super::merge::{Clause, clauses};
use crate::assertion::Rule;
use crate::capabilities::Feature;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Kind, ModelId, Scd2, Scd2Change, Strategy};
use crate::resolve::{Column, TypeFamily};
use crate::sql::{Lexer, Sql, Token, TokenKind, depth_change, keywords};

/// Each has a template of its name under `templates/writes`. There the table is `target`, and the
/// staged rows are `source`.
#[derive(Debug, Serialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Write {
    View {
        materialized: bool,
    },
    Replace,
    /// The engine refreshes the table by itself.
    Managed,
    TimeRange {
        column: String,
        /// The format to parse the column by, where its text does not sort by time.
        parse_format: Option<String>,
        /// `None` if its type is not known.
        holds: Option<TypeFamily>,
        /// The format of its values, if they are text or numbers.
        format: Option<String>,
    },
    UniqueKey {
        key: Vec<Compared>,
        when_matched: Option<String>,
        /// The same, taken apart.
        clauses: Option<Vec<Clause>>,
        merge_filter: Option<String>,
        /// The columns outside the key, if the table's columns are known.
        others: Option<Vec<String>>,
    },
    Partition {
        key: Vec<Compared>,
    },
    Append,
    Scd2(Box<Versioning>),
}

#[derive(Debug, Serialize)]
pub struct Versioning {
    key: Vec<Compared>,
    valid_from: String,
    valid_to: String,
    time_type: String,
    updated_at: Option<String>,
    /// `None` if a later `updated_at` makes a version. Empty for all of the query's unknown columns.
    tracked: Option<Vec<Compared>>,
    /// Whether a first version starts at its own time, and not in 1970.
    starts_then: bool,
    hard_deletes: bool,
}

/// An expression that is compared between the table and the staged rows.
#[derive(Debug, Serialize)]
pub struct Compared {
    /// As written.
    pub plain: String,
    target: String,
    source: String,
    /// False if a blocking assertion forbids NULLs, so that plain `=` will do.
    nullable: bool,
    /// False for JSON and unknown types, which may lack `=`.
    comparable: bool,
}

impl Write {
    pub fn new(linker: &Linker, id: ModelId, form: &TimeColumnForm) -> Result<Self> {
        let model = &linker.analysis.project[id];
        let sides = Sides { linker, id };
        let all =
            |list: &[Sql]| list.iter().map(|sql| sides.compared(sql.as_str())).collect::<Vec<_>>();
        let strategy = match &model.kind {
            Kind::View { materialized } => return Ok(Self::View { materialized: *materialized }),
            Kind::Incremental(incremental) => &incremental.strategy,
            Kind::Managed if linker.engine.can().has(Feature::Managed) => return Ok(Self::Managed),
            Kind::Managed => {
                let error = Diagnostic::error(format!(
                    "{} has no tables that refresh themselves",
                    linker.engine
                ));
                return Err(error
                    .at(&model.span)
                    .help("use kind FULL, or VIEW (materialized true)"));
            }
            _ => return Ok(Self::Replace),
        };
        Ok(match strategy {
            Strategy::TimeRange(time) => Self::TimeRange {
                column: sides.name(&time.column.name),
                parse_format: form.format.clone().filter(|_| form.parsed),
                holds: form.holds,
                format: form.format.clone().filter(|_| form.formatted),
            },
            Strategy::UniqueKey(keyed) => {
                let key = all(&keyed.key);
                let others = sides.columns().map(|columns| {
                    let names = columns.iter().map(|column| sides.name(&column.name));
                    names.filter(|name| key.iter().all(|part| part.plain != *name)).collect()
                });
                let when_matched =
                    keyed.when_matched.as_ref().map(|sql| sides.bare_assignments(sql));
                Self::UniqueKey {
                    key,
                    clauses: when_matched.as_ref().and_then(|sql| clauses(sql, model.dialect)),
                    when_matched,
                    merge_filter: keyed
                        .merge_filter
                        .as_ref()
                        .map(|sql| sides.code(sql.as_str()).to_owned()),
                    others,
                }
            }
            Strategy::Partition | Strategy::Unmanaged { insert_overwrite: true } => {
                Self::Partition { key: all(&model.storage.partitioned_by) }
            }
            Strategy::Unmanaged { .. } => Self::Append,
            Strategy::Scd2(scd2) => Self::Scd2(Box::new(sides.versioning(scd2, all(&scd2.key)))),
        })
    }

    /// The key that no two staged rows may share.
    pub fn unique_key(&self) -> &[Compared] {
        match self {
            Self::UniqueKey { key, .. } => key,
            Self::Scd2(versioning) => &versioning.key,
            _ => &[],
        }
    }
}

/// Writes a model's expressions for either side of a join.
struct Sides<'a> {
    linker: &'a Linker<'a>,
    id: ModelId,
}

impl Sides<'_> {
    fn name(&self, column: &str) -> String {
        self.linker.engine.identifier(column).into_owned()
    }

    fn columns(&self) -> Option<&[Column]> {
        self.linker.analysis.resolution[self.id].columns.as_deref()
    }

    fn tokens(&self, sql: &str) -> Vec<Token> {
        Lexer::new(sql, self.linker.engine).code().collect()
    }

    /// Less any comment at either end, which would swallow what follows it.
    fn code(&self, sql: &str) -> String {
        let tokens = self.tokens(sql);
        let ends = tokens.first().zip(tokens.last());
        let code = ends.map_or("", |(first, last)| &sql[first.start()..last.end()]);
        crate::resolve::mend_spelling_in(code.into(), self.linker.engine)
    }

    fn column_name(&self, token: Token, sql: &str) -> Option<String> {
        let dialect = self.linker.analysis.project[self.id].dialect;
        token.name(sql).map(|(name, quoted)| dialect.column_name(&name, quoted))
    }

    fn compared(&self, sql: &str) -> Compared {
        let sql = &self.code(sql);
        let tokens = self.tokens(sql);
        let Some(name) = tokens
            .first()
            .filter(|_| tokens.len() == 1)
            .and_then(|&token| self.column_name(token, sql))
        else {
            let side = |side| format!("({})", self.qualified(sql, &tokens, side));
            return Compared {
                plain: sql.into(),
                target: side("target"),
                source: side("source"),
                nullable: true,
                comparable: true,
            };
        };
        let column = self.columns().into_iter().flatten().find(|column| column.name == name);
        let family =
            column.and_then(|column| column.data_type.as_ref()).map(|known| known.family());
        let plain = self.name(&name);
        Compared {
            target: format!("target.{plain}"),
            source: format!("source.{plain}"),
            nullable: !never_null(self.linker, self.id, &plain),
            comparable: family.is_some_and(|family| family != TypeFamily::Json),
            plain,
        }
    }

    fn qualified(&self, sql: &str, tokens: &[Token], side: &str) -> String {
        let is = |index: Option<usize>, words: &[&str]| {
            index
                .and_then(|index| tokens.get(index))
                .is_some_and(|token| words.iter().any(|word| token.is(sql, word)))
        };
        let mut out = String::new();
        let mut done = 0;
        for (index, &token) in tokens.iter().enumerate() {
            let Some(name) = self.column_name(token, sql) else { continue };
            let starts_literal =
                tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::String);
            let in_columns_place = !starts_literal
                && !is(index.checked_sub(1), &["::", "as", "."])
                && !is(Some(index + 1), &["(", "from"]);
            let is_column = match self.columns() {
                Some(columns) => columns.iter().any(|column| column.name == name),
                None => token.kind == TokenKind::QuotedName || !keywords::is_reserved(&name),
            };
            if in_columns_place && is_column {
                out.extend([&sql[done..token.start()], side, "."]);
                done = token.start();
            }
        }
        out + &sql[done..]
    }

    /// `SET target.a = …` as `SET a = …`, which is how the standard has it.
    fn bare_assignments(&self, clauses: &Sql) -> String {
        let sql = clauses.as_str();
        let tokens = self.tokens(sql);
        let mut depth = 0;
        let assignments = tokens.windows(5).filter(|words| {
            depth += depth_change(&words[0]);
            let starts =
                depth == 0 && (words[0].is(sql, "set") || words[0].kind == TokenKind::Comma);
            starts
                && words[1].is(sql, "target")
                && words[2].kind == TokenKind::Dot
                && words[4].is(sql, "=")
        });
        let edits =
            assignments.map(|words| clauses.edit(words[1].start()..words[3].start(), "")).collect();
        self.code(clauses.splice(edits).as_str())
    }

    fn versioning(&self, scd2: &Scd2, key: Vec<Compared>) -> Versioning {
        let (updated_at, tracked, &starts_then) = match &scd2.change {
            Scd2Change::ByTime { updated_at, updated_at_as_valid_from } => {
                (Some(updated_at), None, updated_at_as_valid_from)
            }
            Scd2Change::ByColumn { columns, updated_at, execution_time_as_valid_from } => {
                let tracked = if columns.is_empty() {
                    let names = self.columns().into_iter().flatten().map(|column| &column.name);
                    let own =
                        names.filter(|&name| *name != scd2.valid_from && *name != scd2.valid_to);
                    own.map(|name| self.compared(&self.name(name))).collect()
                } else {
                    columns.iter().map(|sql| self.compared(sql.as_str())).collect()
                };
                (updated_at.as_ref(), Some(tracked), execution_time_as_valid_from)
            }
        };
        Versioning {
            key,
            valid_from: self.name(&scd2.valid_from),
            valid_to: self.name(&scd2.valid_to),
            time_type: crate::resolve::Type::parse(&scd2.time_data_type, self.linker.engine)
                .cast_sql(self.linker.engine),
            updated_at: updated_at.map(|column| self.name(&column.name)),
            tracked,
            starts_then,
            hard_deletes: scd2.invalidate_hard_deletes,
        }
    }
}

/// Whether a blocking assertion keeps NULLs out of this column, given as SQL.
pub fn never_null(linker: &Linker, id: ModelId, column: &str) -> bool {
    linker.analysis.resolution[id].assertions.iter().any(|(assertion, _)| {
        let forbids = assertion.blocking && assertion.name == "not_null";
        matches!(&assertion.rule, Rule::Builtin { arguments } if forbids
            && arguments.iter().all(|argument| argument.name != "condition")
            && arguments.iter().flat_map(|argument| &argument.values).any(|value| value.as_str() == column))
    })
}
