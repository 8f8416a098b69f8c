//! `scripts/sandbox`, as the reader of a page of the docs uses it.

use std::fmt::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use regex::Regex;
use tempfile::TempDir;

use super::{Output, binary, eventually, root, run};

/// What differs from one run to the next: ids, times, ages, ports and the width of columns.
const CHANGING: &str = concat!(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\dT[\d:.]+Z",
    r"|\b(\d+m)?\d+s\b|localhost:\d+",
);
const MARK: &str = "\n@@ ";

pub struct Sandbox {
    child: Child,
    /// The reader's working folder is in it.
    folder: TempDir,
}

impl Sandbox {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let env = folder.path().join("env");
        let mut script = Command::new(root().join("scripts/sandbox"));
        script.args(["--program", &binary(), "--env"]).arg(&env).stdout(Stdio::null());
        let mut sandbox = Self { child: script.spawn().unwrap(), folder };
        eventually("the sandbox", async || {
            assert_eq!(sandbox.child.try_wait().unwrap(), None);
            std::fs::read_to_string(&env).ok().filter(|text| text.contains("export PATH")).map(drop)
        })
        .await;
        sandbox
    }

    /// Runs a script of bash, in a shell that points at the sandbox.
    pub async fn run(&self, script: &str) -> Output {
        let folder = self.folder.path().display();
        let start = format!(". '{folder}/env'; export XDG_CACHE_HOME='{folder}/cache'");
        run(
            "bash",
            &["-c", &format!("{start}; mkdir -p '{folder}/work'; cd '{folder}/work'\n{script}")],
            "",
        )
        .await
    }

    /// Does what a page says, in one shell, and fails where it sees anything else than the page
    /// shows. It returns how many commands it ran.
    ///
    /// A block with a `title="PATH"` is a file to save. A `console` block has commands after `$ `,
    /// each with its output, in which `…` stands for any text. A command may fail only if the next
    /// is `echo $?`.
    pub async fn follow(&self, page: &str) -> usize {
        let mut script = String::new();
        let mut expected = Vec::new();
        for block in page.split("```").skip(1).step_by(2) {
            let (info, text) = block.split_once('\n').unwrap();
            if let Some((_, title)) = info.split_once("title=") {
                let folder = Path::new(title.trim_matches('"')).with_file_name(".");
                writeln!(script, "mkdir -p {}; cat > {title} <<'END'\n{text}END", folder.display())
                    .unwrap();
            } else if info == "console" {
                for step in format!("\n{text}").split("\n$ ").skip(1) {
                    let (command, output) = step.split_once('\n').unwrap_or((step, ""));
                    let run = format!("(exit ${{last:-0}}); {{ {command}; }} 2>&1; last=$?");
                    writeln!(script, "{run}; printf '{MARK}%s{MARK}' $last").unwrap();
                    expected.push((command.to_owned(), output.to_owned()));
                }
            }
        }
        let printed = self.run(&format!("set -o pipefail\n{script}")).await.ok();
        let printed: Vec<_> = printed.split(MARK).collect();
        assert_eq!(printed.len(), 2 * expected.len() + 1);
        let mut faults = String::new();
        for (at, (command, output)) in expected.iter().enumerate() {
            let (seen, status) = (printed[2 * at], printed[2 * at + 1]);
            let may_fail = expected.get(at + 1).is_some_and(|(next, _)| next == "echo $?");
            if !fits(output, seen) || (status != "0" && !may_fail) {
                writeln!(faults, "$ {command}\n{seen}[exit status {status}]").unwrap();
            }
        }
        assert!(faults.is_empty(), "the page shows something else than:\n{faults}");
        expected.len()
    }
}

fn fits(shown: &str, seen: &str) -> bool {
    let changing = Regex::new(CHANGING).unwrap();
    let plain = |text: &str| {
        changing.replace_all(text, "_").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let parts: Vec<_> = shown.split('…').map(|part| regex::escape(&plain(part))).collect();
    Regex::new(&format!("^{}$", parts.join(".*"))).unwrap().is_match(&plain(seen))
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let stop = Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status();
        if stop.is_ok() {
            let _ = self.child.wait();
        }
    }
}
