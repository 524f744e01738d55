//! The shortest ways to write each of the 256 three-input gates with `&`, `|`, `^` and `~`.
//!
//! Formulas are enumerated by length, each as one operator applied to shorter formulas. A gate keeps several of its
//! shortest formulas, because a shader compiler merges parts of different gates' formulas, and the choice affects how
//! many instructions result. A formula's `Outline` lists the parts that could be merged.

use std::sync::LazyLock;

use super::lookup::{A, B, C};

/// Every three-input gate can be written with at most this many operators.
const MOST_OPERATORS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Join {
    And,
    Or,
    Xor,
}

impl Join {
    /// Returns the operator that this one becomes when a `~` is moved through it, by De Morgan's laws.
    pub fn through_not(self) -> Self {
        match self {
            Self::And => Self::Or,
            Self::Or => Self::And,
            Self::Xor => Self::Xor,
        }
    }
}

/// One of a gate's three inputs, possibly inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub input: usize,
    pub is_inverted: bool,
}

/// Two of a gate's inputs, each possibly inverted, that a formula combines with this operator. They need not be
/// adjacent: a compiler may reorder `A & B & C`, so that formula has three such pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair(pub Join, pub Term, pub Term);

/// The parts of a gate's formula, such as `A & B` in `(A & B) | C`, that a shader compiler could merge with the
/// formulas of other gates in the circuit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// This is the formula's outermost operator.
    pub last: Option<Join>,
    /// Each occurrence of an input in the formula, with the operator that is applied to it directly.
    pub reads: Vec<(Term, Option<Join>)>,
    pub pairs: Vec<Pair>,
    /// The inputs that the formula's outermost operator combines, directly or through repeats of the same operator. In
    /// `A & (B & (A | C))` they are `A` and `B`.
    chain: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// The text names the inputs `A`, `B` and `C`, and is in brackets unless it is a single term.
    text: String,
    pub operators: usize,
    pub outline: Outline,
}

/// Returns the shortest formulas for a three-input gate's truth table. Of formulas that a shader compiler could merge
/// with other gates in the same ways, and so have equal [`Outline`]s, only one is returned.
pub fn shortest(truth: u8) -> &'static [Formula] {
    static SHORTEST: LazyLock<Vec<Vec<Formula>>> = LazyLock::new(find_shortest);
    &SHORTEST[usize::from(truth)]
}

impl Formula {
    /// Writes the formula as an expression, with the given names for its inputs.
    pub fn spell(&self, names: &[String; 3]) -> String {
        let bare = if self.text.starts_with('(') { &self.text[1..self.text.len() - 1] } else { &self.text };
        let mut spelled = String::new();
        for symbol in bare.chars() {
            match "ABC".find(symbol) {
                Some(input) => spelled += &names[input],
                None => spelled.push(symbol),
            }
        }
        spelled
    }

    fn input(input: usize) -> Self {
        let term = Term { input, is_inverted: false };
        let outline = Outline { reads: vec![(term, None)], chain: vec![term], ..Outline::default() };
        Self { text: ["A", "B", "C"][input].into(), operators: 0, outline }
    }

    fn inverted(&self) -> Self {
        let mut outline = self.outline.clone();
        outline.last = outline.last.map(Join::through_not);
        for term in &mut outline.chain {
            term.is_inverted ^= true;
        }
        if let [(term, None)] = &mut outline.reads[..] {
            term.is_inverted ^= true;
        }
        Self { text: format!("~{}", self.text), operators: self.operators + 1, outline }
    }

    /// Returns whether this formula is one operator on two inputs, like `A ^ B`, while `other` is longer and combines a
    /// different pair of inputs, like `B & (A | C)`. NVIDIA's compiler may need two instructions for a gate that joins
    /// two such formulas.
    fn is_lopsided_beside(&self, other: &Self) -> bool {
        let inputs = |pair: &Pair| [pair.1.input, pair.2.input];
        let [pair] = &self.outline.pairs[..] else { return false };
        let is_matched = other.outline.pairs.iter().all(|other| inputs(other) == inputs(pair));
        self.outline.reads.len() == 2 && other.outline.reads.len() > 2 && !is_matched
    }

    /// Joins two formulas with an operator. Returns `None` if the result would be lopsided, with one side a single
    /// operator on two inputs and the other side longer, like `(A ^ B) ^ (C & (A | B))`. NVIDIA's compiler may fuse the
    /// short side with the joining operator, and then needs a second instruction for the long side. Every gate has an
    /// equally short formula that is not lopsided.
    fn joined(&self, join: Join, other: &Self) -> Option<Self> {
        let mut outline = Outline { last: Some(join), ..Outline::default() };
        for side in [&self.outline, &other.outline] {
            outline.reads.extend(side.reads.iter().map(|&(term, reader)| (term, reader.or(Some(join)))));
            outline.pairs.extend(&side.pairs);
            if side.last.is_none_or(|last| last == join) {
                for &term in &side.chain {
                    outline.pairs.extend(outline.chain.iter().map(|&met| Pair(join, met.min(term), met.max(term))));
                }
                outline.chain.extend(&side.chain);
            }
        }
        let is_long_chain = outline.chain.len() >= 2 && outline.reads.len() > 3;
        if is_long_chain || self.is_lopsided_beside(other) || other.is_lopsided_beside(self) {
            return None;
        }
        outline.reads.sort();
        outline.chain.sort();
        outline.pairs.sort();
        let symbol = match join {
            Join::And => '&',
            Join::Or => '|',
            Join::Xor => '^',
        };
        let text = format!("({} {symbol} {})", self.text, other.text);
        Some(Self { text, operators: self.operators + other.operators + 1, outline })
    }
}

