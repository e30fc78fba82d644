//! Fills in the templates of rules.

use std::sync::LazyLock;

use regex::Regex;

use super::Form;
use crate::sql::{Lexer, TokenKind};
use crate::translate::reader::Reader;
use crate::translate::ty::Ty;
use crate::translate::value::{Shape, Value};

/// Replaces each `$name`. `with` also learns whether an operator could reach into that place.
pub fn placeholders(template: &str, mut with: impl FnMut(&str, bool) -> String) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$([0-9]|\*|\|\||[a-z_]+[12]?)").expect("it is well formed"));
    let (mut out, mut done) = (String::new(), 0);
    for range in PLACEHOLDER.find_iter(template).map(|found| found.range()) {
        let (before, after) =
            (template[..range.start].trim_end(), template[range.end..].trim_start());
        let opens = ["(", ",", "[", "$distinct", "WHEN", "THEN", "ELSE"];
        let closes = [")", ",", "]", "$order", "AS ", "THEN", "ELSE", "END", "WHEN"];
        let enclosed = (before.is_empty() || opens.iter().any(|it| before.ends_with(it)))
            && (after.is_empty() || closes.iter().any(|it| after.starts_with(it)));
        out += &template[done..range.start];
        out += &with(&template[range.start + 1..range.end], !enclosed);
        done = range.end;
    }
    out + &template[done..]
}

impl Reader<'_> {
    pub(super) fn filled(&self, template: &str, form: &Form, ty: Ty) -> Value {
        let Form { operands, modifiers, .. } = form;
        let placed =
            |value: &Value, exposed| if exposed { value.grouped() } else { value.sql.clone() };
        let all = |exposed| operands.iter().map(|it| placed(it, exposed)).collect::<Vec<_>>();
        let sql = placeholders(template, |name, exposed| match name {
            "0" => placed(&self.kept(form, operands, ty), exposed),
            "*" => all(false).join(", "),
            "rest" => all(false)[1..].join(", "),
            "||" => all(true).join(" || "),
            "type" => self.target.write_type(ty).unwrap_or_default(),
            "distinct" => if modifiers.distinct { "DISTINCT " } else { "" }.into(),
            "order" => modifiers.order.iter().flat_map(|(_, text)| [" ", text]).collect(),
            "within" => modifiers
                .order
                .iter()
                .flat_map(|(_, text)| [" WITHIN GROUP (", text, ")"])
                .collect(),
            "over" => modifiers.suffix(),
            "window" => modifiers.window().into(),
            _ => match name.parse::<usize>() {
                Ok(place) => placed(&operands[place - 1], exposed),
                Err(_) => self.measure(name, operands),
            },
        });
        let shape = match template {
            "$1" => operands[0].moved(0..0).shape,
            _ => self.shape_of(template),
        };
        let value = Value { shape, ..Value::new(sql, ty, form.range.clone()) };
        if template.contains("$0") { value } else { self.with_comments(form, value) }
    }

    /// One of the target's own spellings.
    pub fn spell(&self, name: &str, operands: &[Value], ty: Ty) -> Value {
        let form = Form::new("", 0..0, operands.to_vec());
        let template = self.target.spelling(name).expect("the target's table has this spelling");
        Value { range: operands[0].range.clone(), ..self.filled(template, &form, ty) }
    }

    /// A call, a `CASE` and a bracket are atoms.
    fn shape_of(&self, template: &str) -> Shape {
        let template = template.trim_end_matches("$over");
        let mut depth = 0;
        let outermost = Lexer::new(template, self.target.engine).filter(|token| {
            depth -= i32::from(token.kind == TokenKind::Close || token.is(template, "end"));
            let outside = depth == 0;
            depth += i32::from(token.kind == TokenKind::Open || token.is(template, "case"));
            outside
                && !matches!(token.kind, TokenKind::Open | TokenKind::Close)
                && !token.is(template, "end")
        });
        let outermost: Vec<_> = outermost.collect();
        let is_atom = outermost.len() <= 1
            && outermost.iter().all(|it| it.kind == TokenKind::Word && !it.is(template, "not"));
        if is_atom { Shape::Atom } else { Shape::Loose }
    }

    /// Keeps the comments that stood between a rewritten form's operands.
    pub(super) fn with_comments(&self, form: &Form, mut value: Value) -> Value {
        for comment in self.comments_in(&form.range) {
            let operands = form.operands.iter().map(|operand| &operand.range);
            let mut kept = operands.chain(form.modifiers.edits().map(|(range, _)| range));
            if !kept.any(|range| range.contains(&comment.start)) {
                let text = self.comment(comment);
                value.sql.extend([" ", &text, if text.starts_with("--") { "\n" } else { "" }]);
            }
        }
        value
    }
}
