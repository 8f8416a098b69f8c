//! A view as text: a few lines about the whole, and a tree of its parts.

use console::{Style, style};
use k8s_openapi::jiff::Timestamp;

use crate::cli::object::{
    AliasView, Phase, RolloutView, StageState, Trigger, View, place_of, with_commands,
};
use crate::cli::table::{short_duration, table};
use crate::cli::terminal::wrapped;
use crate::model::problem::listing;
use crate::model::text::printable;
use crate::model::versions::LATEST;

/// What the longest name takes, with the gap after it.
const NAME_COLUMNS: usize = "Warning:   ".len();

/// One line of the tree. Its texts are printable already, and may have colours.
struct Branch {
    label: String,
    detail: String,
    children: Vec<Self>,
}

impl Branch {
    fn new(label: &str, detail: &str) -> Self {
        Self { label: printable(label), detail: printable(detail), children: Vec::new() }
    }

    fn styled(self, style: &Style) -> Self {
        Self { label: style.apply_to(self.label).to_string(), ..self }
    }

    fn with(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    /// Adds its own row, and those of its children. `stem` is what the rows of those start with.
    fn add_rows(&self, start: &str, stem: &str, rows: &mut Vec<[String; 2]>) {
        rows.push([format!("{start}{}", self.label), self.detail.clone()]);
        for (child, count) in self.children.iter().zip(1..) {
            let (fork, on) = if count == self.children.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            child.add_rows(&format!("{stem}{fork}"), &format!("{stem}{on}"), rows);
        }
    }
}

/// Returns the phase in its colour, with the reason where that says more.
pub fn phase(view: &View) -> String {
    let name = <&str>::from(view.phase);
    let says_more = view.phase != Phase::Ready && view.reason != name;
    let text =
        if says_more { format!("{name} ({})", printable(&view.reason)) } else { name.into() };
    let colour = match view.phase {
        Phase::Ready => Style::new().green(),
        Phase::Progressing | Phase::Deleting => Style::new().yellow(),
        Phase::Stalled => Style::new().red(),
        Phase::Suspended => Style::new().blue(),
    };
    colour.apply_to(text).to_string()
}

pub fn render(view: &View, now: Timestamp) -> String {
    let mut head = vec![["Status:".into(), phase(view)]];
    let mut add = |name: &str, text: &str| {
        let names = [format!("{name}:")].into_iter().chain(std::iter::repeat(String::new()));
        head.extend(
            names.zip(wrapped(&printable(&with_commands(text)), NAME_COLUMNS)).map(<[_; 2]>::from),
        );
    };
    add("Message", &view.message);
    view.awaited.iter().for_each(|message| add("Also", message));
    if !view.pending_changes.is_empty() {
        add("Pending", &listing(&view.pending_changes));
    }
    view.warnings.iter().for_each(|warning| add("Warning", warning));

    let mut parts: Vec<_> = view.aliases.iter().map(|it| alias(it, now)).collect();
    if view.arn.is_some() || !view.triggers.is_empty() {
        let triggers = view.triggers.iter().map(trigger).collect();
        parts.push(Branch::new(LATEST, &code(view)).with(triggers));
    } else if view.code.is_some() {
        let version = format!("version {}", view.version.as_deref().unwrap_or_default());
        parts.push(Branch::new(&version, &code(view)));
    } else {
        parts.extend(view.url.iter().map(|url| Branch::new("url", url)));
    }
    if view.role.is_some() || view.role_is_managed {
        let label = if view.role_is_managed { "managed role" } else { "role" };
        parts.push(Branch::new(label, view.role.as_deref().unwrap_or("not made yet")));
    }
    let title = format!("{}/{}", view.namespace, view.name);
    let root = Branch::new(&title, view.arn.as_deref().unwrap_or_default());
    let mut rows = Vec::new();
    root.styled(&Style::new().bold()).with(parts).add_rows("", "", &mut rows);
    format!("{}\n{}", table(&head), table(&rows))
}

fn code(view: &View) -> String {
    let Some(code) = &view.code else { return "no code is confirmed yet".into() };
    view.source.as_ref().map_or(code.clone(), |uri| format!("{code} from {}", place_of(uri, code)))
}

fn alias(alias: &AliasView, now: Timestamp) -> Branch {
    let canary = alias.rollout.as_ref().filter(|it| it.rejected.is_none()).map(|it| &it.version);
    let mut parts = Vec::new();
    for served in &alias.versions {
        let (part, colour) = match canary {
            Some(canary) if *canary == served.version => ("canary", Style::new().yellow()),
            Some(_) => ("stable", Style::new().green()),
            None => ("", Style::new().green()),
        };
        let code = served.code.as_deref().unwrap_or_default();
        let detail = format!("{:<4}  {code}  {part}", format!("{}%", served.percent));
        parts.push(Branch::new(&format!("version {}", served.version), &detail).styled(&colour));
    }
    parts.extend(alias.rollout.as_ref().map(|it| rollout(it, now)));
    parts.extend(alias.triggers.iter().map(trigger));
    let detail = if alias.versions.is_empty() { "not made yet" } else { "" };
    Branch::new(&format!("alias {}", alias.name), detail).with(parts)
}

fn rollout(rollout: &RolloutView, now: Timestamp) -> Branch {
    let version = &rollout.version;
    if let Some(cause) = &rollout.rejected {
        let rejected = Branch::new(&format!("version {version}"), &format!("rejected, as {cause}"));
        return rejected.styled(&Style::new().red());
    }
    let stages = rollout.stages.iter().map(|stage| {
        let (mark, colour) = match stage.state {
            StageState::Done => ('✓', Style::new().green()),
            StageState::Present => ('▸', Style::new().yellow()),
            StageState::Ahead => ('·', Style::new().dim()),
        };
        let left = stage.until.filter(|until| *until > now).map(|until| until.duration_since(now));
        let detail = left.map(|left| format!("{} left", short_duration(left))).unwrap_or_default();
        Branch::new(&format!("{mark} {}", stage.name), &detail).styled(&colour)
    });
    Branch::new(&format!("rollout of version {version}"), "").with(stages.collect())
}

fn trigger(trigger: &Trigger) -> Branch {
    let detail = match (&trigger.url, trigger.detail.split_once(' ')) {
        (Some(url), Some((method, _))) => format!("{method} {url}"),
        (Some(url), None) => format!("{url} ({})", trigger.detail),
        (None, _) => trigger.detail.clone(),
    };
    let mut branch =
        Branch::new(format!("{} {}", trigger.r#type, trigger.name).trim_end(), &detail);
    if trigger.synced == Some(false) {
        branch.detail = format!("{}  {}", branch.detail, style("pending").yellow());
    }
    branch
}
