//! The names by which any command takes a search's soup: `soup:SYMMETRY:SEED` and `soup:RULE:SYMMETRY:SEED`.
//!
//! The first has no rule of its own, and its seed is as typed. In the second, `%` and two hexadecimal digits stand
//! for a byte of the seed, so that any seed can be printed, and pasted into a shell.

use super::Symmetry;
use crate::{Error, Pattern, Result, Rule};

pub const SOUP_PREFIX: &str = "soup:";

/// The shorter name that gives this soup under this rule.
pub fn soup_name(rule: Rule, symmetry: Symmetry, seed: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+.".contains(&byte);
    if rule == Rule::life() && seed.bytes().all(is_plain) {
        return format!("{SOUP_PREFIX}{symmetry}:{seed}");
    }
    let encoded = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    format!("{SOUP_PREFIX}{}:{symmetry}:{}", super::rule_name(rule), seed.bytes().map(encoded).collect::<String>())
}

/// `name` is what follows `soup:`.
pub fn named_soup(name: &str) -> Result<Pattern> {
    let malformed =
        || Error::invalid("expected soup:SYMMETRY:SEED or soup:RULE:SYMMETRY:SEED, such as soup:C1:gigalife_7");
    let (first, rest) = name.split_once(':').ok_or_else(malformed)?;
    match (first.parse::<Symmetry>(), rest.split_once(':')) {
        (Err(_), Some((symmetry, seed))) => {
            let rule: Rule = first.parse()?;
            let mut soup = symmetry.parse::<Symmetry>()?.soup(&decoded(seed)?);
            soup.header.rule = Some(rule);
            Ok(soup)
        }
        (symmetry, _) => Ok(symmetry?.soup(rest)),
    }
}

fn decoded(seed: &str) -> Result<String> {
    let malformed = || Error::invalid("in this seed, each % must start a byte of UTF-8 in two hexadecimal digits");
    let mut pieces = seed.split('%');
    let mut bytes = pieces.next().unwrap_or("").as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).ok_or_else(malformed)?;
        bytes.push(u8::from_str_radix(digits, 16).map_err(|_| malformed())?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).map_err(|_| malformed())
}
