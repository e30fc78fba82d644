//! What an aggregate or window function has besides its arguments.

use std::ops::Range;

use super::Level;
use crate::diagnostic::Result;
use crate::sql::{Lexer, TokenKind, closer};
use crate::translate::reader::{Edit, Reader};
use crate::translate::rules::Kind;
use crate::translate::ty::{Ty, Unit};
use crate::translate::value::Value;

/// Each clause is translated, and knows the bytes that it stands for.
#[derive(Clone, Debug, Default)]
pub struct Modifiers {
    pub(super) distinct: bool,
    pub(super) in_from: bool,
    pub(super) order: Option<Edit>,
    filter: Option<Edit>,
    /// That of a `FILTER` that the target does not take.
    pub(super) condition: Option<Value>,
    over: Option<Edit>,
    /// Whether the window is written out, with an order and no frame.
    lacks_frame: bool,
    /// Whether the window is named, so that its frame cannot be seen.
    named: bool,
    /// Whether the window is written out, with neither an order nor a frame.
    is_whole: bool,
    /// Whether they belong to the call whose meaning is being read.
    pub(super) inherited: bool,
}

impl Modifiers {
    pub(super) fn is_windowed(&self) -> bool {
        self.over.is_some()
    }

    pub(super) fn for_meaning(&self) -> Self {
        Self { inherited: true, ..self.clone() }
    }

    pub(super) fn suit(&self, kind: Kind) -> bool {
        let bare = !self.distinct && self.order.is_none() && self.filter.is_none();
        match kind {
            _ if self.in_from != (kind == Kind::Table) => false,
            Kind::Scalar | Kind::Table => bare && self.over.is_none(),
            Kind::Aggregate => true,
            Kind::Statistic => !self.distinct && self.order.is_none(),
            Kind::Grouped => self.over.is_none() && !self.distinct && self.order.is_none(),
            Kind::Collecting => self.over.is_none(),
            Kind::Window => bare && self.over.is_some(),
            Kind::Framed => bare && self.over.is_some() && !self.named && !self.lacks_frame,
            Kind::Unframed => bare && self.over.is_some() && !self.named,
            Kind::Partitioned => bare && self.is_whole,
            Kind::Sorted => bare && !self.named && self.lacks_frame,
        }
    }

    pub(super) fn frame_whole_partition(&mut self) {
        if let Some((_, over)) = self.over.as_mut().filter(|_| self.lacks_frame) {
            let frame = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
            over.insert_str(over.len() - 1, frame);
        }
    }

    pub(super) fn edits(&self) -> impl Iterator<Item = &Edit> {
        [&self.order, &self.filter, &self.over].into_iter().flatten()
    }

    /// What is in the window's brackets.
    pub(super) fn window(&self) -> &str {
        let inside = self.over.as_ref().and_then(|(_, over)| over.split_once('('));
        inside.and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default()
    }

    /// What follows the call's brackets.
    pub(super) fn suffix(&self) -> String {
        let clauses = [&self.filter, &self.over].into_iter().flatten();
        clauses.filter(|(_, text)| !text.is_empty()).flat_map(|(_, text)| [" ", text]).collect()
    }
}

