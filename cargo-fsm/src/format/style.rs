//! Those of rustfmt's settings that a chart's own layout follows.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub struct Style {
    pub max_width: usize,
    pub tab_spaces: usize,
    hard_tabs: bool,
    /// `None` if each file keeps its own.
    pub line_end: Option<&'static str>,
}

impl Style {
    /// Reads what `rustfmt --print-config` has printed.
    pub fn parse(settings: &str) -> Result<Self> {
        let mut style = Self { max_width: 100, tab_spaces: 4, hard_tabs: false, line_end: None };
        for setting in settings.lines().filter_map(|line| line.split_once(" = ")) {
            match setting {
                ("max_width", value) => style.max_width = value.parse()?,
                ("tab_spaces", value) => style.tab_spaces = value.parse::<usize>()?.max(1),
                ("hard_tabs", value) => style.hard_tabs = value.parse()?,
                ("newline_style", "\"Windows\"") => style.line_end = Some("\r\n"),
                ("newline_style", "\"Native\"") if cfg!(windows) => style.line_end = Some("\r\n"),
                ("newline_style", "\"Unix\"" | "\"Native\"") => style.line_end = Some("\n"),
                _ => {}
            }
        }
        Ok(style)
    }

    pub fn indent(self, level: usize) -> String {
        if self.hard_tabs { "\t".repeat(level) } else { " ".repeat(level * self.tab_spaces) }
    }

    pub fn width(self, line: &str) -> usize {
        line.replace('\t', &" ".repeat(self.tab_spaces)).width()
    }

    pub fn level_of(self, line: &str) -> usize {
        self.width(&line[..line.len() - line.trim_start().len()]) / self.tab_spaces
    }

    /// Ends each line as the setting says, or else as the model's first line ends.
    pub fn with_line_ends(self, text: &str, model: &str) -> String {
        let has_crlf = model.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let line_end = self.line_end.unwrap_or(if has_crlf { "\r\n" } else { "\n" });
        text.replace("\r\n", "\n").replace('\n', line_end)
    }
}
