//! Calls. The rules' own forms tell which words in the brackets are keywords.

use super::{Form, Level};
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::language::Habit;
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::Value;

impl Reader<'_> {
    pub(super) fn call(&mut self) -> Result<Value> {
        self.call_in(false)
    }

    /// A call in `FROM`.
    pub fn table_call(&mut self) -> Result<Value> {
        self.call_in(true)
    }

    fn call_in(&mut self, from: bool) -> Result<Value> {
        let (function, start, mark) = (self.word(0), self.next().start, self.edits.len());
        if function == "_cast" && !self.operands.is_empty() {
            return self.implied_cast();
        } else if !from && self.sees_rows() {
            return self.rows_in_list();
        }
        let vouched = !from && self.setting.same_functions.contains(&function);
        let (is_hidden, is_meant) = (function.starts_with('_'), !self.operands.is_empty());
        let is_known =
            if is_hidden { is_meant } else { self.rules.knows(&format!("{function} (")) };
        if !vouched && !is_known && !is_meant {
            return Ok(self.unknown_function(&function));
        }
        self.at += 2;
        let first = self.at;
        let mut form = Form::new(format!("{function} ("), 0..0, vec![]);
        let aggregates = self.rules.is_aggregate(&function);
        self.scope_mut().inside_aggregate += usize::from(aggregates);
        form.modifiers.in_from = from;
        self.arguments(&mut form)?;
        if form.modifiers.distinct {
            form.operands.iter().try_for_each(|operand| self.as_key(operand))?;
        }
        self.filter(&mut form.modifiers)?;
        self.scope_mut().inside_aggregate -= usize::from(aggregates);
        let is_total = ["sum", "avg", "min", "max", "count"].contains(&function.as_str());
        if is_total && form.modifiers.order.is_some() && !self.target.takes("idle orders") {
            return Err(self
                .refusal(self.since(start), "an order in this aggregate")
                .help("leave it out"));
        } else if !aggregates {
            self.suits_window(&function)?;
        }
        self.distinct_window(&mut form)?;
        self.over(&mut form.modifiers, !aggregates)?;
        let is_folded = self.fold_filter(&mut form, first);
        self.scope_mut().aggregates += usize::from(aggregates || form.modifiers.is_windowed());
        if let Some(inherited) = self.inherited.filter(|_| aggregates) {
            form.modifiers = inherited.for_meaning();
        }
        (form.range, form.edits) = (self.since(start), self.edits.split_off(mark));
        let nonzero = form.key == "nullif ( _ , _ )"
            && form.operands[1].literal.as_ref().is_some_and(|it| it.parse() == Ok(0.0));
        let value = if vouched { self.vouched(form) } else { self.apply(form) };
        if is_folded && (vouched || matches!(value.ty, Ty::Texts | Ty::Ints)) {
            return Err(self.refusal(value.range, "the `FILTER` of this function"));
        }
        let name = self.source.has(Habit::NamesCalls).then_some(function);
        Ok(Value { name, nonzero, ..value })
    }

    fn arguments(&mut self, form: &mut Form) -> Result<()> {
        form.modifiers.distinct = self.eat("distinct");
        let mut open = 1;
        let mut after_operand = false;
        while open > 0 || self.continues(form) {
            let word = self.word(0);
            if open == 1 && self.sees("order by") && !self.continues(form) {
                // Such an aggregate is sorted by its argument alone, and skips its NULLs.
                let skips_nulls = form.modifiers.distinct;
                let order = self.clause(|reader| reader.order_by_expressions(skips_nulls))?;
                form.modifiers.order = Some(order);
            } else if word == "lambda" && self.continues(form) {
                self.lambda(form)?;
                after_operand = true;
            } else if word == "," || word == ")" || self.continues(form) {
                open = open + usize::from(word == "(") - usize::from(word == ")");
                form.push(&word);
                self.at += 1;
                after_operand = false;
            } else if after_operand {
                return Err(self.unknown());
            } else {
                let before_in = self.rules.knows(&format!("{} _ in", form.key));
                form.push_operand(self.above(if before_in {
                    Level::Membership
                } else {
                    Level::Lowest
                })?);
                after_operand = true;
            }
        }
        Ok(())
    }

    /// Where the target has no `DISTINCT` over a window, that is a hidden function of its own.
    fn distinct_window(&self, form: &mut Form) -> Result<()> {
        if form.modifiers.distinct && self.sees("over") && !self.target.takes("distinct windows") {
            (form.key, form.modifiers.distinct) = (format!("_distinct_{}", form.key), false);
            if !self.rules.knows(&form.key) {
                return Err(self.refusal(self.next(), "`DISTINCT` over a window"));
            }
        }
        Ok(())
    }

    /// Where the target has no `FILTER`, the rows that it drops give the aggregate a NULL to skip.
    /// `first` is the index of the first token in the call's brackets.
    fn fold_filter(&mut self, form: &mut Form, first: usize) -> bool {
        let Some(condition) = form.modifiers.condition.take() else { return false };
        if form.operands.is_empty() {
            let star = self.tokens[first];
            let end = if star.is(self.text, "*") { star.end() } else { star.start() };
            form.key = form.key.replace("( * )", "( )").replace("( )", "( _ )");
            form.operands.push(Value::new("1", Ty::INTEGER, star.start()..end));
        }
        let place = if form.key.contains(" within ") { form.operands.len() - 1 } else { 0 };
        let (operand, meaning) = (form.operands[place].clone(), "CASE WHEN $1 THEN $2 END");
        let range = operand.range.clone();
        form.operands[place] = self.derive(meaning, &[condition, operand], None, range);
        true
    }

    /// Whether some rule's form has the next token as its next word.
    fn continues(&self, form: &Form) -> bool {
        self.kind(0).is_some_and(|kind| kind != TokenKind::QuotedName)
            && !self.sees("_")
            && !self.sees_at(1, ".")
            && self.rules.knows(&format!("{} {}", form.key, self.word(0)))
    }

    /// The user's word is for the function, and does not cover an operand that has changed its type.
    fn vouched(&mut self, form: Form) -> Value {
        match form.operands.iter().find(|operand| operand.ty.is_inexact()) {
            Some(operand) => {
                let error = self.refusal(operand.range.clone(), "a quotient as this argument");
                self.fail(form.range, error.help("round it, or cast it to DOUBLE PRECISION"))
            }
            None => self.kept(&form, &form.operands, Ty::Unknown),
        }
    }

    fn unknown_function(&mut self, function: &str) -> Value {
        let (name, target) = (self.next(), self.setting.target);
        let error =
            self.refusal(name.clone(), &format!("the function `{function}`")).note(format!(
                "if {target} has it and it means the same, list it in the config: \
             `same_functions: {{{target}: [{function}]}}`"
            ));
        self.at += 1;
        self.skip_brackets();
        while self.eat_any(&["within group", "filter", "over", "ignore nulls"]).is_some() {
            self.skip_brackets();
        }
        self.fail(self.since(name.start), error)
    }

    fn skip_brackets(&mut self) {
        if self.sees("(") {
            self.at += self.closing(0) + 1;
        } else if self.text[self.last()].eq_ignore_ascii_case("over") && self.kind(0).is_some() {
            self.at += 1;
        }
    }
}
