//! Which models could have computed their text from a secret.
//!
//! No search can find a value that a macro has reversed or encoded. So the site shows such a model
//! only as it is written.

use std::sync::LazyLock;

use regex::Regex;

use crate::compile::Analysis;
use crate::project::{Model, Project};
use crate::source::SourceFile;

/// The start of a macro's call, of a name or string with variables in it, or of a template's tag.
static COMPUTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@\w+(\s|/\*(?s:.*?)\*/|--.*)*\(|@[{']|\w@|\{[{%*]").expect("the pattern is valid")
});

/// What can read some secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    None,
    /// It is in the environment.
    Python,
    /// It is in a variable, or a template reads it.
    AllMacros,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    None,
    Statements,
    /// Its description and other properties too.
    Header,
}

/// By [`crate::project::ModelId`].
pub fn exposures(Analysis { project, resolution }: &Analysis, readers: Readers) -> Vec<Exposure> {
    let mut exposures = vec![Exposure::None; project.models.len()];
    for &id in resolution.order.iter().filter(|_| readers != Readers::None) {
        let mut inlined =
            resolution[id].parents.iter().filter(|&&it| project[it].kind.is_embedded());
        exposures[id.0] = match own(project, &project[id], readers) {
            Exposure::None if inlined.any(|it| exposures[it.0] != Exposure::None) => {
                Exposure::Statements
            }
            own => own,
        };
    }
    exposures
}

fn own(project: &Project, model: &Model, readers: Readers) -> Exposure {
    let macros_read = readers == Readers::AllMacros || !project.macros.python.is_empty();
    let computes = |file: &SourceFile, end: usize| {
        file.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("py"))
            || macros_read && COMPUTATION.is_match(&file.text[..end])
    };
    let (file, body) = (&model.span.file, &model.body);
    let query = body.query.as_ref().map(|query| query.text.origin().range().start);
    if computes(file, query.unwrap_or(file.text.len())) {
        return Exposure::Header;
    }
    // The config's default statements and assertions, audits and quality rules stand elsewhere.
    let shared = body.assertions.iter().filter_map(|call| project.audits.get(&call.name));
    let statements = [&body.pre_statements, &body.post_statements, &body.on_virtual_update];
    let mut places = (statements.into_iter().flatten().map(|statement| statement.text.origin()))
        .chain(body.assertions.iter().map(|call| call.span.clone()))
        .chain(shared.map(|audit| audit.span.clone()))
        .filter(|place| place.file.path != file.path)
        .chain([model.span.clone()]);
    match places.any(|place| computes(&place.file, place.file.text.len())) {
        true => Exposure::Statements,
        false => Exposure::None,
    }
}
