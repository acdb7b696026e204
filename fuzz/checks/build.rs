//! Compiles the scanner of `tangle`.

fn main() {
    println!("cargo::rerun-if-changed=tangle/scanner.c");
    cc::Build::new()
        .include("../../tables/src")
        .file("tangle/scanner.c")
        .compile("tangle");
}
