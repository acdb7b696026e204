//! The two programs, run as a user would run them.

use std::io::Write;
use std::process::{Command, Stdio};

/// Standard output, standard error and the exit code.
fn run(program: &str, arguments: &[&str], input: &str) -> (String, String, i32) {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("TERM", "xterm")
        .stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        text(output.stdout),
        text(output.stderr),
        output.status.code().unwrap(),
    )
}

fn calculate(input: &str) -> (String, String, i32) {
    run(env!("CARGO_BIN_EXE_calculator"), &[], input)
}

#[test]
fn the_calculator_follows_precedence_and_remembers_names() {
    let input = "2+2*2+(2+2)\n-2^2; 2^3^2\n1 - -3 % 2\n-0\nx = 1; x; x = 2; x\n";
    let expected = "10\n-4\n512\n2\n0\n1\n2\n";
    assert_eq!(calculate(input), (expected.into(), String::new(), 0));
    assert_eq!(calculate(include_str!("../../interest.calc")).0, "1026\n");
    let deep = format!("{}1{}", "-(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(calculate(&deep).0, "1\n");
}

#[test]
fn the_calculator_points_at_an_error_and_goes_on() {
    let (out, error, code) = calculate("é = 1 / (2 - 2)\n3\n");
    let expected =
        "error: division by zero\n --> input:1:9\n  |\n1 | é = 1 / (2 - 2)\n  |         ^^^^^^^\n";
    assert_eq!((&*out, &*error, code), ("3\n", expected, 1));
    assert!(
        calculate("def f(x) = f(x); f(1)")
            .1
            .contains("nest too deeply")
    );
    assert!(calculate("10^999").1.contains("not a finite number"));
}

#[test]
fn the_calculator_shows_every_syntax_error_with_its_repair() {
    let (out, error, code) = calculate("2+*3; 1; 1; 1; (4");
    assert_eq!((&*out, code), ("", 1));
    let places = error.lines().filter(|line| line.contains("-->"));
    assert_eq!(
        Vec::from_iter(places),
        [" --> input:1:3", " --> input:1:18"]
    );
    assert!(
        error.contains("help: insert `)`\n1 | 2+*3; 1; 1; 1; (4)\n"),
        "{error}"
    );
}

#[test]
fn the_tasks_of_a_wdl_file_are_listed() {
    let program = env!("CARGO_BIN_EXE_wdl-tasks");
    let expected = "task count
  input  text: File
  input  pattern: String
  output matches: Int = read_int(stdout())
";
    assert_eq!(
        run(program, &["../count_matches.wdl"], ""),
        (expected.into(), String::new(), 0)
    );
    let (out, error, code) = run(program, &["../planets.json"], "");
    assert_eq!((&*out, code), ("", 1));
    assert!(error.starts_with("../planets.json: 1:1: "), "{error}");
}
