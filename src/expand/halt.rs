//! Why an expansion has no result: it met errors, or it must wait for something.

use crate::diagnostic::Diagnostic;
use crate::project::ModelId;
use crate::source::Span;

pub type Outcome<T> = Result<T, Halt>;

/// An expansion that waits is simply run again once its wants are met. That lets the Python calls
/// of a whole project travel in one batch.
#[derive(Debug, Default)]
pub struct Halt {
    pub errors: Vec<Diagnostic>,
    pub wants: Vec<Want>,
    /// A limit was passed, so looking for further errors would not end.
    pub runaway: bool,
}

#[derive(Debug)]
pub enum Want {
    /// The reply to a request to the Python host.
    Python(String),
    /// The columns of a model, and the macro's argument that names it, unless a query just reads it.
    Columns(ModelId, Option<Span>),
}

/// Labels that an error may have before further calls are left out of it.
const MAX_LABELS: usize = 4;

impl Halt {
    pub fn runaway(error: Diagnostic) -> Self {
        Self { runaway: true, ..error.into() }
    }

    /// Adds a place to each error that does not show it yet.
    pub fn label(mut self, span: &Span, text: &str) -> Self {
        let shows = |error: &Diagnostic| {
            error.labels.iter().any(|label| {
                label.span.file.path == span.file.path
                    && span.range().contains(&label.span.range().start)
            })
        };
        self.errors = (self.errors.into_iter())
            .map(|error| match error.labels.len() < MAX_LABELS && !shows(&error) {
                true => error.label(span, text),
                false => error,
            })
            .collect();
        self
    }
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

impl From<Want> for Halt {
    fn from(want: Want) -> Self {
        Self { wants: vec![want], ..Self::default() }
    }
}

/// Gathers the halts of steps that do not depend on each other.
#[derive(Default)]
pub struct Halts(Option<Halt>);

impl Halts {
    pub fn keep<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        let keep = |halt: Halt| {
            let all = self.0.get_or_insert_default();
            all.errors.extend(halt.errors);
            all.wants.extend(halt.wants);
            all.runaway |= halt.runaway;
        };
        outcome.map_err(keep).ok()
    }

    pub fn ran_away(&self) -> bool {
        self.0.as_ref().is_some_and(|halt| halt.runaway)
    }

    pub fn finish<T>(self, value: T) -> Outcome<T> {
        self.0.map_or(Ok(value), Err)
    }
}

/// Collects every value, or else every halt.
pub fn gather<T>(outcomes: impl IntoIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let (mut values, mut halts) = (Vec::new(), Halts::default());
    for outcome in outcomes {
        values.extend(halts.keep(outcome));
        if halts.ran_away() {
            break;
        }
    }
    halts.finish(values)
}

impl Want {
    pub fn into_request(self) -> Option<String> {
        match self {
            Self::Python(request) => Some(request),
            Self::Columns(..) => None,
        }
    }
}
