//! A test viewer of a universe that runs in a server on another thread. They are joined by a pair of pipes, which a
//! test can slow down, stall, damage or cut.

use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use gigalife_sim::{
    Builder, Result,
    picture::{Frame, Style},
};
use gigalife_testing::{Sandbox, eventually};
use gigalife_view::{
    host::NativeHost,
    viewer::{
        Action, Rescue, Safekeeping, StartOptions, Viewer,
        remote::{Connection, Server, Session, serve},
    },
};

/// The simulated condition of one direction of the link, which decides what happens to the bytes sent through it.
#[derive(Clone, Copy, Default)]
pub enum Weather {
    #[default]
    Fair,
    /// Each byte takes this long.
    Slow(Duration),
    /// The bytes are kept back, and are delivered once the test sets another condition.
    Held,
    /// The bytes are discarded, and the sender gets no error.
    Stalled,
    Cut,
    /// The next chunk of bytes is corrupted in a way that this seed decides. After that the link works normally again.
    Damaging(u64),
}

fn damage(bytes: &mut Vec<u8>, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let at = random.usize(..bytes.len());
    match seed % 4 {
        0 => bytes[at % 8.min(at + 1)] ^= 1 << random.u8(..8),
        1 => drop(bytes.remove(at)),
        2 => bytes.insert(at.min(8), random.u8(11..)),
        _ => bytes.extend_from_within(..),
    }
}

fn link() -> (PipeReader, PipeWriter, Arc<Mutex<Weather>>) {
    let ((mut inner_reader, writer), (reader, mut inner_writer)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let weather = Arc::<Mutex<Weather>>::default();
    let shared = Arc::clone(&weather);
    thread::spawn(move || {
        let mut piece = [0; 4096];
        while let Ok(length @ 1..) = inner_reader.read(&mut piece) {
            let (mut bytes, weather) = (piece[..length].to_vec(), *shared.lock().unwrap());
            match weather {
                Weather::Fair => {}
                Weather::Slow(each) => thread::sleep(each * length as u32),
                Weather::Held => eventually("a change of weather", || {
                    (!matches!(*shared.lock().unwrap(), Weather::Held)).then_some(())
                }),
                Weather::Stalled => bytes.clear(),
                Weather::Cut => return,
                Weather::Damaging(seed) => {
                    damage(&mut bytes, seed);
                    *shared.lock().unwrap() = Weather::Fair;
                }
            }
            if inner_writer.write_all(&bytes).is_err() {
                return;
            }
        }
        // While the link is stalled, keep the pipe open, so that the reader does not learn that the writer has closed
        // it.
        while Arc::strong_count(&shared) > 1 && matches!(*shared.lock().unwrap(), Weather::Stalled) {
            thread::sleep(Duration::from_millis(20));
        }
    });
    (reader, writer, weather)
}

pub struct Far {
    viewer: Viewer,
    session: Session,
    server: JoinHandle<Result<()>>,
    /// The simulated condition of the link from the client to the server, and from the server to the client.
    weather: [Arc<Mutex<Weather>>; 2],
    /// The folder in which the server saves when the link is lost.
    pub sandbox: Sandbox,
}

pub struct Times {
    pub patience: Duration,
    pub long_run: Duration,
}

pub const NEVER: Times = Times { patience: Duration::MAX, long_run: Duration::MAX };

/// The results with which the client and the server ended, and the folder in which the server saves.
pub struct Ended {
    pub client: Result<()>,
    pub server: Result<()>,
    pub sandbox: Sandbox,
}

impl Deref for Far {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.viewer
    }
}

impl DerefMut for Far {
    fn deref_mut(&mut self) -> &mut Viewer {
        &mut self.viewer
    }
}

impl Far {
    /// Opens a paused viewer that draws cells only as alive or dead, and waits for its first picture.
    pub fn paused(builder: Builder, Times { patience, long_run }: Times) -> Self {
        let ((from_client, to_server, there), (from_server, to_client, back)) = (link(), link());
        let sandbox = Sandbox::new();
        let rescue = Rescue { folders: vec![sandbox.path("")], report: drop };
        let safekeeping = Safekeeping { stem: sandbox.path("kept"), long_run };
        let load = move |arguments: Vec<String>| {
            assert_eq!(arguments, ["a b", "", "$c"]);
            Ok((builder.build()?.into_universe(), StartOptions { is_paused: true, ..StartOptions::default() }))
        };
        let server = thread::spawn(move || {
            serve(from_client, to_client, Server { rescue, safekeeping, signal: &|| None, load })
        });
        let connection = Connection::open(from_server, to_server, patience).unwrap();
        let (mut viewer, session) =
            connection.view(NativeHost::new(|| {}), Style::default(), &["a b", "", "$c"].map(String::from));
        viewer.act(Action::Resize([800, 600]));
        let mut far = Self { viewer, session, server, weather: [there, back], sandbox };
        far.until("the first picture", |far| far.view.layers.detail.is_some());
        far
    }

    pub fn set_weather(&self, weather: [Weather; 2]) {
        self.weather.iter().zip(weather).for_each(|(shared, weather)| *shared.lock().unwrap() = weather);
    }

    pub fn turn(&mut self) {
        self.update(Instant::now());
        self.begin_frame(Instant::now());
        self.view.jump();
        self.frame_shown(Duration::ZERO);
        self.update(Instant::now());
    }

    /// Keeps updating the viewer, as a window would for each frame, until `holds` returns true.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        eventually(what, || {
            self.turn();
            let has_happened = holds(self);
            assert!(has_happened || self.failure.is_none(), "{what}: {:?}", self.failure);
            has_happened.then_some(())
        });
    }

    pub fn frame(&self) -> Frame {
        Frame::of(&self.view.layers, &self.view.camera, self.view.style)
    }

    /// Drops the viewer, and waits for the client and the server to end.
    pub fn close(self) -> Ended {
        drop(self.viewer);
        Ended { client: self.session.finish(), server: self.server.join().unwrap(), sandbox: self.sandbox }
    }
}
