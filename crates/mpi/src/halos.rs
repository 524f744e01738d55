//! Exchanges halos between ranks. Before each pass (a batch of generations), a rank sends only those pieces of its edge
//! rows that have changed.
//!
//! So a boundary where nothing happens costs a message of one byte, and the tiles on both sides can still be skipped.
//! Halos go through main memory, since wgpu cannot hand a card's memory to MPI.

use std::collections::{BTreeMap, BTreeSet};

use gigalife_core::{Point, Rect, Result, cells::Bitmap};

use super::{
    division::Division,
    link::{Link, Topic},
    messages::{Piece, decode, encode},
};

/// Halos are sent in pieces this many cells wide, since a GPU pads its downloads to that width anyway.
const PIECE_WIDTH: usize = 4096;

struct Outgoing {
    receiver: usize,
    shift: i64,
    /// The cells last sent for this piece, which the receiver still has.
    sent: Piece,
}

#[derive(Default)]
pub struct Halos {
    /// The rectangles of this rank's rows that other ranks need as halos, in the same order as `outgoing`.
    pub edges: Vec<Rect>,
    outgoing: Vec<Outgoing>,
    senders: BTreeSet<usize>,
    planes: usize,
}

impl Halos {
    pub fn new(division: &Division, rank: usize, depth: i64, planes: usize) -> Self {
        let senders = division.routes_to(rank, depth).iter().map(|route| route.sender).collect();
        let mut halos = Self { senders, planes, ..Self::default() };
        for receiver in 0..division.slabs.len() {
            for route in division.routes_to(receiver, depth).into_iter().filter(|route| route.sender == rank) {
                for edge in
                    Rect::spanning(division.slabs[rank].columns(), route.rows).pieces(PIECE_WIDTH, depth as usize)
                {
                    let sent = Piece::empty(edge.moved(0, route.shift));
                    halos.outgoing.push(Outgoing { receiver, shift: route.shift, sent });
                    halos.edges.push(edge);
                }
            }
        }
        halos
    }

    /// Sends the pieces of this rank's edge rows that have changed. A rank that failed to read those rows calls this
    /// with an empty list, since its neighbours would otherwise wait for ever.
    pub fn send(&mut self, link: &mut Link, edges: Vec<Bitmap>, renews: bool) {
        let mut messages: BTreeMap<usize, Vec<&Piece>> =
            self.outgoing.iter().map(|to| (to.receiver, Vec::new())).collect();
        for (outgoing, bitmap) in self.outgoing.iter_mut().zip(edges) {
            let piece = Piece::of(&bitmap.moved(Point::new(0, outgoing.shift)), self.planes);
            if piece != outgoing.sent || renews && !piece.is_empty() {
                outgoing.sent = piece;
                messages.entry(outgoing.receiver).or_default().push(&outgoing.sent);
            }
        }
        messages.into_iter().for_each(|(receiver, pieces)| link.send(receiver, Topic::Halos, encode(&pieces)));
    }

    pub fn receive(&self, link: &mut Link) -> Result<Vec<Bitmap>> {
        let mut changes = Vec::new();
        for &sender in &self.senders {
            let pieces: Vec<Piece> = decode(&link.receive(sender, Topic::Halos)?)?;
            changes.extend(pieces.iter().map(Piece::to_bitmap));
        }
        Ok(changes)
    }
}
