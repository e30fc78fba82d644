//! Declarations of the tables that a project reads and never writes.

mod listing;

use std::cell::RefCell;

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use indexmap::map::Entry::{Occupied, Vacant};

pub use self::listing::{Entry, Listing, listing};
use super::files::{self, Folder};
use super::header::{self, MODEL_KEYS, Value};
use super::yaml::{self, Node};
use super::{Loader, names};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Dialect;
use crate::project::{DeclaredColumn, Kind, Model};
use crate::sql::{TableName, is_word_char};

/// From the newest name to the oldest. Only the first that exists is read.
const ROOT_FILES: &[&str] =
    &["inputs.yaml", "inputs.yml", "external_models.yaml", "external_models.yml", "schema.yaml"];

struct Declaration {
    model: Model,
    /// With the catalog that was written, which may be all that tells two declarations apart.
    written_name: TableName,
    for_this_gateway: bool,
}

fn root_file(root: &Utf8Path) -> Option<Utf8PathBuf> {
    ROOT_FILES.iter().map(Utf8PathBuf::from).find(|path| root.join(path).is_file())
}

pub(super) fn read(loader: &Loader, folder: Folder, found: &mut Diagnostics) -> Vec<Model> {
    let paths = root_file(folder.root).into_iter().chain(folder.list("external_models", found));
    let mut tables: IndexMap<TableName, Declaration> = IndexMap::new();
    let reported = RefCell::new(std::mem::take(found));
    for path in paths.filter(|path| files::is_yaml(path)) {
        let tree = files::read(folder.root, &path).and_then(|file| yaml::parse(&file.whole()));
        let tree = reported.borrow_mut().keep(tree);
        for entry in tree.iter().flat_map(Node::items) {
            let added = declaration(loader, entry, &reported)
                .and_then(|new| new.map_or(Ok(()), |new| add(&mut tables, new)));
            reported.borrow_mut().keep(added);
        }
    }
    *found = reported.into_inner();
    tables.into_values().map(|declaration| declaration.model).collect()
}

/// An entry for the chosen gateway replaces one for all gateways.
fn add(tables: &mut IndexMap<TableName, Declaration>, new: Declaration) -> Result<()> {
    match tables.entry(new.model.name.clone()) {
        Vacant(place) => _ = place.insert(new),
        Occupied(mut old) if new.for_this_gateway && !old.get().for_this_gateway => {
            old.insert(new);
        }
        Occupied(old) => {
            let old = old.get();
            if old.for_this_gateway == new.for_this_gateway && old.written_name == new.written_name
            {
                return Err(names::duplicate(&old.model, &new.model));
            }
        }
    }
    Ok(())
}

/// `None` for an entry that belongs to another gateway.
fn declaration(
    loader: &Loader,
    entry: &Node,
    found: &RefCell<Diagnostics>,
) -> Result<Option<Declaration>> {
    let config = &loader.settings.config;
    let name = entry.get("name").ok_or_else(|| {
        entry.error("an external table needs a name").help("start each with `- name: schema.table`")
    })?;
    let gateway = entry.get("gateway").map(Node::text).transpose()?;
    if gateway.is_some_and(|gateway| gateway.to_lowercase() != config.gateway) {
        return Ok(None);
    }
    let dialect = entry.get("dialect").map_or(Ok(config.dialect), super::config::dialect)?;
    let written_name = Value::new(name.sql()?, dialect)?.table()?;
    let others =
        entry.entries()?.iter().filter(|(key, _)| !matches!(&*key.name, "name" | "columns"));
    let keys = header::Keys { owner: "an external table", ..MODEL_KEYS };
    let own = header::properties_from_yaml(others, keys, dialect, &mut found.borrow_mut());
    let no_blueprint = IndexMap::new();
    let block = loader.block(&own, &name.span, dialect, &no_blueprint, found);
    let block = header::Block { defaults: &[], ..block };
    let table = config.canonical(written_name.clone());
    let mut model = header::model(loader, &block, table, name.span.clone(), Kind::External);
    let columns = entry.get("columns").and_then(|map| block.keep(columns(map, dialect)));
    model.columns = columns.unwrap_or_default();
    model.grains.iter_mut().for_each(|grain| grain.policy = crate::project::GrainPolicy::Off);
    Ok(Some(Declaration { model, written_name, for_this_gateway: gateway.is_some() }))
}

fn columns(map: &Node, dialect: Dialect) -> Result<Vec<DeclaredColumn>> {
    let entries = map.entries().map_err(|error| error.help("write one `name: TYPE` to a line"))?;
    let column = |(key, data_type): &(crate::project::Named, Node)| {
        let name = column_name(&key.name, dialect);
        if data_type.is_null() {
            return Err(
                Diagnostic::error(format!("the column `{name}` needs a type")).at(&key.span)
            );
        }
        Ok(DeclaredColumn {
            name,
            data_type: data_type.string()?,
            not_null: false,
            span: key.span.clone(),
        })
    };
    entries.iter().map(column).collect()
}

/// The identity of a column that a YAML key names. One that could not stand bare in SQL is exact.
pub fn column_name(key: &str, dialect: Dialect) -> String {
    let bare = key.trim_matches(['"', '`']);
    let quoted = bare.len() < key.len() || bare.contains(|c: char| !is_word_char(c));
    dialect.column_name(bare, quoted)
}
