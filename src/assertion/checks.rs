//! The SQL of an assertion, from `templates/assertions`.

use std::cell::RefCell;

use minijinja::{Environment, Value};
use rustc_hash::FxHashMap;

use super::builtins::{Builtin, Shape, Takes};
use super::{Argument, Assertion, Check, Rule};
use crate::assets::{self, Templates};
use crate::dialect::{Engine, PerEngine};
use crate::resolve::{Type, mend_spelling};
use crate::sql::{Lexer, Token, TokenKind, depth_change};

const WORD_OPERATORS: [&str; 10] =
    ["and", "or", "not", "is", "in", "between", "like", "ilike", "similar", "collate"];

impl Assertion {
    /// All must pass. `unique_values` has one for each column.
    pub fn checks(&self, engine: Engine) -> Vec<Check> {
        match &self.rule {
            Rule::Custom(query) => vec![Check::Query(query.to_string())],
            Rule::Builtin { arguments } => {
                let (builtin, _) = Builtin::find(&self.name).expect("it was bound by this name");
                Call { builtin, arguments, engine }.checks()
            }
        }
    }
}

/// A parameter, and its values as SQL.
type Given = (&'static str, Vec<String>);

struct Call<'a> {
    builtin: &'a Builtin,
    arguments: &'a [Argument],
    engine: Engine,
}

impl Call<'_> {
    fn checks(&self) -> Vec<Check> {
        let condition = self.expressions("condition").pop();
        match self.builtin.shape {
            Shape::Query => vec![Check::Query(self.render())],
            Shape::Rows => {
                let offending = match condition {
                    Some(condition) => {
                        format!("{condition} AND {}", conjunct(&self.render(), self.engine))
                    }
                    None => self.render(),
                };
                vec![Check::Rows { offending }]
            }
            Shape::UniqueTogether => {
                vec![Check::Unique {
                    key: self.expressions("columns"),
                    nulls_equal: true,
                    condition,
                }]
            }
            Shape::EachUnique => {
                let unique = |column| Check::Unique {
                    key: vec![column],
                    nulls_equal: false,
                    condition: condition.clone(),
                };
                self.expressions("columns").into_iter().map(unique).collect()
            }
        }
    }

    fn takes(&self, name: &str) -> Takes {
        self.builtin.parameter(name).expect("it was bound to this parameter").takes
    }

    /// An argument's values, each ready to stand in a larger expression.
    fn expressions(&self, name: &str) -> Vec<String> {
        let given = self.arguments.iter().filter(|argument| argument.name == name);
        let values = given.flat_map(|argument| &argument.values);
        values
            .map(|value| mend_spelling(value, self.engine))
            .map(|value| match self.takes(name) {
                Takes::Predicate => conjunct(value.as_str(), self.engine),
                Takes::Predicates | Takes::Flag => value.to_string(),
                _ => operand(value.as_str(), self.engine),
            })
            .collect()
    }

    /// Many models of a project make the same few calls.
    fn render(&self) -> String {
        type Key = (Engine, &'static str, Vec<Given>);
        thread_local!(static RENDERED: RefCell<FxHashMap<Key, String>> = RefCell::default());
        let given = self.arguments.iter().map(|it| (it.name, self.expressions(it.name)));
        let key = (self.engine, self.builtin.name, given.collect());
        RENDERED.with_borrow_mut(|rendered| {
            rendered.entry(key).or_insert_with_key(|(_, _, given)| self.fill(given)).clone()
        })
    }

    fn fill(&self, given: &[Given]) -> String {
        let context = Value::from_pairs(given.iter().cloned().map(|(name, mut values)| {
            let value = match self.takes(name) {
                Takes::Flag => Value::from(values[0] == "true"),
                takes if takes.is_list() => Value::from(values),
                _ => Value::from(values.pop()),
            };
            (name, value)
        }));
        let template = environment(self.engine).get_template(self.builtin.name);
        template.and_then(|template| template.render(context)).expect("built-in templates render")
    }
}

fn environment(engine: Engine) -> &'static Environment<'static> {
    static ENVIRONMENTS: PerEngine<Environment> = PerEngine::new(load);
    ENVIRONMENTS.get(engine)
}

/// A template for each `=== name` section. The engine's file replaces sections of the common one.
fn load(engine: Engine) -> Environment<'static> {
    let mut environment = Environment::new();
    environment.add_test("literals", |values: Vec<String>| values.iter().all(|v| is_literal(v)));
    environment.add_filter("regex", move |pattern: &str| regex(pattern, engine));
    environment.add_global("text", Type::Varchar(None).cast_sql(engine));
    environment.add_global("double", Type::Double.cast_sql(engine));
    let own = if engine == Engine::Redshift { Engine::Postgres } else { engine };
    let file = |name| assets::text::<Templates>(&format!("assertions/{name}.sql"));
    let files = Vec::from_iter(["common", own.name()].into_iter().filter_map(file));
    let paragraphs = files.iter().flat_map(|file| file.split("\n\n"));
    for (name, source) in paragraphs.filter_map(|text| text.strip_prefix("=== ")?.split_once('\n'))
    {
        environment
            .add_template_owned(name.to_owned(), source.to_owned())
            .expect("built-in templates parse");
    }
    environment
}

/// A POSIX pattern as a literal. In Java's and ICU's, `$` also matches before a last line break.
fn regex(pattern: &str, engine: Engine) -> String {
    match (engine, pattern.strip_suffix('$')) {
        (Engine::MySql | Engine::Trino | Engine::Spark | Engine::Databricks, Some(open)) => {
            engine.string(&(open.replace("[:space:]", r"\s") + r"\z"))
        }
        _ => engine.string(pattern),
    }
}

/// Whether an operand starts as a string or a number does, and so cannot be NULL.
fn is_literal(operand: &str) -> bool {
    operand.trim_start_matches('-').starts_with(|c: char| c == '\'' || c.is_ascii_digit())
}

/// A predicate that can stand beside `AND`.
fn conjunct(predicate: &str, engine: Engine) -> String {
    group_if(predicate, engine, |token| token.is(predicate, "or"))
}

/// An expression that can stand beside any operator.
fn operand(expression: &str, engine: Engine) -> String {
    group_if(expression, engine, |token| match token.kind {
        TokenKind::Operator => token.start() > 0 && !token.is(expression, "::"),
        TokenKind::Word => token.is_any(expression, &WORD_OPERATORS),
        _ => false,
    })
}

/// Adds parentheses if a token that is outside all brackets binds too loosely.
fn group_if(sql: &str, engine: Engine, binds_loosely: impl Fn(Token) -> bool) -> String {
    let mut depth = 0;
    let loose = Lexer::new(sql, engine).any(|token| {
        depth += depth_change(&token);
        depth == 0 && binds_loosely(token)
    });
    if loose { format!("({sql})") } else { sql.to_owned() }
}
