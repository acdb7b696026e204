//! Lists the settings on standard input:
//!
//! ```sh
//! echo 'name = "demo" ports = [80 443]' | cargo run -p example-settings
//! ```

#![deny(unsafe_code)]

use std::error::Error;
use std::io;

treewright::include_parser!(settings);

fn main() -> Result<(), Box<dyn Error>> {
    let text = io::read_to_string(io::stdin())?;
    let mut parser = treewright::Parser::new();
    parser.set_language(&settings::LANGUAGE.into())?;
    let tree = parser.parse(&text, None).ok_or("the parse was cancelled")?;
    let root = tree.root_node();
    if root.has_error() {
        return Err(format!("syntax error in {}", root.to_sexp()).into());
    }

    for setting in root.named_children(&mut root.walk()) {
        // A comment has neither field.
        if let Some(key) = setting.child_by_field_name("key")
            && let Some(value) = setting.child_by_field_name("value")
        {
            let (key, source) = (&text[key.byte_range()], &text[value.byte_range()]);
            println!("{key} is the {} {source}", value.kind());
        }
    }
    Ok(())
}
