//! The playground's server. It keeps nothing for a page: each request brings its whole text.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /` and the files in `page/` | the page |
//! | `GET /texts` | the file that was named, and the inputs of the corpus |
//! | `GET /grammar` | the grammar's name, faults, and a version that changes with its files |
//! | `POST /parse` | an [`Analysis`] of a [`Question`] |

mod analysis;
mod guard;

use std::convert::Infallible;
use std::io::{Cursor, Read};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Result, anyhow};
use serde::Serialize;
use tiny_http::{Header, Method, Request, Server};

pub use analysis::HIGHLIGHT_NAMES;

use crate::workbench::{Built, LiveGrammar, Watcher};
use crate::{console, corpus};
use analysis::{Analysis, Question};

pub const MAX_TEXT_BYTES: usize = 2 << 20;
/// JSON can spell a byte with six, and the query needs room too.
const MAX_BODY_BYTES: usize = 7 * MAX_TEXT_BYTES;

const SCRIPT: &str = "text/javascript";
const PAGE: [(&str, &str, &str); 8] = [
    ("/", "text/html", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/list.js", SCRIPT, include_str!("page/list.js")),
    ("/nodes.js", SCRIPT, include_str!("page/nodes.js")),
    ("/results.js", SCRIPT, include_str!("page/results.js")),
    ("/source.js", SCRIPT, include_str!("page/source.js")),
    ("/tree.js", SCRIPT, include_str!("page/tree.js")),
];

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

struct Site {
    file: Option<(PathBuf, String)>,
    /// A copy, so that no request waits for a grammar to be built.
    status: Mutex<Arc<Status>>,
}

#[derive(Serialize)]
struct Status {
    /// Random, so that it differs after a restart too.
    version: u32,
    name: Option<String>,
    fault: Option<String>,
    notices: Vec<String>,
    #[serde(skip)]
    built: Option<Arc<Built>>,
}

#[derive(Serialize)]
struct Text {
    name: String,
    text: String,
}

/// Goes on until the user stops the program.
pub fn serve(
    listener: TcpListener,
    grammar: LiveGrammar,
    file: Option<(PathBuf, String)>,
) -> Result<Infallible> {
    let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
    let status = Mutex::new(Arc::new(Status::announce(&grammar)));
    let site = Arc::new(Site { file, status });
    let follower = Arc::clone(&site);
    thread::spawn(move || follower.follow(grammar).inspect_err(console::error));
    loop {
        let (mut request, site) = (server.recv()?, Arc::clone(&site));
        thread::Builder::new().spawn(move || {
            let response = site.answer(&mut request);
            // The page may have been closed.
            let _ = request.respond(response);
        })?;
    }
}

impl Site {
    fn follow(&self, mut grammar: LiveGrammar) -> Result<()> {
        let mut watcher = Watcher::new()?;
        loop {
            watcher.wait(grammar.folders())?;
            if grammar.refresh() {
                let status = Arc::new(Status::announce(&grammar));
                *self.status.lock().unwrap_or_else(PoisonError::into_inner) = status;
            }
        }
    }

    fn status(&self) -> Arc<Status> {
        Arc::clone(&self.status.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn answer(&self, request: &mut Request) -> Response {
        if let Err(reason) = guard::admit(request) {
            return refusal(403, reason);
        }
        let path = request.url().split('?').next().unwrap_or_default();
        match (request.method(), path) {
            (Method::Post, "/parse") => self.parse(request),
            (Method::Get, "/grammar") => json(&*self.status()),
            (Method::Get, "/texts") => self.texts(),
            (Method::Get | Method::Head, _) => match PAGE.iter().find(|file| file.0 == path) {
                Some(&(_, media_type, content)) => response(200, media_type, content.into()),
                None => refusal(404, "there is no such page"),
            },
            _ => refusal(405, "that method is not used here"),
        }
    }

    fn parse(&self, request: &mut Request) -> Response {
        let too_long = || {
            let limit = MAX_TEXT_BYTES >> 20;
            refusal(413, &format!("the playground takes {limit} MiB of text"))
        };
        if request.body_length() > Some(MAX_BODY_BYTES) {
            return too_long();
        }
        let mut body = Vec::new();
        let mut reader = request.as_reader().take(MAX_BODY_BYTES as u64);
        let read = reader.read_to_end(&mut body);
        let question: Question = match read.and_then(|_| Ok(serde_json::from_slice(&body)?)) {
            Ok(question) => question,
            Err(error) => return refusal(400, &error.to_string()),
        };
        if question.text.len() > MAX_TEXT_BYTES {
            return too_long();
        }
        let Some(built) = &self.status().built else {
            return refusal(409, "there will be a tree once the grammar builds");
        };
        match built
            .run(move |built| Analysis::of(built, &question))
            .flatten()
        {
            Ok(analysis) => json(&analysis),
            Err(error) => refusal(422, &format!("{error:#}")),
        }
    }

    fn texts(&self) -> Response {
        #[derive(Serialize)]
        struct Texts {
            file: Option<Text>,
            tests: Vec<Text>,
        }
        let file = self.file.as_ref().map(|(path, text)| Text {
            name: path.display().to_string(),
            text: text.clone(),
        });
        let mut tests = Vec::new();
        if let Some(built) = &self.status().built
            && let Some(root) = &built.root
        {
            let files = corpus::read(root).files;
            for test in files.iter().flat_map(corpus::File::tests) {
                let is_ours = |name: &Option<&str>| name.is_none_or(|name| name == built.name);
                if test.languages().iter().any(is_ours) {
                    let (name, text) = (test.case.name.clone(), test.input().to_owned());
                    tests.push(Text { name, text });
                }
            }
        }
        json(&Texts { file, tests })
    }
}

impl Status {
    /// Tells the terminal too.
    fn announce(grammar: &LiveGrammar) -> Self {
        grammar.notices.iter().for_each(console::notice);
        grammar.fault.iter().for_each(console::error);
        let plain = |text: &str| anstream::adapter::strip_str(text).to_string();
        let fault = grammar.fault.as_ref();
        Self {
            version: fastrand::u32(..),
            name: grammar.built.as_ref().map(|built| built.name.clone()),
            fault: fault.map(|fault| plain(&format!("{fault:#}"))),
            notices: grammar.notices.iter().map(|text| plain(text)).collect(),
            built: grammar.built.clone(),
        }
    }
}

fn json(value: &impl Serialize) -> Response {
    match serde_json::to_vec(value) {
        Ok(body) => response(200, "application/json", body),
        Err(error) => refusal(500, &error.to_string()),
    }
}

fn refusal(code: u16, reason: &str) -> Response {
    response(code, "text/plain", reason.into())
}

fn response(code: u16, media_type: &str, body: Vec<u8>) -> Response {
    let content_type = format!("{media_type}; charset=utf-8");
    let mut response = Response::from_data(body).with_status_code(code);
    for (name, value) in [("Content-Type", &*content_type)]
        .into_iter()
        .chain(guard::HEADERS)
    {
        response.add_header(Header::from_bytes(name, value).expect("our headers are ASCII"));
    }
    response.with_chunked_threshold(usize::MAX)
}
