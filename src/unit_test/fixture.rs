//! An input of a test, as SQL that stands in for its table.

use indexmap::IndexMap;
use minijinja::context;

use super::literal::{cells, inferred, scale};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Engine};
use crate::emit::templates::{render, value};
use crate::load::external::column_name;
use crate::project::{DeclaredColumn, Model, TestData, TestInput, TestRows, TestValue};
use crate::resolve::{Column, Type};
use crate::source::Span;
use crate::sql::TableName;

pub struct Fixture<'a> {
    input: &'a TestInput,
    rows: &'a TestRows,
    /// By normalised name.
    fields: IndexMap<String, Field>,
}

#[derive(Default)]
struct Field {
    /// Its place among the columns of the rows.
    given: Option<usize>,
    /// In the test engine's dialect.
    written_type: Option<String>,
    /// What the model's own dialect takes it for.
    data_type: Option<Type>,
}

/// The one of `names` that a test means by `written`.
pub fn position<'a>(
    written: &str,
    mut names: impl Iterator<Item = &'a str> + Clone,
) -> Option<usize> {
    let bare = written.trim_matches(['"', '`']);
    let exact = names.clone().position(|name| name == bare);
    exact.or_else(|| names.position(|name| name.eq_ignore_ascii_case(bare)))
}

impl<'a> Fixture<'a> {
    /// A column's type is the one that the test declares, else the table's, else its values'.
    pub fn new(
        input: &'a TestInput,
        rows: &'a TestRows,
        known: Option<&[Column]>,
        dialect: Dialect,
        engine: Engine,
    ) -> Result<Self> {
        let own = |column: &Column| {
            (column.name.clone(), Field { data_type: column.data_type.clone(), ..Field::default() })
        };
        let mut fixture =
            Self { input, rows, fields: known.into_iter().flatten().map(own).collect() };
        let is_complete = known.is_some_and(|all| all.iter().all(|it| it.data_type.is_some()));
        for (column, written) in &input.types {
            fixture.field(&column.name, dialect).declare(written, engine);
        }
        for (index, (name, at)) in rows.columns.iter().enumerate() {
            if is_complete && fixture.position(name).is_none() {
                return Err(fixture.no_column(name, at));
            }
            let field = fixture.field(name, dialect);
            if field.given.replace(index).is_some() {
                return Err(Diagnostic::error("these rows spell this column in two ways").at(at));
            }
            let values = rows.rows.iter().map(|row| row.value(index));
            match (&field.data_type, rows.types.get(name)) {
                // Only PostgreSQL has decimals of no fixed scale.
                (Some(Type::Decimal(None)), _) if engine != Engine::Postgres => {
                    field.data_type = Some(Type::Decimal(Some((38, scale(values)))));
                }
                (Some(_), _) => {}
                (None, Some(told)) => field.declare(told, engine),
                (None, None) => field.data_type = inferred(values),
            }
        }
        if fixture.fields.is_empty() {
            return Err(Diagnostic::error(format!(
                "nothing tells the columns of `{}`",
                input.table
            ))
            .at(&input.span)
            .help("give `columns` and `rows: []`, or declare the table with `vulcanc external`"));
        }
        Ok(fixture)
    }

    fn position(&self, written: &str) -> Option<usize> {
        position(written, self.fields.keys().map(String::as_str))
    }

    fn field(&mut self, written: &str, dialect: Dialect) -> &mut Field {
        let index = self.position(written).unwrap_or_else(|| {
            self.fields.insert_full(column_name(written, dialect), Field::default()).0
        });
        &mut self.fields[index]
    }

    fn no_column(&self, name: &str, at: &Span) -> Diagnostic {
        Diagnostic::error(format!("`{}` has no column `{name}`", self.input.table))
            .at(at)
            .help(format!("it has {}", Vec::from_iter(self.fields.keys().cloned()).join(", ")))
            .suggest(name, self.fields.keys())
    }

    /// As an external table in `engine`'s dialect would declare them. NULL's type is empty.
    pub fn declared(&self, engine: Engine) -> Vec<DeclaredColumn> {
        let column = |(name, field): (&String, &Field)| DeclaredColumn {
            name: name.clone(),
            data_type: match &field.data_type {
                Some(known) => known.sql(engine),
                None if self.values(field).iter().all(|it| **it == TestValue::Null) => {
                    String::new()
                }
                None => "NESTED".into(),
            },
            not_null: false,
            span: self.input.span.clone(),
        };
        self.fields.iter().map(column).collect()
    }

    /// `translated` has the same columns, with the types that stand for theirs on `engine`.
    pub fn sql(&self, translated: &[Column], engine: Engine) -> String {
        let mut rows = vec![Vec::new(); self.rows.rows.len().max(1)];
        let mut columns = Vec::new();
        for ((name, field), column) in self.fields.iter().zip(translated) {
            let own = field.data_type.as_ref();
            let data_type = own.map(|own| column.data_type.as_ref().unwrap_or(own).sql(engine));
            let data_type = field.written_type.clone().or(data_type);
            let (cells, cast) = cells(&self.values(field), data_type, engine);
            rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
            columns.push(context! { name => name.as_str(), cast });
        }
        let empty = self.rows.rows.is_empty();
        render(engine, "unit_test/fixture.sql", context! { rows => value(&rows), columns, empty })
    }

    /// A lone NULL if there are no rows.
    fn values(&self, field: &Field) -> Vec<&TestValue> {
        let rows = self.rows.rows.iter();
        let mut values: Vec<_> = rows.filter_map(|row| Some(row.value(field.given?))).collect();
        values.resize(self.rows.rows.len().max(1), &TestValue::Null);
        values
    }
}

impl Field {
    fn declare(&mut self, written: &str, engine: Engine) {
        self.data_type = Some(Type::parse(written, engine));
        self.written_type = Some(written.to_owned());
    }
}

/// What a model that reads itself finds there, unless the test says otherwise.
pub fn empty_input(model: &Model) -> (TestInput, TestRows) {
    let data = TestData::Rows(TestRows::default());
    let (table, span) = (model.name.clone(), model.span.clone());
    (TestInput { table, span, types: vec![], data }, TestRows::default())
}

pub fn missing(table: &TableName) -> Diagnostic {
    Diagnostic::error(format!("the test gives no rows for `{table}`"))
        .help("add it under `inputs`, with `[]` if it is to be empty")
}
