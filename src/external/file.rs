//! `external_models.yaml`, edited in place: all but the columns that changed stays as written.

use camino::Utf8PathBuf;

use super::{Columns, same_type};
use crate::bundle::cannot;
use crate::diagnostic::Result;
use crate::dialect::Engine;
use crate::load::external::{Entry, Listing, listing};
use crate::project::Config;
use crate::sql::TableName;

pub struct File<'a> {
    config: &'a Config,
    /// The gateway that new entries are for alone, if one was asked for.
    only_for: Option<&'a str>,
    listing: Listing,
}

impl<'a> File<'a> {
    pub fn read(config: &'a Config) -> Result<Self> {
        let only_for = config.options.gateway.as_ref().map(|_| config.gateway.as_str());
        Ok(Self { config, only_for, listing: listing(config)? })
    }

    pub fn path(&self) -> &Utf8PathBuf {
        &self.listing.path
    }

    pub(super) fn engine(&self) -> Engine {
        self.config.dialect.engine
    }

    /// The entry that holds for the gateway: its own, else the one for all.
    fn find(&self, table: &TableName) -> Option<usize> {
        let entries = &self.listing.entries;
        let position = |gateway| {
            entries.iter().position(|it| it.name == *table && it.gateway.as_deref() == gateway)
        };
        position(Some(&*self.config.gateway)).or_else(|| position(None))
    }

    pub(super) fn declared(&self, table: &TableName) -> Option<&Columns> {
        Some(&self.listing.entries[self.find(table)?].columns)
    }

    pub(super) fn declare(&mut self, table: &TableName, columns: Columns) {
        let found = self.find(table);
        let mut entry =
            found.map_or_else(|| self.new_entry(table), |it| self.listing.entries[it].clone());
        if entry.column_lines.is_empty() {
            let comment = entry.key_lines.find(" #").map_or("\n", |at| &entry.key_lines[at..]);
            let comment = comment.split_inclusive('\n').next().unwrap_or_default();
            entry.key_lines = format!("{}columns:{comment}", entry.indent);
        }
        entry.column_lines = columns.iter().map(|column| self.line(&entry, column)).collect();
        entry.columns = columns;
        // Other gateways keep the entry that is for all, and this one gets a copy.
        let gateway = self.only_for.filter(|_| entry.gateway.is_none());
        if let Some(gateway) = gateway {
            entry.before += &format!("{}gateway: {}\n", entry.indent, scalar(gateway));
            entry.gateway = Some(gateway.to_owned());
        }
        match found.filter(|_| gateway.is_none()) {
            Some(place) => self.listing.entries[place] = entry,
            None => self.listing.entries.push(entry),
        }
    }

    fn new_entry(&self, table: &TableName) -> Entry {
        let margin = self
            .listing
            .entries
            .first()
            .map_or(0, |it| it.before.len() - it.before.trim_start().len());
        let (dash, indent) = (" ".repeat(margin) + "- ", " ".repeat(margin + 2));
        Entry {
            name: table.clone(),
            gateway: None,
            says_more: false,
            before: format!("{dash}name: {}\n", scalar(&table.sql(self.engine()))),
            key_lines: String::new(),
            columns: Vec::new(),
            column_lines: Vec::new(),
            after: String::new(),
            indent,
        }
    }

    /// The old line, with its comment and its spelling, if the column is as it was.
    fn line(&self, old: &Entry, (name, data_type): &(String, String)) -> String {
        let mut lines = old.columns.iter().zip(&old.column_lines);
        if let Some((_, line)) =
            lines.find(|((known, it), _)| known == name && same_type(it, data_type, self.engine()))
        {
            return line.clone();
        }
        let first = old.column_lines.first().and_then(|lines| lines.lines().next_back());
        let indent =
            first.map_or(old.indent.len() + 2, |line| line.len() - line.trim_start().len());
        let keeps_case = self.config.dialect.column_name(name, false) == *name;
        let key = if keeps_case { name.clone() } else { format!("\"{name}\"") };
        format!("{:indent$}{}: {}\n", "", scalar(&key), scalar(data_type))
    }

    /// Removes the entries of other tables, unless they hold what no catalog could tell again.
    /// With a gateway named, only its own entries go.
    pub(super) fn remove_all_but(&mut self, tables: &[TableName]) -> Vec<TableName> {
        let own = self.only_for;
        let unread = self.listing.entries.extract_if(.., |entry| {
            entry.gateway.as_deref() == own
                && !entry.says_more
                && tables.binary_search(&entry.name).is_err()
        });
        unread.map(|entry| entry.name).collect()
    }

    /// In one step, so that no failure leaves half a file.
    pub fn write(&self) -> Result<()> {
        let path = self.config.root.join(self.path());
        let write = || {
            let real = path.canonicalize_utf8().unwrap_or_else(|_| path.clone());
            let temporary = real.with_extension("tmp");
            std::fs::write(&temporary, self.listing.text())?;
            std::fs::rename(temporary, real)
        };
        write().map_err(|error| cannot("write", &path, &error))
    }
}

/// Any text as YAML on one line.
fn scalar(text: &str) -> String {
    let written = serde_yaml::to_string(text).ok().filter(|it| it.lines().count() == 1);
    written.map_or_else(|| serde_json::Value::from(text).to_string(), |it| it.trim_end().to_owned())
}
