//! `lambda-operator status`

mod tree;

use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::object::{
    Exit, Format, Handle, Name, NamespaceFlags, Phase, View, duration, list, with_commands,
};
use super::output::{no_reader, print, print_json, print_while_read, printable_json, tell};
use super::table::table;
use super::terminal::screen;
use crate::model::text::printable;

/// How often a terminal shows the time that is left of a pause.
const REDRAW: Duration = Duration::from_secs(1);

/// Shows what a function serves, and what it waits for.
///
/// It reads the cluster alone. With no name, it lists the functions. With --watch the exit status
/// is 0 once the object is ready, 1 if it is stalled, suspended or deleted, 2 on an error, and 3
/// after the --timeout.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator status orders -n shop --watch")]
pub struct Args {
    /// The name of the LambdaFunction, or lambdalayer/NAME or httpapi/NAME
    #[arg(value_name = "NAME")]
    object: Option<Name>,
    #[command(flatten)]
    flags: NamespaceFlags,
    /// The format
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: Format,
    /// Follow it until it is ready, or cannot become so
    #[arg(short, long, requires = "object")]
    watch: bool,
    /// How long to watch [default: for ever]
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "watch")]
    timeout: Option<Duration>,
    /// List the functions of all namespaces
    #[arg(short = 'A', long, conflicts_with = "object")]
    all_namespaces: bool,
    /// List only the functions with these labels, such as team=shop
    #[arg(short = 'l', long, value_name = "LABELS", conflicts_with = "object")]
    selector: Option<String>,
}

pub async fn run(args: &Args) -> anyhow::Result<Exit> {
    let Some(name) = &args.object else { return print_list(args).await.map(|()| Exit::Yes) };
    let handle = args.flags.handle(name).await?;
    if args.watch {
        return watch(args, &handle).await;
    }
    let view = handle.view(&handle.get().await?).await;
    match args.output {
        Format::Text => print(&tree::render(&view, Timestamp::now()))?,
        Format::Json => print_json(&view)?,
    }
    Ok(Exit::Yes)
}

async fn print_list(args: &Args) -> anyhow::Result<()> {
    let (client, namespace) = args.flags.connect().await?;
    let namespace = if args.all_namespaces { "" } else { &namespace };
    let views = list(&client, namespace, args.selector.as_deref()).await?;
    if args.output == Format::Json {
        return print_json(&json!({"items": views}));
    }
    if views.is_empty() {
        let place = if args.all_namespaces {
            "any namespace".into()
        } else {
            format!("the namespace {namespace}")
        };
        tell(format!("no functions were found in {place}"));
        return Ok(());
    }
    let mut rows = vec![["NAMESPACE", "NAME", "STATUS", "SERVING", "MESSAGE"].map(String::from)];
    rows.extend(views.iter().map(|view| {
        let [namespace, name, message] =
            [&view.namespace, &view.name, &with_commands(&view.message)].map(|it| printable(it));
        [
            namespace,
            name,
            tree::phase(view),
            printable(view.serving.as_deref().unwrap_or("-")),
            message,
        ]
    }));
    if args.all_namespaces {
        return print(&table(&rows));
    }
    print(&table(&rows.into_iter().map(|[_, rest @ ..]| rest).collect::<Vec<_>>()))
}

/// A terminal has the tree drawn again. Anything else gets a line for each change.
async fn watch(args: &Args, handle: &Handle) -> anyhow::Result<Exit> {
    let first = handle.get().await?;
    let deadline = tokio::time::sleep(args.timeout.unwrap_or(Duration::MAX));
    let mut changes = pin!(handle.watch(&first).take_until(deadline));
    let screen = screen().filter(|_| args.output == Format::Text);
    let mut view = handle.view(&first).await;
    let mut printed = String::new();
    let (exit, why) = loop {
        if let Some(screen) = &screen {
            screen.set_message(tree::render(&view, Timestamp::now()));
        } else if let line = line(&view, args.output)?
            && line != printed
        {
            if !print_while_read(line.as_bytes())? {
                return Ok(Exit::NoReader);
            }
            printed = line;
        }
        match view.phase {
            Phase::Ready => break (Exit::Yes, None),
            Phase::Stalled | Phase::Suspended => break (Exit::No, None),
            Phase::Progressing | Phase::Deleting => {}
        }
        let change = tokio::select! {
            change = changes.next() => change,
            () = tokio::time::sleep(REDRAW) => continue,
            () = no_reader() => return Ok(Exit::NoReader),
        };
        match change.transpose()? {
            Some(Some(snapshot)) => view = handle.view(&snapshot).await,
            Some(None) => break (Exit::No, Some("was deleted")),
            None => break (Exit::TimedOut, Some("is not ready at the end of --timeout")),
        }
    };
    if let Some(screen) = screen {
        screen.finish_and_clear();
        print(&tree::render(&view, Timestamp::now()))?;
    }
    if let Some(why) = why {
        tell(format!("{} {why}", first.title()));
    }
    Ok(exit)
}

fn line(view: &View, format: Format) -> anyhow::Result<String> {
    if format == Format::Json {
        return Ok(printable_json(&serde_json::to_string(view)?) + "\n");
    }
    let serving = view.serving.as_ref().map(|it| format!(" [{it}]")).unwrap_or_default();
    Ok(format!(
        "{}: {}\n",
        tree::phase(view),
        printable(&format!("{}{serving}", with_commands(&view.message)))
    ))
}
