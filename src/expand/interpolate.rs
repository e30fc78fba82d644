//! Variables inside names and strings: `total_@{c}`, `"Q_@{s}"` and `@'@{s}_z'`.

use super::halt::Outcome;
use super::mask::{masked, refuse_mask, text_mask, time_variable, unmasked_string};
use super::place::Place;
use super::scope::{Locals, Scope};
use super::value::{Fragment, Value, lex, only_token, string, unqualified};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::sql::keywords::is_reserved;
use crate::sql::{Sql, THIS_MODEL, TokenKind, is_word_char};

impl Scope<'_> {
    pub fn interpolate_string(&self, token: Fragment, locals: Locals) -> Outcome<Sql> {
        let (span, engine) = (token.span(), self.engine());
        let template = token.tokens[0].string(token.text(), engine).unwrap_or_default();
        let text = self.interpolate(&template, &span, locals, false)?;
        Ok(Sql::generated(unmasked_string(&text, engine, &span)?, &span))
    }

    pub fn interpolate_name(&self, place: &Place, locals: Locals) -> Outcome<Sql> {
        let (name, span) = (place.within.part(place.tokens.clone()), place.span());
        let written = &name.text()[name.range()];
        let quoted = name.tokens[0].name(name.text()).filter(|(_, quoted)| *quoted);
        if let [only] = name.tokens
            && only.kind == TokenKind::MacroName
            && let Some(Value::One(value)) =
                self.variable(&written[2..written.len() - 1], &span, locals)?
            && self.stands_alone(&value, place)
        {
            return Ok(value);
        }
        let template = quoted.as_ref().map_or(written, |(name, _)| name);
        let text = self.interpolate(template, &span, locals, quoted.is_none())?;
        refuse_mask(&text, "be part of a name", &span)?;
        if text.is_empty() {
            return Err(Diagnostic::error("this name comes out empty").at(&span).into());
        }
        let plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(is_word_char);
        let sql = match quoted {
            Some(_) if text == template => return Ok(name.to_sql()),
            None if place.wants_type() => self.engine().string(&text),
            None if plain
                && (!is_reserved(&text) || place.precedes(&["("]) && !place.wants_name()) =>
            {
                text
            }
            None if plain => self.engine().quoted(&self.dialect.column_name(&text, false)),
            _ => self.engine().quoted(&text),
        };
        Ok(Sql::generated(sql, &span))
    }

    /// Whether `@{x}` can be its value as it is: a name, which keeps its position, or a number.
    fn stands_alone(&self, value: &Sql, place: &Place) -> bool {
        let tokens = lex(value, self.engine());
        let named = place.wants_name() || place.follows(1, &["."]) || place.precedes(&["."]);
        tokens.iter().all(|token| match token.kind {
            TokenKind::Word | TokenKind::QuotedName | TokenKind::Dot => true,
            TokenKind::Number => !named,
            _ => token.is(value.as_str(), THIS_MODEL),
        })
    }

    /// Replaces `@name` and `@{name}` in text, time variables by their masks. Unless `in_name`, an
    /// unknown `@name` is left, as in an e-mail address.
    pub fn interpolate(
        &self,
        text: &str,
        span: &Span,
        locals: Locals,
        in_name: bool,
    ) -> Outcome<String> {
        let (mut out, mut rest) = (String::with_capacity(text.len()), text);
        while let Some((before, after)) = rest.split_once('@') {
            out.push_str(before);
            let inner = after.strip_prefix('{').unwrap_or(after);
            let length = inner.find(|c: char| !is_word_char(c)).unwrap_or(inner.len());
            let (name, braced) = (&inner[..length], inner.len() < after.len());
            let end =
                if braced { inner[length..].strip_prefix('}') } else { Some(&inner[length..]) };
            match end
                .filter(|_| !name.is_empty())
                .map(|end| (self.variable(name, span, locals), end))
            {
                Some((Err(halt), _)) => return Err(halt),
                Some((Ok(Some(value)), end)) => {
                    let mut value = self.limited(span, || Ok(value))?.joined(", ", span);
                    // With `x` as `t.a`, `@{x}_sum` is `a_sum`.
                    if in_name && locals.get(name).is_some() {
                        value = unqualified(value, self.engine());
                    }
                    out.push_str(&self.text_of(&value));
                    rest = end;
                }
                Some((Ok(None), _)) if braced || in_name => {
                    return Err(self.undefined(name, span, locals).into());
                }
                _ => {
                    out.push('@');
                    rest = after;
                }
            }
        }
        Ok(out + rest)
    }

    /// A value as text: a string's content, a name without its quotes, or else the SQL.
    pub fn text_of(&self, value: &Sql) -> String {
        let (engine, text) = (self.engine(), value.as_str());
        let Some(token) = only_token(value, engine) else {
            return masked(value, engine).to_string();
        };
        if let Some(variable) = time_variable(token, text) {
            return text_mask(variable);
        }
        match (token.name(text), self.model) {
            (Some((name, _)), _) => name.into_owned(),
            (_, Some((model, _))) if token.is(text, THIS_MODEL) => model.sql(engine),
            _ => string(&masked(value, engine), engine).unwrap_or_else(|| text.to_owned()),
        }
    }
}
