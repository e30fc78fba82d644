//! Finds the rule for a form, and carries it out.

use std::collections::BTreeSet;

use super::Form;
use crate::diagnostic::Diagnostic;
use crate::sql::{closer, code_tokens};
use crate::translate::language::Habit;
use crate::translate::reader::{Cause, Reader};
use crate::translate::rules::{Action, Class, Gives, Kind, Rule};
use crate::translate::ty::{MAX_PRECISION, Ty};
use crate::translate::value::{Shape, Value, draws};

/// A template may repeat an operand, so nested ones can double the text at every level.
const MAX_BYTES: usize = 1 << 20;

impl Reader<'_> {
    pub(super) fn apply(&mut self, form: Form) -> Value {
        self.apply_as(form, None)
    }

    /// `spelling` is the form as a template, where it stands in no text.
    pub(super) fn apply_as(&mut self, mut form: Form, spelling: Option<&str>) -> Value {
        if form.operands.iter().any(|operand| operand.ty == Ty::Failed) {
            return Value::failed(form.range);
        }
        let rules = self.rules;
        let Some(index) = self.rule_for(&form).or_else(|| self.rule_for_replicas(&mut form)) else {
            return self.fail_by(Cause::NoRule, form.range.clone(), self.no_rule(&form));
        };
        let (rule, faults) = (&rules.list[index], self.faults.len());
        self.trace.rules.insert(index);
        let (alike, collated) = self.convert(rule, &mut form);
        let mut value = match &rule.action {
            _ if self.faults.len() > faults => return Value::failed(form.range),
            Action::Refuse(advice) => {
                let error = self.no_rule(&form).help(advice);
                return self.fail_by(Cause::NoRule, form.range, error);
            }
            Action::Mean(meaning) => {
                let modifiers = Some(&form.modifiers).filter(|_| rule.kind != Kind::Scalar);
                let value = self.derive(meaning, &form.operands, modifiers, form.range.clone());
                self.blame(&form, faults);
                self.with_comments(&form, value)
            }
            Action::Keep(gives) => self.give(&form, *gives, alike, spelling),
            Action::Write(gives, template) => self.give(&form, *gives, alike, Some(template)),
        };
        if collated && value.ty == Ty::Text {
            value = self.spell("uncollate", &[value], Ty::Text);
        }
        let written = form.operands.iter().map(|operand| draws(&operand.sql)).sum::<usize>();
        if written > 0 && draws(&value.sql) > written {
            let error = self.refusal(form.range.clone(), "this use of a random number");
            return self.fail(form.range, error.help("draw it in a CTE, and use that column"));
        }
        if value.sql.len() > MAX_BYTES {
            let error = self.refusal(form.range.clone(), "an expression that grows past 1 MB");
            return self.fail(form.range, error.help("compute its inner parts in a CTE"));
        }
        value
    }

    fn rule_for(&self, form: &Form) -> Option<usize> {
        self.rules.candidates(&form.key).find(|&index| self.fits(&self.rules.list[index], form))
    }

    /// Makes the operands exact decimals, if a rule then takes them.
    fn rule_for_replicas(&mut self, form: &mut Form) -> Option<usize> {
        let replicas = self.replicas(&form.operands)?;
        let operands = std::mem::replace(&mut form.operands, replicas);
        let index = self.rule_for(form);
        if index.is_none() {
            form.operands = operands;
        }
        index
    }

    fn fits(&self, rule: &Rule, form: &Form) -> bool {
        let taken = |(place, operand)| {
            rule.hole(place).class_of(operand, form.operands[0].ty, self.rules).is_some()
        };
        let is_paired = rule.holes.iter().any(|hole| matches!(hole.0[..], [Class::Paired]));
        form.modifiers.suit(rule.kind)
            && (!is_paired || are_pairs(&form.operands))
            && form.operands.iter().enumerate().all(taken)
    }

    fn give(&mut self, form: &Form, gives: Gives, alike: Ty, template: Option<&str>) -> Value {
        let ty = gives.ty(&form.operands, alike);
        let may_round = gives == Gives::Product
            || gives == Gives::Sum
                && self.source.has(Habit::DropsScale)
                && ty.precision() == MAX_PRECISION;
        if may_round && ty.scale() > self.source.max_scale.min(MAX_PRECISION) {
            let error = self.refusal(form.range.clone(), "a result with so many places");
            return self.fail(form.range.clone(), error.help("round one of the operands"));
        }
        if template.is_some_and(|it| it.contains("SELECT "))
            && let Some(operand) = form.operands.iter().find(|it| self.needs_own_query(it))
        {
            let error = self.refusal(operand.range.clone(), "a window or `count(*)` here");
            return self.fail(form.range.clone(), error.help("compute it in a CTE"));
        }
        let value = match template {
            Some(template) if gives == Gives::Ratio => self.ratio(form, template),
            Some(template) => self.filled(template, form, ty),
            None => self.kept(form, &form.operands, ty),
        };
        let value = Value { recipe: self.recipe(form, ty), ..value };
        match gives {
            Gives::Alike | Gives::First | Gives::Carried | Gives::Snapped if ty.is_inexact() => {
                Value { digits: self.carried_digits(form, gives), ..value }
            }
            Gives::Derived(_) => {
                let first = form.operands[0].clone();
                let ty = form.operands.iter().try_fold(first.ty, |ty, it| ty.common(it.ty));
                let origin = Value { ty: ty.unwrap_or(Ty::Unknown), ..first };
                Value { origin: Some(origin.into()), ..value }
            }
            _ if ty == Ty::Interval => Value { literal: form.span_text(), ..value },
            _ => value,
        }
    }

    /// Whether a value would be of other rows if a template put it in a subquery.
    fn needs_own_query(&self, value: &Value) -> bool {
        let tokens = code_tokens(&value.sql, self.target.engine);
        let is = |at: usize, word| tokens.get(at).is_some_and(|it| it.is(&value.sql, word));
        let mut at = 0;
        while at < tokens.len() && !is(at, "over") && !(is(at, "count") && is(at + 2, "*")) {
            let is_query = is(at, "(") && (is(at + 1, "select") || is(at + 1, "with"));
            at = if is_query { closer(&tokens, at) } else { at } + 1;
        }
        at < tokens.len()
    }

    /// The author's text around `operands`.
    pub(super) fn kept(&self, form: &Form, operands: &[Value], ty: Ty) -> Value {
        if form.modifiers.inherited {
            let function = form.key.split(' ').next().unwrap_or_default().to_uppercase();
            return self.filled(&format!("{function}($distinct$*$order)$over"), form, ty);
        }
        let is_logic = || matches!(form.key.as_str(), "_ and _" | "_ or _" | "not _");
        let may_slip = |operand: &Value| match operand.shape {
            Shape::Written if operand.ty == Ty::Boolean => {
                !is_logic() && !self.target.takes("chained comparisons")
            }
            shape => shape == Shape::Loose,
        };
        let placed = |operand: &Value| match form.is_operator && may_slip(operand) {
            true => (operand.range.clone(), operand.grouped()),
            false => (operand.range.clone(), operand.sql.clone()),
        };
        let edits = operands
            .iter()
            .map(placed)
            .chain(form.edits.iter().chain(form.modifiers.edits()).cloned());
        let sql = self.splice(form.range.clone(), edits.collect());
        let shape = if form.is_operator { Shape::Written } else { Shape::Atom };
        Value { shape, ..Value::new(sql, ty, form.range.clone()) }
    }

    /// The faults from `first` on came of what `form` means. They name the form that was written.
    fn blame(&mut self, form: &Form, first: usize) {
        if self.faults.len() > first {
            let message = self.no_rule(form).message;
            for fault in self.faults[first..].iter_mut().filter(|it| it.cause == Cause::NoRule) {
                fault.error.message = message.clone();
            }
        }
    }

    fn no_rule(&self, form: &Form) -> Diagnostic {
        let mut types = form.operands.iter().map(|operand| match &operand.literal {
            Some(text) if text.len() < 30 && operand.ty == Ty::Literal => format!("'{text}'"),
            _ => operand.ty.label().to_owned(),
        });
        let words = form.key.split(' ').take(24).map(|word| match word {
            "_" => types.next().unwrap_or_default(),
            word => word.trim_start_matches('_').to_uppercase(),
        });
        let shown = words.collect::<Vec<_>>().join(" ");
        let shown = shown.replace(" ( ", "(").replace(" )", ")").replace(" ,", ",");
        self.explain(self.refusal(form.range.clone(), &format!("`{shown}`")), &form.operands)
    }

    /// Points at an operand whose type is the likely cause, and says how to settle it.
    pub fn explain(&self, error: Diagnostic, operands: &[Value]) -> Diagnostic {
        let blame = |operand: &Value| {
            let own = self.operands.is_empty().then(|| &self.text[operand.range.clone()]);
            let text = own.filter(|text| text.len() < 40 && !text.contains('\n')).unwrap_or("…");
            Some(match operand.ty {
                Ty::Unknown => (
                    "the meaning depends on a type that is not known",
                    format!(
                        "write `CAST({text} AS type)`, or declare its table in external_models.yaml"
                    ),
                ),
                Ty::Approximate => (
                    "this is computed from quotients, whose last digits the target cannot reproduce",
                    "divide last, as in `a * c / b`, or round each quotient first".to_owned(),
                ),
                Ty::Real => (
                    "engines widen a REAL in different ways",
                    format!("write `CAST({text} AS {})`", self.source.write_type(Ty::Double)?),
                ),
                _ => return None,
            })
        };
        match operands.iter().find_map(blame) {
            Some((note, help)) => error.note(note).help(help),
            None => error,
        }
    }
}

/// Whether these are keys and values in turn, with each key written out, and only once.
fn are_pairs(operands: &[Value]) -> bool {
    let keys = operands.iter().step_by(2).filter_map(Value::string);
    keys.collect::<BTreeSet<_>>().len() * 2 == operands.len()
}
