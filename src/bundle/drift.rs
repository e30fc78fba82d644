//! How the bundle on disk differs from the one that a build would write.

use camino::Utf8Path;
use rayon::prelude::*;
use serde::Serialize;

use super::{Bundle, other_scripts, text_of};
use crate::diagnostic::Result;

#[derive(Debug, Serialize)]
pub struct Drift<'a> {
    pub path: String,
    pub difference: Difference,
    #[serde(skip)]
    on_disk: String,
    #[serde(skip)]
    built: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Difference {
    Missing,
    Changed,
    /// A script that the project no longer makes.
    Stale,
}

impl Bundle {
    /// CRLF line ends, as a checkout on Windows has, are no difference.
    pub fn drift(&self, folder: &Utf8Path) -> Result<Vec<Drift<'_>>> {
        let compared = self.files.par_iter().map(|(path, built)| {
            let (difference, on_disk) = match text_of(&folder.join(path))? {
                None => (Difference::Missing, String::new()),
                Some(text) if text == *built => return Ok(None),
                Some(text) => (Difference::Changed, text.replace("\r\n", "\n")),
            };
            Ok((on_disk != *built).then(|| Drift {
                path: path.clone(),
                difference,
                on_disk,
                built,
            }))
        });
        let mut drift = compared.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
        drift.extend(other_scripts(folder, &self.files).into_iter().map(|path| Drift {
            path,
            difference: Difference::Stale,
            on_disk: String::new(),
            built: "",
        }));
        Ok(drift)
    }
}

impl Drift<'_> {
    /// The hunks that lead from the file on disk to the built one.
    pub fn unified_diff(&self) -> String {
        crate::diff::unified(&self.on_disk, self.built, 2).unwrap_or_default()
    }
}
