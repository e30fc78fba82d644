//! `procedures.sql`: a procedure for each step, and the ones that run them all.

use std::collections::BTreeMap;

use minijinja::{Value, context};

use super::script::Script;
use super::templates::{render, value};
use crate::bundle;
use crate::dialect::Engine;
use crate::manifest::{Manifest, PRODUCTION};

const LONGEST_NAME: usize = 63;

/// What `procedures.sql` needs to know of one step, its procedure included.
pub fn procedure(manifest: &Manifest, script: &Script) -> Value {
    let is_model = script.path.starts_with("models/");
    let procedure = procedure_name(&script.name, is_model, &suffix(manifest), manifest.dialect);
    let context = context! { procedure => procedure.as_str(), environment => manifest.environment.as_str(), name => script.name.as_str(), body => script.body.clone(), body_as_excerpt => script.body_as_excerpt() };
    let definition = render(manifest.dialect, "procedure.sql", context);
    let served = manifest.checks.get(&script.name).into_iter().flat_map(|check| &check.for_models);
    let served = served
        .map(|name| manifest.models.get(name).map_or(name.as_str(), |model| model.table_or(name)));
    let serves = if is_model { vec![script.name.as_str()] } else { served.collect() };
    context! { procedure, definition, serves => value(&serves) }
}

pub fn procedures(manifest: &Manifest, steps: &Value, declared: &Value) -> String {
    let (environment, suffix) = (manifest.environment.as_str(), suffix(manifest));
    let context = context! { steps => steps.clone(), schedules => schedules(manifest), project => manifest.project.as_deref(), environment, suffix, partial => manifest.partial, ..declared.clone() };
    render(manifest.dialect, "procedures.sql", context)
}

fn suffix(Manifest { environment, .. }: &Manifest) -> String {
    if environment == PRODUCTION { String::new() } else { format!("__{environment}") }
}

/// A model's own name, where that cannot be taken for a routine's. A hash keeps long ones apart.
fn procedure_name(step: &str, is_model: bool, suffix: &str, engine: Engine) -> String {
    let name = match is_model {
        true if step.contains('.') => step.to_owned(),
        true => format!("model {step}"),
        false => format!("step {step}{suffix}"),
    };
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_. ".contains(c);
    // BigQuery allows only letters, digits and `_`, and MySQL ignores case and accents.
    let (spelt, distinct, joint) = match engine {
        Engine::BigQuery => (
            name.replace('.', "__").replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
            name.chars().all(|c| is_plain(c) && c != ' ') && !name.replace('.', "_").contains("__"),
            '_',
        ),
        Engine::MySql => (name.replace(|c| c > '\u{ffff}', "_"), name.chars().all(is_plain), '~'),
        _ => (name.clone(), true, '~'),
    };
    if distinct && spelt.len() <= LONGEST_NAME {
        return spelt;
    }
    let kept = &spelt[..spelt.floor_char_boundary(LONGEST_NAME - 9)];
    format!("{kept}{joint}{}", &bundle::hash(&name)[..8])
}

/// The models by their cron, which is spelt out as lists so that SQL need not parse it.
fn schedules(manifest: &Manifest) -> Vec<Value> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, model) in manifest.models.iter().filter(|(_, model)| model.script.is_some()) {
        let zone = model.schedule.cron_tz.as_deref().unwrap_or("UTC");
        groups.entry((model.schedule.cron.as_str(), zone)).or_default().push(model.table_or(name));
    }
    let schedule = |((cron, zone), models)| context! { cron, zone, fields => value(&cron_fields(cron)), models => value(&models) };
    groups.into_iter().map(schedule).collect()
}

/// The fields that do not allow every value. The last day of a month is -1.
fn cron_fields(cron: &str) -> Vec<(&'static str, Vec<i32>)> {
    let parsed = crate::project::parse_cron(cron).expect("the loader accepted it");
    let pattern = &parsed.pattern;
    let numbers = |values: Vec<u16>| Vec::from_iter(values.into_iter().map(i32::from));
    let mut days = numbers(pattern.days.values());
    days.extend(pattern.days.has_modifiers().then_some(-1));
    let fields = [
        ("minutes", numbers(pattern.minutes.values()), pattern.minutes.values().len() == 60),
        ("hours", numbers(pattern.hours.values()), pattern.hours.values().len() == 24),
        ("days", days, pattern.is_dom_wildcard()),
        ("months", numbers(pattern.months.values()), pattern.months.values().len() == 12),
        ("weekdays", numbers(pattern.days_of_week.values()), pattern.is_dow_wildcard()),
    ];
    fields.into_iter().filter(|(_, _, any)| !any).map(|(name, values, _)| (name, values)).collect()
}
