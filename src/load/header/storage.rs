//! The properties that say how a table is stored, and who may use it.

use indexmap::IndexMap;

use super::{Block, Value};
use crate::diagnostic::Result;
use crate::project::Storage;
use crate::sql::{Sql, TokenKind};

pub fn read(block: &Block) -> Storage {
    let expressions =
        |key| block.read(key, |list| list.list(Value::expression)).unwrap_or_default();
    Storage {
        partitioned_by: expressions("partitioned_by"),
        clustered_by: expressions("clustered_by"),
        table_format: block.text("table_format"),
        storage_format: block.text("storage_format"),
        physical_properties: merged(block, &["physical_properties", "table_properties"]),
        virtual_properties: merged(block, &["virtual_properties"]),
        session_properties: merged(block, &["session_properties"]),
        grants: block.read("grants", grants).unwrap_or_default(),
    }
}

fn grants(map: &Value) -> Result<IndexMap<String, Vec<String>>> {
    let grant = |(privilege, roles): &(Value, Value)| Ok((privilege.text()?, roles.texts()?));
    map.pairs()?.iter().map(grant).collect()
}

/// The model's entries over the project's. One that is NULL, or expands to nothing, takes its key away.
fn merged(block: &Block, keys: &[&str]) -> IndexMap<String, Sql> {
    let mut properties = IndexMap::new();
    for map in block.all(keys) {
        block.keep(merge(block, map, &mut properties));
    }
    properties
}

fn merge(block: &Block, map: &Value, properties: &mut IndexMap<String, Sql>) -> Result<()> {
    let map = if map.kind_at(0) == Some(TokenKind::Macro) { &block.expand(map)? } else { map };
    for (key, value) in map.pairs()? {
        let bare = key.len() == 1 && key.kind_at(0) == Some(TokenKind::Word);
        let key = if bare { key.as_str().to_lowercase() } else { key.text()? };
        match block.expand(&value)? {
            value if value.is_null() => properties.shift_remove(&key),
            value => properties.insert(key, value.sql()),
        };
    }
    Ok(())
}
