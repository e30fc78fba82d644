//! A LeapSQL file as a [`Model`].

use std::sync::Arc;

use camino::Utf8Path;

use super::{checks, frontmatter};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::load::config::optional;
use crate::load::yaml::Node;
use crate::project::{ByUniqueKey, Config, Docs, Incremental, Kind, Model, Strategy};
use crate::source::SourceFile;
use crate::sql::TableName;

/// `path` is the file's, from the models' folder. A file of nothing but comments holds no model.
pub fn read(
    file: &Arc<SourceFile>,
    path: &Utf8Path,
    config: &Config,
    found: &mut Diagnostics,
) -> Result<Option<Model>> {
    let dialect = config.dialect;
    let frontmatter::Parts { fields, imports, query } = frontmatter::split(file, dialect)?;
    if query.is_none() && fields.is_null() {
        return Ok(None);
    }
    for (key, _) in fields.entries()? {
        found.keep(frontmatter::KEYS.require(&key.name, &key.span));
    }
    let (name, aliases) = names(&fields, path, config)?;
    let span = fields.get("name").map_or_else(|| file.span(0..0), |name| name.span.clone());
    let kind =
        query.as_ref().ok_or_else(|| Diagnostic::error(format!("`{name}` has no query")).at(&span));
    let Some(kind) = found.keep(kind.and_then(|_| self::kind(&fields, config))) else {
        return Ok(Some(Model { aliases, ..Model::failed(name, span, dialect) }));
    };
    let mut model = Model::new(name, span, dialect, kind);
    let tests = fields.get("tests").map_or(&[][..], Node::items).iter();
    model.body.assertions =
        tests.filter_map(|test| found.keep(checks::assertions(test, dialect))).flatten().collect();
    model.body.query = query;
    let depends_on = imports.into_iter().map(|(name, at)| (config.canonical(name), at)).collect();
    Ok(Some(Model { aliases, depends_on, docs: docs(&fields, found), ..model }))
}

/// The table is `name`, else the file's stem, in `schema`, else the first folder, else the target's schema.
fn names(fields: &Node, path: &Utf8Path, config: &Config) -> Result<(TableName, Vec<TableName>)> {
    let part = |part: &str| config.dialect.table_part(part, false);
    let by_path: Vec<_> = path.with_extension("").iter().map(part).collect();
    let (stem, folders) =
        by_path.split_last().map_or(("", &[][..]), |(stem, folders)| (stem, folders));
    let mut name = match fields.get("name") {
        Some(name) => TableName::from_parts(name.text()?.split('.').map(part).collect())
            .filter(|name| name.parts().all(|part| !part.is_empty()))
            .ok_or_else(|| name.error("expected a table's name here"))?,
        None => bare(stem),
    };
    let schema = fields.get("schema").map(Node::text).transpose()?.map(part);
    name.schema =
        name.schema.or(schema).or(folders.first().cloned()).or(config.default_schema.clone());
    let name = config.canonical(name);
    let paths = [&by_path[..], &by_path[1..]].map(|parts| TableName::from_parts(parts.to_vec()));
    let mut aliases: Vec<_> =
        paths.into_iter().flatten().chain([bare(stem), bare(&name.table)]).collect();
    aliases.sort();
    aliases.dedup();
    aliases.retain(|alias| *alias != name);
    Ok((name, aliases))
}

pub fn bare(table: &str) -> TableName {
    TableName { catalog: None, schema: None, table: table.to_owned() }
}

fn kind(fields: &Node, config: &Config) -> Result<Kind> {
    let Some(materialized) = fields.get("materialized") else { return Ok(Kind::Full) };
    match materialized.text()?.to_lowercase().as_str() {
        "table" => Ok(Kind::Full),
        "view" => Ok(Kind::View { materialized: false }),
        "incremental" => {
            let names = fields.get("unique_key").map_or(&[][..], Node::items).iter();
            let key: Vec<_> =
                names.map(|name| checks::column(name, config.dialect)).collect::<Result<_>>()?;
            let strategy = match key.is_empty() {
                true => Strategy::Unmanaged { insert_overwrite: false },
                false => {
                    Strategy::UniqueKey(ByUniqueKey { key, when_matched: None, merge_filter: None })
                }
            };
            Ok(Kind::Incremental(Box::new(Incremental::new(strategy))))
        }
        other => Err(materialized
            .error(format!("unknown materialization `{other}`"))
            .help("write table, view or incremental")
            .suggest(other, ["table", "view", "incremental"])),
    }
}

fn docs(fields: &Node, found: &mut Diagnostics) -> Docs {
    let meta = |map: &Node| {
        Ok(map.entries()?.iter().map(|(key, value)| (key.name.clone(), value.json())).collect())
    };
    Docs {
        description: optional(
            fields.get("description"),
            |text| Ok(text.text()?.trim_end().to_owned()),
            found,
        ),
        owner: optional(fields.get("owner"), Node::string, found),
        tags: optional(fields.get("tags"), Node::strings, found).unwrap_or_default(),
        meta: optional(fields.get("meta"), meta, found).unwrap_or_default(),
        inline_comments: true,
        ..Docs::default()
    }
}
