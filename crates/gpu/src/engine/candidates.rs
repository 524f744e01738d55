//! The configurations of the step kernel that are worth timing on each kind of adapter.

use super::{KernelConfig, rule_source::Gates};

/// The number of tiles needed to keep a large card busy: one for each of an H100's 528 warp schedulers.
const LARGE_CARD: u32 = 528;

/// The workgroup size on an adapter with no subgroups. It matches the widest common SIMD width, so no SIMD lane idles.
const WORKGROUP_LANES: u32 = 64;

/// The narrowest subgroup worth using. Each of its lanes holds a few rows of a tile, so with fewer lanes most of the
/// rows would be halo.
pub const FEWEST_LANES: u32 = 8;

/// The tile sizes to time, each as (128-cell texels in a row, rows that one GPU thread holds, generations stepped
/// between loading a tile and storing it). Tall tiles waste least work on halos. Medium tiles leave enough registers
/// for three or four subgroups to take turns while waiting for memory. Small tiles are numerous enough to keep a large
/// card busy on a medium grid. There, more generations in a dispatch give the host time to record the next dispatch.
const SIZES: [(u32, u32, u32); 10] = [
    (2, 14, 12),
    (2, 8, 12),
    (1, 8, 12),
    (2, 12, 24),
    (2, 6, 12),
    (1, 12, 12),
    (1, 4, 12),
    (1, 2, 12),
    (1, 8, 24),
    (1, 5, 24),
];

/// Up to this side of grid, a large card steps 12 generations faster than the host can record the dispatch for them.
/// Kernels that step more generations in a dispatch are then preferred.
const MEDIUM_SIDE: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
    Apple,
}

impl Vendor {
    pub const ALL: [Self; 4] = [Self::Nvidia, Self::Amd, Self::Intel, Self::Apple];

    /// The vendor's name as it appears in adapter names, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nvidia => "nvidia",
            Self::Amd => "amd",
            Self::Intel => "intel",
            Self::Apple => "apple",
        }
    }

    /// Identifies a vendor by PCI id, or by the adapter's name, since Metal gives no id.
    pub fn of(id: u32, name: &str) -> Option<Self> {
        match id {
            0x10de => Some(Self::Nvidia),
            0x1002 => Some(Self::Amd),
            0x8086 => Some(Self::Intel),
            _ => Self::ALL.into_iter().find(|vendor| name.to_lowercase().starts_with(vendor.name())),
        }
    }

    pub fn usual_subgroup_size(self) -> u32 {
        match self {
            Self::Nvidia | Self::Apple => 32,
            Self::Amd => 64,
            Self::Intel => 16,
        }
    }

    /// The most 32-bit words of cells that one GPU thread can hold, with registers left to step them. NVIDIA and AMD
    /// give a thread about 256 registers, Apple 128, and Intel 64 at its usual subgroup size.
    fn most_words(self) -> u32 {
        match self {
            Self::Nvidia | Self::Amd => 126,
            Self::Apple => 72,
            Self::Intel => 40,
        }
    }
}

/// What is known about an adapter before any kernel is timed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Card {
    pub vendor: Option<Vendor>,
    /// The subgroup size that kernels really get, if they can use subgroups.
    pub subgroup_size: Option<u32>,
    pub is_software: bool,
    /// The adapter uses Direct3D's old compiler, FXC, which can take minutes over a large kernel.
    pub compiles_slowly: bool,
}

impl Card {
    fn shuffling_lanes(&self) -> Option<u32> {
        self.subgroup_size.filter(|&size| size >= FEWEST_LANES)
    }

    fn gates(&self) -> Gates {
        if self.vendor == Some(Vendor::Nvidia) { Gates::ThreeInput } else { Gates::TwoInput }
    }

    /// The kernel configurations to time on a real card, with the default first.
    pub fn candidates(&self) -> Vec<KernelConfig> {
        let (lanes, shuffles) = (self.shuffling_lanes().unwrap_or(WORKGROUP_LANES), self.shuffling_lanes().is_some());
        let usual = |(texels, rows, depth)| {
            let passes_sums = shuffles && self.vendor == Some(Vendor::Nvidia);
            KernelConfig { gates: self.gates(), passes_sums, ..KernelConfig::new(texels, rows, lanes, depth, shuffles) }
        };
        let mut configs: Vec<KernelConfig> = Vec::new();
        for config in SIZES.into_iter().map(usual).map(|config| config.with_lanes(lanes)) {
            // In a narrow subgroup tiles are short, so `with_lanes` lowers the generations in a dispatch. Two entries
            // of `SIZES` can then give the same configuration.
            if !configs.contains(&config) {
                configs.push(config);
            }
        }
        configs.retain(|config| self.vendor.is_none_or(|vendor| config.words() * config.rows <= vendor.most_words()));
        if self.compiles_slowly {
            configs.sort_by_key(|config| (*config != self.small(), config.words() * config.rows));
        }

        // The last candidates are variants of the default configuration, each with one setting changed.
        let default = configs[0];
        let other_gates = if default.gates == Gates::TwoInput { Gates::ThreeInput } else { Gates::TwoInput };
        configs.push(KernelConfig { gates: other_gates, ..default });
        configs.push(KernelConfig { passes_sums: !default.passes_sums, ..default });
        if shuffles {
            configs.push(KernelConfig { passes_sums: false, ..default.without_shuffles().with_lanes(WORKGROUP_LANES) });
        }
        configs
    }

