//! Everything that talks to Kubernetes: objects and their status, Events, discovery and watches.
//!
//! Two sorts of object appear here. The operator's *own* objects are those that it reconciles:
//! functions, layers and accounts. An *input* is an object that one of those reads, such as a
//! Secret. An input is *foreign* if its kind is known only once a spec names it, as the kinds of
//! references and of Flux's sources are.

pub mod connect;
mod dependents;
mod discovery;
mod event;
mod fetch;
mod key;
mod metadata;
mod object;
mod reader;
mod references;
mod request;
mod stored;
mod watch;

pub use self::dependents::{Address, Dependents};
pub use self::discovery::{Discovery, cluster_uid};
pub use self::event::publish;
pub use self::fetch::Fetcher;
pub use self::key::{ObjectKey, ObjectKind};
pub use self::metadata::Metadata;
pub use self::object::Object;
pub use self::reader::Reader;
pub use self::references::ClusterReferences;
pub use self::request::{api, call};
pub use self::stored::{Stored, for_each_of_kind, for_each_stored};
pub use self::watch::{Watch, Watches, WatchesInUse};
