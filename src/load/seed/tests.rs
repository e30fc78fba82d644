use super::*;
use crate::dialect::Engine;

/// The column list and then each row, one to a line; or else the messages.
fn load(csv: impl AsRef<[u8]>, columns: &[(&str, &str)], settings: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    std::fs::write(root.join("s.csv"), csv).unwrap();
    let span = |text: &str| SourceFile::new("m.sql", text).whole();
    let declared = columns.iter().map(|&(name, data_type)| DeclaredColumn {
        name: name.into(),
        data_type: data_type.trim_end_matches(" NOT NULL").into(),
        not_null: data_type.ends_with(" NOT NULL"),
        span: span(&format!("{name} {data_type}")),
    });
    let settings = settings.iter().map(|&(name, value)| {
        (Named { name: name.into(), span: span(name) }, Sql::copied(&span(value)))
    });
    let (settings, dialect) = (settings.collect::<Vec<_>>(), Engine::Postgres.into());
    let (at, mut found) = (span("'s.csv'"), Diagnostics::default());
    let seed = read(root, "s.csv".into(), &at, &settings, declared.collect(), dialect, &mut found);
    let messages = found.into_iter().map(|found| format!("{found}\n")).collect::<String>();
    match seed.filter(|_| messages.is_empty()) {
        Some((seed, columns)) => {
            let columns =
                columns.iter().map(|column| format!("{} {}", column.name, column.data_type));
            let cells = |row| seed.row(row).map(|cell| cell.unwrap_or("∅")).collect::<Vec<_>>();
            let rows = (0..seed.row_count()).map(|row| format!("\n{}", cells(row).join("|")));
            columns.collect::<Vec<_>>().join(", ") + &rows.collect::<String>()
        }
        None => messages,
    }
}

/// The inferred type of a column and its values.
fn inferred(cells: &str, settings: &[(&str, &str)]) -> String {
    let rows: String = cells.split(';').map(|cell| format!("\n{cell},k")).collect();
    let loaded = load(format!("x,k{rows}"), &[], settings);
    loaded[2..].replace(", k TEXT\n", ": ").replace("|k\n", ";").replace("|k", "")
}

#[test]
fn inference_loses_nothing() {
    for (cells, expected) in [
        ("1;-2; 3", "BIGINT: 1;-2;3"),
        ("9007199254740993;", "BIGINT: 9007199254740993;∅"),
        ("1;NA;NULL", "BIGINT: 1;∅;∅"),
        ("1;0.50;1e3", "DOUBLE PRECISION: 1;0.50;1e3"),
        ("00420;1", "TEXT: 00420;1"),
        ("+4930123;+1", "TEXT: +4930123;+1"),
        ("12345678901234567890", "TEXT: 12345678901234567890"),
        ("1;x", "TEXT: 1;x"),
        ("TRUE;false;", "BOOLEAN: true;false;∅"),
        ("yes;no", "TEXT: yes;no"),
        ("2030-03-04", "DATE: 2030-03-04"),
        ("2030-03-04;2030-03-04T05:06", "TIMESTAMP: 2030-03-04 00:00:00;2030-03-04 05:06:00"),
        (
            "2030-03-04 00:30:00.1234567+01",
            "TIMESTAMP WITH TIME ZONE: 2030-03-03 23:30:00.123456+00:00",
        ),
        (";", "TEXT: ∅;∅"),
    ] {
        assert_eq!(inferred(cells, &[]), expected);
    }
    assert_eq!(inferred("03/04/2030", &[("date_format", "'%d/%m/%Y'")]), "DATE: 2030-04-03");
}

#[test]
fn words_that_look_like_null_are_kept_unless_configured() {
    let cells = r#"NA;None;"null";"";;NULL;-"#;
    assert_eq!(inferred(cells, &[]), "TEXT: NA;None;null;;∅;∅;-");
    assert_eq!(inferred(cells, &[("keep_default_na", "true")]), "TEXT: ∅;∅;∅;∅;∅;∅;-");
    assert_eq!(inferred(cells, &[("keep_default_na", "false")]), "TEXT: NA;None;null;;;NULL;-");
    assert_eq!(inferred("1;-;?", &[("na_values", "['-', '?']")]), "BIGINT: 1;∅;∅");
    assert_eq!(load("a,b\n-,-", &[], &[("na_values", "(b = ('-', '?'))")]), "a TEXT, b TEXT\n-|∅");
}

#[test]
fn declared_columns_are_matched_by_name_and_keep_the_text() {
    let columns = [("unitCost", "NUMERIC"), ("zip", "TEXT"), ("n", "INT"), ("ok", "BOOLEAN")];
    assert_eq!(
        load("OK,n,other,zip,unitCost\nY,3.0,x,01234,0.10\n,007,,1.50,", &columns, &[]),
        "unitCost NUMERIC, zip TEXT, n INT, ok BOOLEAN\n0.10|01234|3|true\n∅|1.50|7|∅"
    );
}

