//! The `{% macro %}` definitions of a project, which any template may call without importing them.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{missing, mutable};
use crate::source::SourceFile;
use crate::sql::{Sql, is_word_char};

/// Each macro is a template of its own, under its name, so a model pays only for those it calls.
#[derive(Default)]
pub struct Library(FxHashMap<String, Sql>);

impl Library {
    pub fn new(files: &[Arc<SourceFile>]) -> Self {
        let written = Self(files.iter().flat_map(definitions).collect());
        Self(
            written
                .0
                .iter()
                .map(|(name, text)| (name.clone(), written.with_inner_imports(text)))
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&Sql> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// The tags that import the macros which `text` calls.
    pub fn imports(&self, text: &str) -> String {
        let mut called: Vec<&str> =
            called_names(text).filter(|name| self.0.contains_key(*name)).collect();
        called.sort_unstable();
        called.dedup();
        called.iter().map(|name| format!("{{% from '{name}' import {name} %}}")).collect()
    }

    /// Imports inside the body run only when it does, so macros may call each other in a circle.
    fn with_inner_imports(&self, definition: &Sql) -> Sql {
        let text = definition.as_str();
        let body = tags(text).next().map_or(0, |(range, _)| range.end);
        let imports = self.imports(&text[body..]);
        let imports = match imports.strip_suffix("%}") {
            Some(open) if text[..body].ends_with("-%}") => format!("{open}-%}}"),
            _ => imports,
        };
        definition.splice(
            missing::edits(definition)
                .into_iter()
                .chain(mutable::edits(definition))
                .chain([definition.edit(body..body, imports)])
                .collect(),
        )
    }
}

fn called_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('(').filter_map(|before| before.trim_end().rsplit(|c| !is_word_char(c)).next())
}

/// The outermost macros of a file. One that is never closed runs to the end, and fails when called.
fn definitions(file: &Arc<SourceFile>) -> Vec<(String, Sql)> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    let mut add = |name: &str, range| found.push((name.to_owned(), Sql::copied(&file.span(range))));
    for (range, content) in tags(&file.text) {
        let mut words = content.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some("macro"), Some(name)) => open.push((name, range.start)),
            (Some("endmacro"), _) => {
                if let Some((name, start)) = open.pop().filter(|_| open.is_empty()) {
                    add(name, start..range.end);
                }
            }
            _ => {}
        }
    }
    if let Some(&(name, start)) = open.first() {
        add(name, start..file.text.len());
    }
    found
}

/// Each `{% … %}` outside Jinja's comments, and what is in it.
pub fn tags(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find('{')?;
            at = start + 1;
            let closer = match text.as_bytes().get(at) {
                Some(b'%') => "%}",
                Some(b'#') => "#}",
                _ => continue,
            };
            at = start + 2 + text[start + 2..].find(closer)? + 2;
            if closer == "%}" {
                return Some((start..at, &text[start + 2..at - 2]));
            }
        }
    })
}
