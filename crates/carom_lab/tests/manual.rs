//! The manual keeps in step with the files that it quotes and names.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<String> {
    let files = fs::read_dir(root().join("docs")).unwrap();
    let paths = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
    paths.filter(|path| path.ends_with(".md")).collect()
}

#[test]
fn program_in_the_readme_is_the_minimal_example() {
    let (readme, example) = (read("README.md"), read("examples/minimal.rs"));
    let quoted = readme.split("```").find_map(|block| block.strip_prefix("rust,no_run\n"));
    let (_heading, program) = example.split_once("\n\n").unwrap();
    assert_eq!(quoted, Some(program));
}

#[test]
fn every_page_is_in_the_readme_and_its_rust_is_a_doctest() {
    let (readme, tested) = (read("README.md"), read("crates/carom_lab/src/manual.rs"));
    for page in pages() {
        assert!(readme.contains(&format!("]({page})")), "README.md does not list {page}");
        assert!(!read(&page).contains("```rust") || tested.contains(&page), "{page} is untested");
    }
}
