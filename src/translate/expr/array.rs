//! Arrays that are written out. Where one is only searched or subscripted, the target needs none.

use super::Form;
use crate::diagnostic::Result;
use crate::translate::reader::Reader;
use crate::translate::value::Value;

impl Reader<'_> {
    pub(super) fn array(&mut self, start: usize) -> Result<Value> {
        if let Some(middle) = self.comprehension_ahead() {
            return self.comprehension(middle);
        }
        let members = self.array_members()?;
        Ok(self.call_hidden("_array", start, members))
    }

    /// Whether `words` follow an array that starts `ahead`.
    fn sees_array_before(&self, ahead: usize, words: &str) -> bool {
        let open = ahead + usize::from(self.sees_at(ahead, "array"));
        self.sees_at(open, "[") && self.sees_at(self.closing(open) + 1, words)
    }

    pub(super) fn sees_element(&self) -> bool {
        let is_element =
            self.sees_array_before(0, "[") || self.sees("(") && self.sees_array_before(1, ") [");
        is_element && self.comprehension_ahead().is_none()
    }

    /// `(ARRAY[a, b])[n]`
    pub(super) fn element(&mut self, start: usize) -> Result<Value> {
        let mut operands = match self.sees("(") {
            true => self.bracketed(Self::array_members)?,
            false => self.array_members()?,
        };
        self.expect("[")?;
        operands.insert(0, self.expression()?);
        self.expect("]")?;
        Ok(self.call_hidden("_element", start, operands))
    }

    pub(super) fn sees_quantified_array(&self) -> bool {
        self.sees_any(&["any (", "some (", "all ("]) && self.sees_array_before(2, ")")
    }

    /// `x = ANY (ARRAY[a, b])`, where `form` has `x`.
    pub(super) fn quantified_array(&mut self, form: Form, operator: &str) -> Result<Value> {
        let (mut operands, all) = (form.operands, self.sees("all"));
        self.at += 1;
        operands.extend(self.bracketed(Self::array_members)?);
        let meaning = match (operator, all) {
            ("=", false) => "$1 IN ($rest)".into(),
            ("<>" | "!=", true) => "$1 NOT IN ($rest)".into(),
            _ => {
                let operator = operator.to_uppercase();
                let tests = (1..operands.len()).map(|place| format!("$1 {operator} @_{place}"));
                tests.collect::<Vec<_>>().join(if all { " AND " } else { " OR " })
            }
        };
        Ok(self.derive(&meaning, &operands, None, self.since(operands[0].range.start)))
    }

    /// What follows the `[` of `x[2]` or `x[2:4]`.
    pub(super) fn subscript(&mut self, form: &mut Form) -> Result<()> {
        let bound = |reader: &mut Self, default| match reader.sees_any(&[":", "]"]) {
            true => Ok(reader.derive(default, &[], None, reader.last())),
            false => reader.expression(),
        };
        form.key = "_subscript ( _ , _ )".into();
        form.operands.push(bound(self, "1")?);
        if self.eat(":") {
            form.key = "_slice ( _ , _ , _ )".into();
            form.operands.push(bound(self, "-1")?);
        }
        self.expect("]")
    }

    fn array_members(&mut self) -> Result<Vec<Value>> {
        let mark = self.edits.len();
        self.eat("array");
        self.expect("[")?;
        let members = self.list(Self::expression)?;
        self.expect("]")?;
        self.edits.truncate(mark);
        Ok(members)
    }

    pub(super) fn call_hidden(
        &mut self,
        function: &str,
        start: usize,
        operands: Vec<Value>,
    ) -> Value {
        let key = format!("{function} ( {} )", vec!["_"; operands.len()].join(" , "));
        self.apply(Form::new(key, self.since(start), operands))
    }
}
