//! What Linux says of a process.

fn read(pid: u32, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn mebibytes(pid: u32, field: &str) -> f64 {
    let status = read(pid, "status");
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse::<f64>().ok());
    kibibytes.unwrap_or_default() / 1024.0
}

pub fn peak_memory(pid: u32) -> f64 {
    mebibytes(pid, "VmHWM:")
}

/// What it and its descendants hold now, in MiB.
pub fn family_memory(pid: u32) -> f64 {
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children =
        tasks.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok());
    let children = children.collect::<Vec<_>>().join(" ");
    mebibytes(pid, "VmRSS:")
        + children
            .split_whitespace()
            .map(|child| family_memory(child.parse().unwrap()))
            .sum::<f64>()
}

/// Of etcd, kube-apiserver and kube-controller-manager together.
pub fn control_plane(measure: fn(u32) -> f64) -> f64 {
    let pids = std::env::var("TESTBED_CONTROL_PLANE").unwrap();
    pids.split(' ').map(|pid| measure(pid.parse().unwrap())).sum()
}

pub fn cpu_seconds(pid: u32) -> f64 {
    let stat = read(pid, "stat");
    // utime and stime, in hundredths of a second.
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    fields.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}
