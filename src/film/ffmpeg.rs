//! Writes MP4 and WebM by piping raw frames to the installed `ffmpeg`. Like every other output, the video is written to
//! a temporary file, which replaces the target once it is complete.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStderr, Command, Stdio},
    sync::OnceLock,
    thread::JoinHandle,
};

use gigalife_core::{Error, ErrorKind, Result, output::OutputFile};
use gigalife_sim::picture::Frame;

/// Converts to the 4:2:0 chroma that players need, in BT.709, and tags the video so. Untagged, its colours could shift:
/// ffmpeg converts by BT.601 by default, while players guess the colour space from the video's size. The tags are given
/// twice, since newer versions of ffmpeg take them from the frames, and older ones from the options.
const COLOUR_OPTIONS: &str = "\
    -vf scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd+full_chroma_inp,format=yuv420p,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

const TRIAL_SIDE: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    WebM,
}

/// An ffmpeg encoder and its quality options. The default quality would smear a soup, whose detail is a pixel wide.
#[derive(Clone, Copy)]
pub struct Encoder {
    name: &'static str,
    options: &'static str,
}

impl Encoder {
    fn fast_if_live(self, is_live: bool) -> Self {
        if is_live && self.name == "libx264" { Self { options: "-crf 17 -preset ultrafast", ..self } } else { self }
    }
}

impl Container {
    /// Returns the encoders to try for this container, the best first.
    fn encoders(self) -> [Encoder; 2] {
        match self {
            Self::Mp4 => [
                Encoder { name: "libx264", options: "-crf 15 -preset fast" },
                // Every build of ffmpeg has the mpeg4 encoder, though browsers do not play its output.
                Encoder { name: "mpeg4", options: "-q:v 2" },
            ],
            Self::WebM => [
                Encoder { name: "libvpx-vp9", options: "-crf 18 -b:v 0 -cpu-used 4 -row-mt 1" },
                Encoder { name: "libvpx", options: "-crf 6 -qmax 16 -b:v 200M -cpu-used 4" },
            ],
        }
    }

    fn options(self, can_seek: bool) -> &'static str {
        match self {
            // An MP4 with its index at the start plays while it downloads.
            Self::Mp4 if can_seek => "-f mp4 -movflags +faststart",
            Self::Mp4 => "-f mp4 -movflags +frag_keyframe+empty_moov",
            Self::WebM => "-f webm",
        }
    }

    /// Returns the best encoder that can encode a trial frame. An encoder that ffmpeg lists does not always work.
    pub fn encoder(self) -> Result<Encoder> {
        static FOUND: [OnceLock<Encoder>; 2] = [OnceLock::new(), OnceLock::new()];
        let found = &FOUND[self as usize];
        if let Some(&encoder) = found.get() {
            return Ok(encoder);
        }
        let mut failures = Vec::new();
        for encoder in self.encoders() {
            let mut trial = Process::start(command(encoder, [TRIAL_SIDE; 2], 30.0).args(["-f", "null", "-"]))?;
            match trial.write(&[0; (3 * TRIAL_SIDE * TRIAL_SIDE) as usize]).and_then(|()| trial.wait()) {
                Ok(()) => return Ok(*found.get_or_init(|| encoder)),
                Err(error) => failures.push(format!("with {}, {error}", encoder.name)),
            }
        }
        Err(failure(format!("there is no usable encoder: {}", failures.join("; "))))
    }
}

fn failure(message: String) -> Error {
    Error::new(ErrorKind::Write, message)
}

/// Returns an ffmpeg command that lacks only its output arguments.
fn command(encoder: Encoder, [width, height]: [u32; 2], fps: f64) -> Command {
    let Encoder { name, options } = encoder;
    // Without -xerror, some versions of ffmpeg exit with 0 after failing to write the end of the file.
    let arguments = format!(
        "-hide_banner -loglevel error -xerror -y \
         -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i pipe:0 \
         {COLOUR_OPTIONS} -c:v {name} {options}"
    );
    let mut command = Command::new("ffmpeg");
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    // In a process group of its own, ffmpeg does not get the terminal's Ctrl-C, and ends only when its input does.
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        command.process_group(0);
        // SAFETY: the closure calls only functions that are safe between `fork` and `exec`.
        unsafe { command.pre_exec(block_stop_signals) };
    }
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW,
        );
    }
    command
}

