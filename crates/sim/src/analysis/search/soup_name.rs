//! The names by which a user gives one of apgsearch's soups in place of a pattern file: `soup:SYMMETRY:SEED` and
//! `soup:RULE:SYMMETRY:SEED`.
//!
//! The first form has no rule of its own, and its seed is taken as typed. The second form's seed is percent-encoded, so
//! that any seed can be printed and pasted into a shell.

use gigalife_core::{Error, Result, Rule};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Symmetry;
use crate::Pattern;

pub const SOUP_PREFIX: &str = "soup:";

/// The characters that are percent-encoded in a seed, because a shell might interpret them.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'+').remove(b'.');

/// Returns the name by which a user can open this soup: `soup:SYMMETRY:SEED` under Life with a plain seed, and else
/// `soup:RULE:SYMMETRY:SEED`.
pub fn soup_name(rule: Rule, symmetry: Symmetry, seed: &str) -> String {
    match utf8_percent_encode(seed, ENCODED).to_string() {
        encoded if rule == Rule::life() && encoded == seed => format!("{SOUP_PREFIX}{symmetry}:{seed}"),
        encoded => format!("{SOUP_PREFIX}{}:{symmetry}:{encoded}", super::rule_name(rule)),
    }
}

/// Returns the soup that a name stands for. `name` is the text after `soup:`.
pub fn named_soup(name: &str) -> Result<Pattern> {
    let malformed =
        || Error::invalid("expected soup:SYMMETRY:SEED or soup:RULE:SYMMETRY:SEED, such as soup:C1:gigalife_7");
    let (first, rest) = name.split_once(':').ok_or_else(malformed)?;
    match (first.parse::<Symmetry>(), rest.split_once(':')) {
        (Err(_), Some((symmetry, seed))) => {
            let rule: Rule = first.parse()?;
            let seed = percent_decode_str(seed).decode_utf8();
            let seed = seed.map_err(|_| Error::invalid("the bytes that % stands for in this seed are not UTF-8"))?;
            let mut soup = symmetry.parse::<Symmetry>()?.soup(&seed);
            soup.header.rule = Some(rule);
            Ok(soup)
        }
        (symmetry, _) => Ok(symmetry?.soup(rest)),
    }
}
