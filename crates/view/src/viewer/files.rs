//! Lists folders and checks whether files exist, for the side panel. Under `--remote` the files are on the other
//! machine, so the answers come later.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
};

use gigalife_core::Result;

use super::{Viewer, messages::Command};
use crate::gallery::Listing;

#[derive(Default)]
pub struct FileAnswers {
    /// The last path whose existence the remote machine was asked about, and its answer once that has come.
    found: RefCell<Option<(PathBuf, Option<bool>)>>,
    listing: RefCell<Option<Result<Listing>>>,
}

impl FileAnswers {
    pub(super) fn found(&mut self, path: &Path, exists: bool) {
        if let Some((_, answer)) = self.found.get_mut().as_mut().filter(|(asked, _)| asked == path) {
            *answer = Some(exists);
        }
    }

    pub(super) fn listed(&mut self, listing: Result<Listing>) {
        *self.listing.get_mut() = Some(listing);
    }
}

impl Viewer {
    /// Whether a file exists, or `None` until the remote side has answered.
    pub(super) fn file_exists(&self, path: &Path) -> Option<bool> {
        if !self.is_remote {
            return Some(self.host.find_file(path).is_some());
        }
        let mut found = self.files.found.borrow_mut();
        found.take_if(|(asked, _)| asked != path);
        let ask = || {
            self.link.send_uncounted(Command::FindFile(path.into()));
            (path.into(), None)
        };
        found.get_or_insert_with(ask).1
    }

    /// Drops the cached answer to whether a file exists, since a save or another program may have changed it.
    pub(super) fn forget_found_file(&self) {
        self.files.found.take();
    }

    /// Asks for a listing, which [`take_listing`](Self::take_listing) returns when it is ready.
    pub(super) fn list_folder(&self, folder: Option<&Path>) {
        if self.is_remote {
            self.link.send_uncounted(Command::ListFolder(folder.map(Path::to_owned)));
        } else {
            self.files.listing.replace(Some(self.host.list_folder(folder)));
        }
    }

    pub(super) fn take_listing(&self) -> Option<Result<Listing>> {
        self.files.listing.take()
    }
}
