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
        let mut renderer = HtmlRenderer::new();
        renderer.render(events, source, &|Highlight(index), html| {
            html.extend(self.attributes[index].bytes())
        })?;
        if let Some(heading) = heading {
            writeln!(out, "<h2>{}</h2>", escape_html(heading))?;
        }
        if self.layout == Layout::LineNumbers {
            writeln!(out, "<table class=\"highlight\">")?;
            for (line, number) in renderer.lines().zip(1..) {
                writeln!(
                    out,
                    "<tr><td class=line-number>{number}</td><td class=line>{line}</td></tr>"
                )?;
            }
            writeln!(out, "</table>")?;
        } else {
            write!(out, "<div class=\"highlight\">\n<pre><code>")?;
            out.write_all(renderer.html.strip_suffix(b"\n").unwrap_or_default())?;
            writeln!(out, "</code></pre>\n</div>")?;
        }
        Ok(())
    }
}
