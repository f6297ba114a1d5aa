//! Picks three dimensions. A feature would let a game turn that off.

fn main() {
    println!("cargo::rustc-cfg=dim3");
    println!(r#"cargo::rustc-check-cfg=cfg(feature, values("lyon", "maps"))"#);
    println!("cargo::rerun-if-changed=build.rs");
}
