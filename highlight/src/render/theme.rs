//! The style of each highlight, for a terminal and as CSS.

use std::fmt::Write;

use anstyle::{Ansi256Color, AnsiColor, Color, Effects, RgbColor, Style};
use anstyle_lossy::palette::Palette;
use serde_json::Value;

use super::escape_html;
use crate::Highlight;

/// Highlight names with their styles. The default one uses only the terminal's own palette, so it
/// suits light and dark backgrounds alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Theme {
    names: Vec<String>,
    looks: Vec<Look>,
}

/// Why some JSON is not a theme.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ThemeError {
    /// It is not an object.
    #[error("a theme must be an object from highlight names to styles")]
    NotAnObject,
    /// One of its styles is faulty.
    #[error(
        "the style of `{name}` cannot be {value}: give null, a colour (0 to 255, \"#rrggbb\", {}), \
         or an object with `color`, `bold`, `italic` and `underline`",
        COLOR_NAMES.join(", ")
    )]
    Style {
        /// The highlight's name.
        name: String,
        /// The style, as JSON.
        value: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Look {
    /// With none, the text keeps the colour of the highlight around it.
    ink: Option<Ink>,
    effects: Effects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ink {
    /// That of text without highlights, such as code inside a string should have.
    Plain,
    Color(Color),
}

const COLOR_NAMES: [&str; 8] = [
    "black", "red", "green", "yellow", "blue", "purple", "cyan", "white",
];

const EFFECTS: [(&str, Effects, &str); 3] = [
    ("bold", Effects::BOLD, "font-weight: bold;"),
    ("italic", Effects::ITALIC, "font-style: italic;"),
    (
        "underline",
        Effects::UNDERLINE,
        "text-decoration: underline;",
    ),
];

/// What a terminal's 16 colours become in HTML. All but the whites can be read on white.
#[rustfmt::skip]
const PAGE_PALETTE: Palette = Palette([
    RgbColor(0x20, 0x22, 0x26), RgbColor(0xb4, 0x2b, 0x35), RgbColor(0x26, 0x73, 0x2e), RgbColor(0x96, 0x58, 0x00),
    RgbColor(0x1d, 0x57, 0xc2), RgbColor(0x8b, 0x2f, 0xb0), RgbColor(0x00, 0x71, 0x80), RgbColor(0xc0, 0xc3, 0xc8),
    RgbColor(0x69, 0x6f, 0x78), RgbColor(0xd1, 0x34, 0x3f), RgbColor(0x2c, 0x85, 0x36), RgbColor(0xa8, 0x66, 0x00),
    RgbColor(0x2a, 0x6c, 0xe0), RgbColor(0xa4, 0x3f, 0xcc), RgbColor(0x00, 0x81, 0x91), RgbColor(0xff, 0xff, 0xff),
]);

impl Default for Theme {
    fn default() -> Self {
        use AnsiColor::{Blue, BrightBlack, Cyan, Green, Magenta, Red, Yellow};
        let ink = |color: AnsiColor| Some(Ink::Color(color.into()));
        let (plain, upright) = (Some(Ink::Plain), Effects::new());
        // Of two names that fit a capture equally the first wins: `@keyword.function` is a keyword.
        let groups = [
            ("comment", ink(BrightBlack), Effects::ITALIC),
            (
                "keyword conditional repeat include import exception preproc",
                ink(Magenta),
                upright,
            ),
            (
                "string character markup.raw text.literal diff.plus",
                ink(Green),
                upright,
            ),
            (
                "escape string.escape string.regexp string.special",
                ink(Cyan),
                upright,
            ),
            (
                "number boolean constant attribute label variable.builtin",
                ink(Yellow),
                upright,
            ),
            ("function method tag", ink(Blue), upright),
            (
                "type constructor module namespace text.reference",
                ink(Cyan),
                upright,
            ),
            (
                "property field variable.member diff.minus",
                ink(Red),
                upright,
            ),
            ("parameter variable.parameter", plain, Effects::ITALIC),
            (
                "variable operator punctuation embedded none",
                plain,
                upright,
            ),
            ("punctuation.special markup.list", ink(Magenta), upright),
            ("error tag.error", ink(Red), Effects::UNDERLINE),
            ("markup.heading text.title", ink(Blue), Effects::BOLD),
            ("markup.bold markup.strong text.strong", None, Effects::BOLD),
            ("markup.italic text.emphasis", None, Effects::ITALIC),
            ("markup.link text.uri", ink(Cyan), Effects::UNDERLINE),
        ];
        let entries = groups.into_iter().flat_map(|(names, ink, effects)| {
            (names.split(' ')).map(move |name| (name.to_owned(), Look { ink, effects }))
        });
        let (names, looks) = entries.unzip();
        Self { names, looks }
    }
}

impl Theme {
    /// Reads the `theme` of a `config.json`. Each style is `null`, a colour, or an object with
    /// `color`, `bold`, `italic` and `underline`. A colour is a number from 0 to 255, `#rrggbb`,
    /// the name of one of a terminal's first eight, or `default` for that of plain text.
    pub fn from_json(json: &Value) -> Result<Self, ThemeError> {
        let read = |(name, value): (&String, &Value)| {
            let fault = || ThemeError::Style {
                name: name.clone(),
                value: value.to_string(),
            };
            Ok((name.clone(), Look::read(value).ok_or_else(fault)?))
        };
        let entries = json.as_object().ok_or(ThemeError::NotAnObject)?;
        let (names, looks) = entries.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self { names, looks })
    }

    /// What to give to [`HighlightConfiguration::configure`](crate::HighlightConfiguration::configure).
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Replaces each `#rrggbb` by the nearest of 256 colours, for a terminal that has no more.
    pub fn limit_to_256_colors(&mut self) {
        for look in &mut self.looks {
            if let Some(Ink::Color(color @ Color::Rgb(_))) = &mut look.ink {
                *color = anstyle_lossy::color_to_xterm(*color).into();
            }
        }
    }

    /// The terminal style of a highlight that is inside text with the style `around`.
    pub fn style(&self, highlight: Highlight, around: Style) -> Style {
        let look = self.look(highlight);
        let color = match look.ink {
            None => around.get_fg_color(),
            Some(Ink::Plain) => None,
            Some(Ink::Color(color)) => Some(color),
        };
        around.fg_color(color) | look.effects
    }

    /// Such as `class='function builtin'`: a class for each part of the highlight's name.
    pub fn class_attribute(&self, highlight: Highlight) -> String {
        let name = self.names.get(highlight.0).map_or("", String::as_str);
        format!("class='{}'", escape_html(&name.replace(['.', '\n'], " ")))
    }

    /// Such as `style='color: #1d57c2;'`.
    pub fn style_attribute(&self, highlight: Highlight) -> String {
        format!("style='{}'", self.look(highlight).css())
    }

    /// The CSS for the classes of [`Self::class_attribute`], inside an element of class `highlight`.
    pub fn stylesheet(&self) -> String {
        let mut css = String::new();
        for (name, look) in self.names.iter().zip(&self.looks) {
            css += ".highlight ";
            for part in name.split('.') {
                css.push('.');
                for (index, character) in part.chars().enumerate() {
                    if character.is_ascii_alphabetic() || (index > 0 && character == '-') {
                        css.push(character);
                    } else {
                        let _ = write!(css, "\\{:06x}", u32::from(character));
                    }
                }
            }
            let _ = writeln!(css, "{{ {} }}", look.css());
        }
        css
    }

    fn look(&self, highlight: Highlight) -> Look {
        self.looks.get(highlight.0).copied().unwrap_or_default()
    }
}

impl Look {
    fn read(value: &Value) -> Option<Self> {
        let mut look = Self::default();
        let color = if value.is_object() {
            &value["color"]
        } else {
            value
        };
        if !color.is_null() {
            look.ink = Some(Ink::read(color)?);
        }
        for (key, effect, _) in EFFECTS {
            look.effects = look
                .effects
                .set(effect, value.get(key).map_or(Some(false), Value::as_bool)?);
        }
        Some(look)
    }

    fn css(self) -> String {
        let color = self.ink.map(|ink| match ink {
            Ink::Plain => "color: var(--highlight-text, CanvasText);".to_owned(),
            Ink::Color(color) => {
                let RgbColor(red, green, blue) = anstyle_lossy::color_to_rgb(color, PAGE_PALETTE);
                format!("color: #{red:02x}{green:02x}{blue:02x};")
            }
        });
        let effects = EFFECTS.iter().filter(|it| self.effects.contains(it.1));
        Vec::from_iter(color.as_deref().into_iter().chain(effects.map(|it| it.2))).join(" ")
    }
}

impl Ink {
    fn read(value: &Value) -> Option<Self> {
        let Some(name) = value.as_str().map(str::to_ascii_lowercase) else {
            return Some(Self::Color(u8::try_from(value.as_u64()?).ok()?.into()));
        };
        if name == "default" {
            return Some(Self::Plain);
        }
        if let Some(digits) = name.strip_prefix('#') {
            let is_valid = digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit());
            let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
            return is_valid.then_some(Self::Color((red, green, blue).into()));
        }
        let (index, _) = (0..).zip(COLOR_NAMES).find(|&(_, known)| known == name)?;
        Some(Self::Color(Ansi256Color(index).into_ansi()?.into()))
    }
}
