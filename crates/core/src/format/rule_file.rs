//! Finds rule files: by path, by name, or inside the pattern that uses them.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::{compression, scanner::Scanner, text::TextDecoder};
use crate::{Error, ErrorKind, Result, Rule, golly};

const MOST_BYTES: usize = 16 << 20;

const HEADING: &str = "@RULE";

/// Starts each line of a rule file that is kept among a pattern's comments.
pub const COMMENT_TAG: &str = "#@";

impl Rule {
    /// Reads one of Golly's rule files, with a `@TABLE` or a `@TREE`. The rule takes its name from the file.
    ///
    /// ```
    /// # use gigalife_core as gigalife;
    /// let path = std::env::temp_dir().join(format!("Drift{}.rule", std::process::id()));
    /// let table = "@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,0,1\n1,0,0,2\n";
    /// std::fs::write(&path, table).unwrap();
    /// assert_eq!(gigalife::Rule::open(&path)?.states(), 3);
    /// # std::fs::remove_file(path).ok();
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        compile_file(path.as_ref(), &read_text(path.as_ref())?)
    }

    /// The rule that a person typed, with no grid suffix: a path that ends in `.rule`, or what [`by_name`] takes.
    #[doc(hidden)]
    pub fn find(text: &str, folders: &[PathBuf]) -> Result<Self> {
        let text = text.trim();
        let is_path = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rule"));
        if is_path { Self::open(text) } else { by_name(text, folders) }
    }

    /// As [`find`](Self::find), but it looks in the folder of a pattern's file first.
    #[doc(hidden)]
    pub fn find_beside(text: &str, pattern: Option<&Path>, folders: &[PathBuf]) -> Result<Self> {
        let beside = pattern.filter(|path| path.is_file()).and_then(Path::parent).map(Path::to_owned);
        Self::find(text, &[beside.as_slice(), folders].concat())
    }
}

/// A spelling, a built-in name, or the name of a file in one of the folders or among Golly's.
///
/// No file takes the place of a built-in rule. One that has its name and another table could be what is meant, so
/// that is an error.
pub fn by_name(name: &str, folders: &[PathBuf]) -> Result<Rule> {
    let built_in = name.parse::<Rule>();
    // Golly's own folder has tables for these.
    let is_standard = built_in.as_ref().is_ok_and(|rule| *rule == Rule::life() || rule.without_marks().is_some());
    if is_standard || !is_name(name) {
        return built_in;
    }
    let installed = golly::folder("Rules").filter(|_| built_in.is_err());
    match (built_in, first_rule_in(&[folders, installed.as_slice()].concat(), name)?) {
        (Ok(rule), Some((path, of_file))) if !of_file.behaves_as(rule) => Err(Error::new(
            ErrorKind::Rule,
            format!(
                "'{name}' is a built-in rule, and {0} is another: give --rule {0} to run that, or rename the file",
                path.display()
            ),
        )),
        (Ok(rule), _) | (Err(_), Some((_, rule))) => Ok(rule),
        (Err(error), None) => {
            Err(error
                .followed_by("no table of that name is beside the pattern, on the rule path or in an installed Golly"))
        }
    }
}

/// Passes over the files that hold only colours, names or icons, which Golly's manual advises for built-in rules.
fn first_rule_in(folders: &[PathBuf], name: &str) -> Result<Option<(PathBuf, Rule)>> {
    for path in files_in(folders, name) {
        let text = read_text(&path)?;
        if Rule::is_defined_by(&text) {
            return compile_file(&path, &text).map(|rule| Some((path, rule)));
        }
    }
    Ok(None)
}

/// Whether a rule file could have this name, even if it is a built-in rule too.
pub fn is_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " -_+.'()".contains(c);
    text.len() <= 200 && text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain)
}

/// The name may come from anyone's pattern, so nothing is left of it that could lead out of the folders.
fn files_in(folders: &[PathBuf], name: &str) -> Vec<PathBuf> {
    let file = format!("{}.rule", name.replace(['/', '\\', ':'], "_"));
    folders.iter().map(|folder| folder.join(&file)).filter(|path| path.is_file()).collect()
}

/// `Foo-shared.rule` has the colours and names that `Foo-bar.rule` lacks.
fn shared_text(name: &str, folders: &[PathBuf]) -> Result<Option<String>> {
    let paths = name.rsplit_once('-').map(|(family, _)| files_in(folders, &format!("{family}-shared")));
    paths.iter().flatten().next().map(|path| read_text(path)).transpose()
}

fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let input = compression::decompress(Box::new(File::open(path).map_err(Error::read)?))?;
        let (mut decoder, mut text) = (TextDecoder::new(input.bytes, &input.magic), String::new());
        while !decoder.is_finished() {
            decoder.read_piece(&mut text)?;
            require_short(text.len())?;
        }
        Ok(text)
    };
    read().map_err(|error: Error| error.about(path.display()))
}

fn require_short(bytes: usize) -> Result<()> {
    if bytes > MOST_BYTES { Err(Error::limit("the rule file is longer than the limit of 16 MiB")) } else { Ok(()) }
}

