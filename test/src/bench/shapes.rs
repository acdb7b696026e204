//! Texts of unusual but real shapes.

use serde_json::{Value, json};

/// Each with its language and a name.
pub(super) fn shapes() -> [(&'static str, &'static str, String); 10] {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut image = || String::from_iter((0..200_000).map(|_| random.alphanumeric()));
    let notebook = (0..30).map(|_| json!({"source": ["plot(values)"], "image": image()}));
    let notebook = Value::from_iter(notebook);
    let wide =
        (0..30_000).map(|it| json!({"name": format!("item {it}"), "tags": ["alpha", "beta"]}));
    let mut han =
        |count| String::from_iter((0..count).map(|_| random.char('\u{4E00}'..'\u{9FA0}')));
    let han = (0..1_500).map(|_| {
        format!(
            "// {}\nconst {} = call(\"{}\");\n",
            han(30),
            han(4),
            han(20)
        )
    });
    [
        ("json", "notebook", format!("{notebook:#}")),
        ("json", "nested", format!("{:#}", nested(5))),
        ("json", "wide", format!("{:#}", Value::from_iter(wide))),
        (
            "c",
            "table",
            repeated(
                [
                    "static const char data[] = {\n",
                    "  0x1f, 0x8b, #, 0x00, 0x2a, 0x7e,\n",
                    "};\n",
                ],
                16_000,
            ),
        ),
        (
            "c",
            "errors",
            repeated(["", "int value# = compute(first second);\n", ""], 20_000),
        ),
        (
            "markdown",
            "list",
            repeated(["", "- item number # with [a link](page/#)\n", ""], 60_000),
        ),
        (
            "javascript",
            "array",
            repeated(
                [
                    "[\n",
                    "  [alpha#, beta, { gamma, delta }],\n",
                    "].forEach(run);\n",
                ],
                24_000,
            ),
        ),
        (
            "javascript",
            "minified",
            repeated(
                [
                    "var ",
                    "a#=function(e,t){return e.x&&t[#]?e.fun(t,'s#'):new Rec(e)},",
                    "z;",
                ],
                6_000,
            ),
        ),
        ("javascript", "han", han.collect()),
        (
            "html",
            "table",
            repeated(
                [
                    "<table>\n",
                    "<tr><td class=\"name\">item#<td>#\n",
                    "</table>\n",
                ],
                6_000,
            ),
        ),
    ]
}

/// Each copy of the middle part has its number in place of `#`.
fn repeated([before, part, after]: [&str; 3], count: usize) -> String {
    let parts = (0..count).map(|number| part.replace('#', &number.to_string()));
    [before, &String::from_iter(parts), after].concat()
}

fn nested(depth: usize) -> Value {
    match depth {
        0 => json!(["some words", 1, null]),
        _ => Value::from_iter((0..5).map(|key| (format!("key{key}"), nested(depth - 1)))),
    }
}
