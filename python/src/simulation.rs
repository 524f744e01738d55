//! The native half of Python's `Simulation` class. Each method is one call of the library.

use std::path::PathBuf;

use gigalife::Format;
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{
    exceptions::{PyMemoryError, PyValueError},
    prelude::*,
};

use crate::{
    analysis::{self, Record},
    convert::{Region, counts, exception, record, rect, region, worded},
    input::Input,
    interrupt::{Progress, Shared},
    options::{EngineOptions, UniverseOptions, name_of},
};

#[pyclass(frozen, module = "gigalife._native")]
pub struct Simulation(Shared<gigalife::Simulation>);

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, universe: UniverseOptions, running: EngineOptions) -> PyResult<Self> {
        let suffix = universe.suffix()?;
        let builder = universe.builder(running)?;
        let life = py.detach(|| builder.build()).map_err(exception)?;
        if suffix.is_some_and(|suffix| suffix != life.topology()) {
            return Err(PyValueError::new_err("the size or the rule's grid conflicts with the topology"));
        }
        Ok(Self(Shared::new(life)))
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        self.0.with(py, |life| life.try_clone()).map(|copy| Self(Shared::new(copy)))
    }

    fn refill(&self, py: Python, input: &mut Input) -> PyResult<()> {
        let input = input.take();
        self.0.with(py, |life| life.refill(input))
    }

    fn refill_with_soup(&self, py: Python, density: f64, seed: u64) -> PyResult<()> {
        self.0.with(py, |life| life.refill_with_soup(density, seed))
    }

    /// Returns the properties of a simulation that never change, so that Python can cache them.
    fn setup<'py>(&self, py: Python<'py>) -> Record<'py> {
        let (rule, topology) = self.0.with(py, |life| Ok((life.rule(), life.topology())))?;
        Ok(record!(py,
            rule: rule.to_string(),
            states: rule.states(),
            topology: name_of(topology),
            grid: topology.grid().map(region),
        ))
    }

    fn notes(&self, py: Python, skipped: usize) -> PyResult<Vec<String>> {
        self.0.with(py, |life| Ok(life.note_messages().iter().skip(skipped).map(worded).collect()))
    }

    fn engine(&self, py: Python) -> PyResult<String> {
        self.0.with(py, |life| Ok(life.engine().to_string()))
    }

    fn adapter(&self, py: Python) -> PyResult<Option<String>> {
        self.0.with(py, |life| Ok(life.adapter()))
    }

    fn generation(&self, py: Python) -> PyResult<u64> {
        self.0.with(py, |life| Ok(life.generation()))
    }

    fn seconds(&self, py: Python) -> PyResult<f64> {
        self.0.with(py, |life| Ok(life.stepping_time().as_secs_f64()))
    }

    fn population(&self, py: Python) -> PyResult<u128> {
        self.0.with(py, |life| life.population())
    }

    fn digest(&self, py: Python) -> PyResult<String> {
        self.0.with(py, |life| Ok(life.summary()?.digest().to_string()))
    }

    fn bounds(&self, py: Python) -> PyResult<Option<Region>> {
        self.0.with(py, |life| Ok(life.bounds()?.map(region)))
    }

    /// Returns the bounding box of the cells in any state but 0, including the trails of History and Super rules.
    fn extent(&self, py: Python) -> PyResult<Option<Region>> {
        self.0.with(py, |life| Ok(life.bounds_with_marks()?.map(region)))
    }

    fn advance(&self, py: Python, generations: u64, progress: Progress) -> PyResult<()> {
        self.0.monitored(py, progress, |life, monitor| {
            life.advance_while(generations, |at| monitor.keep_going(at)).map(drop)
        })
    }

    /// Advances until the universe repeats. Returns the period, and the cycle's first generation if that is known.
    fn advance_until_stable(&self, py: Python, cap: u64, progress: Progress) -> PyResult<Option<(u64, Option<u64>)>> {
        let cycle = self
            .0
            .monitored(py, progress, |life, monitor| life.advance_until_stable(cap, |at| monitor.keep_going(at)))?;
        Ok(cycle.map(|cycle| (cycle.period, cycle.stable_from)))
    }

    fn settle(&self, py: Python, cap: u64, progress: Progress) -> PyResult<bool> {
        self.0.monitored(py, progress, |life, monitor| life.settle(cap, |at| monitor.keep_going(at)))
    }

    fn populations<'py>(
        &self,
        py: Python<'py>,
        generations: u64,
        every: u64,
        progress: Progress,
    ) -> PyResult<Bound<'py, PyAny>> {
        let populations = self.0.monitored(py, progress, |life, monitor| {
            life.populations_while(generations, every, |at| monitor.keep_going(at))
        })?;
        counts(py, populations.iter().copied())
    }

    fn measure<'py>(&self, py: Python<'py>, generations: u64, every: u64, progress: Progress) -> Record<'py> {
        let series = self.0.monitored(py, progress, |life, monitor| {
            life.measure_while(generations, every, |at| monitor.keep_going(at))
        })?;
        analysis::series(py, &series)
    }

    fn verify<'py>(&self, py: Python<'py>, generations: u64, progress: Progress) -> Record<'py> {
        let outcome = self
            .0
            .monitored(py, progress, |life, monitor| life.verify_while(generations, |at| monitor.keep_going(at)))?;
        analysis::verification(py, &outcome)
    }

    fn identify<'py>(&self, py: Python<'py>, cap: u64, progress: Progress) -> Record<'py> {
        let identity =
            self.0.monitored(py, progress, |life, monitor| life.identify_while(cap, |at| monitor.keep_going(at)))?;
        analysis::identity(py, &identity.expect("only an exception stops the work"))
    }

    /// Counts the objects in the universe, and calls `progress` with the percentage that is done.
    fn count_objects<'py>(&self, py: Python<'py>, progress: Progress) -> Record<'py> {
        let census = self.0.monitored(py, progress, |life, monitor| {
            life.count_objects_while(|share| monitor.keep_going((100.0 * share) as u64))
        })?;
        analysis::census(py, &census.expect("only an exception stops the work"))
    }

    /// Reads a region into a flat array, row by row.
    fn read<'py>(&self, py: Python<'py>, region: Region, packed: bool) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let read = if packed { gigalife::Simulation::read_bits } else { gigalife::Simulation::read_states };
        Ok(self.0.with(py, |life| read(life, rect(region)?))?.into_pyarray(py))
    }

    /// Writes a 2-D array of states in C order, with its top left at (`x`, `y`).
    fn write(&self, py: Python, x: i64, y: i64, states: PyReadonlyArray2<u8>) -> PyResult<()> {
        let (height, width, states) = (states.shape()[0] as u64, states.shape()[1] as u64, states.as_slice()?);
        self.0.with(py, |life| life.write_states(rect((x, y, width, height))?, states))
    }

    /// Returns the live cells' coordinates as a flat array, in which x and y alternate.
    fn live_cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let cells = self.0.with(py, |life| {
            let mut cells = Vec::new();
            if cells.try_reserve_exact(usize::try_from(2 * life.population()?).unwrap_or(usize::MAX)).is_err() {
                return Ok(None);
            }
            life.live_cells()?.for_each(|cell| cells.extend([cell.x, cell.y]));
            Ok(Some(cells))
        })?;
        Ok(cells.ok_or_else(|| PyMemoryError::new_err("there are too many live cells to list"))?.into_pyarray(py))
    }

    fn picture<'py>(
        &self,
        py: Python<'py>,
        region: Option<Region>,
        scale: Option<f64>,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let frame = self.0.with(py, |life| life.picture(region.map(rect).transpose()?, scale))?;
        frame.pixels.into_flattened().into_pyarray(py).reshape([frame.height, frame.width, 3])
    }

    fn save_picture(&self, py: Python, path: PathBuf, region: Option<Region>, scale: Option<f64>) -> PyResult<()> {
        self.0.with(py, |life| life.save_picture(path, region.map(rect).transpose()?, scale))
    }

    /// Saves the universe or a region, and returns notes on what the file's format could not hold.
    fn save(&self, py: Python, path: PathBuf, region: Option<Region>) -> PyResult<Vec<String>> {
        self.0.with(py, |life| match region {
            Some(region) => life.save_rect(path, rect(region)?),
            None => life.save(path),
        })
    }

    /// Returns the universe as RLE, and notes on what RLE could not hold.
    fn to_rle(&self, py: Python) -> PyResult<(Vec<u8>, Vec<String>)> {
        let mut text = Vec::new();
        let notes = self.0.with(py, |life| life.write_to(&mut text, Format::Rle))?;
        Ok((text, notes))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.0.with(py, |life| life.to_bytes())
    }
}
