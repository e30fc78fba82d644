//! LeapSQL's templates: plain text substitution, with Starlark for its expressions.

mod globals;
mod interpreter;
mod pragma;
mod spelling;
mod template;

use std::ops::Range;

use starlark::environment::Module;
use starlark::eval::Evaluator;
use starlark::values::dict::AllocDict;
use starlark::values::structs::AllocStruct;
use starlark::values::{Heap, Value};

pub use interpreter::Starlark;

use super::model::Job;
use super::scope::MAX_OUTPUT;
use super::statement::{only_query, plain_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Kind;
use crate::sql::{Sql, is_word_char};
use interpreter::MAX_STEPS;
use template::Node;

impl Job<'_> {
    /// The query, and that of the first load if it differs.
    pub fn leapsql_queries(self, text: &Sql) -> Result<(Sql, Option<Sql>)> {
        if !text.as_str().contains('#') {
            return Ok((self.leapsql_query(text)?, None));
        }
        match pragma::variants(text)? {
            (later, Some(first)) if self.model.kind.holds_history() => {
                Ok((self.leapsql_query(&later)?, Some(self.leapsql_query(&first)?)))
            }
            (later, first) => Ok((self.leapsql_query(&first.unwrap_or(later))?, None)),
        }
    }

    fn leapsql_query(self, text: &Sql) -> Result<Sql> {
        let rendered = text.as_str().contains('{').then(|| self.render(text)).transpose()?;
        only_query(
            plain_statements(rendered.as_ref().unwrap_or(text), self.model.dialect.engine)?,
            text,
        )
    }

    fn render(self, text: &Sql) -> Result<Sql> {
        let nodes = template::parse(text)?;
        Module::with_temp_heap(|module| {
            let mut renderer = Renderer {
                job: self,
                text,
                eval: self.expander.starlark.evaluator(&module),
                names: vec!["this", "config"],
                values: self.this_and_config(module.heap(), text).to_vec(),
                out: text.slice(0..0),
                turns: 0,
            };
            renderer.block(&nodes)?;
            Ok(renderer.out)
        })
    }

    fn this_and_config<'v>(self, heap: Heap<'v>, text: &Sql) -> [Value<'v>; 2] {
        if !text.as_str().contains("this") && !text.as_str().contains("config") {
            return [Value::new_none(); 2];
        }
        let (model, config) = (self.model, &self.project.config);
        let materialized = match &model.kind {
            Kind::View { .. } => "view",
            Kind::Incremental(_) => "incremental",
            _ => "table",
        };
        let fields = [
            ("name", heap.alloc(model.name.table.as_str())),
            ("schema", heap.alloc(model.name.schema.as_deref().unwrap_or_default())),
            ("materialized", heap.alloc(materialized)),
            ("owner", heap.alloc(model.docs.owner.as_deref().unwrap_or_default())),
            ("tags", heap.alloc(model.docs.tags.clone())),
            (
                "meta",
                heap.alloc(AllocDict(
                    model.docs.meta.iter().map(|(key, value)| (key.as_str(), value)),
                )),
            ),
        ];
        let key = Vec::from_iter(model.kind.unique_key().iter().map(Sql::as_str)).join(", ");
        let settings = [
            ("unique_key", heap.alloc(key)),
            ("project_name", heap.alloc(config.name.as_deref().unwrap_or_default())),
            ("default_schema", heap.alloc(config.default_schema.as_deref().unwrap_or_default())),
        ];
        let given = fields.iter().chain(&settings).copied().filter(|(_, value)| value.to_bool());
        [heap.alloc(AllocStruct(fields)), heap.alloc(AllocDict(given))]
    }
}

struct Renderer<'v, 'j, 'a> {
    job: Job<'j>,
    text: &'a Sql,
    eval: Evaluator<'v, 'a, 'static>,
    /// The variables in scope, the innermost last.
    names: Vec<&'a str>,
    values: Vec<Value<'v>>,
    out: Sql,
    turns: u64,
}

impl<'v> Renderer<'v, '_, '_> {
    fn block(&mut self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| match node {
            Node::Text(range) => {
                self.out.push_slice(self.text, range.clone());
                Ok(())
            }
            Node::Expression(code) => self.expression(code.clone()),
            Node::If(branches, otherwise) => {
                for (condition, body) in branches {
                    if self.value(&self.text.slice(condition.clone()))?.to_bool() {
                        return self.block(body);
                    }
                }
                self.block(otherwise)
            }
            Node::For { targets, items, body, otherwise } => {
                self.repeat(targets.clone(), items.clone(), body, otherwise)
            }
        })
    }

    fn expression(&mut self, range: Range<usize>) -> Result<()> {
        let (code, model) = (self.text.slice(range), self.job.model);
        let text = match code.as_str() {
            "" => return Err(Diagnostic::error("this `{{ }}` is empty").at(&code.origin())),
            "this" => model.name.sql(model.dialect.engine),
            _ => Some(self.value(&code)?)
                .filter(|value| !value.is_none())
                .map(Value::to_str)
                .unwrap_or_default(),
        };
        self.out.push_generated(&text, &code.origin());
        self.check_limits(&code)
    }

    fn value(&mut self, code: &Sql) -> Result<Value<'v>> {
        // Only the variables that it mentions are passed, so that more models share its compilation.
        let is_used = |&index: &usize| {
            code.as_str().contains(self.names[index])
                && !self.names[index + 1..].contains(&self.names[index])
        };
        let used = (0..self.names.len())
            .filter(is_used)
            .map(|index| (self.names[index], self.values[index]));
        let (names, values): (Vec<_>, Vec<_>) = used.unzip();
        self.job.expander.starlark.call(code, &names, &values, &mut self.eval)
    }

    fn repeat(
        &mut self,
        targets: Range<usize>,
        items: Range<usize>,
        body: &[Node],
        otherwise: &[Node],
    ) -> Result<()> {
        let names =
            self.text.as_str()[targets.clone()].split([',', '(', ')', '[', ']']).map(str::trim);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        let origin = self.text.span(items.clone());
        if names.is_empty() || !names.iter().all(|name| name.chars().all(is_word_char)) {
            return Err(Diagnostic::error("a loop's variables must be plain names")
                .at(&self.text.span(targets)));
        }
        // Starlark unpacks each item, and this gives the variables' values in a row.
        let mut code =
            Sql::generated(format!("[_v for {} in (", &self.text.as_str()[targets]), &origin);
        code.push_slice(self.text, items);
        code.push_generated(&format!("\n) for _v in [{}]]", names.join(", ")), &origin);
        let row = self.value(&code)?;
        let values: Vec<_> = row.iterate(self.eval.heap()).into_iter().flatten().collect();
        let outer = self.names.len();
        self.names.extend(&names);
        for turn in values.chunks(names.len()) {
            self.values.truncate(outer);
            self.values.extend(turn);
            self.turns += 1;
            self.block(body)?;
            self.check_limits(&code)?;
        }
        self.names.truncate(outer);
        self.values.truncate(outer);
        if values.is_empty() { self.block(otherwise) } else { Ok(()) }
    }

    fn check_limits(&self, code: &Sql) -> Result<()> {
        let problem = if self.out.as_str().len() > MAX_OUTPUT {
            format!("writes more than {} MB of SQL", MAX_OUTPUT >> 20)
        } else if self.turns + self.eval.get_total_tick_count() > MAX_STEPS {
            format!("takes more than {MAX_STEPS} steps")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(format!("this template {problem}")).at(&code.origin()))
    }
}
