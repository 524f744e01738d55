//! Detects a dead MPI rank, and forwards a signal caught by any rank to rank 0.
//!
//! Rank 0 exchanges heartbeats with every other rank. The MPI thread sends them, so a long step does not delay them.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use parking_lot::Mutex;
use signal_hook::{consts::SIGTERM, low_level::raise};

use super::place::Place;

const HEARTBEAT: Duration = Duration::from_millis(100);
pub const USUAL_PATIENCE: Duration = Duration::from_secs(60);

/// Once SIGTERM has arrived, a rank is reported after only this much silence. A launcher that has lost a rank sends
/// SIGTERM to the others and may kill them a second later, so the report cannot wait for the usual timeout. The job
/// goes on after the report, in case the rank is only slow and there is time to save.
const PATIENCE_AFTER_SIGTERM: Duration = Duration::from_millis(700);

/// A heartbeat with this byte says that its sender is aborting the job, so no other rank should report the sender as
/// dead.
pub const GIVING_UP: u8 = u8::MAX;

/// Callbacks from the program, since the library neither prints nor catches signals itself.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub caught_signal: fn() -> Option<u8>,
    /// Installs signal handlers on the ranks other than 0, which must stay alive while rank 0 saves and ends the job.
    pub catch_signals: fn(),
    pub report: fn(&str),
    /// Changes the settings of each engine before it starts. Tests make a rank's device fail this way.
    pub adjust_settings: fn(&mut gigalife_sim::universe::Settings),
}

pub struct Watchdog {
    rank: usize,
    peers: Vec<usize>,
    /// How long each peer has been silent. A peer is removed once it has said goodbye.
    silences: BTreeMap<usize, Duration>,
    last_heartbeat: Instant,
    /// When this process last resumed from a suspension so long that other ranks may have taken it for dead.
    woke: Option<Instant>,
    patience: Duration,
    hooks: Hooks,
    failure_hint: Arc<Mutex<String>>,
    /// Whether this rank may still print that a peer has died. Only rank 0 and one stand-in for it may, once each.
    may_report: bool,
}

impl Watchdog {
    pub fn patience() -> Result<Duration> {
        let Ok(text) = std::env::var("GIGALIFE_MPI_TIMEOUT") else { return Ok(USUAL_PATIENCE) };
        let seconds = text.trim().parse::<u32>().ok().filter(|&seconds| seconds > 0);
        let patience = seconds.map(|seconds| Duration::from_secs(seconds.into()));
        patience
            .ok_or_else(|| Error::invalid(format!("GIGALIFE_MPI_TIMEOUT must be whole seconds above 0, not '{text}'")))
    }

    pub fn new(place: &Place, patience: Duration, hooks: Hooks, failure_hint: Arc<Mutex<String>>) -> Self {
        let peers: Vec<usize> = if place.rank == 0 { (1..place.ranks).collect() } else { vec![0] };
        let speaks = [0, place.deputy].contains(&place.rank);
        Self {
            rank: place.rank,
            silences: peers.iter().map(|&peer| (peer, Duration::ZERO)).collect(),
            peers,
            last_heartbeat: Instant::now(),
            woke: None,
            // Only rank 0 and one stand-in for it (the deputy) report a dead peer. The other ranks wait twice as long
            // before they abort the job, so that the report is printed first.
            patience: if speaks { patience } else { 2 * patience },
            hooks,
            failure_hint,
            may_report: speaks,
        }
    }

    pub fn peers(&self) -> Vec<usize> {
        self.peers.clone()
    }

    /// If a heartbeat is due, returns its byte: the signal that this rank has caught, or 0.
    pub fn heartbeat_if_due(&mut self) -> Option<u8> {
        if self.last_heartbeat.elapsed() < HEARTBEAT {
            return None;
        }
        if self.last_heartbeat.elapsed() > self.patience / 2 {
            self.woke = Some(Instant::now());
        }
        self.last_heartbeat = Instant::now();
        // A peer's silence is counted in this rank's own heartbeats and not by the clock, so that suspending the whole
        // job causes no timeout.
        self.silences.values_mut().for_each(|silence| *silence += HEARTBEAT);
        Some((self.hooks.caught_signal)().unwrap_or(0))
    }

    pub fn heard(&mut self, peer: usize, signal: u8) {
        self.silences.entry(peer).and_modify(|silence| *silence = Duration::ZERO);
        if signal == GIVING_UP {
            self.may_report = false;
        } else if self.rank == 0 && signal != 0 && (self.hooks.caught_signal)().is_none() {
            // The result is ignored, since `raise` fails only for a number that is not a signal.
            let _ = raise(signal.into());
        }
    }

    pub fn heard_goodbye(&mut self, peer: usize) {
        self.silences.remove(&peer);
    }

    pub fn has_all_goodbyes(&self) -> bool {
        self.silences.is_empty()
    }

    /// Whether a peer has been silent past the timeout. The failure has been reported by the time this returns true.
    pub fn has_given_up(&mut self) -> bool {
        let Some((peer, &silence)) = self.silences.iter().max_by_key(|&(_, silence)| silence) else { return false };
        let is_to_blame = self.woke.is_some_and(|woke| woke.elapsed() < self.patience);
        let is_ending =
            (self.hooks.caught_signal)() == Some(SIGTERM as u8) && silence >= PATIENCE_AFTER_SIGTERM && !is_to_blame;
        if (is_ending || silence >= self.patience) && std::mem::take(&mut self.may_report) {
            let failure_hint = self.failure_hint.lock();
            (self.hooks.report)(&format!("rank {peer} has stopped answering; {failure_hint}"));
        }
        silence >= self.patience
    }
}
