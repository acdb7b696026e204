//! The HTML around highlighted files.

use std::io::Write;

use treewright_highlight::{Error, Highlight, HighlightEvent, HtmlRenderer, Theme, escape_html};

const PAGE_CSS: &str = "\
.highlight, h2 { font-family: monospace; }
.highlight .line { white-space: pre; }
.highlight .line-number { user-select: none; text-align: right; padding-right: 1em; color: gray; }
";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// A whole page
    Document,
    /// A whole page, with numbered lines
    LineNumbers,
    /// Only the code
    Fragment,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Styling {
    /// Classes, with the theme as CSS in the page
    Classes,
    /// A style on each span
    Inline,
    /// Classes, for CSS of your own
    Minimal,
}

pub struct Page {
    layout: Layout,
    theme_css: String,
    /// For each highlight.
    attributes: Vec<String>,
}

impl Page {
    pub fn new(theme: &Theme, layout: Layout, styling: Styling) -> Self {
        let attribute = |highlight| match styling {
            Styling::Inline => theme.style_attribute(highlight),
            _ => theme.class_attribute(highlight),
        };
        Self {
            layout,
            theme_css: if styling == Styling::Classes {
                theme.stylesheet()
            } else {
                String::new()
            },
            attributes: (0..theme.names().len())
                .map(Highlight)
                .map(attribute)
                .collect(),
        }
    }

    pub fn head(&self, title: &str) -> String {
        if self.layout == Layout::Fragment {
            return String::new();
        }
        format!(
            "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>{}</title>\n\
             <style>\n{PAGE_CSS}{}</style>\n</head>\n<body>\n",
            escape_html(title),
            self.theme_css
        )
    }

    pub fn foot(&self) -> &'static str {
        if self.layout == Layout::Fragment {
            ""
        } else {
            "</body>\n</html>\n"
        }
    }

    pub fn write_file(
        &self,
        out: &mut impl Write,
        heading: Option<&str>,
        events: impl Iterator<Item = Result<HighlightEvent, Error>>,
        source: &[u8],
    ) -> Result<(), Error> {
        if let Some(heading) = heading {
            writeln!(out, "<h2>{}</h2>", escape_html(heading))?;
        }
        let is_table = self.layout == Layout::LineNumbers;
        let (opening, closing) = match is_table {
            true => ("<table class=\"highlight\">\n", "</table>\n"),
            false => (
                "<div class=\"highlight\">\n<pre><code>",
                "</code></pre>\n</div>\n",
            ),
        };
        let attribute = |Highlight(index): Highlight, html: &mut Vec<u8>| {
            html.extend(self.attributes[index].bytes());
        };
        out.write_all(opening.as_bytes())?;
        let mut number = 0;
        HtmlRenderer::new().render_lines(events, source, &attribute, |line| {
            number += 1;
            if is_table {
                write!(
                    out,
                    "<tr><td class=line-number>{number}</td><td class=line>"
                )?;
                out.write_all(line)?;
                return out.write_all(b"\n</td></tr>\n");
            }
            if number > 1 {
                out.write_all(b"\n")?;
            }
            out.write_all(line)
        })?;
        Ok(out.write_all(closing.as_bytes())?)
    }
}