fn find_shortest() -> Vec<Vec<Formula>> {
    let mut found: Vec<Vec<Formula>> = vec![Vec::new(); 256];
    found[0].push(Formula { text: "0u".into(), operators: 0, outline: Outline::default() });
    for (input, truth) in [A, B, C].into_iter().enumerate() {
        found[usize::from(truth)].push(Formula::input(input));
    }
    for operators in 1..=MOST_OPERATORS {
        let mut formulas = formulas_of_length(operators, &found);
        // A compiler turns `A & (A ^ B)` into `A & ~B` anyway. So of the formulas for one truth table, only those that
        // mention their inputs the fewest times are kept.
        formulas.sort_by_key(|(_, formula)| formula.outline.reads.len());
        for (truth, formula) in formulas {
            let new = &formula.outline;
            if found[truth].iter().all(|known| known.outline != *new && known.outline.reads.len() == new.reads.len()) {
                found[truth].push(formula);
            }
        }
    }
    found
}

/// Returns the formulas with exactly this many operators, for the truth tables that have no shorter formula.
fn formulas_of_length(operators: usize, shorter: &[Vec<Formula>]) -> Vec<(usize, Formula)> {
    let length = |truth: usize| shorter[truth].first().map(|formula| formula.operators);
    let mut formulas = Vec::new();
    for a in 0..256 {
        let Some(length_of_a) = length(a) else { continue };
        let rest = operators - 1 - length_of_a;
        if rest == 0 && length(a ^ 255).is_none() {
            formulas.extend(shorter[a].iter().map(|formula| (a ^ 255, formula.inverted())));
        }
        for b in (0..a).filter(|&b| length(b) == Some(rest)) {
            for (join, truth) in [(Join::And, a & b), (Join::Or, a | b), (Join::Xor, a ^ b)] {
                if length(truth).is_some() {
                    continue;
                }
                for left in &shorter[a] {
                    formulas.extend(shorter[b].iter().filter_map(|right| Some((truth, left.joined(join, right)?))));
                }
            }
        }
    }
    formulas
}

/// Evaluates a bitwise expression, looking names up with `value`. Brackets must separate operators, as in WGSL.
pub fn evaluate(text: &str, value: &dyn Fn(&str) -> u8) -> u8 {
    let mut depth = 0;
    let mut outermost = Vec::new();
    for (at, symbol) in text.char_indices() {
        match symbol {
            '(' => depth += 1,
            ')' => depth -= 1,
            '&' | '|' | '^' if depth == 0 => outermost.push((at, symbol)),
            _ => {}
        }
    }
    assert!(outermost.len() <= 1, "{text} lacks brackets");
    if let Some(&(at, symbol)) = outermost.first() {
        let left = evaluate(text[..at].trim(), value);
        let right = evaluate(text[at + 1..].trim(), value);
        return match symbol {
            '&' => left & right,
            '|' => left | right,
            _ => left ^ right,
        };
    }
    match text.as_bytes() {
        [b'~', ..] => !evaluate(&text[1..], value),
        [b'(', .., b')'] => evaluate(&text[1..text.len() - 1], value),
        b"0u" => 0,
        _ => value(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the fewest operators that each three-input truth table needs. Unlike the code under test, this also
    /// allows the formulas that NVIDIA's compiler handles badly.
    fn fewest_operators() -> [usize; 256] {
        let mut fewest = [100; 256];
        for truth in [0, A, B, C] {
            fewest[usize::from(truth)] = 0;
        }
        for _ in 0..MOST_OPERATORS {
            for a in 0..256 {
                fewest[a ^ 255] = fewest[a ^ 255].min(fewest[a] + 1);
                for b in 0..256 {
                    for truth in [a & b, a | b, a ^ b] {
                        fewest[truth] = fewest[truth].min(fewest[a] + fewest[b] + 1);
                    }
                }
            }
        }
        fewest
    }

    #[test]
    fn every_gate_has_formulas_that_are_right_and_shortest() {
        let names = ["0", "1", "2"].map(|digit| format!("wire{digit}"));
        let value = |name: &str| [A, B, C][names.iter().position(|known| known == name).unwrap()];
        let fewest = fewest_operators();
        for truth in 0..=u8::MAX {
            assert!(!shortest(truth).is_empty(), "{truth:#04x} has no formula");
            for formula in shortest(truth) {
                let text = formula.spell(&names);
                assert_eq!(evaluate(&text, &value), truth, "{text}");
                assert_eq!(text.matches(['&', '|', '^', '~']).count(), fewest[usize::from(truth)], "{text}");
            }
        }
    }
}
