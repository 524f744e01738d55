//! The marks around a block of code in Markdown or on a forum.

/// What follows the mark that opens or closes a block of code in Markdown or on a forum.
pub fn after_fence(line: &str) -> Option<&str> {
    let line = line.trim();
    let starts_with = |mark: &str| line.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    let rest = if starts_with("```") || starts_with("~~~") {
        line.trim_start_matches(['`', '~'])
    } else if starts_with("[code") || starts_with("[/code") {
        line.split_once(']')?.1
    } else {
        line.get("code: select all".len()..).filter(|_| starts_with("code: select all"))?
    };
    Some(rest.trim_start())
}

pub fn is_fence(line: &str) -> bool {
    after_fence(line).is_some()
}