fn compile_file(path: &Path, text: &str) -> Result<Rule> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let shared = shared_text(&name, path.parent().map(Path::to_owned).as_slice())?;
    compile(&name, text, shared.as_deref()).map_err(|error| error.about(path.display()))
}

/// The name is made one that a pattern's header can hold, and that no reader takes for a two-state rule or a spelling.
fn compile(name: &str, text: &str, shared: Option<&str>) -> Result<Rule> {
    let mut name = name.replace(|c: char| !c.is_alphanumeric() && !"-_+.()".contains(c), "_");
    let is_word = name.chars().all(char::is_alphabetic);
    if name.parse::<Rule>().is_ok_and(|rule| rule.states() == 2 || !is_word) || !is_name(&name) {
        name.insert_str(0, "Table-");
    }
    // With the heading that it is saved under, it is the same rule when it is read back.
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    let heading = format!("{HEADING} {name}");
    if let Some(first) = lines.first_mut().filter(|first| first.starts_with(HEADING)) {
        *first = &heading;
    }
    Rule::from_rule_file(&name, &(lines.join("\n") + "\n"), shared)
}

/// The rule files inside a pattern's file, each from its `@RULE` line on.
#[derive(Default)]
pub struct InlineRules {
    rules: Vec<Inline>,
    bytes: usize,
}

struct Inline {
    name: String,
    first_line: u64,
    text: String,
}

impl InlineRules {
    /// Lines above the first `@RULE` are passed over.
    pub fn add_line(&mut self, line: &str, number: u64) -> Result<()> {
        if let Some(name) = line.strip_prefix(HEADING).and_then(|rest| rest.strip_prefix(' ')) {
            self.rules.push(Inline { name: name.trim().into(), first_line: number, text: String::new() });
        }
        let Some(rule) = self.rules.last_mut() else { return Ok(()) };
        rule.text.extend([line, "\n"]);
        self.bytes += line.len() + 1;
        require_short(self.bytes)
    }

    /// Takes what follows [`COMMENT_TAG`] on a line.
    pub fn add_comment(&mut self, text: &str, number: u64) -> Result<()> {
        self.add_line(text.strip_prefix(' ').unwrap_or(text), number)
    }

    /// Takes all the text that is left, or that up to the fence which the pattern stands in.
    pub fn add_rest(&mut self, scanner: &mut Scanner, is_fenced: bool) -> Result<()> {
        let mut indent = 0;
        while scanner.peek()?.is_some() {
            let number = scanner.next_place().0;
            let line = scanner.rest_of_line()?;
            let text = line.trim_start_matches(' ');
            // A pattern that is quoted in a message is often indented as a whole.
            if text.starts_with(HEADING) {
                indent = line.len() - text.len();
            }
            let line = &line[indent.min(line.len() - text.len())..];
            if is_fenced && let Some(last) = super::fence::before_end(line) {
                return self.add_line(last, number);
            }
            self.add_line(line, number)?;
        }
        Ok(())
    }

    pub fn find(&self, name: &str) -> Option<Result<Rule>> {
        let inline = self.rules.iter().find(|inline| inline.name == name && Rule::is_defined_by(&inline.text))?;
        // A bad one is read again with the lines above it left empty, so that the error has the file's own line.
        let in_place = || "\n".repeat(inline.first_line as usize - 1) + &inline.text;
        Some(compile(name, &inline.text, None).or_else(|_| compile(name, &in_place(), None)))
    }

    /// As in Golly, a rule file with another name than the pattern's rule is an error.
    pub fn mismatch(&self, name: &str) -> Option<Error> {
        let first = self.rules.iter().find(|inline| Rule::is_defined_by(&inline.text))?;
        let message = format!("this rule file is for '{}', and the pattern's rule is '{name}'", first.name);
        Some(Error::new(ErrorKind::Rule, message).at((first.first_line, 1)))
    }
}

/// The rule's file, with a prefix on each line. It is empty for a rule that needs none.
/// A seal covers this text, so the rule that is read from it must give it again.
pub fn inline_text(rule: Option<Rule>, prefix: &str) -> String {
    let Some(definition) = rule.and_then(|rule| rule.general()).map(|general| &general.definition) else {
        return String::new();
    };
    let Some(source) = &definition.source else { return String::new() };
    let heading = format!("{HEADING} {}", definition.name);
    let mut lines = source.trim_end().lines().peekable();
    lines.next_if(|first| first.starts_with(HEADING));
    // A later heading would start another rule. It still has to end its section.
    let lines = lines.map(|line| if line.trim_start().starts_with(HEADING) { "@" } else { line });
    std::iter::once(&heading[..]).chain(lines).flat_map(|line| [prefix, line, "\n"]).collect()
}

/// The rule's file as comments, which stand above the line that names the rule.
pub fn as_comments(rule: Option<Rule>) -> String {
    inline_text(rule, &format!("{COMMENT_TAG} "))
}
