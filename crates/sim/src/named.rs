//! Resolves a pattern name that a user typed: a file, a built-in pattern, an apgcode or a soup.

use std::path::Path;

use gigalife_core::{Result, format::apgcode};

use crate::{
    Input, Pattern,
    analysis::search::{SOUP_PREFIX, named_soup},
    pattern::builtin,
};

impl Input {
    /// Resolves a name as the command line does. It may be a file, `-` for standard input, a built-in pattern, an
    /// apgcode, or a search's `soup:SYMMETRY:SEED` or `soup:RULE:SYMMETRY:SEED`. An existing file takes precedence.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Input, Simulation};
    ///
    /// assert_eq!(Simulation::builder().input(Input::named("xq4_153")?).build()?.population()?, 5);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn named(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        let text = path.to_string_lossy();
        if text == "-" {
            Ok(Self::StandardInput)
        } else if path.exists() && !path.is_dir() {
            Ok(Self::File(path.to_owned()))
        } else if let Some(soup) = text.strip_prefix(SOUP_PREFIX) {
            named_soup(soup).map(Self::from).map_err(|error| error.about(&text))
        } else if builtin::find(&text).is_some() {
            Pattern::builtin(&text).map(Self::from)
        } else if apgcode::looks_like(&text) {
            text.parse::<Pattern>().map(Self::from).map_err(|error| error.about(&text))
        } else if path.exists() || text.contains(['.', '/', '\\']) {
            Ok(Self::File(path.to_owned()))
        } else {
            Pattern::builtin(&text).map(Self::from).map_err(|error| error.about("there is no such file"))
        }
    }
}
