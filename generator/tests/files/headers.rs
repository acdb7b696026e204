//! Our headers, compiled as C and as C++.

use std::process::Command;

use treewright_generator::backend::HEADERS;

use crate::Folder;

#[test]
fn arrays_work_and_evaluate_each_argument_once() {
    compile_and_run("cc", ["-std=c11", "-xc"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn they_do_so_in_cpp_too() {
    compile_and_run("c++", ["-std=c++11", "-xc++"]);
}

fn compile_and_run(compiler: &str, flags: [&str; 2]) {
    let folder = Folder::with(&HEADERS);
    folder.write("test.c", include_str!("headers.c"));
    let mut compile = Command::new(compiler);
    compile.current_dir(folder.path("")).args(flags);
    compile.args(["-O2", "-Wall", "-Wextra", "-Werror", "test.c", "-o", "test"]);
    for command in [&mut compile, &mut Command::new(folder.path("test"))] {
        let output = command.output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
