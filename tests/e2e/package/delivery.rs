//! What is built and uploaded, and what is not.

use std::fs;
use std::process::Stdio;

use fake_aws::Checksum;
use serde_json::json;
use testkit::*;

use super::{HANDLER, Project, sourced};

#[tokio::test]
async fn a_packaged_function_is_deployed_once_and_never_downloaded() {
    let w = World::start().await;
    w.aws.add_versioned_bucket(BUCKET);
    let project = Project::on(w.aws.clone());
    for expected in [&["PutObject", "CreateFunction"][..], &[]] {
        w.aws.clear_calls();
        let printed = project.package(&["--prefix", "/shop/zips"]).await.stdout;
        run("kubectl", &["apply", "-n", &w.namespace, "-f", "-"], &printed).await.ok();
        let status = w.ready("fn").await;
        assert_eq!(w.writes(), expected);
        assert_eq!(w.aws.count("GetObject"), 0);
        assert_mentions(status["source"]["uri"].as_str().unwrap(), &["s3://artifacts/shop/zips/"]);
    }
    assert_eq!(running_file(&w.aws, "fn", "app.py"), HANDLER);
}

#[tokio::test]
async fn of_fifty_functions_only_the_one_that_has_changed_is_built_again() {
    let project = Project::new().await;
    let mut objects = vec![sourced("twin", "f0/../f0", json!({}))];
    for number in 0..50 {
        project.write(&format!("f{number}/app.py"), format!("{HANDLER}# {number:02}"));
        objects.push(sourced(&format!("f{number}"), &format!("f{number}"), json!({})));
    }
    project.declare(&objects);
    let (first, said) = project.packaged(&[]).await;
    assert_mentions(&said, &["objects: 51; zips built: 50; uploaded: 50"]);

    let (second, said) = project.packaged(&[]).await;
    assert_mentions(&said, &["zips built: 0; uploaded: 0"]);
    assert_eq!(second, first);

    // Of the same size and the same time.
    let time = fs::metadata(project.path("f7/app.py")).unwrap().modified().unwrap();
    project.write("f7/app.py", format!("{HANDLER}# no"));
    fs::File::open(project.path("f7/app.py")).unwrap().set_modified(time).unwrap();
    assert_mentions(&project.packaged(&[]).await.1, &["f7 uploaded", "zips built: 1; uploaded: 1"]);

    assert_mentions(&project.packaged(&["--no-cache"]).await.1, &["zips built: 50; uploaded: 0"]);
    assert_eq!(project.aws.count("PutObject"), 51);
}

#[tokio::test]
async fn an_object_that_is_gone_or_overwritten_is_uploaded_again() {
    let project = Project::new().await;
    let key = format!("{}.zip", project.digest(&[]).await.as_str().unwrap());
    let zip = project.aws.object(BUCKET, &key).unwrap();

    project.aws.delete_object(BUCKET, &key);
    project.digest(&[]).await;
    assert_eq!(project.aws.object(BUCKET, &key).as_ref(), Some(&zip));

    project.aws.put_object(BUCKET, &key, &vec![0; zip.len()], Checksum::None);
    project.digest(&[]).await;
    assert_eq!(project.aws.object(BUCKET, &key), Some(zip));
}

#[tokio::test]
async fn a_bucket_that_refuses_is_named_once_with_the_cure() {
    let project = Project::new().await;
    project.write("other/app.py", format!("{HANDLER}\n"));
    project.declare(&[sourced("a", "src", json!({})), sourced("b", "other", json!({}))]);
    project.aws.on("PutObject").deny();
    let said = project.refusal().await;
    assert_mentions(
        &said,
        &["lambdafunction/a, lambdafunction/b", "bucket artifacts", "s3:PutObject"],
    );
    assert_eq!(said.lines().count(), 1, "{said}");

    project.aws.clear_faults();
    project.aws.delete_bucket(BUCKET);
    assert_mentions(&project.refusal().await, &["NoSuchBucket", "create it"]);
}

#[tokio::test]
async fn an_upload_gets_through_a_passing_fault_a_redirect_and_no_right_to_list() {
    let project = Project::new().await;
    project.aws.in_region("us-east-2").add_bucket(BUCKET);
    project.aws.set_listable(BUCKET, false);
    project.aws.on("PutObject").once().server_error();
    project.declare(&[sourced("fn", "src", json!({"region": "eu-west-1"}))]);

    let (objects, said) = project.packaged(&[]).await;

    assert_eq!(project.zip_of(&objects[0])["app.py"].1, HANDLER.as_bytes());
    assert_mentions(&said, &["warning", "a bucket in us-east-2 to eu-west-1"]);
}

#[tokio::test]
async fn zips_can_be_saved_with_no_call_to_aws_and_are_not_zipped_again() {
    let project = Project::new().await;
    let [saved, cache] =
        ["src/out", "src/cache"].map(|it| project.path(it).to_str().unwrap().to_owned());
    let flags = ["--no-upload", "--save-to", &saved, "--cache-dir", &cache];
    let digest = project.digest(&flags).await;
    assert_eq!(project.digest(&[&flags[..], &["--no-cache"]].concat()).await, digest);

    let zip = format!("{saved}/{}.zip", digest.as_str().unwrap());
    assert_eq!(offline(&["digest", &zip], "").await.stdout.trim(), digest);
    assert!(project.aws.all_calls().is_empty());
}

#[tokio::test]
async fn a_signal_ends_the_installer_and_leaves_nothing_behind() {
    let project = Project::new().await;
    let started = project.beside("started");
    project.fake_program("uv", &format!("echo $$ > '{}'; exec /bin/sleep 600", started.display()));
    project.write("src/requirements.txt", "web==1.0");
    let before = project.read("app.yaml");
    let mut child = tokio::process::Command::new(binary());
    child
        .args(["package", "--no-upload", "--write", "--bucket", BUCKET, "-f"])
        .arg(project.path(""));
    let mut child =
        child.env_clear().envs(project.environment()).stderr(Stdio::null()).spawn().unwrap();
    let read = async || fs::read_to_string(&started).ok().filter(|id| id.ends_with('\n'));
    let installer = eventually("the installer", read).await;

    run("sh", &["-c", &format!("kill {}", child.id().unwrap())], "").await.ok();

    assert_eq!(child.wait().await.unwrap().code(), Some(143));
    assert_eq!((project.temporary_folders(), project.read("app.yaml")), (0, before));
    let has_ended = async || {
        let command = fs::read(format!("/proc/{}/cmdline", installer.trim())).unwrap_or_default();
        command.is_empty().then_some(())
    };
    eventually("the installer to end", has_ended).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn memory_does_not_grow_with_the_package() {
    let project = Project::new().await;
    let mut noise = vec![0; 1 << 20];
    fastrand::Rng::with_seed(17).fill(&mut noise);
    project.write("src/noise.bin", noise.repeat(240));
    let peak = "import os, subprocess, sys\n\
        child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)\n\
        _, status, usage = os.wait4(child.pid, 0)\n\
        print(status, usage.ru_maxrss >> 10)";
    let mut python = tokio::process::Command::new(program("python3"));
    python.args(["-c", peak, &binary(), "package", "--bucket", BUCKET, "-f"]).arg(project.path(""));
    let output = python.envs(project.environment()).stderr(Stdio::null()).output().await.unwrap();

    let output = String::from_utf8(output.stdout).unwrap();
    let (status, mebibytes) = output.trim().split_once(' ').unwrap();
    assert_eq!((status, project.aws.count("PutObject")), ("0", 1));
    assert!(mebibytes.parse::<u32>().unwrap() < 100, "{mebibytes} MiB");
}
