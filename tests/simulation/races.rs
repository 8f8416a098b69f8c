//! Orders of events that only a virtual clock can bring about exactly.

use std::time::Duration;

use fake_aws::zip_of;
use serde_json::json;
use testkit::{inline, running_file, with};
use tokio::time::sleep;

use super::simulate;
use super::world::World;

#[test]
fn a_failed_upload_just_after_our_update_is_not_called_running() {
    simulate(1, async {
        let w = World::new();
        w.apply("fn", inline("one"));
        w.until("the function", |w| w.is_ready("fn")).await;
        w.apply("fn", with(inline("one"), json!({"timeout": 9})));
        w.until("the update", |w| w.aws.count("UpdateFunctionConfiguration") == 1).await;

        w.aws.fail_upload("fn", &zip_of(&[("app.py", "by hand")]));

        w.until("the repair", |w| w.is_ready("fn")).await;
        assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");
        w.finish();
    });
}

#[test]
fn a_tag_is_removed_that_left_the_spec_before_aws_showed_the_function() {
    simulate(2, async {
        let w = World::new();
        w.aws.quirks(|quirks| quirks.invisible_after_create = Duration::from_secs(3));
        w.apply("fn", with(inline("one"), json!({"tags": {"team": "a"}})));
        sleep(Duration::from_secs(1)).await;

        w.apply("fn", inline("one"));

        w.until("the function", |w| w.is_ready("fn")).await;
        assert!(w.aws.function("fn").unwrap()["Tags"]["team"].is_null());
    });
}