/// Blocks, in the ffmpeg process, the signals that end a run. systemd and Slurm signal every process of a job, so
/// ffmpeg would stop while gigalife is still sending the last frames. Ignoring the signals is not enough, since ffmpeg
/// sets its own handlers.
#[cfg(unix)]
fn block_stop_signals() -> io::Result<()> {
    // SAFETY: zeros are a valid `sigset_t`, and the calls touch only that set and this process's mask.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1] {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
    }
    Ok(())
}

/// A running ffmpeg process, which is killed when this is dropped.
struct Process {
    child: Child,
    /// A thread that reads ffmpeg's standard error, so that ffmpeg never blocks on a full pipe.
    error_reader: Option<JoinHandle<Option<String>>>,
}

/// Returns the first line of ffmpeg's error output, which often has the cause, and the last line.
fn error_summary(messages: ChildStderr) -> Option<String> {
    let lines = BufReader::new(messages).split(b'\n').map_while(io::Result::ok);
    let mut lines = lines.map(|line| String::from_utf8_lossy(&line).trim().to_owned()).filter(|line| !line.is_empty());
    let first = lines.next()?;
    Some(match lines.last() {
        Some(last) => format!("{first} ... {last}"),
        None => first,
    })
}

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => failure(
                "video needs ffmpeg, which is not on the PATH: install it, or write a .gif or frames such as f%05d.png"
                    .into(),
            ),
            _ => failure(format!("cannot start ffmpeg: {cause}")),
        })?;
        let error_reader = child.stderr.take().map(|messages| std::thread::spawn(|| error_summary(messages)));
        Ok(Self { child, error_reader })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.child.stdin.as_mut().is_some_and(|input| input.write_all(bytes).is_ok()) {
            return Ok(());
        }
        // ffmpeg's own error message says more than a broken pipe does.
        self.wait()?;
        Err(failure("ffmpeg ended before the last frame".into()))
    }

    /// Closes ffmpeg's input, and waits for it to finish.
    fn wait(&mut self) -> Result<()> {
        let status = self.child.wait().map_err(|cause| failure(format!("cannot wait for ffmpeg: {cause}")))?;
        match self.error_reader.take().and_then(|reader| reader.join().ok()?) {
            _ if status.success() => Ok(()),
            Some(line) => Err(failure(format!("ffmpeg failed ({status}): {line}"))),
            None => Err(failure(format!("ffmpeg failed ({status})"))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both calls do nothing if ffmpeg has already been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Video {
    /// Fields are dropped in order, so ffmpeg is killed before its unfinished file is removed.
    process: Process,
    file: OutputFile,
    path: PathBuf,
}

impl Video {
    pub fn start(path: &Path, container: Container, size: [u32; 2], fps: f64, is_live: bool) -> Result<Self> {
        let about = |error: Error| error.about(path.display());
        let mut command = command(
            container.encoder().map_err(about)?.fast_if_live(is_live),
            size.map(|side| side.next_multiple_of(2)),
            fps,
        );
        let file = OutputFile::create(path)?;
        match &file {
            OutputFile::Replacing(replacement) => {
                // With `file:` in front, ffmpeg cannot take a file name for an option or for another protocol.
                let mut url = OsString::from("file:");
                url.push(replacement.get_ref().path());
                command.args(container.options(true).split(' ')).arg(url);
            }
            OutputFile::Direct(pipe) => {
                let pipe = pipe.get_ref().try_clone().map_err(Error::write).map_err(about)?;
                command.args(container.options(false).split(' ')).arg("pipe:1").stdout(pipe);
            }
        }
        Ok(Self { process: Process::start(&mut command).map_err(about)?, file, path: path.to_owned() })
    }

    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        let written = if frame.width.is_multiple_of(2) && frame.height.is_multiple_of(2) {
            self.process.write(frame.pixels.as_flattened())
        } else {
            self.process.write(with_even_sides(frame).as_flattened())
        };
        written.map_err(|error| error.about(self.path.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.process.wait().map_err(|error| error.about(self.path.display()))?;
        self.file.commit(&self.path)
    }
}

/// Pads a frame to the even sides that 4:2:0 video needs, by repeating the last column and row. A black border would
/// show as a line.
fn with_even_sides(frame: &Frame) -> Vec<[u8; 3]> {
    let mut pixels = Vec::with_capacity((frame.width + 1) * (frame.height + 1));
    for y in 0..frame.height.next_multiple_of(2) {
        let row = &frame.pixels[y.min(frame.height - 1) * frame.width..][..frame.width];
        pixels.extend_from_slice(row);
        pixels.extend_from_slice(&row[frame.width / 2 * 2..]);
    }
    pixels
}
