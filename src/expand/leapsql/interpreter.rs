//! Starlark: the project's macro files, and template expressions compiled to functions.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use starlark::codemap::{FileSpan, FileSpanRef};
use starlark::environment::{FrozenModule, Globals, Module};
use starlark::eval::{BeforeStmtFunc, BeforeStmtFuncDyn, Evaluator};
use starlark::syntax::{AstModule, Dialect};
use starlark::values::{OwnedFrozenValue, Value};

use super::globals::{Settings, failure};
use super::spelling::rewritten;
use crate::diagnostic::{Diagnostic, Result};
use crate::expand::depth::{LIKE_PYTHON, check_expression, check_program};
use crate::project::Config;
use crate::source::{SourceFile, Span};
use crate::sql::Sql;

/// Calls and turns of loops.
pub const MAX_STEPS: u64 = 2_000_000;
const MAX_HEAP: usize = 128 << 20;
/// How many compiled expressions are kept for other models to use.
const MAX_KEPT: usize = 2_000;
/// The name that template expressions are compiled under. No file has it.
const EXPRESSION: &str = "<expression>";
const RESERVED: [&str; 4] = ["config", "env", "target", "this"];
const SYNTAX: Dialect = Dialect {
    enable_load: false,
    enable_keyword_only_arguments: true,
    enable_top_level_stmt: true,
    ..Dialect::Standard
};

pub struct Starlark {
    settings: Settings,
    /// Each with the text that Starlark was given for it.
    files: Vec<(Arc<SourceFile>, Sql)>,
    globals: OnceLock<Result<Globals>>,
    compiled: RwLock<FxHashMap<String, OwnedFrozenValue>>,
}

/// Checks the heap before each statement. Starlark's own check comes every thousand steps, by when
/// a string that doubles in a loop has taken all memory.
struct HeapWatch;

impl<'e> BeforeStmtFuncDyn<'e> for HeapWatch {
    fn call<'v>(
        &mut self,
        _: FileSpanRef,
        _: bool,
        eval: &mut Evaluator<'v, '_, 'e>,
    ) -> starlark::Result<()> {
        match eval.heap().allocated_bytes() > MAX_HEAP {
            true => Err(failure(format!("this takes more than {} MB of memory", MAX_HEAP >> 20))),
            false => Ok(()),
        }
    }
}

impl Starlark {
    pub fn new(
        config: &Config,
        files: &[Arc<SourceFile>],
        environment: &[(String, String)],
    ) -> Self {
        Self {
            settings: Settings::new(config, environment),
            files: files
                .iter()
                .map(|file| (Arc::clone(file), rewritten(&Sql::copied(&file.whole()))))
                .collect(),
            globals: OnceLock::new(),
            compiled: RwLock::default(),
        }
    }

