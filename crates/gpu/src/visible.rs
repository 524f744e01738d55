//! Works out which cards this process was given, from the variables that CUDA, ROCm, Level Zero and Slurm use.
//!
//! Graphics APIs ignore these variables, so without this a job would take cards that belong to other jobs.

use std::cmp::Reverse;

const NVIDIA: u32 = 0x10de;
pub const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

const SLURM: [&str; 2] = ["SLURM_STEP_GPUS", "SLURM_JOB_GPUS"];
const CUDA: &str = "CUDA_VISIBLE_DEVICES";
const ROCR: &str = "ROCR_VISIBLE_DEVICES";
const HIP: &str = "HIP_VISIBLE_DEVICES";
const ORDINAL: &str = "GPU_DEVICE_ORDINAL";
const LEVEL_ZERO: &str = "ZE_AFFINITY_MASK";

/// The facts that identify the physical card behind a wgpu adapter.
#[derive(Clone, Debug)]
pub struct Identity {
    /// The card's maker, as a PCI vendor, or `None` for a software adapter.
    pub vendor: Option<u32>,
    pub backend: wgpu::Backend,
    pub is_discrete: bool,
    /// The card's PCI address, such as `0000:3b:00.0`, or nothing if the API does not give one that can be trusted.
    pub address: String,
    /// The UUID by which the maker's tools know the card, in lower-case hexadecimal digits, or nothing.
    pub uuid: String,
    pub model: u32,
    pub memory: u64,
}

/// One physical card, as the indices of its wgpu adapters under one graphics API. It has several adapters if several
/// drivers serve it.
type Card = Vec<usize>;

