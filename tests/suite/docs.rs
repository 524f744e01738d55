//! Runs the commands of the README and the manual, and follows their links. Each page has a folder of its own.
//!
//! - A `console` block runs as written, and must print the lines that it shows.
//! - An `sh` block runs small, and without MPI: sizes become 64, and numbers of generations and soups become 4.
//!   There is no display, so a command that would open the window falls back to a run of that size and length.
//! - A `text file=NAME` block is written to that file.
//! - Commands within a sentence, benchmarks, the terminal view and remote views are only parsed.
//! - Each program in `examples` is run once, whether or not a page shows its `cargo run --example`.

use std::path::{Path, PathBuf};

use gigalife_testing::{Need, Outcome, Sandbox, Trial, trial};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream};

use crate::program::Program;

const SMALL_VALUES: [(&str, &str); 5] =
    [("--size", "64"), ("-g", "4"), ("--until", "4"), ("--from", "4"), ("--soups", "4")];
const WINDOWLESS_COMMANDS: [&str; 8] =
    ["run", "identify", "census", "search", "verify", "convert", "adapters", "shader"];

pub fn all() -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<PathBuf> = manual.filter(|path| path.extension() == Some("md".as_ref())).collect();
    pages.extend([root.join("README.md"), root.join("CHANGELOG.md")]);
    let check = |page: PathBuf| {
        let name = format!("docs::{}", page.file_stem().unwrap().display());
        trial(name, &[Need::Gpu, Need::Program("ffmpeg")], move || check_page(&page))
    };
    let examples = std::fs::read_dir(root.join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let examples = examples.filter(|path| path.extension() == Some("rs".as_ref()));
    pages.into_iter().map(check).chain(examples.map(|source| example(&source))).collect()
}

/// Runs the example that a plain `cargo test` has compiled beside the program. Cargo does not compile the examples if
/// it is given `--test` or a test's name, so the test then runs an earlier build, or is ignored if there is none.
fn example(source: &Path) -> Trial {
    let name = source.file_stem().unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_gigalife")).with_file_name("examples").join(name);
    let program: &str = program.display().to_string().leak();
    trial(format!("docs::example::{}", name.display()), &[Need::Gpu, Need::Program(program)], move || {
        let printed = Outcome::from(Sandbox::new().program(program, "").output().unwrap()).ok();
        assert!(!printed.is_empty());
    })
}

fn check_page(page: &Path) {
    let (text, sandbox) = (std::fs::read_to_string(page).unwrap(), Sandbox::new());
    let mut events = TextMergeStream::new(Parser::new_ext(&text, Options::ENABLE_TABLES));
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) => {
                let Some(Event::Text(block)) = events.next() else { panic!("a code block is empty") };
                match kind.split_once(" file=") {
                    Some((_, name)) => sandbox.write(name, &*block),
                    None if &*kind == "console" => check_transcript(&sandbox, &block),
                    None if &*kind == "sh" => {
                        block.replace("\\\n", "").lines().for_each(|line| run_small(&sandbox, line))
                    }
                    None => {}
                }
            }
            Event::Code(code) if code.starts_with("gigalife ") => parse(&sandbox, arguments_in(&code).unwrap()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => check_link(page, &dest_url),
            _ => {}
        }
    }
}

/// If the shell line runs `gigalife`, returns its arguments.
fn arguments_in(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| panic!("a quote is not closed in: {line}"));
    Some(words[words.iter().position(|word| word == "gigalife")? + 1..].to_vec())
}

/// Runs the program, and returns its standard error followed by its standard output.
fn run(sandbox: &Sandbox, arguments: &[String]) -> String {
    let Outcome { code, out, err } = sandbox.command("").args(arguments).output().unwrap().into();
    assert_eq!(code, Some(0), "gigalife {}\n{err}", arguments.join(" "));
    err + &out
}

/// Checks that the arguments parse, without running the command. It appends `--help`, which the program acts on only
/// after it has checked all that comes before.
fn parse(sandbox: &Sandbox, mut arguments: Vec<String>) {
    arguments.push("--help".into());
    run(sandbox, &arguments);
}

fn run_small(sandbox: &Sandbox, line: &str) {
    let Some(mut arguments) = arguments_in(line) else { return };
    parse(sandbox, arguments.clone());
    if arguments.iter().any(|word| ["bench", "--terminal", "--remote"].contains(&word.as_str())) {
        return;
    }
    arguments.retain(|word| word != "--mpi");
    for at in 1..arguments.len() {
        if let Some(&(_, small)) = SMALL_VALUES.iter().find(|&&(option, _)| option == arguments[at - 1]) {
            arguments[at] = small.into();
        }
    }
    if arguments.first().is_none_or(|command| !WINDOWLESS_COMMANDS.contains(&command.as_str())) {
        for (option, small) in &SMALL_VALUES[..2] {
            if !arguments.iter().any(|word| word == option) {
                arguments.extend([option.to_string(), small.to_string()]);
            }
        }
    }
    run(sandbox, &arguments);
}

/// Runs the commands of a `console` block, and checks that they print the lines shown, in order. The block may leave
/// lines out, and timings are not compared.
fn check_transcript(sandbox: &Sandbox, block: &str) {
    let untimed = |line: &str| line.split("\"seconds\"").next().unwrap().to_owned();
    for exchange in format!("\n{block}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let output = match command.strip_prefix("cat ") {
            Some(name) => sandbox.read(name),
            None => run(sandbox, &arguments_in(command).expect("a transcript runs only gigalife and cat")),
        };
        let mut printed = output.lines().map(untimed);
        for line in shown.lines().map(untimed) {
            assert!(printed.any(|other| other == line), "`{command}` does not print `{line}`, but:\n{output}");
        }
    }
}

fn check_link(page: &Path, link: &str) {
    if link.contains("://") {
        return;
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    assert!(target.exists(), "the link {link} leads to no file");
    if !anchor.is_empty() {
        let text = std::fs::read_to_string(target).unwrap().to_lowercase();
        let mut headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
        let slug = |title: &str| title.replace(' ', "-").replace(|c: char| c != '-' && !c.is_alphanumeric(), "");
        assert!(headings.any(|(_, title)| slug(title) == anchor), "the link {link} leads to no heading");
    }
}
