//! Lists the inputs and outputs of each task in some WDL files, by way of the typed tree:
//!
//! ```sh
//! cargo run -p example-values --bin wdl-tasks examples/count_matches.wdl
//! ```

#![deny(unsafe_code)]

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

use treewright::typed::TypedNode;
use wdl::nodes::{self, Declaration, Definition, DocumentChild, TaskBodyChild};

treewright::include_parser!(wdl);

fn main() -> ExitCode {
    let paths = Vec::from_iter(env::args_os().skip(1));
    if paths.is_empty() {
        eprintln!("usage: wdl-tasks FILE...");
        return ExitCode::FAILURE;
    }
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        let text = fs::read_to_string(&path).map_err(Into::into);
        if let Err(error) = text.and_then(|text| list_tasks(&text, &mut io::stdout())) {
            eprintln!("{}: {error}", path.display());
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn list_tasks(text: &str, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let tree = nodes::parse(text)?;
    for child in nodes::root(&tree)?.children() {
        let DocumentChild::Definition(Definition::TaskDefinition(task)) = child? else {
            continue;
        };
        writeln!(out, "task {}", task.name()?.text(text))?;
        for section in task.body()?.children() {
            let (role, declarations) = match section? {
                TaskBodyChild::InputSection(inputs) => ("input", inputs.children()),
                TaskBodyChild::OutputSection(outputs) => ("output", outputs.children()),
                _ => continue,
            };
            for declaration in declarations {
                writeln!(out, "  {role:6} {}", describe(declaration?, text)?)?;
            }
        }
    }
    Ok(())
}

fn describe(declaration: Declaration<'_>, text: &str) -> Result<String, Box<dyn Error>> {
    let (name, its_type) = (declaration.name()?, declaration.r#type()?);
    let mut line = format!("{}: {}", name.text(text), its_type.text(text));
    if let Some(value) = declaration.value()? {
        line += " = ";
        line += &Vec::from_iter(value.text(text).lines().map(str::trim)).join(" ");
    }
    Ok(line)
}
