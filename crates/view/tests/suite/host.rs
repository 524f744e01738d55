//! The viewer on a host like a web page's: one thread, its own clock, and files in memory.

use std::{
    any::Any,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    task::{Context, Waker},
    time::{Duration, Instant},
};

use futures_lite::future::yield_now;
use gigalife_core::{Error, Format, Result};
use gigalife_sim::{
    Builder, Engine, Pattern, Universe,
    picture::{Frame, Style},
};
use gigalife_testing::*;
use gigalife_view::{
    gallery::Listing,
    host::{Host, IfExists, Job, LocalFuture, SavedFile},
    viewer::{Action, Analysis, Rescue, StartOptions, Viewer},
};

pub fn all() -> Vec<Trial> {
    trials![the_viewer_runs_on_one_thread_with_the_clock_and_files_of_its_host]
}

struct PageHost {
    now: Mutex<Instant>,
    jobs: Mutex<Vec<Box<dyn Job>>>,
    files: Mutex<HashMap<PathBuf, String>>,
}

impl Host for PageHost {
    fn now(&self) -> Instant {
        *self.now.lock().unwrap()
    }

    fn sleep_until(&self, deadline: Instant) -> LocalFuture<'_, ()> {
        Box::pin(async move {
            yield_now().await;
            while self.now() < deadline {
                yield_now().await;
            }
        })
    }

    fn spawn(&self, job: Box<dyn Job>) -> Box<dyn Any> {
        self.jobs.lock().unwrap().push(job);
        Box::new(())
    }

    fn wake_viewer(&self) {}

    fn open(&self, path: PathBuf) -> Result<Builder> {
        Ok(Universe::builder().pattern(self.files.lock().unwrap()[&path].parse()?))
    }

    fn save<'a>(&'a self, universe: &'a Universe, path: &'a Path, _: IfExists) -> LocalFuture<'a, Result<SavedFile>> {
        Box::pin(async move {
            let mut bytes = Vec::new();
            let notes = universe.write_to(&mut bytes, Format::Rle).await?;
            self.files.lock().unwrap().insert(path.into(), String::from_utf8(bytes).unwrap());
            Ok(SavedFile { path: path.into(), notes })
        })
    }

    fn save_screenshot(&self, _: u64, _: &Frame, _: Option<String>) -> Result<PathBuf> {
        Err(Error::invalid("this host keeps no pictures"))
    }

    fn find_file(&self, path: &Path) -> Option<PathBuf> {
        self.files.lock().unwrap().contains_key(path).then(|| path.into())
    }

    fn list_folder(&self, _: Option<&Path>) -> Result<Listing> {
        Err(Error::invalid("this host has no folders"))
    }
}

fn the_viewer_runs_on_one_thread_with_the_clock_and_files_of_its_host() {
    let files = Mutex::new([("glider.rle".into(), "bo$2bo$3o!".into())].into());
    let host = Arc::new(PageHost { now: Mutex::new(Instant::now()), jobs: Mutex::default(), files });
    let mut tasks = Vec::new();
    let mut pass_a_millisecond = || {
        tasks.extend(host.jobs.lock().unwrap().drain(..).map(|job| job()));
        tasks.retain_mut(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        *host.now.lock().unwrap() += Duration::from_millis(1);
        tasks.len()
    };
    let load =
        async || Ok((Universe::builder().engine(Engine::Sparse).build_universe().await?, StartOptions::default()));
    let rescue = Rescue { folders: vec!["rescued".into()], report: |outcome| drop(outcome.unwrap()) };
    let mut viewer = Viewer::start(host.clone(), Style::default(), rescue, load);
    // At the default speed of 30 generations a second, the glider runs for 60 generations.
    for (action, milliseconds) in [
        (Action::Resize([80, 60]), 100),
        (Action::Open("glider.rle".into()), 100),
        (Action::Save("start.rle".into()), 10),
        (Action::ToggleRunning, 2025),
        (Action::ToggleRunning, 10),
        (Action::Analyse(Analysis::Identify), 200),
        (Action::Save("end.rle".into()), 10),
        (Action::SelectAll, 10),
        (Action::Clear, 10),
    ] {
        viewer.act(action);
        for _ in 0..milliseconds {
            pass_a_millisecond();
            viewer.update(host.now());
            viewer.frame_shown(Duration::ZERO);
        }
    }
    assert_eq!(viewer.findings.identity.take().unwrap().identity.apgcode.as_deref(), Some("xq4_153"));
    drop(viewer);
    assert!((0..100).any(|_| pass_a_millisecond() == 0), "the runner has not ended");

    let saved = |name: &str| host.files.lock().unwrap()[Path::new(name)].parse::<Pattern>().unwrap();
    assert_eq!(set(saved("end.rle").cells()), set(saved("start.rle").cells().map(|cell| cell.moved(15, 15))));
    assert_eq!(saved("rescued/gigalife-60-unsaved.rle").population(), 0);
}
