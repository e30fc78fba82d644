//! Keeps secrets off the site, which more people read than the bundle.
//!
//! No connection setting ever reaches a model, but a variable can, and an author can type a password.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{NoExpand, Regex, RegexBuilder};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::Value as Json;

use super::exposure::{Exposure, Readers, exposures};
use crate::compile::Analysis;
use crate::load::Environment;
use crate::project::{Model, ModelId, Project};
use crate::sql::is_word_char;

/// A shorter value would hide too much else. The second holds where only its origin is suspect.
const SHORTEST: usize = 4;
const SHORTEST_UNNAMED: usize = 8;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?i)(passw(or)?d|passphrase|secret|token|credentials?|apikey|[_.-]pwd\
        |(^|[_.-])(pass|key|salt|pepper))($|[_.-])";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A password as code spells one. The group is what stays before it.
static WRITTEN: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    let word = "password|passwd|passphrase|secret|token|(?:api|access|secret|private)_?key|key_id";
    let quoted = r#"'(?:[^']|'')+'|"[^"]+""#;
    [
        (r"(://[^/\s:@]*:)[^\s'/]+@".to_owned(), "$1…@"),
        (format!(r#"(?i-u)((?:{word})(?:["']?[ \t]*(?::=|=>|=|:)[ \t]*))(?u:{quoted})"#), "$1'…'"),
        (format!(r#"(?i-u)((?:{word})[ \t]+)(?u:'(?:[^'\n]|'')+')"#), "$1'…'"),
        (format!(r#"(?i-u)([ ?&;'"]\w*(?:{word}|pwd)=)(?u:[^\s'"&;]+)"#), "$1…"),
    ]
    .map(|(pattern, with)| (Regex::new(&pattern).expect("the pattern is valid"), with))
});

/// Text that has been through [`Secrets::hide`], the only kind that the site holds.
#[derive(Default, Serialize)]
pub struct Text(String);

#[derive(Default)]
pub struct Secrets {
    /// Each value, longest first, and what stands in its place.
    values: Vec<(Regex, String)>,
    /// By [`ModelId`].
    exposures: Vec<Exposure>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Secrets {
    pub fn new(analysis: &Analysis, environment: &Environment) -> Self {
        let config = &analysis.project.config;
        let is_the_projects = |name: &str| {
            config.environment_variables.iter().any(|read| read == name)
                || environment.dotenv.iter().any(|(set, _)| set == name)
        };
        let of_environment = environment.variables().filter(|(name, value)| {
            SECRET_NAME.is_match(name) || value.len() >= SHORTEST_UNNAMED && is_the_projects(name)
        });
        let mut found: Vec<_> =
            of_environment.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let names = names(analysis);
        let is_hidden = |(_, value): &(String, String)| {
            value.len() >= SHORTEST && value.parse::<bool>().is_err() && !names.contains(value)
        };
        found.retain(is_hidden);
        let is_read = found.iter().any(|(name, _)| config.environment_variables.contains(name));
        let mut of_variables = of_variables(&analysis.project, is_read);
        of_variables.retain(is_hidden);
        let readers = match (is_read || !of_variables.is_empty(), found.is_empty()) {
            (true, _) => Readers::AllMacros,
            (false, false) => Readers::Python,
            (false, true) => Readers::None,
        };
        found.extend(of_variables);
        found.sort_by_key(|(_, value)| Reverse(value.len()));
        found.dedup_by(|a, b| a.1 == b.1);
        let values = found.iter().map(|(name, value)| (spellings(value), format!("${{{name}}}")));
        Self { values: values.collect(), exposures: exposures(analysis, readers) }
    }

    /// Whether the model's expanded SQL may hold something that was computed from a secret.
    pub fn withholds(&self, id: ModelId) -> bool {
        self.exposures[id.0] != Exposure::None
    }

    /// The value of one of a model's properties.
    pub fn hide_property(&self, project: &Project, id: ModelId, text: &str) -> Text {
        self.hide_unless_written(&project[id], self.exposures[id.0] == Exposure::Header, text)
    }

    /// A comment from a model's query.
    pub fn hide_comment(&self, project: &Project, id: ModelId, text: &str) -> Text {
        self.hide_unless_written(&project[id], self.withholds(id), text)
    }

    fn hide_unless_written(&self, model: &Model, may_be_computed: bool, text: &str) -> Text {
        let is_written = || {
            let written: FxHashSet<_> = model.span.file.text.split(|c| !is_word_char(c)).collect();
            text.split(|c| !is_word_char(c)).all(|word| word.is_empty() || written.contains(word))
        };
        self.hide(if may_be_computed && !is_written() { "…" } else { text })
    }

    pub fn hide(&self, text: &str) -> Text {
        let mut text = text.to_owned();
        for (value, stand_in) in &self.values {
            if let Cow::Owned(changed) = value.replace_all(&text, NoExpand(stand_in)) {
                text = changed;
            }
        }
        for (pattern, stand_in) in &*WRITTEN {
            if let Cow::Owned(changed) = pattern.replace_all(&text, *stand_in) {
                text = changed;
            }
        }
        Text(text)
    }

    /// The value of a setting.
    pub fn hide_named(&self, name: &str, value: &str) -> Text {
        self.hide(if SECRET_NAME.is_match(name) { "…" } else { value })
    }
}

/// The secret values among the variables. Once the config has read a secret from the environment,
/// any value that it takes from there may have been computed from that.
fn of_variables(project: &Project, reads_a_secret: bool) -> Vec<(String, String)> {
    let (config, mut found) = (&project.config, Vec::new());
    let of_gateways = project.models.iter().flat_map(|model| &model.body.gateway);
    for (name, value) in of_gateways.map(|(_, own)| &**own).chain([&config.variables]).flatten() {
        add_secret(
            name,
            value,
            reads_a_secret && config.private_variables.contains(name),
            &mut found,
        );
    }
    found
}

/// Adds the values within a variable: all if it is `suspect`, else those whose names say so.
fn add_secret(name: &str, value: &Json, suspect: bool, found: &mut Vec<(String, String)>) {
    let is_secret = || suspect || SECRET_NAME.is_match(name);
    match value {
        Json::Object(entries) => {
            entries.iter().for_each(|(key, value)| {
                add_secret(&format!("{name}.{key}"), value, suspect, found)
            });
        }
        Json::Array(items) => items.iter().for_each(|item| add_secret(name, item, suspect, found)),
        Json::String(text) if is_secret() => found.push((name.into(), text.clone())),
        Json::Number(it) if is_secret() => found.push((name.into(), it.to_string())),
        _ => {}
    }
}

/// A value that is part of a plain name, as a schema from the environment is, is no secret.
fn names(Analysis { project, resolution }: &Analysis) -> String {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let names = project.ids().flat_map(|id| {
        let columns = resolution[id].columns.iter().flatten().map(|column| column.name.as_str());
        project[id].name.parts().chain(columns)
    });
    names.filter(is_plain).collect::<Vec<_>>().join(".")
}

/// Matches the value however its quotes, backslashes, at signs and line ends have been escaped.
fn spellings(value: &str) -> Regex {
    let spelling = |c: char| match c {
        '\'' | '"' => format!(r"(?:\\*{c})+"),
        '\\' => r"\\+".to_owned(),
        '@' => r"@(?:\{\})?".to_owned(),
        '\n' => r"(?:\n|\\+n)".to_owned(),
        _ => regex::escape(c.encode_utf8(&mut [0; 4])),
    };
    RegexBuilder::new(&value.chars().map(spelling).collect::<String>())
        .size_limit(usize::MAX)
        .build()
        .expect("every character is escaped")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_in_code_is_hidden_and_its_surroundings_stay() {
        for (written, shown) in [
            ("ATTACH 'postgres://me:p@ss@host/db'", "ATTACH 'postgres://me:…@host/db'"),
            ("(TYPE s3, KEY_ID 'AKIA', SECRET 'it''s')", "(TYPE s3, KEY_ID '…', SECRET '…')"),
            ("connect(db_password=\"hunter2\", port=1)", "connect(db_password='…', port=1)"),
            ("{\"api_key\": \"hunter2\"}", "{\"api_key\": '…'}"),
            ("dblink('host=h password=hunter2 port=1')", "dblink('host=h password=… port=1')"),
            ("'https://h/p?token=hunter2&page=1'", "'https://h/p?token=…&page=1'"),
        ] {
            assert_eq!(Secrets::default().hide(written).as_str(), shown);
        }
        for plain in ["SELECT token, 'a' FROM t WHERE password = other", "'http://h:80/a@b'"] {
            assert_eq!(Secrets::default().hide(plain).as_str(), plain);
        }
    }

    #[test]
    fn names_tell_secrets() {
        for name in ["PGPASSWORD", "MYSQL_PWD", "hash_salt", "AWS_SECRET_ACCESS_KEY", "s3.key"] {
            assert!(SECRET_NAME.is_match(name), "{name}");
        }
        for name in ["PWD", "OLDPWD", "max_tokens", "keyword", "passengers", "basalt"] {
            assert!(!SECRET_NAME.is_match(name), "{name}");
        }
    }
}
