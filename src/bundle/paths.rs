//! File names for tables.

use crate::sql::TableName;

const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// `folder/schema/table.sql`. A part that some disk or client would take for another name, or could
/// not take at all, is made plain and given a hash.
pub fn script_path(folder: &str, name: &TableName) -> String {
    let plain = |c: char| c == '_' || c.is_ascii_digit() || c.is_ascii_lowercase();
    let file_name = |part: &str| {
        let device = part.len() <= 4
            && WINDOWS_DEVICES.contains(&part.trim_end_matches(|c: char| c.is_ascii_digit()));
        if part.chars().all(plain) && !device && (1..=100).contains(&part.len()) {
            return part.to_owned();
        }
        let readable: String = part
            .to_ascii_lowercase()
            .chars()
            .take(50)
            .map(|c| if plain(c) { c } else { '_' })
            .collect();
        format!("{readable}-{}", &super::hash(part)[..8])
    };
    format!("{folder}/{}.sql", name.parts().map(file_name).collect::<Vec<_>>().join("/"))
}
