//! Meanings: SQL of the source that equals a form, and is translated in its place.

use std::ops::Range;

use super::Modifiers;
use super::template::placeholders;
use crate::sql::Sql;
use crate::translate::reader::Reader;
use crate::translate::value::Value;

/// A form's key as a meaning of its operands.
pub fn meaning_of(key: &str) -> String {
    let mut places = 0..;
    let words = key.split(' ').map(|word| match word {
        "_" => format!("@_{}", places.next().unwrap_or_default()),
        word => word.to_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

impl Reader<'_> {
    /// Translates source SQL with `$1` and so on for `operands`, as if it stood at `range`.
    pub fn derive(
        &mut self,
        meaning: &str,
        operands: &[Value],
        inherited: Option<&Modifiers>,
        range: Range<usize>,
    ) -> Value {
        let list = |first| (first..operands.len()).map(|place| format!("@_{place}"));
        let text = placeholders(meaning, |name, _| match (name, name.parse::<usize>()) {
            (_, Ok(place)) => format!("@_{}", place - 1),
            ("*", _) => list(0).collect::<Vec<_>>().join(", "),
            ("rest", _) => list(1).collect::<Vec<_>>().join(", "),
            ("choices", _) => {
                let choices = (1..).zip(list(1)).map(|(at, it)| format!("WHEN {at} THEN {it}"));
                choices.collect::<Vec<_>>().join(" ")
            }
            _ => self.measure(name, operands),
        });
        let sql = Sql::generated(text, &self.sql.span(range.clone()));
        let read = Reader::new(self.setting, &sql).and_then(|mut reader| {
            (reader.operands, reader.inherited) = (operands, inherited);
            let value = reader.expression()?;
            self.faults.append(&mut reader.faults);
            self.trace.absorb(reader.trace);
            Ok(value)
        });
        match read {
            Ok(value) => value.moved(range),
            Err(error) => self.fail(range, error),
        }
    }

    /// The same for one operand, in its own place.
    pub fn derive_from(&mut self, meaning: &str, operand: &Value) -> Value {
        self.derive(meaning, std::slice::from_ref(operand), None, operand.range.clone())
    }

    /// What `meaning` gives at `range`, unless it is refused.
    pub(super) fn attempt(
        &mut self,
        meaning: &str,
        operands: &[Value],
        inherited: Option<&Modifiers>,
        range: Range<usize>,
    ) -> Option<Value> {
        let faults = self.faults.len();
        let value = self.derive(meaning, operands, inherited, range);
        self.faults.split_off(faults).is_empty().then_some(value)
    }
}
