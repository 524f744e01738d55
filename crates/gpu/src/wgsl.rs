//! Assembles a shader from constants and WGSL files. The files are plain WGSL, and the two rewrites done here do not
//! change their meaning.
//!
//! Loops marked `// unroll` are unrolled: WGSL has no hint for that, and an array indexed by a loop counter lands in
//! scratch memory. Blocks under a false flag are removed: drivers inline them before dropping them, which takes seconds
//! in an unrolled kernel.

use std::fmt::Write;

#[derive(Default)]
pub struct Source {
    text: String,
    numbers: Vec<(&'static str, u32)>,
    flags: Vec<(&'static str, bool)>,
}

impl Source {
    pub fn number(mut self, name: &'static str, value: u32) -> Self {
        self.numbers.push((name, value));
        let _ = writeln!(self.text, "const {name} = {value}u;");
        self
    }

    pub fn flag(mut self, name: &'static str, value: bool) -> Self {
        self.flags.push((name, value));
        let _ = writeln!(self.text, "const {name} = {value};");
        self
    }

    /// Appends WGSL. A loop written `for (var i = 0u; i < N; i++) { // unroll` becomes N blocks, where N is a literal
    /// or a number defined earlier. A block under `if FLAG {`, which may have no `else`, is kept or removed according
    /// to that flag's value.
    pub fn code(mut self, code: &str) -> Self {
        self.text.push('\n');
        self.append(&code.lines().collect::<Vec<_>>());
        self
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn append(&mut self, mut lines: &[&str]) {
        while let Some((line, rest)) = lines.split_first() {
            lines = rest;
            let Some(openings) = self.unrolled_loop(line).or_else(|| self.decided_branch(line)) else {
                let _ = writeln!(self.text, "{line}");
                continue;
            };
            let indent = &line[..line.len() - line.trim_start().len()];
            let length = rest.iter().take_while(|line| line.strip_prefix(indent) != Some("}")).count();
            for opening in openings {
                let _ = writeln!(self.text, "{indent}{opening}");
                self.append(&rest[..=length]);
            }
            lines = &rest[length + 1..];
        }
    }

    fn decided_branch(&self, line: &str) -> Option<Vec<String>> {
        let condition = line.trim().strip_prefix("if ")?.strip_suffix(" {")?;
        let (_, value) = self.flags.iter().find(|(name, _)| *name == condition.trim_start_matches('!'))?;
        Some((*value != condition.starts_with('!')).then(|| format!("{{ // {condition}")).into_iter().collect())
    }

    fn unrolled_loop(&self, line: &str) -> Option<Vec<String>> {
        let condition = line.trim().strip_suffix("// unroll")?.strip_prefix("for")?.split(';').nth(1)?;
        let (counter, bound) = condition.trim().split_once(" < ")?;
        let named = self.numbers.iter().find(|(name, _)| *name == bound).map(|&(_, value)| value);
        let count = named.or_else(|| bound.strip_suffix('u')?.parse().ok())?;
        // Mesa takes quadratic time to inline calls into one long block. Putting each copy of a long loop's body under
        // `if true` splits that block, at no cost when the shader runs.
        let cut = if count > 10 { "if true " } else { "" };
        Some((0..count).map(|value| format!("{cut}{{ const {counter} = {value}u;")).collect())
    }
}
