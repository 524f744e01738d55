//! Recognises code fences: the Markdown and forum markup that people copy along with a pattern.
//!
//! Format detection skips the opening fence, and the scanner ends the text at the closing fence, so no format's reader
//! sees either.

/// The heading that a phpBB forum puts above a code block.
const SELECT_ALL: &str = "code: select all";

/// The closing fences that may follow the last cell on the same line.
pub const CLOSING_FENCES: [&str; 2] = ["[/code]", "```"];

pub const fn may_start_with(byte: u8) -> bool {
    matches!(byte, b'`' | b'~' | b'[' | b'c' | b'C')
}

/// If `text` starts with a code fence, returns the text after the fence.
pub fn after(text: &str) -> Option<&str> {
    let starts_with = |mark: &str| text.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    let rest = if starts_with("```") || starts_with("~~~") {
        text.trim_start_matches(['`', '~'])
    } else if starts_with("[code") || starts_with("[/code") {
        let end = text.find([']', '\n'])?;
        text[end..].strip_prefix(']')?
    } else if starts_with(SELECT_ALL) {
        &text[SELECT_ALL.len()..]
    } else {
        return None;
    };
    Some(rest.trim_start_matches(' '))
}

/// If a code block ends on this line, returns the text before its closing fence.
pub fn before_end(line: &str) -> Option<&str> {
    let rest = without_closing_fence(line);
    if after(line.trim_start()).is_some() { Some("") } else { (rest.len() < line.len()).then_some(rest) }
}

pub fn without_closing_fence(line: &str) -> &str {
    CLOSING_FENCES.iter().fold(line, |line, mark| line.trim_end_matches(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_fence_is_found() {
        for fence in ["```", "````", "~~~", "[code]", "[CODE=rle]", "[/code]", "Code: Select all", "code: select all"] {
            assert_eq!(after(&format!("{fence} 3o!")), Some("3o!"), "{fence}");
            assert!(may_start_with(fence.as_bytes()[0]), "{fence}");
        }
    }

    #[test]
    fn lookalikes_are_not_fences() {
        for text in ["", "``", "[M2]", "[code", "[code\n]", "Code", "C2.A!", "3o```"] {
            assert_eq!(after(text), None, "{text}");
        }
    }
}
