//! A command that goes on while its test does something else.

use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

use super::DEADLINE;

/// Runs its arguments on a terminal of 200 columns, and copies what they show to its own output.
const ON_A_TERMINAL: &str = "import fcntl, os, pty, struct, sys, termios
child, terminal = pty.fork()
if not child:
    fcntl.ioctl(1, termios.TIOCSWINSZ, struct.pack('HHHH', 50, 200, 0, 0))
    os.execv(sys.argv[1], sys.argv[1:])
try:
    while shown := os.read(terminal, 65536):
        os.write(1, shown)
except OSError:
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))";

/// What a command's output is connected to.
#[derive(Clone, Copy)]
pub enum Screen {
    Pipe,
    /// It gets standard error too.
    Terminal,
}

impl Screen {
    pub(super) fn command(self, program: &str) -> Command {
        let Self::Terminal = self else { return Command::new(program) };
        let mut python = Command::new(super::paths::program("python3"));
        python.args(["-c", ON_A_TERMINAL, program]);
        python
    }
}

pub struct Running {
    child: Child,
    stdout: Option<ChildStdout>,
    printed: Vec<u8>,
}

impl Running {
    pub(super) fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().unwrap();
        Self { stdout: child.stdout.take(), child, printed: Vec::new() }
    }

    /// Returns all that it has printed, once that has `text` in it.
    pub async fn wait_for(&mut self, text: &str) -> String {
        loop {
            let printed = String::from_utf8_lossy(&self.printed).into_owned();
            if printed.contains(text) {
                return printed;
            }
            assert!(self.read_more().await, "it has ended without {text:?}: {printed}");
        }
    }

    /// As `head` does.
    pub fn stop_reading(&mut self) {
        self.stdout = None;
    }

    /// Returns its exit status, and all that it has printed.
    pub async fn end(mut self) -> (i32, String) {
        while self.read_more().await {}
        (self.child.wait().await.unwrap().code().unwrap(), String::from_utf8(self.printed).unwrap())
    }

    /// Returns its exit status, and fails if it has said anything on standard error.
    pub async fn end_quietly(self) -> i32 {
        let output = timeout(DEADLINE, self.child.wait_with_output()).await.unwrap().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        output.status.code().unwrap()
    }

    async fn read_more(&mut self) -> bool {
        let read =
            timeout(DEADLINE, self.stdout.as_mut().unwrap().read_buf(&mut self.printed)).await;
        let printed = || String::from_utf8_lossy(&self.printed);
        read.unwrap_or_else(|_| panic!("it is silent after: {}", printed())).unwrap() > 0
    }
}
