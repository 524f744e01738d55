//! Passes the keyword arguments of `Simulation(...)` to the library's builder.

use std::path::PathBuf;

use gigalife::{Builder, GridKind, Topology};
use pyo3::{exceptions::PyValueError, prelude::*};

use crate::{convert::exception, input::Input};

/// A pattern to place, with its top-left corner, its transform, and the generations to advance it first.
type Piece<'py> = (PyRefMut<'py, Input>, (i64, i64), String, u64);

/// The keyword arguments that say what the universe holds.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct UniverseOptions<'py> {
    input: Option<PyRefMut<'py, Input>>,
    /// If the input is an array, the default grid is a torus of the array's size.
    array_size: Option<(u64, u64)>,
    size: Option<(u64, u64)>,
    topology: Option<String>,
    rule: Option<String>,
    /// A soup is given as its density and its seed.
    soup: Option<(f64, u64)>,
    soup_size: Option<(u64, u64)>,
    pieces: Vec<Piece<'py>>,
    rule_path: Vec<PathBuf>,
    keep_states: bool,
    invert: bool,
}

/// The keyword arguments that say how the universe is run.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct EngineOptions {
    engine: String,
    adapter: Option<String>,
    threads: Option<usize>,
    skip: bool,
    memory_limit: Option<u64>,
}

const KINDS: [(&str, GridKind); 3] =
    [("torus", GridKind::Torus), ("bounded", GridKind::Bounded), ("unbounded", GridKind::Unbounded)];

/// Names a topology as the `topology` keyword takes it: by a word if there is one, or else by Golly's grid suffix.
pub fn name_of(topology: Topology) -> String {
    let is = |make: fn(u64, u64) -> gigalife::Result<Topology>| {
        topology.grid().is_some_and(|grid| make(grid.width(), grid.height()).is_ok_and(|made| made == topology))
    };
    match topology {
        Topology::UNBOUNDED => "unbounded".into(),
        _ if is(Topology::torus) => "torus".into(),
        _ if is(Topology::bounded) => "bounded".into(),
        _ => topology.to_string().trim_start_matches(':').into(),
    }
}

/// Calls a setter of the builder if its optional value was given.
fn given<T>(builder: Builder, value: Option<T>, set: impl FnOnce(Builder, T) -> Builder) -> Builder {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

impl UniverseOptions<'_> {
    fn kind(&self) -> Option<GridKind> {
        let text = self.topology.as_deref()?;
        KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, kind)| kind)
    }

    /// Parses the `topology` keyword if it is a grid suffix in Golly's syntax, rather than a word.
    pub fn suffix(&self) -> PyResult<Option<Topology>> {
        let Some(text) = self.topology.as_deref().filter(|_| self.kind().is_none()) else { return Ok(None) };
        text.parse().map(Some).map_err(|error| {
            PyValueError::new_err(format!(
                "a topology is torus, bounded, unbounded or a grid in Golly's syntax: {error}"
            ))
        })
    }

    pub fn builder(mut self, running: EngineOptions) -> PyResult<Builder> {
        let mut builder = gigalife::Simulation::builder().keep_states(self.keep_states).invert(self.invert);
        builder = given(builder, self.input.as_mut().map(|input| input.take()), Builder::input);
        builder = given(builder, self.array_size, |builder, (width, height)| builder.torus(width, height));
        builder = given(builder, self.suffix()?, Builder::topology);
        builder = given(builder, self.kind(), Builder::grid_kind);
        builder = given(builder, self.size, |builder, (width, height)| builder.size(width, height));
        builder = given(builder, self.rule, Builder::rule_named);
        builder = given(builder, self.soup, |builder, (density, seed)| builder.soup(density, seed));
        builder = given(builder, self.soup_size, |builder, (width, height)| builder.soup_size(width, height));
        builder = self.rule_path.iter().fold(builder, Builder::rule_path);
        for (mut input, corner, transform, generations) in self.pieces {
            builder = builder.place(input.take(), corner, transform.parse().map_err(exception)?, generations);
        }
        builder = builder.engine(running.engine.parse().map_err(exception)?).skip_settled(running.skip);
        builder = given(builder, running.adapter, Builder::adapter);
        builder = given(builder, running.threads, Builder::threads);
        Ok(given(builder, running.memory_limit, Builder::memory_limit))
    }
}
