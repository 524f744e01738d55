//! Escapes untrusted text so that it is safe to print on a terminal.

/// Whether a character is a terminal control code, or a bidirectional override that reorders the text around it.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape_with(text: &str, escape: impl Fn(char) -> String) -> String {
    text.chars().map(|character| if is_control(character) { escape(character) } else { character.into() }).collect()
}

/// Replaces each control character in `text` with an escape such as `\u{1b}`.
pub fn controls(text: &str) -> String {
    escape_with(text, |character| character.escape_default().collect())
}

/// Escapes the control characters in one line of JSON. JSON encoders escape only those below U+0020.
pub fn in_json(json: &str) -> String {
    escape_with(json, |character| format!("\\u{:04x}", u32::from(character)))
}
