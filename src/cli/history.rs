//! `lambda-operator history`

use console::Style;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::object::{Exit, Format, ObjectArgs, place_of};
use super::output::{print, print_json, tell};
use super::table::{short_duration, table};
use crate::api::status::Release;
use crate::model::digest::Digest;
use crate::model::problem::listing;
use crate::model::text::printable;

/// Lists the last releases of a function, newest first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator history orders -n shop")]
pub struct Args {
    #[command(flatten)]
    object: ObjectArgs,
}

pub async fn run(args: &Args) -> anyhow::Result<Exit> {
    let snapshot = args.object.function().await?.get().await?;
    let releases = &snapshot.status.history;
    if args.object.output == Format::Json {
        print_json(&json!({"history": releases}))?;
    } else if releases.is_empty() {
        tell(format!("{} has no release yet: {}", snapshot.title(), snapshot.standing().message));
    } else {
        let head = ["VERSION", "CODE", "AGE", "OUTCOME", "CHANGED", "SOURCE"].map(String::from);
        let rows: Vec<_> = [head].into_iter().chain(releases.iter().map(row)).collect();
        print(&table(&rows))?;
    }
    Ok(Exit::Yes)
}

fn row(release: &Release) -> [String; 6] {
    let digest = release.code_sha256.as_ref().and_then(|it| it.parse::<Digest>().ok());
    let code = digest.map(|digest| digest.short(12));
    let age = release.at.as_ref().map(|at| short_duration(Timestamp::now().duration_since(at.0)));
    let outcomes = release.aliases.iter().map(|alias| {
        let colour = match alias.outcome.as_str() {
            "Serving" => Style::new().green(),
            "RollingOut" => Style::new().yellow(),
            "Rejected" | "RolledBack" | "Reverted" => Style::new().red(),
            _ => Style::new(),
        };
        format!("{}: {}", printable(&alias.name), colour.apply_to(printable(&alias.outcome)))
    });
    let source = release.source.as_ref().map(|source| {
        let place = place_of(&source.uri, code.as_deref().unwrap_or_default());
        source.revision.as_ref().map_or(place.into(), |revision| format!("{place} {revision}"))
    });
    let cells = [
        printable(&release.version),
        code.unwrap_or_default(),
        age.unwrap_or_default(),
        outcomes.collect::<Vec<_>>().join(", "),
        printable(&listing(&release.changed)),
        printable(&source.unwrap_or_default()),
    ];
    cells.map(|cell| if cell.is_empty() { "-".into() } else { cell })
}
