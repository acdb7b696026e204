//! Tells the loader which platform to compile scanners for: the one it runs on.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=BUILD_TARGET={}", std::env::var("TARGET")?);
    Ok(())
}
