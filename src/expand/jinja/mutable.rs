//! Lists and dicts that a template can add to, as in `{% do names.append(name) %}`. MiniJinja's own
//! never change, so each one that a `{% set %}` makes is passed through a filter that copies it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind, from_args};
use minijinja::{Error, ErrorKind, State, Value};

use super::library::tags;
use crate::sql::{Edit, Sql};

pub const FILTER: &str = "_mutable";
const MAX_DEPTH: usize = 32;

/// The edits that apply the filter.
pub fn edits(template: &Sql) -> impl Iterator<Item = Edit> {
    tags(template.as_str()).filter_map(|(range, content)| {
        let content = content.trim_end_matches(['-', '+']).trim_end();
        let (head, value) = content.split_once('=')?;
        let makes_one = value.ends_with([']', '}']) || value.ends_with("list");
        let is_set = head.trim_start_matches(['-', '+']).split_whitespace().next() == Some("set");
        let end = range.start + "{%".len() + content.len();
        (is_set && makes_one).then(|| template.edit(end..end, format!("|{FILTER}")))
    })
}

pub fn filter(state: &State, value: Value) -> Result<Value, Error> {
    let is_mutable = value.downcast_object_ref::<List>().is_some()
        || value.downcast_object_ref::<Dict>().is_some();
    if is_mutable { Ok(value) } else { copy(state, &value, MAX_DEPTH) }
}

/// What goes into a list is copied too, so that none can come to hold itself.
fn copy(state: &State, value: &Value, depth: usize) -> Result<Value, Error> {
    state.consume_fuel(1)?;
    let too_deep = || Error::new(ErrorKind::InvalidOperation, "lists nest too deep");
    let inner = |item: &Value| copy(state, item, depth.checked_sub(1).ok_or_else(too_deep)?);
    Ok(match value.kind() {
        ValueKind::Seq if value.is_tuple() => {
            let items = value.try_iter()?.map(|item| inner(&item));
            minijinja::value::Tuple::from(items.collect::<Result<Vec<_>, _>>()?).into()
        }
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value.try_iter()?.map(|item| inner(&item));
            Value::from_object(List(Mutex::new(items.collect::<Result<_, _>>()?)))
        }
        ValueKind::Map => {
            let entries =
                value.try_iter()?.map(|key| Ok((key.clone(), inner(&value.get_item(&key)?)?)));
            Value::from_object(Dict(Mutex::new(entries.collect::<Result<_, Error>>()?)))
        }
        _ => value.clone(),
    })
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
struct List(Mutex<Vec<Value>>);

#[derive(Debug)]
struct Dict(Mutex<IndexMap<Value, Value>>);

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        locked(&self.0).get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(locked(&self.0).len())
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        let own = |value| copy(state, value, MAX_DEPTH);
        let missing =
            || Error::new(ErrorKind::InvalidOperation, format!("the list has nothing to {method}"));
        match (method, args) {
            ("append", [item]) => own(item).map(|item| locked(&self.0).push(item))?,
            ("extend", [items]) => {
                let items: Vec<_> = own(items)?.try_iter()?.collect();
                locked(&self.0).extend(items);
            }
            ("insert", [_, item]) => {
                let ((at, _), item): ((usize, Value), _) = (from_args(args)?, own(item)?);
                let mut items = locked(&self.0);
                let at = at.min(items.len());
                items.insert(at, item);
            }
            ("remove", [item]) => {
                let at = locked(&self.0)
                    .clone()
                    .iter()
                    .position(|known| known == item)
                    .ok_or_else(missing)?;
                locked(&self.0).remove(at);
            }
            ("pop", []) => return locked(&self.0).pop().ok_or_else(missing),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(Value::from(()))
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // A key that is an object could be this dict, which hashing it would lock again.
        key.as_object().is_none().then(|| locked(&self.0).get(key).cloned())?
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(locked(&self.0).keys().cloned().collect())
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        method: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        let ("update", [entries]) = (method, args) else {
            return Err(ErrorKind::UnknownMethod.into());
        };
        let entries = copy(state, entries, MAX_DEPTH)?;
        for key in entries.try_iter()? {
            let value = entries.get_item(&key)?;
            locked(&self.0).insert(key, value);
        }
        Ok(Value::from(()))
    }
}