impl Reader<'_> {
    /// Reads a clause into a text of its own.
    pub fn clause(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Edit> {
        let (start, mark) = (self.next().start, self.edits.len());
        read(self)?;
        Ok((self.since(start), self.take(start, mark)))
    }

    pub(super) fn filter(&mut self, modifiers: &mut Modifiers) -> Result<()> {
        if !self.sees("filter (") {
            return Ok(());
        }
        let (before, mut condition) = (self.last().end, None);
        let (range, text) = self.clause(|reader| {
            reader.at += 1;
            reader.bracketed(|reader| {
                if !reader.eat("where") {
                    reader.append("WHERE ".into());
                }
                let predicate = reader.predicate()?;
                reader.put(condition.insert(predicate));
                Ok(())
            })
        })?;
        (modifiers.filter, modifiers.condition) = match self.target.takes("filter") {
            true => (Some((range, text)), None),
            false => (Some((before..range.end, String::new())), condition),
        };
        Ok(())
    }

    pub(super) fn over(&mut self, modifiers: &mut Modifiers, ranks: bool) -> Result<()> {
        if !self.sees("over") {
            return Ok(());
        }
        modifiers.named = !["( partition", "( order", "( )"].iter().any(|it| self.sees_at(1, it));
        modifiers.is_whole = !modifiers.named && {
            let inside = &self.tokens[self.at..][..self.closing(1)];
            !inside.iter().any(|it| it.is_any(self.text, &["order", "rows", "range", "groups"]))
        };
        modifiers.over = Some(self.clause(|reader| {
            reader.at += 1;
            match reader.sees("(") {
                true => reader.window(ranks).map(|lacks| modifiers.lacks_frame = lacks),
                false => reader.new_name().map(drop),
            }
        })?);
        Ok(())
    }

    /// Passes a window in its brackets. Tells whether it has an order and no frame. A function that
    /// `ranks` rows needs an order on some targets.
    pub fn window(&mut self, ranks: bool) -> Result<bool> {
        let range = self.range_with_offset();
        let has =
            |word| range.as_ref().is_some_and(|it| it.clone().any(|at| self.sees_at(at, word)));
        let measures_time = has("interval") && !self.target.holds(Ty::Interval);
        // Such a frame has one key. Where it ends on both sides, NULLs are a frame of their own.
        let skips_nulls = range.is_some();
        if has("unbounded") && !self.target.takes("inner nulls order") {
            return Err(self.refusal(self.next(), "a range that has an offset and no end"));
        }
        let mark = self.edits.len();
        let lacks_frame = self.bracketed(|reader| {
            if !reader.sees_any(&["partition by", "order by", "rows", "range", "groups", ")"]) {
                if !reader.target.takes("window inheritance") {
                    return Err(reader.refusal(reader.next(), "a window that extends another"));
                }
                reader.new_name()?;
            }
            if reader.eat("partition by") {
                reader.list(|reader| {
                    let key = reader.expression().and_then(|key| reader.partition_key(key))?;
                    reader.put(&key);
                    Ok(())
                })?;
            }
            let ordered = reader.sees("order by");
            if measures_time {
                reader.order_by_microseconds()?;
            } else if ordered {
                reader.order_by_expressions(skips_nulls)?;
            } else if ranks && !reader.target.takes("unordered windows") {
                reader.append(" ORDER BY 1 + 0".into());
            }
            Ok(!reader.frame()? && ordered)
        })?;
        for edit in mark..self.edits.len() {
            while let Some(steady) = self.steadied(&self.edits[edit].1) {
                self.edits[edit].1 = steady;
            }
        }
        Ok(lacks_frame)
    }

    /// A window's key with its first call of `error` spelt otherwise, where the target takes none.
    fn steadied(&self, key: &str) -> Option<String> {
        self.target.spelling("steady_error").filter(|_| key.contains("error("))?;
        let tokens = Vec::from_iter(Lexer::new(key, self.target.engine));
        let call = tokens.windows(2).position(|it| it[0].is(key, "error") && it[1].is(key, "("))?;
        let close = tokens[closer(&tokens, call + 1)];
        let message = Value::new(&key[tokens[call + 1].end()..close.start()], Ty::Text, 0..0);
        let steady = self.spell("steady_error", &[message], Ty::Null).sql;
        Some([&key[..tokens[call].start()], &steady, &key[close.end()..]].concat())
    }

    /// A key as the target can partition by it.
    pub fn partition_key(&self, key: Value) -> Result<Value> {
        self.as_key(&key)?;
        if key.literal.is_some() && !self.target.takes("constant partitions") {
            return Err(self.refusal(key.range, "a constant key").help("leave it out"));
        }
        let is_float = key.ty == Ty::Double || key.ty.is_inexact();
        Ok(match self.target.spelling("float_partition").filter(|_| is_float) {
            Some(_) => self.spell("float_partition", &[key], Ty::Text),
            None => key,
        })
    }

    /// Refuses the next window if it has what `function` ignores, or lacks what it needs, and the
    /// target minds that.
    pub(super) fn suits_window(&self, function: &str) -> Result<()> {
        if !self.sees("over") {
            return Ok(());
        }
        let is_inline = self.sees_at(1, "(");
        let name = self.word(1 + usize::from(is_inline));
        let definition = self.tokens.windows(4).position(|it| {
            let words = [&name, "as", "("].into_iter().zip(&it[1..]);
            it[0].is_any(self.text, &["window", ","])
                && words.into_iter().all(|(word, token)| token.is(self.text, word))
        });
        let opens = [definition.map(|at| at + 3), is_inline.then_some(self.at + 1)];
        let has = |words: &[&str]| {
            let mut tokens = opens.iter().flatten().flat_map(|&it| it..closer(&self.tokens, it));
            tokens.any(|at| self.tokens[at].is_any(self.text, words))
        };
        let is_idle = !function.ends_with("_value") && has(&["preceding", "following", "row"]);
        if is_idle && !self.target.takes("idle frames") {
            let error = self.refusal(self.next(), "a frame for this function");
            return Err(error.help("it ignores the frame, so give it a window without one"));
        } else if !is_inline && !has(&["order"]) && !self.target.takes("unordered windows") {
            let error = self.refusal(self.next(), "a named window without an order");
            return Err(error.help("give the window an `ORDER BY`"));
        }
        Ok(())
    }

    /// Where the next window's frame is, counted from here, if it is a `RANGE` with an offset.
    fn range_with_offset(&self) -> Option<Range<usize>> {
        let end = if self.sees("(") { self.closing(0) } else { 0 };
        let frame = (0..end).rfind(|&ahead| self.sees_at(ahead, "range"))?..end;
        let is_offset = |ahead: usize| {
            (self.sees_at(ahead, "preceding") || self.sees_at(ahead, "following"))
                && !self.sees_at(ahead - 1, "unbounded")
        };
        frame.clone().any(is_offset).then_some(frame)
    }

    fn order_by_microseconds(&mut self) -> Result<()> {
        self.expect("order by")?;
        let key = self.expression()?;
        let key = self.derive_from("_microseconds($1)", &key);
        self.inner_key(key, true)
    }

    fn frame(&mut self) -> Result<bool> {
        if self.eat_any(&["rows", "range"]).is_none() && !self.eat_clause("groups")? {
            return Ok(false);
        }
        if self.eat("between") {
            self.frame_edge()?;
            self.expect("and")?;
        }
        self.frame_edge()?;
        if self.eat_clause("exclude")? {
            self.eat_any(&["current row", "group", "ties", "no others"])
                .ok_or_else(|| self.unknown())?;
        }
        Ok(true)
    }

    fn frame_edge(&mut self) -> Result<()> {
        if self.eat("current row") {
            return Ok(());
        }
        if !self.eat("unbounded") {
            let is_constant = self.kind(0) == Some(TokenKind::Number) || self.sees("interval");
            let mut offset = self.above(Level::Sign)?;
            let mut factors = offset.sql.trim_matches(['(', ')']).split(" * ");
            let count = factors.try_fold(1_i64, |all, it| all.checked_mul(it.parse().ok()?));
            let microseconds = |seconds: i64| count?.checked_mul(seconds * 1_000_000);
            let size = match offset.ty {
                _ if !is_constant => None,
                Ty::Span(Unit::Days) => microseconds(86_400).map(|it| it.to_string()),
                Ty::Span(Unit::Seconds) => microseconds(1).map(|it| it.to_string()),
                Ty::Int(_) | Ty::Interval | Ty::Failed if self.target.holds(offset.ty) => {
                    Some(offset.sql)
                }
                _ => None,
            };
            offset.sql =
                size.ok_or_else(|| self.refusal(offset.range.clone(), "a frame of this size"))?;
            self.put(&offset);
        }
        self.eat_any(&["preceding", "following"]).map(drop).ok_or_else(|| self.unknown())
    }
}
