//! The patterns that `bench` runs far ahead with HashLife. The tests read this file too, and check its populations.

/// Each workload is a file in Golly's collection, log2 of the generations to run, and the correct final population.
pub const WORKLOADS: [(&str, u32, u128); 8] = [
    ("HashLife/metapixel-galaxy.mc.gz", 20, 6_835_194),
    ("Life/Miscellaneous/twinprimes.rle", 19, 2_038_905),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 26, 36_606),
    ("HashLife/demonoid-c512-hashlife-friendly.mc.gz", 20, 106_639),
    ("HashLife/linear-propagator-p237228340.mc.gz", 22, 290_152),
    ("HashLife/metacatacryst.mc", 30, 6_493_591_742),
    ("Life/Breeders/switch-engine-ping-pong.rle", 23, 3_798_223),
    ("Life/Puffers/line-puffer-unstable.rle", 14, 29_044),
];
