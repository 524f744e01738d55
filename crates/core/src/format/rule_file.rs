//! Finds Golly rule files by path, by name, or embedded in the pattern that uses them.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::{compression, scanner::Scanner, text::TextDecoder};
use crate::{Error, ErrorKind, Message, Result, Rule, Setting, golly};

const MOST_BYTES: usize = 16 << 20;

const HEADING: &str = "@RULE";

/// When a rule file is embedded in a pattern's comments, each of its lines starts with this prefix.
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

    /// Resolves a rule that a user typed without a grid suffix: a path that ends in `.rule`, or anything that
    /// [`by_name`] accepts.
    #[doc(hidden)]
    pub fn find(text: &str, folders: &[PathBuf]) -> Result<Self> {
        let text = text.trim();
        let is_path = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rule"));
        if is_path { Self::open(text) } else { by_name(text, folders) }
    }

    /// Resolves a rule that a user typed, searching the pattern file's folder before `folders`.
    #[doc(hidden)]
    pub fn find_beside(text: &str, pattern: Option<&Path>, folders: &[PathBuf]) -> Result<Self> {
        let beside = pattern.filter(|path| path.is_file()).and_then(Path::parent).map(Path::to_owned);
        Self::find(text, &[beside.as_slice(), folders].concat())
    }
}

/// Resolves a rule string, a built-in rule's name, or the name of a rule file in `folders` or in an installed Golly.
///
/// A rule file never overrides a built-in rule. A file with the same name but different behaviour is an error, because
/// either could be meant.
pub fn by_name(name: &str, folders: &[PathBuf]) -> Result<Rule> {
    let built_in = name.parse::<Rule>();
    // Life, LifeHistory and LifeSuper always mean the built-in rules, and no rule file is looked up for them. Golly's
    // own Rules folder has files with such names, and finding one could raise the error that a file conflicts with a
    // built-in rule.
    let is_standard = built_in.as_ref().is_ok_and(|rule| *rule == Rule::life() || rule.without_marks().is_some());
    if is_standard || !is_name(name) {
        return built_in;
    }
    let installed = golly::folder("Rules").filter(|_| built_in.is_err());
    match (built_in, first_rule_in(&[folders, installed.as_slice()].concat(), name)?) {
        (Ok(rule), Some((path, of_file))) if !of_file.behaves_as(rule) => {
            let path = path.display().to_string();
            let cause = Message::from(format!("'{name}' is a built-in rule, and {path} is another: give "));
            Err(Error::new(ErrorKind::Rule, cause + Setting::RuleFile(path) + " to run that, or rename the file"))
        }
        (Ok(rule), _) | (Err(_), Some((_, rule))) => Ok(rule),
        (Err(error), None) => {
            Err(error
                .with_advice("no table of that name is beside the pattern, on the rule path or in an installed Golly"))
        }
    }
}

/// Finds the first rule file with this name that defines a rule. Files with only colours, names or icons are skipped,
/// since Golly's manual suggests those for built-in rules.
fn first_rule_in(folders: &[PathBuf], name: &str) -> Result<Option<(PathBuf, Rule)>> {
    for path in files_in(folders, name) {
        let text = read_text(&path)?;
        if Rule::is_defined_by(&text) {
            return compile_file(&path, &text).map(|rule| Some((path, rule)));
        }
    }
    Ok(None)
}

/// Whether `text` is a valid name for a rule file. It may also be the name of a built-in rule.
pub fn is_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " -_+.'()".contains(c);
    text.len() <= 200 && text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain)
}

/// Lists the rule files with this name in `folders`. Path separators are replaced, because the name may come from an
/// untrusted pattern.
fn files_in(folders: &[PathBuf], name: &str) -> Vec<PathBuf> {
    let file = format!("{}.rule", name.replace(['/', '\\', ':'], "_"));
    folders.iter().map(|folder| folder.join(&file)).filter(|path| path.is_file()).collect()
}

/// Reads `Foo-shared.rule`, which by Golly's convention has the colours and names for a rule called `Foo-bar`.
fn shared_text(name: &str, folders: &[PathBuf]) -> Result<Option<String>> {
    let paths = name.rsplit_once('-').map(|(family, _)| files_in(folders, &format!("{family}-shared")));
    paths.iter().flatten().next().map(|path| read_text(path)).transpose()
}

fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let input = compression::decompress(Box::new(File::open(path).map_err(Error::read)?))?;
        let (mut decoder, mut text) = (TextDecoder::new(input.bytes), String::new());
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

/// Compiles a rule file. Characters that an RLE header cannot hold are replaced in the rule's name. The name also gets
/// the prefix `Table-` if it could be mistaken for a built-in two-state rule or a rule string.
fn compile(name: &str, text: &str, shared: Option<&str>) -> Result<Rule> {
    let mut name = name.replace(|c: char| !c.is_alphanumeric() && !"-_+.()".contains(c), "_");
    let is_word = name.chars().all(char::is_alphabetic);
    if name.parse::<Rule>().is_ok_and(|rule| rule.states() == 2 || !is_word) || !is_name(&name) {
        name.insert_str(0, "Table-");
    }
    // Saving a pattern embeds the rule file with the rule's final name on its `@RULE` line. The same change is made
    // here, so that the rule compares equal to itself after being saved and read back.
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    let heading = format!("{HEADING} {name}");
    if let Some(first) = lines.first_mut().filter(|first| first.starts_with(HEADING)) {
        *first = &heading;
    }
    Rule::from_rule_file(&name, &(lines.join("\n") + "\n"), shared)
}

/// The rule files embedded in a pattern file, each starting at its `@RULE` line.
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
    /// Adds a line of an embedded rule file. Lines above the first `@RULE` are ignored.
    pub fn add_line(&mut self, line: &str, number: u64) -> Result<()> {
        if let Some(name) = line.strip_prefix(HEADING).and_then(|rest| rest.strip_prefix(' ')) {
            self.rules.push(Inline { name: name.trim().into(), first_line: number, text: String::new() });
        }
        let Some(rule) = self.rules.last_mut() else { return Ok(()) };
        rule.text.extend([line, "\n"]);
        self.bytes += line.len() + 1;
        require_short(self.bytes)
    }

    /// Adds a line of a rule file that is embedded in comments, given the text after [`COMMENT_TAG`].
    pub fn add_comment(&mut self, text: &str, number: u64) -> Result<()> {
        self.add_line(text.strip_prefix(' ').unwrap_or(text), number)
    }

    /// Reads embedded rule files from the rest of the input, or up to the closing fence if the pattern is in a code
    /// block.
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
        // An invalid rule is compiled again with blank lines in front, so that the error gives the line number in the
        // pattern file.
        let in_place = || "\n".repeat(inline.first_line as usize - 1) + &inline.text;
        Some(compile(name, &inline.text, None).or_else(|_| compile(name, &in_place(), None)))
    }

    /// The error for an embedded rule file whose name differs from the pattern's rule. Golly refuses that too.
    pub fn mismatch(&self, name: &str) -> Option<Error> {
        let first = self.rules.iter().find(|inline| Rule::is_defined_by(&inline.text))?;
        let message = format!("this rule file is for '{}', and the pattern's rule is '{name}'", first.name);
        Some(Error::new(ErrorKind::Rule, message).at((first.first_line, 1)))
    }
}

/// Formats a rule's source file with a prefix on each line, or returns nothing for a rule that has no file. A saved
/// file's checksum covers this text, so reading it back must reproduce it exactly.
pub fn inline_text(rule: Option<Rule>, prefix: &str) -> String {
    let Some(definition) = rule.and_then(|rule| rule.general()).map(|general| &general.definition) else {
        return String::new();
    };
    let Some(source) = &definition.source else { return String::new() };
    let heading = format!("{HEADING} {}", definition.name);
    let mut lines = source.trim_end().lines().peekable();
    lines.next_if(|first| first.starts_with(HEADING));
    // If the rule file has a second `@RULE` line, that would be read back as the start of another embedded rule. So it
    // is written as a bare `@`, which still ends the section above it, such as `@TABLE`.
    let lines = lines.map(|line| if line.trim_start().starts_with(HEADING) { "@" } else { line });
    std::iter::once(&heading[..]).chain(lines).flat_map(|line| [prefix, line, "\n"]).collect()
}

/// Formats a rule's source file as comments, which must go above the line that names the rule.
pub fn as_comments(rule: Option<Rule>) -> String {
    inline_text(rule, &format!("{COMMENT_TAG} "))
}
