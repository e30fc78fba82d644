//! Python files under `models/`. Those that return SQL are read as SQL files; the rest are refused.

use std::cell::RefCell;

use camino::Utf8PathBuf;

use super::{Loader, files, model_file};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::project::Model;
use crate::source::Span;
use crate::sql::Sql;

/// A project may generate thousands of DataFrame models, and the error is the same for all.
const MAX_SHOWN: usize = 3;

/// One file after another, since they share an interpreter.
pub fn read(loader: &Loader, paths: &[Utf8PathBuf], found: &mut Diagnostics) -> Vec<Model> {
    let (mut models, mut data_frames) = (Vec::new(), Vec::new());
    let reported = RefCell::default();
    for path in paths.iter().filter(|path| files::has_extension(path, "py")) {
        let file = found.keep(files::read(&loader.settings.config.root, path));
        let Some(file) = file.filter(|file| file.text.contains("model")) else { continue };
        match (loader.expander.python_models(&file), file.text.find("@model(")) {
            (Ok(functions), _) => {
                for function in functions {
                    if function.is_sql {
                        let sql = Sql::generated(function.text, &function.span);
                        models.extend(
                            found
                                .keep(model_file::read(loader, &sql, &reported))
                                .into_iter()
                                .flatten(),
                        );
                    } else if let Some(stand_ins) = stand_ins(loader, function.text, &function.span)
                    {
                        models.extend(stand_ins);
                        data_frames.push(function.span);
                    }
                }
            }
            // Mending the import would only lead to the refusal.
            (Err(_), Some(at)) if !file.text.contains("is_sql") => {
                data_frames.push(file.span(at..at + "@model".len()))
            }
            (Err(error), _) => found.push(error),
        }
    }
    found.extend(reported.into_inner());
    found.extend(refusal(&data_frames));
    models
}

/// What a DataFrame model's children see of it. `None` if it is disabled.
fn stand_ins(loader: &Loader, header: String, at: &Span) -> Option<Vec<Model>> {
    let unheard: RefCell<Diagnostics> = RefCell::default();
    let models = model_file::read(loader, &Sql::generated(header, at), &unheard);
    let disabled = models.as_ref().is_ok_and(Vec::is_empty) && !unheard.borrow().has_errors();
    let stand_in = |model: Model| Model::failed(model.name, model.span, model.dialect);
    (!disabled).then(|| models.into_iter().flatten().map(stand_in).collect())
}

fn refusal(models: &[Span]) -> Option<Diagnostic> {
    let error = Diagnostic::error(match models.len() {
        0 => return None,
        1 => "this Python model returns a DataFrame, which cannot become SQL".to_owned(),
        count => format!("{count} Python models return DataFrames, which cannot become SQL"),
    });
    Some(models.iter().take(MAX_SHOWN).fold(error, Diagnostic::at).help(
        "write it in SQL, or load its table by other means and list its file under `ignore_patterns`",
    ))
}
