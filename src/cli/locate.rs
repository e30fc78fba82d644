//! Leads from an engine's error back to the author's line.
//!
//! An engine points into the statement that it was given, in which macros are expanded and times
//! filled in. But the author's words are kept as written, so the place is found by its surroundings.

use std::ops::Range;
use std::sync::Arc;

use super::target::{Origin, Target};
use crate::bundle::python_path;
use crate::compile::Analysis;
use crate::diagnostic::Diagnostic;
use crate::runner::warehouse::EngineError;
use crate::runner::{Role, StepReport};
use crate::source::{SourceFile, Span};
use crate::sql::{Sql, is_word_char};

/// How many characters around a word must agree, white space apart, for it to be the same place.
const ENOUGH: usize = 6;

/// How far to each side is compared.
const REACH: usize = 400;

/// The error of a step that failed.
pub fn diagnose(target: &Target, step: &StepReport) -> Option<Diagnostic> {
    let error = step.error.as_ref()?;
    let mut diagnostic = Diagnostic::error(headline(&step.name, &error.message));
    if let Some(span) = place(target, step, error) {
        diagnostic = diagnostic.at(&span);
    } else if let Some(source) = source(target, step).filter(|path| !error.message.contains(path)) {
        diagnostic = diagnostic.note(format!("in {source}"));
    }
    diagnostic.notes.extend(error.detail.clone());
    diagnostic.help = error.hint.clone();
    Some(diagnostic)
}

/// `file:line`, or the file alone.
pub fn location(target: &Target, step: &StepReport) -> Option<String> {
    let line = place(target, step, step.error.as_ref()?).map(|span| span.to_string());
    line.or_else(|| source(target, step).map(str::to_owned))
}

/// The scripts' own messages name their model already.
pub fn headline(step: &str, message: &str) -> String {
    format!("{step}: {}", message.strip_prefix(&format!("{step}: ")).unwrap_or(message))
}

fn source<'a>(target: &'a Target, step: &StepReport) -> Option<&'a str> {
    let manifest = &target.bundle.manifest;
    match step.role {
        Role::Model => Some(&manifest.models.get(&step.name)?.source),
        Role::Check => Some(&manifest.checks.get(&step.name)?.source),
        Role::Hook => None,
    }
}

/// In the project where it is at hand, and otherwise in the bundle's script.
fn place(target: &Target, step: &StepReport, error: &EngineError) -> Option<Span> {
    let (statement, at) = error.position.as_deref()?;
    let python = target.bundle.manifest.models.get(&step.name).and_then(|it| it.python.as_ref());
    let is_running =
        |path: &&String| target.bundle.files.get(&python_path(path)) == Some(statement);
    if let Some(path) = python.and_then(|python| python.sources.iter().find(is_running)) {
        let file = SourceFile::new(path, statement);
        return Some(file.span(*at..file.line_range(file.line(*at)).end));
    }
    let in_file = |path: &str, text: String| in_file(error, &SourceFile::new(path, text));
    match &target.origin {
        Origin::Project(analysis) => in_project(analysis, statement, *at, step),
        Origin::Bundle { folder, project } => {
            let in_source = source(target, step).and_then(|path| {
                in_file(path, std::fs::read_to_string(project.as_ref()?.join(path)).ok()?)
            });
            in_source.or_else(|| {
                let script = target.bundle.files.get(&step.script)?;
                in_file(folder.join(&step.script).as_str(), script.clone())
            })
        }
    }
}

/// The place in `file` that the engine points at, if there is one like it.
pub fn in_file(error: &EngineError, file: &Arc<SourceFile>) -> Option<Span> {
    let (statement, at) = error.position.as_deref()?;
    Some(file.span(best_match(statement, *at, &file.text)?.1))
}

/// The expanded SQL knows where each of its parts was written, be it in a macro or a parent.
fn in_project(analysis: &Analysis, statement: &str, at: usize, step: &StepReport) -> Option<Span> {
    let (project, resolution) = (&analysis.project, &analysis.resolution);
    let own = project.ids().find(|&id| project[id].name.to_string() == step.name);
    let mut texts = Vec::new();
    if let Some(own) = own {
        let is_inlined = |id: &&_| project[**id].kind.is_embedded();
        let models = std::iter::once(&own).chain(resolution[own].parents.iter().filter(is_inlined));
        texts.extend(models.filter_map(|&id| Some(resolution[id].query.as_ref()?.sql.clone())));
        texts.push(Sql::copied(&project[own].span.file.whole()));
    } else {
        texts.extend(resolution.before_all.iter().chain(&resolution.after_all).cloned());
    }
    let matches =
        texts.iter().filter_map(|sql| Some((best_match(statement, at, sql.as_str())?, sql)));
    matches.rev().max_by_key(|((score, _), _)| *score).map(|((_, range), sql)| sql.span(range))
}

/// The place in `text` that looks most like the word at `at` in `statement`, and how much.
fn best_match(statement: &str, at: usize, text: &str) -> Option<(usize, Range<usize>)> {
    let (before, rest) = statement.split_at_checked(at)?;
    let length = match rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()) {
        0 => rest.chars().next()?.len_utf8(),
        length => length,
    };
    let (word, after) = rest.split_at(length);
    let scored = text.rmatch_indices(word).map(|(start, _)| {
        let left = agreement(before.chars().rev(), text[..start].chars().rev());
        (left + agreement(after.chars(), text[start + length..].chars()), start)
    });
    let (score, start) =
        scored.max_by_key(|(score, _)| *score).filter(|(score, _)| *score >= ENOUGH)?;
    let name = text[start..].find(|c| !is_word_char(c) && c != '.').unwrap_or(text.len() - start);
    Some((score, start..start + name.max(length)))
}

fn agreement(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let visible = |c: &char| !c.is_whitespace();
    one.filter(visible).zip(other.filter(visible)).take(REACH).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::best_match;

    #[test]
    fn the_surroundings_choose_among_equal_words() {
        let text = "SELECT o.id\r\nFROM o WHERE day > @start_ds AND o.id = 'x'";
        let statement =
            "CREATE TABLE t AS SELECT o.id\nFROM o WHERE day > '2030-03-01' AND o.id = 'x'";
        let (_, range) = best_match(statement, statement.rfind("o.id").unwrap(), text).unwrap();
        assert_eq!((range.start, &text[range]), (text.rfind("o.id").unwrap(), "o.id"));
    }

    #[test]
    fn a_word_that_only_happens_to_be_there_is_no_match() {
        assert_eq!(best_match("DELETE FROM t WHERE id > 1", 20, "SELECT id FROM s"), None);
    }
}
