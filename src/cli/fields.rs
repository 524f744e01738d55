//! Builds the JSON object that `--json` prints for a result.

use std::fmt;

use gigalife_core::{Rect, Result, escape};
use gigalife_cpu::Count;
use gigalife_sim::{Simulation, universe::Outline};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

pub fn rect_as_json(rect: &Rect) -> Value {
    json!({ "x": rect.x(), "y": rect.y(), "width": rect.width(), "height": rect.height() })
}

pub struct Fields {
    /// The population is kept apart from the other fields, since it may need more than the 64 bits that a JSON
    /// [`Value`] holds.
    pub population: u128,
    /// A JSON object of the other fields. Its `population` is null, and only marks where the real one is printed.
    pub others: Value,
}

impl Fields {
    /// Collects the fields that every result has.
    pub fn of(simulation: &Simulation) -> Result<Self> {
        let Outline { population, bounds, digest } = simulation.outline()?;
        let (generation, stepping_time) = (simulation.generation(), simulation.stepping_time());
        let count = Count { generation, population, bounds, digest, stepping_time, ..Count::default() };
        Ok(Self::blank(simulation).filled(&count))
    }

    /// Collects the fields that do not depend on the cells, and leaves the others null.
    pub fn blank(simulation: &Simulation) -> Self {
        let mut others = json!({
            "generation": null,
            "population": null,
            "bounds": null,
            "digest": null,
            "rule": simulation.header().rule_field(),
            "engine": simulation.engine().name(),
            "adapter": simulation.adapter(),
            "seconds": null,
        });
        if let Some(split) = simulation.split() {
            others["ranks"] = split.ranks().into();
        }
        Self { population: 0, others }
    }

    /// Returns a copy with the generation, population, bounds, digest and time filled in from `count`, which must have
    /// been taken with bounds and digest.
    pub fn filled(&self, count: &Count) -> Self {
        let mut fields = Self { population: count.population, others: self.others.clone() };
        fields.add("generation", count.generation);
        fields.add("bounds", count.bounds.as_ref().map(rect_as_json));
        fields.add("digest", count.digest.map(|digest| digest.to_string()));
        fields.add("seconds", count.stepping_time.as_secs_f64());
        fields
    }

    pub fn add(&mut self, name: &str, value: impl Into<Value>) {
        self.others[name] = value.into();
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        for (name, value) in self.others.as_object().into_iter().flatten() {
            if name == "population" {
                object.serialize_entry(name, &self.population)?;
            } else {
                object.serialize_entry(name, value)?;
            }
        }
        object.end()
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escape::in_json(&serde_json::to_string(self).map_err(|_| fmt::Error)?))
    }
}
