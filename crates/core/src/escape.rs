//! Makes text from outside safe to show on a terminal.

/// Whether a terminal acts on it. The second kind reorders the text around it.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn spelt_out(text: &str, spell: impl Fn(char) -> String) -> String {
    text.chars().map(|character| if is_control(character) { spell(character) } else { character.into() }).collect()
}

/// `text` with its control characters spelt out, as in `\u{1b}`.
pub fn controls(text: &str) -> String {
    spelt_out(text, |character| character.escape_default().collect())
}

/// The same JSON, which is on one line, with no control characters. JSON itself escapes only those below the blank.
pub fn in_json(json: &str) -> String {
    spelt_out(json, |character| format!("\\u{:04x}", u32::from(character)))
}
