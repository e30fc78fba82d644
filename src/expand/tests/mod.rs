//! The stage is tested through the loader, on small projects in temporary folders.

mod assertions;
mod columns;
mod fuzz;
mod jinja;
mod leapsql;
mod macros;
mod python;

use camino::Utf8Path;
use tempfile::TempDir;

use super::{Expanded, Expander, Expansion, expand};
use crate::compile::Options;
use crate::diagnostic::Diagnostics;
use crate::load::load;
use crate::project::Project;

const VARIABLES: &str = "variables: {s: eu, n: 7, neg: -2, yes: true, lst: [p, q], \
    dotted: aa.bb, quote: \"o'k\", pairs: {a: 1}, word: order, kind: INT}";
const HEADER: &str = "MODEL (name s.m, kind INCREMENTAL_UNMANAGED);\n";

#[derive(Clone)]
struct Files {
    files: Vec<(String, String)>,
    options: Options,
}

impl Files {
    fn empty() -> Self {
        Self { files: Vec::new(), options: Options::default() }
    }

    fn new(dialect: &str) -> Self {
        Self::configured(dialect, "")
    }

    fn configured(dialect: &str, more: &str) -> Self {
        let config = format!(
            "model_defaults: {{dialect: {dialect}, start: 2024-01-01}}\n{VARIABLES}\n{more}"
        );
        Self::empty().with("config.yaml", &config)
    }

    fn with(&self, path: &str, text: &str) -> Self {
        let mut files = self.clone();
        files.files.push((path.to_owned(), text.to_owned()));
        files
    }

    /// Adds the model `s.m`, with this text after its MODEL block.
    fn body(&self, text: &str) -> Self {
        self.with("models/m.sql", &format!("{HEADER}{text}"))
    }

    fn load(&self) -> Result<(TempDir, Project, Expander), String> {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        for (path, text) in &self.files {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        }
        let mut found = Diagnostics::default();
        let (project, expander) = unless_errors(load(root, &self.options, &mut found), found)?;
        Ok((folder, project, expander))
    }

    fn expand(&self) -> Result<(Project, Expansion), String> {
        let (folder, project, expander) = self.load()?;
        let mut found = Diagnostics::default();
        let expansion = expand(&project, &expander, &mut found);
        let entries = walkdir::WalkDir::new(&folder).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        assert_eq!(files.count(), self.files.len(), "expanding must leave no file behind");
        unless_errors(Some((project, expansion)), found)
    }

    /// The model whose table is `m`.
    fn try_model(&self) -> Result<Expanded, String> {
        let (project, mut expansion) = self.expand()?;
        let index =
            project.models.iter().position(|model| model.name.table.eq_ignore_ascii_case("m"));
        Ok(expansion.models.swap_remove(index.unwrap()).unwrap())
    }

    #[track_caller]
    fn model(&self) -> Expanded {
        self.try_model().unwrap_or_else(|errors| panic!("{errors}"))
    }

    #[track_caller]
    fn query(&self) -> String {
        self.model().query.unwrap().to_string()
    }

    #[track_caller]
    fn errors(&self) -> String {
        self.expand().map(|(_, expansion)| expansion).expect_err("it should fail")
    }

    /// Each row is a model's body and what its query should come out as.
    #[track_caller]
    fn check(&self, rows: &[(&str, &str)]) {
        let outcome =
            |body| self.body(body).try_model().map(|model| model.query.unwrap().to_string());
        let wrong = rows.iter().filter_map(|&(body, expected)| {
            let actual = outcome(body).unwrap_or_else(|errors| errors);
            (actual != expected)
                .then(|| format!("\n   input: {body}\nexpected: {expected}\n  actual: {actual}\n"))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }

    /// The errors for each of these bodies.
    #[track_caller]
    fn errors_of(&self, bodies: &[&str]) -> String {
        let errors = |body: &&str| {
            self.body(body).expand().err().unwrap_or_else(|| format!("NO ERROR: {body}\n"))
        };
        bodies.iter().map(errors).collect::<Vec<_>>().join("\n")
    }
}

fn unless_errors<T>(value: Option<T>, found: Diagnostics) -> Result<T, String> {
    let value = value.filter(|_| !found.has_errors());
    value.ok_or_else(|| found.sorted().iter().map(|error| format!("{error}\n")).collect())
}

/// Where the last `word` in the model's query was written.
fn position(files: &Files, word: &str) -> String {
    let query = files.model().query.unwrap();
    let at = query.as_str().rfind(word).unwrap();
    format!("{:?}", query.span(at..at + word.len()))
}
