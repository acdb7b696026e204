//! The playground's server. `test/workbench/playground` checks the page, in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::project::{LIST_GRAMMAR, Project, assert_contains, utf16};
use crate::running::{PATIENCE, Running};

struct Server {
    host: String,
    _process: Running,
}

impl Server {
    fn start(project: &Project, arguments: &[&str]) -> Self {
        let process = Running::start(project, &[&["playground", "--port=0"], arguments].concat());
        let line = process.until("http://127.0.0.1:");
        Self {
            host: line.rsplit('/').nth(1).unwrap().to_owned(),
            _process: process,
        }
    }

    /// The status and the body of the response.
    fn send(&self, target: &str, headers: &[&str], body: &str) -> (u16, Vec<u8>) {
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        let length = body.len();
        let request = format!(
            "{target} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = Vec::new();
        stream.read_to_end(&mut response).unwrap();
        let head_end = response.windows(4).position(|it| it == b"\r\n\r\n");
        let status = str::from_utf8(&response[9..12]).unwrap().parse().unwrap();
        (status, response.split_off(head_end.unwrap() + 4))
    }

    fn ask(&self, target: &str, body: &str) -> (u16, Vec<u8>) {
        self.send(target, &[&format!("Host: {}", self.host)], body)
    }

    /// The words that follow the JSON, if any, are added to it as `words`.
    #[track_caller]
    fn json(&self, target: &str, body: Value) -> Value {
        let (status, body) = self.ask(target, &body.to_string());
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        let mut parts = body.splitn(2, |&byte| byte == b'\n');
        let mut answer: Value = serde_json::from_slice(parts.next().unwrap()).unwrap();
        let (words, _) = parts.next().unwrap_or_default().as_chunks();
        answer["words"] = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        answer
    }

    #[track_caller]
    fn await_grammar(&self, is_awaited: impl Fn(&Value) -> bool) {
        let started = Instant::now();
        while !is_awaited(&self.json("GET /grammar", Value::Null)) {
            assert!(started.elapsed() < PATIENCE);
            thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn only_its_own_page_gets_answers() {
    let server = Server::start(&Project::new(), &["--scope=source.json"]);
    let host = &*format!("Host: {}", server.host);
    let origin = &*format!("Origin: http://{}", server.host);
    let link = [
        host,
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Dest: document",
    ];
    let status = |target, headers: &[&str]| server.send(target, headers, r#"{"text":""}"#).0;
    for target in ["GET /", "GET /texts", "GET /grammar", "POST /parse"] {
        for headers in [
            &[host, origin, "Sec-Fetch-Site: same-origin"][..],
            &["Host: localhost:9", "Origin: http://localhost:9"],
        ] {
            assert_eq!(status(target, headers), 200, "{target} {headers:?}");
        }
        for headers in [
            &[][..],
            &["Host: other.test"],
            &["Host: localhost.other.test:80"],
            &["Host: localhost:80@other.test"],
            &[host, "Host: other.test"],
            &[host, "Origin: http://other.test"],
            &[host, "Origin: http://127.0.0.1:9"],
            &[host, "Origin: null"],
            &[host, "Sec-Fetch-Site: same-site"],
        ] {
            assert_eq!(status(target, headers), 403, "{target} {headers:?}");
        }
        assert_eq!(status(target, &link) == 200, target == "GET /");
    }
}

#[test]
fn bad_requests_are_refused_and_no_file_is_served() {
    let project = Project::with_grammar(LIST_GRAMMAR);
    let server = Server::start(&project, &[]);
    assert_eq!(server.ask("GET /grammar.js", "").0, 404);
    assert_eq!(server.ask("PUT /", "").0, 405);
    assert_eq!(server.ask("POST /parse", "[").0, 400);
    let long = json!({ "text": " ".repeat((2 << 20) + 1) }).to_string();
    let refusal = (413, "the playground takes 2 MiB of text".into());
    assert_eq!(server.ask("POST /parse", &long), refusal);

    let port = server.host.split(':').nth(1).unwrap();
    let second = project.run(&["playground", "--port", port]);
    second.fails_with("cannot listen on port");
    let without_grammar = Project::new().run(&["playground"]);
    without_grammar.fails_with("no grammar");
}

#[test]
fn a_file_chooses_the_grammar_and_offsets_count_as_in_javascript() {
    let project = Project::new();
    let text = "[\"🌳\", 1]";
    project.write(
        "a.json",
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
    );
    let server = Server::start(&project, &["a.json"]);
    assert_eq!(server.json("GET /texts", Value::Null)["file"]["text"], text);

    let analysis = server.json(
        "POST /parse",
        json!({ "text": text, "query": "(number) @n" }),
    );
    let node = analysis["query"]["captures"][0][0].as_u64().unwrap() as usize;
    let row = &analysis["words"].as_array().unwrap()[10 * node..][..10];
    assert_eq!(
        analysis["kinds"][row[0].as_u64().unwrap() as usize],
        "number"
    );
    assert_eq!(json!(row[3..]), json!([2, 7, 8, 0, 9, 0, 10]));

    let analysis = server.json("POST /parse", json!({ "text": text, "query": "(numbr)" }));
    let fault = analysis["query"]["fault"].as_str().unwrap();
    assert_contains(fault, "did you mean `number`?");
}

#[test]
fn the_file_is_read_again_and_its_faults_are_told() {
    let project = Project::new();
    project.write("a.json", "1");
    let server = Server::start(&project, &["a.json"]);
    let version = || server.json("GET /grammar", Value::Null)["fileVersion"].take();
    let file = || server.json("GET /texts", Value::Null)["file"].take();
    let first = version();
    assert_eq!(version(), first);

    project.write("a.json", "[2]");
    assert_ne!(version(), first);
    assert_eq!(file()["text"], "[2]");
    project.write("a.json", b"\xff");
    assert_contains(file()["fault"].as_str().unwrap(), "not valid UTF-8");
    project.write("a.json", " ".repeat((2 << 20) + 1));
    assert_contains(file()["fault"].as_str().unwrap(), "a.json is too long");
}

#[test]
fn the_grammar_follows_its_files_and_outlasts_their_faults() {
    let project = Project::with_grammar("nothing yet");
    let server = Server::start(&project, &[]);
    let kinds = || server.json("POST /parse", json!({ "text": "1" }))["kinds"].take();
    assert_eq!(server.ask("POST /parse", r#"{"text":""}"#).0, 409);
    let drafts_key = || server.json("GET /texts", Value::Null)["project"].take();
    let first_key = drafts_key();

    project.write("grammar.js", LIST_GRAMMAR);
    server.await_grammar(|grammar| grammar["name"] == "list");
    assert_eq!(kinds(), json!(["items", "number"]));
    assert_eq!(drafts_key(), first_key);

    project.write("grammar.js", LIST_GRAMMAR.replace("$.number", "$.digits"));
    server.await_grammar(|grammar| grammar["fault"].to_string().contains("digits"));
    assert_eq!(kinds(), json!(["items", "number"]));

    project.write("grammar.js", LIST_GRAMMAR.replace("number", "digits"));
    server.await_grammar(|grammar| grammar["fault"].is_null());
    assert_eq!(kinds(), json!(["items", "digits"]));
}
