//! What selectors see of a project or a bundle, and what they match in it.

use camino::Utf8Path;
use globset::GlobBuilder;

use super::syntax::{self, Selector};
use crate::diagnostic::{Diagnostic, Result};
use crate::git;

pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// A bundle has none.
    pub root: Option<&'a Utf8Path>,
}

pub struct Node<'a> {
    pub name: String,
    pub role: Role,
    pub tags: &'a [String],
    /// The model's file and any seed's, from the project's root.
    pub files: Vec<&'a str>,
    pub parents: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Model,
    Audit,
    External,
}

/// Whether each node is in.
type Set = Vec<bool>;

const METHODS: [&str; 4] = ["tag", "path", "git", "resource_type"];

impl Graph<'_> {
    /// Everything, if there is no selector.
    pub fn select(&self, selectors: &[String]) -> Result<Set> {
        let mut selected = vec![selectors.is_empty(); self.nodes.len()];
        for text in selectors {
            let matched = self.evaluate(&syntax::parse(text)?)?;
            selected = combine(selected, some(matched, || nothing_matches(text))?, |a, b| a || b);
        }
        Ok(selected)
    }

    fn evaluate(&self, selector: &Selector) -> Result<Set> {
        let fold = |members: &[Selector], start, join: fn(bool, bool) -> bool| {
            let mut members = members.iter();
            members.try_fold(vec![start; self.nodes.len()], |set, member| {
                Ok(combine(set, self.evaluate(member)?, join))
            })
        };
        match selector {
            Selector::Word(word) => self.word(word),
            Selector::Any(members) => fold(members, false, |a, b| a || b),
            Selector::All(members) => fold(members, true, |a, b| a && b),
            Selector::Not(inner) => {
                Ok(self.evaluate(inner)?.into_iter().map(|is_in| !is_in).collect())
            }
            Selector::Related { of, ancestors, descendants } => {
                let own = self.evaluate(of)?;
                let up = if *ancestors {
                    reach(own.clone(), |at| &self.nodes[at].parents)
                } else {
                    own.clone()
                };
                Ok(if *descendants {
                    combine(up, self.with_descendants(own), |a, b| a || b)
                } else {
                    up
                })
            }
        }
    }

    fn with_descendants(&self, set: Set) -> Set {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (child, node) in self.nodes.iter().enumerate() {
            node.parents.iter().for_each(|&parent| children[parent].push(child));
        }
        reach(set, |at| &children[at])
    }

    fn matching(&self, test: impl Fn(&Node) -> bool) -> Set {
        self.nodes.iter().map(test).collect()
    }

    fn word(&self, word: &str) -> Result<Set> {
        match word.split_once(':').map(|(method, value)| (method.to_lowercase(), value)) {
            Some((method, value)) => self.method(&method, value, word),
            None if word.contains('/') => self.method("path", word, word),
            None if word.contains(['*', '?']) => {
                let matches = pattern(word)?;
                some(self.matching(|node| matches(&node.name) || matches(table(node))), || {
                    nothing_matches(word)
                })
            }
            None => self.named(word),
        }
    }

    fn method(&self, method: &str, value: &str, word: &str) -> Result<Set> {
        match (method, value.to_lowercase().as_str()) {
            ("tag", _) => {
                let matches = pattern(value)?;
                let all_tags =
                    self.nodes.iter().flat_map(|node| node.tags).map(|tag| format!("tag:{tag}"));
                let tagged = self.matching(|node| node.tags.iter().any(|tag| matches(tag)));
                some(tagged, || nothing_matches(word).suggest(word, all_tags))
            }
            ("path", _) => {
                let (path, matches) = (value.trim_start_matches("./"), pattern(value)?);
                let within = |file: &&str| Utf8Path::new(file).starts_with(path) || matches(file);
                some(self.matching(|node| node.files.iter().any(within)), || nothing_matches(word))
            }
            ("git", _) => {
                let root = self.root.ok_or_else(|| {
                    Diagnostic::error("`git:` selects from a project, not from a bundle")
                })?;
                let changed = git::changed_files(root, value)?;
                Ok(self.matching(|node| node.files.iter().any(|file| changed.contains(*file))))
            }
            ("resource_type", "model") => Ok(self.matching(|node| node.role != Role::Audit)),
            ("resource_type", "audit") => Ok(self.matching(|node| node.role == Role::Audit)),
            ("resource_type", _) => Err(Diagnostic::error("`resource_type:` takes model or audit")),
            _ => Err(Diagnostic::error(format!("selectors have no `{method}:`"))
                .help(format!("they have {}:", METHODS.join(":, ")))
                .suggest(method, METHODS)),
        }
    }

    /// The one node that `name` means, trying each reading from the strictest to the loosest.
    fn named(&self, name: &str) -> Result<Set> {
        let lower = name.to_lowercase();
        let without_catalog =
            lower.split_once('.').map(|(_, rest)| rest).filter(|rest| rest.contains('.'));
        let ending = format!(".{lower}");
        let readings: [&dyn Fn(&Node) -> bool; 6] = [
            &|node| node.name == name,
            &|node| node.name == lower,
            &|node| node.name.to_lowercase() == lower,
            &|node| Some(node.name.to_lowercase().as_str()) == without_catalog,
            &|node| node.role != Role::External && node.name.to_lowercase().ends_with(&ending),
            &|node| node.name.to_lowercase().ends_with(&ending),
        ];
        for reading in readings {
            let names: Vec<_> = self
                .nodes
                .iter()
                .filter(|node| reading(node))
                .map(|node| node.name.as_str())
                .collect();
            match names[..] {
                [] => {}
                [_] => return Ok(self.matching(reading)),
                _ => {
                    let error =
                        Diagnostic::error(format!("`{name}` could be {}", names.join(" or ")));
                    return Err(error.help("write the whole name"));
                }
            }
        }
        let known =
            self.nodes.iter().map(|node| if name.contains('.') { &node.name } else { table(node) });
        Err(Diagnostic::error(format!("no model is named `{name}`"))
            .help("`vulcanc ls` lists them")
            .suggest(name, known))
    }
}

fn table<'a>(node: &'a Node) -> &'a str {
    node.name.rsplit('.').next().unwrap_or_default()
}

fn pattern(text: &str) -> Result<impl Fn(&str) -> bool> {
    let invalid = |error: globset::Error| {
        Diagnostic::error(format!("`{text}` is not a pattern: {}", error.kind()))
    };
    let glob = GlobBuilder::new(text).case_insensitive(true).build().map_err(invalid)?;
    let set = globset::GlobSet::builder().add(glob).build().map_err(invalid)?;
    Ok(move |candidate: &str| set.is_match(candidate))
}

fn nothing_matches(selector: &str) -> Diagnostic {
    Diagnostic::error(format!("`{selector}` selects no model"))
}

fn some(set: Set, error: impl FnOnce() -> Diagnostic) -> Result<Set> {
    if set.contains(&true) { Ok(set) } else { Err(error()) }
}

fn combine(left: Set, right: Set, join: fn(bool, bool) -> bool) -> Set {
    left.into_iter().zip(right).map(|(a, b)| join(a, b)).collect()
}

/// `set` and all that `next` leads to from it.
fn reach<'a>(mut set: Set, next: impl Fn(usize) -> &'a Vec<usize>) -> Set {
    let mut waiting: Vec<_> = (0..set.len()).filter(|&at| set[at]).collect();
    while let Some(at) = waiting.pop() {
        for &other in next(at) {
            if !std::mem::replace(&mut set[other], true) {
                waiting.push(other);
            }
        }
    }
    set
}
