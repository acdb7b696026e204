//! What is known of published grammars without their folders.

/// Each grammar's name, and the file types that its `tree-sitter.json` lists.
const FILE_TYPES: &[(&str, &[&str])] = &[
    (
        "bash",
        &["sh", "bash", ".bashrc", ".bash_profile", "ebuild", "eclass"],
    ),
    ("c", &["c", "h"]),
    ("c_sharp", &["cs"]),
    ("cpp", &["cc", "cpp", "cxx", "hpp", "hxx", "h"]),
    ("css", &["css"]),
    ("go", &["go"]),
    ("html", &["html"]),
    ("java", &["java"]),
    ("javascript", &["js", "mjs", "cjs", "jsx"]),
    ("json", &["json"]),
    ("lua", &["lua"]),
    ("markdown", &["md"]),
    ("php", &["php"]),
    ("python", &["py"]),
    ("ruby", &["rb"]),
    ("rust", &["rs"]),
    ("toml", &["toml"]),
    ("tsx", &["tsx"]),
    ("typescript", &["ts"]),
    ("yaml", &["yml", "yaml"]),
];

/// The file types of the published grammar with this name, for a compiled parser, which carries none.
pub fn published_file_types(name: &str) -> Option<&'static [&'static str]> {
    let known = FILE_TYPES.iter().find(|(known, _)| *known == name);
    known.map(|&(_, types)| types)
}
