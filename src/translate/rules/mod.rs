//! The rules from one dialect to another, as `rules/README.md` describes them.

mod class;
mod parse;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

pub use class::{Class, Gives, Hole, Likeness};

use super::language::Language;
use crate::assets;
use crate::dialect::Engine;

pub(super) fn file(name: &str) -> Option<String> {
    assets::text::<assets::Rules>(name)
}

/// The engine whose rules serve `engine`.
fn family(engine: Engine) -> Engine {
    if engine == Engine::Databricks { Engine::Spark } else { engine }
}

/// A pair has a file of its own, or its source's forms are reduced to a core that its target spells.
fn files(source: Engine, target: Engine) -> Option<Vec<String>> {
    let composed = vec![format!("from-{}", family(source)), format!("core-{target}")];
    let (source, target) = (family(source), family(target));
    let exists = |name: &String| assets::Rules::get(&format!("{name}.rules")).is_some();
    [vec![format!("{source}-{target}")], composed].into_iter().find(|it| it.iter().all(exists))
}

#[derive(Debug)]
pub struct Rules {
    pub(super) source: Language,
    pub(super) target: Language,
    pub(super) strings: Regex,
    /// In the order of their files. The first that fits is taken.
    pub list: Vec<Rule>,
    by_key: FxHashMap<String, Vec<usize>>,
    /// Every start of a key, by whole words.
    prefixes: FxHashSet<String>,
    aggregates: FxHashSet<String>,
    tables: FxHashSet<String>,
}

#[derive(Debug)]
pub struct Rule {
    /// The name of its file, less `.rules`.
    pub file: String,
    /// As in its file, with one of each set of alternatives.
    pub form: String,
    pub kind: Kind,
    /// The form's words in lower case, with `_` for each hole.
    pub(super) key: String,
    pub(super) holes: Vec<Hole>,
    pub(super) action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Aggregate,
    /// An aggregate that does not take `DISTINCT`.
    Statistic,
    /// An aggregate that takes neither `DISTINCT` nor `OVER`.
    Grouped,
    /// An aggregate that does not take `OVER`.
    Collecting,
    Window,
    /// A window function whose frame must be given.
    Framed,
    /// A window function whose frame, unless given, is the whole partition.
    Unframed,
    /// An aggregate over a window of neither order nor frame.
    Partitioned,
    /// A window function whose window has an order and no frame.
    Sorted,
    Table,
}

#[derive(Debug)]
pub(super) enum Action {
    Keep(Gives),
    /// A template in the target's SQL.
    Write(Gives, String),
    /// An equal expression in the source's SQL, to be translated in its turn.
    Mean(String),
    /// With advice.
    Refuse(String),
}

impl Rules {
    pub fn between(source: Engine, target: Engine) -> Option<Self> {
        let list = parse::rules(&files(source, target)?);
        let (mut source, target) = (Language::of(family(source))?, Language::of(family(target))?);
        if target.takes("rare fields") {
            source.fields.append(&mut source.rare_fields);
        }
        let strings = parse::whole_match(&source.strings);
        let (by_key, prefixes, aggregates, tables) = Default::default();
        let mut rules =
            Self { source, target, strings, list, by_key, prefixes, aggregates, tables };
        for (index, Rule { key, kind, .. }) in rules.list.iter().enumerate() {
            rules.by_key.entry(key.clone()).or_default().push(index);
            let ends = key.match_indices(' ').map(|(end, _)| end).chain([key.len()]);
            rules.prefixes.extend(ends.map(|end| key[..end].to_owned()));
            let function = key.split(' ').next().map(str::to_owned);
            match kind {
                Kind::Aggregate | Kind::Statistic | Kind::Grouped | Kind::Collecting => {
                    rules.aggregates.extend(function);
                }
                Kind::Table => rules.tables.extend(function),
                _ => {}
            }
        }
        Some(rules)
    }

    /// The dialects that can be translated to `target`.
    pub fn sources(target: Engine) -> impl Iterator<Item = Engine> {
        Engine::targets().filter(move |&source| files(source, target).is_some())
    }

    pub(super) fn knows(&self, prefix: &str) -> bool {
        self.prefixes.contains(prefix)
    }

    pub(super) fn is_aggregate(&self, function: &str) -> bool {
        self.aggregates.contains(function)
    }

    pub(super) fn is_table(&self, function: &str) -> bool {
        self.tables.contains(function)
    }

    /// The rules of this very shape, then those whose last hole repeats.
    pub(super) fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let repeating = [" , _", ""].into_iter().filter_map(|fixed| {
            let list = key.strip_suffix(" )")?;
            let head = list.trim_end_matches(" , _");
            (head.len() + fixed.len() <= list.len()).then_some(())?;
            self.by_key.get(&format!("{head}{fixed} ... )"))
        });
        self.by_key.get(key).into_iter().chain(repeating).flatten().copied()
    }
}

impl Rule {
    pub(super) fn hole(&self, operand: usize) -> &Hole {
        &self.holes[operand.min(self.holes.len() - 1)]
    }

    pub fn refuses(&self) -> bool {
        matches!(self.action, Action::Refuse(_))
    }

    /// Whether the author's SQL can have this form, and get a translation by it.
    pub fn translates(&self) -> bool {
        !self.refuses() && !self.form.starts_with('_')
    }
}
