//! A bucket's one document, of which all but the function's own entries is someone else's.

use super::*;

const QUEUE: &str = "<QueueConfiguration>\n  <Id>a &amp; b &#233;</Id><Queue>arn:aws:sqs:eu-west-1:111122223333:audit</Queue>\
    <Event>s3:ObjectRemoved:*</Event></QueueConfiguration>";
const FLAG: &str = "<EventBridgeConfiguration/>";
const UNKNOWN: &str = "<PipeConfiguration future=\"yes\"><Id>new</Id><Pipe><![CDATA[a<b]]></Pipe></PipeConfiguration>";

/// Adds to the document as someone else would.
fn add(aws: &fake_aws::FakeAws, entry: &str) {
    let document = aws.notification_xml("uploads");
    let end = "</NotificationConfiguration>";
    let start = document.strip_suffix(end).unwrap_or("<NotificationConfiguration>");
    aws.set_notification_xml("uploads", &format!("{start}{entry}{end}"));
}

fn of_a_stranger(prefix: &str) -> String {
    format!(
        "<CloudFunctionConfiguration><Id>stranger</Id>\
         <CloudFunction>arn:aws:lambda:eu-west-1:111122223333:function:gone</CloudFunction>\
         <Event>s3:ObjectCreated:Put</Event><Filter><S3Key><FilterRule><Name>Prefix</Name>\
         <Value>{prefix}</Value></FilterRule></S3Key></Filter></CloudFunctionConfiguration>"
    )
}

fn with_strangers(w: &World) {
    w.aws.add_external(fake_aws::External::Queue, "audit");
    add(&w.aws, &[QUEUE, FLAG, UNKNOWN].concat());
}

fn assert_strangers_stay(w: &World) {
    for put in w.aws.calls_to("PutBucketNotificationConfiguration") {
        assert_mentions(put.body.as_str().unwrap(), &[QUEUE, FLAG, UNKNOWN]);
    }
}

/// terraform-provider-aws#23951 and aws-cdk#29653
#[test]
fn twenty_functions_in_two_namespaces_change_one_bucket_at_once() {
    story(async |w| {
        with_strangers(w);
        w.aws.on_any().delay(Duration::from_millis(50));
        let id = |n: usize| Id::new(FUNCTIONS, ["one", "two"][n % 2], &format!("fn-{n}"));
        for round in ["a", "b"] {
            for n in 0..20 {
                let entry = notification("uploads", &format!("{round}/{n}/"));
                w.apply(id(n), function(json!({"s3Notifications": [entry]})));
            }
            w.until("all to be ready", |w| (0..20).all(|n| w.is_ready(id(n)))).await;
            let ours = w.aws.notification_xml("uploads").matches(&format!(">{round}/")).count();
            assert_eq!((ours, w.aws.notifications("uploads").len()), (20, 23));
        }
        (0..20).for_each(|n| w.delete(id(n)));
        w.until("all to go", |w| (0..20).all(|n| w.object(id(n)).is_none())).await;
        assert_eq!(w.aws.notifications("uploads").len(), 3);
        assert_strangers_stay(w);
    });
}

#[test]
fn what_a_stranger_has_added_since_the_plan_stays() {
    story(async |w| {
        w.aws.on("AddPermission").once().before(|aws| add(aws, FLAG));
        w.deploy(with_only("s3Notifications")).await;
        assert_eq!(w.aws.notifications("uploads").len(), 2);
    });
}

#[test]
fn an_entry_that_a_stranger_writes_over_at_once_is_not_called_made() {
    story(async |w| {
        let mut has_struck = false;
        w.aws.on("GetBucketNotificationConfiguration").before(move |aws| {
            if !has_struck && !aws.notifications("uploads").is_empty() {
                has_struck = true;
                aws.set_notification_xml("uploads", "");
                add(aws, FLAG);
            }
        });
        w.deploy(with_only("s3Notifications")).await;
        assert_eq!((w.aws.notifications("uploads").len(), w.targets().len()), (2, 1));
    });
}

#[test]
fn a_write_that_collides_with_a_strangers_starts_again_from_a_read() {
    story(async |w| {
        let put = || w.aws.on("PutBucketNotificationConfiguration").once();
        put().before(|aws| add(aws, FLAG));
        put().refuse(409, "OperationAborted", "A conflicting conditional operation is in progress");
        w.deploy(with_only("s3Notifications")).await;
        assert_eq!(w.aws.notifications("uploads").len(), 2);
    });
}

/// serverless-external-s3-event#88
#[test]
fn an_entry_for_a_deleted_function_is_named_and_kept_and_blocks_nothing() {
    story(async |w| {
        add(&w.aws, &of_a_stranger("old/"));
        w.deploy(with_only("s3Notifications")).await;
        assert_mentions(&w.state().events.concat(), &["function:gone"]);
        w.remove("fn").await;
        assert_eq!(w.aws.notifications("uploads").len(), 1);
        assert_mentions(&w.aws.notification_xml("uploads"), &[&of_a_stranger("old/")]);
    });
}

#[test]
fn an_overlap_with_a_stranger_is_told_without_naming_them_and_ends_when_they_go() {
    story(async |w| {
        add(&w.aws, &of_a_stranger("in"));
        w.apply("fn", with_only("s3Notifications"));
        let message = w.comes_to("fn", "InvalidValue").await;
        assert_mentions(&message, &["s3Notifications[uploads]", "in*", "does not overlap"]);
        assert!(
            !message.contains("gone") && w.aws.count("PutBucketNotificationConfiguration") == 0
        );
        w.aws.set_notification_xml("uploads", "<NotificationConfiguration/>");
        w.until("the entry", |w| w.is_ready("fn")).await;
    });
}

#[test]
fn a_prefix_stays_text() {
    story(async |w| {
        let prefix = "a&b</Value>\"'/";
        w.deploy(function(json!({"s3Notifications": [notification("odd", prefix)]}))).await;
        w.two_resyncs().await;
        assert_eq!(w.aws.notifications("uploads")[0]["Prefix"], prefix);
        assert_eq!(w.aws.count("PutBucketNotificationConfiguration"), 1);
    });
}

#[test]
fn two_entries_may_swap_their_prefixes_and_share_a_statement() {
    story(async |w| {
        let spec = |a, b| {
            function(json!({"s3Notifications": [notification("a", a), notification("b", b)]}))
        };
        w.deploy(spec("x/", "y/")).await;
        w.keep_delivering(&[Service::S3]);
        w.deploy(spec("y/1/", "x")).await;
        let sources: Vec<_> = w.aws.triggers_of("fn").into_iter().map(|it| it.source).collect();
        assert_eq!(sources, ["uploads x*", "uploads y/1/*"]);
        assert_eq!(w.aws.statements("fn").len(), 1);
    });
}
