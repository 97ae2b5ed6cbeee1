//! Opens the inputs, so that Ctrl-C is heard even while a pipe is silent.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use hadrix::files::{Input, ReadError};

const BLOCK_LEN: usize = 64 << 10;
const BLOCKS_AHEAD: usize = 16;
/// How long a wait for a pipe goes on before it looks whether it should stop.
const PATIENCE: Duration = Duration::from_millis(50);

/// Once `stop` is set, reading from a pipe fails instead of waiting.
pub fn open(path: &Path, stop: &Arc<AtomicBool>) -> Result<Box<dyn Read>, ReadError> {
    let input = Input::new(path);
    let failure = |cause| input.error(cause);
    if input.is_file() {
        return Ok(Box::new(input.open().map_err(failure)?));
    }
    let ((sender, blocks), owned) = (mpsc::sync_channel(BLOCKS_AHEAD), path.to_owned());
    // The thread may wait for ever, even to open a named pipe, so it is never joined.
    let work = move || pump(&owned, &sender).or_else(|cause| sender.send(Err(cause)));
    std::thread::Builder::new().spawn(work).map_err(failure)?;
    Ok(Box::new(Pipe { blocks, block: Cursor::default(), stop: stop.clone() }))
}

fn pump(path: &Path, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut input = Input::new(path).open()?;
    let mut buffer = vec![0; BLOCK_LEN];
    loop {
        match input.read(&mut buffer) {
            Ok(count) if count == 0 || sender.send(Ok(buffer[..count].to_vec())).is_err() => return Ok(()),
            Err(cause) if cause.kind() != io::ErrorKind::Interrupted => return Err(cause),
            _ => {}
        }
    }
}

struct Pipe {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: Cursor<Vec<u8>>,
    stop: Arc<AtomicBool>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 {
            match self.blocks.recv_timeout(PATIENCE) {
                Ok(block) => self.block = Cursor::new(block?),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) if self.stop.load(Ordering::Relaxed) => {
                    return Err(io::Error::other("interrupted"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.block.read(buffer)
    }
}
