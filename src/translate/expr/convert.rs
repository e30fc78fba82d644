//! Makes a form's operands what its rule's holes ask for.

use super::Form;
use crate::translate::notation;
use crate::translate::reader::Reader;
use crate::translate::rules::{Action, Class, Gives, Kind, Likeness, Rule};
use crate::translate::ty::Ty;
use crate::translate::value::{Shape, Value};

impl Reader<'_> {
    /// Gives the type of the operands that are alike, and whether any was given a collation.
    pub(super) fn convert(&mut self, rule: &Rule, form: &mut Form) -> (Ty, bool) {
        if rule.kind == Kind::Unframed {
            form.modifiers.frame_whole_partition();
        }
        let Some(first) = form.operands.first().map(|it| it.ty) else {
            return (Ty::Unknown, false);
        };
        let (alike, likeness) = self.convert_each(rule, &mut form.operands);
        let mut values: Vec<_> = alike.iter().map(|&place| form.operands[place].clone()).collect();
        if matches!(rule.action, Action::Keep(Gives::Type(Ty::Boolean))) {
            self.compare_by_digits(&mut values);
        }
        if likeness != Likeness::Chosen && values.len() > 1 {
            values = self.replicas(&values).unwrap_or(values);
        }
        let ty = self.unify(&mut values, likeness, &form.range);
        alike.into_iter().zip(values).for_each(|(place, value)| form.operands[place] = value);
        // With DISTINCT, PostgreSQL sorts only by the very expression that it aggregates.
        let sorts_distinct = form.modifiers.distinct && form.modifiers.order.is_some();
        let orders =
            sorts_distinct && first == Ty::Text || likeness == Likeness::Ordered && ty == Ty::Text;
        (ty, orders && self.order_operands(&mut form.operands))
    }

    /// Does what each operand needs by itself. Gives the places of those that must be alike, and how.
    fn convert_each(&mut self, rule: &Rule, operands: &mut [Value]) -> (Vec<usize>, Likeness) {
        let (first, is_meant) = (operands[0].ty, matches!(rule.action, Action::Mean(_)));
        let places = operands.get(1).map_or(0, |it| it.integer().unwrap_or(it.ty.scale().into()));
        let (mut alike, mut likeness) = (vec![], Likeness::Chosen);
        let mut has_text = operands.iter().any(|operand| operand.ty == Ty::Text);
        for (place, operand) in operands.iter_mut().enumerate() {
            let is_text = matches!(operand.ty, Ty::Text | Ty::Literal);
            match rule.hole(place).class_of(operand, first, self.rules) {
                Some(&Class::Type(ty)) if operand.ty == Ty::Null && ty != Ty::Null => {
                    *operand = Value::new(self.plain_cast("NULL", ty), ty, operand.range.clone());
                }
                Some(Class::Type(Ty::Text) | Class::Printed)
                    if operand.ty == Ty::Literal && !has_text && !is_meant =>
                {
                    self.compare_by_case(operand);
                    has_text = true;
                }
                Some(&Class::Alike(how)) => {
                    likeness = how;
                    alike.push(place);
                }
                Some(Class::Printed) if !is_text => {
                    *operand = self.derive_from("_printed($1)", operand);
                }
                Some(Class::Stored | Class::Paired) if !is_text => {
                    *operand = self.derive_from("_stored($1)", operand);
                }
                Some(Class::Rounded) => *operand = self.digits(operand, places),
                Some(Class::Extracted) => {
                    let json = operand.origin.as_deref().unwrap_or(operand);
                    *operand = json.moved(operand.range.clone());
                }
                Some(Class::Format) => {
                    let format = operand
                        .string()
                        .and_then(|it| notation::format(self.source, self.target, it));
                    operand.sql = self.target.engine.string(&format.unwrap_or_default());
                }
                _ => {}
            }
        }
        (alike, likeness)
    }

    /// Has texts ordered by code point. Tells whether that took a collation.
    fn order_operands(&mut self, operands: &mut [Value]) -> bool {
        let collated = self.order_by_code_point(&mut operands[0]);
        // Two collations that are both spelt out must agree.
        let is_spelt = |it: &&mut Value| it.shape != Shape::Rows && it.sql.contains("COLLATE");
        for operand in operands[1..].iter_mut().filter(|it| collated && is_spelt(it)) {
            self.order_by_code_point(operand);
        }
        collated
    }
}
