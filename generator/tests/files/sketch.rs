//! Comparing a `grammar.json` with a `grammar.js` that lacks a module.

use std::fs;

use treewright_generator::inputs::Inputs;

use crate::Folder;

const BASE: &str = "module.exports = grammar({name: 'base', rules: {
  file: $ => repeat($._item), _item: $ => choice($.word, 'old'), word: _ => /[a-z]+/}});
module.exports.PREC = {CALL: 5}; module.exports.twice = rule => seq(rule, rule);";

const EXTENDING: &str = "const PREC = Object.assign(base.PREC, {SUM: 2});
EXPORT grammar(base, {name: 'g', conflicts: ($, old) => old.concat([[$.sum]]), rules: {
  _item: ($, old) => choice(...old.members.filter(it => it.name), $.sum, $.call),
  sum: $ => prec(PREC.SUM, seq($.word, '+', /[0-9]/)),
  call: $ => prec(PREC.CALL + 1, seq(base.twice($.word), '()')),
}})";

const USING: &str = "EXPORT grammar({name: 'g', word: $ => $.a, rules: {
  file: $ => base.twice($.a), a: _ => /a/, spare: _ => 'b',
}})";

#[test]
fn an_edit_shows_wherever_the_absent_module_plays_no_part() {
    let edits: [(&str, &[(&str, &str)]); 2] = [
        (
            EXTENDING,
            &[
                ("'+'", "'-'"),
                ("SUM: 2", "SUM: 3"),
                ("9]/", "9]/i"),
                ("'()'", "'[]'"),
                (", $.call", ""),
                ("sum:", "total:"),
                ("'g'", "'h'"),
            ],
        ),
        (
            USING,
            &[
                ("spare: _ => 'b',", ""),
                ("word: $ => $.a,", ""),
                ("word:", "extras: _ => [], word:"),
                ("/a/", "/a/ + +"),
            ],
        ),
    ];
    for (prelude, export) in [
        ("const base = require('base');", "module.exports ="),
        (
            "import base, {PREC as unused} from 'base';",
            "export default",
        ),
    ] {
        for (body, edits) in edits {
            let script = prelude.to_owned() + &body.replace("EXPORT", export);
            let folder = Folder::with(&[
                ("grammar.js", &script),
                ("node_modules/base/index.js", BASE),
            ]);
            let source = folder.load().unwrap();
            fs::remove_dir_all(folder.path("node_modules")).unwrap();
            let check = || source.check_against(&folder.path("grammar.js"), &mut Inputs::default());
            check().unwrap();
            for (old, new) in edits {
                folder.write("grammar.js", script.replace(old, new));
                assert!(check().is_err(), "{old} to {new}");
            }
        }
    }
}
