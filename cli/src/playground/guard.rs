//! Keeps other web pages out.
//!
//! The server listens on loopback, but any page in the user's browser can send requests there. One
//! that does so directly gives itself away by `Origin` or `Sec-Fetch-Site`. One that has made its
//! own name resolve to 127.0.0.1 is of the same origin to the browser, but gives that name as `Host`.

use tiny_http::{Method, Request};

/// For every response. The page may load only its own files, and no other page may load or frame it.
pub const HEADERS: [(&str, &str); 4] = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

pub fn admit(request: &Request) -> Result<(), &'static str> {
    let values = |name: &'static str| {
        let headers = request.headers().iter();
        let named = headers.filter(move |header| header.field.equiv(name));
        named.map(|header| header.value.as_str())
    };
    let host = match values("Host").collect::<Vec<_>>()[..] {
        [host] if is_loopback(host) => host,
        _ => return Err("the playground answers only to 127.0.0.1 and localhost"),
    };
    // A link may lead to the page itself, which tells its sender nothing.
    let is_visit = *request.method() == Method::Get
        && request.url() == "/"
        && values("Sec-Fetch-Dest").eq(["document"]);
    let is_own = values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
        && values("Sec-Fetch-Site").all(|site| is_visit || matches!(site, "same-origin" | "none"));
    if is_own {
        Ok(())
    } else {
        Err("the playground answers only its own page")
    }
}

/// The port may be any, since SSH and editors forward ours under other numbers.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
}
