//! Assembles a shader from constants and WGSL files, and unrolls the loops that ask for it.
//!
//! WGSL has no unroll hint, and an array that a rolled loop indexes lands in scratch memory.

use std::fmt::Write;

#[derive(Default)]
pub struct Source {
    text: String,
    numbers: Vec<(&'static str, u32)>,
}

impl Source {
    pub fn number(mut self, name: &'static str, value: u32) -> Self {
        self.numbers.push((name, value));
        let _ = writeln!(self.text, "const {name} = {value}u;");
        self
    }

    pub fn flag(mut self, name: &str, value: bool) -> Self {
        let _ = writeln!(self.text, "const {name} = {value};");
        self
    }

    /// Adds WGSL. A loop written `for (var i = 0u; i < N; i++) { // unroll` becomes N blocks, where N
    /// is a literal or a number given earlier.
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
            let Some((counter, count)) = self.unrolled_loop(line) else {
                let _ = writeln!(self.text, "{line}");
                continue;
            };
            let indent = &line[..line.len() - line.trim_start().len()];
            let length = rest.iter().take_while(|line| line.strip_prefix(indent) != Some("}")).count();
            for value in 0..count {
                let _ = writeln!(self.text, "{indent}{{ const {counter} = {value}u;");
                self.append(&rest[..=length]);
            }
            lines = &rest[length + 1..];
        }
    }

    fn unrolled_loop<'a>(&self, line: &'a str) -> Option<(&'a str, u32)> {
        let condition = line.trim().strip_suffix("// unroll")?.strip_prefix("for")?.split(';').nth(1)?;
        let (counter, bound) = condition.trim().split_once(" < ")?;
        let named = self.numbers.iter().find(|(name, _)| *name == bound).map(|&(_, value)| value);
        Some((counter, named.or_else(|| bound.strip_suffix('u')?.parse().ok())?))
    }
}
