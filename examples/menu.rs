//! A game's menus. The options open over the title or over a pause, and Back returns to all as it was.
//!
//! In a terminal it runs at 30 frames a second and reads single keys: the arrows or `j` and `k`, Enter,
//! and each item's first letter. With piped input, each character is a key and takes one frame:
//! `echo "p  pjo+bp q" | cargo run --example menu`.

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, style::Print, terminal};
use fsm_core::state_machine;
use std::io::{self, IsTerminal, Read, Write};
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_millis(33);

/// Each item's key is its first letter.
type Items = [&'static str; 3];
const TITLE: Items = ["play", "options", "quit"];
const PAUSE: Items = ["play on", "options", "back to the title"];

/// What all screens share.
#[derive(Default)]
pub struct Menu {
    brightness: u8,
    volume: u8,
    /// Lines that scroll by.
    log: Vec<String>,
}

impl Menu {
    fn say(&mut self, line: impl Into<String>) {
        self.log.push(line.into());
    }
}

fn adjust(level: &mut u8, key: char) {
    *level = if key == '+' { (*level + 1).min(10) } else { level.saturating_sub(1) };
}

fn move_cursor(cursor: &mut usize, key: char, items: Items) {
    *cursor = (*cursor + if key == 'j' { 1 } else { items.len() - 1 }) % items.len();
}

fn key_of(item: &str) -> char {
    char::from(item.as_bytes()[0])
}

state_machine! {
    pub machine Screens {
        context menu: &mut Menu;
        events: char;

        initial Open;
        on 'q' => Quit;

        parallel state Open {
            state Scene {
                pause while Options;
                initial Title;
                state Title {
                    pub let cursor: usize = 0;
                    enter { menu.say("Title"); }
                    on key @ ('j' | 'k') do { move_cursor(cursor, key, TITLE); }
                    on '\n' do { raise!(key_of(TITLE[*cursor])); }
                    on 'p' => Game;
                }
                parallel state Game {
                    enter { menu.say("a new game: [p] pauses"); }
                    exit { menu.say("game over"); }
                    state World {
                        pause while Paused;
                        pub let played: Duration = Duration::ZERO;
                        update(dt) { *played += dt; }
                        pub every next_wave = 3s do { menu.say("a wave of enemies"); }
                    }
                    state Overlay {
                        initial Playing;
                        state Playing { on 'p' => Paused; }
                        state Paused {
                            pub let cursor: usize = 0;
                            on key @ ('j' | 'k') do { move_cursor(cursor, key, PAUSE); }
                            on '\n' do { raise!(key_of(PAUSE[*cursor])); }
                            on 'p' => Playing;
                            on 'b' => Title;
                        }
                    }
                }
            }
            state Dialog {
                initial Closed;
                state Closed { on 'o' if !is_in!(Playing) => Options; }
                state Options {
                    enter { menu.say("Options: [v]ideo, [s]ound, [+] and [-], [b]ack"); }
                    exit { menu.say("options saved"); }
                    on 'v' => Video;
                    on 's' => Sound;
                    on 'b' => Closed;

                    initial Video;
                    state Video { on key @ ('+' | '-') do { adjust(&mut menu.brightness, key); } }
                    state Sound { on key @ ('+' | '-') do { adjust(&mut menu.volume, key); } }
                }
            }
        }
        final state Quit {
            enter { menu.say("Goodbye"); }
            exit { menu.say("window closed"); }
        }
    }
}

/// What this frame shows.
fn status(screens: &Screens, menu: &Menu) -> String {
    if screens.is_in(ScreensStateId::Video) {
        return format!("brightness {}", menu.brightness);
    }
    if screens.is_in(ScreensStateId::Sound) {
        return format!("volume {}", menu.volume);
    }
    let mut parts = Vec::new();
    if let (Some(played), Some(wave)) = (screens.played(), screens.next_wave()) {
        parts.push(format!(
            "{:.2} s played, {:.2} s to the next wave",
            played.as_secs_f32(),
            wave.as_secs_f32()
        ));
    }
    if let Some(&cursor) = screens.cursor() {
        let items = if screens.is_in(ScreensStateId::Title) { TITLE } else { PAUSE };
        let show =
            |(place, item)| if place == cursor { format!("[{item}]") } else { String::from(item) };
        parts.extend(items.into_iter().enumerate().map(show));
    }
    parts.join(" | ")
}

fn main() -> io::Result<()> {
    let mut menu = Menu { brightness: 5, volume: 5, ..Menu::default() };
    if !io::stdin().is_terminal() {
        return play_piped(&mut menu, io::stdin().lock(), &mut io::stdout());
    }
    terminal::enable_raw_mode()?;
    let result = play_live(&mut menu);
    terminal::disable_raw_mode().and(result)
}

fn play_piped(menu: &mut Menu, input: impl Read, out: &mut impl Write) -> io::Result<()> {
    let mut screens = Screens::new(menu);
    for key in io::BufReader::new(input).bytes() {
        let key = char::from(key?);
        if screens.handle(key, menu).is_handled() || key == ' ' {
            screens.update(FRAME, menu);
            menu.log.drain(..).try_for_each(|line| writeln!(out, "{line}"))?;
            if screens.is_finished() {
                break;
            }
            writeln!(out, "  {}", status(&screens, menu))?;
        }
    }
    screens.stop(menu);
    menu.log.drain(..).try_for_each(|line| writeln!(out, "{line}"))
}

fn play_live(menu: &mut Menu) -> io::Result<()> {
    let mut screens = Screens::new(menu);
    let mut last_frame = Instant::now();
    while !screens.is_finished() {
        if let Some(key) = read_key()? {
            // A key that means nothing on this screen is ignored.
            let _ = screens.handle(key, menu);
        }
        let now = Instant::now();
        screens.update(now - std::mem::replace(&mut last_frame, now), menu);
        draw(&status(&screens, menu), menu)?;
    }
    screens.stop(menu);
    draw("", menu)
}

/// Waits at most a frame.
fn read_key() -> io::Result<Option<char>> {
    if !event::poll(FRAME)? {
        return Ok(None);
    }
    Ok(match event::read()? {
        Event::Key(key) if key.kind == KeyEventKind::Press => match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => Some('q'),
            KeyCode::Char(key) => Some(key),
            KeyCode::Down => Some('j'),
            KeyCode::Up => Some('k'),
            KeyCode::Enter => Some('\n'),
            KeyCode::Esc => Some('b'),
            _ => None,
        },
        _ => None,
    })
}

