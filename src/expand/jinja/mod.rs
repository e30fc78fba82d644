//! Jinja blocks, rendered to SQL that may still hold `@` macros.

mod context;
mod library;
mod missing;
mod mutable;

pub use self::context::from_json;
use std::error::Error as _;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use minijinja::{AutoEscape, Environment, ErrorKind, OutputSpanKind, Template, Value};

use super::depth::check_jinja;
use super::halt::Outcome;
use super::mask::{decides_shape, text_mask};
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{SourceFile, Span};
use crate::sql::{Sql, TimeVariable, is_word_char};
use context::{Context, Names, probe_text};
use library::{Library, tags};

/// Pays for instructions and for the size of what they make.
const FUEL: u64 = 2_000_000;
/// The name of the template in a model's own file. No macro can have it.
const BLOCK: &str = "<block>";

pub struct Jinja {
    library: Arc<Library>,
    /// Whether the macro files are safe to compile.
    soundness: Result<()>,
    environment: OnceLock<Environment<'static>>,
}

impl Jinja {
    pub fn new(files: &[Arc<SourceFile>]) -> Self {
        let soundness = files.iter().try_for_each(|file| check_jinja(&Sql::copied(&file.whole())));
        Self { soundness, library: Arc::new(Library::new(files)), environment: OnceLock::new() }
    }

    fn environment(&self) -> &Environment<'static> {
        self.environment.get_or_init(|| {
            let mut environment = Environment::new();
            let library = Arc::clone(&self.library);
            environment.set_loader(move |name| Ok(library.get(name).map(Sql::to_string)));
            environment.set_auto_escape_callback(|_| AutoEscape::None);
            environment
                .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
            minijinja_contrib::add_to_environment(&mut environment);
            environment.add_filter(mutable::FILTER, mutable::filter);
            environment.add_filter(missing::PERCENT, missing::percent);
            environment.set_fuel(Some(FUEL));
            environment.set_debug(false);
            environment
        })
    }

    fn render(&self, block: &Sql, names: Names) -> Result<Sql> {
        self.soundness.clone()?;
        check_jinja(block)?;
        refuse_time_in_conditions(block)?;
        let imports = block.edit(0..0, self.library.imports(block.as_str()));
        let source = block.splice(
            missing::edits(block)
                .into_iter()
                .chain(mutable::edits(block))
                .chain([imports])
                .collect(),
        );
        let error = |error| self.diagnostic(&error, &source);
        let template =
            self.environment().template_from_named_str(BLOCK, source.as_str()).map_err(error)?;
        let names = Arc::new(names);
        let context = Value::from_object(Context { names: Arc::clone(&names), probe: None });
        let (text, spans) = template.render_with_spans(context).map_err(error)?;
        if names.read_time.load(Ordering::Relaxed) {
            probe(&template, &names, &text, &block.origin())?;
        }
        let mut out = source.slice(0..0);
        for span in spans {
            let (written, output) = (span.source_range(), &text[span.output_range()]);
            match span.kind() {
                _ if span.name() != BLOCK => out.push_generated(output, &block.origin()),
                OutputSpanKind::Raw => out.push_slice(&source, written),
                _ => out.push_generated(output, &source.span(written)),
            }
        }
        Ok(out)
    }

    /// Points at the innermost fault, and at the call in the block that led there.
    fn diagnostic(&self, error: &minijinja::Error, block: &Sql) -> Diagnostic {
        let causes = std::iter::successors(Some(error), |&error| error.source()?.downcast_ref());
        let cause = causes.last().unwrap_or(error);
        let definition = cause.name().and_then(|name| self.library.get(name));
        let source = definition.unwrap_or(block);
        let range = cause.range().filter(|range| source.as_str().get(range.clone()).is_some());
        let detail = cause.detail().unwrap_or_default();
        let mut found = Diagnostic::error(match cause.kind() {
            ErrorKind::OutOfFuel => {
                "this Jinja template takes too many steps, or writes too much".to_owned()
            }
            kind if detail.is_empty() => format!("Jinja: {kind}"),
            kind => format!("Jinja: {kind}: {detail}"),
        })
        .at(&range.map_or_else(|| source.origin(), |range| source.span(range)));
        if let (Some(_), Some(name)) = (definition, cause.name()) {
            found = found.label(&self.call_of(name, block), "in this call");
        }
        match (cause.kind(), detail.split(' ').next()) {
            (ErrorKind::UnknownFunction, Some("ref" | "source")) => {
                found.help("write the table's name itself")
            }
            (ErrorKind::UnknownFunction, Some(name)) => found
                .help(format!(
                    "define it in a file under `macros/`; call a Python macro as `@{name}(…)`"
                ))
                .suggest(
                    name,
                    self.library.names().map(String::as_str).chain([
                        "var",
                        "blueprint_var",
                        "gateway",
                    ]),
                ),
            _ => found,
        }
    }

    /// The block's call of this macro, or else of one that may lead to it.
    fn call_of(&self, name: &str, block: &Sql) -> Span {
        let find =
            |name: &str| block.as_str().find(&format!("{name}(")).map(|at| at..at + name.len());
        let call = find(name).or_else(|| {
            self.library.names().filter_map(|name| find(name)).min_by_key(|range| range.start)
        });
        call.map_or_else(|| block.origin(), |range| block.span(range))
    }
}

impl Scope<'_> {
    pub fn render_jinja(&self, block: &Sql) -> Outcome<Sql> {
        Ok(self.expander.jinja.render(block, self.jinja_names(&block.origin())?)?)
    }
}

fn refuse_time_in_conditions(block: &Sql) -> Result<()> {
    for (range, content) in tags(block.as_str()) {
        let code = content.split(['\'', '"']).step_by(2);
        let mut words =
            code.flat_map(|code| code.split(|c| !is_word_char(c))).filter(|word| !word.is_empty());
        let tests_presence = content.contains(" defined");
        if matches!(words.next(), Some("if" | "elif"))
            && !tests_presence
            && content.contains(['=', '<', '>'])
            && let Some(variable) = words.find_map(TimeVariable::parse)
        {
            return Err(decides_shape(
                &variable.to_string(),
                "decide a Jinja condition",
                &block.span(range),
            ));
        }
    }
    Ok(())
}

/// Renders again with the earliest and the latest of times, to see that they only filled in blanks.
fn probe(template: &Template, names: &Arc<Names>, with_masks: &str, span: &Span) -> Result<()> {
    let used: Vec<_> = TimeVariable::all()
        .map(|variable| (variable, text_mask(variable)))
        .filter(|(_, mask)| with_masks.contains(mask))
        .collect();
    for digit in ['0', '9'] {
        let expected = used.iter().fold(with_masks.to_owned(), |text, (variable, mask)| {
            text.replace(mask, &probe_text(*variable, digit))
        });
        let context = Value::from_object(Context { names: Arc::clone(names), probe: Some(digit) });
        if template.render(context).ok().is_none_or(|text| text != expected) {
            return Err(Diagnostic::error("this Jinja template computes with a time variable")
                .at(span)
                .note("the SQL is written once, at build time, and only a run knows this value")
                .help("write the variable as it is, as in `'{{ start_ds }}'`, and let the engine compute with it"));
        }
    }
    Ok(())
}
