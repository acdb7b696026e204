//! A command that is killed, loses its reader or shares its cache loses nothing and leaves nothing.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::Read;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::project::{LIST_GRAMMAR, Output, Project, assert_contains, in_repository};
use crate::running::{PATIENCE, project_with_scanner};

/// Runs a command again and again, and has the system kill it in the middle of writing, each time
/// later. Each of `files` must then be as it was, or as it is once the command gets to its end.
fn survives_kills(project: &Project, arguments: &str, files: &[&str]) {
    let read = || Vec::from_iter(files.iter().map(|name| project.read(name)));
    let (old, mut after_kills) = (read(), Vec::new());
    for blocks in [0, 1, 2, 4, 8, 16, 32, 64, 128, 1 << 20] {
        let script = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {arguments}");
        let mut shell = project.command_of("/bin/sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_treewright")]);
        let status = shell.output().unwrap().status;
        if status.success() {
            break;
        }
        assert!(status.signal().is_some(), "{status}");
        after_kills.push(read());
    }
    let new = read();
    assert!(after_kills.len() > 2);
    for (index, name) in files.iter().enumerate() {
        assert!(old[index] != new[index], "{name} was never written");
        let is_whole = |texts: &Vec<String>| [&old[index], &new[index]].contains(&&texts[index]);
        assert!(after_kills.iter().all(is_whole), "{name} was cut short");
    }
}

#[test]
fn a_kill_during_generate_leaves_the_old_files_or_the_new() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.run(&["generate"]).exits(0);
    project.write("grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    let files = ["src/parser.c", "src/grammar.json", "src/node-types.json"];
    survives_kills(&project, "generate", &files);
}

#[test]
fn a_kill_during_an_update_leaves_the_old_corpus_or_the_new() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    project.write(
        "test/corpus/a.txt",
        "===\nstale\n===\na\n---\n(items)\n".repeat(200),
    );
    // This fills the cache, so that the corpus is all that is written.
    project.run(&["test"]).exits(1);
    survives_kills(&project, "test --update", &["test/corpus/a.txt"]);
    project.run(&["test"]).exits(0);
}

#[test]
fn an_update_does_not_undo_an_edit_that_was_made_while_the_tests_ran() {
    let project = project_with_scanner(
        r#"FILE *file = fopen("test/corpus/a.txt", "w"); fputs("edited", file); fclose(file);"#,
    );
    project.write("test/corpus/a.txt", "===\nstale\n===\n1\n---\n(a)\n");
    (project.run(&["test", "--update"])).fails_with("changed while its tests ran");
    assert_eq!(project.read("test/corpus/a.txt"), "edited");
}

fn make_fifo(project: &Project, name: &str) {
    let status = Command::new("mkfifo").arg(project.path(name)).status();
    assert!(status.unwrap().success());
}

#[test]
fn no_compiler_or_javascript_runtime_outlives_a_command() {
    let project = project_with_scanner("");
    project.run(&["generate"]).exits(0);
    // The pipe stays open for as long as this program or its own child lives.
    let slow = "#!/bin/sh
        case \"$*\" in *scanner.c*|*parser.c*|*.mjs*) exec >alive; sleep 60; echo survived; exit 1; esac
        exec cc \"$@\"";
    // Outside the project, whose path has a space, which would split `CC`.
    let program = project.path("").with_file_name("slow");
    fs::write(&program, slow).unwrap();
    fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    make_fifo(&project, "alive");
    fs::create_dir(project.path("scratch")).unwrap();
    for arguments in [
        &["test"][..],
        &["build", "-o", "scratch/g.so"],
        &["generate", "--js-runtime", program.to_str().unwrap()],
    ] {
        let mut command = project.command(arguments);
        command
            .env("CC", &program)
            .env("TMPDIR", project.path("scratch"));
        let mut child = command.spawn().unwrap();
        let mut alive = File::open(project.path("alive")).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        let mut said = String::new();
        alive.read_to_string(&mut said).unwrap();
        assert_eq!(said, "", "{arguments:?}");

        let started = Instant::now();
        while fs::read_dir(project.path("scratch"))
            .unwrap()
            .next()
            .is_some()
        {
            assert!(started.elapsed() < PATIENCE, "{arguments:?} left a folder");
            thread::sleep(Duration::from_millis(5));
        }
    }
}

#[test]
fn a_closed_pipe_ends_every_command_at_once_and_quietly() {
    let project = Project::new();
    let grammar = in_repository("grammars/calculator");
    project.write("a.calc", "a = 1\n");
    project.write("q.scm", "(number) @n");
    // Nothing is ever written here, so whoever waits for the thread that reads it waits for ever.
    make_fifo(&project, "endless.calc");
    for command in [
        "parse a.calc endless.calc --threads 2",
        "query q.scm a.calc endless.calc --threads 2",
        "highlight a.calc endless.calc --threads 2",
        "highlight --html a.calc",
        "tags a.calc endless.calc --threads 2",
        "parse --json-summary a.calc",
        "fuzz a.calc --replay",
        "test -p GRAMMAR",
        "test --json-summary -p GRAMMAR",
        "test --watch -p GRAMMAR",
        "check GRAMMAR",
        "inspect --all GRAMMAR",
        "version -p GRAMMAR",
        "playground --port 0 -p GRAMMAR",
        "dump-languages",
        "complete --shell bash",
    ] {
        let words = command.split(' ');
        let words = Vec::from_iter(words.map(|it| if it == "GRAMMAR" { &grammar } else { it }));
        // Unlike a pipe, this is closed even while another test's new process has a copy of it.
        let (closed, _reader) = UnixStream::pair().unwrap();
        closed.shutdown(Shutdown::Write).unwrap();
        let output = Output::of(project.command(&words).stdout(OwnedFd::from(closed)), "");
        assert_eq!((output.code, &*output.stderr), (0, ""), "{command}");
    }
}

#[test]
fn processes_share_the_cache_and_rebuild_every_kind_of_damaged_entry() {
    let project = project_with_scanner("");
    project.write("a.txt", "x");
    let parses = || assert_contains(project.run(&["parse", "a.txt"]).exits(0), "(one ");
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(parses)));

    let entries = || {
        let entries = fs::read_dir(project.path("../.cache/treewright")).unwrap();
        Vec::from_iter(entries.map(|entry| entry.unwrap().path()))
    };
    for kind in [
        "trace",
        "tables",
        "scanner",
        std::env::consts::DLL_EXTENSION,
    ] {
        let damages: [fn(&mut Vec<u8>); 3] = [
            Vec::clear,
            |bytes| bytes.truncate(bytes.len() / 2),
            |bytes| *bytes.last_mut().unwrap() ^= 1,
        ];
        for damage in damages {
            let mut paths = entries();
            paths.retain(|path| path.extension().unwrap() == kind);
            let mut bytes = fs::read(&paths[0]).unwrap();
            damage(&mut bytes);
            paths
                .iter()
                .for_each(|path| fs::write(path, &bytes).unwrap());
            parses();
            assert_ne!(fs::read(&paths[0]).unwrap(), bytes, "{kind}");
        }
    }
}