#[test]
fn blank_and_repeated_headings_get_names() {
    assert_eq!(
        load("PTS,PTS,,Start Time\n1,2,x,y", &[], &[]),
        "pts BIGINT, PTS.1 BIGINT, Unnamed: 2 TEXT, Start Time TEXT\n1|2|x|y"
    );
}

#[test]
fn declared_dates_may_have_any_format_that_leaves_no_doubt() {
    let dates =
        |cells: &str| load(format!("d\n{cells}"), &[("d", "TIMESTAMP")], &[])[12..].to_owned();
    assert_eq!(dates("3/4/2030\n3/31/2030 1:05 PM"), "2030-03-04 00:00:00\n2030-03-31 13:05:00");
    assert_eq!(dates("3/4/2030\n31/3/2030"), "2030-04-03 00:00:00\n2030-03-31 00:00:00");
    assert_eq!(dates("4-Mar-2030"), "2030-03-04 00:00:00");
    assert_eq!(dates("20300304"), "2030-03-04 00:00:00");
    assert_eq!(dates("2030-03-04T01:00:00+0530"), "2030-03-03 19:30:00");
}

#[test]
fn files_as_spreadsheets_save_them_read_like_clean_ones() {
    let clean = load("id,name\n1,Zoë\n2,\"a,\"\"b\"\"\"\n", &[], &[]);
    assert_eq!(clean, "id BIGINT, name TEXT\n1|Zoë\n2|a,\"b\"");
    let windows = "\u{feff}ID, Name ,\r\n\r\n1,Zoë,\r\n\"2\",\"a,\"\"b\"\"\",\r\n,,\r\n";
    assert_eq!(load(windows, &[], &[]), clean);
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(utf16, &[], &[]), clean);
    let settings = [("encoding", "'latin-1'"), ("delimiter", r"'\t'"), ("skiprows", "1")];
    assert_eq!(load(b"Title\nid\tname\n1\tZo\xeb\n2\ta,\"b\"", &[], &settings), clean);
    let settings = [("quotechar", "''''"), ("escapechar", r"'\'"), ("skipinitialspace", "true")];
    assert_eq!(load("id, name\n1, 'Zoë'\n2, a\\,\"b\"", &[], &settings), clean);
    assert_eq!(load("id,name~1,Zoë~2,\"a,\"\"b\"\"\"", &[], &[("lineterminator", "'~'")]), clean);
    assert_eq!(load("\"a\",\"b\"\n\"x\",\"\"", &[], &[]), "a TEXT, b TEXT\nx|∅");
    let german = [("thousands", "'.'"), ("decimal", "','")];
    assert_eq!(inferred("\"1.234,5\";7", &german), "DOUBLE PRECISION: 1234.5;7");
}

#[test]
fn threads_keep_the_order_of_rows_and_of_faults() {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let load = |csv| threads.install(|| load(csv, &[("n", "INT")], &[]));
    assert_eq!(load("n\n1\n2\n3\n4\n5\n"), "n INT\n1\n2\n3\n4\n5");
    let faults = load("n\n1\n2\nfirst\n4\nlast\n");
    assert!(faults.contains("`first`") && !faults.contains("`last`"), "{faults}");
}

#[test]
fn errors_name_the_line_and_the_remedy() {
    let errors = [
        load("", &[], &[]),
        load("a,b\n1,2\n3\n", &[], &[]),
        load("a;b\n1,5;2\n", &[], &[]),
        load("Prices\n\na,b\n1,2\n", &[], &[]),
        load("Prices,,\na,b,c\n1,2,3\n", &[], &[]),
        load("a,A\n1,2\n", &[], &[]),
        load("a\n\"x\n", &[], &[]),
        load("a\n\"5\" nail\"\n", &[], &[]),
        load(b"a\nZo\xeb\n", &[], &[]),
        load(b"PK\x03\x04\0\0", &[], &[]),
        load("amount\n1\n", &[("amuont", "INT")], &[]),
        load(
            "a,b,c\n1,\"2,5\",\nabc,1,x\n",
            &[("a", "INT"), ("b", "REAL"), ("c", "TEXT NOT NULL")],
            &[],
        ),
        load(
            "a,b,c\n40000,abcdef,maybe\n",
            &[("a", "SMALLINT"), ("b", "VARCHAR(3)"), ("c", "BOOL")],
            &[],
        ),
        load("d\n03/04/2030\n", &[("d", "DATE")], &[]),
        load("d,n\n03/04/2030,\"1,5\"\n", &[], &[]),
        load("id\n1\n2\nTotal\n", &[], &[]),
        load("a, b\n1, x\n", &[], &[]),
        load("1,a\n2,b\n", &[], &[]),
        load("d\n03/04/30\n", &[("d", "DATE")], &[]),
        load(
            "a\n1\n",
            &[],
            &[("delimeter", "';'"), ("quotechar", "'ab'"), ("encoding", "'elvish'")],
        ),
    ];
    insta::assert_snapshot!(errors.join("\n"));
}