    /// The kernel configurations to time for a square grid of this side, the most promising first, since tuning may run
    /// out of time. Those that give enough tiles to keep a large card busy come first. On a medium grid, those that
    /// step more than 12 generations in a dispatch come before all others. If the shader compiler is slow, those with
    /// small tiles come first instead.
    pub fn candidates_for(&self, side: u32) -> Vec<KernelConfig> {
        let mut configs = self.candidates();
        if !self.compiles_slowly {
            let starves_card = |config: &KernelConfig| side <= MEDIUM_SIDE && config.depth <= 12;
            configs.sort_by_key(|config| (starves_card(config), LARGE_CARD.saturating_sub(config.tiles_in(side))));
        }
        configs
    }

    /// The configuration for grids so small that compiling takes longer than stepping.
    pub fn small(&self) -> KernelConfig {
        let config = match self.shuffling_lanes() {
            Some(lanes) => KernelConfig::new(1, (64 / lanes).max(4), lanes, 12, true),
            None => KernelConfig::new(1, 4, if self.is_software { 32 } else { WORKGROUP_LANES }, 12, false),
        };
        if self.is_software { config.ordered_for_software() } else { KernelConfig { gates: self.gates(), ..config } }
    }

    /// The configuration for a software adapter, which runs shaders on the CPU. Spilling registers is cheap there and
    /// texture access is slow, so tiles are large and each dispatch advances many generations.
    pub fn for_software(&self) -> KernelConfig {
        match self.shuffling_lanes() {
            Some(lanes) => KernelConfig::new(2, 32, lanes, 24, true).ordered_for_software(),
            None => KernelConfig::new(2, 12, 32, 24, false).ordered_for_software(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn card(vendor: Vendor) -> Card {
        Card { vendor: Some(vendor), subgroup_size: Some(vendor.usual_subgroup_size()), ..Card::default() }
    }

    #[test]
    fn medium_grids_start_from_a_shape_that_fills_a_large_card() {
        let nvidia = card(Vendor::Nvidia);
        for (side, tiles, depth) in [(2048, 264, 24), (4096, 528, 24), (8192, 528, 12)] {
            let first = nvidia.candidates_for(side)[0];
            assert!(first.tiles_in(side) >= tiles && first.depth >= depth, "{side}: {first}");
        }
        assert_eq!(nvidia.candidates_for(16384)[0], nvidia.candidates()[0]);
    }

    #[test]
    fn the_slow_compiler_starts_from_the_small_shape() {
        for vendor in Vendor::ALL {
            let fxc = Card { subgroup_size: None, compiles_slowly: true, ..card(vendor) };
            assert_eq!(fxc.candidates_for(16384)[0], fxc.small());
        }
    }

    #[test]
    fn every_card_tries_both_kinds_of_gate_and_has_sound_tiles() {
        let vendors = Vendor::ALL.map(Some).into_iter().chain([None]);
        for (vendor, size) in vendors.flat_map(|vendor| [0, 4, 8, 16, 32, 64, 128].map(|size| (vendor, size))) {
            let configs = Card { vendor, subgroup_size: Some(size), ..Card::default() }.candidates();
            assert!(
                [Gates::TwoInput, Gates::ThreeInput]
                    .iter()
                    .all(|&gates| configs.iter().any(|config| config.gates == gates))
            );
            for config in configs.iter().flat_map(|config| [10, 50, 200].map(|gates| config.fitted_to_circuit(gates))) {
                assert!(config.depth >= 1 && config.tile_height() >= config.depth, "{config}");
            }
            let names: std::collections::HashSet<String> = configs.iter().map(KernelConfig::to_string).collect();
            assert_eq!(names.len(), configs.len());
        }
    }

    #[test]
    fn vendors_are_told_by_id_or_by_name() {
        assert_eq!(Vendor::of(0x10de, "Tesla T4"), Some(Vendor::Nvidia));
        assert_eq!([Vendor::of(0, "Apple M2"), Vendor::of(0x10005, "llvmpipe")], [Some(Vendor::Apple), None]);
    }
}
