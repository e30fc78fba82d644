//! What an aggregate or window function has besides its arguments.

use std::ops::Range;

use super::Level;
use crate::diagnostic::Result;
use crate::sql::TokenKind;
use crate::translate::reader::{Edit, Reader};
use crate::translate::rules::Kind;
use crate::translate::ty::Ty;

/// Each clause is translated, and knows the bytes that it stands for.
#[derive(Clone, Default)]
pub struct Modifiers {
    pub(super) distinct: bool,
    pub(super) in_from: bool,
    pub(super) order: Option<Edit>,
    filter: Option<Edit>,
    over: Option<Edit>,
    /// Whether the window is written out, with an order and no frame.
    lacks_frame: bool,
    /// Whether the window is named, so that its frame cannot be seen.
    named: bool,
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
            Kind::Statistic => !self.distinct,
            Kind::Grouped => self.over.is_none() && !self.distinct,
            Kind::Window => bare && self.over.is_some(),
            Kind::Unframed => bare && self.over.is_some() && !self.named,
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

    /// What follows the call's brackets.
    pub(super) fn suffix(&self) -> String {
        [&self.filter, &self.over].into_iter().flatten().flat_map(|(_, text)| [" ", text]).collect()
    }
}

impl Reader<'_> {
    /// Reads a clause into a text of its own.
    pub(super) fn clause(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Edit> {
        let (start, mark) = (self.next().start, self.edits.len());
        read(self)?;
        let range: Range<usize> = self.since(start);
        Ok((range, self.take(start, mark)))
    }

    pub(super) fn filter(&mut self, modifiers: &mut Modifiers) -> Result<()> {
        if self.sees("filter (") {
            modifiers.filter = Some(self.clause(|reader| {
                reader.eat_clause("filter")?;
                reader.bracketed(|reader| {
                    if !reader.eat("where") {
                        reader.append("WHERE ".into());
                    }
                    reader.condition()
                })
            })?);
        }
        Ok(())
    }

    pub(super) fn over(&mut self, modifiers: &mut Modifiers) -> Result<()> {
        if self.sees("over") {
            modifiers.named =
                !["( partition", "( order", "( )"].iter().any(|it| self.sees_at(1, it));
            modifiers.over = Some(self.clause(|reader| {
                reader.at += 1;
                match reader.sees("(") {
                    true => reader.window().map(|lacks| modifiers.lacks_frame = lacks),
                    false => reader.new_name().map(drop),
                }
            })?);
        }
        Ok(())
    }

    /// Passes a window in its brackets. Tells whether it has an order and no frame.
    pub fn window(&mut self) -> Result<bool> {
        self.bracketed(|reader| {
            if !reader.sees_any(&["partition by", "order by", "rows", "range", "groups", ")"]) {
                reader.new_name()?;
            }
            if reader.eat("partition by") {
                reader.list(|reader| reader.expression().map(|key| reader.put(&key)))?;
            }
            let ordered = reader.sees("order by");
            if ordered {
                reader.order_by_expressions()?;
            }
            Ok(!reader.frame()? && ordered)
        })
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
            let offset = self.above(Level::Sign)?;
            if !is_constant || !matches!(offset.ty, Ty::Int(_) | Ty::Interval | Ty::Failed) {
                return Err(self.refusal(offset.range, "a frame of this size"));
            }
            self.put(&offset);
        }
        self.eat_any(&["preceding", "following"]).map(drop).ok_or_else(|| self.unknown())
    }
}