    pub fn environment_read(&self) -> Vec<String> {
        self.settings.read.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn evaluator<'v, 'a>(&'a self, module: &'a Module<'v>) -> Evaluator<'v, 'a, 'static> {
        let mut eval = Evaluator::new(module);
        eval.extra = Some(&self.settings);
        eval.set_max_tick_count(MAX_STEPS)
            .and_then(|()| eval.set_max_heap_size(MAX_HEAP))
            .expect("the limits are set once");
        eval.before_stmt_for_dap(BeforeStmtFunc::Dyn(Box::new(HeapWatch)));
        eval
    }

    /// Calls `code` as the body of a function with these parameters.
    pub fn call<'v>(
        &self,
        code: &Sql,
        names: &[&str],
        values: &[Value<'v>],
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> Result<Value<'v>> {
        let key = format!("{}: {code}", names.join(", "));
        let kept = self.compiled.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let function = kept.map_or_else(|| self.compile(code, names, key), Ok)?;
        let result =
            eval.eval_function(eval.heap().access_owned_frozen_value(&function), values, &[]);
        result.map_err(|error| self.diagnostic(&error, Some(&self.lambda(code, names))))
    }

    fn compile(&self, code: &Sql, names: &[&str], key: String) -> Result<OwnedFrozenValue> {
        check_expression(code, 0..code.as_str().len(), LIKE_PYTHON)?;
        let globals =
            self.globals.get_or_init(|| self.load_macros()).as_ref().map_err(Clone::clone)?;
        let source = self.lambda(code, names);
        let module = self
            .run(EXPRESSION, &source, globals)
            .map_err(|error| self.diagnostic(&error, Some(&source)))?;
        let function = module
            .get("function")
            .map_err(|_| Diagnostic::error("this is not one expression").at(&code.origin()))?;
        let mut compiled = self.compiled.write().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() < MAX_KEPT {
            compiled.insert(key, function.clone());
        }
        Ok(function)
    }

    fn run(&self, name: &str, source: &Sql, globals: &Globals) -> starlark::Result<FrozenModule> {
        let program = AstModule::parse(name, source.to_string(), &SYNTAX)?;
        Module::with_temp_heap(|module| {
            self.evaluator(&module).eval_module(program, globals)?;
            Ok(module.freeze()?)
        })
    }

    /// Each file is a namespace, named by its stem, of the names that do not start with `_`.
    fn load_macros(&self) -> Result<Globals> {
        let (shared, mut globals) = (self.settings.globals().build(), self.settings.globals());
        for (file, source) in &self.files {
            let stem = file.path.file_stem().unwrap_or_default();
            let is_name = stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !stem.starts_with(|c: char| c.is_ascii_digit());
            if !is_name || RESERVED.contains(&stem) {
                let help =
                    format!("rename the file to an identifier other than {}", RESERVED.join(", "));
                return Err(Diagnostic::error(format!(
                    "`{stem}` cannot be the name of a macro file"
                ))
                .at(&file.span(0..0))
                .help(help));
            }
            check_program(source)?;
            let module = self
                .run(file.path.as_str(), source, &shared)
                .map_err(|error| self.diagnostic(&error, None))?;
            globals.namespace(stem, |namespace| {
                for name in module.names() {
                    if let Ok(value) = module.get(&name) {
                        namespace.set(&name, value);
                    }
                }
            });
        }
        Ok(globals.build())
    }

    /// Points at the fault and, if that is in a macro file, at the expression that called it.
    fn diagnostic(&self, error: &starlark::Error, expression: Option<&Sql>) -> Diagnostic {
        let locate = |place: &FileSpan| -> Option<Span> {
            let file = self.files.iter().find(|(file, _)| file.path == place.filename());
            let range = place.span.begin().get() as usize..place.span.end().get() as usize;
            Some(file.map(|(_, source)| source).or(expression)?.span(range))
        };
        let message = error.without_diagnostic().to_string();
        let found = Diagnostic::error(format!(
            "Starlark: {:.1000}",
            message.lines().next().unwrap_or_default()
        ));
        let call = expression.map(|expression| expression.span(0..0));
        match (error.span().and_then(locate), call) {
            (Some(fault), Some(call)) if fault.file.path != call.file.path => {
                found.at(&fault).label(&call, "in this call")
            }
            (fault, call) => fault.or(call).iter().fold(found, Diagnostic::at),
        }
    }

    /// Namespaces come in as defaults. As constants their functions would be inlined, and a fault in
    /// one would lose its line.
    fn lambda(&self, code: &Sql, names: &[&str]) -> Sql {
        let stems = self.files.iter().filter_map(|(file, _)| file.path.file_stem());
        let used = stems.filter(|stem| code.as_str().contains(stem) && !names.contains(stem));
        let parameters = names.iter().map(|name| name.to_string());
        let parameters: Vec<_> =
            parameters.chain(used.map(|stem| format!("{stem}={stem}"))).collect();
        let origin = code.origin();
        let mut source =
            Sql::generated(format!("function = lambda {}: (\n", parameters.join(", ")), &origin);
        source.push(&rewritten(code));
        source.push_generated("\n)", &origin);
        source
    }
}
