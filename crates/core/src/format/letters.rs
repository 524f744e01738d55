//! States as letters: `.` for 0, `A` to `X` for 1 to 24, and above that a small letter before the capital.

const LETTERS: u8 = 24;

/// The prefix of the states 25 to 48 in RLE. MCell counts from `a`.
pub const FIRST_PREFIX: char = 'p';

/// The state of a capital from `A` to `X`, after the prefix with this number, counting from 1. With none, it is 0.
#[inline]
pub fn state_of(prefix: u32, capital: char) -> u32 {
    u32::from(LETTERS) * prefix + capital as u32 - 'A' as u32 + 1
}

/// A prefix, or a blank if the state needs none, and a letter.
#[inline]
pub fn spelt(state: u8) -> [u8; 2] {
    match state {
        0 => *b" .",
        1..=LETTERS => [b' ', b'A' + state - 1],
        _ => [FIRST_PREFIX as u8 + (state - 1) / LETTERS - 1, b'A' + (state - 1) % LETTERS],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_spelt_as_in_golly() {
        for (state, letters) in [(0, " ."), (1, " A"), (24, " X"), (25, "pA"), (48, "pX"), (49, "qA"), (255, "yO")] {
            assert_eq!(spelt(state), letters.as_bytes());
        }
        assert_eq!([state_of(0, 'A'), state_of(1, 'X'), state_of(10, 'O')], [1, 48, 255]);
    }
}
