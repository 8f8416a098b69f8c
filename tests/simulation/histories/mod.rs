//! Random histories. `HISTORIES=N` runs that many, and `SEED=N` starts with that one.

mod canaries;
mod one_function;
mod role_tenants;
mod roles;
mod triggers;
mod two_tenants;

use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use fastrand::Rng;

use crate::simulate;
use crate::wires::Way;
use crate::world::World;

#[test]
fn any_history_is_told_truly_and_comes_to_rest() {
    let number =
        |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let (first, count) = (number("SEED", 0), number("HISTORIES", 2000));
    let next = AtomicU64::new(first);
    let work = || {
        let mut seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|seed| *seed < first + count);
        if let Some(seed) = seeds.find(|seed| catch_unwind(|| run(*seed)).is_err()) {
            next.store(first + count, Ordering::Relaxed);
            panic!("run it again with scripts/test --histories 1 {seed}");
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
}

fn run(seed: u64) {
    if seed.is_multiple_of(5) {
        simulate(seed, two_tenants::history(seed));
    } else if seed % 5 == 1 {
        simulate(seed, canaries::history(seed));
    } else if seed % 10 == 2 {
        simulate(seed, roles::history(seed));
    } else if seed % 10 == 7 {
        simulate(seed, role_tenants::history(seed));
    } else if seed % 10 == 3 {
        simulate(seed, triggers::history(seed));
    } else {
        simulate(seed, one_function::history(seed));
    }
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}

/// Chooses how AWS behaves where that is not known, and how often a call goes wrong.
fn disturb(w: &World, rng: &mut Rng) {
    let mut seconds = |choices| Duration::from_secs(pick(rng, choices));
    let (settle, invisible, lingers) =
        (seconds([0, 0, 1, 3]), seconds([0, 0, 0, 3]), seconds([0, 0, 1, 3]));
    w.aws.quirks(|quirks| {
        (quirks.settle_delay, quirks.invisible_after_create, quirks.deletion_lingers) =
            (settle, invisible, lingers);
        quirks.failed_update_shows_new_values = rng.bool();
        quirks.tags_change_revision = rng.bool();
        quirks.permissions_change_revision = rng.bool();
        quirks.busy_blocks_every_write = rng.bool();
        quirks.identical_update_is_a_change = rng.bool();
        quirks.mapping_list_includes_qualified = rng.bool();
    });
    let (mut faults, one_in) = (rng.fork(), pick(rng, [5, 12, 1000]));
    w.state().faults =
        Box::new(move |_| (faults.u32(..one_in) == 0).then(|| pick(&mut faults, Way::ALL)));
}
