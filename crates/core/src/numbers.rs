//! Formats numbers for display, and parses the numbers that users type.

use thousands::Separable;
use unit_prefix::NumberPrefix;

use crate::{Error, Result};

/// Formats a number with commas between thousands.
pub fn grouped(number: impl Into<u128>) -> String {
    number.into().separate_with_commas()
}

/// Formats a count with its noun, such as `1 cell` or `2,500 cells`.
pub fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Formats a number with three significant digits and a metric prefix, such as `32.5 G`.
pub fn metric(value: f64) -> String {
    let (scaled, prefix) = match NumberPrefix::decimal(value) {
        _ if value >= 1e21 => return format!("{value:.2e}"),
        NumberPrefix::Standalone(value) => (value, String::new()),
        NumberPrefix::Prefixed(prefix, scaled) => (scaled, format!(" {prefix}")),
    };
    let decimals = usize::from(scaled < 100.0) + usize::from(scaled < 10.0);
    format!("{scaled:.decimals$}{prefix}")
}

/// Parses a decimal number, or a fraction such as `1/16`.
pub fn parse_fraction(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?)
}

/// Parses a number of generations, such as `1000`, `1_000_000`, `2^30`, `1e9` or `2.5e6`.
pub fn parse_generations(text: &str) -> Result<u64> {
    let digits = text.trim().replace('_', "");
    let power = |base: u64, exponent: &str| base.checked_pow(exponent.parse().ok()?);
    let parsed = || match (digits.split_once('^'), digits.split_once(['e', 'E'])) {
        (Some((base, exponent)), _) => power(base.parse().ok()?, exponent),
        (_, Some((mantissa, exponent))) => {
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let shift = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
            [whole, fraction].concat().parse::<u64>().ok()?.checked_mul(10u64.checked_pow(shift)?)
        }
        _ => digits.parse().ok(),
    };
    parsed().ok_or_else(|| Error::invalid("expected a whole number below 2^64, such as 1000, 1_000_000, 2^30 or 1e9"))
}

/// Parses a size in cells, written as `N` for a square or as `WxH`.
pub fn parse_size(text: &str) -> Result<(u64, u64)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.ok_or_else(|| {
        Error::invalid(format!("a size is N or WxH in whole cells, such as 4096 or 1920x1080, not '{text}'"))
    })
}

/// Parses an amount of memory such as `8G`. Every unit is a power of 1024.
pub fn parse_bytes(text: &str) -> Result<u64> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or_else(|| Error::invalid("expected an amount of memory such as 512M or 8G"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_formatted_for_people() {
        assert_eq!([0u64, 999, 1000, 12_345_678].map(grouped), ["0", "999", "1,000", "12,345,678"]);
        assert_eq!(
            [0.5, 999.0, 1000.0, 32.5e9, 4e18, 2e21].map(metric),
            ["0.50", "999", "1.00 k", "32.5 G", "4.00 E", "2.00e21"]
        );
    }

    #[test]
    fn generations_may_be_powers() {
        let good = ["+7", "1_000", "2^30", "1e9", "2.5E3", "18446744073709551615"]
            .map(|text| parse_generations(text).unwrap());
        assert_eq!(good, [7, 1000, 1 << 30, 1_000_000_000, 2500, u64::MAX]);
        assert!(
            ["", "-1", "2^64", "2e19", "1.25e1", "1.5", "2^", "e3"].iter().all(|text| parse_generations(text).is_err())
        );
    }

    #[test]
    fn every_unit_of_memory_is_a_power_of_1024() {
        for (text, bytes) in [
            ("1000", 1000),
            ("1000b", 1000),
            ("2k", 2 << 10),
            ("512M", 512 << 20),
            ("512MB", 512 << 20),
            ("8G", 8 << 30),
            ("8Gi", 8 << 30),
            ("8GiB", 8 << 30),
            ("1.5gb", 3 << 29),
            ("2.T", 2 << 40),
            ("1e3k", 1000 << 10),
        ] {
            assert_eq!(parse_bytes(text).ok(), Some(bytes), "{text}");
        }
    }

    #[test]
    fn an_amount_of_memory_is_a_positive_number() {
        for text in ["", "G", "0", "0M", "-1G", "nan", "lots", "8 gigs", "1,5G", "99999999T"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }
}
