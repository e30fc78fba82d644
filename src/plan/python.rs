//! What the bundle says of a DataFrame model's function.

use super::link::Linker;
use crate::dialect::Engine;
use crate::manifest::PythonEntry;
use crate::project::ModelId;

pub const NEEDS_RUNNER: &str =
    "its rows come from a Python function, which only `vulcanc run` calls";

/// What a script stops with when no runner is there to call the function.
pub fn refusal(name: &str, engine: Engine) -> String {
    if engine.can().data_frames {
        return format!("{name}: {NEEDS_RUNNER}. Use the runner for this bundle");
    }
    format!(
        "{name}: its rows come from a Python function, which `vulcanc run` calls only on PostgreSQL and DuckDB. Leave the model out with --select, or write it in SQL"
    )
}

pub fn entry(linker: &Linker, id: ModelId) -> Option<PythonEntry> {
    let (project, resolved) = (&linker.analysis.project, &linker.analysis.resolution[id]);
    let function = project[id].body.python.as_ref()?;
    let readable =
        resolved.parents.iter().chain([&id]).filter(|&&it| !project[it].kind.is_embedded());
    let table = |&it: &ModelId| (project[it].name.to_string(), linker.table(it).sql(linker.engine));
    Some(PythonEntry {
        call: function.call.clone(),
        sources: function.sources.iter().map(|file| file.path.to_string()).collect(),
        digest: function.digest.clone(),
        tables: readable.map(table).collect(),
    })
}
