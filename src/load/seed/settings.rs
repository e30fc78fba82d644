//! `csv_settings`.

use encoding_rs::Encoding;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::dialect::Engine;
use crate::project::Named;
use crate::sql::{Lexer, Sql, TokenKind, flag, list_items};

const NAMES: [&str; 13] = [
    "delimiter",
    "quotechar",
    "doublequote",
    "escapechar",
    "skipinitialspace",
    "lineterminator",
    "encoding",
    "na_values",
    "keep_default_na",
    "skiprows",
    "decimal",
    "thousands",
    "date_format",
];

pub struct Settings {
    /// `None` is a comma that nobody asked for, so a file with another delimiter is worth a word.
    pub delimiter: Option<u8>,
    pub quote: Option<u8>,
    pub double_quote: bool,
    pub escape: Option<u8>,
    pub skip_initial_space: bool,
    /// `None` for any of LF, CRLF and CR.
    pub terminator: Option<u8>,
    pub encoding: &'static Encoding,
    /// Spellings of NULL, each for one column or for all.
    pub na_values: Vec<(Option<Named>, String)>,
    pub keep_default_na: Option<bool>,
    pub skip_rows: usize,
    pub decimal: u8,
    pub thousands: Option<u8>,
    pub date_format: Option<String>,
}

impl Settings {
    pub fn read(given: &[(Named, Sql)], engine: Engine, found: &mut Diagnostics) -> Option<Self> {
        let mut settings = Self {
            delimiter: None,
            quote: Some(b'"'),
            double_quote: true,
            escape: None,
            skip_initial_space: false,
            terminator: None,
            encoding: encoding_rs::UTF_8,
            na_values: Vec::new(),
            keep_default_na: None,
            skip_rows: 0,
            decimal: b'.',
            thousands: None,
            date_format: None,
        };
        super::all(given.iter().map(|(name, value)| settings.set(name, value, engine)), found)?;
        match given.iter().find(|(name, _)| name.name.eq_ignore_ascii_case("thousands")) {
            Some((name, _)) if settings.thousands == Some(settings.decimal) => {
                let error = Diagnostic::error("`thousands` and `decimal` are the same character");
                found.keep(Err(error
                    .at(&name.span)
                    .help("give both, as in `thousands = '.', decimal = ','`")))
            }
            _ => Some(settings),
        }
    }

    fn set(&mut self, key: &Named, value: &Sql, engine: Engine) -> Result<()> {
        let name = key.name.to_ascii_lowercase();
        let text = unquote(value.as_str());
        let error =
            |wanted| Diagnostic::error(format!("`{name}` must be {wanted}")).at(&value.origin());
        let character = || ascii_character(&text).ok_or_else(|| error("one ASCII character"));
        let optional_character = || (!text.is_empty()).then(character).transpose();
        match name.as_str() {
            "delimiter" => self.delimiter = Some(character()?),
            "quotechar" => self.quote = optional_character()?,
            "doublequote" => self.double_quote = flag(&name, value)?,
            "escapechar" => self.escape = optional_character()?,
            "skipinitialspace" => self.skip_initial_space = flag(&name, value)?,
            "lineterminator" if matches!(&*text, r"\r\n" | "\r\n") => self.terminator = None,
            "lineterminator" => {
                self.terminator = Some(character()?).filter(|c| !b"\r\n".contains(c))
            }
            "encoding" => {
                let wanted = "the name of an encoding, such as 'utf-8' or 'windows-1252'";
                self.encoding = encoding(&text).ok_or_else(|| error(wanted))?;
            }
            "na_values" => self.na_values = na_values(value, engine)?,
            "keep_default_na" => self.keep_default_na = Some(flag(&name, value)?),
            "skiprows" => self.skip_rows = text.parse().map_err(|_| error("a number of lines"))?,
            "decimal" => self.decimal = character()?,
            "thousands" => self.thousands = optional_character()?,
            "date_format" => self.date_format = Some(text),
            _ => {
                return Err(Diagnostic::error(format!("unknown CSV setting `{name}`"))
                    .at(&key.span)
                    .help(format!("the settings are {}", NAMES.join(", ")))
                    .suggest(&name, NAMES));
            }
        }
        Ok(())
    }
}

/// The text of a string, a quoted name or a bare word.
fn unquote(value: &str) -> String {
    let value = value.trim();
    let literal =
        value.strip_prefix(['e', 'E']).filter(|rest| rest.starts_with('\'')).unwrap_or(value);
    let inside = |quote: &str| {
        Some(literal.strip_prefix(quote)?.strip_suffix(quote)?.replace(&quote.repeat(2), quote))
    };
    inside("'").or_else(|| inside("\"")).unwrap_or_else(|| value.to_owned())
}

fn ascii_character(text: &str) -> Option<u8> {
    match text.as_bytes() {
        br"\t" => Some(b'\t'),
        br"\n" => Some(b'\n'),
        br"\r" => Some(b'\r'),
        [b'\\', character] if character.is_ascii_punctuation() => Some(*character),
        [character] => Some(*character),
        _ => None,
    }
}

/// By its label on the web or in Python, which also writes `utf_8_sig` and `latin-1`.
fn encoding(name: &str) -> Option<&'static Encoding> {
    let dashed = name.to_ascii_lowercase().replace('_', "-").replace("-sig", "");
    let labels = [name, &dashed, &dashed.replace('-', "")];
    labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

/// Reads `('-', 'n/a')`, or `(price = ('-', 'n/a'), code = '?')`.
fn na_values(value: &Sql, engine: Engine) -> Result<Vec<(Option<Named>, String)>> {
    let mut found = Vec::new();
    for item in list_items(value, engine)? {
        let text = item.as_str();
        let mut tokens = Lexer::new(text, engine).code();
        match (tokens.next(), tokens.next()) {
            (Some(key), Some(sign))
                if sign.kind == TokenKind::Operator && sign.text(text).ends_with('=') =>
            {
                let column = Named { name: unquote(key.text(text)), span: item.span(key.range()) };
                let spellings = list_items(&item.slice(sign.end()..text.len()), engine)?;
                found.extend(
                    spellings.iter().map(|na| (Some(column.clone()), unquote(na.as_str()))),
                );
            }
            _ => found.push((None, unquote(text))),
        }
    }
    Ok(found)
}