fn draw(status: &str, menu: &mut Menu) -> io::Result<()> {
    let lines: String = menu.log.drain(..).map(|line| line + "\r\n").collect();
    let clear = terminal::Clear(terminal::ClearType::CurrentLine);
    execute!(io::stdout(), cursor::MoveToColumn(0), clear, Print(lines), Print(status))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn play(keys: &str) -> Vec<String> {
        let mut out = Vec::new();
        play_piped(&mut Menu::default(), keys.as_bytes(), &mut out).unwrap();
        String::from_utf8(out).unwrap().lines().map(str::to_owned).collect()
    }

    #[test]
    fn back_returns_to_the_title_with_its_cursor_where_it_was() {
        let expected = [
            "Title",
            "  play | [options] | quit",
            "Options: [v]ideo, [s]ound, [+] and [-], [b]ack",
            "  brightness 0",
            "  volume 0",
            "  volume 1",
            "options saved",
            "  play | [options] | quit",
            "Goodbye",
            "window closed",
        ];
        assert_eq!(play("j\njps+xbq ignored"), expected);
    }

    #[test]
    fn back_returns_to_the_pause_with_the_games_timers_where_they_stood() {
        let lines = play(&format!("p  pj\n{}bp", " ".repeat(200)));
        let expected = [
            "options saved",
            "  0.10 s played, 2.90 s to the next wave | play on | [options] | back to the title",
            "  0.13 s played, 2.87 s to the next wave",
            "game over",
        ];
        assert_eq!(lines[lines.len() - expected.len()..], expected);
    }

    #[test]
    fn the_options_dont_open_over_a_running_game() {
        assert!(play("po").iter().all(|line| !line.starts_with("Options")));
    }
}
