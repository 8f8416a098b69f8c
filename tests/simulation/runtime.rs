//! What stands around the controllers: one object or watch that goes wrong harms nothing else.

use std::time::Duration;

use testkit::{inline, running_file};
use tokio::time::sleep;

use super::simulate;
use super::wires::Mishap;
use super::world::World;

#[test]
fn a_reconcile_that_panics_or_hangs_harms_no_other_and_can_run_again() {
    simulate(1, async {
        let w = World::new();
        for (name, mishap) in [("panics", Mishap::Panic), ("hangs", Mishap::Hang)] {
            w.state().mishaps.insert(format!("lambdafunctions/{name}"), mishap);
            w.apply(name, inline("one"));
        }
        w.apply("sound", inline("one"));

        w.until("the sound one", |w| w.is_ready("sound")).await;
        assert_eq!(w.aws.function_names(), ["sound"]);
        assert!(w.log().contains("a reconcile panicked"), "{}", w.log());

        let took = w.until("the others", |w| w.is_ready("panics") && w.is_ready("hangs")).await;
        assert!(took < Duration::from_secs(35), "{took:?}");
    });
}

#[test]
fn a_watch_that_panics_starts_again_and_catches_up() {
    simulate(2, async {
        let w = World::new();
        w.apply("edited", inline("one"));
        w.apply("removed", inline("one"));
        w.until("both", |w| w.is_ready("edited") && w.is_ready("removed")).await;

        w.state().cluster.make_watches_panic();
        w.apply("edited", inline("two"));
        w.apply("added", inline("one"));
        w.state().cluster.functions.remove("removed");

        let took = w.until("the changes", |w| w.is_ready("edited") && w.is_ready("added")).await;
        assert!(took < Duration::from_secs(5), "{took:?}");
        assert_eq!(running_file(&w.aws, "edited", "app.py"), "two");
        assert!(w.log().contains("the watch of lambdafunctions panicked"), "{}", w.log());
        assert!(w.metrics().contains(r#"ready="True",reason="Synced"} 2"#), "{}", w.metrics());
    });
}

#[test]
fn the_operators_own_writes_trigger_nothing() {
    simulate(3, async {
        let w = World::new();
        w.apply("fn", inline("one"));
        w.until("the function", |w| w.is_ready("fn")).await;
        sleep(Duration::from_secs(30)).await;

        // One reconcile that creates it, and one that confirms it.
        assert_eq!(w.aws.count("GetFunction"), 2);
    });
}
