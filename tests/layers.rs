//! Dependencies point one way, in the order of the table in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// Crates that only one module may name.
const OWNERS: [(&str, &str); 2] = [("pyo3", "python"), ("rayon", "runtime")];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The names in the first column of the page's tables.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let cells = page.lines().filter_map(|line| line.split('|').nth(1));
    let names = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    names.map(String::from).collect()
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|e| sources(e.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|e| e == "rs").then_some(path)),
    }
}

fn first_word(text: &str) -> &str {
    let is_boundary = |c: char| !c.is_alphanumeric() && c != '_';
    text.trim_start().split(is_boundary).next().unwrap()
}

/// The first name of a path, or of each path in a `{…}` group.
fn heads(path: &str) -> Vec<&str> {
    let (mut depth, mut heads) = (0, vec![first_word(path)]);
    for (i, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => heads.push(first_word(&path[i + 1..])),
            _ => {}
        }
    }
    heads
}

/// What `source`, a module `depth` levels into `layer`, names and must not.
fn offences(layers: &[String], layer: &str, depth: usize, source: &str) -> Vec<String> {
    let place = layers.iter().position(|name| name == layer);
    let later = &layers[place.unwrap_or_else(|| panic!("the table lacks `{layer}`")) + 1..];
    // Comments and unit tests may refer to any module.
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code: Vec<_> = lines.filter_map(|line| line.split("//").next()).collect();
    let code = code.join("\n").replace(&"super::".repeat(depth), "crate::");
    let used = code.split("crate::").skip(1).flat_map(heads);
    let used = used.map(|name| if name == "with_field" { "engine" } else { name });
    let foreign = (OWNERS.iter()).filter(|(name, owner)| layer != *owner && code.contains(name));
    let upward = used.filter(|name| later.iter().any(|layer| layer == name));
    let all = upward.chain(foreign.map(|(name, _)| *name));
    all.map(String::from).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let (layers, src) = (layers(), root().join("src"));
    let files = sources(src.clone());
    assert!(files.len() > layers.len());
    for file in files {
        let path = file.strip_prefix(&src).unwrap().with_extension("");
        let modules = path.iter().map(|name| name.to_str().unwrap());
        let modules: Vec<_> = modules.filter(|&name| name != "mod").collect();
        if modules != ["lib"] && !modules.contains(&"tests") {
            let source = fs::read_to_string(&file).unwrap();
            let found = offences(&layers, modules[0], modules.len(), &source);
            assert!(found.is_empty(), "{} names {found:?}", file.display());
        }
    }
}

#[test]
fn offences_are_found_however_they_are_written() {
    let cases: [(&str, &[&str]); 7] = [
        ("use crate::field::{curve, Fp}; // crate::engine", &[]),
        ("use super::curve;\nmod tests {\nuse crate::engine;", &[]),
        ("let c = crate::curve::log();", &["curve"]),
        ("use crate::{field::{a, cli},\n engine::b};", &["engine"]),
        ("use super::super::isogeny::Plan;", &["isogeny"]),
        ("crate::with_field!(any, f => f.one())", &["engine"]),
        ("use rayon::prelude::*; use pyo3::Py;", &["pyo3", "rayon"]),
    ];
    for (source, expected) in cases {
        assert_eq!(offences(&layers(), "line", 2, source), expected, "{source}");
    }
}
