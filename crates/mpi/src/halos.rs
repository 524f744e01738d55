//! A slab's edges go out at the start of each pass, in pieces, and only those pieces that have changed.
//!
//! So a quiet seam costs a message of one byte, and wakes no tile on either side.

use std::collections::{BTreeMap, BTreeSet};

use gigalife_core::{Point, Rect, Result, cells::Bitmap};

use super::{
    division::Division,
    link::{Link, Topic},
    messages::{Piece, decode, encode},
};

/// A GPU's downloads are padded to rows this wide anyway.
const PIECE_WIDTH: usize = 4096;

struct Outgoing {
    receiver: usize,
    shift: i64,
    /// What the receiver has there.
    sent: Piece,
}

#[derive(Default)]
pub struct Halos {
    /// The slab's own cells that others see, each with where it goes.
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

    /// Takes the cells of the `edges`. A rank that could not read them gives none, so that nobody waits for it.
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
