//! The ordinary forms that a text file takes give the same grammar and notes.

use std::fs;
use std::path::Path;

use treewright_import::{Options, Source, import};
use treewright_system::files::decode_text;

const FORMS: [fn(&str) -> Vec<u8>; 5] = [
    |text| format!("\u{FEFF}{text}").into(),
    |text| utf16(text).flat_map(u16::to_le_bytes).collect(),
    |text| utf16(text).flat_map(u16::to_be_bytes).collect(),
    |text| text.replace('\n', "\r\n").into(),
    |text| text.trim_end().into(),
];

fn utf16(text: &str) -> impl Iterator<Item = u16> {
    [0xFEFF].into_iter().chain(text.encode_utf16())
}

#[test]
fn each_form_of_each_notation_gives_the_same_result() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../test/import/cases");
    for case in fs::read_dir(cases)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let paths = fs::read_dir(&case)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let paths = Vec::from_iter(paths.filter(|path| path.extension().is_some()));
        let imported = |form: fn(&str) -> Vec<u8>| {
            let sources = paths.iter().map(|path| Source {
                path: Path::new("mes données").join(path.file_name().unwrap()),
                text: decode_text(path, &form(&fs::read_to_string(path).unwrap())).unwrap(),
            });
            let imported = import(&Vec::from_iter(sources), &Options::named("g")).unwrap();
            (imported.grammar_js, imported.notes)
        };
        let clean = imported(|text| text.into());
        for (number, form) in FORMS.into_iter().enumerate() {
            assert_eq!(imported(form), clean, "{} in form {number}", case.display());
        }
    }
}
