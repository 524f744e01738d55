//! The terminal view: braille dots, or `*` and `.` for a grid that fits.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use crossterm::{
    cursor,
    event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers},
    queue,
    style::{Attribute, Color, Print, ResetColor, SetAttribute, SetForegroundColor},
    terminal::{self, ClearType},
};

use super::{Action, Request, Viewer, keys};
use crate::{Error, Result, picture::Image};

const FRAME: Duration = Duration::from_millis(40);

/// How often a signal is looked for while nothing else happens.
const IDLE_POLL: Duration = Duration::from_millis(250);

/// More than a screen can show. A terminal may claim 65,535 of each, and that picture would not fit in memory.
const MOST_COLUMNS: u16 = 1000;
const MOST_ROWS: u16 = 500;

/// The bit of a braille character for each dot, by row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// Puts the terminal back when dropped, which a panic also does.
struct Screen;

impl Screen {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        crossterm::execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // If these fail, the terminal is gone.
        let _ = crossterm::execute!(
            io::stdout(),
            ResetColor,
            terminal::EnableLineWrap,
            cursor::Show,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

#[derive(Clone, Copy)]
struct Layout {
    columns: usize,
    /// Without the status line.
    rows: usize,
    is_braille: bool,
}

impl Layout {
    fn new(viewer: &mut Viewer, (columns, rows): (u16, u16)) -> Self {
        let (columns, rows) = (columns.min(MOST_COLUMNS), rows.min(MOST_ROWS));
        let (columns, rows) = if columns == 0 { (80, 23) } else { (columns.into(), usize::from(rows).max(2) - 1) };
        let small = viewer
            .simulation
            .topology()
            .grid()
            .filter(|grid| grid.width() <= columns as u64 && grid.height() <= rows as u64);
        let size =
            small.map_or([2 * columns as u32, 4 * rows as u32], |grid| [grid.width() as u32, grid.height() as u32]);
        viewer.act(Action::Resize(size));
        if small.is_some() {
            viewer.act(Action::FitGrid);
        }
        Self { columns, rows, is_braille: small.is_none() }
    }
}

/// Runs until the user quits or `is_signalled` says so. Returns whether Ctrl-C was the way out.
pub fn run(mut viewer: Viewer, is_signalled: impl Fn() -> bool) -> Result<bool> {
    let _screen =
        Screen::enter().map_err(|cause| Error::invalid(format!("the terminal view needs a terminal: {cause}")))?;
    let mut layout = Layout::new(&mut viewer, terminal::size().map_err(Error::read)?);
    let mut next_frame = Instant::now();
    while !is_signalled() && !viewer.requests.contains(&Request::Quit) {
        viewer.recover(|| Ok(None))?;
        let mut wake = viewer.tick(Instant::now()).unwrap_or(Instant::now() + IDLE_POLL);
        if viewer.needs_showing && Instant::now() >= next_frame && !viewer.is_catching_up(Instant::now()) {
            let started = Instant::now();
            viewer.needs_showing = false;
            draw(&mut viewer, layout).map_err(Error::write)?;
            next_frame = Instant::now() + FRAME.max(2 * started.elapsed());
        } else if viewer.needs_showing {
            wake = wake.min(next_frame);
        }
        let mut wait = wake.saturating_duration_since(Instant::now()).min(IDLE_POLL);
        while event::poll(std::mem::take(&mut wait)).map_err(Error::read)? {
            match event::read().map_err(Error::read)? {
                Event::Key(key) if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL => {
                    return Ok(true);
                }
                Event::Key(key) if key.kind != KeyEventKind::Release => {
                    viewer.message = None;
                    action_for(key).into_iter().for_each(|action| viewer.act(action));
                }
                Event::Resize(columns, rows) => layout = Layout::new(&mut viewer, (columns, rows)),
                _ => {}
            }
        }
    }
    Ok(false)
}

fn action_for(key: KeyEvent) -> Option<Action> {
    let name = match key.code {
        KeyCode::Char('q' | 'Q') => return Some(Action::Quit),
        KeyCode::Esc => return Some(Action::Cancel),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(character) => character.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        other => format!("{other:?}"),
    };
    keys::action_for(
        &name,
        key.modifiers.contains(KeyModifiers::CONTROL),
        key.modifiers.contains(KeyModifiers::SHIFT),
        true,
    )
}

fn draw(viewer: &mut Viewer, layout: Layout) -> io::Result<()> {
    let mut out = Vec::new();
    let lines = match (viewer.sight.has_help, viewer.sight.is_drawing) {
        (true, _) => help_lines(),
        (_, false) => vec!["Drawing is off, so that stepping has all the time. Press D to see the universe.".into()],
        _ => cell_lines(viewer, layout).unwrap_or_else(|error| {
            viewer.report(error);
            Vec::new()
        }),
    };
    for row in 0..layout.rows {
        queue!(
            out,
            cursor::MoveTo(0, row as u16),
            terminal::Clear(ClearType::CurrentLine),
            Print(lines.get(row).map_or("", String::as_str)),
            ResetColor
        )?;
    }
    let status = viewer
        .message
        .as_ref()
        .map_or_else(|| format!("gigalife | {} | H help, Q quit", viewer.status()), |message| message.text.clone());
    let status = format!("{:width$.width$}", crate::escape::controls(&status), width = layout.columns);
    queue!(
        out,
        cursor::MoveTo(0, layout.rows as u16),
        SetAttribute(Attribute::Reverse),
        Print(status),
        SetAttribute(Attribute::Reset)
    )?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(&out).and_then(|()| stdout.flush())
}

fn help_lines() -> Vec<String> {
    let bindings = keys::SECTIONS.iter().filter(|section| section.is_in_terminal).flat_map(|section| section.bindings);
    bindings.map(|binding| format!("  {:<12}{}", binding.keys.join(" "), binding.help)).collect()
}

fn cell_lines(viewer: &mut Viewer, layout: Layout) -> Result<Vec<String>> {
    let camera = viewer.sight.camera;
    let (image, [width, height]) = (viewer.sight.image(&viewer.simulation)?, camera.size().map(|side| side as usize));
    let unit = |pixel: usize, axis: usize| (pixel + camera.cut_off()[axis] as usize) >> camera.zoom().max(0);
    let brightness = |x: usize, y: usize| Image::brightness(image.pixels[unit(y, 1) * image.width + unit(x, 0)]);
    if !layout.is_braille {
        return Ok((0..height)
            .map(|y| (0..width).map(|x| if brightness(x, y) > 0.0 { '*' } else { '.' }).collect())
            .collect());
    }
    let line = |row: usize| {
        let (mut line, mut shade) = (String::new(), None);
        for column in 0..layout.columns {
            let dots = (0..8)
                .map(|dot| (DOTS[dot / 2][dot % 2], brightness(2 * column + dot % 2, 4 * row + dot / 2)))
                .filter(|&(_, light)| light > 0.0);
            let (bits, brightest) =
                dots.fold((0, 0.0f32), |(bits, brightest), (bit, light)| (bits | bit, brightest.max(light)));
            // Zoomed out, a dot is on if any of its cells lives, and a grey shows how many do.
            let grey = 241 + (14.0 * brightest) as u8;
            if camera.zoom() < 0 && bits != 0 && shade.replace(grey) != Some(grey) {
                line += &SetForegroundColor(Color::AnsiValue(grey)).to_string();
            }
            line.push(char::from_u32(0x2800 + bits).filter(|_| bits != 0).unwrap_or(' '));
        }
        line
    };
    Ok((0..layout.rows).map(line).collect())
}
