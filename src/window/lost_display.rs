//! Rescues unsaved edits when the connection to an X server breaks, as at a logout or a dropped `ssh -X`. Xlib then
//! ends the process without running any destructor, so the rescue has to run in Xlib's error handler.

use std::{
    ffi::{c_int, c_void},
    io::Write,
    sync::OnceLock,
    time::{Duration, Instant},
};

type Handler = extern "C" fn(display: *mut c_void) -> c_int;

/// The exit code with which the program reports a failure of the machine.
const EXIT_CODE: c_int = 3;

/// The longest wait for the viewer's stepping thread to quit. It is limited because that thread may itself be waiting
/// for the window's thread.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Tells the viewer's stepping thread to quit, and returns false once it has. One static is enough, since a process
/// opens at most one window.
static QUIT: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> = OnceLock::new();

extern "C" fn on_broken_connection(_display: *mut c_void) -> c_int {
    let started = Instant::now();
    while QUIT.get().is_some_and(|quit| quit()) && started.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(20));
    }
    // Ignore a failed write, since standard error may have closed along with the display.
    let _ = writeln!(std::io::stderr(), "error: the connection to the display was lost");
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it runs no destructors under a GPU driver still in use.
    unsafe { libc::_exit(EXIT_CODE) }
}

/// Makes the viewer quit if the X connection breaks. Under Wayland this does nothing, since winit reports a lost
/// display as an ordinary error.
pub fn quit_before_exit(quit: impl Fn() -> bool + Send + Sync + 'static) {
    QUIT.get_or_init(|| Box::new(quit));
    // SAFETY: the names end in a zero, and with `RTLD_NOLOAD` only a library that winit has loaded is found. The
    // handle is never closed, and the function is called with the signature that Xlib declares for it.
    unsafe {
        let xlib = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let setter = if xlib.is_null() { xlib } else { libc::dlsym(xlib, c"XSetIOErrorHandler".as_ptr()) };
        if !setter.is_null() {
            std::mem::transmute::<*mut c_void, extern "C" fn(Handler) -> *mut c_void>(setter)(on_broken_connection);
        }
    }
}