/// Looks up an environment variable.
type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn from_environment(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

/// Describes, for an error message, the environment variables that restrict this process's cards, if any are set.
pub fn limits_on_cards() -> Option<String> {
    let names = [CUDA, ROCR, HIP, ORDINAL, LEVEL_ZERO].into_iter().chain(SLURM);
    let set: Vec<String> = names.filter_map(|name| Some(format!("{name}='{}'", from_environment(name)?))).collect();
    (!set.is_empty()).then(|| format!("cards are limited by {}", set.join(" and ")))
}

/// Returns the indices of the adapters that this process may use. Cards that are listed in a variable such as
/// `CUDA_VISIBLE_DEVICES` come in the order of that list.
pub fn visible(adapters: &[Identity], variables: Variables) -> Vec<usize> {
    let kind = |index: usize| (adapters[index].vendor, adapters[index].backend);
    let of_kind = |wanted| (0..adapters.len()).filter(|&index| kind(index) == wanted).collect::<Vec<_>>();
    let mut kept = Vec::new();
    for first in (0..adapters.len()).filter(|&index| of_kind(kind(index))[0] == index) {
        let (vendor, backend) = kind(first);
        let (own, on_vulkan) = (of_kind((vendor, backend)), of_kind((vendor, wgpu::Backend::Vulkan)));
        if backend == wgpu::Backend::Vulkan || on_vulkan.is_empty() {
            kept.extend(given(adapters, own, variables));
        } else if given(adapters, on_vulkan.clone(), variables).len() == on_vulkan.len() {
            // Only Vulkan says which physical card an adapter is. So another API's adapters are kept only if none of
            // this maker's cards is hidden, since any of them might be the hidden card.
            kept.extend(own);
        }
    }
    kept
}

/// Returns those of the adapters `own` that variables such as `CUDA_VISIBLE_DEVICES` allow. All of `own` must have the
/// same maker and graphics API.
fn given(adapters: &[Identity], mut own: Vec<usize>, variables: Variables) -> Vec<usize> {
    let Some(vendor) = own.first().and_then(|&first| adapters[first].vendor) else { return own };
    let (lists, of_job) = (lists_for(vendor, adapters, variables), SLURM.into_iter().find_map(variables));
    if lists.is_empty() && of_job.is_none() {
        // With no restriction, the driver's order is kept, since it starts with the card that the user or desktop
        // prefers.
        return own;
    }
    own.sort_by_key(|&index| (!adapters[index].is_discrete, &adapters[index].address));
    let is_same_card = |&left: &usize, &right: &usize| {
        !adapters[left].address.is_empty() && adapters[left].address == adapters[right].address
    };
    let all: Vec<Card> = own.chunk_by(is_same_card).map(<[usize]>::to_vec).collect();

    // Slurm's own variables number all the cards of the machine. But if a cgroup confines the job, the driver lists
    // only the job's cards, and variables such as `CUDA_VISIBLE_DEVICES` number those from 0. So Slurm's list is
    // applied only if the driver shows more cards than it names.
    let unconfined = of_job.as_deref().filter(|list| numbers_in(list) < all.len());
    let mut cards = unconfined.map_or(all.clone(), |list| named(adapters, &all, list));
    if vendor == NVIDIA && of_job.is_none() && variables("CUDA_DEVICE_ORDER").as_deref() != Some("PCI_BUS_ID") {
        // CUDA numbers the fastest model first, by a guess that it does not publish. Memory stands in for speed here.
        let of_model = |model| own.iter().map(|&index| &adapters[index]).filter(move |other| other.model == model);
        cards.sort_by_key(|card| Reverse(of_model(adapters[card[0]].model).map(|other| other.memory).max()));
    }
    for (nth, list) in lists.iter().enumerate() {
        let on_machine = named(adapters, &all, list);
        let is_by_machine = unconfined.is_some() && nth == 0 && !on_machine.is_empty();
        cards = if is_by_machine && on_machine.iter().all(|card| cards.contains(card)) {
            on_machine
        } else {
            named(adapters, &cards, list)
        };
    }
    cards.concat()
}

/// Returns the values of the variables, such as `CUDA_VISIBLE_DEVICES`, that restrict one maker's cards. Each is a list
/// of cards, and its numbers index the cards that the list before it has left.
fn lists_for(vendor: u32, adapters: &[Identity], variables: Variables) -> Vec<String> {
    match vendor {
        NVIDIA => Vec::from_iter(variables(CUDA)),
        AMD => {
            // AMD's HIP obeys `CUDA_VISIBLE_DEVICES` too, but if there is an NVIDIA card the variable is meant for that
            // card.
            let has_nvidia = adapters.iter().any(|adapter| adapter.vendor == Some(NVIDIA));
            let of_hip = variables(HIP).or(variables(CUDA).filter(|_| !has_nvidia)).or(variables(ORDINAL));
            let mut lists: Vec<String> = variables(ROCR).into_iter().chain(of_hip).collect();
            // Slurm sets ROCm's and HIP's variables to the same list. Applying it twice would pick the wrong cards.
            lists.dedup();
            lists
        }
        // Intel's Level Zero treats an empty `ZE_AFFINITY_MASK` as no restriction.
        INTEL => Vec::from_iter(variables(LEVEL_ZERO).filter(|mask| !mask.is_empty())),
        _ => Vec::new(),
    }
}

fn numbers_in(list: &str) -> usize {
    list.split(',').filter(|entry| entry.trim().parse::<usize>().is_ok()).count()
}

/// Returns the cards that a list names, by number or by the start of a UUID. As in CUDA, the list ends at the first
/// entry that names no single card, such as `-1`, `NoDevFiles` or nothing at all.
fn named(adapters: &[Identity], cards: &[Card], list: &str) -> Vec<Card> {
    let find = |entry: &str| {
        let Some(start) = entry.strip_prefix("GPU-").or(entry.strip_prefix("MIG-")) else {
            // Level Zero writes a part of card 1 as `1.0`.
            return cards.get(entry.split('.').next()?.parse::<usize>().ok()?);
        };
        let start = start.replace('-', "").to_lowercase();
        let has_it = |card: &&Card| card.iter().any(|&index| adapters[index].uuid.starts_with(&start));
        let mut found = cards.iter().filter(has_it);
        found.next().filter(|_| !start.is_empty() && found.next().is_none())
    };
    let mut found: Vec<Card> = Vec::new();
    for card in list.split(',').map(str::trim).map_while(find) {
        if !found.contains(card) {
            found.push(card.clone());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use wgpu::Backend::{Gl, Vulkan};

    use super::*;

    fn card(vendor: u32, bus: u8) -> Identity {
        let (address, uuid) = (format!("0000:{bus:02x}:00.0"), format!("ab{bus:02x}f937d72c4106c12f20bd9faed9f6"));
        // Cards of one model report slightly different amounts of memory.
        let memory = (80 << 30) + u64::from(bus);
        Identity { vendor: Some(vendor), backend: Vulkan, is_discrete: true, address, uuid, model: 1, memory }
    }

    /// Four cards, which the driver does not list in the order of their addresses.
    fn four(vendor: u32) -> Vec<Identity> {
        [0x30, 0x10, 0x20, 0xa0].map(|bus| card(vendor, bus)).into()
    }

    #[track_caller]
    fn check(adapters: &[Identity], cases: &[(&str, &[usize])]) {
        for &(settings, expected) in cases {
            let find = |name: &str| {
                settings.split(';').find_map(|setting| Some(setting.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
            };
            assert_eq!(visible(adapters, &find), expected, "{settings}");
        }
    }

    #[test]
    fn cuda_names_cards_by_their_place_on_the_bus_or_by_uuid() {
        let cases: &[(&str, &[usize])] = &[
            ("", &[0, 1, 2, 3]),
            ("CUDA_VISIBLE_DEVICES=0", &[1]),
            ("CUDA_VISIBLE_DEVICES=3, 2", &[3, 0]),
            ("CUDA_VISIBLE_DEVICES=1,1", &[2]),
            ("CUDA_VISIBLE_DEVICES=0,2,-1,1", &[1, 0]),
            ("CUDA_VISIBLE_DEVICES=4,0", &[]),
            ("CUDA_VISIBLE_DEVICES=", &[]),
            ("CUDA_VISIBLE_DEVICES=NoDevFiles", &[]),
            ("CUDA_VISIBLE_DEVICES=GPU-ab20f937-d72c-4106-c12f-20bd9faed9f6,GPU-ABA0", &[2, 3]),
            ("CUDA_VISIBLE_DEVICES=GPU-ab", &[]),
            ("CUDA_VISIBLE_DEVICES=MIG-c7384736-a75d", &[]),
            ("ROCR_VISIBLE_DEVICES=;ZE_AFFINITY_MASK=1", &[0, 1, 2, 3]),
        ];
        check(&four(NVIDIA), cases);
        check(&[card(NVIDIA, 1)], &[("CUDA_VISIBLE_DEVICES=GPU-", &[])]);
    }

    #[test]
    fn cuda_numbers_the_best_model_first_unless_it_is_told_not_to() {
        let cases: &[(&str, &[usize])] = &[
            ("CUDA_VISIBLE_DEVICES=0", &[1]),
            ("CUDA_VISIBLE_DEVICES=0;CUDA_DEVICE_ORDER=FASTEST_FIRST", &[1]),
            ("CUDA_VISIBLE_DEVICES=0;CUDA_DEVICE_ORDER=PCI_BUS_ID", &[0]),
            ("CUDA_VISIBLE_DEVICES=0;SLURM_JOB_GPUS=0,1", &[0]),
        ];
        check(&[Identity { model: 2, memory: 2 << 30, ..card(NVIDIA, 1) }, card(NVIDIA, 2)], cases);
    }

    #[test]
    fn hip_numbers_the_cards_that_rocr_has_left() {
        let cases: &[(&str, &[usize])] = &[
            ("ROCR_VISIBLE_DEVICES=2,3", &[0, 3]),
            ("ROCR_VISIBLE_DEVICES=2,GPU-ab10;HIP_VISIBLE_DEVICES=1", &[1]),
            ("ROCR_VISIBLE_DEVICES=2;CUDA_VISIBLE_DEVICES=2;GPU_DEVICE_ORDINAL=2", &[0]),
            ("HIP_VISIBLE_DEVICES=0;CUDA_VISIBLE_DEVICES=1", &[1]),
            ("CUDA_VISIBLE_DEVICES=1", &[2]),
            ("GPU_DEVICE_ORDINAL=3", &[3]),
            ("ROCR_VISIBLE_DEVICES=", &[]),
        ];
        check(&four(AMD), cases);
        check(&[card(AMD, 1), card(NVIDIA, 2)], &[("CUDA_VISIBLE_DEVICES=", &[0])]);
    }

    #[test]
    fn level_zero_names_cards_or_their_parts() {
        check(&four(INTEL), &[("ZE_AFFINITY_MASK=1.0,1.1,3", &[2, 3]), ("ZE_AFFINITY_MASK=", &[0, 1, 2, 3])]);
    }

    #[test]
    fn a_slurm_job_keeps_to_its_cards_on_a_machine_that_shows_them_all() {
        let cases: &[(&str, &[usize])] = &[
            ("SLURM_JOB_GPUS=2,3", &[0, 3]),
            ("SLURM_JOB_GPUS=2,3;SLURM_STEP_GPUS=3", &[3]),
            ("SLURM_JOB_GPUS=1,2;CUDA_VISIBLE_DEVICES=1,2", &[2, 0]),
            ("SLURM_STEP_GPUS=2,3;CUDA_VISIBLE_DEVICES=3", &[3]),
            // Card 0 is not one of the job's, so CUDA's numbers must count from the job's first card. That happens when
            // a cgroup confines the job, but the Vulkan driver still lists every card.
            ("SLURM_JOB_GPUS=1,2;CUDA_VISIBLE_DEVICES=0,1", &[2, 0]),
            ("SLURM_JOB_GPUS=2;CUDA_VISIBLE_DEVICES=0", &[0]),
            ("SLURM_JOB_GPUS=2;CUDA_VISIBLE_DEVICES=3", &[]),
            ("SLURM_JOB_GPUS=2;CUDA_VISIBLE_DEVICES=GPU-ab10", &[]),
            ("SLURM_STEP_GPUS=NoDevFiles", &[]),
        ];
        check(&four(NVIDIA), cases);
    }

    #[test]
    fn a_control_group_renumbers_the_cards_of_a_job() {
        let cases: &[(&str, &[usize])] = &[
            ("SLURM_JOB_GPUS=5,7", &[0, 1]),
            ("SLURM_JOB_GPUS=5,7;CUDA_VISIBLE_DEVICES=0,1", &[0, 1]),
            ("SLURM_STEP_GPUS=1,2;CUDA_VISIBLE_DEVICES=1", &[1]),
        ];
        check(&[card(NVIDIA, 5), card(NVIDIA, 7)], cases);
    }

    #[test]
    fn a_hidden_card_does_not_come_back_through_another_driver_or_api() {
        let on_gl = Identity { backend: Gl, address: String::new(), uuid: String::new(), ..card(AMD, 0) };
        let software = Identity { vendor: None, ..on_gl.clone() };
        let cases: &[(&str, &[usize])] = &[
            ("ROCR_VISIBLE_DEVICES=0", &[0, 2, 5]),
            ("ROCR_VISIBLE_DEVICES=1,0", &[1, 3, 0, 2, 4, 5]),
            ("ROCR_VISIBLE_DEVICES=;SLURM_JOB_GPUS=", &[5]),
        ];
        check(&[card(AMD, 1), card(AMD, 2), card(AMD, 1), card(AMD, 2), on_gl.clone(), software], cases);
        check(&[on_gl], &[("ROCR_VISIBLE_DEVICES=0", &[0]), ("ROCR_VISIBLE_DEVICES=1", &[])]);
    }
}
