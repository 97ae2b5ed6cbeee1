//! Lets a long command finish its output when it is asked to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What shells give for a command that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

static SEEN: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on, Ctrl-C or a batch system's SIGTERM sets the flag. A second one ends the program at once.
pub fn watch() -> Arc<AtomicBool> {
    let install = || {
        let seen = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // Without a handler the signal still ends the program, only less tidily.
            let _ = flag::register_conditional_shutdown(signal, EXIT_STATUS.into(), seen.clone())
                .and_then(|_| flag::register(signal, seen.clone()));
        }
        seen
    };
    SEEN.get_or_init(install).clone()
}

/// Makes a write beyond `ulimit -f` an error, like one to a full disk. Otherwise a signal ends the program with no
/// message, and its temporary files stay.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Whether Ctrl-C or SIGTERM has come.
pub fn seen() -> bool {
    SEEN.get().is_some_and(|seen| seen.load(Ordering::Relaxed))
}
