//! The letters for states in multi-state RLE and MCell: `.` is 0, `A` to `X` are 1 to 24, and higher states add a
//! lower-case prefix.

const LETTERS: u8 = 24;

/// In RLE, this letter precedes `A` to `X` for the states 25 to 48. MCell uses `a` instead.
pub const FIRST_PREFIX: char = 'p';

/// Decodes a capital from `A` to `X` as a state. `prefix` is 0 if no prefix letter precedes it, 1 for the first prefix,
/// and so on.
#[inline]
pub fn state_of(prefix: u32, capital: char) -> u32 {
    u32::from(LETTERS) * prefix + capital as u32 - 'A' as u32 + 1
}

/// Encodes a state as a prefix and a letter. The prefix is a space if the state needs none.
#[inline]
pub fn encode(state: u8) -> [u8; 2] {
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
    fn states_are_encoded_as_in_golly() {
        for (state, letters) in [(0, " ."), (1, " A"), (24, " X"), (25, "pA"), (48, "pX"), (49, "qA"), (255, "yO")] {
            assert_eq!(encode(state), letters.as_bytes());
        }
        assert_eq!([state_of(0, 'A'), state_of(1, 'X'), state_of(10, 'O')], [1, 48, 255]);
    }
}
