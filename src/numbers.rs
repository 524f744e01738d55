//! Numbers as people read and type them.

use crate::{Error, Result};

/// With a comma between thousands.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// Three digits and a metric prefix, such as `32.5 G`.
pub fn metric(value: f64) -> String {
    const PREFIXES: [&str; 7] = ["", " k", " M", " G", " T", " P", " E"];
    let thousands = (value.max(1.0).log10() / 3.0) as usize;
    let Some(prefix) = PREFIXES.get(thousands) else { return format!("{value:.2e}") };
    let scaled = value / 1000f64.powi(thousands as i32);
    let decimals = usize::from(scaled < 100.0) + usize::from(scaled < 10.0);
    format!("{scaled:.decimals$}{prefix}")
}

/// `N` or `WxH`.
pub fn parse_size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.ok_or_else(|| {
        Error::invalid(format!("a size is N or WxH in whole cells, such as 4096 or 1920x1080, not '{text}'"))
    })
}
