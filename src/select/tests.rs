use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use camino::Utf8Path;

use super::graph::{Graph, Node, Role};

static TAGS: LazyLock<[String; 2]> = LazyLock::new(|| ["PII".into(), "month end".into()]);

/// raw.orders → stg.orders → mart.sales_eu → fresh, and stg.items → mart.sales_eu, mart.items.
fn graph() -> Graph<'static> {
    let node = |name: &str, role, tags, file, parents: &[usize]| Node {
        name: name.to_owned(),
        role,
        tags,
        files: vec![file],
        parents: parents.to_vec(),
    };
    let nodes = vec![
        node("raw.orders", Role::External, &[][..], "inputs.yaml", &[]),
        node("stg.orders", Role::Model, &TAGS[..1], "models/stg/orders.sql", &[0]),
        node("stg.items", Role::Model, &[], "models/stg/items.sql", &[]),
        node("mart.sales_eu", Role::Model, &TAGS[..], "models/sales.sql", &[1, 2]),
        node("mart.items", Role::Model, &[], "models/items.sql", &[2]),
        node("fresh", Role::Audit, &[], "audits/fresh.sql", &[3]),
    ];
    Graph { nodes, root: None }
}

fn select(graph: &Graph, selector: &str) -> Result<String, String> {
    let set = graph.select(&[selector.to_owned()]).map_err(|error| error.to_string())?;
    let names =
        graph.nodes.iter().zip(set).filter(|(_, is_in)| *is_in).map(|(node, _)| &*node.name);
    Ok(names.collect::<Vec<_>>().join(" "))
}

#[test]
fn each_form_selects_what_the_manual_says() {
    for (selector, expected) in [
        ("STG.Orders", "stg.orders"),
        ("\"db\".\"stg\".\"orders\"", "stg.orders"),
        ("orders", "stg.orders"),
        ("mart.*_eu", "mart.sales_eu"),
        ("item*", "stg.items mart.items"),
        ("tag:pii", "stg.orders mart.sales_eu"),
        ("tag:'month *'", "mart.sales_eu"),
        ("models/stg", "stg.orders stg.items"),
        ("resource_type:audit", "fresh"),
        ("+sales_eu", "raw.orders stg.orders stg.items mart.sales_eu"),
        ("+stg.orders+", "raw.orders stg.orders mart.sales_eu fresh"),
        ("(stg.* & ^tag:pii)+ & ^fresh & mart.*", "mart.sales_eu mart.items"),
        ("fresh | stg.* & tag:pii", "stg.orders fresh"),
        ("fresh,stg.items", "stg.items fresh"),
        ("fresh +mart.items", "stg.items mart.items fresh"),
    ] {
        assert_eq!(select(&graph(), selector).as_deref(), Ok(expected), "{selector}");
    }
}

#[test]
fn a_selector_that_cannot_be_meant_is_an_error() {
    let faulty = [
        "stg.order | fresh",
        "items",
        "tag:pi",
        "tags:pii",
        "x*",
        "fresh & stg.*",
        "(fresh",
        "fresh)",
        "fresh+2",
        "",
        "git:main",
    ];
    let errors = faulty.map(|selector| select(&graph(), selector).unwrap_err());
    insta::assert_snapshot!(errors.join("\n\n"));
    assert!(select(&graph(), &"(".repeat(100_000)).unwrap_err().contains("nests"));
}

#[test]
fn git_selects_committed_edited_and_new_files_of_a_project_in_a_subfolder() {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap().join("project");
    std::fs::create_dir_all(root.join("models/stg")).unwrap();
    let write = |path, text| std::fs::write(root.join("models").join(path), text).unwrap();
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.current_dir(folder.path()).args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
        ]);
        assert!(git.args(line.split(' ')).output().unwrap().status.success(), "git {line}");
    };
    for path in ["stg/orders.sql", "stg/items.sql", "sales.sql"] {
        write(path, "1");
    }
    ["init -b main", "add .", "commit -m first", "switch -c work"].into_iter().for_each(git);
    write("stg/orders.sql", "2");
    git("commit -am second");
    write("sales.sql", "2");
    write("items.sql", "1");

    let graph = Graph { root: Some(&root), ..graph() };
    assert_eq!(select(&graph, "git:main").unwrap(), "stg.orders mart.sales_eu mart.items");
    assert_eq!(select(&graph, "git:HEAD^ & stg.*").unwrap(), "stg.orders");
    assert!(select(&graph, "git:--help").unwrap_err().contains("git cannot tell"));
}

/// `VULCANC_FUZZ_SECONDS` keeps it going.
#[test]
fn random_selectors_obey_the_laws_of_sets() {
    let pieces: Vec<_> = "fresh stg.* tag:pii orders * + + ^ & | , ( ) \" ' : . é [ { \\ ? / tag:"
        .split(' ')
        .chain([" "])
        .collect();
    let seconds =
        std::env::var("VULCANC_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let (graph, mut random, mut valid) = (graph(), fastrand::Rng::with_seed(1), 0);
    while valid < 100 || Instant::now() < deadline {
        let text: String =
            (0..random.usize(1..12)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let Ok(selected) = select(&graph, &text) else { continue };
        valid += 1;
        assert_eq!(select(&graph, &format!("^^({text})")), Ok(selected.clone()), "{text}");
        assert_eq!(select(&graph, &format!("+({text})+ & ({text})")), Ok(selected), "{text}");
        assert_eq!(select(&graph, &format!("({text}) | ^({text})")), select(&graph, "*"), "{text}");
    }
}
