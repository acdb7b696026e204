//! The playground's server. It keeps nothing for a page: each request brings its whole text.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /` and the files in `page/` | the page |
//! | `GET /texts` | the [`Texts`] that the page offers |
//! | `GET /grammar` | the grammar's name and faults, and versions that change with its files and the named one |
//! | `POST /parse` | an [`Analysis`] of a [`Question`] |

mod analysis;
mod guard;
mod texts;

use std::convert::Infallible;
use std::io::{Cursor, Read};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::Serialize;
use tiny_http::{Header, Method, Request, Server};

pub use analysis::HIGHLIGHT_NAMES;
pub use texts::read_file;

use crate::console;
use crate::workbench::{Built, LiveGrammar, Watcher};
use analysis::{Analysis, Question};
use texts::{NamedFile, Texts};

const MAX_TEXT_BYTES: usize = 2 << 20;
/// JSON can spell a byte with six, and the query needs room too.
const MAX_BODY_BYTES: usize = 7 * MAX_TEXT_BYTES;
/// A shorter look at the grammar's files is not worth the page's notice.
const NOTICEABLE_BUILD: Duration = Duration::from_millis(200);

const SCRIPT: &str = "text/javascript";
const PAGE: [(&str, &str, &str); 16] = [
    ("/", "text/html", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/drafts.js", SCRIPT, include_str!("page/drafts.js")),
    ("/field.js", SCRIPT, include_str!("page/field.js")),
    ("/gaps.js", SCRIPT, include_str!("page/gaps.js")),
    ("/history.js", SCRIPT, include_str!("page/history.js")),
    ("/keeper.js", SCRIPT, include_str!("page/keeper.js")),
    ("/list.js", SCRIPT, include_str!("page/list.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/menu.js", SCRIPT, include_str!("page/menu.js")),
    ("/nodes.js", SCRIPT, include_str!("page/nodes.js")),
    ("/notices.js", SCRIPT, include_str!("page/notices.js")),
    ("/results.js", SCRIPT, include_str!("page/results.js")),
    ("/server.js", SCRIPT, include_str!("page/server.js")),
    ("/source.js", SCRIPT, include_str!("page/source.js")),
    ("/tree.js", SCRIPT, include_str!("page/tree.js")),
];

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

struct Site {
    file: Option<NamedFile>,
    /// A copy, so that no request waits for a grammar to be built.
    status: Mutex<Arc<Status>>,
    building_since: Mutex<Option<Instant>>,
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

/// Goes on until the user stops the program.
pub fn serve(
    listener: TcpListener,
    grammar: LiveGrammar,
    file: Option<(PathBuf, String)>,
) -> Result<Infallible> {
    let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
    let site = Arc::new(Site {
        file: file.map(NamedFile::new),
        status: Mutex::new(Arc::new(Status::announce(&grammar))),
        building_since: Mutex::default(),
    });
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
            *lock(&self.building_since) = Some(Instant::now());
            if grammar.refresh() {
                *lock(&self.status) = Arc::new(Status::announce(&grammar));
            }
            *lock(&self.building_since) = None;
        }
    }

    fn status(&self) -> Arc<Status> {
        Arc::clone(&lock(&self.status))
    }

    fn answer(&self, request: &mut Request) -> Response {
        if let Err(reason) = guard::admit(request) {
            return refusal(403, reason);
        }
        let path = request.url().split('?').next().unwrap_or_default();
        match (request.method(), path) {
            (Method::Post, "/parse") => self.parse(request),
            (Method::Get, "/grammar") => self.grammar(),
            (Method::Get, "/texts") => json(&Texts::of(
                self.file.as_ref(),
                self.status().built.as_deref(),
            )),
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
        let analyse = move |built: &Built| Analysis::of(built, &question)?.to_bytes();
        match built.run(analyse).flatten() {
            Ok(body) => response(200, "application/octet-stream", body),
            Err(error) => refusal(422, &format!("{error:#}")),
        }
    }

    fn grammar(&self) -> Response {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Answer<'a> {
            #[serde(flatten)]
            status: &'a Status,
            is_building: bool,
            file_version: Option<String>,
        }
        let building_since = *lock(&self.building_since);
        json(&Answer {
            status: &self.status(),
            is_building: building_since.is_some_and(|since| since.elapsed() > NOTICEABLE_BUILD),
            file_version: self.file.as_ref().and_then(NamedFile::version),
        })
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
