//! The structs shared with the kernels. Each has a twin of the same name in `shaders/`, which documents its fields.

use bytemuck::{Pod, Zeroable};

/// The workgroup size of every kernel except the two that list the tiles to step and that step them.
pub const INVOCATIONS: u32 = 64;

/// Each tile has a word that holds its population, above this many flags that say where it last changed. See
/// `shaders/tile_summary.wgsl`.
pub const FLAG_BITS: u32 = 5;

macro_rules! twins {
    ($($name:ident in $file:literal { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $(pub $field: $type),* }
        )*

        /// Each struct's name, the shader source that declares its twin, and its fields.
        #[cfg(test)]
        const TWINS: &[(&str, &str, &[&str])] = &[$((
            stringify!($name),
            include_str!(concat!("../../../../shaders/", $file)),
            &[$(concat!(stringify!($field), ": ", stringify!($type))),*],
        )),*];
    };
}

twins! {
    BandInfo in "band.wgsl" {
        width: u32,
        height: u32,
        columns: u32,
        folds: u32,
        fold_shift: u32,
        top: u32,
        rows: u32,
        halo: u32,
        tiles_across: u32,
        tiles_down: u32,
        tile_columns: u32,
        tile_rows: u32,
        rows_above: u32,
        whole_height: u32,
    }
    StepJob in "pass.wgsl" {
        section: u32,
        first: u32,
        side: u32,
        generations: u32,
        parity: u32,
        pass_index: u32,
        is_listed: u32,
        again: u32,
    }
    PlanJob in "plan.wgsl" {
        left: u32,
        right: u32,
        first_workgroup: u32,
        side: u32,
        number: u32,
        differs: u32,
        recounts: u32,
        pass_index: u32,
        first_dispatch: u32,
        band_tiles: u32,
        section_tiles: u32,
        band_sections: u32,
    }
    Tally in "tally.wgsl" {
        planned: u32,
        listed: u32,
        not_left: u32,
        not_top: u32,
        right: u32,
        bottom: u32,
        stepped: u32,
        unchanged: u32,
        broken_subgroups: u32,
        occupied: u32,
        population_low: u32,
        population_high: u32,
    }
    MeasureJob in "measure.wgsl" {
        first: u32,
        end: u32,
        workgroups: u32,
        side: u32,
        pass_index: u32,
        changes: u32,
        bounds: u32,
        digest: u32,
        only_odd: u32,
        has_flags: u32,
        left_low: u32,
        left_high: u32,
        top_low: u32,
        top_high: u32,
    }
    Measure in "measure.wgsl" {
        workgroups: u32,
        tiles_read: u32,
        births_low: u32,
        births_high: u32,
        deaths_low: u32,
        deaths_high: u32,
        population_low: u32,
        population_high: u32,
        not_left: u32,
        not_top: u32,
        right: u32,
        bottom: u32,
        digest_first: u32,
        digest_second: u32,
    }
    RimJob in "rim.wgsl" { first: u32, count: u32, depth: u32 }
    SoupJob in "soup.wgsl" {
        first: u32,
        count: u32,
        first_key: u32,
        second_key: u32,
        threshold: u32,
        left: u32,
        columns: u32,
        top: u32,
        soup_x: u32,
        soup_y: u32,
    }
    SummaryJob in "summarise.wgsl" {
        first: u32,
        count: u32,
        side: u32,
        left_low: u32,
        left_high: u32,
        top_low: u32,
        top_high: u32,
    }
    FingerprintJob in "fingerprint.wgsl" { first: u32, count: u32, side: u32, left: u32, top: u32 }
    DensityJob in "density.wgsl" {
        first: u32,
        count: u32,
        left: u32,
        columns: u32,
        top: u32,
        first_in_band: u32,
        merge: u32,
        first_group: u32,
        groups_across: u32,
        columns_before: u32,
        rows_before: u32,
        side: u32,
    }
    TintsJob in "tints.wgsl" {
        first: u32,
        count: u32,
        left: u32,
        columns: u32,
        top: u32,
        first_in_band: u32,
        level: u32,
        side: u32,
    }
}

#[cfg(test)]
mod tests {
    /// Every field is one word, so the same fields in the same order are the same layout.
    #[test]
    fn each_struct_has_the_fields_of_its_twin() {
        for (name, source, fields) in super::TWINS {
            let (_, rest) = source.split_once(&format!("struct {name} {{")).expect(name);
            let lines = rest.lines().take_while(|line| *line != "}").map(str::trim);
            let declared = lines.filter(|line| line.ends_with(',') && !line.starts_with("//"));
            let declared: Vec<String> =
                declared.map(|line| line.replace("atomic<u32>", "u32").replace(',', "")).collect();
            assert_eq!(declared, *fields, "{name}");
        }
    }
}
