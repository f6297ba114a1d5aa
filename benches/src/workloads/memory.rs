//! Runs the `memory` binary. Its counting allocator would slow whatever was timed in this one.

use crate::options::Options;
use crate::report::Report;
use std::process::Command;

pub fn run(_: &Options, report: &mut Report) {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let this = std::env::current_exe().expect("this program has a path");
    let target = this.ancestors().nth(2).expect("this program is in a target directory");
    let status = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--release", "--bin", "memory", "--manifest-path", manifest])
        .arg("--target-dir")
        .arg(target)
        .status()
        .expect("cargo starts");
    report.absorb(status.success());
}
