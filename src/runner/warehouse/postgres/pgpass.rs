//! The password file: lines of `host:port:database:user:password`.

use std::fs;

use super::keywords::{Endpoint, Keywords};

pub fn password(keywords: &Keywords, endpoint: &Endpoint) -> Option<String> {
    let path = keywords.file("passfile", ".pgpass");
    #[cfg(unix)]
    {
        // Like libpq, pass over a file that others can read.
        use std::os::unix::fs::PermissionsExt;
        if fs::metadata(&path).ok()?.permissions().mode() & 0o077 != 0 {
            return None;
        }
    }
    let host = if endpoint.is_usual_socket() { "localhost" } else { &endpoint.host };
    let wanted = [host, &endpoint.port.to_string(), keywords.database(), keywords.user()];
    look_up(&fs::read_to_string(path).ok()?, wanted)
}

fn look_up(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let matches = wanted.iter().zip(&fields).all(|(want, field)| field == "*" || field == want);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_matching_line_wins() {
        let file =
            "#db:*:*:*:no\ndb:5432:dw\ndb:1:*:*:no\r\ndb:*:dw:etl:a\\:b\\\\\r\n*:*:*:*:any\n";
        assert_eq!(super::look_up(file, ["db", "5432", "dw", "etl"]).unwrap(), r"a:b\");
        assert_eq!(super::look_up(file, ["db", "5432", "dw", "bi"]).unwrap(), "any");
    }
}
