//! The front end for LeapSQL projects.

mod checks;
mod config;
mod frontmatter;
mod model;

use camino::Utf8Path;
use globset::GlobSet;
use rustc_hash::FxHashMap;

pub use self::config::{Settings, file as config_file};
use super::files::{self, Folder};
use super::{names, read_each, seed};
use crate::compile::Options;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Engine;
use crate::expand::{Expander, Python};
use crate::project::{Config, Kind, MacroFiles, Model, Project};
use crate::source::SourceFile;
use crate::sql::{Lexer, TableName};

/// How many files tell what kind of project a folder without a config is.
const SAMPLED_FILES: usize = 20;

/// A LeapSQL project needs no config. Its models are then told from Vulcan's by their lack of a MODEL block.
pub fn is_project(root: &Utf8Path) -> bool {
    if config_file(root).is_some() {
        return true;
    }
    let paths =
        Folder { root, ignored: &GlobSet::empty() }.list("models", &mut Diagnostics::default());
    let mut sample = paths
        .iter()
        .filter(|path| files::has_extension(path, "sql"))
        .take(SAMPLED_FILES)
        .peekable();
    let has_block = |file: &SourceFile| {
        Lexer::new(&file.text, Engine::DuckDb)
            .code()
            .next()
            .is_some_and(|first| first.is(&file.text, "model"))
    };
    sample.peek().is_some()
        && !root.join("dbt_project.yml").exists()
        && !sample.any(|path| files::read(root, path).is_ok_and(|file| has_block(&file)))
}

pub fn load(
    root: &Utf8Path,
    settings: &Settings,
    options: &Options,
    python: Python,
    found: &mut Diagnostics,
) -> Result<(Project, Expander)> {
    let config = settings.config(root, options, found)?;
    let folder = Folder { root, ignored: &GlobSet::empty() };
    let starlark = folder.read_all(&settings.folder("macros_dir", "macros")?, "star", found);
    let macros = MacroFiles { starlark, ..MacroFiles::default() };
    let models_dir = settings.folder("models_dir", "models")?;
    let files = folder.read_all(&models_dir, "sql", found);
    let mut models = read_each(&files, found, |file, found| {
        let within = file.path.strip_prefix(&models_dir).unwrap_or(&file.path);
        Ok(Vec::from_iter(model::read(file, within, &config, &mut found.borrow_mut())?))
    });
    refuse_shared_stems(&models, found);
    let mut seeds = folder.list(&settings.folder("seeds_dir", "seeds")?, found);
    seeds.retain(|path| files::has_extension(path, "csv"));
    models.extend(read_each(&seeds, found, |path, found| {
        Ok(vec![read_seed(path, &config, &mut found.borrow_mut())])
    }));
    names::settle(&mut models, &config, found);
    let expander = Expander::new(&config, &macros, python);
    Ok((Project { macros, ..Project::of(config, models) }, expander))
}

/// Each CSV file is a table of its own name, in the target's schema.
fn read_seed(path: &Utf8Path, config: &Config, found: &mut Diagnostics) -> Model {
    let dialect = config.dialect;
    let alias = model::bare(&dialect.table_part(path.file_stem().unwrap_or_default(), false));
    let name = TableName { schema: config.default_schema.clone(), ..alias.clone() };
    let span = SourceFile::new(path, "").whole();
    let model =
        match seed::read(&config.root, path.to_owned(), &span, &[], Vec::new(), dialect, found) {
            Some((seed, columns)) => {
                Model { columns, ..Model::new(name, span, dialect, Kind::Seed(seed.into())) }
            }
            None => Model::failed(name, span, dialect),
        };
    Model { aliases: vec![alias], ..model }
}

/// Two files of one name in different folders would both answer to it, and LeapSQL takes the last.
fn refuse_shared_stems(models: &[Model], found: &mut Diagnostics) {
    let mut by_stem: FxHashMap<&str, &Model> = FxHashMap::default();
    for model in models.iter().filter(|model| model.span.range() == (0..0)) {
        let first = *by_stem.entry(&model.name.table).or_insert(model);
        if first.name != model.name {
            found.push(
                Diagnostic::error(format!(
                    "two models are named `{}` after their files",
                    model.name.table
                ))
                .at(&model.span)
                .label(&first.span, "the other is here")
                .help("rename one file, or give it a `name` in its frontmatter"),
            );
        }
    }
}
