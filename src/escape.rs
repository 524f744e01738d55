//! Makes text from outside safe to show on a terminal.

/// `text` with its control characters spelt out, as in `\u{1b}`.
pub fn controls(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        // The second kind reorders the text around it.
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
