//! The least that any compiler of a project must do: read each model, and parse its query.

use rayon::prelude::*;
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::parser::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let project = std::env::args().nth(1).expect("usage: floor PROJECT");
    let entries =
        walkdir::WalkDir::new(format!("{project}/models")).into_iter().map(Result::unwrap);
    let files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).collect();
    let parsed = files.par_iter().map(|file| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let (_, query) = text.split_once(");\n").expect("a MODEL block");
        Parser::parse_sql(&PostgreSqlDialect {}, query).unwrap().len()
    });
    println!("{} statements", parsed.sum::<usize>());
}
