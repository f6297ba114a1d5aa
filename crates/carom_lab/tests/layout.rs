//! The crates' modules import one way, and by name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The code of each module, by its path, without comments or unit tests.
fn read_modules(folder: &Path, prefix: &[String], found: &mut Vec<(Vec<String>, String)>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = [prefix, &[path.file_stem().unwrap().to_string_lossy().into()]].concat();
        if path.is_dir() {
            read_modules(&path, &name, found);
        } else if !["lib", "testing"].contains(&name[0].as_str()) {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|&line| line != "mod tests {");
            found.push((name, lines.filter(|line| !line.trim().starts_with("//")).collect()));
        }
    }
}

/// Each path that follows `start`, with one level of braces opened.
fn paths_after(code: &str, start: &str) -> Vec<Vec<String>> {
    let path = |text: &str| -> String {
        text.trim().chars().take_while(|&it| it.is_alphanumeric() || "_:".contains(it)).collect()
    };
    let expand = |rest: &str| match rest[path(rest).len()..].strip_prefix('{') {
        Some(list) => list
            .split('}')
            .next()
            .unwrap()
            .split(',')
            .map(|item| path(rest) + &path(item))
            .collect(),
        None => vec![path(rest)],
    };
    code.split(start)
        .skip(1)
        .flat_map(expand)
        .map(|path| path.split("::").map(String::from).collect())
        .collect()
}

#[test]
fn no_module_imports_a_prelude_of_its_own_or_a_sibling_that_leads_back_to_it() {
    for name in ["bevy_carom", "carom_sim"] {
        let mut modules = Vec::new();
        read_modules(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"),
            &[],
            &mut modules,
        );
        let mut imports: BTreeMap<Vec<String>, BTreeSet<Vec<String>>> = BTreeMap::new();
        for (module, code) in &modules {
            assert!(!code.contains("crate::prelude"), "{module:?}");
            let parent = &module[..module.len() - 1];
            let beside =
                paths_after(code, "super::").into_iter().map(|path| [parent, &path].concat());
            for path in paths_after(code, "crate::").into_iter().chain(beside) {
                let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
                if shared < module.len().min(path.len()) {
                    imports
                        .entry(module[..=shared].to_vec())
                        .or_default()
                        .insert(path[..=shared].to_vec());
                }
            }
        }
        assert!(imports.len() > 20);
        // Taking away what imports nothing that is left, again and again, leaves only circles.
        while let Some(leaf) =
            imports.iter().find(|(_, used)| !used.iter().any(|it| imports.contains_key(it)))
        {
            imports.remove(&leaf.0.clone());
        }
        assert!(imports.is_empty(), "{name}: {:?}", imports.keys());
    }
}
