//! What each kind should hold, worked out in memory and as plainly as possible.

/// Hours since the models' start.
pub type Hour = i64;

const YEAR_1970: Hour = -21_974 * 24;

#[derive(Clone, Copy, PartialEq)]
pub struct Row {
    pub k: Option<u8>,
    pub part: Option<u8>,
    pub v: Option<u8>,
    pub ts: Hour,
}

/// Only a history has a `from`.
pub struct Version {
    pub row: Row,
    pub from: Option<Hour>,
    pub to: Option<Hour>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Full,
    TimeRange { lookback: i64 },
    Keyed,
    KeyedByWindow { lookback: i64 },
    Partition,
    Append,
    ByTime { deletes: bool },
    ByColumn { deletes: bool },
}

pub struct Table {
    kind: Kind,
    pub versions: Vec<Version>,
    last_run: Option<Hour>,
}

impl Table {
    pub fn new(kind: Kind) -> Self {
        Self { kind, versions: Vec::new(), last_run: None }
    }

    pub fn run(&mut self, source: &[Row], now: Hour) {
        let in_window = |window: &std::ops::Range<Hour>| -> Vec<Row> {
            source.iter().copied().filter(|row| window.contains(&row.ts)).collect()
        };
        match self.kind {
            Kind::Full => self.replace(source, |_| true),
            Kind::TimeRange { lookback } => {
                let window = self.window(now, lookback);
                self.replace(&in_window(&window), |old| window.contains(&old.ts));
            }
            Kind::KeyedByWindow { lookback } => {
                self.upsert(&in_window(&self.window(now, lookback)))
            }
            _ if self.last_run == Some(now) => {}
            Kind::Keyed => self.upsert(source),
            Kind::Partition => {
                self.replace(source, |old| source.iter().any(|new| new.part == old.part))
            }
            Kind::Append => self.replace(source, |_| false),
            Kind::ByTime { deletes } | Kind::ByColumn { deletes } => {
                source.iter().for_each(|&row| self.record(row, now));
                if deletes {
                    self.close_absent(source, now);
                }
            }
        }
        self.last_run = Some(now);
    }

    /// The days that have ended since the last run and, if there are any, some before them.
    fn window(&self, now: Hour, lookback: i64) -> std::ops::Range<Hour> {
        let (loaded, today) = (self.last_run.unwrap_or(0) / 24, now / 24);
        if loaded < today { (loaded - lookback).max(0) * 24..today * 24 } else { 0..0 }
    }

    fn replace(&mut self, rows: &[Row], is_replaced: impl Fn(&Row) -> bool) {
        self.versions.retain(|version| !is_replaced(&version.row));
        self.versions.extend(rows.iter().map(|&row| Version { row, from: None, to: None }));
    }

    fn upsert(&mut self, rows: &[Row]) {
        self.replace(rows, |old| rows.iter().any(|new| new.k == old.k));
    }

    fn record(&mut self, row: Row, now: Hour) {
        let by_time = matches!(self.kind, Kind::ByTime { .. });
        let at = if by_time { row.ts } else { now };
        let from = match self.versions.iter_mut().rfind(|version| version.row.k == row.k) {
            None if by_time || self.last_run.is_none() => YEAR_1970,
            None => now,
            Some(Version { to: Some(closed), .. }) => at.max(*closed),
            Some(open) if if by_time { row.ts > open.row.ts } else { row.v != open.row.v } => {
                open.close(at)
            }
            Some(_) => return,
        };
        self.versions.push(Version { row, from: Some(from), to: None });
    }

    fn close_absent(&mut self, source: &[Row], now: Hour) {
        for version in self.versions.iter_mut().filter(|version| version.to.is_none()) {
            if source.iter().all(|row| row.k != version.row.k) {
                version.close(now);
            }
        }
    }
}

impl Version {
    /// Never before it opened. Returns when.
    fn close(&mut self, at: Hour) -> Hour {
        *self.to.insert(at.max(self.from.unwrap()))
    }
}
