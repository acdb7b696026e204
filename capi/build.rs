//! Names the shared library, so that a program finds it by that name and not by the path that it was linked at.
//!
//! The name has no version, since the interface is Tree-sitter's and only grows.

use std::env;

fn main() {
    let is =
        |key: &str, value: &str| env::var(key).is_ok_and(|it| it.split(',').any(|it| it == value));
    if is("CARGO_CFG_TARGET_VENDOR", "apple") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libtreewright_capi.dylib");
    } else if is("CARGO_CFG_TARGET_FAMILY", "unix") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libtreewright_capi.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
