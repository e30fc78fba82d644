//! `blueprints`: one set of values for each model that a file stands for.

use indexmap::IndexMap;

use super::{Block, Value};
use crate::diagnostic::Result;
use crate::sql::{Sql, TokenKind};

type Blueprint = IndexMap<String, Sql>;

/// A file without `blueprints` has a single empty one.
pub fn blueprints(block: &Block) -> Result<Vec<Blueprint>> {
    let Some(list) = block.written("blueprints") else { return Ok(vec![Blueprint::new()]) };
    let mut all = Vec::new();
    collect(list, Some(block), &mut all)?;
    Ok(all)
}

/// A macro may stand for any part of the list. The values in a blueprint are expanded where they
/// are used, and what a macro returned is not expanded again.
fn collect(list: &Value, block: Option<&Block>, all: &mut Vec<Blueprint>) -> Result<()> {
    for item in list.split() {
        match (item.inside(), block) {
            (None, Some(block))
                if item.kind_at(0) == Some(TokenKind::Macro) && item.pair().is_err() =>
            {
                collect(&block.expand(&item)?, None, all)?;
            }
            (Some(inside), _)
                if inside.kind_at(0) != Some(TokenKind::Word) && inside.pair().is_err() =>
            {
                collect(&inside, block, all)?;
            }
            _ => add(&item, all)?,
        }
    }
    Ok(())
}

/// A name that comes again starts the next blueprint, as in `(area := eu, area := us)`.
fn add(tuple: &Value, all: &mut Vec<Blueprint>) -> Result<()> {
    let mut blueprint = Blueprint::new();
    for (name, value) in super::named_values(tuple)? {
        if blueprint.contains_key(&name.name) {
            all.push(std::mem::take(&mut blueprint));
        }
        blueprint.insert(name.name, value);
    }
    all.push(blueprint);
    Ok(())
}
