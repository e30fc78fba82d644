//! What the binder knows of a value, of a column, and of the rows of a table or query.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::resolve::slice::Read;
use crate::resolve::tree::At;
use crate::resolve::typing::Typing;
use crate::sql::TimeVariable;

/// A normalised name. Most are written that way, and borrowed from the query.
pub type Name<'a> = Cow<'a, str>;

/// A column of one of the query's [inputs](super::inputs).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub input: u32,
    pub column: u32,
}

pub type Origins = SmallVec<[Origin; 2]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub typing: Typing,
    /// The columns that it is made from.
    pub origins: Origins,
    pub role: Option<Role>,
}

/// What decides whether a comparison with a value loses rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Time(TimeVariable, At),
    /// A timestamp without a time of day, which a date bounds as well as a timestamp does.
    Truncated,
    /// The highest or lowest value in the model's own table, which is NULL while that is empty.
    Watermark(At),
}

impl Value {
    pub fn of(typing: Typing) -> Self {
        Self { typing, ..Self::default() }
    }

    pub fn from_origins(origins: Origins) -> Self {
        Self { origins, ..Self::default() }
    }

    pub fn tidy(&mut self) {
        self.origins.sort_unstable();
        self.origins.dedup();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Field<'a> {
    /// `None` where the engine makes one up.
    pub name: Option<Name<'a>>,
    pub value: Value,
    /// It came from a table through `*` alone, and counts as read only once something uses it.
    pub starred: bool,
    /// What to put in the slice of whatever reads it.
    pub read: Option<Read>,
    /// Where to mend the name, should this become a column of the model.
    pub respell: Option<Respell>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Respell {
    Alias(At),
    /// An item without an alias: the index of its `SELECT` token, and its place in the list.
    Item(usize, usize),
    /// Such an item, which for now has the name of its function.
    Function(usize, usize),
}

/// Columns that may be there besides the listed ones.
#[derive(Clone, Debug, Default)]
pub struct Rest {
    /// The table that they come from under their own names, if that is certain.
    pub input: Option<u32>,
    /// What any of them is made from.
    pub origins: Origins,
}

/// Up to this many fields, a search is quicker than an index.
const FEW: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Rows<'a> {
    fields: Vec<Field<'a>>,
    pub rest: Option<Rest>,
    /// The places of the fields, by lower-case name.
    index: FxHashMap<Name<'a>, SmallVec<[u32; 2]>>,
    unnamed: bool,
    /// Unnamed fields that the engine calls after their syntax, each with its place.
    latent_names: Vec<(&'static str, usize)>,
}

impl<'a> Rows<'a> {
    pub fn unknown(rest: Rest) -> Self {
        Self { rest: Some(rest), ..Self::default() }
    }

    pub fn new(fields: Vec<Field<'a>>, rest: Option<Rest>) -> Self {
        let mut rows = Self { fields, rest, ..Self::default() };
        (0..rows.fields.len()).for_each(|place| rows.enter(place));
        rows
    }

    pub fn fields(&self) -> &[Field<'a>] {
        &self.fields
    }

    pub fn into_parts(self) -> (Vec<Field<'a>>, Option<Rest>) {
        (self.fields, self.rest)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.fields.iter_mut().map(|field| &mut field.value)
    }

    pub fn push(&mut self, field: Field<'a>) {
        self.fields.push(field);
        self.enter(self.fields.len() - 1);
    }

    pub fn set_read(&mut self, place: usize, read: Read) {
        self.fields[place].read = Some(read);
    }

    /// For a field that the query itself calls by the engine's name for it.
    pub fn keep_name(&mut self, place: usize) {
        self.fields[place].respell.take_if(|respell| matches!(respell, Respell::Function(..)));
    }

    /// Notes what the engine calls the next field, which we name so only if the query does.
    pub fn add_latent_name(&mut self, name: &'static str) {
        self.latent_names.push((name, self.fields.len()));
    }

    /// Gives that name to its field, and tells the field's place.
    pub fn adopt_latent_name(&mut self, wanted: &str) -> Option<usize> {
        let &(name, place) = self.latent_names.iter().find(|(name, _)| *name == wanted)?;
        self.fields[place].name = Some(name.into());
        self.fields[place].respell = None;
        self.enter(place);
        Some(place)
    }

    fn enter(&mut self, place: usize) {
        match &self.fields[place].name {
            None => self.unnamed = true,
            Some(name) if place >= FEW => {
                self.index.entry(lower(name.clone())).or_default().push(place as u32);
            }
            Some(_) => {}
        }
    }

    /// The place of the first field of that name. With `blind`, another case will do.
    pub fn find(&self, name: &str, blind: bool) -> Option<usize> {
        let indexed = self.fields.len() > FEW;
        let later = indexed.then(|| self.index.get(&*lower(name.into()))).flatten();
        let later = later.into_iter().flatten().map(|&place| place as usize);
        let mut places = (0..self.fields.len().min(FEW)).chain(later);
        let name_at = |place: usize| self.fields[place].name.as_deref().unwrap_or_default();
        places.clone().find(|&place| name_at(place) == name).or_else(|| {
            blind.then(|| places.find(|&place| name_at(place).eq_ignore_ascii_case(name)))?
        })
    }

    /// Whether a name that is not listed might still be a column.
    pub fn is_open(&self) -> bool {
        self.rest.is_some() || self.unnamed
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().filter_map(|field| field.name.as_deref())
    }

    pub fn origins(&self) -> Origins {
        let listed = self.fields.iter().flat_map(|field| &field.value.origins);
        listed.chain(self.rest.iter().flat_map(|rest| &rest.origins)).copied().collect()
    }
}

pub fn lower(name: Name<'_>) -> Name<'_> {
    if name.bytes().any(|c| c.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name
    }
}
